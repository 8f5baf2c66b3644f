"""Recognises git folders, and tells what each file in one is for.

A checkpoint copies a git folder's files, so that the folder can return if it is deleted whole. It also notes the refs,
as nodes under the path `FOLDER//NAME`, which no real file can have. The *presence node*, `FOLDER//`, exists for as long
as git can read the folder.
"""

import os
from collections.abc import Container
from enum import Enum, auto

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.paths import with_parents
from shellhook.git import state
from shellhook.git.folders import read_pointer
from shellhook.git.running import GitError
from shellhook.undo.journal_records import Change, Trait
from shellhook.undo.node import Node

TELLING_NAMES = ("HEAD", "objects", "refs", "commondir")  # those that `is_git_folder` goes by
_TEMPORARY = frozenset({"FETCH_HEAD", "ORIG_HEAD", "COMMIT_EDITMSG", "AUTO_MERGE", "gc.log", "gc.pid", "rr-cache"})
_REF_STORAGE = frozenset({"refs", "packed-refs", "reftable", *state.ROOT_REFS})


class GitPart(Enum):
    """What a path in a git folder is for."""

    REF = auto()  # not a file, but a ref as git reports it
    REF_STORAGE = auto()  # the files in which git keeps refs
    INDEX = auto()
    OBJECT = auto()  # named by its content, so git never changes it
    OBJECT_INFO = auto()  # what git knows about its objects, such as where a shallow history ends
    REFLOG = auto()
    TEMPORARY = auto()  # locks, and files that the next command writes again
    FILE = auto()  # the rest: configuration, hooks, and the state of a rebase or a merge


def is_git_folder(folder: str, names: Container[str]) -> bool:
    """Tell a git folder by the names in it, as git does. The folder itself may be called anything."""
    is_laid_out = "HEAD" in names and ("commondir" in names or ("objects" in names and "refs" in names))
    return is_laid_out or folder.endswith("/.git")


def folder_around(path: str, folders: Container[str]) -> str:
    """Return the innermost of the folders that holds the path or is the path, or "" if none does."""
    return next((folder for folder in with_parents(path) if folder in folders), "")


def part_at(path: str, git_folder: str) -> GitPart:
    inside = path[len(git_folder) + 1 :]
    first, _, rest = inside.partition("/")
    if inside.startswith("/"):
        return GitPart.REF
    if inside.endswith(".lock") or first in _TEMPORARY or inside == "info/refs":
        return GitPart.TEMPORARY
    if first in _REF_STORAGE or inside == "logs/refs/stash":
        return GitPart.REF_STORAGE
    if first == "shallow" or (first == "objects" and rest.startswith(("info/", "pack/multi-pack-index", "tmp_"))):
        return GitPart.FILE if rest == "info/alternates" else GitPart.OBJECT_INFO
    if first == "objects" or first.startswith("sharedindex.") or (first == "lfs" and rest):
        return GitPart.OBJECT
    return {"logs": GitPart.REFLOG, "index": GitPart.INDEX}.get(first, GitPart.FILE)


def part_of(change: Change) -> GitPart | None:
    """Return which part of a git folder was changed, or None for a change outside git folders."""
    return part_at(change.path, change.unit) if change.unit and not change.has(Trait.DATABASE) else None


def ref_path(git_folder: str, name: str) -> str:
    return f"{git_folder}//{name}"


def ref_name(path: str) -> str:
    """Return the name of the ref that a path stands for, or "" for a real file or a presence node."""
    return path.partition("//")[2]


def is_presence(path: str) -> bool:
    """Return whether the path is that of a presence node."""
    return path.endswith("//")


def is_remote_tracking(path: str) -> bool:
    return ref_name(path).startswith("refs/remotes/")


def read_refs(git_folder: str, deadline: Deadline) -> dict[str, str]:
    """Return the values of the ref nodes by name, with the presence node as "". Empty if git cannot read the folder."""
    try:
        return {"": "readable", **state.read_refs(git_folder, deadline)}
    except (GitError, OverBudget):
        return {}


def ref_node(value: str | None) -> Node | None:
    return Node(content=value) if value else None


def repository_of(git_folder: str) -> str:
    """Return the main git folder for that of a linked work tree, and any other git folder as it is."""
    above, name = os.path.split(os.path.dirname(git_folder))
    return above if name == "worktrees" else git_folder


def linked_work_tree(git_folder: str) -> str:
    """Return the linked work tree that a git folder belongs to, or "" if there is none or it is gone."""
    if repository_of(git_folder) == git_folder:
        return ""
    pointer = read_pointer(git_folder, "gitdir", "")
    return os.path.dirname(pointer) if pointer and os.path.lexists(pointer) else ""
