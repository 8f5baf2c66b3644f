"""The survey in a sentence and in figures."""

from __future__ import annotations

from collections.abc import Sequence

from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.kinds import Fate
from shellhook.core.paths import common_folder, short_path
from shellhook.core.verdict import Impact
from shellhook.evidence.fates import GONE_FOR_GOOD, Loss
from shellhook.evidence.survey import Survey
from shellhook.reach.contents import Item, below

_MOST_NAMED = 3
_LONGEST_NAME = 60
_CACHES_SHARE = 0.75  # of the time that is left


def of(survey: Survey) -> Impact:
    return _Summing(survey).impact()


class _Summing:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._cwd = survey.line.request.cwd
        losses = [loss for loss in survey.losses if loss.effect.kind != "create"]
        self._counted = len(survey.losses) == len(survey.line.taking)
        self._counted &= not any("incomplete" in loss.doubts for loss in losses)
        self._cached = self._count_caches(losses)
        # What is destroyed matters more than what is moved: `mv a b` is about the old b.
        self._losses = [loss for loss in losses if loss.destroys and (self._has_files(loss) or loss.git)] or losses
        self._fates: dict[str, Fate] = {item.path: loss.fate(item) for loss in self._losses for item in loss.files}
        self._fates |= {item.path: "rebuildable" for loss in self._losses for item in self._cached[loss]}
        items = {item.path: item for loss in self._losses for item in (*loss.files, *self._cached[loss])}
        self._items = list(items.values())
        self._lost = [item for item in self._items if self._fates[item.path] in GONE_FOR_GOOD]
        self._exact = not any("superset" in loss.doubts for loss in self._losses)
        self.files = len(self._items)
        self.bytes = sum(item.size for item in self._items)
        self.complete = self._counted and self._exact
        self.prefix = self._prefix()

    def impact(self) -> Impact:
        summary = tr("; ").join(filter(None, [self._amount(), self._fate(), *self._git_work()]))
        return Impact(self.files, self.bytes, len(self._lost), self.complete, self.prefix, summary, self._listing)

    def _count_caches(self, losses: Sequence[Loss]) -> dict[Loss, list[Item]]:
        """The files in each one's caches. Their names have proved them rebuildable, so only the count needs this."""
        deadline = self._survey.deadline.share(_CACHES_SHARE)
        cached: dict[Loss, list[Item]] = {loss: [] for loss in losses}
        for loss, cache in [(each, cache) for each in losses for cache in reversed(each.caches)]:
            inside = below(loss.effect, cache, deadline)
            cached[loss] += inside.files
            if inside.doubts:
                self._counted = False
                break
        return cached

    def _has_files(self, loss: Loss) -> bool:
        return bool(loss.files or self._cached[loss])

    def _listing(self) -> list[tuple[str, str]]:
        return sorted((path, "unrecoverable" if fate in GONE_FOR_GOOD else fate) for path, fate in self._fates.items())

    def _prefix(self) -> str:
        """The deepest folder that holds every file."""
        if not self._items:
            return ""
        paths = [item.path for item in self._items]
        if not self._counted:  # the files that were not reached lie elsewhere below the roots
            paths += [root + "/" for loss in self._losses for root in loss.roots]
        return common_folder(paths).rstrip("/") + "/"

    def _amount(self) -> str:
        if not self._items:
            is_missing = all(
                loss.effect.kind == "delete" and not (loss.folders or loss.mounts) for loss in self._losses
            )
            return tr("nothing is there at the moment") if self._losses and is_missing and self.complete else ""
        amount = tr("{files} ({size})", files=count_files(self.files), size=text.size(self.bytes))
        if not self._exact:
            amount = tr("some of {amount}", amount=amount) if self._counted else tr("an unknown number of files")
        elif not self._counted:
            amount = tr("at least {amount}", amount=amount)
        place = short_path(self.prefix, self._cwd)
        if self.files == 1 and not self._lost and self.complete:
            place = short_path(self._items[0].path, self._cwd)
            amount = tr("{amount}: {name}", amount=amount, name=text.shorten(place, _LONGEST_NAME))
        elif place and (self.files > 1 or not self.complete):
            amount = tr("{amount} in {folder}", amount=amount, folder=text.shorten(place, _LONGEST_NAME))
        return _doing([loss for loss in self._losses if self._has_files(loss)], amount)

    def _fate(self) -> str:
        if (
            not self._items
            or not self._exact
            or not any(loss.destroys and self._has_files(loss) for loss in self._losses)
        ):
            return ""
        if not self._lost:
            return recoverable(set(self._fates.values())) if self._counted else ""
        if not all(loss.effect in self._survey.decided for loss in self._losses if loss.files):
            return tr("git was not asked about all of them")
        edited = [item for item in self._lost if self._fates[item.path] == "edited"]
        others = [item for item in self._lost if self._fates[item.path] != "edited"]
        return tr("; ").join([*([self._edits(edited)] if edited else []), *([self._sole(others)] if others else [])])

    def _edits(self, items: Sequence[Item]) -> str:
        if len(items) == 1:
            return tr("{name} has uncommitted edits", name=self._names(items))
        return tr("{count} have uncommitted edits: {names}", count=f"{len(items):,}", names=self._names(items))

    def _sole(self, items: Sequence[Item]) -> str:
        untracked = (item for item in items if self._fates[item.path] != "history goes too")
        if not any(map(self._survey.repository_of, untracked)):
            return tr("no other copy is known: {names}", names=self._names(items))
        if len(items) == 1:
            return tr("1 is not in git: {names}", names=self._names(items))
        return tr("{count} are not in git: {names}", count=f"{len(items):,}", names=self._names(items))

    def _names(self, items: Sequence[Item]) -> str:
        """A repository's own files come last."""
        first = sorted(
            items[:1000],
            key=lambda item: ("/.git/" in item.path, self._fates[item.path] == "history goes too", item.path),
        )
        names = [short_path(item.path, self._cwd) for item in first[:_MOST_NAMED]]
        return listed(names, len(items))

    def _git_work(self) -> list[str]:
        found = [loss.git for loss in self._losses if loss.git]
        lost = {item.path for item in self._lost}
        staged = [short_path(path, self._cwd) for git in found for path in git.staged if path not in lost]
        commits = [subject for git in found for subject in git.commits]
        stashes = [message for git in found for message in git.stashes]
        parts = []
        if staged:
            parts.append(tr("discards what is staged for {names}", names=listed(staged)))
        if commits:
            parts.append(tr("drops {what}: {names}", what=count_commits(len(commits)), names=listed(commits)))
        if stashes:
            parts.append(tr("drops {what}: {names}", what=count_stashes(len(stashes)), names=listed(stashes)))
        return parts


def _doing(losses: Sequence[Loss], amount: str) -> str:
    kinds = {"delete" if loss.git and not loss.git.head else loss.effect.kind for loss in losses}
    if kinds == {"delete"}:
        return tr("deletes {amount}", amount=amount)
    if kinds == {"overwrite"}:
        return tr("overwrites {amount}", amount=amount)
    if kinds == {"move"}:
        return tr("moves {amount}", amount=amount)
    if kinds == {"permissions"}:
        return tr("changes the permissions of {amount}", amount=amount)
    if kinds <= {"delete", "overwrite", "discard"}:
        return tr("deletes or overwrites {amount}", amount=amount)
    return tr("changes {amount}", amount=amount)


def recoverable(states: set[Fate]) -> str:
    """Why files with these fates are no loss."""
    if states == {"in git"}:
        return tr("all of it is in git")
    if states == {"rebuildable"}:
        return tr("all of it can be rebuilt")
    if states == {"scratch"}:
        return tr("all of it is temporary")
    return tr("all of it is in git, temporary or can be rebuilt") if states else tr("there are no files in it")


def listed(names: Sequence[str], total: int = 0) -> str:
    shown = [text.shorten(name, _LONGEST_NAME) for name in names[:_MOST_NAMED]]
    return ", ".join(shown + ["…"] * (max(total, len(names)) > len(shown)))


def count_files(count: int) -> str:
    return tr("1 file") if count == 1 else tr("{count} files", count=f"{count:,}")


def count_commits(count: int) -> str:
    return tr("1 unpushed commit") if count == 1 else tr("{count} unpushed commits", count=f"{count:,}")


def count_stashes(count: int) -> str:
    return tr("1 stash") if count == 1 else tr("{count} stashes", count=count)
