"""A value that a command still lacks, written `{{name}}`. A command that holds one does not run."""

import glob
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from shellhook.core import text

_LONGEST_NAME = 60
_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
_IN_BRACES = r"\{\{[^\W\d][\w ./:-]*\}\}"
# `<file>` is how many models write one. The shell would take it for two redirects.
_IN_ANGLES = r"(?<![<\w])<[^\W\d][\w./-]*>(?![\w>&(])"


def written(name: str) -> str:
    """Nothing in it is special to a shell, so the command around it can still be read and checked."""
    return "{{" + (re.sub(r"[^\w./:@%+=-]+", "_", name.replace("|", "/")).strip("_")[:_LONGEST_NAME] or "value") + "}}"


def of_model(command: str, declared: Iterable[str]) -> tuple[str, list[str]]:
    """The command with each placeholder in our form, and those. Inside quotes, only one that the model declared
    counts, since `{{end}}` and `<b>` are also plain text for some programs.
    """
    names = {name.strip("{}<> ") for name in declared}
    found: list[str] = []

    def note(match: re.Match[str]) -> str:
        found.append(written(match[0].strip("{}<> ")))
        return found[-1]

    def if_declared(match: re.Match[str]) -> str:
        return note(match) if match[0].strip("{}<> ") in names else match[0]

    def replace(match: re.Match[str]) -> str:
        return note(match) if match["bare"] else re.sub(f"{_IN_BRACES}|{_IN_ANGLES}", if_declared, match[0])

    return re.sub(f"{_QUOTED}|(?P<bare>{_IN_BRACES}|{_IN_ANGLES})", replace, command), list(dict.fromkeys(found))


def filled(command: str, placeholder: str, value: str, is_one_word: bool) -> str:
    """Inside quotes the value is plain text. Elsewhere it is as typed on a command line, unless `is_one_word`."""
    first, *rest = command.split(placeholder)
    for part in rest:
        quote = open_quote(first)
        first += (escaped(value, quote) if quote else text.quoted(value) if is_one_word else value) + part
    return first


def may_become(command: str, placeholders: Iterable[str], line: str) -> bool:
    """Whether the line is the command with values in the place of its placeholders."""
    for placeholder in placeholders:
        command = command.replace(placeholder, "\0")
    return command.find("\0") > 0 and fnmatchcase(line, "*".join(map(glob.escape, command.split("\0"))))


def open_quote(start: str) -> str:
    """The quote that is open at the end of a command's start, if one is."""
    rest = re.sub(_QUOTED, "", start)
    return next((char for char in rest if char in "'\""), "")


def escaped(value: str, quote: str) -> str:
    """As plain text inside that quote."""
    return (
        value.replace("'", "'\\''") if quote == "'" else re.sub(r'["$`\\]', r"\\\g<0>", value).replace("!", "\"'!'\"")
    )
