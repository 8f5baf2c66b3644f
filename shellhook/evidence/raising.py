"""Findings that only the disk can show."""

from __future__ import annotations

import os

from shellhook.core import places
from shellhook.core.deadline import OverBudget
from shellhook.core.i18n import tr
from shellhook.core.locate import is_within, reach
from shellhook.core.model import HIGH, MEDIUM
from shellhook.evidence import impact
from shellhook.evidence.git import GitError
from shellhook.evidence.loss import UNRECOVERABLE
from shellhook.evidence.sorting import is_precious
from shellhook.policy import file_risk, findings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellhook.core.model import Finding
    from shellhook.evidence.loss import Item, Loss
    from shellhook.evidence.survey import Survey

# Findings that say no more than how many files there are. The evidence knows that better.
BY_AMOUNT = frozenset(
    {
        *("fs.delete", "fs.delete-cache", "fs.delete-scratch", "fs.delete-build", "fs.delete-many", "fs.delete-tree"),
        *("fs.overwrite", "fs.write", "fs.move", "fs.overwrite-many", "fs.write-many", "fs.move-many"),
        *("fs.permissions", "fs.permissions-tree"),
    }
)
_MOST_PLACES = 200
_MOST_REPOSITORIES = 3
_CLOBBERING = ("mv", "cp", "ln", "install")


def by_place(loss: Loss, survey: Survey) -> Finding | None:
    """The worst that the real paths deserve by their names: a link or a glob may lead to a home or to /etc."""
    effect = loss.effect
    paths = [root for root in loss.roots[:_MOST_PLACES] if root != effect.target] if loss.exact else []
    existing = {item.path for item in loss.files[: 2 * _MOST_PLACES]}
    found = []
    for path in paths:
        finding = file_risk.assess(effect, path, survey.verdict)
        if finding and finding.rule not in (*BY_AMOUNT, "fs.credential", "fs.database"):
            if finding.rule != "fs.shell-startup" or path in existing:
                found.append(finding)
        elif finding and effect.kind in ("write", "move") and finding.rule == "fs.credential":
            found.append(finding)
    return max(found, key=lambda finding: finding.risk, default=None)


def by_content(loss: Loss, survey: Survey, said: Finding | None) -> Iterator[Finding]:
    """`said` is what the text alone gave for the place."""
    effect = loss.effect
    if not loss.exact or effect.kind not in ("delete", "overwrite", "discard"):
        return
    lost = loss.in_state(UNRECOVERABLE) if loss.sorted else []
    for mount in loss.mounts[:1]:
        yield findings.named("evidence.mount-point", findings.place_name(mount, survey.verdict), effect)
    if effect.kind != "overwrite" and (said is None or said.rule != "fs.delete-repository"):
        yield from _repositories(loss, lost, survey)
    if effect.kind == "discard" or (said and said.risk >= HIGH):
        return
    if effect.call and effect.call.nested:
        lost = [item for item in lost if item.edited or is_precious(item.path)]
    if finding := _precious(loss, lost, survey) or _work(loss, lost, survey, said):
        yield finding


def _precious(loss: Loss, lost: list[Item], survey: Survey) -> Finding | None:
    for position, item in enumerate(lost):
        if position > _MOST_PLACES and not survey.deadline.left():
            break
        if is_precious(item.path) and not item.was_committed:
            rule = "fs.credential" if places.is_credential(item.path) else "fs.database"
            return findings.named(rule, findings.place_name(item.path, survey.verdict), loss.effect)
    return None


def _work(loss: Loss, lost: list[Item], survey: Survey, said: Finding | None) -> Finding | None:
    effect = loss.effect
    if not lost:
        return None
    if effect.kind == "overwrite":
        return _clobbered(loss, lost, survey)
    edited = [item for item in lost if item.edited]
    is_tree = effect.recursive and bool(loss.folders) and not effect.bulk
    if edited and (is_tree or len(loss.files) > 1 or effect.bulk):
        return _unsaved("evidence.unsaved-work", edited, loss, survey, HIGH)
    if is_tree and (loss.carried or _belies_its_name(loss, lost, survey, said)):
        return findings.named("fs.delete-tree", findings.place_name(effect.target, survey.verdict), effect)
    return None


def _belies_its_name(loss: Loss, lost: list[Item], survey: Survey, said: Finding | None) -> bool:
    """The text took the folder for a file, a cache, a build or scratch, and it is not."""
    rule = said.rule if said else ""
    if rule == "fs.delete-scratch":
        return any(not places.is_scratch(item.path, survey.verdict.request.home) for item in lost[:_MOST_PLACES]) or (
            lost[0].repository is not None and not loss.git_folders
        )
    if rule == "fs.delete-build":
        return os.path.islink(reach(loss.effect)) and not survey.sorter.is_in_build(lost[0].path)
    return True


def _clobbered(loss: Loss, lost: list[Item], survey: Survey) -> Finding | None:
    """`mv` or `cp` onto unsaved work."""
    call = loss.effect.call
    if call is None or call.name not in _CLOBBERING or _is_rewrite(loss, survey):
        return None
    if edited := [item for item in lost if item.edited]:
        return _unsaved("evidence.overwrite-unsaved", edited, loss, survey, HIGH)
    untracked = not_ignored([item for item in lost[:_MOST_PLACES] if item.repository and item.size], survey)
    return _unsaved("evidence.overwrite-unsaved", untracked, loss, survey, MEDIUM) if untracked else None


def _is_rewrite(loss: Loss, survey: Survey) -> bool:
    """`sort a > new && mv new a` and `cp a saved; …; cp saved a` put back what the line itself has made."""
    sources = {source.target for source in loss.effect.sources}
    for effect in survey.verdict.effects:
        if effect.call is loss.effect.call:
            break
        if effect.target in sources and effect.kind in ("overwrite", "write"):
            return True
    return False


def not_ignored(items: list[Item], survey: Survey) -> list[Item]:
    try:
        ignored = survey.sorter.ignored([item.path for item in items], survey.deadline)
    except (OverBudget, GitError):
        return []
    return [item for item in items if item.path not in ignored]


def _unsaved(rule: str, items: list[Item], loss: Loss, survey: Survey, risk: int) -> Finding:
    names = [findings.place_name(item.path, survey.verdict) for item in items[:_MOST_PLACES]]
    finding = findings.named(rule, impact.listed(names), loss.effect, risk)
    if finding.safer and len(names) > 1:
        finding.safer = "git stash -u"
    return finding


def _repositories(loss: Loss, lost: list[Item], survey: Survey) -> Iterator[Finding]:
    for folder in loss.git_folders[:_MOST_REPOSITORIES]:
        top = os.path.dirname(folder)
        unshared = _unshared(top, survey)
        is_disposable = survey.sorter.is_scratch(top) or survey.sorter.is_in_build(top)
        has_edits = any(
            is_within(item.path, top) and not item.was_committed and not is_within(item.path, folder) for item in lost
        )
        if is_disposable and unshared == [] and loss.complete and not has_edits:
            continue  # a clone that can be made again
        finding = findings.named("evidence.repository", findings.place_name(top, survey.verdict), loss.effect)
        if unshared:
            finding.message = tr("{message}, with {work}", message=finding.message, work=", ".join(unshared))
        yield finding


def _unshared(top: str, survey: Survey) -> list[str] | None:
    """What only this clone has. None if git does not say."""
    repository = survey.sorter.repositories.at(top)
    if repository is None:
        return None
    try:
        commits = repository.commits(["--exclude=refs/stash", "--all", "--not", "--remotes"], survey.deadline)
        stashes = repository.stashes(survey.deadline)
    except (OverBudget, GitError):
        return None
    counts = ((impact.count_commits, commits), (impact.count_stashes, stashes))
    return [worded(len(found)) for worded, found in counts if found]
