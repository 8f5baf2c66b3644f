"""One name on disk at one moment, and how to compare two of them."""

from __future__ import annotations

import hashlib
import os
import stat
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from shellhook.system import attributes
from shellhook.system.files import birth_time, open_file

# Why a file has no copy, or a folder is not entered.
Gap = Literal[
    "later", "busy", "too large", "no space", "store full", "dropped", "excluded", "unreadable", "shredded",
    "rebuildable", "credentials", "mount", "too many", "database", "linked", "cloud",
]  # fmt: skip

SMALL = 1_000_000  # bytes: reading a file of this size again costs next to nothing
TICK_NS = 20_000_000  # file times come from a coarse clock, so two changes this close may get the same one
_COARSE_TICK_NS = 2_000_000_000
_CHUNK = 1 << 20


@dataclass(slots=True, eq=False)
class Node:
    """A file, folder, link or pipe. A git ref is a node too, with mode 0 and its value as the content."""

    mode: int = 0
    size: int = 0
    modified: int = 0
    inode: int = 0
    user: int = 0
    group: int = 0
    links: int = 0
    mark: int = 0  # changes whenever the file does; 0 if it might not
    content: str = ""  # a file's id, which is the one that git would give it, or a link's target
    git: str = ""  # the git folder that had this very content, so that no copy was made
    gap: Gap | None = None
    attributes: str | None = None  # the extended ones; None if they are not known
    born: int = 0  # known only for folders and large files

    @classmethod
    def of(cls, path: str, status: os.stat_result) -> Node:
        """Describe what is at the path. A file's content is still to be read."""
        node = cls(status.st_mode, 0, status.st_mtime_ns, status.st_ino, status.st_uid, status.st_gid, status.st_nlink)
        node.mark, node.attributes = settled_mark(status), attributes.read(path)
        if node.is_file:
            node.size, node.gap = status.st_size, "later"
        elif stat.S_ISLNK(node.mode):
            node.content = os.readlink(path)
        if node.is_folder or node.size > SMALL:
            node.born = birth_time(path, status)
        return node

    def fields(self) -> tuple[Any, ...]:
        """Return the values to store. `Node(*fields)` reads them."""
        facts = self.mode, self.size, self.modified, self.inode, self.user, self.group, self.links
        return *facts, self.mark, self.content, self.git, self.gap, self.attributes, self.born

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_entered(self) -> bool:
        return stat.S_ISDIR(self.mode) and not self.gap

    @property
    def is_stored(self) -> bool:
        return self.is_file and not (self.git or self.gap)

    @property
    def identity(self) -> tuple[int, ...]:
        """What a rename leaves alone. Two nodes that share it may be one file; only `is_same_inode` proves it."""
        return (self.inode, stat.S_IFMT(self.mode), self.size, self.modified)

    def is_same_inode(self, other: Node) -> bool:
        return bool(self.born) and (self.inode, self.born) == (other.inode, other.born)

    def take_content(self, other: Node) -> None:
        self.content, self.git, self.gap = other.content, other.git, other.gap


def node_at(path: str) -> Node | None:
    """Return None if nothing is there that could be kept."""
    try:
        node = Node.of(path, os.lstat(path))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    return node if stat.S_IFMT(node.mode) in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK, stat.S_IFIFO) else None


def tick(file_time: int) -> int:
    """Return how much later than its time a file may really have changed."""
    return TICK_NS if file_time % 1_000_000_000 else _COARSE_TICK_NS


def mark(status: os.stat_result) -> int:
    return status.st_ctime_ns + status.st_mtime_ns + status.st_size


def settled_mark(status: os.stat_result) -> int:
    """Return the mark, or 0 for a file that changed just now."""
    return 0 if abs(time.time_ns() - status.st_ctime_ns) < tick(status.st_ctime_ns) else mark(status)


def read_part(path: str, offset: int, size: int) -> bytes:
    descriptor = open_file(path)
    try:
        return os.pread(descriptor, size, offset)
    finally:
        os.close(descriptor)


def id_of(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def identify(path: str, on_progress: Callable[[], None] = lambda: None) -> tuple[str, int]:
    """Read a file, and return its id and its size."""
    descriptor = open_file(path)
    try:
        size = os.fstat(descriptor).st_size
        digest = hashlib.sha1(b"blob %d\0" % size, usedforsecurity=False)
        while chunk := os.read(descriptor, min(_CHUNK, size + 1)):
            digest.update(chunk)
            on_progress()
    finally:
        os.close(descriptor)
    return digest.hexdigest(), size


def has_content(path: str, now: Node, node: Node) -> bool:
    """Return whether the file at the path, which `now` describes, has the content of `node`.

    The file is read, and `now.content` filled in. Times decide only where one of the two contents cannot be known.
    """
    if now.size != node.size or not node.content:
        return now.identity == node.identity
    try:
        now.content = now.content or identify(path)[0]
    except OSError:
        return now.identity == node.identity
    return now.content == node.content


def has_same_content(one: Node | None, other: Node | None) -> bool:
    if one is None or other is None:
        return one is other
    if stat.S_IFMT(one.mode) != stat.S_IFMT(other.mode):
        return False
    if one.is_file and not (one.content and other.content):
        return one.identity == other.identity
    return one.content == other.content


def has_same_attributes(one: Node, other: Node) -> bool:
    """Compare the mode, the owner, and the extended attributes as far as they are known."""
    are_same = one.attributes == other.attributes or None in (one.attributes, other.attributes)
    return are_same and (one.mode, one.user, one.group) == (other.mode, other.user, other.group)


def is_same(one: Node | None, other: Node | None) -> bool:
    """A new time alone is no change."""
    if one is None or other is None:
        return one is other
    return has_same_content(one, other) and has_same_attributes(one, other)
