"""Copies one file's content."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_CHUNK = 1 << 20
_CLONE_CHUNK = 1 << 25


def copy(source: str, destination: str, tick: Callable[[], None] = lambda: None, in_place: bool = False) -> int:
    """Returns the size. `tick` is called between chunks, and may raise to give up."""
    # The source may have become a pipe or a link since it was looked at.
    reader = os.open(source, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        flags = os.O_TRUNC | os.O_NOFOLLOW if in_place else os.O_CREAT | os.O_EXCL
        with open(os.open(destination, os.O_WRONLY | flags, 0o600), "wb") as writer:
            size = _clone(reader, writer.fileno(), tick)
            while chunk := os.read(reader, _CHUNK):
                size += writer.write(chunk)
                tick()
            return size
    finally:
        os.close(reader)


def _clone(reader: int, writer: int, tick: Callable[[], None]) -> int:
    """As much as the kernel will do itself: on btrfs, XFS and ZFS the two files then share their blocks."""
    size = 0
    try:
        while hasattr(os, "copy_file_range") and (done := os.copy_file_range(reader, writer, _CLONE_CHUNK)):
            size += done
            tick()
    except OSError:
        pass  # as between two file systems; a real fault shows again in the plain copy
    return size
