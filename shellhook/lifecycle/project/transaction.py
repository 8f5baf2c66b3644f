"""Changes to many files of a project that happen all together or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.writing import Busy, locked
from shellhook.lifecycle.project import journal, layout, state
from shellhook.lifecycle.project.journal import JournalStep

LOCK_WAIT_SECONDS = 30


@dataclass
class _Wish:
    action: str  # write | remove | folder | move
    content: bytes = b""
    destination: str = ""
    last: bool = False


class Transaction:
    """Paths are relative to the root. Nothing touches the project before `commit`."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._top = Path(root)
        self._wishes: dict[str, _Wish] = {}
        self._seen: dict[str, bytes | None] = {}

    def read(self, path: str) -> bytes | None:
        """What the file will hold after the commit; None if there will be none."""
        name = self._resolve(path)
        if wish := self._wishes.get(name):
            return wish.content if wish.action == "write" else None
        if name not in self._seen:
            self._seen[name] = self._on_disk(name)
        return self._seen[name]

    def writes(self, path: str) -> bool:
        return os.path.relpath(os.path.realpath(self._top / path), self._top) in self._wishes

    def write(self, path: str, content: bytes | str, last: bool = False) -> None:
        """Files are committed in the order of these calls, and those marked `last` after the rest."""
        data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
        self._wish(self._resolve(path), _Wish("write", data, last=last))

    def remove(self, path: str) -> None:
        self._wish(self._resolve(path, follow=False), _Wish("remove"))

    def make_folder(self, path: str) -> None:
        self._wish(self._resolve(path), _Wish("folder"))

    def move(self, path: str, destination: str) -> None:
        self._wish(self._resolve(path, follow=False), _Wish("move", destination=self._resolve(destination)))

    def commit(self) -> list[str]:
        """Preflight, stage, read back and apply. Returns the files that changed."""
        entries = self._preflight()
        try:
            if entries:
                self._stage(entries)
                journal.run(self._top, entries)
        except BaseException as error:
            self._roll_back(error)
            raise
        self._wishes, self._seen = {}, {}
        return [entry.path for entry in entries if entry.action != "folder"]

    def _wish(self, name: str, wish: _Wish) -> None:
        if earlier := self._wishes.pop(name, None):
            wish.last |= earlier.last
        self._wishes[name] = wish

    def _resolve(self, path: str, follow: bool = True) -> str:
        given = self._top / path
        real = Path(os.path.realpath(given)) if follow else Path(os.path.realpath(given.parent), given.name)
        if not real.is_relative_to(self._top) or real.name == "..":
            raise UserError(tr("{path} leads out of the project, to {real}; nothing was changed", path=path, real=real))
        return str(real.relative_to(self._top))

    def _on_disk(self, name: str) -> bytes | None:
        path = self._top / name
        if os.path.lexists(path) and not path.is_file():
            raise UserError(tr("{path} is in the way; nothing was changed", path=name))
        return path.read_bytes() if path.is_file() else None

    def _preflight(self) -> list[JournalStep]:
        for name, content in self._seen.items():
            if name in self._wishes and self._on_disk(name) != content:
                raise UserError(tr("{path} was edited meanwhile; nothing was changed, so try again", path=name))
        entries: dict[JournalStep, None] = {}
        for name, wish in sorted(self._wishes.items(), key=lambda item: item[1].last):
            entries.update(dict.fromkeys(self._entries(name, wish)))
        return list(entries)

    def _entries(self, name: str, wish: _Wish) -> list[JournalStep]:
        path = self._top / name
        if wish.action == "folder":
            return self._missing_folders(path)
        if wish.action == "move":
            destination = self._top / wish.destination
            if os.path.lexists(destination):
                raise UserError(tr("{path} is in the way; nothing was changed", path=wish.destination))
            return [*self._missing_folders(destination.parent), JournalStep("move", name, destination=wish.destination)]
        if wish.action == "remove":
            return [JournalStep("remove", name)] if path.is_symlink() or self._on_disk(name) is not None else []
        before = self._on_disk(name)
        if before == wish.content:
            return []
        if before is not None:
            self._require_writable(path)
        entry = JournalStep("create" if before is None else "replace", name, journal.digest(wish.content))
        return [*self._missing_folders(path.parent), entry]

    def _missing_folders(self, folder: Path) -> list[JournalStep]:
        missing: list[JournalStep] = []
        while not os.path.lexists(folder):
            missing.insert(0, JournalStep("folder", str(folder.relative_to(self._top))))
            folder = folder.parent
        if not folder.is_dir():
            raise UserError(tr("{path} is in the way; nothing was changed", path=folder.relative_to(self._top)))
        self._require_writable(folder)
        return missing

    def _require_writable(self, path: Path) -> None:
        if not os.access(path, os.W_OK):
            raise UserError(tr("{path} is read-only; nothing was changed", path=path))

    def _stage(self, entries: list[JournalStep]) -> None:
        (self._top / layout.WORK_FOLDER).mkdir()
        for number, entry in enumerate(entries):
            if entry.action not in ("create", "replace"):
                continue
            wish, path = self._wishes[entry.path], self._top / entry.path
            mode = None
            if entry.action == "replace":
                before, old = path.stat(), journal.staged(self._top, number, "old")
                mode = stat.S_IMODE(before.st_mode)
                journal.write_checked(old, path.read_bytes(), mode)
                os.utime(old, ns=(before.st_atime_ns, before.st_mtime_ns))
            journal.write_checked(journal.staged(self._top, number, "new"), wish.content, mode)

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
    """Wait for other commands in this folder, and undo one that was killed. Read the state only once inside."""
    real = os.path.realpath(root)
    # The folder itself is the lock: there is no file to leave behind, and a kill releases it.
    with ExitStack() as held:
        try:
            held.enter_context(locked(real, LOCK_WAIT_SECONDS))
        except Busy:
            raise UserError(tr("another shellhook command is still at work in {root}", root=real)) from None
        journal.recover(Path(real))
        yield Transaction(real)


def locate(folder: str) -> str:
    """The root of the project that holds `folder`, with any killed command undone."""
    root = state.find(folder)
    if root and os.path.lexists(f"{root}/{layout.WORK_FOLDER}"):
        with begin(root):
            root = state.find(folder)  # what was undone may have been `init`
    if not root:
        raise UserError(
            tr("this folder is in no lifecycle project; start one with `shellhook init`, or `shellhook adopt` for code")
        )
    return root
