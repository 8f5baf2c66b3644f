"""Adjusts the concerns for the settings, the surroundings and what the person has granted."""

import os
from collections.abc import Iterator
from dataclasses import replace

from shellhook import places
from shellhook.core.i18n import tr
from shellhook.core.model import FILE_CHANGES, Call, Line, Risk
from shellhook.effects import surroundings
from shellhook.effects.queries import roles
from shellhook.effects.rules import catalog
from shellhook.policy.concern import Concern
from shellhook.policy.grants import exceptions, unlocks
from shellhook.reach.line import Reach


def adjust(concerns: list[Concern], line: Line, reach: Reach | None) -> tuple[list[Concern], list[str]]:
    """Return the adjusted concerns, and the notices that a person should get about the settings."""
    settings, request = line.settings, line.request
    is_server = settings["profile"] == "server"
    if not (concerns or is_server or settings.problems or settings.untrusted or settings.rule_sets):
        return concerns, []
    notices = settings.problems + (catalog.load(settings).problems if settings.rule_sets else [])
    # The part that could not be read may be the very one that forbids this call.
    if notices and concerns and request.actor == "agent":
        concerns = [*concerns, Concern.from_rule("gate.settings", notices[0], action="deny")]
    if settings.untrusted:
        keys = ", ".join(settings.untrusted)
        notices.append(tr("{file} sets {keys}: ignored until `shellhook trust`", file=settings.project_file, keys=keys))
    if settings["mode"] == "safe" and request.actor == "human":
        concerns = [*concerns, *_listed_in_safe_mode(line)]
    if any(concern.is_serious for concern in concerns):
        concerns = _lower_what_startup_loads(concerns, line)
        if not request.static:
            concerns = _raise_for_surroundings(concerns, line)
        concerns, problems = exceptions.apply(concerns, line, reach)
        notices += problems
    if is_server:
        concerns = unlocks.apply_locks(concerns, line)
    return concerns, notices


def _listed_in_safe_mode(line: Line) -> Iterator[Concern]:
    """Yield a concern for each program in `safe.programs`, which safe mode confirms even at low risk."""
    changes = (effect for effect in line.effects if effect.kind not in ("read", "reveal") and not effect.assumed)
    for call, effect in {effect.call: effect for effect in changes}.items():
        if call and not call.nested and call.listed_as(line.settings["safe.programs"]):
            yield Concern.from_rule("safe.listed", call.program, effect, action="confirm")


def _lower_what_startup_loads(concerns: list[Concern], line: Line) -> list[Concern]:
    """Lower the concerns about the plugins that `source ~/.zshrc` loads, since every new shell runs them unasked.

    The start-up file's own lines are judged as usual, because the person may just have edited them.
    """
    cwd, home = line.request.cwd, line.request.home
    if line.request.actor != "human" or any(not each.is_nested and each.kind in FILE_CHANGES for each in line.effects):
        return concerns
    typed = (call for call in line.calls if not call.nested)
    reloads = {call.span for call in typed if places.is_shell_startup(roles.sourced_file(call), home)}

    def lowered(concern: Concern) -> Concern:
        effect = concern.effect
        if not (effect and effect.origin and effect.span in reloads) or concern.risk == Risk.CRITICAL:
            return concern
        if places.is_shell_startup(os.path.normpath(os.path.join(cwd, effect.origin_file)), home):
            return concern
        return concern.with_risk(min(concern.risk, Risk.LOW), tr("every new shell runs this"))

    return list(map(lowered, concerns))


def _raise_for_surroundings(concerns: list[Concern], line: Line) -> list[Concern]:
    """Raise medium risks to high as root over SSH, in production, and on a protected branch."""
    chosen_contexts = surroundings.chosen_contexts(line)
    reasons: dict[Call, str] = {}

    def raised(concern: Concern) -> Concern:
        effect = concern.effect
        if concern.risk != Risk.MEDIUM or effect is None or effect.call is None:
            return concern
        if effect.call not in reasons:
            reasons[effect.call] = _why_riskier(effect.call, line, chosen_contexts)
        reason = reasons[effect.call]
        if not reason and effect.protected_branch:
            reason = tr("{branch} is a protected branch", branch=effect.protected_branch)
        if not reason:
            return concern
        aside = tr("; ").join(filter(None, [concern.aside, reason]))
        return replace(concern.with_risk(Risk.HIGH, reason), aside=aside)

    return list(map(raised, concerns))


def _why_riskier(call: Call, line: Line, chosen_contexts: list[str]) -> str:
    if surroundings.is_root_over_ssh(call, line):
        return tr("as root over SSH")
    for name in surroundings.context_names(call, line, chosen_contexts):
        if surroundings.is_production(name, line.settings):
            return tr("{name} is production", name=name)
    return ""
