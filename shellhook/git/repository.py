"""Reads what a repository has committed, staged and ignored.

Files are compared with git's blobs here, because `git status` would run the repository's filters.
"""

import hashlib
import os
import stat
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from shellhook.core.deadline import Deadline
from shellhook.core.paths import common_folder
from shellhook.git import folders as git_folders
from shellhook.git import running as git

SUBMODULE = "160000"  # the mode of its entry in the index
ASSUME_UNCHANGED = 0x8000
INTENT_TO_ADD = 0x20000000
SKIP_WORKTREE = 0x40000000

_MOST_ARGUMENTS = 200
_LARGE_INDEX_BYTES = 200_000  # about 2,000 files
# How `ls-files -v --stage` starts for a file or link that git compares: not assumed unchanged, and no submodule.
_PLAINLY_STAGED = ("H 100", "H 120")
_CHUNK_BYTES = 1 << 18
_SHA1_DIGITS = 40


class Staged(NamedTuple):
    """One entry of the index."""

    mode: str
    blob: str
    stage: str
    details: list[str]  # the five lines of `ls-files --debug`: ctime, mtime, inode, owner, and size with flags

    @property
    def flags(self) -> int:
        return int(self.details[4].rpartition(" ")[2], 16)


def parse_index(output: str) -> Iterator[tuple[str, Staged]]:
    """Yield each name and entry in the output of `git ls-files -z --stage --debug`."""
    line, *pieces = output.split("\0")
    for piece in pieces:
        heading, _, name = line.partition("\t")
        *details, line = piece.split("\n", 5)  # the next entry's first line follows this one's details
        mode, blob, stage = heading.split(" ")
        yield name, Staged(mode, blob, stage, details)


class Repository:
    """One work tree. In its methods a path is absolute, and a name is relative to the top."""

    def __init__(self, top: str) -> None:
        self.top = top
        self.start = len(top.rstrip("/")) + 1  # `path[start:]` is the path's name
        self.git_folder = git_folders.git_folder(top)
        self.common_folder = git_folders.common_folder(top)
        self._index_time = 0  # when the index that was last read had been written

    def path(self, name: str) -> str:
        return os.path.join(self.top, name)

    def committed(self, paths: Sequence[str], deadline: Deadline) -> dict[str, tuple[str, int]]:
        """Return the blob and size of each of HEAD's files at or below the paths, by name."""
        files = {}
        for line in self._list_head(["-r", "-l"], paths, deadline):
            heading, _, name = line.partition("\t")
            _, kind, blob, size = heading.split()
            if kind == "blob" and size.isdecimal():  # a partial clone may lack the blob
                files[name] = blob, int(size)
        return files

    def tracked(self, folders: Sequence[str], deadline: Deadline) -> set[str]:
        """Return the folders that HEAD has, of those given."""
        names = self._list_head(["-r", "-d", "--name-only"], folders, deadline)
        return {self.path(name) for name in names}.intersection(folders)

    def ignored(self, paths: Sequence[str], deadline: Deadline) -> set[str]:
        """Return the paths that an ignore rule matches, of those given."""
        feed = git.as_input(("./" + path[self.start :] for path in paths), "\0")
        output = git.ask(self.top, ["check-ignore", "--no-index", "-z", "--stdin"], deadline, feed, allowed=1)
        return {self.path(name.removeprefix("./")) for name in git.split_names(output)}

    def commits(self, selection: Sequence[str], deadline: Deadline) -> list[str]:
        """Return the subjects of the commits that `git rev-list` selects with these arguments."""
        return git.ask(self.top, ["rev-list", "--format=%s", *selection, "--"], deadline).split("\n")[1::2]

    def stashes(self, deadline: Deadline) -> list[str]:
        """Return the message of each stash, newest first."""
        arguments = ["log", "--walk-reflogs", "--ignore-missing", "-z", "--format=%gs", "refs/stash", "--"]
        return git.split_names(git.ask(self.top, arguments, deadline))

    def index(self, pathspecs: Sequence[str], cwd: str, deadline: Deadline) -> dict[str, list[Staged]]:
        """Return the index's entries that match the pathspecs, by name. A name in conflict has several."""
        try:
            self._index_time = os.stat(self.git_folder + "/index").st_mtime_ns
        except OSError:
            return {}
        output = git.ask(cwd, ["ls-files", "-z", "--stage", "--debug", "--full-name", "--", *pathspecs], deadline)
        entries: dict[str, list[Staged]] = {}
        for name, entry in parse_index(output):
            deadline.check()
            entries.setdefault(name, []).append(entry)
        return entries

    def index_below(self, paths: Sequence[str], deadline: Deadline) -> dict[str, list[Staged]]:
        """Return the index's entries at or below the paths."""
        return self.index([f":(literal){name}" for name in self._covering_names(paths)], self.top, deadline)

    def index_of_changed(
        self, pathspecs: Sequence[str], cwd: str, wanted: Collection[str], deadline: Deadline
    ) -> dict[str, list[Staged]]:
        """Return what `index` does, but in a large repository leave out untouched files that are not `wanted`."""
        try:
            is_large = os.path.getsize(self.git_folder + "/index") > _LARGE_INDEX_BYTES
        except OSError:
            return {}
        changed = _possibly_changed(pathspecs, cwd, deadline) if is_large else None
        if changed is None or len(names := changed.union(wanted)) > _MOST_ARGUMENTS:
            return self.index(pathspecs, cwd, deadline)
        return self.index([f":(literal){name}" for name in names], self.top, deadline) if names else {}

    def is_untouched(self, entry: Staged, status: os.stat_result) -> bool:
        """Return whether a file's size and times show that it has not changed since it was staged.

        As for git, times prove nothing about a file that was modified in the instant that the index was written.
        """
        changed, modified = status.st_ctime_ns, status.st_mtime_ns
        return (
            modified < self._index_time
            and entry.details[0] == f"  ctime: {changed // 10**9}:{changed % 10**9}"
            and entry.details[1] == f"  mtime: {modified // 10**9}:{modified % 10**9}"
            and entry.details[4].startswith(f"  size: {status.st_size & 0xFFFFFFFF}\t")
        )

    def _list_head(self, options: list[str], paths: Sequence[str], deadline: Deadline) -> list[str]:
        arguments = ["--literal-pathspecs", "ls-tree", "-z", *options, "HEAD", "--", *self._covering_names(paths)]
        return git.split_names(git.ask(self.top, arguments, deadline, allowed=128))  # there may be no commit yet

    def _covering_names(self, paths: Sequence[str]) -> list[str]:
        """Return the paths' names, or that of their common folder if there are too many for one command."""
        if len(paths) > _MOST_ARGUMENTS:
            paths = [common_folder(paths)]
        return [path[self.start :] or "." for path in paths]


def _possibly_changed(pathspecs: Sequence[str], cwd: str, deadline: Deadline) -> set[str] | None:
    """Ask git which files may differ from the index, since it compares times much faster than Python does.

    Returns None if the repository's filters cannot be turned off.
    """
    listing_filters = ["config", "-z", "--name-only", "--get-regexp", r"^filter\."]
    filters = git.split_names(git.ask(cwd, listing_filters, deadline, allowed=1))
    if any("=" in name for name in filters):
        return None
    settings = ["core.trustctime=true", "core.checkStat=default", "core.fileMode=true"]
    settings += [f"{name}=" for name in filters]
    options = [word for setting in settings for word in ("-c", setting)]
    comparing = ["diff-files", "--name-only", "--no-renames", "--ignore-submodules=all", "-z", "--", *pathspecs]
    listed = git.split_names(
        git.ask(cwd, ["ls-files", "-z", "-v", "--stage", "--full-name", "--", *pathspecs], deadline)
    )
    not_compared = {line.partition("\t")[2] for line in listed if not line.startswith(_PLAINLY_STAGED)}
    return not_compared.union(git.split_names(git.ask(cwd, [*options, *comparing], deadline)))


class Repositories:
    """Finds the work tree that a folder lies in, and remembers the answer."""

    def __init__(self) -> None:
        self._by_folder: dict[str, Repository | None] = {}

    def at(self, folder: str) -> Repository | None:
        """Return the innermost work tree that holds the folder, which must be given by its real path."""
        passed = []
        while folder not in self._by_folder:
            if git_folders.is_work_tree_top(folder):
                self._by_folder[folder] = Repository(folder)
            elif os.path.dirname(folder) == folder:
                self._by_folder[folder] = None
            else:
                passed.append(folder)
                folder = os.path.dirname(folder)
        repository = self._by_folder[folder]
        for each in passed:
            self._by_folder[each] = repository
        return repository


def has_content(path: str, status: os.stat_result, blob: str, deadline: Deadline) -> bool:
    """Return whether the file or link holds exactly the bytes of the blob with this id."""
    digest = hashlib.new("sha1" if len(blob) == _SHA1_DIGITS else "sha256", usedforsecurity=False)
    deadline.check()
    digest.update(b"blob %d\0" % status.st_size)
    try:
        if stat.S_ISLNK(status.st_mode):
            digest.update(os.fsencode(os.readlink(path)))
        elif stat.S_ISREG(status.st_mode):
            with open(path, "rb", buffering=0) as file:
                while chunk := file.read(min(_CHUNK_BYTES, status.st_size + 1)):
                    deadline.check()
                    digest.update(chunk)
        else:
            return False
    except OSError:
        return False
    return digest.hexdigest() == blob
