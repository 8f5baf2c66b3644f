"""The calls of macOS's C library that Python does not wrap. Each raises OSError as `os` would."""

import ctypes
import os
from typing import Any

libc: Any = ctypes.CDLL(None, use_errno=True)

_AT_FDCWD = -2
_CLONE_NOOWNERCOPY = 2
_XATTR_NOFOLLOW = 1
_IOPOL_TYPE_VFS_MATERIALIZE_DATALESS_FILES = 3
_IOPOL_SCOPE_PROCESS = 0
DOWNLOADS_OFF = 1  # IOPOL_MATERIALIZE_DATALESS_FILES_OFF


def _checked(result: int, path: str) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number), path)
    return result


def file_flags(path: str) -> int:
    """Return the flags that `chflags` sets. Asking for them downloads nothing."""
    flags: int = getattr(os.lstat(path), "st_flags")  # noqa: B009 - Linux's stat has no such field
    return flags


def listxattr(path: str) -> list[str]:
    encoded = os.fsencode(path)
    size = _checked(libc.listxattr(encoded, None, ctypes.c_size_t(0), _XATTR_NOFOLLOW), path)
    if not size:
        return []
    names = ctypes.create_string_buffer(size)
    size = _checked(libc.listxattr(encoded, names, ctypes.c_size_t(size), _XATTR_NOFOLLOW), path)
    return os.fsdecode(names.raw[:size]).split("\0")[:-1]


def getxattr(path: str, name: str) -> bytes:
    which = os.fsencode(path), os.fsencode(name)
    size = _checked(libc.getxattr(*which, None, ctypes.c_size_t(0), 0, _XATTR_NOFOLLOW), path)
    value = ctypes.create_string_buffer(size)
    size = _checked(libc.getxattr(*which, value, ctypes.c_size_t(size), 0, _XATTR_NOFOLLOW), path)
    return value.raw[:size]


def setxattr(path: str, name: str, value: bytes) -> None:
    size = ctypes.c_size_t(len(value))
    _checked(libc.setxattr(os.fsencode(path), os.fsencode(name), value, size, 0, _XATTR_NOFOLLOW), path)


def removexattr(path: str, name: str) -> None:
    _checked(libc.removexattr(os.fsencode(path), os.fsencode(name), _XATTR_NOFOLLOW), path)


def clone(source: int, destination: str) -> None:
    """Make a new file that shares the blocks of an open one. Only APFS can."""
    _checked(libc.fclonefileat(source, _AT_FDCWD, os.fsencode(destination), _CLONE_NOOWNERCOPY), destination)


def set_download_policy(policy: int) -> int:
    """Set whether this process and its children may download cloud placeholders, and return the old policy."""
    which = _IOPOL_TYPE_VFS_MATERIALIZE_DATALESS_FILES, _IOPOL_SCOPE_PROCESS
    old: int = libc.getiopolicy_np(*which)
    libc.setiopolicy_np(*which, policy)
    return old


def boot_id() -> str:
    value = ctypes.create_string_buffer(64)
    size = ctypes.c_size_t(len(value))
    libc.sysctlbyname(b"kern.bootsessionuuid", value, ctypes.byref(size), None, ctypes.c_size_t(0))
    return value.value.decode()
