"""What `rsync --delete` takes: the names in a folder that its source does not have."""

from __future__ import annotations

import os
from collections.abc import Iterator

from shellhook.core.deadline import Deadline
from shellhook.core.model import Mirror
from shellhook.reach import patterns


def extra(folder: str, mirror: Mirror, deadline: Deadline) -> Iterator[str]:
    """Each such file and folder, at any depth."""
    pending = [(folder, mirror.source)] if os.path.isdir(folder) else []
    while pending:
        here, source = pending.pop()
        with os.scandir(here) as entries:
            for entry in entries:
                deadline.check()
                is_folder, twin = entry.is_dir(follow_symlinks=False), source and f"{source}/{entry.name}"
                if any(_spares(pattern, entry.name, is_folder, here == folder) for pattern in mirror.spared):
                    continue
                if not os.path.lexists(twin):
                    yield entry.path
                if is_folder:  # one that gives way to a file loses all that is in it
                    pending.append((entry.path, twin if os.path.isdir(twin) and not os.path.islink(twin) else ""))


def _spares(pattern: str, name: str, is_folder: bool, is_at_top: bool) -> bool:
    is_in_place = (is_at_top or not pattern.startswith("/")) and (is_folder or not pattern.endswith("/"))
    return is_in_place and patterns.matches(name, pattern.strip("/"))
