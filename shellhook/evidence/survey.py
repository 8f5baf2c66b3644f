"""Measures all that a line would take from the disk, against one deadline."""

import os
from collections.abc import Sequence
from contextlib import suppress

from shellhook.core.deadline import OverBudget
from shellhook.core.model import Effect, Line
from shellhook.core.vocabulary import Doubt
from shellhook.evidence import order
from shellhook.evidence.fates import Fates, Loss, is_precious
from shellhook.git.repository import Repository
from shellhook.git.running import GitError
from shellhook.reach import path_text
from shellhook.reach.contents import Contents, Item, folder_contents, item_at
from shellhook.reach.line import Reach

_MOST_IN_A_SMALL_LOSS = 1000  # files
_TRACKED_CACHES_SHARE = 0.55  # of the time that is left


class Survey:
    """The losses of one line.

    With `in_full`, everything is counted. Otherwise only what could change the verdict is looked at.
    """

    def __init__(self, reach: Reach, in_full: bool) -> None:
        reach.restart_clock()
        self.line = line = reach.line
        self.deadline = reach.deadline
        self.fates = Fates(line)
        self.decided: set[Effect] = set()  # the effects whose files' fates are known
        taken = [
            reach.contents(effect, in_full or effect.kind in ("delete", "overwrite"), self.fates.unentered(effect))
            for effect in _measurable(line)
        ]
        self._tracked_caches: dict[Contents, list[Contents]] = {contents: [] for contents in taken}
        needs_fates = in_full or any(map(_may_hide_work, taken))
        if needs_fates:
            with suppress(OverBudget, OSError, GitError):
                self._enter_tracked_caches(taken)
                self._decide_fates(taken)
            preceded = order.preceded_effects(line, taken, self.deadline)
            fed = order.effects_meeting_unlisted_files(line, taken)
        else:
            preceded = set()
            fed = set(line.taking)

        # The effects that can take nothing: their paths are only partly known, but lie in a folder that is not there.
        self.in_missing_folder: set[Effect] = set()
        if not any(contents.moves for contents in taken):
            self.in_missing_folder.update(
                effect for effect in line.taking if effect not in fed and _lacks_folder(effect)
            )

        self.losses: list[Loss] = []
        for contents, caches in self._tracked_caches.items():
            doubts: set[Doubt] = set()
            if contents.effect in preceded:
                doubts.add("preceded")
            if needs_fates and contents.effect not in self.decided and not contents.is_empty:
                doubts.add("incomplete")
            self.losses.append(Loss(contents, caches, self.fates.known, doubts, contents.effect in fed))

    def _enter_tracked_caches(self, taken: list[Contents]) -> None:
        """List the cache folders that git tracks after all, since they may hold edits."""
        tracked = self.fates.tracked([cache.path for contents in taken for cache in contents.unentered], self.deadline)
        for contents in taken:
            deadline = self.deadline.share(_TRACKED_CACHES_SHARE)
            caches = [cache for cache in contents.unentered if cache.path in tracked]
            self._tracked_caches[contents] = [folder_contents(contents.effect, cache, deadline) for cache in caches]

    def _decide_fates(self, taken: list[Contents]) -> None:
        parts = [part for whole in taken for part in (whole, *self._tracked_caches[whole]) if not part.is_empty]
        git_folders = [folder for part in parts for folder in _deleted_git_folders(part)]
        huge = {part.effect for part in parts if len(part.files) > _MOST_IN_A_SMALL_LOSS}
        small = {contents.effect for contents in taken} - huge
        for effects in (small, huge):  # in this order, so that a huge loss cannot use up the time of the small ones
            self.fates.decide([part for part in parts if part.effect in effects], git_folders, self.deadline)
            self.decided.update(effects)

    def repository_of(self, item: Item) -> Repository | None:
        return self.fates.repositories.at(os.path.dirname(item.path))

    def not_ignored(self, items: Sequence[Item]) -> list[Item]:
        """Return the files that git does not ignore, of those given, or none if git does not answer."""
        try:
            ignored = self.fates.ignored([item.path for item in items], self.deadline)
        except (OverBudget, GitError):
            return []
        return [item for item in items if item.path not in ignored]

    def only_in_clone(self, top: str) -> tuple[int, int] | None:
        """Return how many commits and stashes only this clone has, or None if git does not answer."""
        repository = self.fates.repositories.at(top)
        if repository is None:
            return None
        try:
            commits = repository.commits(["--exclude=refs/stash", "--all", "--not", "--remotes"], self.deadline)
            return len(commits), len(repository.stashes(self.deadline))
        except (OverBudget, GitError):
            return None


def _measurable(line: Line) -> list[Effect]:
    """Return the effects that would take something from this machine's disk, at a place that is known."""
    local = [effect for effect in line.taking if not effect.host]
    return [effect for effect in local if effect.kind == "discard" or path_text.is_locatable(effect)]


def _lacks_folder(effect: Effect) -> bool:
    if effect.resolved or effect.host or not effect.path or "\0" in effect.path:
        return False
    try:
        return item_at(path_text.without_patterns(effect.path)) is None
    except OSError:
        return False


def _may_hide_work(contents: Contents) -> bool:
    """Return whether the effect destroys files that the person may not have thought of, or a precious one."""
    effect = contents.effect
    if effect.kind not in ("delete", "overwrite") or not (contents.files or contents.unentered):
        return False
    is_many = contents.folders or contents.unentered or effect.sources or effect.glob or contents.carried
    return bool(is_many) or any(map(is_precious, contents.roots))


def _deleted_git_folders(contents: Contents) -> list[str]:
    """Return the git folders that would lose their history, as a whole or by a vital part."""
    if contents.effect.kind not in ("delete", "discard"):
        return []
    history = ("objects", "refs", "HEAD", "packed-refs")
    parts = (root.partition("/.git/") for root in contents.roots)
    return [*contents.git_folders, *(top + "/.git" for top, _, inside in parts if inside.startswith(history))]
