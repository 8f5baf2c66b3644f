"""Applies what the settings, the surroundings and the person's grants say about the concerns."""

from __future__ import annotations

from collections.abc import Iterator

from shellhook.core.i18n import tr
from shellhook.core.model import Line
from shellhook.effects import catalog
from shellhook.policy import context, exceptions, server
from shellhook.policy.concern import Concern
from shellhook.reach.line import Reach


def adjusted(concerns: list[Concern], line: Line, reach: Reach | None) -> tuple[list[Concern], list[str]]:
    """The concerns as they now stand, and what a person should hear about the settings."""
    settings, request = line.settings, line.request
    notices = settings.problems + (catalog.load(settings).problems if settings.rule_sets else [])
    # The part that could not be read may be the very one that forbids this call.
    if notices and concerns and request.actor == "agent":
        concerns = [*concerns, Concern("gate.settings", notices[0], action="deny")]
    if settings.untrusted:
        keys = ", ".join(settings.untrusted)
        notices.append(tr("{file} sets {keys}: ignored until `shellhook trust`", file=settings.project_file, keys=keys))
    if settings["mode"] == "safe" and request.actor == "human":
        concerns = [*concerns, *_listed(line)]
    if any(concern.is_serious for concern in concerns):
        concerns, problems = exceptions.lifted(
            concerns if request.static else context.raised(concerns, line), line, reach
        )
        notices += problems
    if settings["profile"] == "server":
        concerns = server.locked(concerns, line)
    return concerns, notices


def _listed(line: Line) -> Iterator[Concern]:
    """What safe mode confirms even at low risk."""
    effects = {
        effect.call: effect for effect in line.effects if effect.kind not in ("read", "reveal") and not effect.assumed
    }
    for call, effect in effects.items():
        if call and not call.nested and call.listed_as(line.settings["safe.programs"]):
            yield Concern("safe.listed", call.program, effect, action="confirm")
