"""The scoped shell: holds what a line does, apart from its plain changes to files, to the step."""

from __future__ import annotations

from collections.abc import Iterator

from shellhook.core.kinds import BreachKind
from shellhook.core.model import FILE_CHANGES, Call, Effect, Line
from shellhook.core.paths import is_within
from shellhook.effects import git_work, roles
from shellhook.lifecycle.enforce import commands, git_changes, roots
from shellhook.lifecycle.enforce.facts import Breach
from shellhook.lifecycle.enforce.roots import AllowedRoots
from shellhook.lifecycle.project import controls, layout, steps
from shellhook.system import spellings

_WORK_TREE_FOLDERS = ("worktrees", ".worktrees")


def breaches(line: Line, project: layout.Project) -> Iterator[Breach]:
    """One of the kind `unwatched` counts only where no checkpoint will show what the program did."""
    grounds = AllowedRoots(line, project)
    for effect in line.effects:
        if effect.kind in ("read", "reveal") or (effect.kind in FILE_CHANGES and not effect.host):
            continue
        if fault := _fault(line, project, grounds, effect):
            yield Breach(*fault, effect, project)


def _fault(line: Line, project: layout.Project, grounds: AllowedRoots, effect: Effect) -> tuple[BreachKind, str] | None:
    call, is_merged = effect.call, project.step in layout.MERGED_STEPS
    if call is None:
        return "unproven", effect.target
    if not call.nested and (call.host or not call.cwd or not grounds.holds(spellings.real_path(call.cwd))):
        return "unproven", call.text
    is_plain = effect.kind in ("change", "discard")
    if is_plain and git_work.manages_work_trees(call):
        return _misplaced_work_tree(project, call)
    entry = commands.listed_entry(call, line)
    if entry and is_merged:
        return None
    work = git_work.of(call, line.calls) if is_plain else None
    if not (work or _stays_here(effect, call)):
        return ("unmerged", entry) if entry else ("unproven", call.text)
    if not is_merged and grounds.work_tree(spellings.real_path(call.cwd)) and (not work or any(vars(work).values())):
        return "unmerged", call.text  # the project's checkpoint would not show what changes in another work tree
    changed = _changed_by_git(project, grounds, work, call) if work else None
    if work and not is_merged and changed != "":
        return "unmerged", call.text
    if changed is None:
        return "unwatched", call.text
    return ("git", changed) if changed else None


def _stays_here(effect: Effect, call: Call) -> bool:
    """Whether, for all that is known of it, it changes no more than files."""
    if effect.host or roles.acts_elsewhere(call):
        return False
    is_routine = effect.assembled or (effect.rule is not None and "routine_in_scripts" in effect.rule)
    return effect.kind in ("unknown", "change") or (call.nested and is_routine)


def _changed_by_git(project: layout.Project, grounds: AllowedRoots, work: git_work.GitWork, call: Call) -> str | None:
    """A file that it would change and may not. Empty if there is none, and None if that cannot be told."""
    if not any(vars(work).values()):
        return ""
    cwd = spellings.real_path(call.cwd)
    if grounds.work_tree(cwd):
        return ""  # the lifecycle's files there are copies
    if work.is_open_ended or not (call.known and grounds.top and is_within(cwd, grounds.top)):
        return None
    return git_changes.first_changed(work, cwd, grounds.top, project)


def _misplaced_work_tree(project: layout.Project, call: Call) -> tuple[BreachKind, str] | None:
    """Inside the project, one is new files like any other, but for the folders that are kept for them."""
    folder = git_work.work_tree_made(call)
    name = roots.name_in(project, folder) if folder else None
    if name is None:
        return None
    if controls.is_control(name) or is_within(name.lower(), "logos"):
        return "control", name
    is_usual = any(part in _WORK_TREE_FOLDERS for part in name.split("/")[:-1])
    return None if is_usual or steps.allows(project, name, whole_tree=True) else ("scope", name)
