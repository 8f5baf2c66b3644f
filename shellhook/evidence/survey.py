"""The losses of a whole line, measured against one deadline."""

from __future__ import annotations

import os

from shellhook.core.deadline import OverBudget
from shellhook.core.locate import is_within, reach
from shellhook.core.model import FILE_CHANGES
from shellhook.evidence import glance, walk
from shellhook.evidence.git import GitError
from shellhook.evidence.loss import REBUILDABLE, Loss
from shellhook.evidence.sorting import Sorter
from shellhook.evidence.targets import Targets, is_locatable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from shellhook.core.deadline import Deadline
    from shellhook.core.model import Call, Effect, Verdict

_FINDING_SHARE = 0.55  # of the time; git and sorting get the rest
_REDIRECTING_GIT = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_CHANGING_GLOBS = ("shopt", "setopt", "unsetopt")
_AWAY_FROM_FILES = ("read", "send", "destroy", "control")


class Survey:
    def __init__(self, verdict: Verdict, deadline: Deadline) -> None:
        self.verdict = verdict
        self.deadline = deadline
        self.sorter = Sorter(verdict)
        self.losses: list[Loss] = []
        self.arrivals = {effect.call: effect for effect in verdict.effects if effect.replaces and not effect.assumed}
        self.vacated: dict[str, Call | None] = {}  # paths that the line has deleted or moved away so far, and by what
        self._moves: dict[Call | None, list[tuple[str, str]]] = {}

    def find(self, effects: Sequence[Effect], enters: Callable[[Effect], bool]) -> None:
        """Find the files of each effect. `enters` says whether those inside its folders are wanted."""
        finding = self.deadline.share(_FINDING_SHARE)
        for effect in effects:
            loss = Loss(effect)
            if effect.kind == "discard":
                self._guarded([loss], self._read_git, loss)
            else:
                self._guarded([loss], self._read_disk, loss, enters(effect), finding)
            self.losses.append(loss)
            if loss.moves:
                self._moves.setdefault(effect.call, []).extend(loss.moves)
            if loss.exact and effect.kind in ("delete", "move") and effect.recursive:
                self.vacated.update(dict.fromkeys(loss.roots, effect.call))

    def _guarded(self, losses: Sequence[Loss], step: Callable[..., None], *arguments: object) -> None:
        try:
            step(*arguments)
        except (OverBudget, OSError, GitError):
            for loss in losses:
                loss.complete = False

    def _read_disk(self, loss: Loss, enters: bool, deadline: Deadline) -> None:
        deadline.check()
        targets = Targets(loss, self, deadline)
        targets.find(enters)
        if loss.destroys:
            for source in self._carried_into(loss, deadline):
                loss.carried = True
                targets.take(source)

    def _carried_into(self, loss: Loss, deadline: Deadline) -> list[str]:
        """`mv notes build/ && rm -rf build` deletes the notes."""
        moves = [move for call, moves in self._moves.items() if call is not loss.effect.call for move in moves]
        if not moves:
            return []
        doomed = [*loss.roots, *([os.path.realpath(reach(loss.effect))] if loss.effect.glob else [])]
        sources = []
        for source, landing in reversed(moves):
            deadline.check()
            if any(is_within(landing, root) for root in doomed):
                sources.append(source)
                doomed.append(source)
            else:
                sources += [source + root[len(landing) :] for root in loss.roots if is_within(root, landing)]
        return [source for source in sources if os.path.lexists(source)]

    def _read_git(self, loss: Loss) -> None:
        from shellhook.evidence import discards

        effect, call, verdict = loss.effect, loss.effect.call, self.verdict
        reader = discards.READERS.get(effect.rule["id"] if effect.rule else "")
        repository = self.sorter.repositories.at(os.path.realpath(call.cwd)) if call and call.cwd else None
        is_redirected = any(name in verdict.assigned or name in verdict.request.env for name in _REDIRECTING_GIT)
        if not (reader and call and repository) or is_redirected:
            raise GitError("the repository is not known")
        loss.certain = call.known and "-c" not in call.argv[: call.argv.index(call.operands[0])]
        reader(discards.Discard(loss, call, repository, self.sorter, self.deadline))

    def sort(self) -> None:
        losses = [loss for loss in self.losses if loss.files or loss.folders or loss.caches]
        self._guarded(losses, self._sort, losses)

    def _sort(self, losses: Sequence[Loss]) -> None:
        tracked = self.sorter.tracked([cache.path for loss in losses for cache in loss.caches], self.deadline)
        for loss in losses:
            for cache in [cache for cache in loss.caches if cache.path in tracked]:
                loss.caches.remove(cache)
                walk.gather(loss, cache, self.deadline.share(_FINDING_SHARE))
            if loss.effect.kind in ("delete", "discard"):
                self.sorter.doomed += loss.git_folders
                self.sorter.doomed += [
                    root.partition("/.git/")[0] + "/.git" for root in loss.roots if _is_history(root)
                ]
        self.sorter.sort(losses, self.deadline)
        for loss in self.losses:
            loss.sorted = True

    def count_caches(self) -> None:
        """With the time that is left. Their names have proved them rebuildable, so only the count depends on this."""
        deadline = self.deadline.share(0.75)
        for loss in self.losses:
            while loss.caches:
                inside = Loss(loss.effect)
                self._guarded([inside], walk.gather, inside, loss.caches[-1], deadline)
                for item in inside.files:
                    item.state = REBUILDABLE
                loss.files += inside.files
                loss.mounts += inside.mounts
                if not inside.complete:
                    return
                loss.caches.pop()

    def doubt(self) -> None:
        """Withdraw the proof of each loss whose place an earlier command of the line may change."""
        losses = {id(loss.effect): loss for loss in self.losses}
        changes_globs = any(call.program in _CHANGING_GLOBS for call in self.verdict.calls)
        earlier: list[Effect] = []
        for effect in self.verdict.effects:
            loss = losses.get(id(effect))
            if loss and self.deadline.left():
                loss.disturbed = any(_disturbs(other, losses.get(id(other)), loss) for other in earlier)
                loss.certain &= not (loss.disturbed or (changes_globs and effect.glob))
            elif loss:
                loss.certain = False
            if effect.kind not in _AWAY_FROM_FILES and not effect.host and not effect.empty:
                earlier.append(effect)


def measurable(verdict: Verdict) -> list[Effect]:
    """The effects that would take something from this machine's disk, at a place that is known."""
    local = [effect for effect in glance.taking(verdict) if not effect.host]
    return [effect for effect in local if effect.kind == "discard" or is_locatable(effect)]


def _is_history(path: str) -> bool:
    return path.partition("/.git/")[2].startswith(("objects", "refs", "HEAD", "packed-refs"))


def _disturbs(earlier: Effect, its_loss: Loss | None, loss: Loss) -> bool:
    effect = loss.effect
    if earlier.call is effect.call:
        return False
    # A file that is not there now can only come to hold what the line itself makes.
    is_new_file = effect.kind in ("overwrite", "write") and not loss.files
    if earlier.kind == "discard" and its_loss and its_loss.proven and its_loss.git:
        found = its_loss.git
        changes_refs = found.branches or found.next_head != found.head
        return bool(changes_refs or any(item.path.endswith("/.gitignore") for item in its_loss.files))
    if earlier.kind not in FILE_CHANGES:
        is_fetch = earlier.call is not None and [earlier.call.program, *earlier.call.operands[:1]] == ["git", "fetch"]
        return not (is_new_file or is_fetch)
    if not earlier.path or not earlier.resolved:
        return True
    if earlier.kind == "delete" and not loss.git:
        return False  # it leaves less to lose
    place = os.path.realpath(reach(earlier))
    ours = [loss.git.repository.top] if loss.git else [reach(effect), os.path.realpath(reach(effect))]
    return any(is_within(one, other) or is_within(other, one) for one in ours for other in (place, reach(earlier)))
