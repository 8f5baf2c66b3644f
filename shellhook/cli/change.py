"""The commands that take a change from proposal to archive, and `hotfix`, which goes round it."""

import os
import shlex
import sys
import time

import click

from shellhook import gate
from shellhook.cli.common import choose_language, complain, say, working_folder
from shellhook.cli.status import clock, print_next, project_root
from shellhook.core import text
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Request
from shellhook.lifecycle import hotfix, layout, plan, results, state, steps, transaction, transitions
from shellhook.store import decisions

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_MOST_LISTED = 20
_slug_argument = click.argument("slug", default="", required=False)


@click.command("change")
@click.argument("slug")
@click.option("--module", default="", help="The module that it belongs to, if several are launched.")
def change_command(slug: str, module: str) -> None:
    """Open a change proposal."""
    root = project_root()
    transitions.open_change(root, slug, module)
    say(tr("Opened {folder}. An agent may now write its proposal.md and tasks.md.", folder=f"{layout.CHANGES}/{slug}"))
    say(tr("Next: {move}.", move=steps.next_move(state.read(root))))


@click.command("approve")
@_slug_argument
def approve_command(slug: str) -> None:
    """Approve the proposal, so that its deltas can be written."""
    root = project_root()
    transitions.approve(root, slug)
    project = state.read(root)
    say(tr("Approved {change}.", change=project.change))
    print_next(project)


@click.command("merge")
@_slug_argument
@click.option("--dry-run", is_flag=True, help="Show the diff and change nothing.")
def merge_command(slug: str, dry_run: bool) -> None:
    """Apply the deltas to the specs, so that code can be written."""
    root = project_root()
    edits = transitions.merge(root, slug, dry_run)
    for line in (line for edit in edits for line in edit.diff()):
        click.secho(text.printable(line, keep="\t"), fg=_DIFF_COLOURS.get(line[:1]))
    project = state.read(root)
    if dry_run:
        say(tr("Nothing was changed. Spec files that would change: {count}.", count=len(edits)))
    else:
        say(tr("Merged {change}. Spec files changed: {count}.", change=project.change, count=len(edits)))
    print_next(project)


@click.command("reopen")
@_slug_argument
def reopen_command(slug: str) -> None:
    """Go back a step before the merge, to have a delta repaired."""
    root = project_root()
    transitions.reopen(root, slug)
    project = state.read(root)
    say(tr("Reopened {change}, which is now at step {step}.", change=project.change, step=project.step))
    print_next(project)


@click.command("verify")
@_slug_argument
def verify_command(slug: str) -> None:
    """Run the tests, and hold the results against the test cases.

    Exits 1 if the change does not pass.
    """
    root = project_root()
    outcome = transitions.verify(root, slug, lambda command: _announce(command, root))
    if outcome.tally:
        _print_tally(outcome.tally)
    if outcome.status:
        say(tr("The test command ended with status {status}.", status=outcome.status))
    project = state.read(root)
    if outcome.passed:
        say(tr("Verify passed for {change}.", change=project.change))
        if unticked := plan.open_items(project, "code"):
            complain(tr("[code] items in tasks.md that are not ticked: {count}", count=len(unticked)))
    else:
        say(tr("Verify failed for {change}.", change=project.change))
    print_next(project)
    sys.exit(0 if outcome.passed else 1)


@click.command("archive")
@_slug_argument
@click.option("--abandon", is_flag=True, help="Drop the change at any step. What it has merged or written stays.")
def archive_command(slug: str, abandon: bool) -> None:
    """Close a verified change, and move its folder to the archive."""
    root = project_root()
    if not abandon:
        say(tr("Archived to {folder}.", folder=transitions.archive(root, slug)))
    elif folder := transitions.abandon(root, slug):
        say(tr("Abandoned, and moved to {folder}. What it has merged or written stays.", folder=folder))
    else:
        say(tr("Dropped the change, which had no folder."))
    print_next(state.read(root))


@click.command("hotfix")
@click.argument("paths", nargs=-1)
@click.option("--for", "duration", default="30m", show_default=True, metavar="TIME", help="How long they stay open.")
@click.option("--end", is_flag=True, help="Close all that is open, now.")
def hotfix_command(paths: tuple[str, ...], duration: str, end: bool) -> None:
    """Let agents write some files, folders or globs for a while.

    The grant and every write that relies on it are logged.
    """
    choose_language()
    if end == bool(paths):
        raise UsageError(tr("give the paths to open, or --end alone"))
    until, root = time.time() + text.seconds(duration), project_root()
    with transaction.begin(root):
        if end:
            closed = ", ".join(hotfix.end(root))
            message = tr("Closed {paths}.", paths=closed) if closed else tr("No hotfix was open.")
        else:
            message = _open_paths(root, paths, until)
    words = ["--end"] if end else [*paths, "--for", duration]
    for notice in decisions.record_event(
        "lifecycle.hotfix", shlex.join(["shellhook", "hotfix", *words]), message, root
    ):
        complain(notice)
    say(message)


def _open_paths(root: str, paths: tuple[str, ...], until: float) -> str:
    if not state.read(root).launched:
        raise UserError(tr("agents may write any project file until `shellhook launch`, so no hotfix is needed"))
    patterns = [hotfix.pattern_for(root, os.path.join(working_folder(), path)) for path in paths]
    hotfix.grant(root, patterns, until)
    return tr("Agents may write {paths} until {time}.", paths=", ".join(patterns), time=clock(until))


def _announce(command: str, root: str) -> None:
    """The command comes from the repository, so what the gate denies a person is not run for them either."""
    verdict = gate.check(Request(command, cwd=root))
    if verdict.action == "deny":
        gate.not_run(verdict)
        worst = verdict.findings[0]
        raise UserError(tr("`{command}` was not run: it {reason}", command=command, reason=worst.message))
    say(f"$ {command}")


def _print_tally(tally: results.Tally) -> None:
    problems = [
        *(tr("{case} failed", case=case) + (f": {error}" if error else "") for case, error in tally.failed.items()),
        *(tr("{case} has no result", case=case) for case in tally.missing),
    ]
    for line in [*tally.unreadable, *problems][:_MOST_LISTED]:
        say("  " + text.printable(text.shorten(line, 200)))
    say(
        tr(
            "Test cases: {passed} passed, {failed} failed, {skipped} skipped, {missing} with no result.",
            passed=len(tally.passed),
            failed=len(tally.failed),
            skipped=len(tally.skipped),
            missing=len(tally.missing),
        )
    )
