"""Reads one tldr page, as their client specification describes it. A page is untrusted text."""

from __future__ import annotations

import re
from typing import NamedTuple

_LONGEST_LINE = 500
# The outer braces mark the placeholder: `{{stash@{0}}}`. An extension that follows belongs to it: `{{input}}.avi`.
_PLACEHOLDER = re.compile(r"\\\{\\\{|\\\}\\\}|\{\{(?P<name>.*?\}*)\}\}(?P<ending>(?:\.[a-z0-9]{1,4})+\b)?")
_OPTION = re.compile(r"\[(?P<short>[^|]*)\|(?P<long>.*)\]")


class Example(NamedTuple):
    description: str
    command: str  # as the page has it


class Page(NamedTuple):
    title: str
    summary: str
    examples: list[Example]


class Blank(NamedTuple):
    """A placeholder, by the page's own name for it: `path/to/file.pdf`, `port`, `start|stop`, `100`."""

    name: str


def parse(content: str) -> Page:
    title, description = "", ""
    summary: list[str] = []
    examples: list[Example] = []
    for line in map(str.strip, content.removeprefix("\ufeff").splitlines()):
        if len(line) > _LONGEST_LINE or not line.replace("\u3000", " ").isprintable():
            description = ""
        elif line.startswith("# "):
            title = title or line[2:].strip()
        elif line.startswith(">") and not re.match(r">\s*(?:More information|See also)", line):
            summary.append(line[1:].strip())
        elif line.startswith("- "):
            description = re.sub(r"\[(\w{1,3})\]", r"\1", line[2:]).rstrip(":： ")  # "[l]ist" is a mnemonic
            description = description[:1].upper() + description[1:]
        elif description and len(line) > 2 and line[0] == line[-1] == "`":
            # `tldr x` only points to another page, and `<Ctrl c>` is a key.
            if not line.startswith(("`tldr ", "`<")) and not re.match(r"Display (?:general )?help", description):
                examples.append(Example(description, line[1:-1]))
            description = ""
    return Page(title, " ".join(summary), examples)


def pieces(command: str) -> list[str | Blank]:
    """Text and placeholders in turn. Options are short, which BSD tools take too, and subcommands are spelled out."""
    found: list[str | Blank] = []
    position = 0
    for match in _PLACEHOLDER.finditer(command):
        found.append(command[position : match.start()])
        name, ending, position = match["name"], match["ending"] or "", match.end()
        if name is None:
            found.append(match[0].replace("\\", ""))
        elif option := _OPTION.fullmatch(name):
            found.append(option["short" if name[1] in "-+" else "long"] + ending)
        elif re.match(r"\.[A-Z]", name):  # a Go template whose braces the page did not escape
            found.append(match[0])
        else:
            found.append(Blank(name + ending))
    return [*found, command[position:]]


def skeleton(command: str) -> str:
    """What a translation has in common with the English example."""
    return "".join("_" if isinstance(piece, Blank) else piece for piece in pieces(command))


def program(command: str) -> str:
    words = [word for word in skeleton(command).split() if word != "sudo" and "=" not in word]
    return words[0] if words else ""
