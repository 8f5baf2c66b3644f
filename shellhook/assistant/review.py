"""Reviews a proposed command: gathers the gate's verdict, the policy's limits, and previews for the person."""

import os
from dataclasses import dataclass
from typing import Any, Self

from shellhook.assistant import previews
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.situation import Situation, user_name
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.model import FILE_CHANGES, Risk
from shellhook.core.paths import is_within
from shellhook.core.verdict import Verdict
from shellhook.policy import generated
from shellhook.reach.line import AMPLE_SECONDS, Reach

_LONGEST_PATH = 200


@dataclass
class Review:
    """A proposal, with all that the person is shown before deciding to run it."""

    proposal: Proposal
    verdict: Verdict
    risk: Risk
    barred: list[str]  # the hard rules that it breaks
    warnings: list[str]
    renames: previews.RenamePreview | None = None
    matches: int | None = None  # how many files a `find` would change, if that is known
    signalled: list[str] | None = None  # the processes that it would signal by name

    @classmethod
    def from_proposal(cls, situation: Situation, proposal: Proposal) -> Self:
        """Put a proposal through the gate and the hard rules, and preview what it would do."""
        verdict = situation.check(proposal.command)
        risk = max(verdict.risk, proposal.risk)
        barred = generated.broken_hard_rules(verdict, situation.read(proposal.command).line, risk, user_name())
        review = cls(proposal, verdict, risk, barred, _warnings(situation, proposal, verdict))
        if not proposal.left_to_fill:
            review.renames = previews.renamed(situation, verdict)
            review.matches = _count_matches(verdict)
            review.signalled = previews.signalled(verdict)
        return review

    def matches_in_words(self) -> str:
        if self.matches is None:
            return ""
        return tr("1 file matches") if self.matches == 1 else tr("{count:,} files match", count=self.matches)

    @property
    def runnable(self) -> bool:
        return not (self.barred or self.proposal.only_suggested or self.proposal.left_to_fill)

    @property
    def needs_reason(self) -> bool:
        return generated.needs_reason(self.verdict)

    def needs_confirming(self) -> bool:
        has_unsafe_renames = self.renames is not None and not self.renames.is_safe
        return generated.needs_confirming(
            self.verdict,
            self.risk,
            is_doubtful=bool(self.proposal.doubts) or self.proposal.source == "tldr" or has_unsafe_renames,
            is_batch=bool(self.renames or self.signalled),
            has_warnings=bool(self.warnings),
        )

    def to_json(self) -> dict[str, Any]:
        extras = {
            "barred": self.barred,
            "warnings": self.warnings + (self.renames.warnings() if self.renames else []),
            "renames": self.renames and self.renames.to_json(),
            "needs_reason": self.needs_reason,
        }
        answer = self.proposal.to_json() | {"risk": self.risk.label, "runnable": self.runnable}
        counts = {"matches": self.matches, "processes": self.signalled}
        answer |= {name: value for name, value in extras.items() if value}
        return answer | {name: value for name, value in counts.items() if value is not None}


def _warnings(situation: Situation, proposal: Proposal, verdict: Verdict) -> list[str]:
    warnings = list(proposal.doubts)
    if not proposal.left_to_fill:
        warnings += _missing_paths(situation, verdict)
    if "***" in proposal.command and proposal.source == "model":
        warnings.append(tr("*** stands for a secret that the model was not shown; edit it in"))
    if proposal.not_installed:
        warnings.append(tr("{program} is not installed", program=proposal.not_installed))
    return warnings


def _count_matches(verdict: Verdict) -> int | None:
    """Return how many files the line's `find` would change, or None if it has no such `find` or the count is unsure."""
    changes = (effect for effect in verdict.effects if effect.kind in ("move", "delete", "permissions"))
    reach = Reach(verdict.line, AMPLE_SECONDS)
    found = [reach.targets(effect) for effect in changes if effect.search and not effect.assumed]
    if not found or any(not targets.doubts.isdisjoint({"incomplete", "superset"}) for targets in found):
        return None
    return len({path for targets in found for path in targets.handed})


def _missing_paths(situation: Situation, verdict: Verdict) -> list[str]:
    """Warn of each path that the line needs, that does not exist, and that the line could not have made by then."""
    missing: dict[str, bool] = {}  # each path, and whether it is a pattern
    made: list[str] = []
    reach = Reach(verdict.line, AMPLE_SECONDS)
    for effect in verdict.effects:
        if effect.kind in ("unknown", "change"):
            break  # that command may make anything
        if effect.host or effect.assumed or effect.is_nested or not (effect.path and effect.resolved):
            continue
        if effect.search and not effect.glob and os.path.lexists(effect.target):
            continue  # the folder where a find starts is there, and there is no need to walk it
        if effect.kind in ("read", "move", "delete", "permissions"):
            is_made = any(is_within(effect.target, path) for path in made)
            if not is_made and not any(map(os.path.lexists, reach.targets(effect).everywhere)):
                missing[effect.target] = effect.glob
        elif effect.kind in FILE_CHANGES:
            made.append(effect.target)
    return [_not_there(situation, path, is_glob) for path, is_glob in missing.items()]


def _not_there(situation: Situation, path: str, is_glob: bool) -> str:
    shown = text.shorten(situation.spelled(path), _LONGEST_PATH)
    return tr("nothing matches {path}", path=shown) if is_glob else tr("{path} does not exist", path=shown)
