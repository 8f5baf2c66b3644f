"""Expands parsed words as a shell does: braces, `~`, parameters, substitutions and field splitting.

Globs are marked and not matched. The values of parameters and substitutions come from a subclass.
"""

import re
from abc import ABC, abstractmethod

from shellhook.syntax import braces, edits, marks
from shellhook.syntax.marks import OPEN, SPLIT, TILDE
from shellhook.syntax.nodes import Arithmetic, Literal, Parameter, Part, Substitution, Word

BLANKS = " \t\n"  # the usual value of IFS
# What makes an unquoted pattern more than we can evaluate: an escape out of a variable, or an extended glob.
_UNKNOWN_IN_BASH_PATTERN = r"\\|[?*+@!]\("
_UNKNOWN_IN_ZSH_PATTERN = r"[\\(|<#~]|(?<!\[)\^"


def splitting_table(separators: str) -> dict[int, str]:
    """Return a table for `str.translate` that makes a value's globs live and marks where it splits into fields."""
    return {**marks.GLOBS, **dict.fromkeys(map(ord, separators), SPLIT)}


SPLIT_AT_BLANKS = splitting_table(BLANKS)


class Expansion(ABC):
    """Turns words into text. `fields` and `text` do the work, and ask the other public methods for values."""

    def __init__(self, shell: str) -> None:
        self.zsh = shell == "zsh"

    @abstractmethod
    def parameter(self, part: Parameter) -> str:
        """Return a parameter's value, with SPLIT between the elements of an array."""

    @abstractmethod
    def output(self, part: Substitution) -> str:
        """Return what a command or process substitution is replaced by."""

    @abstractmethod
    def arithmetic(self, part: Arithmetic) -> str:
        """Return the result of `$(( … ))`."""

    @abstractmethod
    def folder(self, name: str) -> str:
        """Return what `~name` stands for."""

    @abstractmethod
    def unknown_pattern(self, source: str, widest: str | None) -> str:
        """Return a mark for a pattern that we cannot evaluate. It matches no more than `widest` would in its place."""

    def split(self, value: str) -> str:
        """Return an unquoted value with its globs live and SPLIT between its fields."""
        return value.translate(SPLIT_AT_BLANKS)

    def expand_braces(self, marked: str) -> list[str]:
        return braces.expand(marked)

    def fields(self, word: Word) -> list[str]:
        """Return the arguments that a word becomes."""
        if word.plain is not None:
            return [word.plain]
        text = self._substitute(word.parts, splitting=True)
        if OPEN in text and (marks.COMMA in text or ".." in text):
            words = self.expand_braces(text)
        else:
            words = [text.translate(marks.BRACES_AS_TEXT)]
        fields = [field for each in words for field in self._expand_tilde(each).split(SPLIT) if field]
        if not fields and any(map(_keeps_empty_field, word.parts)):
            return [""]
        return fields

    def text(self, word: Word) -> str:
        """Return the value of a word that is neither split nor globbed, such as an assignment's or a heredoc."""
        if word.plain is not None:
            return word.plain
        return self._expand_tilde(self._substitute(word.parts, splitting=False)).replace(SPLIT, " ")

    def edit(self, part: Parameter) -> edits.Edit:
        """Expand the operand of an operator such as `%` or `//`, and return what the operator does to a value."""
        operator = part.operator
        if operator not in edits.TRIMMING + edits.REPLACING:
            operand = self.text(part.argument) if part.argument else ""
            return edits.conversion(operator + operand, self.zsh)
        parts = part.argument.parts if part.argument else []
        if operator in edits.TRIMMING:
            pattern = self._pattern(parts)
            return edits.unknown if pattern is None else edits.with_pattern(operator, pattern)
        parts, new_parts = _split_at_slash(parts)
        start = _leading_unquoted_text(parts)
        if operator == "/" and start.startswith(("#", "%")):
            operator += start[0]
            parts = [Literal(start[1:], False), *parts[1:]]
        pattern = self._pattern(parts)
        replacement = self._substitute(new_parts, splitting=False)
        if pattern is None or pattern.startswith(("#", "%")) or replacement.startswith("~"):
            return edits.unknown  # shells disagree on a quoted or expanded anchor, and on the tilde
        if self.zsh:  # it keeps some quotes in a replacement, and only a backslash hides a slash from it
            has_quotes = "'" in part.source or '"' in part.source
            if _quoted_text(new_parts) or (has_quotes and "/" in "".join(_quoted_text(parts))):
                return edits.unknown
        return edits.with_pattern(operator, pattern, replacement)

    def _pattern(self, parts: list[Part]) -> str | None:
        """Expand a pattern, with marks for its live globs. Return None if it uses more than `*`, `?` and `[…]`."""
        unknown_syntax = _UNKNOWN_IN_ZSH_PATTERN if self.zsh else _UNKNOWN_IN_BASH_PATTERN
        pieces = []
        is_known = True
        for index, part in enumerate(parts):
            if isinstance(part, Literal) and index:
                piece = part.text
            else:
                piece = self._expand_tilde(self._substitute([part], splitting=False))
            is_live = not (isinstance(part, Arithmetic) or part.quoted) and (isinstance(part, Literal) or not self.zsh)
            if not marks.is_plain(piece) or (is_live and re.search(unknown_syntax, piece)):
                is_known = False
            pieces.append(piece.translate(marks.GLOBS) if is_live else piece)
        return "".join(pieces) if is_known else None

    def _substitute(self, parts: list[Part], splitting: bool) -> str:
        """Join the parts' values, with a mark for each unquoted character that expands further."""
        pieces: list[str] = []
        for part in parts:
            if isinstance(part, Literal):
                piece = part.text if part.quoted else self._mark_unquoted(part.text, not pieces, splitting)
            elif isinstance(part, Arithmetic):
                piece = self.arithmetic(part)
            elif isinstance(part, Parameter):
                piece = self.parameter(part)
                if splitting and not part.quoted and not self.zsh:  # zsh neither splits nor globs the value of `$x`
                    piece = self.split(piece)
            else:
                piece = self.output(part)
                if splitting and not part.quoted:
                    piece = self.split(piece)
            pieces.append(piece)
        return "".join(pieces)

    def _mark_unquoted(self, text: str, starts_word: bool, splitting: bool) -> str:
        if starts_word and text.startswith("~"):
            text = TILDE + text[1:]
        elif starts_word and "=~/" in text:
            text = text.replace("=~/", f"={TILDE}/", 1)
        if not splitting:
            return text
        if text.startswith("!("):  # all names but some
            return self.unknown_pattern(text, marks.STAR)
        if text.startswith("(") and "|" not in text:  # zsh's qualifiers only narrow the pattern before them
            return self.unknown_pattern(text, "")
        if text.startswith(("(", "@(", "+(")):
            return self.unknown_pattern(text, None)
        return text.replace("{~", "{" + TILDE).replace(",~", "," + TILDE).translate(marks.LIVE)

    def _expand_tilde(self, word: str) -> str:
        if TILDE not in word:
            return word
        before, _, rest = word.partition(TILDE)
        if before and not before.endswith("="):  # it stood in braces, and they did not bring it to the front
            return word.replace(TILDE, "~")
        name, slash, below = rest.replace(TILDE, "~").partition("/")
        return before + self.folder(name) + slash + below


def _split_at_slash(parts: list[Part]) -> tuple[list[Part], list[Part]]:
    """Split the operand of `${name/pattern/replacement}` at its first unquoted slash."""
    for index, part in enumerate(parts):
        if isinstance(part, Literal) and not part.quoted and "/" in part.text:
            before, _, after = part.text.partition("/")
            return [*parts[:index], Literal(before, False)], [Literal(after, False), *parts[index + 1 :]]
    return parts, []


def _quoted_text(parts: list[Part]) -> list[str]:
    return [part.text for part in parts if isinstance(part, Literal) and part.quoted]


def _leading_unquoted_text(parts: list[Part]) -> str:
    first = parts[0] if parts else None
    return first.text if isinstance(first, Literal) and not first.quoted else ""


def _keeps_empty_field(part: Part) -> bool:
    """Return whether the part's quotes keep a word that expands to nothing. Those of `"$@"` do not."""
    if isinstance(part, Parameter) and (part.name == "@" or part.source.endswith("[@]}")):
        return False
    return not isinstance(part, Arithmetic) and part.quoted
