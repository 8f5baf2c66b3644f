"""Finds where a person's command writes outside the step's scope. Tests, builds and git work are left alone."""

from __future__ import annotations

import os

from shellhook.core.i18n import tr
from shellhook.core.model import FILE_CHANGES, Effect, Line
from shellhook.effects import roles
from shellhook.lifecycle.enforce import commands, roots
from shellhook.lifecycle.enforce.facts import Breach, Projects
from shellhook.lifecycle.project import hotfix, layout, steps
from shellhook.places import disposable
from shellhook.reach.line import Reach

_MOST_PLACES = 200
_LOCAL_ENDINGS = (".log", ".out", ".tmp", ".pid", "/.coverage", "/.env", "/.env.local")


def first_breach(reach: Reach, projects: Projects) -> list[Breach]:
    """At most one, since one reminder is enough."""
    line = reach.line
    for effect in line.effects:
        if effect.kind not in FILE_CHANGES or effect.host or effect.assumed or _is_routine_work(line, effect):
            continue
        try:
            for path in _changed(reach, effect, projects)[:_MOST_PLACES]:
                found = projects.around(path if effect.bulk and os.path.isdir(path) else os.path.dirname(path))
                if found and found[0].launched and (name := _name_out_of_scope(line, found[0], path)):
                    return [Breach("person", _reminder(found[0], name), effect, found[0])]
        except layout.BrokenStateError:
            return []  # this may be the very command that repairs it
    return []


def _changed(reach: Reach, effect: Effect, projects: Projects) -> list[str]:
    """Less the folders that a find only looks through. Once all the code is open, where it starts is enough."""
    starts = reach.targets(effect).starts
    if any(project.step in layout.MERGED_STEPS for project in projects.around(*starts[:_MOST_PLACES])):
        return starts
    return [path for path, whole_tree in reach.places(effect) if whole_tree or path not in starts]


def _name_out_of_scope(line: Line, project: layout.Project, path: str) -> str:
    name = roots.name_in(project, path)
    if name is None or steps.allows(project, name) or _is_by_product(line, name) or hotfix.opens(project.root, name):
        return ""
    return name or "."


def _is_by_product(line: Line, name: str) -> bool:
    generated = {".git", *disposable.BUILD_FOLDERS, *line.settings["evidence.rebuildable"]}
    return disposable.is_cache(name) or f"/{name}".endswith(_LOCAL_ENDINGS) or not generated.isdisjoint(name.split("/"))


def _is_routine_work(line: Line, effect: Effect) -> bool:
    if effect.call is None or effect.call.nested:
        return True  # a script's own business
    writers = roles.writing_for(effect.call, line.calls)
    return any(roles.is_build_tool(call) or commands.listed_entry(call, line) for call in writers)


def _reminder(project: layout.Project, name: str) -> str:
    command = steps.next_command(project)
    if not project.step:
        return tr("{path} with no active change; open one: {command}", path=name, command=command)
    return tr(
        "{path}, outside the scope of step {step}; next: {command}", path=name, step=project.step, command=command
    )
