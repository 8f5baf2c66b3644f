"""Decides which folders are projects, whose every file a checkpoint covers, and what in them is left out."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from shellhook import places
from shellhook.agents.hosts.notes import HostNotes
from shellhook.core import folders
from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.model import Settings
from shellhook.core.paths import is_within, with_parents
from shellhook.git.folders import git_folder, is_work_tree_top, read_pointer
from shellhook.git.repository import Repositories
from shellhook.git.running import GitError
from shellhook.places import disposable
from shellhook.reach import patterns
from shellhook.system import spellings
from shellhook.system.clock import DAY
from shellhook.system.files import is_in_the_cloud
from shellhook.undo import databases
from shellhook.undo.node import Gap
from shellhook.undo.store import MEGABYTE, STORE_ERRORS, Store

STAGING_NAME = ".shellhook-restoring"  # a restored file is put together under this name, and then renamed

# Limits for a folder outside the project that a program is handed, or that a link leads to.
MOST_OUTSIDE_BYTES = 20 * MEGABYTE
_MOST_OUTSIDE_NAMES = 2000

_OTHER_REPOSITORIES = (".jj/repo", ".hg/requires")
# While a command runs, Claude Code's sandbox puts an empty read-only file at each of these, and at most of `.claude`.
_SANDBOX_PLACEHOLDERS = (
    ".bash_profile", ".bashrc", ".gitconfig", ".gitmodules", ".idea", ".mcp.json", ".profile", ".ripgreprc",
    ".vscode", ".zprofile", ".zshrc",
)  # fmt: skip
_SHARED_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/var/log", "/var/cache", "/var/www")
_SHARED_IN_A_HOME = (".cache", ".config", ".local", ".local/share", "Library", "Library/Application Support")
_SETTINGS_OF_A_CHECKPOINT = ("evidence.rebuildable", "undo.exclude", "undo.max_command_mb", "undo.max_total_mb")


class Workspace(NamedTuple):
    """A project, or else the plain folder that a line runs in."""

    root: str
    is_project: bool  # otherwise only the files that a line names are kept


class Exclusions:
    """Tells what checkpoints leave out, under one set of settings."""

    def __init__(self, settings: Settings) -> None:
        chosen = (name.strip("/") for name in settings["evidence.rebuildable"])
        self._rebuildable = disposable.SURE_CACHE_FOLDERS.union(chosen)
        self._own_folders = _own_folders()
        self._matchers: list[Callable[[str], object]] = [HostNotes(folders.home(), os.environ).holds]
        for pattern in settings["undo.exclude"]:
            is_anchored = not pattern or pattern.startswith(("/", "~"))
            pattern = os.path.normpath(os.path.expanduser(pattern) if is_anchored else "*/" + pattern)
            self._matchers += [patterns.matcher(pattern), patterns.matcher(pattern + "/*")]
        # A checkpoint that was taken under another stamp has to be looked through again.
        self.stamp = repr([settings[key] for key in _SETTINGS_OF_A_CHECKPOINT])

    def is_ignored(self, path: str) -> bool:
        """Return whether a file is not recorded at all, as `.DS_Store` is not."""
        if path.endswith("/" + STAGING_NAME):
            return True
        return path.endswith(disposable.UNRECORDED_ENDINGS) and "/refs/" not in path  # a branch may have any name

    def is_excluded(self, path: str) -> bool:
        """Return whether no copy may be made, because `undo.exclude` names the path or it is a host's own note."""
        return any(matches(path) for matches in self._matchers)

    def is_own(self, path: str) -> bool:
        """Return whether the path lies in shellhook's data or cache folder."""
        return any(is_within(path, own) for own in self._own_folders)

    def why_not_entered(
        self, folder: str, *, is_mount: bool = False, is_named: bool = False, is_in_git: bool = False
    ) -> Gap | None:
        """Return why a walk stays out of a folder, or None if it goes in.

        `is_named` says that the line itself acts on the folder, and `is_in_git` that the folder lies in a git folder.
        """
        name = folder.rpartition("/")[2]
        if folder in self._own_folders or self.is_excluded(folder):
            return "excluded"
        if is_in_the_cloud(folder):
            return "cloud"
        if is_in_git or "/.git/" in folder:
            return None
        if name in self._rebuildable and name not in disposable.OFTEN_COMMITTED:
            return "rebuildable"
        if name in self._rebuildable or disposable.is_made_by_a_tool(folder):
            return None if _is_committed(folder) else "rebuildable"
        if databases.is_server_folder(folder):
            return "database"
        if is_named:
            return None
        if _holds_credentials(folder):
            return "credentials"
        return "mount" if is_mount and not is_work_tree_top(folder) else None

    def gap_above(self, path: str, root: str) -> Gap | None:
        """Return why a walk from the root would not come to a path below it, or None if it would."""
        between = [folder for folder in with_parents(path) if folder != root and is_within(folder, root)]
        for folder in filter(is_real_folder, reversed(between)):
            if gap := self.why_not_entered(folder, is_mount=os.path.ismount(folder)):
                return gap
        return None


def find(cwd: str, settings: Settings, opened_in: str = "") -> Workspace:
    """Return the project around a folder, or else the folder itself. `opened_in` is the folder of an agent's host."""
    cwd = spellings.real_path(cwd)
    top = next(filter(_is_work_tree, with_parents(cwd)), "")
    if top and may_be_project(top):
        return Workspace(top, is_project=True)
    for folder in _chosen_folders(settings):
        if is_within(cwd, folder) and may_be_project(folder) and os.path.isdir(folder):
            return Workspace(folder, is_project=True)
    agents_folders = [spellings.real_path(opened_in)] if opened_in else _opened_by_agents(cwd, settings)
    for folder in agents_folders:
        if is_within(cwd, folder) and may_be_project(folder) and _is_on_own_disk(folder):
            return Workspace(folder, is_project=True)
    return Workspace(cwd, is_project=False)


def folders_to_walk(root: str) -> list[str]:
    """Return a project's root, and its git folder if that lies elsewhere, as for a linked work tree or a submodule."""
    if not os.path.isfile(root + "/.git"):
        return [root]
    own = git_folder(root)
    common = read_pointer(own, "commondir", "") or own
    if is_within(common, root) or not os.path.isfile(common + "/HEAD"):
        return [root]
    return [root, common]


def may_be_project(folder: str) -> bool:
    """Return False for a home, a system or shared folder, and a folder that holds credentials or our own files."""
    home = spellings.real_path(folders.home())
    return not (
        places.without_private(folder) in _SHARED_FOLDERS
        or folder.removeprefix(home + "/") in _SHARED_IN_A_HOME
        or is_within(home, folder)
        or places.is_home(folder, home)
        or places.is_vital(folder)
        or places.is_system(folder, home)
        or any(is_within(folder, own) for own in _own_folders())
        or _holds_credentials(folder)
    )


def may_hold_users_work(path: str) -> bool:
    """Return whether a program that is led to this path, outside its project, could change the user's work there."""
    home = spellings.real_path(folders.home())
    is_of_system = places.is_system(path, home) or path.startswith(("/dev/", "/proc/", "/sys/"))
    return os.access(path, os.W_OK) and not (is_of_system or places.is_credential(path) or _holds_credentials(path))


def size_if_small(top: str, exclusions: Exclusions, most_bytes: int = MOST_OUTSIDE_BYTES) -> int | None:
    """Return the bytes at or below a path outside any project, or None if that is too much to copy on a guess."""
    if not _is_on_own_disk(top) or (os.path.isdir(top) and not may_be_project(top)):
        return None
    size = 0
    name_count = 1
    pending = [top]
    while pending:
        path = pending.pop()
        with suppress(OSError):
            status = os.lstat(path)
            if not stat.S_ISDIR(status.st_mode):
                size += status.st_size
            elif not exclusions.why_not_entered(path):
                names = os.listdir(path)
                name_count += len(names)
                pending += [f"{path}/{name}" for name in names]
        if size > most_bytes or name_count > _MOST_OUTSIDE_NAMES:
            return None
    return size


def is_sandbox_placeholder(path: str, status: os.stat_result) -> bool:
    """Return whether a file is only a mount point of an agent's sandbox, and so is nobody's work."""
    if status.st_size or status.st_mode != stat.S_IFREG | 0o444:
        return False
    folder, name = os.path.split(path)
    return name in _SANDBOX_PLACEHOLDERS or folder.endswith(("/.claude", "/.git"))


def is_real_folder(path: str) -> bool:
    """Return whether the path is a folder, and not a link to one."""
    return os.path.isdir(path) and not os.path.islink(path)


def _is_work_tree(folder: str) -> bool:
    return is_work_tree_top(folder) or any(os.access(f"{folder}/{name}", os.F_OK) for name in _OTHER_REPOSITORIES)


def _chosen_folders(settings: Settings) -> list[str]:
    """Return the folders in `undo.folders`, the innermost first. A relative path starts in the home."""
    paths = (os.path.join(folders.home(), os.path.expanduser(each)) for each in settings["undo.folders"])
    return sorted(map(spellings.real_path, paths), key=len, reverse=True)


def _opened_by_agents(cwd: str, settings: Settings) -> list[str]:
    """Return the folders around `cwd` that are an agent's project.

    A person who works beside an agent shares its project, for as long as the agent's entries are kept.
    """
    with suppress(*STORE_ERRORS):
        store = Store()
        if store.is_ready:
            oldest = store.now() - int(settings["undo.max_age_days"] * DAY)
            is_used = "SELECT 1 FROM workspaces WHERE root = ? AND used_by_agent > max(0, ?)"
            return [folder for folder in with_parents(cwd) if store.one(is_used, os.fsencode(folder), oldest)]
    return []


def _is_on_own_disk(path: str) -> bool:
    """Return whether a path is on the file system of the home or of the store. Another may be encrypted or remote."""
    known = (next(filter(os.path.exists, with_parents(each)), "/") for each in (folders.home(), folders.data()))
    return os.path.exists(path) and any(os.stat(each).st_dev == os.stat(path).st_dev for each in known)


def _own_folders() -> list[str]:
    return [spellings.real_path(folder) for folder in (folders.data(), folders.cache())]


def _holds_credentials(folder: str) -> bool:
    return places.is_credential(folder + "/any")


def _is_committed(folder: str) -> bool:
    repository = Repositories().at(os.path.dirname(folder))
    try:
        return repository is not None and bool(repository.tracked([folder], Deadline(1)))
    except (OverBudget, GitError):
        return False
