"""Gives the values of variables and substitutions, as far as the line and the person's shell settle them.

A variable that the line does not set is "unsettled": it may turn out to be empty when the line runs.
"""

import os
import re
from functools import partial

from shellhook.effects.shell.state import REMOTE_HOME, UNKNOWN_VALUE, IOChannel, Scope, Stream, Unknown, Variable
from shellhook.effects.shell.walk import Walk
from shellhook.syntax import marks
from shellhook.syntax.edits import Edit
from shellhook.syntax.expansion import BLANKS, SPLIT_AT_BLANKS, Expansion, splitting_table
from shellhook.syntax.nodes import Arithmetic, Assignment, Literal, Parameter, Substitution, Word

_NEVER_EMPTY = frozenset({"$", "?", "#", "0", "-", "USER", "LOGNAME", "UID", "RANDOM", "HOSTNAME", "PPID", "SHELL"})
_SET_BY_THE_SHELL = ("BASH", "ZSH", "OLDPWD", "OPTARG", "OSTYPE", "HOSTTYPE", "MACHTYPE", "FUNCNAME", "EUID", "SECONDS")
_ALWAYS_THERE = ("HOME", "PATH", "PWD")  # in a program's environment
_TILDE_VARIABLES = {"": "HOME", "+": "PWD", "-": "OLDPWD"}
_ELEMENT_SEPARATOR = "\x1f"  # between the elements of an array that the person's shell sends us
_EVERY_ELEMENT = ("@", "*")
_DEFAULTING = (":-", "-", ":=", "=")
_ALTERNATING = (":+", "+")
_BY_EMPTINESS = ("", ":?", "?", *_DEFAULTING, *_ALTERNATING)  # operators that only ask whether there is a value
_WORK_PER_WORD = 10  # that braces make
_LONGEST_VALUE = 1 << 16
_LONGEST_INDEX = 8  # digits


class Values(Expansion):
    """Expands the words of one command. Substitutions are walked as they are met."""

    def __init__(self, walker: Walk, scope: Scope, stdin: Stream | None = None, notes_reads: bool = True) -> None:
        super().__init__(scope.shell)
        self.walker = walker
        self.scope = scope
        self.stdin = stdin
        self.notes_reads = notes_reads
        self.unsettled: list[str] = []  # what was expanded that might turn out to be empty
        self.are_likely_empty = True  # all that is unsettled probably is empty
        self.splits_unknown = False  # an unquoted value is not known, so it may turn into any words

    def unknown(self, source: str, many: bool = False) -> str:
        """Return a mark for a value that cannot be known."""
        return self.walker.mark(Unknown(source, many))

    def unknown_pattern(self, source: str, widest: str | None) -> str:
        return self.walker.mark(Unknown(source, many=True, alternatives=() if widest is None else [widest]))

    def expand_braces(self, marked: str) -> list[str]:
        words = super().expand_braces(marked)
        self.walker.charge(sum(_WORK_PER_WORD + len(word) for word in words))
        return words

    def fields(self, word: Word) -> list[str]:
        return self.walker.match_globs(super().fields(word), self.scope)

    def extended_fields(self, word: Word) -> list[str]:
        """Return the fields of a word under zsh's EXTENDED_GLOB, where `^`, `#` and `~` are operators."""
        if not (pattern := _split_at_extended_operator(word)):
            return self.fields(word)
        before, rest, widest = pattern
        start = self._expand_tilde(self._mark_unquoted(before, starts_word=True, splitting=True))
        return [start + self.unknown_pattern(rest, widest)]

    def folder(self, name: str) -> str:
        if name in _TILDE_VARIABLES:
            return self.variable(_TILDE_VARIABLES[name]).value or self.unknown("~" + name)
        if name.isalnum() and not self.walker.request.static:
            home = os.path.expanduser("~" + name)
            if home.startswith("/"):
                return home
        return "/root" if name == "root" else "/home/" + name

    def split(self, value: str) -> str:
        separators = self.variable("IFS").value if self.walker.sets_separators else None
        is_known = separators is not None and marks.is_plain(separators)
        table = splitting_table(separators or "") if is_known else SPLIT_AT_BLANKS
        if value.isascii():
            return value.translate(table)
        for mark in set(value):  # each value that a branch may have chosen is split too
            if (unknown := self.walker.unknown_in(mark)) and unknown.is_choice:
                choices = [choice.translate(table) for choice in unknown.alternatives]
                if choices != unknown.alternatives:
                    value = value.replace(mark, self.walker.either(unknown.source, choices))
        return value.translate(table)

    # Arithmetic

    def arithmetic(self, part: Arithmetic) -> str:
        result = self.calculate(part.expression)
        return self.unknown(part.source) if result is None else str(result)

    def calculate(self, expression: Word) -> int | None:
        """Walk an arithmetic expression, and return its result if that is known."""
        result = self.walker.calculate(self.text(expression), self.scope)
        if result is None:
            self.forget_names_in("".join(part.text for part in expression.parts if isinstance(part, Literal)))
        return result

    def forget_names_in(self, expression: str) -> None:
        """If an arithmetic expression assigns at all, make every variable that it names unknown."""
        bare = expression.replace("==", " ").replace("!=", " ").replace("<=", " ").replace(">=", " ")
        if "=" not in bare and "++" not in bare and "--" not in bare:
            return
        for name in re.findall(r"\w+", bare):
            if name.isidentifier():
                number = self.unknown("$" + name)
                self.store(name, Variable(number, number))

    # Substitutions

    def output(self, part: Substitution) -> str:
        walker = self.walker
        stream = walker.outputs.get(part) if self.scope.emptied else None
        if stream is None:
            inner = self.scope.subshell()
            inner.options -= {"errexit"}
            if part.kind != ">(":
                inner.output_to = IOChannel()
            stream = walker.outputs[part] = walker.visit_to_end(part.body, inner, self.stdin).through(inner.output_to)
        if part.kind == "qualifier":
            return ""
        # With no one producer, the sample is what one of several branches prints.
        alternatives = stream.sample.splitlines() if stream.producer is None else []
        if part.kind != "$(":
            return walker.mark(Unknown(part.source, stream=stream, is_file=True, alternatives=alternatives))
        if stream.text is not None:
            return walker.charged(stream.text.rstrip("\n"))
        self._note_unsettled(part.source, is_likely=False)
        if self.scope.emptied:
            return ""
        many = not part.quoted or bool(stream.roots)
        mark = walker.mark(Unknown(part.source, many, stream, alternatives=alternatives))
        if not part.quoted:
            self._note_splitting(mark)
        return mark

    def _note_splitting(self, value: str) -> None:
        if unknown := self.walker.unknown_in(value):
            are_file_names = unknown.stream and (unknown.stream.roots or unknown.stream.lists_names)
            if not are_file_names:
                self.splits_unknown = True

    def _note_unsettled(self, source: str, is_likely: bool) -> None:
        self.unsettled.append(source)
        if not is_likely:
            self.are_likely_empty = False

    # Parameters

    def parameter(self, part: Parameter) -> str:
        index = marks.without_globs(self.text(part.index)) if part.index else None
        argument = ""
        if part.operator in _BY_EMPTINESS:
            argument = self.text(part.argument) if part.argument else ""
            variable = self._read_parameter(part)
            edit: Edit = partial(_choose, part.operator, argument, variable.is_set)
        else:
            edit = self.edit(part)
            variable = self._read_parameter(part)
        value = variable.value
        result = None if value is None else self._apply_operator(part, value, index, edit)
        if result is None:
            result = self._unknown_result(part, variable, argument)
        if part.operator in (":=", "=") and part.name.isidentifier():
            self.store(part.name, Variable(result, result))
        if not (self.zsh or part.quoted):
            self._note_splitting(result)
        return self.walker.charged(result)

    def _read_parameter(self, part: Parameter) -> Variable:
        """Return the variable with the value that counts in this walk, and note it if it is unsettled."""
        name, scope = part.name, self.scope
        variable = self.variable(name)
        if variable.value is None and part.operator in _DEFAULTING and self.walker.is_known_empty(name, scope):
            variable = variable._replace(value="", is_set=name in self.walker.request.env)
        if part.operator in (":?", "?"):
            scope.checked.add(name)
        elif variable.value != variable.if_empty:
            is_checked = name in scope.checked or ("nounset" in scope.options and not variable.is_set)
            self._note_unsettled("$" + name, variable.is_likely_empty and not is_checked)
            if scope.emptied:
                return variable._replace(value=variable.if_empty)
        return variable

    def _apply_operator(self, part: Parameter, value: str, index: str | None, edit: Edit) -> str | None:
        """Return what the operator makes of each value that the variable may have, or None if that is unknown."""
        is_whole = index in _EVERY_ELEMENT or part.name in _EVERY_ELEMENT
        results = []
        choices = self.walker.choices(value)
        for choice in choices:
            element = choice if is_whole else self._element(choice, index)
            result = None if element is None else edit(element)
            if result is None:
                return None
            results.append(result)
        return value if results == choices else self.walker.either(part.source, results)

    def _element(self, value: str, index: str | None) -> str | None:
        """Return an array's element. With no index that is the first in bash, and all of them in zsh."""
        if index is None:
            return value if self.zsh else value.partition(marks.SPLIT)[0]
        if not _is_index(index):
            return None
        elements = value.split(marks.SPLIT)
        position = int(index) - 1 if self.zsh else int(index)
        return elements[position] if 0 <= position < len(elements) else None

    def _unknown_result(self, part: Parameter, variable: Variable, argument: str) -> str:
        is_unset = variable.value is None and variable.is_likely_empty
        if is_unset and part.operator in _DEFAULTING and argument:
            return self.walker.either(part.source, [argument, self.walker.mark(Unknown(part.source, is_unset=True))])
        value = variable.value or ""
        many = part.name in _EVERY_ELEMENT or not marks.is_plain(value)
        unknown = Unknown(part.source, many, made_from=value, is_unset=is_unset)
        if part.operator in _DEFAULTING + _ALTERNATING and argument:
            unknown.alternatives = [argument]
        elif origin := self.walker.unknown_in(value):
            unknown.many = origin.many
        return self.walker.mark(unknown)

    # Variables

    def evaluate_assignment(self, assignment: Assignment) -> Variable:
        """Return what an assignment makes of its variable. `store` puts that in place."""
        if assignment.index:
            self.text(assignment.index)
        self.unsettled = []
        self.are_likely_empty = True
        value = if_empty = self._expand_right_side(assignment)
        if self.unsettled and not self.scope.emptied:
            emptied = self.scope.child()
            emptied.emptied = True
            if_empty = Values(self.walker, emptied)._expand_right_side(assignment)
        if assignment.append:
            before = self.variable(assignment.name).value
            if before is None:
                before = self.unknown("$" + assignment.name)
            value = if_empty = before + (marks.SPLIT if assignment.array else "") + value
        elif not (assignment.array or self.zsh) and (holder := self.scope.holder_of(assignment.name)):
            _, split, others = (holder.variables[assignment.name].value or "").partition(marks.SPLIT)
            value += split + others  # of an array, bash sets only the first element
            if_empty += split + others
        if assignment.index is not None or len(value) > _LONGEST_VALUE:
            return Variable(None, "")
        return Variable(value, if_empty, is_likely_empty=bool(self.unsettled) and self.are_likely_empty)

    def _expand_right_side(self, assignment: Assignment) -> str:
        if assignment.array:
            return marks.SPLIT.join(field for word in assignment.values for field in self.fields(word))
        return "".join(self.text(word) for word in assignment.values)

    def store(self, name: str, variable: Variable) -> None:
        """Assign in this scope. The variable keeps the attributes that it had."""
        scope, walker = self.scope, self.walker
        holder = scope.holder_of(name)
        before = holder.variables[name] if holder else None
        if before and before.is_readonly:  # the assignment fails, though some shells go on
            either = walker.either("$" + name, [before.value, variable.value])
            variable = before._replace(value=either, if_empty=either)
        elif "allexport" in scope.options or (before.is_exported if before else self._is_inherited(name)):
            variable = variable._replace(is_exported=True)
        scope.variables[name] = variable
        if name == "IFS":
            walker.sets_separators = True
        if scope.origin and variable.value:
            walker.file_values[name, variable.value] = scope.origin

    def _is_inherited(self, name: str) -> bool:
        return name in _ALWAYS_THERE or (not self.walker.request.static and name in self.walker.request.env)

    def variable(self, name: str) -> Variable:
        """Return a variable as this scope sees it.

        One that a parent shell may not have passed on counts both as set and as empty.
        """
        if name in self.walker.untracked:
            return UNKNOWN_VALUE
        scope: Scope | None = self.scope
        is_in_parent = is_dropped = False
        while scope is not None and name not in scope.variables:
            if scope.variables is scope.process:
                is_in_parent = True
                is_dropped = is_dropped or scope.drops_environment
            scope = scope.parent
        if self.notes_reads:
            self.walker.note_read(name, scope.level if scope else -1)
        if scope is None or (name == "IFS" and is_in_parent):
            variable = self._set_by_shell(name) or self._from_environment(name)
            is_lost = is_dropped and name.isidentifier() and name not in _NEVER_EMPTY
        else:
            variable = scope.variables[name]
            is_lost = is_dropped or (is_in_parent and not variable.is_exported)
        if is_lost and name not in (*_ALWAYS_THERE, "IFS"):
            return variable._replace(if_empty="", is_likely_empty=True, is_set=False)
        return variable

    def _set_by_shell(self, name: str) -> Variable | None:
        """Return a positional parameter, HOME, IFS, PWD or OLDPWD, which follow from the scope."""
        scope = self.scope
        value: str | None
        if scope.positional is not None and (name in _EVERY_ELEMENT or _is_index(name)):
            arguments = scope.positional[int(name) : int(name) + 1] if name.isdecimal() else scope.positional[1:]
            value = marks.SPLIT.join(arguments)
            return Variable(value, value, is_set=bool(arguments))
        if name == "IFS":
            return Variable(BLANKS, BLANKS)
        if name == "HOME":
            value = REMOTE_HOME if scope.host else self.walker.home
        elif name == "PWD":
            value = self.walker.folder_word(scope.stale_folder or scope.cwd)
        elif name == "OLDPWD" and scope.previous:
            value = self.walker.folder_word(scope.previous)
        else:
            return None
        return Variable(value, value, is_exported=True)

    def _from_environment(self, name: str) -> Variable:
        request = self.walker.request
        sees_environment = not (request.static or self.scope.host)
        if sees_environment and (value := request.env.get(name)) is not None:
            value = marks.without_marks(value).replace(_ELEMENT_SEPARATOR, marks.SPLIT)
            return Variable(value, value if name in _NEVER_EMPTY else "", is_exported=True)
        if name in _NEVER_EMPTY:
            return UNKNOWN_VALUE
        may_be_set = not name.isidentifier() or name.startswith(_SET_BY_THE_SHELL) or self.walker.has_unread_code
        is_likely_empty = sees_environment and not may_be_set
        return Variable("/tmp" if name == "TMPDIR" else None, "", is_set=False, is_likely_empty=is_likely_empty)


def _is_index(text: str) -> bool:
    return text.isdecimal() and len(text) <= _LONGEST_INDEX


def _choose(operator: str, argument: str, is_set: bool, value: str) -> str:
    """Evaluate `${name}`, `${name:-argument}`, `${name:+argument}` and their kind."""
    counts_as_set = bool(value) or (is_set and not operator.startswith(":"))
    if operator in _DEFAULTING:
        return value if counts_as_set else argument
    if operator in _ALTERNATING:
        return argument if counts_as_set else ""
    return value


def _split_at_extended_operator(word: Word) -> tuple[str, str, str] | None:
    """Split a pattern of zsh's EXTENDED_GLOB at its first operator.

    Return the text before the operator, the rest, and the widest pattern that the rest may stand for.
    """
    if not all(isinstance(part, Literal) and not part.quoted for part in word.parts):
        return None
    text = word.unexpanded()
    for position, char in enumerate(text):
        if char == "^":
            return text[:position], text[position:], marks.STAR
        if char == "#" and position:  # it repeats the character before it
            return text[: position - 1], text[position - 1 :], marks.STAR
        if char == "~" and any(each in text[:position] for each in "*?["):  # it only takes matches away
            return text[:position], text[position:], ""
    return None
