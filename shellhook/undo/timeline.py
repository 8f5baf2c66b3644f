"""Turns the journal's records into entries, and decides which line made each change. It reads no disk and no clock.

A checkpoint sees that a path changed between two moments, and not who changed it. So `assign` looks at the lines that
were running then, and gives the change to one of them with a grade that says how sure that is:

1. A line whose effects reach the path wins. The grade is "named".
2. Otherwise the likeliest running line gets it: as "seen" if it ran alone to its own end within a minute, or else as
   "unsure", with the reason.
3. If no line was running, the change goes into an entry of "another program".
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from functools import cached_property
from typing import NamedTuple, Self

from shellhook import places
from shellhook.core.paths import is_within, with_parents
from shellhook.system.clock import MINUTE
from shellhook.undo import databases, git_files
from shellhook.undo.git_files import GitPart
from shellhook.undo.journal_records import NEVER, Batch, Change, Event, EventKind, LineInfo, PathAction, Trait
from shellhook.undo.node import TICK_NS, Versions, has_same_content, is_same

LONGEST_JOB = 15 * MINUTE  # what changes later while a background job runs is listed under "another program"
_LOG_ENDINGS = (".log", "_log", ".log.txt", ".log.json", ".log.jsonl", "/nohup.out", "/log.txt")
_REPORTED_ENDS = (EventKind.ENDED, EventKind.INTERRUPTED, EventKind.REFUSED)

# Plain numbers, since an IntFlag's own operators are too slow for a hundred thousand changes.
_ANY_WRITE = int(PathAction.WRITES | PathAction.WRITES_BELOW)
_ANY_WATCH = int(PathAction.WATCHED | PathAction.WATCHED_BELOW)
_WRITES_BELOW = int(PathAction.WRITES_BELOW)
_WATCHED_BELOW = int(PathAction.WATCHED_BELOW)
_REMOVES = int(PathAction.REMOVES)
_SETS_MODE = int(PathAction.SETS_MODE)


class Grade(IntEnum):
    """How sure it is that a line made a change. A higher grade is less sure."""

    NAMED = 0
    SEEN = 1
    UNSURE = 2


class UnsureReason(StrEnum):
    """Why a change is graded unsure. The values appear among the `marks` of `timeline --json`."""

    LONG = "long"
    INTERRUPTED = "interrupted"
    OVERLAPPED = "overlapped"
    END_UNSEEN = "end unseen"
    BACKGROUND = "background"
    MAYBE_LATER = "maybe later"


class Caveat(StrEnum):
    """Why an entry may not show all that its line did. The values appear among the `marks` of `timeline --json`."""

    LEFT_RUNNING = "left running"
    HURRIED = "hurried"
    BEYOND = "beyond"
    TRIMMED = "trimmed"
    FORMAT_1 = "released"


class RecordedLine:
    """A line with its events applied, which tells when it ran and which paths it acts on."""

    def __init__(self, info: LineInfo, events: Iterable[Event] = (), actions: Mapping[str, int] | None = None) -> None:
        self.info = info
        self.actions = dict(actions or {})
        self.start = info.moment
        self.end = NEVER
        self.ending: EventKind | None = None
        self.jobs: list[int] = []  # the processes that it has left running
        self.jobs_end = 0  # the moment until which changes may be those of its jobs; 0 if it had none
        self.was_asked = False
        self.last_told_batch = 0
        self.reverts: list[str] = []
        for event in events:
            self.apply(event)

    def apply(self, event: Event) -> None:
        match event.kind:
            case EventKind.ASKED:
                self.was_asked = True
            case EventKind.STARTED:
                self.start = max(self.start, event.moment)
            case EventKind.LEFT_RUNNING:
                self.jobs = event.detail
                self.jobs_end = self.start + LONGEST_JOB
            case EventKind.JOBS_ENDED:
                self.jobs = []
                self.jobs_end = min(self.jobs_end, event.moment)
            case EventKind.TOLD:
                self.last_told_batch = event.detail
            case EventKind.REVERTED:
                self.reverts = event.detail
            case EventKind.SKIPPED:
                for path in event.detail:
                    self.actions.pop(path, None)
            case _ if not self.is_end_reported:  # the other kinds are ends, of which the first reported one counts
                self.end = event.moment
                self.ending = event.kind

    @property
    def has_ended(self) -> bool:
        """Whether its end was reported or is presumed."""
        return self.end != NEVER

    @property
    def is_end_reported(self) -> bool:
        return self.ending in _REPORTED_ENDS

    @property
    def until(self) -> int:
        """The last moment at which the line, or one of its jobs, may have changed something."""
        return max(self.end, self.jobs_end)

    def ran_during(self, change: Change) -> bool:
        return self.ending != EventKind.REFUSED and change.latest >= self.start and change.earliest <= self.until

    def actions_at(self, path: str) -> tuple[int, int]:
        """Return the `PathAction` flags of the path itself, and those of the folders above it."""
        if not self.actions:
            return 0, 0
        own = self.actions.get(path, 0) | self.actions.get(databases.main_file(path), 0)
        above = 0
        for folder in with_parents(path.rpartition("/")[0]):
            above |= self.actions.get(folder, 0)
        return own, above

    def acts_on(self, path: str, action: PathAction) -> bool:
        """Return whether the line has this action for the path, or for a folder above it."""
        own, above = self.actions_at(path)
        return bool((own | above) & int(action))

    def covers(self, path: str) -> bool:
        """Return whether the path is compared before and after this line."""
        if any(is_within(path, top) for top in self.info.walked):
            return True
        own, above = self.actions_at(path)
        return bool(own & _ANY_WATCH or above & _WATCHED_BELOW)

    def names_change(self, change: Change) -> bool:
        """Return whether the line is known to make this kind of change at that path. `rm -r a` creates nothing in a."""
        own, above = self.actions_at(change.path)
        if own & _ANY_WRITE or above & _WRITES_BELOW:
            return True
        actions = own | above
        # The files of a SQLite database are recorded together, so its removal also explains the others' records.
        is_beside_a_database = change.before is change.after or change.path.endswith(databases.COMPANIONS)
        if change.after is None or is_beside_a_database:
            return bool(actions & _REMOVES or (actions & _SETS_MODE and change.has(Trait.HIDDEN)))
        return bool(actions & _SETS_MODE) and has_same_content(change.before, change.after)


class Step(NamedTuple):
    """A change as part of one entry, with how sure it is that the entry's line made it."""

    change: Change
    grade: Grade
    reason: UnsureReason | None = None

    @property
    def is_log(self) -> bool:
        """Whether the step only made a log longer, and the line did not name that log."""
        return self.grade != Grade.NAMED and _is_growing_log(self.change)


@dataclass(eq=False, repr=False)
class Entry:
    """A line with the changes that count as its own, oldest first. For the actor "other", changes that no line made."""

    line: RecordedLine
    steps: list[Step]

    @classmethod
    def by_other_programs(cls, batch: Batch, steps: Iterable[Step]) -> Self:
        """Make the entry for a batch's changes that no line made. It has only what is worth bringing back."""
        info = LineInfo(batch.id, "other", batch.root, batch.root, moment=batch.latest, time=batch.time)
        kept = [step for step in steps if _is_worth_bringing_back(step.change)]
        # Deletions inside a git folder are git's own work, unless the whole repository went.
        lost_git_folders = {step.change.unit for step in kept if git_files.is_presence(step.change.path)}
        kept = [step for step in kept if not git_files.part_of(step.change) or step.change.unit in lost_git_folders]
        return cls(RecordedLine(info, [Event(EventKind.ENDED, batch.latest)]), kept)

    @property
    def id(self) -> str:
        return self.line.info.id

    @property
    def info(self) -> LineInfo:
        return self.line.info

    @property
    def end_time(self) -> int:
        """When the line ended by the wall clock, or when it began if it is still running."""
        duration = self.line.end - self.info.moment if self.line.has_ended else 0
        return self.info.time + duration

    @cached_property
    def shown(self) -> dict[str, list[Step]]:
        """The steps that are worth showing, by path: no logs, no caches, and of git only what a person would name."""
        by_path: dict[str, list[Step]] = {}
        for step in self.steps:
            if not (step.is_log or step.change.has(Trait.HIDDEN)) and _is_of_interest(step.change):
                by_path.setdefault(step.change.path, []).append(step)
        changed = {path: steps for path, steps in by_path.items() if not is_same(*_overall(steps))}
        return {} if all(_is_new_cache(steps[0].change) for steps in changed.values()) else changed

    @cached_property
    def changes(self) -> dict[str, Versions]:
        """What each path that is worth showing was before and after."""
        return {path: _overall(steps) for path, steps in self.shown.items()}

    def first_change(self, path: str) -> Change:
        """Return the first change of a shown path."""
        return self.shown[path][0].change

    def grade_at(self, path: str) -> Grade:
        """Return the least sure grade among the changes of a shown path."""
        return max(step.grade for step in self.shown[path])

    def touches(self, path: str) -> bool:
        """Return whether the entry changed something at or below the path."""
        return any(is_within(step.change.path, path) for step in self.steps)

    @property
    def closed_folders(self) -> set[str]:
        """The folders whose contents went out of sight, because the line made them or one above them unreadable."""
        return {os.path.dirname(step.change.path) for step in self.steps if step.change.has(Trait.HIDDEN)}

    @property
    def touched_caches(self) -> list[str]:
        """Folders such as node_modules in which a name came or went. No checkpoint looks inside them."""
        changes = (step.change for step in self.steps if step.change.before and step.grade != Grade.UNSURE)
        folders = (change.path for change in changes if change.after and change.after.gap == "rebuildable")
        return [path for path in dict.fromkeys(folders) if not is_mere_cache(path)]

    @property
    def is_covered(self) -> bool:
        """False if the line acted where undo cannot take it back, or may have done so and shows no change here."""
        info = self.info
        if self.line.ending == EventKind.REFUSED:
            return True
        if info.is_beyond or info.uncovered or info.takes_unknown_files:
            return False
        if self.changes:
            return True
        return not (
            info.may_act_elsewhere or info.unwatched or info.is_trimmed or self.line.jobs or self.touched_caches
        )

    @cached_property
    def unsure_reasons(self) -> list[UnsureReason]:
        return list(dict.fromkeys(step.reason for steps in self.shown.values() for step in steps if step.reason))

    @property
    def caveats(self) -> list[Caveat]:
        info = self.info
        applies = {
            Caveat.LEFT_RUNNING: bool(self.line.jobs),
            Caveat.HURRIED: info.is_hurried,
            Caveat.BEYOND: info.is_beyond or info.takes_unknown_files or bool(info.uncovered or info.unwatched),
            Caveat.TRIMMED: info.is_trimmed,
            Caveat.FORMAT_1: info.is_format_1,
        }
        return [caveat for caveat in Caveat if applies[caveat]]

    @property
    def marks(self) -> list[str]:
        """The `marks` of `timeline --json`."""
        return [*map(str, self.unsure_reasons), *map(str, self.caveats)]


def assign(batch: Batch, changes: Iterable[Change], lines: Sequence[RecordedLine]) -> dict[str, list[Step]]:
    """Return a batch's changes by the id of their entry. `lines` are all that ran at the time, in any workspace."""
    if batch.owner:
        owner = next((line for line in lines if line.info.id == batch.owner), None)
        steps = [_step_as_recorded(change, owner) for change in changes]
        return {batch.owner: steps} if steps else {}
    by_entry: dict[str, list[Step]] = {}
    for change in changes:
        owner, step = _attribute(change, lines)
        by_entry.setdefault(owner.info.id if owner else batch.id, []).append(step)
    return by_entry


def is_mere_cache(folder: str) -> bool:
    """Return whether a folder that tools rebuild is one that nobody misses, such as `__pycache__`."""
    return "cache" in os.path.basename(folder)


def _attribute(change: Change, lines: Sequence[RecordedLine]) -> tuple[RecordedLine | None, Step]:
    """Return the line that most likely made a change, or None if no line did, and the graded change."""
    running = [line for line in lines if line.ran_during(change) and line.covers(change.path)]
    if len(running) > 1:  # the line that started an agent's host changes nothing by itself
        parent_shells = {line.info.parent_shell for line in running}
        running = [line for line in running if line.info.author not in parent_shells] or running

    def likelihood(line: RecordedLine) -> tuple[bool, bool, int]:
        return change.earliest <= line.end, change.latest <= line.end + TICK_NS, line.start

    def is_young(line: RecordedLine) -> bool:
        return change.latest - line.start <= MINUTE

    def is_credible(line: RecordedLine) -> bool:
        """Naming a path says little of a change long after the start, unless the line is known to have run so long."""
        return is_young(line) or (line.ending == EventKind.ENDED and change.earliest <= line.end)

    if naming := [line for line in running if line.names_change(change) and is_credible(line)]:
        return max(naming, key=likelihood), Step(change, Grade.NAMED)
    if change.has(Trait.ALONE):  # then `latest` is likely the very moment of the change
        running = [line for line in running if change.latest <= line.until + 2 * TICK_NS]
    if not running:
        return None, Step(change, Grade.NAMED)
    young = list(filter(is_young, running))  # a line that has run for longer, such as a server, casts no doubt
    owner = max(young or running, key=likelihood)
    reason = _why_unsure(owner, change, is_overlapped=len(young) > 1)
    return owner, Step(change, Grade.UNSURE if reason else Grade.SEEN, reason)


def _why_unsure(line: RecordedLine, change: Change, is_overlapped: bool) -> UnsureReason | None:
    if change.latest > line.end + 2 * TICK_NS:
        return UnsureReason.BACKGROUND if line.jobs_end else UnsureReason.MAYBE_LATER
    if change.earliest > line.end:
        return UnsureReason.BACKGROUND
    if not line.is_end_reported:
        return UnsureReason.END_UNSEEN
    if line.end - line.start > MINUTE:
        return UnsureReason.LONG
    if line.ending == EventKind.INTERRUPTED:
        return UnsureReason.INTERRUPTED
    return UnsureReason.OVERLAPPED if is_overlapped else None


def _step_as_recorded(change: Change, owner: RecordedLine | None) -> Step:
    """Return the step for a change that was stored with its owner and its grade."""
    if not change.has(Trait.UNSURE):
        return Step(change, Grade.NAMED if change.has(Trait.NAMED) else Grade.SEEN)
    reason = _why_unsure(owner, change, is_overlapped=True) if owner else UnsureReason.OVERLAPPED
    return Step(change, Grade.UNSURE, reason)


def _overall(steps: list[Step]) -> Versions:
    return steps[0].change.before, steps[-1].change.after


def _is_growing_log(change: Change) -> bool:
    """Return whether a log got longer. A log is known by its name, or by a writer that keeps it open."""
    if not change.has(Trait.GREW) or change.unit:
        return False
    if places.is_database(change.path) or change.path.endswith(databases.JOURNALS):
        return False
    return change.has(Trait.HELD_OPEN) or change.path.lower().endswith(_LOG_ENDINGS)


def _is_worth_bringing_back(change: Change) -> bool:
    """Return False for a new file, an edit of a file that was never read, git's own writing, and a growing log."""
    before = change.before
    if before is None:
        return False
    if change.after and ((before.is_file and not before.content) or git_files.part_of(change)):
        return False
    return not _is_growing_log(change)


def _is_of_interest(change: Change) -> bool:
    """Return False for the routine changes that git makes inside its folder."""
    part = git_files.part_of(change)
    if part in (None, GitPart.FILE, GitPart.INDEX):
        return True
    if part == GitPart.REF:
        return not git_files.is_remote_tracking(change.path) or change.after is None
    if change.before and change.after and has_same_content(change.before, change.after):
        return True  # its mode was changed
    if part == GitPart.REF_STORAGE:
        return change.has(Trait.IMPORTED)
    return part in (GitPart.OBJECT, GitPart.REFLOG) and change.is_loss


def _is_new_cache(change: Change) -> bool:
    """Return whether a cache folder appeared, as one does when the tests are run."""
    is_rebuildable = change.after is not None and change.after.gap == "rebuildable"
    return change.before is None and is_rebuildable and is_mere_cache(change.path)
