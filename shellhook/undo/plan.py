"""Compares some entries with the disk as it is now, and lists what taking them back would do. Changes nothing."""

from __future__ import annotations

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from shellhook.core.deadline import unlimited
from shellhook.core.i18n import tr
from shellhook.core.model import Settings
from shellhook.core.paths import common_folder, is_within
from shellhook.undo import carriers, database_wishes, databases, git_files, keeping, looking, words
from shellhook.undo.contents import Contents
from shellhook.undo.disk import Disk
from shellhook.undo.entry import Entry
from shellhook.undo.node import SLACK_NS, Node, has_same_attributes, has_same_content, is_same
from shellhook.undo.wishes import Wish, wishes_of
from shellhook.undo.workspace import Rules

if TYPE_CHECKING:
    from shellhook.undo.node import Gap


@dataclass
class Choices:
    only: Sequence[str] = ()  # real paths
    to: str = ""
    force: bool = False


@dataclass
class Plan:
    """Carried out in the order of these fields."""

    moves: list[tuple[str, str]] = field(default_factory=list)  # from, to
    removals: list[str] = field(default_factory=list)  # the deepest first
    writes: dict[str, Node] = field(default_factory=dict)  # parents first
    touches: dict[str, Node] = field(default_factory=dict)  # the content is right, but the attributes are not
    sources: dict[str, str] = field(default_factory=dict)  # `--to`: a file with no copy -> where it was moved to
    present: dict[str, str] = field(default_factory=dict)  # what gets removed or replaced -> its name before the moves
    left_alone: dict[str, str] = field(default_factory=dict)  # path -> why; `--force` would take these too
    missing: dict[str, str] = field(default_factory=dict)  # path -> why it cannot come back
    caches: list[str] = field(default_factory=list)  # folders that tools make again, of which nothing was kept
    is_in_use: bool = False  # a running program has one of those left alone open, so `--force` is poor advice

    def __bool__(self) -> bool:
        return any((self.moves, self.removals, self.writes, self.touches))

    @property
    def falls_short(self) -> bool:
        return bool(self.left_alone or self.missing)


def make(entries: Sequence[Entry], contents: Contents, choices: Choices, settings: Settings) -> Plan:
    wishes = wishes_of(entries, choices.force)
    if choices.only:
        chosen = {path: wish for path, wish in wishes.items() if _is_chosen(path, wish, choices.only)}
        moved_there = {wish.left.identity for wish in chosen.values() if wish.left}
        wishes = chosen | {
            path: wish for path, wish in wishes.items() if wish.target and wish.target.identity in moved_there
        }
    planner = _Planner(contents, choices, settings, entries)
    return planner.elsewhere(wishes, entries[-1].cwd) if choices.to else planner.in_place(wishes)


def _is_chosen(path: str, wish: Wish, only: Sequence[str]) -> bool:
    is_on_the_way = wish.target is not None and wish.target.is_folder and wish.left is None
    is_of_a_database = databases.main_file(path) in map(databases.main_file, only)
    return is_of_a_database or any(
        is_within(path, chosen) or (is_on_the_way and is_within(chosen, path)) for chosen in only
    )


class _Planner:
    def __init__(self, contents: Contents, choices: Choices, settings: Settings, entries: Sequence[Entry]) -> None:
        self.plan = Plan()
        self._contents, self._choices, self._entries = contents, choices, entries
        self._start, self._end = entries[0].start, max(entry.end for entry in entries)
        self._rules = Rules(settings)
        self._room = min(keeping.room(settings), max(keeping.SMALL, keeping.spare_space(settings)))
        self._disk = Disk(contents.store)
        self._removed: set[str] = set()

    def in_place(self, wishes: dict[str, Wish]) -> Plan:
        self._move_back(wishes)
        self.plan.missing |= database_wishes.settle(wishes, self._disk, self._contents, self._entries)
        due = {path: wish for path, wish in wishes.items() if self._is_due(path, wish)}
        at_first = set(due)
        self._leave_changed(due)
        folders = {git_files.split(path)[0] for path in due if git_files.part_of(path) in ("state", "index")}
        for path, node in self._contents.pruned(folders).items():  # the restored refs may need these
            if not os.path.lexists(path):
                due.setdefault(path, Wish(node, None))
        self._leave_missing(due)
        stuck = (at_first - due.keys()) | {path for path, wish in wishes.items() if wish.is_cut_short}
        self._leave_carriers(due, stuck)
        for path in sorted(due, reverse=True):
            target, now = due[path].target, self._disk.node(path)
            if (
                now
                and not (target and stat.S_IFMT(target.mode) == stat.S_IFMT(now.mode))
                and not self._remove(path, now)
            ):
                del due[path]
        unmade = {path for path in self._removed if due[path].target is None}
        for path in sorted(due):
            if (target := due[path].target) and git_files.split(path)[0] not in unmade:
                self._write(path, target)
        return self.plan

    def elsewhere(self, wishes: dict[str, Wish], cwd: str) -> Plan:
        moved = {wish.left.identity: path for path, wish in wishes.items() if wish.left}
        gone = {path for path, wish in wishes.items() if wish.left is None}
        targets = {
            path: wish.target
            for path, wish in wishes.items()
            if wish.target and (not git_files.split(path)[0] or git_files.split(path)[0] in gone)
        }
        base = cwd if all(path != cwd and is_within(path, cwd) for path in targets) else common_folder(targets or ["/"])
        for path, target in sorted(targets.items()):
            destination = os.path.join(self._choices.to, os.path.relpath(path, base))
            now, source = self._disk.node(destination), looking.node_at(moved.get(target.identity, ""))
            if target.is_file and target.gap and source and source.identity == target.identity:
                self.plan.sources[destination] = moved[target.identity]
            elif problem := self._contents.problem(target):
                self._miss(path, target, problem)
                continue
            if (
                now is None
                or self._disk.holds(destination, target)
                or (self._choices.force and now.is_file and target.is_file)
            ):
                self._write(destination, target)
            else:
                self.plan.left_alone[destination] = tr("something else is there")
        return self.plan

    def _move_back(self, wishes: dict[str, Wish]) -> None:
        """What was only renamed is renamed back. That needs no copy, and takes along whatever no checkpoint holds."""
        arrived = {
            wish.left.identity: path
            for path, wish in wishes.items()
            if wish.left and not has_same_content(wish.left, wish.target)
        }
        for path in sorted(wishes):
            target = wishes[path].target
            origin = arrived.get(target.identity, "") if target and not wishes[path].is_cut_short else ""
            if not (target and origin) or is_within(path, origin) or is_within(origin, path):
                continue
            if self._disk.moved_part(origin) or self._disk.moved_part(path) or os.path.lexists(path):
                continue
            now = self._disk.node(origin)
            is_it = now is not None and now.identity == target.identity and (target.links == 1 or target.is_folder)
            if is_it and self._is_sound(os.path.dirname(path)):
                self.plan.moves.append((origin, path))
                self._disk.move(origin, path)
        self._disk.look_again()
        destinations = dict(self.plan.moves)
        for path, wish in list(wishes.items()):
            if (folder := self._disk.moved_part(path)) in destinations:
                wishes[path] = Wish(wish.target, None)
                self._carry(wishes, wish.left, destinations[folder], destinations[folder] + path[len(folder) :])

    def _carry(self, wishes: dict[str, Wish], left: Node | None, destination: str, moved: str) -> None:
        """What the entries left below a moved folder is judged under its old name."""
        top = wishes[destination].target
        if moved in wishes:
            wishes[moved] = Wish(wishes[moved].target, left)
        elif top and top.is_entered and wishes.get(os.path.dirname(moved), Wish(None, None)).target:
            wishes[moved] = Wish(None, left)

    def _is_due(self, path: str, wish: Wish) -> bool:
        now, target = self._disk.node(path), wish.target
        if wish.is_cut_short:
            self.plan.left_alone[path] = tr("somebody else changed it in between, and it goes back only that far")
        if not self._disk.holds(path, target):
            if now and target and git_files.part_of(path) in ("object", "note"):
                return now.size < target.size and self._disk.holds(path, wish.left)
            return True
        changed_mode = target is not None and wish.left is not None and not is_same(target, wish.left)
        return bool(now and target and (changed_mode or not wish.is_checked)) and _differs(now, target)

    def _leave_changed(self, due: dict[str, Wish]) -> None:
        """Git's state, and a database with its journal, go back whole or not at all."""
        units: dict[str, str] = {}
        for path, wish in list(due.items()):
            now = self._disk.node(path)
            is_there = now is not None or git_files.part_of(path) == "state"  # git may have packed a ref
            if (
                is_there
                and wish.is_checked
                and not (self._disk.holds(path, wish.left) or self._disk.holds(path, wish.target))
            ):
                units[_unit(path)] = self._why_it_is_busy(path) or _changed_since(_unit(path))
            elif (
                now
                and now.is_file
                and not self._disk.holds(path, wish.target)
                and (reason := self._why_it_must_stay(path, now))
            ):
                units[_unit(path)] = reason
            elif (
                now
                and now.is_folder
                and wish.target is None
                and _is_of_git(path)
                and (reason := self._why_git_needs(path, due))
            ):
                units[_unit(path + "/HEAD")] = reason
        if not self._choices.force:
            staying = self._work_trees_that_stay(due, units)
            for path, wish in list(due.items()):
                is_needed = git_files.split(path)[0] in units or any(is_within(path, top) for top in staying)
                is_note = git_files.part_of(path) == "note" and self._disk.node(path)
                if _unit(path) in units or (is_needed and (wish.target is None or is_note)):
                    del due[path]
            self.plan.left_alone |= units

    def _leave_missing(self, due: dict[str, Wish]) -> None:
        for path, target in [(path, wish.target) for path, wish in due.items() if wish.target]:
            if (problem := self._contents.problem(target)) and not has_same_content(self._disk.node(path), target):
                self._miss(path, target, problem)
                del due[path]

    def _leave_carriers(self, due: dict[str, Wish], stuck: set[str]) -> None:
        units = {_unit(path): origin for path, origin in carriers.of(stuck, self._entries, due).items()}
        for path in [path for path in due if _unit(path) in units or git_files.split(path)[0] in units]:
            del due[path]
        for unit, origin in units.items():
            reason = tr("it may hold what was in {name}, which cannot go back", name=os.path.basename(origin))
            self.plan.left_alone.setdefault(unit, reason)

    def _work_trees_that_stay(self, due: dict[str, Wish], units: dict[str, str]) -> list[str]:
        """A linked work tree goes with git's record of it, or neither does. Adds to `units`."""
        records = (path for path, wish in due.items() if wish.target is None and git_files.is_of_a_work_tree(path))
        tops = {top: git_files.split(path)[0] for path in records if (top := git_files.linked_work_tree(path))}
        for top, git_folder in tops.items():
            nodes = looking.look({top: True}, self._rules, unlimited())
            later = (path for path, node in nodes.items() if path not in due and node.gap != "rebuildable")
            if next(later, None) or any(is_within(path, top) for path in units):
                reason = tr("its work tree {folder} has been worked in since", folder=os.path.basename(top))
                units.setdefault(git_folder, reason)
        return [top for top, git_folder in tops.items() if git_folder in units]

    def _why_it_is_busy(self, path: str) -> str:
        if not looking.is_being_written(self._disk.name_now(path)):
            return ""
        self.plan.is_in_use = True
        return tr("a running program has it open; stop that first")

    def _why_it_must_stay(self, path: str, now: Node) -> str:
        if reason := self._why_it_is_busy(path):
            return reason
        gap: Gap | None = "too large" if now.size > self._room else None
        gap = "excluded" if self._rules.is_excluded(path) else gap
        return tr("redo could not bring it back: {reason}", reason=words.gap_in_words(gap)) if gap else ""

    def _why_git_needs(self, folder: str, due: dict[str, Wish]) -> str:
        """For a folder of git's that is to go. Half of one would be no repository."""
        found = (f"{top}/{name}" for top, _, names in os.walk(folder) for name in names)
        if any(path not in due and git_files.part_of(path) == "state" for path in found):
            return tr("it has changed since")
        work_tree = git_files.linked_work_tree(folder)
        is_in_use = work_tree and work_tree + "/.git" not in due
        return tr("a work tree needs it; use `git worktree remove`") if is_in_use else ""

    def _miss(self, path: str, target: Node, problem: str) -> None:
        if target.gap == "rebuildable":
            self.plan.caches.append(path)
        else:
            self.plan.missing[path] = problem

    def _remove(self, path: str, now: Node) -> bool:
        if now.is_folder and not self._may_go(path, now):
            if not any(is_within(each, path) for each in (*self.plan.left_alone, *self.plan.missing)):
                self.plan.left_alone[path] = tr("it holds files that came later")
            return False
        self.plan.removals.append(path)
        self.plan.present[path] = self._disk.name_now(path)
        self._removed.add(path)
        return True

    def _may_go(self, folder: str, now: Node) -> bool:
        name = self._disk.name_now(folder)
        is_of_that_time = self._start - SLACK_NS <= now.modified <= self._end + SLACK_NS
        if self._choices.force or (is_of_that_time and self._is_cache(name)):
            return True
        try:
            rest = [
                each
                for each in os.listdir(name)
                if f"{folder}/{each}" not in self._removed and self._disk.name_now(f"{folder}/{each}")
            ]
        except OSError:
            return False
        return all(self._is_by_product(f"{name}/{each}") for each in rest)

    def _is_by_product(self, path: str) -> bool:
        is_file = not os.path.isdir(path)
        if git_files.part_of(path) in ("object", "note", "index"):
            return True
        return (self._rules.is_ignored(path) and is_file) or path.endswith("/__pycache__")

    def _is_cache(self, path: str) -> bool:
        return self._rules.why_not_entered(path, is_mount=False) == "rebuildable"

    def _is_sound(self, folder: str) -> bool:
        """A folder above may have become a link or a file, and nothing is written through that."""
        now = None if folder in self._removed else self._disk.node(folder)
        return folder in self.plan.writes or (now.is_folder if now else self._is_sound(os.path.dirname(folder)))

    def _write(self, path: str, target: Node) -> None:
        folder, now = os.path.dirname(path), None if path in self._removed else self._disk.node(path)
        if not self._is_sound(folder):
            self.plan.missing[path] = tr("{folder} is no longer a folder; use --to", folder=folder)
        elif now and self._disk.holds(path, target):
            if _differs(now, target):
                self.plan.touches[path] = target
        else:
            self.plan.writes[path] = target
            if now:
                self.plan.present[path] = self._disk.name_now(path)


def _differs(now: Node | None, target: Node | None) -> bool:
    return bool(now and target and not has_same_attributes(now, target))


def _is_of_git(folder: str) -> bool:
    """A whole git folder, or the part of one that belongs to a work tree."""
    return folder.endswith("/.git") or git_files.is_of_a_work_tree(folder)


def _changed_since(unit: str) -> str:
    if unit.endswith("/.git"):
        return tr("it has changed since, and --force would also drop later commits and staging")
    return tr("it has changed since")


def _unit(path: str) -> str:
    if git_files.part_of(path) in ("state", "index"):
        return git_files.split(path)[0]
    return databases.main_file(path)
