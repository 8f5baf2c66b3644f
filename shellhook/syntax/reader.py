"""A position in shell text, and what every part of the parser shares: blanks, nesting and the first problem."""

from __future__ import annotations

from shellhook.core import limits
from shellhook.core.errors import LimitError
from shellhook.core.i18n import tr
from shellhook.syntax.nodes import Redirect, Script, Sequence

_LONGEST_KEYWORD = 12
_FREE_REREADING = 1 << 16


def too_deep() -> LimitError:
    return LimitError(tr("the line is nested more than {depth} deep", depth=limits.NESTING_DEPTH))


def _stopping_at(characters: bytes) -> bytes:
    """A table for `bytes.translate` that leaves a zero only where one of `characters` stood."""
    table = bytearray(b"\1" * 256)
    for code in characters:
        table[code] = 0
    return bytes(table)


_TOKEN_STOPS = _stopping_at(b" \t\r\n;&|<>()\\")
_WORD_STOPS = _stopping_at(b" \t\r\n;&|<>()\\'\"$`{}[]*~")
_QUOTED_STOPS = _stopping_at(b'\\"$`')
_NAME_STOPS = bytes(code < 128 and (chr(code).isalnum() or code == ord("_")) for code in range(256))


class Reader:
    """`offsets` says where each character, and the end, stands in the text that was first given to the parser."""

    def __init__(self, text: str, zsh: bool, offsets: range | list[int]) -> None:
        self.text = text
        self.zsh = zsh
        self.offsets = offsets
        self.comments = True
        self.position = 0
        self.script = Script(Sequence([]))
        self.depth = 0
        self.open_braces = 0
        self.in_substitution = False
        self.heredocs: list[tuple[Redirect, str, bool]] = []  # awaiting a body: the delimiter, and if it was quoted
        self.not_arithmetic: set[int] = set()
        self.rereading_left = _FREE_REREADING + 2 * len(text)
        # One byte a character, so that `find(0, position)` skips a run of ordinary text at the speed of C.
        codes = text.encode("ascii", "replace") + b"\\"
        self.token_stops = codes.translate(_TOKEN_STOPS)
        self.word_stops = codes.translate(_WORD_STOPS)
        self.quoted_stops = codes.translate(_QUOTED_STOPS)
        self.name_stops = codes.translate(_NAME_STOPS)

    def excerpt(self, spans: list[tuple[int, int]]) -> Reader:
        """A reader for pieces of this text, joined: what backticks or a heredoc hold."""
        offsets = self.offsets[spans[-1][0] : spans[-1][1] + 1]
        if len(spans) > 1:
            offsets = [*(offset for start, end in spans[:-1] for offset in self.offsets[start:end]), *offsets]
        return self.inner("".join([self.text[start:end] for start, end in spans]), offsets)

    def inner(self, text: str, offsets: range | list[int]) -> Reader:
        reader = Reader(text, self.zsh, offsets)
        reader.depth, reader.rereading_left = self.depth, min(reader.rereading_left, self.rereading_left)
        reader.descend()
        return reader

    def absorb(self, inner: Reader) -> None:
        """Take over an inner reader's problem. Its text was closed, so no further input can put it right."""
        self._charge(len(inner.text) // limits.NESTING_DEPTH)
        if inner.script.problem and not self.script.problem:
            self.script.problem, self.script.problem_at = inner.script.problem, inner.script.problem_at

    def peek(self, ahead: int = 0) -> str:
        position = self.position + ahead
        return self.text[position : position + 1]

    def take(self, expected: str) -> bool:
        found = self.text.startswith(expected, self.position)
        if found:
            self.position += len(expected)
        return found

    def skip_blanks(self) -> str:
        """Move past blanks, continuations and a comment. Returns the character there, or nothing at the end."""
        text, position = self.text, self.position
        while True:
            char = text[position : position + 1]
            if char == " " or char == "\t" or (char == "\r" and text[position + 1 : position + 2] in "\n"):
                position += 1
            elif char == "\\" and text[position + 1 : position + 2] in "\n":
                position = min(position + 2, len(text))
                self.continued(position)
            elif char == "#" and self.comments:
                position = self.line_end(position)
            else:
                self.position = position
                return char

    def continued(self, position: int) -> None:
        """A last `\\` or `<<EOF` asks for another line, though a shell that gets none runs what it has."""
        if position >= len(self.text) and not self.script.problem:
            self.script.incomplete = True

    def line_end(self, position: int) -> int:
        end = self.text.find("\n", position)
        return len(self.text) if end < 0 else end

    def run(self, stops: bytes, position: int) -> tuple[str, int]:
        """The text up to the next stop, read across line continuations, and where it ends."""
        end = stops.find(0, position)
        if not self.text.startswith("\\\n", end):
            return self.text[position:end], end
        while self.text.startswith("\\\n", end):
            end = stops.find(0, end + 2)
        return self.text[position:end].replace("\\\n", ""), end

    def token(self) -> str:
        """The word here as it is written, if it could be a reserved one."""
        token, end = self.run(self.token_stops, self.position)
        if len(token) > _LONGEST_KEYWORD or self.text.startswith("\\", end):
            return ""
        return "" if self.text.startswith("\r", end) and self.text[end + 1 : end + 2] not in "\n" else token

    def skip_token(self) -> None:
        self.position = self.run(self.token_stops, self.position)[1]

    def take_token(self, expected: str) -> bool:
        found = self.token() == expected
        if found:
            self.skip_token()
        return found

    def descend(self) -> None:
        self.depth += 1
        if self.depth > limits.NESTING_DEPTH:
            raise too_deep()

    def checkpoint(self) -> tuple[int, str, bool]:
        return self.position, self.script.problem, self.script.incomplete

    def rewind(self, checkpoint: tuple[int, str, bool]) -> None:
        """Go back after a wrong guess. Guesses inside guesses would take for ever, so rereading is rationed."""
        self._charge(self.position - checkpoint[0])
        self.position, self.script.problem, self.script.incomplete = checkpoint

    def _charge(self, characters: int) -> None:
        self.rereading_left -= characters
        if self.rereading_left < 0:
            raise LimitError(tr("the line's brackets are so ambiguous that it would have to be read more than 3 times"))

    def fail(self, problem: str, position: int, incomplete: bool = False) -> None:
        script = self.script
        if not script.problem:
            script.problem, script.problem_at, script.incomplete = problem, self.offsets[position], incomplete

    def unexpected(self) -> None:
        if self.script.problem:
            return
        if self.peek() in "\r\n":
            self.fail(tr("the line ends too early"), self.position, incomplete=not self.peek())
        else:
            self.fail(tr("unexpected `{token}`", token=self.token() or self.peek()), self.position)

    def unclosed(self, opener: str, start: int) -> None:
        if self.peek():
            self.unexpected()
        else:
            self.fail(tr("`{opener}` is never closed", opener=opener), start, incomplete=True)
