"""Changes many files of a project all together, or not at all.

A function that is named `stage…`, or that takes a transaction, only adds to it. Its caller commits.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.writing import Busy, locked
from shellhook.lifecycle.edit import journal
from shellhook.lifecycle.edit.journal import JournalStep, Operation
from shellhook.lifecycle.project import layout, state

LOCK_WAIT_SECONDS = 30


class _PendingChange(NamedTuple):
    action: Literal["write", "remove", "folder", "move"]
    content: bytes = b""
    destination: str = ""
    is_last: bool = False


class Transaction:
    """A set of changes to files, which are named from the root. Nothing touches the project before `commit`."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._top = Path(root)
        self._pending: dict[str, _PendingChange] = {}
        self._as_read: dict[str, bytes | None] = {}

    def read(self, path: str) -> bytes | None:
        """Return what the file will hold after the commit, or None if there will be no such file."""
        name = self._resolve(path)
        if change := self._pending.get(name):
            return change.content if change.action == "write" else None
        if name not in self._as_read:
            self._as_read[name] = self._on_disk(name)
        return self._as_read[name]

    def changes(self, path: str) -> bool:
        """Return whether a change to the file is pending."""
        return os.path.relpath(os.path.realpath(self._top / path), self._top) in self._pending

    def write(self, path: str, content: bytes | str, last: bool = False) -> None:
        """Write a file. Files are committed in the order of these calls, and those marked `last` after the rest."""
        data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
        self._add(self._resolve(path), _PendingChange("write", data, is_last=last))

    def remove(self, path: str) -> None:
        self._add(self._resolve(path, follow=False), _PendingChange("remove"))

    def make_folder(self, path: str) -> None:
        self._add(self._resolve(path), _PendingChange("folder"))

    def move(self, path: str, destination: str) -> None:
        self._add(self._resolve(path, follow=False), _PendingChange("move", destination=self._resolve(destination)))

    def commit(self) -> list[str]:
        """Check that every change can be made, and then make them. Return the files that changed."""
        steps = self._plan()
        try:
            if steps:
                self._stage_contents(steps)
                journal.run(self._top, steps)
        except BaseException as error:
            self._roll_back(error)
            raise
        self._pending.clear()
        self._as_read.clear()
        return [step.path for step in steps if step.action != Operation.FOLDER]

    def _add(self, name: str, change: _PendingChange) -> None:
        earlier = self._pending.pop(name, None)
        if earlier and earlier.is_last:
            change = change._replace(is_last=True)
        self._pending[name] = change

    def _resolve(self, path: str, follow: bool = True) -> str:
        """Return the file's real name from the root. Unless `follow`, a link at the end stands for itself."""
        given = self._top / path
        real = Path(os.path.realpath(given)) if follow else Path(os.path.realpath(given.parent), given.name)
        if not real.is_relative_to(self._top) or real.name == "..":
            raise UserError(tr("{path} leads out of the project, to {real}; nothing was changed", path=path, real=real))
        return str(real.relative_to(self._top))

    def _on_disk(self, name: str) -> bytes | None:
        path = self._top / name
        if path.is_file():
            return path.read_bytes()
        if os.path.lexists(path):
            raise _in_the_way(name)
        return None

    def _plan(self) -> list[JournalStep]:
        """Turn the pending changes into steps. Raise UserError for anything that would stop one of them."""
        for name, content in self._as_read.items():
            if name in self._pending and self._on_disk(name) != content:
                raise UserError(tr("{path} was edited meanwhile; nothing was changed, so try again", path=name))
        ordered = sorted(self._pending.items(), key=lambda item: item[1].is_last)
        steps = [step for name, change in ordered for step in self._steps_for(name, change)]
        return list(dict.fromkeys(steps))  # several files may need the same new folder

    def _steps_for(self, name: str, change: _PendingChange) -> list[JournalStep]:
        path = self._top / name
        if change.action == "folder":
            return self._missing_folders(path)
        if change.action == "move":
            destination = self._top / change.destination
            if os.path.lexists(destination):
                raise _in_the_way(change.destination)
            move = JournalStep(Operation.MOVE, name, destination=change.destination)
            return [*self._missing_folders(destination.parent), move]
        if change.action == "remove":
            exists = path.is_symlink() or self._on_disk(name) is not None
            return [JournalStep(Operation.REMOVE, name)] if exists else []
        before = self._on_disk(name)
        if before == change.content:
            return []
        if before is not None:
            _require_writable(path)
        action = Operation.CREATE if before is None else Operation.REPLACE
        return [*self._missing_folders(path.parent), JournalStep(action, name, journal.digest(change.content))]

    def _missing_folders(self, folder: Path) -> list[JournalStep]:
        missing: list[JournalStep] = []
        while not os.path.lexists(folder):
            missing.insert(0, JournalStep(Operation.FOLDER, str(folder.relative_to(self._top))))
            folder = folder.parent
        if not folder.is_dir():
            raise _in_the_way(str(folder.relative_to(self._top)))
        _require_writable(folder)
        return missing

    def _stage_contents(self, steps: list[JournalStep]) -> None:
        """Put each new content into the work folder, with a copy of the file that it replaces."""
        (self._top / layout.WORK_FOLDER).mkdir()
        for number, step in enumerate(steps):
            mode = None
            if step.action == Operation.REPLACE:
                path = self._top / step.path
                status = path.stat()
                mode = stat.S_IMODE(status.st_mode)
                copy = journal.staged_path(self._top, number, "old")
                journal.write_checked(copy, path.read_bytes(), mode)
                os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
            if step.action in (Operation.CREATE, Operation.REPLACE):
                content = self._pending[step.path].content
                journal.write_checked(journal.staged_path(self._top, number, "new"), content, mode)

    def _roll_back(self, cause: BaseException) -> None:
        reason = getattr(cause, "strerror", None) or cause
        try:
            journal.recover(self._top)
        except OSError:
            raise UserError(
                tr("cannot write to {root}: {reason}; the next command puts it back", root=self.root, reason=reason)
            ) from cause
        if isinstance(cause, OSError):
            raise UserError(
                tr("cannot write to {root}: {reason}; nothing was changed", root=self.root, reason=reason)
            ) from cause


@contextmanager
def begin(root: str | Path) -> Iterator[Transaction]:
    """Wait for other commands in this folder, and undo one that was killed. Read the state only inside the block."""
    real = os.path.realpath(root)
    # The folder itself is the lock: there is no file to leave behind, and a kill releases it.
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(real, LOCK_WAIT_SECONDS))
        except Busy:
            raise UserError(tr("another shellhook command is still at work in {root}", root=real)) from None
        journal.recover(Path(real))
        yield Transaction(real)


def find_and_recover(folder: str) -> str:
    """Return the root of the project that holds the folder, after undoing any command that was killed there."""
    root = state.find(folder)
    if root and os.path.lexists(f"{root}/{layout.WORK_FOLDER}"):
        with begin(root):
            root = state.find(folder)  # what was undone may have been `init`
    if not root:
        raise UserError(
            tr("this folder is in no lifecycle project; start one with `shellhook init`, or `shellhook adopt` for code")
        )
    return root


def _require_writable(path: Path) -> None:
    if not os.access(path, os.W_OK):
        raise UserError(tr("{path} is read-only; nothing was changed", path=path))


def _in_the_way(name: str) -> UserError:
    return UserError(tr("{path} is in the way; nothing was changed", path=name))
