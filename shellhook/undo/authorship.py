"""Which files hold nothing but one conversation's own work, as its entries show."""

from __future__ import annotations

import os

from shellhook import undo
from shellhook.core.errors import UserError
from shellhook.undo import entry as entries
from shellhook.undo import git_files, looking
from shellhook.undo.node import has_same_content
from shellhook.undo.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Request
    from shellhook.undo.entry import Entry
    from shellhook.undo.node import Node

_QUICK_NS = 5_000_000_000
_BETWEEN_NAMES = str.maketrans(dict.fromkeys("/=:;,&|<>()'\"`", " "))


class Authorship:
    def __init__(self, request: Request) -> None:
        # For each path: what the conversation found there, and what it has made of that with nobody else between.
        self._spans: dict[str, tuple[Node | None, Node | None]] = {}
        self._named: set[str] = set()  # the paths that its calls have named
        try:
            store, ending = Store(), "." + undo.key(request.session)
            for name in store.names("entries") if request.session else ():
                entry = entries.read(f"{store.root}/entries/{name}") if name.endswith(ending) else None
                if entry and (entry.actor, entry.source, entry.session) == ("agent", request.source, request.session):
                    self._follow(entry)
        except (OSError, UserError):
            self._spans = {}

    def __bool__(self) -> bool:
        return bool(self._spans)

    def _follow(self, entry: Entry) -> None:
        """A file that was moved keeps its origin."""
        found = {path: self._found_at(path, before) for path, (before, _) in entry.changes.items()}
        moved = {before.identity: path for path, (before, _) in entry.changes.items() if before and before.is_file}
        for path, (_, after) in sorted(entry.changes.items()):  # each folder before what is in it
            origin = moved.get(after.identity, path) if after else path
            is_sure = not entry.is_walked or self._is_its_doing(entry, path, found[path] is None, origin != path)
            self._spans[path] = (found[path] or found[origin], after) if is_sure else (after, after)
            if not entry.is_walked or path in entry.notes.foreseen:
                self._named.add(path)

    def _is_its_doing(self, entry: Entry, path: str, is_new: bool, is_moved: bool) -> bool:
        """The person may save a file during any command, so there must be a sign that the command did it."""
        (before, after), is_quick = entry.changes[path], entry.end - entry.start < _QUICK_NS
        if set(entry.marks) - {"beyond", "left running"} or not (is_new or is_quick):
            return False
        if path in entry.notes.foreseen or is_moved or after is None or (before and before.is_folder):
            return True
        if before is None and (_mentions(entry.command, os.path.basename(path)) or (after.is_folder and is_quick)):
            return True
        # What its programs put into a folder of its own. What it wrote there itself, a person may well edit.
        around = self._spans.get(os.path.dirname(path))
        return is_new and around is not None and around[0] is None and path not in self._named

    def _found_at(self, path: str, before: Node | None) -> Node | None:
        span = self._spans.get(path)
        return span[0] if span and has_same_content(span[1], before) else before

    def has_made(self, path: str) -> bool:
        """Whether nothing was there before, or in git's own files, no repository."""
        span = self._spans.get(git_files.split(path)[0] or path)
        return span is not None and span[0] is None and (bool(git_files.split(path)[0]) or self._is_as_left(path))

    def found_content(self, path: str) -> str:
        """The id of what a file held before this conversation alone changed it. Empty if others have changed it too."""
        span = self._spans.get(path)
        return span[0].content if span and span[0] and span[0].is_file and self._is_as_left(path) else ""

    def _is_as_left(self, path: str) -> bool:
        left, now = self._spans[path][1], looking.node_at(path)
        if left and now and left.is_file and now.is_file:
            return looking.has_content(path, now, left)
        return has_same_content(left, now)


def _mentions(command: str, name: str) -> bool:
    """As a word, as an option's value, or at the end of a path or of a repository's address."""
    words = command.translate(_BETWEEN_NAMES).split()
    return name in words or name + ".git" in words
