"""Resolves links as a program would."""

from __future__ import annotations

import os


def real_path(path: str, *, follow: bool) -> str:
    """The last name is left alone, as `rm` and `mv` leave it, unless `follow` or a final `/` says so."""
    return Resolver().real_path(path, follow)


class Resolver:
    """`real_path` for many paths, with each folder resolved once."""

    def __init__(self) -> None:
        self._folders: dict[str, str] = {}

    def real_path(self, path: str, follow: bool) -> str:
        folder, _, name = path.rpartition("/")
        if name in ("", ".", "..") or (follow and os.path.islink(path)):
            return os.path.realpath(path)
        if folder not in self._folders:
            self._folders[folder] = os.path.realpath(folder or "/").rstrip("/")
        return f"{self._folders[folder]}/{name}"


def ignores_case(folder: str) -> bool:
    """Whether the volume of an existing folder takes `LOGOS` for `logos`."""
    parent, name = os.path.split(folder)
    other = os.path.join(parent, name.swapcase())
    if other == folder:
        return parent != folder and ignores_case(parent)
    return os.path.exists(other) and os.path.samefile(folder, other)
