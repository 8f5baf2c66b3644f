"""Ctrl-X: a command for the line, and what to show with it. Nothing runs; Enter then meets the gate."""

from shellhook import gate
from shellhook.assistant import display, memory, offer
from shellhook.assistant.job import Job
from shellhook.assistant.review import Review
from shellhook.core.i18n import tr


def answer(job: Job) -> tuple[str, str]:
    """The command, or nothing if the typed words are to stay; and the explanation, escaped."""
    situation, progress = job.situation, job.progress
    proposal = offer.chosen(situation, job.draft())
    if not proposal.command:
        return "", display.why_not(proposal)
    review = Review.of(situation, proposal)
    inserts = not review.barred and offer.reason_given(situation, review)
    if review.barred:
        situation.screen.notice(*gate.not_run(review.verdict))
    memory.note(situation, progress.request, review, "inserted" if inserts else "barred")
    # zsh shows the text under the line, where it cannot have colour. bash has no such place, and prints it above.
    in_zsh = situation.shell == "zsh"
    shown = display.review(review, situation.screen.colour and not in_zsh, not (in_zsh and inserts))
    if len(progress.steps) > 1:
        shown += display.plan(progress.steps, 0) + "\n" + tr("This is the first step only; `os` runs a whole plan.")
    return proposal.command if inserts else "", shown
