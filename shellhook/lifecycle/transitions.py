"""Carries out `change`, `approve`, `merge`, `reopen` and `archive`, which move a change from step to step.

Each is one transaction. A command that is out of order changes nothing, and its error names the right next command.
A `slug` may be empty, and then stands for the active change.
"""

import json
import os
import re
import string
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from shellhook.core import files, installation, text
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle import progress, scaffold
from shellhook.lifecycle.edit import transaction
from shellhook.lifecycle.edit.saved_text import SavedText
from shellhook.lifecycle.edit.transaction import Transaction
from shellhook.lifecycle.merge import baseline, merged_deltas, merging
from shellhook.lifecycle.project import deployment, layout, plan, state, steps
from shellhook.lifecycle.project.layout import Project, Step

_NO_DELTAS = "no_delta_spec_complete"  # how OpenLogos marks a merge that had nothing to apply


def open_change(root: str, slug: str, module: str, quick_reason: str | None = None) -> None:
    """Make a new change the active one. With a `quick_reason`, it has no deltas and starts out approved and merged."""
    reason = "" if quick_reason is None else _as_markdown_line(quick_reason)
    if quick_reason is not None and not reason:
        raise UsageError(tr("--quick needs the reason for the change, in a few words"))
    _require_valid_slug(slug)
    with transaction.begin(root) as tx:
        project = state.read(root)
        if project.change or not project.launched:
            raise _out_of_order(project, "change")
        project.change = slug
        if os.path.lexists(project.path(project.folder)):  # old markers or deltas in it would skip steps
            raise UserError(
                tr("{path} exists already; choose another slug, or move that folder away", path=project.folder)
            )
        module = _choose_module(project, module)
        prefix = "quick-" if reason else ""
        for name in ("proposal.md", "tasks.md"):
            template = string.Template(
                files.read_text(f"{installation.CONFIG}/templates/{project.locale}/{prefix}{name}")
            )
            tx.write(f"{project.folder}/{name}", template.substitute(slug=slug, module=module, reason=reason))
        if reason:
            write_marker(tx, project, "PLAN_APPROVED", "approvedAt")
            _approve_code_tasks(tx, project)
            baseline.stage(tx, project)
            merged_deltas.stage(tx, project)
            write_marker(tx, project, "SPEC_MERGED", "mergedAt", type=_NO_DELTAS, quick=True, files=[])
        else:
            tx.make_folder(f"{project.folder}/deltas")
        guard = {"activeChange": slug, "module": module, "createdAt": timestamp()}
        tx.write(layout.GUARD, json.dumps(guard, indent=2) + "\n")
        tx.commit()


def approve(root: str, slug: str) -> None:
    with _begin_at(root, slug, "approve", [Step.READY_TO_DELTA]) as (tx, project):
        _require_nothing_outstanding(project)
        write_marker(tx, project, "PLAN_APPROVED", "approvedAt")
        record_deployment(tx, project, keep_approved=False)
        tx.commit()


def merge(root: str, slug: str, dry_run: bool = False) -> merging.MergeResult:
    """Apply the deltas. If that leaves fragments to an agent, a second call checks its work and ends the merge."""
    allowed = [Step.DELTA_WRITING, Step.READY_TO_MERGE, Step.MERGE_GENERATED]
    with _begin_at(root, slug, "merge", allowed) as (tx, project):
        # Under plain headings, the open tasks may be those of the code, so they do not keep the merge back.
        if project.step == Step.DELTA_WRITING and not dry_run and not plan.is_untagged(project):
            raise _out_of_order(project, "merge")
        is_second_call = project.step == Step.MERGE_GENERATED and bool(baseline.fragment_targets(project))
        try:
            result = merging.check_agents_work(tx, project) if is_second_call else merging.stage(tx, project)
        except UserError as error:
            if project.step != Step.READY_TO_MERGE:
                raise
            raise UserError(f"{error}\n{tr('Run `shellhook reopen` to have them repaired.')}") from None
        if dry_run:
            return result
        if not result.unrequested:  # such changes wait for `verify --accept-specs`
            baseline.stage(tx, project, list(result.fragments.values()))
        record_deployment(tx, project)
        if not is_second_call:
            merged_deltas.stage(tx, project)
        if plan.tagged_tasks(project, "code"):
            _approve_code_tasks(tx, project)
        if result.fragments:
            tx.write(f"{project.folder}/{layout.PROMPT}", merging.prompt_for_agent(project, result))
        else:
            write_marker(tx, project, "SPEC_MERGED", "mergedAt", files=[edit.path for edit in result.edits])
        tx.commit()
        return result


def reopen(
    root: str, slug: str, show_spec_changes: Callable[[baseline.SpecChanges], None], accept_specs: bool = False
) -> None:
    """Go back to writing the deltas. After a merge, the specs and the code stay as they are."""
    with _begin_at(root, slug, "reopen", [Step.READY_TO_MERGE, *layout.MERGED_STEPS]) as (tx, project):
        if project.is_merged:
            changes = baseline.spec_changes(project)
            show_spec_changes(changes)
            if changes.names and not accept_specs:  # the next merge would take them in unseen
                raise UserError(
                    tr(
                        "{names} changed since the merge; have that put back, or run `shellhook reopen --accept-specs`",
                        names=progress.first_few(changes.names),
                    )
                )
            _unmark_merge(tx, project)
        _reopen_delta_tasks(tx, project)
        tx.commit()


def archive(root: str, slug: str) -> str:
    """Close a finished change, and return where its folder went."""
    with _begin_at(root, slug, "archive", layout.FINISHED_STEPS) as (tx, project):
        _require_nothing_outstanding(project)
        return _move_to_archive(tx, project)


def abandon(root: str, slug: str) -> str:
    """Close a change at any step, even if its files are broken. Return where its folder went, or "" if it had none."""
    with transaction.begin(root) as tx:
        project = state.read_without_change(root)
        with suppress(layout.BrokenStateError):  # a guard that cannot be read can still be dropped
            project.change, _ = state.read_guard(root)
            _require_active(project, slug, "archive")
        if not project.change or not project.has_change_folder():
            tx.remove(layout.GUARD)
            tx.commit()
            return ""
        write_marker(tx, project, "ABANDONED", "abandonedAt")
        return _move_to_archive(tx, project)


def require_step(project: Project, slug: str, command: str, allowed: Sequence[Step]) -> None:
    """Raise UserError unless the change is the active one, and is at one of the allowed steps."""
    _require_active(project, slug, command)
    if project.step not in allowed:
        raise _out_of_order(project, command)


def write_marker(tx: Transaction, project: Project, marker: str, time_key: str, **fields: object) -> None:
    """Write a marker of the active change. It holds the present time under `time_key`, and any other fields."""
    record = {"version": layout.MARKER_VERSION, time_key: timestamp(), **fields}
    tx.write(f"{project.folder}/{marker}", json.dumps(record, indent=2) + "\n")


def remove_markers(tx: Transaction, project: Project, *markers: str) -> None:
    for marker in markers:
        tx.remove(f"{project.folder}/{marker}")


def record_deployment(tx: Transaction, project: Project, keep_approved: bool = True) -> None:
    """Record the planned deployment as approved. Call this only when a person has read the plan."""
    if record := deployment.record_text(project, keep_approved):
        tx.write(f"{project.folder}/{layout.DEPLOY_PLAN}", record)
    else:
        remove_markers(tx, project, layout.DEPLOY_PLAN)


def set_ticks(tx: Transaction, project: Project, tasks: list[plan.Task], ticked: bool) -> None:
    """Tick or untick some items of `tasks.md`."""
    name = f"{project.folder}/tasks.md"
    saved = SavedText(tx.read(name), name)
    tx.write(name, saved.encode(plan.with_boxes(saved.text, tasks, ticked)))


def timestamp() -> str:
    """Return the present time in the form that OpenLogos writes."""
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@contextmanager
def _begin_at(root: str, slug: str, command: str, allowed: Sequence[Step]) -> Iterator[tuple[Transaction, Project]]:
    with transaction.begin(root) as tx:
        project = state.read(root)
        require_step(project, slug, command, allowed)
        yield tx, project


def _require_active(project: Project, slug: str, command: str) -> None:
    if not project.change:
        raise _out_of_order(project, command)
    if slug and slug != project.change:
        raise UserError(tr("the active change is {change}, not {slug}", change=project.change, slug=slug))


def _require_nothing_outstanding(project: Project) -> None:
    if obstacles := progress.outstanding(project):
        raise UserError("\n".join(obstacles))


def _out_of_order(project: Project, command: str) -> UserError:
    if project.step:
        reason = tr("change {change} is at step {step}", change=project.change, step=project.step)
    else:
        reason = tr("no change is active") if project.launched else tr("the project is not launched")
    lines = [tr("cannot {command} now: {reason}", command=command, reason=reason)]
    lines += [f"  {line}" for line in progress.outstanding(project)]
    lines.append(tr("Next: {move}.", move=steps.next_move(project)))
    if project.step and command in ("change", "archive"):
        lines.append(tr("To drop the change instead, run `shellhook archive --abandon`."))
    return UserError("\n".join(lines))


def _require_valid_slug(slug: str) -> None:
    if slug == "archive":
        raise UsageError(tr("'archive' is the name of the folder for closed changes; choose another slug"))
    if not layout.is_slug(slug):
        suggestion = "-".join(re.findall("[a-z0-9]+", slug.lower()))
        raise UsageError(
            tr(
                "'{slug}' cannot be a slug: use lower-case words joined by single hyphens, such as {example}",
                slug=slug,
                example=suggestion if layout.is_slug(suggestion) else "add-login",
            )
        )


def _as_markdown_line(words: str) -> str:
    """Make one line of plain text, which Markdown does not take for a heading, a fence, a comment or a placeholder."""
    line = text.printable(" ".join(words.split()))
    return "\\" + line if line.startswith(("#", "```", "~~~", "<", "[")) else line


def _choose_module(project: Project, wanted: str) -> str:
    if not project.modules:
        return wanted or layout.FIRST_MODULE
    if wanted:
        return scaffold.find_module(project.modules, wanted)["id"]
    launched = steps.launched_modules(project)
    if len(launched) > 1:
        raise UsageError(tr("name the module with --module, out of {ids}", ids=scaffold.list_ids(launched)))
    return launched[0]["id"]


def _approve_code_tasks(tx: Transaction, project: Project) -> None:
    """Note that the [code] items were approved with the plan. OpenLogos would otherwise stop to have them approved."""
    approval = {"schema": "openlogos/slices-approved@1", "approved_at": timestamp()}
    tx.write(f"{project.folder}/SLICES_APPROVED", json.dumps(approval) + "\n")


def _unmark_merge(tx: Transaction, project: Project) -> None:
    """Remove the markers of the merge and of all later steps, and remember which deltas have been merged."""
    baseline.stage(tx, project)
    was_our_merge = merged_deltas.read(project) is not None and "mergedAt" in layout.marker_fields(
        project, "SPEC_MERGED"
    )
    if not was_our_merge:
        merged_deltas.stage(tx, project)
    if tx.read(f"{project.folder}/PLAN_APPROVED") is None:
        write_marker(tx, project, "PLAN_APPROVED", "approvedAt")
    # OpenLogos would go by the last run in LOOP_ITERS, which was verified against the earlier specs.
    remove_markers(tx, project, *layout.MERGE_MARKERS, *layout.RELEASE_MARKERS, "LOOP_ITERS")


def _reopen_delta_tasks(tx: Transaction, project: Project) -> None:
    """Untick the [delta] items, or add some. With no delta and no merge, withdraw the approval instead."""
    tasks = plan.tasks(project) if plan.is_untagged(project) else plan.tagged_tasks(project, "delta")
    deltas = layout.delta_files(project)
    if tasks:
        set_ticks(tx, project, tasks, ticked=False)
    elif deltas or project.is_merged:
        # A delta counts as approval by being there, so only an open item can lead back to writing it.
        name = f"{project.folder}/tasks.md"
        saved = SavedText(tx.read(name), name)
        items = "".join(f"- [ ] deltas/{delta}\n" for delta in deltas or [""])
        tx.write(name, saved.encode(f"{saved.text.rstrip()}\n\n## [delta]\n{items}"))
    else:
        remove_markers(tx, project, "PLAN_APPROVED", layout.DEPLOY_PLAN)


def _move_to_archive(tx: Transaction, project: Project) -> str:
    """Move the change's folder, drop the guard, and commit. Return the folder's new name."""
    moment = datetime.now()
    while os.path.lexists(project.path(folder := f"{layout.CHANGES}/archive/{moment:%Y%m%d-%H%M}-{project.change}")):
        moment += timedelta(minutes=1)
    tx.move(project.folder, folder)
    tx.remove(layout.GUARD)
    tx.commit()
    return folder
