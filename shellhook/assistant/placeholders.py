"""Handles the values that a command still lacks, which are written `{{name}}`.

A command that holds one does not run.
"""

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


def for_name(name: str) -> str:
    """Return the placeholder for a name. Nothing in it is special to a shell, so its command can still be checked."""
    return "{{" + (re.sub(r"[^\w./:@%+=-]+", "_", name.replace("|", "/")).strip("_")[:_LONGEST_NAME] or "value") + "}}"


def normalise(command: str, declared: Iterable[str]) -> tuple[str, list[str]]:
    """Rewrite the placeholders in a model's command in our form. Return the command and a list of them.

    Inside quotes, only those that the model declared count, since `{{end}}` and `<b>` are plain text for some programs.
    """
    names = {name.strip("{}<> ") for name in declared}
    found: list[str] = []

    def note(match: re.Match[str]) -> str:
        found.append(for_name(match[0].strip("{}<> ")))
        return found[-1]

    def if_declared(match: re.Match[str]) -> str:
        return note(match) if match[0].strip("{}<> ") in names else match[0]

    def replace(match: re.Match[str]) -> str:
        return note(match) if match["bare"] else re.sub(f"{_IN_BRACES}|{_IN_ANGLES}", if_declared, match[0])

    return re.sub(f"{_QUOTED}|(?P<bare>{_IN_BRACES}|{_IN_ANGLES})", replace, command), list(dict.fromkeys(found))


def fill_in(command: str, placeholder: str, value: str, is_one_word: bool) -> str:
    """Put a value in a placeholder's place.

    Inside quotes the value is plain text. Elsewhere it is shell syntax as typed, unless `is_one_word` is set.
    """
    done, *rest = command.split(placeholder)
    for part in rest:
        if quote := open_quote(done):
            done += escape_in_quote(value, quote)
        else:
            done += text.quoted(value) if is_one_word else value
        done += part
    return done


def may_become(command: str, placeholders: Iterable[str], line: str) -> bool:
    """Return whether the line is the command with values in the place of its placeholders."""
    for placeholder in placeholders:
        command = command.replace(placeholder, "\0")
    return command.find("\0") > 0 and fnmatchcase(line, "*".join(map(glob.escape, command.split("\0"))))


def open_quote(start: str) -> str:
    """Return the quote that is still open at the end of the text, or the empty string."""
    rest = re.sub(_QUOTED, "", start)
    return next((char for char in rest if char in "'\""), "")


def escape_in_quote(value: str, quote: str) -> str:
    """Escape a value so that it is plain text inside the given quote."""
    if quote == "'":
        return value.replace("'", "'\\''")
    return re.sub(r'["$`\\]', r"\\\g<0>", value).replace("!", "\"'!'\"")
