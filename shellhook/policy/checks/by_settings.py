"""Applies what the settings, the surroundings and the person's grants say about the concerns."""

from __future__ import annotations

from collections.abc import Iterator

from shellhook.core.i18n import tr
from shellhook.core.model import Call, Line, Risk
from shellhook.effects import catalog, surroundings
from shellhook.policy.concern import Concern
from shellhook.policy.grants import exceptions, unlocks
from shellhook.reach.line import Reach

# MERGED from policy.context: Surroundings that raise a medium risk to high: root over SSH, production, a pro


def raised_by_context(concerns: list[Concern], line: Line) -> list[Concern]:
    chosen = surroundings.chosen_contexts(line)
    reasons: dict[Call, str] = {}

    def in_context(concern: Concern) -> Concern:
        effect = concern.effect
        if concern.risk != Risk.MEDIUM or effect is None or effect.call is None:
            return concern
        if effect.call not in reasons:
            reasons[effect.call] = _reason(effect.call, line, chosen)
        branch = effect.protected_branch
        reason = reasons[effect.call] or (branch and tr("{branch} is a protected branch", branch=branch))
        asides = tr("; ").join(filter(None, [concern.aside, reason]))
        return concern.moved(Risk.HIGH, reason, aside=asides) if reason else concern

    return list(map(in_context, concerns))


def _reason(call: Call, line: Line, chosen_contexts: list[str]) -> str:
    if surroundings.is_root_over_ssh(call, line):
        return tr("as root over SSH")
    for name in surroundings.names(call, line, chosen_contexts):
        if surroundings.is_production(name, line.settings):
            return tr("{name} is production", name=name)
    return ""


# MERGED from policy.by_settings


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
            concerns if request.static else raised_by_context(concerns, line), line, reach
        )
        notices += problems
    if settings["profile"] == "server":
        concerns = unlocks.locked(concerns, line)
    return concerns, notices


def _listed(line: Line) -> Iterator[Concern]:
    """What safe mode confirms even at low risk."""
    effects = {
        effect.call: effect for effect in line.effects if effect.kind not in ("read", "reveal") and not effect.assumed
    }
    for call, effect in effects.items():
        if call and not call.nested and call.listed_as(line.settings["safe.programs"]):
            yield Concern("safe.listed", call.program, effect, action="confirm")
