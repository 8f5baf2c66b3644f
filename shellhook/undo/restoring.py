"""Carries out a plan. What is in the way is kept first, and each file arrives by a rename, so a kill loses nothing."""

from __future__ import annotations

import errno
import os
import shutil
import stat
from collections.abc import Callable
from functools import partial

from shellhook.core.deadline import unlimited
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.git.running import GitError
from shellhook.reach.contents import Item, look_at
from shellhook.undo import contents, copying, git_restoring
from shellhook.undo.entry import BLOB, FOLDER, PERMISSIONS, PIPE, SYMLINK, Entry, Record
from shellhook.undo.plan import Plan
from shellhook.undo.selection import kind_for
from shellhook.undo.store import Slot, Store
from shellhook.undo.writer import Writer


def keep_displaced(plan: Plan, store: Store, entry: Entry) -> Slot | None:
    """Fills `entry` so that it undoes the plan. No cap applies: without this copy nothing may be replaced."""
    if not plan.displaced:
        return None
    items = {item.path: item for root in plan.displaced for item in _all_of(root)}
    records = [
        Record(path, kind, item.status) for path, item in items.items() if (kind := kind_for(item, unlinks=True))
    ]
    entry.appearing = [record.path for record in plan.writes if not os.path.lexists(record.path)]
    for origin, destination in plan.moves:
        item = look_at(origin)
        entry.moves.append((origin, destination, Record(origin, PERMISSIONS, item.status) if item else None))
    with Writer(store, entry, unlimited(), store.free_space()) as writer:
        writer.add_all(records)
        for path, reason in writer.failures:
            raise UserError(
                tr(
                    "nothing was restored: {path} is in the way, and cannot be kept ({reason})",
                    path=path,
                    reason=reason,
                )
            )
        return writer.commit()


def _all_of(root: Item) -> list[Item]:
    items = [root]
    for item in items:
        if stat.S_ISDIR(item.status.st_mode):
            with os.scandir(item.path) as entries:
                items += [Item(entry.path, entry.stat(follow_symlinks=False)) for entry in entries]
    return items


class Restorer:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.failures: list[tuple[str, str]] = []  # path, reason
        self._twins: dict[str, str] = {}  # a kept file that had several names -> the first that came back

    def run(self) -> None:
        plan = self.plan
        if plan.git or contents.by_repository(plan.writes):
            self._try(plan.entry.cwd, partial(git_restoring.unpack, plan.slot, plan.entry.git))
        for origin, destination in plan.moves:
            if not self._try(destination, partial(self._move, origin, destination)):
                return  # the later steps count on its place being free
        for origin, destination in plan.copies:
            self._try(destination, partial(self._copy_tree, origin, destination))
        for path in plan.removals:
            self._try(path, partial(_remove, path))
        self._write_all()
        folders = [record for record in plan.writes if record.kind == FOLDER]
        # From the top down: every folder could be entered when it was kept, so its old mode opens the way.
        for record in sorted([*folders, *plan.folders, *plan.touches], key=lambda record: record.path):
            self._try(record.path, partial(_set_attributes, record.path, record))
        for step in plan.git:
            self._try(step.description, step.run)

    def _try(self, what: str, action: Callable[[], object]) -> bool:
        try:
            action()
        except (OSError, GitError) as error:
            self.failures.append((what, getattr(error, "strerror", "") or str(error)))
            return False
        return True

    def _write_all(self) -> None:
        for record in self.plan.writes:
            if record.kind == FOLDER:
                self._try(record.path, partial(_make_folder, record.path))
            elif record.kind != BLOB:
                self._try(record.path, partial(self._write, record, self._make))
        for records in contents.by_repository(self.plan.writes).values():
            make = None
            for position, record in enumerate(records):
                make = make or partial(_make_from_git, contents.Blobs(records[position:]))
                if not self._try(record.path, partial(self._write, record, make)):
                    make = None  # git's output is out of step now

    def _staged(self, path: str) -> str:
        """The name is the entry's own, so that a second try clears what a killed one left."""
        folder = os.path.dirname(path)
        os.makedirs(folder, exist_ok=True)
        staged = f"{folder}/.shellhook-undo-{self.plan.slot.id}"
        _remove(staged)
        return staged

    def _write(self, record: Record, make: Callable[[Record, str], None]) -> None:
        staged = self._staged(record.path)
        try:
            make(record, staged)
            there = look_at(record.path)
            if there and record.links > 1 and there.status.st_ino == record.inode and there.status.st_nlink > 1:
                copying.copy(staged, record.path, in_place=True)  # so that its other names get the content too
                _set_attributes(record.path, record)
            else:
                _set_attributes(staged, record)
                os.replace(staged, record.path)
        finally:
            _remove(staged)
        if record.links > 1:
            self._twins.setdefault(record.content, record.path)

    def _make(self, record: Record, staged: str) -> None:
        if record.kind == SYMLINK:
            os.symlink(record.content, staged)
        elif record.kind == PIPE:
            os.mkfifo(staged)
        elif record.content in self._twins:
            os.link(self._twins[record.content], staged)
        else:
            kept = contents.kept_path(self.plan.slot, record)
            if not os.access(kept, os.R_OK):  # a hard link has the file's own mode
                os.chmod(kept, 0o400)
            copying.copy(kept, staged)

    def _move(self, origin: str, destination: str) -> None:
        _remove(destination)
        os.makedirs(os.path.dirname(destination), exist_ok=True)
        try:
            os.rename(origin, destination)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            self._copy_tree(origin, destination)
            _remove(origin)

    def _copy_tree(self, origin: str, destination: str) -> None:
        staged = self._staged(destination)
        if stat.S_ISDIR(os.lstat(origin).st_mode):
            shutil.copytree(origin, staged, symlinks=True)
        else:
            shutil.copy2(origin, staged, follow_symlinks=False)
        os.rename(staged, destination)


def _make_from_git(blobs: contents.Blobs, record: Record, staged: str) -> None:
    with open(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        blobs.write_next(file)


def _make_folder(path: str) -> None:
    """Private and writable until its files are in."""
    os.makedirs(path, 0o700, exist_ok=True)


def _remove(path: str) -> None:
    if item := look_at(path):
        (shutil.rmtree if stat.S_ISDIR(item.status.st_mode) else os.unlink)(path)


def _set_attributes(path: str, record: Record) -> None:
    status = os.lstat(path)
    if stat.S_IFMT(status.st_mode) != stat.S_IFMT(record.mode):
        return
    if (status.st_uid, status.st_gid) != (record.user, record.group):
        try:
            os.lchown(path, record.user, record.group)
        except PermissionError:
            if record.kind == PERMISSIONS:
                raise
            record.mode &= ~(stat.S_ISUID | stat.S_ISGID)  # they would now lend out our rights
    if not stat.S_ISLNK(status.st_mode):
        os.chmod(path, stat.S_IMODE(record.mode))
    if record.kind != PERMISSIONS:
        os.utime(path, ns=(record.accessed, record.modified), follow_symlinks=False)
