"""A file's extended attributes, which include its access lists, as one string. Python reads them only on Linux."""

from __future__ import annotations

import errno
import os
import sys

_SUPPORTED = hasattr(os, "listxattr")


def _names(path: str) -> list[str]:
    """The system labels each file by itself, as SELinux does, and those labels are left to it."""
    names = os.listxattr(path, follow_symlinks=False)
    return sorted(name for name in names if not name.startswith("security.") or name == "security.capability")


def read(path: str) -> str | None:
    """None if they cannot be told, as for a file that its owner may not read."""
    if not _SUPPORTED:
        return None
    try:
        values = [(name, os.getxattr(path, name, follow_symlinks=False)) for name in _names(path)]
    except OSError as error:
        return "" if error.errno == errno.ENOTSUP else None
    return sys.intern(" ".join(f"{os.fsencode(name).hex()}={value.hex()}" for name, value in values))


def write(path: str, attributes: str) -> None:
    """Give a file or a folder these and no others. Each is tried, and the first failure is raised."""
    if not _SUPPORTED or read(path) == attributes:
        return
    pairs = (each.partition("=") for each in attributes.split())
    wanted = {os.fsdecode(bytes.fromhex(name)): bytes.fromhex(value) for name, _, value in pairs}
    os.chmod(path, os.lstat(path).st_mode | 0o600)  # even the owner needs this; the caller sets the mode afterwards
    failures = []
    for name in sorted({*_names(path), *wanted}, reverse=True):  # an access list comes last, since it sets the mode
        try:
            if name in wanted:
                os.setxattr(path, name, wanted[name], follow_symlinks=False)
            else:
                os.removexattr(path, name, follow_symlinks=False)
        except OSError as error:
            failures.append(error)
    if failures:
        raise failures[0]
