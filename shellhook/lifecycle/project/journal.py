"""The record that lets a transaction be undone, by the process that began it or by the next one after a kill.

The work folder holds `N.new` and `N.old` for the Nth entry. While `journal.json` is in it, the transaction has not
happened.
"""

import contextlib
import errno
import hashlib
import json
import os
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle.project.layout import JOURNAL, WORK_FOLDER
from shellhook.system import spellings

FORMAT_VERSION = 1
_ACTIONS = ("folder", "create", "replace", "remove", "move")


@dataclass(frozen=True)
class JournalStep:
    action: str
    path: str  # from the root
    digest: str = ""  # create, replace: of the new content
    destination: str = ""  # move


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def staged(root: Path, number: int, age: str) -> Path:
    return root / WORK_FOLDER / f"{number}.{age}"


def write_checked(path: Path, content: bytes, mode: int | None = None) -> None:
    """Write a new file through to the disk, and read it back."""
    with path.open("xb") as file:
        if mode is not None:
            os.fchmod(file.fileno(), mode)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if path.read_bytes() != content:
        raise OSError(errno.EIO, "it did not read back as it was written", str(path))


def run(root: Path, entries: list[JournalStep]) -> None:
    """Apply staged entries in order. They count from the moment that the journal is removed."""
    draft = root / f"{JOURNAL}.draft"
    write_checked(draft, json.dumps({"version": FORMAT_VERSION, "entries": list(map(asdict, entries))}).encode())
    draft.replace(root / JOURNAL)
    _sync(root / WORK_FOLDER)
    for number, entry in enumerate(entries):
        _apply(root, number, entry)
    for folder in {(root / name).parent for entry in entries for name in (entry.path, entry.destination) if name}:
        _sync(folder)
    (root / JOURNAL).unlink()
    shutil.rmtree(root / WORK_FOLDER, ignore_errors=True)


def recover(root: Path) -> None:
    """Undo an unfinished transaction. This may itself be cut short and run again."""
    work = root / WORK_FOLDER
    if work.is_symlink() or work.is_file():
        raise UserError(tr("{path} is in the way; remove it", path=work))
    if (root / JOURNAL).exists():
        for number, entry in reversed(list(enumerate(_read(root)))):
            _undo(root, number, entry)
        (root / JOURNAL).unlink()
    if work.exists():
        shutil.rmtree(work)


def _apply(root: Path, number: int, entry: JournalStep) -> None:
    path = root / entry.path
    if entry.action == "folder":
        path.mkdir()
    elif entry.action == "remove":
        path.replace(staged(root, number, "old"))
    elif entry.action == "move":
        path.rename(root / entry.destination)
    else:
        staged(root, number, "new").replace(path)


def _undo(root: Path, number: int, entry: JournalStep) -> None:
    path, old = root / entry.path, staged(root, number, "old")
    if entry.action == "folder":
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()
    elif entry.action in ("remove", "move"):
        kept = old if entry.action == "remove" else root / entry.destination
        if os.path.lexists(kept) and not os.path.lexists(path):
            kept.rename(path)
    # A file that somebody has edited since the kill is theirs, and stays.
    elif path.is_file() and digest(path.read_bytes()) == entry.digest:
        if entry.action == "create":
            path.unlink()
        elif old.exists():
            old.replace(path)


def _read(root: Path) -> list[JournalStep]:
    path = root / JOURNAL
    damaged = UserError(
        tr("{path} is damaged; look over the project, then remove {folder}", path=path, folder=WORK_FOLDER)
    )
    try:
        record = json.loads(path.read_bytes())
        if record["version"] != FORMAT_VERSION:
            raise UserError(tr("{path} was written by another version of shellhook; upgrade shellhook", path=path))
        entries = [JournalStep(**entry) for entry in record["entries"]]
        # A journal can arrive with a clone, so it is trusted no further than the project's own files.
        if not all(
            entry.action in _ACTIONS and _is_inside(root, entry.path) and _is_inside(root, entry.destination or "-")
            for entry in entries
        ):
            raise damaged
    except (ValueError, KeyError, TypeError, RecursionError):
        raise damaged from None
    return entries


def _is_inside(root: Path, name: str) -> bool:
    path = root / name
    folder = Path(spellings.real_path(path.parent))
    if path.name == ".." or not folder.is_relative_to(root):
        return False
    return ".git" not in (part.lower() for part in (folder / path.name).relative_to(root).parts)


def _sync(folder: Path) -> None:
    with contextlib.suppress(OSError):  # not every volume can
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
