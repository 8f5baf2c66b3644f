"""Brings a checkpoint up to date, and says what had changed. It can stop after any folder, and go on later."""

from __future__ import annotations

import os
import stat
import time

from shellhook.core.paths import with_parents
from shellhook.undo import attributes, git_files
from shellhook.undo import checkpoint as checkpoints
from shellhook.undo.checkpoint import TOP
from shellhook.undo.keeping import SMALL
from shellhook.undo.node import Change, Node, is_same, mark, settled_mark

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Mapping

    from shellhook.core.deadline import Deadline
    from shellhook.undo.checkpoint import Checkpoint, Folder
    from shellhook.undo.keeping import Keeper, Pending

MOST_NAMES = 300_000
_GLANCING_SHARE = 0.7
_ROUND = 5000  # files that are held in memory before they are kept and saved
# A large file that keeps changing, such as a live log, is copied only once it has been quiet.
_BUSY_BYTES, _BUSY_NS = 64_000_000, 60_000_000_000
_RETRIED = ("later", "busy", "no space")
_OPEN_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


class Scan:
    """`wanted` are the paths that a line is about to change. They come first, and have until the `latest` deadline."""

    def __init__(
        self, checkpoint: Checkpoint, keeper: Keeper, tell: Callable[[list[Change]], None], wanted: Collection[str] = ()
    ) -> None:
        self._checkpoint = checkpoint
        self._keeper = keeper
        self._tell = tell
        self._wanted = set(wanted)
        self._leading = {folder for path in wanted for folder in with_parents(path)} | {TOP}
        self._is_anew = checkpoint.stamp != keeper.rules.stamp
        self._room = keeper.room - checkpoint.held
        self._wanted_room = keeper.room
        self._names = sum(folder[2].count("\0") + 1 for folder in checkpoint.folders.values())
        self._urgent: list[str] = []
        self._queue: list[str] = []
        self._open: dict[str, tuple[int, dict[str, Node], int]] = {}  # folders that are looked at and not saved yet
        self._others: dict[str, Folder | None] = {}
        self._changes: list[Change] = []
        self._pending: list[Pending] = []
        self._gone: dict[tuple[int, ...], Node] = {}
        self._earlier: dict[str, Node] = {}  # files that are copied again, and seem to be as they were
        self.is_walked = False  # every folder was looked at
        self.has_all_names = False  # at least every deletion was found
        self.is_kept = True  # and no copy is left for later
        self.looked_at = 0

    def run(
        self,
        tops: list[str],
        since: int,
        is_late: Callable[[], bool],
        copying: Deadline,
        latest: Deadline,
        glances: bool,
    ) -> None:
        """Look at each folder that this process has not seen `since` then, those that changed last first.

        `glances` puts those before them whose names have changed, for a scan that may not get to the end.
        """
        folders, seen = self._checkpoint.folders, self._checkpoint.seen
        due = [path for path in folders if path != TOP and (seen.get(path, -1) < since or self._is_urgent(path))]
        due.sort(key=lambda path: (folders[path][5], -len(path)))
        moved = _with_other_names(reversed(due), folders, copying.share(_GLANCING_SHARE)) if glances else None
        for path in sorted(due, key=moved.__contains__) if moved else due:
            self._enqueue(path)
        self._look_closely(TOP, [top[1:] for top in tops], None)
        while (self._urgent and latest.left()) or (self._queue and not is_late()):
            self._look((self._urgent or self._queue).pop())
            if len(self._pending) >= _ROUND:
                self._flush(copying, latest, is_last=False)
        self.is_walked = not (self._urgent or self._queue)
        self.has_all_names = moved is not None and moved.isdisjoint(self._queue) and not self._urgent
        if self.is_walked and self._is_anew:
            self._checkpoint.stamp, self._others[TOP] = self._keeper.rules.stamp, folders.get(TOP)
        self._flush(copying, latest, is_last=True)

    def _is_wanted(self, path: str) -> bool:
        return bool(self._wanted) and not self._wanted.isdisjoint(with_parents(path))

    def _is_urgent(self, path: str) -> bool:
        return bool(self._wanted) and (path in self._leading or self._is_wanted(path))

    def _enqueue(self, path: str) -> None:
        (self._urgent if self._is_urgent(path) else self._queue).append(path)

    def _folder(self, path: str) -> Folder | None:
        return self._others[path] if path in self._others else self._checkpoint.folders.get(path)

    def _look(self, path: str) -> None:
        folder = self._folder(path)
        if folder is None or path in self._open:
            return
        self._checkpoint.seen[path] = time.time_ns()
        try:
            descriptor = os.open(path, _OPEN_FOLDER)
        except OSError:
            return  # the folder above tells what became of it
        try:
            status = os.fstat(descriptor)
            is_unchanged = mark(status) == folder[0]
            names = (folder[2].split("\0") if folder[2] else []) if is_unchanged else os.listdir(descriptor)
            self.looked_at += len(names) + 1
            self._keeper.report(len(names))
            may_pass = (
                is_unchanged
                and folder[1]
                and not (self._is_anew or (self._is_urgent(path) and checkpoints.is_past_cap(folder)))
            )
            if may_pass and (path[:-2].endswith("/.git/objects/") or _digest(names, descriptor) == folder[1]):
                return
            if os.path.realpath(path) == path:
                self._look_closely(path, names, status)
        except OSError:
            pass
        finally:
            os.close(descriptor)

    def _look_closely(self, path: str, names: list[str], status: os.stat_result | None) -> None:
        folder = self._folder(path) or checkpoints.unlisted(0)
        known_since = -1 if folder[3] else folder[5]
        old, new, count = self._checkpoint.nodes(path) if folder[3] else {}, {}, len(self._changes)
        arrived = 0
        for name in names:
            child = f"{path}/{name}"
            try:
                found = os.lstat(child)
            except FileNotFoundError:
                continue
            if name not in old or old[name].inode != found.st_ino:
                arrived = max(arrived, found.st_ctime_ns)
            if not stat.S_ISDIR(found.st_mode) and (
                self._keeper.rules.is_ignored(child) or stat.S_ISSOCK(found.st_mode)
            ):
                continue
            before = old.pop(name, None)
            node = new[name] = self._node(child, found, before, status, known_since)
            if node is not before and (known_since or time.time_ns() - found.st_ctime_ns < _BUSY_NS):
                self._changes.append(Change(child, before, node, max(found.st_ctime_ns, known_since), known_since))
        when, first_gone = status.st_ctime_ns if status else time.time_ns(), len(self._changes)
        for name, before in old.items():
            self._note_gone(f"{path}/{name}", before, when)
        for change in self._changes[first_gone:]:
            change.folder_busy = arrived if status and len(old) == 1 else when
        self._names += len(new) if known_since >= 0 else 0
        changed_at = time.time_ns() if len(self._changes) > count and known_since else folder[5]
        if status and not known_since:
            changed_at = max((node.modified for node in new.values()), default=0)
        self._open[path] = (settled_mark(status) if status else 0, new, changed_at)

    def _node(
        self, path: str, found: os.stat_result, before: Node | None, above: os.stat_result | None, known_since: int
    ) -> Node:
        is_untouched = before is not None and before.mark == mark(found) and before.inode == found.st_ino
        if before and is_untouched and not before.is_folder:
            if before.gap and (before.gap in _RETRIED or self._is_anew or self._is_wanted(path)):
                self._want_copy(path, before, is_busy=before.gap == "busy")
            return before
        if before and is_untouched and not self._is_anew:
            return before
        node = Node.of(found)
        node.attributes = attributes.read(path)
        if node.is_folder:
            node.gap = (
                self._keeper.rules.why_not_entered(path, above is not None and found.st_dev != above.st_dev)
                if above
                else None
            )
            if not node.gap and not os.access(path, os.R_OK | os.X_OK):
                node.gap = "unreadable"
            elif not (node.gap or (before and before.is_entered)) and self._names > MOST_NAMES:
                node.gap = "too many"
        elif stat.S_ISLNK(node.mode):
            node.content = os.readlink(path)
        elif before and before.size == node.size and before.content and git_files.is_object(path):
            node.take_content(before)  # git only ever touches these
        elif node.is_file:
            self._want_copy(path, node, is_busy=before is not None and before.size > _BUSY_BYTES)
            if before and not before.gap and before.identity == node.identity:
                self._earlier[path] = before
        if before and before.is_entered and not node.is_entered:
            self._forget_below(path, found.st_ctime_ns, are_gone=not node.is_folder or node.gap == "unreadable")
        elif node.is_entered and not (before and before.is_entered):
            was_there = not known_since or (before is not None and before.is_folder)
            self._others[path] = checkpoints.unlisted(0 if was_there else max(found.st_ctime_ns, known_since))
            self._enqueue(path)
        return node

    def _want_copy(self, path: str, node: Node, is_busy: bool) -> None:
        if is_busy and time.time_ns() - node.modified < _BUSY_NS and not self._is_wanted(path):
            node.gap = "busy"
        else:
            node.gap = "later"
            self._pending.append((path, node))

    def _note_gone(self, path: str, before: Node, when: int) -> None:
        if before.is_entered and not self._forget_below(path, when, are_gone=True):
            before.gap = "later"
        self._changes.append(Change(path, before, None, when))
        self._gone[before.identity] = before

    def _forget_below(self, path: str, when: int, are_gone: bool) -> bool:
        """False if the folder was never listed."""
        folder = self._folder(path)
        nodes = self._open.pop(path)[1] if path in self._open else self._checkpoint.nodes(path) if folder else {}
        self._others[path] = None
        for name, node in nodes.items():
            if are_gone:
                self._note_gone(f"{path}/{name}", node, when)
            elif node.is_entered:
                self._forget_below(f"{path}/{name}", when, are_gone)
        return bool(folder and folder[3]) or bool(nodes)

    def _flush(self, copying: Deadline, latest: Deadline, is_last: bool) -> None:
        """Keep what is pending, tell the changes, and only then save. Large files wait for the last round."""
        wanted: list[Pending] = []
        others: list[Pending] = []
        waiting: list[Pending] = []
        for path, node in self._pending:
            moved = self._gone.get(node.identity)
            if moved and not moved.gap:
                node.take_content(moved)
            elif node.size > SMALL and not is_last:
                waiting.append((path, node))
            else:
                (wanted if self._is_wanted(path) else others).append((path, node))
        self._wanted_room -= self._keeper.keep(wanted, latest, self._wanted_room)
        self._room -= self._keeper.keep(others, copying, self._room)
        for path, node in (*wanted, *others):
            if node.gap == "later":
                self.is_kept = False
                self._checkpoint.seen.pop(path.rpartition("/")[0], None)
                if path in self._earlier:  # that copy is better than none, until the next scan
                    node.take_content(self._earlier[path])
                    node.mark = 0
        self._pending = waiting
        unsaved = {path.rpartition("/")[0] for path, _ in waiting}
        ready = [change for change in self._changes if change.path.rpartition("/")[0] not in unsaved]
        self._changes = [change for change in self._changes if change.path.rpartition("/")[0] in unsaved]
        self._tell([change for change in ready if not is_same(change.before, change.after)])
        changed, self._others = self._others, {}
        for path in [path for path in self._open if path not in unsaved]:
            folder = checkpoints.listed(*self._open.pop(path))
            if path in changed or folder != self._checkpoint.folders.get(path):
                changed[path] = folder
        if changed:
            self._checkpoint.save(changed)


def _with_other_names(paths: Iterable[str], folders: Mapping[str, Folder], deadline: Deadline) -> set[str] | None:
    """The folders in which a name came or went. None if the time ran out."""
    moved = set()
    for path in paths:
        try:
            if mark(os.lstat(path)) != folders[path][0]:
                moved.add(path)
        except OSError:
            continue
        if not deadline.left():
            return None
    return moved


def _digest(names: list[str], descriptor: int) -> int:
    """Of the marks, as `checkpoint.listed` makes it. This is where the time goes, so `node.mark` is spelled out."""
    lstat = os.lstat
    try:
        found = [lstat(name, dir_fd=descriptor) for name in names]
    except OSError:
        return -1
    return hash(tuple([status.st_ctime_ns + status.st_mtime_ns + status.st_size for status in found]))
