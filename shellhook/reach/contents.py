"""Lists the files at and below an effect's targets: all that the effect would take or change."""

import os
import stat
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.model import Effect
from shellhook.core.paths import is_within, with_parents
from shellhook.core.vocabulary import Doubt
from shellhook.git.repository import Repository
from shellhook.reach.links import Resolver
from shellhook.reach.targets import Targets
from shellhook.system.files import is_in_the_cloud, is_off_limits
from shellhook.system.processes import mount_points

MOST_FILES = 100_000
_MOST_IN_A_SUPERSET = 10_000
_FREE_TARGETS = 5000  # this many of a glob's or a find's results are looked at even if finding them used up the time


class Item(NamedTuple):
    """A file, link or folder, by its real path."""

    path: str
    status: os.stat_result

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.status.st_mode)

    @property
    def size(self) -> int:
        return self.status.st_size if stat.S_ISREG(self.status.st_mode) else 0


def item_at(path: str) -> Item | None:
    """Return what is at the path, or None if nothing is. Raises OSError if that cannot be told."""
    try:
        return Item(path, os.lstat(path))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None


@dataclass(eq=False)
class DiscardedWork:
    """What a git command would discard besides files."""

    repository: Repository
    head: str = ""  # the commit that is checked out now
    next_head: str = ""  # the commit that is checked out afterwards
    staged: list[str] = field(default_factory=list)  # paths whose staged content is in no commit
    commits: list[str] = field(default_factory=list)  # subjects of commits that no other branch, tag or remote has
    branches: list[str] = field(default_factory=list)
    stashes: list[str] = field(default_factory=list)  # their messages


@dataclass(eq=False)
class Contents:
    """The files and folders that one effect would take or change."""

    effect: Effect
    roots: list[str] = field(default_factory=list)  # the real paths that the effect names, existing or not
    files: list[Item] = field(default_factory=list)
    folders: list[Item] = field(default_factory=list)
    unentered: list[Item] = field(default_factory=list)  # folders such as node_modules, whose files are not listed
    mounts: list[str] = field(default_factory=list)
    git_folders: list[str] = field(default_factory=list)  # the `.git` folders among the folders
    moves: list[tuple[str, str]] = field(default_factory=list)  # each source, and where it lands
    doubts: set[Doubt] = field(default_factory=set)
    carried: bool = False  # some of the files are only moved here by an earlier command of the line
    git: DiscardedWork | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.files or self.folders or self.unentered)

    def add(self, item: Item) -> None:
        """Add one file or folder. Raises OverBudget if there are too many."""
        most = _MOST_IN_A_SUPERSET if "superset" in self.doubts else MOST_FILES
        if len(self.files) + len(self.folders) >= most:
            raise OverBudget
        if item.is_folder:
            self.folders.append(item)
        else:
            self.files.append(item)

    def add_tree(
        self,
        root: Item,
        deadline: Deadline,
        unentered: Container[str] = (),
        is_spared: Callable[[Item], bool] | None = None,
    ) -> None:
        """Add a file, or a folder with all that is below it. Links are not followed."""
        pending: list[Item] = []

        def visit(item: Item, name: str) -> None:
            if is_spared and is_spared(item):
                return
            if not item.is_folder:
                self.add(item)
            elif name in unentered:
                self.unentered.append(item)
            elif self._add_folder(item, is_root=item is root):
                pending.append(item)

        visit(root, os.path.basename(root.path))
        stays_on_device = self.effect.call is not None and "--one-file-system" in self.effect.call.flags
        while pending:
            deadline.check()
            folder = pending.pop()
            try:
                with os.scandir(folder.path) as entries:
                    for entry in entries:
                        deadline.check()
                        item = Item(entry.path, entry.stat(follow_symlinks=False))
                        is_mount = item.status.st_dev != folder.status.st_dev and item.is_folder
                        if is_mount and stays_on_device:
                            continue
                        if is_mount and entry.name not in unentered:
                            self.mounts.append(item.path)
                        visit(item, entry.name)
            except OSError:
                self.doubts.add("incomplete")

    def _add_folder(self, folder: Item, is_root: bool) -> bool:
        """Add the folder itself, and return whether it may be entered."""
        self.add(folder)
        if is_in_the_cloud(folder.path) or (not is_root and is_off_limits(folder.path)):
            self.doubts.add("incomplete")
            return False
        if folder.path.endswith("/.git") and os.path.lexists(folder.path + "/HEAD"):
            self.git_folders.append(folder.path)
        return True


def folder_contents(effect: Effect, folder: Item, deadline: Deadline) -> Contents:
    """List all that is in a folder which was first left unentered."""
    contents = Contents(effect)
    try:
        contents.add_tree(folder, deadline)
    except OverBudget:
        contents.doubts.add("incomplete")
    return contents


class Gatherer:
    """Turns one effect's targets into its contents. Folders with an `unentered` name are listed but not entered."""

    def __init__(self, effect: Effect, resolver: Resolver, deadline: Deadline, unentered: Container[str]) -> None:
        self._effect = effect
        self._resolver = resolver
        self._deadline = deadline
        self._unentered = unentered
        self._contents = Contents(effect)
        self._entered: set[str] = set()
        self._bare_folders: set[str] = set()  # added without what is in them

    def gather(self, targets: Targets, moved_here: Callable[[], list[str]], enters: bool) -> Contents:
        """Return the contents. `moved_here` lists what the line first moves to the targets."""
        contents = self._contents
        contents.doubts = set(targets.doubts)
        contents.moves = targets.moves
        try:
            if not (self._effect.glob or self._effect.bulk):
                self._deadline.check()
            for position, path in enumerate(targets.paths):
                if position >= _FREE_TARGETS:
                    self._deadline.check()
                if targets.origins:
                    self._add_landing(targets.origins[position], path)
                else:
                    self._add_target(path, enters)
            for path in moved_here():
                contents.carried = True
                self._add_target(path, enters=True)
        except (OverBudget, OSError):
            contents.doubts.add("incomplete")
        return contents

    def _add_target(self, path: str, enters: bool) -> None:
        contents, effect = self._contents, self._effect
        if self._entered and not self._entered.isdisjoint(with_parents(path)):
            return
        contents.roots.append(path)
        item = item_at(path)
        if item is None:
            return
        is_exact = "superset" not in contents.doubts
        deletes_in_bulk = effect.kind == "delete" and effect.bulk
        if not item.is_folder:
            # Writing to a device or a pipe destroys no file.
            if effect.kind != "overwrite" or effect.replaces or stat.S_ISREG(item.status.st_mode):
                contents.add(item)
        elif enters and (effect.recursive or not is_exact or effect.kind == "move"):
            self._enter(item)
        elif effect.kind == "permissions" or deletes_in_bulk:
            self._add_bare_folder(path)
        if deletes_in_bulk and is_exact:
            self._add_folders_above(path)

    def _enter(self, folder: Item) -> None:
        if self._effect.kind == "overwrite":
            self._contents.doubts.add("superset")  # `cp -rT`: what arrives is not known
        self._entered.add(folder.path)
        if os.path.ismount(folder.path) and os.path.basename(folder.path) not in self._unentered:
            self._contents.mounts.append(folder.path)
        self._contents.mounts += self._bind_mounts_in(folder)
        self._contents.add_tree(folder, self._deadline, self._unentered)

    @cached_property
    def _mount_points(self) -> list[str]:
        return mount_points()

    def _bind_mounts_in(self, folder: Item) -> list[str]:
        """Return the mounts that a walk would not notice, because they are on the folder's own device."""
        parent_length = len(os.path.dirname(folder.path))
        mounts = []
        for point in self._mount_points:
            if not is_within(point, folder.path):
                continue
            if any(name in self._unentered for name in point[parent_length:].split("/")):
                continue
            item = item_at(point)
            if item and item.is_folder and item.status.st_dev == folder.status.st_dev:
                mounts.append(point)
        return mounts

    def _add_bare_folder(self, path: str) -> None:
        if path not in self._bare_folders and (folder := item_at(path)):
            self._bare_folders.add(path)
            self._contents.add(folder)

    def _add_folders_above(self, path: str) -> None:
        """Add the folders between a file and the effect's target: `find -empty -delete` takes those that it empties."""
        top = self._resolver.real_path(self._effect.target, follow=False)
        while (path := os.path.dirname(path)) not in self._bare_folders and path != "/" and is_within(path, top):
            self._add_bare_folder(path)

    def _add_landing(self, origin: str, landing: str) -> None:
        """Add what a copy or a move replaces. A copied folder merges into one that is already there."""
        if self._effect.transfer in ("move", "link") or not os.path.isdir(landing):
            self._add_target(landing, enters=False)
        elif self._effect.from_elsewhere:
            self._contents.doubts.add("superset")
            self._add_target(landing, enters=True)
        elif os.path.isdir(origin):
            self._contents.roots.append(landing)
            self._add_files_in_both(origin, landing)

    def _add_files_in_both(self, origin: str, landing: str) -> None:
        pending = [(origin, landing)]
        while pending:
            origin, landing = pending.pop()
            with os.scandir(origin) as entries:
                for entry in entries:
                    self._deadline.check()
                    there = item_at(self._resolver.real_path(f"{landing}/{entry.name}", self._effect.follows_link))
                    if there and not there.is_folder:
                        if not (self._effect.skips_same and _has_same_size_and_time(entry, there)):
                            self._contents.add(there)
                    elif there and entry.is_dir(follow_symlinks=False):
                        pending.append((entry.path, there.path))


def _has_same_size_and_time(entry: os.DirEntry[str], other: Item) -> bool:
    status = entry.stat(follow_symlinks=False)
    return (status.st_size, status.st_mtime_ns) == (other.status.st_size, other.status.st_mtime_ns)
