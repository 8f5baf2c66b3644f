"""Which files hold nothing but one conversation's own work.

That is so if it named every change to them, or if they lie in a folder that it made.
"""

from __future__ import annotations

import os
from itertools import groupby

from shellhook.core.model import Request
from shellhook.core.paths import with_parents
from shellhook.undo.history import History
from shellhook.undo.node import Node, has_content, has_same_content, node_at
from shellhook.undo.store import STORE_ERRORS, Store
from shellhook.undo.timeline import Grade, Step


class Authorship:
    def __init__(self, request: Request) -> None:
        # For each path: what the conversation found there, and what it has made of that with nobody else between.
        self._spans: dict[str, tuple[Node | None, Node | None]] = {}
        self._named: set[str] = set()
        try:
            history = History(Store())
            lines = history.journal.lines_of_conversation(request.source, request.session) if request.session else []
            steps = [step for line in lines for step in history.entry(line.began.id).steps]
        except STORE_ERRORS:
            return
        steps.sort(key=lambda step: (step.change.batch, step.change.path))  # each folder before what is in it
        for _, together in groupby(steps, key=lambda step: step.change.batch):
            self._follow(list(together))

    def __bool__(self) -> bool:
        return bool(self._spans)

    def _follow(self, steps: list[Step]) -> None:
        """A file that was moved keeps its origin."""
        changes = [step.change for step in steps]
        found = {change.path: self._found_at(change.path, change.before) for change in changes}
        moved = {change.before.identity: change.path for change in changes if change.before and change.before.is_file}
        for step in steps:
            path, after = step.change.path, step.change.after
            origin = moved.get(after.identity, path) if after else path
            is_own = self._is_its_doing(step, is_new=found[path] is None)
            self._spans[path] = (found[path] or found[origin], after) if is_own else (after, after)
            if step.grade == Grade.NAMED:
                self._named.add(path)

    def _is_its_doing(self, step: Step, is_new: bool) -> bool:
        """The person may save a file during any command. What the agent wrote by name, they may well be editing."""
        path, after = step.change.path, step.change.after
        if step.grade == Grade.NAMED or after is None:
            return True
        if step.grade == Grade.SEEN and is_new and after.is_folder:
            return True
        around = self._spans.get(os.path.dirname(path))
        return is_new and around is not None and around[0] is None and path not in self._named

    def _found_at(self, path: str, before: Node | None) -> Node | None:
        span = self._spans.get(path)
        return span[0] if span and has_same_content(span[1], before) else before

    def has_made(self, path: str) -> bool:
        """Return whether nothing was there before, or for git's own files, no repository."""
        git_folder = next((folder for folder in with_parents(os.path.dirname(path)) if folder.endswith("/.git")), "")
        span = self._spans.get(git_folder or path)
        return span is not None and span[0] is None and (bool(git_folder) or self._is_as_left(path))

    def found_content(self, path: str) -> str:
        """Return the id of what a file held before this conversation alone changed it, or "" if others have too."""
        span = self._spans.get(path)
        return span[0].content if span and span[0] and span[0].is_file and self._is_as_left(path) else ""

    def _is_as_left(self, path: str) -> bool:
        left, now = self._spans[path][1], node_at(path)
        if left and now and left.is_file and now.is_file:
            return has_content(path, now, left)
        return has_same_content(left, now)
