"""The gate's answer to a request."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple

from shellhook.core.i18n import tr
from shellhook.core.model import Call, Effect, Line, Request, Risk, Settings
from shellhook.core.text import format_size
from shellhook.core.vocabulary import Action, Span

# Whether undo could take a line back, and if not, why. `undo/explanations.py` has a sentence for each.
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
RiskChange = tuple[Risk, Risk, str]  # the risk before, the risk after, and the reason


@dataclass(eq=False)
class Finding:
    """A rule that applies to a request, with its message filled in."""

    rule: str  # the rule's id
    risk: Risk
    message: str  # translated, and not yet escaped for a terminal
    effect: Effect | None
    safer: str  # a command that does the same job with less risk; may be empty
    action: Action | None  # the mildest action allowed, whatever the risk and the mode would give
    moves: Sequence[RiskChange]  # how the risk came to differ from the rule's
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


@dataclass(eq=False)
class Impact:
    """The files that the whole line would change or destroy, as counted on disk."""

    files: int
    bytes: int
    unrecoverable: int
    complete: bool  # false if the count was cut short
    folder: str  # the deepest folder that holds all the files
    summary: str  # "deletes 412 files (38 MB); 3 are not in git: notes/idea.txt, …"
    listing: Callable[[], list[tuple[str, str]]]  # each file, and whether it could be had again

    def to_json(self) -> dict[str, Any]:
        return {
            "files": self.files,
            "bytes": self.bytes,
            "unrecoverable": self.unrecoverable,
            "complete": self.complete,
        }


class Promise(NamedTuple):
    """Whether the line could be undone."""

    state: Undoable
    size: int = 0  # in bytes: of what is too large, or of the space that is left
    at_least: bool = False

    @property
    def is_made(self) -> bool:
        """Return whether the person is told that the line "can be undone"."""
        return self.state in ("yes", "but caches", "within the workspace")

    def in_words(self) -> str:
        """Return what a question says about undo, such as "can be undone"."""
        size = tr("at least {amount}", amount=format_size(self.size)) if self.at_least else format_size(self.size)
        words: dict[Undoable, str] = {
            "yes": tr("can be undone"),
            "but caches": tr("can be undone, but for what tools make again"),
            "within the workspace": tr("can be undone, as far as it stays in this workspace"),
            "no": tr("cannot be undone"),
            "too large": tr("too large to keep ({size})", size=size),
            "no space": tr("too little free space to keep it ({size} left)", size=size),
            "store full": tr("undo's store has too little room to keep it ({size} left)", size=size),
            "store goes too": tr("cannot be undone: the copies would go too"),
            "uncounted": tr("undo is not certain: not every file was counted"),
            "slow": tr("undo is not certain: keeping it may take too long"),
            "unseen": tr("undo is not certain: another command in the line may change more"),
        }
        return words[self.state]


@dataclass(eq=False)
class WatchedControls:
    """The lifecycle projects whose control files are compared before and after an agent's call."""

    changes: dict[str, str]  # by project root: the active change
    paths: dict[str, list[str]]  # by project root: the paths that the checkpoint must include
    is_required: bool  # the call is allowed only because it is watched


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
    watch: WatchedControls | None = None  # an agent's call in a lifecycle project: what to compare afterwards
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
