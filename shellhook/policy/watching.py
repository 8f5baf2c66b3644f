"""Lets an agent run an unknown program in a lifecycle project, provided that undo's checkpoint watches the controls.

`holds.py` deals with what the checkpoint shows afterwards.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from shellhook.core.errors import UserError
from shellhook.core.model import FILE_CHANGES, Line, Settings
from shellhook.core.paths import is_within
from shellhook.core.verdict import WatchedControls
from shellhook.lifecycle.enforce import hotfix
from shellhook.lifecycle.enforce.facts import Breach, LifecycleFacts
from shellhook.lifecycle.project import controls, globs, layout, state, steps, suites
from shellhook.lifecycle.project.layout import Project
from shellhook.policy import holds
from shellhook.system import spellings
from shellhook.undo import store, workspace

if TYPE_CHECKING:
    from shellhook.undo.journal_records import LineInfo


def add_holds_and_watches(facts: LifecycleFacts | None, line: Line) -> LifecycleFacts | None:
    """Add a breach for each hold, and excuse an unknown program in the projects that a checkpoint will watch."""
    request = line.request
    if facts is None or request.actor != "agent" or line.is_read_only or facts.is_hosts_own:
        return facts
    written = (effect.target for effect in line.effects if effect.kind in FILE_CHANGES and not effect.host)
    paths = [request.project, request.cwd, *(call.cwd for call in line.calls if not call.host), *written]
    held = [Breach("held", hold.shown, None, facts.home) for hold in holds.find(paths)]
    covered = [project for project in facts.watched if _is_covered(project, line.settings)]
    excused = [breach for breach in facts.breaches if breach.kind == "unwatched" and breach.project in covered]
    breaches = [breach for breach in facts.breaches if breach not in excused]
    watch = WatchedControls(
        changes={project.root: project.change for project in covered},
        paths={project.root: _control_paths(project) for project in covered},
        is_required=bool(excused),
    )
    return LifecycleFacts([*held, *breaches], facts.home, watch=watch if covered else None)


def begin(watch: WatchedControls, began: LineInfo | None) -> None:
    """Start watching a call once its checkpoint is taken. Raise UserError if it needs one, and that is incomplete."""
    if watch.is_required and (began is None or began.is_hurried):
        raise UserError(
            "the gate cannot read this program, and the checkpoint that would show what it changes is not complete."
            " Repeat the call: the checkpoint goes on where it stopped."
        )
    if began:
        for root, change in watch.changes.items():
            holds.watch(root, change, began.id, began.author, _scope_before_merge(root))


def _scope_before_merge(root: str) -> dict[str, Any] | None:
    """Return what the call may change, in the form that `overreach` reads, or None once all project files are open."""
    project = state.read(root)
    if project.step in layout.MERGED_STEPS:
        return None
    outputs = map(globs.escape, (*suites.RESULTS.values(), *suites.outputs(project)))
    return {"step": vars(steps.WriteScope.for_project(project)), "also": [*hotfix.active(root), *outputs]}


def _control_paths(project: Project) -> list[str]:
    names = (name for name in (*controls.FILES, project.folder) if not name.startswith(".git/"))
    return [spellings.real_path(project.path(name)) for name in names]


def _is_covered(project: Project, settings: Settings) -> bool:
    """Return whether a checkpoint of the project would include all of its control files."""
    if not (settings["undo.enabled"] and store.is_usable()):
        return False
    walked = workspace.find(project.root, settings, project.root)
    exclusions = workspace.Exclusions(settings)
    paths = [*_control_paths(project), spellings.real_path(project.path(layout.CHANGES + "/archive"))]
    return walked.is_project and all(
        is_within(path, walked.root) and not (exclusions.is_excluded(path) or exclusions.gap_above(path, walked.root))
        for path in paths
    )
