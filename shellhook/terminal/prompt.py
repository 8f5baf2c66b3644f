"""Words the question about a stopped command, and interprets the answer."""

import sys

from shellhook.core.i18n import tr
from shellhook.core.text import printable
from shellhook.core.verdict import Verdict
from shellhook.core.vocabulary import Outcome
from shellhook.terminal import keyboard

OUTCOMES_THAT_RUN = frozenset({"allowed", "confirmed", "overridden"})  # the outcomes that go to `gate.begin`


def question(verdict: Verdict) -> str:
    """Return the question. It is empty if the command passes anyway, or if no answer would let it run."""
    if verdict.action == "confirm":
        return tr("Run it? [y/N]") + " "
    if verdict.action == "deny" and verdict.override:
        return tr("Refused. Press Enter, or type {rule} to run it anyway:", rule=printable(verdict.override)) + " "
    return ""


def outcome(verdict: Verdict, answer: str) -> Outcome:
    """Return `allowed`, `confirmed` or `overridden` if the command may run, and `declined` or `denied` if not."""
    answer = answer.strip()
    if verdict.action == "confirm":
        return "confirmed" if answer.lower() in ("y", "yes") else "declined"
    if verdict.action == "deny":
        return "overridden" if answer and answer == verdict.override else "denied"
    return "allowed"


def answer_kind(verdict: Verdict) -> str:
    """Return what `keyboard.ask` should read for this verdict."""
    if verdict.action == "confirm":
        return "key"
    return "line" if verdict.override else "nothing"


def confirm(verdict: Verdict) -> Outcome:
    """Ask on this process's terminal, after the caller has shown the verdict. With no terminal the answer is no."""
    asked = question(verdict)
    answer = ""
    if asked and sys.stdin and sys.stdin.isatty():
        sys.stdout.flush()
        text = asked.encode(sys.stderr.encoding, "backslashreplace")
        answer = keyboard.ask(sys.stdin.fileno(), sys.stderr.fileno(), text, answer_kind(verdict))
    return outcome(verdict, answer)
