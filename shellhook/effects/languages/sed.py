"""Parses the scripts of sed. Perl's `s///` and `y///` have the same form."""

import re
from typing import NamedTuple

_WITHOUT_ARGUMENT = "{}=dDgGhHlnNpPqQxzF"
_WITH_TEXT = "aic"
_WITH_REST_OF_LINE = "wWerR#"
_WITH_LABEL = ":btTv"
_LONGEST_BRACKET = 200
_SEPARATORS = re.compile(r"[ \t\n;]*")
_ADDRESS_CHARACTERS = re.compile(r"[ \t!,$~+0-9IM]*")
_FLAGS = re.compile(r"[gpiImM0-9]*")
_LABEL = re.compile(r"[ \t]*[^;\n} \t]*")
_REST_OF_LINE = re.compile(r".*")


class Command(NamedTuple):
    """One command, as written. The flags `w FILE` and `e` of a substitution count as a command that follows it."""

    address: str  # such as `1,5` or `/^#/!`
    name: str  # one character; empty if only an address stands here
    argument: str = ""  # a file, a shell command, a label or text
    # Only `s` and `y` have these.
    pattern: str = ""
    replacement: str = ""
    flags: str = ""


class Script(NamedTuple):
    """The commands of a script, as far as it could be read."""

    commands: list[Command]
    is_complete: bool


class _Unreadable(Exception):
    """The script has an unknown command, or a delimiter is missing."""


def parse(text: str) -> Script:
    commands = []
    position = 0
    try:
        while (position := _skip(_SEPARATORS, text, position)) < len(text):
            command, position = _read_command(text, position)
            commands.append(command)
    except _Unreadable:
        return Script(commands, is_complete=False)
    return Script(commands, is_complete=True)


def to_extended(pattern: str) -> str:
    """Turn a basic regular expression, in which `\\(` is special and `(` is not, into an extended one."""

    def toggle(found: re.Match[str]) -> str:
        token = found[0]
        if len(token) == 1:
            return "\\" + token
        return token[1] if token[1] in "(){}|+?" else token

    return re.sub(r"\\.|[(){}|+?]", toggle, pattern)


def _read_command(text: str, start: int) -> tuple[Command, int]:
    position = _address_end(text, start)
    address = text[start:position].strip()
    name = text[position : position + 1]
    if name in ("", ";", "\n"):
        return Command(address, ""), position
    position += 1
    if name in "sy":
        delimiter = text[position : position + 1]
        middle = _find(text, delimiter, position + 1, in_pattern=name == "s")
        last = _find(text, delimiter, middle + 1, in_pattern=False)
        end = _skip(_FLAGS, text, last + 1)
        return Command(
            address, name, "", text[position + 1 : middle], text[middle + 1 : last], text[last + 1 : end]
        ), end
    if name in _WITHOUT_ARGUMENT:
        end = position
    elif name in _WITH_TEXT:
        end = _find(text, "\n", position, in_pattern=False, may_be_missing=True)  # a backslash continues the text
    elif name in _WITH_REST_OF_LINE:
        end = _skip(_REST_OF_LINE, text, position)
    elif name in _WITH_LABEL:
        end = _skip(_LABEL, text, position)
    else:
        raise _Unreadable
    return Command(address, name, text[position:end].strip()), end


def _address_end(text: str, position: int) -> int:
    while True:
        position = _skip(_ADDRESS_CHARACTERS, text, position)
        if text.startswith("/", position):
            position = _find(text, "/", position + 1, in_pattern=True) + 1
        elif text.startswith("\\", position):  # `\%pattern%`
            position = _find(text, text[position + 1 : position + 2], position + 2, in_pattern=True) + 1
        else:
            return position


def _skip(characters: re.Pattern[str], text: str, position: int) -> int:
    found = characters.match(text, position)
    return found.end() if found else position


def _find(text: str, delimiter: str, position: int, in_pattern: bool, may_be_missing: bool = False) -> int:
    """Return the position of the next delimiter that is not escaped nor, in a pattern, inside brackets."""
    while position < len(text):
        char = text[position]
        if char == delimiter:
            return position
        if char == "[" and in_pattern:
            position = max(text.find("]", position + 2, position + _LONGEST_BRACKET), position)
        position += 2 if char == "\\" else 1
    if not may_be_missing:
        raise _Unreadable
    return len(text)
