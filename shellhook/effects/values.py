"""The values of variables and substitutions, as far as the line and the person's shell settle them."""

from __future__ import annotations

import os

from shellhook.effects import globbing
from shellhook.effects.state import REMOTE_HOME, Channel, Scope, Stream, Unknown, Variable
from shellhook.effects.walk import Walk
from shellhook.syntax import marks
from shellhook.syntax.expansion import Expansion, trimmed
from shellhook.syntax.nodes import Assignment, Literal, Parameter, Substitution, Word

_NEVER_EMPTY = frozenset({"$", "?", "#", "0", "-", "USER", "LOGNAME", "UID", "RANDOM", "HOSTNAME", "PPID", "SHELL"})
_SET_BY_THE_SHELL = ("BASH", "ZSH", "OLDPWD", "OPTARG", "OSTYPE", "HOSTTYPE", "MACHTYPE", "FUNCNAME", "EUID", "SECONDS")
_ALWAYS_THERE = ("HOME", "PATH", "PWD")  # in a program's environment
_DEFAULTING = (":-", "-", ":=", "=")
_TRIMMING = ("#", "##", "%", "%%")
_BLANKS = " \t\n"
_SPLITTING = {**marks.GLOBS, **dict.fromkeys(map(ord, _BLANKS), marks.SPLIT)}
_LONGEST_VALUE = 1 << 16
_LONGEST_TRIMMED = 512


class Values(Expansion):
    """Expands the words of one command."""

    splits_unknown = False  # an unquoted value that is not known may turn into any words
    are_likely_empty = True  # all that is `unsettled` probably is
    notes_reads = True

    def __init__(self, walker: Walk, scope: Scope, stdin: Stream | None = None) -> None:
        self.walker = walker
        self.scope = scope
        self.stdin = stdin
        self.splits_parameters = scope.shell != "zsh"
        self.unsettled: list[str] = []  # what was expanded that might turn out to be empty

    def unknown(self, source: str, many: bool = False) -> str:
        return self.walker.mark(Unknown(source, many))

    def some_of(self, source: str, widest: str) -> str:
        unknown = Unknown(source, many=True)
        unknown.alternatives = [widest]
        return self.walker.mark(unknown)

    def extended_fields(self, word: Word) -> list[str]:
        """As `fields`, under zsh's EXTENDED_GLOB."""
        if not (pattern := globbing.widened(word)):
            return self.fields(word)
        before, rest, widest = pattern
        start = self._with_folder(self._live(before, first=True, splitting=True))
        return [start + self.some_of(rest, widest.translate(marks.GLOBS))]

    def folder(self, name: str) -> str:
        if name in ("", "+", "-"):
            return self.variable({"": "HOME", "+": "PWD", "-": "OLDPWD"}[name]).value or self.unknown("~" + name)
        found = "~" if self.walker.request.static or not name.isalnum() else os.path.expanduser("~" + name)
        return found if found[0] == "/" else "/root" if name == "root" else "/home/" + name

    def split(self, value: str) -> str:
        separators = self.variable("IFS").value if self.walker.sets_separators else None
        table = _SPLITTING
        if separators is not None and marks.is_plain(separators):
            table = {**marks.GLOBS, **dict.fromkeys(map(ord, separators), marks.SPLIT)}
        for mark in () if value.isascii() else set(value):
            if (unknown := self.walker.unknown_in(mark)) and unknown.is_choice:
                choices = [choice.translate(table) for choice in unknown.alternatives]
                if choices != unknown.alternatives:
                    value = value.replace(mark, self.walker.either(unknown.source, choices))
        return value.translate(table)

    def calculate(self, expression: Word) -> None:
        """Arithmetic may assign to any variable that it names."""
        self.text(expression)
        self.forget_names_in("".join(part.text for part in expression.parts if isinstance(part, Literal)))

    def forget_names_in(self, expression: str) -> None:
        bare = expression.replace("==", " ").replace("!=", " ").replace("<=", " ").replace(">=", " ")
        if "=" not in bare and "++" not in bare and "--" not in bare:
            return
        for name in "".join(char if char.isalnum() or char == "_" else " " for char in bare).split():
            if name.isidentifier():
                number = self.unknown("$" + name)
                self.store(name, Variable(number, number))

    def output(self, part: Substitution) -> str:
        walker = self.walker
        stream = walker.outputs.get(part) if self.scope.emptied else None
        if stream is None:
            inner = self.scope.subshell()
            inner.options -= {"errexit"}
            if part.kind != ">(":
                inner.output_to = Channel()
            stream = walker.outputs[part] = walker.visit_to_end(part.body, inner, self.stdin).through(inner.output_to)
        if part.kind == "qualifier":
            return ""
        if part.kind == "$(" and stream.text is not None:
            return walker.charged(stream.text.rstrip("\n"))
        if part.kind == "$(":
            self._note_unsettled(part.source, is_likely=False)
            if self.scope.emptied:
                return ""
        unknown = Unknown(part.source, many=part.kind == "$(" and (not part.quoted or bool(stream.roots)))
        unknown.stream, unknown.is_file = stream, part.kind != "$("
        if stream.producer is None:  # what one of its branches prints
            unknown.alternatives = stream.sample.splitlines()
        return self._noted(walker.mark(unknown), splits=part.kind == "$(" and not part.quoted)

    def contents(self, source: str, stream: Stream) -> str:
        """A mark for all that a stream holds."""
        unknown = Unknown(source, many=True)
        unknown.stream = stream
        return self.walker.mark(unknown)

    def parameter(self, part: Parameter) -> str:
        return self._noted(self._parameter(part), splits=self.splits_parameters and not part.quoted)

    def _noted(self, value: str, splits: bool) -> str:
        if splits and (unknown := self.walker.unknown_in(value)):
            self.splits_unknown |= not (unknown.stream and (unknown.stream.roots or unknown.stream.lists_names))
        return value

    def _note_unsettled(self, source: str, is_likely: bool) -> None:
        self.unsettled.append(source)
        self.are_likely_empty &= is_likely

    def _parameter(self, part: Parameter) -> str:
        index = marks.without_globs(self.text(part.index)) if part.index else None
        argument = self.text(part.argument) if part.argument else ""
        variable, operator = self.variable(part.name), part.operator
        value = variable.value
        if value is None and operator in _DEFAULTING and self.walker.is_known_empty(part.name, self.scope):
            value, variable = "", variable.but(is_set=part.name in self.walker.request.env)
        if operator in (":?", "?"):
            operator = ""
            self.scope.checked.add(part.name)
        elif value != variable.if_empty:
            is_checked = part.name in self.scope.checked or ("nounset" in self.scope.options and not variable.is_set)
            self._note_unsettled("$" + part.name, variable.is_likely_empty and not is_checked)
            value = variable.if_empty if self.scope.emptied else value
        result = None if value is None else self._applied(part, value, index, operator, argument, variable.is_set)
        if result is None:
            result = self._unknown_result(part, value, argument)
            if value is None and operator in _DEFAULTING and argument and variable.is_likely_empty:
                result = self.walker.either(part.source, [argument, self.unknown(part.source)])
        if operator in (":=", "=") and part.name.isidentifier():
            self.store(part.name, Variable(result, result))
        return self.walker.charged(result)

    def _applied(
        self, part: Parameter, value: str, index: str | None, operator: str, argument: str, is_set: bool
    ) -> str | None:
        """What the operator makes of the value, or of each value that the variable may have."""
        results = []
        choices = self.walker.choices(value)
        for choice in choices:
            element = choice if index in ("@", "*") or part.name in ("@", "*") else self._element(choice, index)
            if element is None or (result := _operated(element, operator, argument, is_set)) is None:
                return None
            results.append(result)
        return value if results == choices else self.walker.either(part.source, results)

    def _unknown_result(self, part: Parameter, value: str | None, argument: str) -> str:
        unknown = Unknown(part.source, many=part.name in ("@", "*") or not marks.is_plain(value or ""))
        unknown.made_from = value or ""
        if part.operator in (*_DEFAULTING, ":+", "+") and argument:
            unknown.alternatives = [argument]
        elif value and (origin := self.walker.unknown_in(value)):
            unknown.many = origin.many
        return self.walker.mark(unknown)

    def assigned(self, assignment: Assignment) -> Variable:
        """What an assignment makes of its variable. `store` puts that in place."""
        if assignment.index:
            self.text(assignment.index)
        self.unsettled, self.are_likely_empty = [], True
        value = if_empty = self._assigned(assignment)
        if self.unsettled and not self.scope.emptied:
            emptied = self.scope.child()
            emptied.emptied = True
            if_empty = Values(self.walker, emptied)._assigned(assignment)
        if assignment.append:
            before = self.variable(assignment.name).value
            before = self.unknown("$" + assignment.name) if before is None else before
            value = if_empty = before + (marks.SPLIT if assignment.array else "") + value
        elif not assignment.array and self.scope.shell != "zsh" and (holder := self.scope.holder_of(assignment.name)):
            _, split, others = (holder.variables[assignment.name].value or "").partition(marks.SPLIT)
            value, if_empty = value + split + others, if_empty + split + others  # only an array's first element is set
        if assignment.index is not None or len(value) > _LONGEST_VALUE:
            return Variable(None, "")
        variable = Variable(value, if_empty)
        variable.is_likely_empty = bool(self.unsettled) and self.are_likely_empty
        return variable

    def store(self, name: str, variable: Variable) -> None:
        """Assign in this scope. The variable keeps the attributes that it had."""
        scope, walker = self.scope, self.walker
        holder = scope.holder_of(name)
        before = holder.variables[name] if holder else None
        if before and before.is_readonly:  # the assignment fails, though some shells go on
            either = walker.either("$" + name, [before.value, variable.value])
            variable = before.but(value=either, if_empty=either)
        elif "allexport" in scope.options or (before.is_exported if before else self._is_inherited(name)):
            variable = variable.but(is_exported=True)
        scope.variables[name] = variable
        walker.sets_separators |= name == "IFS"
        if scope.origin and variable.value:
            walker.file_values[name, variable.value] = scope.origin

    def _is_inherited(self, name: str) -> bool:
        return name in _ALWAYS_THERE or (not self.walker.request.static and name in self.walker.request.env)

    def _assigned(self, assignment: Assignment) -> str:
        if assignment.array:
            return marks.SPLIT.join(field for word in assignment.values for field in self.fields(word))
        return "".join(self.text(word) for word in assignment.values)

    def _element(self, value: str, index: str | None) -> str | None:
        is_zsh = self.scope.shell == "zsh"
        if index is None:
            return value if is_zsh else value.partition(marks.SPLIT)[0]
        elements = value.split(marks.SPLIT)
        position = int(index) - is_zsh if index.isdecimal() and len(index) < 9 else -1
        return elements[position] if 0 <= position < len(elements) else None

    def variable(self, name: str) -> Variable:
        """As this scope sees it. One that a parent shell may not have passed on counts both as set and as empty."""
        if name in self.walker.untracked:
            return Variable(None, None)
        scope: Scope | None = self.scope
        is_in_parent = is_dropped = False
        while scope is not None and name not in scope.variables:
            if scope.variables is scope.process:
                is_in_parent, is_dropped = True, is_dropped or scope.drops_environment
            scope = scope.parent
        if self.notes_reads:
            self.walker.note_read(name, scope.level if scope else -1)
        if scope is None or (name == "IFS" and is_in_parent):
            variable = self._given(name)
            is_lost = is_dropped and name.isidentifier() and name not in _NEVER_EMPTY
        else:
            variable = scope.variables[name]
            is_lost = is_dropped or (is_in_parent and not variable.is_exported)
        if is_lost and name not in (*_ALWAYS_THERE, "IFS"):
            return variable.but(if_empty="", is_likely_empty=True, is_set=False)
        return variable

    def _given(self, name: str) -> Variable:
        """A variable that the line has not assigned."""
        scope, request = self.scope, self.walker.request
        value: str | None
        if scope.positional is not None and (name in ("@", "*") or (name.isdecimal() and len(name) < 9)):
            arguments = scope.positional[int(name) : int(name) + 1] if name.isdecimal() else scope.positional[1:]
            value = marks.SPLIT.join(arguments)
            return Variable(value, value).but(is_set=bool(arguments))
        if name in ("HOME", "IFS"):
            value = _BLANKS if name == "IFS" else REMOTE_HOME if scope.host else self.walker.home
            return Variable(value, value).but(is_exported=name == "HOME")
        if name == "PWD" or (name == "OLDPWD" and scope.previous):
            value = self.walker.folder_word(scope.stale_folder or scope.cwd if name == "PWD" else scope.previous)
            return Variable(value, value).but(is_exported=True)
        can_look = not (request.static or scope.host)
        if can_look and (value := request.env.get(name)) is not None:
            value = marks.without_marks(value).replace("\x1f", marks.SPLIT)
            return Variable(value, value if name in _NEVER_EMPTY else "").but(is_exported=True)
        if name in _NEVER_EMPTY:
            return Variable(None, None)
        is_likely = can_look and name.isidentifier() and not name.startswith(_SET_BY_THE_SHELL)
        variable = Variable("/tmp" if name == "TMPDIR" else None, "")
        variable.is_set, variable.is_likely_empty = False, is_likely and not self.walker.has_unread_code
        return variable


def _operated(value: str, operator: str, argument: str, is_set: bool) -> str | None:
    if not operator:
        return value
    counts = bool(value) or (is_set and operator[0] != ":")
    if operator in _DEFAULTING:
        return value if counts else argument
    if operator in (":+", "+"):
        return argument if counts else ""
    if not marks.is_plain(value + argument) or len(value) + len(argument) > _LONGEST_TRIMMED:
        return None
    if operator in _TRIMMING:
        return trimmed(value, operator, argument)
    old, _, new = argument.partition("/")
    if operator in ("/", "//") and old and not any(char in old for char in "*?[#%\\"):
        return value.replace(old, new, 1 if operator == "/" else -1)
    return None
