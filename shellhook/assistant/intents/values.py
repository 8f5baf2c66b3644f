"""The values that a slot can hold, and how each is written in a command. All quoting for the shell happens here.

A template chooses a form with `<slot:form>`. Each class lists the forms that it has.
"""

import os
import re
import time
from typing import Literal, NamedTuple, Protocol

from shellhook.assistant import foreign_folders
from shellhook.core.text import quoted

MINUTES_A_DAY = 1440
_LOOKS_LIKE_A_REGEX = r"^\^|\$$|\.[*+]|\[.+-.+\]|\w\|\w"
_SPECIAL_CHARACTERS = {"regex": r"[][\\/.*^$]", "replacement": r"[\\/&]", "glob": r"[][\\*?]"}
# find reads a leading "!" or "(" as an operator, awk reads "a=b" as an assignment, and scp reads "a:b" as a host.
_MISREAD_PATH = r"[-!(+]|[^/]*[=:]"


class Style(NamedTuple):
    """How and where a value is to be written."""

    form: str = ""
    in_quotes: bool = False  # whether the template has opened a single quote
    flavour: str = ""  # "gnu" or "bsd"
    cwd: str = ""

    def quote(self, text: str) -> str:
        if self.in_quotes:
            return text.replace("'", "'\\''")
        word = quoted(text)
        return "\\" + word if word.startswith("=") else word  # zsh reads =name as the path of that program


class SlotValue(Protocol):
    def render(self, style: Style) -> str: ...


class Text(NamedTuple):
    """A number, a name or some text.

    Forms: `grep` adds the options that the text needs, `more` adds one for a header line, `variable` drops a `$`, and
    `regex`, `replacement` and `glob` escape the characters that are special there.
    """

    text: str

    def render(self, style: Style) -> str:
        if style.form == "grep":
            return " ".join([*self._grep_options(), style.quote(self.text)])
        if style.form == "more":
            return str(int(self.text) + 1)
        if style.form == "variable":
            return style.quote(self.text.removeprefix("$"))
        if style.form in _SPECIAL_CHARACTERS:
            return style.quote(_escape(self.text, style.form))
        return style.quote(self.text)

    def _grep_options(self) -> list[str]:
        options = []
        if re.search(_LOOKS_LIKE_A_REGEX, self.text):
            options.append("-E")
        elif set(self.text) & set("[\\.*^$"):
            options.append("-F")
        if self.text.startswith("-"):
            options.append("-e")
        return options


class Paths(NamedTuple):
    """One or more paths.

    Forms: `absolute`; `name` is the last part; `stem` drops the extension; `bare` has no final slash and `inside` has
    one; `program` can be run; `pattern` is for find's -path; and `skips` gives the tests that keep find out of `.git`
    and dependencies below the paths.
    """

    paths: tuple[str, ...]
    is_glob: bool = False

    def render(self, style: Style) -> str:
        if style.form == "name" and (len(self.paths) > 1 or self.is_glob):
            return "files"
        if style.form == "skips":
            roots = [os.path.join(style.cwd, os.path.expanduser(path)) for path in self.paths]
            return " ".join(f"! -path '*/{name}/*'" for name in foreign_folders.names_below(roots))
        return " ".join(self._render_path(path, style) for path in self.paths)

    def _render_path(self, path: str, style: Style) -> str:
        joined = os.path.join(style.cwd, os.path.expanduser(path))
        absolute = os.path.normpath(joined)
        if style.form == "pattern":
            return style.quote(_escape(absolute, "glob"))
        if style.form == "absolute":
            path = joined if ".." in path.split("/") else absolute  # after a link, ".." is not simply the parent
        elif style.form == "name":
            path = os.path.basename(absolute)
        elif style.form == "stem":
            path = os.path.splitext(path)[0]
        elif style.form in ("bare", "inside") and path.strip("/"):
            path = path.rstrip("/") + ("/" if style.form == "inside" else "")

        if re.match(_MISREAD_PATH, path) or (style.form == "program" and "/" not in path):
            path = "./" + path
        if path in ("~", "~/"):
            return path
        if path.startswith("~/"):
            return "~/" + self._quote(path.removeprefix("~/"), style)
        return self._quote(os.path.expanduser(path), style)

    def _quote(self, path: str, style: Style) -> str:
        if not self.is_glob:
            return style.quote(path)
        return "".join(part if part in ("", "*", "?") else style.quote(part) for part in re.split(r"([*?])", path))


class Reference(NamedTuple):
    """A phrase such as "that file", which only the caller can turn into a path."""

    phrase: str
    span: range

    def render(self, style: Style) -> str:
        return style.quote(self.phrase)


class Missing(NamedTuple):
    """A value that the person has yet to give."""

    phrase: str  # what they called it, such as "cold storage", or ""

    def render(self, style: Style) -> str:
        return style.quote(self.phrase)


class Globs(NamedTuple):
    """File name patterns, any of which may match. They become find's tests, or grep's options in form `include`."""

    globs: tuple[str, ...]
    ignore_case: bool = False

    def render(self, style: Style) -> str:
        if style.form == "include":
            return " ".join(f"--include={style.quote(glob)}" for glob in self.globs)
        option = "-iname" if self.ignore_case else "-name"
        tests = [f"{option} {style.quote(glob)}" for glob in self.globs]
        return tests[0] if len(tests) == 1 else f"\\( {' -o '.join(tests)} \\)"


class Size(NamedTuple):
    """A size. It becomes the value of find's -size, or a plain number in form `bytes`."""

    sign: str  # "+" for more than, "-" for less than, "" when the request does not say
    bytes: int

    def render(self, style: Style) -> str:
        if style.form == "bytes":
            return str(self.bytes)
        if self.bytes and self.sign != "-":  # find rounds sizes up to the unit, so -size -1M matches only empty files
            for unit, scale in (("G", 1 << 30), ("M", 1 << 20), ("k", 1 << 10)):
                if self.bytes % scale == 0:
                    return f"{self.sign}{self.bytes // scale}{unit}"
        return f"{self.sign}{self.bytes}c"


class Age(NamedTuple):
    """A stretch of time that is measured back from now. It becomes a test for find.

    `within` and `older` count minutes from this moment. `since` and `on` count whole days from today's midnight.
    Other forms: `stamp` is a call of `date`, `ago` is words such as "2 hours ago", and `minutes` is a plain number.
    """

    relation: Literal["within", "older", "since", "on", "unclear"]
    minutes: int

    def render(self, style: Style) -> str:
        if style.form == "stamp":
            return self._date_command(style.flavour, "'%F %T'")
        if style.form == "ago" and self.relation in ("within", "older"):
            return style.quote(f"{self._in_words()} ago")
        if style.form == "ago":
            return style.quote("yesterday 00:00" if self.minutes else "00:00")
        if style.form == "minutes":
            now = time.localtime()
            since_midnight = now.tm_hour * 60 + now.tm_min if self.relation == "since" else 0
            return str(self.minutes + since_midnight)
        return self._find_test(style.flavour)

    def _in_words(self) -> str:
        for unit, scale in (("day", MINUTES_A_DAY), ("hour", 60)):
            count, rest = divmod(self.minutes, scale)
            if not rest:
                return f"1 {unit}" if count == 1 else f"{count} {unit}s"
        return f"{self.minutes} minutes"

    def _date_command(self, flavour: str, layout: str) -> str:
        if not self.minutes:
            return f'"$(date +{layout})"'
        back = f"-d '{self._in_words()} ago'" if flavour == "gnu" else f"-v-{self.minutes}M"
        return f'"$(date {back} +{layout})"'

    def _find_test(self, flavour: str) -> str:
        days, rest = divmod(self.minutes, MINUTES_A_DAY)
        if self.relation == "within":
            return f"-mmin -{self.minutes}" if rest else f"-mtime -{days}"
        if self.relation == "older" and rest:
            return f"-mmin +{self.minutes}"
        if self.relation == "older":
            return "-mtime +0" if days == 1 else f"-mtime +{days}"  # find rounds down, so +1 would mean two days
        if flavour == "gnu":
            return f"-daystart -mtime {days}" if self.relation == "on" else f"-daystart -mtime -{days + 1}"
        since = f"-newermt {self._date_command(flavour, '%Y-%m-%d')}"
        return f'{since} ! -newermt "$(date +%Y-%m-%d)"' if self.relation == "on" else since


def _escape(text: str, form: str) -> str:
    return re.sub(_SPECIAL_CHARACTERS[form], r"\\\g<0>", text)
