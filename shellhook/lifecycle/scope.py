"""The lifecycle's stage of the gate: finds the projects that a request touches, and holds it to their steps."""

from __future__ import annotations

from shellhook.core.model import FILE_CHANGES, HIGH
from shellhook.lifecycle import layout, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellhook.core.model import Effect, Verdict

    Objection = tuple[str, str, Effect | None]  # a rule's id, its target, and the effect at fault

_MOST_FINDINGS = 5


class Projects:
    """The projects of one request, each read once."""

    def __init__(self) -> None:
        self._roots: dict[str, str | None] = {}
        self._read: dict[str, layout.Project] = {}

    def around(self, *folders: str) -> list[layout.Project]:
        """The projects that hold these folders, in their order."""
        for folder in folders:
            if folder not in self._roots:
                root = self._roots[folder] = state.find(folder) if folder else None
                if root and root not in self._read:
                    self._read[root] = state.read(root)
        return [self._read[root] for root in dict.fromkeys(map(self._roots.get, folders)) if root]


def enforce(verdict: Verdict) -> None:
    request = verdict.request
    if request.actor != "agent":
        if verdict.settings["lifecycle.person"] != "off":
            from shellhook.lifecycle import person

            person.warn(verdict, Projects())
    elif request.command or any(effect.kind != "read" for effect in verdict.effects):
        try:
            _hold_agent(verdict)
        except layout.BrokenStateError as error:
            from shellhook.lifecycle import briefing

            _record(verdict, ("lifecycle.broken", str(error), None))
            verdict.guidance = briefing.broken_guidance()


def _hold_agent(verdict: Verdict) -> None:
    request, projects = verdict.request, Projects()
    # The folder that the host was opened in comes first, so that `cd` cannot leave its gate.
    entered = projects.around(request.project, request.cwd, *(call.cwd for call in verdict.calls if not call.host))
    home = next(iter(projects.around(request.project, request.cwd)), None)
    denier = None
    rules: list[str] = []
    for project, objection in _objections(verdict, projects, entered, home):
        is_denial = objection[0] != "lifecycle.hotfix"
        if rules.count(objection[0]) < _MOST_FINDINGS:
            rules.append(objection[0])
            _record(verdict, objection, "deny" if is_denial else "warn")
        if is_denial:
            denier = denier or project
    concerned = denier or home
    if concerned and (denier or any(finding.action == "deny" or finding.risk >= HIGH for finding in verdict.findings)):
        from shellhook.lifecycle import briefing

        verdict.step = concerned.position
        verdict.guidance = briefing.guidance(concerned, verdict.settings, set(rules))


def _objections(
    verdict: Verdict, projects: Projects, entered: list[layout.Project], home: layout.Project | None
) -> Iterator[tuple[layout.Project, Objection]]:
    changes = [effect for effect in verdict.effects if effect.kind in FILE_CHANGES and not effect.host]
    if changes:
        from shellhook.lifecycle import writes

        yield from writes.objections(verdict, changes, projects, home)
    for project in entered:
        for effect in verdict.effects:
            if effect.kind == "tool" and not _is_listed_tool(effect.target, verdict):
                yield project, ("lifecycle.tool", effect.target, effect)
        if project.launched and verdict.request.command.strip():
            from shellhook.lifecycle import commands

            yield from ((project, objection) for objection in commands.objections(verdict, project))


def _is_listed_tool(name: str, verdict: Verdict) -> bool:
    from shellhook.reach import patterns

    return any(patterns.matches(name, pattern) for pattern in verdict.settings["agent.tools"])


def _record(verdict: Verdict, objection: Objection, action: str = "deny") -> None:
    from shellhook.policy import findings

    verdict.findings.append(findings.named(*objection, action=action))
