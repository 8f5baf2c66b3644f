"""Parses redirects, and the bodies of heredocs, which start on the line after their redirect."""

from shellhook.core.i18n import tr
from shellhook.syntax import words
from shellhook.syntax.escapes import is_escaped
from shellhook.syntax.nodes import Literal, Part, Redirect, Word
from shellhook.syntax.reader import PendingHeredoc, Reader

FIRST_CHARACTERS = frozenset("<>&{0123456789")
_OPERATORS = frozenset(("<<<", "<<-", "&>>", "<<", "<>", "<&", ">>", ">&", ">|", "&>", "<", ">"))
_ZSH_OPERATORS = _OPERATORS | {start + end for start in (">", ">>", ">&", ">>&", "&>", "&>>") for end in ("", "|", "!")}
_LONGEST_OPERATOR = 4


def read(reader: Reader, redirects: list[Redirect]) -> bool:
    """If a redirect starts here, add it to `redirects`. Return whether one does."""
    text, start = reader.text, reader.position
    descriptor, position = reader.scan(reader.token_stops, start)
    if not text.startswith(("<", ">") if descriptor else ("<", ">", "&>"), position):
        return False
    if descriptor and not _is_descriptor(descriptor):
        return False
    reader.position = position
    if words.starts_here(reader):  # as `<(…)` does
        reader.position = start
        return False
    known = _ZSH_OPERATORS if reader.zsh else _OPERATORS
    operator = text[position : position + _LONGEST_OPERATOR]
    while operator not in known:
        operator = operator[:-1]
    reader.position += len(operator)
    reader.skip_blanks()
    if not words.starts_here(reader):
        reader.report_unexpected()
        return True
    target_start = reader.position
    target = words.read(reader)
    redirect = Redirect(descriptor, operator, target, reader.offsets[start], target.end)
    if operator in ("<<", "<<-"):
        _await_body(reader, redirect, target_start)
    redirects.append(redirect)
    return True


def _is_descriptor(token: str) -> bool:
    """Return whether the token is a number or `{name}`."""
    is_named = token.startswith("{") and token.endswith("}") and token[1:-1].isidentifier()
    return token.isascii() and (token.isdigit() or is_named)


def _await_body(reader: Reader, redirect: Redirect, delimiter_start: int) -> None:
    delimiter = redirect.target.unexpanded()
    if reader.peek() == "\r":
        delimiter += "\r"
    written = reader.since(delimiter_start).replace("\\\n", "")
    is_quoted = any(quote in written for quote in "'\"\\")
    reader.heredocs.append(PendingHeredoc(redirect, delimiter, is_quoted))
    redirect.target = Word([], "", redirect.end, redirect.end)


def read_heredocs(reader: Reader) -> None:
    """Read the body of each heredoc that the line just ended has opened, and make it the target of its redirect."""
    pending = reader.heredocs
    reader.heredocs = []
    for heredoc in pending:
        inner = reader.excerpt(_read_body(reader, heredoc))
        parts: list[Part] = []
        if heredoc.is_quoted:
            parts.append(Literal(inner.text, True))
        else:
            words.read_interpolated(inner, parts, "")
        inner.position = len(inner.text)
        heredoc.redirect.target = words.make_word(inner, parts, 0)
        reader.absorb(inner)


def report_unended_heredoc(reader: Reader, delimiter: str, position: int) -> None:
    if position == len(reader.text):  # nothing follows, so nothing can have been mistaken for the body
        reader.note_continuation(position)
        return
    problem = tr("no line `{delimiter}` ends the heredoc", delimiter=delimiter.strip()[:40])
    reader.fail(problem, position, incomplete=not reader.peek())


def _read_body(reader: Reader, heredoc: PendingHeredoc) -> list[tuple[int, int]]:
    """Move past the delimiter's line, and return the spans of text that make up the body."""
    text, delimiter = reader.text, heredoc.delimiter
    spans = []
    body_start = start = position = reader.position
    while position < len(text):
        end = reader.line_end(position)
        while not heredoc.is_quoted and end < len(text) and is_escaped(text, end):
            end = reader.line_end(end + 1)
        line = text[position:end]
        if heredoc.redirect.operator == "<<-" and line.startswith("\t"):
            spans.append((start, position))
            line = line.lstrip("\t")
            start = position = end - len(line)
        joined = line if heredoc.is_quoted else line.replace("\\\n", "")
        if joined == delimiter or (end == len(text) and joined.rstrip("\r") == delimiter.rstrip("\r")):
            reader.position = min(end + 1, len(text))
            return [*spans, (start, position)]
        if reader.in_substitution and not reader.zsh and line.startswith(delimiter) and ")" in line[len(delimiter) :]:
            reader.position = position + len(delimiter)  # bash lets `EOF)` end both the heredoc and the substitution
            return [*spans, (start, position)]
        position = end + 1
    reader.position = len(text)
    report_unended_heredoc(reader, delimiter, body_start)
    return [*spans, (start, len(text))]
