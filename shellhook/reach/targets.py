"""Finds an effect's targets: the real paths that its program is handed, or that its copies land on.

Only `find` and mirroring enter folders here. `contents.py` lists what is below the targets.
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.model import Effect, Mirror
from shellhook.core.vocabulary import Doubt
from shellhook.reach import globs, path_text, patterns
from shellhook.reach.find import Finder
from shellhook.reach.links import Resolver, real_holder

_MOST_PATHS = 100_000


@dataclass(eq=False)
class Targets:
    """The paths that one effect names."""

    paths: list[str] = field(default_factory=list)  # real paths, whether or not they exist
    handed: list[str] = field(default_factory=list)  # each of `paths` before links were resolved
    origins: list[str] = field(default_factory=list)  # for a copy or a move: what arrives at each of `paths`
    starts: list[str] = field(default_factory=list)  # where a find, or another choice among many files, sets out
    unnamed: list[str] = field(default_factory=list)  # where missing or unknown sources would probably land
    anywhere_in: list[str] = field(default_factory=list)  # folders in which it may touch names that cannot be listed
    filled: dict[str, list[str]] = field(default_factory=dict)  # for `rsync a/ b`: b -> the paths written in it
    moves: list[tuple[str, str]] = field(default_factory=list)  # for what leaves: each source, and where it lands
    doubts: set[Doubt] = field(default_factory=set)

    @property
    def everywhere(self) -> list[str]:
        """Return every path at or below which the effect may act."""
        return list(dict.fromkeys([*self.starts, *self.paths, *self.unnamed, *self.anywhere_in]))


class Locator:
    """Works out one effect's targets. `is_vacated` says whether the line has removed a path by then."""

    def __init__(
        self, effect: Effect, resolver: Resolver, deadline: Deadline, is_vacated: Callable[[str], bool]
    ) -> None:
        self._effect = effect
        self._real_path = resolver.real_path
        self._deadline = deadline
        self._is_vacated = is_vacated
        self._targets = Targets()

    def locate(self, arrival: Effect | None) -> Targets:
        """Return the targets. For the source of a move, `arrival` is the effect on its destination."""
        effect, targets = self._effect, self._targets
        try:
            if effect.sources:
                for destination in list(self._handed_paths(effect)):
                    for source in effect.sources:
                        self._add_landings(source, destination)
            else:
                self._add_operands()
            if arrival and not (arrival.glob or arrival.bulk) and "superset" not in targets.doubts:
                self._pair_moves(arrival)
        except (OverBudget, OSError):
            targets.doubts.add("incomplete")
            targets.anywhere_in.append(real_holder(effect))
        return targets

    def _add(self, path: str) -> None:
        if len(self._targets.paths) >= _MOST_PATHS:
            raise OverBudget
        self._targets.handed.append(path)
        self._targets.paths.append(self._real_path(path, self._effect.follows_link))

    def _add_operands(self) -> None:
        for path in self._handed_paths(self._effect):
            self._add(path)
        # A folder that we may not list is not empty for `sudo`.
        if not self._targets.paths and _is_unlistable(path_text.holder(self._effect)):
            self._targets.doubts.add("incomplete")

    def _add_landings(self, source: Effect, destination: str) -> None:
        effect, targets = self._effect, self._targets
        origins = list(self._local_paths(source))
        for origin in origins:
            self._add(self._landing(origin, destination))
            targets.origins.append(origin)
            if effect.transfer == "sync" and origin.endswith("/.") and os.path.isdir(origin):
                inside = (self._real_path(f"{destination}/{name}", follow=False) for name in os.listdir(origin))
                targets.filled.setdefault(targets.paths[-1], []).extend(inside)
        if source.search and not origins and "superset" not in targets.doubts:
            guesses = ["…"]  # the find chooses nothing at the moment
        elif not origins:
            guesses = list(self._expand(source)) or [source.target]
            targets.anywhere_in.append(self._real_path(destination, follow=True))
        elif effect.transfer == "copy" and source.path.endswith("/") and os.path.isdir(source.path):
            guesses = os.listdir(source.path)  # BSD cp takes `folder/` to mean what is in the folder
        else:
            guesses = []
        targets.unnamed += [self._real_path(self._landing(name, destination), effect.follows_link) for name in guesses]

    def _landing(self, origin: str, destination: str) -> str:
        """Return the path that `origin` has once it is copied or moved to `destination`."""
        is_folder = os.path.isdir(destination) or destination.endswith("/")
        # In `rm -r old && mv new old`, the folder is gone by the time of the move.
        if not is_folder or self._is_vacated(self._real_path(destination, follow=False)):
            return destination
        return os.path.join(destination, os.path.basename(origin.rstrip("/")))

    def _pair_moves(self, arrival: Effect) -> None:
        for destination in list(self._local_paths(arrival)):
            for origin in self._targets.handed:
                landing = self._landing(origin, destination) if arrival.sources else destination  # `mv -T` has none
                source = self._real_path(origin.rstrip("/"), follow=False)
                self._targets.moves.append((source, self._real_path(landing, follow=False)))

    def _local_paths(self, effect: Effect) -> Iterator[str]:
        """Yield what `_handed_paths` does, but nothing for a path that is remote or only partly known."""
        if path_text.is_locatable(effect):
            yield from self._handed_paths(effect)
        elif not effect.resolved:
            self._targets.doubts.add("unconfirmed")

    def _handed_paths(self, effect: Effect) -> Iterator[str]:
        """Yield the paths that the program is given, as it would get them."""
        if not effect.resolved:
            self._targets.doubts.add("unconfirmed")
        return self._choose(effect) if effect.bulk else self._expand(effect)

    def _expand(self, effect: Effect) -> Iterator[str]:
        if not effect.path or effect.host or "\0" in effect.path:
            return
        if not effect.glob:
            yield effect.path
            return
        for path in globs.expand(effect.path, self._deadline, effect.globbing):
            if not patterns.is_exact(effect.path, path):
                self._targets.doubts.add("unconfirmed")
            yield path

    def _choose(self, effect: Effect) -> Iterator[str]:
        """Yield the files that a bulk effect picks, or its starting points if the choice cannot be evaluated."""
        targets = self._targets
        starts = list(self._expand(effect))
        is_own = effect is self._effect  # and not one of its sources
        if is_own:
            targets.starts = [self._real_path(start, effect.follows_link) for start in starts]
        if effect.mirror and os.path.isdir(effect.mirror.source):
            for start in starts:
                yield from _missing_from_source(start, effect.mirror, self._deadline)
        elif finder := _finder_for(effect):
            for start in filter(os.path.lexists, starts):
                yield from finder.search(start, self._deadline)
            targets.doubts |= finder.doubts
        else:
            targets.doubts.add("superset")
            if is_own:
                yield from starts


def _finder_for(effect: Effect) -> Finder | None:
    try:
        return Finder(effect.search) if effect.search else None
    except ValueError:
        return None


def _is_unlistable(folder: str) -> bool:
    try:
        os.scandir(folder).close()
    except (OSError, ValueError) as error:
        return isinstance(error, PermissionError)
    return False


def _missing_from_source(folder: str, mirror: Mirror, deadline: Deadline) -> Iterator[str]:
    """Yield what `rsync --delete` takes: each file and folder, at any depth, that the mirror's source lacks."""
    pending = [(folder, mirror.source)] if os.path.isdir(folder) else []
    while pending:
        here, source = pending.pop()
        with os.scandir(here) as entries:
            for entry in entries:
                deadline.check()
                is_folder = entry.is_dir(follow_symlinks=False)
                if any(_excludes(pattern, entry.name, is_folder, here == folder) for pattern in mirror.spared):
                    continue
                twin = f"{source}/{entry.name}" if source else ""
                if not os.path.lexists(twin):
                    yield entry.path
                if is_folder:  # a folder that gives way to a file loses all that is in it
                    pending.append((entry.path, twin if os.path.isdir(twin) and not os.path.islink(twin) else ""))


def _excludes(pattern: str, name: str, is_folder: bool, is_at_top: bool) -> bool:
    if (pattern.startswith("/") and not is_at_top) or (pattern.endswith("/") and not is_folder):
        return False
    return patterns.matches(name, pattern.strip("/"))
