"""Compares an entry with the disk as it is now, and lists what restoring it would do. Changes nothing."""

from __future__ import annotations

import copy
import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import common_folder, is_within, with_parents
from shellhook.reach.contents import Item, look_at
from shellhook.undo import contents, git_restoring
from shellhook.undo.entry import FOLDER, PERMISSIONS, Entry, Record
from shellhook.undo.store import Slot


@dataclass
class Plan:
    """Carried out in the order of these fields."""

    slot: Slot
    entry: Entry
    displaced: list[Item] = field(default_factory=list)  # in the way, under their present names: kept first
    moves: list[tuple[str, str]] = field(default_factory=list)  # from, to
    copies: list[tuple[str, str]] = field(default_factory=list)  # `--to`: what was moved, copied from where it is
    removals: list[str] = field(default_factory=list)
    writes: list[Record] = field(default_factory=list)
    touches: list[Record] = field(default_factory=list)  # the content is right, but the mode, owner or time is not
    folders: list[Record] = field(default_factory=list)  # are there, and get their times back at the end
    git: list[git_restoring.Step] = field(default_factory=list)
    replaced: set[str] = field(default_factory=set)  # those of `writes` that take something's place
    warnings: list[str] = field(default_factory=list)
    problems: list[tuple[str, str]] = field(default_factory=list)  # path, why it cannot come back

    def __bool__(self) -> bool:
        return any((self.moves, self.copies, self.removals, self.writes, self.touches, self.git))


def paths_of(entry: Entry) -> list[str]:
    moved = [source for source, _, _ in entry.moves]
    return [*(record.path for record in entry.records), *moved, *(state["top"] + "/.git" for state in entry.git)]


def holds(entry: Entry, paths: Sequence[str]) -> bool:
    """Whether the entry has something at or below each of the paths."""
    kept = paths_of(entry)
    moved = [source for source, _, _ in entry.moves]
    return all(
        any(is_within(own, path) for own in kept) or any(is_within(path, source) for source in moved) for path in paths
    )


def make(slot: Slot, entry: Entry, only: Sequence[str] = (), to: str = "") -> Plan:
    """`only` and `to` are real paths."""
    for path in only:
        if not holds(entry, [path]):
            raise UserError(tr("entry {id} holds nothing at {path}", id=slot.id, path=path))
    return _Planner(Plan(slot, entry), only, to).run()


class _Renames:
    """The moves planned so far, filed by path so that thousands of them stay quick."""

    def __init__(self) -> None:
        self._count = 0
        self._by_path: dict[str, list[tuple[int, str, str]]] = {}  # order, path, where its content came from

    def add(self, origin: str, destination: str, vacates: bool) -> None:
        self._by_path.setdefault(destination, []).append((self._count, destination, origin))
        if vacates:
            self._by_path.setdefault(origin, []).append((self._count, origin, ""))
        self._count += 1

    def present_name(self, path: str) -> str:
        """Where that which will be at the path is now; empty if the moves leave nothing there."""
        before = self._count
        while before and path:
            steps = [step for part in with_parents(path) for step in self._by_path.get(part, ()) if step[0] < before]
            if not steps:
                break
            before, changed, origin = max(steps)
            path = origin and origin + path[len(changed) :]
        return path


class _Planner:
    def __init__(self, plan: Plan, only: Sequence[str], to: str) -> None:
        self.plan = plan
        self.entry = plan.entry
        self.only = only
        self.to = to
        paths = paths_of(self.entry)
        is_local = all(path != self.entry.cwd and is_within(path, self.entry.cwd) for path in paths)
        self.base = self.entry.cwd if is_local else common_folder(paths)
        self.cleared: set[str] = set()  # will be empty folders, or gone, by the time that files are written
        self.sound: dict[str, bool] = {}
        self.inodes: dict[str, dict[int, str]] = {}  # folder -> inode -> path
        self.moved = _Renames()
        self.recorded = {record.path for record in self.entry.records}

    def run(self) -> Plan:
        for source, landing, was in reversed(self.entry.moves):
            landing = landing or (self._new_name(was) if was else "")
            for path in self._parts(source) if landing else ():
                self._move_back(path, landing + path[len(source) :], was if path == source else None)
        if not self.to:
            self._remove_appearing()
        records = [record for record in self.entry.records if self._is_chosen(record)]
        missing = contents.missing_blobs(records) if not any(state["pack"] for state in self.entry.git) else set()
        for record in sorted(records, key=lambda record: record.path):
            try:
                self._restore(self._placed(record), record.content in missing)
            except PermissionError as error:
                if record.kind == PERMISSIONS:  # `chmod -R a-x` has shut its folder, which is opened first
                    self.plan.touches.append(record)
                else:
                    self.plan.problems.append((record.path, error.strerror or ""))
        if not (self.to or self.only):
            git_restoring.plan(self.entry.git, self.plan.git, self.plan.warnings)
        return self.plan

    def _parts(self, path: str) -> list[str]:
        """What `--only` leaves of a path."""
        if not self.only or any(is_within(path, chosen) for chosen in self.only):
            return [path]
        return [chosen for chosen in self.only if is_within(chosen, path)]

    def _is_chosen(self, record: Record) -> bool:
        if record.kind == PERMISSIONS and self.to:
            return False
        return bool(self._parts(record.path)) if record.kind == FOLDER else record.path in self._parts(record.path)

    def _destination(self, path: str) -> str:
        return os.path.join(self.to, os.path.relpath(path, self.base)) if self.to else path

    def _placed(self, record: Record) -> Record:
        if self.to:
            record = copy.copy(record)
            record.path = self._destination(record.path)
        return record

    def _found(self, path: str) -> Item | None:
        """What will be at the path after the steps so far, under the name that it has now."""
        if not self.cleared.isdisjoint(with_parents(os.path.dirname(path))):
            return None
        present = self.moved.present_name(path)
        return look_at(present) if present else None

    def _new_name(self, was: Record) -> str:
        """A name that the line computed, as in `mv "$f" "${f%.txt}.md"`, is found again by the file's inode."""
        folder = os.path.dirname(was.path)
        if folder not in self.inodes:
            self.inodes[folder] = {}
            with suppress(OSError), os.scandir(folder) as entries:
                self.inodes[folder] = {entry.inode(): entry.path for entry in entries}
        item = look_at(self.inodes[folder].get(was.inode, ""))
        if item is None or not _is_same_type(item, was) or (was.links > 1 and not stat.S_ISDIR(was.mode)):
            return ""
        is_unchanged = (item.status.st_mtime_ns, item.status.st_size) == (was.modified, was.size)  # inodes are reused
        return item.path if is_unchanged else ""

    def _move_back(self, source: str, landing: str, was: Record | None) -> None:
        # If the line made the folder first, the source is inside what we took for its new name.
        inside = f"{landing}/{os.path.basename(source)}"
        places = [(path, item) for path in (landing, inside) if (item := self._found(path))]
        same = [(path, item) for path, item in places if was and _is_same_file(item, was)]
        same.sort(key=lambda place: was is not None and place[1].status.st_ino != was.inode)
        alike = [(path, item) for path, item in places if not was or _is_same_type(item, was)]
        destination = self._destination(source)
        occupant = self._found(destination)
        if occupant and not (same and was and occupant.status.st_ino != was.inode):
            return
        if not (same or alike):
            if source not in self.recorded:
                self.plan.problems.append((source, tr("it is no longer at {path}", path=landing)))
            return
        path, item = (same or alike)[0]
        if self.to and not occupant:
            self.plan.copies.append((item.path, destination))
            self.moved.add(item.path, destination, vacates=False)
        elif not self.to and self._is_reachable(source):
            self.plan.displaced += [occupant] if occupant else []
            self.plan.moves.append((path, source))
            self.moved.add(path, source, vacates=True)

    def _remove_appearing(self) -> None:
        appearing = set(self.entry.appearing)
        for path in sorted(appearing, reverse=True):
            item = self._found(path) if path in self._parts(path) else None
            if item is None or os.path.realpath(os.path.dirname(path)) != os.path.dirname(path):
                continue
            if not stat.S_ISDIR(item.status.st_mode):
                self.plan.displaced.append(item)
            elif not all(f"{path}/{name}" in self.cleared for name in os.listdir(item.path)):
                continue
            self.plan.removals.append(path)
            self.cleared.add(path)

    def _is_reachable(self, path: str) -> bool:
        """A folder above may have become a link or a file, and nothing is written through that."""
        folder = os.path.dirname(path)
        if not self._is_sound(folder):
            self.plan.problems.append((path, tr("{folder} is no longer a folder; use --to", folder=folder)))
        return self._is_sound(folder)

    def _is_sound(self, folder: str) -> bool:
        if folder not in self.sound:
            item = None if folder in self.cleared else self._found(folder)
            is_folder = item is None or stat.S_ISDIR(item.status.st_mode)
            self.sound[folder] = is_folder and (folder == "/" or self._is_sound(os.path.dirname(folder)))
        return self.sound[folder]

    def _restore(self, record: Record, lacks_blob: bool) -> None:
        plan = self.plan
        item = None if record.path in self.cleared else self._found(record.path)
        if (item and record.if_missing) or not self._is_reachable(record.path):
            return
        if record.kind == PERMISSIONS:
            plan.touches += [record] if item and _is_same_type(item, record) and _differs(item, record) else []
        elif item and _is_same_type(item, record) and contents.is_same(plan.slot, record, item):
            if _differs(item, record) and not contents.is_the_kept_file(plan.slot, record, item):
                plan.touches.append(record)
            elif record.kind == FOLDER:
                plan.folders.append(record)
        elif problem := tr("git no longer has it") if lacks_blob else contents.problem(plan.slot, record):
            plan.problems.append((record.path, problem))
        else:
            self._write(record, item)

    def _write(self, record: Record, item: Item | None) -> None:
        plan = self.plan
        if contents.has_changed(plan.slot, record):
            plan.warnings.append(tr("{path} was written to after it was kept, and comes back so", path=record.path))
        if item:
            plan.displaced.append(item)
            plan.replaced.add(record.path)
            if not _is_same_type(item, record):
                plan.removals.append(record.path)
        if record.kind == FOLDER:
            self.cleared.add(record.path)
            self.sound[record.path] = True
        plan.writes.append(record)


def _is_same_type(item: Item, record: Record) -> bool:
    return stat.S_IFMT(item.status.st_mode) == stat.S_IFMT(record.mode)


def _is_same_file(item: Item, was: Record) -> bool:
    """A move to another file system changes the inode, but keeps the time."""
    status = item.status
    return _is_same_type(item, was) and (status.st_ino == was.inode or status.st_mtime_ns == was.modified)


def _differs(item: Item, record: Record) -> bool:
    status = item.status
    if status.st_mode != record.mode:
        return True
    if record.kind == PERMISSIONS:
        return (status.st_uid, status.st_gid) != (record.user, record.group)
    return record.kind != FOLDER and status.st_mtime_ns != record.modified
