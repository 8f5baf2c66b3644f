"""What the lifecycle's commands share: finding the project, and printing its next step, diffs and test results."""

import sys
import time
from contextlib import AbstractContextManager
from typing import NoReturn

import click

from shellhook import gate, undo
from shellhook.cli.common import current_settings, has_terminal, say, working_folder
from shellhook.cli.recovering.undo_context import recorded
from shellhook.core import text
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle import progress
from shellhook.lifecycle.edit import transaction
from shellhook.lifecycle.edit.saved_text import SavedText
from shellhook.lifecycle.merge.baseline import SpecChanges, SpecEdit
from shellhook.lifecycle.project import phases, steps
from shellhook.lifecycle.project.layout import Project
from shellhook.lifecycle.verify.results import SuiteOutcome
from shellhook.policy import holds
from shellhook.undo.restore import line_diff

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_MOST_LISTED = 20
_LONGEST_ITEM = 200

slug_argument = click.argument("slug", default="", required=False)


def project_root() -> str:
    """Find the project for a command that moves the lifecycle. Such a command is refused while the project is held."""
    current_settings()
    if held := holds_here():
        raise UserError("\n".join(map(describe_hold, held)))
    return transaction.find_and_recover(working_folder())


def holds_here() -> list[holds.Hold]:
    """Return the holds on the project in the working folder.

    Agents' calls that are over are ended first, so that what this command writes is not taken for theirs. Only a
    terminal shows that every call is over: without one, this command may be a part of the very call.
    """
    folder = working_folder()
    if not holds.record_names([folder]):
        return []
    gate.catch_up(undo.Caller("nobody", folder), looks_around=True, ends_all=has_terminal())
    holds.settle()
    return holds.find([folder])


def describe_hold(hold: holds.Hold) -> str:
    return tr(
        "{names} changed during an agent's call, so agents may write nothing. `shellhook undo {id} --diff` shows how,"
        " `shellhook undo {id}` takes it back, and `shellhook accept` keeps it",
        names=hold.shown,
        id=hold.entry,
    )


def own_undo_entry(command: str, root: str) -> AbstractContextManager[None]:
    """Record a command's changes to `logos/`. Otherwise a guarded shell would report each removed marker as lost."""
    return recorded(f"shellhook {command}", root, ["logos"])


def clock_time(moment: float) -> str:
    """Format a time, without the date if that is today's."""
    return text.format_time(moment).removeprefix(time.strftime("%Y-%m-%d "))


def print_next(project: Project) -> None:
    """Print what is outstanding, and what the person should do next."""
    for line in progress.outstanding(project):
        say(f"  {line}")
    if output := steps.failure_output(project):
        say(tr("The end of the output: {path}", path=output))
    if project.launched:
        say(tr("Next: {move}.", move=steps.next_move(project)))
    if project.change:
        return
    for module in phases.unlaunched_modules(project):
        move = phases.next_move(project, module)
        if len(project.modules) > 1:
            say(tr("Next for {module}: {move}.", module=module["id"], move=move))
        else:
            say(tr("Next: {move}.", move=move))
        if how_to_skip := phases.how_to_skip(project, module):
            say(f"  {how_to_skip}")


def print_diff(edits: list[SpecEdit]) -> None:
    """Print a unified diff. A long diff hides what it takes away, so that is counted again at its end."""
    for edit in edits:
        lines = (click.style(text.printable(line, keep="\t"), fg=_DIFF_COLOURS.get(line[:1])) for line in _diff(edit))
        click.echo("\n".join(lines))
    for edit in edits:
        if lost := _distinct_lines(edit.before) - _distinct_lines(edit.after):
            say(tr("{path}: lines replaced or removed: {count}", path=edit.path, count=len(lost)))


def print_spec_changes(changes: SpecChanges) -> None:
    print_diff(changes.edits)
    for name in changes.without_copy:
        say(tr("{path}: no copy from the merge is at hand, so the difference cannot be shown", path=name))


def print_outcome(outcome: SuiteOutcome, summary: str, report: str = "") -> None:
    """Print a suite's problems and counts, and then the summary with the report's name."""
    cases = outcome.cases
    _print_list(outcome.problems())
    if outcome.outside_scope:
        say(tr("Changed, but outside the proposal's Scope:"))
        _print_list(outcome.outside_scope)
    if cases.passed or cases.failed or cases.skipped or cases.missing:
        say(
            tr(
                "Test cases: {passed} passed, {failed} failed, {skipped} skipped, {missing} with no result.",
                passed=len(cases.passed),
                failed=len(cases.failed),
                skipped=len(cases.skipped),
                missing=len(cases.missing),
            )
        )
    say(f"{summary} {tr('Report: {path}', path=report)}" if report else summary)


def exit_after_suite(project: Project, outcome: SuiteOutcome) -> NoReturn:
    """Say what to do next, and exit 0 if the suite has passed or 1 if it has not."""
    if outcome.changed_specs:
        say(tr("Next: have the specs put back, or read the changes and run `shellhook verify --accept-specs`."))
    elif outcome.passed or project.change:
        print_next(project)
    elif outcome.output_file:
        say(tr("The end of the output: {path}", path=outcome.output_file))
    sys.exit(0 if outcome.passed else 1)


def _diff(edit: SpecEdit) -> list[str]:
    old = _comparable_text(edit.before)
    new = _comparable_text(edit.after)
    if old is None or new is None:
        return [tr("Binary file {path}: {size} bytes", path=edit.path, size=len(edit.after or b""))]
    return [
        "--- /dev/null" if edit.before is None else f"--- a/{edit.path}",
        "+++ /dev/null" if edit.after is None else f"+++ b/{edit.path}",
        *line_diff.hunks(old, new),
    ]


def _comparable_text(content: bytes | None) -> bytes | None:
    """Return a file's text with no BOM and a plain newline after each line, or None if it is binary."""
    try:
        decoded = SavedText(content, "").text
    except UserError:
        return None
    return None if "\0" in decoded else "".join(line + "\n" for line in decoded.splitlines()).encode()


def _distinct_lines(content: bytes | None) -> set[bytes]:
    return {line.strip() for line in (content or b"").splitlines()} - {b""}


def _print_list(items: list[str]) -> None:
    for item in items[:_MOST_LISTED]:
        say("  " + text.printable(text.shorten(item, _LONGEST_ITEM)))
    if len(items) > _MOST_LISTED:
        say("  …")
