"""Surroundings that raise a medium risk to high: root over SSH, production, a protected branch."""

from __future__ import annotations

from shellhook.core.i18n import tr
from shellhook.core.model import HIGH, MEDIUM, Call, Line
from shellhook.effects import surroundings
from shellhook.policy.concern import Concern


def raised(concerns: list[Concern], line: Line) -> list[Concern]:
    chosen = surroundings.chosen_contexts(line)
    reasons: dict[Call, str] = {}

    def in_context(concern: Concern) -> Concern:
        effect = concern.effect
        if concern.risk != MEDIUM or effect is None or effect.call is None:
            return concern
        if effect.call not in reasons:
            reasons[effect.call] = _reason(effect.call, line, chosen)
        branch = effect.protected_branch
        reason = reasons[effect.call] or (branch and tr("{branch} is a protected branch", branch=branch))
        asides = tr("; ").join(filter(None, [concern.aside, reason]))
        return concern.moved(HIGH, reason, aside=asides) if reason else concern

    return list(map(in_context, concerns))


def _reason(call: Call, line: Line, chosen_contexts: list[str]) -> str:
    if surroundings.is_root_over_ssh(call, line):
        return tr("as root over SSH")
    for name in surroundings.names(call, line, chosen_contexts):
        if surroundings.is_production(name, line.settings):
            return tr("{name} is production", name=name)
    return ""
