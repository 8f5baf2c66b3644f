"""Decides what would become of each file taken: a build remakes it, it is scratch, git has it, or it is gone."""

import os
import stat
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from shellhook import places
from shellhook.core.deadline import Deadline
from shellhook.core.model import Effect, Line
from shellhook.core.paths import is_within
from shellhook.core.vocabulary import Doubt, Fate
from shellhook.git.repository import Repositories, Repository, has_content
from shellhook.places import disposable
from shellhook.reach.contents import Contents, Item
from shellhook.reach.links import real_holder
from shellhook.system import spellings

GONE_FOR_GOOD: frozenset[Fate] = frozenset({"edited", "history goes too", "unrecoverable"})

_BUILD_NAMES = disposable.BUILD_FOLDERS | {"env"}
_PROBE_NAME = "/shellhook-any-name"  # git ignores this name only where it ignores every name
# Up to this much, reading the files is quicker than asking git for its index.
_QUICK_FILES = 40
_QUICK_BYTES = 1 << 20


class Loss:
    """What one effect would take away, and what would become of each file.

    `tracked_caches` are the contents of the cache folders in it that git tracks, and that were therefore entered.
    """

    def __init__(
        self,
        contents: Contents,
        tracked_caches: Sequence[Contents],
        fates: Mapping[str, Fate],
        doubts: set[Doubt],
        may_meet_more: bool,
    ) -> None:
        self.effect = contents.effect
        self.roots = contents.roots
        self.moves = contents.moves
        self.carried = contents.carried
        self.git = contents.git
        parts = [contents, *tracked_caches]
        self.files = [item for part in parts for item in part.files]
        self.folders = [item for part in parts for item in part.folders]
        self.mounts = [path for part in parts for path in part.mounts]
        self.git_folders = [path for part in parts for path in part.git_folders]
        entered = {cache.folders[0].path for cache in tracked_caches if cache.folders}
        self.caches = [item for item in contents.unentered if item.path not in entered]
        self.doubts = doubts.union(*(part.doubts for part in parts))  # if there are none, the lists are a proof
        self.may_meet_more = may_meet_more  # earlier commands of the line may bring files here that are not counted
        self._fates = fates

    @property
    def destroys(self) -> bool:
        return self.effect.kind not in ("move", "permissions")

    @property
    def is_absent(self) -> bool:
        """Return whether there is nothing at all to take."""
        return not (self.files or self.folders or self.caches or self.mounts)

    def fate(self, item: Item) -> Fate:
        return self._fates.get(item.path, "unrecoverable")

    def with_fate(self, fate: Fate) -> list[Item]:
        return [item for item in self.files if self.fate(item) == fate]

    def gone_for_good(self) -> list[Item]:
        return [item for item in self.files if self.fate(item) in GONE_FOR_GOOD]


def is_precious(path: str) -> bool:
    """Return whether the file is a credential or a database, which no build makes again."""
    return places.is_credential(path) or places.is_database(path)


class _FolderKind(NamedTuple):
    """What a folder's path says about the files in it."""

    repository: Repository | None
    is_cache: bool = False
    builds: tuple[str, ...] = ()  # the folders with a build's name that it lies in, outermost first


class _EveryName:
    def __contains__(self, name: object) -> bool:
        return True


class Fates:
    """Decides the fates of one line's files: first by their names, then by git, then by their build folders."""

    def __init__(self, line: Line) -> None:
        request = line.request
        self.repositories = Repositories()
        self.known: dict[str, Fate] = {}  # by path; any other file is unrecoverable
        configured = {name.strip("/") for name in line.settings["evidence.rebuildable"]}
        self._cache_names = disposable.CACHE_FOLDERS | configured
        self._home = spellings.real_path(request.home)
        self._workplaces = [spellings.real_path(folder) for folder in (request.cwd, request.project) if folder]
        self._kinds: dict[str, _FolderKind] = {}

    def decide(self, taken: Sequence[Contents], deleted_git_folders: Sequence[str], deadline: Deadline) -> None:
        """Fill in `known` for these files. A repository whose git folder the line deletes keeps nothing safe."""
        in_repositories: dict[Repository, list[Item]] = {}
        in_builds: list[tuple[Item, tuple[str, ...]]] = []

        def decide_by_name(folder: str, items: list[Item], effect: Effect) -> _FolderKind:
            deadline.check()
            kind = self._kind_of(folder)
            self._decide_by_name(folder, kind, items, effect)
            if kind.builds:
                in_builds.extend((item, kind.builds) for item in items)
            return kind

        for contents in taken:
            for folder, files in _by_folder(contents.files).items():
                if repository := decide_by_name(folder, files, contents.effect).repository:
                    in_repositories.setdefault(repository, []).extend(files)
            for item in contents.folders:
                decide_by_name(item.path, [item], contents.effect)
        roots = [root for contents in taken for root in contents.roots]
        for repository, files in in_repositories.items():
            survives = not any(is_within(repository.common_folder, folder) for folder in deleted_git_folders)
            self._decide_by_git(repository, files, roots, survives, deadline)
        self._decide_by_build(in_builds, deadline)

    def unentered(self, effect: Effect) -> Container[str]:
        """Return the names of the folders that need not be looked into for this effect, because they are caches."""
        path = real_holder(effect) if effect.path and "\0" not in effect.path else ""
        cache = disposable.user_cache(path, self._home)
        is_all_cache = cache and not any(is_within(folder, cache) for folder in self._workplaces)
        return _EveryName() if is_all_cache and not effect.bulk else self._cache_names

    def is_in_build(self, path: str) -> bool:
        return bool(self._kind_of(path.rpartition("/")[0]).builds)

    def looks_built(self, item: Item) -> bool:
        """Return whether the file lies in a folder with a build's name, and looks like a build's output."""
        builds = self._kind_of(item.path.rpartition("/")[0]).builds
        if not builds:
            return False
        is_program = bool(item.status.st_mode & stat.S_IXUSR) and "." not in os.path.basename(item.path)
        return is_program or not item.size or disposable.looks_built(item.path, builds[-1])

    def is_scratch(self, path: str) -> bool:
        """Return whether the path is in a temporary folder, other than one that the request works in."""
        if not places.is_scratch(path, self._home):
            return False
        return not any(is_within(path, folder) and places.is_scratch(folder, "/") for folder in self._workplaces)

    def ignored(self, paths: Sequence[str], deadline: Deadline) -> set[str]:
        """Return the paths that their repositories ignore, of those given."""
        groups = self._by_repository(paths)
        return {path for repository, own in groups.items() for path in repository.ignored(own, deadline)}

    def tracked(self, folders: Sequence[str], deadline: Deadline) -> set[str]:
        """Return the folders that their repositories have committed, of those given."""
        groups = self._by_repository(folders)
        return {path for repository, own in groups.items() for path in repository.tracked(own, deadline)}

    def _by_repository(self, paths: Sequence[str]) -> dict[Repository, list[str]]:
        groups: dict[Repository, list[str]] = {}
        for path in paths:
            if repository := self.repositories.at(os.path.dirname(path)):
                groups.setdefault(repository, []).append(path)
        return groups

    def _kind_of(self, folder: str) -> _FolderKind:
        """Classify a folder from the top down, and remember each folder on the way. The root is spelled ""."""
        unclassified = []
        while folder not in self._kinds:
            if not folder or self._is_name_meaningless(folder):
                self._kinds[folder] = _FolderKind(self.repositories.at(folder or "/"))
            else:
                unclassified.append(folder)
                folder = folder.rpartition("/")[0]
        kind = self._kinds[folder]
        for child in reversed(unclassified):
            kind = self._kinds[child] = self._kind_of_child(child, kind)
        return kind

    def _kind_of_child(self, folder: str, parent: _FolderKind) -> _FolderKind:
        name = folder.rpartition("/")[2]
        repository = self.repositories.at(folder)
        is_cache = (
            parent.is_cache
            or name in self._cache_names
            or disposable.is_package_cache(folder)
            or disposable.user_cache(folder, self._home) == folder
        )
        if repository is not parent.repository:  # a repository is no build's output, wherever it lies
            return _FolderKind(repository, is_cache)
        return _FolderKind(repository, is_cache, (*parent.builds, folder) if name in _BUILD_NAMES else parent.builds)

    def _is_name_meaningless(self, folder: str) -> bool:
        """Return whether the folder holds the home or the person's project, which may well lie in `/build`."""
        if is_within(self._home, folder):
            return True
        repository = self.repositories.at(folder)
        if repository and repository.top != folder:
            return False
        return any(is_within(workplace, folder) for workplace in self._workplaces)

    def _decide_by_name(self, folder: str, kind: _FolderKind, items: list[Item], effect: Effect) -> None:
        is_scratch = kind.repository is None and not effect.relative and self.is_scratch(items[0].path)
        for item in items:
            if kind.is_cache or disposable.is_cache(item.path[len(folder) :]):
                self.known[item.path] = "rebuildable"
            elif is_scratch:
                self.known[item.path] = "scratch"

    def _decide_by_git(
        self, repository: Repository, files: list[Item], roots: list[str], survives: bool, deadline: Deadline
    ) -> None:
        git_folder = repository.git_folder + "/"
        files = [item for item in files if not item.path.startswith(git_folder)]
        takes_work_tree = any(is_within(repository.top, root) for root in roots)
        paths = [repository.top] if takes_work_tree else [item.path for item in files]
        committed = repository.committed(paths, deadline) if files else {}
        tracked = [(item, *committed[name]) for item in files if (name := item.path[repository.start :]) in committed]
        for item, _, _ in tracked:  # if the time runs out, a tracked file must not pass for a cache's
            self.known.pop(item.path, None)
        # A filter or a change of line ends makes the size differ. Then only the index can show that a file is clean.
        is_quick = len(tracked) <= _QUICK_FILES and sum(item.size for item, _, _ in tracked) <= _QUICK_BYTES
        needs_index = not is_quick or any(item.status.st_size != size for item, _, size in tracked)
        index = repository.index_below(paths, deadline) if needs_index else {}
        for item, blob, size in tracked:
            deadline.check()
            staged = index.get(item.path[repository.start :], ())
            is_untouched = any(entry.blob == blob and repository.is_untouched(entry, item.status) for entry in staged)
            if is_untouched or (item.status.st_size == size and has_content(item.path, item.status, blob, deadline)):
                self.known[item.path] = "in git" if survives else "history goes too"
            else:
                self.known[item.path] = "edited"
        # The `.git` file of a submodule or a linked work tree only says where the git folder is.
        if survives and takes_work_tree and os.path.isfile(pointer := repository.path(".git")):
            self.known[pointer] = "in git"

    def _decide_by_build(self, in_builds: list[tuple[Item, tuple[str, ...]]], deadline: Deadline) -> None:
        """Mark the files of build folders as rebuildable.

        All of such a folder is, if a tool has left its mark there. If git merely ignores it, only what looks built is.
        """
        candidates = {build for builds in {builds for _, builds in in_builds} for build in builds}
        marked = set(filter(disposable.has_build_mark, candidates))
        virtual_environments = {build for build in marked if os.path.lexists(build + "/pyvenv.cfg")}
        ignored = self._ignored_builds([build for build in candidates - marked if not build.endswith("/env")], deadline)
        for item, builds in in_builds:
            deadline.check()
            if item.path in self.known:
                continue
            is_output = not marked.isdisjoint(builds) or (
                not ignored.isdisjoint(builds) and (item.is_folder or self.looks_built(item))
            )
            # The keys and databases in a virtual environment came with its packages.
            if is_output and not (virtual_environments.isdisjoint(builds) and is_precious(item.path)):
                self.known[item.path] = "rebuildable"

    def _ignored_builds(self, folders: list[str], deadline: Deadline) -> set[str]:
        """Return the folders that git ignores for their own sake, and not for lying under an ignored `data/`."""
        probes = {folder: (folder + _PROBE_NAME, folder.rpartition("/")[0] + _PROBE_NAME) for folder in folders}
        ignored = self.ignored([probe for pair in probes.values() for probe in pair], deadline)
        return {folder for folder, (inside, beside) in probes.items() if inside in ignored and beside not in ignored}


def _by_folder(items: list[Item]) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = {}
    for item in items:
        groups.setdefault(item.path.rpartition("/")[0], []).append(item)
    return groups
