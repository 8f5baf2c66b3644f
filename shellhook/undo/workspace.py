"""Which folder a checkpoint covers, and what in it is passed over."""

from __future__ import annotations

import os

from shellhook import undo
from shellhook.core import folders, places
from shellhook.core.host_notes import HostNotes
from shellhook.core.paths import is_within, with_parents
from shellhook.git.folders import git_folder, is_top, pointed_to

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shellhook.core.model import Settings
    from shellhook.undo.node import Gap

_COMPILED = (".pyc", ".pyo", ".o", ".class", ".tsbuildinfo", ".DS_Store", ".eslintcache")
_OF_AN_ENVIRONMENT = frozenset({"bin", "lib", "lib64", "include", "share", "etc", "man", "Scripts", "Lib", "Include"})
_BESIDE_THOSE = frozenset({"pyvenv.cfg", "CACHEDIR.TAG", ".gitignore", ".lock"})
_UNPROVEN_NAMES = frozenset({".cache", ".venv", ".terraform", "htmlcov", "playwright-report"})
_OFTEN_COMMITTED = ("node_modules", "bower_components")
_SHARED_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/var/log", "/var/cache", "/var/www")
_SHARED_IN_A_HOME = (".cache", ".config", ".local", ".local/share", "Library", "Library/Application Support")
RESTORING = ".shellhook-restoring"  # the name under which a restored file is put together


class Workspace:
    def __init__(self, root: str, is_walked: bool) -> None:
        self.root = root
        self.is_walked = is_walked  # otherwise only the files that a line names are kept
        self.key = undo.key(root)

    @property
    def is_repository(self) -> bool:
        return is_top(self.root)

    def tops(self) -> list[str]:
        """The folders to walk. A linked work tree or a submodule has its git folder elsewhere."""
        if not os.path.isfile(self.root + "/.git"):
            return [self.root]
        own = git_folder(self.root)
        common = pointed_to(own, "commondir", "") or own
        return (
            [self.root] if is_within(common, self.root) or not os.path.isfile(common + "/HEAD") else [self.root, common]
        )


def find(cwd: str, project: str = "") -> Workspace:
    """The git work tree around a folder, else the host's project folder, else the folder itself."""
    cwd, home = os.path.realpath(cwd), os.path.realpath(folders.home())
    top = next((folder for folder in with_parents(cwd) if is_top(folder)), "")
    if top and _may_be_walked(top, home):
        return Workspace(top, is_walked=True)
    project = project and os.path.realpath(project)
    root = project if project and is_within(cwd, project) and _may_be_walked(project, home) else cwd
    return Workspace(root, _may_be_walked(root, home) and _is_beside(root, home))


def _may_be_walked(folder: str, home: str) -> bool:
    is_shared = (
        places.without_private(folder) in _SHARED_FOLDERS or folder.removeprefix(home + "/") in _SHARED_IN_A_HOME
    )
    is_wide = is_shared or is_within(home, folder) or places.is_home(folder, home) or places.is_vital(folder)
    is_own = any(is_within(folder, own) for own in _own_folders())
    return not (is_wide or is_own or places.is_system(folder, home) or holds_credentials(folder))


def _is_beside(folder: str, home: str) -> bool:
    """Whether it is on the file system of the home or of the store. Another one may be encrypted or remote."""
    known = (next(filter(os.path.exists, with_parents(path)), "/") for path in (home, folders.data()))
    return os.path.isdir(folder) and any(os.stat(path).st_dev == os.stat(folder).st_dev for path in known)


def _own_folders() -> list[str]:
    return [os.path.realpath(folder) for folder in (folders.data(), folders.cache())]


def holds_credentials(folder: str) -> bool:
    return places.is_credential(folder + "/any")


class Rules:
    """What is passed over, by the settings of one call."""

    def __init__(self, settings: Settings) -> None:
        self._rebuildable = (places.CACHE_FOLDERS - _UNPROVEN_NAMES).union(
            name.strip("/") for name in settings["evidence.rebuildable"]
        )
        self._own = _own_folders()
        self._excluded: list[Callable[[str], object]] = [HostNotes(folders.home(), os.environ).holds]
        for pattern in settings["undo.exclude"]:
            from shellhook.reach import patterns

            pattern = os.path.normpath(os.path.expanduser(pattern) if pattern[:1] in "/~" else "*/" + pattern)
            self._excluded += [patterns.matcher(pattern), patterns.matcher(pattern + "/*")]
        keys = ("evidence.rebuildable", "undo.exclude", "undo.max_command_mb", "undo.max_total_mb")
        self.stamp = repr([settings[key] for key in keys])

    def is_ignored(self, path: str) -> bool:
        """Whether a file is left out altogether, as compiler output is."""
        return path.endswith((*_COMPILED, "/" + RESTORING))

    def is_excluded(self, path: str) -> bool:
        return any(matches(path) for matches in self._excluded)

    def is_own(self, path: str) -> bool:
        return any(is_within(path, own) for own in self._own)

    def why_not_entered(self, folder: str, is_mount: bool, is_named: bool = False) -> Gap | None:
        """`is_named` if the line itself acts on the folder."""
        name = folder.rpartition("/")[2]
        if folder in self._own or self.is_excluded(folder):
            return "excluded"
        if "/.git/" in folder:
            return None  # a branch may have any name
        if name in self._rebuildable or _is_made_by_a_tool(folder):
            return None if name in _OFTEN_COMMITTED and _is_committed(folder) else "rebuildable"
        if is_named:
            return None
        return "credentials" if holds_credentials(folder) else "mount" if is_mount and not is_top(folder) else None

    def gap_above(self, path: str, root: str) -> Gap | None:
        """Why a walk from the root would not come to a path below it."""
        above = [folder for folder in with_parents(path) if folder != root and is_within(folder, root)]
        gaps = (
            self.why_not_entered(folder, os.path.ismount(folder)) for folder in reversed(above) if _is_folder(folder)
        )
        return next(filter(None, gaps), None)


def _is_made_by_a_tool(folder: str) -> bool:
    """Some people make a virtual environment of the very folder that they work in."""
    above, _, name = folder.rpartition("/")
    if os.access(folder + "/pyvenv.cfg", os.F_OK) and os.access(folder, os.R_OK):
        return _OF_AN_ENVIRONMENT.union(_BESIDE_THOSE).issuperset(os.listdir(folder))
    is_part = name in ("bin", "lib", "lib64") and os.access(above + "/pyvenv.cfg", os.F_OK)
    return is_part or os.access(folder + "/CACHEDIR.TAG", os.F_OK)


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _is_committed(folder: str) -> bool:
    from shellhook.core.deadline import Deadline, OverBudget
    from shellhook.git.repository import Repositories
    from shellhook.git.running import GitError

    repository = Repositories().at(os.path.dirname(folder))
    try:
        return repository is not None and bool(repository.tracked([folder], Deadline(1)))
    except (OverBudget, GitError):
        return False
