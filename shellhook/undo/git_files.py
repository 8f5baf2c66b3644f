"""A git folder is kept as plain files, which brings back branches, the index and stashes. This says which are which."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from shellhook.undo.node import Node
    from shellhook.undo.store import Store

    # Objects and notes only ever count when they go: taking one away could break what came later.
    Part = Literal["object", "note", "index", "state"]

_NOTES = ("FETCH_HEAD", "ORIG_HEAD", "COMMIT_EDITMSG", "AUTO_MERGE", "gc.log", "gc.pid", "info/refs")
_SECONDS = 5


def split(path: str) -> tuple[str, str]:
    """The `.git` that a path lies in, and its name there. Both are empty for any other path."""
    top, found, inside = path.partition("/.git/")
    return (top + "/.git", inside) if found else ("", "")


def part_of(path: str) -> Part | None:
    """None outside git folders, and for such a folder itself."""
    inside = "/" + split(path)[1]
    if inside == "/":
        return None
    if inside.endswith(".lock") or "/refs/remotes/" in inside + "/":
        return "note"
    if "/refs/" in inside + "/":
        return "note" if "/logs/" in inside and not inside.endswith("/refs/stash") else "state"
    if "/objects/" in inside + "/":
        return "object"
    if "/logs/" in inside + "/" or inside.endswith(_NOTES) or "/rr-cache" in inside:
        return "note"
    return "index" if inside.endswith("/index") else "state"


def is_of_a_work_tree(folder: str) -> bool:
    """Whether it is the part of a git folder that belongs to one linked work tree."""
    return os.path.dirname(folder).endswith("/.git/worktrees")


def linked_work_tree(folder: str) -> str:
    """For such a part. Empty if the work tree is gone."""
    from shellhook.git.folders import pointed_to

    pointer = pointed_to(folder, "gitdir", "") if is_of_a_work_tree(folder) else ""
    return os.path.dirname(pointer) if pointer and os.path.lexists(pointer) else ""


def is_object(path: str) -> bool:
    """Whether git names the file by its content, and so never changes it."""
    return part_of(path) == "object" and "/objects/info/" not in path and "multi-pack-index" not in path


def stages_the_same(store: Store, path: str, one: Node | None, other: Node | None) -> bool:
    """Whether two versions of an index differ only in what `git status` notes there. A version not kept is the file."""
    from shellhook.core.deadline import Deadline, OverBudget
    from shellhook.git import running as git
    from shellhook.undo import objects

    if one is None or other is None or part_of(path) != "index":
        return False
    kept = [
        objects.path(store, node.content) if objects.has(store, node.content, node.size) else path
        for node in (one, other)
    ]
    arguments = ["--git-dir=.", "--work-tree=.", "ls-files", "--stage", "-v", "-z"]
    try:
        return (
            len({git.ask(os.path.dirname(path), arguments, Deadline(_SECONDS), index=each) for each in set(kept)})
            == 1
            < len(set(kept))
        )
    except (OverBudget, git.GitError):
        return False
