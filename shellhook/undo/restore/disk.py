"""The disk as it will be once a plan's moves are made."""

import os
from collections.abc import Iterable

from shellhook.core.paths import with_parents
from shellhook.system.spellings import other_spellings
from shellhook.undo.node import Node, has_content, has_same_content, node_at


class Disk:
    """Looks up paths as if the moves that are planned so far had been made, and remembers the answers."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._misspelt = other_spellings(paths)
        self._origins: dict[str, str] = {}  # a path that a move fills -> where from; one that it empties -> ""
        self._found: dict[str, Node | None] = {}

    def move(self, origin: str, destination: str) -> None:
        self._origins |= {destination: origin, origin: ""}

    def look_again(self) -> None:
        """Forget the answers so far. Call this after the last move."""
        self._found.clear()

    def moved_part(self, path: str) -> str:
        """Return the path, or the folder above it, that a move fills or empties, or else an empty string."""
        return next((each for each in with_parents(path) if each in self._origins), "") if self._origins else ""

    def name_now(self, path: str) -> str:
        """Return the present name of what will be at the path after the moves. It is empty if nothing will be."""
        folder = self.moved_part(path)
        if not (folder and self._origins[folder]):
            return "" if folder else path
        name = self._origins[folder] + path[len(folder) :]
        return name if self.moved_part(name) == self._origins[folder] else ""  # or another move takes it from there

    def node(self, path: str) -> Node | None:
        """Return what will be at the path. Nothing is found through a link."""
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
        """Return whether the path has the node's content."""
        now = self.node(path)
        if now and node and now.is_file and node.is_file:
            return has_content(self.name_now(path), now, node)
        return has_same_content(now, node)
