"""Gives each effect its concern, from the text of the request and the paths that are guarded."""

from __future__ import annotations

import os
from collections.abc import Iterator

from shellhook import places
from shellhook.core.i18n import tr
from shellhook.core.kinds import Rule
from shellhook.core.model import FILE_CHANGES, Effect, Line, Risk
from shellhook.core.paths import short_path
from shellhook.policy.checks import file_risk, outside, protected, tampering
from shellhook.policy.concern import Concern
from shellhook.reach import spelling
from shellhook.reach.line import Reach


def concerns(line: Line, reach: Reach | None) -> list[Concern]:
    """`reach` is None where the disk may not be read, or no file changes."""
    found = [_in_context(concern, effect, line) for effect in line.effects for concern in _of_effect(effect, line)]
    if found and line.settings["protect.paths"]:
        found += protected.concerns(line, reach)
    if found and line.request.actor == "agent":
        found += tampering.concerns(line, reach)
    if line.limit:
        found.append(Concern("gate.limit", line.limit, action="deny" if line.request.actor == "agent" else "confirm"))
    return found


def _of_effect(effect: Effect, line: Line) -> Iterator[Concern]:
    rule = effect.rule
    if effect.kind in FILE_CHANGES:
        if concern := file_risk.as_written(effect, line):
            yield concern
        if rule and _risk(rule, line) >= Risk.MEDIUM and not (effect.empty or _is_one_scratch_file(effect, line)):
            yield Concern(rule, short_path(effect.target, line.request.cwd), effect)
    elif rule and (effect.kind != "read" or _risk(rule, line) >= Risk.MEDIUM):
        yield Concern(rule, effect.target, effect)


def _risk(rule: Rule, line: Line) -> int:
    return rule.get("agent_risk", rule["risk"]) if line.request.actor == "agent" else rule["risk"]


def _is_one_scratch_file(effect: Effect, line: Line) -> bool:
    is_one = not (effect.relative or effect.bulk or effect.glob or effect.recursive)
    return is_one and places.is_scratch(effect.target, line.request.home)


def _in_context(concern: Concern, effect: Effect, line: Line) -> Concern:
    """As it counts where it stands, and for this actor."""
    concern = concern.for_actor(line.request.actor)
    if effect.is_nested and _is_routine_in_a_script(concern, effect, line):
        return concern.moved(Risk.LOW, tr("scripts do this as a matter of routine"))
    if line.request.actor == "agent" and effect.kind == "control":
        return concern.moved(Risk.HIGH, tr("only a person may steer the gate"), action="deny")
    if effect.assumed and not effect.resolved and not effect.empty:  # as in `clean() { rm -r "$1"; }`
        return concern.moved(min(concern.risk, Risk.MEDIUM), tr("its target is not known until it is called"))
    return concern.but(action="deny") if effect.kind == "unreadable" and line.request.actor == "agent" else concern


def _is_routine_in_a_script(concern: Concern, effect: Effect, line: Line) -> bool:
    if effect.kind not in FILE_CHANGES:
        return effect.assembled or "routine_in_scripts" in concern.rule
    if effect.empty:
        return not effect.likely
    if not effect.resolved or effect.assumed or concern.risk == Risk.MEDIUM:
        return concern.risk < Risk.MEDIUM or not outside.counts_as_typed(effect, line)
    return concern.rule.get("place") == "tree" and not (effect.host or os.path.lexists(spelling.known_part(effect)))
