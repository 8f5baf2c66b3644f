"""Expands a glob as the shell would, against a deadline."""

import os
from collections.abc import Container, Iterator

from shellhook.core.deadline import Deadline
from shellhook.core.vocabulary import GlobOption
from shellhook.reach import patterns


def expand(pattern: str, deadline: Deadline, options: Container[GlobOption] = ()) -> Iterator[str]:
    """Yield the existing paths that an absolute pattern matches."""
    parts = _split_pattern(pattern, options)
    ignores_case = "nocaseglob" in options
    matchers = {part: patterns.matcher(part, ignore_case=ignores_case) for part in parts if patterns.is_pattern(part)}
    pending = [("", 0)]
    while pending:
        deadline.check()
        path, depth = pending.pop()
        if depth == len(parts):
            if os.path.lexists(path):
                yield path
            continue
        part = parts[depth]
        entries = _list_folder(path, "dotglob" in options or part.startswith("."), deadline)
        if part == "**" and "globstar" in options and depth + 1 < len(parts):
            pending.append((path, depth + 1))
            pending += [(entry.path, depth) for entry in entries if entry.is_dir(follow_symlinks=False)]
        elif part in matchers:
            pending += [(entry.path, depth + 1) for entry in entries if matchers[part](entry.name)]
        elif "nocasepaths" in options and not os.path.lexists(f"{path}/{part}"):
            pending += [(entry.path, depth + 1) for entry in entries if entry.name.lower() == part.lower()]
        else:
            pending.append((f"{path}/{part}", depth + 1))


def _split_pattern(pattern: str, options: Container[GlobOption]) -> list[str]:
    """Split a pattern at its slashes, and spell each way to cross folders as a `**` of its own."""
    parts = []
    for part in pattern.split("/")[1:]:
        if "globstarshort" in options and part.startswith("**") and part != "**":
            parts += ["**", part[1:]]  # `**.c` means `**/*.c`
        else:
            parts.append(part)
    if parts[-1] == "**" and "finalstars" in options:
        parts.append("*")
    return parts


def _list_folder(folder: str, with_hidden: bool, deadline: Deadline) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(folder or "/") as entries:
            for entry in entries:
                deadline.check()
                if with_hidden or not entry.name.startswith("."):
                    yield entry
    except (OSError, ValueError):
        return  # a shell passes over what it cannot list
