"""Says, before a person answers, whether the line could be undone."""

from __future__ import annotations

import os

from shellhook.core import places
from shellhook.core.verdict import Promise
from shellhook.undo import keeping
from shellhook.undo.entry import COPY, HARD_LINK
from shellhook.undo.selection import Selection, is_wanted, survey_for
from shellhook.undo.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Effect, Line
    from shellhook.evidence.loss import Loss
    from shellhook.evidence.survey import Survey

# What one second of keeping manages on a slow disk. A promise must not count on more.
_COPIED_A_SECOND = 100_000_000
_FILES_A_SECOND = 10_000


def promise(line: Line, risky: set[Effect], survey: Survey | None) -> Promise | None:
    taking = line.taking
    if any(effect.kind == "destroy" or effect.empty for effect in risky):
        return Promise("no")
    if not taking:
        return None
    survey = survey or survey_for(line)
    measured = {id(loss.effect) for loss in survey.losses if "superset" not in loss.doubts and loss.effect.resolved}
    if any(_is_beyond_reach(effect, id(effect) in measured, effect in risky) for effect in taking):
        return Promise("no")
    if any(map(_is_yet_to_come, survey.losses)):
        return Promise("preceded")
    is_counted = all("incomplete" not in loss.doubts for loss in survey.losses if not loss.moves)
    selection = Selection(survey) if is_counted else None
    if selection is not None and not selection and selection.whole:
        return None
    if not all(effect.takes for effect in risky) or not line.settings["undo.enabled"]:
        return Promise("no")
    return _uncounted(survey, line) if selection is None else _outlook(selection, survey, line)


def _is_yet_to_come(loss: Loss) -> bool:
    """Copies are kept before the line starts, so they miss what `git stash && git stash drop` drops."""
    is_missing = loss.effect.kind == "delete" and not (loss.files or loss.folders or loss.caches)
    return "preceded" in loss.doubts and (loss.git is not None or is_missing)


def _uncounted(survey: Survey, line: Line) -> Promise:
    losses = [loss for loss in survey.losses if loss.destroys and loss.effect in survey.decided]
    size = sum(item.size for loss in losses for item in loss.gone_for_good())
    refusal = keeping.refusal_of_size(size, False, Store(), line)
    return refusal or Promise("uncounted")


def _is_beyond_reach(effect: Effect, is_measured: bool, is_risky: bool) -> bool:
    if effect.shreds or effect.host or places.is_disk(effect.target):
        return True
    return not is_measured if is_wanted(effect) else is_risky and effect.kind == "permissions" and effect.recursive


def _outlook(selection: Selection, survey: Survey, line: Line) -> Promise:
    store = Store()
    if refusal := keeping.refusal_for(selection, store, line):
        return refusal
    if not selection.whole or not _has_access(selection, store):
        return Promise("no")
    if not selection.counted or any(loss.caches for loss in survey.losses if not loss.moves):
        return _uncounted(survey, line)
    device = os.stat(store.nearest_folder()).st_dev
    foreign = {item.path for loss in survey.losses for item in loss.files if item.status.st_dev != device}
    records = selection.records.values()
    copied = sum(record.size for record in records if record.kind == HARD_LINK and record.path in foreign)
    copied += selection.bytes(COPY)
    seconds = copied / _COPIED_A_SECOND + len(records) / _FILES_A_SECOND
    if copied and copied > keeping.spare_space(store, line.settings):
        return Promise("no")
    if seconds >= line.settings["undo.deadline_seconds"]:
        return Promise("slow")
    return Promise("yes")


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
