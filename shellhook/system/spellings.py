"""Finds how a name is stored on a volume that ignores letter case and Unicode form, like APFS or WSL's /mnt/c."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache


def real_path(path: str | os.PathLike[str]) -> str:
    """Resolve links as `os.path.realpath` does, and also spell each name as the volume stores it."""
    return Speller().path(os.path.realpath(path)) or "/"


class Speller:
    """Finds the stored spelling of many paths, and lists each folder only once."""

    def __init__(self) -> None:
        self._listings: dict[str, tuple[set[str], dict[str, str]]] = {}

    def path(self, path: str) -> str:
        """Respell an absolute path, leaving its links as they are. The root comes back as ""."""
        stored = ""
        for name in filter(None, path.split("/")):
            stored = self.inside(stored, name)
        return stored

    def inside(self, folder: str, name: str) -> str:
        """Return the path of a name in a folder whose own spelling is already right."""
        if not _has_other_spelling(folder, name):
            return f"{folder}/{name}"
        if folder not in self._listings:
            names = _listed(folder or "/")
            self._listings[folder] = names, {_folded(each): each for each in names}
        names, by_folded = self._listings[folder]
        is_respelled = name not in names and os.path.lexists(f"{folder}/{name}")
        return f"{folder}/{by_folded.get(_folded(name), name) if is_respelled else name}"


def ignores_case(path: str) -> bool:
    """Return whether the volume of a path takes `LOGOS` for `logos`, as the nearest name that exists there shows."""
    while path != "/":
        folder, name = os.path.split(path)
        if name.swapcase() != name and os.path.lexists(path) and not os.path.ismount(path):
            return _has_other_case(folder, name)
        if os.path.ismount(path):
            break
        path = folder
    name = next((name for name in _listed(path) if name.swapcase() != name), "")
    return bool(name) and _has_other_case(path, name)


def other_spellings(paths: Iterable[str]) -> set[str]:
    """Of paths that differ only in case or Unicode form, return those that their folder does not list.

    The volume answers to all of them, so a file that was renamed would seem to be there under both names.
    """
    alike = defaultdict(list)
    for path in paths:
        alike[_folded(path)].append(path)
    listed = cache(_listed)
    rivals = (path for group in alike.values() if len(group) > 1 for path in group)
    return {path for path in rivals if os.path.basename(path) not in listed(os.path.dirname(path))}


def spellings_at(path: str) -> list[str]:
    """Return the names in a path's folder that differ from its own name only in case or Unicode form, if at all."""
    folder, name = os.path.split(path)
    return [each for each in os.listdir(folder) if _folded(each) == _folded(name)]


def is_respelt(path: str) -> bool:
    """Return whether an existing path is there only under another spelling of its last name."""
    folder, name = os.path.split(path)
    return _has_other_spelling(folder, name) and name not in os.listdir(folder)


def _has_other_spelling(folder: str, name: str) -> bool:
    variants = {name.swapcase()}
    if not name.isascii():
        variants.update(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))
    return any(os.access(f"{folder}/{each}", os.F_OK, follow_symlinks=False) for each in variants - {name})


def _has_other_case(folder: str, name: str) -> bool:
    other = name.swapcase()
    return os.path.lexists(os.path.join(folder, other)) and not {name, other} <= _listed(folder)


def _listed(folder: str) -> set[str]:
    try:
        return set(os.listdir(folder))
    except OSError:
        return set()


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold())
