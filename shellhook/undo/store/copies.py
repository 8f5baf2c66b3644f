"""File contents, each stored once. An id is the one that git gives a blob, so either may hold a content.

Small ones are rows of the database, so that one sync makes any number of them safe. A large one is a file, which is
synced before a row names it.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from shellhook.core.deadline import Deadline
from shellhook.git import blobs
from shellhook.git.running import GitError
from shellhook.system.files import copy_file
from shellhook.undo.node import id_of, identify, read_part
from shellhook.undo.store import Store

_LARGEST_ROW = 1 << 18
_MOST_UNSAVED_BYTES = 4 << 20
_CHUNK = 1 << 20
_BLOBS_AT_ONCE = 2000


def file_name(content: str) -> str:
    return f"objects/{content[:2]}/{content[2:]}"


class Copies:
    """New copies count only after `save`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._unsaved: dict[str, tuple[str, int, int, bytes | None]] = {}
        self._unsaved_bytes = 0
        self.added = 0  # bytes

    def _path(self, content: str) -> str:
        return f"{self._store.root}/{file_name(content)}"

    def has(self, content: str) -> bool:
        return content in self._unsaved or bool(self._store.one("SELECT 1 FROM copies WHERE content = ?", content))

    def _row_data(self, content: str) -> bytes | None:
        if content in self._unsaved:
            return self._unsaved[content][3]
        data: bytes | None = self._store.one("SELECT data FROM copies WHERE content = ?", content)
        return data

    def is_sound(self, content: str, on_progress: Callable[[], None] = lambda: None) -> bool:
        """Read the copy, and return whether it still has this id."""
        if (data := self._row_data(content)) is not None:
            return id_of(data) == content
        try:
            return self.has(content) and identify(self._path(content), on_progress)[0] == content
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
            write_new(destination, [data])

    def put(self, source: str, on_progress: Callable[[], None] = lambda: None) -> tuple[str, int]:
        """Copy a file, unless a sound copy is there. Returns its id and size. `on_progress` may raise to give up."""
        head = read_part(source, 0, _LARGEST_ROW + 1)
        if len(head) <= _LARGEST_ROW:
            return self.put_bytes(head), len(head)
        if self._store.one("SELECT 1 FROM copies WHERE size = ?", os.lstat(source).st_size):
            content, size = identify(source, on_progress)
            if self.is_sound(content, on_progress):
                return content, size
        return self._put_file(lambda staged: copy_file(source, staged, on_progress), on_progress)

    def put_bytes(self, data: bytes) -> str:
        content = id_of(data)
        if self._row_data(content) != data:
            self._add(content, len(data), 0, data)
        return content

    def _put_file(self, write: Callable[[str], None], on_progress: Callable[[], None]) -> tuple[str, int]:
        staged = self._store.work_path()
        try:
            write(staged)  # first, so that the id is that of the copy even if the file goes on changing
            content, size = identify(staged, on_progress)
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
        self._add(content, status.st_size, status.st_blocks * 512, None)

    def _add(self, content: str, size: int, file_bytes: int, data: bytes | None) -> None:
        self._unsaved[content] = (content, size, file_bytes, data)
        self._unsaved_bytes += len(data or b"")
        self.added += size
        if self._unsaved_bytes > _MOST_UNSAVED_BYTES:
            self.save()

    def save(self) -> None:
        if self._unsaved:
            with self._store.transaction():
                self._store.database.executemany("DELETE FROM copies WHERE content = ?", zip(self._unsaved))
                self._store.insert("copies", list(self._unsaved.values()))
            self._unsaved, self._unsaved_bytes = {}, 0

    def take_from_git(self, git_folder: str, contents: list[str], deadline: Deadline) -> None:
        """Copy those of the blobs that the repository has. Each is stored under the id of what git really gives."""
        reader = blobs.BlobReader(git_folder, contents, deadline)
        with suppress(GitError):
            for _ in contents:
                size = reader.next_size()
                if size is not None and size <= _LARGEST_ROW:
                    self.put_bytes(b"".join(reader.content(size)))
                elif size is not None:
                    pieces = reader.content(size)
                    self._put_file(lambda staged, pieces=pieces: write_new(staged, pieces), deadline.check)  # type: ignore[misc]

    def take_wanted_blobs(self, deadline: Deadline, room: int) -> None:
        """Copy what the journal needs and only git has so far, since git may lose it. Raises OverBudget."""
        store, start = self._store, self.added
        while rows := store.query("SELECT content, git_folder FROM wanted_blobs LIMIT ?", _BLOBS_AT_ONCE).fetchall():
            try:
                for folder in {folder for _, folder in rows} if self.added - start < room else ():
                    missing = [content for content, its in rows if its == folder and not self.has(content)]
                    if missing:
                        self.take_from_git(os.fsdecode(folder), missing, deadline)
            finally:
                self.save()
            with store.transaction():
                store.database.executemany("DELETE FROM wanted_blobs WHERE content = ?", [row[:1] for row in rows])

    def remove(self, contents: Iterable[str], overwrite: bool = False) -> None:
        """Remove copies. With `overwrite`, a file is filled with zeros first, as the database does with its rows."""
        contents = list(contents)
        with self._store.transaction():
            self._store.database.executemany("DELETE FROM copies WHERE content = ?", zip(contents))
            self._store.database.executemany("DELETE FROM promised WHERE content = ?", zip(contents))
        for path in filter(os.path.exists, map(self._path, contents)):
            if overwrite:
                with open(path, "r+b", buffering=0) as file:
                    for left in range(os.fstat(file.fileno()).st_size, 0, -_CHUNK):
                        file.write(bytes(min(left, _CHUNK)))
                    os.fsync(file.fileno())
            os.unlink(path)
            with suppress(OSError):
                os.rmdir(os.path.dirname(path))

    def files_without_a_row(self) -> Iterator[str]:
        """Yield the ids of the files that a kill, or an earlier format, has left below objects/."""
        for path in Path(self._store.root).glob("objects/*/*"):
            content = path.parent.name + path.name
            if not self._store.one("SELECT 1 FROM copies WHERE content = ? AND data IS NULL", content):
                yield content


def write_new(path: str, pieces: Iterable[bytes]) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.writelines(pieces)


def _sync(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
