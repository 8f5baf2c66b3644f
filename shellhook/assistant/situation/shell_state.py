"""Reads what the person's shell reports about itself. `_shellhook_ask_state` in shell/ask.* writes it."""

import os
import re
from dataclasses import dataclass, field

from shellhook.core import limits

RECENT_COMMANDS = 10
_BASH_ENTRY = re.compile(r"^ *\d+[ *] ", re.MULTILINE)
_OUR_OWN = re.compile(r"(?:os|shellhook +ask)(?:\s|$)")


@dataclass
class TypedLine:
    """A line that the shell ran."""

    command: str
    exit_code: int
    number: int = 0  # counts up in one shell


@dataclass
class ShellState:
    commands: list[str] = field(default_factory=list)  # oldest first
    aliases: dict[str, str] = field(default_factory=dict)
    functions: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    exports: dict[str, str] = field(default_factory=dict)  # sent only to a process that does not inherit them
    last_line: TypedLine | None = None


def read(descriptor: int) -> ShellState:
    """Read records from a pipe, where each field ends in a NUL."""
    with open(descriptor, "rb") as pipe:
        return parse(os.fsdecode(pipe.read(limits.PAYLOAD_BYTES)).split("\0"))


def parse(fields: list[str]) -> ShellState:
    """Parse records of three fields each: KIND, NAME and VALUE."""
    state = ShellState()
    lines: list[str] = []
    tables = {"alias": state.aliases, "function": state.functions, "variable": state.variables, "export": state.exports}
    for kind, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
        if kind in tables:
            tables[kind][name] = value
        elif kind == "last":
            if counts := re.fullmatch(r"(\d+) (\d+)", name):
                state.last_line = TypedLine(value.rstrip(), int(counts[1]), int(counts[2]))
        elif kind == "history":
            lines += _BASH_ENTRY.split(value)
        else:
            lines.append(value)
    # A line that starts with a space is private.
    shared = [line.rstrip() for line in lines if line[:1].strip() and not _OUR_OWN.match(line)]
    state.commands = shared[-RECENT_COMMANDS:]
    return state
