"""The lifecycle's stage of the gate: finds the projects that a request touches, and holds it to their steps."""

from __future__ import annotations

from collections.abc import Iterator

from shellhook.core.model import FILE_CHANGES, Line
from shellhook.effects import roles
from shellhook.lifecycle.enforce import commands, person, scoped, writes
from shellhook.lifecycle.enforce.facts import Breach, LifecycleFacts, Projects
from shellhook.lifecycle.project.layout import BrokenStateError, Project
from shellhook.reach import patterns
from shellhook.reach.line import Reach


def standing(line: Line, reach: Reach | None) -> LifecycleFacts:
    """`reach` is None for a line that changes no file."""
    request, projects = line.request, Projects()
    if request.actor != "agent":
        if reach is None or line.settings["lifecycle.person"] == "off":
            return LifecycleFacts()
        return LifecycleFacts(person.first_breach(reach, projects))
    if not request.command and all(effect.kind == "read" for effect in line.effects):
        return LifecycleFacts()
    if reach and not request.command:  # noqa: SIM102
        if writes.are_hosts_own(reach):
            return LifecycleFacts(is_hosts_own=True)
    try:
        # The folder that the host was opened in comes first, so that `cd` cannot leave its gate.
        home = next(iter(projects.around(request.project, request.cwd)), None)
        entered = projects.around(request.project, request.cwd, *(call.cwd for call in line.calls if not call.host))
        if home and len(entered) > 1:
            entered = [project for project in entered if not writes.is_twin(line, project, home)]
        may_write = request.command and not line.is_read_only
        watched = [project for project in entered if may_write and project.runs_programs(line.settings)]
        return LifecycleFacts(list(_breaches(line, reach, projects, home, entered)), home, watched)
    except BrokenStateError as error:
        return LifecycleFacts([Breach("broken", str(error), None, None)])


def _breaches(
    line: Line, reach: Reach | None, projects: Projects, home: Project | None, entered: list[Project]
) -> Iterator[Breach]:
    if reach and any(effect.kind in FILE_CHANGES for effect in line.effects):
        yield from writes.breaches(reach, projects, home)
    for project in entered:
        for effect in line.effects:
            if effect.kind == "tool" and not _is_open_tool(effect.target, line, project.has_grounds(line.settings)):
                yield Breach("tool", effect.target, effect, project)
        if project.launched and line.request.command.strip():
            yield from commands.breaches(line, project)
            if line.settings["agent.shell"] == "scoped" and not line.is_read_only:
                yield from scoped.breaches(line, project)


def _is_open_tool(name: str, line: Line, has_work_trees: bool) -> bool:
    if has_work_trees and name in roles.WORK_TREE_TOOLS:
        return True
    return any(patterns.matches(name, pattern) for pattern in line.settings["agent.tools"])
