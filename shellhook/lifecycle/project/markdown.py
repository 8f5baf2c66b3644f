"""The stable ids in a spec, which other files refer to: test cases, scenarios, decisions and section numbers."""

from __future__ import annotations

import re
from collections import Counter

# MERGED from lifecycle.markdown: As much of Markdown as proposals, tasks and specs need: which lines are pro


_NOT_A_TITLE = ("-", "*", "+", ">", "|", "<", "#", "=", " ", "\t")


class Heading:
    __slots__ = ("body", "level", "line", "title")

    def __init__(self, line: int, body: int, level: int, title: str) -> None:
        self.line = line  # counted from 0
        self.body = body  # the first line after it
        self.level = level
        self.title = title


class Outline:
    def __init__(self, lines: list[str]) -> None:
        self.prose: dict[int, str] = {}  # the lines outside front matter, code fences and comments
        self.unclosed: int | None = None  # where a fence or a comment starts that never ends
        self._length = len(lines)
        self._find_prose(lines)
        self.headings = [heading for number in self.prose if (heading := self._heading_at(number))]

    def section_end(self, start: Heading) -> int:
        """The first line after a heading's section, subsections and all."""
        later = (other.line for other in self.headings if other.line > start.line and other.level <= start.level)
        return next(later, self._length)

    def _find_prose(self, lines: list[str]) -> None:
        closer = ""
        for number in range(_after_front_matter(lines), len(lines)):
            line = lines[number].strip()
            if closer:
                if "-->" in line if closer == "-->" else line.startswith(closer) and not line.strip(closer[0]):
                    closer, self.unclosed = "", None
            elif line.startswith("<!--"):
                closer, self.unclosed = ("", None) if "-->" in line else ("-->", number)
            elif closer := _fence(line):
                self.unclosed = number
            else:
                self.prose[number] = lines[number].rstrip()

    def _heading_at(self, number: int) -> Heading | None:
        line = self.prose[number]
        level, title = split_heading(line)
        if level:
            return Heading(number, number + 1, level, title)
        rule = self.prose.get(number + 1, "")
        is_underlined = len(rule) > 1 and rule[0] in "=-" and not rule.strip(rule[0])
        if is_underlined and line and not line.startswith(_NOT_A_TITLE) and not self.prose.get(number - 1):
            return Heading(number, number + 2, 1 if rule[0] == "=" else 2, " ".join(line.split()))
        return None


def split_heading(line: str) -> tuple[int, str]:
    """`## Login` is (2, `Login`). The level of any other line is 0."""
    if "#" not in line[:4]:
        return 0, line
    text = line.lstrip(" ")
    rest = text.lstrip("#")
    level = len(text) - len(rest)
    if not 1 <= level <= 6 or rest[:1].strip():
        return 0, line
    words = rest.split()
    return level, " ".join(words[:-1] if words and not words[-1].strip("#") else words)


def checkbox(line: str) -> tuple[bool, str] | None:
    """Whether a list item is ticked, and its text."""
    bullet, opened, rest = line.partition("[")
    mark, closed, text = rest.partition("]")
    bullet, mark = bullet.strip(), mark.strip()
    is_item = bullet in ("-", "*", "+") or (bullet[:-1].isdecimal() and bullet[-1] in ".)")
    if not (is_item and opened and closed) or len(mark) > 1 or (mark and text.startswith("(")):
        return None
    return mark in ("x", "X"), text.strip()


def _fence(line: str) -> str:
    """The marks that open a code fence on this line, which may be a list item."""
    line = line.lstrip("-*+0123456789. ")
    if not line.startswith(("```", "~~~")):
        return ""
    info = line.lstrip(line[0])
    return "" if line[0] == "`" and "`" in info else line[: len(line) - len(info)]


def _after_front_matter(lines: list[str]) -> int:
    if len(lines) < 3 or lines[0].rstrip() != "---" or ":" not in lines[1] or lines[1].startswith("#"):
        return 0
    return next((number + 1 for number in range(1, len(lines)) if lines[number].rstrip() == "---"), 0)


# MERGED from lifecycle.ids


_ID = re.compile(r"(?:(?:UT|ST|SMOKE|EX)(?:[-.]\w+)+|S\d+-AC-\d+|[SD]\d+)(?![\w-])", re.ASCII)
_NUMBER = re.compile(r"\d+(?:\.\d+)+[A-Za-z]?(?![\w-])", re.ASCII)
_DECORATION = " \t*`_["


def defined_ids(outline: Outline) -> Counter[str]:
    """Those that start a heading or a table row. A mention in prose defines nothing."""
    found = [_leading(heading.title) for heading in outline.headings]
    found += [match[0] for line in outline.prose.values() if (match := _ID.match(first_cell(line)))]
    return Counter(filter(None, found))


def listed_ids(lines: list[str]) -> set[str]:
    """Those that a list names, each item up to its reason: `- UT-S01-02, UT-S01-03 — no longer offered`."""
    heads = (re.split(r" [—–-]+ |—|[:：(（]", line.strip().lstrip("-*+| "))[0] for line in lines)
    return {found for head in heads for word in re.split(r"[\s,，、|]+", head) if (found := _leading(word))}


def first_cell(line: str) -> str:
    """Empty if the line is no table row."""
    return line.strip().removeprefix("|").partition("|")[0].strip(_DECORATION) if "|" in line else ""


def _leading(text: str) -> str:
    text = text.strip(_DECORATION)
    match = _ID.match(text) or _NUMBER.match(text)
    return match[0] if match else ""
