"""File contents, each stored once. An id is the one that git gives a blob, so either may hold a content."""

from __future__ import annotations

import os
import stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shellhook.undo.store import Store

_CHUNK = 1 << 20
_CLONE_CHUNK = 1 << 25


def name(content: str) -> str:
    return f"objects/{content[:2]}/{content[2:]}"


def path(store: Store, content: str) -> str:
    return f"{store.root}/{name(content)}"


def has(store: Store, content: str, size: int) -> bool:
    try:
        return os.stat(path(store, content)).st_size == size
    except OSError:
        return False


def put(store: Store, source: str, tick: Callable[[], None] = lambda: None) -> tuple[str, int, bool]:
    """Store a file. Returns its id, its size, and whether it is new. `tick` may raise to give up."""
    reader = _open(source)
    try:
        head = os.read(reader, _CHUNK)
        if len(head) < _CHUNK and not os.read(reader, 1):
            return put_bytes(store, head)
        staged = store.work_path()
        try:
            os.lseek(reader, 0, os.SEEK_SET)
            _copy(reader, staged, tick)  # first, so that the id is that of the copy even if the file goes on changing
            content, size = identify(staged, tick)
            is_new = not has(store, content, size)
            os.makedirs(os.path.dirname(path(store, content)), 0o700, exist_ok=True)
            os.rename(staged, path(store, content))  # also over an earlier copy, which may be damaged
            return content, size, is_new
        finally:
            store.remove(staged.removeprefix(store.root + "/"))
    finally:
        os.close(reader)


def put_bytes(store: Store, data: bytes) -> tuple[str, int, bool]:
    import hashlib

    content = hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
    if store.read(name(content)) == data and has(store, content, len(data)):
        return content, len(data), False
    if not os.path.isdir(folder := os.path.dirname(path(store, content))):
        os.makedirs(folder, 0o700, exist_ok=True)
    store.write(name(content), data)
    return content, len(data), True


def identify(source: str, tick: Callable[[], None] = lambda: None) -> tuple[str, int]:
    """A file's id and size."""
    import hashlib

    with open(_open(source), "rb", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        digest = hashlib.sha1(b"blob %d\0" % size, usedforsecurity=False)
        while chunk := file.read(_CHUNK):
            digest.update(chunk)
            tick()
    return digest.hexdigest(), size


def part(source: str, offset: int, size: int) -> bytes:
    reader = _open(source)
    try:
        return os.pread(reader, size, offset)
    finally:
        os.close(reader)


def copy(source: str, destination: str, in_place: bool = False) -> None:
    reader = _open(source)
    try:
        _copy(reader, destination, lambda: None, os.O_TRUNC | os.O_NOFOLLOW if in_place else os.O_CREAT | os.O_EXCL)
    finally:
        os.close(reader)


def destroy(store: Store, content: str) -> None:
    """Overwrite the copy before it goes, as `shred` does with the file."""
    with open(path(store, content), "r+b", buffering=0) as file:
        for left in range(os.fstat(file.fileno()).st_size, 0, -_CHUNK):
            file.write(bytes(min(left, _CHUNK)))
        os.fsync(file.fileno())
    store.remove(name(content))


def _open(source: str) -> int:
    """The file may have become a pipe, a link or a device since it was looked at."""
    reader = os.open(source, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(reader).st_mode):
        os.close(reader)
        raise FileNotFoundError(source)
    return reader


def _copy(reader: int, destination: str, tick: Callable[[], None], flags: int = os.O_CREAT | os.O_EXCL) -> None:
    with open(os.open(destination, os.O_WRONLY | flags, 0o600), "wb") as writer:
        try:  # the kernel's own copy, which on btrfs, XFS and ZFS shares the blocks
            while hasattr(os, "copy_file_range") and os.copy_file_range(reader, writer.fileno(), _CLONE_CHUNK):
                tick()
        except OSError:
            pass  # as between two file systems; a real fault shows again in the plain copy
        while chunk := os.read(reader, _CHUNK):
            writer.write(chunk)
            tick()
