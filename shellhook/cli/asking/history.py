"""`shellhook history`: list, search, export or clear past requests, and find habits in them."""

import contextlib
import csv
import json
import sys
from typing import Any

import click

from shellhook.assistant import habits, results
from shellhook.assistant.situation import changed_files, conversation
from shellhook.cli import labels
from shellhook.cli.common import complain, confirm, current_settings, has_terminal, print_json, print_table, say
from shellhook.core import text
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.store import history, shell_history

_LARGEST_NUMBER = 2**63 - 1  # that SQLite can hold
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
        _print_entries(history.recent(limit), as_json)


@history_command.command("list")
@_limit
@_as_json
def list_entries(limit: int, as_json: bool) -> None:
    """List the newest requests."""
    _print_entries(history.recent(limit), as_json)


@history_command.command()
@click.argument("words", nargs=-1, required=True)
@_limit
@_as_json
def search(words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """List the requests whose record contains all the words."""
    _print_entries(history.recent(limit, search=" ".join(words)), as_json)


@history_command.command()
@click.argument("number", type=click.IntRange(1, _LARGEST_NUMBER))
def show(number: int) -> None:
    """Show all that was kept of one request."""
    entry = history.get(number)
    if entry is None:
        raise UserError(tr("the history has no entry {number}", number=number))
    say(f"{text.format_time(entry.time)}  {entry.cwd}\n{entry.request}")
    if entry.result is None:
        say(f"$ {entry.command}\n{labels.for_display(entry.outcome)}")
        return
    say(results.describe(entry.command, entry.intent, entry.result))
    if files := changed_files.describe_unlisted(changed_files.find([entry]).get(entry.id, {}), entry.result):
        say(files)


@history_command.command()
@click.option("--format", "form", type=click.Choice(["json", "jsonl", "csv"]), default="json", show_default=True)
def export(form: str) -> None:
    """Print the whole history."""
    rows = _to_json(history.recent(history.EVERYTHING))
    if form == "json":
        print_json(rows)
    elif form == "jsonl":
        for row in rows:
            print_json(row)
    elif rows:
        writer = csv.writer(sys.stdout)
        writer.writerow(rows[0].keys())
        writer.writerows(map(_csv_cell, row.values()) for row in rows)


@history_command.command()
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
def clear(yes: bool) -> None:
    """Erase the history. The log of decisions stays."""
    if not yes and not has_terminal():
        raise UsageError(tr("there is no terminal to confirm on; add --yes"))
    if yes or confirm(tr("Erase the whole history?")):
        conversation.forget_all()
        say(tr("Entries erased: {count}", count=history.clear()))


@history_command.command("habits")
@click.option("--least", type=click.IntRange(2), default=3, show_default=True, help="Repeats that make a habit.")
@click.option(
    "--file", type=click.Path(dir_okay=False, exists=True), help="A shell's history file. [default: your shell's]"
)
def print_habits(least: int, file: str | None) -> None:
    """Print shell functions for repeated work, asked for or typed."""
    with contextlib.suppress(UserError):  # with no history file, there are still the requests
        file = file or shell_history.usual_file()
    typed = habits.find_typed(list(shell_history.commands(file)), least) if file else []
    asked = habits.find(history.recent(history.EVERYTHING, only_used=True), least)
    if found := habits.combine(asked, typed):
        say(habits.as_functions(found))
    else:
        complain(tr("nothing has been done {count} times yet", count=least))


def _print_entries(entries: list[history.HistoryEntry], as_json: bool) -> None:
    if as_json:
        print_json(_to_json(entries))
    elif not entries:
        complain(tr("no entries"))
    else:
        changes = changed_files.find(entries)
        rows = []
        for entry in entries:
            outcome = _describe_outcome(entry, changes.get(entry.id, {}))
            rows.append([str(entry.id), text.format_time(entry.time), entry.request, entry.command, outcome])
        print_table(["#", tr("when"), tr("request"), tr("command"), tr("result")], rows)


def _to_json(entries: list[history.HistoryEntry]) -> list[dict[str, Any]]:
    changes = changed_files.find(entries)
    return [entry.to_json() | {"changes": changes.get(entry.id, {})} for entry in entries]


def _describe_outcome(entry: history.HistoryEntry, changes: changed_files.Changes) -> str:
    if entry.result is None:
        return labels.for_display(entry.outcome)
    return tr("; ").join(filter(None, [entry.result.summary, changed_files.describe_unlisted(changes, entry.result)]))


def _csv_cell(value: object) -> object:
    """Return a value for a CSV cell. Text that starts like a formula is escaped, since a spreadsheet would run it."""
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    return "'" + value if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t")) else value
