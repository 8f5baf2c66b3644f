"""The lifecycle's stage of the gate: finds the projects that a request touches, and holds it to their steps."""

from __future__ import annotations

from shellhook.core.model import FILE_CHANGES
from shellhook.lifecycle.layout import BrokenStateError
from shellhook.lifecycle.standing import Breach, Projects, Standing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellhook.core.model import Line
    from shellhook.lifecycle.layout import Project
    from shellhook.reach.line import Reach


def standing(line: Line, reach: Reach | None) -> Standing:
    """`reach` is None for a line that changes no file."""
    request, projects = line.request, Projects()
    if request.actor != "agent":
        if reach is None or line.settings["lifecycle.person"] == "off":
            return Standing()
        from shellhook.lifecycle import person

        return Standing(person.first_breach(reach, projects))
    if not request.command and all(effect.kind == "read" for effect in line.effects):
        return Standing()
    try:
        # The folder that the host was opened in comes first, so that `cd` cannot leave its gate.
        home = next(iter(projects.around(request.project, request.cwd)), None)
        return Standing(list(_breaches(line, reach, projects, home)), home)
    except BrokenStateError as error:
        return Standing([Breach("broken", str(error), None, None)])


def _breaches(line: Line, reach: Reach | None, projects: Projects, home: Project | None) -> Iterator[Breach]:
    request = line.request
    entered = projects.around(request.project, request.cwd, *(call.cwd for call in line.calls if not call.host))
    if reach and any(effect.kind in FILE_CHANGES for effect in line.effects):
        from shellhook.lifecycle import writes

        yield from writes.breaches(reach, projects, home)
    for project in entered:
        for effect in line.effects:
            if effect.kind == "tool" and not _is_listed_tool(effect.target, line):
                yield Breach("tool", effect.target, effect, project)
        if project.launched and request.command.strip():
            from shellhook.lifecycle import commands

            yield from commands.breaches(line, project)


def _is_listed_tool(name: str, line: Line) -> bool:
    from shellhook.reach import patterns

    return any(patterns.matches(name, pattern) for pattern in line.settings["agent.tools"])
