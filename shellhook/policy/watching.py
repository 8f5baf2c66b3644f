"""Holds an agent's call to what the checkpoints can see, and to what they have seen."""

from __future__ import annotations

from typing import Any

from shellhook.core.errors import UserError
from shellhook.core.model import FILE_CHANGES, Line, Settings
from shellhook.core.paths import is_within
from shellhook.core.verdict import WatchedControls
from shellhook.lifecycle.enforce.facts import Breach, LifecycleFacts
from shellhook.lifecycle.project import controls, globs, hotfix, layout, state, steps, suites
from shellhook.lifecycle.project.layout import Project
from shellhook.policy import holds
from shellhook.system import spellings
from shellhook.undo import store, workspace
from shellhook.undo.facts import Began


def applied(standing: LifecycleFacts, line: Line) -> LifecycleFacts:
    """For a call that may write. Adds the holds, and drops the breaches that a checkpoint will answer for."""
    request = line.request
    written = (effect.target for effect in line.effects if effect.kind in FILE_CHANGES and not effect.host)
    places = [request.project, request.cwd, *(call.cwd for call in line.calls if not call.host), *written]
    held = [Breach("held", hold.shown, None, standing.home) for hold in holds.around(places)]
    covered = [project for project in standing.watched if _is_covered(project, line.settings)]
    excused = [breach for breach in standing.breaches if breach.kind == "unwatched" and breach.project in covered]
    breaches = [breach for breach in standing.breaches if breach not in excused]
    changes = {project.root: project.change for project in covered}
    watch = WatchedControls(changes, {project.root: _steering_paths(project) for project in covered}, bool(excused))
    return LifecycleFacts([*held, *breaches], standing.home, watch=watch if covered else None)


def begin(watch: WatchedControls, began: Began | None) -> None:
    """Call once the checkpoint is taken. Raises UserError if the call leans on one that is not whole."""
    if watch.is_required and (began is None or began.is_hurried):
        raise UserError(
            "the gate cannot read this program, and the checkpoint that would show what it changes is not complete."
            " Repeat the call: the checkpoint goes on where it stopped."
        )
    if began:
        for root, change in watch.changes.items():
            holds.watch(root, change, began.id, began.author, _scope_before_merge(root))


def _scope_before_merge(root: str) -> dict[str, Any] | None:
    """Return what the call may change, as `overreach` reads it. None once all project files are open."""
    project = state.read(root)
    if project.step in layout.MERGED_STEPS:
        return None
    outputs = map(globs.escape, (*suites.RESULTS.values(), *suites.outputs(project)))
    return {"step": vars(steps.WriteScope.of(project)), "also": [*hotfix.active(root), *outputs]}


def _steering_paths(project: Project) -> list[str]:
    return [
        spellings.real_path(project.path(name)) for name in (*controls.FILES, project.folder) if name[:5] != ".git/"
    ]


def _is_covered(project: Project, settings: Settings) -> bool:
    if not (settings["undo.enabled"] and store.is_usable()):
        return False
    walked, rules = workspace.find(project.root, settings, project.root), workspace.Exclusions(settings)
    paths = [*_steering_paths(project), spellings.real_path(project.path(layout.CHANGES + "/archive"))]
    return walked.is_project and all(
        is_within(path, walked.root) and not (rules.is_excluded(path) or rules.gap_above(path, walked.root))
        for path in paths
    )
