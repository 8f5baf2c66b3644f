"""The person's moves from step to step. Each is one transaction, and one out of order names the right next command."""

import json
import os
import re
import string
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from shellhook.core import files, installation
from shellhook.core.errors import UsageError, UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle import fingerprint, layout, merging, plan, results, scaffold, state, steps, transaction
from shellhook.lifecycle.layout import Project
from shellhook.lifecycle.saved import SavedText
from shellhook.lifecycle.transaction import Transaction


@dataclass(frozen=True)
class Verification:
    status: int | None  # the command's; None with no command
    tally: results.Tally | None  # None with no test cases

    @property
    def passed(self) -> bool:
        return not self.status and (self.tally is None or self.tally.is_clean)


def open_change(root: str, slug: str, module: str) -> None:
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
        for name in ("proposal.md", "tasks.md"):
            template = files.read_text(f"{installation.CONFIG}/templates/{project.locale}/{name}")
            tx.write(f"{folder}/{name}", string.Template(template).substitute(slug=slug))
        tx.make_folder(f"{folder}/deltas")
        tx.write(layout.GUARD, _json({"activeChange": slug, "module": module, "createdAt": _now()}))
        tx.commit()


def approve(root: str, slug: str) -> None:
    with _at(root, slug, "approve", ["ready-to-delta"]) as (tx, project):
        tx.write(f"{project.folder}/PLAN_APPROVED", _marker(approvedAt=_now()))
        tx.commit()


def merge(root: str, slug: str, dry_run: bool = False) -> list[merging.Edit]:
    allowed = ["ready-to-merge", "merge-generated", *["delta-writing"] * dry_run]
    with _at(root, slug, "merge", allowed) as (tx, project):
        try:
            edits = merging.stage(tx, project)
        except UserError as error:
            if project.step != "ready-to-merge":
                raise
            raise UserError(f"{error}\n{tr('Run `shellhook reopen` to have them repaired.')}") from None
        if not dry_run:
            tx.write(f"{project.folder}/SPEC_MERGED", _marker(mergedAt=_now(), files=[edit.path for edit in edits]))
            tx.commit()
        return edits


def reopen(root: str, slug: str) -> None:
    with _at(root, slug, "reopen", ["ready-to-merge"]) as (tx, project):
        name = f"{project.folder}/tasks.md"
        tasks = SavedText(tx.read(name), name)
        lines = tasks.text.split("\n")
        if ticked := [item for item in plan.items(project) if item.tag == "delta"]:
            for item in ticked:
                lines[item.line] = re.sub(r"\[\s*[xX]\s*\]", "[ ]", lines[item.line], count=1)
            tx.write(name, tasks.encode("\n".join(lines)))
        elif written := layout.delta_files(project):
            # A delta approves by being there, so only an open item can lead back to writing it.
            items = "".join(f"- [ ] deltas/{delta}\n" for delta in written)
            tx.write(name, tasks.encode(f"{tasks.text.rstrip()}\n\n## [delta]\n{items}"))
        else:
            tx.remove(f"{project.folder}/PLAN_APPROVED")
        tx.commit()


def verify(root: str, slug: str, before_run: Callable[[str], None]) -> Verification:
    """`before_run` is given the command, and may refuse it."""
    with _at(root, slug, "verify", layout.MERGED_STEPS) as (tx, project):
        command, cases = results.setting(project, "pre_run_command"), results.cases(project)
        if not command and not any(cases.values()):
            raise UserError(
                tr("nothing to verify: set `verify.pre_run_command` in {file}, or write test cases", file=layout.CONFIG)
            )
        result_path = results.result_path(project)
        if command:  # with none, the results come from a run by hand
            before_run(command)
            tx.remove(result_path)
            tx.make_folder(os.path.dirname(result_path))
        if project.step in layout.VERIFIED_STEPS:  # a run that is cut short must not leave the old pass standing
            _stage_verdict(tx, project, passed=False)
        tx.commit()
    # The lock is not held meanwhile: tests can be long.
    status = subprocess.run(command, shell=True, cwd=root, check=False).returncode if command else None
    with _at(root, project.change, "verify", layout.MERGED_STEPS) as (tx, project):
        outcome = Verification(status, results.tally(project, cases) if any(cases.values()) else None)
        _stage_verdict(tx, project, outcome.passed)
        tx.commit()
    return outcome


def archive(root: str, slug: str) -> str:
    """Returns where the change's folder went."""
    with _at(root, slug, "archive", layout.VERIFIED_STEPS) as (tx, project):
        if obstacles := steps.outstanding(project):
            raise UserError("\n".join(obstacles))
        return _put_away(tx, project)


def abandon(root: str, slug: str) -> str:
    """Returns where the change's folder went, if it had one. This works on a change whose files are broken."""
    with transaction.begin(root) as tx:
        project = state.read_without_change(root)
        project.change = state.read_guard(root)[0]
        _require_change(project, slug, "archive")
        if not project.has_folder():
            tx.remove(layout.GUARD)
            tx.commit()
            return ""
        tx.write(f"{project.folder}/ABANDONED", _marker(abandonedAt=_now()))
        return _put_away(tx, project)


def _stage_verdict(tx: Transaction, project: Project, passed: bool) -> None:
    written, removed = ("VERIFY_PASS", "VERIFY_FAIL") if passed else ("VERIFY_FAIL", "VERIFY_PASS")
    digest = {"fingerprint": fingerprint.take(project)} if passed else {}
    tx.write(f"{project.folder}/{written}", _marker(verifiedAt=_now(), **digest))
    tx.remove(f"{project.folder}/{removed}")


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
        _require_change(project, slug, command)
        if project.step not in allowed:
            raise _out_of_order(project, command)
        yield tx, project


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
        return wanted or scaffold.FIRST_MODULE
    if wanted:
        return str(scaffold.choose_module(project.modules, wanted)["id"])
    launched = steps.launched_modules(project)
    if len(launched) > 1:
        raise UsageError(tr("name the module with --module, out of {ids}", ids=scaffold.module_ids(launched)))
    return str(launched[0]["id"])


def _marker(**fields: object) -> str:
    return _json({"version": fingerprint.FORMAT_VERSION, **fields})


def _json(record: dict[str, object]) -> str:
    return json.dumps(record, indent=2) + "\n"


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
