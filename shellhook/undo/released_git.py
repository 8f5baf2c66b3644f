"""Format 1 noted dropped branches, stashes and staged files apart. Here they become files of the git folder."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from shellhook.core.deadline import unlimited
from shellhook.git import running as git
from shellhook.git.repository import Repository
from shellhook.undo import objects
from shellhook.undo.entry import Versions
from shellhook.undo.looking import node_at
from shellhook.undo.node import Node
from shellhook.undo.store import Store

State = dict[str, Any]
_Files = Iterator[tuple[str, bytes]]


def changes(store: Store, folder: str, state: State) -> dict[str, Versions]:
    """Raises GitError if the repository cannot be read."""
    head = _ask(state, "rev-parse", "--quiet", "--verify", "HEAD")
    repository, work = Repository(state["top"]), store.work_path()
    files = dict(_branches(state, repository)) | dict(_stashes(state, repository))
    if state["head"] and head in (state["head"], state["next_head"] if state["moves_head"] else None):
        files |= dict(_head(state, repository, head)) | dict(_index(state, repository, work))
    if state["pack"]:
        files |= dict(_pack(state, repository, f"{folder}/{state['pack']}", work))
    return {path: (_as_node(store, content), _as_it_is(store, path)) for path, content in files.items()}


def _ask(state: State, *arguments: str) -> str:
    return git.ask(state["top"], arguments, unlimited(), allowed=1).strip()


def _as_node(store: Store, content: bytes) -> Node:
    identifier, size, _ = objects.put_bytes(store, content)
    return Node((0o100644, size, time.time_ns(), 0, os.getuid(), os.getgid(), 1, 0, identifier, "", None))


def _as_it_is(store: Store, path: str) -> Node | None:
    if node := node_at(path):
        node.content, node.gap = objects.put(store, path)[0], None
    return node


def _branches(state: State, repository: Repository) -> _Files:
    for name, commit in state["branches"]:
        yield f"{repository.common_folder}/refs/heads/{name}", f"{commit}\n".encode()


def _stashes(state: State, repository: Repository) -> _Files:
    """They return on top of the list."""
    present = repository.stashes(unlimited()) if state["stashes"] else []
    dropped = [stash for stash in reversed(state["stashes"]) if stash[0] not in dict(present)]
    log = Path(repository.common_folder, "logs/refs/stash")
    lines, top = log.read_bytes() if present else b"", present[0][0] if present else ""
    for commit, message in dropped:
        lines += os.fsencode(f"{top or '0' * len(commit)} {commit} shellhook <> {int(time.time())} +0000\t{message}\n")
        top = commit
    if dropped:
        yield from ((str(log), lines), (repository.common_folder + "/refs/stash", f"{top}\n".encode()))


def _head(state: State, repository: Repository, head: str) -> _Files:
    branch, commit = state["branch"], state["head"]
    current = _ask(state, "symbolic-ref", "--quiet", "HEAD") or "HEAD"
    if branch == "HEAD" and (current, head) != (branch, commit):
        yield repository.git_folder + "/HEAD", f"{commit}\n".encode()
    elif branch == current and head != commit:
        yield f"{repository.common_folder}/{branch}", f"{commit}\n".encode()
    elif branch != current:
        yield repository.git_folder + "/HEAD", os.fsencode(f"ref: {branch}\n")


def _index(state: State, repository: Repository, work: str) -> _Files:
    if state["index"]:
        objects.copy(repository.git_folder + "/index", work)
        feed = git.joined((f"{mode} {blob} {stage}\t{name}" for mode, blob, stage, name in state["index"]), "\0")
        git.ask(state["top"], ["update-index", "-z", "--index-info"], unlimited(), feed, index=work)
        yield repository.git_folder + "/index", Path(work).read_bytes()
        os.unlink(work)


def _pack(state: State, repository: Repository, kept: str, work: str) -> _Files:
    objects.copy(kept, work + ".pack")
    name = _ask(state, "index-pack", "--no-rev-index", work + ".pack")
    for ending in (".pack", ".idx"):
        yield f"{repository.common_folder}/objects/pack/pack-{name}{ending}", Path(work + ending).read_bytes()
        os.unlink(work + ending)
