"""The losses of a whole line, measured against one deadline."""

from __future__ import annotations

import os
from collections.abc import Sequence

from shellhook.core.deadline import OverBudget
from shellhook.core.kinds import Doubt
from shellhook.core.model import Effect, Line
from shellhook.evidence import order
from shellhook.evidence.fates import Fates, Loss, is_precious
from shellhook.git.repository import Repository
from shellhook.git.running import GitError
from shellhook.reach import spelling
from shellhook.reach.contents import Contents, Item, below, look_at
from shellhook.reach.line import Reach

_FEW_FILES = 1000
_TRACKED_CACHES_SHARE = 0.55  # of the time that is left


class Survey:
    """With `in_full`, everything is counted. Otherwise only what could change the verdict is looked at."""

    def __init__(self, reach: Reach, in_full: bool) -> None:
        reach.restart_clock()
        self.line = reach.line
        self.deadline = reach.deadline
        self.fates = Fates(self.line)
        found = [
            reach.contents(effect, in_full or effect.kind in ("delete", "overwrite"), self.fates.unentered(effect))
            for effect in measurable(self.line)
        ]
        parts = [[contents] for contents in found]
        is_wanted = in_full or any(map(_may_hide_work, found))
        self.decided: set[Effect] = set()  # the effects whose files' fates are known
        if is_wanted and self._decide_fates(parts):
            self.decided.update(contents.effect for contents in found)
        preceded = order.preceded(self.line, found, self.deadline) if is_wanted else set()
        fed = order.fed(self.line, found) if is_wanted else set(self.line.taking)
        moves = any(contents.moves for contents in found)
        # Effects whose paths are not known in full, but lie in a folder that is not there.
        self.in_vain = {
            effect for effect in self.line.taking if not moves and effect not in fed and _lacks_folder(effect)
        }
        self.losses: list[Loss] = []
        for own in parts:
            doubts: set[Doubt] = {"preceded"} if own[0].effect in preceded else set()
            if is_wanted and own[0].effect not in self.decided and _holds_anything(own[0]):
                doubts.add("incomplete")
            self.losses.append(Loss(own, self.fates.known, doubts, own[0].effect in fed))

    def _decide_fates(self, parts: list[list[Contents]]) -> bool:
        """Also adds to each effect's parts the caches that git tracks. False if time ran out or git failed."""
        try:
            tracked = self.fates.tracked([cache.path for own in parts for cache in own[0].unentered], self.deadline)
            for own in parts:
                share = self.deadline.share(_TRACKED_CACHES_SHARE)
                own += [below(own[0].effect, cache, share) for cache in own[0].unentered if cache.path in tracked]
            found = [contents for own in parts for contents in own if _holds_anything(contents)]
            doomed = [folder for contents in found for folder in _doomed_git_folders(contents)]
            # Small losses go first, so that a huge one later in the line cannot use up their time.
            huge = {contents.effect for contents in found if len(contents.files) > _FEW_FILES}
            self.fates.decide([contents for contents in found if contents.effect not in huge], doomed, self.deadline)
            self.decided.update(own[0].effect for own in parts if own[0].effect not in huge)
            self.fates.decide([contents for contents in found if contents.effect in huge], doomed, self.deadline)
        except (OverBudget, OSError, GitError):
            return False
        return True

    def repository_of(self, item: Item) -> Repository | None:
        return self.fates.repositories.at(os.path.dirname(item.path))

    def not_ignored(self, items: Sequence[Item]) -> list[Item]:
        """Those of the files that git does not ignore; none if git does not say."""
        try:
            ignored = self.fates.ignored([item.path for item in items], self.deadline)
        except (OverBudget, GitError):
            return []
        return [item for item in items if item.path not in ignored]

    def only_in_clone(self, top: str) -> tuple[int, int] | None:
        """How many commits and stashes only this clone has. None if git does not say."""
        repository = self.fates.repositories.at(top)
        if repository is None:
            return None
        try:
            commits = repository.commits(["--exclude=refs/stash", "--all", "--not", "--remotes"], self.deadline)
            return len(commits), len(repository.stashes(self.deadline))
        except (OverBudget, GitError):
            return None


def measurable(line: Line) -> list[Effect]:
    """The effects that would take something from this machine's disk, at a place that is known."""
    local = [effect for effect in line.taking if not effect.host]
    return [effect for effect in local if effect.kind == "discard" or spelling.is_locatable(effect)]


def _lacks_folder(effect: Effect) -> bool:
    if effect.resolved or effect.host or not effect.path or "\0" in effect.path:
        return False
    try:
        return look_at(spelling.without_patterns(effect.path)) is None
    except OSError:
        return False


def _holds_anything(contents: Contents) -> bool:
    return bool(contents.files or contents.folders or contents.unentered)


def _may_hide_work(contents: Contents) -> bool:
    effect = contents.effect
    if effect.kind not in ("delete", "overwrite") or not (contents.files or contents.unentered):
        return False
    is_many = contents.folders or contents.unentered or effect.sources or effect.glob or contents.carried
    return bool(is_many) or any(map(is_precious, contents.roots))


def _doomed_git_folders(contents: Contents) -> list[str]:
    if contents.effect.kind not in ("delete", "discard"):
        return []
    history = ("objects", "refs", "HEAD", "packed-refs")
    parts = (root.partition("/.git/") for root in contents.roots)
    return [*contents.git_folders, *(top + "/.git" for top, _, inside in parts if inside.startswith(history))]
