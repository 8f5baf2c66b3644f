"""Books the changes that a scan finds in one workspace to the entries that were open at the time."""

from __future__ import annotations

import marshal
import os
import time

from shellhook import undo
from shellhook.core.paths import with_parents
from shellhook.undo import git_files, jobs, logs, looking, watch
from shellhook.undo.entry import Entry, new_id
from shellhook.undo.node import SLACK_NS, Node, has_same_content, is_same, tick

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.undo.entry import Versions
    from shellhook.undo.node import Change
    from shellhook.undo.store import Store
    from shellhook.undo.watch import Watch
    from shellhook.undo.workspace import Workspace


class Ledger:
    """Only while holding the workspace's lock."""

    def __init__(self, store: Store, workspace: Workspace) -> None:
        self._store = store
        self._workspace = workspace
        self.watches = watch.read_all(store, workspace.key)

    def book(self, changes: list[Change]) -> None:
        if changes:
            around = {each.around for each in self.watches}  # those lines only hold a host whose call is open
            self._book(changes, sorted(self.watches, key=lambda each: each.author not in around), time.time_ns())

    def release(self, holder: Watch, are_its_own: bool = True) -> None:
        """Book what was held back, now that it is known when the call ran."""
        held, holder.held = holder.held, []
        for change in (change for change in held if holder.names_path(change.path)):
            if not are_its_own or (holder.has_waited and change.time < holder.entry.start):
                holder.before.pop(change.path, None)
                holder.before |= {change.path: change.after} if change.after else {}
        self._book(held, [holder] * are_its_own, holder.entry.start - 1)
        holder.save(self._store)

    def _book(self, changes: list[Change], owners: list[Watch], now: int) -> None:
        told, touched = self._told(self._workspace.key), set()
        between = Entry(new_id(), "other", self._workspace.root, now)
        unowned: list[Change] = []
        for change in changes:
            if any(each.named and each.names_path(change.path) for each in self.watches):
                continue
            owner = next((each for each in reversed(owners) if _could_have_made(each, change)), None)
            if logs.is_only_logging(self._store, change, owner.said if owner else ()):
                continue
            when, identity = told.get(change.path, (-1, None))
            if when > (owner.entry.start if owner else 0) and identity == _identity(change.after):
                continue
            if owner and owner.may_be_waiting:
                owner.held.append(change)
                touched.add(owner)
            elif change.before and not change.after and looking.is_hidden(change.path):
                if owner:  # it is out of sight, which is not gone
                    owner.entry.notes.hidden[change.path] = change.before
                    touched.add(owner)
            elif owner is None:
                unowned.append(change)
                if oldest := between.changes.get(change.path, (change.before, None))[0]:
                    between.changes[change.path] = (oldest, change.after)
            elif change.known_since or change.time >= owner.entry.start:
                _add(owner, change, between)
                touched.add(owner)
        for each in touched:
            each.save(self._store)
        for path in [path for path, versions in between.changes.items() if not _is_worth_keeping(path, versions)]:
            del between.changes[path]
        self._leave_to_inner_workspaces(between)
        self._leave_to_jobs(between, unowned)
        if between.changes:
            between.end = between.start
            between.save(self._store)

    def _leave_to_inner_workspaces(self, between: Entry) -> None:
        """A repository below this folder has its own checkpoint, which books what happens there."""
        known = set(self._store.names("workspaces")) if between.changes else set()
        above = {folder for path in between.changes for folder in with_parents(os.path.dirname(path))}
        below = (folder for folder in above if len(folder) > len(self._workspace.root))
        inner = tuple(folder + "/" for folder in below if undo.key(folder) in known and os.path.isdir(folder + "/.git"))
        for path in [path for path in between.changes if path.startswith(inner)]:
            del between.changes[path]

    def _leave_to_jobs(self, between: Entry, unowned: list[Change]) -> None:
        """The newest job is the likeliest to have done it."""
        if listener := next((each for each in reversed(self.watches) if each.listens_until), None):
            meanwhile = (change for change in unowned if change.time < listener.listens_until)
            changes = {
                change.path: (change.before, change.after)
                for change in meanwhile
                if change.path in between.changes or not change.before
            }
            for path in jobs.claim(self._store, listener, changes):
                del between.changes[path]

    def _told(self, key: str) -> dict[str, tuple[int, tuple[int, ...] | None]]:
        try:
            told: dict[str, tuple[int, tuple[int, ...] | None]] = marshal.loads(self._store.read(_told_name(key)))
        except (EOFError, ValueError, TypeError):
            return {}
        return told

    def note_own(self, changes: dict[str, Versions]) -> None:
        """Say that an entry has booked these by itself, so that no workspace's next scan books them again."""
        known = set(self._store.names("workspaces")) if changes else set()
        above = {folder for holder in set(map(os.path.dirname, changes)) for folder in with_parents(holder)}
        own = {path: (time.time_ns(), _identity(after)) for path, (_, after) in changes.items()}
        for key in known.intersection(map(undo.key, above)):
            self._store.write(_told_name(key), marshal.dumps(self._told(key) | own, 4))

    def forget_own(self) -> None:
        """After a scan of the whole."""
        self._store.remove(_told_name(self._workspace.key))


def _told_name(key: str) -> str:
    return f"workspaces/{key}.told"


def _identity(node: Node | None) -> tuple[int, ...] | None:
    if node is None:
        return None
    return (node.inode, node.mode) if node.is_folder else (*node.identity, node.mode)


def _could_have_made(watch: Watch, change: Change) -> bool:
    entry = watch.entry
    is_earlier = (watch.is_early or watch.has_waited) and change.time < entry.start - tick(change.time)
    is_later = _may_be_later(watch, change) and (change.after is not None or _went_later(watch, change))
    return entry.is_walked and not (is_earlier or is_later or watch.was_refused)


def _may_be_later(watch: Watch, change: Change) -> bool:
    return 0 < watch.entry.end < change.time - SLACK_NS


def _went_later(watch: Watch, change: Change) -> bool:
    """A folder's time says when a name went only if no other came or went since the line's end."""
    if "end unseen" in watch.entry.marks:
        return True
    is_its_aim = watch.may_go_on or watch.jobs or not watch.is_unsaid(change.path)
    return change.folder_busy - SLACK_NS <= watch.entry.end and not is_its_aim


def _add(watch: Watch, change: Change, between: Entry) -> None:
    entry, before = watch.entry, change.before
    was_closed = change.known_since == 0 and not watch.is_early  # the line has opened its folder
    if change.after and (was_closed or (watch.is_early and 0 <= change.known_since < entry.start - SLACK_NS)):
        if change.after.is_folder or (was_closed and change.after.modified < entry.start - SLACK_NS):
            return
        before = Node(change.after.fields())  # it is not known to be new, and what it held is not known either
        before.inode, before.mark, before.content, before.git = 0, 0, "", ""
        before.gap = "unreadable" if was_closed else "later"
    if _may_be_later(watch, change) and watch.is_unsaid(change.path) and entry.actor == "agent":
        entry.mark("maybe later")
    if earlier := entry.changes.get(change.path):
        if is_same(earlier[1], before) or is_same(earlier[1], change.after):
            before = earlier[0]
        else:  # somebody else has been at it meanwhile, and undoing this entry should not take their work back
            between.changes[change.path] = earlier
    entry.changes[change.path] = (before, change.after)


def _is_worth_keeping(path: str, versions: Versions) -> bool:
    """Of what happens between entries."""
    part = git_files.part_of(path)
    return versions[0] is not None and (part is None or (versions[1] is None and part != "note"))


def tidy(store: Store, ended: Watch) -> None:
    """Drop from an entry that has ended what is no change, or must never be taken back."""
    changes = ended.entry.changes
    new_git_folders = {path for path, (before, _) in changes.items() if before is None and path.endswith("/.git")}
    for path, (before, after) in list(changes.items()):
        part = git_files.part_of(path)
        is_cut_log = "/logs/" in path and before and after and after.size < before.size
        has_new_mode = before and after and has_same_content(before, after)
        is_passing = part in ("object", "note") and after and not (is_cut_log or has_new_mode)
        is_passing = is_passing or (part and path.endswith(".lock"))
        if is_same(before, after) or (is_passing and git_files.split(path)[0] not in new_git_folders):
            del changes[path]
    for path in [path for path in changes if git_files.part_of(path) == "index"]:
        if git_files.stages_the_same(store, path, *changes[path]):
            del changes[path]
    if all(
        before is None and after and after.gap == "rebuildable" and "cache" in os.path.basename(path)
        for path, (before, after) in changes.items()
    ):
        changes.clear()  # as after running the tests
    ended.entry.notes.foreseen &= changes.keys()
