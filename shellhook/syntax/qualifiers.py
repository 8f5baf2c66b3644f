"""zsh's glob qualifiers that run code for each file: `*(e:'code':)` and `*(+command)`."""

from __future__ import annotations

from shellhook.syntax import commands
from shellhook.syntax.nodes import Literal, Part, Substitution
from shellhook.syntax.reader import Reader

_CLOSERS = {"[": "]", "{": "}", "(": ")", "<": ">"}
_WITH_DELIMITED_TEXT = "eugfP"


def code_in(reader: Reader, inside: list[Part], start: int) -> list[Part]:
    """The commands in the group that has just been read, from `start`."""
    if any(isinstance(part, Literal) and not part.quoted and "|" in part.text for part in inside):
        return []  # alternatives of a pattern
    qualifiers = "".join(part.text if isinstance(part, Literal) else "$_" for part in inside)
    source = reader.text[start : reader.position]
    found: list[Part] = []
    for code in _code(qualifiers):
        first = start + max(0, source.find(code))
        inner = reader.inner(code, reader.offsets[first : first + len(code) + 1])
        found.append(Substitution("qualifier", commands.read_all(inner), False, source))
        reader.absorb(inner)
    return found


def _code(qualifiers: str) -> list[str]:
    found = []
    position = 0
    while position + 1 < len(qualifiers):
        letter, following = qualifiers[position], qualifiers[position + 1]
        position += 1
        if letter == "+" and following.isidentifier():
            start = position
            while position < len(qualifiers) and ("_" + qualifiers[position]).isidentifier():
                position += 1
            found.append(qualifiers[start:position])
        elif letter == "e" or (letter in _WITH_DELIMITED_TEXT and not following.isdigit() and following not in "+-="):
            end = qualifiers.find(_CLOSERS.get(following, following), position + 1)
            if end < 0:
                break
            if letter == "e":
                found.append(qualifiers[position + 1 : end])
            position = end + 1
    return found
