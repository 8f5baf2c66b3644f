"""`shellhook explain`: take a command apart, without running it."""

import shlex
import sys

import click

from shellhook.assistant import explanation, privacy
from shellhook.assistant.model import consult, prompts
from shellhook.assistant.screen import Screen
from shellhook.assistant.situation import Situation, usual_shell
from shellhook.cli.common import current_settings, print_json, say, working_folder
from shellhook.core.errors import UsageError
from shellhook.core.i18n import tr
from shellhook.core.vocabulary import Dialect
from shellhook.terminal import render

_LONGEST_SENT = 4000


@click.command("explain", context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="COMMAND", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print the parts and the verdict as JSON.")
@click.option("--no-model", is_flag=True, help="Do not ask the model for prose.")
@click.option("--shell", type=click.Choice(["bash", "zsh"]), help="The shell's syntax. [default: from $SHELL]")
def explain_command(words: tuple[str, ...], as_json: bool, no_model: bool, shell: Dialect | None) -> None:
    """Show each part of a command, its effects and its risk.

    The command is not run. Quote it if it holds a pipe, a redirect, a glob or a variable.
    """
    command = words[0] if len(words) == 1 else shlex.join(words)
    settings = current_settings()
    if not command.strip():
        raise UsageError(tr("give a command to explain"))
    situation = Situation(working_folder(), settings, Screen(sys.stderr, may_ask=False), shell or usual_shell())
    verdict = situation.check(command)
    if not as_json:
        click.echo(explanation.describe(verdict, render.use_colour(sys.stdout)), nl=False)  # before the model's delay
    facts = {"command": privacy.mask_and_shorten(command, _LONGEST_SENT), "risk": verdict.to_json()["risk"]}
    prose = "" if no_model else consult.for_prose(situation, prompts.EXPLANATION, facts)
    if as_json:
        parts = [part.to_json() for part in explanation.explain_calls(verdict)]
        print_json({"parts": parts, **verdict.to_json(), "prose": prose or None})
    elif prose:
        say("\n" + tr("The model adds:") + "\n" + prose)
