"""What a slot can hold, and how each is written in a command. All quoting for the shell happens here."""

from __future__ import annotations

import os
import re
import time
from typing import NamedTuple, Protocol

from shellhook.assistant import dependencies
from shellhook.core.text import quoted

MINUTES_A_DAY = 1440
_REGULAR_EXPRESSION = re.compile(r"^\^|\$$|\.[*+]|\[.+-.+\]|\w\|\w")


class Style(NamedTuple):
    form: str
    in_quotes: bool
    flavour: str
    cwd: str

    def word(self, text: str) -> str:
        if self.in_quotes:
            return text.replace("'", "'\\''")
        # zsh reads a leading "=" as "the path of this program".
        return "\\" + quoted(text) if quoted(text).startswith("=") else quoted(text)


class Value(Protocol):
    def render(self, style: Style) -> str: ...


class Text(NamedTuple):
    text: str

    def render(self, style: Style) -> str:
        if style.form == "grep":
            return self._grep_options() + style.word(self.text)
        if style.form == "more":
            return str(int(self.text) + 1)  # room for a header line
        if style.form == "variable":
            return style.word(self.text.removeprefix("$"))
        special = {"regex": r"[][\\/.*^$]", "replacement": r"[\\/&]", "glob": r"[][\\*?]"}.get(style.form)
        return style.word(re.sub(special, r"\\\g<0>", self.text) if special else self.text)

    def _grep_options(self) -> str:
        syntax = "-E " if _REGULAR_EXPRESSION.search(self.text) else "-F " * bool(set(self.text) & set("[\\.*^$"))
        return syntax + "-e " * self.text.startswith("-")


class Paths(NamedTuple):
    paths: tuple[str, ...]
    is_glob: bool = False

    def render(self, style: Style) -> str:
        if style.form == "name" and (len(self.paths) > 1 or self.is_glob):
            return "files"
        if style.form == "skips":  # find's tests that keep a change out of git's files and other people's code
            names = dependencies.folders_below([os.path.join(style.cwd, os.path.expanduser(p)) for p in self.paths])
            return " ".join(f"! -path '*/{name}/*'" for name in names)
        return " ".join(self._one(path, style) for path in self.paths)

    def _one(self, path: str, style: Style) -> str:
        whole = os.path.normpath(os.path.join(style.cwd, os.path.expanduser(path)))
        if style.form == "absolute":
            path = os.path.join(style.cwd, os.path.expanduser(path)) if ".." in path.split("/") else whole
        elif style.form == "name":
            path = os.path.basename(whole)
        elif style.form == "stem":
            path = os.path.splitext(path)[0]
        elif style.form == "pattern":  # for find's -path
            return style.word(re.sub(r"[][\\*?]", r"\\\g<0>", whole))
        elif style.form in ("bare", "inside"):
            path = (path.rstrip("/") or ".") + "/" * (style.form == "inside") if path.strip("/") else path
        # find reads a leading "!" or "(" as an operator, awk reads "a=b" as an assignment, and scp "a:b" as a host.
        if re.match(r"[-!(+]|[^/]*[=:]", path) or (style.form == "program" and "/" not in path):
            path = "./" + path
        if path == "~" or path.startswith("~/"):
            return path[:2] + self._quoted(path[2:], style) if path[2:] else path
        return self._quoted(os.path.expanduser(path), style)

    def _quoted(self, path: str, style: Style) -> str:
        if not self.is_glob:
            return style.word(path)
        return "".join(part if part in ("", "*", "?") else style.word(part) for part in re.split(r"([*?])", path))


class Reference(NamedTuple):
    """A phrase such as "that file", which only the caller can turn into a path."""

    phrase: str
    span: range

    def render(self, style: Style) -> str:
        return style.word(self.phrase)


class Missing(NamedTuple):
    """A value that the person has yet to give. `phrase` is what they called it, if anything."""

    phrase: str

    def render(self, style: Style) -> str:
        return style.word(self.phrase)


class Globs(NamedTuple):
    """File names to select, any of which will do."""

    globs: tuple[str, ...]
    ignore_case: bool = False

    def render(self, style: Style) -> str:
        if style.form == "include":
            return " ".join(f"--include={style.word(glob)}" for glob in self.globs)
        tests = [f"-{'i' * self.ignore_case}name {style.word(glob)}" for glob in self.globs]
        return tests[0] if len(tests) == 1 else f"\\( {' -o '.join(tests)} \\)"


class Size(NamedTuple):
    sign: str  # "+" for more than, "-" for less than, "" when the request does not say
    bytes: int

    def render(self, style: Style) -> str:
        if style.form == "bytes":
            return str(self.bytes)
        # find rounds a file's size up to the unit, so "-size -1M" matches only empty files.
        units = [("G", 1 << 30), ("M", 1 << 20), ("k", 1 << 10)] if self.sign != "-" else []
        unit, scale = next((pair for pair in units if self.bytes and self.bytes % pair[1] == 0), ("c", 1))
        return f"{self.sign}{self.bytes // scale}{unit}"


class Age(NamedTuple):
    """`within` or `older` than some minutes; or, in whole days back from today, `since` or `on` that day."""

    relation: str
    minutes: int

    def render(self, style: Style) -> str:
        if style.form == "stamp":
            return self._date(style.flavour, "'%F %T'")
        if style.form == "ago" and self.relation in ("within", "older"):
            return style.word(self._span() + " ago")
        if style.form == "ago":
            return style.word("yesterday 00:00" if self.minutes else "00:00")
        if style.form == "minutes":
            clock = time.localtime()
            return str(self.minutes + (clock.tm_hour * 60 + clock.tm_min) * (self.relation == "since"))
        return self._find_test(style.flavour)

    def _span(self) -> str:
        for unit, scale in (("day", MINUTES_A_DAY), ("hour", 60)):
            if self.minutes % scale == 0:
                return f"{self.minutes // scale} {unit}{'s' * (self.minutes != scale)}"
        return f"{self.minutes} minutes"

    def _date(self, flavour: str, layout: str) -> str:
        back = f" -d '{self._span()} ago'" if flavour == "gnu" else f" -v-{self.minutes}M"
        return f'"$(date{back if self.minutes else ""} +{layout})"'

    def _find_test(self, flavour: str) -> str:
        days, rest = divmod(self.minutes, MINUTES_A_DAY)
        if self.relation in ("within", "older"):
            sign = "-" if self.relation == "within" else "+"
            return f"-mmin {sign}{self.minutes}" if rest else f"-mtime {sign}{days - (sign == '+' and days == 1)}"
        if flavour == "gnu":
            return f"-daystart -mtime {days}" if self.relation == "on" else f"-daystart -mtime -{days + 1}"
        since = f"-newermt {self._date(flavour, '%Y-%m-%d')}"
        return since + ' ! -newermt "$(date +%Y-%m-%d)"' * (self.relation == "on")
