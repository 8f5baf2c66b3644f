"""Finds a repository's folders without starting git."""

import os

from shellhook.system import spellings

_LONGEST_POINTER = 4096


def is_work_tree_top(folder: str) -> bool:
    """Return whether the folder is the top of a work tree."""
    marker = folder + "/.git"
    return os.access(marker, os.F_OK) and (os.path.isfile(marker) or os.path.lexists(marker + "/HEAD"))


def git_folder(top: str) -> str:
    """Return a work tree's `.git` folder. In a linked work tree or a submodule, `.git` is a file that names it."""
    return read_pointer(top, ".git", "gitdir:") or spellings.real_path(top + "/.git")


def common_folder(top: str) -> str:
    """Return the git folder that all the work trees of a repository share."""
    own = git_folder(top)
    return read_pointer(own, "commondir", "") or own


def linked_common_folder(top: str) -> str:
    """Return the common git folder of a linked work tree, or "" for any other folder.

    Anybody can write a `.git` file, so the repository must list the work tree in turn.
    """
    own = read_pointer(top, ".git", "gitdir:")
    common = read_pointer(own, "commondir", "") if own else ""
    if not common or os.path.dirname(own) != common + "/worktrees":
        return ""
    points_back = read_pointer(own, "gitdir", "") == spellings.real_path(top) + "/.git"
    return common if points_back else ""


def read_pointer(folder: str, name: str, prefix: str) -> str:
    """Return the real path that one of git's pointer files holds after `prefix`, or "" if there is no such file."""
    path = f"{folder}/{name}"
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            target = os.fsdecode(file.read(_LONGEST_POINTER)).removeprefix(prefix).strip()
        return spellings.real_path(os.path.join(folder, target))
    except (OSError, ValueError):
        return ""
