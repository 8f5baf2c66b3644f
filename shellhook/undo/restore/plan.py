"""Compares some entries with the disk as it is now, and lists what taking them back would do. Changes no file."""

from __future__ import annotations

import os
import stat
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from shellhook.core.deadline import unlimited
from shellhook.core.i18n import tr
from shellhook.core.model import Settings
from shellhook.core.paths import common_folder, is_within, with_parents
from shellhook.git import state
from shellhook.system.processes import OpenFiles
from shellhook.undo import databases, git_files, words
from shellhook.undo.contents import KeptContents
from shellhook.undo.facts import Naming, Trait
from shellhook.undo.git_files import Part
from shellhook.undo.node import SMALL, TICK_NS, Gap, Node, has_same_attributes, has_same_content, is_same, node_at
from shellhook.undo.record import keeping, snapshots
from shellhook.undo.restore import sqlite_files, three_way
from shellhook.undo.restore.disk import Disk
from shellhook.undo.restore.repositories import GitPlan, GitPlanner, changed_since
from shellhook.undo.restore.targets import Choices, Offer, RestoreTarget, RestoreTargets, group_of
from shellhook.undo.timeline import Entry
from shellhook.undo.workspace import Exclusions


@dataclass
class Plan:
    """Carried out in the order of the first five fields."""

    moves: list[tuple[str, str]] = field(default_factory=list)  # from, to
    removals: list[str] = field(default_factory=list)  # the deepest first
    writes: dict[str, Node] = field(default_factory=dict)  # parents first
    touches: dict[str, Node] = field(default_factory=dict)  # the content is right, but the attributes are not
    git: list[GitPlan] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)  # `--to`: a file with no copy -> where it was moved to
    present: dict[str, str] = field(default_factory=dict)  # what gets removed or replaced -> its name before the moves
    found: dict[str, Node] = field(default_factory=dict)  # -> what is there now
    replaced: set[str] = field(default_factory=set)  # the written paths that have another content now
    merged: dict[str, RestoreTarget] = field(default_factory=dict)  # text files that keep their later edits
    left_alone: dict[str, str] = field(default_factory=dict)  # path -> why
    missing: dict[str, str] = field(default_factory=dict)  # path -> why it cannot come back
    caches: list[str] = field(default_factory=list)  # folders that tools make again, of which nothing was kept
    offers: dict[str, Offer] = field(default_factory=dict)  # by group: those that would change something if taken
    targets: dict[str, RestoreTarget] = field(default_factory=dict)  # if every offer were taken
    logs: list[str] = field(default_factory=list)  # that only grew, and stay as they are
    git_folders: set[str] = field(default_factory=set)
    can_force: bool = False  # `--force` would take some of what is left alone
    is_in_use: bool = False  # a running program has one of those open, so `--force` is poor advice
    reveals_more: bool = False  # it opens a folder or brings back a repository, after which more may be due

    def __bool__(self) -> bool:
        return any((self.moves, self.removals, self.writes, self.touches, self.git))

    @property
    def falls_short(self) -> bool:
        return bool(self.left_alone or self.missing)

    @property
    def not_taken(self) -> list[str]:
        """The offers that are left as they are. A folder is not listed beside what is in it."""
        groups = [group for group, offer in self.offers.items() if not offer.is_taken]
        holders = {folder for group in groups for folder in with_parents(os.path.dirname(group))}
        return sorted(group for group in groups if group not in holders)

    def git_folder(self, path: str) -> str:
        return git_files.folder_around(path, self.git_folders) if self.git_folders else ""


def make(entries: Sequence[Entry], contents: KeptContents, choices: Choices, settings: Settings) -> Plan:
    """`entries` are oldest first."""
    targets = RestoreTargets(entries, choices)
    chosen = _only(targets.by_path, choices.only) if choices.only else targets.by_path
    contents.fetch((each.wanted for each in chosen.values() if each.wanted), entries[0].began.moment)
    planner = _Planner(contents, choices, settings, entries, targets)
    return planner.elsewhere(chosen, entries[-1].began.cwd) if choices.to else planner.in_place(chosen)


def _only(targets: dict[str, RestoreTarget], only: Sequence[str]) -> dict[str, RestoreTarget]:
    """What lies at or below the paths, the folders on the way, and all that must go back with that."""
    groups = {
        group_of(path, target)
        for path, target in targets.items()
        if any(is_within(databases.main_file(path), databases.main_file(each)) for each in only)
        and (not target.git_folder or any(is_within(target.unit, each) for each in only))
    }

    def is_chosen(path: str, target: RestoreTarget) -> bool:
        is_on_the_way = target.wanted is not None and target.wanted.is_folder and target.left is None
        return group_of(path, target) in groups or any(
            is_within(path, each) or (is_on_the_way and is_within(each, path)) for each in only
        )

    chosen = {path: target for path, target in targets.items() if is_chosen(path, target)}
    moved_there = {target.left.identity for target in chosen.values() if target.left and target.left.inode}
    return chosen | {
        path: each for path, each in targets.items() if each.wanted and each.wanted.identity in moved_there
    }


def _may_be_moved(one: Node, other: Node) -> bool:
    """A file must also have the same content, since two archives can give their files one inode and time."""
    if one.is_folder:
        return one.is_same_inode(other) if one.born and other.born else one.identity == other.identity
    return one.identity == other.identity and has_same_content(one, other)


class _Planner:
    def __init__(
        self,
        contents: KeptContents,
        choices: Choices,
        settings: Settings,
        entries: Sequence[Entry],
        targets: RestoreTargets,
    ) -> None:
        self.plan = Plan(targets=targets.all, logs=targets.logs)
        self.plan.git_folders = {target.git_folder for target in targets.all.values()} - {""}
        self._contents, self._choices, self._entries, self._targets = contents, choices, entries, targets
        self._start, self._end = entries[0].began.time, max(entry.end_time for entry in entries)
        self._rules = Exclusions(settings)
        self._room = min(keeping.room(settings), max(SMALL, keeping.spare_space(settings)))
        self._disk = Disk(targets.all)
        self._open_files = OpenFiles()
        self._servers = databases.ServerFolders()
        self._removed: set[str] = set()
        self._going: set[str] = set()
        self._staying: set[str] = set()  # the groups that do not go back

    def in_place(self, targets: dict[str, RestoreTarget]) -> Plan:
        plan = self.plan
        self._note_offers()
        self._move_back(targets)
        self._keep_later_edits(targets)
        stashes = {path: target for path, target in targets.items() if git_files.ref_name(path) == state.STASH}
        git = GitPlanner(targets, self._disk, self._contents, self._choices.force, self._entries[0].began.moment)
        self._going = git.going
        # Of what other programs do, no entry has the files that they made.
        start = 0 if any(entry.began.actor == "other" for entry in self._entries) else self._start
        plan.missing |= sqlite_files.settle(targets, self._disk, self._contents, start, self._end) | git.missing
        due = {path: target for path, target in targets.items() if self._is_due(path, target)}
        at_first = set(due)
        self._staying.update(git.missing)
        self._leave_servers(due, targets)
        self._leave_changed(due, git.refused)
        self._leave_missing(due)
        stuck = (at_first - due.keys()) | {path for path, target in targets.items() if target.is_cut_short}
        self._leave_carriers(due, stuck, stashes)
        plan.git = [each for each in git.plans if git_files.repository_of(each.folder) not in self._staying]
        for path in sorted(due, reverse=True):
            wanted, now = due[path].wanted, self._disk.node(path)
            is_in_the_way = now and not (wanted and stat.S_IFMT(wanted.mode) == stat.S_IFMT(now.mode))
            if now and is_in_the_way and not self._remove(path, now):
                del due[path]
        for path in sorted(due):
            if (wanted := due[path].wanted) and due[path].git_folder not in self._going:
                self._write(path, wanted)
        closed = {
            os.path.dirname(step.change.path)
            for entry in self._entries
            for step in entry.steps
            if step.change.traits & Trait.HIDDEN
        }
        plan.reveals_more = not closed.isdisjoint(plan.touches) or any(
            plan.git_folder(path) in git.returning for path in plan.writes
        )
        return plan

    def elsewhere(self, targets: dict[str, RestoreTarget], cwd: str) -> Plan:
        moved = {target.left.identity: path for path, target in targets.items() if target.left}
        gone = {path for path, target in targets.items() if target.left is None}
        nodes = {
            path: target.wanted
            for path, target in targets.items()
            if target.wanted and target.wanted.mode and (not target.git_folder or target.git_folder in gone)
        }
        base = cwd if all(path != cwd and is_within(path, cwd) for path in nodes) else common_folder(nodes or ["/"])
        for path, wanted in sorted(nodes.items()):
            destination = os.path.join(self._choices.to, os.path.relpath(path, base))
            now, source = self._disk.node(destination), node_at(moved.get(wanted.identity, ""))
            if wanted.is_file and wanted.gap and source and source.identity == wanted.identity:
                self.plan.sources[destination] = moved[wanted.identity]
            elif problem := self._contents.problem(wanted):
                self._miss(path, wanted, problem)
                continue
            is_free = now is None or self._disk.holds(destination, wanted)
            if is_free or (self._choices.force and now and now.is_file and wanted.is_file):
                self._write(destination, wanted)
            else:
                self._leave(destination, tr("something else is there"), can_force=True)
        return self.plan

    def _leave(self, path: str, reason: str, can_force: bool) -> None:
        self.plan.left_alone.setdefault(path, reason)
        self.plan.can_force |= can_force and not self._choices.force

    def _note_offers(self) -> None:
        offers, due = self._targets.offers, set()
        for path, target in self._targets.all.items():
            group = group_of(path, target)
            if group not in offers or group in due or is_same(target.wanted, target.left):
                continue
            is_moot = not (target.git_folder or offers[group].is_taken) and self._disk.holds(path, target.wanted)
            if not is_moot or _differs(self._disk.node(path), target.wanted):
                due.add(group)
        self.plan.offers = {group: offer for group, offer in offers.items() if group in due}
        for group in self._targets.held_back & due:
            self._leave(group, tr("it was changed again, maybe by you"), can_force=True)

    def _move_back(self, targets: dict[str, RestoreTarget]) -> None:
        """What was only renamed is renamed back. That needs no copy, and takes along whatever no checkpoint holds."""
        plain = {
            path: each
            for path, each in targets.items()
            if not each.git_folder or git_files.part(path, each.unit) == Part.FILE
        }
        arrived = {
            each.left.inode: path
            for path, each in plain.items()
            if each.left and not has_same_content(each.left, each.wanted)
        }
        made: dict[str, str] = {}  # the moves that an undo has made before it was killed
        for path in sorted(plain):
            wanted = plain[path].wanted
            origin = arrived.get(wanted.inode, "") if wanted and not plain[path].is_cut_short else ""
            if not (wanted and origin) or is_within(path, origin) or is_within(origin, path):
                continue
            if (
                self._disk.moved_part(origin)
                or self._disk.moved_part(path)
                or not made.keys().isdisjoint(with_parents(origin))
            ):
                continue
            now, there = self._disk.node(origin), self._disk.node(path)
            if there and wanted.is_folder and not now and _may_be_moved(there, wanted):
                made[origin] = path
            is_free = not os.path.lexists(path) and self._is_sound(os.path.dirname(path))
            is_its_only_name = wanted.links == 1 or wanted.is_folder
            if now and is_free and is_its_only_name and self._disk.holds(origin, wanted) and _may_be_moved(now, wanted):
                self.plan.moves.append((origin, path))
                self._disk.move(origin, path)
        self._disk.look_again()
        destinations = dict(self.plan.moves) | made
        for path, target in sorted(targets.items()) if destinations else ():  # each folder before what is in it
            if folder := next((each for each in with_parents(path) if each in destinations), ""):
                targets[path] = replace(target, left=None)
                self._carry(targets, target, folder, destinations[folder], path)

    def _carry(
        self, targets: dict[str, RestoreTarget], target: RestoreTarget, origin: str, destination: str, path: str
    ) -> None:
        """What the entries left below a moved folder is judged under its old name."""
        top, moved = targets[destination].wanted, destination + path[len(origin) :]
        unit = destination + target.unit[len(origin) :] if is_within(target.unit, origin) else target.unit
        if moved in targets:
            targets[moved] = replace(targets[moved], left=target.left)
        elif top and top.is_entered and (unit or os.path.dirname(moved) in targets):
            targets[moved] = RestoreTarget(None, target.left, unit, target.traits)

    def _keep_later_edits(self, targets: dict[str, RestoreTarget]) -> None:
        """Aim each text file that was edited after an agent at what it holds now, less the agent's edits."""
        if self._choices.force or not os.access(self._contents.store.root, os.W_OK):
            return
        by_agents = {path for entry in self._entries if entry.began.actor == "agent" for path in entry.changes}
        for path in by_agents & targets.keys():
            target, now = targets[path], self._disk.node(path)
            if path in self._choices.merged:  # merging again might take out other lines that look the same
                targets[path] = self._choices.merged[path]
            elif now and target.wanted and target.left and target.is_checked and not target.unit:
                is_whole = self._disk.holds(path, target.left) or self._disk.holds(path, target.wanted)
                if (is_whole and not target.is_cut_short) or self._why_unkeepable(path, now):
                    continue
                if merged := three_way.without_edits(target, self._disk.name_now(path), now, self._contents):
                    targets[path] = self.plan.merged[path] = merged

    def _is_due(self, path: str, target: RestoreTarget) -> bool:
        if target.is_cut_short:
            self._leave(path, tr("somebody else changed it in between, and it goes back only that far"), can_force=True)
        if not self._disk.holds(path, target.wanted):
            return True
        changed_mode = target.wanted is not None and target.left is not None and not is_same(target.wanted, target.left)
        return (changed_mode or not target.is_checked) and _differs(self._disk.node(path), target.wanted)

    def _leave_servers(self, due: dict[str, RestoreTarget], targets: dict[str, RestoreTarget]) -> None:
        """A database server's folder returns whole or not at all, whatever `--force` says."""
        refused = {}
        for folder in {target.unit for target in due.values() if target.traits & Trait.DATABASE}:
            nodes = (target.wanted for target in targets.values() if target.unit == folder and target.wanted)
            if problem := next(filter(None, map(self._contents.problem, nodes)), ""):
                self.plan.missing[folder] = problem
                refused[folder] = ""
            elif not all(
                self._is_as_left(f"{top}/{name}", targets) for top, _, names in os.walk(folder) for name in names
            ):
                refused[folder] = tr("a database server has used it since; --to puts the earlier one elsewhere")
        for path, target in due.items():
            now = self._disk.node(path)
            is_server = (
                now and now.is_folder and not self._disk.holds(path, target.wanted) and databases.is_server_folder(path)
            )
            if not target.traits & Trait.DATABASE and (
                folder := self._servers.around(path) or (path if is_server else "")
            ):
                refused[folder] = words.gap_in_words("database")
        for path in [path for path in due if refused and not refused.keys().isdisjoint(with_parents(path))]:
            del due[path]
        for folder, reason in refused.items():
            if reason:
                self._leave(folder, reason, can_force=False)

    def _is_as_left(self, path: str, targets: dict[str, RestoreTarget]) -> bool:
        now, target = self._disk.node(path), targets.get(path)
        if now is None or self._open_files.is_being_written(path):
            return now is None
        if target:
            return self._disk.holds(path, target.left) or self._disk.holds(path, target.wanted)
        return now.modified <= self._end + TICK_NS

    def _leave_changed(self, due: dict[str, RestoreTarget], refused: Mapping[str, str]) -> None:
        """Git's state, and a database with its journal, go back whole or not at all."""
        groups, unkeepable = dict(refused), {}
        for path, target in due.items():
            now, group = self._disk.node(path), group_of(path, target)
            if now is None or self._disk.holds(path, target.wanted):
                continue
            if now.is_file and (gap := self._why_unkeepable(path, now)):
                unkeepable[group] = tr("redo could not bring it back: {reason}", reason=words.gap_in_words(gap))
            elif now.is_file and self._open_files.is_being_written(self._disk.name_now(path)):
                groups[group], self.plan.is_in_use = tr("a running program has it open; stop that first"), True
            elif target.is_checked and not self._disk.holds(path, target.left):
                groups.setdefault(group, changed_since() if target.git_folder else tr("it has changed since"))
        if self._choices.force:
            groups, self.plan.is_in_use = {}, False
        self.plan.can_force |= bool(groups)
        groups |= unkeepable
        work_trees = [] if self._choices.force else self._work_trees_that_stay(due, groups)
        self._staying.update(groups)
        self._drop_staying(due)
        for path in [
            path
            for path, target in due.items()
            if target.wanted is None and any(is_within(path, top) for top in work_trees)
        ]:
            del due[path]
        self.plan.left_alone |= groups

    def _why_unkeepable(self, path: str, now: Node) -> Gap | None:
        return "excluded" if self._rules.is_excluded(path) else "too large" if now.size > self._room else None

    def _drop_staying(self, due: dict[str, RestoreTarget]) -> None:
        staying = self._staying
        for path in (
            [path for path, target in due.items() if group_of(path, target) in staying or path in staying]
            if staying
            else ()
        ):
            del due[path]

    def _work_trees_that_stay(self, due: dict[str, RestoreTarget], groups: dict[str, str]) -> list[str]:
        """A work tree goes with git's record of it, or neither does. Adds to `groups`."""
        tops = {
            top: git_files.repository_of(folder)
            for folder in self._going
            if (top := git_files.linked_work_tree(folder))
        }
        for top, repository in tops.items():
            nodes = snapshots.look({top: Naming.WRITES_BELOW | Naming.WATCHED_BELOW}, self._rules, unlimited())
            later = (path for path, node in nodes.items() if path not in due and node.gap != "rebuildable")
            if next(later, None) or any(is_within(path, top) for path in groups):
                groups.setdefault(
                    repository, tr("its work tree {folder} has been worked in since", folder=os.path.basename(top))
                )
                self.plan.can_force = True
        return [top for top, repository in tops.items() if repository in groups]

    def _leave_missing(self, due: dict[str, RestoreTarget]) -> None:
        for path, wanted in [(path, target.wanted) for path, target in due.items() if target.wanted]:
            if not self._disk.holds(path, wanted) and (problem := self._contents.problem(wanted)):
                self._miss(path, wanted, problem)
                if not due.pop(path).unit and not path.endswith(databases.INDEX):
                    self._staying.add(databases.main_file(path))  # no journal returns without its database
        self._drop_staying(due)

    def _leave_carriers(
        self, due: dict[str, RestoreTarget], stuck: Collection[str], stashes: Mapping[str, RestoreTarget]
    ) -> None:
        """A line that moves, packs or stashes a file puts its content elsewhere. If it cannot go back, that stays."""
        switched_off = self._choices.switched.intersection(self.plan.not_taken)
        left_out = {
            path
            for path, target in self._targets.all.items()
            if switched_off and group_of(path, target) in switched_off
        }
        holding = {
            key: path
            for path, target in due.items()
            if target.left and target.left.is_file
            for key in _keys(target.left)
        }
        carriers: dict[str, str] = {}
        for entry in self._entries if stuck or left_out else ():
            packed, stashed = "", ""
            for path in sorted(entry.changes.keys() & {*stuck, *left_out}):
                before, after = entry.changes[path]
                if not (before and before.is_file and before.size) or before.git or self.plan.git_folder(path):
                    continue
                if moved := next(filter(None, map(holding.get, _keys(before))), ""):
                    carriers |= {moved: path} if moved != path else {}
                elif path in stuck:
                    packed, stashed = packed or ("" if after else path), stashed or path
            for path, (before, after) in entry.changes.items() if stashed else ():
                if path in stashes and after:
                    carriers[git_files.repository_of(stashes[path].unit)] = stashed
                elif path in due and packed and after and after.is_file and not (before or due[path].unit):
                    carriers[path] = packed
        for path, origin in carriers.items():
            self._staying.add(group := group_of(path, due[path]) if path in due else path)
            self._leave(
                group,
                tr("it may hold what was in {name}, which cannot go back", name=os.path.basename(origin)),
                can_force=False,
            )
        self._drop_staying(due)

    def _miss(self, path: str, wanted: Node, problem: str) -> None:
        if wanted.gap == "rebuildable":
            self.plan.caches.append(path)
        else:
            self.plan.missing[path] = problem

    def _remove(self, path: str, now: Node) -> bool:
        if now.is_folder and not self._may_go(path, now):
            explained = (*self.plan.left_alone, *self.plan.missing)
            if not any(is_within(each, path) for each in explained):
                self._leave(path, tr("it holds files that came later"), can_force=True)
            return False
        self.plan.removals.append(path)
        self._note_present(path, now)
        self._removed.add(path)
        return True

    def _note_present(self, path: str, now: Node) -> None:
        self.plan.present[path], self.plan.found[path] = self._disk.name_now(path), now

    def _may_go(self, folder: str, now: Node) -> bool:
        name = self._disk.name_now(folder)
        if any(is_within(path, folder) for path in self.plan.left_alone):
            return False
        is_of_that_time = self._start - TICK_NS <= now.modified <= self._end + TICK_NS
        if self._choices.force or folder in self._going or (is_of_that_time and self._is_cache(name)):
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
        git_folder = self.plan.git_folder(path)
        if git_folder in self._going and git_files.part(path, git_folder) != Part.FILE:
            return True
        return (self._rules.is_ignored(path) and not os.path.isdir(path)) or path.endswith("/__pycache__")

    def _is_cache(self, path: str) -> bool:
        return self._rules.why_not_entered(path, is_mount=False) == "rebuildable"

    def _is_sound(self, folder: str) -> bool:
        """A folder above may have become a link or a file, and nothing is written through that."""
        now = None if folder in self._removed else self._disk.node(folder)
        return folder in self.plan.writes or (now.is_folder if now else self._is_sound(os.path.dirname(folder)))

    def _write(self, path: str, wanted: Node) -> None:
        folder, now = os.path.dirname(path), None if path in self._removed else self._disk.node(path)
        if not self._is_sound(folder):
            self.plan.missing[path] = tr("{folder} is no longer a folder; use --to", folder=folder)
        elif now and self._disk.holds(path, wanted):
            if _differs(now, wanted):
                self.plan.touches[path] = wanted
        else:
            self.plan.writes[path] = wanted
            if now:
                self._note_present(path, now)
            # Behind a folder that a redo closes again, only its old time will tell a file from later work.
            closing = (self.plan.touches.get(each) for each in with_parents(folder))
            if (now or os.path.isfile(path)) and not any(each and not each.mode & stat.S_IRUSR for each in closing):
                self.plan.replaced.add(path)


def _differs(now: Node | None, wanted: Node | None) -> bool:
    return bool(now and wanted and not has_same_attributes(now, wanted))


def _keys(node: Node) -> list[object]:
    return [node.identity, *filter(None, [node.content])]
