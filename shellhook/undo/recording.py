"""Opens an entry before a line runs, and ends it afterwards. What changed in between is its record."""

from __future__ import annotations

import os
import time

from shellhook.core.deadline import Deadline
from shellhook.undo import databases, git_files, jobs, ledger, looking
from shellhook.undo import watch as watches
from shellhook.undo.keeping import Keeper
from shellhook.undo.ledger import Ledger
from shellhook.undo.node import SLACK_NS, Change, is_same
from shellhook.undo.store import Busy, Lock
from shellhook.undo.workspace import Rules, Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

    from shellhook.core.model import Settings
    from shellhook.git.unchanged import Unchanged
    from shellhook.undo import Caller
    from shellhook.undo.checkpoint import Checkpoint
    from shellhook.undo.scanning import Scan
    from shellhook.undo.store import Store
    from shellhook.undo.watch import Watch

_LONG_NS = 60_000_000_000
_ALWAYS_LOOKED_AT = 3000  # names, however slow the machine is at the moment
_FRESH_NS = 15_000_000_000
_FEW_FOLDERS = 100
_MOST_WARM = 3
_UNWATCHED_SECONDS = 120
_WALKING_SECONDS, _COPYING_SECONDS, _FIRST_SECONDS = 0.028, 0.036, 0.8
_UNSAVED_SHARE = 0.8
_warm: dict[str, tuple[Checkpoint, dict[str, Unchanged | None]]] = {}


class Patience:
    """How long the caller can wait, in seconds."""

    progress: Callable[[str], None] | None = None
    is_interrupted: Callable[[], bool] | None = None

    def __init__(self, walking: float, copying: float, latest: float, first: float = 0) -> None:
        self.walking = walking  # for looking through the workspace
        self.copying = copying  # for copying what is new in it
        self.latest = latest  # for the paths that the line names
        self.first = first  # for both, in a workspace that has no whole checkpoint yet

    @classmethod
    def of(cls, caller: Caller, settings: Settings, is_promised: bool = False) -> Patience:
        """A person who has been promised an undo waits for it."""
        patience = cls.whole(settings)
        if caller.is_waiting and not is_promised:
            patience = cls(_WALKING_SECONDS, _COPYING_SECONDS, patience.latest, _FIRST_SECONDS)
        patience.progress = caller.progress
        return patience

    @classmethod
    def whole(cls, settings: Settings) -> Patience:
        seconds = settings["undo.deadline_seconds"]
        return cls(seconds, seconds, seconds)


class Recorder:
    """For one call in one workspace."""

    def __init__(self, store: Store, workspace: Workspace, settings: Settings, patience: Patience) -> None:
        self.store = store
        self.workspace = workspace
        self.keeper = Keeper(store, settings, Rules(settings))
        self.keeper.progress, self.keeper.is_interrupted = patience.progress, patience.is_interrupted
        self._patience = patience
        self._latest = Deadline(patience.latest)
        self.ended: list[Watch] = []  # by this call
        self._since, self._walks = time.time_ns(), False
        self._ends: Callable[[Watch], bool] = lambda _: False  # what a busy lock kept `end` from doing
        self._checkpoint: Checkpoint | None = None  # once it has been scanned
        self._is_fresh = False  # every folder was looked at moments ago
        self.is_done = False  # nothing is left for a later call to look at or to copy

    def begin(self, watch: Watch, wanted: Collection[str] = (), since: int = 0) -> None:
        """Bring the checkpoint up to date, and open the entry. What this process has seen `since` then counts."""
        entry = watch.entry
        self._walks = entry.is_walked
        with self.store.in_use(self._latest.left()):
            watch.before = looking.look(watch.named, self.keeper.rules, self._latest)
            looking.keep(watch.before, {}, self.keeper, self._latest)
            try:
                with self._lock(self._latest.left() if wanted else max(self._patience.copying, self._patience.first)):
                    book = Ledger(self.store, self.workspace)
                    self._advance(book, since or time.time_ns(), wanted, walks=entry.is_walked)
                    for other in book.watches:
                        if entry.is_walked and _runs_alongside(other, watch):
                            entry.mark("overlapped")
                            other.entry.mark("overlapped")
                            other.save(self.store)
                    self._open(watch)
            except Busy:
                self._open(watch)

    def _open(self, watch: Watch) -> None:
        watch.is_early = watch.entry.is_walked and not self.is_done
        if watch.is_early and not self._is_fresh:
            watch.entry.mark("hurried")
        watch.entry.start = time.time_ns()
        watch.save(self.store)

    def end(self, ends: Callable[[Watch], bool], since: int = 0, walks: bool = False) -> None:
        """End the open entries for which `ends` sets an end. With `since`, go on with what an earlier call left."""
        self._walks = self._walks or walks
        try:
            with self.store.in_use(self._patience.copying), self._lock(self._patience.copying):
                book = Ledger(self.store, self.workspace)
                for watch in book.watches:
                    if not watch.entry.end and ends(watch):
                        watch.save(self.store)
                self._advance(book, since or time.time_ns(), (), walks)
        except Busy:
            self._ends, self._walks = ends, self._walks or self.workspace.is_walked

    def look_again(self, name: str, starts_now: bool) -> None:
        """For the open entry of that name, whose call may not have begun yet."""
        with self.store.in_use(self._latest.left()), self._lock(self._latest.left()):
            book = Ledger(self.store, self.workspace)
            for watch in [each for each in book.watches if each.name == name and not each.entry.end]:
                self._advance(book, time.time_ns(), (), walks=watch.entry.is_walked)
                if changes := self._changes_to_named(watch):
                    watch.held += changes
                    watch.save(self.store)
                if starts_now:
                    watch.entry.start = time.time_ns()
                    book.release(watch, are_its_own=False)

    def _changes_to_named(self, watch: Watch) -> list[Change]:
        """Each with the time at which it was seen."""
        latest = watch.before | {change.path: change.after for change in watch.held if watch.names_path(change.path)}
        known = {path: node for path, node in latest.items() if node}
        now = looking.look(watch.named, self.keeper.rules, self._latest)
        looking.keep(now, known, self.keeper, self._latest)
        versions = ((path, known.get(path), now.get(path)) for path in known.keys() | now.keys())
        return [Change(path, old, new, time.time_ns()) for path, old, new in versions if not is_same(old, new)]

    def go_on(self, is_interrupted: Callable[[], bool]) -> None:
        """Do what is left, while nobody waits."""
        self._patience = Patience(_UNWATCHED_SECONDS, _UNWATCHED_SECONDS, _UNWATCHED_SECONDS)
        self._patience.is_interrupted = self.keeper.is_interrupted = is_interrupted
        self._latest, self.keeper.progress, self.ended = Deadline(_UNWATCHED_SECONDS), None, []
        self.end(self._ends, self._since, self._walks)

    def start_anew(self) -> None:
        """The next `go_on` looks at every folder again."""
        self._since, self._walks = time.time_ns(), True

    def _lock(self, seconds: float) -> Lock:
        return Lock(f"{self.store.root}/workspaces/{self.workspace.key}.lock", seconds)

    def _advance(self, book: Ledger, since: int, wanted: Collection[str], walks: bool) -> None:
        over = [watch for watch in book.watches if watch.entry.end]
        scan, self.is_done = None, True
        for watch in [each for each in over if each.held]:
            book.release(watch)
        if walks or any(watch.needs_walk for watch in over):
            self._walks = True
            scan = self._scan(book, max(since, *(watch.entry.end for watch in over), 0), wanted)
        for watch in over:
            if scan is None or scan.is_walked or not watch.needs_walk:
                self._close(watch, book)
            elif scan.has_all_names:  # so a loss can be told at once, and only once
                self.ended.append(watch.copy())
                watch.untold = []
                watch.said = [*watch.said, *(path for path, (_, after) in watch.entry.changes.items() if not after)]
                watch.save(self.store)

    def _scan(self, book: Ledger, since: int, wanted: Collection[str]) -> Scan:
        from shellhook.undo.checkpoint import Checkpoint
        from shellhook.undo.scanning import Scan

        name, patience = f"{self.store.root} {self.workspace.key}", self._patience
        warm = _warm.pop(name) if name in _warm else (Checkpoint(self.store, self.workspace.key), {})
        checkpoint, unchanged = _warm[name] = warm
        self._checkpoint = checkpoint
        for old in list(_warm)[:-_MOST_WARM]:
            del _warm[old]
        first = patience.first if not checkpoint.load().stamp else 0
        copying = Deadline(max(first, patience.copying))
        if first and self.workspace.is_repository and not any(watch.entry.end for watch in book.watches):
            self._keep_unsaved(checkpoint, book, copying.share(_UNSAVED_SHARE))
            first = min(first, 2 * copying.left())
        self.keeper.unchanged = unchanged
        scan, walking = Scan(checkpoint, self.keeper, book.book, wanted), Deadline(max(first / 2, patience.walking))

        glances = patience.walking < patience.latest and len(checkpoint.folders) > _FEW_FOLDERS

        def is_late() -> bool:
            is_due = scan.looked_at > _ALWAYS_LOOKED_AT and not walking.left()
            return is_due or not self._latest.left() or bool(patience.is_interrupted and patience.is_interrupted())

        scan.run(self.workspace.tops(), since, is_late, copying, self._latest, glances)
        oldest = min((checkpoint.seen.get(path, 0) for path in checkpoint.folders if path), default=0)
        self._is_fresh = scan.is_kept and time.time_ns() - oldest < _FRESH_NS
        self.is_done = scan.is_walked and scan.is_kept
        for top in [top for top, known in unchanged.items() if self.is_done or known is None]:
            del unchanged[top]
        if scan.is_walked:
            book.forget_own()
        return scan

    def _keep_unsaved(self, checkpoint: Checkpoint, book: Ledger, deadline: Deadline) -> None:
        from shellhook.undo import unsaved
        from shellhook.undo.scanning import Scan

        self.keeper.unchanged = {self.workspace.root: None}  # there is no need to ask git about these
        for paths in filter(None, unsaved.in_turn(self.workspace.root, deadline)):
            scan = Scan(checkpoint, self.keeper, book.book, paths)
            scan.run(self.workspace.tops(), 0, lambda: True, Deadline(0), deadline, glances=False)

    def _close(self, watch: Watch, book: Ledger) -> None:
        entry = watch.entry
        after = looking.look(watch.named, self.keeper.rules, self._latest)
        looking.keep(after, watch.before, self.keeper, self._latest)
        own = {path: (watch.before.get(path), after.get(path)) for path in watch.before.keys() | after.keys()}
        hidden = {path: old for path, (old, now) in own.items() if old and not now and looking.is_hidden(path)}
        entry.notes.hidden |= hidden
        unlisted = tuple(
            path + "/"
            for nodes in (watch.before, after)
            for path, node in nodes.items()
            if node.is_folder and node.gap in ("too many", "unreadable")
        )
        own = {path: versions for path, versions in own.items() if not (path in hidden or path.startswith(unlisted))}
        if entry.actor == "agent":
            own = {
                path: (before, now)
                for path, (before, now) in own.items()
                if not (watch.was_refused or (now and before and entry.end + SLACK_NS < now.modified <= time.time_ns()))
            }
        entry.changes.update(own)
        self._add_new_work_trees(watch)
        ledger.tidy(self.store, watch)
        self._add_rest_of_databases(watch)
        book.note_own({path: versions for path, versions in own.items() if path in entry.changes})
        if entry.is_walked and entry.end - entry.start > _LONG_NS and "end unseen" not in entry.marks:
            entry.mark("long")
        if entry.changes or entry.did_more or entry.reverts:
            entry.save(self.store)
        if watch.jobs:
            jobs.listener_after(watch).save(self.store)
        self.store.remove(watch.name)
        book.watches.remove(watch)
        self.ended.append(watch)

    def _add_rest_of_databases(self, watch: Watch) -> None:
        """A database's file can only go back beside the others as they were, also those that the line left alone."""
        entry = watch.entry
        for path in databases.rest_of(entry.changes):
            node, (folder, name) = looking.node_at(path), os.path.split(path)
            if node and node.modified <= entry.end + SLACK_NS:
                known = watch.before.get(path) or (self._checkpoint and self._checkpoint.nodes(folder).get(name))
                looking.keep({path: node}, {path: known} if known else {}, self.keeper, self._latest)
                entry.changes[path] = (node, node)

    def _add_new_work_trees(self, watch: Watch) -> None:
        """One that was made outside the workspace is found through git's record of it."""
        entry = watch.entry
        made = [path for path, (before, _) in entry.changes.items() if not before and git_files.is_of_a_work_tree(path)]
        tops = {top: True for top in map(git_files.linked_work_tree, made) if top and top not in entry.changes}
        if not tops:
            return
        found = looking.look(tops, self.keeper.rules, self._latest).items()
        new = {path: node for path, node in found if entry.start - SLACK_NS <= node.modified <= entry.end + SLACK_NS}
        looking.keep(new, {}, self.keeper, Deadline(max(self._patience.copying, self._patience.first)))
        entry.changes.update({path: (None, node) for path, node in new.items() if path not in entry.changes})


def _runs_alongside(watch: Watch, new: Watch) -> bool:
    """Not an agent and the line that its host runs in, nor a long-running server, whose entry says so itself."""
    is_around = bool(new.around and watch.author == new.around) or bool(watch.around and new.author == watch.around)
    is_server = time.time_ns() - watch.entry.start > _LONG_NS
    return watch.entry.is_walked and not (watch.entry.end or is_around or is_server)


def end_where(store: Store, settings: Settings, patience: Patience, ends: Callable[[Watch], bool]) -> list[Recorder]:
    """End entries in whichever workspaces have one that `ends` chooses, or that has ended and is not yet recorded."""
    due = {watch.entry.root: watch.needs_walk for watch in watches.read_all(store) if watch.entry.end or ends(watch)}
    recorders = [Recorder(store, Workspace(root, is_walked), settings, patience) for root, is_walked in due.items()]
    for recorder in recorders:
        recorder.end(ends)
    return recorders
