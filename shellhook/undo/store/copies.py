"""Stores each file content once, under its content id. That is git's id for the blob, so git may hold it instead.

A small content is a row of the database, so that one sync makes any number of them safe. A large one is a file, which
is synced before a row refers to it.
"""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from shellhook.core.deadline import Deadline
from shellhook.git import blobs
from shellhook.git.running import GitError
from shellhook.system.files import copy_file
from shellhook.undo.node import hash_bytes, hash_file, read_part
from shellhook.undo.store import BLOCK_BYTES, Store

_LARGEST_ROW = 1 << 18
_MOST_UNSAVED_BYTES = 4 << 20
_CHUNK = 1 << 20
_BLOBS_AT_ONCE = 2000


class _Row(NamedTuple):
    content: str
    size: int
    file_bytes: int  # what the file below objects/ takes on disk
    data: bytes | None  # None if the content is such a file


class Copies:
    """Reads, adds and removes copies. Other processes see a new copy only after `save`."""

    def __init__(self, store: Store) -> None:
        self.added_bytes = 0
        self._store = store
        self._unsaved: dict[str, _Row] = {}
        self._unsaved_bytes = 0

    def _path(self, content: str) -> str:
        return f"{self._store.root}/objects/{content[:2]}/{content[2:]}"

    def has(self, content: str) -> bool:
        return content in self._unsaved or bool(self._store.one("SELECT 1 FROM copies WHERE content = ?", content))

    def _row_data(self, content: str) -> bytes | None:
        if content in self._unsaved:
            return self._unsaved[content].data
        data: bytes | None = self._store.one("SELECT data FROM copies WHERE content = ?", content)
        return data

    def is_sound(self, content: str, on_progress: Callable[[], None] = lambda: None) -> bool:
        """Read the copy, and return whether it still has this id."""
        if (data := self._row_data(content)) is not None:
            return hash_bytes(data) == content
        try:
            return self.has(content) and hash_file(self._path(content), on_progress)[0] == content
        except OSError:
            return False

    def read(self, content: str, offset: int, size: int) -> bytes:
        """Return part of a copy. Raises OSError if there is none."""
        data = self._row_data(content)
        return read_part(self._path(content), offset, size) if data is None else data[offset : offset + size]

    def extract(self, content: str, destination: str) -> None:
        """Write a copy to a new file."""
        data = self._row_data(content)
        if data is None:
            copy_file(self._path(content), destination)
        else:
            _write_new_file(destination, [data])

    def put(self, source: str, on_progress: Callable[[], None] = lambda: None) -> tuple[str, int]:
        """Copy a file, unless a sound copy is there. Return its id and size. `on_progress` may raise to give up."""
        head = read_part(source, 0, _LARGEST_ROW + 1)
        if len(head) <= _LARGEST_ROW:
            return self.put_bytes(head), len(head)
        may_be_stored = self._store.one("SELECT 1 FROM copies WHERE size = ?", os.lstat(source).st_size)
        if may_be_stored:
            content, size = hash_file(source, on_progress)
            if self.is_sound(content, on_progress):
                return content, size
        return self._put_file(lambda staged: copy_file(source, staged, on_progress), on_progress)

    def put_bytes(self, data: bytes) -> str:
        """Store some bytes, and return their id."""
        content = hash_bytes(data)
        if self._row_data(content) != data:
            self._add(_Row(content, len(data), 0, data))
        return content

    def _put_file(self, write: Callable[[str], None], on_progress: Callable[[], None]) -> tuple[str, int]:
        staged = self._store.work_path()
        try:
            write(staged)  # first, so that the id is that of the copy even if the file goes on changing
            content, size = hash_file(staged, on_progress)
            _sync(staged)
            path = self._path(content)
            os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
            os.rename(staged, path)
        except BaseException:
            with suppress(OSError):
                os.unlink(staged)
            raise
        _sync(os.path.dirname(path))
        self.adopt_file(content)
        return content, size

    def adopt_file(self, content: str) -> None:
        """Take in a copy that lies below objects/ already."""
        status = os.stat(self._path(content))
        self._add(_Row(content, status.st_size, status.st_blocks * BLOCK_BYTES, None))

    def _add(self, row: _Row) -> None:
        self._unsaved[row.content] = row
        self._unsaved_bytes += len(row.data or b"")
        self.added_bytes += row.size
        if self._unsaved_bytes > _MOST_UNSAVED_BYTES:
            self.save()

    def save(self) -> None:
        if not self._unsaved:
            return
        with self._store.transaction():
            # Replacing a row would not fire the trigger that keeps count of the files' bytes.
            self._store.for_each("DELETE FROM copies WHERE content = ?", self._unsaved)
            self._store.insert("copies", list(self._unsaved.values()))
        self._unsaved = {}
        self._unsaved_bytes = 0

    def take_from_git(self, git_folder: str, contents: list[str], deadline: Deadline) -> None:
        """Copy those of the blobs that the repository has. Each is stored under the id of what git really gives."""
        reader = blobs.BlobReader(git_folder, contents, deadline)
        with suppress(GitError):
            for _ in contents:
                size = reader.next_size()
                if size is None:
                    continue
                if size <= _LARGEST_ROW:
                    self.put_bytes(b"".join(reader.content(size)))
                else:
                    self._put_file(partial(_write_new_file, pieces=reader.content(size)), deadline.check)

    def take_wanted_blobs(self, deadline: Deadline, room: int) -> None:
        """Copy the contents that the journal needs and only git has, since git may lose them. Raises OverBudget.

        Once `room` bytes have been copied, the rest are left to git for good.
        """
        store = self._store
        limit = self.added_bytes + room
        while wanted := store.rows("SELECT content, git_folder FROM wanted_blobs LIMIT ?", _BLOBS_AT_ONCE):
            try:
                if self.added_bytes < limit:
                    self._take_missing(wanted, deadline)
            finally:
                self.save()
            with store.transaction():
                store.for_each("DELETE FROM wanted_blobs WHERE content = ?", (content for content, _ in wanted))

    def _take_missing(self, wanted: list[tuple[str, bytes]], deadline: Deadline) -> None:
        for git_folder in {folder for _, folder in wanted}:
            if missing := [content for content, folder in wanted if folder == git_folder and not self.has(content)]:
                self.take_from_git(os.fsdecode(git_folder), missing, deadline)

    def remove(self, contents: Iterable[str], overwrite: bool = False) -> None:
        """Remove copies. With `overwrite`, a file is filled with zeros first, as the database does with its rows."""
        contents = list(contents)
        with self._store.transaction():
            self._store.for_each("DELETE FROM copies WHERE content = ?", contents)
            self._store.for_each("DELETE FROM promised WHERE content = ?", contents)
        for path in filter(os.path.exists, map(self._path, contents)):
            if overwrite:
                _fill_with_zeros(path)
            os.unlink(path)
            with suppress(OSError):
                os.rmdir(os.path.dirname(path))

    def remove_files_without_a_row(self) -> None:
        """Remove the files that a kill, or an earlier format, has left below objects/."""
        for path in list(Path(self._store.root).glob("objects/*/*")):
            content = path.parent.name + path.name
            if not self._store.one("SELECT 1 FROM copies WHERE content = ? AND data IS NULL", content):
                self._store.remove(str(path.relative_to(self._store.root)))


def _fill_with_zeros(path: str) -> None:
    with open(path, "r+b", buffering=0) as file:
        for left in range(os.fstat(file.fileno()).st_size, 0, -_CHUNK):
            file.write(bytes(min(left, _CHUNK)))
        os.fsync(file.fileno())


def _write_new_file(path: str, pieces: Iterable[bytes]) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.writelines(pieces)


def _sync(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
