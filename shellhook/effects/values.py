"""The values of variables and substitutions, as far as the line and the person's shell settle them."""

from __future__ import annotations

import os

from shellhook.effects.state import REMOTE_HOME, Unknown
from shellhook.syntax import marks
from shellhook.syntax.expansion import Expansion, trimmed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.effects.state import Scope, Stream
    from shellhook.effects.walk import Walk
    from shellhook.syntax.nodes import Assignment, Parameter, Substitution, Word

_NEVER_EMPTY = frozenset({"$", "?", "#", "0", "-", "USER", "LOGNAME", "UID", "RANDOM", "HOSTNAME", "PPID", "SHELL"})
_DEFAULTING = (":-", "-", ":=", "=")
_TRIMMING = ("#", "##", "%", "%%")
_LONGEST_VALUE = 1 << 16
_LONGEST_TRIMMED = 512


class Values(Expansion):
    """Expands the words of one command."""

    splits_unknown = False  # an unquoted value that is not known may turn into any words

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
        from shellhook.effects import globbing

        if not (pattern := globbing.widened(word)):
            return self.fields(word)
        before, rest, widest = pattern
        start = self._with_folder(self._live(before, first=True, splitting=True))
        return [start + self.some_of(rest, widest.translate(marks.GLOBS))]

    def folder(self, name: str) -> str:
        if name in ("", "+", "-"):
            return self._value({"": "HOME", "+": "PWD", "-": "OLDPWD"}[name])[0] or self.unknown("~" + name)
        found = "~" if self.walker.request.static or not name.isalnum() else os.path.expanduser("~" + name)
        return found if found[0] == "/" else "/root" if name == "root" else "/home/" + name

    def output(self, part: Substitution) -> str:
        walker = self.walker
        stream = walker.outputs.get(part) if self.scope.emptied else None
        if stream is None:
            stream = walker.outputs[part] = walker.visit(part.body, self.scope.child(), self.stdin)
        if part.kind == "qualifier":
            return ""
        if part.kind == "$(" and stream.text is not None:
            return walker.charged(stream.text.rstrip("\n"))
        if part.kind == "$(":
            self.unsettled.append(part.source)
            if self.scope.emptied:
                return ""
        unknown = Unknown(part.source, many=part.kind == "$(" and (not part.quoted or bool(stream.roots)))
        unknown.stream, unknown.is_file = stream, part.kind != "$("
        return self._noted(walker.mark(unknown), splits=part.kind == "$(" and not part.quoted)

    def parameter(self, part: Parameter) -> str:
        return self._noted(self._parameter(part), splits=self.splits_parameters and not part.quoted)

    def _noted(self, value: str, splits: bool) -> str:
        if splits and (unknown := self.walker.unknown_in(value)):
            self.splits_unknown |= not (unknown.stream and (unknown.stream.roots or unknown.stream.lists_names))
        return value

    def _parameter(self, part: Parameter) -> str:
        index = marks.without_globs(self.text(part.index)) if part.index else None
        argument = self.text(part.argument) if part.argument else ""
        value, if_empty = self._value(part.name)
        operator = part.operator
        if value is None and operator in _DEFAULTING and self.walker.is_known_empty(part.name, self.scope):
            value = ""
        if operator in (":?", "?"):
            operator, if_empty = "", value
        elif value != if_empty:
            self.unsettled.append("$" + part.name)
            value = if_empty if self.scope.emptied else value
        if value is not None and index not in ("@", "*") and part.name not in ("@", "*"):
            value = self._element(value, index)
        if value is not None and (result := _operated(value, operator, argument)) is not None:
            return self.walker.charged(result)
        unknown = Unknown(part.source, many=part.name in ("@", "*") or not marks.is_plain(value or ""))
        if operator in (*_DEFAULTING, ":+", "+") and argument:
            unknown.alternatives = [argument]
        elif value and (origin := self.walker.unknown_in(value)):
            unknown.many = origin.many
        return self.walker.mark(unknown)

    def assign(self, assignment: Assignment, scope: Scope) -> None:
        if assignment.index:
            self.text(assignment.index)
        self.unsettled = []
        value = if_empty = self._assigned(assignment)
        if self.unsettled and not self.scope.emptied:
            emptied = self.scope.borrowed()
            emptied.emptied = True
            if_empty = Values(self.walker, emptied)._assigned(assignment)
        if assignment.append:
            before = self._value(assignment.name)[0]
            before = self.unknown("$" + assignment.name) if before is None else before
            value = if_empty = before + marks.SPLIT * assignment.array + value
        readable = assignment.index is None and len(value) <= _LONGEST_VALUE
        scope.variables[assignment.name] = (value, if_empty) if readable else None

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

    def _value(self, name: str) -> tuple[str | None, str | None]:
        """The value, and the value if what the line does not settle were empty. None is unknown."""
        scope, request = self.scope, self.walker.request
        if holder := scope.holder_of(name):
            return holder.variables[name] or (None, "")
        if scope.positional is not None and (name in ("@", "*") or (name.isdecimal() and len(name) < 9)):
            arguments = scope.positional[int(name) : int(name) + 1] if name.isdecimal() else scope.positional[1:]
            return (marks.SPLIT.join(arguments),) * 2
        if name == "HOME":
            return (REMOTE_HOME if scope.host else self.walker.home,) * 2
        if name == "IFS":
            return (" ",) * 2
        if name == "PWD" or (name == "OLDPWD" and scope.previous):
            return ((scope.stale_folder or scope.cwd if name == "PWD" else scope.previous) or None,) * 2
        value = None if request.static or scope.host else request.env.get(name)
        if value is not None:
            value = marks.without_marks(value).replace("\x1f", marks.SPLIT)
        elif name == "TMPDIR":
            value = "/tmp"
        return value, value if name in _NEVER_EMPTY else ""


def _operated(value: str, operator: str, argument: str) -> str | None:
    if not operator:
        return value
    if operator in _DEFAULTING:
        return value or argument
    if operator in (":+", "+"):
        return value and argument
    if not marks.is_plain(value + argument) or len(value) + len(argument) > _LONGEST_TRIMMED:
        return None
    if operator in _TRIMMING:
        return trimmed(value, operator, argument)
    old, _, new = argument.partition("/")
    if operator in ("/", "//") and old and not any(char in old for char in "*?[#%\\"):
        return value.replace(old, new, 1 if operator == "/" else -1)
    return None
