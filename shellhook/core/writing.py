"""Writes files so that a kill leaves either the old or the new content, and locks them against other processes."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

STAGED_ENDING = ".tmp"
_POLL_SECONDS = 0.003


class Busy(Exception):
    """Another process holds the lock."""


@contextmanager
def locked(path: str, seconds: float, shared: bool = False) -> Iterator[None]:
    """Hold a lock on a folder, or on a file that is created if need be. Raise Busy after waiting for `seconds`."""
    descriptor = os.open(path, os.O_RDONLY if os.path.isdir(path) else os.O_RDONLY | os.O_CREAT, 0o600)
    try:
        end = time.monotonic() + seconds
        while True:
            try:
                fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() >= end:
                    raise Busy from None
                time.sleep(_POLL_SECONDS)
        yield
    finally:
        os.close(descriptor)


def make_private_folder(path: str) -> None:
    """Create a folder that only the user can enter. A parent named `shellhook` is made private too."""
    parent = os.path.dirname(path)
    if os.path.basename(parent) == "shellhook":
        os.makedirs(parent, 0o700, exist_ok=True)
    os.makedirs(path, 0o700, exist_ok=True)


def write_atomically(path: str, content: bytes, mode: int = 0o600, *, durable: bool = True) -> None:
    """Replace the file behind `path`, so that a symlink stays a symlink. An existing file keeps its mode."""
    path = os.path.realpath(path)
    make_private_folder(os.path.dirname(path))
    if os.path.exists(path):
        mode = os.stat(path).st_mode & 0o7777
    staged = f"{path}.{os.urandom(4).hex()}{STAGED_ENDING}"
    descriptor = os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fchmod(descriptor, mode)
            if durable:
                os.fsync(descriptor)
        os.replace(staged, path)
    except BaseException:
        os.unlink(staged)
        raise
