"""What the gate answers. Each of these is made once, whole."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from shellhook.core.kinds import Action, Span
from shellhook.core.model import Call, Effect, Line, Request, Risk, Settings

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
Move = tuple[Risk, Risk, str]  # a risk, what it became, and why


@dataclass(eq=False, frozen=True)
class Finding:
    """One rule that applies, in words."""

    rule: str  # its id
    risk: Risk
    message: str  # translated, and not yet escaped for a terminal
    effect: Effect | None
    safer: str  # a command
    action: Action | None  # the least that is done about it, whatever the risk and the mode say
    moves: Sequence[Move]
    is_of_lifecycle: bool

    @property
    def span(self) -> Span:
        return self.effect.span if self.effect else (0, 0)

    @property
    def is_serious(self) -> bool:
        return self.risk >= Risk.MEDIUM or self.action is not None

    def to_json(self) -> dict[str, Any]:
        return {
            "rule": self.rule,
            "risk": self.risk.label,
            "message": self.message,
            "safer": self.safer,
            "span": list(self.span),
        }


@dataclass(eq=False, frozen=True)
class Impact:
    """What the evidence measured, over the whole line."""

    files: int
    bytes: int
    unrecoverable: int
    complete: bool
    folder: str  # the deepest that holds them all
    summary: str  # "deletes 412 files (38 MB); 3 are not in git: notes/idea.txt, …"
    listing: Callable[[], list[tuple[str, str]]]  # each file, with rebuildable, scratch, in git or unrecoverable

    def to_json(self) -> dict[str, Any]:
        return {
            "files": self.files,
            "bytes": self.bytes,
            "unrecoverable": self.unrecoverable,
            "complete": self.complete,
        }


@dataclass(frozen=True)
class Promise:
    """Whether the line could be undone. `undo/words.py` words it."""

    state: Undoable
    size: int = 0  # of what is too large, or of the space that is left
    at_least: bool = False

    @property
    def is_made(self) -> bool:
        """Whether the person reads "can be undone"."""
        return self.state in ("yes", "but caches", "within the workspace")


@dataclass(eq=False, frozen=True)
class WatchedControls:
    """The lifecycle projects whose controls are to be compared before and after a call."""

    changes: dict[str, str]  # by root: the active change
    paths: dict[str, list[str]]  # by root: what the checkpoint may not leave out
    is_required: bool  # the call passes only because of this


@dataclass(eq=False)
class Verdict:
    """What is to be done about a line, and why."""

    line: Line
    action: Action = "allow"
    findings: Sequence[Finding] = ()  # worst first
    _: KW_ONLY
    impact: Impact | None = None
    undo: Promise | None = None  # None if nothing is lost, or nobody will read it
    override: str = ""  # what a person may type to run a denied line; empty if nothing will do
    hint: str = ""  # for a person: how to stop this interruption from recurring
    code: str = ""  # an agent's denial: the code for `shellhook allow-once`
    spends: str = ""  # the code of the one-time pass that lets this call through
    may_ask: bool = False  # an agent's denial that its host may put to the person instead
    guidance: str = ""  # an agent's denial in a lifecycle project: what is writable, and what to ask for
    step: str = ""  # names the lifecycle project, change and step, so that a shell warns once for each
    watch: WatchedControls | None = None  # an agent's call that a lifecycle project answers for by its checkpoint
    notices: Sequence[str] = ()  # to tell a person once: broken or untrusted settings
    failure: str = ""  # if the gate itself failed: why

    @property
    def risk(self) -> Risk:
        return max((finding.risk for finding in self.findings), default=Risk.NONE)

    @property
    def request(self) -> Request:
        return self.line.request

    @property
    def settings(self) -> Settings:
        return self.line.settings

    @property
    def effects(self) -> Sequence[Effect]:
        return self.line.effects

    @property
    def calls(self) -> Sequence[Call]:
        return self.line.calls

    def to_json(self) -> dict[str, Any]:
        return {
            "action": self.action,
            "risk": self.risk.label,
            "findings": [finding.to_json() for finding in self.findings],
            "effects": [effect.to_json() for effect in self.effects if not effect.assumed],
            "impact": self.impact and self.impact.to_json(),
        }
