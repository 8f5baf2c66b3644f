"""Reads entries out of the journal, one at a time, and finds those that concern the folder where the person is."""

import heapq
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial
from typing import NamedTuple, Self

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.undo import git_files, timeline
from shellhook.undo.contents import KeptContents
from shellhook.undo.git_files import GitPart
from shellhook.undo.journal_records import NEVER, REDO, UNDO, Batch, LineInfo
from shellhook.undo.store import Store
from shellhook.undo.store.journal import Journal
from shellhook.undo.timeline import Entry, RecordedLine, Step
from shellhook.undo.workspace import Workspace


class Turn(NamedTuple):
    """All that an agent did after one message of the person."""

    source: str
    session: str
    id: str
    moment: int

    @classmethod
    def of_line(cls, info: LineInfo) -> Self:
        return cls(info.source, info.session, info.turn, info.moment)

    @property
    def key(self) -> tuple[str, str, str]:
        """What tells one turn from another. The moment does not, since it depends on where the turn was found."""
        return self.source, self.session, self.id


class UserLocation(NamedTuple):
    """The workspace and the shell that the person is in.

    Outside any project, as in the home, every line of the person's own shell counts as having run here.
    """

    workspace: Workspace
    session: str

    def includes(self, folder: str) -> bool:
        root, is_project = self.workspace
        return is_within(folder, root) if is_project else folder == root

    def is_own_shell(self, info: LineInfo) -> bool:
        return bool(self.session) and info.session == self.session

    def ran_here(self, info: LineInfo) -> bool:
        is_here = any(map(self.includes, (info.cwd, info.root, *info.projects)))
        return is_here or (self.is_own_shell(info) and not self.workspace.is_project)

    def may_concern(self, info: LineInfo) -> bool:
        """Return False if a line's entry cannot belong here. This is cheap, since it reads no changes."""
        is_near = any(_overlap(folder, self.workspace.root) for folder in info.covered_folders)
        return is_near or self.ran_here(info) or self.is_own_shell(info)

    def concerns(self, entry: Entry) -> bool:
        """Return whether an entry's line ran here or changed something here."""
        if self.ran_here(entry.info):
            return True
        if self.is_own_shell(entry.info) and not (entry.changes or entry.is_covered):
            return True  # undo could not see where it acted, so it may have been here
        return any(self.includes(path) or self.includes(path.rpartition("/")[0]) for path in entry.changes)


class History:
    """The journal, seen as entries."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.journal = Journal(store)
        self._line = lru_cache(maxsize=64)(partial(self.journal.line, with_actions=True))
        self._steps_by_entry = lru_cache(maxsize=2)(self._assign)

    def entry(self, identifier: str, within: str = "") -> Entry:
        """Return the entry with this id, or raise UserError. `within` leaves out its changes outside a path."""
        identifier = identifier.strip().lower()
        if line := self._line(identifier):
            return self._entry_of_line(line, within)
        if batch := self.journal.batch(identifier):
            return self._entry_of_other_programs(batch, within)
        raise UserError(tr("there is no entry {id}; `shellhook timeline` shows them", id=identifier))

    def without_index_noise(self, entry: Entry) -> Entry:
        """Leave out an index that git has rewritten with the same files staged, as `git status` does."""
        rewritten = set()
        with KeptContents(self.store) as contents:
            for path, (before, after) in entry.changes.items():
                if _is_index(entry, path):
                    git_folder = entry.first_change(path).unit
                    staged = contents.staged(git_folder, before)
                    has_new_mode = before and after and before.mode != after.mode
                    if staged is not None and staged == contents.staged(git_folder, after) and not has_new_mode:
                        rewritten.add(path)
        if not rewritten:
            return entry
        return Entry(entry.line, [step for step in entry.steps if step.change.path not in rewritten])

    @cached_property
    def undone(self) -> set[str]:
        """The ids of the entries that have been taken back, and not redone since."""
        undone: set[str] = set()
        for identifier, reverts in self.journal.newest_reverts():
            if identifier not in undone:
                undone.update(reverts)
        return undone

    def is_undoable(self, info: LineInfo) -> bool:
        """Return whether a line is still in effect, and is not itself an undo or a redo.

        A forced redo does count. It may have replaced later work, which no other entry would bring back.
        """
        return info.source != UNDO and (info.source != REDO or info.is_forced) and info.id not in self.undone

    def newest(
        self, location: UserLocation | None = None, is_wanted: Callable[[LineInfo], bool] = lambda _: True
    ) -> Iterator[Entry]:
        """Yield the entries of the lines that ran at a location or changed it, the newest first."""

        def is_candidate(info: LineInfo) -> bool:
            return is_wanted(info) and (location is None or location.may_concern(info))

        for line in self.journal.newest_lines(is_candidate):
            entry = self.entry(line.info.id)
            if location is None or location.concerns(entry):
                yield entry

    def newest_by_other_programs(self, location: UserLocation | None = None, since: int = 0) -> Iterator[Entry]:
        """Yield the entries of the changes that no line made, from the newest back to the moment `since`."""
        for batch in self.journal.newest_batches():
            if batch.latest < since:
                return
            if not batch.owner and (location is None or is_within(batch.root, location.workspace.root)):
                yield self._entry_of_other_programs(batch)

    def newest_with_changes(self, location: UserLocation | None = None, since: int = 0) -> Iterator[Entry]:
        """Yield every entry that changed something, whoever made it, from the newest back to about `since`."""
        recent = set(self.journal.ids_during(since, NEVER)) if since > 0 else None
        of_lines = self.newest(location, lambda info: recent is None or info.id in recent)
        of_others = self.newest_by_other_programs(location, since)
        entries = heapq.merge(of_lines, of_others, key=lambda entry: -entry.info.moment)
        return (entry for entry in entries if entry.changes)

    def newest_at(self, path: str) -> Iterator[Entry]:
        """Yield the entries that changed something at or below the path, each with only those changes."""
        found: set[str] = set()
        for batch in self.journal.newest_batches(path):
            for identifier in self._steps_by_entry(batch, path).keys() - found:
                found.add(identifier)
                if identifier == batch.id or self._line(identifier):  # a batch's owner may have expired
                    entry = self.entry(identifier, path)
                    if entry.changes:
                        yield entry

    def newest_turns(self, location: UserLocation) -> Iterator[Turn]:
        """Yield the turns that were begun at a location or changed it, the newest first.

        They are found through both messages and tool calls, since some hosts report no message.
        """
        by_message = (
            Turn(message.source, message.session, message.turn, message.moment)
            for message in self.journal.newest_messages()
            if location.includes(message.cwd)
        )
        by_call = (
            Turn.of_line(line.info)
            for line in self.journal.newest_lines(lambda info: info.actor == "agent" and location.may_concern(info))
            if location.concerns(Entry(line, [])) or location.concerns(self.entry(line.info.id))  # the cheap test first
        )
        found = set()
        for turn in heapq.merge(by_message, by_call, key=lambda turn: -turn.moment):
            if turn.key not in found:
                found.add(turn.key)
                yield turn

    def lines_of(self, turn: Turn, whole_conversation: bool = False) -> list[RecordedLine]:
        lines = self.journal.lines_of_conversation(turn.source, turn.session)
        return [line for line in lines if whole_conversation or line.info.turn == turn.id]

    def _assign(self, batch: Batch, within: str) -> dict[str, list[Step]]:
        lines = filter(None, map(self._line, self.journal.ids_during(batch.earliest, batch.latest)))
        return timeline.assign(batch, self.journal.changes(batch, within), list(lines))

    def _entry_of_line(self, line: RecordedLine, within: str) -> Entry:
        steps: list[Step] = []
        for batch in self.journal.batches_during(line.start, line.until):
            if _may_hold_changes_of(batch, line.info):
                steps += self._steps_by_entry(batch, within).get(line.info.id, ())
        entry = Entry(line, steps)
        # Reading an index takes a run of git, so here that is done only if it decides whether the entry is empty.
        return self.without_index_noise(entry) if all(_is_index(entry, path) for path in entry.shown) else entry

    def _entry_of_other_programs(self, batch: Batch, within: str = "") -> Entry:
        return Entry.by_other_programs(batch, self._steps_by_entry(batch, within).get(batch.id, ()))


def _is_index(entry: Entry, path: str) -> bool:
    return git_files.part_of(entry.first_change(path)) == GitPart.INDEX


def _may_hold_changes_of(batch: Batch, info: LineInfo) -> bool:
    """Tell, without reading a batch's changes, whether some of them may be a line's."""
    if batch.owner:
        return batch.owner == info.id
    return any(_overlap(batch.holder, folder) for folder in info.covered_folders)


def _overlap(one: str, other: str) -> bool:
    return is_within(one, other) or is_within(other, one)
