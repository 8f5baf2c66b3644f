"""File operations that Python's `os` lacks, or that differ between Linux and macOS."""

import ctypes
import errno
import os
import re
import stat
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache

from shellhook import system
from shellhook.core import folders
from shellhook.system import macos

IN_THE_CLOUD = errno.EDEADLK  # what macOS answers when a placeholder may not be downloaded

# Linux's statx(2), which Python does not wrap.
_AT_FDCWD = -100
_AT_SYMLINK_NOFOLLOW = 0x100
_STATX_BTIME = 0x800
_STATX_BYTES = 256
_BTIME_OFFSET = 80

# macOS's file flags.
_SF_DATALESS = 0x40000000
_HARMLESS_FLAGS = 0x40 | 0x8000  # UF_TRACKED and UF_HIDDEN

_CHUNK = 1 << 20
_KERNEL_CHUNK = 1 << 25
# Below a Mac's home: listing one of these makes the system ask the person for access, or refuse.
_PRIVATE_FOLDERS = (
    r"/(Desktop|Documents|Downloads|\.Trash|Music/Music|(Pictures|Movies)/[^/]+library"
    r"|Library/(Calendars|CloudStorage|Containers|Cookies|Group Containers|Mail|Messages|Mobile Documents|Photos"
    r"|Reminders|Safari|Application Support/(AddressBook|MobileSync)))"
)


@cache
def _find_statx() -> Callable[..., int] | None:
    return getattr(ctypes.CDLL(None), "statx", None)


def birth_time(path: str, status: os.stat_result) -> int:
    """Return when the inode was made, in nanoseconds, or 0 if the file system does not say.

    Inode numbers are used again. Together with this time, one identifies a file through any rename.
    """
    statx = _find_statx()
    if statx is None:
        return int(getattr(status, "st_birthtime", 0) * 1e9)
    answer = ctypes.create_string_buffer(_STATX_BYTES)
    failed = statx(_AT_FDCWD, os.fsencode(path), _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, answer)
    if failed or not struct.unpack_from("I", answer)[0] & _STATX_BTIME:
        return 0
    seconds, nanoseconds = struct.unpack_from("qI", answer, _BTIME_OFFSET)
    return int(seconds * 1_000_000_000 + nanoseconds)


def is_in_the_cloud(path: str) -> bool:
    """Return whether a file or a folder is only a placeholder, which reading or listing it would download."""
    try:
        return system.IS_MAC and bool(macos.file_flags(path) & _SF_DATALESS)
    except (OSError, ValueError):
        return False


def is_off_limits(folder: str) -> bool:
    """Return whether a walk that comes upon a folder must stay out, since listing it starts a download or a prompt."""
    if not system.IS_MAC:
        return False
    home = folders.home()
    is_private = folder.startswith(home) and bool(re.fullmatch(_PRIVATE_FOLDERS, folder.removeprefix(home)))
    return is_private or is_in_the_cloud(folder)


class _DownloadBlock:
    """Turns cloud downloads off. That applies to the whole process, so they stay off until the last thread leaves."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._threads = 0
        self._usual_policy = 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        if not system.IS_MAC:
            yield
            return
        with self._lock:
            if not self._threads:
                self._usual_policy = macos.set_download_policy(macos.DOWNLOADS_OFF)
            self._threads += 1
        try:
            yield
        finally:
            with self._lock:
                self._threads -= 1
                if not self._threads:
                    macos.set_download_policy(self._usual_policy)


# Inside `with no_downloads():`, reading a cloud placeholder fails, in this process and in any git that it starts.
no_downloads = _DownloadBlock()


def open_file(path: str) -> int:
    """Open a regular file for reading. It may have become a pipe, a link or a device since it was looked at."""
    if is_in_the_cloud(path):
        raise OSError(IN_THE_CLOUD, os.strerror(IN_THE_CLOUD), path)
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise FileNotFoundError(path)
    return descriptor


def copy_file(
    source: str, destination: str, on_progress: Callable[[], None] = lambda: None, in_place: bool = False
) -> None:
    """Copy a file's content to a new private file, or `in_place` over an existing one.

    The kernel's fast ways come first, with which APFS, btrfs and XFS share the blocks. Their failure is not an error,
    since a real fault shows again in the plain copy that follows.
    """
    with open(open_file(source), "rb", buffering=0) as reader:
        if system.IS_MAC and not in_place and _clone(source, reader.fileno(), destination):
            return
        flags = os.O_TRUNC | os.O_NOFOLLOW if in_place else os.O_CREAT | os.O_EXCL
        with open(os.open(destination, os.O_WRONLY | flags, 0o600), "wb") as writer:
            with suppress(OSError):
                while not system.IS_MAC and os.copy_file_range(reader.fileno(), writer.fileno(), _KERNEL_CHUNK):
                    on_progress()
            while chunk := reader.read(_CHUNK):
                writer.write(chunk)
                on_progress()


def _clone(source: str, descriptor: int, destination: str) -> bool:
    """Clone a file on APFS, and return whether that worked.

    A clone inherits the mode, the times and the flags. A locked file is not cloned, or the clone would be locked too.
    """
    try:
        if macos.file_flags(source) & ~_HARMLESS_FLAGS:
            return False
        macos.clone(descriptor, destination)
    except OSError:
        return False
    os.chmod(destination, 0o600)
    os.utime(destination)
    return True
