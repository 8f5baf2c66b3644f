"""Runs the scans of one project within the time that the caller can wait, and tells what is left for later."""

import os
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Self

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.model import Settings
from shellhook.core.paths import is_within
from shellhook.core.writing import Busy, locked
from shellhook.git import blobs
from shellhook.git import running as git
from shellhook.git.folders import is_work_tree_top
from shellhook.system import spellings
from shellhook.undo import workspace
from shellhook.undo.journal_records import Change
from shellhook.undo.node import SMALL, Node
from shellhook.undo.record import dating
from shellhook.undo.record.copying_files import Copier
from shellhook.undo.record.scanning import Scan, Selection, TimeLimits
from shellhook.undo.store import Store
from shellhook.undo.store.checkpoint import TOP, Checkpoint
from shellhook.undo.store.journal import Journal
from shellhook.undo.workspace import Exclusions

# How long a person waits.
_WALKING_SECONDS = 0.028
_COPYING_SECONDS = 0.036
_FIRST_SECONDS = 0.8

_FRESH_NS = 15_000_000_000
_FEW_FOLDERS = 100
_MOST_IN_MEMORY = 3

# A first checkpoint may be cut short, so it begins with the files that git is unlikely to have.
_NOT_IN_GIT_SHARE = 0.8  # of its time and its room
_FEW_TRACKED_FILES = 3000  # so many are soon walked anyway
_MOST_RECENTLY_EDITED = 200

# The checkpoints that were scanned last, by the store's instance and the project's number.
_in_memory: dict[tuple[str, int], Checkpoint] = {}


class TimeBudget(NamedTuple):
    """How long the caller can wait, in seconds."""

    walking: float | None  # for looking through the project; with None, only the paths that the line names are
    copying: float  # for copying what is new in it
    urgent: float  # for the paths that the line names
    first: float = 0  # for walking and copying in a project that has no whole checkpoint yet

    @classmethod
    def of_person(cls, settings: Settings) -> Self:
        return cls(_WALKING_SECONDS, _COPYING_SECONDS, settings["undo.deadline_seconds"], _FIRST_SECONDS)

    @classmethod
    def for_everything(cls, seconds: float) -> Self:
        return cls(seconds, seconds, seconds)


class ProjectScanner:
    """Scans one project for one caller. Its attributes tell how the last scan went."""

    def __init__(self, store: Store, root: str, number: int, is_of_agent: bool) -> None:
        self.root = root
        self.tops = workspace.folders_to_walk(root)
        self.checkpoint = Checkpoint(store, number)
        self.up_to = 0  # the moment up to which changes are to be recorded
        self.is_done = False  # nothing is left to look at or to copy
        self.is_fresh = False  # every folder was looked at moments ago
        self.unkept: dict[str, Node | None] = {}  # the destroyed paths that have no copy
        self.kept_sizes: dict[str, int] = {}  # by content id, for the destroyed files that have one

        self._store = store
        self._journal = Journal(store)
        self._number = number
        self._is_of_agent = is_of_agent

    def lock(self, wait_seconds: float) -> AbstractContextManager[None]:
        return locked(f"{self._store.root}/locks/{self._number}", wait_seconds)

    def scan(self, up_to: int, copier: Copier, budget: TimeBudget, selection: Selection | None = None) -> None:
        """Record what has changed up to a moment. The caller must hold the store's shared lock."""
        selection = selection or Selection()
        self.up_to = up_to
        self.is_done = self.is_fresh = False
        urgent = Deadline(budget.urgent)
        key = (self._store.get_state("instance"), self._number)
        try:
            with self.lock(budget.urgent if selection.urgent else max(budget.copying, budget.first)):
                self.checkpoint = _in_memory.pop(key, self.checkpoint)
                self.checkpoint.store = self._store
                try:
                    self.checkpoint.load()
                    self._scan(copier, budget, selection, urgent)
                except BaseException:
                    self.checkpoint = Checkpoint(self._store, self._number)  # memory no longer matches what is saved
                    raise
                _in_memory[key] = self.checkpoint
                for oldest in list(_in_memory)[:-_MOST_IN_MEMORY]:
                    _in_memory.pop(oldest, None)
        except Busy:
            destroyed = (path for path in selection.destroyed if is_within(path, self.root))
            self.unkept = dict.fromkeys(filter(os.path.lexists, destroyed))

    def _scan(self, copier: Copier, budget: TimeBudget, selection: Selection, urgent: Deadline) -> None:
        checkpoint, notes = self.checkpoint, self.checkpoint.notes
        is_first = not notes.stamp
        has_new_settings = notes.stamp not in ("", copier.exclusions.stamp)
        copying = Deadline(max(budget.first, budget.copying) if is_first else budget.copying)
        line_starts = [line.info.moment for line in self._journal.pending() if self.root in line.info.projects]
        record = partial(self._record, copier=copier, since=notes.scanned, deadline=urgent)

        def run(selection: Selection, since: int, limits: TimeLimits) -> Scan:
            may_stop_early = limits.walking is not None and (budget.walking or 0) < budget.urgent
            scan = Scan(checkpoint, copier, record, selection, line_starts)
            scan.run(self.tops, since, limits, glances=may_stop_early and len(checkpoint.folders) > _FEW_FOLDERS)
            return scan

        self._update_tops(copier.exclusions)
        if not checkpoint.folders and is_work_tree_top(self.root):
            soon = copying.share(_NOT_IN_GIT_SHARE)
            for paths in filter(None, _likely_not_in_git(self.root, soon)):
                most_bytes = int(copier.cap * _NOT_IN_GIT_SHARE) - checkpoint.stored_bytes
                run(Selection(paths, most_bytes=most_bytes), 0, TimeLimits(soon, walking=None, copying=Deadline(0)))
        first_walk_seconds = min(budget.first / 2, copying.left()) if is_first else 0
        walking = None if budget.walking is None else Deadline(max(first_walk_seconds, budget.walking))
        limits = TimeLimits(urgent, walking, copying)
        scan = run(selection, self.up_to, limits)
        self.unkept = scan.copy_queue.unkept
        self.kept_sizes = scan.copy_queue.kept_sizes

        has_new_tops = self._update_tops(copier.exclusions)
        needs_copies = budget.copying >= budget.urgent and self._check_doubted_repositories(urgent)
        if has_new_tops or needs_copies:
            scan = run(Selection(), self.up_to, limits)
        with suppress(OverBudget):
            copier.copies.take_wanted_blobs(copying, min(copier.cap, copier.space_left()))
        if has_new_settings or notes.crowded_out:
            self._store.set_state("upkeep wanted", True)
        self.is_fresh = scan.copy_queue.is_complete and self._was_all_seen_lately()
        has_git_work_left = notes.doubted or self._store.one("SELECT 1 FROM wanted_blobs LIMIT 1")
        self.is_done = scan.is_walked and scan.copy_queue.is_complete and not has_git_work_left

    def _record(self, changes: list[Change], copier: Copier, since: int, deadline: Deadline) -> None:
        def last_seen(path: str) -> Node | None:
            folder, name = os.path.split(path)
            return self.checkpoint.nodes(folder).get(name)

        changes = self._journal.not_yet_recorded(changes, since, scan_of=self._number)
        dating.complete_databases(changes, last_seen, copier, deadline)
        self._journal.add_batch(changes, self.root, self._number, is_scan=True, is_of_agent=self._is_of_agent)

    def _was_all_seen_lately(self) -> bool:
        checkpoint = self.checkpoint
        lately = self._store.now() - _FRESH_NS
        if checkpoint.notes.scanned > lately:
            return True
        return min((checkpoint.seen.get(path, 0) for path in checkpoint.folders if path != TOP), default=0) > lately

    def _update_tops(self, exclusions: Exclusions) -> bool:
        """Also walk the small folders outside that the project links to. Return whether the tops have changed."""
        notes = self.checkpoint.notes
        notes.links = {link: target for link, target in notes.links.items() if spellings.real_path(link) == target}
        tops = workspace.folders_to_walk(self.root)
        linked = {}
        for target in sorted(set(notes.links.values())):
            if any(is_within(target, top) for top in tops):
                continue
            if workspace.may_hold_users_work(target) and not exclusions.why_not_entered(target):
                linked[target] = notes.linked[target] if target in notes.linked else self._is_small(target, exclusions)
                if linked[target]:
                    tops.append(target)
        notes.linked = linked
        has_changed = tops != self.tops
        self.tops = tops
        return has_changed

    def _is_small(self, folder: str, exclusions: Exclusions) -> bool:
        return not is_within(self.root, folder) and workspace.size_if_small(folder, exclusions) is not None

    def _check_doubted_repositories(self, deadline: Deadline) -> bool:
        """Ask again for the contents that were left to repositories which have since moved or lost objects.

        Return whether some files now need a copy of their own.
        """
        checkpoint = self.checkpoint
        lost: dict[str, Node] = {}
        with suppress(OverBudget):
            for git_folder in list(checkpoint.notes.doubted):
                contents = {node.content for _, node in checkpoint.all_nodes() if node.git == git_folder}
                missing = contents - blobs.present_ids(git_folder, contents, deadline) if contents else set()
                if missing:
                    for path, node in checkpoint.all_nodes():
                        if node.git == git_folder and node.content in missing:
                            lost[path] = replace(node, git="", gap="later")
                checkpoint.notes.doubted.remove(git_folder)
                checkpoint.replace_nodes(lost)
        for path in lost:
            checkpoint.seen.pop(os.path.dirname(path), None)
        return bool(lost)


def _likely_not_in_git(top: str, deadline: Deadline) -> Iterator[list[str]]:
    """Yield the paths of a work tree whose content git is unlikely to have, until the time runs out.

    They come in groups, so that one large folder does not keep the others waiting: untracked and ignored files, edited
    files, untracked folders, and ignored folders.
    """

    def listed(*options: str) -> list[str]:
        return [f"{top}/{name}" for name in git.split_names(git.ask(top, ["ls-files", "-z", *options], deadline))]

    with suppress(OverBudget, git.GitError):
        others = listed("--others", "--directory")
        yield [path for path in others if not path.endswith("/")]
        yield _recently_edited(listed(), deadline.share(0.6))
        untracked = set(listed("--others", "--directory", "--exclude-standard"))
        folders = [path for path in others if path.endswith("/")]
        yield [path.removesuffix("/") for path in folders if path in untracked]
        yield [path.removesuffix("/") for path in folders if path not in untracked]


def _recently_edited(tracked: list[str], deadline: Deadline) -> list[str]:
    """Return the newest small files. Times stand in for git's own comparison, which could run a repository's filter."""
    if len(tracked) <= _FEW_TRACKED_FILES:
        return []
    by_time = []
    for path in tracked:
        try:
            status = os.lstat(path)
        except OSError:
            continue
        if status.st_size <= SMALL and stat.S_ISREG(status.st_mode):
            by_time.append((status.st_mtime_ns, path))
        if not deadline.left():
            break
    return [path for _, path in sorted(by_time)[-_MOST_RECENTLY_EDITED:]]
