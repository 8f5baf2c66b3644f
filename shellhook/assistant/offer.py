"""Showing a command, and finding out whether the person wants it."""

import os
from collections.abc import Callable
from dataclasses import replace

from shellhook import gate
from shellhook.assistant import clipboard, conversation, dependencies, display, memory, picker, placeholders, revisions
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.review import Review
from shellhook.assistant.situation import Situation
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.store import decisions

Revise = Callable[[Proposal, str], Proposal]

_MOST_CANDIDATES = 9
_ANSWERS = {
    **dict.fromkeys(revisions.RUN_WORDS, "run"),
    **dict.fromkeys(("e", "edit", "编辑", "修改"), "edit"),
    **dict.fromkeys(("c", "copy", "复制"), "copy"),
    **dict.fromkeys(("no", "cancel", "quit", "exit", "stop", "取消", "不", "否", "不要", "算了"), "cancel"),
}


def chosen(situation: Situation, proposal: Proposal) -> Proposal:
    """Where there are candidates and a person is there: the one that they pick."""
    if not proposal.candidates or not situation.screen.interactive:
        return proposal
    options = ([proposal] if proposal.command else []) + proposal.candidates[: _MOST_CANDIDATES - 1]
    question = f"{proposal.doubts[0]}\n{tr('Which is right?')}" if proposal.command else proposal.reason
    index = picker.by_number(situation.screen, f"{question}\n{display.choices(options)}", len(options))
    if index is None:
        return Proposal("", reason=tr("none was chosen"))
    if options[index].source == "tldr":
        options[index].command = dependencies.spared(situation.read(options[index].command))
    return options[index]


def completed(situation: Situation, proposal: Proposal) -> Proposal:
    """With the value that the person gives for each placeholder, up to the first that they leave empty."""
    screen = situation.screen
    if not (proposal.left_to_fill and screen.interactive):
        return proposal
    screen.say(f"  {proposal.command}")
    command = proposal.command
    for placeholder in proposal.left_to_fill:
        if not (value := screen.line(text.printable(placeholder) + " =")):
            break
        is_a_file = os.path.lexists(os.path.join(situation.cwd, value))
        command = placeholders.filled(command, placeholder, value, is_one_word=is_a_file)
    return replace(proposal, command=command)


def accepted(
    situation: Situation, request: str, proposal: Proposal, always_ask: bool, revise: Revise
) -> tuple[Review, int] | None:
    """Show it, ask where that is due, and tell the gate. Gives what is to run and its history entry, or None."""
    screen = situation.screen
    review = Review.of(situation, completed(situation, proposal))
    while True:
        screen.write(display.review(review, screen.colour))
        asks = always_ask or review.needs_confirming()
        choice, words = _choice(situation, review, asks)
        if choice not in ("edit", "revise"):
            break
        proposal, always_ask = review.proposal, True
        if choice == "edit":
            proposal = _edited(proposal, screen.edit(proposal.command).strip())
        elif (revised := chosen(situation, revise(proposal, words))).command:
            proposal, request = completed(situation, revised), f"{request}; {words}"
        else:
            screen.say(display.why_not(revised))
        review = Review.of(situation, proposal)
    runs = choice == "run" and reason_given(situation, review)
    conversation.keep_unrun(situation, None if runs or request.startswith(" ") else review.proposal)
    if runs:
        screen.notice(*gate.begin(review.verdict, "confirmed" if asks else "allowed", situation.caller()).notices)
        return review, memory.note(situation, request, review, "ran")
    if choice == "copy":
        clipboard.copy(screen, review.proposal.command)
    screen.notice(*gate.not_run(review.verdict, "denied" if review.barred else "declined"))
    passed_over = "barred" if review.barred else "declined" if screen.interactive else "shown"
    memory.note(situation, request, review, "copied" if choice == "copy" else passed_over)
    return None


def _edited(proposal: Proposal, command: str) -> Proposal:
    if command in ("", proposal.command):
        return proposal
    edited = Proposal(command, proposal.intent, tr("as you edited it"), "edited", proposal.risk)
    return replace(edited, placeholders=proposal.placeholders, request=proposal.request, turns=proposal.turns)


def _choice(situation: Situation, review: Review, asks: bool) -> tuple[str, str]:
    """`run`, `edit`, `copy`, `cancel`, or `revise` with the person's words."""
    screen = situation.screen
    if not screen.interactive:
        if review.runnable and not asks and situation.settings["ask.mode"] == "auto":
            return "run", ""
        if review.runnable:
            screen.notice(tr("not run: there is no terminal to confirm it on"))
        return "cancel", ""
    if review.runnable and not asks:
        return "run", ""
    if review.runnable:
        question = tr("[r]un, [e]dit, [c]opy, or Enter to cancel:")
    elif review.proposal.left_to_fill:
        question = tr("[e]dit, [c]opy, or Enter to cancel:")
    else:
        question = tr("[c]opy, or Enter to cancel:")
    # A whole line is read: with one key, the first letter of "resize it instead" would run the command.
    screen.say(tr("To change it, say how."))
    words = screen.line(question)
    choice = _ANSWERS.get(words.lower().rstrip(".!。！"), "revise" if len(words) > 1 else "cancel")
    return "cancel" if choice == "run" and not review.runnable else choice, words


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
