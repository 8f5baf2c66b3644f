"""Parse a tldr page, as the tldr client specification describes it. A page is untrusted text."""

import re
from typing import NamedTuple

_LONGEST_LINE = 500
# The outer braces mark the placeholder: `{{stash@{0}}}`. An extension that follows belongs to it: `{{input}}.avi`.
_PLACEHOLDER_OR_ESCAPE = re.compile(r"\\\{\\\{|\\\}\\\}|\{\{(?P<name>.*?\}*)\}\}(?P<ending>(?:\.[a-z0-9]{1,4})+\b)?")
_TWO_SPELLINGS = re.compile(r"\[(?P<short>[^|]*)\|(?P<long>.*)\]")


class Example(NamedTuple):
    description: str
    command: str  # as the page has it


class TldrPage(NamedTuple):
    title: str
    summary: str
    examples: list[Example]


class Blank(NamedTuple):
    """A placeholder, under the page's own name for it: `path/to/file.pdf`, `port`, `start|stop`, `100`."""

    name: str


def parse(content: str) -> TldrPage:
    title = ""
    description = ""  # of the example whose command comes next
    summary: list[str] = []
    examples: list[Example] = []
    for line in map(str.strip, content.removeprefix("\ufeff").splitlines()):
        if len(line) > _LONGEST_LINE or not line.replace("\u3000", " ").isprintable():
            description = ""
        elif line.startswith("# "):
            title = title or line.removeprefix("# ").strip()
        elif line.startswith(">") and not re.match(r">\s*(?:More information|See also)", line):
            summary.append(line.removeprefix(">").strip())
        elif line.startswith("- "):
            description = _clean_description(line.removeprefix("- "))
        elif description and len(line) > 2 and line.startswith("`") and line.endswith("`"):
            example = Example(description, line[1:-1])
            if _is_useful(example):
                examples.append(example)
            description = ""
    return TldrPage(title, " ".join(summary), examples)


def split_command(command: str) -> list[str | Blank]:
    """Split a command into text and placeholders.

    Where the page gives two spellings, an option gets the short one, which BSD tools take too, and a subcommand gets
    the long one.
    """
    pieces: list[str | Blank] = []
    position = 0
    for found in _PLACEHOLDER_OR_ESCAPE.finditer(command):
        pieces.append(command[position : found.start()])
        position = found.end()
        name = found["name"]
        ending = found["ending"] or ""
        if name is None:  # escaped braces
            pieces.append(found[0].replace("\\", ""))
        elif spellings := _TWO_SPELLINGS.fullmatch(name):
            is_option = spellings["short"].startswith(("-", "+"))
            pieces.append(spellings["short" if is_option else "long"] + ending)
        elif re.match(r"\.[A-Z]", name):  # a Go template whose braces the page did not escape
            pieces.append(found[0])
        else:
            pieces.append(Blank(name + ending))
    return [*pieces, command[position:]]


def skeleton(command: str) -> str:
    """Return the command with `_` for each placeholder. A translated example has the same skeleton."""
    return "".join("_" if isinstance(piece, Blank) else piece for piece in split_command(command))


def _clean_description(written: str) -> str:
    description = re.sub(r"\[(\w{1,3})\]", r"\1", written).rstrip(":： ")  # "[l]ist" marks the option's letter
    return description[:1].upper() + description[1:]


def _is_useful(example: Example) -> bool:
    """Leave out pointers to other pages, key presses such as `<Ctrl c>`, and calls for help."""
    is_help = re.match(r"Display (?:general )?help", example.description)
    return not is_help and not example.command.startswith(("tldr ", "<"))
