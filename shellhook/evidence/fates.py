"""Decides what would become of each file: a build makes it again, it is scratch, git has it, or it is gone."""

from __future__ import annotations

import os
import stat
from collections.abc import Container, Mapping, Sequence

from shellhook import places
from shellhook.core.deadline import Deadline
from shellhook.core.kinds import Doubt, Fate
from shellhook.core.model import Effect, Line
from shellhook.core.paths import is_within
from shellhook.git.repository import Repositories, Repository, has_content
from shellhook.places import disposable
from shellhook.reach.contents import Contents, Item
from shellhook.reach.links import real_holder
from shellhook.system import spellings

# MERGED from evidence.loss: What one effect would take away, and what would become of each file.


GONE_FOR_GOOD: frozenset[Fate] = frozenset({"edited", "history goes too", "unrecoverable"})


class Loss:
    """`parts` are the effect's contents, and then those of each cache in it that git tracks."""

    def __init__(
        self, parts: Sequence[Contents], fates: Mapping[str, Fate], doubts: set[Doubt], is_fed: bool = False
    ) -> None:
        whole = parts[0]
        self.effect, self.roots, self.moves = whole.effect, whole.roots, whole.moves
        self.carried, self.git = whole.carried, whole.git
        self.files = [item for part in parts for item in part.files]
        self.folders = [item for part in parts for item in part.folders]
        self.mounts = [path for part in parts for path in part.mounts]
        self.git_folders = [path for part in parts for path in part.git_folders]
        entered = {part.folders[0].path for part in parts[1:] if part.folders}
        self.caches = [item for item in whole.unentered if item.path not in entered]
        self.doubts = doubts.union(*(part.doubts for part in parts))  # with none, this is a proof
        self.is_fed = is_fed  # files that we have not counted may be at the place by then
        self._fates = fates

    @property
    def destroys(self) -> bool:
        return self.effect.kind not in ("move", "permissions")

    @property
    def is_absent(self) -> bool:
        return not (self.files or self.folders or self.caches or self.mounts)

    def fate(self, item: Item) -> Fate:
        return self._fates.get(item.path, "unrecoverable")

    def with_fate(self, fate: Fate) -> list[Item]:
        return [item for item in self.files if self.fate(item) == fate]

    def gone_for_good(self) -> list[Item]:
        return [item for item in self.files if self.fate(item) in GONE_FOR_GOOD]


def is_precious(path: str) -> bool:
    return places.is_credential(path) or places.is_database(path)


# MERGED from evidence.fates


# A folder with a build's name is rebuildable if a tool has left its mark there. If git only ignores it, then just
# those files are that look built.
_BUILD_NAMES = disposable.BUILD_FOLDERS | {"env"}
_ANY_NAME = "/shellhook-any-name"
# Up to this much, reading the files is quicker than asking git for its index.
_QUICK_FILES, _QUICK_BYTES = 40, 1 << 20


class _Folder:
    """What a folder's path says about the files in it."""

    def __init__(self, repository: Repository | None, is_cache: bool, builds: tuple[str, ...]) -> None:
        self.repository = repository
        self.is_cache = is_cache
        self.builds = builds  # the folders with a build's name that it lies in


class _AnyName:
    def __contains__(self, name: object) -> bool:
        return True


class Fates:
    def __init__(self, line: Line) -> None:
        request = line.request
        self.repositories = Repositories()
        self.cache_names = disposable.CACHE_FOLDERS | {
            name.strip("/") for name in line.settings["evidence.rebuildable"]
        }
        self.known: dict[str, Fate] = {}  # by path; any other file is unrecoverable
        self._home = spellings.real_path(request.home)
        self._workplaces = [spellings.real_path(folder) for folder in (request.cwd, request.project) if folder]
        self._folders: dict[str, _Folder] = {}

    def decide(self, found: Sequence[Contents], doomed: Sequence[str], deadline: Deadline) -> None:
        """Fill in `known`. `doomed` are the git folders that the line deletes, which therefore keep nothing."""
        by_repository: dict[Repository, list[Item]] = {}
        in_builds: list[tuple[Item, _Folder]] = []
        for contents in found:
            by_folder: dict[str, list[Item]] = {}
            for item in contents.files:
                by_folder.setdefault(item.path.rpartition("/")[0], []).append(item)
            for path, items in by_folder.items():
                if repository := self._by_name(path, items, contents, in_builds, deadline):
                    by_repository.setdefault(repository, []).extend(items)
            for item in contents.folders:
                self._by_name(item.path, [item], contents, in_builds, deadline)
        roots = [root for contents in found for root in contents.roots]
        for repository, items in by_repository.items():
            survives = not any(is_within(repository.common_folder, folder) for folder in doomed)
            self._by_git(repository, items, roots, survives, deadline)
        self._by_build(in_builds, deadline)

    def _folder(self, path: str) -> _Folder:
        below = []
        while path not in self._folders:
            if not path or self._is_given(path):
                self._folders[path] = _Folder(self.repositories.at(path or "/"), False, ())
            else:
                below.append(path)
                path = path.rpartition("/")[0]
        folder = self._folders[path]
        for path in reversed(below):
            name, repository = path.rpartition("/")[2], self.repositories.at(path)
            is_cache = folder.is_cache or name in self.cache_names or disposable.is_package_cache(path)
            is_cache |= disposable.user_cache(path, self._home) == path
            builds = (*folder.builds, path) if name in _BUILD_NAMES else folder.builds
            is_top = repository is not folder.repository
            folder = self._folders[path] = _Folder(repository, is_cache, () if is_top else builds)
        return folder

    def _is_given(self, path: str) -> bool:
        """The folders that a person works in say nothing by their names: a project may lie in `/build`."""
        if is_within(self._home, path):
            return True
        repository = self.repositories.at(path)
        if repository and repository.top != path:
            return False
        return any(is_within(folder, path) for folder in self._workplaces)

    def _by_name(
        self,
        path: str,
        items: list[Item],
        contents: Contents,
        in_builds: list[tuple[Item, _Folder]],
        deadline: Deadline,
    ) -> Repository | None:
        """Decide what names alone can, for the items of one folder, and say which repository it lies in."""
        deadline.check()
        folder = self._folder(path)
        is_scratch = folder.repository is None and not contents.effect.relative and self.is_scratch(items[0].path)
        for item in items:
            if folder.is_cache or disposable.is_cache(item.path[len(path) :]):
                self.known[item.path] = "rebuildable"
            elif is_scratch:
                self.known[item.path] = "scratch"
        if folder.builds:
            in_builds += [(item, folder) for item in items]
        return folder.repository

    def unentered(self, effect: Effect) -> Container[str]:
        """The names of the folders that need not be looked into."""
        path = real_holder(effect) if effect.path and "\0" not in effect.path else ""
        cache = disposable.user_cache(path, self._home)
        is_cache = cache and not any(is_within(folder, cache) for folder in self._workplaces)
        return _AnyName() if is_cache and not effect.bulk else self.cache_names

    def is_in_build(self, path: str) -> bool:
        return bool(self._folder(path.rpartition("/")[0]).builds)

    def looks_built(self, item: Item) -> bool:
        builds = self._folder(item.path.rpartition("/")[0]).builds
        is_program = item.status.st_mode & stat.S_IXUSR and "." not in os.path.basename(item.path)
        return bool(builds) and bool(is_program or not item.size or disposable.looks_built(item.path, builds[-1]))

    def is_scratch(self, path: str) -> bool:
        if not places.is_scratch(path, self._home):
            return False
        return not any(is_within(path, folder) and places.is_scratch(folder, "/") for folder in self._workplaces)

    def _by_git(
        self, repository: Repository, items: list[Item], roots: list[str], survives: bool, deadline: Deadline
    ) -> None:
        own_files = repository.git_folder + "/"
        items = [item for item in items if not item.path.startswith(own_files)]
        if any(is_within(repository.top, root) for root in roots):
            paths = [repository.top]
        else:
            paths = [item.path for item in items]
        committed = repository.committed(paths, deadline) if items else {}
        tracked = [(item, *committed[name]) for item in items if (name := item.path[repository.start :]) in committed]
        for item, _, _ in tracked:
            self.known.pop(item.path, None)
        is_quick = len(tracked) <= _QUICK_FILES and sum(item.size for item, _, _ in tracked) <= _QUICK_BYTES
        if is_quick and all(item.status.st_size == size for item, _, size in tracked):
            index = {}
        else:
            index = repository.index_below(paths, deadline)
        for item, blob, size in tracked:
            deadline.check()
            staged = index.get(item.path[repository.start :], ())
            is_same_size = item.status.st_size == size  # a filter or a change of line ends makes it differ
            is_clean = any(entry.blob == blob and repository.is_untouched(entry, item.status) for entry in staged)
            if not is_clean and not (is_same_size and has_content(item.path, item.status, blob, deadline)):
                self.known[item.path] = "edited"
            elif survives:
                self.known[item.path] = "in git"
            else:
                self.known[item.path] = "history goes too"
        if survives and repository.top in paths and os.path.isfile(pointer := repository.path(".git")):
            self.known[pointer] = "in git"  # that of a submodule or a linked work tree only says where git's folder is

    def _by_build(self, in_builds: list[tuple[Item, _Folder]], deadline: Deadline) -> None:
        candidates = {build for folder in {folder for _, folder in in_builds} for build in folder.builds}
        proven = set(filter(disposable.has_build_mark, candidates))
        environments = {build for build in proven if os.path.lexists(build + "/pyvenv.cfg")}
        ignored = self._ignored_builds([build for build in candidates - proven if not build.endswith("/env")], deadline)
        for item, folder in in_builds:
            deadline.check()
            if item.path in self.known:
                continue
            is_output = not ignored.isdisjoint(folder.builds) and (item.is_folder or self.looks_built(item))
            if proven.isdisjoint(folder.builds) and not is_output:
                continue
            if not environments.isdisjoint(folder.builds) or not is_precious(item.path):
                self.known[item.path] = "rebuildable"

    def _ignored_builds(self, folders: list[str], deadline: Deadline) -> set[str]:
        """Any name in the folder is ignored, and not because any name beside it is, as under an ignored `data/`."""
        probes = {folder: (folder + _ANY_NAME, folder.rpartition("/")[0] + _ANY_NAME) for folder in folders}
        ignored = self.ignored([probe for pair in probes.values() for probe in pair], deadline)
        return {folder for folder, (inside, beside) in probes.items() if inside in ignored and beside not in ignored}

    def ignored(self, paths: Sequence[str], deadline: Deadline) -> set[str]:
        return {path for found, own in self._grouped(paths).items() for path in found.ignored(own, deadline)}

    def tracked(self, folders: Sequence[str], deadline: Deadline) -> set[str]:
        return {path for found, own in self._grouped(folders).items() for path in found.tracked(own, deadline)}

    def _grouped(self, paths: Sequence[str]) -> dict[Repository, list[str]]:
        groups: dict[Repository, list[str]] = {}
        for path in paths:
            if repository := self.repositories.at(os.path.dirname(path)):
                groups.setdefault(repository, []).append(path)
        return groups
