"""Resolves links as a program would, and letter case as the volume does."""

from __future__ import annotations

import os

from shellhook.reach.spelling import holder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Effect


def real_holder(effect: Effect) -> str:
    """Where the folder or file that holds all that the effect touches really is."""
    return os.path.realpath(holder(effect))


def starts_at_link(effect: Effect) -> bool:
    return os.path.islink(holder(effect))


def real_path(path: str, *, follow: bool) -> str:
    """The last name is left alone, as `rm` and `mv` leave it, unless `follow` or a final `/` says so."""
    return Resolver().real_path(path, follow)


class Resolver:
    """`real_path` for many paths, with each folder resolved once."""

    def __init__(self) -> None:
        self._folders: dict[str, str] = {}
        self._listings: dict[str, tuple[set[str], dict[str, str]]] = {}

    def real_path(self, path: str, follow: bool) -> str:
        folder, _, name = path.rpartition("/")
        if name in ("", ".", "..") or (follow and os.path.islink(path)):
            return self._as_stored(os.path.realpath(path)) or "/"
        if folder not in self._folders:
            self._folders[folder] = self._as_stored(os.path.realpath(folder or "/"))
        return self._inside(self._folders[folder], name)

    def _as_stored(self, path: str) -> str:
        stored = ""
        for name in filter(None, path.split("/")):
            stored = self._inside(stored, name)
        return stored

    def _inside(self, folder: str, name: str) -> str:
        """The path of a name in a folder, in the letter case that the volume has for it."""
        if name.swapcase() == name or not os.access(f"{folder}/{name.swapcase()}", os.F_OK, follow_symlinks=False):
            return f"{folder}/{name}"
        if folder not in self._listings:
            try:
                names = set(os.listdir(folder or "/"))
            except OSError:
                names = set()
            self._listings[folder] = names, {each.casefold(): each for each in names}
        names, by_folded = self._listings[folder]
        is_respelled = name not in names and os.path.lexists(f"{folder}/{name}")
        return f"{folder}/{by_folded.get(name.casefold(), name) if is_respelled else name}"


def ignores_case(path: str) -> bool:
    """Whether the volume of a path takes `LOGOS` for `logos`, as the nearest name that exists there shows."""
    while path != "/":
        folder, name = os.path.split(path)
        if name.swapcase() != name and os.path.lexists(path) and not os.path.ismount(path):
            return _has_other_case(folder, name)
        if os.path.ismount(path):
            break
        path = folder
    names = os.listdir(path) if os.access(path, os.R_OK) else []
    return any(_has_other_case(path, name) for name in [name for name in names if name.swapcase() != name][:1])


def _has_other_case(folder: str, name: str) -> bool:
    other = name.swapcase()
    return os.path.lexists(os.path.join(folder, other)) and (
        not os.access(folder, os.R_OK) or not {name, other} <= set(os.listdir(folder))
    )
