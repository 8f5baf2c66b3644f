"""What the gate answers. Each of these is made once, whole."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal

from shellhook.core.kinds import Action, Rule
from shellhook.core.model import MEDIUM, NONE, RISKS, Effect, Line

Undoable = Literal[
    "yes",
    "but caches",
    "within the workspace",
    "no",
    "too large",
    "no space",
    "store full",
    "store goes too",
    "uncounted",
    "slow",
    "unseen",
]
Move = tuple[int, int, str]  # a risk, what it became, and why


class Finding:
    def __init__(
        self,
        rule: Rule,
        risk: int,
        message: str,
        effect: Effect | None,
        safer: str,
        action: Action | None,
        moves: Sequence[Move],
    ) -> None:
        self.rule = rule["id"]
        self.is_of_lifecycle = "lifecycle" in rule
        self.risk = risk
        self.message = message  # translated, and not yet escaped for a terminal
        self.effect = effect
        self.safer = safer  # a command
        self.action = action  # the least that is done about it, whatever the risk and the mode say
        self.moves = moves
        self.span = effect.span if effect else (0, 0)

    @property
    def is_serious(self) -> bool:
        return self.risk >= MEDIUM or self.action is not None

    def to_json(self) -> dict[str, Any]:
        return {
            "rule": self.rule,
            "risk": RISKS[self.risk],
            "message": self.message,
            "safer": self.safer,
            "span": list(self.span),
        }


class Impact:
    """What the evidence measured, over the whole line."""

    def __init__(
        self,
        files: int,
        size: int,
        unrecoverable: int,
        complete: bool,
        folder: str,
        summary: str,
        listing: Callable[[], list[tuple[str, str]]],
    ) -> None:
        self.files = files
        self.bytes = size
        self.unrecoverable = unrecoverable
        self.complete = complete
        self.folder = folder  # the deepest that holds them all
        self.summary = summary  # "deletes 412 files (38 MB); 3 are not in git: notes/idea.txt, …"
        self.listing = listing  # (path, rebuildable | scratch | in git | unrecoverable) for each file

    def to_json(self) -> dict[str, Any]:
        return {
            "files": self.files,
            "bytes": self.bytes,
            "unrecoverable": self.unrecoverable,
            "complete": self.complete,
        }


class Promise:
    """Whether the line could be undone. `undo/words.py` words it."""

    def __init__(self, state: Undoable, size: int = 0, at_least: bool = False) -> None:
        self.state = state
        self.size = size  # of what is too large, or of the space that is left
        self.at_least = at_least

    @property
    def is_made(self) -> bool:
        """Whether the person reads "can be undone"."""
        return self.state in ("yes", "but caches", "within the workspace")


class WatchedControls:
    """The lifecycle projects whose controls are to be compared before and after a call."""

    def __init__(self, changes: dict[str, str], paths: dict[str, list[str]], is_required: bool) -> None:
        self.changes = changes  # by root: the active change
        self.paths = paths  # by root: what the checkpoint may not leave out
        self.is_required = is_required  # the call passes only because of this


class Verdict:
    def __init__(
        self,
        line: Line,
        action: Action = "allow",
        findings: Sequence[Finding] = (),
        *,
        impact: Impact | None = None,
        undo: Promise | None = None,
        override: str = "",
        hint: str = "",
        code: str = "",
        spends: str = "",
        may_ask: bool = False,
        guidance: str = "",
        step: str = "",
        watch: WatchedControls | None = None,
        notices: Sequence[str] = (),
        failure: str = "",
    ) -> None:
        self.line = line
        self.request, self.settings, self.effects, self.calls = line.request, line.settings, line.effects, line.calls
        self.action = action
        self.findings = findings  # worst first
        self.risk = max(finding.risk for finding in findings) if findings else NONE
        self.impact = impact
        self.undo = undo  # None if nothing is lost, or nobody will read it
        self.override = override  # what a person may type to run a denied line; empty if nothing will do
        self.hint = hint  # for a person: how to stop this interruption from recurring
        self.code = code  # an agent's denial: the code for `shellhook allow-once`
        self.spends = spends  # the code of the one-time pass that lets this call through
        self.may_ask = may_ask  # an agent's denial that its host may put to the person instead
        self.guidance = guidance  # an agent's denial in a lifecycle project: what is writable, and what to ask for
        self.step = step  # names the lifecycle project, change and step, so that a shell warns once for each
        self.watch = watch  # an agent's call that a lifecycle project answers for by its checkpoint
        self.notices = notices  # to tell a person once: broken or untrusted settings
        self.failure = failure  # the gate itself failed: why

    def to_json(self) -> dict[str, Any]:
        return {
            "action": self.action,
            "risk": RISKS[self.risk],
            "findings": [finding.to_json() for finding in self.findings],
            "effects": [effect.to_json() for effect in self.effects if not effect.assumed],
            "impact": self.impact and self.impact.to_json(),
        }
