"""`status`, `next` and `flow`: where the project stands."""

import time
from collections.abc import Callable
from typing import Any

import click
from rich.cells import cell_len

from shellhook import settings
from shellhook.cli.common import ask_for_trust, current_settings, print_json, say, working_folder
from shellhook.core import i18n, text
from shellhook.core.i18n import tr
from shellhook.lifecycle import hotfix, layout, report, state, steps, transaction

_MARKS = {"done": "✓", "current": "▶", "pending": "·"}
_format_option = click.option(
    "--format", "style", type=click.Choice(["text", "json"], case_sensitive=False), default="text", help="How to print."
)


@click.command("status")
@_format_option
def status_command(style: str) -> None:
    """Show the project's step, and what an agent may write."""
    _show(style, report.status, _print_status)


@click.command("next")
@_format_option
def next_command(style: str) -> None:
    """Say what to do next in the project's lifecycle."""
    _show(style, report.position, print_next)


@click.command("flow")
@_format_option
def flow_command(style: str) -> None:
    """Draw the lifecycle's steps, and mark the current one."""
    _show(style, report.flow, _print_flow)


def project_root() -> str:
    current_settings()
    return transaction.locate(working_folder())


def print_next(project: layout.Project) -> None:
    for line in steps.outstanding(project):
        say(f"  {line}")
    say(tr("Next: {move}.", move=steps.next_move(project)))


def _show(style: str, data: Callable[[layout.Project], Any], show: Callable[[layout.Project], None]) -> None:
    if style == "json":
        current_settings()
        i18n.use("en", {})  # agents read this, and its errors too
        print_json(data(state.read(transaction.locate(working_folder()))))
    else:
        show(state.read(project_root()))


def _print_status(project: layout.Project) -> None:
    status = report.status(project)
    rows = [
        (tr("project"), f"{project.name} ({project.root})"),
        (tr("lifecycle"), project.lifecycle),
        (tr("modules"), ", ".join(f"{module['id']} ({module['lifecycle']})" for module in project.modules)),
        (tr("change"), f"{project.change} ({project.module})" if project.module else project.change or tr("none")),
        (tr("step"), project.step),
        (tr("tasks"), ", ".join(f"{tag} {count['done']}/{count['total']}" for tag, count in status["tasks"].items())),
        (tr("agents may write"), _scope(status["writable"])),
    ]
    for pattern, until in hotfix.active(project.root).items():
        rows.append((tr("hotfix"), tr("{paths} until {time}", paths=pattern, time=clock(until))))
    for line in _aligned([list(row) for row in rows if row[1]]):
        say(line)
    say()
    print_next(project)
    if settings.load(working_folder()).untrusted:
        ask_for_trust()


def _print_flow(project: layout.Project) -> None:
    listed = report.flow(project)["steps"]
    inside = f"{layout.CHANGES}/{project.change or 'SLUG'}/"
    rows = [["  " + tr("step"), tr("agents may write"), tr("then")]]
    for step in listed:
        scope = _scope([pattern.removeprefix(inside) for pattern in step["writable"]])
        rows.append([f"{_MARKS[step['state']]} {step['id']}", scope, step["command"]])
    heading, *lines = _aligned(rows)
    click.secho(heading, dim=True)
    for step, line in zip(listed, lines, strict=True):
        click.secho(line, bold=step["state"] == "current", fg="green" if step["state"] == "current" else None)
    say()
    print_next(project)


def clock(moment: float) -> str:
    """Without the day, if that is today."""
    return text.moment(moment).removeprefix(time.strftime("%Y-%m-%d "))


def _scope(patterns: list[str]) -> str:
    return tr("project files") if steps.EVERYTHING in patterns else ", ".join(patterns) or tr("nothing")


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(cell_len, column)) + 2 for column in zip(*rows, strict=True)]
    padded = ([cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)] for row in rows)
    return [text.printable("".join(cells).rstrip()) for cells in padded]
