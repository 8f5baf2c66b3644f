"""Compares and shortens paths as text. Nothing here reads the disk."""

import os
from collections.abc import Collection, Iterator


def is_within(path: str, folder: str) -> bool:
    """Return whether a normalised path is the folder itself or lies below it."""
    return path == folder or path.startswith(folder if folder == "/" else folder + "/")


def with_parents(path: str) -> Iterator[str]:
    """Yield a normalised absolute path, and then each folder above it except the root."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def is_remote(word: str) -> bool:
    """Return whether a word names a path on another host. As for scp, that is so if a colon precedes any slash."""
    return ":" in word.partition("/")[0]


def common_folder(paths: Collection[str]) -> str:
    """Return the deepest folder that holds all the paths. Comparing the first and last in sorted order is enough."""
    return os.path.commonpath([os.path.dirname(min(paths)), os.path.dirname(max(paths))])


def short_path(path: str, cwd: str) -> str:
    """Return the path relative to `cwd` if it lies below that folder, and otherwise unchanged."""
    return path[len(cwd) + 1 :] if cwd != "/" and path != cwd and is_within(path, cwd) else path
