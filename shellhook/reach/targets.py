"""The real paths that an effect's program is handed, or that its copies land on. No folder is entered but by find."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.kinds import Doubt
from shellhook.core.model import Effect, Mirror
from shellhook.reach import globs, patterns, spelling
from shellhook.reach.find import Finder
from shellhook.reach.links import Resolver, real_holder

# MERGED from reach.mirrors: What `rsync --delete` takes: the names in a folder that its source does not have


def missing_from_source(folder: str, mirror: Mirror, deadline: Deadline) -> Iterator[str]:
    """Each such file and folder, at any depth."""
    pending = [(folder, mirror.source)] if os.path.isdir(folder) else []
    while pending:
        here, source = pending.pop()
        with os.scandir(here) as entries:
            for entry in entries:
                deadline.check()
                is_folder, twin = entry.is_dir(follow_symlinks=False), source and f"{source}/{entry.name}"
                if any(_spares(pattern, entry.name, is_folder, here == folder) for pattern in mirror.spared):
                    continue
                if not os.path.lexists(twin):
                    yield entry.path
                if is_folder:  # one that gives way to a file loses all that is in it
                    pending.append((entry.path, twin if os.path.isdir(twin) and not os.path.islink(twin) else ""))


def _spares(pattern: str, name: str, is_folder: bool, is_at_top: bool) -> bool:
    is_in_place = (is_at_top or not pattern.startswith("/")) and (is_folder or not pattern.endswith("/"))
    return is_in_place and patterns.matches(name, pattern.strip("/"))


# MERGED from reach.targets


MOST_PATHS = 100_000


class Targets:
    def __init__(self) -> None:
        self.paths: list[str] = []  # whether or not they exist
        self.handed: list[str] = []  # each of those as it was before links were resolved
        self.origins: list[str] = []  # for a copy or a move onto those: what arrives at each
        self.starts: list[str] = []  # where a find, or another choice among many files, sets out
        self.unnamed: list[str] = []  # where sources that are missing or not known would land, as far as can be told
        self.anywhere_in: list[str] = []  # folders in which it may touch names that cannot be listed
        self.filled: dict[str, list[str]] = {}  # a folder that `rsync a/ b` fills -> the names in it that it writes
        self.moves: list[tuple[str, str]] = []  # for what leaves: each source, and where it lands
        self.doubts: set[Doubt] = set()

    @property
    def everywhere(self) -> list[str]:
        return list(dict.fromkeys([*self.starts, *self.paths, *self.unnamed, *self.anywhere_in]))


class Locator:
    """Works out one effect's targets. `is_vacated` says whether the line has removed a path by then."""

    def __init__(
        self, effect: Effect, resolver: Resolver, deadline: Deadline, is_vacated: Callable[[str], bool]
    ) -> None:
        self._effect = effect
        self._real = resolver.real_path
        self._deadline = deadline
        self._is_vacated = is_vacated
        self._found = Targets()

    def locate(self, arrival: Effect | None) -> Targets:
        """`arrival` is the other end of a move."""
        effect, found = self._effect, self._found
        try:
            if effect.sources:
                self._land()
            else:
                self._take_named()
            if arrival and not (arrival.glob or arrival.bulk) and "superset" not in found.doubts:
                self._pair_moves(arrival)
        except (OverBudget, OSError):
            found.doubts.add("incomplete")
            found.anywhere_in.append(real_holder(effect))
        return found

    def _add(self, path: str) -> None:
        if len(self._found.paths) >= MOST_PATHS:
            raise OverBudget
        self._found.handed.append(path)
        self._found.paths.append(self._real(path, self._effect.follows_link))

    def _take_named(self) -> None:
        for path in self._handed(self._effect):
            self._add(path)
        if not self._found.paths and _is_shut(spelling.holder(self._effect)):
            self._found.doubts.add("incomplete")

    def _land(self) -> None:
        effect, found = self._effect, self._found
        for destination in list(self._handed(effect)):
            for source in effect.sources:
                origins = list(self._origins(source))
                for origin in origins:
                    self._add(self._landing(origin, destination))
                    found.origins.append(origin)
                    if effect.transfer == "sync" and origin.endswith("/.") and os.path.isdir(origin):
                        inside = (self._real(f"{destination}/{name}", False) for name in os.listdir(origin))
                        found.filled.setdefault(found.paths[-1], []).extend(inside)
                if source.search and not origins and "superset" not in found.doubts:
                    names = ["…"]  # it finds nothing at the moment
                elif not origins:
                    names = list(self._expanded(source)) or [source.target]
                    found.anywhere_in.append(self._real(destination, True))
                elif effect.transfer == "copy" and source.path.endswith("/") and os.path.isdir(source.path):
                    names = os.listdir(source.path)  # BSD cp takes `folder/` for what is in it
                else:
                    continue
                found.unnamed += [self._real(self._landing(name, destination), effect.follows_link) for name in names]

    def _origins(self, source: Effect) -> Iterator[str]:
        if not source.resolved:
            self._found.doubts.add("unconfirmed")
        return self._handed(source) if spelling.is_locatable(source) else iter(())

    def _landing(self, origin: str, destination: str) -> str:
        is_folder = os.path.isdir(destination) or destination.endswith("/")
        if not is_folder or self._is_vacated(self._real(destination, False)):  # as in `rm -r old && mv new old`
            return destination
        return os.path.join(destination, os.path.basename(origin.rstrip("/")))

    def _pair_moves(self, arrival: Effect) -> None:
        destinations = list(self._origins(arrival))
        for destination in destinations:
            for origin in self._found.handed:
                landing = self._landing(origin, destination) if arrival.sources else destination  # `mv -T` has none
                self._found.moves.append((self._real(origin.rstrip("/"), False), self._real(landing, False)))

    def _handed(self, effect: Effect) -> Iterator[str]:
        """The paths that the program is given, as it would get them."""
        if not effect.resolved:
            self._found.doubts.add("unconfirmed")
        return self._chosen(effect) if effect.bulk else self._expanded(effect)

    def _expanded(self, effect: Effect) -> Iterator[str]:
        if not effect.path or effect.host or "\0" in effect.path:
            return
        if not effect.glob:
            yield effect.path
            return
        for path in globs.expand(effect.path, self._deadline, effect.globbing):
            if not patterns.is_exact(effect.path, path):
                self._found.doubts.add("unconfirmed")
            yield path

    def _chosen(self, effect: Effect) -> Iterator[str]:
        found, starts = self._found, list(self._expanded(effect))
        if effect is self._effect:
            found.starts = [self._real(start, effect.follows_link) for start in starts]
        if effect.mirror and os.path.isdir(effect.mirror.source):
            yield from (path for start in starts for path in missing_from_source(start, effect.mirror, self._deadline))
            return
        try:
            finder = Finder(effect.search) if effect.search else None
        except ValueError:
            finder = None
        if finder is None:
            found.doubts.add("superset")
            yield from starts if effect is self._effect else ()
            return
        for start in filter(os.path.lexists, starts):
            yield from finder.below(start, self._deadline)
        found.doubts |= finder.doubts


def _is_shut(folder: str) -> bool:
    """Whether we may not list the folder, which is then not empty for `sudo`."""
    try:
        os.scandir(folder).close()
    except (OSError, ValueError) as error:
        return isinstance(error, PermissionError)
    return False
