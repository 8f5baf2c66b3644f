"""The question that a stopped command gets, and what the answer means."""

from __future__ import annotations

import sys

from shellhook.core.i18n import tr
from shellhook.core.kinds import Outcome
from shellhook.core.text import printable
from shellhook.core.verdict import Verdict
from shellhook.terminal import keyboard

RUNS = frozenset({"allowed", "confirmed", "overridden"})  # the outcomes that go to `gate.begin`


def question(verdict: Verdict) -> str:
    """Empty if there is nothing to ask: the command passes, or no answer would let it."""
    if verdict.action == "confirm":
        return tr("Run it? [y/N]") + " "
    if verdict.action == "deny" and verdict.override:
        return tr("Refused. Press Enter, or type {rule} to run it anyway:", rule=printable(verdict.override)) + " "
    return ""


def outcome(verdict: Verdict, answer: str) -> Outcome:
    """`allowed`, `confirmed` or `overridden` if the command may run; `declined` or `denied` if not."""
    answer = answer.strip()
    if verdict.action == "confirm":
        return "confirmed" if answer.lower() in ("y", "yes") else "declined"
    if verdict.action == "deny":
        return "overridden" if answer and answer == verdict.override else "denied"
    return "allowed"


def answer_kind(verdict: Verdict) -> str:
    """What `keyboard.ask` reads for this verdict."""
    return "key" if verdict.action == "confirm" else "line" if verdict.override else "nothing"


def confirm(verdict: Verdict) -> Outcome:
    """Ask on this process's terminal, after the caller has shown the verdict. With no terminal the answer is no."""
    asked, answer = question(verdict), ""
    if asked and sys.stdin and sys.stdin.isatty():
        sys.stdout.flush()
        text = asked.encode(sys.stderr.encoding, "backslashreplace")
        answer = keyboard.ask(sys.stdin.fileno(), sys.stderr.fileno(), text, answer_kind(verdict))
    return outcome(verdict, answer)
