"""The disk as it will be once a plan's moves are made."""

from __future__ import annotations

import os
from collections.abc import Iterable

from shellhook.core.paths import with_parents
from shellhook.system.spellings import other_spellings
from shellhook.undo.node import Node, has_content, has_same_content, node_at


class Disk:
    def __init__(self, paths: Iterable[str]) -> None:
        self._misspelt = other_spellings(paths)
        self._origins: dict[str, str] = {}  # a path that a move fills -> where from; one that it empties -> ""
        self._found: dict[str, Node | None] = {}

    def move(self, origin: str, destination: str) -> None:
        self._origins |= {destination: origin, origin: ""}

    def look_again(self) -> None:
        """After the last move."""
        self._found.clear()

    def moved_part(self, path: str) -> str:
        """The path, or the folder above it, that a move fills or empties."""
        return next((each for each in with_parents(path) if each in self._origins), "") if self._origins else ""

    def name_now(self, path: str) -> str:
        """Where that which will be at the path after the moves is now. Empty if nothing will."""
        folder = self.moved_part(path)
        if not (folder and self._origins[folder]):
            return "" if folder else path
        name = self._origins[folder] + path[len(folder) :]
        return name if self.moved_part(name) == self._origins[folder] else ""  # or another move takes it from there

    def node(self, path: str) -> Node | None:
        """Nothing is found through a link."""
        if path not in self._found:
            above = self.node(os.path.dirname(path)) if path != "/" else None
            try:
                is_reachable = path == "/" or path in self._origins or (above is not None and above.is_folder)
                name = self.name_now(path)
                self._found[path] = node_at(name) if is_reachable and name not in self._misspelt else None
            except OSError:
                self._found[path] = None
        return self._found[path]

    def holds(self, path: str, node: Node | None) -> bool:
        """Whether the path has that content now."""
        now = self.node(path)
        if now and node and now.is_file and node.is_file:
            return has_content(self.name_now(path), now, node)
        return has_same_content(now, node)
