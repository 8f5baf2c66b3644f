"""A proposal after the gate, the hard rules and the ask mode have had their say."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

from shellhook.assistant import hard_rules, processes, renames
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.renames import Preview
from shellhook.assistant.situation import Situation
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.model import FILE_CHANGES, Risk
from shellhook.core.paths import is_within
from shellhook.core.verdict import Verdict
from shellhook.reach.line import UNHURRIED, Reach

_DELETIONS = ("delete", "discard", "destroy")


@dataclass
class Review:
    proposal: Proposal
    verdict: Verdict
    risk: Risk
    barred: list[str]  # the hard rules that it breaks
    warnings: list[str]
    renames: Preview | None
    matches: int | None  # how many files a `find` would change, if that is known
    signalled: list[str] | None  # the processes that it would signal by name

    @classmethod
    def of(cls, situation: Situation, proposal: Proposal) -> Review:
        verdict = situation.check(proposal.command)
        risk = max(verdict.risk, proposal.risk)
        barred = hard_rules.broken(situation, verdict, risk)
        warnings = [*proposal.doubts, *([] if proposal.left_to_fill else _missing_paths(situation, verdict))]
        if "***" in proposal.command and proposal.source == "model":
            warnings.append(tr("*** stands for a secret that the model was not shown; edit it in"))
        if proposal.not_installed:
            warnings.append(tr("{program} is not installed", program=proposal.not_installed))
        if proposal.left_to_fill:
            return cls(proposal, verdict, risk, barred, warnings, None, None, None)
        previews = _renames(situation, verdict), _matches(verdict), processes.signalled(verdict)
        return cls(proposal, verdict, risk, barred, warnings, *previews)

    def matches_in_words(self) -> str:
        if self.matches is None:
            return ""
        return tr("1 file matches") if self.matches == 1 else tr("{count:,} files match", count=self.matches)

    @property
    def runnable(self) -> bool:
        return not (self.barred or self.proposal.only_suggested or self.proposal.left_to_fill)

    @property
    def needs_reason(self) -> bool:
        return any(effect.rule and "upgrades_system" in effect.rule for effect in self.verdict.effects)

    def needs_confirming(self) -> bool:
        """The ask mode comes on top of the gate's own answer, and never loosens it."""
        verdict, mode = self.verdict, self.verdict.settings["ask.mode"]
        unsafe_renames = self.renames is not None and not self.renames.is_safe
        if (
            mode == "manual"
            or verdict.action == "confirm"
            or self.proposal.doubts
            or self.proposal.source == "tldr"
            or self.needs_reason
            or unsafe_renames
        ):
            return True
        if mode == "auto":
            return False
        if (
            self.risk >= Risk.HIGH
            or self.renames
            or self.signalled
            or any(effect.kind in _DELETIONS for effect in verdict.effects)
        ):
            return True
        listed = any(call.listed_as(verdict.settings["safe.programs"]) for call in verdict.calls)
        return mode == "safe" and (
            listed or self.risk >= Risk.MEDIUM or verdict.action != "allow" or bool(self.warnings)
        )

    def to_json(self) -> dict[str, Any]:
        extras = {
            "barred": self.barred,
            "warnings": self.warnings + (self.renames.warnings() if self.renames else []),
            "renames": self.renames and self.renames.to_json(),
            "needs_reason": self.needs_reason,
        }
        answer = self.proposal.to_json() | {"risk": self.risk.label, "runnable": self.runnable}
        counted = {"matches": self.matches, "processes": self.signalled}
        return (
            answer
            | {name: value for name, value in extras.items() if value}
            | {name: n for name, n in counted.items() if n is not None}
        )


def _renames(situation: Situation, verdict: Verdict) -> Preview | None:
    if not any(effect.kind == "move" for effect in verdict.effects):
        return None
    return renames.preview(situation, verdict)


def _matches(verdict: Verdict) -> int | None:
    chosen = [e for e in verdict.effects if e.search and not e.assumed and e.kind in ("move", "delete", "permissions")]
    reach = Reach(verdict.line, UNHURRIED)
    found = [reach.targets(effect) for effect in chosen]
    if not found or any(not targets.doubts.isdisjoint({"incomplete", "superset"}) for targets in found):
        return None
    return len({path for targets in found for path in targets.handed})


def _missing_paths(situation: Situation, verdict: Verdict) -> list[str]:
    """What the line reads or moves and is not there, up to the point where the line may have made it."""
    missing: dict[str, bool] = {}
    made: list[str] = []
    reach = Reach(verdict.line, UNHURRIED)
    for effect in verdict.effects:
        if effect.kind in ("unknown", "change"):
            break
        if (
            effect.host
            or effect.assumed
            or not effect.path
            or not effect.resolved
            or (effect.call and effect.call.nested)
        ):
            continue
        if effect.kind in ("read", "move", "delete", "permissions"):
            awaited = any(is_within(effect.target, path) for path in made)
            if not awaited and not any(map(os.path.lexists, reach.targets(effect).everywhere)):
                missing[effect.target] = effect.glob
        elif effect.kind in FILE_CHANGES:
            made.append(effect.target)
    return [_not_there(situation, path, is_glob) for path, is_glob in missing.items()]


def _not_there(situation: Situation, path: str, is_glob: bool) -> str:
    shown = text.shorten(situation.spelled(path), 200)
    return tr("nothing matches {path}", path=shown) if is_glob else tr("{path} does not exist", path=shown)
