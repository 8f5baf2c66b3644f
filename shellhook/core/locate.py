"""From a path, or an effect's, to the names on disk that it stands for."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellhook.core.model import Effect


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


def reach(effect: Effect) -> str:
    """The folder or file that holds all that the effect touches."""
    path = effect.target
    while effect.glob and any(char in path for char in "*?["):
        path = os.path.dirname(path)
    return path


def real_path(path: str, *, follow: bool) -> str:
    """Resolve links. The last name is left alone, as `rm` and `mv` leave it, unless `follow` or a final `/` says so."""
    folder, name = os.path.split(path)
    if follow or name in ("", ".", ".."):
        return os.path.realpath(path)
    return os.path.join(os.path.realpath(folder), name)


def ignores_case(folder: str) -> bool:
    """Whether the volume of an existing folder takes `LOGOS` for `logos`."""
    parent, name = os.path.split(folder)
    other = os.path.join(parent, name.swapcase())
    if other == folder:
        return parent != folder and ignores_case(parent)
    return os.path.exists(other) and os.path.samefile(folder, other)


def git_folder(top: str) -> str:
    """A work tree's `.git`, or where that points for a linked one or a submodule."""
    return pointed_to(top, ".git", "gitdir:") or os.path.realpath(top + "/.git")


def pointed_to(folder: str, name: str, prefix: str) -> str:
    """The folder that one of git's pointer files names; empty if there is no such file."""
    path = f"{folder}/{name}"
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            return os.path.realpath(os.path.join(folder, os.fsdecode(file.read(4096)).removeprefix(prefix).strip()))
    except (OSError, ValueError):
        return ""
