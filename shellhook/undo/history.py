"""Reads entries out of the journal, one at a time, and finds those that a person means."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.undo import git_files, timeline
from shellhook.undo.contents import KeptContents
from shellhook.undo.facts import NEVER, REDO, UNDO, Batch, Began
from shellhook.undo.git_files import Part
from shellhook.undo.store import Store
from shellhook.undo.store.journal import Journal
from shellhook.undo.timeline import Entry, RecordedLine, Step
from shellhook.undo.workspace import Workspace


@dataclass(frozen=True)
class Turn:
    """All that followed one message of the person."""

    source: str
    session: str
    id: str
    moment: int


class History:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.journal = Journal(store)
        self._line = lru_cache(maxsize=64)(lambda identifier: self.journal.line(identifier, with_names=True))
        self._assigned = lru_cache(maxsize=2)(self._assign)

    def _assign(self, batch: Batch, within: str) -> dict[str, list[Step]]:
        lines = filter(None, map(self._line, self.journal.ids_during(batch.earliest, batch.latest)))
        return timeline.assign(batch, self.journal.changes(batch, within), list(lines))

    def entry(self, identifier: str, within: str = "") -> Entry:
        """Return the entry with this id. `within` leaves out its changes outside a path."""
        identifier = identifier.strip().lower()
        if line := self._line(identifier):
            batches = (batch for batch in self.journal.batches_during(line.start, line.until) if _may_hold(batch, line))
            entry = Entry(
                line, [step for batch in batches for step in self._assigned(batch, within).get(identifier, ())]
            )
            parts = (git_files.part_of(steps[0].change) for steps in entry.shown.values())
            return self.without_index_noise(entry) if all(part == Part.INDEX for part in parts) else entry
        if batch := self.journal.batch(identifier):
            return self._of_nobody(batch, within)
        raise UserError(tr("there is no entry {id}; `shellhook timeline` shows them", id=identifier))

    def _of_nobody(self, batch: Batch, within: str = "") -> Entry:
        return Entry.of_nobody(batch, self._assigned(batch, within).get(batch.id, ()))

    def without_index_noise(self, entry: Entry) -> Entry:
        """Leave out an index that git has only written anew, as `git status` does."""
        indexes = [
            steps[0].change for steps in entry.shown.values() if git_files.part_of(steps[0].change) == Part.INDEX
        ]
        same = set()
        with KeptContents(self.store) as contents:
            for change in indexes:
                before, after = (contents.staged(change.unit, node) for node in entry.changes[change.path])
                old, new = entry.changes[change.path]
                if before is not None and before == after and not (old and new and old.mode != new.mode):
                    same.add(change.path)
        return Entry(entry.line, [step for step in entry.steps if step.change.path not in same]) if same else entry

    @cached_property
    def undone(self) -> set[str]:
        """The ids of the entries that have been taken back."""
        undone: set[str] = set()
        for identifier, reverts in self.journal.reverted():
            if identifier not in undone:
                undone.update(reverts)
        return undone

    def is_standing(self, began: Began) -> bool:
        """Return whether it is a line or a tool call that has not been taken back."""
        return began.source not in (UNDO, REDO) and began.id not in self.undone

    def newest(
        self, place: Place | None = None, is_wanted: Callable[[Began], bool] = lambda _: True
    ) -> Iterator[Entry]:
        """Yield the entries of the lines that ran in a place or changed it, the newest first."""
        for line in self.journal.newest_lines(lambda began: is_wanted(began) and (not place or place.may_hold(began))):
            entry = self.entry(line.began.id)
            if not place or place.holds(entry):
                yield entry

    def newest_of_nobody(self, place: Place | None = None, since: int = 0) -> Iterator[Entry]:
        for batch in takewhile(lambda batch: batch.latest >= since, self.journal.newest_batches()):
            if not batch.owner and (not place or is_within(batch.root, place.workspace.root)):
                yield self._of_nobody(batch)

    def newest_with_changes(self, place: Place | None = None, since: int = 0) -> Iterator[Entry]:
        """Yield every entry that changed something, whoever made it, from the newest back to about `since`."""
        recent = set(self.journal.ids_during(since, NEVER)) if since > 0 else None
        lines = self.newest(place, lambda began: recent is None or began.id in recent)
        both = heapq.merge(lines, self.newest_of_nobody(place, since), key=lambda entry: -entry.began.moment)
        return (entry for entry in both if entry.changes)

    def newest_at(self, path: str) -> Iterator[Entry]:
        """Yield the entries that changed something at or below the path, with only those changes."""
        found: set[str] = set()
        for batch in self.journal.newest_batches(path):
            for identifier in self._assigned(batch, path).keys() - found:
                found.add(identifier)
                if (identifier == batch.id or self._line(identifier)) and (
                    entry := self.entry(identifier, path)
                ).changes:
                    yield entry

    def newest_turns(self, place: Place) -> Iterator[Turn]:
        """Yield the turns that were begun in a place or changed it, the newest first. Some hosts report no message."""
        messages = (each for each in self.journal.newest_messages() if place.is_around(each.cwd))
        calls = self.journal.newest_lines(lambda began: began.actor == "agent" and place.may_hold(began))
        found = set()
        for turn in heapq.merge(
            (Turn(each.source, each.session, each.turn, each.moment) for each in messages),
            (
                turn_of(line.began)
                for line in calls
                if place.holds(Entry(line)) or place.holds(self.entry(line.began.id))
            ),
            key=lambda turn: -turn.moment,
        ):
            if (key := (turn.source, turn.session, turn.id)) not in found:
                found.add(key)
                yield turn

    def lines_of(self, turn: Turn, whole_conversation: bool = False) -> list[RecordedLine]:
        lines = self.journal.lines_of_conversation(turn.source, turn.session)
        return [line for line in lines if whole_conversation or line.began.turn == turn.id]

    def standing(self, lines: Iterable[RecordedLine]) -> list[Entry]:
        return [self.entry(line.began.id) for line in lines if self.is_standing(line.began)]


def turn_of(began: Began) -> Turn:
    return Turn(began.source, began.session, began.turn, began.moment)


def _may_hold(batch: Batch, line: RecordedLine) -> bool:
    """Tell without reading its changes whether some of a batch may be the line's."""
    began = line.began
    if batch.owner:
        return batch.owner == began.id
    return any(_overlap(batch.holder, folder) for folder in (*began.walked, began.watched_in) if folder)


def _overlap(one: str, other: str) -> bool:
    return is_within(one, other) or is_within(other, one)


@dataclass(frozen=True)
class Place:
    """Where the person stands. Outside any project, as in the home, the lines of their own shell count too."""

    workspace: Workspace
    session: str

    def is_around(self, folder: str) -> bool:
        return is_within(folder, self.workspace.root) if self.workspace.is_project else folder == self.workspace.root

    def _is_own(self, began: Began) -> bool:
        return began.session == self.session != ""

    def _ran_here(self, began: Began) -> bool:
        is_here = any(map(self.is_around, (began.cwd, began.root, *began.projects)))
        return is_here or (self._is_own(began) and not self.workspace.is_project)

    def may_hold(self, began: Began) -> bool:
        is_near = any(_overlap(folder, self.workspace.root) for folder in (*began.walked, began.watched_in) if folder)
        return self._ran_here(began) or self._is_own(began) or is_near

    def holds(self, entry: Entry) -> bool:
        """A line of this shell that undo could not cover counts wherever it ran, since it may have acted here."""
        began = entry.began
        if self._ran_here(began) or (self._is_own(began) and not (entry.changes or entry.is_covered)):
            return True
        return any(map(self._is_inside, entry.changes))

    def _is_inside(self, path: str) -> bool:
        root = self.workspace.root
        return is_within(path, root) if self.workspace.is_project else root in (path, path.rpartition("/")[0])


def touches(entry: Entry, paths: Sequence[str]) -> bool:
    """Return whether it changed something at or below each of the paths."""
    return all(any(is_within(step.change.path, path) for step in entry.steps) for path in paths)
