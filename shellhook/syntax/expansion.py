"""Word expansion: braces, `~`, field splitting and live globs. The values come from whoever walks the tree."""

from __future__ import annotations

from fnmatch import fnmatchcase

from shellhook.syntax import braces, marks
from shellhook.syntax.marks import OPEN, SPLIT, TILDE
from shellhook.syntax.nodes import Arithmetic, Literal, Parameter, Substitution, Word

_UNQUOTED_VALUE = {**marks.GLOBS, ord(" "): SPLIT, ord("\t"): SPLIT, ord("\n"): SPLIT}
_BRACES_AS_TEXT = {ord(marks.OPEN): "{", ord(marks.COMMA): ",", ord(marks.CLOSE): "}"}


class Expansion:
    splits_parameters = True  # zsh neither splits nor globs the value of `$x`

    def parameter(self, part: Parameter) -> str:
        """The value, with SPLIT between an array's elements."""
        raise NotImplementedError

    def output(self, part: Substitution) -> str:
        raise NotImplementedError

    def folder(self, name: str) -> str:
        """What `~name` stands for."""
        raise NotImplementedError

    def unknown(self, source: str, many: bool = False) -> str:
        """A mark for a value that cannot be known."""
        raise NotImplementedError

    def some_of(self, source: str, widest: str) -> str:
        """A mark for a pattern that cannot be evaluated, and that may match as much as `widest` does in its place."""
        return self.unknown(source, many=True)

    def split(self, value: str) -> str:
        """An unquoted value, with its globs live and SPLIT between its fields."""
        return value.translate(_UNQUOTED_VALUE)

    def calculate(self, expression: Word) -> None:
        """Take note of an arithmetic expression. Its result is never known."""
        self.text(expression)

    def fields(self, word: Word) -> list[str]:
        """The arguments that a word becomes."""
        if word.plain is not None:
            return [word.plain]
        text = self._marked(word, splitting=True)
        if OPEN in text and (marks.COMMA in text or ".." in text):
            words = braces.expand(text)
        else:
            words = [text.translate(_BRACES_AS_TEXT)]
        fields = [field for each in words for field in self._with_folder(each).split(SPLIT) if field]
        return fields or [""] * any(_keeps_empty_field(part) for part in word.parts)

    def text(self, word: Word) -> str:
        """A word that is neither split nor globbed: an assignment's value, a heredoc."""
        if word.plain is not None:
            return word.plain
        return self._with_folder(self._marked(word, splitting=False)).replace(SPLIT, " ")

    def _marked(self, word: Word, splitting: bool) -> str:
        pieces: list[str] = []
        for part in word.parts:
            if isinstance(part, Literal):
                piece = part.text if part.quoted else self._live(part.text, not pieces, splitting)
            elif isinstance(part, Arithmetic):
                self.calculate(part.expression)
                piece = self.unknown(part.source)
            else:
                piece = self.parameter(part) if isinstance(part, Parameter) else self.output(part)
                if splitting and not part.quoted and (self.splits_parameters or not isinstance(part, Parameter)):
                    piece = self.split(piece)
            pieces.append(piece)
        return "".join(pieces)

    def _live(self, text: str, first: bool, splitting: bool) -> str:
        if first and text[:1] == "~":
            text = TILDE + text[1:]
        elif first and "=~/" in text:
            text = text.replace("=~/", f"={TILDE}/", 1)
        if not splitting:
            return text
        if text.startswith(("(", "!(", "@(", "+(")):  # an extended glob, or zsh's qualifiers: we cannot say which files
            if text[0] == "!":
                return self.some_of(text, marks.STAR)
            return self.some_of(text, "") if text[0] == "(" and "|" not in text else self.unknown(text, many=True)
        return text.replace("{~", "{" + TILDE).replace(",~", "," + TILDE).translate(marks.LIVE)

    def _with_folder(self, word: str) -> str:
        if TILDE not in word:
            return word
        before, _, rest = word.partition(TILDE)
        name, slash, below = rest.replace(TILDE, "~").partition("/")
        if before[-1:] not in ("", "="):  # it stood in braces, and they did not bring it to the front
            return word.replace(TILDE, "~")
        return before + self.folder(name) + slash + below


def trimmed(value: str, operator: str, pattern: str) -> str:
    """`${value#pattern}`, and likewise for `##`, `%` and `%%`."""
    lengths = range(len(value), -1, -1) if len(operator) == 2 else range(len(value) + 1)
    for length in lengths:
        cut = length if operator[0] == "#" else len(value) - length
        taken, kept = (value[:cut], value[cut:]) if operator[0] == "#" else (value[cut:], value[:cut])
        if fnmatchcase(taken, pattern):
            return kept
    return value


def _keeps_empty_field(part: object) -> bool:
    if isinstance(part, Parameter) and (part.name == "@" or part.source.endswith("[@]}")):
        return False
    return getattr(part, "quoted", False)
