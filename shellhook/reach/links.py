"""Resolves links as a program would, and letter case as the volume does."""

import os

from shellhook.core.model import Effect
from shellhook.reach.path_text import holder
from shellhook.system import spellings


def real_holder(effect: Effect) -> str:
    """Return the real path of the file or folder that holds all that the effect touches."""
    return spellings.real_path(holder(effect))


def starts_at_link(effect: Effect) -> bool:
    """Return whether a link is what holds all that the effect touches."""
    return os.path.islink(holder(effect))


def real_path(path: str, *, follow: bool) -> str:
    """Resolve a path's links. Like `rm`, leave the last name alone, unless `follow` or a final `/` says otherwise."""
    return Resolver().real_path(path, follow)


class Resolver:
    """Does what `real_path` does for many paths, and resolves each folder only once."""

    def __init__(self) -> None:
        self._folders: dict[str, str] = {}
        self._speller = spellings.Speller()

    def real_path(self, path: str, follow: bool) -> str:
        folder, _, name = path.rpartition("/")
        if name in ("", ".", "..") or (follow and os.path.islink(path)):
            return self._speller.path(os.path.realpath(path)) or "/"
        if folder not in self._folders:
            self._folders[folder] = self._speller.path(os.path.realpath(folder or "/"))
        return self._speller.inside(self._folders[folder], name)
