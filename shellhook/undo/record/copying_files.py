"""Copies files into the store, within its caps: the smallest first, and none whose very bytes git has."""

import errno
import os
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.i18n import tr
from shellhook.core.model import Settings
from shellhook.core.paths import with_parents
from shellhook.git import blobs
from shellhook.git import running as git
from shellhook.git.repository import Repositories, Repository
from shellhook.system.files import is_in_the_cloud
from shellhook.undo.node import SMALL, Gap, Node, hash_file, settled_signature, stat_signature
from shellhook.undo.store import MEGABYTE, STORE_ERRORS, Store, free_space
from shellhook.undo.store.copies import Copies
from shellhook.undo.workspace import Exclusions

FileToCopy = tuple[str, Node]
_Reader = Callable[[str, Callable[[], None]], tuple[str, int]]  # `hash_file` or `Copies.put`

BULK_SHARE = 0.9  # large and old files may fill this share of a cap; the rest is left for new small work
_FEW_FILES = 30  # up to this many small files, copying is quicker than asking git
_FILES_A_GIT_CALL = 2000
_GIT_SECONDS = 5
_PROGRESS_SECONDS = 0.1  # between two reports of progress, and before the first


def checkpoint_cap(settings: Settings) -> int:
    """Return the most bytes that one checkpoint, or one line, may hold."""
    return int(min(settings["undo.max_command_mb"], settings["undo.max_total_mb"]) * MEGABYTE)


def spare_space(settings: Settings) -> int:
    """Return the free bytes on the store's disk, less those that must stay free."""
    return int(free_space() - settings["undo.min_free_mb"] * MEGABYTE)


def room_for_promises(settings: Settings) -> int:
    """Return what the store's cap leaves beside the promised copies, which may not be dropped yet."""
    promised = 0
    with suppress(*STORE_ERRORS):
        store = Store()
        promised = store.one("SELECT sum(size) FROM promised WHERE until > ?", store.now()) or 0
    return int(settings["undo.max_total_mb"] * MEGABYTE - promised)


class Copier:
    """Makes the copies for one call, and keeps count of the space that they take."""

    def __init__(
        self,
        store: Store,
        settings: Settings,
        progress: Callable[[str], None] | None = None,
        is_interrupted: Callable[[], bool] = lambda: False,
    ) -> None:
        self.copies = Copies(store)
        self.exclusions = Exclusions(settings)
        self.cap = checkpoint_cap(settings)
        self.is_interrupted = is_interrupted
        self.shredded: Collection[str] = ()  # files of which no copy may be made
        self.destroyed: Collection[str] = ()  # about to be destroyed, so a git folder among them is no safe place
        self.shortage: Gap | None = None  # set once a file gets no copy because the disk or the store is full

        self._store = store
        self._settings = settings
        self._store_cap = int(settings["undo.max_total_mb"] * MEGABYTE)
        self._free_on_disk = spare_space(settings)
        self._free_in_store: int | None = None  # measured when first needed
        self._repositories = Repositories()
        self._tracked_names: dict[str, set[int]] = {}
        self._progress = progress
        self._next_report = time.monotonic() + _PROGRESS_SECONDS
        self._files_seen = 0

    def ignore_min_free_space(self) -> None:
        """Let copies fill the disk. An undo does that, since it may replace nothing that it cannot keep."""
        self._free_on_disk = free_space()

    def space_left(self) -> int:
        """Return the bytes that may still be copied of files that the line does not name."""
        if self._free_in_store is None:
            self._free_in_store = self._store_cap - self._store.size()
        return min(self._free_on_disk, self._free_in_store) - self.copies.added_bytes

    def keep(self, files: Sequence[FileToCopy], deadline: Deadline, most_bytes: int, is_named: bool = False) -> int:
        """Fill in each node's content, or the gap that says why it has no copy. Return the bytes that the copies take.

        Files that the line names may fill the store past its cap, as far as upkeep can then make room.
        """
        for path, node in files:
            node.git = ""
            node.gap = self._why_not_copied(path) or "later"
        allowed = [(path, node) for path, node in files if node.gap == "later"]
        used = 0
        with suppress(OverBudget):  # the rest keep the gap "later"
            untracked, tracked = self._split_by_repository(allowed, deadline)
            used += self._copy_all(untracked, deadline, most_bytes, is_named)
            for repository, own in tracked.items():
                own.sort(key=lambda file: -file[1].modified)  # the last edited are the likeliest to differ
                for start in range(0, len(own), _FILES_A_GIT_CALL):
                    edited = self._leave_to_git(repository, own[start : start + _FILES_A_GIT_CALL], deadline)
                    used += self._copy_all(edited, deadline, most_bytes - used, is_named)
        return used

    def report_progress(self, files: int) -> None:
        """Count some more files as looked at, and now and then show the count."""
        self._files_seen += files
        if self._progress and time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + _PROGRESS_SECONDS
            self._progress(tr("taking a checkpoint for undo: {count} files", count=f"{self._files_seen:,}"))

    def _why_not_copied(self, path: str) -> Gap | None:
        if path in self.shredded:
            return "shredded"
        if self.exclusions.is_excluded(path):
            return "excluded"
        return "cloud" if is_in_the_cloud(path) else None

    def _split_by_repository(
        self, files: list[FileToCopy], deadline: Deadline
    ) -> tuple[list[FileToCopy], dict[Repository, list[FileToCopy]]]:
        """Return the untracked files, and by repository the tracked ones, whose content git may have."""
        if len(files) <= _FEW_FILES and sum(node.size for _, node in files) <= SMALL:
            return files, {}
        untracked: list[FileToCopy] = []
        tracked: dict[Repository, list[FileToCopy]] = {}
        for path, node in files:
            repository = self._repositories.at(path.rpartition("/")[0])
            if repository and hash(os.fsencode(path[repository.start :])) in self._tracked_in(repository, deadline):
                tracked.setdefault(repository, []).append((path, node))
            else:
                untracked.append((path, node))
        return untracked, tracked

    def _tracked_in(self, repository: Repository, deadline: Deadline) -> set[int]:
        """Return the hashes of the tracked files' names, which take less memory than the names."""
        if repository.top not in self._tracked_names:
            names: list[bytes] = []
            if not any(folder in self.destroyed for folder in with_parents(repository.common_folder + "/objects")):
                with suppress(git.GitError):
                    names = b"".join(git.stream(repository.top, ["ls-files", "-z"], deadline)).split(b"\0")
            self._tracked_names[repository.top] = set(map(hash, names))
        return self._tracked_names[repository.top]

    def _leave_to_git(self, repository: Repository, files: list[FileToCopy], deadline: Deadline) -> list[FileToCopy]:
        """Rely on git for the files that it has under the same content id, and return those that still need a copy.

        Each file is hashed here, since a filter may have given git other bytes for a file that it calls unchanged.
        """
        hashed = []
        with suppress(OverBudget):
            for path, node in files:
                self._check_time(deadline, files=1)
                if node.size > self.cap:
                    node.gap = "too large"
                elif self._read(path, node, hash_file, deadline):
                    hashed.append((path, node))
        if not hashed:
            deadline.check()
            return []
        in_git = blobs.present_ids(
            repository.common_folder, {node.content for _, node in hashed}, Deadline(_GIT_SECONDS)
        )
        for _, node in hashed:
            if node.content in in_git:
                node.git = repository.common_folder
                node.gap = None
        return [(path, node) for path, node in hashed if node.gap]

    def _copy_all(self, files: list[FileToCopy], deadline: Deadline, most_bytes: int, is_named: bool) -> int:
        """Copy the files that fit, the smallest first and git's objects last. Return the bytes that they take."""
        used = 0
        promisable = room_for_promises(self._settings) if is_named and files else 0
        with suppress(OverBudget):
            for path, node in sorted(files, key=lambda file: ("/objects/" in file[0], file[1].size)):
                reserved_for_small_files = 0 if node.size <= SMALL else int(self._store_cap * (1 - BULK_SHARE) / 2)
                if node.size > max(0, most_bytes - used):
                    node.gap = "too large"
                elif node.size > max(0, self._free_on_disk - self.copies.added_bytes):
                    node.gap = self.shortage = "no space"
                elif node.size > max(0, promisable - used, self.space_left() - reserved_for_small_files):
                    node.gap = self.shortage = "store full"
                else:
                    self._check_time(deadline, files=1)
                    if self._read(path, node, self.copies.put, deadline):
                        node.gap = None
                        used += node.size
        return used

    def _read(self, path: str, node: Node, read: _Reader, deadline: Deadline) -> bool:
        """Give the node the content id that `read` finds. Return whether the file could be read."""
        try:
            before = os.lstat(path)
            signature = settled_signature(before)
            node.content, node.size = read(path, lambda: self._check_time(deadline, files=0))
            is_steady = stat_signature(os.lstat(path)) == stat_signature(before) and before.st_mtime_ns == node.modified
            node.signature = signature if is_steady else 0
        except FileNotFoundError:
            node.signature = 0
            return False
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                node.gap = self.shortage = "no space"
            else:
                node.gap = "unreadable"
            return False
        return True

    def _check_time(self, deadline: Deadline, files: int) -> None:
        """Raise OverBudget if the copying must stop, and otherwise report its progress."""
        deadline.check()
        if self.is_interrupted():
            raise OverBudget
        self.report_progress(files)
