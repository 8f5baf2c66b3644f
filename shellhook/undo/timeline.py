"""Turns the journal's facts into entries, and decides whose each change was. Nothing here reads a disk or a clock.

A checkpoint sees changes and not who made them, so each one gets a grade that says how well its owner is known.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from functools import cached_property

from shellhook import places
from shellhook.core.paths import is_within, with_parents
from shellhook.undo import databases, git_files
from shellhook.undo.facts import NEVER, Batch, Began, Change, Event, EventKind, Naming, Trait
from shellhook.undo.git_files import Part
from shellhook.undo.node import TICK_NS, Node, has_same_content, is_same

MINUTE = 60_000_000_000
LONGEST_JOB = 15 * MINUTE  # what changes later while a background job runs is listed under "another program"
_LOG_ENDINGS = (".log", "_log", ".log.txt", ".log.json", ".log.jsonl", "/nohup.out", "/log.txt")
_HEARD_ENDS = (EventKind.ENDED, EventKind.INTERRUPTED, EventKind.REFUSED)

Versions = tuple[Node | None, Node | None]  # before and after


class Grade(IntEnum):
    NAMED = 0  # the line's effects reach the path
    SEEN = 1  # it happened while this line, and no other, ran to its own end within a minute
    UNSURE = 2


class Doubt(StrEnum):
    """Why a change is unsure. The values are those of `marks` in `timeline --json`."""

    LONG = "long"
    INTERRUPTED = "interrupted"
    OVERLAPPED = "overlapped"
    END_UNSEEN = "end unseen"
    BACKGROUND = "background"
    MAYBE_LATER = "maybe later"


class RecordedLine:
    """A line's facts, put together."""

    def __init__(self, began: Began, events: Iterable[Event] = (), names: Mapping[str, int] | None = None) -> None:
        self.began = began
        self.names = dict(names or {})
        self.start, self.end = began.moment, NEVER
        self.ending: EventKind | None = None
        self.jobs: list[int] = []  # the processes that it has left running
        self.jobs_end = 0
        self.was_asked = False
        self.told = 0
        self.reverts: list[str] = []
        for event in events:
            self.add(event)

    def add(self, event: Event) -> None:
        match event.kind:
            case EventKind.ASKED:
                self.was_asked = True
            case EventKind.STARTED:
                self.start = max(self.start, event.moment)
            case EventKind.LEFT_RUNNING:
                self.jobs, self.jobs_end = event.detail, self.start + LONGEST_JOB
            case EventKind.JOBS_ENDED:
                self.jobs, self.jobs_end = [], min(self.jobs_end, event.moment)
            case EventKind.TOLD:
                self.told = event.detail
            case EventKind.REVERTED:
                self.reverts = event.detail
            case EventKind.SKIPPED:
                skipped = set(event.detail)
                self.names = {path: naming for path, naming in self.names.items() if path not in skipped}
            case _ if not self.is_end_heard:
                self.end, self.ending = event.moment, event.kind

    @property
    def is_end_heard(self) -> bool:
        return self.ending in _HEARD_ENDS

    @property
    def until(self) -> int:
        """The last moment at which it, or a job of its, may have changed something."""
        return max(self.end, self.jobs_end)

    def ran_during(self, change: Change) -> bool:
        return self.ending != EventKind.REFUSED and change.latest >= self.start and change.earliest <= self.until

    def naming_of(self, path: str) -> tuple[int, int]:
        """Return what the line does to the path itself, and to the folders above it."""
        own = self.names.get(path, 0) | self.names.get(databases.main_file(path), 0)
        above = 0
        for folder in with_parents(path.rpartition("/")[0]) if self.names else ():
            above |= self.names.get(folder, 0)
        return own, above

    def covers(self, path: str) -> bool:
        """Return whether the path is compared before and after this line."""
        if any(is_within(path, top) for top in self.began.walked):
            return True
        own, above = self.naming_of(path)
        return bool(own & _WATCHED or above & _WATCHED_BELOW)

    def names_change(self, change: Change) -> bool:
        """Return whether the line makes this kind of change at that path. `rm -r a` creates nothing in `a`."""
        own, above = self.naming_of(change.path)
        if own & _WRITES or above & _WRITES_BELOW:
            return True
        if change.after is None or change.before is change.after or databases.main_file(change.path) != change.path:
            return bool((own | above) & (_REMOVES | _SETS_MODE if change.traits & _HIDDEN else _REMOVES))
        return bool((own | above) & _SETS_MODE) and has_same_content(change.before, change.after)


# Plain numbers, since an IntFlag's own operators are too slow for a hundred thousand changes.
_WRITES, _WRITES_BELOW = int(Naming.WRITES | Naming.WRITES_BELOW), int(Naming.WRITES_BELOW)
_WATCHED, _WATCHED_BELOW = int(Naming.WATCHED | Naming.WATCHED_BELOW), int(Naming.WATCHED_BELOW)
_REMOVES, _SETS_MODE = int(Naming.REMOVES), int(Naming.SETS_MODE)
_HIDDEN, _ALONE = int(Trait.HIDDEN), int(Trait.ALONE)


@dataclass(slots=True)
class Step:
    """A change, as part of one entry."""

    change: Change
    grade: Grade
    doubt: Doubt | None = None

    @property
    def is_log(self) -> bool:
        """Whether it only made a log longer. A log is known by its name, or by a writer who keeps it open."""
        change = self.change
        if self.grade == Grade.NAMED or not change.traits or not change.traits & Trait.GREW or change.unit:
            return False
        if places.is_database(change.path) or change.path.endswith(databases.JOURNALS):
            return False
        return bool(change.traits & Trait.HELD_OPEN) or change.path.lower().endswith(_LOG_ENDINGS)


def assign(batch: Batch, changes: Iterable[Change], lines: Sequence[RecordedLine]) -> dict[str, list[Step]]:
    """Return a batch's changes by the id of their entry. `lines` are all that ran at the time, in any workspace."""
    steps: dict[str, list[Step]] = {}
    for change in changes:
        owner, step = (batch.owner, _as_given(change, lines, batch)) if batch.owner else _attribute(change, lines)
        steps.setdefault(owner or batch.id, []).append(step)
    return steps


def _attribute(change: Change, lines: Sequence[RecordedLine]) -> tuple[str, Step]:
    running = [line for line in lines if line.ran_during(change) and line.covers(change.path)]
    if len(running) > 1:  # the line that holds an agent's host does nothing by itself
        parents = {line.began.parent_shell for line in running}
        running = [line for line in running if line.began.author not in parents] or running

    def likelihood(line: RecordedLine) -> tuple[bool, bool, int]:
        return change.earliest <= line.end, change.latest <= line.end + TICK_NS, line.start

    def is_young(line: RecordedLine) -> bool:
        return change.latest - line.start <= MINUTE

    def is_in_plain_sight(line: RecordedLine) -> bool:
        """A name says little about a change long after the start, unless the line was heard to run until then."""
        return is_young(line) or (line.ending == EventKind.ENDED and change.earliest <= line.end)

    if naming := [line for line in running if line.names_change(change) and is_in_plain_sight(line)]:
        return max(naming, key=likelihood).began.id, Step(change, Grade.NAMED)
    if change.traits & _ALONE:
        running = [line for line in running if change.latest <= line.until + 2 * TICK_NS]
    if not running:
        return "", Step(change, Grade.NAMED)
    young = list(filter(is_young, running))
    owner = max(young or running, key=likelihood)
    doubt = _doubt(owner, change, is_shared=len(young) > 1)
    return owner.began.id, Step(change, Grade.UNSURE if doubt else Grade.SEEN, doubt)


def _doubt(line: RecordedLine, change: Change, is_shared: bool) -> Doubt | None:
    if change.latest > line.end + 2 * TICK_NS:
        return Doubt.BACKGROUND if line.jobs_end else Doubt.MAYBE_LATER
    if change.earliest > line.end:
        return Doubt.BACKGROUND
    if not line.is_end_heard:
        return Doubt.END_UNSEEN
    if line.end - line.start > MINUTE:
        return Doubt.LONG
    if line.ending == EventKind.INTERRUPTED:
        return Doubt.INTERRUPTED
    return Doubt.OVERLAPPED if is_shared else None


def _as_given(change: Change, lines: Sequence[RecordedLine], batch: Batch) -> Step:
    if not change.traits & Trait.UNSURE:
        return Step(change, Grade.NAMED if change.traits & Trait.NAMED else Grade.SEEN)
    doubts = (_doubt(line, change, is_shared=True) for line in lines if line.began.id == batch.owner)
    return Step(change, Grade.UNSURE, next(doubts, None) or Doubt.OVERLAPPED)


@dataclass
class Entry:
    """A line with the changes that are its own, oldest first. Or, with the actor "other", changes that no line made."""

    line: RecordedLine
    steps: list[Step] = field(default_factory=list)

    @classmethod
    def of_nobody(cls, batch: Batch, steps: Iterable[Step]) -> Entry:
        """Only what can be brought back is worth an entry, so this leaves out new files and git's own work."""
        began = Began(batch.id, "other", batch.root, batch.root, moment=batch.latest, time=batch.time)
        kept = [
            step
            for step in steps
            if (before := step.change.before)
            and (before.content or not before.is_file or step.change.after is None)
            and (step.change.after is None or not git_files.part_of(step.change))
            and not Step(step.change, Grade.SEEN).is_log
        ]
        git_folders = {step.change.unit for step in kept if git_files.is_presence(step.change.path)}
        kept = [step for step in kept if not git_files.part_of(step.change) or step.change.unit in git_folders]
        return cls(RecordedLine(began, [Event(EventKind.ENDED, batch.latest)]), kept)

    @property
    def id(self) -> str:
        return self.line.began.id

    @property
    def began(self) -> Began:
        return self.line.began

    @property
    def end_time(self) -> int:
        """When it ended by the wall clock, or when it began if it is still running."""
        return self.began.time + (0 if self.line.end == NEVER else self.line.end - self.began.moment)

    @cached_property
    def shown(self) -> dict[str, list[Step]]:
        """The steps that are worth showing, by path: no logs, no caches, and of git only what a person would name."""
        steps: dict[str, list[Step]] = {}
        for step in self.steps:
            if not (step.is_log or step.change.traits & _HIDDEN) and _is_of_interest(step.change):
                steps.setdefault(step.change.path, []).append(step)
        steps = {path: own for path, own in steps.items() if not is_same(own[0].change.before, own[-1].change.after)}
        return {} if all(_is_new_cache(own[0].change) for own in steps.values()) else steps

    @cached_property
    def changes(self) -> dict[str, Versions]:
        """What each path that is worth showing was before and after."""
        return {path: (own[0].change.before, own[-1].change.after) for path, own in self.shown.items()}

    @property
    def touched_caches(self) -> list[str]:
        """Folders such as node_modules in which a name came or went. No checkpoint looks inside them."""
        changes = (step.change for step in self.steps if step.change.before and step.grade != Grade.UNSURE)
        folders = (each.path for each in changes if each.after and each.after.gap == "rebuildable")
        return [path for path in dict.fromkeys(folders) if "cache" not in os.path.basename(path)]

    @property
    def is_covered(self) -> bool:
        """False if it may have changed something that undo cannot take back, and did not just change files here."""
        began = self.began
        if self.line.ending == EventKind.REFUSED:
            return True
        if began.is_beyond or began.uncovered or began.takes_unknown_files:
            return False
        return bool(self.changes) or not (
            began.may_act_elsewhere or began.unwatched or began.is_trimmed or self.line.jobs or self.touched_caches
        )

    @cached_property
    def doubts(self) -> list[str]:
        """Why some of its changes are unsure."""
        return list({step.doubt.value: None for own in self.shown.values() for step in own if step.doubt})

    @property
    def marks(self) -> list[str]:
        began = self.began
        others = {
            "left running": bool(self.line.jobs),
            "hurried": began.is_hurried,
            "beyond": began.is_beyond or began.takes_unknown_files or bool(began.uncovered or began.unwatched),
            "trimmed": began.is_trimmed,
            "released": began.is_format_1,
        }
        return [*self.doubts, *(mark for mark, applies in others.items() if applies)]


def _is_of_interest(change: Change) -> bool:
    part = git_files.part_of(change)
    if part in (None, Part.FILE, Part.INDEX):
        return True
    if part == Part.REF:
        return not git_files.is_remote_tracking(change.path) or change.after is None
    if change.before and change.after and has_same_content(change.before, change.after):
        return True  # its mode was changed
    if part == Part.REF_STORAGE:
        return bool(change.traits & Trait.IMPORTED)
    return part in (Part.OBJECT, Part.REFLOG) and change.is_loss


def _is_new_cache(change: Change) -> bool:
    """As after running the tests."""
    is_cache = change.after is not None and change.after.gap == "rebuildable"
    return change.before is None and is_cache and "cache" in os.path.basename(change.path)
