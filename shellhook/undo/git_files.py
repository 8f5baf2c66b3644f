"""Tells git folders from others, and what each file in one is for.

A checkpoint copies a git folder's files, so that it can return if it goes as a whole. It also notes the folder's refs,
as nodes under the path `FOLDER//NAME`, which no file can have. The node `FOLDER//` is there while git can read it.
"""

from __future__ import annotations

import os
from collections.abc import Container
from enum import Enum, auto

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.paths import with_parents
from shellhook.git import state
from shellhook.git.folders import pointed_to
from shellhook.git.running import GitError
from shellhook.undo.facts import Change, Trait
from shellhook.undo.node import Node

_PASSING = frozenset({"FETCH_HEAD", "ORIG_HEAD", "COMMIT_EDITMSG", "AUTO_MERGE", "gc.log", "gc.pid", "rr-cache"})
_REF_STORAGE = frozenset({"refs", "packed-refs", "reftable", *state.ROOT_REFS})


class Part(Enum):
    REF = auto()  # no file, but a ref as git reports it
    REF_STORAGE = auto()  # the files in which git keeps those
    INDEX = auto()
    OBJECT = auto()  # named by its content, so git never changes it
    OBJECT_NOTES = auto()  # what git knows about the objects that it has, such as where a shallow history ends
    REFLOG = auto()
    PASSING = auto()  # locks, and what the next command writes anew
    FILE = auto()  # the rest: configuration, hooks, and the state of a rebase or a merge


def is_git_folder(folder: str, names: Container[str]) -> bool:
    """Tell by the names in it, as git does. It may be called anything."""
    is_laid_out = "HEAD" in names and ("commondir" in names or ("objects" in names and "refs" in names))
    return is_laid_out or folder.endswith("/.git")


def folder_around(path: str, git_folders: Container[str]) -> str:
    """Return the innermost of the git folders that holds the path or is it, or ""."""
    return next((folder for folder in with_parents(path) if folder in git_folders), "")


def part(path: str, folder: str) -> Part:
    inside = path[len(folder) + 1 :]
    first, _, rest = inside.partition("/")
    if inside.startswith("/"):
        return Part.REF
    if inside.endswith(".lock") or first in _PASSING or inside == "info/refs":
        return Part.PASSING
    if first in _REF_STORAGE or inside == "logs/refs/stash":
        return Part.REF_STORAGE
    if first == "shallow" or (first == "objects" and rest.startswith(("info/", "pack/multi-pack-index", "tmp_"))):
        return Part.FILE if rest == "info/alternates" else Part.OBJECT_NOTES
    if first == "objects" or first.startswith("sharedindex.") or (first == "lfs" and rest):
        return Part.OBJECT
    return {"logs": Part.REFLOG, "index": Part.INDEX}.get(first, Part.FILE)


def part_of(change: Change) -> Part | None:
    """Return None for a change outside git folders."""
    return part(change.path, change.unit) if change.unit and not change.traits & Trait.DATABASE else None


def ref_path(folder: str, name: str = "") -> str:
    return f"{folder}//{name}"


def ref_name(path: str) -> str:
    return path.partition("//")[2]


def is_presence(path: str) -> bool:
    """Return whether this is the node that says that git can read the folder."""
    return path.endswith("//")


def is_remote_tracking(path: str) -> bool:
    return ref_name(path).startswith("refs/remotes/")


def read_refs(folder: str, deadline: Deadline) -> dict[str, str]:
    """Return the values of a git folder's ref nodes by name. There are none if git cannot read it."""
    try:
        return {"": "readable", **state.read_refs(folder, deadline)}
    except (GitError, OverBudget):
        return {}


def ref_node(value: str | None) -> Node | None:
    return Node(content=value) if value else None


def repository_of(folder: str) -> str:
    """Return the git folder that a linked work tree's own belongs to. Any other belongs to itself."""
    above, name = os.path.split(os.path.dirname(folder))
    return above if name == "worktrees" else folder


def linked_work_tree(folder: str) -> str:
    """Return the work tree whose own git folder this is, if it is a linked one that still exists."""
    pointer = pointed_to(folder, "gitdir", "") if repository_of(folder) != folder else ""
    return os.path.dirname(pointer) if pointer and os.path.lexists(pointer) else ""
