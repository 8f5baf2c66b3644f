"""Gives files their copies: the smallest first, and none where git has the very same bytes."""

from __future__ import annotations

import errno
import os
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.i18n import tr
from shellhook.core.model import Settings
from shellhook.core.paths import with_parents
from shellhook.git import blobs
from shellhook.git import running as git
from shellhook.git.repository import Repositories, Repository
from shellhook.system.files import is_in_the_cloud
from shellhook.undo.node import SMALL, Gap, Node, identify, mark, settled_mark
from shellhook.undo.store import MEGABYTE, STORE_ERRORS, Store, free_space
from shellhook.undo.store.copies import Copies
from shellhook.undo.workspace import Exclusions

Pending = tuple[str, Node]

BULK_SHARE = 0.9  # of a cap, for large and old files. The rest is left for new small work.
_FEW_FILES = 30  # up to this many small ones, copying is quicker than asking git
_FILES_FOR_ONE_QUESTION = 2000
_QUESTION_SECONDS = 5
_QUIET_SECONDS = 0.1  # between two reports of progress, and before the first


def room(settings: Settings) -> int:
    """Return the most that one checkpoint, or one line, may hold."""
    return int(min(settings["undo.max_command_mb"], settings["undo.max_total_mb"]) * MEGABYTE)


def spare_space(settings: Settings) -> int:
    return int(free_space() - settings["undo.min_free_mb"] * MEGABYTE)


def room_for_promises(settings: Settings) -> int:
    """Return what the store's cap leaves beside the copies that it may not drop yet."""
    promised = 0
    with suppress(*STORE_ERRORS):
        store = Store()
        promised = store.one("SELECT sum(size) FROM promised WHERE until > ?", store.now()) or 0
    return int(settings["undo.max_total_mb"] * MEGABYTE - promised)


class Keeper:
    shredded: Collection[str] = ()  # files of which no copy may be made
    destroyed: Collection[str] = ()  # the line is about to destroy these, so a git folder among them is no safe place
    progress: Callable[[str], None] | None = None
    is_interrupted: Callable[[], bool] | None = None

    def __init__(self, store: Store, settings: Settings) -> None:
        self.store = store
        self.copies = Copies(store)
        self.rules = Exclusions(settings)
        self.room = room(settings)
        self.shortage: Gap | None = None  # a file got no copy because the disk or the store is full
        self._settings = settings
        self._cap = int(settings["undo.max_total_mb"] * MEGABYTE)
        self._free = spare_space(settings)
        self._unused: int | None = None
        self._repositories = Repositories()
        self._tracked: dict[str, set[int]] = {}
        self._next_report = time.monotonic() + _QUIET_SECONDS
        self._seen = 0

    def use_all_space(self) -> None:
        """For an undo, which may replace nothing that it cannot keep."""
        self._free = free_space()

    @property
    def space(self) -> int:
        """The bytes that may still be copied without being asked for by name."""
        if self._unused is None:
            self._unused = self._cap - self.store.size()
        return min(self._free, self._unused) - self.copies.added

    def keep(self, pending: Sequence[Pending], deadline: Deadline, room: int, is_named: bool = False) -> int:
        """Fill in each node's content, or its gap. Returns how many of the `room` bytes that took.

        What a line names may fill the store past its cap, as far as upkeep can then make room.
        """
        wanting = [(path, node) for path, node in pending if self._may_copy(path, node)]
        used = 0
        with suppress(OverBudget):  # the rest stay for later
            others, tracked = self._split_by_git(wanting, deadline)
            used += self._copy_all(others, deadline, room, is_named)
            for repository, own in tracked.items():
                own.sort(key=lambda each: -each[1].modified)  # the last edited are the likeliest to differ
                for start in range(0, len(own), _FILES_FOR_ONE_QUESTION):
                    edited = self._not_in(repository, own[start : start + _FILES_FOR_ONE_QUESTION], deadline)
                    used += self._copy_all(edited, deadline, room - used, is_named)
        return used

    def _may_copy(self, path: str, node: Node) -> bool:
        node.git = ""
        node.gap = "shredded" if path in self.shredded else "excluded" if self.rules.is_excluded(path) else "later"
        if node.gap == "later" and is_in_the_cloud(path):
            node.gap = "cloud"
        return node.gap == "later"

    def _split_by_git(
        self, wanting: list[Pending], deadline: Deadline
    ) -> tuple[list[Pending], dict[Repository, list[Pending]]]:
        """Set apart the files that a repository tracks, since it may have their content."""
        if len(wanting) <= _FEW_FILES and sum(node.size for _, node in wanting) <= SMALL:
            return wanting, {}
        others: list[Pending] = []
        tracked: dict[Repository, list[Pending]] = {}
        for path, node in wanting:
            repository = self._repositories.at(path.rpartition("/")[0])
            if repository and hash(os.fsencode(path[repository.start :])) in self._tracked_in(repository, deadline):
                tracked.setdefault(repository, []).append((path, node))
            else:
                others.append((path, node))
        return others, tracked

    def _tracked_in(self, repository: Repository, deadline: Deadline) -> set[int]:
        """Return the hashes of its files' names, which take less memory than the names."""
        if repository.top not in self._tracked:
            names: list[bytes] = []
            if not any(folder in self.destroyed for folder in with_parents(repository.common_folder + "/objects")):
                with suppress(git.GitError):
                    names = b"".join(git.stream(repository.top, ["ls-files", "-z"], deadline)).split(b"\0")
            self._tracked[repository.top] = set(map(hash, names))
        return self._tracked[repository.top]

    def _not_in(self, repository: Repository, pending: list[Pending], deadline: Deadline) -> list[Pending]:
        """Hash the files, and let git keep those that it has under the same id. A filter gives it other bytes."""
        hashed = []
        with suppress(OverBudget):
            for path, node in pending:
                self.tick(deadline)
                if node.size > self.room:
                    node.gap = "too large"
                elif self._read(path, node, identify, deadline):
                    hashed.append((path, node))
        if not hashed:
            deadline.check()
            return []
        present = blobs.present(
            repository.common_folder, {node.content for _, node in hashed}, Deadline(_QUESTION_SECONDS)
        )
        for _, node in hashed:
            if node.content in present:
                node.git, node.gap = repository.common_folder, None
        return [(path, node) for path, node in hashed if node.gap]

    def _copy_all(self, pending: list[Pending], deadline: Deadline, room: int, is_named: bool) -> int:
        used = 0
        promisable = room_for_promises(self._settings) if is_named and pending else 0
        with suppress(OverBudget):
            for path, node in sorted(pending, key=lambda each: ("/objects/" in each[0], each[1].size)):
                reserve = 0 if node.size <= SMALL else int(self._cap * (1 - BULK_SHARE) / 2)
                if node.size > max(0, room - used):
                    node.gap = "too large"
                elif node.size > max(0, self._free - self.copies.added):
                    node.gap = self.shortage = "no space"
                elif node.size > max(0, promisable - used, self.space - reserve):
                    node.gap = self.shortage = "store full"
                else:
                    self.tick(deadline)
                    if self._read(path, node, self.copies.put, deadline):
                        node.gap, used = None, used + node.size
        return used

    def _read(
        self, path: str, node: Node, read: Callable[[str, Callable[[], None]], tuple[str, int]], deadline: Deadline
    ) -> bool:
        """Give the node the id that `read` finds. Returns whether the file could be read."""
        try:
            before = os.lstat(path)
            settled = settled_mark(before)
            node.content, node.size = read(path, lambda: self.tick(deadline, files=0))
            is_steady = mark(os.lstat(path)) == mark(before) and before.st_mtime_ns == node.modified
            node.mark = settled if is_steady else 0
        except FileNotFoundError:
            node.mark = 0
            return False
        except OSError as error:
            node.gap = "unreadable"
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                node.gap = self.shortage = "no space"
            return False
        return True

    def tick(self, deadline: Deadline, files: int = 1) -> None:
        deadline.check()
        if self.is_interrupted and self.is_interrupted():
            raise OverBudget
        self.report(files)

    def report(self, files: int) -> None:
        self._seen += files
        if self.progress and time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + _QUIET_SECONDS
            self.progress(tr("taking a checkpoint for undo: {count} files", count=f"{self._seen:,}"))
