"""Reads the kept content of files, from the store or from git, and checks each content against its hash."""

import os
import shutil
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from shellhook.core.deadline import unlimited
from shellhook.core.i18n import tr
from shellhook.git import state
from shellhook.git.running import GitError
from shellhook.undo import explanations, git_files
from shellhook.undo.git_files import GitPart
from shellhook.undo.node import Node, hash_file
from shellhook.undo.store import Store
from shellhook.undo.store.copies import Copies
from shellhook.undo.store.journal import Journal


class KeptContents(AbstractContextManager["KeptContents"]):
    """Gives access to kept contents. Use it in a `with` block, whose end removes its temporary files."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.copies = Copies(store)
        self._temporary_folder = ""
        self._is_sound_by_content: dict[str, bool] = {}
        self._index_by_content: dict[str, state.Index | None] = {}

    def __exit__(self, *_: object) -> None:
        if self._temporary_folder:
            shutil.rmtree(self._temporary_folder, ignore_errors=True)

    def fetch(self, nodes: Iterable[Node], since: int = 0) -> None:
        """Copy into the store those files that only git has, also from objects that were pruned `since` a moment."""
        by_git_folder: dict[str, set[str]] = {}
        for node in nodes:
            if node.git and not self._is_sound(node.content):
                by_git_folder.setdefault(node.git, set()).add(node.content)
        for git_folder, contents in by_git_folder.items():
            self.copies.take_from_git(git_folder, sorted(contents), unlimited())
            missing = [content for content in contents if not self.copies.has(content)]
            if missing and (pruned := self.pruned_objects(git_folder, since)):
                self.copies.take_from_git(self._git_folder_with(pruned, git_folder), missing, unlimited())
        for content in set().union(*by_git_folder.values()):
            del self._is_sound_by_content[content]
        if by_git_folder and self.store.is_writable:
            self.copies.save()

    def problem(self, node: Node) -> str:
        """Return why a file, or what was in a folder, cannot come back. Return "" if it can."""
        if not node.is_file:
            return explanations.gap_in_words(node.gap) if node.gap else ""
        if node.content and self._is_sound(node.content):
            return ""
        if self.copies.has(node.content):
            return tr("its copy is damaged")
        return tr("git no longer has it") if node.git else explanations.gap_in_words(node.gap or "dropped")

    def read(self, node: Node) -> bytes:
        """Return a file's kept content. Raises OSError if there is no sound copy."""
        self.fetch([node])
        if problem := self.problem(node):
            raise OSError(problem)
        return self.copies.read(node.content, 0, node.size)

    def temporary_path(self) -> str:
        """Return an unused name in a private folder that is removed at the end of the `with` block."""
        self._temporary_folder = self._temporary_folder or self.store.work_path()
        os.makedirs(self._temporary_folder, 0o700, exist_ok=True)
        return f"{self._temporary_folder}/{os.urandom(4).hex()}"

    def staged(self, git_folder: str, index: Node | None) -> state.Index | None:
        """Return what one version of a git folder's index file stages, or None if that cannot be told."""
        if index is None:
            return {}
        if index.content not in self._index_by_content:
            self._index_by_content[index.content] = self._read_index(git_folder, index)
        return self._index_by_content[index.content]

    def pruned_objects(self, git_folder: str, since: int) -> dict[str, Node]:
        """Return by path the object files that have gone from a git folder since a moment, and have a copy."""
        gone = {}
        for change in Journal(self.store).changes_at(git_folder):
            is_in_question = change.unit == git_folder and change.latest >= since and change.after is None
            before = change.before
            if is_in_question and before and before.is_file and git_files.part_of(change) == GitPart.OBJECT:
                gone[change.path] = before
        return {path: node for path, node in gone.items() if not os.path.lexists(path) and not self.problem(node)}

    def _is_sound(self, content: str) -> bool:
        if content not in self._is_sound_by_content:
            self._is_sound_by_content[content] = self.copies.is_sound(content)
        return self._is_sound_by_content[content]

    def _read_index(self, git_folder: str, index: Node) -> state.Index | None:
        with suppress(OSError, GitError):
            if self.problem(index):
                path = git_folder + "/index"  # the present one may be that very version
            else:
                path = self.temporary_path()
                self.copies.extract(index.content, path)
            if hash_file(path)[0] == index.content:
                return state.read_index(git_folder, path)
        return None

    def _git_folder_with(self, pruned: dict[str, Node], git_folder: str) -> str:
        """Make a temporary git folder that has the pruned objects, and borrows the rest from the real one."""
        folder = self.temporary_path()
        for name in ("refs", "objects/info"):
            os.makedirs(f"{folder}/{name}", 0o700)
        Path(folder, "HEAD").write_text("ref: refs/heads/main\n")
        Path(folder, "objects/info/alternates").write_bytes(os.fsencode(git_folder) + b"/objects\n")
        for path, node in pruned.items():
            copy = folder + path.removeprefix(git_folder)
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            self.copies.extract(node.content, copy)
        return folder
