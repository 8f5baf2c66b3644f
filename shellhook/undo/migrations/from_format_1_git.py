"""Converts format 1's notes of dropped branches, stashes and staged files into changes to the git folder's files."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from shellhook.core.deadline import unlimited
from shellhook.git import running as git
from shellhook.git.repository import Repository
from shellhook.system.files import copy_file
from shellhook.undo.node import Node, Versions
from shellhook.undo.store import Store
from shellhook.undo.store.copies import Copies

State = dict[str, Any]  # one item of `git` in `entry.json`: a repository as it was before the line
_Files = Iterator[tuple[str, bytes]]  # paths in a git folder, each with the content that an undo would give it


class Converter:
    """Converts git's state. Give it the newest entry first, since each builds on what undoing the later ones leaves."""

    def __init__(self, store: Store, copies: Copies) -> None:
        self._store = store
        self._copies = copies
        self._restored: dict[str, bytes] = {}  # by path, what undoing the entries so far would write

    def changes(self, folder: str, state: State, is_undone: bool) -> dict[str, Versions]:
        """Return the changes to the git folder's files. Raises GitError if the repository cannot be read."""
        branch = _ask(state, "symbolic-ref", "--quiet", "HEAD") or "HEAD"
        repository = Repository(state["top"])
        head = self._restored.get(f"{repository.common_folder}/{branch}", b"").decode().strip()
        head = head or _ask(state, "rev-parse", "--quiet", "--verify", "HEAD")
        files = dict(_branches(state, repository)) | dict(self._stashes(state, repository))
        is_as_line_left_it = head == state["head"] or (state["moves_head"] and head == state["next_head"])
        if state["head"] and is_as_line_left_it:
            files |= dict(_head(state, repository, branch, head)) | dict(self._index(state, repository))
        if state["pack"]:
            files |= dict(_pack(state, repository, f"{folder}/{state['pack']}", self._store.work_path()))
        changes: dict[str, Versions] = {
            path: (self._node(new), self._node(self._read(path))) for path, new in files.items()
        }
        if not is_undone:
            self._restored |= files
        return changes

    def _read(self, path: str) -> bytes:
        """Return what a file would hold once the later entries were undone. A missing file is empty."""
        return self._restored.get(path) or (Path(path).read_bytes() if os.path.isfile(path) else b"")

    def _node(self, content: bytes) -> Node | None:
        if not content:
            return None
        return Node(
            mode=0o100644,
            size=len(content),
            modified=time.time_ns(),
            user=os.getuid(),
            group=os.getgid(),
            links=1,
            content=self._copies.put_bytes(content),
        )

    def _stashes(self, state: State, repository: Repository) -> _Files:
        """Yield the files that put the dropped stashes back on top of the list."""
        log = repository.common_folder + "/logs/refs/stash"
        lines = self._read(log).splitlines(keepends=True)
        commits = [line.split()[1].decode() for line in lines]
        dropped = [(commit, message) for commit, message in reversed(state["stashes"]) if commit not in commits]
        for commit, message in dropped:
            top = commits[-1] if commits else "0" * len(commit)
            lines.append(os.fsencode(f"{top} {commit} shellhook <> {int(time.time())} +0000\t{message}\n"))
            commits.append(commit)
        if dropped:
            yield log, b"".join(lines)
            yield repository.common_folder + "/refs/stash", f"{commits[-1]}\n".encode()

    def _index(self, state: State, repository: Repository) -> _Files:
        """Yield the index file with the noted files staged again."""
        if state["index"]:
            index = repository.git_folder + "/index"
            work = Path(self._store.work_path())
            work.write_bytes(self._read(index))
            feed = git.as_input((f"{mode} {blob} {stage}\t{name}" for mode, blob, stage, name in state["index"]), "\0")
            git.ask(state["top"], ["update-index", "-z", "--index-info"], unlimited(), feed, index=str(work))
            yield index, work.read_bytes()
            work.unlink()


def _ask(state: State, *arguments: str) -> str:
    return git.ask(state["top"], arguments, unlimited(), allowed=1).strip()


def _branches(state: State, repository: Repository) -> _Files:
    """Yield the ref file of each noted branch that no longer exists."""
    for name, commit in state["branches"]:
        if not _ask(state, "rev-parse", "--quiet", "--verify", f"refs/heads/{name}"):
            yield f"{repository.common_folder}/refs/heads/{name}", f"{commit}\n".encode()


def _head(state: State, repository: Repository, current: str, head: str) -> _Files:
    """Yield the file that takes HEAD back. It is now on the branch `current` ("HEAD" if detached), at `head`."""
    branch = state["branch"]
    commit = state["head"]
    if branch == "HEAD" and (current, head) != (branch, commit):
        yield repository.git_folder + "/HEAD", f"{commit}\n".encode()
    elif branch == current and head != commit:
        yield f"{repository.common_folder}/{branch}", f"{commit}\n".encode()
    elif branch != current:
        yield repository.git_folder + "/HEAD", os.fsencode(f"ref: {branch}\n")


def _pack(state: State, repository: Repository, kept: str, work: str) -> _Files:
    """Yield the entry's pack of git objects, and an index for it. `work` is a path for temporary files."""
    copy_file(kept, work + ".pack")
    name = _ask(state, "index-pack", "--no-rev-index", work + ".pack")
    for ending in (".pack", ".idx"):
        yield f"{repository.common_folder}/objects/pack/pack-{name}{ending}", Path(work + ending).read_bytes()
        os.unlink(work + ending)
