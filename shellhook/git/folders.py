"""Finds a repository's folders without starting git."""

import os


def is_top(folder: str) -> bool:
    marker = folder + "/.git"
    return os.access(marker, os.F_OK) and (os.path.isfile(marker) or os.path.lexists(marker + "/HEAD"))


def git_folder(top: str) -> str:
    """A work tree's `.git`, or where that points for a linked one or a submodule."""
    return pointed_to(top, ".git", "gitdir:") or os.path.realpath(top + "/.git")


def pointed_to(folder: str, name: str, prefix: str) -> str:
    """The folder that one of git's pointer files names; empty if there is no such file."""
    path = f"{folder}/{name}"
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            return os.path.realpath(os.path.join(folder, os.fsdecode(file.read(4096)).removeprefix(prefix).strip()))
    except (OSError, ValueError):
        return ""
