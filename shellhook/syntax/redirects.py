"""Redirects. A heredoc's body comes after the line, and is filled in by `heredocs`."""

from __future__ import annotations

from shellhook.syntax import words
from shellhook.syntax.nodes import Literal, Redirect, Word
from shellhook.syntax.reader import Reader

FIRST_CHARACTERS = frozenset("<>&{0123456789")
_OPERATORS = frozenset(("<<<", "<<-", "&>>", "<<", "<>", "<&", ">>", ">&", ">|", "&>", "<", ">"))
_ZSH_OPERATORS = _OPERATORS | {start + end for start in (">", ">>", ">&", ">>&", "&>", "&>>") for end in ("", "|", "!")}
_LONGEST_OPERATOR = 4


def read(reader: Reader, found: list[Redirect]) -> bool:
    """Add the redirect that starts here, if one does."""
    text, start = reader.text, reader.position
    descriptor, position = reader.run(reader.token_stops, start)
    if not text.startswith(("<", ">") if descriptor else ("<", ">", "&>"), position):
        return False
    if descriptor and not _is_descriptor(descriptor):
        return False
    reader.position = position
    if words.starts_here(reader):
        reader.position = start
        return False
    known = _ZSH_OPERATORS if reader.zsh else _OPERATORS
    operator = text[position : position + _LONGEST_OPERATOR]
    while operator not in known:
        operator = operator[:-1]
    reader.position += len(operator)
    reader.skip_blanks()
    if not words.starts_here(reader):
        reader.unexpected()
        return True
    first = reader.position
    target = words.read(reader)
    redirect = Redirect(descriptor, operator, target, reader.offsets[start], target.end)
    if operator in ("<<", "<<-"):
        _await_body(reader, redirect, first)
    found.append(redirect)
    return True


def _is_descriptor(token: str) -> bool:
    return token.isascii() and (token.isdigit() or (token[0] + token[-1] == "{}" and token[1:-1].isidentifier()))


def _await_body(reader: Reader, redirect: Redirect, first: int) -> None:
    parts = redirect.target.parts
    delimiter = "".join(part.text if isinstance(part, Literal) else part.source for part in parts)
    written = reader.text[first : reader.position].replace("\\\n", "")
    quoted = any(quote in written for quote in "'\"\\")
    reader.heredocs.append((redirect, delimiter + "\r" * (reader.peek() == "\r"), quoted))
    redirect.target = Word([], "", redirect.end, redirect.end)
