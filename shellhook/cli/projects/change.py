"""The commands that take a change from proposal to archive, and `hotfix` and `accept`, which make exceptions."""

import os
import shlex
import sys
import time
from contextlib import nullcontext
from typing import NoReturn

import click

from shellhook.cli.common import choose_language, complain, say, working_folder
from shellhook.cli.projects.common import (
    clock_time,
    exit_after_suite,
    holds_here,
    own_undo_entry,
    print_diff,
    print_next,
    print_outcome,
    print_spec_changes,
    project_root,
    slug_argument,
)
from shellhook.cli.projects.suite_runner import SuiteRunner
from shellhook.cli.recovering.undo_context import recorded
from shellhook.core import text
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle import transitions, verification
from shellhook.lifecycle.edit import transaction
from shellhook.lifecycle.enforce import hotfix
from shellhook.lifecycle.project import layout, plan, state, steps
from shellhook.policy.holds import release
from shellhook.store import decisions

_SPEC_FOLDERS = ("logos", "spec", "skills")


@click.command("change")
@click.argument("slug")
@click.option("--module", default="", help="The module that it belongs to, if several are launched.")
@click.option("--quick", metavar="REASON", help="For a fix that changes no spec: an agent may write the code at once.")
def change_command(slug: str, module: str, quick: str | None) -> None:
    """Open a change proposal."""
    root = project_root()
    transitions.open_change(root, slug, module, quick)
    folder = f"{layout.CHANGES}/{slug}"
    if quick:
        say(tr("Opened {folder}, with no deltas. An agent may now write the code.", folder=folder))
    else:
        say(tr("Opened {folder}. An agent may now write its proposal.md and tasks.md.", folder=folder))
    say(tr("Next: {move}.", move=steps.next_move(state.read(root))))


@click.command("approve")
@slug_argument
def approve_command(slug: str) -> None:
    """Approve the proposal, so that its deltas can be written."""
    root = project_root()
    transitions.approve(root, slug)
    project = state.read(root)
    say(tr("Approved {change}.", change=project.change))
    print_next(project)


@click.command("merge")
@slug_argument
@click.option("--dry-run", is_flag=True, help="Show the diff and change nothing.")
def merge_command(slug: str, dry_run: bool) -> None:
    """Apply the deltas to the specs, so that code can be written.

    A fragment of a YAML, SQL, JSON or HTML spec is left to the agent. Run this again once it has worked those in.
    """
    root = project_root()
    undo_entry = nullcontext() if dry_run else recorded(f"shellhook merge {slug}".strip(), root, _SPEC_FOLDERS)
    with undo_entry:
        merged = transitions.merge(root, slug, dry_run)
    print_diff(merged.edits)
    for name in merged.reference_files:
        say(tr("{file} is reference material, and is not merged.", file=name))
    for target in merged.fragments.values():
        say(tr("{path}: its delta is a fragment, which is left to the agent.", path=target))
    for name in merged.withdrawn:
        say(tr("{name} is gone from the deltas, but what it merged stays in the specs.", name=name))
    project = state.read(root)
    count = len(merged.edits)
    if dry_run:
        say(tr("Nothing was changed. Spec files that would change: {count}.", count=count))
    elif merged.fragments:
        say(tr("Merged a part of {change}. Spec files changed: {count}.", change=project.change, count=count))
    else:
        say(tr("Merged {change}. Spec files changed: {count}.", change=project.change, count=count))
    print_next(project)


@click.command("reopen")
@slug_argument
@click.option("--accept-specs", is_flag=True, help="Accept what has changed in the specs since the merge.")
def reopen_command(slug: str, accept_specs: bool) -> None:
    """Go back to the deltas, to have one repaired or a spec amended.

    After a merge, the specs and the code stay as they are, and the next merge applies what is new in the deltas.
    """
    root = project_root()
    with own_undo_entry("reopen", root):
        transitions.reopen(root, slug, print_spec_changes, accept_specs)
    project = state.read(root)
    say(tr("Reopened {change}, which is now at step {step}.", change=project.change, step=project.step))
    print_next(project)


@click.command("verify")
@slug_argument
@click.option("--accept-specs", is_flag=True, help="Accept what has changed in the specs, or left the deployment plan.")
@click.option("--archive", is_flag=True, help="Close the change if it passes.")
@click.option("--base", metavar="REF", help="For CI: also fail if code differs from REF with no verified change.")
def verify_command(slug: str, accept_specs: bool, archive: bool, base: str | None) -> None:
    """Run the tests, and hold the results against the test cases.

    Writes the acceptance report, and also works before the launch. Exits 1 if the tests do not pass. With --base it
    needs no active change, and writes no report or marker.
    """
    root = project_root()
    if base is not None:
        if slug or accept_specs or archive:
            raise UsageError(tr("--base takes no slug, --archive or --accept-specs"))
        _verify_branch(root, base)
    if archive:
        transitions.require_step(state.read(root), slug, "verify", layout.MERGED_STEPS)
    with own_undo_entry("verify", root):
        outcome = verification.verify(root, slug, SuiteRunner(root), accept_specs)
    project = state.read(root)
    if outcome.passed and project.change:
        unticked = [task for task in plan.tagged_tasks(project, "code") if not task.done]
        if unticked:
            complain(tr("[code] items in tasks.md that are not ticked: {count}", count=len(unticked)))
    name = project.change or project.name
    if outcome.passed:
        summary = tr("Verify passed for {change}.", change=name)
    else:
        summary = tr("Verify failed for {change}.", change=name)
    print_outcome(outcome, summary, layout.ACCEPTANCE_REPORT)
    if not (archive and outcome.passed):
        exit_after_suite(project, outcome)
    with own_undo_entry("archive", root):
        say(tr("Archived to {folder}.", folder=transitions.archive(root, slug)))


def _verify_branch(root: str, base: str) -> NoReturn:
    outcome, branch = verification.verify_branch(root, base, SuiteRunner(root))
    if branch.verified:
        say(tr("Verified changes: {names}", names=", ".join(map(os.path.basename, branch.verified))))
    elif not branch.code:
        say(tr("No launched code differs from {ref}.", ref=base))
    if outcome.passed:
        print_outcome(outcome, tr("Verify passed against {ref}.", ref=base))
        sys.exit(0)
    print_outcome(outcome, tr("Verify failed against {ref}.", ref=base))
    sys.exit(1)


@click.command("archive")
@slug_argument
@click.option("--abandon", is_flag=True, help="Drop the change at any step. What it has merged or written stays.")
def archive_command(slug: str, abandon: bool) -> None:
    """Close a verified change, and move its folder to the archive."""
    root = project_root()
    with own_undo_entry("archive", root):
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
    if (paths and end) or not (paths or end):
        raise UsageError(tr("give the paths to open, or --end alone"))
    until = time.time() + text.parse_duration(duration)
    root = project_root()
    with transaction.begin(root):
        if end:
            closed = ", ".join(hotfix.end(root))
            message = tr("Closed {paths}.", paths=closed) if closed else tr("No hotfix was open.")
        else:
            message = _open_paths(root, paths, until)
    words = ["--end"] if end else [*paths, "--for", duration]
    _log_and_say("lifecycle.hotfix", shlex.join(["shellhook", "hotfix", *words]), message, root)


def _open_paths(root: str, paths: tuple[str, ...], until: float) -> str:
    if not state.read(root).launched:
        raise UserError(tr("agents may write any project file until `shellhook launch`, so no hotfix is needed"))
    patterns = [hotfix.pattern_for(root, os.path.join(working_folder(), path)) for path in paths]
    hotfix.grant(root, patterns, until)
    return tr("Agents may write {paths} until {time}.", paths=", ".join(patterns), time=clock_time(until))


@click.command("accept")
def accept_command() -> None:
    """Keep what an agent's program did to the controls, and let agents write again.

    `shellhook status` names the files, and `shellhook undo` takes them back instead.
    """
    choose_language()
    held = holds_here()
    for hold in held:
        message = tr("Accepted what entry {id} did to {names}.", id=hold.entry, names=hold.shown)
        release(hold)
        _log_and_say("lifecycle.held", "shellhook accept", message, working_folder())
    say(tr("Agents may write again.") if held else tr("Nothing is waiting to be accepted."))


def _log_and_say(rule: str, command: str, message: str, folder: str) -> None:
    """Put an exception that the person has made into the log, and confirm it."""
    for notice in decisions.record_event(rule, command, message, folder):
        complain(notice)
    say(message)
