"""One name on disk at one moment, and where its content can be had."""

from __future__ import annotations

import stat
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from collections.abc import Sequence
    from typing import Any, Literal

    # Why a file has no copy, or a folder is not entered.
    Gap = Literal[
        "later", "busy", "too large", "no space", "dropped", "excluded", "unreadable", "shredded",
        "rebuildable", "credentials", "mount", "too many",
    ]  # fmt: skip

# Within this time a second change may get the same stamp.
_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000
SLACK_NS = _TICK_NS  # a file's time comes from a coarser clock than ours


class Node:
    __slots__ = (
        "attributes", "content", "gap", "git", "group", "inode", "links", "mark", "mode", "modified", "size", "user",
    )  # fmt: skip

    mode: int
    size: int
    modified: int
    inode: int
    user: int
    group: int
    links: int
    mark: int  # changes whenever the file does; 0 if it might not
    content: str  # a file's id, which is the one that git would give it, or a link's target
    git: str  # the git folder that has the content, if the store has not
    gap: Gap | None
    attributes: str | None  # the extended ones; None if they are not known

    def __init__(self, fields: Sequence[Any]) -> None:
        self.mode, self.size, self.modified, self.inode, self.user, self.group, self.links = fields[:7]
        self.mark, self.content, self.git, self.gap = fields[7:11]
        self.attributes = fields[11] if len(fields) > 11 else None

    @classmethod
    def of(cls, status: os.stat_result) -> Node:
        """A file's content is still to be kept."""
        is_file = stat.S_ISREG(status.st_mode)
        identity = status.st_ino, status.st_uid, status.st_gid, status.st_nlink
        facts = status.st_mode, status.st_size * is_file, status.st_mtime_ns, *identity
        return cls((*facts, settled_mark(status), "", "", "later" if is_file else None))

    def fields(self) -> tuple[Any, ...]:
        facts = self.mode, self.size, self.modified, self.inode, self.user, self.group, self.links
        return *facts, self.mark, self.content, self.git, self.gap, self.attributes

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
        """What a rename leaves alone. Inodes are reused, so that is not enough by itself."""
        return (self.inode, stat.S_IFMT(self.mode), self.size, self.modified)

    def take_content(self, other: Node) -> None:
        self.content, self.git, self.gap = other.content, other.git, other.gap


class Change:
    """What a scan finds of one name."""

    def __init__(self, path: str, before: Node | None, after: Node | None, time: int, known_since: int = -1) -> None:
        self.path = path
        self.before = before
        self.after = after
        self.time = time  # for a deletion, the latest that it can have been
        self.known_since = known_since  # if its folder is listed only now: when that came
        self.folder_busy = time  # for a deletion: the latest that another name can have come to its folder, or gone

    def fields(self) -> tuple[Any, ...]:
        before, after = (node and node.fields() for node in (self.before, self.after))
        return self.path, before, after, self.time, self.known_since, self.folder_busy

    @classmethod
    def from_fields(cls, fields: Sequence[Any]) -> Change:
        path, before, after, when, known_since, folder_busy = fields
        change = cls(path, before and Node(before), after and Node(after), when, known_since)
        change.folder_busy = folder_busy
        return change


def tick(file_time: int) -> int:
    """How much later than its time a file may really have changed."""
    return _TICK_NS if file_time % 1_000_000_000 else _COARSE_TICK_NS


def mark(status: os.stat_result) -> int:
    return status.st_ctime_ns + status.st_mtime_ns + status.st_size


def settled_mark(status: os.stat_result) -> int:
    """`mark`, or 0 for a file that changed just now."""
    return 0 if abs(time.time_ns() - status.st_ctime_ns) < tick(status.st_ctime_ns) else mark(status)


def has_same_content(one: Node | None, other: Node | None) -> bool:
    if one is None or other is None:
        return one is other
    if stat.S_IFMT(one.mode) != stat.S_IFMT(other.mode):
        return False
    if one.is_file and not (one.content and other.content):
        return one.identity == other.identity
    return one.content == other.content


def is_same(one: Node | None, other: Node | None) -> bool:
    """A new time alone is no change."""
    if one is None or other is None:
        return one is other
    return has_same_content(one, other) and has_same_attributes(one, other)


def has_same_attributes(one: Node, other: Node) -> bool:
    """The mode, the owner, and the extended ones as far as they are known."""
    are_same = one.attributes == other.attributes or None in (one.attributes, other.attributes)
    return are_same and (one.mode, one.user, one.group) == (other.mode, other.user, other.group)
