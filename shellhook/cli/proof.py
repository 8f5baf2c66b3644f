"""What `merge`, `verify` and `smoke` share: printing a diff, vetting a command and telling how a run went."""

import sys
from typing import NoReturn

import click

from shellhook import gate
from shellhook.cli.common import complain, say
from shellhook.cli.status import print_next
from shellhook.core import text
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Request
from shellhook.lifecycle import baseline, layout, proving, results
from shellhook.lifecycle.edits import Edit

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_MOST_LISTED = 20
slug_argument = click.argument("slug", default="", required=False)


def print_diff(edits: list[Edit]) -> None:
    """A long diff hides what it takes away, so that is said again at its end."""
    for line in (line for edit in edits for line in edit.diff()):
        click.secho(text.printable(line, keep="\t"), fg=_DIFF_COLOURS.get(line[:1]))
    for edit in edits:
        if count := edit.lines_lost():
            say(tr("{path}: lines replaced or removed: {count}", path=edit.path, count=count))


def listener(root: str) -> proving.Listener:
    def vet(command: str) -> None:
        """The command comes from the repository, so what the gate denies a person is not run for them either."""
        verdict = gate.check(Request(command, cwd=root))
        if verdict.action == "deny":
            gate.not_run(verdict)
            reason = verdict.findings[0].message
            raise UserError(tr("`{command}` was not run: it {reason}", command=command, reason=reason))

    return proving.Listener(vet, lambda command: say(f"$ {command}"), complain, _print_drift)


def conclude(project: layout.Project, outcome: results.Outcome, verdict: str, report: str) -> NoReturn:
    problems, tally = outcome.problems(), outcome.tally
    for line in [*problems[:_MOST_LISTED], *["…"] * (len(problems) > _MOST_LISTED)]:
        say("  " + text.printable(text.shorten(line, 200)))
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
    say(f"{verdict} {tr('Report: {path}', path=report)}")
    if outcome.changed_specs:
        say(tr("Next: have the specs put back, or read the changes and run `shellhook verify --accept-specs`."))
    elif outcome.passed or project.change:
        print_next(project)
    sys.exit(0 if outcome.passed else 1)


def _print_drift(drift: baseline.Drift) -> None:
    print_diff(drift.edits)
    for name in drift.unshown:
        say(tr("{path}: no copy from the merge is at hand, so the difference cannot be shown", path=name))
