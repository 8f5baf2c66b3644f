"""Surveys the line, revises its findings and sums it up."""

from __future__ import annotations

from shellhook.core import text
from shellhook.core.deadline import Deadline
from shellhook.core.model import LOW, MEDIUM
from shellhook.evidence import glance, lowering, raising
from shellhook.evidence.impact import Measured, count_files
from shellhook.evidence.loss import UNRECOVERABLE
from shellhook.evidence.sorting import is_precious
from shellhook.evidence.survey import Survey, measurable
from shellhook.policy import findings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Effect, Finding, Verdict
    from shellhook.evidence.loss import Loss

_MEASURING_SHARE = 0.75  # of the budget; judging, summing up and the garbage collector take the rest
_MOST_STASHED = 200


def weigh(verdict: Verdict) -> None:
    effects = measurable(verdict)
    if not effects:
        return
    is_shown = glance.is_shown(verdict)
    survey = Survey(verdict, Deadline(verdict.settings["evidence.budget_ms"] / 1000 * _MEASURING_SHARE))
    survey.find(effects, lambda effect: is_shown or effect.kind in ("delete", "overwrite"))
    if is_shown or any(map(_may_hide_work, survey.losses)):
        survey.sort()
        survey.doubt()
    said: dict[int, list[Finding]] = {}
    for finding in verdict.findings:
        said.setdefault(id(finding.effect), []).append(finding)
    for loss in survey.losses:
        if loss.effect.kind != "create":
            _revise(loss, survey, said.get(id(loss.effect), []))
    if glance.is_shown(verdict) and (is_shown or survey.losses[0].sorted):
        _sum_up(survey)


def _may_hide_work(loss: Loss) -> bool:
    effect = loss.effect
    if effect.kind not in ("delete", "overwrite") or not (loss.files or loss.caches):
        return False
    return bool(loss.folders or loss.caches or effect.sources or effect.glob or loss.carried) or any(
        map(is_precious, loss.roots)
    )


def _revise(loss: Loss, survey: Survey, said: list[Finding]) -> None:
    verdict = survey.verdict
    of_place = next((finding for finding in said if finding.rule.startswith("fs.")), None)
    raised = list(raising.by_content(loss, survey, of_place))
    if loss.effect.kind != "discard" and (by_place := raising.by_place(loss, survey)):
        raised += [by_place] if of_place is None or by_place.risk > of_place.risk else []
    for finding in said if not raised else ():
        lowering.lower(finding, loss, verdict)
    if raised and of_place and of_place.rule in raising.BY_AMOUNT and of_place.risk <= MEDIUM:
        verdict.findings.remove(of_place)  # "which tools make again" would be untrue
    verdict.findings += raised
    if of_place and of_place.rule == "fs.delete-tree" and of_place.safer and _can_be_stashed(loss, survey):
        of_place.safer = "git stash -u"


def _can_be_stashed(loss: Loss, survey: Survey) -> bool:
    lost, call = loss.in_state(UNRECOVERABLE), loss.effect.call
    if not (call and call.cwd and loss.complete and 0 < len(lost) <= _MOST_STASHED) or loss.git_folders:
        return False
    here = survey.sorter.repositories.at(call.cwd)
    if here is None or any(item.repository is not here for item in lost):
        return False
    untracked = [item for item in lost if not item.edited]
    return len(raising.not_ignored(untracked, survey)) == len(untracked)


def _sum_up(survey: Survey) -> None:
    verdict = survey.verdict
    survey.count_caches()
    measured = {id(loss.effect) for loss in survey.losses}
    impact = Measured(survey, complete=all(id(effect) in measured for effect in glance.taking(verdict)))
    verdict.impact = impact
    forced = [loss.effect for loss in survey.losses if loss.files and _is_forced(loss.effect)]
    if forced and impact.files and verdict.settings["profile"] == "server":
        amount = f"{count_files(impact.files)}{'+' * (not impact.complete)}, {text.size(impact.bytes)}, {impact.prefix}"
        verdict.findings.append(findings.named("evidence.forced", amount, forced[0], LOW, action="warn"))


def _is_forced(effect: Effect) -> bool:
    return effect.call is not None and ("-f" in effect.call.flags or "--force" in effect.call.flags)
