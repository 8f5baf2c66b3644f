"""Facts about a file that Python's `os` does not give on every system."""

import ctypes
import fcntl
import os
import signal
import struct
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _STATX_BTIME = -100, 0x100, 0x800
_STATX_BYTES, _BTIME_OFFSET = 256, 80
_statx = getattr(ctypes.CDLL(None), "statx", None)


def birth_time(path: str, status: os.stat_result) -> int:
    """Return when the inode was made, in nanoseconds, or 0 if the file system does not say.

    Inode numbers are used again. Together with this time, one identifies a file through any rename.
    """
    if _statx is None:
        return int(getattr(status, "st_birthtime", 0) * 1e9)
    answer = ctypes.create_string_buffer(_STATX_BYTES)
    failed = _statx(_AT_FDCWD, os.fsencode(path), _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, answer)
    if failed or not struct.unpack_from("I", answer)[0] & _STATX_BTIME:
        return 0
    seconds, nanoseconds = struct.unpack_from("qI", answer, _BTIME_OFFSET)
    return int(seconds * 1_000_000_000 + nanoseconds)


def is_being_written(path: str) -> bool:
    """Return whether some program has the file open for writing. Linux tells by refusing a lease on it."""
    if sys.platform != "linux":
        return False
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return False
    try:
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # a writer who comes just now must not end us
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    finally:
        os.close(descriptor)
    return False


def other_spellings(paths: Iterable[str]) -> set[str]:
    """Of paths that differ only in case or Unicode form, return those that their folder does not list.

    A volume such as APFS answers to all of them, so a file that was renamed would seem to be there under both names.
    """
    alike = defaultdict(list)
    for path in paths:
        alike[_folded(path)].append(path)

    @cache
    def listed(folder: str) -> frozenset[str]:
        try:
            return frozenset(os.listdir(folder))
        except OSError:
            return frozenset()

    rivals = (path for group in alike.values() if len(group) > 1 for path in group)
    return {path for path in rivals if os.path.basename(path) not in listed(os.path.dirname(path))}


def spellings_at(path: str) -> list[str]:
    """Return the names in a path's folder that a volume which ignores case and Unicode form takes for it."""
    folder, name = os.path.split(path)
    return [each for each in os.listdir(folder) if _folded(each) == _folded(name)]


def is_respelt(path: str) -> bool:
    """Return whether an existing path is there only under another spelling of its last name."""
    folder, name = os.path.split(path)
    variants = {name.swapcase(), *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))} - {name}
    return any(os.path.lexists(f"{folder}/{each}") for each in variants) and name not in os.listdir(folder)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold())
