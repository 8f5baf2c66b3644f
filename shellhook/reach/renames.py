"""Works out the old and the new name of each file that a line moves."""

import os
from collections.abc import Container
from dataclasses import dataclass

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.errors import LimitError, Unforeseeable
from shellhook.core.model import Line, Search
from shellhook.core.vocabulary import GlobOption
from shellhook.effects.rehearsal import MOST_FILES, Rehearsal
from shellhook.reach import globs, patterns
from shellhook.reach.find import Finder

_SECONDS = 5.0
_GONE = ""
_NEW_FOLDER = "\0"  # no real path is this, or starts with it


@dataclass
class Rename:
    """One file that would get another name."""

    old: str
    new: str
    collides: bool  # the new name is taken
    gives_way: bool  # the program would then leave both files alone


def foresee(line: Line) -> list[Rename] | None:
    """Return the line's moves in their order, or None if only running it would tell them."""
    deadline = Deadline(_SECONDS)
    disk = _PlannedDisk(deadline)
    try:
        Rehearsal(line.request, line.settings, disk, deadline).walk_request()
    except (Unforeseeable, LimitError, OverBudget):
        return None
    return disk.moves


class _PlannedDisk:
    """The disk as it would be after the moves so far. The real one is only read."""

    def __init__(self, deadline: Deadline) -> None:
        self.moves: list[Rename] = []
        self._deadline = deadline
        self._origins: dict[str, str] = {}  # each path that has changed -> where its file really is

    def _origin(self, path: str) -> str:
        """Return where the file that would be at this path really is."""
        folder = path
        while folder not in self._origins:
            folder = folder.rpartition("/")[0]
            if not folder:
                return path
        origin = self._origins[folder]
        return origin and origin + path.removeprefix(folder)

    def exists(self, path: str) -> bool:
        origin = self._origin(path)
        return origin == _NEW_FOLDER or os.path.lexists(origin)

    def is_folder(self, path: str) -> bool:
        origin = self._origin(path)
        return origin == _NEW_FOLDER or os.path.isdir(origin)

    def is_same_file(self, one: str, other: str) -> bool:
        origins = self._origin(one), self._origin(other)
        return all(map(os.path.exists, origins)) and os.path.samefile(*origins)

    def matching(self, pattern: str, folder: str, options: Container[GlobOption]) -> list[str]:
        """Return the names that a glob matches in the folder."""
        start = "" if pattern.startswith("/") else folder.rstrip("/") + "/"
        pattern = patterns.escape(start) + pattern
        paths = [path for path in globs.expand(pattern, self._deadline, options) if self.exists(os.path.normpath(path))]
        tests = [patterns.matcher(part) for part in os.path.normpath(pattern).split("/")]
        for path, origin in self._origins.items():
            parts = path.split("/")
            if origin == _GONE or not all(matches(part) for matches, part in zip(tests, parts, strict=False)):
                continue
            if origin == _NEW_FOLDER and len(parts) == len(tests) and pattern == os.path.normpath(pattern):
                paths.append(path)
            elif len(parts) == len(tests) or (origin != _NEW_FOLDER and len(parts) < len(tests)) or "**" in pattern:
                raise Unforeseeable  # it may match what has just been moved
        return sorted({path.removeprefix(start) for path in paths})

    def found(self, root: str, search: Search) -> list[str]:
        """Return the names that `find` prints for one of its starting points."""
        if self.moves:
            raise Unforeseeable
        try:
            finder = Finder(search)
            paths = sorted(finder.search(os.path.join(search.cwd, root), self._deadline))
        except (ValueError, OSError):
            raise Unforeseeable from None
        if "incomplete" in finder.doubts or any("\n" in path for path in paths):
            raise Unforeseeable
        return [path.removeprefix(search.prefix) for path in paths]

    def make_folder(self, path: str) -> None:
        if not self.exists(path):
            self.make_folder(os.path.dirname(path))
            self._origins[path] = _NEW_FOLDER

    def move(self, old: str, new: str, gives_way: bool) -> bool:
        """Plan one move, and return whether there is anything to move."""
        if old == new or not self.exists(old):
            return False
        is_rearranged = self.is_folder(old) and any(path.startswith(old + "/") for path in self._origins)
        if len(self.moves) >= MOST_FILES or is_rearranged:
            raise Unforeseeable
        is_respelling = old.lower() == new.lower() and self.is_same_file(old, new)
        collides = self.exists(new) and (gives_way or not is_respelling)
        self.moves.append(Rename(old, new, collides, gives_way))
        if not (collides and gives_way):
            self._origins[new] = self._origin(old)
            self._origins[old] = _GONE
        return True
