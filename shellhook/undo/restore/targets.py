"""What each path should be again if some entries are taken back, and which of their changes the person decides on."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby

from shellhook.core.paths import with_parents
from shellhook.undo import databases, git_files
from shellhook.undo.facts import Change, Trait
from shellhook.undo.git_files import GitPart
from shellhook.undo.node import TICK_NS, Node, Versions, has_same_attributes, has_same_content, is_same, node_at
from shellhook.undo.timeline import Entry, Grade, Step, UnsureReason

# Git manages these files. If they are needed at all, then as they were last.
_MANAGED_BY_GIT = (GitPart.OBJECT, GitPart.OBJECT_INFO, GitPart.REF_STORAGE, GitPart.REFLOG, GitPart.TEMPORARY)


@dataclass
class Choices:
    """What the person has asked of one undo."""

    only: Sequence[str] = ()  # real paths
    to: str = ""
    force: bool = False
    switched: set[str] = field(default_factory=set)  # the offers that the person has changed from their default
    merged: dict[str, "RestoreTarget"] = field(default_factory=dict)  # the three-way merges that were already made


@dataclass
class RestoreTarget:
    """What one path should be again, and what it is expected to be now."""

    wanted: Node | None
    left: Node | None  # as the newest entry left it
    unit: str = ""
    traits: int = 0
    is_checked: bool = True  # false where `left` is not known
    is_cut_short: bool = False  # somebody else changed it between two of the entries, so it goes back only to there
    passed: list[Node | None] = field(default_factory=list)  # the states between the two
    earlier: list[Versions] = field(default_factory=list)  # if it is cut short: the changes beyond that, newest first

    def has(self, trait: Trait) -> bool:
        return bool(self.traits & int(trait))

    @property
    def git_folder(self) -> str:
        return "" if self.has(Trait.DATABASE) else self.unit


@dataclass
class OptionalChange:
    """Seen or unsure changes that are taken back or left together: a file, a database, or a repository's state."""

    grade: Grade
    reason: UnsureReason | None
    is_taken: bool
    is_of_git: bool
    is_folder: bool


def group_of(path: str, item: RestoreTarget | Change) -> str:
    """Return the path that stands for all that goes back together with this one."""
    if item.has(Trait.DATABASE):
        return item.unit
    return git_files.repository_of(item.unit) if item.unit else databases.main_file(path)


class RestoreTargets:
    """The targets for some entries: `all` if every change is taken back, and `by_path` for those that are."""

    def __init__(self, entries: Sequence[Entry], choices: Choices) -> None:
        self._choices = choices
        self._takes_all = choices.force or bool(choices.only or choices.to)
        self._unchecked = {
            step.change.path
            for entry in entries
            if entry.info.is_format_1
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
            changes = absent | changes
            stopped = set()
            for path, change in list(changes.items()):
                part = git_files.part_of(change)
                if path in targets and part in _MANAGED_BY_GIT and not change.has(Trait.IMPORTED):
                    del changes[path]
                    continue
                is_checked = path not in self._unchecked
                target = targets.setdefault(
                    path, RestoreTarget(change.after, change.after, change.unit, change.traits, is_checked)
                )
                is_remade = part in (GitPart.INDEX, GitPart.REFLOG, GitPart.TEMPORARY) or _is_sqlite_index(
                    path, changes
                )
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

    def _offers(self, steps: list[Step]) -> dict[str, OptionalChange]:
        """Return by group the changes that the line did not name, and whether each is taken."""
        offers: dict[str, OptionalChange] = {}
        for step in steps:
            change = step.change
            target = self.all[step.change.path]
            part = git_files.part_of(change)
            if (
                step.grade == Grade.NAMED
                or (part in _MANAGED_BY_GIT and not change.has(Trait.IMPORTED))
                or git_files.is_remote_tracking(change.path)
            ):
                continue
            is_taken = self._takes_all or step.grade == Grade.SEEN or change.after is None
            is_folder = not change.unit and all(node is None or node.is_folder for node in (target.wanted, target.left))
            offer = offers.setdefault(
                group_of(change.path, change), OptionalChange(step.grade, step.reason, is_taken, bool(part), is_folder)
            )
            offer.grade = max(offer.grade, step.grade)
            offer.reason = offer.reason or step.reason
            offer.is_taken = offer.is_taken and is_taken
        for group in self._choices.switched & offers.keys():
            offers[group].is_taken = not offers[group].is_taken
        self._let_folders_follow(offers)
        return offers

    def _let_folders_follow(self, offers: dict[str, OptionalChange]) -> None:
        """Let a new folder go only if all in it goes, and a deleted one return if anything in it returns."""
        files = {group: offer for group, offer in offers.items() if not offer.is_folder}
        holds_taken = {folder for group, offer in files.items() if offer.is_taken for folder in with_parents(group)}
        holds_left = {folder for group, offer in files.items() if not offer.is_taken for folder in with_parents(group)}
        for group, offer in offers.items():
            if offer.is_folder and (group in holds_taken or group in holds_left):
                if self.all[group].wanted is None:
                    offer.is_taken = group not in holds_left
                elif self.all[group].left is None:
                    offer.is_taken = group in holds_taken

    def _without(self, steps: list[Step], skipped: set[str]) -> list[Step]:
        """Leave out the skipped groups' steps. A path goes back only as far as the first change that is not taken."""
        kept = []
        stopped = set()
        for step in steps:
            change = step.change
            group = group_of(change.path, change)
            if group not in skipped:
                kept.append(step)
                continue
            target = self.all[change.path]
            is_left_out = group in self._choices.switched
            is_one_file = group == change.path and not change.unit and group + databases.WAL not in self.all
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
                and git_files.part_of(change) not in _MANAGED_BY_GIT
            ):
                self.held_back.add(group)
        return kept


def _is_only_touched(change: Change) -> bool:
    return change.after is not None and change.after.is_folder and is_same(change.before, change.after)


def _is_sqlite_index(path: str, changes: dict[str, Change]) -> bool:
    return path.endswith(databases.WAL_INDEX) and databases.main_file(path) + databases.WAL in changes


def _as_visible(step: Step, entry: Entry) -> list[Step]:
    """Fill in a change behind a folder that the entry made unreadable: it left what is there, unless that is newer."""
    change = step.change
    if not change.has(Trait.HIDDEN):
        return [step]
    with suppress(OSError):
        now = node_at(change.path)
        before = change.before
        if before and not (git_files.part_of(change) in _MANAGED_BY_GIT and now and has_same_attributes(now, before)):
            is_later = now and now.is_file and now.modified > entry.end_time + TICK_NS
            return [step._replace(change=replace(change, after=before if is_later else now))]
    return []
