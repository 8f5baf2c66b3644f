"""Tells which files hold nothing but the work of one agent's conversation, so that the agent may delete or revert them.

That is so if the conversation named every change to a file, or if the file lies in a folder that it made.
"""

import os
from itertools import groupby

from shellhook.core.model import Request
from shellhook.core.paths import with_parents
from shellhook.undo.history import History
from shellhook.undo.node import Node, has_content, has_same_content, node_at
from shellhook.undo.store import STORE_ERRORS, Store
from shellhook.undo.timeline import Grade, Step


class Authorship:
    """The work of the conversation that a request belongs to. It is false if the conversation has changed nothing."""

    def __init__(self, request: Request) -> None:
        # By path: what the conversation found there, and what it made of that with nobody else in between.
        self._found: dict[str, Node | None] = {}
        self._left: dict[str, Node | None] = {}
        self._named: set[str] = set()
        for _, steps in groupby(_steps_of_conversation(request), key=lambda step: step.change.batch):
            self._follow_batch(list(steps))

    def __bool__(self) -> bool:
        return bool(self._found)

    def has_made(self, path: str) -> bool:
        """Return whether the conversation made this file, or for a file in `.git`, the whole repository."""
        for folder in with_parents(os.path.dirname(path)):
            if folder.endswith("/.git"):
                return self._was_absent(folder)
        return self._was_absent(path) and self._is_as_left(path)

    def found_content(self, path: str) -> str:
        """Return the id of what a file held before this conversation alone changed it, or "" if others have too."""
        found = self._found.get(path)
        return found.content if found and found.is_file and self._is_as_left(path) else ""

    def _follow_batch(self, steps: list[Step]) -> None:
        changes = [step.change for step in steps]
        found = {change.path: self._found_before(change.path, change.before) for change in changes}
        moved = {change.before.identity: change.path for change in changes if change.before and change.before.is_file}
        for step in steps:
            path, after = step.change.path, step.change.after
            if self._is_own_change(step, is_new=found[path] is None):
                origin = moved.get(after.identity, path) if after else path
                self._found[path] = found[path] or found[origin]  # moving a person's file does not make it the agent's
            else:
                self._found[path] = after
            self._left[path] = after
            if step.grade == Grade.NAMED:
                self._named.add(path)

    def _found_before(self, path: str, before: Node | None) -> Node | None:
        """Return what was at a path before the conversation's unbroken run of changes that has led to `before`."""
        is_unbroken = path in self._left and has_same_content(self._left[path], before)
        return self._found[path] if is_unbroken else before

    def _is_own_change(self, step: Step, is_new: bool) -> bool:
        """Return whether a change counts as the agent's, given that the person may save a file during any command."""
        path, after = step.change.path, step.change.after
        if step.grade == Grade.NAMED or after is None:
            return True
        if step.grade == Grade.SEEN and is_new and after.is_folder:
            return True
        # A file that the agent once wrote by name is one that the person may well be editing.
        return is_new and self._was_absent(os.path.dirname(path)) and path not in self._named

    def _was_absent(self, path: str) -> bool:
        return path in self._found and self._found[path] is None

    def _is_as_left(self, path: str) -> bool:
        left = self._left[path]
        now = node_at(path)
        if left and now and left.is_file and now.is_file:
            return has_content(path, now, left)
        return has_same_content(left, now)


def _steps_of_conversation(request: Request) -> list[Step]:
    """Return the conversation's changes, oldest first, and each folder before what is in it."""
    if not request.session:
        return []
    try:
        history = History(Store())
        lines = history.journal.lines_of_conversation(request.source, request.session)
        steps = [step for line in lines for step in history.entry(line.info.id).steps]
    except STORE_ERRORS:
        return []
    return sorted(steps, key=lambda step: (step.change.batch, step.change.path))
