"""Compares some entries with the disk as it is now, and lists what taking them back would do. It changes no file.

`targets.py` says what each path should be again, and defines *group* and *offer*. The planner then
1. renames back what was only renamed, and merges the person's later edits into the targets of text files;
2. hands git's state and SQLite's files to their own modules;
3. finds the paths that are *due*, which differ from their target;
4. leaves alone those for which going back would lose something, or that have no copy;
5. turns the rest into removals and writes.
"""

import os
import stat
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from shellhook.core.deadline import unlimited
from shellhook.core.i18n import tr
from shellhook.core.model import Settings
from shellhook.core.paths import common_folder, is_within, with_parents
from shellhook.git import state
from shellhook.system.processes import OpenFiles
from shellhook.undo import databases, explanations, git_files
from shellhook.undo.contents import KeptContents
from shellhook.undo.git_files import GitPart
from shellhook.undo.journal_records import PathAction, Trait
from shellhook.undo.node import SMALL, TICK_NS, Gap, Node, has_same_attributes, is_same, node_at
from shellhook.undo.record import copying_files, snapshots
from shellhook.undo.restore import file_times, sqlite_files, three_way
from shellhook.undo.restore.moves import Disk, plan_moves, settle_unentered_folders
from shellhook.undo.restore.repositories import GitPlan, GitPlanner, repository_changed_reason
from shellhook.undo.restore.targets import Choices, OptionalChange, RestoreTarget, RestoreTargets, group_of, select
from shellhook.undo.timeline import Entry, is_mere_cache
from shellhook.undo.workspace import Exclusions


@dataclass
class Plan:
    """What an undo would do. The first five fields are carried out in their order; the rest explain them."""

    moves: list[tuple[str, str]] = field(default_factory=list)  # from, to
    removals: list[str] = field(default_factory=list)  # the deepest first
    writes: dict[str, Node] = field(default_factory=dict)  # parents first
    touches: dict[str, Node] = field(default_factory=dict)  # the content is right, but the attributes are not
    git: list[GitPlan] = field(default_factory=list)

    # With `--to`: for each write that has no copy, the path that the original was moved to, and can be read from.
    sources: dict[str, str] = field(default_factory=dict)
    # For each path that is removed or replaced: its name before the moves, and what is there now.
    present: dict[str, str] = field(default_factory=dict)
    found: dict[str, Node] = field(default_factory=dict)
    replaced: set[str] = field(default_factory=set)  # the written paths that have another content now
    merged: dict[str, RestoreTarget] = field(default_factory=dict)  # text files that keep their later edits
    left_alone: dict[str, str] = field(default_factory=dict)  # path -> why
    missing: dict[str, str] = field(default_factory=dict)  # path -> why it cannot come back
    caches: list[str] = field(default_factory=list)  # folders that tools make again, of which nothing was kept
    next_moves: list[tuple[str, str]] = field(default_factory=list)  # that a second plan makes, once there is room
    # By group, the offers that would change something if they were taken.
    offers: dict[str, OptionalChange] = field(default_factory=dict)
    targets: dict[str, RestoreTarget] = field(default_factory=dict)  # every path's target, if all offers were taken
    logs: list[str] = field(default_factory=list)  # log files that only grew, and stay as they are
    gone: list[str] = field(default_factory=list)  # files that the entries made, and that were moved or deleted since
    stay_deleted: list[str] = field(default_factory=list)  # left out by `--only`; a removed file may hold their content
    git_folders: set[str] = field(default_factory=set)
    can_force: bool = False  # `--force` would take some of what is left alone
    is_in_use: bool = False  # a running program has a file in `left_alone` open, so `--force` is poor advice
    # The plan makes a folder readable again or brings back a repository, so a second plan may find more to do.
    reveals_more: bool = False

    def __bool__(self) -> bool:
        return any((self.moves, self.removals, self.writes, self.touches, self.git))

    @property
    def falls_short(self) -> bool:
        """Whether something that should go back will not."""
        return bool(self.left_alone or self.missing)

    @property
    def is_worth_showing(self) -> bool:
        """Whether there is something to do, or to say."""
        return bool(self or self.falls_short or self.caches or self.not_taken)

    @property
    def not_taken(self) -> list[str]:
        """The offers that are left as they are. A folder is not listed beside what is in it."""
        groups = [group for group, offer in self.offers.items() if not offer.is_taken]
        holders = {folder for group in groups for folder in with_parents(os.path.dirname(group))}
        return sorted(group for group in groups if group not in holders)

    def changes(self, path: str) -> bool:
        """Return whether the path is written, removed, or moved back with its folder."""
        return path in self.present or path in self.writes or any(is_within(path, to) for _, to in self.moves)

    def git_folder(self, path: str) -> str:
        """Return the git folder that a path lies in, or an empty string."""
        return git_files.folder_around(path, self.git_folders) if self.git_folders else ""


def make(entries: Sequence[Entry], contents: KeptContents, choices: Choices, settings: Settings) -> Plan:
    """Plan to take back some entries, which are given oldest first."""
    targets = RestoreTargets(entries, choices)
    chosen = select(targets.by_path, choices.only, entries) if choices.only else targets.by_path
    contents.fetch((each.wanted for each in chosen.values() if each.wanted), entries[0].info.moment)
    planner = _Planner(contents, choices, settings, entries, targets)
    return planner.elsewhere(chosen, entries[-1].info.cwd) if choices.to else planner.in_place(chosen)


class _Planner:
    """Builds one plan. Its `_leave_...` methods each take some paths out of those that are due, and say why."""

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
        self._contents = contents
        self._choices = choices
        self._entries = entries
        self._targets = targets
        self._start = entries[0].info.time
        self._end = max(entry.end_time for entry in entries)
        self._exclusions = Exclusions(settings)
        self._largest_copy = min(
            copying_files.checkpoint_cap(settings), max(SMALL, copying_files.spare_space(settings))
        )
        self._disk = Disk(targets.all)
        self._earlier_names = {each.wanted.identity: path for path, each in targets.all.items() if each.wanted}
        self._open_files = OpenFiles()
        self._servers = databases.ServerFolders()
        self._removed: set[str] = set()
        self._git_folders_to_remove: set[str] = set()
        self._staying: set[str] = set()  # the groups that do not go back

    def in_place(self, targets: dict[str, RestoreTarget]) -> Plan:
        """Plan to put things back where they were."""
        plan = self.plan
        self._note_offers()
        plan.moves = plan_moves(targets, self._disk)
        plan.next_moves, plan.caches = settle_unentered_folders(targets, self._disk)
        _keep_needed_folders(targets)
        self._keep_later_edits(targets)
        stashes = _stash_targets(targets)
        git = GitPlanner(targets, self._disk, self._contents, self._entries)
        self._git_folders_to_remove = git.folders_to_remove
        # Files that other programs create are not recorded, so an SQLite journal of any age may belong to their entry.
        start = 0 if any(entry.info.actor == "other" for entry in self._entries) else self._start
        plan.missing |= sqlite_files.settle(targets, self._disk, self._contents, start, self._end) | git.missing
        due = {path: target for path, target in targets.items() if self._is_due(path, target)}
        due_at_first = set(due)
        made = (path for path, each in targets.items() if each.left and each.left.is_file and not each.wanted)
        plan.gone = sorted(path for path in made if not (path in due or targets[path].unit))
        self._staying.update(git.missing)
        self._leave_servers(due, targets)
        self._leave_changed(due, git.refused)
        self._leave_arrivals(due)
        self._leave_missing(due)
        # A path is *stuck* if it cannot go all the way back.
        stuck = (due_at_first - due.keys()) | {path for path, target in targets.items() if target.is_cut_short}
        pushed = {path: target for path, target in stashes.items() if _stashes(target.left) - _stashes(target.wanted)}
        self._leave_holders_of_stuck_content(due, stuck, pushed)
        self._leave_popped_files(due)
        plan.git = [each for each in git.plans if git_files.repository_of(each.folder) not in self._staying]
        self._remove_and_write(due)
        self._note_what_stays_deleted(targets)
        opens_a_folder = any(not entry.closed_folders.isdisjoint(plan.touches) for entry in self._entries)
        restores_a_repository = any(plan.git_folder(path) in git.restored_as_files for path in plan.writes)
        plan.next_moves = [(origin, path) for origin, path in plan.next_moves if path in self._removed]
        plan.reveals_more = opens_a_folder or restores_a_repository or bool(plan.next_moves)
        return plan

    def _note_what_stays_deleted(self, chosen: Collection[str]) -> None:
        """List the deleted files that `--only` leaves out, if the plan removes a file, such as their archive."""
        plan = self.plan
        if self._choices.only and any(plan.found[path].is_file for path in plan.removals):
            files = (path for path, each in plan.targets.items() if each.wanted and each.wanted.is_file)
            plan.stay_deleted = sorted(
                path for path in files if not (path in chosen or plan.git_folder(path) or self._disk.node(path))
            )

    def _remove_and_write(self, due: dict[str, RestoreTarget]) -> None:
        """Plan to remove what must go or is of the wrong type, the deepest first, and then to write, parents first."""
        for path in sorted(due, reverse=True):
            wanted = due[path].wanted
            now = self._disk.node(path)
            if now is None or (wanted and wanted.file_type == now.file_type):
                continue
            if not self._remove(path, now):
                del due[path]
        for path in sorted(due):
            wanted = due[path].wanted
            if wanted and not (due[path].git_folder in self._git_folders_to_remove or self._goes_with_its_folder(path)):
                self._write(path, wanted)

    def _goes_with_its_folder(self, path: str) -> bool:
        """Return whether a folder above the path is removed for good, so that writing the path would be pointless."""
        folders = with_parents(os.path.dirname(path)) if self._removed else ()
        return any(each in self._removed and each not in self.plan.writes for each in folders)

    def elsewhere(self, targets: dict[str, RestoreTarget], cwd: str) -> Plan:
        """Plan to write the earlier versions into the folder of `--to`."""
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
            now = self._disk.node(destination)
            source = node_at(moved.get(wanted.identity, ""))
            if wanted.is_file and wanted.gap and source and source.identity == wanted.identity:
                self.plan.sources[destination] = moved[wanted.identity]
            elif problem := self._contents.problem(wanted):
                self._note_missing(path, wanted, problem)
                continue
            is_free = now is None or self._disk.holds(destination, wanted)
            if is_free or (self._choices.force and now and now.is_file and wanted.is_file):
                self._write(destination, wanted)
            else:
                self._leave(destination, tr("something else is there"), can_force=True)
        return self.plan

    def _leave(self, path: str, reason: str, can_force: bool) -> None:
        self.plan.left_alone.setdefault(path, reason)
        if can_force and not self._choices.force:
            self.plan.can_force = True

    def _note_offers(self) -> None:
        """List the offers that would change something if they were taken."""
        offers = self._targets.offers
        due = set()
        for path, target in self._targets.all.items():
            group = group_of(path, target)
            if group not in offers or group in due or is_same(target.wanted, target.left):
                continue
            if (
                target.git_folder
                or offers[group].is_taken
                or not self._disk.holds(path, target.wanted)
                or _has_other_attributes(self._disk.node(path), target.wanted)
            ):
                due.add(group)
        self.plan.offers = {group: offer for group, offer in offers.items() if group in due}
        for group in self._targets.held_back & due:
            self._leave(group, tr("it was changed again, maybe by you"), can_force=True)

    def _keep_later_edits(self, targets: dict[str, RestoreTarget]) -> None:
        """Change the targets of text files that were edited after an agent, so that only the agent's edits go."""
        if self._choices.force or not self._contents.store.is_writable:
            return
        by_agents = {path for entry in self._entries if entry.info.actor == "agent" for path in entry.changes}
        for path in by_agents & targets.keys():
            target = targets[path]
            now = self._disk.node(path)
            if path in self._choices.merged:  # merging again might take out other lines that look the same
                targets[path] = self._choices.merged[path]
            elif now and target.wanted and target.left and target.is_checked and not target.unit:
                is_unedited = self._disk.holds(path, target.left) or self._disk.holds(path, target.wanted)
                if (is_unedited and not target.is_cut_short) or self._why_unkeepable(path, now):
                    continue
                if merged := three_way.without_edits(target, self._disk.name_now(path), now, self._contents):
                    targets[path] = self.plan.merged[path] = merged

    def _is_due(self, path: str, target: RestoreTarget) -> bool:
        """Return whether a path differs from its target. If it can go only part of the way back, note that too."""
        if target.is_cut_short:
            self._leave(path, tr("somebody else changed it in between, and it goes back only that far"), can_force=True)
        if not self._disk.holds(path, target.wanted):
            return True
        changed_mode = target.wanted is not None and target.left is not None and not is_same(target.wanted, target.left)
        return (changed_mode or not target.is_checked) and _has_other_attributes(self._disk.node(path), target.wanted)

    def _leave_servers(self, due: dict[str, RestoreTarget], targets: dict[str, RestoreTarget]) -> None:
        """Let a database server's folder return whole or not at all, whatever `--force` says."""
        refused = {}  # folder -> why it stays; empty if `plan.missing` already says why
        for folder in {target.unit for target in due.values() if target.has(Trait.DATABASE)}:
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
            is_changing_folder = now and now.is_folder and not self._disk.holds(path, target.wanted)
            folder = self._servers.around(path) or (
                path if is_changing_folder and databases.is_server_folder(path) else ""
            )
            if folder and not target.has(Trait.DATABASE):
                refused[folder] = explanations.gap_in_words("database")
        if not refused:
            return
        for path in list(due):
            if any(folder in refused for folder in with_parents(path)):
                del due[path]
        for folder, reason in refused.items():
            if reason:
                self._leave(folder, reason, can_force=False)

    def _is_as_left(self, path: str, targets: dict[str, RestoreTarget]) -> bool:
        """Return whether a file in a server's folder has not been used since the entries."""
        now = self._disk.node(path)
        target = targets.get(path)
        if now is None:
            return True
        if self._open_files.is_being_written(path):
            return False
        if target:
            return self._disk.holds(path, target.left) or self._disk.holds(path, target.wanted)
        return now.modified <= self._end + TICK_NS

    def _leave_changed(self, due: dict[str, RestoreTarget], refused: Mapping[str, str]) -> None:
        """Leave alone each group with a file that has changed since, is in use, or could not be copied for a redo.

        `--force` overrides the first two reasons and the repositories in `refused`. A database in use always stays.
        """
        groups = dict(refused)
        unkeepable = {}
        in_use = {}
        for path, target in due.items():
            now = self._disk.node(path)
            group = group_of(path, target)
            if now is None and self._is_only_edited(path, target):
                is_there = self._disk.node(group) is not None  # a database whose journal has gone
                reason = tr("it has changed since") if is_there else tr("it has been moved or deleted since")
                groups.setdefault(group, reason)
            if now is None or self._disk.holds(path, target.wanted):
                continue
            if now.is_file and (gap := self._why_unkeepable(path, now)):
                unkeepable[group] = explanations.redo_would_fail(gap)
            elif now.is_file and self._open_files.is_being_written(self._disk.name_now(path)):
                in_use[group] = tr("a running program has it open; stop that first")
            elif target.is_checked and not self._disk.holds(path, target.left):
                groups.setdefault(
                    group, repository_changed_reason() if target.git_folder else tr("it has changed since")
                )
        if self._choices.force:
            groups = {}
            # SQLite would go on with the files that it has open, and then write them over the restored ones.
            in_use = {group: reason for group, reason in in_use.items() if databases.is_sqlite(group)}
        elif groups or in_use:
            self.plan.can_force = True
        self.plan.is_in_use = bool(in_use)
        groups |= in_use | unkeepable
        work_trees = [] if self._choices.force else self._work_trees_that_stay(due, groups)
        self._staying.update(groups)
        self._drop_staying(due)
        for path, target in list(due.items()):
            if target.wanted is None and any(is_within(path, top) for top in work_trees):
                del due[path]
        self.plan.left_alone |= groups

    def _leave_arrivals(self, due: dict[str, RestoreTarget]) -> None:
        """Leave alone each file that an entry seems to have moved here from a place which undo did not see."""
        if self._choices.force:
            return
        known = {before.inode for entry in self._entries for before, _ in entry.changes.values() if before}
        for entry in self._entries:
            for path in entry.changes.keys() & due.keys():
                after = entry.changes[path][1]
                is_unexplained = after and after.is_file and after.inode not in known and not due[path].unit
                if is_unexplained and file_times.is_older_than(self._disk.name_now(path), entry):
                    self._staying.add(group_of(path, due[path]))
                    self._leave(path, tr("it is older than the command, and may have been moved here"), can_force=True)
        self._drop_staying(due)

    def _is_only_edited(self, path: str, target: RestoreTarget) -> bool:
        """Return whether the entries edited a file, and neither deleted it nor renamed another onto it.

        If such a file is missing, somebody else took it away, and it stays away. With `--only` the person is asking
        for that very file, so it returns.
        """
        before, after = target.wanted, target.left
        if not (before and after and before.is_file and after.is_file) or target.unit or self._choices.only:
            return False
        return self._earlier_names.get(after.identity, path) == path

    def _why_unkeepable(self, path: str, now: Node) -> Gap | None:
        """Return why the present file could not be copied before it is replaced."""
        if self._exclusions.is_excluded(path):
            return "excluded"
        return "too large" if now.size > self._largest_copy else None

    def _drop_staying(self, due: dict[str, RestoreTarget]) -> None:
        """Take the paths of the groups that do not go back out of `due`."""
        if not self._staying:
            return
        for path, target in list(due.items()):
            if path in self._staying or group_of(path, target) in self._staying:
                del due[path]

    def _work_trees_that_stay(self, due: dict[str, RestoreTarget], groups: dict[str, str]) -> list[str]:
        """Return the new work trees that must stay, and add their repositories to `groups`.

        A work tree is removed together with its repository, or its record in one, or neither is.
        """
        tops = {}
        for folder in self._git_folders_to_remove:
            above = os.path.dirname(folder)
            is_clone = folder.endswith("/.git") and above in due and due[above].wanted is None
            if top := above if is_clone else git_files.linked_work_tree(folder):
                tops[top] = git_files.repository_of(folder)
        for top, repository in tops.items():
            nodes = snapshots.look(
                {top: PathAction.WRITES_BELOW | PathAction.WATCHED_BELOW}, self._exclusions, unlimited()
            )
            later = (path for path, node in nodes.items() if path not in due and node.gap != "rebuildable")
            if any(not self.plan.git_folder(path) for path in later) or any(is_within(path, top) for path in groups):
                groups.setdefault(
                    repository, tr("its work tree {folder} has been worked in since", folder=os.path.basename(top))
                )
                self.plan.can_force = True
        return [top for top, repository in tops.items() if repository in groups]

    def _leave_missing(self, due: dict[str, RestoreTarget]) -> None:
        """Leave out what has no copy to come back from."""
        for path, wanted in [(path, target.wanted) for path, target in due.items() if target.wanted]:
            if not self._disk.holds(path, wanted) and (problem := self._contents.problem(wanted)):
                self._note_missing(path, wanted, problem)
                target = due.pop(path)
                if not target.unit and not path.endswith(databases.WAL_INDEX):
                    self._staying.add(databases.main_file(path))  # no journal returns without its database
        self._drop_staying(due)

    def _leave_holders_of_stuck_content(
        self, due: dict[str, RestoreTarget], stuck: Collection[str], stashes: Mapping[str, RestoreTarget]
    ) -> None:
        """Leave alone what may hold the content of a file that does not go back: its new name, archive or stash."""
        switched_off = self._choices.switched.intersection(self.plan.not_taken)
        left_out = {
            path
            for path, target in self._targets.all.items()
            if switched_off and group_of(path, target) in switched_off
        }
        if not (stuck or left_out):
            self._drop_staying(due)
            return
        path_by_key = {
            key: path
            for path, target in due.items()
            if target.left and target.left.is_file
            for key in _recognition_keys(target.left)
        }
        holders: dict[str, str] = {}  # a path that must stay -> the file whose content it may hold
        for entry in self._entries:
            unplaced = []  # files whose content is in no file that the plan would change
            for path in sorted(entry.changes.keys() & {*stuck, *left_out}):
                before, _ = entry.changes[path]
                if not (before and before.is_file and before.size) or before.git or self.plan.git_folder(path):
                    continue
                moved_to = next(filter(None, map(path_by_key.get, _recognition_keys(before))), "")
                if moved_to and moved_to != path:
                    holders[moved_to] = path
                elif not moved_to:
                    unplaced.append(path)
            if unplaced:
                new_stashes = entry.changes.keys() & stashes.keys()
                holders |= {git_files.repository_of(stashes[path].unit): unplaced[0] for path in new_stashes}
            deleted = [path for path in unplaced if entry.changes[path][1] is None]
            for new_file in _new_files(entry, due) if deleted else ():
                # If the person has picked this file for removal, only a file that cannot go back keeps it.
                is_picked = new_file in self._choices.switched
                if origin := next((path for path in deleted if path in stuck or not is_picked), ""):
                    holders[new_file] = origin
        self._leave_holders(due, holders)

    def _leave_popped_files(self, due: dict[str, RestoreTarget]) -> None:
        """Leave alone the files of an entry that dropped a stash which does not return. They may be what it held."""
        staying = {*self._staying, *self.plan.not_taken}
        for stash, target in _stash_targets(self._targets.all).items():
            if group_of(stash, target) in staying and _stashes(target.wanted) - _stashes(target.left):
                changed = (path for entry in self._entries if stash in entry.changes for path in entry.changes)
                self._leave_holders(due, {path: stash for path in changed if path in due and not due[path].unit})

    def _leave_holders(self, due: dict[str, RestoreTarget], holders: Mapping[str, str]) -> None:
        """Leave alone each key of `holders`, since it may have the content of its value."""
        for path, origin in holders.items():
            group = group_of(path, due[path]) if path in due else path
            self._staying.add(group)
            self._leave(group, _holder_reason(origin), can_force=False)
        self._drop_staying(due)

    def _note_missing(self, path: str, wanted: Node, problem: str) -> None:
        if wanted.gap == "rebuildable":
            self.plan.caches.append(path)
        else:
            self.plan.missing[path] = problem

    def _remove(self, path: str, now: Node) -> bool:
        """Plan to remove a path. Return False if it must stay."""
        if now.is_folder and not self._can_be_emptied(path):
            explained = (*self.plan.left_alone, *self.plan.missing)
            if not any(is_within(each, path) for each in explained):
                self._leave(path, tr("it holds files that came later"), can_force=True)
            return False
        self.plan.removals.append(path)
        self._note_present(path, now)
        self._removed.add(path)
        return True

    def _note_present(self, path: str, now: Node) -> None:
        self.plan.present[path] = self._disk.name_now(path)
        self.plan.found[path] = now

    def _can_be_emptied(self, folder: str) -> bool:
        """Return whether a folder will hold nothing of value once the planned removals are done.

        With `--force`, what came later is planned for removal by name, so that it is shown and copied first.
        """
        if any(is_within(path, folder) for path in self.plan.left_alone):
            return False
        if folder in self._git_folders_to_remove:
            return True
        name = self._disk.name_now(folder)
        is_cache = self._exclusions.why_not_entered(name) == "rebuildable"
        lost = [each for each in self.plan.caches if os.path.basename(each) == os.path.basename(folder)]
        # After `cp -r a b && rm -r a`, the one in b is all that is left of it.
        if is_cache and lost and not is_mere_cache(folder) and not self._choices.force:
            self._leave(folder, _holder_reason(lost[0]), can_force=True)
            return False
        try:
            names = file_times.written_by_others(name, self._entries) if is_cache else os.listdir(name)
        except OSError:
            return self._choices.force
        paths = (f"{folder}/{each}" for each in names if not self._is_by_product(f"{name}/{each}"))
        for path in paths:
            if path in self._removed or not self._disk.name_now(path):
                continue
            later = self._disk.node(path)
            if not (self._choices.force and later):
                return False
            if later.is_file and (gap := self._why_unkeepable(path, later)):
                self._leave(path, explanations.redo_would_fail(gap), can_force=False)
                return False
            if not self._remove(path, later):
                return False
        return True

    def _is_by_product(self, path: str) -> bool:
        """Return whether a tool made this path for itself, so that it is no reason to keep its folder."""
        git_folder = self.plan.git_folder(path)
        if git_folder in self._git_folders_to_remove and git_files.part_at(path, git_folder) != GitPart.FILE:
            return True
        return (self._exclusions.is_ignored(path) and not os.path.isdir(path)) or path.endswith("/__pycache__")

    def _can_write_in(self, folder: str) -> bool:
        """Return whether a path can be written in this folder. It may have become a link or a file."""
        now = None if folder in self._removed else self._disk.node(folder)
        return folder in self.plan.writes or (now.is_folder if now else self._can_write_in(os.path.dirname(folder)))

    def _write(self, path: str, wanted: Node) -> None:
        """Plan to write a node, or only to set its attributes if the content is right."""
        folder = os.path.dirname(path)
        now = None if path in self._removed else self._disk.node(path)
        if not self._can_write_in(folder):
            self.plan.missing[path] = tr("{folder} is no longer a folder; use --to", folder=folder)
        elif now and self._disk.holds(path, wanted):
            if _has_other_attributes(now, wanted):
                self.plan.touches[path] = wanted
        else:
            self.plan.writes[path] = wanted
            if now:
                self._note_present(path, now)
            # A file in `replaced` gets a new time. One below an unreadable folder must keep its old time, which is all
            # that will tell it from later work.
            if (now or os.path.isfile(path)) and not self._will_be_unreadable(folder):
                self.plan.replaced.add(path)

    def _will_be_unreadable(self, folder: str) -> bool:
        """Return whether the plan takes the read permission from this folder or one above it, as a redo may."""
        nodes = (self.plan.touches.get(each) for each in with_parents(folder))
        return any(node and not node.mode & stat.S_IRUSR for node in nodes)


def _keep_needed_folders(targets: dict[str, RestoreTarget]) -> None:
    """Do not remove a folder that existed only between two entries, if a file is to be restored into it."""
    passing = {path for path, each in targets.items() if not (each.wanted or each.left or each.unit)}
    for path in [path for path, each in targets.items() if passing and each.wanted]:
        for folder in passing.intersection(with_parents(os.path.dirname(path))):
            targets.pop(folder, None)


def _holder_reason(origin: str) -> str:
    return tr("it may hold what was in {name}, which does not go back", name=os.path.basename(origin))


def _new_files(entry: Entry, due: Mapping[str, RestoreTarget]) -> list[str]:
    """Return the plain files that an entry made and the plan would remove. Any of them may be an archive."""
    return [
        path
        for path, (before, after) in entry.changes.items()
        if path in due and after and after.is_file and not (before or due[path].unit)
    ]


def _stash_targets(targets: Mapping[str, RestoreTarget]) -> dict[str, RestoreTarget]:
    return {path: target for path, target in targets.items() if git_files.ref_name(path) == state.STASH}


def _stashes(node: Node | None) -> set[str]:
    return set(state.split_stashes(node.content if node else ""))


def _has_other_attributes(now: Node | None, wanted: Node | None) -> bool:
    return bool(now and wanted and not has_same_attributes(now, wanted))


def _recognition_keys(node: Node) -> list[object]:
    """Return what a file can be recognised by under another name."""
    return [node.identity, *filter(None, [node.content])]
