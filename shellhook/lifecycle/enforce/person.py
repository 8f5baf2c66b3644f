"""Finds where a person's command writes outside the step's scope. Tests, builds and git work are left alone."""

import os

from shellhook.core.i18n import tr
from shellhook.core.model import FILE_CHANGES, Effect, Line
from shellhook.effects.queries import roles
from shellhook.lifecycle.enforce import hotfix, roots, shell
from shellhook.lifecycle.enforce.facts import Breach, ProjectFinder
from shellhook.lifecycle.project import steps
from shellhook.lifecycle.project.layout import BrokenStateError, Project
from shellhook.places import disposable
from shellhook.reach.line import Reach

_MOST_PATHS = 200
_LOCAL_ENDINGS = (".log", ".out", ".tmp", ".pid", "/.coverage", "/.env", "/.env.local")


def breaches(reach: Reach) -> list[Breach]:
    """Return at most one breach, since one reminder is enough."""
    finder = ProjectFinder()
    for effect in reach.line.effects:
        if effect.kind not in FILE_CHANGES or effect.host or effect.assumed or _is_routine_work(reach.line, effect):
            continue
        try:
            if breach := _first_breach(reach, effect, finder):
                return [breach]
        except BrokenStateError:
            return []  # this may be the very command that repairs the project
    return []


def _first_breach(reach: Reach, effect: Effect, finder: ProjectFinder) -> Breach | None:
    for path in _changed_paths(reach, effect, finder)[:_MOST_PATHS]:
        folder = path if effect.bulk and os.path.isdir(path) else os.path.dirname(path)
        for project in finder.containing(folder):
            name = roots.name_in_project(project, path) if project.launched else None
            if name is not None and _is_out_of_scope(reach.line, project, name):
                return Breach("person", _reminder(project, name or "."), effect, project)
    return None


def _changed_paths(reach: Reach, effect: Effect, finder: ProjectFinder) -> list[str]:
    """List the paths that the effect changes, without the folders that a `find` only looks through.

    Once a change is merged all the code is open, so it is enough to look at where the effect starts.
    """
    starts = reach.targets(effect).starts
    if any(project.is_merged for project in finder.containing(*starts[:_MOST_PATHS])):
        return starts
    return [path for path, whole_tree in reach.places(effect) if whole_tree or path not in starts]


def _is_out_of_scope(line: Line, project: Project, name: str) -> bool:
    return not (steps.allows(project, name) or _is_by_product(line, name) or hotfix.opens(project.root, name))


def _is_by_product(line: Line, name: str) -> bool:
    generated = {".git", *disposable.BUILD_FOLDERS, *line.settings["evidence.rebuildable"]}
    return disposable.is_cache(name) or f"/{name}".endswith(_LOCAL_ENDINGS) or not generated.isdisjoint(name.split("/"))


def _is_routine_work(line: Line, effect: Effect) -> bool:
    """Return whether the writer is a script, a build tool or a listed command."""
    if effect.call is None or effect.call.nested:
        return True
    writers = roles.output_producers(effect.call, line.calls)
    return any(roles.is_build_tool(call) or shell.listed_command(call, line) for call in writers)


def _reminder(project: Project, name: str) -> str:
    command = steps.next_command(project)
    if not project.step:
        return tr("{path} with no active change; open one: {command}", path=name, command=command)
    return tr(
        "{path}, outside the scope of step {step}; next: {command}", path=name, step=project.step, command=command
    )
