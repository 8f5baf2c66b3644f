"""Puts back branches, stashes, HEAD and what was staged, where that takes nothing newer away."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shellhook.core.deadline import unlimited
from shellhook.core.i18n import tr
from shellhook.git import running as git
from shellhook.git.repository import Repository
from shellhook.undo.store import Slot

State = dict[str, Any]
_REASON = ("-m", "shellhook undo")
_SHORT = 10


@dataclass
class Step:
    description: str
    top: str
    arguments: list[str]
    feed: bytes = b""

    def run(self) -> None:
        git.ask(self.top, self.arguments, unlimited(), self.feed)


def unpack(slot: Slot, states: list[State]) -> None:
    for state in states:
        if state["pack"] and os.path.isdir(state["top"]):
            git.ask(state["top"], ["unpack-objects", "-q"], unlimited(), Path(slot.path, state["pack"]).read_bytes())


def plan(states: list[State], steps: list[Step], warnings: list[str]) -> None:
    for state in states:
        try:
            steps += [*_branches(state, warnings), *_stashes(state), *_head_and_index(state, warnings)]
        except git.GitError:
            warnings.append(tr("git cannot read the repository {path}, so only files come back", path=state["top"]))


def _ask(state: State, *arguments: str) -> str:
    return git.ask(state["top"], arguments, unlimited(), allowed=1).strip()


def _tip(state: State, name: str) -> str:
    return _ask(state, "rev-parse", "--quiet", "--verify", name)


def _branches(state: State, warnings: list[str]) -> list[Step]:
    steps = []
    for name, commit in state["branches"]:
        tip = _tip(state, f"refs/heads/{name}")
        if tip and tip != commit:
            warnings.append(tr("there is a new branch {name}; the old one was at {commit}", name=name, commit=commit))
        elif not tip:
            arguments = ["update-ref", *_REASON, f"refs/heads/{name}", commit, ""]
            steps.append(Step(tr("the branch {name}", name=name), state["top"], arguments))
    return steps


def _stashes(state: State) -> list[Step]:
    present = {commit for commit, _ in Repository(state["top"]).stashes(unlimited())} if state["stashes"] else set()
    storing = ["update-ref", "--create-reflog", "-m"]
    return [
        Step(tr("the stash {name}", name=message), state["top"], [*storing, message or "stash", "refs/stash", commit])
        for commit, message in reversed(state["stashes"])
        if commit not in present
    ]


def _head_and_index(state: State, warnings: list[str]) -> list[Step]:
    if not state["head"]:
        return []
    head = _tip(state, "HEAD")
    steps = _head(state, head) if state["moves_head"] and head == state["next_head"] else []
    if not steps and head != state["head"]:
        commit = state["head"][:_SHORT]
        warnings.append(tr("HEAD has moved on, so it and the index stay; it was at {commit}", commit=commit))
        return []
    return [*steps, *_index(state)]


def _head(state: State, head: str) -> list[Step]:
    branch, commit = state["branch"], state["head"]
    current = _ask(state, "symbolic-ref", "--quiet", "HEAD") or "HEAD"
    description = tr("{name} at {commit}", name=branch.removeprefix("refs/heads/"), commit=commit[:_SHORT])
    if (current, head) == (branch, commit):
        return []
    if branch in ("HEAD", current):
        return [Step(description, state["top"], ["update-ref", *_REASON, "--no-deref", branch, commit, head])]
    if _tip(state, branch) == commit:
        return [Step(description, state["top"], ["symbolic-ref", *_REASON, "HEAD", branch])]
    return []


def _index(state: State) -> list[Step]:
    names = {name for _, _, _, name in state["index"]}
    index = Repository(state["top"]).index([":/"], state["top"], unlimited()) if names else {}
    now = {(entry.mode, entry.blob, entry.stage, name) for name in names for entry in index.get(name, ())}
    if now == {tuple(row) for row in state["index"] if int(row[0])}:
        return []
    feed = git.joined((f"{mode} {blob} {stage}\t{name}" for mode, blob, stage, name in state["index"]), "\0")
    return [Step(tr("what was staged"), state["top"], ["update-index", "-z", "--index-info"], feed)]
