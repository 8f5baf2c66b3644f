"""Gives files their copies: the smallest first, and none where git has the content."""

from __future__ import annotations

import errno
import os
import time

from shellhook.core.deadline import OverBudget
from shellhook.core.i18n import tr
from shellhook.undo import git_files, objects
from shellhook.undo.node import mark, settled_mark
from shellhook.undo.store import MEGABYTE, free_space

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence

    from shellhook.core.deadline import Deadline
    from shellhook.core.model import Settings
    from shellhook.git.unchanged import Unchanged
    from shellhook.undo.node import Node
    from shellhook.undo.store import Store
    from shellhook.undo.workspace import Rules

    Pending = tuple[str, Node]

_FEW_FILES, _FEW_BYTES = 30, MEGABYTE  # up to this much, copying is quicker than asking git
_QUIET_SECONDS = 0.1  # between two reports of progress, and before the first
SMALL = MEGABYTE


def room(settings: Settings) -> int:
    """The most that one checkpoint, or one line, may hold."""
    return int(min(settings["undo.max_command_mb"], settings["undo.max_total_mb"]) * MEGABYTE)


def spare_space(settings: Settings) -> int:
    return int(free_space() - settings["undo.min_free_mb"] * MEGABYTE)


class Keeper:
    shredded: Collection[str] = ()  # files of which no copy may be made
    progress: Callable[[str], None] | None = None
    is_interrupted: Callable[[], bool] | None = None

    def __init__(self, store: Store, settings: Settings, rules: Rules) -> None:
        self.store = store
        self.rules = rules
        self.room = room(settings)
        self.unchanged: dict[str, Unchanged | None] = {}  # by work tree; a caller may hand it to the next keeper
        self._spare = spare_space(settings)
        self._next_report = time.monotonic() + _QUIET_SECONDS
        self._seen = 0

    def use_all_space(self) -> None:
        """For an undo, which may replace nothing that it cannot keep."""
        self._spare = free_space()

    def keep(self, pending: Sequence[Pending], deadline: Deadline, room: int) -> int:
        """Fill in each node's content, or its gap. Returns how many of the `room` bytes that took."""
        wanting = [(path, node) for path, node in pending if self._may_copy(path, node)]
        used = added = 0
        try:
            if len(wanting) > _FEW_FILES or sum(node.size for _, node in wanting) > _FEW_BYTES:
                wanting = self._not_in_git(wanting, deadline)
            for path, node in sorted(wanting, key=lambda each: (git_files.part_of(each[0]) == "object", each[1].size)):
                if node.size > room - used:
                    node.gap = "too large"
                elif node.size > self._spare - added:
                    node.gap = "no space"
                else:
                    self.tick(deadline)
                    added += self._copy(path, node, deadline)
                    used += node.size
        except OverBudget:
            pass  # the rest stay for later
        finally:
            self._spare -= added
            if added:
                self.store.note_growth(added)
        return used

    def _may_copy(self, path: str, node: Node) -> bool:
        node.gap = "shredded" if path in self.shredded else "excluded" if self.rules.is_excluded(path) else "later"
        return node.gap == "later"

    def _not_in_git(self, wanting: list[Pending], deadline: Deadline) -> list[Pending]:
        from shellhook.git.repository import Repositories
        from shellhook.git.running import GitError
        from shellhook.git.unchanged import Unchanged

        repositories, rest = Repositories(), []
        for path, node in wanting:
            repository = None if "/.git/" in path else repositories.at(path.rpartition("/")[0])
            if repository and repository.top not in self.unchanged:
                try:
                    self.unchanged[repository.top] = Unchanged(repository, deadline.share(0.8))
                except (GitError, OverBudget):
                    self.unchanged[repository.top] = None
            known = self.unchanged[repository.top] if repository else None
            if repository and known and (blob := known.blob(path, node.mark)):
                node.content, node.git, node.gap = blob, repository.common_folder, None
            else:
                rest.append((path, node))
        return rest

    def _copy(self, path: str, node: Node, deadline: Deadline) -> int:
        """Returns the bytes that the store grew by."""
        try:
            before = os.lstat(path)
            is_settled = settled_mark(before)
            node.content, size, is_new = objects.put(self.store, path, lambda: self.tick(deadline))
            node.mark = (
                is_settled if mark(os.lstat(path)) == mark(before) and before.st_mtime_ns == node.modified else 0
            )
        except FileNotFoundError:
            node.mark = 0
            return 0
        except OSError as error:
            node.gap = "no space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "unreadable"
            return 0
        node.size, node.git, node.gap = size, "", None
        return size * is_new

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
