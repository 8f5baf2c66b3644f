"""Reads the kept content of files, from the store or from git."""

from __future__ import annotations

import os
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from typing import BinaryIO

from shellhook.core.deadline import unlimited
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.git import running as git
from shellhook.git import unchanged
from shellhook.undo import git_files, objects, words
from shellhook.undo.entry import Entry
from shellhook.undo.node import Node
from shellhook.undo.store import Store


class Contents(AbstractContextManager["Contents"]):
    """For the `nodes` that some entries would bring back. `since` are these entries and all later ones."""

    def __init__(self, store: Store, nodes: Mapping[str, Node], since: Sequence[Entry]) -> None:
        self._since = since
        self.store = store
        self._nodes = nodes
        self._work = ""
        self._sound: set[str] = set()
        self._folders: dict[str, str] = {}  # a git folder -> one that also has the objects that went
        self._present: dict[str, set[str]] = {}

    def __exit__(self, *_: object) -> None:
        if self._work:
            shutil.rmtree(self._work, ignore_errors=True)

    def problem(self, node: Node) -> str:
        """Why a file or a folder's content cannot come back; empty if it can."""
        if not node.is_file:
            return words.gap_in_words(node.gap) if node.gap else ""
        if stored := self.stored_path(node):
            if node.content not in self._sound and objects.identify(stored)[0] != node.content:
                return tr("its copy is damaged")
            self._sound.add(node.content)
            return ""
        if not node.git:
            return words.gap_in_words(node.gap or "dropped")
        if node.git not in self._present:
            blobs = {each.content for each in self._nodes.values() if each.git == node.git}
            self._present[node.git] = unchanged.present(self._folder(node.git), blobs, unlimited())
        return "" if node.content in self._present[node.git] else tr("git no longer has it")

    def stored_path(self, node: Node) -> str:
        """Empty if it is git that has it."""
        is_stored = node.content and objects.has(self.store, node.content, node.size)
        return objects.path(self.store, node.content) if is_stored else ""

    def blobs(self, nodes: Sequence[Node]) -> Blobs:
        return Blobs(self._folder(nodes[0].git), nodes)

    def copy(self, node: Node, path: str) -> None:
        if stored := self.stored_path(node):
            shutil.copyfile(stored, path)
        else:
            with open(path, "wb") as file:
                self.blobs([node]).write_next(file)

    def work_folder(self) -> str:
        """Private, and gone once these contents are closed."""
        self._work = self._work or self.store.work_path()
        os.makedirs(self._work, 0o700, exist_ok=True)
        return self._work

    def pruned(self, git_folders: Collection[str]) -> dict[str, Node]:
        """The objects that have gone from those folders since, as far as they were kept."""
        gone = {}
        for entry in self._since if git_folders else ():
            with suppress(UserError):
                for path, (before, after) in entry.changes.items():
                    if before and not after and git_files.is_object(path) and self.stored_path(before):
                        gone[path] = before
        return {path: node for path, node in gone.items() if any(is_within(path, each) for each in git_folders)}

    def _folder(self, git_folder: str) -> str:
        if git_folder not in self._folders:
            gone = self.pruned({git_folder})
            self._folders[git_folder] = self._stand_in(git_folder, gone) if gone else git_folder
        return self._folders[git_folder]

    def _stand_in(self, git_folder: str, gone: Mapping[str, Node]) -> str:
        folder = f"{self.work_folder()}/{len(self._folders)}"
        for part in ("refs", "objects/info"):
            os.makedirs(f"{folder}/{part}", 0o700)
        for name, content in (("HEAD", "ref: refs/heads/main"), ("objects/info/alternates", git_folder + "/objects")):
            with open(f"{folder}/{name}", "wb") as file:
                file.write(os.fsencode(content) + b"\n")
        for path, node in gone.items():
            link = folder + path.removeprefix(git_folder)
            os.makedirs(os.path.dirname(link), exist_ok=True)
            os.symlink(self.stored_path(node), link)
        return folder


class Blobs:
    """The blobs of some files of one repository, to be taken in their order."""

    def __init__(self, git_folder: str, nodes: Sequence[Node]) -> None:
        feed = git.joined(node.content for node in nodes)
        arguments = ["--git-dir=.", "cat-file", "--batch"]
        self._chunks: Iterator[bytes] = git.stream(git_folder, arguments, unlimited(), feed)
        self._buffer = bytearray()

    def write_next(self, file: BinaryIO) -> None:
        while b"\n" not in self._buffer:
            self._fill()
        end = self._buffer.index(b"\n")
        heading = self._take(end + 1).split()
        if heading[1] != b"blob":
            raise git.GitError(tr("git no longer has it"))
        left = int(heading[2])
        while left:
            left -= file.write(self._take(left))
        self._take(1)

    def _take(self, most: int) -> bytes:
        if not self._buffer:
            self._fill()
        taken = bytes(self._buffer[:most])
        del self._buffer[:most]
        return taken

    def _fill(self) -> None:
        chunk = next(self._chunks, None)
        if chunk is None:
            raise git.GitError(tr("git no longer has it"))
        self._buffer += chunk
