"""`shellhook history`."""

import csv
import json
import sys

import click

from shellhook.assistant import habits
from shellhook.assistant.running import results
from shellhook.cli import labels
from shellhook.cli.common import complain, confirm, current_settings, has_terminal, print_json, print_table, say
from shellhook.core import text
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.store import history

_LARGEST_NUMBER = 2**63 - 1
_limit = click.option(
    "-n", "--limit", type=click.IntRange(1, _LARGEST_NUMBER), default=20, show_default=True, help="How many to show."
)
_as_json = click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")


@click.group("history", invoke_without_command=True)
@_limit
@_as_json
@click.pass_context
def history_command(context: click.Context, limit: int, as_json: bool) -> None:
    """List, search, export or clear what was asked, and its results."""
    current_settings()
    if context.invoked_subcommand is None:
        _print(history.recent(limit), as_json)


@history_command.command("list")
@_limit
@_as_json
def list_entries(limit: int, as_json: bool) -> None:
    """List the newest entries."""
    _print(history.recent(limit), as_json)


@history_command.command()
@click.argument("words", nargs=-1, required=True)
@_limit
@_as_json
def search(words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """List the entries that hold all the words."""
    _print(history.recent(limit, search=" ".join(words)), as_json)


@history_command.command()
@click.argument("number", type=click.IntRange(1, _LARGEST_NUMBER))
def show(number: int) -> None:
    """Show all that was kept of one entry."""
    entry = history.get(number)
    if entry is None:
        raise UserError(tr("the history has no entry {number}", number=number))
    say(f"{text.moment(entry.time)}  {entry.cwd}\n{entry.request}")
    say(
        results.describe(entry.command, entry.intent, entry.result)
        if entry.result
        else f"$ {entry.command}\n{labels.of(entry.outcome)}"
    )


@history_command.command()
@click.option("--format", "form", type=click.Choice(["json", "jsonl", "csv"]), default="json", show_default=True)
def export(form: str) -> None:
    """Print every entry."""
    rows = [entry.to_json() for entry in history.recent(history.EVERYTHING)]
    if form != "csv":
        for value in [rows] if form == "json" else rows:
            print_json(value)
    elif rows:
        csv.writer(sys.stdout).writerows([list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)])


@history_command.command()
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
def clear(yes: bool) -> None:
    """Erase the history. The log of decisions stays."""
    if not yes and not has_terminal():
        raise UsageError(tr("there is no terminal to confirm on; add --yes"))
    if yes or confirm(tr("Erase the whole history?")):
        say(tr("Entries erased: {count}", count=history.clear()))


@history_command.command("habits")
@click.option("--least", type=click.IntRange(2), default=3, show_default=True, help="Repeats that make a habit.")
def print_habits(least: int) -> None:
    """Print shell functions for repeated work."""
    if found := habits.find(history.recent(history.EVERYTHING, only_used=True), least):
        say(habits.as_functions(found))
    else:
        complain(tr("nothing has been done {count} times yet", count=least))


def _print(entries: list[history.Entry], as_json: bool) -> None:
    if as_json:
        print_json([entry.to_json() for entry in entries])
    elif not entries:
        complain(tr("no entries"))
    else:
        rows = [[str(e.id), text.moment(e.time), e.request, e.command, _what_came_of(e)] for e in entries]
        print_table(["#", tr("when"), tr("request"), tr("command"), tr("result")], rows)


def _what_came_of(entry: history.Entry) -> str:
    return entry.result.summary if entry.result else labels.of(entry.outcome)


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    return "'" + value if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t")) else value
