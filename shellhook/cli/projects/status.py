"""`status`, `next` and `flow`: where the project stands."""

import time
from collections.abc import Callable
from typing import Any

import click
from rich.cells import cell_len

from shellhook import settings
from shellhook.cli.common import ask_for_trust, complain, current_settings, print_json, say, working_folder
from shellhook.cli.projects import holds, overview
from shellhook.core import i18n, text
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle import report
from shellhook.lifecycle.enforce import briefing
from shellhook.lifecycle.project import hotfix, layout, phases, state, steps, transaction
from shellhook.lifecycle.verify import reports

_MARKS = {"done": "✓", "current": "▶", "pending": "·", "skipped": "-", "empty": "○"}
_format_option = click.option(
    "--format", "style", type=click.Choice(["text", "json"], case_sensitive=False), default="text", help="How to print."
)


@click.command("status")
@_format_option
def status_command(style: str) -> None:
    """Show the project's step, and what an agent may write.

    Outside a lifecycle project, show what is guarded and what undo has stored.
    """
    if state.find(working_folder()) or holds.here():
        _show(style, report.status, _print_status)
    else:
        overview.show(as_json=style == "json")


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
    """For a command that moves the lifecycle, which may not build on what an agent did to the controls."""
    current_settings()
    if held := holds.here():
        raise UserError("\n".join(map(holds.in_words, held)))
    return transaction.locate(working_folder())


def print_next(project: layout.Project) -> None:
    for line in steps.outstanding(project):
        say(f"  {line}")
    if output := reports.kept_failure_output(project):
        say(tr("The end of the output: {path}", path=output))
    if project.launched:
        say(tr("Next: {move}.", move=steps.next_move(project)))
    for module in [] if project.change else phases.modules(project):
        move = phases.next_move(project, module)
        if len(project.modules) > 1:
            say(tr("Next for {module}: {move}.", module=module["id"], move=move))
        else:
            say(tr("Next: {move}.", move=move))
        if way_round := phases.way_round(project, module):
            say(f"  {way_round}")


def _show(style: str, data: Callable[[layout.Project], Any], show: Callable[[layout.Project], None]) -> None:
    current_settings()
    held = holds.here()
    if style == "json":
        i18n.use("en", {})  # agents read this, and its errors too
    for hold in held:  # first, since what it changed may keep the project from being read
        complain(holds.in_words(hold))
    project = state.read(transaction.locate(working_folder()))
    if style == "json":
        fields = {**data(project), "held": [{"entry": hold.entry, "paths": hold.paths} for hold in held]}
        print_json(fields | {"writable": []} if held and "writable" in fields else fields)
    elif held:
        say(
            tr(
                "The project is held, and its step may not be the one that you left it at: {step}.",
                step=project.step or project.lifecycle,
            )
        )
    else:
        show(project)


def _print_status(project: layout.Project) -> None:
    status, loaded = report.status(project), settings.load(working_folder())
    rows = [
        (tr("project"), f"{project.name} ({project.root})"),
        (tr("lifecycle"), project.lifecycle),
        (tr("modules"), ", ".join(f"{module['id']} ({module['lifecycle']})" for module in project.modules)),
        (tr("change"), f"{project.change} ({project.module})" if project.module else project.change or tr("none")),
        (tr("step"), project.step),
        *((tr("phase"), _progress(entry, len(project.modules) > 1)) for entry in status["phases"]),
        (tr("tasks"), ", ".join(f"{tag} {count['done']}/{count['total']}" for tag, count in status["tasks"].items())),
        (tr("agents may write"), _scope(status["writable"])),
        (tr("agents may run"), _shell(loaded) if project.launched else ""),
    ]
    for pattern, until in hotfix.active(project.root).items():
        rows.append((tr("hotfix"), tr("{paths} until {time}", paths=pattern, time=clock(until))))
    for line in _aligned([list(row) for row in rows if row[1]]):
        say(line)
    say()
    print_next(project)
    if not project.modules and layout.was_active(project.config):
        complain(tr("`lifecycle` in {file} no longer launches a project; run `shellhook launch`", file=layout.CONFIG))
    if loaded.untrusted:
        ask_for_trust()


def _shell(loaded: settings.Settings) -> str:
    if loaded["agent.shell"] == "strict":
        return tr("one at a time (strict): {commands}", commands=briefing.STRICT_COMMANDS)
    return tr("reading, tests and local git, while only what is writable changes (scoped)")


def _progress(entry: dict[str, Any], is_one_of_many: bool) -> str:
    states = [phase["state"] for phase in entry["phases"] if phase["state"] != "skipped"]
    count = tr("{done} of {total} done", done=states.count("done"), total=len(states))
    progress = f"{entry['current']} ({count})" if entry["current"] else count
    return f"{entry['module']}: {progress}" if is_one_of_many else progress


def _print_flow(project: layout.Project) -> None:
    flow = report.flow(project)
    for entry in flow["phases"]:
        remarks = {"skipped": tr("skipped"), "empty": tr("empty")}
        rows = [[tr("phase of {module}", module=entry["module"]), tr("under {folder}", folder=layout.RESOURCES + "/")]]
        for phase in entry["phases"]:
            remark = ", ".join(filter(None, [remarks.get(phase["state"]), *phase["missing"]]))
            rows.append(
                [phase["id"], phase["path"].removeprefix(layout.RESOURCES + "/") + f" ({remark})" * bool(remark)]
            )
        _print_marked(rows, [phase["state"] for phase in entry["phases"]])
    inside = f"{layout.CHANGES}/{project.change or 'SLUG'}/"
    rows = [[tr("step"), tr("agents may write"), tr("then")]]
    for step in flow["steps"]:
        rows.append([step["id"], _scope([path.removeprefix(inside) for path in step["writable"]]), step["command"]])
    _print_marked(rows, [step["state"] for step in flow["steps"]])
    print_next(project)


def _print_marked(rows: list[list[str]], states: list[str]) -> None:
    heading, *lines = _aligned(rows)
    click.secho(f"  {heading}", dim=True)
    for reached, line in zip(states, lines, strict=True):
        click.secho(
            f"{_MARKS[reached]} {line}", bold=reached == "current", fg="green" if reached == "current" else None
        )
    say()


def clock(moment: float) -> str:
    """Without the day, if that is today."""
    return text.moment(moment).removeprefix(time.strftime("%Y-%m-%d "))


def _scope(patterns: list[str]) -> str:
    return tr("project files") if steps.EVERYTHING in patterns else ", ".join(patterns) or tr("nothing")


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(cell_len, column)) + 2 for column in zip(*rows, strict=True)]
    padded = ([cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)] for row in rows)
    return [text.printable("".join(cells).rstrip()) for cells in padded]
