"""Keeps track of what a forecast's moves would do to the disk."""

import os
from dataclasses import dataclass
from enum import Enum, auto

from shellhook.assistant.renames.filters import Unforeseeable
from shellhook.core.deadline import unlimited
from shellhook.reach import globs, patterns

_MOST_MOVES = 10_000


class _Kind(Enum):
    FILE = auto()
    FOLDER = auto()
    GONE = auto()


@dataclass
class Rename:
    """One file that would get another name."""

    old: str
    new: str
    collides: bool  # the new name is taken
    gives_way: bool  # the program would then leave both files alone


class PlannedDisk:
    """The disk as it would be after the moves so far. The real one is only read."""

    def __init__(self) -> None:
        self.moves: list[Rename] = []
        self._changed: dict[str, _Kind] = {}  # by path

    def exists(self, path: str) -> bool:
        return self._changed[path] is not _Kind.GONE if path in self._changed else os.path.lexists(path)

    def is_folder(self, path: str) -> bool:
        return self._changed[path] is _Kind.FOLDER if path in self._changed else os.path.isdir(path)

    def is_same_file(self, one: str, other: str) -> bool:
        return all(map(os.path.exists, (one, other))) and os.path.samefile(one, other)

    def make_folder(self, path: str) -> None:
        while not self.exists(path):
            self._changed[path] = _Kind.FOLDER
            path = os.path.dirname(path)

    def matching(self, pattern: str, folder: str) -> list[str]:
        """Return the names that a glob matches in the folder."""
        start = "" if pattern.startswith("/") else folder.rstrip("/") + "/"
        names = sorted(path[len(start) :] for path in globs.expand(patterns.escape(start) + pattern, unlimited()))
        return [name for name in names if self.exists(os.path.normpath(os.path.join(folder, name)))]

    def move(self, old: str, new: str, gives_way: bool) -> None:
        if old == new or not self.exists(old):
            return
        if len(self.moves) >= _MOST_MOVES:
            raise Unforeseeable
        is_respelling = old.lower() == new.lower() and self.is_same_file(old, new)
        collides = self.exists(new) and (gives_way or not is_respelling)
        self.moves.append(Rename(old, new, collides, gives_way))
        if not (collides and gives_way):
            self._changed[new] = _Kind.FOLDER if self.is_folder(old) else _Kind.FILE
            self._changed[old] = _Kind.GONE
