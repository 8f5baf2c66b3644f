"""Word expansion with real values: the gate needs only to know that a name is unknown, and a preview needs the name."""

import os
import re
from collections.abc import Callable, Mapping

from shellhook.assistant.renames.filters import Unforeseeable, number
from shellhook.reach import patterns
from shellhook.syntax import marks
from shellhook.syntax.expansion import Expansion, trimmed
from shellhook.syntax.nodes import Arithmetic, Literal, Node, Parameter, Substitution, Word

_CASES: dict[str, Callable[[str], str]] = {
    ",,": str.lower,
    ":l": str.lower,
    "^^": str.upper,
    ":u": str.upper,
    ":r": lambda path: os.path.splitext(path)[0],
    ":e": lambda path: os.path.splitext(path)[1][1:],
    ":t": os.path.basename,
}
_COUNTING = re.compile(
    r"\s*\$?(?P<name>[A-Za-z_]\w*)\s*(?:(?P<step>\+\+)|(?P<sign>[+-])(?P<keeps>=?)\s*(?P<amount>\d+))?\s*"
)
_LONGEST_VALUE = 1024


class Words(Expansion):
    def __init__(self, variables: Mapping[str, str], shell: str, output_of: Callable[[Node], str]) -> None:
        self.variables = dict(variables)
        super().__init__(shell)
        self._output_of = output_of

    def folder(self, name: str) -> str:
        return os.path.expanduser("~" + name)

    def output(self, part: Substitution) -> str:
        if part.kind != "$(":
            raise Unforeseeable
        return self._output_of(part.body).rstrip("\n")

    def unknown_pattern(self, source: str, widest: str | None) -> str:
        raise Unforeseeable

    def arithmetic(self, part: Arithmetic) -> str:
        if not part.source.startswith("$(("):
            raise Unforeseeable
        return str(self.count(part.source[3:-2]))

    def count(self, expression: str) -> int:
        """The arithmetic of a counter: `n`, `n + 1`, `n += 1`, `n++` and `++n`."""
        expression = re.sub(r"^\s*\+\+(\w+)", r"\1 += 1", expression)
        found = _COUNTING.fullmatch(expression)
        if found is None:
            raise Unforeseeable
        before = number(self.variables.get(found["name"]) or "0")
        after = before + (1 if found["step"] else number(found["amount"] or "0")) * (-1 if found["sign"] == "-" else 1)
        if found["step"] or found["keeps"]:
            self.variables[found["name"]] = str(after)
        return before if found["step"] else after

    def parameter(self, part: Parameter) -> str:
        value = self.variables.get(part.name)
        if value is None or part.index or len(value) > _LONGEST_VALUE:
            raise Unforeseeable
        value = marks.without_marks(value)
        if change := _CASES.get(part.source.removeprefix("${" + part.name).removesuffix("}")):
            return change(value)
        if part.operator in ("#", "##", "%", "%%"):
            return trimmed(value, part.operator, as_pattern(self._argument(part.argument)))
        if part.operator.startswith("/"):
            argument = part.operator[1:].lstrip("/") + self._argument(part.argument)
            old, _, new = argument.partition(marks.SPLIT)
            return _replaced(value, old, marks.without_globs(new), every=part.operator == "//")
        if part.operator:
            raise Unforeseeable
        return value

    def _argument(self, word: Word | None) -> str:
        """With its live glob characters marked, and SPLIT for the `/` between a pattern and its replacement."""
        pieces = [
            part.text.translate(marks.GLOBS).replace("/", marks.SPLIT)
            if isinstance(part, Literal) and not part.quoted
            else self.text(Word([part], None, 0, 0))
            for part in (word.parts if word else ())
        ]
        before, split, after = "".join(pieces).partition(marks.SPLIT)
        return before + split + after.replace(marks.SPLIT, "/")


def as_pattern(marked: str) -> str:
    return marks.without_globs(patterns.escape(marked.replace(marks.SPLIT, "/"))).replace("[^", "[!")


def _replaced(value: str, old: str, new: str, every: bool) -> str:
    if "&" in new or not old:  # bash 5.2 puts the match in place of an ampersand, and others do not
        raise Unforeseeable
    if old[0] in "#%" and not every:
        rest = trimmed(value, old[0] * 2, as_pattern(old[1:]))
        return value if rest == value and old[1:] else new + rest if old[0] == "#" else rest + new
    if marks.is_plain(old):
        return value.replace(old, new, -1 if every else 1)
    pattern = as_pattern(old)
    for start in range(len(value)):
        rest = trimmed(value[start:], "##", pattern)
        if rest != value[start:]:
            return value[:start] + new + (_replaced(rest, old, new, every) if every else rest)
    return value
