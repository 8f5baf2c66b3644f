"""Reads and restores a file's extended attributes, such as Linux's access lists and macOS's tags."""

import errno
import os
import sys
from contextlib import suppress

from shellhook import system
from shellhook.system import macos

# The system sets these attributes by itself, such as SELinux's labels, so they are neither read nor restored.
_LABELS = (
    "security.",
    "com.apple.fileprovider.",
    "com.apple.lastuseddate",
    "com.apple.macl",
    "com.apple.metadata:kMDLabel_",
    "com.apple.provenance",
    "com.apple.rootless",
)
_NOT_IN_TIME_MACHINE = "com.apple.metadata:com_apple_backup_excludeItem"
# That attribute's value: the text "com.apple.backupd" as a binary property list, with its 32-byte trailer.
_BACKUP_DAEMON = b"bplist00_\x10\x11com.apple.backupd\x08" + bytes.fromhex(
    "000000000000010100000000000000010000000000000000000000000000001c"
)


def read(path: str) -> str | None:
    """Return a file's attributes as one string, or None if they cannot be read, as when its owner lacks access."""
    try:
        values = [(name, _get(path, name)) for name in _names(path)]
    except OSError as error:
        return "" if error.errno == errno.ENOTSUP else None
    return sys.intern(" ".join(f"{os.fsencode(name).hex()}={value.hex()}" for name, value in values))


def write(path: str, attributes: str) -> None:
    """Give a path exactly the attributes that `read` returned. All are tried, and the first failure is raised."""
    if read(path) == attributes:
        return
    pairs = (each.partition("=") for each in attributes.split())
    wanted = {os.fsdecode(bytes.fromhex(name)): bytes.fromhex(value) for name, _, value in pairs}
    os.chmod(path, os.lstat(path).st_mode | 0o600)  # even the owner needs this; the caller sets the mode afterwards
    failures = []
    for name in sorted({*_names(path), *wanted}, reverse=True):  # an access list comes last, since it sets the mode
        try:
            if name in wanted:
                _set(path, name, wanted[name])
            else:
                _remove(path, name)
        except OSError as error:
            failures.append(error)
    if failures:
        raise failures[0]


def keep_out_of_backups(folder: str) -> None:
    """Mark a folder as `tmutil addexclusion` does. Linux has no mark that backup programs agree on."""
    if system.IS_MAC:
        with suppress(OSError):
            _set(folder, _NOT_IN_TIME_MACHINE, _BACKUP_DAEMON)


def _names(path: str) -> list[str]:
    names = macos.listxattr(path) if system.IS_MAC else os.listxattr(path, follow_symlinks=False)
    return sorted(name for name in names if not name.startswith(_LABELS) or name == "security.capability")


def _get(path: str, name: str) -> bytes:
    return macos.getxattr(path, name) if system.IS_MAC else os.getxattr(path, name, follow_symlinks=False)


def _set(path: str, name: str, value: bytes) -> None:
    if system.IS_MAC:
        macos.setxattr(path, name, value)
    else:
        os.setxattr(path, name, value, follow_symlinks=False)


def _remove(path: str, name: str) -> None:
    if system.IS_MAC:
        macos.removexattr(path, name)
    else:
        os.removexattr(path, name, follow_symlinks=False)
