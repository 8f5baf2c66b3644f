"""What one repository holds. Files are compared here, since `git status` would run the repository's filters."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Collection, Sequence

from shellhook.core.deadline import Deadline
from shellhook.core.paths import common_folder
from shellhook.git import folders as git_folders
from shellhook.git import running as git
from shellhook.git.folders import git_folder, is_top

SUBMODULE = "160000"
_MOST_ARGUMENTS = 200
_LARGE_INDEX_BYTES = 200_000  # about 2,000 files
_PLAINLY_STAGED = ("H 100", "H 120")  # a file or a link that git compares: not assumed unchanged, and no submodule
_CHUNK = 1 << 18
_SHA1_DIGITS = 40


class Staged:
    """One entry of the index."""

    __slots__ = ("blob", "cached", "mode", "stage")

    def __init__(self, heading: str, cached: list[str]) -> None:
        self.mode, self.blob, self.stage = heading.split(" ")
        self.cached = cached  # the lines of `ls-files --debug`


class Repository:
    def __init__(self, top: str) -> None:
        self.top = top
        self.start = len(top.rstrip("/")) + 1  # where a path's name within the repository starts
        self.git_folder = git_folder(top)
        self.common_folder = git_folders.common_folder(top)
        self.index_time = 0

    def path(self, name: str) -> str:
        return os.path.join(self.top, name)

    def committed(self, paths: Sequence[str], deadline: Deadline) -> dict[str, tuple[str, int]]:
        """The blob and size of each of HEAD's files at or below the paths."""
        files = {}
        for line in self._tree(["-r", "-l"], paths, deadline):
            heading, _, name = line.partition("\t")
            _, kind, blob, size = heading.split()
            if kind == "blob" and size.isdecimal():  # a partial clone may lack the blob
                files[name] = blob, int(size)
        return files

    def tracked(self, folders: Sequence[str], deadline: Deadline) -> set[str]:
        """Those of the folders that HEAD has."""
        found = self._tree(["-r", "-d", "--name-only"], folders, deadline)
        return {self.path(name) for name in found}.intersection(folders)

    def _tree(self, options: list[str], paths: Sequence[str], deadline: Deadline) -> list[str]:
        arguments = ["--literal-pathspecs", "ls-tree", "-z", *options, "HEAD", "--", *self._covering(paths)]
        return git.names(git.ask(self.top, arguments, deadline, allowed=128))  # there may be no commit yet

    def _covering(self, paths: Sequence[str]) -> list[str]:
        if len(paths) > _MOST_ARGUMENTS:
            paths = [common_folder(paths)]
        return [path[self.start :] or "." for path in paths]

    def index_below(self, paths: Sequence[str], deadline: Deadline) -> dict[str, list[Staged]]:
        return self.index([f":(literal){name}" for name in self._covering(paths)], self.top, deadline)

    def index(self, pathspecs: Sequence[str], cwd: str, deadline: Deadline) -> dict[str, list[Staged]]:
        """The entries under each name: more than one in a conflict."""
        try:
            self.index_time = os.stat(self.git_folder + "/index").st_mtime_ns
        except OSError:
            return {}
        output = git.ask(cwd, ["ls-files", "-z", "--stage", "--debug", "--full-name", "--", *pathspecs], deadline)
        line, *pieces = output.split("\0")
        entries: dict[str, list[Staged]] = {}
        for piece in pieces:
            deadline.check()
            heading, _, name = line.partition("\t")
            *cached, line = piece.split("\n", 5)
            entries.setdefault(name, []).append(Staged(heading, cached))
        return entries

    def index_of_changed(
        self, pathspecs: Sequence[str], cwd: str, wanted: Collection[str], deadline: Deadline
    ) -> dict[str, list[Staged]]:
        """As `index`, but it may leave out the files that git finds untouched, unless they are `wanted`."""
        try:
            is_large = os.path.getsize(self.git_folder + "/index") > _LARGE_INDEX_BYTES
        except OSError:
            return {}
        suspects = self._suspects(pathspecs, cwd, deadline) if is_large else None
        if suspects is None or len(names := suspects.union(wanted)) > _MOST_ARGUMENTS:
            return self.index(pathspecs, cwd, deadline)
        return self.index([f":(literal){name}" for name in names], self.top, deadline) if names else {}

    def _suspects(self, pathspecs: Sequence[str], cwd: str, deadline: Deadline) -> set[str] | None:
        """Git compares times far sooner than we do. None if its filters cannot be turned off."""
        filters = git.names(
            git.ask(cwd, ["config", "-z", "--name-only", "--get-regexp", r"^filter\."], deadline, allowed=1)
        )
        if any("=" in name for name in filters):
            return None
        settings = [
            "core.trustctime=true",
            "core.checkStat=default",
            "core.fileMode=true",
            *(f"{name}=" for name in filters),
        ]
        options = [word for setting in settings for word in ("-c", setting)]
        comparing = ["diff-files", "--name-only", "--no-renames", "--ignore-submodules=all", "-z", "--", *pathspecs]
        listed = git.names(git.ask(cwd, ["ls-files", "-z", "-v", "--stage", "--full-name", "--", *pathspecs], deadline))
        unusual = (line.partition("\t")[2] for line in listed if not line.startswith(_PLAINLY_STAGED))
        return {*unusual, *git.names(git.ask(cwd, [*options, *comparing], deadline))}

    def is_untouched(self, entry: Staged, status: os.stat_result) -> bool:
        """git's own short cut: the file has not changed since it was staged, nor in the instant that it was."""
        changed, modified = status.st_ctime_ns, status.st_mtime_ns
        return (
            modified < self.index_time
            and entry.cached[0] == f"  ctime: {changed // 10**9}:{changed % 10**9}"
            and entry.cached[1] == f"  mtime: {modified // 10**9}:{modified % 10**9}"
            and entry.cached[4].startswith(f"  size: {status.st_size & 0xFFFFFFFF}\t")
        )

    def ignored(self, paths: Sequence[str], deadline: Deadline) -> set[str]:
        feed = git.joined(("./" + path[self.start :] for path in paths), "\0")
        output = git.ask(self.top, ["check-ignore", "--no-index", "-z", "--stdin"], deadline, feed, allowed=1)
        return {self.path(name[2:]) for name in git.names(output)}

    def commits(self, selection: Sequence[str], deadline: Deadline) -> list[str]:
        """The subjects of the commits that `git rev-list` would select."""
        return git.ask(self.top, ["rev-list", "--format=%s", *selection, "--"], deadline).split("\n")[1::2]

    def stashes(self, deadline: Deadline) -> list[str]:
        """The message of each, newest first."""
        arguments = ["log", "--walk-reflogs", "--ignore-missing", "-z", "--format=%gs", "refs/stash", "--"]
        return git.names(git.ask(self.top, arguments, deadline))


class Repositories:
    """Finds the work tree that a real folder lies in, and remembers it."""

    def __init__(self) -> None:
        self._of_folder: dict[str, Repository | None] = {}

    def at(self, folder: str) -> Repository | None:
        below = []
        while folder not in self._of_folder:
            parent = os.path.dirname(folder)
            if is_top(folder) or parent == folder:
                self._of_folder[folder] = Repository(folder) if is_top(folder) else None
            else:
                below.append(folder)
                folder = parent
        found = self._of_folder[folder]
        for passed in below:
            self._of_folder[passed] = found
        return found


def has_content(path: str, status: os.stat_result, blob: str, deadline: Deadline) -> bool:
    """Whether the file is that blob, byte for byte."""
    digest = hashlib.new("sha1" if len(blob) == _SHA1_DIGITS else "sha256", usedforsecurity=False)
    deadline.check()
    digest.update(b"blob %d\0" % status.st_size)
    try:
        if stat.S_ISLNK(status.st_mode):
            digest.update(os.fsencode(os.readlink(path)))
        elif stat.S_ISREG(status.st_mode):
            with open(path, "rb", buffering=0) as file:
                while chunk := file.read(min(_CHUNK, status.st_size + 1)):
                    deadline.check()
                    digest.update(chunk)
        else:
            return False
    except OSError:
        return False
    return digest.hexdigest() == blob
