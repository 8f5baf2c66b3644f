"""Comparing and naming paths as text. Nothing here reads the disk."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator


def is_within(path: str, folder: str) -> bool:
    """Compares normalised paths by component. A folder is within itself."""
    return path == folder or path.startswith(folder if folder == "/" else folder + "/")


def with_parents(path: str) -> Iterator[str]:
    """A normalised absolute path, and each folder above it but the root."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def is_remote(word: str) -> bool:
    """As for scp, a colon before the first slash ends a host's name."""
    return ":" in word.partition("/")[0]


def common_folder(paths: Collection[str]) -> str:
    """The deepest folder that holds them all. What the first and the last in order share, all share."""
    return os.path.commonpath([os.path.dirname(min(paths)), os.path.dirname(max(paths))])


def short_path(path: str, cwd: str) -> str:
    """A path as short as it can be said in a folder."""
    return path[len(cwd) + 1 :] if cwd != "/" and path != cwd and is_within(path, cwd) else path
