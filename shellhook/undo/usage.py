"""What the store takes on disk, and for which projects and files."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass, field

from shellhook.undo.store import Store
from shellhook.undo.store.checkpoint import Folder

_MOST_NAMED = 3
# Each copy counts once, for one of the workspaces that use it.
_OWNERS = """
    SELECT content, size, coalesce(
        (SELECT workspace FROM held WHERE content = copies.content),
        (SELECT workspace FROM changes JOIN batches ON number = batch WHERE old_content = copies.content),
        (SELECT workspace FROM changes JOIN batches ON number = batch WHERE new_content = copies.content)
    ) FROM copies ORDER BY size DESC
"""


@dataclass
class Share:
    root: str  # empty for what was kept outside any project
    bytes: int = 0
    largest: list[tuple[str, int]] = field(default_factory=list)  # paths with their sizes


def on_disk(store: Store) -> int:
    """Return the bytes that `du` counts. This walks the store's folder, and needs no sound database."""
    total = 0
    for folder, _, names in os.walk(store.root):
        for path in (folder, *(f"{folder}/{name}" for name in names)):
            with suppress(OSError):
                total += os.lstat(path).st_blocks * 512
    return total


def by_project(store: Store) -> list[Share]:
    """Return the projects' shares of the copies, the largest first."""
    roots = {number: os.fsdecode(root) for number, root in store.query("SELECT number, root FROM workspaces")}
    shares: dict[str, Share] = {}
    for content, size, number in store.query(_OWNERS):
        root = roots.get(number, "")
        share = shares.setdefault(root, Share(root))
        share.bytes += size
        if len(share.largest) < _MOST_NAMED and (path := _path_of(store, content)) and path not in dict(share.largest):
            share.largest.append((path, size))
    return sorted((share for share in shares.values() if share.largest), key=lambda share: -share.bytes)


def _path_of(store: Store, content: str) -> str:
    holders = (
        "SELECT path, names, nodes FROM held JOIN folders USING (workspace) WHERE content = ? AND path = folder LIMIT 1"
    )
    for folder, names, nodes in store.query(holders, content).fetchall():
        for name, node in Folder(0, 0, os.fsdecode(names), nodes, 0, 0).unpack().items():
            if node.content == content:
                return f"{os.fsdecode(folder)}/{name}"
    changed = "SELECT path FROM changes WHERE old_content = ?1 OR new_content = ?1 LIMIT 1"
    return os.fsdecode(store.one(changed, content) or b"")
