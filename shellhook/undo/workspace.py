"""Which folders are projects, whose every file a checkpoint covers, and what in them is passed over."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from shellhook import places
from shellhook.agents.hosts.notes import HostNotes
from shellhook.core import folders
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.model import Settings
from shellhook.core.paths import is_within, with_parents
from shellhook.git.folders import git_folder, is_top, pointed_to
from shellhook.git.repository import Repositories
from shellhook.git.running import GitError
from shellhook.places import disposable
from shellhook.reach import patterns
from shellhook.system import spellings
from shellhook.system.files import is_in_the_cloud
from shellhook.undo import databases
from shellhook.undo.node import Gap
from shellhook.undo.store import MEGABYTE, STORE_ERRORS, Store

RESTORING = ".shellhook-restoring"  # the name under which a restored file is put together
MOST_OUTSIDE_BYTES, _MOST_OUTSIDE_NAMES = (
    20 * MEGABYTE,
    2000,
)  # of a folder that a program is handed, or a link leads to
DAY = 86400 * 1_000_000_000
_OTHER_REPOSITORIES = (".jj/repo", ".hg/requires")
# Claude Code's sandbox puts an empty read-only file at each of these while a command runs, and most of `.claude`.
_PLACEHOLDERS = frozenset(
    [
        ".bash_profile",
        ".bashrc",
        ".gitconfig",
        ".gitmodules",
        ".idea",
        ".mcp.json",
        ".profile",
        ".ripgreprc",
        ".vscode",
        ".zprofile",
        ".zshrc",
    ]
)
_SHARED_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/var/log", "/var/cache", "/var/www")
_SHARED_IN_A_HOME = (".cache", ".config", ".local", ".local/share", "Library", "Library/Application Support")


@dataclass(frozen=True)
class Workspace:
    root: str
    is_project: bool  # otherwise only the files that a line names are kept

    @property
    def is_repository(self) -> bool:
        return is_top(self.root)

    def tops(self) -> list[str]:
        """Return the folders to walk. A linked work tree or a submodule has its git folder elsewhere."""
        if not os.path.isfile(self.root + "/.git"):
            return [self.root]
        own = git_folder(self.root)
        common = pointed_to(own, "commondir", "") or own
        if is_within(common, self.root) or not os.path.isfile(common + "/HEAD"):
            return [self.root]
        return [self.root, common]


def find(cwd: str, settings: Settings, opened_in: str = "") -> Workspace:
    """Return the project around a folder, or else the folder itself. `opened_in` is the folder of an agent's host."""
    cwd = spellings.real_path(cwd)
    top = next((folder for folder in with_parents(cwd) if _is_work_tree(folder)), "")
    if top and may_be_project(top):
        return Workspace(top, is_project=True)
    for folder in chosen_folders(settings):
        if is_within(cwd, folder) and may_be_project(folder) and os.path.isdir(folder):
            return Workspace(folder, is_project=True)
    for folder in [spellings.real_path(opened_in)] if opened_in else _opened_by_agents(cwd, settings):
        if is_within(cwd, folder) and may_be_project(folder) and _is_on_own_disk(folder):
            return Workspace(folder, is_project=True)
    return Workspace(cwd, is_project=False)


def _is_work_tree(folder: str) -> bool:
    return is_top(folder) or any(os.access(f"{folder}/{name}", os.F_OK) for name in _OTHER_REPOSITORIES)


def chosen_folders(settings: Settings) -> list[str]:
    """Return those in `undo.folders`, the innermost first. A relative one starts in the home."""
    paths = (os.path.join(folders.home(), os.path.expanduser(each)) for each in settings["undo.folders"])
    return sorted(map(spellings.real_path, paths), key=len, reverse=True)


def _opened_by_agents(cwd: str, settings: Settings) -> list[str]:
    """A person who works beside an agent shares its project, for as long as the agent's entries are kept."""
    with suppress(*STORE_ERRORS):
        store, around = Store(), list(with_parents(cwd))
        if store.is_ready:
            oldest = store.now() - int(settings["undo.max_age_days"] * DAY)
            used = "SELECT 1 FROM workspaces WHERE root = ? AND used_by_agent > max(0, ?)"
            return [folder for folder in around if store.one(used, os.fsencode(folder), oldest)]
    return []


def may_be_project(folder: str) -> bool:
    """Return False for a home, a system or shared folder, and one that holds credentials or our own files."""
    home = spellings.real_path(folders.home())
    is_shared = (
        places.without_private(folder) in _SHARED_FOLDERS or folder.removeprefix(home + "/") in _SHARED_IN_A_HOME
    )
    is_wide = is_shared or is_within(home, folder) or places.is_home(folder, home) or places.is_vital(folder)
    is_own = any(is_within(folder, own) for own in _own_folders())
    return not (is_wide or is_own or places.is_system(folder, home) or holds_credentials(folder))


def _is_on_own_disk(path: str) -> bool:
    """Return whether it is on the file system of the home or of the store. Another may be encrypted or remote."""
    known = (next(filter(os.path.exists, with_parents(each)), "/") for each in (folders.home(), folders.data()))
    return os.path.exists(path) and any(os.stat(each).st_dev == os.stat(path).st_dev for each in known)


def is_users_own(path: str) -> bool:
    """Return whether a program that is led to this path outside its project might change the user's work there."""
    home = spellings.real_path(folders.home())
    is_of_system = places.is_system(path, home) or path.startswith(("/dev/", "/proc/", "/sys/"))
    return os.access(path, os.W_OK) and not (is_of_system or places.is_credential(path) or holds_credentials(path))


def size_if_small(path: str, rules: Exclusions, room: int = MOST_OUTSIDE_BYTES) -> int | None:
    """Return the bytes at or below a path outside any project, or None if that is too much to copy on a guess."""
    if not _is_on_own_disk(path) or (os.path.isdir(path) and not may_be_project(path)):
        return None
    size, names, pending = 0, 1, [path]
    while pending:
        with suppress(OSError):
            status = os.lstat(path := pending.pop())
            if not stat.S_ISDIR(status.st_mode):
                size += status.st_size
            elif not rules.why_not_entered(path, is_mount=False):
                inside = os.listdir(path)
                names += len(inside)
                pending += [f"{path}/{name}" for name in inside]
        if size > room or names > _MOST_OUTSIDE_NAMES:
            return None
    return size


def _own_folders() -> list[str]:
    return [spellings.real_path(folder) for folder in (folders.data(), folders.cache())]


def holds_credentials(folder: str) -> bool:
    return places.is_credential(folder + "/any")


def is_placeholder(path: str, status: os.stat_result) -> bool:
    """Return whether a file is a sandbox's mount point, which is nobody's work."""
    if status.st_size or status.st_mode != stat.S_IFREG | 0o444:
        return False
    folder, name = os.path.split(path)
    return name in _PLACEHOLDERS or folder.endswith(("/.claude", "/.git"))


class Exclusions:
    """What is passed over, by the settings of one call."""

    def __init__(self, settings: Settings) -> None:
        self._rebuildable = disposable.SURE_CACHE_FOLDERS.union(
            name.strip("/") for name in settings["evidence.rebuildable"]
        )
        self._own = _own_folders()
        self._excluded: list[Callable[[str], object]] = [HostNotes(folders.home(), os.environ).holds]
        for pattern in settings["undo.exclude"]:
            pattern = os.path.normpath(os.path.expanduser(pattern) if pattern[:1] in "/~" else "*/" + pattern)
            self._excluded += [patterns.matcher(pattern), patterns.matcher(pattern + "/*")]
        keys = ("evidence.rebuildable", "undo.exclude", "undo.max_command_mb", "undo.max_total_mb")
        self.stamp = repr([settings[key] for key in keys])

    def is_ignored(self, path: str) -> bool:
        """Return whether a file is left out altogether, as compiler output is. A branch may have any name."""
        return path.endswith("/" + RESTORING) or (path.endswith(disposable.COMPILED_ENDINGS) and "/refs/" not in path)

    def is_excluded(self, path: str) -> bool:
        return any(matches(path) for matches in self._excluded)

    def is_own(self, path: str) -> bool:
        return any(is_within(path, own) for own in self._own)

    def why_not_entered(
        self, folder: str, is_mount: bool, is_named: bool = False, is_in_git: bool = False
    ) -> Gap | None:
        """`is_named` if the line itself acts on the folder, and `is_in_git` if it lies in a git folder."""
        name = folder.rpartition("/")[2]
        if folder in self._own or self.is_excluded(folder):
            return "excluded"
        if is_in_the_cloud(folder):
            return "cloud"
        if is_in_git or "/.git/" in folder:
            return None
        if name in self._rebuildable or disposable.is_made_by_a_tool(folder):
            return None if name in disposable.OFTEN_COMMITTED and _is_committed(folder) else "rebuildable"
        if databases.is_server_folder(folder):
            return "database"
        if is_named:
            return None
        return "credentials" if holds_credentials(folder) else "mount" if is_mount and not is_top(folder) else None

    def gap_above(self, path: str, root: str) -> Gap | None:
        """Return why a walk from the root would not come to a path below it."""
        above = [folder for folder in with_parents(path) if folder != root and is_within(folder, root)]
        gaps = (
            self.why_not_entered(folder, os.path.ismount(folder)) for folder in reversed(above) if is_folder(folder)
        )
        return next(filter(None, gaps), None)


def is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _is_committed(folder: str) -> bool:
    repository = Repositories().at(os.path.dirname(folder))
    try:
        return repository is not None and bool(repository.tracked([folder], Deadline(1)))
    except (OverBudget, GitError):
        return False
