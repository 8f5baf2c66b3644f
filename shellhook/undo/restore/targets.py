"""What each path should be again if some entries are taken back, and which of their changes the person decides on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby

from shellhook.core.paths import with_parents
from shellhook.undo import databases, git_files
from shellhook.undo.facts import Change, Trait
from shellhook.undo.git_files import Part
from shellhook.undo.node import TICK_NS, Node, has_same_attributes, has_same_content, is_same, node_at
from shellhook.undo.timeline import Doubt, Entry, Grade, Step, Versions

# Git manages these files. If they are needed at all, then as they were last.
_GITS_OWN = (Part.OBJECT, Part.OBJECT_NOTES, Part.REF_STORAGE, Part.REFLOG, Part.PASSING)


@dataclass
class Choices:
    only: Sequence[str] = ()  # real paths
    to: str = ""
    force: bool = False
    switched: set[str] = field(default_factory=set)  # the offers that the person has changed from their default
    merged: dict[str, RestoreTarget] = field(
        default_factory=dict
    )  # the three-way merges that this undo has already made


@dataclass
class RestoreTarget:
    wanted: Node | None
    left: Node | None  # as the newest entry left it
    unit: str = ""
    traits: int = 0
    is_checked: bool = True  # false where `left` is not known
    is_cut_short: bool = False  # somebody else changed it between two of the entries, so it goes back only to there
    passed: list[Node | None] = field(default_factory=list)  # the states between the two
    earlier: list[Versions] = field(default_factory=list)  # if it is cut short: the changes beyond that, newest first

    @property
    def git_folder(self) -> str:
        return "" if self.traits & Trait.DATABASE else self.unit


@dataclass
class Offer:
    """Seen or unsure changes that are taken back or left together: a file, a database, or a repository's state."""

    grade: Grade
    doubt: Doubt | None
    is_taken: bool
    is_of_git: bool
    is_folder: bool


def group_of(path: str, of: RestoreTarget | Change) -> str:
    """Return the path that stands for all that goes back together with this one."""
    if of.traits & Trait.DATABASE:
        return of.unit
    return git_files.repository_of(of.unit) if of.unit else databases.main_file(path)


class RestoreTargets:
    def __init__(self, entries: Sequence[Entry], choices: Choices) -> None:
        self._choices = choices
        self._takes_all = choices.force or bool(choices.only or choices.to)
        self._unchecked = {
            step.change.path
            for entry in entries
            if entry.began.is_format_1
            for step in entry.steps
            if not (step.change.after or step.change.unit)
        }
        steps = [each for entry in entries for step in entry.steps for each in _as_visible(step, entry)]
        steps.sort(key=lambda step: -step.change.batch)
        self.logs = sorted({step.change.path for step in steps if step.is_log and not self._takes_all})
        steps = [step for step in steps if (self._takes_all or not step.is_log) and not _is_only_touched(step.change)]
        self.all = self._chain(steps)  # if every change is taken
        self.offers = self._offers(steps)
        self.held_back: set[str] = set()  # the groups with a sure change that lies behind one which is not taken
        skipped = {group for group, offer in self.offers.items() if not offer.is_taken}
        self.by_path = (
            self._chain(self._without(steps, skipped))
            if skipped
            else {path: replace(each) for path, each in self.all.items()}
        )

    def _chain(self, steps: Iterable[Step]) -> dict[str, RestoreTarget]:
        """Follow each path back from its newest change. A database's files all go back equally far."""
        targets: dict[str, RestoreTarget] = {}
        steps = list(steps)
        journals = {step.change.path for step in steps if step.change.path.endswith(databases.JOURNALS)}
        for _, together in groupby(steps, key=lambda step: step.change.batch):
            changes = {step.change.path: step.change for step in together}
            absent = {path: Change(path, None, None, 0, 0) for path in journals if databases.main_file(path) in changes}
            changes, stopped = absent | changes, set()
            for path, change in list(changes.items()):
                part = git_files.part_of(change)
                if path in targets and part in _GITS_OWN and not change.traits & Trait.IMPORTED:
                    del changes[path]
                    continue
                is_checked = path not in self._unchecked
                target = targets.setdefault(
                    path, RestoreTarget(change.after, change.after, change.unit, change.traits, is_checked)
                )
                is_remade = part in (Part.INDEX, Part.REFLOG, Part.PASSING) or _is_sqlite_index(path, changes)
                if target.is_cut_short or not (
                    is_remade or not is_checked or has_same_content(target.wanted, change.after)
                ):
                    stopped.add(databases.main_file(path))
            for path, change in changes.items():
                if self._choices.force or databases.main_file(path) not in stopped:
                    targets[path].passed.append(change.after)
                    targets[path].wanted = change.before
                else:
                    targets[path].is_cut_short = True
                    targets[path].earlier.append((change.before, change.after))
        return targets

    def _offers(self, steps: list[Step]) -> dict[str, Offer]:
        offers: dict[str, Offer] = {}
        for step in steps:
            change, target = step.change, self.all[step.change.path]
            part = git_files.part_of(change)
            if (
                step.grade == Grade.NAMED
                or (part in _GITS_OWN and not change.traits & Trait.IMPORTED)
                or git_files.is_remote_tracking(change.path)
            ):
                continue
            is_taken = self._takes_all or step.grade == Grade.SEEN or change.after is None
            is_folder = not change.unit and all(node is None or node.is_folder for node in (target.wanted, target.left))
            offer = offers.setdefault(
                group_of(change.path, change), Offer(step.grade, step.doubt, is_taken, bool(part), is_folder)
            )
            offer.grade, offer.doubt = max(offer.grade, step.grade), offer.doubt or step.doubt
            offer.is_taken &= is_taken
        for group in self._choices.switched & offers.keys():
            offers[group].is_taken = not offers[group].is_taken
        # A folder follows what is in it: it goes if all of that goes, and returns if any of that returns.
        files = {group: offer for group, offer in offers.items() if not offer.is_folder}
        holds_taken = {folder for group, offer in files.items() if offer.is_taken for folder in with_parents(group)}
        holds_left = {folder for group, offer in files.items() if not offer.is_taken for folder in with_parents(group)}
        for group in [
            group
            for group, offer in offers.items()
            if offer.is_folder and (group in holds_taken or group in holds_left)
        ]:
            target = self.all[group]
            if target.wanted is None or target.left is None:
                offers[group].is_taken = group not in holds_left if target.wanted is None else group in holds_taken
        return offers

    def _without(self, steps: list[Step], skipped: set[str]) -> list[Step]:
        """A path goes back only as far as the first change that is not taken."""
        kept, stopped = [], set()
        for step in steps:
            change = step.change
            group = group_of(change.path, change)
            if group not in skipped:
                kept.append(step)
                continue
            target, is_left_out = self.all[change.path], group in self._choices.switched
            is_one_file = group == change.path and not change.unit and group + databases.JOURNALS[0] not in self.all
            is_doubtful = (
                step.grade > Grade.NAMED if is_left_out else step.grade == Grade.UNSURE and change.after is not None
            )
            if is_doubtful or not is_one_file or self.offers[group].is_folder:
                stopped.add(group)
            if group not in stopped and not (target.wanted is None and target.left is None):
                kept.append(step)
            elif (
                group in stopped
                and step.grade == Grade.NAMED
                and not is_left_out
                and git_files.part_of(change) not in _GITS_OWN
            ):
                self.held_back.add(group)
        return kept


def _is_only_touched(change: Change) -> bool:
    return change.after is not None and change.after.is_folder and is_same(change.before, change.after)


def _is_sqlite_index(path: str, changes: dict[str, Change]) -> bool:
    return path.endswith(databases.INDEX) and databases.main_file(path) + databases.JOURNALS[0] in changes


def _as_visible(step: Step, entry: Entry) -> list[Step]:
    """What lay behind a folder that the entry closed is taken to be as it left it, unless it was written later."""
    change = step.change
    if not change.traits or not change.traits & Trait.HIDDEN:
        return [step]
    with suppress(OSError):
        now, before = node_at(change.path), change.before
        if before and not (git_files.part_of(change) in _GITS_OWN and now and has_same_attributes(now, before)):
            is_later = now and now.is_file and now.modified > entry.end_time + TICK_NS
            return [replace(step, change=replace(change, after=before if is_later else now))]
    return []
