"""`shellhook audit`: count how often the gate would have interrupted a shell's past commands."""

from collections import Counter
from typing import get_args

import click

from shellhook import gate
from shellhook.cli import common
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.model import Request
from shellhook.core.vocabulary import Action
from shellhook.secrets import masking
from shellhook.store import shell_history

_COMMAND_WIDTH = 100


@click.command("audit")
@click.argument("histfile", required=False, type=click.Path(exists=True, dir_okay=False))
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def audit_command(histfile: str | None, as_json: bool) -> None:
    """Replay a shell history, and show how often the gate would have interrupted.

    Nothing is run. Each line is judged by its text alone, since the files of that time are gone; in real use a
    look at the files silences some of these.
    """
    common.current_settings()  # reports a broken settings file, and chooses the language
    path = histfile or shell_history.usual_file()
    commands = Counter(shell_history.commands(path))
    shell = shell_history.dialect(path)
    cwd = common.ordinary_folder()
    actions = dict.fromkeys(get_args(Action), 0)
    rules: Counter[str] = Counter()
    examples: dict[str, str] = {}  # the most frequent command for each rule
    for command, times in commands.most_common():
        verdict = gate.check(Request(command, cwd=cwd, shell=shell, static=True, partial=True))
        actions[verdict.action] += times
        if verdict.action != "allow":
            rule = verdict.findings[0].rule
            rules[rule] += times
            examples.setdefault(rule, text.shorten(masking.mask(command), _COMMAND_WIDTH))
    if as_json:
        found = [{"rule": rule, "count": count, "example": examples[rule]} for rule, count in rules.most_common()]
        common.print_json({"commands": commands.total(), "actions": actions, "rules": found})
        return
    common.choose_language()
    share = f"{rules.total() / max(commands.total(), 1):.1%}"
    summary = tr(
        "{total} commands: {warn} warned, {confirm} confirmed, {deny} denied ({share} in all)",
        total=commands.total(),
        share=share,
        **actions,
    )
    common.say(summary)
    rows = [[str(count), rule, examples[rule]] for rule, count in rules.most_common()]
    common.print_table([tr("Times"), tr("Rule"), tr("For example")], rows)
