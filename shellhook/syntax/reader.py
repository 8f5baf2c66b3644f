"""A position in shell text, with what every part of the grammar shares: blanks, nesting and the first problem.

Past the end of the text, the character is the empty string. That is `in` every string, so `char in "\\n"` asks for the
end of a line or of the text.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from shellhook.core import limits
from shellhook.core.errors import LimitError
from shellhook.core.i18n import tr
from shellhook.syntax.nodes import Redirect, Script, Sequence

_LONGEST_KEYWORD = 12
_FREE_REREADING = 1 << 16  # characters that any text may have read again, however short it is


def _stopping_at(characters: bytes) -> bytes:
    """Return a table for `bytes.translate` that leaves a zero only where one of `characters` stood."""
    return bytes(code not in characters for code in range(256))


_TOKEN_STOPS = _stopping_at(b" \t\r\n;&|<>()\\")
_WORD_STOPS = _stopping_at(b" \t\r\n;&|<>()\\'\"$`{}[]*~")
_QUOTED_STOPS = _stopping_at(b'\\"$`')
_NAME_STOPS = bytes(code < 128 and (chr(code).isalnum() or code == ord("_")) for code in range(256))

Checkpoint = tuple[int, str, bool]  # the position, and the script's `problem` and `incomplete`


class PendingHeredoc(NamedTuple):
    """A heredoc whose redirect has been read, and whose body starts on the next line."""

    redirect: Redirect
    delimiter: str
    is_quoted: bool


def too_deep() -> LimitError:
    return LimitError(tr("the line is nested more than {depth} deep", depth=limits.NESTING_DEPTH))


class Reader:
    """Moves through one text.

    `offsets` says where each character, and the end, stands in the text that was first given to the parser.
    `read_commands` parses commands up to a closing character. A word may hold commands and commands hold words, so the
    grammar of words reaches that of commands through the reader, and does not import it.
    """

    def __init__(
        self, text: str, zsh: bool, offsets: range | list[int], read_commands: Callable[[Reader, str], Sequence]
    ) -> None:
        self.text = text
        self.zsh = zsh
        self.offsets = offsets
        self.read_commands = read_commands
        self.comments = True
        self.position = 0
        self.script = Script(Sequence([]))
        self.depth = 0
        self.open_braces = 0
        self.in_substitution = False
        self.heredocs: list[PendingHeredoc] = []
        self.not_arithmetic: set[int] = set()  # positions at which `((` has turned out to open two subshells
        self.rereading_left = _FREE_REREADING + 2 * len(text)
        # One byte for each character, so that `find(0, position)` skips a run of ordinary text at the speed of C.
        codes = text.encode("ascii", "replace") + b"\\"
        self.token_stops = codes.translate(_TOKEN_STOPS)
        self.word_stops = codes.translate(_WORD_STOPS)
        self.quoted_stops = codes.translate(_QUOTED_STOPS)
        self.name_stops = codes.translate(_NAME_STOPS)

    def excerpt(self, spans: list[tuple[int, int]]) -> Reader:
        """Return a reader for pieces of this text, joined, such as what backticks or a heredoc hold."""
        last_start, last_end = spans[-1]
        offsets = self.offsets[last_start : last_end + 1]
        if len(spans) > 1:
            offsets = [*(offset for start, end in spans[:-1] for offset in self.offsets[start:end]), *offsets]
        return self.inner("".join([self.text[start:end] for start, end in spans]), offsets)

    def inner(self, text: str, offsets: range | list[int]) -> Reader:
        """Return a reader for text that is nested in this one. Hand it to `absorb` afterwards."""
        reader = Reader(text, self.zsh, offsets, self.read_commands)
        reader.depth = self.depth
        reader.rereading_left = min(reader.rereading_left, self.rereading_left)
        reader.descend()
        return reader

    def absorb(self, inner: Reader) -> None:
        """Take over an inner reader's problem. Its text was closed, so no further input can put the problem right."""
        self._charge(len(inner.text) // limits.NESTING_DEPTH)
        if inner.script.problem and not self.script.problem:
            self.script.problem = inner.script.problem
            self.script.problem_at = inner.script.problem_at

    def peek(self, ahead: int = 0) -> str:
        position = self.position + ahead
        return self.text[position : position + 1]

    def is_at(self, expected: str | tuple[str, ...]) -> bool:
        return self.text.startswith(expected, self.position)

    def take(self, expected: str) -> bool:
        """Move past `expected` if it stands here, and return whether it did."""
        found = self.text.startswith(expected, self.position)
        if found:
            self.position += len(expected)
        return found

    def take_any(self, choices: tuple[str, ...]) -> str:
        """Move past the first of the choices that stands here and return it, or return the empty string."""
        return next((choice for choice in choices if self.take(choice)), "")

    def since(self, start: int) -> str:
        """Return the text from `start` up to here."""
        return self.text[start : self.position]

    def skip_blanks(self) -> str:
        """Move past blanks, line continuations and a comment, and return the character there."""
        text, position = self.text, self.position
        while True:
            char = text[position : position + 1]
            if char == " " or char == "\t" or (char == "\r" and text[position + 1 : position + 2] in "\n"):
                position += 1
            elif char == "\\" and text[position + 1 : position + 2] in "\n":
                position = min(position + 2, len(text))
                self.note_continuation(position)
            elif char == "#" and self.comments:
                position = self.line_end(position)
            else:
                self.position = position
                return char

    def skip_continuations(self) -> None:
        while self.take("\\\n"):
            pass

    def note_continuation(self, position: int) -> None:
        """Note that a final `\\` or `<<EOF` asks for another line. A shell that gets none runs what it has."""
        if position >= len(self.text) and not self.script.problem:
            self.script.incomplete = True

    def line_end(self, position: int) -> int:
        end = self.text.find("\n", position)
        return len(self.text) if end < 0 else end

    def scan(self, stops: bytes, position: int) -> tuple[str, int]:
        """Return the text up to the next stop, read across line continuations, and where it ends. Does not move."""
        end = stops.find(0, position)
        if not self.text.startswith("\\\n", end):
            return self.text[position:end], end
        while self.text.startswith("\\\n", end):
            end = stops.find(0, end + 2)
        return self.text[position:end].replace("\\\n", ""), end

    def take_name(self) -> str:
        """Move past the letters, digits and underscores here, and return them."""
        name, self.position = self.scan(self.name_stops, self.position)
        return name

    def closes_bracket_in_token(self) -> bool:
        """Return whether a `]` comes before the next blank or operator."""
        return "]" in self.scan(self.token_stops, self.position)[0]

    def token(self) -> str:
        """Return the word here as it is written if it could be a reserved word, and otherwise the empty string."""
        token, end = self.scan(self.token_stops, self.position)
        if len(token) > _LONGEST_KEYWORD or self.text.startswith("\\", end):
            return ""
        if self.text.startswith("\r", end) and self.text[end + 1 : end + 2] not in "\n":
            return ""
        return token

    def skip_token(self) -> None:
        self.position = self.scan(self.token_stops, self.position)[1]

    def take_token(self, expected: str) -> bool:
        found = self.token() == expected
        if found:
            self.skip_token()
        return found

    def descend(self) -> None:
        self.depth += 1
        if self.depth > limits.NESTING_DEPTH:
            raise too_deep()

    def ascend(self) -> None:
        self.depth -= 1

    def checkpoint(self) -> Checkpoint:
        return self.position, self.script.problem, self.script.incomplete

    def rewind(self, checkpoint: Checkpoint) -> None:
        """Go back after a wrong guess. Guesses inside guesses would take for ever, so rereading is rationed."""
        self._charge(self.position - checkpoint[0])
        self.position, self.script.problem, self.script.incomplete = checkpoint

    def _charge(self, characters: int) -> None:
        self.rereading_left -= characters
        if self.rereading_left < 0:
            raise LimitError(tr("the line's brackets are so ambiguous that it would have to be read more than 3 times"))

    def fail(self, problem: str, position: int, incomplete: bool = False) -> None:
        """Record a problem, unless there is an earlier one."""
        if not self.script.problem:
            self.script.problem = problem
            self.script.problem_at = self.offsets[position]
            self.script.incomplete = incomplete

    def report_unexpected(self) -> None:
        if self.script.problem:
            return
        if self.peek() in "\r\n":
            self.fail(tr("the line ends too early"), self.position, incomplete=not self.peek())
        else:
            self.fail(tr("unexpected `{token}`", token=self.token() or self.peek()), self.position)

    def report_unclosed(self, opener: str, start: int) -> None:
        if self.peek():
            self.report_unexpected()
        else:
            self.fail(tr("`{opener}` is never closed", opener=opener), start, incomplete=True)

    def close(self, closer: str, opener: str, start: int) -> None:
        """Move past `closer`, or report that the `opener` at `start` is not closed."""
        if not self.take(closer):
            self.report_unclosed(opener, start)

    def close_with_token(self, closer: str, opener: str, start: int) -> None:
        """Do as `close` does, for a closer that is a reserved word."""
        if not self.take_token(closer):
            self.report_unclosed(opener, start)
