"""What `merge`, `verify` and `smoke` share: printing a diff, running a command and telling how a run went."""

import sys
from contextlib import AbstractContextManager
from typing import NoReturn

import click

from shellhook.cli.common import complain, say
from shellhook.cli.projects.status import print_next
from shellhook.cli.projects.suite_runner import Runner
from shellhook.cli.recovering.entries import recorded
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.lifecycle.project import baseline, layout
from shellhook.lifecycle.project.text_files import SpecEdit
from shellhook.lifecycle.verify import proving, results

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_MOST_LISTED = 20
slug_argument = click.argument("slug", default="", required=False)


def print_diff(edits: list[SpecEdit]) -> None:
    """A long diff hides what it takes away, so that is said again at its end."""
    for line in (line for edit in edits for line in edit.diff()):
        click.secho(text.printable(line, keep="\t"), fg=_DIFF_COLOURS.get(line[:1]))
    for edit in edits:
        if count := edit.lines_lost():
            say(tr("{path}: lines replaced or removed: {count}", path=edit.path, count=count))


def own_entry(command: str, root: str) -> AbstractContextManager[None]:
    """Without it, a guarded shell would report each marker that the command removes as a lost file."""
    return recorded(f"shellhook {command}", root, ["logos"])


def listener(root: str) -> proving.Listener:
    runner = Runner(root)
    return proving.Listener(runner.vet, runner.run, complain, print_drift)


def _print_list(lines: list[str]) -> None:
    for line in [*lines[:_MOST_LISTED], *["…"] * (len(lines) > _MOST_LISTED)]:
        say("  " + text.printable(text.shorten(line, 200)))


def print_outcome(outcome: results.CaseOutcome) -> None:
    tally = outcome.tally
    _print_list(outcome.problems())
    if outcome.outside_scope:
        say(tr("Changed, but outside the proposal's Scope:"))
        _print_list(outcome.outside_scope)
    if tally.passed or tally.failed or tally.skipped or tally.missing:
        say(
            tr(
                "Test cases: {passed} passed, {failed} failed, {skipped} skipped, {missing} with no result.",
                passed=len(tally.passed),
                failed=len(tally.failed),
                skipped=len(tally.skipped),
                missing=len(tally.missing),
            )
        )


def conclude(project: layout.Project, outcome: results.CaseOutcome, verdict: str, report: str) -> NoReturn:
    print_outcome(outcome)
    say(f"{verdict} {tr('Report: {path}', path=report)}")
    if outcome.changed_specs:
        say(tr("Next: have the specs put back, or read the changes and run `shellhook verify --accept-specs`."))
    elif outcome.passed or project.change:
        print_next(project)
    elif outcome.output:
        say(tr("The end of the output: {path}", path=outcome.output))
    sys.exit(0 if outcome.passed else 1)


def print_drift(drift: baseline.Drift) -> None:
    print_diff(drift.edits)
    for name in drift.unshown:
        say(tr("{path}: no copy from the merge is at hand, so the difference cannot be shown", path=name))
