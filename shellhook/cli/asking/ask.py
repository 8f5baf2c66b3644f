"""Defines `shellhook ask`. Its hidden options serve `os` and Ctrl-X, in shell/ask.bash and shell/ask.zsh."""

import json
import os
import signal
import sys

import click

from shellhook.assistant.answers import last_line
from shellhook.assistant.dialogue import ctrl_x, display, offer
from shellhook.assistant.dialogue.job import Job
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.review import Review
from shellhook.assistant.running import runners
from shellhook.assistant.screen import Screen
from shellhook.assistant.situation import Situation, WouldSend, conversation, memory, shell_state, usual_shell
from shellhook.cli.common import complain, current_settings, has_terminal, print_json, say, working_folder
from shellhook.core.errors import LimitError
from shellhook.core.i18n import tr
from shellhook.core.vocabulary import Dialect

_INTERRUPTED = 130


# A request may hold words such as `-la` or `-h`, so only our own long options count as options.
@click.command("ask", context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", nargs=-1, type=click.UNPROCESSED)
@click.option("--json", "as_json", is_flag=True, help="Print the answer as JSON, and run nothing.")
@click.option("--no-run", is_flag=True, help="Show the command, and run nothing.")
@click.option("--show-context", is_flag=True, help="Print exactly what a model would be sent, and send nothing.")
@click.option("--shell", type=click.Choice(["bash", "zsh"]), help="The shell to write for. [default: from $SHELL]")
@click.option("--shell-state", "state", type=int, hidden=True)
@click.option("--fill", "for_line", is_flag=True, hidden=True)
@click.option("--hand-over", "folder", type=click.Path(file_okay=False, exists=True), hidden=True)
@click.option("--ended", is_flag=True, hidden=True)
@click.option("--exit-code", type=int, hidden=True)
def ask_command(
    words: tuple[str, ...],
    as_json: bool,
    no_run: bool,
    show_context: bool,
    shell: Dialect | None,
    state: int | None,
    for_line: bool,
    folder: str | None,
    ended: bool,
    exit_code: int | None,
) -> None:
    """Turn words into a command, explain it, and offer to run it.

    Exits 0 whenever there is a command, and 1 when there is none.
    """
    if words == ("-h",):
        say(click.get_current_context().get_help())
        return
    screen = _open_screen(as_json, no_run, show_context, for_line)
    situation = Situation(working_folder(), current_settings(), screen, shell or usual_shell(), rehearsing=show_context)
    if state is not None:
        signal.signal(signal.SIGTSTP, signal.SIG_IGN)  # the shell would go on as if we had finished
        situation.state = shell_state.read(state)
    try:
        if for_line:
            signal.signal(signal.SIGINT, signal.default_int_handler)  # the shell ignores it, to keep its line
            click.echo(os.fsencode(ctrl_x.answer(situation, " ".join(words)).for_shell()))
        elif ended:
            if situation.state.last_line:
                last_line.note_filled(situation, situation.state.last_line)
        elif folder and exit_code is not None:
            runners.resume(situation, folder, exit_code)
        else:
            job = Job.for_request(situation, _read_request(words, screen))
            if show_context:
                _show_context(job)
            elif not (_show(job, as_json) if as_json or no_run else _run(job, folder)):
                sys.exit(1)
    except LimitError as error:
        if as_json:
            print_json(Proposal("", reason=str(error)).to_json())
        raise
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def _open_screen(as_json: bool, no_run: bool, show_context: bool, for_line: bool) -> Screen:
    """Talk on standard error wherever standard output is for a program, or is the output of the command."""
    prints_data = as_json or show_context or for_line
    uses_stdout = not prints_data and (no_run or has_terminal())
    return Screen(sys.stdout if uses_stdout else sys.stderr, may_ask=for_line or (has_terminal() and not as_json))


def _read_request(words: tuple[str, ...], screen: Screen) -> str:
    request = " ".join(words)
    if not request and screen.interactive:
        return screen.edit("", tr("What do you want to do?"))
    return request


def _run(job: Job, folder: str | None) -> bool:
    """Offer the command and run it, through the person's shell if there is a `folder`. Return whether there was one."""
    if review := job.next_command():
        if folder:
            runners.hand_over(job, review, folder)
        else:
            runners.in_child_shell(job, review)
    return job.had_command


def _show(job: Job, as_json: bool) -> bool:
    """Print the command and run nothing. Return whether there was one."""
    situation = job.situation
    steps = job.progress.steps
    proposal = offer.pick_candidate(situation, job.draft())
    review = Review.from_proposal(situation, proposal) if proposal.command else None
    if as_json:
        print_json((review or proposal).to_json())
    elif review:
        if len(steps) > 1:
            say(display.plan(steps, 0))
        situation.screen.write(display.review(review, situation.screen.colour))
    else:
        situation.screen.say(display.why_not(proposal))
    if review:
        memory.note(situation, job.progress.request, review.proposal, review.risk, "shown")
        conversation.keep_unrun(situation, None if job.progress.request.startswith(" ") else proposal)
    return review is not None


def _show_context(job: Job) -> None:
    try:
        proposal = job.draft()
    except WouldSend as stopped:
        say(json.dumps(stopped.body, indent=2, ensure_ascii=False))
        if not (job.situation.settings["model.base_url"] or job.situation.uses_agent):
            complain(tr("no model is set, so nothing is sent"))
    else:
        complain(tr("nothing would be sent for this request") + ("" if proposal.command else f": {proposal.reason}"))
