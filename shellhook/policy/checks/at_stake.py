"""Concerns that only the disk can show."""

from __future__ import annotations

import os
from collections.abc import Iterator

from shellhook import places
from shellhook.core.i18n import tr
from shellhook.core.model import Risk
from shellhook.core.paths import is_within, short_path
from shellhook.evidence import impact
from shellhook.evidence.fates import Loss, is_precious
from shellhook.evidence.survey import Survey
from shellhook.policy import wording
from shellhook.policy.checks import file_risk, outside, proofs, safer
from shellhook.policy.concern import Concern
from shellhook.reach import links
from shellhook.reach.contents import Item

_MOST_PLACES = 200
_MOST_LOOKED_AT = 5000
_MOST_REPOSITORIES = 3


def concerns(loss: Loss, survey: Survey, said: Concern | None) -> list[Concern]:
    """`said` is what the text alone gave for the place."""
    if "superset" in loss.doubts:
        return _of_blind_mirror(loss, survey)
    found = list(_by_content(loss, survey, said))
    worst = _by_place(loss, survey) if loss.effect.kind != "discard" else None
    return [*found, worst] if worst and (said is None or worst.risk > said.risk) else found


def _of_blind_mirror(loss: Loss, survey: Survey) -> list[Concern]:
    """A source that cannot be listed is unlikely to have this folder's repository, or its uncommitted edits."""
    effect = loss.effect
    if not effect.mirror or effect.mirror.is_filtered or effect not in survey.decided:
        return []
    if repositories := list(_repositories(loss, loss.gone_for_good(), survey)):
        return repositories
    edited = loss.with_fate("edited")
    return [_unsaved("evidence.unsaved-work", edited, loss, survey, Risk.HIGH)] if edited else []


def _by_place(loss: Loss, survey: Survey) -> Concern | None:
    """The worst that the real paths deserve by their names: a link or a glob may lead to a home or to /etc."""
    effect = loss.effect
    existing = {item.path for item in loss.files[: 2 * _MOST_PLACES]}
    found = []
    for path in (root for root in loss.roots[:_MOST_PLACES] if root != effect.target):
        concern = file_risk.assess(effect, path, survey.line)
        if concern is None or proofs.is_by_amount(concern):
            continue
        counts = {"database": False, "credential": effect.kind in ("write", "move"), "startup": path in existing}
        if counts.get(concern.rule["place"], True):
            found.append(concern)
    return max(found, key=lambda concern: concern.risk, default=None)


def _by_content(loss: Loss, survey: Survey, said: Concern | None) -> Iterator[Concern]:
    effect = loss.effect
    if effect.kind not in ("delete", "overwrite", "discard"):
        return
    lost = loss.gone_for_good() if effect in survey.decided else []
    for mount in loss.mounts[:1]:
        yield Concern("evidence.mount-point", _name(mount, survey), effect)
    if effect.kind != "overwrite" and (said is None or said.rule["place"] != "repository"):
        yield from _repositories(loss, lost, survey)
    if effect.kind == "discard" or (said and said.risk >= Risk.HIGH):
        return
    if effect.is_nested and not loss.carried and not outside.counts_as_typed(effect, survey.line):
        lost = [item for item in lost if loss.fate(item) == "edited" or is_precious(item.path)]
    if concern := _precious(loss, lost, survey) or _work(loss, lost, survey, said):
        yield concern


def _name(path: str, survey: Survey) -> str:
    return short_path(path, survey.line.request.cwd)


def _precious(loss: Loss, lost: list[Item], survey: Survey) -> Concern | None:
    for position, item in enumerate(lost):
        if position > _MOST_PLACES and not survey.deadline.left():
            break
        if is_precious(item.path) and loss.fate(item) != "history goes too":
            rule = "fs.credential" if places.is_credential(item.path) else "fs.database"
            return Concern(rule, _name(item.path, survey), loss.effect)
    return None


def _work(loss: Loss, lost: list[Item], survey: Survey, said: Concern | None) -> Concern | None:
    effect = loss.effect
    if not lost:
        return None
    edited = [item for item in lost if loss.fate(item) == "edited"]
    if effect.kind == "overwrite":
        return _clobbered(loss, lost, edited, survey)
    is_tree = effect.recursive and bool(loss.folders) and not effect.bulk
    if edited and (is_tree or len(loss.files) > 1 or effect.bulk):
        return _unsaved("evidence.unsaved-work", edited, loss, survey, Risk.HIGH)
    if is_tree and (loss.carried or _is_not_what_it_seems(loss, lost, survey, said)):
        return Concern("fs.delete-tree", _name(effect.target, survey), effect)
    return None


def _is_not_what_it_seems(loss: Loss, lost: list[Item], survey: Survey, said: Concern | None) -> bool:
    """Whether the text wrongly took the folder for a file, a cache, a build or scratch."""
    place = said.rule["place"] if said else None
    if place == "scratch":
        home = survey.line.request.home
        is_in_work_tree = survey.repository_of(lost[0]) is not None and not loss.git_folders
        return is_in_work_tree or any(not places.is_scratch(item.path, home) for item in lost[:_MOST_PLACES])
    if place == "build":
        if not all(map(survey.fates.looks_built, lost[:_MOST_LOOKED_AT])) and survey.fates.is_in_build(lost[0].path):
            return True
        return links.starts_at_link(loss.effect) and not survey.fates.is_in_build(lost[0].path)
    return True


def _clobbered(loss: Loss, lost: list[Item], edited: list[Item], survey: Survey) -> Concern | None:
    """`mv` or `cp` onto unsaved work."""
    if loss.effect.transfer in (None, "sync") or _is_rewrite(loss, survey):
        return None
    if edited:
        return _unsaved("evidence.overwrite-unsaved", edited, loss, survey, Risk.HIGH)
    untracked = survey.not_ignored([item for item in lost[:_MOST_PLACES] if item.size and survey.repository_of(item)])
    return _unsaved("evidence.overwrite-unsaved", untracked, loss, survey, Risk.MEDIUM) if untracked else None


def _is_rewrite(loss: Loss, survey: Survey) -> bool:
    """Whether it puts back what the line itself has made, as in `sort a > new && mv new a`."""
    sources = {source.target for source in loss.effect.sources}
    for effect in survey.line.effects:
        if effect.call is loss.effect.call:
            break
        if effect.target in sources and effect.kind in ("overwrite", "write"):
            return True
    return False


def _unsaved(rule: str, items: list[Item], loss: Loss, survey: Survey, risk: Risk) -> Concern:
    names = [_name(item.path, survey) for item in items[:_MOST_PLACES]]
    return Concern(rule, impact.listed(names), loss.effect, risk).but(safer=safer.by_stashing(loss, survey))


def _repositories(loss: Loss, lost: list[Item], survey: Survey) -> Iterator[Concern]:
    for folder in loss.git_folders[:_MOST_REPOSITORIES]:
        top = os.path.dirname(folder)
        unshared = survey.only_in_clone(top)
        is_disposable = survey.fates.is_scratch(top) or survey.fates.is_in_build(top)
        inside = (item for item in lost if is_within(item.path, top) and not is_within(item.path, folder))
        has_edits = any(loss.fate(item) != "history goes too" for item in inside)
        if is_disposable and unshared == (0, 0) and "incomplete" not in loss.doubts and not has_edits:
            continue  # a clone that can be made again
        concern = Concern("evidence.repository", _name(top, survey), loss.effect)
        counts = zip((impact.count_commits, impact.count_stashes), unshared or (0, 0), strict=True)
        if work := ", ".join(worded(count) for worded, count in counts if count):
            said = wording.message(concern.rule, concern.subject, loss.effect)
            concern = concern.but(wording=tr("{message}, with {work}", message=said, work=work))
        yield concern
