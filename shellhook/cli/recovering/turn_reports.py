"""Gathers what `shellhook review` shows of an agent's turns, from undo's journal and from the log."""

import bisect
import io
import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice, takewhile
from typing import Any

from shellhook import places
from shellhook.cli.recovering.entries import Scene, git_part_in_words
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import FILE_CHANGES, Request
from shellhook.effects import git_work
from shellhook.effects.walker import analyse
from shellhook.evidence.impact import listed
from shellhook.secrets import masking
from shellhook.store import decisions
from shellhook.system import spellings
from shellhook.undo import git_files, words
from shellhook.undo.contents import KeptContents
from shellhook.undo.facts import NEVER, Began, EventKind
from shellhook.undo.history import Turn, turn_of
from shellhook.undo.node import Node, has_same_content, is_same
from shellhook.undo.restore import line_diff
from shellhook.undo.timeline import Entry, Grade, RecordedLine

MOST_FILES = 1000  # that are compared in one turn
_LARGEST_TEXT = 1_000_000
_SAME_CALL_SECONDS = 60  # between a call's checkpoint and its row in the log
_Key = tuple[str, str, str]  # the host, the conversation and the turn


@dataclass
class FileChange:
    path: str
    # Before and after. There are several if somebody else changed the file in between, whose edits are left out.
    versions: list[tuple[Node | None, Node | None]]
    grade: Grade
    added: int = 0
    removed: int = 0
    remark: str = ""  # why there is no diff

    @property
    def kind(self) -> str:
        return "created" if self.versions[0][0] is None else "deleted" if self.versions[-1][1] is None else "changed"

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
    entry: str
    command: str
    reasons: list[str]


@dataclass
class Report:
    source: str
    session: str
    turn: str
    time: float
    message: str = ""
    files: list[FileChange] = field(default_factory=list)
    git: list[str] = field(default_factory=list)  # in words
    stops: list[Stop] = field(default_factory=list)
    uncovered: list[Uncovered] = field(default_factory=list)
    is_undone: bool = False
    rewind: str = ""  # the command; empty if there is nothing to take back


@dataclass
class _Facts:
    """What the journal and the log hold of one turn."""

    start: float
    lines: list[RecordedLine] = field(default_factory=list)
    logged: list[dict[str, Any]] = field(default_factory=list)

    @property
    def last_activity(self) -> float:
        return max([self.start, *(each.began.time / 1e9 for each in self.lines), *(row["time"] for row in self.logged)])


class Reports:
    def __init__(self, scene: Scene, contents: KeptContents) -> None:
        self._scene, self._history, self._contents = scene, scene.history, contents
        self._messages = {
            (each.source, each.session, each.turn): each for each in scene.history.journal.newest_messages()
        }
        self._conversation = cache(self._read_conversation)

    def of_turn(self, identifier: str, whole_conversation: bool) -> list[Report]:
        """The turn of that entry, or else the newest here."""
        if identifier:
            began = self._history.entry(identifier).began
            if began.actor != "agent":
                raise UserError(tr("entry {id} is no agent's; `shellhook undo {id} --diff` shows it", id=began.id))
            keys = [_key(turn_of(began))]
        else:
            found = [*map(_key, islice(self._history.newest_turns(self._scene.place), 1)), *self._logged_here(0, 1)]
            keys = sorted(found, key=lambda key: self._facts(key).last_activity)[-1:]
        if keys and whole_conversation:
            keys = [(*keys[0][:2], turn) for turn in self._conversation(*keys[0][:2])]
        return self._reports(keys)

    def since(self, seconds: int) -> list[Report]:
        """Every turn here that was at work in that time, whole."""
        start = self._scene.store.now() - seconds * 1e9
        turns = takewhile(lambda turn: turn.moment >= start, self._history.newest_turns(self._scene.place))
        return self._reports({*map(_key, turns), *self._logged_here(seconds, None)})

    def _logged_here(self, seconds: int, limit: int | None) -> Iterator[_Key]:
        """A turn in which every call was denied is in the journal only if its host reports messages."""
        rows = (
            row
            for row in decisions.newest_stops(seconds)
            if self._scene.place.is_around(spellings.real_path(row["cwd"]))
        )
        for row in islice(rows, limit):
            for turn, facts in self._conversation(row["source"], row["session"]).items():
                if any(each["id"] == row["id"] for each in facts.logged):
                    yield row["source"], row["session"], turn

    def _read_conversation(self, source: str, session: str) -> dict[str, _Facts]:
        """By turn. The log knows no turns, so a row goes to the one that had begun last."""
        turns = {
            key[2]: _Facts(each.time / 1e9) for key, each in self._messages.items() if key[:2] == (source, session)
        }
        for line in self._history.journal.lines_of_conversation(source, session):
            facts = turns.setdefault(line.began.turn, _Facts(line.began.time / 1e9))
            facts.start = min(facts.start, line.began.time / 1e9)  # a message may be heard only at its turn's end
            facts.lines.append(line)
        logged = decisions.stops_of(source, session)
        if logged and not turns:
            turns[""] = _Facts(logged[0]["time"])
        in_order = sorted(turns.values(), key=lambda facts: facts.start)
        for row in logged:
            begun = bisect.bisect(in_order, row["time"], key=lambda facts: facts.start)
            in_order[max(begun - 1, 0)].logged.append(row)
        return turns

    def _facts(self, key: _Key) -> _Facts:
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
            entry = self._history.without_index_noise(self._history.entry(line.began.id))
            _add_changes(entry, files, report.git)
            if entry.changes:
                changing.append(entry.id)
            if reasons := self._gaps(entry):
                report.uncovered.append(Uncovered(entry.id, entry.began.command, reasons))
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
        began, reasons = entry.began, []
        if entry.line.ending == EventKind.REFUSED:
            return []

        def names(paths: Iterable[str]) -> str:
            return listed([self._scene.shown(path) for path in dict.fromkeys(paths)])

        if began.is_beyond:
            reasons.append(tr("it changed something that is no file on this machine"))
        if began.uncovered:
            reasons.append(tr("it changed {names}", names=names(began.uncovered)))
        if unwatched := [*began.unwatched, *entry.touched_caches]:
            reasons.append(tr("it may have changed {names}", names=names(unwatched)))
        if began.takes_unknown_files:
            reasons.append(tr("it may have changed files outside the project"))
        if began.may_act_elsewhere and not (reasons or self._is_local_git_work(began)):
            reasons.append(tr("what it changes need not be a file of the project"))
        if entry.line.end == NEVER:
            reasons.append(tr("it has not ended yet"))
        return reasons + [
            words.mark_in_words(mark) for mark in entry.marks if mark in ("left running", "hurried", "trimmed")
        ]

    def _is_local_git_work(self, began: Began) -> bool:
        """A commit or a new branch changes no file of the project either, but the checkpoint has all of it."""
        line = analyse(Request(began.command, cwd=began.cwd, static=True), self._scene.settings)
        others = [each for each in line.effects if each.host or each.kind not in (*FILE_CHANGES, "read", "reveal")]
        is_whole = not began.command.endswith("…")
        return is_whole and bool(others) and all(each.call and git_work.of(each.call, line.calls) for each in others)

    def _count_lines(self, files: list[FileChange]) -> None:
        nodes = (node for change in files[:MOST_FILES] for pair in change.versions for node in pair)
        self._contents.fetch(node for node in nodes if node and node.is_file and node.size <= _LARGEST_TEXT)
        for change in files[MOST_FILES:]:
            change.remark = tr("not compared")
        for change in files[:MOST_FILES]:
            try:
                signs = [line[:1] for line in self._hunks(change)]
                change.added, change.removed = signs.count("+"), signs.count("-")
            except _NoDiff as reason:
                change.remark = str(reason)

    def diff(self, change: FileChange, masks: bool) -> list[str]:
        """Return the hunks, going forward. Empty if the change has a remark instead."""
        if change.remark:
            return []
        if masks:  # as a whole, since a key may span many lines
            return masking.mask("\n".join(self._hunks(change))).split("\n")
        return list(self._hunks(change))

    def _hunks(self, change: FileChange) -> Iterator[str]:
        if change.is_folder:
            raise _NoDiff(tr("folder"))
        if places.may_hold_secret(change.path):
            raise _NoDiff(tr("may hold secrets"))
        for before, after in change.versions:
            if before and after and before.mode != after.mode:
                yield f"@@ mode {stat.S_IMODE(before.mode):o} → {stat.S_IMODE(after.mode):o} @@"
            if not has_same_content(before, after):
                for line in line_diff.hunks(self._text(before), self._text(after)):
                    yield line.removesuffix("\n")
                    if not line.endswith("\n"):
                        yield "\\ No newline at end of file"

    def _text(self, node: Node | None) -> list[str]:
        if node is None or not node.is_file:
            return [f"→ {node.content}\n"] if node and stat.S_ISLNK(node.mode) else []
        if node.size > _LARGEST_TEXT:
            raise _NoDiff(tr("too large to compare"))
        try:
            content = self._contents.read(node)
        except OSError as error:
            raise _NoDiff(str(error)) from None
        if b"\0" in content:
            raise _NoDiff(tr("binary"))
        return [line.decode(errors="surrogateescape") for line in io.BytesIO(content)]


class _NoDiff(Exception):
    """Says why a change cannot be shown line by line."""


def _key(turn: Turn) -> _Key:
    return turn.source, turn.session, turn.id


def _stop(row: dict[str, Any], lines: list[RecordedLine]) -> Stop:
    ran: bool | None = row["outcome"] != "denied"
    if row["outcome"] == "asked":  # its line was begun just before the question was logged
        begun = [line for line in lines if 0 <= row["time"] - line.began.time / 1e9 < _SAME_CALL_SECONDS]
        line = begun[-1] if begun else None
        ran = line.ending != EventKind.REFUSED if line and line.is_end_heard else None
    return Stop(row["time"], row["outcome"], row["command"], row["rule"], row["message"], ran)


def _add_changes(entry: Entry, files: dict[str, FileChange], git: list[str]) -> None:
    for path, steps in entry.shown.items():
        first = steps[0].change
        if git_files.part_of(first) and first.unit != path:
            if first.unit not in entry.changes and (name := git_part_in_words(path, first.unit)) not in git:
                git.append(name)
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
