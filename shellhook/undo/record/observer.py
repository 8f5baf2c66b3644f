"""Looks through one project, within the time that the caller can wait, and goes on later with the rest."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.model import Settings
from shellhook.core.paths import is_within
from shellhook.core.writing import Busy, locked
from shellhook.git import blobs
from shellhook.system import spellings
from shellhook.undo import workspace as workspaces
from shellhook.undo.facts import Change
from shellhook.undo.node import Node
from shellhook.undo.record import findings, unsaved
from shellhook.undo.record.keeping import Keeper
from shellhook.undo.record.scanning import Scan, Selection, TimeLimits
from shellhook.undo.store import Store
from shellhook.undo.store.checkpoint import Checkpoint
from shellhook.undo.store.journal import Journal
from shellhook.undo.workspace import Workspace

_ALWAYS_LOOKED_AT = 3000  # names, however slow the machine is at the moment
_FRESH_NS = 15_000_000_000
_FEW_FOLDERS = 100
_MOST_WARM = 3
_UNSAVED_SHARE = 0.8  # of the time and the room for a first checkpoint
_WALKING_SECONDS, _COPYING_SECONDS, _FIRST_SECONDS = 0.028, 0.036, 0.8
_warm: dict[tuple[str, int], Checkpoint] = {}


@dataclass
class TimeBudget:
    """How long the caller can wait, in seconds."""

    walking: float  # for looking through the project
    copying: float  # for copying what is new in it
    latest: float  # for the paths that the line names
    first: float = 0  # for the first two, in a project that has no whole checkpoint yet

    @classmethod
    def of_person(cls, settings: Settings) -> TimeBudget:
        return cls(_WALKING_SECONDS, _COPYING_SECONDS, settings["undo.deadline_seconds"], _FIRST_SECONDS)

    @classmethod
    def whole(cls, seconds: float) -> TimeBudget:
        return cls(seconds, seconds, seconds)


class Observer:
    def __init__(self, store: Store, root: str, number: int, is_of_agent: bool) -> None:
        self.root, self.number = root, number
        self._store, self._journal, self._is_of_agent = store, Journal(store), is_of_agent
        self.since = 0
        self.tops = Workspace(root, is_project=True).tops()
        self.checkpoint = Checkpoint(store, number)
        self.is_done = False  # nothing is left to look at or to copy
        self.is_fresh = False  # every folder was looked at moments ago
        self.unkept: dict[str, Node | None] = {}  # the destroyed paths that have no copy
        self.kept: dict[str, int] = {}  # the sizes of the others' contents, by id

    def lock(self, seconds: float) -> AbstractContextManager[None]:
        return locked(f"{self._store.root}/locks/{self.number}", seconds)

    def scan(self, since: int, keeper: Keeper, budget: TimeBudget, selection: Selection | None = None) -> None:
        """Record what has changed up to the moment `since`. Only while the store is `in_use`."""
        selection = selection or Selection()
        self.since, self.is_done, self.is_fresh = since, False, False
        latest = Deadline(budget.latest)
        key = (self._store.setting("instance"), self.number)
        try:
            with self.lock(budget.latest if selection.urgent else max(budget.copying, budget.first)):
                self.checkpoint = _warm.pop(key, self.checkpoint)
                self.checkpoint.store = self._store
                try:
                    self._scan(self.checkpoint.load(), keeper, budget, selection, latest)
                except BaseException:
                    self.checkpoint = Checkpoint(self._store, self.number)  # memory no longer tells what is saved
                    raise
                _warm[key] = self.checkpoint
                for old in list(_warm)[:-_MOST_WARM]:
                    _warm.pop(old, None)
        except Busy:
            self.unkept = dict.fromkeys(
                path for path in selection.destroyed if is_within(path, self.root) and os.path.lexists(path)
            )

    def _scan(
        self, checkpoint: Checkpoint, keeper: Keeper, budget: TimeBudget, selection: Selection, latest: Deadline
    ) -> None:
        is_first = not checkpoint.notes.stamp
        copying = Deadline(max(budget.first if is_first else 0, budget.copying))
        begins = [line.began.moment for line in self._journal.pending() if self.root in line.began.projects]

        def record(changes: list[Change]) -> None:
            changes = self._journal.news_among(changes, recorded_up_to, self.number)
            findings.join_databases(
                changes,
                lambda path: checkpoint.nodes(os.path.dirname(path)).get(os.path.basename(path)),
                keeper,
                latest,
            )
            self._journal.add_batch(changes, self.root, self.number, is_scan=True, is_of_agent=self._is_of_agent)

        def run(selection: Selection, since: int, limits: TimeLimits | None = None) -> Scan:
            scan = Scan(checkpoint, keeper, record, selection, begins)
            glances = limits is None and budget.walking < budget.latest and len(checkpoint.folders) > _FEW_FOLDERS
            scan.run(
                self.tops,
                since,
                limits or TimeLimits(_lateness(scan, keeper, walking, latest), copying, latest),
                glances,
            )
            return scan

        recorded_up_to, has_new_settings = (
            checkpoint.notes.scanned,
            checkpoint.notes.stamp not in ("", keeper.rules.stamp),
        )
        self._follow_links(checkpoint, keeper)
        if not checkpoint.folders and Workspace(self.root, is_project=True).is_repository:
            soon = copying.share(_UNSAVED_SHARE)
            for paths in filter(None, unsaved.in_turn(self.root, soon)):
                run(
                    Selection(paths, room=int(keeper.room * _UNSAVED_SHARE) - checkpoint.held),
                    0,
                    TimeLimits(lambda: True, Deadline(0), soon),
                )
        walking = Deadline(max(min(budget.first / 2, copying.left()) if is_first else 0, budget.walking))
        scan = run(selection, self.since)
        self.unkept, self.kept = scan.unkept, scan.kept
        can_wait = budget.copying >= budget.latest
        if self._follow_links(checkpoint, keeper) | (can_wait and self._ask_git_again(checkpoint, latest)):
            scan = run(Selection(), self.since)
        with suppress(OverBudget):
            keeper.copies.take_wanted_blobs(copying, min(keeper.room, keeper.space))
        if has_new_settings or checkpoint.notes.crowded_out:
            self._store.remember("upkeep wanted", True)
        oldest = min((checkpoint.seen.get(path, 0) for path in checkpoint.folders if path), default=0)
        self.is_fresh = scan.is_kept and self._store.now() - max(oldest, checkpoint.notes.scanned) < _FRESH_NS
        has_more = checkpoint.notes.doubted or self._store.one("SELECT 1 FROM wanted_blobs LIMIT 1")
        self.is_done = scan.is_walked and scan.is_kept and not has_more

    def _follow_links(self, checkpoint: Checkpoint, keeper: Keeper) -> bool:
        """Take in the small folders outside that the project links to. Returns whether the folders to walk changed."""
        notes = checkpoint.notes
        notes.links = {link: target for link, target in notes.links.items() if spellings.real_path(link) == target}
        tops, linked = Workspace(self.root, is_project=True).tops(), {}
        for target in sorted(set(notes.links.values())):
            is_apart = not any(is_within(target, top) for top in tops)
            if (
                is_apart
                and workspaces.is_users_own(target)
                and not keeper.rules.why_not_entered(target, is_mount=False)
            ):
                is_small = notes.linked.get(target)
                if is_small is None:
                    is_small = (
                        not is_within(self.root, target) and workspaces.size_if_small(target, keeper.rules) is not None
                    )
                linked[target] = is_small
                tops += [target] if is_small else []
        has_changed, self.tops, notes.linked = tops != self.tops, tops, linked
        return has_changed

    def _ask_git_again(self, checkpoint: Checkpoint, deadline: Deadline) -> bool:
        """After a repository has moved or lost objects. Returns whether some files now need a copy of their own."""
        lost: dict[str, Node] = {}
        with suppress(OverBudget):
            for git_folder in list(checkpoint.notes.doubted):
                contents = {node.content for _, node in checkpoint.all_nodes() if node.git == git_folder}
                if missing := contents and contents - blobs.present(git_folder, contents, deadline):
                    nodes = ((path, node) for path, node in checkpoint.all_nodes() if node.git == git_folder)
                    lost |= {
                        path: replace(node, git="", gap="later") for path, node in nodes if node.content in missing
                    }
                checkpoint.notes.doubted.remove(git_folder)
                checkpoint.replace_nodes(lost)
        for path in lost:
            checkpoint.seen.pop(os.path.dirname(path), None)
        return bool(lost)


def _lateness(scan: Scan, keeper: Keeper, walking: Deadline, latest: Deadline) -> Callable[[], bool]:
    def is_late() -> bool:
        is_due = scan.looked_at > _ALWAYS_LOOKED_AT and not walking.left()
        return is_due or not latest.left() or bool(keeper.is_interrupted and keeper.is_interrupted())

    return is_late
