"""Reads what a record holds, from the entry's folder or from git."""

from __future__ import annotations

import filecmp
import os
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from shellhook.core.deadline import unlimited
from shellhook.core.i18n import tr
from shellhook.git import running as git
from shellhook.git.repository import has_content
from shellhook.reach.contents import Item, look_at
from shellhook.undo.entry import BLOB, COPY, HARD_LINK, SYMLINK, Record
from shellhook.undo.store import Slot


def kept_path(slot: Slot, record: Record) -> str:
    return f"{slot.path}/{record.content}"


def problem(slot: Slot, record: Record) -> str:
    """Why the kept file cannot be used; empty if it can."""
    if record.kind not in (COPY, HARD_LINK):
        return ""
    kept = look_at(kept_path(slot, record))
    is_sound = kept is not None and (record.kind == HARD_LINK or kept.size == record.size)
    return "" if is_sound else tr("its copy is missing or damaged")


def has_changed(slot: Slot, record: Record) -> bool:
    """A hard link is the file itself, so a program that had it open may have gone on writing."""
    kept = look_at(kept_path(slot, record)) if record.kind == HARD_LINK else None
    return kept is not None and (kept.size, kept.status.st_mtime_ns) != (record.size, record.modified)


def is_the_kept_file(slot: Slot, record: Record, item: Item) -> bool:
    """The command did not unlink it after all."""
    kept = look_at(kept_path(slot, record)) if record.kind == HARD_LINK else None
    return kept is not None and os.path.samestat(kept.status, item.status)


def is_same(slot: Slot, record: Record, item: Item) -> bool:
    """Whether something of the record's type has the record's content."""
    if record.kind == SYMLINK:
        return os.readlink(item.path) == record.content
    if record.kind == BLOB:
        return item.size == record.size and has_content(item.path, item.status, record.content, unlimited())
    if record.kind not in (COPY, HARD_LINK) or is_the_kept_file(slot, record, item):
        return True
    try:
        filecmp.clear_cache()  # it goes by size and time
        return filecmp.cmp(kept_path(slot, record), item.path, shallow=False)
    except OSError:
        return False


def by_repository(records: Sequence[Record]) -> dict[str, list[Record]]:
    groups: dict[str, list[Record]] = {}
    for record in records:
        if record.kind == BLOB:
            groups.setdefault(record.repository, []).append(record)
    return groups


def missing_blobs(records: Sequence[Record]) -> set[str]:
    missing: set[str] = set()
    for repository, group in by_repository(records).items():
        blobs = {record.content for record in group}
        try:
            lines = git.ask(repository, ["--git-dir=.", "cat-file", "--batch-check"], unlimited(), git.joined(blobs))
        except git.GitError:
            lines = ""
        missing |= blobs - {line.split()[0] for line in lines.splitlines() if " blob " in line}
    return missing


class Blobs:
    """The blobs of some records of one repository, to be taken in their order."""

    def __init__(self, records: Sequence[Record]) -> None:
        feed = git.joined(record.content for record in records)
        arguments = ["--git-dir=.", "cat-file", "--batch"]
        self._chunks: Iterator[bytes] = git.stream(records[0].repository, arguments, unlimited(), feed)
        self._buffer = bytearray()

    def write_next(self, file: BinaryIO) -> None:
        while b"\n" not in self._buffer:
            self._fill()
        end = self._buffer.index(b"\n")
        heading = self._take(end + 1).split()
        if heading[1] != b"blob":
            raise git.GitError(tr("git no longer has it"))
        left = int(heading[2])
        while left:
            left -= file.write(self._take(left))
        self._take(1)

    def _take(self, most: int) -> bytes:
        if not self._buffer:
            self._fill()
        taken = bytes(self._buffer[:most])
        del self._buffer[:most]
        return taken

    def _fill(self) -> None:
        chunk = next(self._chunks, None)
        if chunk is None:
            raise git.GitError(tr("git no longer has it"))
        self._buffer += chunk
