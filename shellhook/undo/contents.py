"""Reads the kept content of files, from the store or from git. Whatever it hands out has been checked by its hash."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from shellhook.core.deadline import unlimited
from shellhook.core.i18n import tr
from shellhook.git import state
from shellhook.git.running import GitError
from shellhook.undo import git_files, words
from shellhook.undo.git_files import Part
from shellhook.undo.node import Node, identify
from shellhook.undo.store import Store
from shellhook.undo.store.copies import Copies
from shellhook.undo.store.journal import Journal


class KeptContents(AbstractContextManager["KeptContents"]):
    def __init__(self, store: Store) -> None:
        self.store = store
        self.copies = Copies(store)
        self._work = ""
        self._sound: dict[str, bool] = {}
        self._indexes: dict[str, state.Index | None] = {}

    def __exit__(self, *_: object) -> None:
        if self._work:
            shutil.rmtree(self._work, ignore_errors=True)

    def fetch(self, nodes: Iterable[Node], moment: int = 0) -> None:
        """Copy from git those of the files that only git has. Objects that went since the moment count too."""
        by_folder: dict[str, set[str]] = {}
        for node in nodes:
            if node.git and not self._is_sound(node.content):
                by_folder.setdefault(node.git, set()).add(node.content)
        for folder, contents in by_folder.items():
            self.copies.take_from_git(folder, sorted(contents), unlimited())
            missing = [content for content in contents if not self.copies.has(content)]
            if missing and (gone := self.pruned(folder, moment)):
                self.copies.take_from_git(self._stand_in(folder, gone), missing, unlimited())
            for content in contents:
                del self._sound[content]
        if by_folder and os.access(self.store.root, os.W_OK):
            self.copies.save()

    def _is_sound(self, content: str) -> bool:
        if content not in self._sound:
            self._sound[content] = self.copies.is_sound(content)
        return self._sound[content]

    def problem(self, node: Node) -> str:
        """Return why a file or a folder's content cannot come back, or "" if it can."""
        if not node.is_file:
            return words.gap_in_words(node.gap) if node.gap else ""
        if node.content and self._is_sound(node.content):
            return ""
        if self.copies.has(node.content):
            return tr("its copy is damaged")
        return tr("git no longer has it") if node.git else words.gap_in_words(node.gap or "dropped")

    def read(self, node: Node) -> bytes:
        """Raises OSError if there is no sound copy."""
        self.fetch([node])
        if problem := self.problem(node):
            raise OSError(problem)
        return self.copies.read(node.content, 0, node.size)

    def work_path(self) -> str:
        """Return a new name in a private folder that goes when these contents are closed."""
        self._work = self._work or self.store.work_path()
        os.makedirs(self._work, 0o700, exist_ok=True)
        return f"{self._work}/{os.urandom(4).hex()}"

    def staged(self, git_folder: str, node: Node | None) -> state.Index | None:
        """Return what a version of a git folder's index stages, or None if that cannot be told."""
        if node is None:
            return {}
        if node.content not in self._indexes:
            self._indexes[node.content] = None
            with suppress(OSError, GitError):
                path = git_folder + "/index"
                if not self.problem(node):
                    self.copies.extract(node.content, path := self.work_path())
                if identify(path)[0] == node.content:
                    self._indexes[node.content] = state.read_index(git_folder, path)
        return self._indexes[node.content]

    def pruned(self, git_folder: str, moment: int) -> dict[str, Node]:
        """Return the kept files of the objects that have gone from a git folder since the moment."""
        gone = {}
        for change in Journal(self.store).changes_at(git_folder):
            before, is_own = change.before, change.unit == git_folder and change.latest >= moment
            if is_own and before and before.is_file and not change.after and git_files.part_of(change) == Part.OBJECT:
                gone[change.path] = before
        return {path: node for path, node in gone.items() if not os.path.lexists(path) and not self.problem(node)}

    def _stand_in(self, git_folder: str, gone: dict[str, Node]) -> str:
        """Make a git folder that has the objects which went, beside those that are left."""
        folder = self.work_path()
        for part in ("refs", "objects/info"):
            os.makedirs(f"{folder}/{part}", 0o700)
        Path(folder, "HEAD").write_text("ref: refs/heads/main\n")
        Path(folder, "objects/info/alternates").write_bytes(os.fsencode(git_folder) + b"/objects\n")
        for path, node in gone.items():
            copy = folder + path.removeprefix(git_folder)
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            self.copies.extract(node.content, copy)
        return folder
