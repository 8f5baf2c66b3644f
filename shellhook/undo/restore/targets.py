"""Works out what each path should be again if some entries are taken back.

Paths that go back together form a *group*: a file, a database, or a repository. A group whose changes the line did not
name is an *offer*, which the person may take or leave.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby

from shellhook.core.paths import is_within, with_parents
from shellhook.undo import databases, git_files
from shellhook.undo.git_files import GitPart
from shellhook.undo.journal_records import Change, Trait
from shellhook.undo.node import (
    TICK_NS,
    Node,
    Versions,
    has_same_attributes,
    has_same_content,
    is_other_tool_folder,
    is_same,
    node_at,
)
from shellhook.undo.restore import file_times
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

    @property
    def is_partial(self) -> bool:
        """Whether the entries stay in effect, since only some files return, or they go elsewhere."""
        return bool(self.only or self.to)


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
    interludes: list[Versions] = field(default_factory=list)  # of git's index: others' changes between the entries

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
        self._takes_all = choices.force or choices.is_partial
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
        if skipped:
            self.by_path = self._chain(self._without(steps, skipped))
        else:
            self.by_path = {path: replace(target) for path, target in self.all.items()}

    def _chain(self, steps: list[Step]) -> dict[str, RestoreTarget]:
        """Follow each path back from its newest change, for as long as one change ended where the next began.

        A database's files all go back equally far. For that, a journal that a batch lacks counts as absent then.
        """
        targets: dict[str, RestoreTarget] = {}
        journals = {step.change.path for step in steps if step.change.path.endswith(databases.JOURNALS)}
        for _, batch in groupby(steps, key=lambda step: step.change.batch):
            changes = {step.change.path: step.change for step in batch}
            absent = {path: Change(path, None, None, 0, 0) for path in journals if databases.main_file(path) in changes}
            changes = absent | changes
            stopped = set()
            for path, change in list(changes.items()):
                if path not in targets:
                    is_checked = path not in self._unchecked
                    targets[path] = RestoreTarget(change.after, change.after, change.unit, change.traits, is_checked)
                elif _is_managed_by_git(change):
                    del changes[path]
                elif not _leads_on(targets[path], change, changes):
                    stopped.add(databases.main_file(path))
            for path, change in changes.items():
                target = targets[path]
                if self._choices.force or databases.main_file(path) not in stopped:
                    if git_files.part_of(change) == GitPart.INDEX and not has_same_content(change.after, target.wanted):
                        target.interludes.append((change.after, target.wanted))
                    target.passed.append(change.after)
                    target.wanted = change.before
                else:
                    target.is_cut_short = True
                    target.earlier.append((change.before, change.after))
        return targets

    def _offers(self, steps: list[Step]) -> dict[str, OptionalChange]:
        """Return by group the changes that the line did not name, and whether each is taken."""
        offers: dict[str, OptionalChange] = {}
        for step in steps:
            change = step.change
            target = self.all[step.change.path]
            part = git_files.part_of(change)
            if step.grade == Grade.NAMED or _is_managed_by_git(change) or git_files.is_remote_tracking(change.path):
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


def select(
    targets: dict[str, RestoreTarget], only: Sequence[str], entries: Sequence[Entry]
) -> dict[str, RestoreTarget]:
    """Return the targets that `--only` chooses.

    Those are the paths at or below `only`, the rest of their groups, the deleted folders above them, and the earlier
    name of any that was renamed.
    """
    groups = {
        group_of(path, target)
        for path, target in targets.items()
        if any(is_within(databases.main_file(path), databases.main_file(each)) for each in only)
        and (not target.git_folder or any(is_within(target.unit, each) for each in only))
    }

    def is_chosen(path: str, target: RestoreTarget) -> bool:
        is_deleted_folder = target.wanted is not None and target.wanted.is_folder and target.left is None
        return group_of(path, target) in groups or any(
            is_within(path, each) or (is_deleted_folder and is_within(each, path)) for each in only
        )

    chosen = {path: target for path, target in targets.items() if is_chosen(path, target)}
    states = (node for target in chosen.values() for node in (target.left, *target.passed))
    identities = {node.identity for node in states if node and node.inode}
    # A file that was renamed and edited in one line has only its inode left, and a new file may get a used one.
    old_inodes = {
        each.left.inode for path, each in chosen.items() if each.left and file_times.is_older_than(path, entries[0])
    }
    return chosen | {
        path: each
        for path, each in targets.items()
        if each.wanted and (each.wanted.identity in identities or each.wanted.inode in old_inodes)
    }


def _is_only_touched(change: Change) -> bool:
    before, after = change.before, change.after
    return after is not None and after.is_folder and is_same(before, after) and not is_other_tool_folder(before, after)


def _is_managed_by_git(change: Change) -> bool:
    return git_files.part_of(change) in _MANAGED_BY_GIT and not change.has(Trait.IMPORTED)


def _leads_on(target: RestoreTarget, change: Change, batch: dict[str, Change]) -> bool:
    """Return whether an older change left a path as the newer ones found it, so that it can be taken back too."""
    if target.is_cut_short:
        return False
    if not target.is_checked or has_same_content(target.wanted, change.after):
        return True
    # Git and SQLite rewrite these at any time. What others have staged is told apart later, by the interludes.
    path = change.path
    is_wal_index = path.endswith(databases.WAL_INDEX) and databases.main_file(path) + databases.WAL in batch
    return is_wal_index or git_files.part_of(change) in (GitPart.INDEX, GitPart.REFLOG, GitPart.TEMPORARY)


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
