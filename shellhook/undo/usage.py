"""Measures what the store takes on disk, and for which projects and files."""

import os
from contextlib import suppress
from dataclasses import dataclass, field

from shellhook.undo.store import BLOCK_BYTES, Store
from shellhook.undo.store.checkpoint import unpack_nodes

_MOST_NAMED = 3
# Each copy counts once, for one of the workspaces that use it.
_COPIES_WITH_WORKSPACE = """
    SELECT content, size, coalesce(
        (SELECT workspace FROM held WHERE content = copies.content),
        (SELECT workspace FROM changes JOIN batches ON number = batch WHERE old_content = copies.content),
        (SELECT workspace FROM changes JOIN batches ON number = batch WHERE new_content = copies.content)
    ) FROM copies ORDER BY size DESC
"""
_FOLDER_WITH_CONTENT = """
    SELECT path, names, nodes FROM held JOIN folders USING (workspace) WHERE content = ? AND path = folder LIMIT 1
"""


@dataclass
class ProjectUsage:
    """The space that one project's copies take. The fields are the keys of `status --format json`."""

    root: str  # empty for what was kept outside any project
    bytes: int = 0
    largest: list[tuple[str, int]] = field(default_factory=list)  # paths with their sizes


def on_disk(store: Store) -> int:
    """Return the bytes that `du` counts. This walks the store's folder, so it works with a damaged database too."""
    total = 0
    for folder, _, names in os.walk(store.root):
        for path in (folder, *(f"{folder}/{name}" for name in names)):
            with suppress(OSError):
                total += os.lstat(path).st_blocks * BLOCK_BYTES
    return total


def by_project(store: Store) -> list[ProjectUsage]:
    """Return what each project's copies take, the largest first."""
    roots = {number: os.fsdecode(root) for number, root in store.query("SELECT number, root FROM workspaces")}
    projects: dict[str, ProjectUsage] = {}
    for content, size, number in store.query(_COPIES_WITH_WORKSPACE):
        root = roots.get(number, "")
        project = projects.setdefault(root, ProjectUsage(root))
        project.bytes += size
        if len(project.largest) < _MOST_NAMED:
            path = _path_with(store, content)
            if path and path not in dict(project.largest):
                project.largest.append((path, size))
    return sorted((each for each in projects.values() if each.largest), key=lambda each: -each.bytes)


def _path_with(store: Store, content: str) -> str:
    """Return a path that has this content in a checkpoint, or had it in the journal."""
    for folder, names, nodes in store.rows(_FOLDER_WITH_CONTENT, content):
        for name, node in unpack_nodes(os.fsdecode(names), nodes).items():
            if node.content == content:
                return f"{os.fsdecode(folder)}/{name}"
    changed = "SELECT path FROM changes WHERE old_content = ?1 OR new_content = ?1 LIMIT 1"
    return os.fsdecode(store.one(changed, content) or b"")
