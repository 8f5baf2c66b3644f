"""Reads as much of Markdown as proposals, tasks and specs need: headings, checkboxes and table rows."""

from typing import NamedTuple

DECORATION = " \t*`_["  # what may stand around an id, as in `**UT-S01-01**`
DEEPEST_LEVEL = 6
_COMMENT_END = "-->"
_HEADING_MARKS = ("#", " #", "  #", "   #", "==", "--")  # a heading, or the line under one, starts so
_NOT_A_TITLE = ("-", "*", "+", ">", "|", "<", "#", "=", " ", "\t")


class Heading(NamedTuple):
    line: int  # counted from 0
    body: int  # the first line after the heading
    level: int
    title: str

    @property
    def bare_title(self) -> str:
        """The title in lower case and without its number: `3. Scope:` is `scope`."""
        return self.title.lower().strip("0123456789.、:： ")


class Checkbox(NamedTuple):
    is_ticked: bool
    text: str


class Outline:
    """A document's headings, and its prose: the lines outside front matter, code fences and comments.

    A merge makes a new outline after each block of a delta. So the few lines that can start a fence or a heading are
    picked out first, and only those are looked at closely.
    """

    def __init__(self, lines: list[str]) -> None:
        self._length = len(lines)
        self.prose = dict(enumerate(map(str.rstrip, lines)))  # by line number
        self.unclosed: int | None = None  # where a fence or a comment starts that never ends
        self._drop_code_and_comments(lines)
        candidates = [number for number, line in self.prose.items() if line.startswith(_HEADING_MARKS)]
        self.headings = [heading for number in candidates if (heading := self._heading_ending_at(number))]

    def section_end(self, start: Heading) -> int:
        """Return the first line after a heading's section, which includes its subsections."""
        later = (other.line for other in self.headings if other.line > start.line and other.level <= start.level)
        return next(later, self._length)

    def _drop_code_and_comments(self, lines: list[str]) -> None:
        self._drop(0, _front_matter_length(lines))
        candidates = [
            (number, line.strip())
            for number, line in self.prose.items()
            if "```" in line or "~~~" in line or "<!--" in line or _COMMENT_END in line
        ]
        closer = ""  # the marks that end the open fence or comment
        start = 0
        for number, line in candidates:
            if not closer:
                start = number
                closer = _COMMENT_END if line.startswith("<!--") else _opening_fence(line)
                if closer != _COMMENT_END:
                    continue  # only a comment can end on the line where it starts
            if _closes(line, closer):
                self._drop(start, number + 1)
                closer = ""
        if closer:
            self._drop(start, len(lines))
            self.unclosed = start

    def _drop(self, start: int, stop: int) -> None:
        for number in range(start, stop):
            del self.prose[number]

    def _heading_ending_at(self, number: int) -> Heading | None:
        line = self.prose[number]
        level, title = split_heading(line)
        if level:
            return Heading(number, number + 1, level, title)
        is_underline = set(line) in ({"="}, {"-"})
        above = self.prose.get(number - 1, "")
        if is_underline and above and not above.startswith(_NOT_A_TITLE) and not self.prose.get(number - 2):
            return Heading(number - 1, number + 1, 1 if line.startswith("=") else 2, " ".join(above.split()))
        return None


def split_heading(line: str) -> tuple[int, str]:
    """Return a line's heading level and title: `## Login` gives (2, "Login"). Any other line has level 0."""
    if "#" not in line[:4]:
        return 0, line
    text = line.lstrip(" ")
    rest = text.lstrip("#")
    level = len(text) - len(rest)
    if not 1 <= level <= DEEPEST_LEVEL or (rest and not rest[0].isspace()):
        return 0, line
    words = rest.split()
    if words and not words[-1].strip("#"):  # as in `## Login ##`
        words.pop()
    return level, " ".join(words)


def checkbox(line: str) -> Checkbox | None:
    """Read a list item such as `- [x] Write login`. Return None for any other line."""
    bullet, opening, rest = line.partition("[")
    mark, closing, text = rest.partition("]")
    bullet = bullet.strip()
    mark = mark.strip()
    is_item = bullet in ("-", "*", "+") or (bullet[:-1].isdecimal() and bullet.endswith((".", ")")))
    is_link = bool(mark) and text.startswith("(")
    if not (is_item and opening and closing) or len(mark) > 1 or is_link:
        return None
    return Checkbox(mark in ("x", "X"), text.strip())


def first_cell(line: str) -> str:
    """Return the first cell of a table row without its emphasis, or "" if the line is no table row."""
    if "|" not in line:
        return ""
    return line.strip().removeprefix("|").partition("|")[0].strip(DECORATION)


def is_placeholder(text: str) -> bool:
    """Return whether the whole text is in one pair of square brackets, which a link or `[api] add [id]` is not."""
    return text.startswith("[") and text.find("]") == len(text) - 1


def _opening_fence(line: str) -> str:
    """Return the marks that open a code fence on this line, which may be a list item. Return "" if there are none."""
    line = line.lstrip("-*+0123456789. ")
    if not line.startswith(("```", "~~~")):
        return ""
    info = line.lstrip(line[0])
    is_inline_code = line.startswith("`") and "`" in info
    return "" if is_inline_code else line.removesuffix(info)


def _closes(line: str, closer: str) -> bool:
    if closer == _COMMENT_END:
        return closer in line
    return line.startswith(closer) and not line.strip(closer[0])


def _front_matter_length(lines: list[str]) -> int:
    if len(lines) < 3 or lines[0].rstrip() != "---" or ":" not in lines[1] or lines[1].startswith("#"):
        return 0
    return next((number + 1 for number in range(1, len(lines)) if lines[number].rstrip() == "---"), 0)
