"""Sums up a survey in figures and in a sentence, such as "deletes 3 files (2 kB); 1 is not in git: a.txt"."""

from collections.abc import Sequence

from shellhook.core import text
from shellhook.core.deadline import Deadline
from shellhook.core.i18n import tr
from shellhook.core.paths import common_folder, short_path
from shellhook.core.verdict import Impact
from shellhook.core.vocabulary import Fate
from shellhook.evidence.fates import GONE_FOR_GOOD, Loss
from shellhook.evidence.survey import Survey
from shellhook.reach.contents import Item, folder_contents

_MOST_NAMED = 3
_MOST_SORTED = 1000  # files, among which the names to show are picked
_LONGEST_NAME = 60
_CACHES_SHARE = 0.75  # of the time that is left


def summarize(survey: Survey) -> Impact:
    return _Summary(survey).impact()


class _Summary:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._cwd = survey.line.request.cwd
        losses = [loss for loss in survey.losses if loss.effect.kind != "create"]
        is_all_located = len(survey.losses) == len(survey.line.taking)
        self._cached, are_caches_counted = _list_caches(losses, survey.deadline.share(_CACHES_SHARE))
        self._is_counted = (
            is_all_located and are_caches_counted and not any("incomplete" in each.doubts for each in losses)
        )
        # What is destroyed matters more than what is moved: `mv a b` is about the old b.
        self._losses = [loss for loss in losses if loss.destroys and (self._has_files(loss) or loss.git)] or losses
        self._fates: dict[str, Fate] = {item.path: loss.fate(item) for loss in self._losses for item in loss.files}
        self._fates |= {item.path: "rebuildable" for loss in self._losses for item in self._cached[loss]}
        items = {item.path: item for loss in self._losses for item in (*loss.files, *self._cached[loss])}
        self._items = list(items.values())
        self._lost = [item for item in self._items if self._fates[item.path] in GONE_FOR_GOOD]
        self._is_exact = not any("superset" in loss.doubts for loss in self._losses)
        self._bytes = sum(item.size for item in self._items)
        self._is_complete = self._is_counted and self._is_exact
        self._prefix = self._common_folder()

    def impact(self) -> Impact:
        clauses = [self._amount_clause(), self._fate_clause(), *self._git_clauses()]
        summary = tr("; ").join(filter(None, clauses))
        files = len(self._items)
        return Impact(files, self._bytes, len(self._lost), self._is_complete, self._prefix, summary, self._listing)

    def _has_files(self, loss: Loss) -> bool:
        return bool(loss.files or self._cached[loss])

    def _listing(self) -> list[tuple[str, str]]:
        return sorted((path, "unrecoverable" if fate in GONE_FOR_GOOD else fate) for path, fate in self._fates.items())

    def _common_folder(self) -> str:
        """Return the deepest folder that holds every file, with a final slash."""
        if not self._items:
            return ""
        paths = [item.path for item in self._items]
        if not self._is_counted:  # the files that were not reached lie elsewhere below the roots
            paths += [root + "/" for loss in self._losses for root in loss.roots]
        return common_folder(paths).rstrip("/") + "/"

    def _amount_clause(self) -> str:
        if not self._items:
            is_missing = all(
                loss.effect.kind == "delete" and not (loss.folders or loss.mounts) for loss in self._losses
            )
            return tr("nothing is there at the moment") if self._losses and is_missing and self._is_complete else ""
        amount = tr("{files} ({size})", files=count_files(len(self._items)), size=text.format_size(self._bytes))
        if not self._is_exact:
            amount = tr("up to {amount}", amount=amount) if self._is_counted else tr("an unknown number of files")
        elif not self._is_counted:
            amount = tr("at least {amount}", amount=amount)
        place = short_path(self._prefix, self._cwd)
        if len(self._items) == 1 and not self._lost and self._is_complete:
            place = short_path(self._items[0].path, self._cwd)
            amount = tr("{amount}: {name}", amount=amount, name=text.shorten(place, _LONGEST_NAME))
        elif place and (len(self._items) > 1 or not self._is_complete):
            amount = tr("{amount} in {folder}", amount=amount, folder=text.shorten(place, _LONGEST_NAME))
        return _with_verb([loss for loss in self._losses if self._has_files(loss)], amount)

    def _fate_clause(self) -> str:
        destroys_files = any(loss.destroys and self._has_files(loss) for loss in self._losses)
        if not (destroys_files and self._is_exact):
            return ""
        if not self._lost:
            return why_recoverable(set(self._fates.values())) if self._is_counted else ""
        if not all(loss.effect in self._survey.decided for loss in self._losses if loss.files):
            return tr("git was not asked about all of them")
        edited = [item for item in self._lost if self._fates[item.path] == "edited"]
        others = [item for item in self._lost if self._fates[item.path] != "edited"]
        clauses = []
        if edited:
            clauses.append(self._edited_clause(edited))
        if others:
            clauses.append(self._only_copy_clause(others))
        return tr("; ").join(clauses)

    def _edited_clause(self, items: Sequence[Item]) -> str:
        if len(items) == 1:
            return tr("{name} has uncommitted edits", name=self._names(items))
        return tr("{count} have uncommitted edits: {names}", count=f"{len(items):,}", names=self._names(items))

    def _only_copy_clause(self, items: Sequence[Item]) -> str:
        untracked = (item for item in items if self._fates[item.path] != "history goes too")
        if not any(map(self._survey.repository_of, untracked)):
            return tr("no other copy is known: {names}", names=self._names(items))
        if len(items) == 1:
            return tr("1 is not in git: {names}", names=self._names(items))
        return tr("{count} are not in git: {names}", count=f"{len(items):,}", names=self._names(items))

    def _names(self, items: Sequence[Item]) -> str:
        """List the first few files by name. Those of a repository that is deleted come last."""
        first = sorted(
            items[:_MOST_SORTED],
            key=lambda item: ("/.git/" in item.path, self._fates[item.path] == "history goes too", item.path),
        )
        names = [short_path(item.path, self._cwd) for item in first[:_MOST_NAMED]]
        return list_names(names, len(items))

    def _git_clauses(self) -> list[str]:
        discarded = [loss.git for loss in self._losses if loss.git]
        lost = {item.path for item in self._lost}
        staged = [short_path(path, self._cwd) for work in discarded for path in work.staged if path not in lost]
        commits = [subject for work in discarded for subject in work.commits]
        stashes = [message for work in discarded for message in work.stashes]
        parts = []
        if staged:
            parts.append(tr("discards what is staged for {names}", names=list_names(staged)))
        if commits:
            parts.append(tr("drops {what}: {names}", what=count_commits(len(commits)), names=list_names(commits)))
        if stashes:
            parts.append(tr("drops {what}: {names}", what=count_stashes(len(stashes)), names=list_names(stashes)))
        return parts


def _list_caches(losses: Sequence[Loss], deadline: Deadline) -> tuple[dict[Loss, list[Item]], bool]:
    """Return the files in each loss's caches, and whether that is all of them.

    Their folders' names have already proved them rebuildable, so only the count needs this.
    """
    files: dict[Loss, list[Item]] = {loss: [] for loss in losses}
    for loss in losses:
        for cache in reversed(loss.caches):
            inside = folder_contents(loss.effect, cache, deadline)
            files[loss] += inside.files
            if inside.doubts:
                return files, False
    return files, True


def _with_verb(losses: Sequence[Loss], amount: str) -> str:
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


def why_recoverable(fates: set[Fate]) -> str:
    """Say why files with these fates are no loss."""
    if fates == {"in git"}:
        return tr("all of it is in git")
    if fates == {"rebuildable"}:
        return tr("all of it can be rebuilt")
    if fates == {"scratch"}:
        return tr("all of it is temporary")
    return tr("all of it is in git, temporary or can be rebuilt") if fates else tr("there are no files in it")


def list_names(names: Sequence[str], total: int = 0) -> str:
    """Join the first few names, with an ellipsis if there are more. `total` counts any that are not given."""
    shown = [text.shorten(name, _LONGEST_NAME) for name in names[:_MOST_NAMED]]
    if max(total, len(names)) > len(shown):
        shown.append("…")
    return ", ".join(shown)


def count_files(count: int) -> str:
    return tr("1 file") if count == 1 else tr("{count} files", count=f"{count:,}")


def count_commits(count: int) -> str:
    return tr("1 unpushed commit") if count == 1 else tr("{count} unpushed commits", count=f"{count:,}")


def count_stashes(count: int) -> str:
    return tr("1 stash") if count == 1 else tr("{count} stashes", count=count)
