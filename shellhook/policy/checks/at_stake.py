"""Finds the concerns that only the disk can show, such as unsaved work in a folder that is to be deleted."""

import os
from collections.abc import Iterator
from dataclasses import replace

from shellhook import places
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.model import Risk
from shellhook.core.paths import is_within, short_path
from shellhook.evidence import impact
from shellhook.evidence.fates import Loss, is_precious
from shellhook.evidence.survey import Survey
from shellhook.policy import wording
from shellhook.policy.checks import file_risk, nothing_at_stake, outside_project
from shellhook.policy.concern import Concern
from shellhook.reach import links
from shellhook.reach.contents import Item

_MOST_PLACES = 200
_MOST_LOOKED_AT = 5000
_MOST_REPOSITORIES = 3
_MOST_STASHED = 200
_MOST_NAMED_IN_A_STASH = 5


def concerns(loss: Loss, survey: Survey, by_name: Concern | None) -> list[Concern]:
    """Return the concerns for one effect's loss. `by_name` is the concern that its path's name alone gave."""
    if "superset" in loss.doubts:
        return _for_unlisted_mirror(loss, survey)
    found = list(_by_files(loss, survey, by_name))
    worst = _worst_by_real_path(loss, survey) if loss.effect.kind != "discard" else None
    return [*found, worst] if worst and (by_name is None or worst.risk > by_name.risk) else found


def stash_command(loss: Loss, survey: Survey) -> str:
    """Return a command that stashes what the call would lose, and no other work, and then does the rest of its job.

    Return "" if git would not keep all of it.
    """
    call = loss.effect.call
    if call is None or call.cwd != survey.line.request.cwd or call.wrappers or not _is_stashable(loss, survey):
        return ""
    # The call's other losses must be stashed too.
    losses = [other for other in survey.losses if other.effect.call is call and other.destroys]
    lost = [item for other in losses for item in other.gone_for_good()]
    untracked = [item for item in lost if loss.fate(item) != "edited"]
    if len(lost) > _MOST_STASHED or len(survey.not_ignored(untracked)) < len(untracked):
        return ""
    present = [other for other in losses if not other.is_absent]
    paths = [item.path for item in lost]
    loses_all = loss.effect.kind == "delete" and all(len(each.gone_for_good()) == len(each.files) for each in present)
    if len(paths) > _MOST_NAMED_IN_A_STASH or (loses_all and loss.folders):
        paths = [root for other in present if other.gone_for_good() for root in other.roots]
    if len(paths) > _MOST_NAMED_IN_A_STASH or any(char in path for path in paths for char in "*?[:"):
        return ""
    stash = "git stash push -u -- " + " ".join(text.quoted(short_path(path, call.cwd)) for path in paths)
    stash_does_it_all = loses_all and len(untracked) == len(lost) and not any(other.caches for other in present)
    return stash if stash_does_it_all else f"{stash} && {call.text}"


def _is_stashable(loss: Loss, survey: Survey) -> bool:
    """Return whether the lost files are few, known for certain, and all in the repository that the line runs in."""
    lost = loss.gone_for_good()
    if not 0 < len(lost) <= _MOST_STASHED or loss.git_folders or loss.doubts:
        return False
    here = survey.fates.repositories.at(survey.line.request.cwd)
    return here is not None and all(survey.repository_of(item) is here for item in lost)


def _for_unlisted_mirror(loss: Loss, survey: Survey) -> list[Concern]:
    """Judge a mirror whose source cannot be listed. It is unlikely to have this folder's repository or edits."""
    effect = loss.effect
    if not effect.mirror or effect.mirror.is_filtered or effect not in survey.decided:
        return []
    if repositories := list(_lost_repositories(loss, loss.gone_for_good(), survey)):
        return repositories
    edited = loss.with_fate("edited")
    return [_unsaved_work("evidence.unsaved-work", edited, loss, survey, Risk.HIGH)] if edited else []


def _worst_by_real_path(loss: Loss, survey: Survey) -> Concern | None:
    """Return the worst concern that the real paths get by their names, since a link or a glob may lead to /etc."""
    effect = loss.effect
    existing = {item.path for item in loss.files[: 2 * _MOST_PLACES]}
    found = []
    for path in (root for root in loss.roots[:_MOST_PLACES] if root != effect.target):
        concern = file_risk.assess(effect, path, survey.line)
        if concern is None or nothing_at_stake.is_about_amount(concern):
            continue
        # The loss of a database or a credential is judged by `_precious_file`, which knows whether git has it.
        applies = {"database": False, "credential": effect.kind in ("write", "move"), "startup": path in existing}
        if applies.get(concern.rule["place"], True):
            found.append(concern)
    return max(found, key=lambda concern: concern.risk, default=None)


def _by_files(loss: Loss, survey: Survey, by_name: Concern | None) -> Iterator[Concern]:
    effect = loss.effect
    if effect.kind not in ("delete", "overwrite", "discard"):
        return
    lost = loss.gone_for_good() if effect in survey.decided else []
    if loss.mounts:
        yield Concern.from_rule("evidence.mount-point", _short(loss.mounts[0], survey), effect)
    if effect.kind != "overwrite" and (by_name is None or by_name.rule["place"] != "repository"):
        yield from _lost_repositories(loss, lost, survey)
    if effect.kind == "discard" or (by_name and by_name.risk >= Risk.HIGH):
        return
    if effect.is_nested and not loss.carried and not outside_project.counts_as_typed(effect, survey.line):
        lost = [item for item in lost if loss.fate(item) == "edited" or is_precious(item.path)]
    if concern := _precious_file(loss, lost, survey) or _lost_work(loss, lost, survey, by_name):
        yield concern


def _short(path: str, survey: Survey) -> str:
    return short_path(path, survey.line.request.cwd)


def _precious_file(loss: Loss, lost: list[Item], survey: Survey) -> Concern | None:
    """Return a concern for the first lost file that is a credential or a database."""
    for position, item in enumerate(lost):
        if position > _MOST_PLACES and not survey.deadline.left():
            break
        if is_precious(item.path) and loss.fate(item) != "history goes too":
            rule = "fs.credential" if places.is_credential(item.path) else "fs.database"
            return Concern.from_rule(rule, _short(item.path, survey), loss.effect)
    return None


def _lost_work(loss: Loss, lost: list[Item], survey: Survey, by_name: Concern | None) -> Concern | None:
    effect = loss.effect
    if not lost:
        return None
    edited = [item for item in lost if loss.fate(item) == "edited"]
    if effect.kind == "overwrite":
        return _overwritten_work(loss, lost, edited, survey)
    is_tree = effect.recursive and bool(loss.folders) and not effect.bulk
    if edited and (is_tree or len(loss.files) > 1 or effect.bulk):
        return _unsaved_work("evidence.unsaved-work", edited, loss, survey, Risk.HIGH)
    if is_tree and (loss.carried or _was_misjudged(loss, lost, survey, by_name)):
        return Concern.from_rule("fs.delete-tree", _short(effect.target, survey), effect)
    return None


def _was_misjudged(loss: Loss, lost: list[Item], survey: Survey, by_name: Concern | None) -> bool:
    """Return whether the folder's name wrongly made it pass for a file, a cache, a build or scratch."""
    place = by_name.rule["place"] if by_name else None
    if place == "scratch":
        home = survey.line.request.home
        is_in_work_tree = survey.repository_of(lost[0]) is not None and not loss.git_folders
        return is_in_work_tree or any(not places.is_scratch(item.path, home) for item in lost[:_MOST_PLACES])
    if place == "build":
        if not all(map(survey.fates.looks_built, lost[:_MOST_LOOKED_AT])) and survey.fates.is_in_build(lost[0].path):
            return True
        return links.starts_at_link(loss.effect) and not survey.fates.is_in_build(lost[0].path)
    return True


def _overwritten_work(loss: Loss, lost: list[Item], edited: list[Item], survey: Survey) -> Concern | None:
    """Return a concern for a move or a copy onto unsaved work."""
    if loss.effect.transfer in (None, "sync") or _is_rewrite(loss, survey):
        return None
    if edited:
        return _unsaved_work("evidence.overwrite-unsaved", edited, loss, survey, Risk.HIGH)
    untracked = survey.not_ignored([item for item in lost[:_MOST_PLACES] if item.size and survey.repository_of(item)])
    return _unsaved_work("evidence.overwrite-unsaved", untracked, loss, survey, Risk.MEDIUM) if untracked else None


def _is_rewrite(loss: Loss, survey: Survey) -> bool:
    """Return whether the file is replaced by one that the line itself has written, as in `sort a > new && mv new a`."""
    sources = {source.target for source in loss.effect.sources}
    for effect in survey.line.effects:
        if effect.call is loss.effect.call:
            break
        if effect.target in sources and effect.kind in ("overwrite", "write"):
            return True
    return False


def _unsaved_work(rule: str, items: list[Item], loss: Loss, survey: Survey, risk: Risk) -> Concern:
    names = [_short(item.path, survey) for item in items[:_MOST_PLACES]]
    return Concern.from_rule(rule, impact.list_names(names), loss.effect, risk, safer=stash_command(loss, survey))


def _lost_repositories(loss: Loss, lost: list[Item], survey: Survey) -> Iterator[Concern]:
    for folder in loss.git_folders[:_MOST_REPOSITORIES]:
        top = os.path.dirname(folder)
        unshared = survey.only_in_clone(top)
        is_disposable = survey.fates.is_scratch(top) or survey.fates.is_in_build(top)
        inside = (item for item in lost if is_within(item.path, top) and not is_within(item.path, folder))
        has_edits = any(loss.fate(item) != "history goes too" for item in inside)
        if is_disposable and unshared == (0, 0) and "incomplete" not in loss.doubts and not has_edits:
            continue  # a clone that can be made again
        concern = Concern.from_rule("evidence.repository", _short(top, survey), loss.effect)
        counts = zip((impact.count_commits, impact.count_stashes), unshared or (0, 0), strict=True)
        if work := ", ".join(worded(count) for worded, count in counts if count):
            message = wording.message(concern.rule, concern.subject, loss.effect)
            concern = replace(concern, message=tr("{message}, with {work}", message=message, work=work))
        yield concern
