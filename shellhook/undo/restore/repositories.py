"""Decides how git folders go back, and takes their state back through git.

While git can read a folder, its refs, stashes and index are set by git's own commands, and no object is removed. Only
a folder that git cannot read, because it is gone or broken, returns as files.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from shellhook.core.deadline import unlimited
from shellhook.core.i18n import tr
from shellhook.git import blobs, state
from shellhook.git.repository import SUBMODULE
from shellhook.git.running import GitError
from shellhook.undo import git_files
from shellhook.undo.contents import KeptContents
from shellhook.undo.git_files import GitPart
from shellhook.undo.journal_records import UNDO, Trait
from shellhook.undo.node import Node, has_same_content
from shellhook.undo.restore.moves import Disk
from shellhook.undo.restore.targets import RestoreTarget
from shellhook.undo.store.journal import Journal
from shellhook.undo.timeline import Entry

# Git writes these as a side effect of its commands, so a new one need not be taken back.
_BY_PRODUCTS = (GitPart.OBJECT, GitPart.OBJECT_INFO, GitPart.REFLOG, GitPart.TEMPORARY)


@dataclass
class GitPlan:
    """What git is to do in one git folder."""

    folder: str
    refs: dict[str, tuple[str, str]] = field(default_factory=dict)  # the present and the wanted value; "" for none
    unstage: state.Index = field(default_factory=dict)
    stage: state.Index = field(default_factory=dict)
    reflogs: dict[str, Node] = field(default_factory=dict)  # by path, the reflogs that were deleted or shortened

    @property
    def changes_state(self) -> bool:
        return bool(self.refs or self.unstage or self.stage)


def repository_changed_reason() -> str:
    return tr("it has changed since, and --force would also drop later commits and staging")


class GitPlanner:
    """Plans the git folders among some targets, as soon as it is made.

    It changes `targets` in place: what git manages is taken out, and what is left goes back like any other file.
    """

    def __init__(
        self, targets: dict[str, RestoreTarget], disk: Disk, contents: KeptContents, entries: Sequence[Entry]
    ) -> None:
        self._targets = targets
        self._disk = disk
        self._contents = contents
        self._start = entries[0].info.moment
        self._last_batch = max((step.change.batch for entry in entries for step in entry.steps), default=0)
        self._is_redo = all(entry.info.source == UNDO for entry in entries)
        self.plans: list[GitPlan] = []
        self.refused: dict[str, str] = {}  # repository -> why it stays as it is, unless forced
        self.missing: dict[str, str] = {}  # repository -> why it cannot go back
        self.folders_to_remove: set[str] = set()  # the git folders that the entries made
        self.restored_as_files: set[str] = set()  # the git folders that git cannot read now
        by_folder: dict[str, dict[str, RestoreTarget]] = {}
        for path, target in targets.items():
            if target.git_folder:
                by_folder.setdefault(target.git_folder, {})[path] = target
        for folder, own in by_folder.items():
            self._plan_folder(folder, own)
        for plan in self.plans:
            self._refuse_dangling_heads(plan)

    def _refuse(self, folder: str, reason: str = "") -> None:
        self.refused.setdefault(git_files.repository_of(folder), reason or repository_changed_reason())

    def _plan_folder(self, folder: str, own: dict[str, RestoreTarget]) -> None:
        """Choose how one git folder goes back: removed whole, through git, or as files."""
        refs = {
            git_files.ref_name(path): self._targets.pop(path)
            for path in own
            if git_files.part_at(path, folder) == GitPart.REF
        }
        files = {path: target for path, target in own.items() if path in self._targets}
        presence = refs.pop("", None)  # see the presence node in `git_files`
        on_disk = self._disk.node(folder)
        refs_now = {}  # stays empty if git cannot read the folder
        if on_disk and on_disk.is_folder:
            refs_now = git_files.read_refs(self._disk.name_now(folder), unlimited())
        is_imported = any(target.has(Trait.IMPORTED) for target in own.values())
        folder_target = self._targets.get(folder)
        is_new = folder_target is not None and folder_target.wanted is None
        was_unreadable = presence is not None and presence.wanted is None
        if is_new and on_disk:
            self._remove_whole(folder, files, refs, {} if is_imported else refs_now)
        elif is_new:
            for path in files:
                del self._targets[path]
        elif refs_now and not is_imported and not was_unreadable:
            self._through_git(folder, files, refs, refs_now)
        elif on_disk or folder_target or not any(target.wanted for target in own.values()):
            self._as_files(folder, files, is_readable=bool(refs_now))
        else:
            self.missing[git_files.repository_of(folder)] = tr("the repository is gone")

    def _remove_whole(
        self, folder: str, files: dict[str, RestoreTarget], refs: dict[str, RestoreTarget], now: dict[str, str]
    ) -> None:
        """Plan to remove a git folder that the entries made, unless something has been done in it since."""
        self.folders_to_remove.add(folder)
        managed = {*_BY_PRODUCTS, GitPart.INDEX}
        if now:
            managed.add(GitPart.REF_STORAGE)
        for name in (name for name in now if name and not name.startswith("refs/remotes/")):
            if name not in refs or now[name] != _ref_value(refs[name].left):
                self._refuse(folder)
        index = files.get(folder + "/index", RestoreTarget(None, None))
        if now and self._index_now(folder) != self._contents.staged(self._disk.name_now(folder), index.left):
            self._refuse(folder)
        found = (f"{top}/{name}" for top, _, names in os.walk(folder) for name in names)
        if any(
            path not in self._targets
            and git_files.part_at(path, folder) not in managed
            and not _is_in_submodule(path, folder)
            for path in found
        ):
            self._refuse(folder, tr("it has changed since"))
        work_tree = git_files.linked_work_tree(folder)
        if work_tree and work_tree + "/.git" not in self._targets:
            self._refuse(folder, tr("a work tree needs it; use `git worktree remove`"))
        for path in (path for path in files if git_files.part_at(path, folder) in managed):
            del self._targets[path]

    def _as_files(self, folder: str, files: dict[str, RestoreTarget], is_readable: bool) -> None:
        """Plan a git folder's return as plain files. Half of one is useless, so it returns whole or not at all."""
        for path, target in files.items():
            part = git_files.part_at(path, folder)
            is_spare = part in _BY_PRODUCTS and not self._is_needed(path, target)
            if is_spare or path.endswith(".lock") or (part == GitPart.OBJECT_INFO and is_readable):
                del self._targets[path]
            elif part in (GitPart.OBJECT, GitPart.REF_STORAGE):
                self._check_essential(folder, path, target, is_live_ref=is_readable and part == GitPart.REF_STORAGE)
            elif part == GitPart.INDEX and is_readable:
                staged = self._index_now(folder)
                if staged == self._contents.staged(folder, target.wanted):
                    del self._targets[path]
                elif staged == self._contents.staged(folder, target.left):
                    target.left = self._disk.node(path)
        returning_parts = {git_files.part_at(path, folder) for path, target in files.items() if target.wanted}
        if not is_readable:
            self.restored_as_files.add(folder)
        elif returning_parts & {GitPart.REF_STORAGE, GitPart.INDEX}:
            self._bring_back_objects(folder)

    def _is_needed(self, path: str, target: RestoreTarget) -> bool:
        """Return whether one of git's by-products has to go back: it is gone, shortened, or has another mode."""
        now = self._disk.node(path)
        if target.wanted is None:
            return False
        if now is None:
            return True
        is_cut = now.size < target.wanted.size and self._disk.holds(path, target.left)
        return is_cut or has_same_content(target.wanted, target.left)

    def _check_essential(self, folder: str, path: str, target: RestoreTarget, is_live_ref: bool) -> None:
        """Keep the whole repository as it is if one of its objects or ref files cannot go back."""
        if target.wanted is None or self._disk.holds(path, target.wanted):
            return
        if problem := self._contents.problem(target.wanted):
            self.missing[git_files.repository_of(folder)] = problem
        elif is_live_ref and not self._disk.holds(path, target.left):
            self._refuse(folder)
            if "/reftable/" in path:  # an old list of tables beside newer ones is no repository
                self.missing[git_files.repository_of(folder)] = tr("it has changed since")

    def _through_git(
        self, folder: str, files: dict[str, RestoreTarget], refs: dict[str, RestoreTarget], now: dict[str, str]
    ) -> None:
        """Plan to set the refs and the index of a readable repository by git's own commands."""
        plan = GitPlan(folder)
        for name, target in refs.items():
            self._plan_ref(plan, name, target, now.get(name, ""))
        self._refuse_if_switched_away(plan, now.get("HEAD", ""))
        index = files.get(folder + "/index")
        if index and self._index_now(folder) is None:
            del files[folder + "/index"]  # git cannot read it, so it returns as a file
        elif index and not has_same_content(index.wanted, index.left):
            self._plan_index(plan, index)
        remaining = {*now, *plan.refs} - {name for name, (_, new) in plan.refs.items() if not new}
        lost = self._plan_files(plan, files, remaining)
        name_now = self._disk.name_now(folder)
        packed = blobs.present_ids(name_now, filter(None, map(_loose_id, lost)), unlimited()) if lost else set()
        self._targets |= {path: target for path, target in lost.items() if _loose_id(path) not in packed}
        lacks_objects = not _has_objects_for(plan, name_now)
        has_kept_objects = (lacks_objects or plan.reflogs) and self._bring_back_objects(folder)
        if lacks_objects and not has_kept_objects:
            self.missing[git_files.repository_of(folder)] = tr("git no longer has it")
        if plan.changes_state or plan.reflogs:
            self.plans.append(plan)

    def _plan_files(self, plan: GitPlan, files: dict[str, RestoreTarget], refs: set[str]) -> dict[str, RestoreTarget]:
        """Take the files that git manages out of the targets, and return the deleted object files among them.

        The deleted or shortened reflogs of `refs`, the refs that will exist afterwards, are added to the plan.
        """
        has_new_pack = any(path.endswith(".pack") and each.left and not each.wanted for path, each in files.items())
        lost = {}
        for path, target in files.items():
            part = git_files.part_at(path, plan.folder)
            wanted = target.wanted
            there = self._disk.node(path)
            if part == GitPart.FILE or (
                there and has_same_content(wanted, target.left) and self._disk.holds(path, wanted)
            ):
                continue  # a plain file, or one of which only the mode was changed
            del self._targets[path]
            if not (wanted and wanted.is_file) or self._contents.problem(wanted):
                continue
            if part == GitPart.REFLOG and path.removeprefix(plan.folder + "/logs/") in refs:
                if not there or (there.size < wanted.size and self._disk.holds(path, target.left)):
                    plan.reflogs[path] = wanted
            elif not there and part == GitPart.OBJECT and not (has_new_pack and "/objects/pack/" in path):
                lost[path] = target
            elif not there and part == GitPart.TEMPORARY and plan.changes_state and not path.endswith(".lock"):
                self._targets[path] = target
        return lost

    def _plan_ref(self, plan: GitPlan, name: str, target: RestoreTarget, now: str) -> None:
        """Plan to set one ref back, and refuse the repository if somebody else has moved that ref."""
        wanted = _ref_value(target.wanted)
        left = _ref_value(target.left)
        if name == state.STASH:
            wanted = _stashes_to_set(wanted, left, now)
            for before, after in target.earlier:  # beyond somebody else's stash
                wanted = _stashes_to_set(_ref_value(before), _ref_value(after), wanted)
        elif name.startswith("refs/remotes/") and (now or left) and not self._is_redo:
            return  # it says what the remote has, which undo does not change
        elif target.is_cut_short or (now != wanted and now not in map(_ref_value, [target.left, *target.passed])):
            self._refuse(plan.folder)
        if now != wanted:
            plan.refs[name] = (now, wanted)

    def _refuse_if_switched_away(self, plan: GitPlan, head: str) -> None:
        """Refuse to drop commits from a branch that has been left since. The work tree lacks their content."""
        changes = Journal(self._contents.store).changes_at(git_files.ref_path(plan.folder, "HEAD"))
        switch = next((change for change in changes if change.batch > self._last_batch), None)
        earlier_head = _ref_value(switch.before) if switch else head
        branch = earlier_head.removeprefix(state.SYMBOLIC)
        now, wanted = plan.refs.get(branch, ("", ""))
        if earlier_head != head and now and state.subjects_between(plan.folder, wanted or "HEAD", now):
            name = branch.removeprefix("refs/heads/")
            reason = tr("its commits on {name} may hold your work; switch back to it first", name=name)
            self._refuse(plan.folder, reason)

    def _index_now(self, folder: str) -> state.Index | None:
        """Return what is staged now, or None if git cannot read the index."""
        try:
            return state.read_index(self._disk.name_now(folder))
        except GitError:
            return None

    def _plan_index(self, plan: GitPlan, target: RestoreTarget) -> None:
        """Plan to stage again only the paths whose staging the entries changed."""
        folder = self._disk.name_now(plan.folder)
        wanted = self._contents.staged(folder, target.wanted)
        now = self._index_now(plan.folder)
        left = self._contents.staged(folder, target.left)
        if wanted is None or now is None:
            self.missing[git_files.repository_of(plan.folder)] = tr("what was staged is no longer kept")
            return
        known = now if left is None else left
        # From the newest version of the index to the oldest. The entries and other people take turns in between.
        between = [self._contents.staged(folder, node) for pair in target.interludes for node in reversed(pair)]
        versions = [known, *(each or {} for each in between), wanted]
        changed = [_differing(newer, older) for newer, older in pairwise(versions)]
        by_others = set().union(*changed[1::2])
        for name in set().union(*changed[::2]):
            if wanted.get(name) in (known.get(name), now.get(name)):
                continue
            if left is None or name in by_others or now.get(name) not in (left.get(name), None):
                self._refuse(plan.folder)
            if name in now:
                plan.unstage[name] = now[name]
            if name in wanted:
                plan.stage[name] = wanted[name]

    def _bring_back_objects(self, folder: str) -> bool:
        """Add targets for the objects that were pruned since the entries began. Return whether there are any."""
        pruned = self._contents.pruned_objects(folder, self._start)
        self._targets |= {path: RestoreTarget(node, None, folder) for path, node in pruned.items()}
        return bool(pruned)

    def _refuse_dangling_heads(self, plan: GitPlan) -> None:
        """Refuse a plan that would leave a work tree on a missing branch, unless the repository has no branch yet."""
        common = git_files.repository_of(plan.folder)
        if not any(name == "HEAD" or not new for name, (_, new) in plan.refs.items()):
            return
        planned = {each.folder: {name: new for name, (_, new) in each.refs.items()} for each in self.plans}
        folders = [common, *map(str, Path(common, "worktrees").glob("*"))]
        now = {
            folder: git_files.read_refs(folder, unlimited())
            for folder in folders
            if folder not in self.folders_to_remove
        }
        branches = {
            name
            for name, value in (now.get(common, {}) | planned.get(common, {})).items()
            if value and name.startswith("refs/heads/")
        }
        for folder, refs in now.items():
            old = refs.get("HEAD", "")
            new = (refs | planned.get(folder, {})).get("HEAD", "")
            branch = new.removeprefix(state.SYMBOLIC)
            is_left_dangling = (
                branch != new and branch not in branches and (old != new or branch in now.get(common, {}))
            )
            if branches and is_left_dangling:
                self._refuse(
                    plan.folder,
                    tr(
                        "a work tree would be left on the branch {name}, which would not exist",
                        name=branch.removeprefix("refs/heads/"),
                    ),
                )


def _differing(one: state.Index, other: state.Index) -> set[str]:
    return {name for name in one.keys() | other.keys() if one.get(name) != other.get(name)}


def _ref_value(node: Node | None) -> str:
    return node.content if node else ""


def _is_in_submodule(path: str, folder: str) -> bool:
    """Return whether a path is in a submodule's git folder, which gets a plan of its own."""
    return path.startswith(folder + "/modules/")


def _loose_id(path: str) -> str:
    """Return the id of the loose object at a path such as `objects/ab/cdef…`, or "" for any other file."""
    start, rest = path.split("/")[-2:]
    return start + rest if len(start) == 2 else ""


def _stashes_to_set(wanted: str, left: str, now: str) -> str:
    """Return the stashes to set. Those made since stay on top, and those dropped since stay dropped."""
    before, after, present = map(state.split_stashes, (wanted, left, now))
    old = [stash for stash in before if stash in present or stash not in after]
    return "\n".join([*old, *(stash for stash in present if stash not in after and stash not in before)])


def _has_objects_for(plan: GitPlan, folder: str) -> bool:
    """Return whether git has every commit and blob that the plan refers to."""
    commits = state.commits_in(new for _, new in plan.refs.values())
    staged = {entry.blob for entries in plan.stage.values() for entry in entries if entry.mode != SUBMODULE}
    return (not commits or state.has_whole_history(folder, commits)) and (
        not staged or blobs.present_ids(folder, staged, unlimited()) == staged
    )


def carry_out(plan: GitPlan, contents: KeptContents) -> None:
    """Have git carry out a plan. Raises GitError, also if a ref has moved since the plan was made."""
    folder = plan.folder
    refs = dict(plan.refs)
    if not _has_objects_for(plan, folder):
        raise GitError(tr("git no longer has it"))
    if plan.unstage or plan.stage:
        state.set_index(folder, plan.unstage, plan.stage)
    if stashes := refs.pop(state.STASH, None):
        if state.read_refs(folder, unlimited()).get(state.STASH, "") != stashes[0]:
            raise GitError(tr("it has changed since"))
        state.set_stashes(folder, *map(state.split_stashes, stashes))
    state.delete_refs(folder, {name: old for name, (old, new) in refs.items() if not new})
    for path, node in plan.reflogs.items():
        _restore_reflog(path, contents.read(node), folder)
    state.set_refs(folder, {name: values for name, values in refs.items() if values[1]})


def _restore_reflog(path: str, content: bytes, folder: str) -> None:
    """Write a reflog by hand, as git has no command for it. One that names a missing commit would fail `git fsck`."""
    commits = {word.decode() for line in content.splitlines() for word in line.split()[:2] if word.strip(b"0")}
    if state.has_whole_history(folder, commits):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        Path(path + ".lock").write_bytes(content)
        os.replace(path + ".lock", path)
