"""Function definitions, and zsh's anonymous functions."""

from __future__ import annotations

from shellhook.syntax import commands, compounds, words
from shellhook.syntax.nodes import Function, Literal, Node, Sequence, Word
from shellhook.syntax.reader import Reader


def take_parentheses(reader: Reader) -> bool:
    start = reader.position
    if reader.take("(") and reader.skip_blanks() == ")":
        return reader.take(")")
    reader.position = start
    return False


def read_after_keyword(reader: Reader, start: int) -> Node:
    names: list[Word] = []
    while reader.skip_blanks() not in "{(" and (reader.zsh or not names) and words.starts_here(reader):
        names.append(words.read(reader))
    take_parentheses(reader)
    return read_body(reader, names, start)


def read_body(reader: Reader, names: list[Word], start: int) -> Node:
    char = commands.skip_lines(reader)
    if char in ";&|)" or not (reader.zsh or (names and (char == "(" or reader.token() in commands.OPENERS))):
        reader.unexpected()
    if char == "{":
        body = compounds.read(reader, "{")
    else:
        reader.descend()
        body = commands.read_command(reader)
        reader.depth -= 1
    arguments = [] if names else commands.read_words(reader)
    span = reader.offsets[start], reader.offsets[reader.position]
    defined = [Function(name, body, arguments, *span) for name in [_spelled(word) for word in names] or [""]]
    return defined[0] if len(defined) == 1 else Sequence([(function, ";") for function in defined])


def _spelled(name: Word) -> str:
    return "".join(part.text if isinstance(part, Literal) else part.source for part in name.parts)
