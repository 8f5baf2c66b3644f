"""Says, before a person answers, whether the line could be undone."""

from __future__ import annotations

import os

from shellhook.core import places
from shellhook.core.deadline import Deadline
from shellhook.core.i18n import tr
from shellhook.core.model import MEDIUM
from shellhook.evidence import glance
from shellhook.evidence.impact import Measured
from shellhook.evidence.loss import UNRECOVERABLE
from shellhook.undo import keeping
from shellhook.undo.entry import COPY, HARD_LINK
from shellhook.undo.selection import Selection, is_wanted, survey_for
from shellhook.undo.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Effect, Verdict
    from shellhook.evidence.loss import Loss
    from shellhook.evidence.survey import Survey

# What one second of keeping manages on a slow disk. A promise must not count on more.
_COPIED_A_SECOND = 100_000_000
_FILES_A_SECOND = 10_000


def promise(verdict: Verdict) -> str:
    risky = {finding.effect for finding in verdict.findings if finding.effect and finding.risk >= MEDIUM}
    taking = glance.taking(verdict)
    if any(effect.kind == "destroy" or effect.empty for effect in risky):
        return tr("cannot be undone")
    if not taking:
        return ""
    if isinstance(verdict.impact, Measured):
        survey = verdict.impact.survey
    else:
        survey = survey_for(verdict, Deadline(verdict.settings["evidence.budget_ms"] / 1000))
    measured = {id(loss.effect) for loss in survey.losses if loss.exact and loss.effect.resolved}
    if any(_is_beyond_reach(effect, id(effect) in measured, effect in risky) for effect in taking):
        return tr("cannot be undone")
    if any(map(_is_yet_to_come, survey.losses)):
        return tr("undo is not certain: an earlier command may change what is there")
    is_counted = all(loss.complete for loss in survey.losses if not loss.moves)
    selection = Selection(survey) if is_counted else None
    if selection is not None and not selection and selection.whole:
        return ""
    if not all(effect.takes for effect in risky) or not verdict.settings["undo.enabled"]:
        return tr("cannot be undone")
    return _uncounted(survey, verdict) if selection is None else _outlook(selection, survey, verdict)


def _is_yet_to_come(loss: Loss) -> bool:
    """Copies are kept before the line starts, so they miss what `git stash && git stash drop` drops."""
    is_missing = loss.effect.kind == "delete" and not (loss.files or loss.folders or loss.caches)
    return loss.disturbed and (loss.git is not None or is_missing)


def _uncounted(survey: Survey, verdict: Verdict) -> str:
    losses = [loss for loss in survey.losses if loss.destroys and loss.sorted]
    size = sum(item.size for loss in losses for item in loss.in_state(UNRECOVERABLE))
    refusal = keeping.refusal_of_size(size, False, Store(), verdict)
    return refusal or tr("undo is not certain: not every file was counted")


def _is_beyond_reach(effect: Effect, is_measured: bool, is_risky: bool) -> bool:
    if effect.shreds or effect.host or places.is_disk(effect.target):
        return True
    return not is_measured if is_wanted(effect) else is_risky and effect.kind == "permissions" and effect.recursive


def _outlook(selection: Selection, survey: Survey, verdict: Verdict) -> str:
    store = Store()
    if refusal := keeping.refusal_for(selection, store, verdict):
        return refusal
    if not selection.whole or not _has_access(selection, store):
        return tr("cannot be undone")
    if not selection.counted or any(loss.caches for loss in survey.losses if not loss.moves):
        return _uncounted(survey, verdict)
    device = os.stat(store.nearest_folder()).st_dev
    foreign = {item.path for loss in survey.losses for item in loss.files if item.status.st_dev != device}
    records = selection.records.values()
    copied = sum(record.size for record in records if record.kind == HARD_LINK and record.path in foreign)
    copied += selection.bytes(COPY)
    seconds = copied / _COPIED_A_SECOND + len(records) / _FILES_A_SECOND
    if copied and copied > keeping.spare_space(store, verdict.settings):
        return tr("cannot be undone")
    if seconds >= verdict.settings["undo.deadline_seconds"]:
        return tr("undo is not certain: keeping it may take too long")
    return tr("can be undone")


def _has_access(selection: Selection, store: Store) -> bool:
    """`sudo rm` takes files that we can neither read nor put back."""
    user = os.geteuid()
    if not os.access(store.nearest_folder(), os.W_OK | os.X_OK) or not os.path.isdir(store.nearest_folder()):
        return False
    records = selection.records.values() if user else ()
    if any(record.user != user for record in records):
        return False
    if any(record.kind == COPY and not record.mode & 0o400 for record in records):
        return False
    parents = {os.path.dirname(record.path) for record in records} - selection.records.keys()
    return all(os.access(parent, os.W_OK) for parent in parents)
