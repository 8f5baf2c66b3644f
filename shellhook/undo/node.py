"""Describes what is at a path at one moment, and compares two such descriptions."""

import errno
import hashlib
import os
import stat
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Self

from shellhook.system import attributes
from shellhook.system.files import birth_time, open_file

# Why a file has no copy, or a folder is not entered. Plain strings, since checkpoints store them by `marshal`.
Gap = Literal[
    "later", "busy", "too large", "no space", "store full", "dropped", "excluded", "unreadable", "shredded",
    "rebuildable", "credentials", "mount", "too many", "database", "linked", "cloud",
]  # fmt: skip

SMALL = 1_000_000  # bytes: reading a file of this size again costs next to nothing
TICK_NS = 20_000_000  # file times come from a coarse clock, so two changes this close may get the same time
_COARSE_TICK_NS = 2_000_000_000  # on a file system that stores whole seconds
_CHUNK = 1 << 20
_KEPT_TYPES = (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK, stat.S_IFIFO)


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """A file, folder, link or pipe. A git ref is a node too, with mode 0 and its value as the content.

    Nodes are stored as lists, so the order of the fields is part of the store's format.
    """

    mode: int = 0
    size: int = 0
    modified: int = 0
    inode: int = 0
    user: int = 0
    group: int = 0
    links: int = 0
    signature: int = 0  # see `settled_signature`
    content: str = ""  # a link's target, or a file's content id: the hash that git would give it
    git: str = ""  # the git folder that has this very content, so that no copy was made
    gap: Gap | None = None
    attributes: str | None = None  # the extended attributes; None if they are not known
    born: int = 0  # when the inode was made; known only for folders and large files

    @classmethod
    def from_stat(cls, path: str, status: os.stat_result) -> Self:
        """Describe what is at the path. A file gets the gap "later", since its content is still to be read."""
        node = cls(status.st_mode, 0, status.st_mtime_ns, status.st_ino, status.st_uid, status.st_gid, status.st_nlink)
        node.signature = settled_signature(status)
        node.attributes = attributes.read(path)
        if node.is_file:
            node.size = status.st_size
            node.gap = "later"
        elif node.is_link:
            node.content = os.readlink(path)
        if node.is_folder or node.size > SMALL:
            node.born = birth_time(path, status)
        return node

    def fields(self) -> tuple[Any, ...]:
        """Return the values to store. `Node(*fields)` reads them."""
        return (
            self.mode, self.size, self.modified, self.inode, self.user, self.group, self.links,
            self.signature, self.content, self.git, self.gap, self.attributes, self.born,
        )  # fmt: skip

    @property
    def file_type(self) -> int:
        return stat.S_IFMT(self.mode)

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)

    @property
    def is_entered(self) -> bool:
        """Whether this is a folder whose contents are recorded too."""
        return stat.S_ISDIR(self.mode) and not self.gap

    @property
    def is_stored(self) -> bool:
        """Whether this is a file with a copy in the store itself."""
        return self.is_file and not (self.git or self.gap)

    @property
    def identity(self) -> tuple[int, ...]:
        """What a rename leaves alone. Two nodes that share it may be one file; only `is_same_inode` proves it."""
        return (self.inode, stat.S_IFMT(self.mode), self.size, self.modified)

    def is_same_inode(self, other: Self) -> bool:
        """Return whether both are certainly one file. Inode numbers are reused, so the birth time must match too."""
        return bool(self.born) and (self.inode, self.born) == (other.inode, other.born)

    def take_content(self, other: Self) -> None:
        """Share the other node's copy, or its reason for having none."""
        self.content, self.git, self.gap = other.content, other.git, other.gap


Versions = tuple[Node | None, Node | None]  # a path before and after; None where nothing was there


def node_at(path: str) -> Node | None:
    """Describe what is at the path now, or return None if nothing is there that could be kept."""
    try:
        node = Node.from_stat(path, os.lstat(path))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    except OSError as error:
        if error.errno == errno.ELOOP:  # a folder on the way has become a link that leads in a circle
            return None
        raise
    return node if node.file_type in _KEPT_TYPES else None


def time_resolution(file_time: int) -> int:
    """Return how much later than its recorded time a file may really have changed."""
    return TICK_NS if file_time % 1_000_000_000 else _COARSE_TICK_NS


def stat_signature(status: os.stat_result) -> int:
    """Return a number that changes whenever the file's times or size do."""
    return status.st_ctime_ns + status.st_mtime_ns + status.st_size


def settled_signature(status: os.stat_result) -> int:
    """Return the stat signature, or 0 for a file that changed so recently that another change could keep its times."""
    is_recent = abs(time.time_ns() - status.st_ctime_ns) < time_resolution(status.st_ctime_ns)
    return 0 if is_recent else stat_signature(status)


def read_part(path: str, offset: int, size: int) -> bytes:
    descriptor = open_file(path)
    try:
        return os.pread(descriptor, size, offset)
    finally:
        os.close(descriptor)


def hash_bytes(data: bytes) -> str:
    """Return the content id of some bytes."""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def hash_file(path: str, on_progress: Callable[[], None] = lambda: None) -> tuple[str, int]:
    """Read a file, and return its content id and its size."""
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

    The file is read, and `now.content` is filled in. Times decide only where one of the two contents cannot be known.
    """
    if now.size != node.size or not node.content:
        return now.identity == node.identity
    try:
        now.content = now.content or hash_file(path)[0]
    except OSError:
        return now.identity == node.identity
    return now.content == node.content


def has_same_content(one: Node | None, other: Node | None) -> bool:
    """Compare the type and the content, without reading the disk. Files that were never read go by their identity."""
    if one is None or other is None:
        return one is other
    if stat.S_IFMT(one.mode) != stat.S_IFMT(other.mode):
        return False
    if one.is_file and not (one.content and other.content):
        return one.identity == other.identity
    return one.content == other.content


def has_same_attributes(one: Node, other: Node) -> bool:
    """Compare the mode, the owner, and the extended attributes as far as they are known."""
    if (one.mode, one.user, one.group) != (other.mode, other.user, other.group):
        return False
    return one.attributes == other.attributes or None in (one.attributes, other.attributes)


def is_same(one: Node | None, other: Node | None) -> bool:
    """Compare the content and the attributes. A new time alone is no change."""
    if one is None or other is None:
        return one is other
    return has_same_content(one, other) and has_same_attributes(one, other)


def is_other_tool_folder(one: Node | None, other: Node | None) -> bool:
    """Return whether a folder such as node_modules was replaced. No checkpoint enters it, so only its inode tells."""
    if not (one and other and one.is_folder and other.is_folder and "rebuildable" in (one.gap, other.gap)):
        return False
    return not one.is_same_inode(other) if one.born and other.born else one.inode != other.inode
