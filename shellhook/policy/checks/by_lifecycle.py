"""Keeps a request within the current step of the lifecycle projects that it touches."""

from collections import Counter

from shellhook.core.model import Line
from shellhook.core.vocabulary import Action, BreachKind
from shellhook.lifecycle.enforce import briefing, stage
from shellhook.lifecycle.enforce.facts import LifecycleFacts
from shellhook.lifecycle.project.layout import Project
from shellhook.policy.concern import Concern
from shellhook.reach.line import Reach

_MOST_OF_A_KIND = 5


def gather_facts(line: Line, reach: Reach | None) -> LifecycleFacts | None:
    """Return the line's projects and its breaches of their steps. A person's line counts only if it changes files."""
    is_agent = line.request.actor == "agent"
    if not line.request.reads_disk or line.limit or not (is_agent or reach):
        return None
    return stage.gather_facts(line, reach)


def concerns(facts: LifecycleFacts | None, line: Line) -> list[Concern]:
    if not (facts and facts.breaches):
        return []
    actions: dict[BreachKind, Action] = {"hotfix": "warn", "person": line.settings["lifecycle.person"]}
    counts: Counter[BreachKind] = Counter()
    found = []
    for breach in facts.breaches:
        counts[breach.kind] += 1
        if counts[breach.kind] <= _MOST_OF_A_KIND:
            action = actions.get(breach.kind, "deny")
            found.append(Concern.from_rule(f"lifecycle.{breach.kind}", breach.subject, breach.effect, action=action))
    return found


def step_breached(facts: LifecycleFacts) -> str:
    """Return a name for the project, change and step that the line goes beyond, or "" if it breaches none."""
    project = _project_concerned(facts)
    return project.position if project and facts.breaches else ""


def guidance(facts: LifecycleFacts, line: Line) -> str:
    """Return what to tell a denied agent about how to go on."""
    kinds = {breach.kind for breach in facts.breaches}
    if "held" in kinds:
        return briefing.held_guidance()
    if "broken" in kinds:
        return briefing.broken_guidance()
    project = _project_concerned(facts)
    return briefing.guidance(project, line, facts.breaches) if project else ""


def _project_concerned(facts: LifecycleFacts) -> Project | None:
    """Return the project of the first breach, or else the one that the agent works in."""
    return next((breach.project for breach in facts.breaches if breach.kind != "hotfix"), facts.home)
