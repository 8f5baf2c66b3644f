"""What a request comes to, before the gate has seen it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from shellhook.core.model import NONE

if TYPE_CHECKING:
    from shellhook.assistant.intents.log_questions import LogQuestion

MOST_STEPS = 12


@dataclass
class Proposal:
    command: str  # empty if there is none, and then `reason` says why
    intent: str = ""
    reason: str = ""
    source: str = ""  # local | model | history | edited
    risk: int = NONE  # its writer's own label
    later_steps: list[str] = field(default_factory=list)  # in words
    doubts: list[str] = field(default_factory=list)  # each is shown, and makes every mode confirm
    candidates: list[Proposal] = field(default_factory=list)  # for the person to choose from
    details: list[str] = field(default_factory=list)  # lines to show beneath the reason
    question: str = ""  # where there is no command for want of one value
    is_unknown: bool = False  # where there is none because nothing here understands the request
    topic: LogQuestion | None = None
    repairs: str = ""  # the person's own line, which this one puts right
    only_suggested: bool = False  # never run from here, though Ctrl-X puts it on the line

    def to_json(self) -> dict[str, Any]:
        """The risk, and whether it can be run, are for the review to fill in."""
        answer = {
            "intent": self.intent,
            "command": self.command or None,
            "reason": self.reason,
            "risk": None,
            "source": self.source or None,
            "runnable": False,
        }
        candidates = [{"intent": each.intent, "command": each.command} for each in self.candidates]
        extras = {"next_steps": self.later_steps, "candidates": candidates, "question": self.question}
        return answer | {name: value for name, value in extras.items() if value}
