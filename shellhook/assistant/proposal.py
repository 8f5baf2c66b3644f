"""Defines the answer to a request, as it is before the gate has seen it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from shellhook.assistant.intents.web_logs.questions import LogQuestion
from shellhook.core.model import Risk

MOST_STEPS = 12
CREDIT = "tldr pages (https://tldr.sh), CC BY 4.0"


class Exchange(NamedTuple):
    """A command or a question that the person was given, and what they said to it."""

    command: str
    question: str
    reply: str


@dataclass
class Proposal:
    """A command with its explanation, or the reason why there is no command."""

    command: str  # empty if there is none, and then `reason` says why
    intent: str = ""
    reason: str = ""
    source: str = ""  # local | tldr | model | history | edited
    risk: Risk = Risk.NONE  # as the model labelled it
    later_steps: list[str] = field(default_factory=list)  # in words
    doubts: list[str] = field(default_factory=list)  # each is shown, and makes every mode confirm
    candidates: list[Proposal] = field(default_factory=list)  # for the person to choose from
    details: list[str] = field(default_factory=list)  # lines to show beneath the reason
    question: str = ""  # what to ask, if a missing value is why there is no command
    is_unknown: bool = False  # there is no command because the request was not understood
    topic: LogQuestion | None = None  # the question about a log, which a follow-up may build on
    repairs: str = ""  # the person's own line, which this one puts right
    only_suggested: bool = False  # never run from here, though Ctrl-X puts it on the line

    placeholders: list[str] = field(default_factory=list)  # while the command holds one of them, it does not run
    not_installed: str = ""  # an example's program, if it is missing
    request: str = ""  # the words that it answers, for a revision to build on
    turns: list[Exchange] = field(default_factory=list)  # the conversation since those words

    @property
    def left_to_fill(self) -> list[str]:
        return [placeholder for placeholder in self.placeholders if placeholder in self.command]

    def to_json(self) -> dict[str, Any]:
        """Return the fields of `ask --json`. The review fills in `risk` and `runnable`."""
        answer = {
            "intent": self.intent,
            "command": self.command or None,
            "reason": self.reason,
            "risk": None,
            "source": self.source or None,
            "runnable": False,
        }
        extras = {
            "next_steps": self.later_steps,
            "candidates": [each._as_candidate() for each in self.candidates],
            "question": self.question,
            "placeholders": self.left_to_fill,
            "credit": CREDIT if any(each.source == "tldr" for each in self.candidates) else "",
        }
        return answer | {name: value for name, value in extras.items() if value}

    def _as_candidate(self) -> dict[str, Any]:
        extras = {"placeholders": self.left_to_fill, "not_installed": self.not_installed}
        answer = {"intent": self.intent, "command": self.command, "source": self.source}
        return answer | {name: value for name, value in extras.items() if value}
