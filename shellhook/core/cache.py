"""Compiled copies of files that are slow to parse, keyed on their sources so that an edit counts on the next call.

Values are whatever `marshal` can hold. A cache that is missing, damaged or unwritable only costs time.
"""

from __future__ import annotations

import _imp
import contextlib
import marshal
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from shellhook import __version__
from shellhook.core import folders, installation, writing

Value = TypeVar("Value")

_BUCKETS = 509
_HEADER_BYTES = 4
_CHECKSUM_BYTES = 8
_warm: dict[str, tuple[object, Any]] = {}


def stamp(sources: Sequence[str]) -> tuple[object, ...]:
    """Changes whenever one of the files is edited, replaced, created or removed."""
    marks: list[object] = [__version__, sys.hexversion]
    for path in sources:
        try:
            status = os.stat(path)
            marks.append((path, status.st_ino, status.st_size, status.st_ctime_ns))
        except OSError:
            marks.append(path)
    return tuple(marks)


def cached(name: str, sources: Sequence[str], build: Callable[[], Value]) -> Value:
    """`build()`, remembered in this process and on disk. Callers must not change the value."""
    current = stamp(sources)
    entry = _warm.get(name)
    if entry is None or entry[0] != current:
        path = _path(name)
        entry = _unseal(_read(path))
        if entry is None or entry[0] != current:
            entry = (current, build())
            _write(path, _seal(entry))
        _warm[name] = entry
    value: Value = entry[1]
    return value


class Table:
    """A cached mapping that reads one bucket for each look-up, so its size does not slow a start."""

    def __init__(self, name: str, sources: Sequence[str], build: Callable[[], dict[str, Any]]) -> None:
        self._path = _path(name)
        self._stamp = stamp(sources)
        self._build = build
        self._entries: dict[str, Any] = {}  # of the buckets read so far
        self._read_buckets: set[int] = set()
        self._start = _HEADER_BYTES + int.from_bytes(_read(self._path, 0, _HEADER_BYTES))
        header = _unseal(_read(self._path, _HEADER_BYTES, min(self._start - _HEADER_BYTES, 1 << 20)))
        if header is None or header[0] != self._stamp:
            self._rebuild()
        else:
            self._offsets: list[int] = header[1]

    def get(self, key: str) -> Any:
        if key not in self._entries and (index := _bucket_of(key)) not in self._read_buckets:
            begin, end = self._offsets[index : index + 2]
            stored = _unseal(_read(self._path, self._start + begin, end - begin))
            if stored is None or stored[0] != index:
                self._rebuild()
            else:
                self._entries.update(stored[1])
                self._read_buckets.add(index)
        return self._entries.get(key)

    def _rebuild(self) -> None:
        self._entries, self._read_buckets = self._build(), set(range(_BUCKETS))
        buckets: dict[int, dict[str, Any]] = {index: {} for index in range(_BUCKETS)}
        for key, value in self._entries.items():
            buckets[_bucket_of(key)][key] = value
        sealed = [_seal(item) for item in buckets.items()]
        self._offsets = [0]
        for bucket in sealed:
            self._offsets.append(self._offsets[-1] + len(bucket))
        header = _seal((self._stamp, self._offsets))
        _write(self._path, b"".join([len(header).to_bytes(_HEADER_BYTES), header, *sealed]))


def _bucket_of(key: str) -> int:
    return int.from_bytes(key.encode("utf-8", "replace")) % _BUCKETS


def _checksum(content: bytes) -> bytes:
    return _imp.source_hash(0, content)  # SipHash, with no library to load


def _path(name: str) -> str:
    # Names hold paths, and two installations may share a home: both go into a short suffix.
    suffix = _checksum(os.fsencode(f"{installation.PACKAGE} {sys.hexversion} {name}")).hex()
    return f"{folders.cache()}/{name.partition(':')[0]}-{suffix}"


def _seal(value: Any) -> bytes:
    content = marshal.dumps(value)
    return _checksum(content) + content


def _unseal(sealed: bytes) -> Any:
    content = sealed[_CHECKSUM_BYTES:]
    return marshal.loads(content) if content and sealed.startswith(_checksum(content)) else None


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
