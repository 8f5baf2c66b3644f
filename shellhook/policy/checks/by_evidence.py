"""Revises the concerns of the text by what the disk and git hold."""

from __future__ import annotations

from collections.abc import Sequence

from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.model import Effect, Risk
from shellhook.core.verdict import Impact
from shellhook.evidence.impact import count_files
from shellhook.evidence.survey import Survey
from shellhook.policy.checks import at_stake, outside, proofs, safer
from shellhook.policy.concern import Concern


def revised(concerns: Sequence[Concern], survey: Survey) -> list[Concern]:
    of_effect: dict[Effect | None, list[Concern]] = {}
    for concern in concerns:
        of_effect.setdefault(concern.effect, []).append(concern)
    replaced: dict[Concern, Concern | None] = {}
    added: list[Concern] = []
    for loss in (loss for loss in survey.losses if loss.effect.kind != "create"):
        own = of_effect.get(loss.effect, [])
        of_place = next((concern for concern in own if "place" in concern.rule), None)
        shown = at_stake.concerns(loss, survey, of_place)
        added += [_from(of_place.risk if of_place else Risk.LOW, concern) for concern in shown]
        if not shown and loss.effect in survey.decided:
            replaced |= {concern: proofs.lowered(concern, loss, survey.line) for concern in own}
        if of_place and shown and proofs.is_by_amount(of_place) and of_place.risk <= Risk.MEDIUM:
            replaced[of_place] = None  # "which tools make again" would be untrue
        elif of_place and of_place.rule["place"] == "tree":
            replaced[of_place] = (replaced.get(of_place) or of_place).but(safer=safer.by_stashing(loss, survey))
    for effect in survey.in_vain:
        replaced |= {concern: proofs.in_vain(concern, effect, survey.line) for concern in of_effect.get(effect, ())}
    found = [*filter(None, (replaced.get(concern, concern) for concern in concerns)), *added]
    worst = {concern.effect: concern.risk for concern in sorted(found, key=lambda concern: concern.risk)}
    return found + [
        concern for concern in outside.concerns(survey) if concern.risk > worst.get(concern.effect, Risk.LOW)
    ]


def _from(risk: Risk, concern: Concern) -> Concern:
    """With a record of how it differs from the risk that the text gave."""
    return (
        concern.but(moves=((risk, concern.risk, tr("the disk shows what is there")),))
        if concern.risk > risk
        else concern
    )


def forced(survey: Survey, impact: Impact) -> list[Concern]:
    """On a server, whatever is forced comes with its count."""
    if not impact.files or survey.line.settings["profile"] != "server":
        return []
    effects = [loss.effect for loss in survey.losses if (loss.files or loss.caches) and _is_forced(loss.effect)]
    amount = f"{count_files(impact.files)}{'+' * (not impact.complete)}, {text.size(impact.bytes)}, {impact.folder}"
    return [Concern("evidence.forced", amount, effect, Risk.LOW, action="warn") for effect in effects[:1]]


def _is_forced(effect: Effect) -> bool:
    return effect.call is not None and ("-f" in effect.call.flags or "--force" in effect.call.flags)
