"""The person's moves from step to step. Each is one transaction, and one out of order names the right next command."""

import json
import os
import re
import string
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from shellhook.core import files, installation, text
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle.merge import merged_deltas, merging
from shellhook.lifecycle.project import baseline, fingerprint, layout, plan, scaffold, state, steps, transaction
from shellhook.lifecycle.project.layout import Project
from shellhook.lifecycle.project.text_files import SavedText
from shellhook.lifecycle.project.transaction import Transaction

_NO_DELTAS = "no_delta_spec_complete"  # as OpenLogos marks a merge that had nothing to apply


def open_change(root: str, slug: str, module: str, quick_reason: str | None = None) -> None:
    """With a `quick_reason`, the change has no deltas and starts out approved and merged."""
    reason = text.printable(" ".join((quick_reason or "").split()))
    if quick_reason is not None and not reason:
        raise UsageError(tr("--quick needs the reason for the change, in a few words"))
    if slug == "archive":
        raise UsageError(tr("'archive' is the name of the folder for closed changes; choose another slug"))
    if not layout.is_slug(slug):
        close = "-".join(re.findall("[a-z0-9]+", slug.lower()))
        raise UsageError(
            tr(
                "'{slug}' cannot be a slug: use lower-case words joined by single hyphens, such as {example}",
                slug=slug,
                example=close if layout.is_slug(close) else "add-login",
            )
        )
    with transaction.begin(root) as tx:
        project = state.read(root)
        if project.change or not project.launched:
            raise _out_of_order(project, "change")
        folder = f"{layout.CHANGES}/{slug}"
        # Markers or deltas left in it would start the change part of the way through.
        if os.path.lexists(project.path(folder)):
            raise UserError(tr("{path} exists already; choose another slug, or move that folder away", path=folder))
        module = _module_for(project, module)
        if reason.startswith(("#", "```", "~~~", "<", "[")):  # it stays text in Markdown
            reason = "\\" + reason
        templates = f"{installation.CONFIG}/templates/{project.locale}/{'quick-' if reason else ''}"
        for name in ("proposal.md", "tasks.md"):
            template = string.Template(files.read_text(templates + name))
            tx.write(f"{folder}/{name}", template.substitute(slug=slug, module=module, reason=reason))
        if reason:
            project.change = slug
            tx.write(f"{folder}/PLAN_APPROVED", marker("approvedAt"))
            _approve_code(tx, project)
            baseline.stage(tx, project)
            merged_deltas.stage(tx, project)
            tx.write(f"{folder}/SPEC_MERGED", marker("mergedAt", type=_NO_DELTAS, quick=True, files=[]))
        else:
            tx.make_folder(f"{folder}/deltas")
        tx.write(layout.GUARD, _json({"activeChange": slug, "module": module, "createdAt": now()}))
        tx.commit()


def _approve_code(tx: Transaction, project: Project) -> None:
    """The [code] items were approved with the plan. OpenLogos would otherwise stop to have them approved."""
    approval = {"schema": "openlogos/slices-approved@1", "approved_at": now()}
    tx.write(f"{project.folder}/SLICES_APPROVED", json.dumps(approval) + "\n")


def approve(root: str, slug: str) -> None:
    with _at(root, slug, "approve", ["ready-to-delta"]) as (tx, project):
        _require_nothing_outstanding(project)
        tx.write(f"{project.folder}/PLAN_APPROVED", marker("approvedAt"))
        baseline.stage_deployment(tx, project, anew=True)
        tx.commit()


def merge(root: str, slug: str, dry_run: bool = False) -> merging.Merge:
    """Applies what is certain. If that leaves fragments to an agent, a second call checks its work and finishes."""
    with _at(root, slug, "merge", ["delta-writing", "ready-to-merge", "merge-generated"]) as (tx, project):
        # Under plain headings the items of the code, too, are still open.
        if project.step == "delta-writing" and not dry_run and not plan.is_untagged(project):
            raise _out_of_order(project, "merge")
        try:
            is_handed_over = project.step == "merge-generated" and baseline.fragments(project)
            merged = merging.by_agent(tx, project) if is_handed_over else merging.stage(tx, project)
        except UserError as error:
            if project.step != "ready-to-merge":
                raise
            raise UserError(f"{error}\n{tr('Run `shellhook reopen` to have them repaired.')}") from None
        if dry_run:
            return merged
        if not merged.strays:  # those wait for `verify --accept-specs`
            baseline.stage(tx, project, list(merged.fragments.values()))
        baseline.stage_deployment(tx, project)
        if not is_handed_over:
            merged_deltas.stage(tx, project)
        if plan.tagged(project, "code"):
            _approve_code(tx, project)
        if merged.fragments:
            tx.write(f"{project.folder}/{layout.PROMPT}", merging.prompt(project, merged))
        else:
            tx.write(f"{project.folder}/SPEC_MERGED", marker("mergedAt", files=[edit.path for edit in merged.edits]))
        tx.commit()
        return merged


def reopen(root: str, slug: str, show_drift: Callable[[baseline.Drift], None], accept_specs: bool = False) -> None:
    """Go back to writing the deltas. After a merge, the specs and the code stay as they are."""
    with _at(root, slug, "reopen", ["ready-to-merge", *layout.MERGED_STEPS]) as (tx, project):
        was_merged = project.step in layout.MERGED_STEPS
        if was_merged:
            show_drift(drift := baseline.drift(project))
            if drift.names and not accept_specs:  # the next merge would take them in unseen
                raise UserError(
                    tr(
                        "{names} changed since the merge; have that put back, or run `shellhook reopen --accept-specs`",
                        names=steps.some(drift.names),
                    )
                )
            _take_back_merge(tx, project)
        name = f"{project.folder}/tasks.md"
        tasks = SavedText(tx.read(name), name)
        is_untagged = plan.is_untagged(project)
        if ticked := [item for item in plan.items(project) if item.tag == "delta" or is_untagged]:
            tx.write(name, tasks.encode(plan.with_boxes(tasks.text, ticked, " ")))
        elif (written := layout.delta_files(project)) or was_merged:
            # A delta approves by being there, so only an open item can lead back to writing it.
            items = "".join(f"- [ ] deltas/{delta}\n" for delta in written or [""])
            tx.write(name, tasks.encode(f"{tasks.text.rstrip()}\n\n## [delta]\n{items}"))
        else:
            tx.remove(f"{project.folder}/PLAN_APPROVED")
            tx.remove(f"{project.folder}/{layout.DEPLOY_PLAN}")
        tx.commit()


def _take_back_merge(tx: Transaction, project: Project) -> None:
    baseline.stage(tx, project)
    if merged_deltas.read(project) is None or "mergedAt" not in layout.merge_record(project):  # not our merge
        merged_deltas.stage(tx, project)
    if tx.read(f"{project.folder}/PLAN_APPROVED") is None:
        tx.write(f"{project.folder}/PLAN_APPROVED", marker("approvedAt"))
    # OpenLogos would go by the last run in LOOP_ITERS, which was held to the earlier specs.
    for name in (*layout.MERGE_MARKERS, *layout.PROOF_MARKERS, "LOOP_ITERS"):
        tx.remove(f"{project.folder}/{name}")


def archive(root: str, slug: str) -> str:
    """Returns where the change's folder went."""
    with _at(root, slug, "archive", layout.FINISHED_STEPS) as (tx, project):
        _require_nothing_outstanding(project)
        return _put_away(tx, project)


def abandon(root: str, slug: str) -> str:
    """Returns where the change's folder went, if it had one. This works on a change whose files are broken."""
    with transaction.begin(root) as tx:
        project = state.read_without_change(root)
        try:
            project.change = state.read_guard(root)[0]
            _require_change(project, slug, "archive")
        except layout.BrokenStateError:
            pass  # a guard that names no change can still be dropped
        if not project.change or not project.has_folder():
            tx.remove(layout.GUARD)
            tx.commit()
            return ""
        tx.write(f"{project.folder}/ABANDONED", marker("abandonedAt"))
        return _put_away(tx, project)


def _require_nothing_outstanding(project: Project) -> None:
    if obstacles := steps.outstanding(project):
        raise UserError("\n".join(obstacles))


def _put_away(tx: Transaction, project: Project) -> str:
    moment = datetime.now()
    while os.path.lexists(project.path(place := f"{layout.CHANGES}/archive/{moment:%Y%m%d-%H%M}-{project.change}")):
        moment += timedelta(minutes=1)
    tx.move(project.folder, place)
    tx.remove(layout.GUARD)
    tx.commit()
    return place


@contextmanager
def _at(root: str, slug: str, command: str, allowed: Sequence[str]) -> Iterator[tuple[Transaction, Project]]:
    with transaction.begin(root) as tx:
        project = state.read(root)
        require_step(project, slug, command, allowed)
        yield tx, project


def require_step(project: Project, slug: str, command: str, allowed: Sequence[str]) -> None:
    _require_change(project, slug, command)
    if project.step not in allowed:
        raise _out_of_order(project, command)


def _require_change(project: Project, slug: str, command: str) -> None:
    if not project.change:
        raise _out_of_order(project, command)
    if slug and slug != project.change:
        raise UserError(tr("the active change is {change}, not {slug}", change=project.change, slug=slug))


def _out_of_order(project: Project, command: str) -> UserError:
    if project.step:
        reason = tr("change {change} is at step {step}", change=project.change, step=project.step)
    else:
        reason = tr("no change is active") if project.launched else tr("the project is not launched")
    lines = [tr("cannot {command} now: {reason}", command=command, reason=reason)]
    lines += [f"  {line}" for line in steps.outstanding(project)]
    lines.append(tr("Next: {move}.", move=steps.next_move(project)))
    if project.step and command in ("change", "archive"):
        lines.append(tr("To drop the change instead, run `shellhook archive --abandon`."))
    return UserError("\n".join(lines))


def _module_for(project: Project, wanted: str) -> str:
    if not project.modules:
        return wanted or layout.FIRST_MODULE
    if wanted:
        return str(scaffold.choose_module(project.modules, wanted)["id"])
    launched = steps.launched_modules(project)
    if len(launched) > 1:
        raise UsageError(tr("name the module with --module, out of {ids}", ids=scaffold.module_ids(launched)))
    return str(launched[0]["id"])


def marker(time_key: str, **fields: object) -> str:
    return _json({"version": fingerprint.FORMAT_VERSION, time_key: now(), **fields})


def _json(record: dict[str, object]) -> str:
    return json.dumps(record, indent=2) + "\n"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
