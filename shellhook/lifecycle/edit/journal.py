"""Applies a transaction's steps under a journal, so that they can be undone, even by the next process after a kill.

The work folder holds the new and the old content of step N as `N.new` and `N.old`. While `journal.json` is in that
folder, the transaction has not happened.
"""

import contextlib
import errno
import hashlib
import json
import os
import shutil
from enum import StrEnum
from pathlib import Path
from typing import Literal, NamedTuple

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle.project.layout import JOURNAL, WORK_FOLDER
from shellhook.system import spellings

_FORMAT_VERSION = 1


class Operation(StrEnum):
    FOLDER = "folder"  # make one
    CREATE = "create"
    REPLACE = "replace"
    REMOVE = "remove"
    MOVE = "move"


class JournalStep(NamedTuple):
    action: Operation
    path: str  # relative to the root
    digest: str = ""  # of the new content, for CREATE and REPLACE
    destination: str = ""  # for MOVE


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def staged_path(root: Path, number: int, version: Literal["old", "new"]) -> Path:
    return root / WORK_FOLDER / f"{number}.{version}"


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


def run(root: Path, steps: list[JournalStep]) -> None:
    """Apply steps whose contents are staged, in order. They count from the moment that the journal is removed."""
    record = {"version": _FORMAT_VERSION, "entries": [step._asdict() for step in steps]}
    draft = root / f"{JOURNAL}.draft"
    write_checked(draft, json.dumps(record).encode())
    draft.replace(root / JOURNAL)
    _sync_folder(root / WORK_FOLDER)
    for number, step in enumerate(steps):
        _apply(root, number, step)
    for folder in {(root / name).parent for step in steps for name in (step.path, step.destination) if name}:
        _sync_folder(folder)
    (root / JOURNAL).unlink()
    shutil.rmtree(root / WORK_FOLDER, ignore_errors=True)


def recover(root: Path) -> None:
    """Undo an unfinished transaction. This may itself be cut short and run again."""
    work = root / WORK_FOLDER
    if work.is_symlink() or work.is_file():
        raise UserError(tr("{path} is in the way; remove it", path=work))
    if (root / JOURNAL).exists():
        for number, step in reversed(list(enumerate(_read(root)))):
            _undo(root, number, step)
        (root / JOURNAL).unlink()
    if work.exists():
        shutil.rmtree(work)


def _apply(root: Path, number: int, step: JournalStep) -> None:
    path = root / step.path
    if step.action == Operation.FOLDER:
        path.mkdir()
    elif step.action == Operation.REMOVE:
        path.replace(staged_path(root, number, "old"))
    elif step.action == Operation.MOVE:
        path.rename(root / step.destination)
    else:
        staged_path(root, number, "new").replace(path)


def _undo(root: Path, number: int, step: JournalStep) -> None:
    """Take a step back, if it was applied. A file that somebody has edited since then is left as it is."""
    path = root / step.path
    old = staged_path(root, number, "old")
    if step.action == Operation.FOLDER:
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()
    elif step.action in (Operation.REMOVE, Operation.MOVE):
        moved_to = old if step.action == Operation.REMOVE else root / step.destination
        if os.path.lexists(moved_to) and not os.path.lexists(path):
            moved_to.rename(path)
    elif path.is_file() and digest(path.read_bytes()) == step.digest:
        if step.action == Operation.CREATE:
            path.unlink()
        elif old.exists():
            old.replace(path)


def _read(root: Path) -> list[JournalStep]:
    path = root / JOURNAL
    try:
        record = json.loads(path.read_bytes())
        if record["version"] != _FORMAT_VERSION:
            raise UserError(tr("{path} was written by another version of shellhook; upgrade shellhook", path=path))
        steps = [JournalStep(**entry | {"action": Operation(entry["action"])}) for entry in record["entries"]]
        # A journal can arrive with a clone, so it may touch nothing but the project's own files.
        names = [step.path for step in steps] + [step.destination for step in steps if step.destination]
        if all(_is_project_file(root, name) for name in names):
            return steps
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise UserError(tr("{path} is damaged; look over the project, then remove {folder}", path=path, folder=WORK_FOLDER))


def _is_project_file(root: Path, name: str) -> bool:
    path = root / name
    folder = Path(spellings.real_path(path.parent))
    if path.name == ".." or not folder.is_relative_to(root):
        return False
    return ".git" not in (part.lower() for part in (folder / path.name).relative_to(root).parts)


def _sync_folder(folder: Path) -> None:
    with contextlib.suppress(OSError):  # not every volume can sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
