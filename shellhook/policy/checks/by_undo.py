"""Takes undo into account: a deletion that it cannot copy is riskier, and one of an agent's own files is safer."""

import os
from dataclasses import replace

from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.model import Effect, Line, Risk
from shellhook.core.paths import short_path
from shellhook.core.verdict import Promise
from shellhook.evidence.fates import Loss
from shellhook.evidence.survey import Survey
from shellhook.git import blobs
from shellhook.policy.concern import Concern, highest_risk
from shellhook.reach import path_text
from shellhook.reach.line import Reach
from shellhook.undo import undoability
from shellhook.undo.authorship import Authorship
from shellhook.undo.record import copying_files
from shellhook.undo.record.line_footprint import Footprint
from shellhook.undo.workspace import Exclusions

# The kinds of place that are judged by the files in them, and not by what the place itself is for.
_JUDGED_BY_FILES = (None, "ordinary", "cache", "scratch", "build", "tree", "database", "repository")


def revise(concerns: list[Concern], reach: Reach, survey: Survey | None) -> list[Concern]:
    """Lower the concerns about an agent's own work, and add one if the line would destroy what undo cannot keep."""
    line = reach.line
    if not any(effect.kind in ("delete", "discard", "overwrite") and effect.call for effect in line.taking):
        return concerns
    if survey and line.request.actor == "agent" and highest_risk(concerns) >= Risk.HIGH:
        concerns = _lower_own_work(concerns, survey)
    if line.settings["undo.enabled"] and highest_risk(concerns) < Risk.HIGH:  # the line would run without a question
        concerns = concerns + _not_kept(concerns, reach, survey)
    return concerns


def promise(concerns: list[Concern], line: Line, reach: Reach | None, survey: Survey | None) -> Promise | None:
    """Return whether the line could be undone, or None if no person would read that.

    `survey` is None unless it has counted every file already.
    """
    if not line.request.reads_disk or line.limit or not _will_a_person_see(concerns, line):
        return None
    if reach and survey is None:
        survey = Survey(reach, in_full=True)
    risky = {concern.effect for concern in concerns if concern.effect and concern.risk >= Risk.MEDIUM}
    return undoability.promise(line, risky, reach, survey)


def _will_a_person_see(concerns: list[Concern], line: Line) -> bool:
    """Return whether a person will see this verdict. For an agent, that happens only if its host asks them."""
    if line.request.actor == "human":
        return any(concern.is_serious for concern in concerns)
    return highest_risk(concerns) == Risk.HIGH


def _not_kept(concerns: list[Concern], reach: Reach, survey: Survey | None) -> list[Concern]:
    line = reach.line
    local = [effect for effect in line.taking if not effect.host]
    deleting = [effect for effect in local if effect.kind in ("delete", "discard") and not effect.shreds]
    replacing = [effect for effect in local if effect.kind == "overwrite" and effect.call]
    if not (deleting or replacing):
        return []
    room = copying_files.checkpoint_cap(line.settings)
    return (
        _too_large(deleting, min(room, copying_files.spare_space(line.settings)), reach, survey)
        or _too_large(replacing, room, reach, survey)
        or _unseen_deletion(deleting, concerns, reach)
    )


def _too_large(effects: list[Effect], room: int, reach: Reach, survey: Survey | None) -> list[Concern]:
    """Return a concern if the files that these effects would destroy for good take more than `room` bytes."""
    if survey:
        size = sum(item.size for loss in survey.losses if loss.effect in effects for item in loss.files)
    else:
        paths = [path for effect in filter(path_text.is_locatable, effects) for path in reach.targets(effect).paths]
        size = sum(os.lstat(path).st_size for path in paths if os.path.isfile(path))
    if not size or size <= room:
        return []
    losses = [loss for loss in Survey(reach, in_full=True).losses if loss.effect in effects]
    sizes = {loss.effect: sum(item.size for item in loss.gone_for_good()) for loss in losses}
    if sum(sizes.values()) <= max(0, room):
        return []
    effect = max(sizes, key=sizes.__getitem__)
    subject = f"{short_path(effect.target, reach.line.request.cwd)} ({text.format_size(sum(sizes.values()))})"
    risk = Risk.MEDIUM if reach.line.request.actor == "agent" else None
    return [Concern.from_rule("undo.not-kept", subject, effect, risk)]


def _unseen_deletion(deleting: list[Effect], concerns: list[Concern], reach: Reach) -> list[Concern]:
    """Return a concern for a deletion of many files that can be neither listed beforehand nor found in a checkpoint."""
    warned = {concern.effect for concern in concerns if concern.risk == Risk.MEDIUM}
    bulk = [effect for effect in deleting if effect in warned and (effect.bulk or effect.recursive or effect.glob)]
    if not bulk:
        return []
    unseen = Footprint(reach.line, reach, Exclusions(reach.line.settings)).unseen
    return [Concern.from_rule("undo.unseen-deletion", "", effect) for effect in bulk if effect in unseen][:1]


def _lower_own_work(concerns: list[Concern], survey: Survey) -> list[Concern]:
    """Lower the concerns where an agent only deletes what its conversation made, or reverts its own edits."""
    authorship = Authorship(survey.line.request)
    own = {
        loss.effect
        for loss in survey.losses
        if authorship and loss.effect in survey.decided and _takes_only_own_work(loss, authorship, survey)
    }
    reason = tr("takes only this conversation's own work")
    return [
        replace(concern.with_risk(Risk.LOW, reason), aside=reason)
        if concern.effect in own and _is_about_files(concern)
        else concern
        for concern in concerns
    ]


def _is_about_files(concern: Concern) -> bool:
    is_plain = concern.action is None and not concern.rule.get("fixed")
    return is_plain and Risk.MEDIUM <= concern.risk <= Risk.HIGH and concern.rule.get("place") in _JUDGED_BY_FILES


def _takes_only_own_work(loss: Loss, authorship: Authorship, survey: Survey) -> bool:
    """Return whether each lost file was made by the agent, or else git has it as it was before the agent's edits."""
    work, lost = loss.git, loss.gone_for_good()
    if loss.effect.kind not in ("delete", "discard", "overwrite") or loss.doubts or loss.mounts or loss.carried:
        return False
    if not all(map(authorship.has_made, loss.git_folders)) or not (lost or loss.git_folders):
        return False
    if work and (work.commits or work.stashes or work.branches or not {item.path for item in lost} >= set(work.staged)):
        return False
    originals: dict[str, set[str]] = {}  # by repository: the blob ids of what the files held before the agent's edits
    for item in (item for item in lost if not authorship.has_made(item.path)):
        repository, content = survey.repository_of(item), authorship.found_content(item.path)
        if not (repository and content):
            return False
        originals.setdefault(repository.common_folder, set()).add(content)
    return all(blobs.present_ids(folder, ids, survey.deadline) == ids for folder, ids in originals.items())
