"""Answers "which files?" for the effects of one line, once for each effect and against one deadline."""

import os
from collections.abc import Container

from shellhook.core.deadline import Deadline, LenientDeadline
from shellhook.core.model import Effect, Line
from shellhook.core.paths import is_within
from shellhook.reach import discards, path_text
from shellhook.reach.contents import Contents, Gatherer
from shellhook.reach.links import Resolver, real_holder
from shellhook.reach.targets import Locator, Targets
from shellhook.system import spellings

AMPLE_SECONDS = 5.0  # seconds to give a `Reach` that no verdict is waiting for
_MEASURING_SHARE = 0.75  # of the evidence budget; judging, summing up and the garbage collector take the rest
_FINDING_SHARE = 0.55  # of the time for measuring; git and the evidence get the rest
_FREE_NAMES = 5000  # globs and find may look at this many names even after the deadline


class Reach:
    """The files that a line's effects touch. Finding them takes at most `seconds`, or else the evidence budget."""

    def __init__(self, line: Line, seconds: float | None = None) -> None:
        self.line = line
        self._seconds = seconds or line.settings["evidence.budget_ms"] / 1000 * _MEASURING_SHARE
        self._start_clock()
        self._resolver = Resolver()
        self._targets: dict[Effect, Targets] = {}
        self._arrivals = {each.call: each for each in line.effects if each.replaces and not each.assumed}
        self._order = {effect: position for position, effect in enumerate(line.effects)}
        # What the line's first `_followed` effects remove and move.
        self._followed = 0
        self._vacated: dict[str, list[Effect]] = {}
        self._moves: list[tuple[Effect, str, str]] = []

    def _start_clock(self) -> None:
        self.deadline = Deadline(self._seconds)
        self._gathering_deadline = self.deadline.share(_FINDING_SHARE)
        self._locating_deadline = LenientDeadline(self._gathering_deadline, _FREE_NAMES)

    def restart_clock(self) -> None:
        """Start the time anew, so that loading code does not count, unless a large glob or find has used it."""
        if self._locating_deadline.steps > 0:
            self._start_clock()

    def targets(self, effect: Effect) -> Targets:
        """Return the paths that a file effect names, with globs, find, links and landings worked out."""
        if effect not in self._targets:
            is_mv = effect.kind == "move" and effect.transfer == "move"
            locator = Locator(
                effect, self._resolver, self._locating_deadline, lambda path: self._is_vacated(path, effect)
            )
            self._targets[effect] = locator.locate(self._arrivals.get(effect.call) if is_mv else None)
        return self._targets[effect]

    def contents(self, effect: Effect, enters: bool = True, unentered: Container[str] = ()) -> Contents:
        """Return the files that the effect would take or change.

        A folder is only listed, and not entered, if `enters` is false or its name is in `unentered`.
        """
        if effect.kind == "discard":
            return discards.discarded_by(effect, self.line, self.deadline, unentered)
        targets = self.targets(effect)
        gatherer = Gatherer(effect, self._resolver, self._gathering_deadline, unentered)
        return gatherer.gather(targets, lambda: self._moved_into(effect, targets.paths), enters)

    def places(self, effect: Effect) -> list[tuple[str, bool]]:
        """Return each real path that the effect may change, and whether what is below it may change too."""
        targets = self.targets(effect)
        is_exact = targets.doubts.isdisjoint({"incomplete", "superset"})
        if path_text.find_tests(effect) and is_exact and targets.starts:
            chosen = [*targets.paths, *targets.unnamed]
            return [*((start, False) for start in targets.starts), *((path, os.path.isdir(path)) for path in chosen)]
        if effect.bulk and not effect.sources:
            paths = targets.starts
        else:
            landings = [name for path in targets.paths for name in targets.filled.get(path, [path])]
            paths = [*landings, *targets.unnamed, *targets.anywhere_in]
        if effect.path and not paths:  # a glob that matches nothing stands for itself, as it does in the shell
            paths = [spellings.real_path(effect.target)]
        if effect.kind == "create" and not effect.sources:
            return [(path, False) for path in paths]
        brings_folder = any(
            source.glob or (os.path.isdir(source.path) and not source.search) for source in effect.sources
        )
        return [(path, effect.recursive or effect.bulk or brings_folder or os.path.isdir(path)) for path in paths]

    def is_as_written(self, effect: Effect) -> bool:
        """Return whether the effect is on one file that no link leads away from, so the disk adds nothing."""
        if effect.glob or effect.bulk or effect.sources or effect.kind == "discard" or "\0" in effect.path:
            return False
        if effect.recursive and os.path.isdir(effect.path):
            return False
        return all(path == effect.target for path in self.targets(effect).paths)

    def _follow_effects_before(self, effect: Effect) -> None:
        """Note what the earlier effects remove and move."""
        position = self._order.get(effect, 0)
        while self._followed < position:
            earlier = self.line.effects[self._followed]
            self._followed += 1
            removes = earlier.kind in ("delete", "move") and earlier.recursive and not earlier.assumed
            if removes and path_text.is_locatable(earlier) and "superset" not in self.targets(earlier).doubts:
                for path in self.targets(earlier).paths:
                    self._vacated.setdefault(path, []).append(earlier)
                self._moves += [(earlier, *move) for move in self.targets(earlier).moves]

    def _precedes(self, earlier: Effect, effect: Effect) -> bool:
        return self._order[earlier] < self._order.get(effect, 0) and earlier.call is not effect.call

    def _is_vacated(self, path: str, effect: Effect) -> bool:
        self._follow_effects_before(effect)
        return any(self._precedes(earlier, effect) for earlier in self._vacated.get(path, ()))

    def _moved_into(self, effect: Effect, paths: list[str]) -> list[str]:
        """Return what the line first moves to these paths: `mv notes build/ && rm -rf build` deletes the notes."""
        self._follow_effects_before(effect)
        if not self._moves or effect.kind in ("move", "permissions"):
            return []
        taken = [*paths, real_holder(effect)] if effect.glob else list(paths)
        sources = []
        for earlier, source, landing in reversed(self._moves):
            self._locating_deadline.check()
            if not self._precedes(earlier, effect):
                continue
            if any(is_within(landing, path) for path in taken):
                sources.append(source)
                taken.append(source)
            else:
                sources += [source + path[len(landing) :] for path in paths if is_within(path, landing)]
        return [source for source in sources if os.path.lexists(source)]
