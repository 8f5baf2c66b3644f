"""The concerns in a request's breaches of its lifecycle projects, and what an agent is then told."""

from __future__ import annotations

from collections.abc import Iterator

from shellhook.core.kinds import Action, BreachKind
from shellhook.core.model import Line
from shellhook.lifecycle.enforce import briefing
from shellhook.lifecycle.enforce.facts import LifecycleFacts
from shellhook.lifecycle.project.layout import Project
from shellhook.policy.concern import Concern

_MOST_OF_A_KIND = 5


def concerns(standing: LifecycleFacts, line: Line) -> Iterator[Concern]:
    counts: dict[BreachKind, int] = {}
    actions: dict[BreachKind, Action] = {"hotfix": "warn", "person": line.settings["lifecycle.person"]}
    for breach in standing.breaches:
        counts[breach.kind] = counts.get(breach.kind, 0) + 1
        if counts[breach.kind] <= _MOST_OF_A_KIND:
            action = actions.get(breach.kind, "deny")
            yield Concern(f"lifecycle.{breach.kind}", breach.subject, breach.effect, action=action)


def project_concerned(standing: LifecycleFacts) -> Project | None:
    """The first that objects, or else the one that the agent works in."""
    return next((breach.project for breach in standing.breaches if breach.kind != "hotfix"), standing.home)


def guidance(standing: LifecycleFacts, line: Line) -> str:
    """The way forward for an agent that is denied."""
    project, kinds = project_concerned(standing), {breach.kind for breach in standing.breaches}
    if project is None and not kinds:
        return ""
    if "held" in kinds:
        return briefing.held_guidance()
    if "broken" in kinds:
        return briefing.broken_guidance()
    return briefing.guidance(project, line, standing.breaches) if project else ""
