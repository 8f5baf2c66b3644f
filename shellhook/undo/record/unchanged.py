"""Answers "has it changed since it was last seen?" from stat data alone, so that most files are never read again.

A signature of 0 matches nothing: it stands for a file that had changed too recently for its times to be trusted.
"""

import os
from collections.abc import Iterable, Mapping

from shellhook.core.deadline import Deadline
from shellhook.undo.node import Node, stat_signature
from shellhook.undo.store.checkpoint import Folder


def is_untouched(node: Node, status: os.stat_result) -> bool:
    """Return whether the very inode that a node describes is still as it was."""
    return node.signature == stat_signature(status) and node.inode == status.st_ino


def has_same_bytes(earlier: Node, now: Node) -> bool:
    """Return whether a file need not be read again: its change time stands, or it is a large one that was renamed."""
    if earlier.identity != now.identity:
        return False
    return (earlier.signature != 0 and earlier.signature == now.signature) or earlier.is_same_inode(now)


def has_same_names(folder: Folder, status: os.stat_result) -> bool:
    """Return whether no name has come to a folder or gone from it."""
    return folder.signature == stat_signature(status)


def has_untouched_children(folder: Folder, descriptor: int) -> bool:
    """Return whether everything directly in an open folder still has its signature. The names must be the same.

    Nearly all of a scan's time goes here. So `stat_signature` is spelled out, and the names are encoded all at once.
    """
    lstat = os.lstat
    names = os.fsencode(folder.names).split(b"\0") if folder.names else []
    try:
        signatures = [
            (status := lstat(name, dir_fd=descriptor)).st_ctime_ns + status.st_mtime_ns + status.st_size
            for name in names
        ]
    except OSError:
        return False
    return hash(tuple(signatures)) == folder.digest


def folders_with_other_names(paths: Iterable[str], folders: Mapping[str, Folder], deadline: Deadline) -> set[str]:
    """Return the folders in which a name came or went. Return none if the time runs out first."""
    changed = set()
    for path in paths:
        try:
            if not has_same_names(folders[path], os.lstat(path)):
                changed.add(path)
        except OSError:
            continue
        if not deadline.left():
            return set()
    return changed
