"""Expands a glob as the shell would, against a clock."""

from __future__ import annotations

import os

from shellhook.reach import patterns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellhook.core.deadline import Deadline


def expand(pattern: str, deadline: Deadline) -> Iterator[str]:
    """The existing paths that an absolute pattern matches. `**/` crosses folders, as in zsh."""
    parts = pattern.split("/")[1:]
    matchers = {part: patterns.matcher(part) for part in parts if patterns.is_pattern(part)}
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
