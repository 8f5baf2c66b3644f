"""Reads and sets a git folder's refs, stashes and index through git's own commands.

So it does not matter whether refs are loose, packed or in a reftable. Each function raises GitError if git refuses.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from shellhook.core.deadline import Deadline, unlimited
from shellhook.git import running as git
from shellhook.git.blobs import IN_GIT_FOLDER
from shellhook.git.folders import read_pointer
from shellhook.git.repository import ASSUME_UNCHANGED, INTENT_TO_ADD, SKIP_WORKTREE, parse_index

STASH = "refs/stash"
SYMBOLIC = "ref: "  # starts the value of a ref that points to another
ROOT_REFS = ("HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD")
_KEPT_FLAGS = ASSUME_UNCHANGED | INTENT_TO_ADD | SKIP_WORKTREE
_REASON = "shellhook undo"


class IndexEntry(NamedTuple):
    """What undo keeps of an entry of the index."""

    mode: str
    blob: str
    stage: str
    flags: int


Index = dict[str, list[IndexEntry]]  # a path has several entries in a conflict


def _ask(folder: str, *arguments: str, feed: bytes = b"", deadline: Deadline | None = None, allowed: int = 0) -> str:
    return git.ask(folder, [*IN_GIT_FOLDER, *arguments], deadline or unlimited(), feed, allowed)


def read_refs(folder: str, deadline: Deadline) -> dict[str, str]:
    """Return each ref's value.

    The value of `STASH` has a line for each stash, oldest first, with its commit and its message.
    A linked work tree's git folder gives only the refs that are its own.
    """
    found = _ask(folder, "cat-file", "--batch-check=%(objectname)", feed=git.as_input(ROOT_REFS), deadline=deadline)
    refs = {name: value for name, value in zip(ROOT_REFS, found.split("\n"), strict=False) if value.isalnum()}
    if branch := _ask(folder, "symbolic-ref", "--quiet", "HEAD", deadline=deadline, allowed=1).strip():
        refs["HEAD"] = SYMBOLIC + branch
    if os.path.exists(folder + "/commondir"):
        return refs
    listing = _ask(folder, "for-each-ref", "--format=%(refname) %(objectname) %(symref)", deadline=deadline)
    for line in listing.split("\n")[:-1]:
        name, commit, target = line.split(" ")
        refs[name] = SYMBOLIC + target if target else commit
    if STASH in refs:
        reading_log = ("log", "--walk-reflogs", "-z", "--format=%H %gs", STASH, "--")
        listed = _ask(folder, *reading_log, deadline=deadline, allowed=128)
        refs[STASH] = "\n".join(reversed(git.split_names(listed))) or refs[STASH] + " "
    return refs


def split_stashes(value: str) -> list[str]:
    """Split the value that `read_refs` gives for `STASH` into its stashes."""
    return value.split("\n") if value else []


def commits_in(values: Iterable[str]) -> set[str]:
    """Return the objects that these values of refs point to."""
    lines = (line for value in values if not value.startswith(SYMBOLIC) for line in split_stashes(value))
    return {line.partition(" ")[0] for line in lines}


def has_whole_history(folder: str, commits: Iterable[str]) -> bool:
    """Return whether the repository has every object that these commits need."""
    try:
        _ask(folder, "rev-list", "--objects", "--quiet", "--stdin", "--not", "--all", feed=git.as_input(commits))
    except git.GitError:
        return False
    return True


def subjects_between(folder: str, older: str, newer: str) -> list[str]:
    """Return the subjects of the first few commits that only `newer` reaches, or none if git cannot say."""
    try:
        return git.split_names(_ask(folder, "log", "-10", "-z", "--format=%s", f"{older}..{newer}", "--"))
    except git.GitError:
        return []


def delete_refs(folder: str, refs: Mapping[str, str]) -> None:
    """Delete the refs, provided that they still have these values."""
    commands = [f"delete {name}" if old.startswith(SYMBOLIC) else f"delete {name} {old}" for name, old in refs.items()]
    if commands:
        _ask(folder, "update-ref", "--no-deref", "--stdin", feed=git.as_input(commands))


def set_refs(folder: str, refs: Mapping[str, tuple[str, str]]) -> None:
    """Move each ref from its old value, which is "" if it has none, to its new one."""
    commands = []
    for name, (old, new) in refs.items():
        if new.startswith(SYMBOLIC):
            continue
        if old.startswith(SYMBOLIC):
            _ask(folder, "update-ref", "-m", _REASON, "--no-deref", name, new)
        else:
            commands.append(f"update {name} {new} {old}" if old else f"create {name} {new}")
    if commands:
        _ask(folder, "update-ref", "-m", _REASON, "--no-deref", "--stdin", feed=git.as_input(commands))
    for name, (_, new) in refs.items():
        if new.startswith(SYMBOLIC):
            _ask(folder, "symbolic-ref", "-m", _REASON, name, new.removeprefix(SYMBOLIC))


def set_stashes(folder: str, old: Sequence[str], new: Sequence[str]) -> None:
    """Turn the `old` list of stashes into the `new` one.

    git can only put a stash on top, so the list is first taken down to the part that both share.
    """
    shared = 0
    while shared < min(len(old), len(new)) and old[shared] == new[shared]:
        shared += 1
    if shared:
        for _ in old[shared:]:
            _ask(folder, "reflog", "delete", "--updateref", "--rewrite", STASH + "@{0}")
    elif old:
        _ask(folder, "update-ref", "-d", STASH)
    for stash in new[shared:]:
        commit, _, message = stash.partition(" ")
        options = ["-m", message] if message else []
        if message or len(new) > 1:  # a lone stash with no message is one whose reflog had expired
            options.append("--create-reflog")
        _ask(folder, "update-ref", *options, STASH, commit)


def read_index(folder: str, file: str = "") -> Index:
    """Return what is staged, without the file times that git caches there. `file` is another index to read."""
    output = git.ask(folder, [*IN_GIT_FOLDER, "ls-files", "-z", "--stage", "--debug"], unlimited(), index=file)
    index: Index = {}
    for name, entry in parse_index(output):
        index.setdefault(name, []).append(IndexEntry(entry.mode, entry.blob, entry.stage, entry.flags & _KEPT_FLAGS))
    return index


def set_index(folder: str, old: Index, new: Index) -> None:
    """Replace the `old` entries with the `new` ones. Paths that are in neither stay as they are."""
    lines = [f"0 {entries[0].blob}\t{name}" for name, entries in old.items()]  # mode 0 removes an entry
    entries = [(name, entry) for name, own in new.items() for entry in own]
    for name, entry in entries:
        if not entry.flags & INTENT_TO_ADD:
            lines.append(f"{entry.mode} {entry.blob} {entry.stage}\t{name}")
    _ask(folder, "update-index", "-z", "--index-info", feed=git.as_input(lines, "\0"))
    for flag, option in ((ASSUME_UNCHANGED, "--assume-unchanged"), (SKIP_WORKTREE, "--skip-worktree")):
        if names := [name for name, entry in entries if entry.flags & flag]:
            _ask(folder, "update-index", option, "-z", "--stdin", feed=git.as_input(names, "\0"))
    if names := [name for name, entry in entries if entry.flags & INTENT_TO_ADD]:
        adding = ["add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul"]
        git.ask(_work_tree(folder), ["--literal-pathspecs", *adding], unlimited(), git.as_input(names, "\0"))


def _work_tree(folder: str) -> str:
    if pointer := read_pointer(folder, "gitdir", ""):
        return os.path.dirname(pointer)
    return os.path.join(folder, _ask(folder, "config", "core.worktree", allowed=1).strip() or "..")
