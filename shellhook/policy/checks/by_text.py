"""Gives each effect its concern, going by the rules and by the names of the paths, before any file is counted."""

import os
from collections.abc import Iterator
from dataclasses import replace

from shellhook import places
from shellhook.core.i18n import tr
from shellhook.core.model import FILE_CHANGES, Effect, Line, Risk
from shellhook.core.paths import short_path
from shellhook.core.rule_types import Rule
from shellhook.policy.checks import file_risk, outside_project, protected, tampering
from shellhook.policy.concern import Concern
from shellhook.reach import path_text
from shellhook.reach.line import Reach


def concerns(line: Line, reach: Reach | None) -> list[Concern]:
    """Return the line's first concerns. `reach` is None if the disk may not be read, or no file would change."""
    is_agent = line.request.actor == "agent"
    found = [_adjust(concern, effect, line) for effect in line.effects for concern in _concerns_for(effect, line)]
    if found and line.settings["protect.paths"]:
        found += protected.concerns(line, reach)
    if found and is_agent:
        found += tampering.concerns(line, reach)
    if line.limit:
        found.append(Concern.from_rule("gate.limit", line.limit, action="deny" if is_agent else "confirm"))
    return found


def _concerns_for(effect: Effect, line: Line) -> Iterator[Concern]:
    rule = effect.rule
    if effect.kind in FILE_CHANGES:
        if concern := file_risk.assess_as_written(effect, line):
            yield concern
        if rule and _usual_risk(rule, line) >= Risk.MEDIUM and not (effect.empty or _is_one_scratch_file(effect, line)):
            yield Concern.from_rule(rule, short_path(effect.target, line.request.cwd), effect)
    elif rule and (effect.kind != "read" or _usual_risk(rule, line) >= Risk.MEDIUM):
        yield Concern.from_rule(rule, effect.target, effect)


def _usual_risk(rule: Rule, line: Line) -> int:
    return rule.get("agent_risk", rule["risk"]) if line.request.actor == "agent" else rule["risk"]


def _is_one_scratch_file(effect: Effect, line: Line) -> bool:
    is_one = not (effect.relative or effect.bulk or effect.glob or effect.recursive)
    return is_one and places.is_scratch(effect.target, line.request.home)


def _adjust(concern: Concern, effect: Effect, line: Line) -> Concern:
    """Adjust a concern for who is asking, and for where in the line or its scripts the effect was found."""
    is_agent = line.request.actor == "agent"
    concern = concern.for_actor(line.request.actor)
    if effect.is_nested and _is_routine_in_a_script(concern, effect, line):
        return concern.with_risk(Risk.LOW, tr("scripts do this as a matter of routine"))
    if is_agent and effect.kind == "control":
        return replace(concern.with_risk(Risk.HIGH, tr("only a person may steer the gate")), action="deny")
    if effect.assumed and not effect.resolved and not effect.empty:  # as in `clean() { rm -r "$1"; }`
        return concern.with_risk(min(concern.risk, Risk.MEDIUM), tr("its target is not known until it is called"))
    if is_agent and effect.kind == "unreadable":
        return replace(concern, action="deny")
    return concern


def _is_routine_in_a_script(concern: Concern, effect: Effect, line: Line) -> bool:
    if effect.kind not in FILE_CHANGES:
        return effect.assembled or "routine_in_scripts" in concern.rule
    if effect.empty:
        return not effect.likely
    if not effect.resolved or effect.assumed or concern.risk == Risk.MEDIUM:
        return concern.risk < Risk.MEDIUM or not outside_project.counts_as_typed(effect, line)
    return concern.rule.get("place") == "tree" and not (effect.host or os.path.lexists(path_text.known_part(effect)))
