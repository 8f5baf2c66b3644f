"""Brings a checkpoint up to date, and records what had changed. It can stop after any folder, and go on later."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from shellhook.core.deadline import Deadline
from shellhook.core.paths import is_within, with_parents
from shellhook.system.files import is_in_the_cloud
from shellhook.system.spellings import is_respelt, real_path
from shellhook.undo import git_files
from shellhook.undo.facts import Change, Trait
from shellhook.undo.git_files import Part
from shellhook.undo.node import SMALL, TICK_NS, Node, is_same, mark, settled_mark
from shellhook.undo.record import findings
from shellhook.undo.record.findings import Dating
from shellhook.undo.record.keeping import BULK_SHARE, Keeper, Pending
from shellhook.undo.record.snapshots import has_same_bytes
from shellhook.undo.store.checkpoint import RETRIED, TOP, Checkpoint, Folder
from shellhook.undo.workspace import is_placeholder

MOST_NAMES = 300_000
_MOST_LINKS = 20
_GLANCING_SHARE = 0.7
_ROUND = 5000  # files that are held in memory before they are kept and saved
# A large file that keeps changing, such as a live log, is copied only once it has been quiet.
_BUSY_BYTES, _BUSY_NS = 64_000_000, 60_000_000_000
_OPEN_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_LISTED = -1


@dataclass
class Selection:
    """What the line that is about to run needs of the checkpoint. Each path stands for all that is below it too."""

    urgent: Collection[str] = ()  # looked at first, and until the last deadline
    destroyed: Collection[str] = ()  # read and hashed, whatever their times say
    room: int | None = None  # for their copies, if that is less than a line may take


@dataclass
class TimeLimits:
    is_late: Callable[[], bool]  # for looking at the other folders
    copying: Deadline  # for their files
    latest: Deadline  # for the selection


@dataclass
class _Visit:
    """One close look at a folder."""

    status: os.stat_result | None  # None for TOP
    came: int  # _LISTED, or else `Folder.changed` of one that is listed only now
    since: int  # the moment of the look before
    git_folder: str


class Scan:
    """`record` is given each round's changes, inside the transaction that saves them into the checkpoint.

    `begins` are the moments at which the lines that may still be running began.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        keeper: Keeper,
        record: Callable[[list[Change]], None],
        selection: Selection,
        begins: Sequence[int],
    ) -> None:
        self._checkpoint, self._keeper, self._record = checkpoint, keeper, record
        self._dating = Dating(checkpoint.store, checkpoint.notes.skew)
        self._begins = [moment - self._dating.skew for moment in begins]
        self._wanted, self._destroyed = set(selection.urgent), set(selection.destroyed)
        self._leading = {folder for path in self._wanted for folder in with_parents(path)} | {TOP}
        self._is_anew = checkpoint.notes.stamp != keeper.rules.stamp
        self._held = checkpoint.held
        self._wanted_room = keeper.room if selection.room is None else selection.room
        self._names = sum(folder.names.count("\0") + 1 for folder in checkpoint.folders.values())
        self._tops: list[str] = []
        self._urgent: list[str] = []
        self._queue: list[str] = []
        self._open: dict[str, tuple[int, dict[str, Node], int]] = {}  # folders that are looked at and not saved yet
        self._others: dict[str, Folder | None] = {}
        self._changes: list[Change] = []
        self._pending: list[Pending] = []
        self._fresh: set[str] = set()  # the pending files that have changed since their folder was first listed
        self._discovered: set[str] = set()  # the folders that this scan has found to be new
        self._gone: dict[int, Node] = {}  # by inode
        self._earlier: dict[str, Node] = {}  # files that are copied again, and seem to be as they were
        self._new_git_folders: dict[str, tuple[int, int] | None] = {}  # -> when it came, unless it was always there
        self.is_walked = False  # every folder was looked at
        self.is_kept = True  # and no copy is left for later
        self.unkept: dict[str, Node | None] = {}  # of the destroyed paths
        self.kept: dict[str, int] = {}  # the sizes of their contents, by id
        self.looked_at = 0

    def run(self, tops: list[str], since: int, limits: TimeLimits, glances: bool = False) -> None:
        """Look at each folder that this process has not seen `since` then, those that changed last first.

        `glances` puts those before them whose names have changed, for a scan that may not get to the end.
        """
        folders, seen, notes = self._checkpoint.folders, self._checkpoint.seen, self._checkpoint.notes
        due = [path for path in folders if path != TOP and (seen.get(path, -1) < since or self._is_urgent(path))]
        due.sort(key=lambda path: (folders[path].changed, -len(path)))
        moved = _with_other_names(reversed(due), folders, limits.copying.share(_GLANCING_SHARE)) if glances else None
        for path in sorted(due, key=moved.__contains__) if moved else due:
            self._enqueue(path)
        self._tops = tops
        self._look_closely(TOP, [top[1:] for top in tops], None, notes.scanned)
        while (self._urgent and limits.latest.left()) or (self._queue and not limits.is_late()):
            self._look((self._urgent or self._queue).pop())
            if len(self._pending) >= _ROUND:
                self._flush(limits, is_last=False)
        self.is_walked = not (self._urgent or self._queue)
        self.unkept |= dict.fromkeys(filter(self._is_destroyed, self._urgent))
        if self.is_walked:
            notes.stamp, notes.scanned, notes.skew = (
                self._keeper.rules.stamp,
                max(notes.scanned, since),
                self._dating.skew,
            )
        self._flush(limits, is_last=True)

    def _is_wanted(self, path: str) -> bool:
        return bool(self._wanted) and not self._wanted.isdisjoint(with_parents(path))

    def _is_destroyed(self, path: str) -> bool:
        return bool(self._destroyed) and not self._destroyed.isdisjoint(with_parents(path))

    def _is_urgent(self, path: str) -> bool:
        return bool(self._wanted) and (path in self._leading or self._is_wanted(path))

    def _enqueue(self, path: str) -> None:
        (self._urgent if self._is_urgent(path) else self._queue).append(path)

    def _folder(self, path: str) -> Folder | None:
        return self._others[path] if path in self._others else self._checkpoint.folders.get(path)

    def _look(self, path: str) -> None:
        folder, checkpoint = self._folder(path), self._checkpoint
        if folder is None or path in self._open:
            return
        since = max(checkpoint.seen.get(path, 0), checkpoint.notes.scanned)
        checkpoint.seen[path] = self._dating.now()
        if is_in_the_cloud(path):
            return
        try:
            descriptor = os.open(path, _OPEN_FOLDER)
        except OSError:
            return  # the folder above tells what became of it
        try:
            status = os.fstat(descriptor)
            has_same_names = mark(status) == folder.mark
            names = (folder.names.split("\0") if folder.names else []) if has_same_names else os.listdir(descriptor)
            self.looked_at += len(names) + 1
            self._keeper.report(len(names))
            may_pass = has_same_names and folder.digest and not (self._is_anew or self._needs_close_look(path, folder))
            if may_pass and (self._holds_loose_objects(path) or _digest(names, descriptor) == folder.digest):
                return
            if os.path.realpath(path) == path and not (folder.nodes and self._is_respelt(path)):
                self._look_closely(path, names, status, since)
        except OSError:
            pass
        finally:
            os.close(descriptor)

    def _is_respelt(self, path: str) -> bool:
        """Then it has been renamed, though it still opens, and the folder above tells of that."""
        folders = self._checkpoint.folders
        return any(is_respelt(each) for each in with_parents(path) if os.path.dirname(each) in folders)

    def _needs_close_look(self, path: str, folder: Folder) -> bool:
        """The gaps are sought in the packed nodes, since unpacking them all would take longer than the scan."""
        if not self._is_urgent(path):
            return False
        return (
            path in self._leading
            or self._is_destroyed(path)
            or b"too large" in folder.nodes
            or b"too many" in folder.nodes
        )

    def _holds_loose_objects(self, path: str) -> bool:
        return path[:-2].endswith("/objects/") and path[: -len("/objects/xx")] in self._checkpoint.git_folders

    def _look_closely(self, path: str, names: list[str], status: os.stat_result | None, since: int) -> None:
        checkpoint, folder = self._checkpoint, self._folder(path) or Folder.unlisted(0)
        came = _LISTED if folder.nodes else folder.changed
        if status and path not in checkpoint.git_folders and git_files.is_git_folder(path, names):
            checkpoint.git_folders.add(path)
            birth = self._dating.change(path, None, None, since, status.st_ctime_ns, is_exact=False)
            was_there = not came or (came == _LISTED and "HEAD" in folder.names.split("\0"))
            self._new_git_folders[path] = None if was_there else (birth.earliest, birth.latest)
        visit = _Visit(status, came, since, git_files.folder_around(path, checkpoint.git_folders))
        old, new, count = folder.unpack(), {}, len(self._changes)
        has_arrivals = False
        for name in names:
            child = f"{path}/{name}"
            try:
                found = os.lstat(child)
            except (FileNotFoundError, NotADirectoryError):
                continue
            if not stat.S_ISDIR(found.st_mode) and (
                self._keeper.rules.is_ignored(child) or stat.S_ISSOCK(found.st_mode) or is_placeholder(child, found)
            ):
                continue
            before = old.pop(name, None)
            has_arrivals |= before is None or before.inode != found.st_ino
            node = new[name] = self._node(child, found, before, visit)
            if node is not before:
                self._note_change(child, before, node, found, visit)
        for name, before in old.items():
            if status is None and os.path.lexists("/" + name):
                self._forget_below("/" + name)  # it is no longer part of this workspace
            else:
                traits = Trait.ALONE if status and len(old) == 1 and not has_arrivals else 0
                self._note_gone(f"{path}/{name}", before, since, status.st_ctime_ns if status else 0, traits)
        self._names += len(new) if came != _LISTED else 0
        changed_at = time.time_ns() if len(self._changes) > count and came else folder.changed
        if status and not came:
            changed_at = max((node.modified for node in new.values()), default=0)
        self._open[path] = (settled_mark(status) if status else 0, new, changed_at)

    def _note_change(self, path: str, before: Node | None, node: Node, found: os.stat_result, visit: _Visit) -> None:
        if visit.came != _LISTED:
            # A line that began before this folder was listed may have changed the file, which then is not new.
            stamp = node.modified if not visit.came and self._checkpoint.notes.stamp else found.st_ctime_ns
            is_of_this_scan = path.rpartition("/")[0] in self._discovered
            if not is_of_this_scan and any(visit.came < begin <= stamp + TICK_NS for begin in self._begins):
                if node.is_folder:
                    return
                before = replace(node, inode=0, mark=0, content="", git="", gap="later")
            elif not visit.came:
                return
        if before is None or before.mark != mark(found):
            self._fresh.add(path)
        stamp, is_exact = found.st_ctime_ns, not node.is_folder
        has_arrived = before is None or before.inode != node.inode
        if has_arrived and visit.status and stamp < max(visit.came, visit.since - self._dating.skew):
            stamp, is_exact = max(visit.came, visit.status.st_ctime_ns), False  # it may have come with a folder
        self._changes.append(self._dating.change(path, before, node, visit.since, stamp, is_exact))

    def _node(self, path: str, found: os.stat_result, before: Node | None, visit: _Visit) -> Node:
        is_file, is_destroyed = stat.S_ISREG(found.st_mode), self._is_destroyed(path)
        if before and before.mark == mark(found) and before.inode == found.st_ino and not (is_file and is_destroyed):
            if is_file and before.gap and (before.gap in RETRIED or self._is_anew or self._is_wanted(path)):
                self._want_copy(path, before, is_busy=before.gap == "busy")
            if not before.is_folder or not (self._is_anew or (before.gap == "too many" and self._is_urgent(path))):
                self._note_if_left_out(path, before)
                return before
        node = Node.of(path, found)
        if node.is_folder:
            self._weigh_folder(path, node, found, before, visit)
            self._note_if_left_out(path, node)
        elif stat.S_ISLNK(node.mode):
            self._note_link(path)
        elif before and before.size == node.size and before.is_stored and not is_destroyed and _is_object(path, visit):
            node.take_content(before)  # git only ever touches these
        elif is_file:
            self._want_copy(path, node, is_busy=before is not None and before.size > _BUSY_BYTES)
            if before and not before.gap and before.identity == node.identity:
                self._earlier[path] = before
        if before and before.is_entered and (not node.is_folder or node.gap == "unreadable"):
            traits = Trait.HIDDEN if node.is_folder else 0
            self._note_gone_below(path, visit.since, found.st_ctime_ns, traits)
        elif before and before.is_entered and node.gap:
            self._forget_below(path)
        elif node.is_entered and not (before and before.is_entered):
            was_there = not visit.came or (before is not None and before.is_folder)
            was_there |= visit.status is None and path != self._tops[0] and not self._begins
            self._others[path] = Folder.unlisted(0 if was_there else max(found.st_ctime_ns, visit.came))
            if not was_there and (visit.came == _LISTED or path.rpartition("/")[0] in self._discovered):
                self._discovered.add(path)
            self._enqueue(path)
        return node

    def _weigh_folder(self, path: str, node: Node, found: os.stat_result, before: Node | None, visit: _Visit) -> None:
        if visit.status:
            is_mount = found.st_dev != visit.status.st_dev
            node.gap = self._keeper.rules.why_not_entered(path, is_mount, is_in_git=bool(visit.git_folder))
        if not node.gap and not os.access(path, os.R_OK | os.X_OK):
            node.gap = "unreadable"
        elif not (node.gap or (before and before.is_entered) or self._is_urgent(path)) and self._names > MOST_NAMES:
            node.gap = "too many"

    def _note_if_left_out(self, path: str, node: Node) -> None:
        if node.is_folder and node.gap not in (None, "rebuildable") and self._is_destroyed(path):
            self.unkept[path] = node

    def _note_link(self, path: str) -> None:
        links, target = self._checkpoint.notes.links, real_path(path)
        if len(links) < _MOST_LINKS and os.path.isdir(target) and not is_within(target, self._tops[0]):
            links[path] = target

    def _want_copy(self, path: str, node: Node, is_busy: bool) -> None:
        if is_busy and 0 <= time.time_ns() - node.modified < _BUSY_NS and not self._is_wanted(path):
            node.gap = "busy"
        else:
            node.gap = "later"
            self._pending.append((path, node))

    def _note_gone(self, path: str, before: Node, since: int, stamp: int, traits: int = 0) -> None:
        if before.is_entered and not self._note_gone_below(path, since, stamp, traits):
            before.gap = "later"
        self._changes.append(change := self._dating.change(path, before, None, since, stamp, is_exact=False))
        change.traits = traits
        self._gone[before.inode] = before

    def _note_gone_below(self, path: str, since: int, stamp: int, traits: int) -> bool:
        """Returns False if the folder was never listed."""
        folder = self._folder(path)
        nodes = self._take_out(path)
        for name, node in nodes.items():
            self._note_gone(f"{path}/{name}", node, since, stamp, traits)
        return bool(folder and folder.nodes) or bool(nodes)

    def _forget_below(self, path: str) -> None:
        for name, node in self._take_out(path).items():
            if node.is_entered:
                self._forget_below(f"{path}/{name}")

    def _take_out(self, path: str) -> dict[str, Node]:
        folder, self._others[path] = self._folder(path), None
        return self._open.pop(path)[1] if path in self._open else folder.unpack() if folder else {}

    def _keep_pending(self, limits: TimeLimits, is_last: bool) -> None:
        """Large files wait for the last round, so that they do not take the room of small ones."""
        keeper, wanted, waiting = self._keeper, [], []
        fresh: list[Pending] = []
        others: list[Pending] = []
        for path, node in self._pending:
            moved = self._gone.get(node.inode)
            if moved and not moved.gap and has_same_bytes(moved, node) and not self._is_destroyed(path):
                node.take_content(moved)
            elif node.size > SMALL and not is_last:
                waiting.append((path, node))
            elif self._is_wanted(path):
                wanted.append((path, node))
            else:
                (fresh if node.size <= SMALL and path in self._fresh else others).append((path, node))
        self._wanted_room -= keeper.keep(wanted, limits.latest, self._wanted_room, is_named=bool(self._destroyed))
        self._held += keeper.keep(fresh, limits.copying, keeper.room - self._held)
        self._checkpoint.notes.crowded_out += sum(node.size for _, node in fresh if node.gap == "too large")
        self._held += keeper.keep(others, limits.copying, int(keeper.room * BULK_SHARE) - self._held)
        for path, node in filter(lambda each: self._is_destroyed(each[0]), wanted):
            if node.gap:
                self.unkept[path] = replace(node)
            else:
                self.kept[node.content] = node.size
        for path, node in (*wanted, *fresh, *others):
            if node.gap == "later":
                self.is_kept = False
                self._checkpoint.seen.pop(path.rpartition("/")[0], None)
            if node.gap in (*RETRIED, "too large", "cloud") and path in self._earlier:  # that copy is better than none
                node.take_content(self._earlier[path])
                node.mark = 0
        self._pending = waiting

    def _flush(self, limits: TimeLimits, is_last: bool) -> None:
        """Keep what is pending. Then save the copies, the changes and their folders together."""
        checkpoint = self._checkpoint
        self._keep_pending(limits, is_last)
        unsaved = {path.rpartition("/")[0] for path, _ in self._pending}
        ready = [each for each in self._changes if each.path.rpartition("/")[0] not in unsaved and _is_news(each)]
        self._changes = [each for each in self._changes if each.path.rpartition("/")[0] in unsaved]
        for change in ready:
            change.unit = git_files.folder_around(change.path, checkpoint.git_folders)
        findings.add_traits(ready, self._keeper)
        refs = self._read_refs(ready, limits.latest)
        changed, self._others = self._others, {}
        for path in [path for path in self._open if path not in unsaved]:
            folder = Folder.listed(*self._open.pop(path))
            if path in changed or folder != checkpoint.folders.get(path):
                changed[path] = folder
        with checkpoint.store.transaction():
            checkpoint.save(changed)
            self._record(ready)
            self._keeper.copies.save()
            for git_folder, values in refs.items():
                checkpoint.save_refs(git_folder, values)
            for git_folder in [each for each in checkpoint.git_folders if changed.get(each, True) is None]:
                checkpoint.save_refs(git_folder, None)

    def _read_refs(self, changes: list[Change], deadline: Deadline) -> dict[str, dict[str, str]]:
        """Ask git for the refs of each git folder whose files have changed, and add what differs to the changes."""
        checkpoint, due, self._new_git_folders = self._checkpoint, self._new_git_folders, {}
        unread = {folder for folder, birth in due.items() if birth is None}  # their earlier refs are not known
        for change in (change for change in changes if change.unit and change.unit not in unread):
            part = git_files.part_of(change)
            if part == Part.OBJECT and change.is_loss and change.unit not in checkpoint.notes.doubted:
                checkpoint.notes.doubted.append(change.unit)
            if part == Part.REF_STORAGE or change.path in (change.unit + "/objects", change.unit + "/config"):
                earliest, latest = due.get(change.unit) or (change.earliest, change.latest)
                due[change.unit] = min(earliest, change.earliest), max(latest, change.latest)
        refs = {}
        for folder, moments in due.items():
            refs[folder] = git_files.read_refs(folder, deadline) if os.path.isdir(folder) else {}
            for change in findings.of_refs(folder, checkpoint.refs(folder), refs[folder], *moments) if moments else ():
                change.seen = self._dating.now()
                changes.append(change)
        return refs


def _is_news(change: Change) -> bool:
    """A folder that is not entered shows only by its time that something happened in it."""
    before, after = change.before, change.after
    is_touched = before and after and after.gap == "rebuildable" and before.modified != after.modified
    return bool(is_touched) or not is_same(before, after)


def _is_object(path: str, visit: _Visit) -> bool:
    return bool(visit.git_folder) and git_files.part(path, visit.git_folder) == Part.OBJECT


def _with_other_names(paths: Iterable[str], folders: Mapping[str, Folder], deadline: Deadline) -> set[str] | None:
    """Return the folders in which a name came or went, or None if the time ran out."""
    moved = set()
    for path in paths:
        try:
            if mark(os.lstat(path)) != folders[path].mark:
                moved.add(path)
        except OSError:
            continue
        if not deadline.left():
            return None
    return moved


def _digest(names: list[str], descriptor: int) -> int:
    """Hash the marks as `Folder.listed` does. This is where the time goes, so `node.mark` is spelled out."""
    lstat = os.lstat
    try:
        found = [lstat(name, dir_fd=descriptor) for name in names]
    except OSError:
        return -1
    return hash(tuple([status.st_ctime_ns + status.st_mtime_ns + status.st_size for status in found]))
