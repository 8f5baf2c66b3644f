"""Finds a repository's folders without starting git."""

import os

from shellhook.system import spellings


def is_top(folder: str) -> bool:
    marker = folder + "/.git"
    return os.access(marker, os.F_OK) and (os.path.isfile(marker) or os.path.lexists(marker + "/HEAD"))


def git_folder(top: str) -> str:
    """A work tree's `.git`, or where that points for a linked one or a submodule."""
    return pointed_to(top, ".git", "gitdir:") or spellings.real_path(top + "/.git")


def pointed_to(folder: str, name: str, prefix: str) -> str:
    """The folder that one of git's pointer files names; empty if there is no such file."""
    path = f"{folder}/{name}"
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            return spellings.real_path(os.path.join(folder, os.fsdecode(file.read(4096)).removeprefix(prefix).strip()))
    except (OSError, ValueError):
        return ""


def common_folder(top: str) -> str:
    """The git folder that all the work trees of a repository share."""
    own = git_folder(top)
    return pointed_to(own, "commondir", "") or own


def linked_to(top: str) -> str:
    """For a linked work tree, that common folder. Empty unless the repository lists it: anybody can write a `.git`."""
    own = pointed_to(top, ".git", "gitdir:")
    common = own and pointed_to(own, "commondir", "")
    is_listed = common and os.path.dirname(own) == common + "/worktrees"
    return common if is_listed and pointed_to(own, "gitdir", "") == spellings.real_path(top) + "/.git" else ""
