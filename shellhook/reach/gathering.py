"""From an effect's targets to the files at and below them."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Container

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.model import Effect
from shellhook.core.paths import is_within, with_parents
from shellhook.reach.contents import Contents, Item, look_at
from shellhook.reach.links import Resolver
from shellhook.reach.targets import Targets
from shellhook.system.processes import mount_points

_SURE_TO_BE_SEEN = 5000  # of a search that has used up its time


class Gatherer:
    def __init__(self, effect: Effect, resolver: Resolver, deadline: Deadline, unentered: Container[str]) -> None:
        self._effect = effect
        self._real = resolver.real_path
        self._deadline = deadline
        self._unentered = unentered
        self._found = Contents(effect)
        self._entered: set[str] = set()
        self._noted: set[str] = set()
        self._mount_points: list[str] | None = None

    def gather(self, targets: Targets, carried: Callable[[], list[str]], enters: bool) -> Contents:
        """`carried` lists what the line moves to the targets first."""
        found = self._found
        found.doubts, found.moves = set(targets.doubts), targets.moves
        try:
            if not (self._effect.glob or self._effect.bulk):
                self._deadline.check()
            for position, path in enumerate(targets.paths):
                if position >= _SURE_TO_BE_SEEN:
                    self._deadline.check()
                if targets.origins:
                    self._land(targets.origins[position], path)
                else:
                    self._take(path, enters)
            for path in carried():
                found.carried = True
                self._take(path, enters=True)
        except (OverBudget, OSError):
            found.doubts.add("incomplete")
        return found

    def _take(self, path: str, enters: bool) -> None:
        found, effect = self._found, self._effect
        if self._entered and not self._entered.isdisjoint(with_parents(path)):
            return
        found.roots.append(path)
        item, is_exact = look_at(path), "superset" not in found.doubts
        if item is None:
            return
        if not item.is_folder:
            if effect.kind != "overwrite" or effect.replaces or stat.S_ISREG(item.status.st_mode):
                found.add(item)
        elif enters and (effect.recursive or not is_exact or effect.kind == "move"):
            self._enter(item)
        elif effect.kind == "permissions" or (effect.kind == "delete" and effect.bulk):
            self._note_folder(path)
        if effect.bulk and effect.kind == "delete" and is_exact:
            self._note_folders_above(path)

    def _enter(self, folder: Item) -> None:
        if self._effect.kind == "overwrite":
            self._found.doubts.add("superset")  # `cp -rT`: what arrives is not known
        self._entered.add(folder.path)
        if os.path.ismount(folder.path) and os.path.basename(folder.path) not in self._unentered:
            self._found.mounts.append(folder.path)
        self._found.mounts += self._bound_in(folder)
        self._found.add_tree(folder, self._deadline, self._unentered)

    def _bound_in(self, folder: Item) -> list[str]:
        if self._mount_points is None:
            self._mount_points = mount_points()
        inside = (point for point in self._mount_points if is_within(point, folder.path))
        above = len(os.path.dirname(folder.path))
        entered = (point for point in inside if not any(name in self._unentered for name in point[above:].split("/")))
        items = filter(None, map(look_at, entered))
        return [item.path for item in items if item.is_folder and item.status.st_dev == folder.status.st_dev]

    def _note_folder(self, path: str) -> None:
        if path not in self._noted and (folder := look_at(path)):
            self._noted.add(path)
            self._found.add(folder)

    def _note_folders_above(self, path: str) -> None:
        """`find -empty -delete` also takes the folders that it has emptied."""
        top = self._real(self._effect.target, False)
        while (path := os.path.dirname(path)) not in self._noted and path != "/" and is_within(path, top):
            self._note_folder(path)

    def _land(self, origin: str, landing: str) -> None:
        """A copied folder merges into one that is there, and replaces only the files that both have."""
        if self._effect.transfer in ("move", "link") or not os.path.isdir(landing):
            self._take(landing, enters=False)
        elif self._effect.from_elsewhere:
            self._found.doubts.add("superset")
            self._take(landing, enters=True)
        elif os.path.isdir(origin):
            self._found.roots.append(landing)
            self._merge(origin, landing)

    def _merge(self, origin: str, landing: str) -> None:
        pending = [(origin, landing)]
        while pending:
            origin, landing = pending.pop()
            with os.scandir(origin) as entries:
                for entry in entries:
                    self._deadline.check()
                    there = look_at(self._real(f"{landing}/{entry.name}", self._effect.follows_link))
                    if there and not there.is_folder:
                        if not (self._effect.skips_same and _has_size_and_time(entry, there)):
                            self._found.add(there)
                    elif there and entry.is_dir(follow_symlinks=False):
                        pending.append((entry.path, there.path))


def _has_size_and_time(entry: os.DirEntry[str], other: Item) -> bool:
    status = entry.stat(follow_symlinks=False)
    return (status.st_size, status.st_mtime_ns) == (other.status.st_size, other.status.st_mtime_ns)
