"""Shows a command, and finds out whether the person wants to run, edit, revise or copy it."""

import os
from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto

from shellhook import gate
from shellhook.assistant import foreign_folders, placeholders
from shellhook.assistant.answers import revisions
from shellhook.assistant.dialogue import display
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.review import Review
from shellhook.assistant.situation import Situation, conversation, memory
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.store import decisions

Revise = Callable[[Proposal, str], Proposal]


class _Choice(Enum):
    RUN = auto()
    EDIT = auto()
    COPY = auto()
    CANCEL = auto()
    REVISE = auto()  # the person said in words what to change


_MOST_CANDIDATES = 9
_ANSWERS = {
    **dict.fromkeys(revisions.RUN_WORDS, _Choice.RUN),
    **dict.fromkeys(("e", "edit", "编辑", "修改"), _Choice.EDIT),
    **dict.fromkeys(("c", "copy", "复制"), _Choice.COPY),
    **dict.fromkeys(("no", "cancel", "quit", "exit", "stop", "取消", "不", "否", "不要", "算了"), _Choice.CANCEL),
}


def pick_candidate(situation: Situation, proposal: Proposal) -> Proposal:
    """Return the candidate that the person picks. With no candidates or no person, return the proposal itself."""
    if not proposal.candidates or not situation.screen.interactive:
        return proposal
    options = proposal.candidates[: _MOST_CANDIDATES - 1]
    question = proposal.reason
    if proposal.command:  # the model and the table disagree
        options.insert(0, proposal)
        question = f"{proposal.doubts[0]}\n{tr('Which is right?')}"
    index = situation.screen.pick_by_number(f"{question}\n{display.choices(options)}", len(options))
    if index is None:
        return Proposal("", reason=tr("none was chosen"))
    if options[index].source == "tldr":
        options[index].command = foreign_folders.exclude_from(situation.read(options[index].command))
    return options[index]


def _fill_placeholders(situation: Situation, proposal: Proposal) -> Proposal:
    """Ask for the value of each placeholder, up to the first that the person leaves empty."""
    screen = situation.screen
    if not (proposal.left_to_fill and screen.interactive):
        return proposal
    screen.say(f"  {proposal.command}")
    command = proposal.command
    for placeholder in proposal.left_to_fill:
        if not (value := screen.line(text.printable(placeholder) + " =")):
            break
        is_a_file = os.path.lexists(os.path.join(situation.cwd, value))
        command = placeholders.fill_in(command, placeholder, value, is_one_word=is_a_file)
    return replace(proposal, command=command)


def confirm(
    situation: Situation, request: str, proposal: Proposal, always_ask: bool, revise: Revise
) -> tuple[Review, int] | None:
    """Show the command, ask where the ask mode says so, and tell the gate the outcome.

    Return what is to run with the id of its history entry, or None if nothing is.
    """
    screen = situation.screen
    review = Review.from_proposal(situation, _fill_placeholders(situation, proposal))
    while True:
        screen.write(display.review(review, screen.colour))
        asks = always_ask or review.needs_confirming()
        choice, words = _read_choice(situation, review, asks)
        if choice not in (_Choice.EDIT, _Choice.REVISE):
            break
        proposal = review.proposal
        always_ask = True
        if choice is _Choice.EDIT:
            proposal = _edited(proposal, screen.edit(proposal.command).strip())
        elif (revised := pick_candidate(situation, revise(proposal, words))).command:
            proposal = _fill_placeholders(situation, revised)
            request = f"{request}; {words}"
        else:
            screen.say(display.why_not(revised))
        review = Review.from_proposal(situation, proposal)
    runs = choice is _Choice.RUN and ask_for_reason(situation, review)
    conversation.keep_unrun(situation, None if runs or request.startswith(" ") else review.proposal)
    if not runs:
        _pass_over(situation, request, review, choice)
        return None
    screen.notice(*gate.begin(review.verdict, "confirmed" if asks else "allowed", situation.caller()).notices)
    return review, memory.note(situation, request, review.proposal, review.risk, "ran")


def _pass_over(situation: Situation, request: str, review: Review, choice: _Choice) -> None:
    """Record a command that does not run, and copy it if that was the choice."""
    screen = situation.screen
    if choice is _Choice.COPY:
        screen.copy(review.proposal.command)
        outcome = "copied"
    elif review.barred:
        outcome = "barred"
    else:
        outcome = "declined" if screen.interactive else "shown"
    screen.notice(*gate.not_run(review.verdict, "denied" if review.barred else "declined"))
    memory.note(situation, request, review.proposal, review.risk, outcome)


def _edited(proposal: Proposal, command: str) -> Proposal:
    if command in ("", proposal.command):
        return proposal
    edited = Proposal(command, proposal.intent, tr("as you edited it"), "edited", proposal.risk)
    return replace(edited, placeholders=proposal.placeholders, request=proposal.request, turns=proposal.turns)


def _read_choice(situation: Situation, review: Review, asks: bool) -> tuple[_Choice, str]:
    """Return what to do with the command, and the words that the person typed."""
    screen = situation.screen
    if not screen.interactive:
        if review.runnable and not asks and situation.settings["ask.mode"] == "auto":
            return _Choice.RUN, ""
        if review.runnable:
            screen.notice(tr("not run: there is no terminal to confirm it on"))
        return _Choice.CANCEL, ""
    if review.runnable and not asks:
        return _Choice.RUN, ""
    if review.runnable:
        question = tr("[r]un, [e]dit, [c]opy, or Enter to cancel:")
    elif review.proposal.left_to_fill:
        question = tr("[e]dit, [c]opy, or Enter to cancel:")
    else:
        question = tr("[c]opy, or Enter to cancel:")
    # A whole line is read: with one key, the first letter of "resize it instead" would run the command.
    screen.say(tr("To change it, say how."))
    words = screen.line(question)
    choice = _ANSWERS.get(words.lower().rstrip(".!。！"), _Choice.REVISE if len(words) > 1 else _Choice.CANCEL)
    if choice is _Choice.RUN and not review.runnable:
        return _Choice.CANCEL, words
    return choice, words


def ask_for_reason(situation: Situation, review: Review) -> bool:
    """Ask for the typed reason that a system upgrade needs, and log it. Return whether the command may go ahead."""
    if not review.needs_reason:
        return True
    screen = situation.screen
    reason = screen.line(tr("Why upgrade the system? Your reason is logged:")) if screen.interactive else ""
    if not reason:
        screen.notice(tr("a system upgrade needs a typed reason"))
        return False
    screen.notice(*decisions.record_event("system.upgrade", review.proposal.command, reason, situation.cwd))
    return True
