"""The commands `status`, `next` and `flow`, which say where a project stands."""

import os
from collections.abc import Callable
from typing import Any

import click
from rich.cells import cell_len

from shellhook import settings
from shellhook.agents.install import health
from shellhook.cli.common import ask_for_trust, complain, current_settings, print_json, say, working_folder
from shellhook.cli.projects.common import clock_time, describe_hold, holds_here, print_next
from shellhook.cli.recovering import undo_store
from shellhook.cli.recovering.undo_context import store_errors
from shellhook.core import i18n, text
from shellhook.core.i18n import tr
from shellhook.lifecycle import progress
from shellhook.lifecycle.edit import transaction
from shellhook.lifecycle.enforce import briefing, hotfix
from shellhook.lifecycle.project import layout, phases, state, steps
from shellhook.lifecycle.project.layout import Project
from shellhook.lifecycle.project.phases import Phase, PhaseState
from shellhook.terminal.setup import shells

_MARKS = {"done": "✓", "current": "▶", "pending": "·", "skipped": "-", "empty": "○"}
# Outside a project, the JSON still has a project's keys, for the programs that read them.
_NO_PROJECT: dict[str, object] = {
    **dict.fromkeys(("lifecycle", "active_change", "proposal_step", "next", "hint", "name", "root", "module")),
    "test_output": None,
    **dict.fromkeys(("outstanding", "phases", "modules", "hotfixes", "held"), ()),
    "tasks": {},
    "writable": [steps.EVERYTHING],
}

_format_option = click.option(
    "--format", "style", type=click.Choice(["text", "json"], case_sensitive=False), default="text", help="How to print."
)


@click.command("status")
@_format_option
def status_command(style: str) -> None:
    """Show the project's step, and what an agent may write.

    Outside a lifecycle project, show what is guarded and what undo has stored.
    """
    if state.find(working_folder()) or holds_here():
        _show(style, progress.status_fields, _print_status)
    else:
        _show_outside_project(style)


@click.command("next")
@_format_option
def next_command(style: str) -> None:
    """Say what to do next in the project's lifecycle."""
    _show(style, progress.next_fields, print_next)


@click.command("flow")
@_format_option
def flow_command(style: str) -> None:
    """Draw the lifecycle's steps, and mark the current one."""
    _show(style, progress.flow_fields, _print_flow)


def _show(style: str, json_fields: Callable[[Project], dict[str, Any]], print_text: Callable[[Project], None]) -> None:
    current_settings()
    held = holds_here()
    if style == "json":
        i18n.use("en", {})  # agents read this, and its errors too
    for hold in held:  # first, since what was changed may keep the project from being read
        complain(describe_hold(hold))
    project = state.read(transaction.find_and_recover(working_folder()))
    if style == "json":
        fields = json_fields(project)
        fields["held"] = [{"entry": hold.entry, "paths": hold.paths} for hold in held]
        if held and "writable" in fields:
            fields["writable"] = []
        print_json(fields)
    elif held:
        step = project.step or project.lifecycle
        say(tr("The project is held, and its step may not be the one that you left it at: {step}.", step=step))
    else:
        print_text(project)


def _print_status(project: Project) -> None:
    loaded = settings.load(working_folder())
    tasks = progress.task_counts(project)
    rows = [
        [tr("project"), f"{project.name} ({project.root})"],
        [tr("lifecycle"), project.lifecycle],
        [tr("modules"), ", ".join(f"{module['id']} ({module['lifecycle']})" for module in project.modules)],
        [tr("change"), f"{project.change} ({project.module})" if project.module else project.change or tr("none")],
        [tr("step"), project.step or ""],
        *([tr("phase"), _describe_progress(project, module)] for module in phases.unlaunched_modules(project)),
        [tr("tasks"), ", ".join(f"{tag} {count['done']}/{count['total']}" for tag, count in tasks.items())],
        [tr("agents may write"), _describe_writable(progress.all_writable(project))],
        [tr("agents may run"), _describe_shell(loaded) if project.launched else ""],
    ]
    for pattern, until in hotfix.active(project.root).items():
        rows.append([tr("hotfix"), tr("{paths} until {time}", paths=pattern, time=clock_time(until))])
    for line in _align([[label, value] for label, value in rows if value]):
        say(line)
    say()
    print_next(project)
    if not project.modules and layout.has_legacy_launch(project.config):
        complain(tr("`lifecycle` in {file} no longer launches a project; run `shellhook launch`", file=layout.CONFIG))
    if loaded.untrusted:
        ask_for_trust()


def _describe_progress(project: Project, module: layout.Module) -> str:
    states = [phase.state for phase in phases.of_module(project, module) if phase.state != PhaseState.SKIPPED]
    described = tr("{done} of {total} done", done=states.count(PhaseState.DONE), total=len(states))
    if current := phases.current(project, module):
        described = f"{current.name} ({described})"
    return f"{module['id']}: {described}" if len(project.modules) > 1 else described


def _describe_writable(patterns: list[str]) -> str:
    if steps.EVERYTHING in patterns:
        return tr("project files")
    return ", ".join(patterns) or tr("nothing")


def _describe_shell(loaded: settings.Settings) -> str:
    if loaded["agent.shell"] == "strict":
        return tr("one at a time (strict): {commands}", commands=briefing.STRICT_COMMANDS)
    return tr("reading, tests and local git, while only what is writable changes (scoped)")


def _print_flow(project: Project) -> None:
    for module in phases.unlaunched_modules(project):
        header = [tr("phase of {module}", module=module["id"]), tr("under {folder}", folder=layout.RESOURCES + "/")]
        listed = phases.of_module(project, module)
        _print_checklist(header, [(phase.state, [phase.name, _describe_place(phase)]) for phase in listed])
    change_folder = f"{layout.CHANGES}/{project.change or 'SLUG'}/"
    rows = []
    for step in progress.flow_steps(project):
        writable = _describe_writable([pattern.removeprefix(change_folder) for pattern in step["writable"]])
        rows.append((step["state"], [step["id"], writable, step["command"]]))
    _print_checklist([tr("step"), tr("agents may write"), tr("then")], rows)
    print_next(project)


def _describe_place(phase: Phase) -> str:
    place = phase.place.removeprefix(layout.RESOURCES + "/")
    remark = {PhaseState.SKIPPED: tr("skipped"), PhaseState.EMPTY: tr("empty")}.get(phase.state)
    remarks = [remark, *phase.missing] if remark else phase.missing
    return f"{place} ({', '.join(remarks)})" if remarks else place


def _print_checklist(header: list[str], rows: list[tuple[str, list[str]]]) -> None:
    """Print a table. Each row is given with its state, which is shown as a mark."""
    heading, *lines = _align([header, *(cells for _, cells in rows)])
    click.secho(f"  {heading}", dim=True)
    for (row_state, _), line in zip(rows, lines, strict=True):
        is_current = row_state == "current"
        click.secho(f"{_MARKS[row_state]} {line}", bold=is_current, fg="green" if is_current else None)
    say()


def _align(rows: list[list[str]]) -> list[str]:
    """Pad the cells into columns. Chinese characters are two columns wide."""
    widths = [max(map(cell_len, column)) + 2 for column in zip(*rows, strict=True)]
    padded = ([cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)] for row in rows)
    return [text.printable("".join(cells).rstrip()) for cells in padded]


@store_errors()
def _show_outside_project(style: str) -> None:
    """Say what is guarded and what undo has stored. This only reads the set-up; `doctor` proves it."""
    loaded = current_settings()
    if style == "json":
        i18n.use("en", {})
    this_shell = os.environ.get("SHELLHOOK_STATUS", "")
    set_up = {shell.name: shells.is_set_up(shell) for shell in shells.installed(None) if shells.needs_block(shell)}
    hosts = health.check_hooks(working_folder())
    stored = undo_store.summary(loaded)
    if style == "json":
        guard = {
            "this_shell": this_shell or None,
            "mode": loaded["mode"],
            "shells": set_up,
            "hosts": [check._asdict() for check in hosts],
        }
        print_json(_NO_PROJECT | {"guard": guard, "undo": stored})
        return
    if this_shell == "on":
        say(tr("This shell is guarded, in mode {mode}.", mode=loaded["mode"]))
    elif this_shell:
        say(tr("This shell is not fully guarded: its status is {status}.", status=this_shell))
    else:
        say(tr("This shell is not guarded."))
    for name, is_set_up in set_up.items():
        say(f"  {name}: " + (tr("set up") if is_set_up else tr("not set up; run `shellhook setup`")))
    for check in hosts:
        say("  " + tr("{name}: {detail}", name=check.name, detail=check.detail))
    say(tr("`shellhook doctor` proves it. This is no lifecycle project; `shellhook init` or `adopt` starts one."))
    say()
    undo_store.show_summary(stored)
