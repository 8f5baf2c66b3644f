"""Answers "which files?" for the effects of one line, each once, and against one clock."""

from __future__ import annotations

import os
from collections.abc import Container

from shellhook.core.deadline import Allowance, Deadline
from shellhook.core.model import Effect, Line
from shellhook.core.paths import is_within
from shellhook.reach import discards, spelling
from shellhook.reach.contents import Contents
from shellhook.reach.gathering import Gatherer
from shellhook.reach.links import Resolver, real_holder
from shellhook.reach.targets import Locator, Targets
from shellhook.system import spellings

UNHURRIED = 5.0  # seconds, for whoever is not deciding a verdict
_MEASURING_SHARE = 0.75  # of the budget; judging, summing up and the garbage collector take the rest
_FINDING_SHARE = 0.55  # of that; git and the evidence get the rest
_FREE_NAMES = 5000  # that globs and find may look at, however late it is


class Reach:
    def __init__(self, line: Line, seconds: float | None = None) -> None:
        """The time is the evidence's budget, unless `seconds` gives another."""
        self.line = line
        self._seconds = seconds or line.settings["evidence.budget_ms"] / 1000 * _MEASURING_SHARE
        self._wind()
        self._resolver = Resolver()
        self._targets: dict[Effect, Targets] = {}
        self._arrivals = {each.call: each for each in line.effects if each.replaces and not each.assumed}
        self._order = {effect: position for position, effect in enumerate(line.effects)}
        # What the effects up to `_followed` remove and move.
        self._followed = 0
        self._vacated: dict[str, list[Effect]] = {}
        self._moves: list[tuple[Effect, str, str]] = []

    def _wind(self) -> None:
        self.deadline = Deadline(self._seconds)
        self._finding = self.deadline.share(_FINDING_SHARE)
        self._naming = Allowance(self._finding, _FREE_NAMES)

    def restart_clock(self) -> None:
        """Start the time anew, unless a large glob or find has used it. Loading code should not count against it."""
        if self._naming.steps > 0:
            self._wind()

    def targets(self, effect: Effect) -> Targets:
        """The paths that a file effect names, with globs, find, links and landings worked out."""
        if effect not in self._targets:
            is_mv = effect.kind == "move" and effect.transfer == "move"
            locator = Locator(effect, self._resolver, self._naming, lambda path: self._is_vacated(path, effect))
            self._targets[effect] = locator.locate(self._arrivals.get(effect.call) if is_mv else None)
        return self._targets[effect]

    def contents(self, effect: Effect, enters: bool = True, unentered: Container[str] = ()) -> Contents:
        """The files that the effect would take or change. Folders with an `unentered` name are only listed."""
        if effect.kind == "discard":
            return discards.read(effect, self.line, self.deadline, unentered)
        targets = self.targets(effect)
        gatherer = Gatherer(effect, self._resolver, self._finding, unentered)
        return gatherer.gather(targets, lambda: self._carried_into(effect, targets.paths), enters)

    def places(self, effect: Effect) -> list[tuple[str, bool]]:
        """Each real path that may change, and whether what is below it may too. For those who guard a place."""
        targets = self.targets(effect)
        if spelling.words_sought(effect) and targets.doubts.isdisjoint({"incomplete", "superset"}) and targets.starts:
            chosen = [*targets.paths, *targets.unnamed]
            return [*((start, False) for start in targets.starts), *((path, os.path.isdir(path)) for path in chosen)]
        landings = [name for path in targets.paths for name in targets.filled.get(path, [path])]
        paths = (
            targets.starts
            if effect.bulk and not effect.sources
            else [*landings, *targets.unnamed, *targets.anywhere_in]
        )
        if effect.path and not paths:  # a glob that matches nothing stands for itself, as it does in the shell
            paths = [spellings.real_path(effect.target)]
        if effect.kind == "create" and not effect.sources:
            return [(path, False) for path in paths]
        brings_folder = any(
            source.glob or (os.path.isdir(source.path) and not source.search) for source in effect.sources
        )
        return [(path, effect.recursive or effect.bulk or brings_folder or os.path.isdir(path)) for path in paths]

    def is_as_written(self, effect: Effect) -> bool:
        """Whether the effect is on one file that no link leads away from, so that its text has told all."""
        if effect.glob or effect.bulk or effect.sources or effect.kind == "discard" or "\0" in effect.path:
            return False
        if effect.recursive and os.path.isdir(effect.path):
            return False
        return all(path == effect.target for path in self.targets(effect).paths)

    def _follow_up_to(self, effect: Effect) -> None:
        """Note what the earlier effects remove and move."""
        position = self._order.get(effect, 0)
        while self._followed < position:
            earlier = self.line.effects[self._followed]
            self._followed += 1
            removes = earlier.kind in ("delete", "move") and earlier.recursive and not earlier.assumed
            if removes and spelling.is_locatable(earlier) and "superset" not in self.targets(earlier).doubts:
                for path in self.targets(earlier).paths:
                    self._vacated.setdefault(path, []).append(earlier)
                self._moves += [(earlier, *move) for move in self.targets(earlier).moves]

    def _precedes(self, earlier: Effect, effect: Effect) -> bool:
        return self._order[earlier] < self._order.get(effect, 0) and earlier.call is not effect.call

    def _is_vacated(self, path: str, effect: Effect) -> bool:
        self._follow_up_to(effect)
        return any(self._precedes(earlier, effect) for earlier in self._vacated.get(path, ()))

    def _carried_into(self, effect: Effect, paths: list[str]) -> list[str]:
        """What the line moves to those paths first: `mv notes build/ && rm -rf build` deletes the notes."""
        self._follow_up_to(effect)
        if not self._moves or effect.kind in ("move", "permissions"):
            return []
        doomed = [*paths, *([real_holder(effect)] if effect.glob else [])]
        sources = []
        for earlier, source, landing in reversed(self._moves):
            self._naming.check()
            if not self._precedes(earlier, effect):
                continue
            if any(is_within(landing, path) for path in doomed):
                sources.append(source)
                doomed.append(source)
            else:
                sources += [source + path[len(landing) :] for path in paths if is_within(path, landing)]
        return [source for source in sources if os.path.lexists(source)]
