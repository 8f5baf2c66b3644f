"""Showing a command, and finding out whether the person wants it."""

from shellhook import gate
from shellhook.assistant import clipboard, display, memory, picker
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.review import Review
from shellhook.assistant.situation import Situation
from shellhook.core.i18n import tr
from shellhook.store import decisions

_MOST_CANDIDATES = 9
_ANSWERS = {"r": "r", "run": "r", "y": "r", "yes": "r", "e": "e", "edit": "e", "c": "c", "copy": "c"}


def chosen(situation: Situation, proposal: Proposal) -> Proposal:
    """Where there are candidates and a person is there: the one that they pick."""
    if not proposal.candidates or not situation.screen.interactive:
        return proposal
    options = ([proposal] if proposal.command else []) + proposal.candidates[: _MOST_CANDIDATES - 1]
    question = tr("The model and the local table differ. Which is right?") if proposal.command else proposal.reason
    labels = [f"{option.command}   # {option.intent}" for option in options]
    index = picker.pick(situation.screen, question, labels)
    if index is None:
        return Proposal("", reason=tr("none was chosen"))
    return options[index]


def accepted(situation: Situation, request: str, review: Review, always_ask: bool) -> tuple[Review, int] | None:
    """Show it, ask where that is due, and tell the gate. Gives what is to run and its history entry, or None."""
    screen = situation.screen
    while True:
        screen.write(display.review(review, screen.colour))
        asks = always_ask or review.needs_confirming()
        choice = _choice(situation, review, asks)
        if choice != "e":
            break
        command, always_ask = screen.edit(review.proposal.command).strip(), True
        if command and command != review.proposal.command:
            edited = Proposal(command, review.proposal.intent, tr("as you edited it"), "edited", review.proposal.risk)
            review = Review.of(situation, edited)
    if choice == "r" and reason_given(situation, review):
        screen.notice(*gate.begin(review.verdict, "confirmed" if asks else "allowed", situation.caller()).notices)
        return review, memory.note(situation, request, review, "ran")
    if choice == "c":
        clipboard.copy(screen, review.proposal.command)
    screen.notice(*gate.not_run(review.verdict, "denied" if review.barred else "declined"))
    passed_over = "barred" if review.barred else "declined" if screen.interactive else "shown"
    memory.note(situation, request, review, "copied" if choice == "c" else passed_over)
    return None


def _choice(situation: Situation, review: Review, asks: bool) -> str:
    """`r` to run, `e` to edit, `c` to copy; anything else cancels."""
    screen = situation.screen
    if not screen.interactive:
        if review.runnable and not asks and situation.settings["ask.mode"] == "auto":
            return "r"
        if review.runnable:
            screen.notice(tr("not run: there is no terminal to confirm it on"))
        return ""
    if not review.runnable:
        return "c" if _ANSWERS.get(screen.key(tr("[c]opy, or Enter to cancel:"))) == "c" else ""
    if not asks:
        return "r"
    return _ANSWERS.get(screen.key(tr("[r]un, [e]dit, [c]opy, or Enter to cancel:")), "")


def reason_given(situation: Situation, review: Review) -> bool:
    """A system upgrade needs a typed reason, which is logged."""
    if not review.needs_reason:
        return True
    screen = situation.screen
    reason = screen.line(tr("Why upgrade the system? Your reason is logged:")) if screen.interactive else ""
    if not reason:
        screen.notice(tr("a system upgrade needs a typed reason"))
        return False
    screen.notice(*decisions.record_event("system.upgrade", review.proposal.command, reason, situation.cwd))
    return True
