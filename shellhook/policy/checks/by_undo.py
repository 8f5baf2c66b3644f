"""Concerns that depend on what undo keeps: a deletion with no copy weighs more, and an agent's own files less."""

from __future__ import annotations

import os
from collections.abc import Sequence

from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.model import Effect, Risk
from shellhook.core.paths import short_path
from shellhook.evidence.fates import Loss
from shellhook.evidence.survey import Survey
from shellhook.git import blobs
from shellhook.policy.concern import Concern
from shellhook.reach import spelling
from shellhook.reach.line import Reach
from shellhook.undo.authorship import Authorship
from shellhook.undo.record import keeping
from shellhook.undo.record.foresight import Foresight
from shellhook.undo.workspace import Exclusions

# The places that are judged by the files that are there, and not by what the place itself is for.
_OF_FILES = (None, "ordinary", "cache", "scratch", "build", "tree", "database", "repository")


def unkept(concerns: Sequence[Concern], reach: Reach, survey: Survey | None) -> list[Concern]:
    """For a line that would run unasked, and delete what cannot be kept."""
    line = reach.line
    deleting = [
        effect for effect in line.taking if effect.kind in ("delete", "discard") and not (effect.host or effect.shreds)
    ]
    replacing = [effect for effect in line.taking if effect.kind == "overwrite" and effect.call and not effect.host]
    if not ((deleting or replacing) and line.settings["undo.enabled"]) or any(
        concern.risk >= Risk.HIGH for concern in concerns
    ):
        return []
    room, spare = keeping.room(line.settings), keeping.spare_space(line.settings)
    too_much = _too_much(deleting, min(room, spare), reach, survey) or _too_much(replacing, room, reach, survey)
    return too_much or _untold(deleting, concerns, reach)


def _too_much(deleting: list[Effect], room: int, reach: Reach, survey: Survey | None) -> list[Concern]:
    if survey:
        size = sum(item.size for loss in survey.losses if loss.effect in deleting for item in loss.files)
    else:
        paths = [path for effect in filter(spelling.is_locatable, deleting) for path in reach.targets(effect).paths]
        size = sum(os.lstat(path).st_size for path in paths if os.path.isfile(path))
    if not size or size <= room:
        return []
    losses = [loss for loss in Survey(reach, in_full=True).losses if loss.effect in deleting]
    sizes = {loss.effect: sum(item.size for item in loss.gone_for_good()) for loss in losses}
    if sum(sizes.values()) <= max(0, room):
        return []
    effect = max(sizes, key=sizes.__getitem__)
    subject = f"{short_path(effect.target, reach.line.request.cwd)} ({text.size(sum(sizes.values()))})"
    return [Concern("undo.not-kept", subject, effect, Risk.MEDIUM if reach.line.request.actor == "agent" else None)]


def _untold(deleting: list[Effect], concerns: Sequence[Concern], reach: Reach) -> list[Concern]:
    """A bulk deletion whose files cannot be told, where no checkpoint would have them anyway."""
    warned = {concern.effect for concern in concerns if concern.risk == Risk.MEDIUM}
    bulk = [effect for effect in deleting if effect in warned and (effect.bulk or effect.recursive or effect.glob)]
    if not bulk:
        return []
    unseen = Foresight(reach.line, reach, Exclusions(reach.line.settings)).unseen
    return [Concern("undo.unseen-deletion", "", effect) for effect in bulk if effect in unseen][:1]


def own_work(concerns: Sequence[Concern], survey: Survey) -> list[Concern]:
    """An agent may delete what its conversation made, and revert its own edits."""
    authorship = Authorship(survey.line.request)
    own = {
        loss.effect
        for loss in survey.losses
        if authorship and loss.effect in survey.decided and _is_own(loss, authorship, survey)
    }
    reason = tr("takes only this conversation's own work")
    return [
        concern.moved(Risk.LOW, reason, aside=reason) if concern.effect in own and _is_about_files(concern) else concern
        for concern in concerns
    ]


def _is_about_files(concern: Concern) -> bool:
    is_plain = concern.action is None and not concern.rule.get("fixed")
    return is_plain and Risk.MEDIUM <= concern.risk <= Risk.HIGH and concern.rule.get("place") in _OF_FILES


def _is_own(loss: Loss, authorship: Authorship, survey: Survey) -> bool:
    work, lost = loss.git, loss.gone_for_good()
    if loss.effect.kind not in ("delete", "discard", "overwrite") or loss.doubts or loss.mounts or loss.carried:
        return False
    if not all(map(authorship.has_made, loss.git_folders)) or not (lost or loss.git_folders):
        return False
    if work and (work.commits or work.stashes or work.branches or not {item.path for item in lost} >= set(work.staged)):
        return False
    found: dict[str, set[str]] = {}  # by repository: what the edited files held before
    for item in (item for item in lost if not authorship.has_made(item.path)):
        repository, content = survey.repository_of(item), authorship.found_content(item.path)
        if not (repository and content):
            return False
        found.setdefault(repository.common_folder, set()).add(content)
    return all(blobs.present(folder, ids, survey.deadline) == ids for folder, ids in found.items())
