"""Caches the results of parsing slow files. An edit to a source file takes effect on the next call.

Values are whatever `marshal` can hold. A cache that is missing, damaged or unwritable only costs time.
"""

import contextlib
import hashlib
import marshal
import os
import sys
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, TypeVar

from shellhook import __version__
from shellhook.core import folders, installation, writing

Value = TypeVar("Value")

_BUCKETS = 509
_LENGTH_BYTES = 4
_CHECKSUM_BYTES = 8
_LARGEST_HEADER = 1 << 20
_in_memory: dict[str, tuple[object, Any]] = {}  # by name: the stamp and the value


def stamp(sources: Sequence[str]) -> tuple[object, ...]:
    """Return a value that changes whenever one of the files is edited, replaced, created or removed."""
    marks: list[object] = [__version__, sys.hexversion]
    for path in sources:
        try:
            status = os.stat(path)
            marks.append((path, status.st_ino, status.st_size, status.st_ctime_ns))
        except OSError:
            marks.append(path)
    return tuple(marks)


def cached(name: str, sources: Sequence[str], build: Callable[[], Value]) -> Value:
    """Return `build()`, remembered in memory and on disk until a source changes. Callers must not alter the value."""
    current = stamp(sources)
    entry = _in_memory.get(name)
    if entry is None or entry[0] != current:
        path = _path(name)
        entry = _unpack(_read(path))
        if entry is None or entry[0] != current:
            entry = (current, build())
            _write(path, _pack(entry))
        _in_memory[name] = entry
    value: Value = entry[1]
    return value


class Table:
    """A cached mapping that reads only one bucket for each look-up, so that its size does not slow a start.

    The file holds the header's length, the header (the stamp and each bucket's offset), and then the buckets.
    """

    def __init__(self, name: str, sources: Sequence[str], build: Callable[[], dict[str, Any]]) -> None:
        self._path = _path(name)
        self._stamp = stamp(sources)
        self._build = build
        self._entries: dict[str, Any] = {}  # from the buckets that have been read so far
        self._read_buckets: set[int] = set()
        header_size = int.from_bytes(_read(self._path, 0, _LENGTH_BYTES))
        self._start = _LENGTH_BYTES + header_size
        header = _unpack(_read(self._path, _LENGTH_BYTES, min(header_size, _LARGEST_HEADER)))
        if header is None or header[0] != self._stamp:
            self._rebuild()
        else:
            self._offsets: list[int] = header[1]

    def get(self, key: str) -> Any:
        """Return the key's value, or None if there is none."""
        if key not in self._entries and (index := _bucket_of(key)) not in self._read_buckets:
            begin, end = self._offsets[index : index + 2]
            stored = _unpack(_read(self._path, self._start + begin, end - begin))
            if stored is None or stored[0] != index:
                self._rebuild()
            else:
                self._entries.update(stored[1])
                self._read_buckets.add(index)
        return self._entries.get(key)

    def _rebuild(self) -> None:
        self._entries = self._build()
        self._read_buckets = set(range(_BUCKETS))
        buckets: dict[int, dict[str, Any]] = {index: {} for index in range(_BUCKETS)}
        for key, value in self._entries.items():
            buckets[_bucket_of(key)][key] = value
        packed = [_pack(item) for item in buckets.items()]
        self._offsets = list(accumulate(map(len, packed), initial=0))
        header = _pack((self._stamp, self._offsets))
        _write(self._path, b"".join([len(header).to_bytes(_LENGTH_BYTES), header, *packed]))


def _bucket_of(key: str) -> int:
    return int.from_bytes(key.encode("utf-8", "replace")) % _BUCKETS


def _checksum(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=_CHECKSUM_BYTES).digest()


def _path(name: str) -> str:
    # A name may hold paths, and two installations may share a home. A hash of both keeps the file's name short.
    suffix = _checksum(os.fsencode(f"{installation.PACKAGE} {sys.hexversion} {name}")).hex()
    return f"{folders.cache()}/{name.partition(':')[0]}-{suffix}"


def _pack(value: Any) -> bytes:
    content = marshal.dumps(value)
    return _checksum(content) + content


def _unpack(packed: bytes) -> Any:
    """Return the value that `_pack` was given, or None if the bytes are damaged."""
    content = packed[_CHECKSUM_BYTES:]
    return marshal.loads(content) if content and packed.startswith(_checksum(content)) else None


def _read(path: str, offset: int = 0, size: int = -1) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            file.seek(offset)
            return file.read(size)
    except OSError:
        return b""


def _write(path: str, content: bytes) -> None:
    with contextlib.suppress(OSError):
        writing.write_atomically(path, content, durable=False)
