"""Shell patterns. Python's `glob` cannot be stopped in a huge folder, and misreads `[^a]` and `[[:digit:]]`."""

from __future__ import annotations

import fnmatch
import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from shellhook.evidence.budget import Deadline

_RESPELLINGS = {
    "[^": "[!",
    "[:alnum:]": "a-zA-Z0-9",
    "[:alpha:]": "a-zA-Z",
    "[:blank:]": " \t",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:space:]": " \t\n\r\f\v",
    "[:upper:]": "A-Z",
    "[:xdigit:]": "0-9a-fA-F",
}


def matcher(pattern: str, ignore_case: bool = False) -> Callable[[str], object]:
    for spelling, known in _RESPELLINGS.items():
        pattern = pattern.replace(spelling, known)
    return re.compile(fnmatch.translate(pattern), re.IGNORECASE if ignore_case else 0).match


def is_understood(pattern: str) -> bool:
    """Named classes reach beyond ASCII in most locales, so ours may match too little."""
    return "[:" not in pattern.replace("[:digit:]", "") and "\\" not in pattern


def expand(pattern: str, deadline: Deadline) -> Iterator[str]:
    """The existing paths that an absolute pattern matches. `**/` crosses folders, as in zsh."""
    parts = pattern.split("/")[1:]
    matchers = {part: matcher(part) for part in parts if any(char in part for char in "*?[")}
    pending = [("", 0)]
    while pending:
        deadline.check()
        path, depth = pending.pop()
        if depth == len(parts):
            if os.path.lexists(path):
                yield path
            continue
        part, is_last = parts[depth], depth + 1 == len(parts)
        if part not in matchers:
            pending.append((f"{path}/{part}", depth + 1))
        elif part == "**" and not is_last:
            pending.append((path, depth + 1))
            entries = _visible(path, part, deadline)
            pending += [(entry.path, depth) for entry in entries if entry.is_dir(follow_symlinks=False)]
        else:
            matches = (entry.path for entry in _visible(path, part, deadline) if matchers[part](entry.name))
            if is_last:
                yield from matches
            else:
                pending += [(match, depth + 1) for match in matches]


def _visible(folder: str, part: str, deadline: Deadline) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(folder or "/") as entries:
            for entry in entries:
                deadline.check()
                if entry.name[0] != "." or part[0] == ".":
                    yield entry
    except (OSError, ValueError):
        return  # a shell passes over what it cannot list
