"""The lifecycle's stage of the gate: finds the projects that a request touches, and holds it to their steps."""

from collections.abc import Iterator

from shellhook.core.model import FILE_CHANGES, Line
from shellhook.effects.queries import roles
from shellhook.lifecycle.enforce import person, roots, shell, writes
from shellhook.lifecycle.enforce.facts import Breach, LifecycleFacts, ProjectFinder
from shellhook.lifecycle.project.layout import BrokenStateError, Project
from shellhook.reach import patterns
from shellhook.reach.line import Reach


def gather_facts(line: Line, reach: Reach | None) -> LifecycleFacts:
    """Find the ways in which a request goes beyond its projects' steps. `reach` is None if it changes no file."""
    if line.request.actor != "agent":
        if reach is None or line.settings["lifecycle.person"] == "off":
            return LifecycleFacts()
        return LifecycleFacts(person.breaches(reach))
    if not line.request.command:  # a tool other than the shell
        if all(effect.kind == "read" for effect in line.effects):
            return LifecycleFacts()
        if reach and writes.changes_only_host_notes(reach):
            return LifecycleFacts(is_hosts_own=True)
    try:
        return _facts_for_agent(line, reach)
    except BrokenStateError as error:
        return LifecycleFacts([Breach("broken", str(error), None, None)])


def _facts_for_agent(line: Line, reach: Reach | None) -> LifecycleFacts:
    request = line.request
    finder = ProjectFinder()
    # The folder that the host was opened in comes first, so that `cd` cannot leave its gate.
    home = next(iter(finder.containing(request.project, request.cwd)), None)
    entered = finder.containing(request.project, request.cwd, *(call.cwd for call in line.calls if not call.host))
    if home:
        entered = [project for project in entered if not roots.is_work_tree_copy(line, project, home)]
    breaches: list[Breach] = []
    if reach and any(effect.kind in FILE_CHANGES for effect in line.effects):
        breaches += writes.breaches(reach, finder, home)
    for project in entered:
        breaches += _tool_breaches(line, project)
        if project.launched and request.command.strip():
            breaches += shell.breaches(line, project)
    watched = []
    if request.command and not line.is_read_only:
        watched = [project for project in entered if project.watches_programs(line.settings)]
    return LifecycleFacts(breaches, home, watched)


def _tool_breaches(line: Line, project: Project) -> Iterator[Breach]:
    """Yield a breach for each tool that is not known, unless `agent.tools` lists it."""
    for effect in line.effects:
        if effect.kind != "tool":
            continue
        if effect.target in roles.WORK_TREE_TOOLS and project.allows_other_roots(line.settings):
            continue
        if not any(patterns.matches(effect.target, pattern) for pattern in line.settings["agent.tools"]):
            yield Breach("tool", effect.target, effect, project)
