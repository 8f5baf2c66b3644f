"""The files that one effect would take or change."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Container

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.kinds import Doubt
from shellhook.core.model import Effect
from shellhook.git.repository import Repository
from shellhook.system.files import is_in_the_cloud, is_off_limits

MOST_FILES = 100_000
_MOST_IN_A_SUPERSET = 10_000


class Item:
    """A file, link or folder, by its real path."""

    __slots__ = ("path", "status")

    def __init__(self, path: str, status: os.stat_result) -> None:
        self.path = path
        self.status = status

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.status.st_mode)

    @property
    def size(self) -> int:
        return self.status.st_size if stat.S_ISREG(self.status.st_mode) else 0


def look_at(path: str) -> Item | None:
    """None if nothing is there. Raises OSError if that cannot be told."""
    try:
        return Item(path, os.lstat(path))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None


class Discarded:
    """What a git command would discard besides files."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.head = ""  # the commit that is checked out now
        self.next_head = ""  # the commit that is checked out afterwards
        self.staged: list[str] = []  # paths whose staged content is in no commit
        self.commits: list[str] = []  # subjects of those that no other branch, tag or remote reaches
        self.branches: list[str] = []
        self.stashes: list[str] = []  # their messages


class Contents:
    carried = False  # takes in files that the line moves here first
    git: Discarded | None = None

    def __init__(self, effect: Effect) -> None:
        self.effect = effect
        self.roots: list[str] = []  # the real paths that the effect names, existing or not
        self.files: list[Item] = []
        self.folders: list[Item] = []
        self.unentered: list[Item] = []  # folders such as node_modules
        self.mounts: list[str] = []
        self.git_folders: list[str] = []  # the `.git` folders that go too
        self.moves: list[tuple[str, str]] = []  # source, landing
        self.doubts: set[Doubt] = set()

    def add(self, item: Item) -> None:
        if len(self.files) + len(self.folders) >= (_MOST_IN_A_SUPERSET if "superset" in self.doubts else MOST_FILES):
            raise OverBudget
        (self.folders if item.is_folder else self.files).append(item)

    def add_tree(
        self,
        root: Item,
        deadline: Deadline,
        unentered: Container[str] = (),
        spares: Callable[[Item], bool] | None = None,
    ) -> None:
        """Add a file, or a folder with all that is below it. Links are not followed."""
        pending: list[Item] = []
        stays_on_device = self.effect.call is not None and "--one-file-system" in self.effect.call.flags

        def take(item: Item, name: str) -> None:
            if spares and spares(item):
                return
            if not item.is_folder:
                self.add(item)
            elif name in unentered:
                self.unentered.append(item)
            else:
                self.add(item)
                if is_in_the_cloud(item.path) or (item is not root and is_off_limits(item.path)):
                    self.doubts.add("incomplete")
                    return
                pending.append(item)
                if name == ".git" and os.path.lexists(item.path + "/HEAD"):
                    self.git_folders.append(item.path)

        take(root, os.path.basename(root.path))
        while pending:
            deadline.check()
            folder = pending.pop()
            try:
                with os.scandir(folder.path) as entries:
                    for entry in entries:
                        deadline.check()
                        item = Item(entry.path, entry.stat(follow_symlinks=False))
                        if item.status.st_dev != folder.status.st_dev and item.is_folder:
                            if stays_on_device:
                                continue
                            if entry.name not in unentered:
                                self.mounts.append(item.path)
                        take(item, entry.name)
            except OSError:
                self.doubts.add("incomplete")


def below(effect: Effect, folder: Item, deadline: Deadline) -> Contents:
    """All that is in a folder which was left unentered."""
    contents = Contents(effect)
    try:
        contents.add_tree(folder, deadline)
    except OverBudget:
        contents.doubts.add("incomplete")
    return contents
