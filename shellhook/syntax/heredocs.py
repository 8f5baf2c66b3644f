"""The bodies of heredocs, which start on the line after their redirect."""

from __future__ import annotations

from shellhook.core.i18n import tr
from shellhook.syntax import words
from shellhook.syntax.escapes import is_escaped
from shellhook.syntax.nodes import Literal, Part
from shellhook.syntax.reader import Reader


def read_bodies(reader: Reader) -> None:
    awaited, reader.heredocs = reader.heredocs, []
    for redirect, delimiter, quoted in awaited:
        inner = reader.excerpt(_body(reader, delimiter, quoted, strips_tabs=redirect.operator == "<<-"))
        parts: list[Part] = []
        if quoted:
            parts.append(Literal(inner.text, True))
        else:
            words.read_interpolated(inner, parts, "")
        inner.position = len(inner.text)
        redirect.target = words.finished(inner, parts, 0)
        reader.absorb(inner)


def report_missing(reader: Reader, delimiter: str, position: int) -> None:
    if position == len(reader.text):  # nothing follows, so nothing can have been mistaken for the body
        reader.continued(position)
        return
    problem = tr("no line `{delimiter}` ends the heredoc", delimiter=delimiter.strip()[:40])
    reader.fail(problem, position, incomplete=not reader.peek())


def _body(reader: Reader, delimiter: str, quoted: bool, strips_tabs: bool) -> list[tuple[int, int]]:
    """Move past the delimiter's line. Returns the pieces of text that the body is made of."""
    text = reader.text
    spans = []
    first = start = position = reader.position
    while position < len(text):
        end = reader.line_end(position)
        while not quoted and end < len(text) and is_escaped(text, end):
            end = reader.line_end(end + 1)
        line = text[position:end]
        if strips_tabs and line.startswith("\t"):
            spans.append((start, position))
            line = line.lstrip("\t")
            start = position = end - len(line)
        joined = line if quoted else line.replace("\\\n", "")
        if joined == delimiter or (end == len(text) and joined.rstrip("\r") == delimiter.rstrip("\r")):
            reader.position = min(end + 1, len(text))
            return [*spans, (start, position)]
        if reader.in_substitution and not reader.zsh and line.startswith(delimiter) and ")" in line[len(delimiter) :]:
            reader.position = position + len(delimiter)  # bash lets `EOF)` end both
            return [*spans, (start, position)]
        position = end + 1
    reader.position = len(text)
    report_missing(reader, delimiter, first)
    return [*spans, (start, len(text))]
