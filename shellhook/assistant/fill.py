"""Ctrl-X: a command for the line, and what to show with it. Nothing runs; Enter then meets the gate."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from shellhook import gate
from shellhook.assistant import conversation, display, last_line, memory, offer, placeholders, revisions
from shellhook.assistant.job import Job
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.review import Review
from shellhook.assistant.situation import Situation
from shellhook.core import text
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr


class Reply(NamedTuple):
    command: str  # empty if the typed words are to stay
    shown: str  # the explanation, escaped
    placeholders: Sequence[str] = ()


def answer(situation: Situation, words: str) -> Reply:
    if reply := _revised(situation, words):
        return reply
    if words.strip():
        job, earlier = Job.of(situation, words), conversation.unrun(situation)
        reply = _step(job, job.draft())
        if earlier and job.is_follow_on:
            _keep_plan_going(situation, earlier.command, reply.command)
        return reply
    plan, line = conversation.load(situation), situation.state.last_line
    is_planned = plan is not None and plan.on_the_line and len(plan.steps) > 1
    if plan and is_planned and line and line.number > plan.lines_before:
        if line.exit_code == 0 and last_line.stands_for(line.command, plan.on_the_line):
            plan.earlier.append({"command": line.command, "exit_code": 0})
            plan.just_printed = last_line.paths_made(situation, line)
            plan.done, plan.on_the_line = plan.done + 1, ""
            conversation.save(situation, plan)
            if plan.done == len(plan.steps):
                return Reply("", tr("That was the plan's last step."))
            job = Job(situation, plan)
            return _step(job, job.draft())
    elif plan and is_planned:  # its step was cleared from the line, and nothing has run since
        job = Job(situation, plan)
        return _step(job, job.draft())
    try:
        proposal = last_line.repair(situation)
    except UserError as error:
        proposal = Proposal("", reason=str(error))
    reply = _shown(situation, tr("fix the last command"), proposal)
    if line:
        _keep_plan_going(situation, line.command, reply.command)
    return reply


def _revised(situation: Situation, line: str) -> Reply | None:
    """Ctrl-X on the command that it gave asks what to change, unless words after the command say so."""
    earlier = conversation.unrun(situation) if line.strip() else None
    if not earlier or line.strip() == earlier.request:
        return None
    if " " not in earlier.command and line.strip() != earlier.command:
        return None  # after `date`, "date in Tokyo" is a new request
    added = line.removeprefix(earlier.command)
    if added != line and (added.lstrip().startswith("#") or revisions.is_asked_for(added)):
        change = added.strip().lstrip("# ")
    elif last_line.stands_for(line, earlier.command) or placeholders.may_become(
        earlier.command, earlier.placeholders, line
    ):
        change = situation.screen.line(tr("What should change?")) if situation.screen.interactive else ""
        if not change:
            return Reply("", tr("The line is as it was."))
        if line.strip() != earlier.command:
            earlier = replace(earlier, command=line.strip(), source="edited")
    else:
        return None
    job = Job.of(situation, change)
    reply = _shown(situation, f"{earlier.request}; {change}", job.revise(earlier, change))
    _keep_plan_going(situation, earlier.command, reply.command)
    return reply


def _keep_plan_going(situation: Situation, old: str, new: str) -> None:
    """A plan goes on once the command that took the place of its step has run."""
    plan = conversation.load(situation)
    if plan and new and last_line.stands_for(old, plan.on_the_line):
        plan.on_the_line = new
        conversation.save(situation, plan)


def _step(job: Job, proposal: Proposal) -> Reply:
    situation, progress = job.situation, job.progress
    is_plan, line = len(progress.steps) > 1, situation.state.last_line
    command, shown, left = _shown(
        situation,
        progress.steps[progress.done] if is_plan else progress.request,
        proposal,
        progress.request.startswith(" "),
    )
    if is_plan:
        progress.on_the_line, progress.lines_before = command, line.number if line else 0
        conversation.save(situation, progress)
    if is_plan and command:
        shown += display.plan(progress.steps, progress.done)
        if progress.done + 1 < len(progress.steps):
            shown += "\n" + tr("Once it has run, Ctrl-X on the empty line gives the next step.")
    return Reply(command, shown, left)


def _shown(situation: Situation, request: str, proposal: Proposal, is_hidden: bool = False) -> Reply:
    proposal = offer.chosen(situation, proposal)
    if not proposal.command:
        return Reply("", display.why_not(proposal))
    review = Review.of(situation, proposal)
    if proposal.repairs and set(review.barred) <= set(Review.of(situation, Proposal(proposal.repairs)).barred):
        review.barred = []  # the person typed `git push` themselves, and will press Enter themselves
    inserts = not review.barred and offer.reason_given(situation, review)
    if review.barred:
        situation.screen.notice(*gate.not_run(review.verdict))
    proposal.request = proposal.request or request
    conversation.keep_unrun(situation, None if is_hidden else proposal)
    if not is_hidden:
        memory.note(situation, request, review, "inserted" if inserts else "barred")
    # zsh shows the text under the line, where it cannot have colour. bash has no such place, and prints it above.
    in_zsh = situation.shell == "zsh"
    shown = display.review(review, situation.screen.colour and not in_zsh, not (in_zsh and inserts))
    if not inserts:
        return Reply("", shown)
    if proposal.left_to_fill:
        shown += tr("{key} goes to each placeholder in turn.", key=_key(situation)) + "\n"
    return Reply(proposal.command, shown, proposal.left_to_fill)


def _key(situation: Situation) -> str:
    keys = (situation.settings["shell.ask_key"] or "C-x C-a").upper()
    return text.printable(keys.replace("C-", "Ctrl-").replace("M-", "Alt-"))
