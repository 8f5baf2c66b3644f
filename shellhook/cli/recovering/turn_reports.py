"""Gathers what `shellhook review` shows of an agent's turns, from undo's journal and from the log."""

import bisect
import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice, takewhile
from typing import Any

from shellhook import places
from shellhook.cli.recovering.undo_context import UndoContext, git_part_in_words
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import FILE_CHANGES, Request
from shellhook.effects.queries import git_work
from shellhook.effects.walker import analyse
from shellhook.evidence.impact import list_names
from shellhook.store import decisions
from shellhook.system import spellings
from shellhook.undo import explanations, git_files
from shellhook.undo.contents import KeptContents
from shellhook.undo.history import Turn
from shellhook.undo.journal_records import EventKind, LineInfo
from shellhook.undo.node import Node, has_same_content, is_same
from shellhook.undo.restore import line_diff
from shellhook.undo.timeline import Caveat, Entry, Grade, RecordedLine

MOST_FILES = 1000  # that are compared in one turn
_SAME_CALL_SECONDS = 60  # between a call's checkpoint and its row in the log
_Key = tuple[str, str, str]  # the host, the conversation and the turn


@dataclass
class FileChange:
    """What one turn did to one path."""

    path: str
    # Before and after. There are several if somebody else changed the file in between, whose edits are left out.
    versions: list[tuple[Node | None, Node | None]]
    grade: Grade
    added: int = 0
    removed: int = 0
    remark: str = ""  # why there is no diff

    @property
    def kind(self) -> str:
        if self.versions[-1][1] is None:
            return "deleted"
        return "created" if self.versions[0][0] is None else "changed"

    @property
    def mode_change(self) -> str:
        """Such as "644 → 755", or empty."""
        before, after = self.versions[0][0], self.versions[-1][1]
        if before and after and before.is_file and after.is_file and before.mode != after.mode:
            return f"{stat.S_IMODE(before.mode):o} → {stat.S_IMODE(after.mode):o}"
        return ""

    @property
    def is_folder(self) -> bool:
        return all(node is None or node.is_folder for pair in self.versions for node in pair)


@dataclass(frozen=True)
class Stop:
    """A call that was denied, put to the person, or let through by their one-time pass."""

    time: float
    outcome: str
    command: str
    rule: str
    message: str
    ran: bool | None  # None if that is not known


@dataclass(frozen=True)
class Uncovered:
    """A call that may have changed something which no checkpoint shows."""

    entry: str
    command: str
    reasons: list[str]


@dataclass
class Report:
    """All that is shown of one turn."""

    source: str
    session: str
    turn: str
    time: float
    message: str = ""
    files: list[FileChange] = field(default_factory=list)
    git: list[str] = field(default_factory=list)  # in words
    git_grade: Grade = Grade.NAMED  # the least sure among those
    stops: list[Stop] = field(default_factory=list)
    uncovered: list[Uncovered] = field(default_factory=list)
    is_undone: bool = False
    rewind: str = ""  # the command; empty if there is nothing to take back


@dataclass
class _TurnRecords:
    """What the journal and the log hold of one turn."""

    start: float
    lines: list[RecordedLine] = field(default_factory=list)
    logged: list[dict[str, Any]] = field(default_factory=list)

    @property
    def last_activity(self) -> float:
        return max([self.start, *(each.info.time / 1e9 for each in self.lines), *(row["time"] for row in self.logged)])


class Reports:
    """Makes the reports for the turns of this workspace."""

    def __init__(self, context: UndoContext, contents: KeptContents) -> None:
        self._context = context
        self._history = context.history
        self._contents = contents
        self._messages = {
            (each.source, each.session, each.turn): each for each in context.history.journal.newest_messages()
        }
        self._conversation = cache(self._read_conversation)

    def of_turn(self, identifier: str, whole_conversation: bool) -> list[Report]:
        """Report on the turn of an entry, or else on the newest turn here."""
        if identifier:
            info = self._history.entry(identifier).info
            if info.actor != "agent":
                raise UserError(tr("entry {id} is no agent's; `shellhook undo {id} --diff` shows it", id=info.id))
            keys = [Turn.of_line(info).key]
        else:
            newest = islice(self._history.newest_turns(self._context.location), 1)
            found = [*(turn.key for turn in newest), *self._logged_here(0, 1)]
            keys = sorted(found, key=lambda key: self._facts(key).last_activity)[-1:]
        if keys and whole_conversation:
            keys = [(*keys[0][:2], turn) for turn in self._conversation(*keys[0][:2])]
        return self._reports(keys)

    def since(self, seconds: int) -> list[Report]:
        """Report on every turn that was at work here in the last seconds, each one whole."""
        start = self._context.store.now() - seconds * 1e9
        turns = takewhile(lambda turn: turn.moment >= start, self._history.newest_turns(self._context.location))
        return self._reports({*(turn.key for turn in turns), *self._logged_here(seconds, None)})

    def _logged_here(self, seconds: int, limit: int | None) -> Iterator[_Key]:
        """Yield the turns that the log shows here. The journal may lack one whose every call was denied."""
        rows = (
            row
            for row in decisions.newest_stops(seconds)
            if self._context.location.includes(spellings.real_path(row["cwd"]))
        )
        for row in islice(rows, limit):
            for turn, facts in self._conversation(row["source"], row["session"]).items():
                if any(each["id"] == row["id"] for each in facts.logged):
                    yield row["source"], row["session"], turn

    def _read_conversation(self, source: str, session: str) -> dict[str, _TurnRecords]:
        """Return a conversation's records by turn. The log knows no turns, so a row goes to the one begun last."""
        turns = {
            key[2]: _TurnRecords(each.time / 1e9)
            for key, each in self._messages.items()
            if key[:2] == (source, session)
        }
        for line in self._history.journal.lines_of_conversation(source, session):
            facts = turns.setdefault(line.info.turn, _TurnRecords(line.info.time / 1e9))
            facts.start = min(facts.start, line.info.time / 1e9)  # a message may be heard only at its turn's end
            facts.lines.append(line)
        logged = decisions.stops_in_conversation(source, session)
        if logged and not turns:
            turns[""] = _TurnRecords(logged[0]["time"])
        in_order = sorted(turns.values(), key=lambda facts: facts.start)
        for row in logged:
            begun = bisect.bisect(in_order, row["time"], key=lambda facts: facts.start)
            in_order[max(begun - 1, 0)].logged.append(row)
        return turns

    def _facts(self, key: _Key) -> _TurnRecords:
        return self._conversation(*key[:2])[key[2]]

    def _reports(self, keys: Iterable[_Key]) -> list[Report]:
        return sorted(map(self._report, keys), key=lambda report: report.time)

    def _report(self, key: _Key) -> Report:
        facts = self._facts(key)
        report = Report(*key, facts.start, self._messages[key].text if key in self._messages else "")
        report.stops = [_stop(row, facts.lines) for row in facts.logged]
        files: dict[str, FileChange] = {}
        changing = []
        for line in facts.lines:  # one entry at a time, since some hold a hundred thousand files
            entry = self._history.without_index_noise(self._history.entry(line.info.id))
            _add_changes(entry, files, report)
            if entry.changes:
                changing.append(entry.id)
            if reasons := self._gaps(entry):
                report.uncovered.append(Uncovered(entry.id, entry.info.command, reasons))
        report.files = _worth_showing(files)
        self._count_lines(report.files)
        standing = [identifier for identifier in changing if identifier not in self._history.undone]
        report.is_undone = bool(changing) and not standing
        if standing and report.session:
            report.rewind = f"shellhook undo --{'turn' if report.turn else 'conversation'} {standing[-1]}"
        elif standing:
            report.rewind = "; ".join(f"shellhook undo {identifier}" for identifier in reversed(standing))
        return report

    def _gaps(self, entry: Entry) -> list[str]:
        """Return what the line may have done that its changes do not show."""
        info = entry.info
        reasons = []
        if entry.line.ending == EventKind.REFUSED:
            return []

        def names(paths: Iterable[str]) -> str:
            return list_names([self._context.shown(path) for path in dict.fromkeys(paths)])

        if info.is_beyond:
            reasons.append(tr("it changed something that is no file on this machine"))
        if info.uncovered:
            reasons.append(tr("it changed {names}", names=names(info.uncovered)))
        if unwatched := [*info.unwatched, *entry.touched_caches]:
            reasons.append(tr("it may have changed {names}", names=names(unwatched)))
        if info.takes_unknown_files:
            reasons.append(tr("it may have changed files outside the project"))
        if info.may_act_elsewhere and not (reasons or self._is_local_git_work(info)):
            reasons.append(tr("what it changes need not be a file of the project"))
        if not entry.line.has_ended:
            reasons.append(tr("it has not ended yet"))
        caveats = [each for each in entry.caveats if each not in (Caveat.BEYOND, Caveat.FORMAT_1)]
        return reasons + [explanations.caveat_in_words(each) for each in caveats]

    def _is_local_git_work(self, info: LineInfo) -> bool:
        """Return whether a line only did local work in git, such as a commit, all of which the checkpoint has."""
        line = analyse(Request(info.command, cwd=info.cwd, static=True), self._context.settings)
        others = [each for each in line.effects if each.host or each.kind not in (*FILE_CHANGES, "read", "reveal")]
        is_whole = not info.command.endswith("…")
        return (
            is_whole and bool(others) and all(each.call and git_work.describe(each.call, line.calls) for each in others)
        )

    def _count_lines(self, files: list[FileChange]) -> None:
        nodes = (node for change in files[:MOST_FILES] for pair in change.versions for node in pair)
        self._contents.fetch(node for node in nodes if node and node.is_file and node.size <= line_diff.LARGEST_TEXT)
        for change in files[MOST_FILES:]:
            change.remark = tr("not compared")
        for change in files[:MOST_FILES]:
            try:
                signs = [line[:1] for line in self._hunks(change)]
                change.added = signs.count("+")
                change.removed = signs.count("-")
            except _NoDiff as reason:
                change.remark = str(reason)

    def diff(self, change: FileChange, masks: bool) -> list[str]:
        """Return the hunks, going forward. Empty if the change has a remark instead."""
        if change.remark:
            return []
        return list(self._hunks(change, masks))

    def _hunks(self, change: FileChange, masks: bool = False) -> Iterator[str]:
        if change.is_folder:
            raise _NoDiff(tr("folder"))
        if places.may_hold_secret(change.path):
            raise _NoDiff(tr("may hold secrets"))
        for before, after in change.versions:
            if before and after and before.mode != after.mode:
                yield f"@@ mode {stat.S_IMODE(before.mode):o} → {stat.S_IMODE(after.mode):o} @@"
            if not has_same_content(before, after):
                yield from line_diff.hunks(self._text(before), self._text(after), hides_secrets=masks)

    def _text(self, node: Node | None) -> bytes:
        if node is None or not node.is_file:
            return f"→ {node.content}\n".encode(errors="surrogateescape") if node and node.is_link else b""
        if node.size > line_diff.LARGEST_TEXT:
            raise _NoDiff(tr("too large to compare"))
        try:
            content = self._contents.read(node)
        except OSError as error:
            raise _NoDiff(str(error)) from None
        if b"\0" in content:
            raise _NoDiff(tr("binary"))
        return content


class _NoDiff(Exception):
    """Says why a change cannot be shown line by line."""


def _stop(row: dict[str, Any], lines: list[RecordedLine]) -> Stop:
    ran: bool | None = row["outcome"] != "denied"
    if row["outcome"] == "asked":  # its line was begun just before the question was logged
        begun = [line for line in lines if 0 <= row["time"] - line.info.time / 1e9 < _SAME_CALL_SECONDS]
        line = begun[-1] if begun else None
        ran = line.ending != EventKind.REFUSED if line and line.is_end_reported else None
    return Stop(row["time"], row["outcome"], row["command"], row["rule"], row["message"], ran)


def _add_changes(entry: Entry, files: dict[str, FileChange], report: Report) -> None:
    for path, steps in entry.shown.items():
        first = steps[0].change
        if git_files.part_of(first) and first.unit != path:
            if first.unit not in entry.changes:
                report.git_grade = max(report.git_grade, entry.grade_at(path))
                if (name := git_part_in_words(path, first.unit)) not in report.git:
                    report.git.append(name)
            continue
        before, after = entry.changes[path]
        change = files.setdefault(path, FileChange(path, [], Grade.NAMED))
        change.grade = max(change.grade, *(step.grade for step in steps))
        if change.versions and has_same_content(change.versions[-1][1], before):
            before = change.versions.pop()[0]
        change.versions.append((before, after))


def _worth_showing(files: dict[str, FileChange]) -> list[FileChange]:
    """Leave out what the turn itself put back, caches, and a folder beside what is in it."""
    filled = {os.path.dirname(path) for path in files}
    return [
        change
        for path, change in sorted(files.items())
        if not all(is_same(*pair) for pair in change.versions)
        and not (
            change.is_folder and (path in filled or (change.kind == "created" and "cache" in os.path.basename(path)))
        )
    ]
