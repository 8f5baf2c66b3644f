"""What the person's shell tells about itself: records of KIND, NAME and VALUE, each ended by a NUL."""

import os
import re
from dataclasses import dataclass, field

from shellhook.core import limits

RECENT_COMMANDS = 10
_BASH_ENTRY = re.compile(r"^ *\d+[ *] ", re.MULTILINE)
_OUR_OWN = re.compile(r"(?:os|shellhook +ask)(?:\s|$)")


@dataclass
class TypedLine:
    """One that the shell ran."""

    command: str
    exit_code: int
    number: int = 0  # counts up in one shell


@dataclass
class ShellState:
    commands: list[str] = field(default_factory=list)  # oldest first
    aliases: dict[str, str] = field(default_factory=dict)
    functions: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    last_line: TypedLine | None = None


def read(descriptor: int) -> ShellState:
    with open(descriptor, "rb") as pipe:
        fields = os.fsdecode(pipe.read(limits.PAYLOAD_BYTES)).split("\0")
    state = ShellState()
    lines: list[str] = []
    tables = {"alias": state.aliases, "function": state.functions, "variable": state.variables}
    for kind, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
        if kind in tables:
            tables[kind][name] = value
        elif kind == "last":
            if counts := re.fullmatch(r"(\d+) (\d+)", name):
                state.last_line = TypedLine(value.rstrip(), int(counts[1]), int(counts[2]))
        else:
            lines += _BASH_ENTRY.split(value) if kind == "history" else [value]
    shared = [line.rstrip() for line in lines if line[:1].strip() and not _OUR_OWN.match(line)]
    state.commands = shared[-RECENT_COMMANDS:]
    return state
