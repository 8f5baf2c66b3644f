"""Expands a glob as the shell would, against a clock."""

from __future__ import annotations

import os
from collections.abc import Container, Iterator

from shellhook.core.deadline import Deadline
from shellhook.core.kinds import GlobOption
from shellhook.reach import patterns


def expand(pattern: str, deadline: Deadline, options: Container[GlobOption] = ()) -> Iterator[str]:
    """The existing paths that an absolute pattern matches."""
    parts = _parts(pattern, options)
    folds = "nocaseglob" in options
    matchers = {part: patterns.matcher(part, ignore_case=folds) for part in parts if patterns.is_pattern(part)}
    pending = [("", 0)]
    while pending:
        deadline.check()
        path, depth = pending.pop()
        if depth == len(parts):
            if os.path.lexists(path):
                yield path
            continue
        part = parts[depth]
        entries = _listed(path, "dotglob" in options or part[:1] == ".", deadline)
        if part == "**" and "globstar" in options and depth + 1 < len(parts):
            pending.append((path, depth + 1))
            pending += [(entry.path, depth) for entry in entries if entry.is_dir(follow_symlinks=False)]
        elif part in matchers:
            pending += [(entry.path, depth + 1) for entry in entries if matchers[part](entry.name)]
        elif "nocasepaths" in options and not os.path.lexists(f"{path}/{part}"):
            pending += [(entry.path, depth + 1) for entry in entries if entry.name.lower() == part.lower()]
        else:
            pending.append((f"{path}/{part}", depth + 1))


def _parts(pattern: str, options: Container[GlobOption]) -> list[str]:
    """The pattern's names, with each way to cross folders spelled `**/`."""
    parts = pattern.split("/")[1:]
    if "globstarshort" in options:
        parts = [each for part in parts for each in (["**", part[1:]] if part[:2] == "**" and part[2:] else [part])]
    return [*parts, "*"] if parts[-1] == "**" and "finalstars" in options else parts


def _listed(folder: str, with_hidden: bool, deadline: Deadline) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(folder or "/") as entries:
            for entry in entries:
                deadline.check()
                if with_hidden or entry.name[0] != ".":
                    yield entry
    except (OSError, ValueError):
        return  # a shell passes over what it cannot list
