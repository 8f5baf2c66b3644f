"""The survey in a sentence and in figures."""

from __future__ import annotations

from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.model import Impact
from shellhook.evidence.loss import IN_GIT, REBUILDABLE, SCRATCH, UNRECOVERABLE, common_folder
from shellhook.policy import findings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from shellhook.evidence.loss import Item, Loss
    from shellhook.evidence.survey import Survey

_MOST_NAMED = 3
_LONGEST_NAME = 60


class Measured(Impact):
    def __init__(self, survey: Survey, complete: bool) -> None:
        super().__init__()
        self.survey = survey
        self._verdict = survey.verdict
        losses = [loss for loss in survey.losses if loss.effect.kind != "create"]
        # What is destroyed matters more than what is moved: `mv a b` is about the old b.
        self._losses = [loss for loss in losses if loss.destroys and (loss.files or loss.git)] or losses
        self._items = list({item.path: item for loss in self._losses for item in loss.files}.values())
        self._lost = [item for item in self._items if item.state == UNRECOVERABLE]
        self._counted = complete and all(loss.complete and not loss.caches for loss in losses)
        self._exact = all(loss.exact for loss in self._losses)
        self.files = len(self._items)
        self.bytes = sum(item.size for item in self._items)
        self.unrecoverable = len(self._lost)
        self.complete = self._counted and self._exact
        self.prefix = self._prefix()
        self.summary = tr("; ").join(filter(None, [self._amount(), self._fate(), *self._git_work()]))

    def listing(self) -> list[tuple[str, str]]:
        return sorted((item.path, item.state) for item in self._items)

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
        place = findings.place_name(self.prefix, self._verdict)
        if self.files == 1 and not self._lost and self.complete:
            place = findings.place_name(self._items[0].path, self._verdict)
            amount = tr("{amount}: {name}", amount=amount, name=text.shorten(place, _LONGEST_NAME))
        elif place and (self.files > 1 or not self.complete):
            amount = tr("{amount} in {folder}", amount=amount, folder=text.shorten(place, _LONGEST_NAME))
        return _doing([loss for loss in self._losses if loss.files], amount)

    def _fate(self) -> str:
        if not self._items or not self._exact or not any(loss.destroys and loss.files for loss in self._losses):
            return ""
        if not self._lost:
            return recoverable({item.state for item in self._items}) if self._counted else ""
        names = self._names(self._lost)
        if not all(loss.sorted for loss in self._losses if loss.files):
            return tr("git was not asked about all of them")
        if not any(item.repository and not item.was_committed for item in self._lost):
            return tr("no other copy is known: {names}", names=names)
        if self.unrecoverable == 1:
            return tr("1 is not in git: {names}", names=names)
        return tr("{count} are not in git: {names}", count=f"{self.unrecoverable:,}", names=names)

    def _names(self, items: Sequence[Item]) -> str:
        """Edits come first, and a repository's own files last."""
        edited = [item for item in items if item.edited][:_MOST_NAMED]
        plain = [item for item in items[:1000] if not item.edited]
        plain.sort(key=lambda item: ("/.git/" in item.path, item.was_committed, item.path))
        names = [findings.place_name(item.path, self._verdict) for item in [*edited, *plain][:_MOST_NAMED]]
        return listed(names, len(items))

    def _git_work(self) -> list[str]:
        found = [loss.git for loss in self._losses if loss.git]
        lost = {item.path for item in self._lost}
        staged = [findings.place_name(path, self._verdict) for git in found for path in git.staged if path not in lost]
        commits = [subject for git in found for subject in git.commits]
        stashes = [message for git in found for _, message in git.stashes]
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


def recoverable(states: set[str]) -> str:
    if states == {IN_GIT}:
        return tr("all of it is in git")
    if states == {REBUILDABLE}:
        return tr("all of it can be rebuilt")
    if states == {SCRATCH}:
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
