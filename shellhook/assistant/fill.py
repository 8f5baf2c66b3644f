"""Ctrl-X: a command for the line, and what to show with it. Nothing runs; Enter then meets the gate."""

from shellhook import gate
from shellhook.assistant import conversation, display, last_line, memory, offer
from shellhook.assistant.job import Job
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.review import Review
from shellhook.assistant.situation import Situation
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr


def answer(situation: Situation, words: str) -> tuple[str, str]:
    """The command, or nothing if the typed words are to stay; and the explanation, escaped."""
    if words.strip():
        job = Job.of(situation, words)
        return _step(job, job.draft())
    plan, line = conversation.load(situation), situation.state.last_line
    is_planned = plan is not None and plan.on_the_line and len(plan.steps) > 1
    if plan and is_planned and line and line.number > plan.lines_before:
        if line.exit_code == 0 and last_line.stands_for(line.command, plan.on_the_line):
            plan.earlier.append({"command": line.command, "exit_code": 0})
            plan.just_printed = last_line.paths_made(situation, line)
            plan.done, plan.on_the_line = plan.done + 1, ""
            conversation.save(situation, plan)
            if plan.done == len(plan.steps):
                return "", tr("That was the plan's last step.")
            job = Job(situation, plan)
            return _step(job, job.draft())
    elif plan and is_planned:  # its step was cleared from the line, and nothing has run since
        job = Job(situation, plan)
        return _step(job, job.draft())
    try:
        proposal = last_line.repair(situation)
    except UserError as error:
        proposal = Proposal("", reason=str(error))
    command, shown = _shown(situation, tr("fix the last command"), proposal)
    if plan and line and command and last_line.stands_for(line.command, plan.on_the_line):
        plan.on_the_line = command  # the plan goes on once its mended step has run
        conversation.save(situation, plan)
    return command, shown


def _step(job: Job, proposal: Proposal) -> tuple[str, str]:
    situation, progress = job.situation, job.progress
    is_plan, line = len(progress.steps) > 1, situation.state.last_line
    command, shown = _shown(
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
    return command, shown


def _shown(situation: Situation, request: str, proposal: Proposal, is_hidden: bool = False) -> tuple[str, str]:
    proposal = offer.chosen(situation, proposal)
    if not proposal.command:
        return "", display.why_not(proposal)
    review = Review.of(situation, proposal)
    if proposal.repairs and set(review.barred) <= set(Review.of(situation, Proposal(proposal.repairs)).barred):
        review.barred = []  # the person typed `git push` themselves, and will press Enter themselves
    inserts = not review.barred and offer.reason_given(situation, review)
    if review.barred:
        situation.screen.notice(*gate.not_run(review.verdict))
    if not is_hidden:
        memory.note(situation, request, review, "inserted" if inserts else "barred")
    # zsh shows the text under the line, where it cannot have colour. bash has no such place, and prints it above.
    in_zsh = situation.shell == "zsh"
    shown = display.review(review, situation.screen.colour and not in_zsh, not (in_zsh and inserts))
    return proposal.command if inserts else "", shown
