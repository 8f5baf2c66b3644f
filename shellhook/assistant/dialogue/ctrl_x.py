"""Answers Ctrl-X with a command for the line, and a text to show with it. Nothing runs until Enter meets the gate."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from shellhook import gate, settings
from shellhook.assistant import placeholders
from shellhook.assistant.answers import last_line, revisions
from shellhook.assistant.dialogue import display, offer
from shellhook.assistant.dialogue.job import Job
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.review import Review
from shellhook.assistant.screen import DetachedScreen
from shellhook.assistant.situation import Situation, conversation, memory, recent, shell_state
from shellhook.assistant.situation.conversation import Progress
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.vocabulary import Dialect
from shellhook.terminal import render


class Reply(NamedTuple):
    command: str  # empty if the typed words are to stay
    shown: str  # the explanation, escaped
    placeholders: Sequence[str] = ()

    def for_shell(self) -> str:
        """Return the form that shell/ask.* read: a line for the command, one for its placeholders, then the rest."""
        return "\n".join([self.command, " ".join(self.placeholders), self.shown.rstrip("\n")])


def answer(situation: Situation, line: str) -> Reply:
    """Answer the key for whatever is on the line. An empty line asks for a plan's next step, or else for a repair."""
    if not line.strip():
        return _continue_plan(situation) or _repair_last_line(situation)
    earlier = conversation.load_unrun(situation)
    if earlier and (reply := _revise(situation, earlier, line)):
        return reply
    job = Job.for_request(situation, line)
    reply = _answer_step(job)
    if earlier and job.is_follow_on:
        _replace_planned_command(situation, earlier.command, reply.command)
    return reply


def answer_without_terminal(line: str, shell: Dialect, cwd: str, fields: list[str]) -> tuple[list[str], str]:
    """Answer in a child of the shell's checker, and return the notices and the reply. `fields` are the shell's state.

    This takes over the process's environment and folder. It raises `NeedsTerminal` before any question or slow work,
    and the shell then asks again. So nothing in this module may record anything until its last question is past.
    """
    state = shell_state.parse(fields)
    os.environ.clear()
    os.environ.update(state.exports, PWD=cwd)
    time.tzset()
    os.chdir(cwd)
    screen = DetachedScreen()
    loaded = settings.load_with_language(cwd, os.environ)
    screen.notice(*loaded.problems)
    reply = answer(Situation(cwd, loaded, screen, shell, state), line)
    return screen.written.getvalue().splitlines(), reply.for_shell()


def _continue_plan(situation: Situation) -> Reply | None:
    """Return the step that is due. Return None if no plan is under way, or if its step failed."""
    plan = conversation.load(situation)
    if not (plan and plan.is_plan and plan.on_the_line):
        return None
    line = situation.state.last_line
    # If no line has run since, the step was only cleared from the line, and is given again.
    if line and line.number > plan.lines_before:
        if line.exit_code != 0 or not last_line.is_edit_of(line.command, plan.on_the_line):
            return None
        target = recent.target_of(situation.read(line.command))
        plan.just_printed = [target] if target else []  # what "it" may mean in the next step
        plan.earlier.append({"command": line.command, "exit_code": 0})
        plan.done += 1
        plan.on_the_line = ""
        if plan.done == len(plan.steps):
            conversation.save(situation, plan)
            return Reply("", tr("That was the plan's last step."))
    return _answer_step(Job(situation, plan))


def _repair_last_line(situation: Situation) -> Reply:
    try:
        proposal = last_line.repair(situation)
    except UserError as error:
        proposal = Proposal("", reason=str(error))
    reply = _review_and_record(situation, tr("fix the last command"), proposal)
    if line := situation.state.last_line:
        _replace_planned_command(situation, line.command, reply.command)
    return reply


def _revise(situation: Situation, earlier: Proposal, line: str) -> Reply | None:
    """Change the command that Ctrl-X gave, if that is what the line holds. Return None if it holds a new request.

    Words after the command say what to change. Without them, the person is asked.
    """
    if line.strip() == earlier.request:
        return None
    if " " not in earlier.command and line.strip() != earlier.command:
        return None  # after `date`, "date in Tokyo" is a new request
    added = line.removeprefix(earlier.command)
    if added != line and (added.lstrip().startswith("#") or revisions.is_asked_for(added)):
        change = added.strip().lstrip("# ")
    elif _holds_command(line, earlier):
        change = situation.screen.line(tr("What should change?")) if situation.screen.interactive else ""
        if not change:
            return Reply("", tr("The line is as it was."))
        if line.strip() != earlier.command:
            earlier = replace(earlier, command=line.strip(), source="edited")
    else:
        return None
    revised = Job.for_request(situation, change).revise(earlier, change)
    reply = _review_and_record(situation, f"{earlier.request}; {change}", revised)
    _replace_planned_command(situation, earlier.command, reply.command)
    return reply


def _holds_command(line: str, given: Proposal) -> bool:
    return last_line.is_edit_of(line, given.command) or placeholders.may_become(given.command, given.placeholders, line)


def _replace_planned_command(situation: Situation, old: str, new: str) -> None:
    """If `old` was a plan's step, let the plan go on once `new` has run in its place."""
    plan = conversation.load(situation)
    if plan and new and last_line.is_edit_of(old, plan.on_the_line):
        plan.on_the_line = new
        conversation.save(situation, plan)


def _answer_step(job: Job) -> Reply:
    proposal = job.draft()  # first, since it may turn the request into a plan
    progress = job.progress
    request = progress.step if progress.is_plan else progress.request
    reply = _review_and_record(job.situation, request, proposal, is_private=progress.request.startswith(" "))
    if not progress.is_plan:
        return reply
    line = job.situation.state.last_line
    progress.on_the_line = reply.command
    progress.lines_before = line.number if line else 0
    conversation.save(job.situation, progress)
    return reply._replace(shown=reply.shown + _describe_plan(progress)) if reply.command else reply


def _describe_plan(progress: Progress) -> str:
    shown = display.plan(progress.steps, progress.done)
    if progress.done + 1 < len(progress.steps):
        shown += "\n" + tr("Once it has run, Ctrl-X on the empty line gives the next step.")
    return shown


def _review_and_record(situation: Situation, request: str, proposal: Proposal, is_private: bool = False) -> Reply:
    """Put the proposal through the gate, record it unless the request is private, and word the reply."""
    proposal = offer.pick_candidate(situation, proposal)
    if not proposal.command:
        return Reply("", display.why_not(proposal))
    review = Review.from_proposal(situation, proposal)
    if proposal.repairs and set(review.barred) <= set(
        Review.from_proposal(situation, Proposal(proposal.repairs)).barred
    ):
        review.barred = []  # the person typed `git push` themselves, and will press Enter themselves
    inserts = not review.barred and offer.ask_for_reason(situation, review)
    if review.barred:
        situation.screen.notice(*gate.not_run(review.verdict))
    proposal.request = proposal.request or request
    conversation.keep_unrun(situation, None if is_private else proposal)
    if not is_private:
        memory.note(situation, request, review.proposal, review.risk, "inserted" if inserts else "barred")
    # zsh shows the text under the line, where it cannot have colour. bash has no such place, and prints it above.
    in_zsh = situation.shell == "zsh"
    shown = display.review(review, situation.screen.colour and not in_zsh, with_command=not (in_zsh and inserts))
    if not inserts:
        return Reply("", shown)
    if proposal.left_to_fill:
        shown += tr("{key} goes to each placeholder in turn.", key=render.ask_key(situation.settings)) + "\n"
    return Reply(proposal.command, shown, proposal.left_to_fill)
