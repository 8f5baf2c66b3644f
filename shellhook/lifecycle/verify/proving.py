"""The person's moves that prove a change or a first version: `verify`, `deploy-done` and `smoke`."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from shellhook.core import text
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle import transitions
from shellhook.lifecycle.merge import whole_files
from shellhook.lifecycle.project import (
    baseline,
    delivery,
    fingerprint,
    layout,
    phases,
    plan,
    scaffold,
    state,
    steps,
    suites,
    transaction,
)
from shellhook.lifecycle.project.layout import Project
from shellhook.lifecycle.project.text_files import SavedText
from shellhook.lifecycle.project.transaction import Transaction
from shellhook.lifecycle.verify import differences, reports, results
from shellhook.lifecycle.verify.results import CaseOutcome, CommandRun

_SMOKE_MARKERS = ("SMOKE_PASS", "SMOKE_FAIL")


@dataclass(frozen=True)
class Listener:
    vet: Callable[[str], None]  # is given each command before anything changes, and may refuse it
    run: Callable[[str], tuple[int, str]]  # gives the exit status, and the end of the output
    note: Callable[[str], None]
    drift: Callable[[baseline.Drift], None]


def verify(root: str, slug: str, listener: Listener, accept_specs: bool = False) -> CaseOutcome:
    with _at(root, slug, "verify", layout.MERGED_STEPS) as (tx, project):
        suite, wanted = suites.verify(project), results.verify_cases(project)
        dropped = "; ".join(delivery.dropped(project)) if project.change else ""
        if dropped and not accept_specs:
            listener.note(
                tr(
                    "taken out of the plan, but still due: {items}. `shellhook verify --accept-specs` lets that go",
                    items=dropped,
                )
            )
        if (changed := _changed_specs(project, listener)) and not accept_specs:
            return _conclude_verify(tx, project, suite, CaseOutcome(changed_specs=changed))
        _check_fragments(tx, project, changed, listener)
        if not suite.stages and not any(wanted.values()):
            raise UserError(
                tr("nothing to verify: set `verify.pre_run_command` in {file}, or write test cases", file=layout.CONFIG)
            )
        _introduce(project, suite, listener)
        if suite.detected:
            scaffold.set_test_command(tx, suite.detected)
            listener.note(
                tr(
                    "found the test command `{command}`, and set it in {file}",
                    command=suite.detected,
                    file=layout.CONFIG,
                )
            )
        outside_scope = differences.outside_active_scope(project) if project.change else []
        was_verified = project.step in layout.VERIFIED_STEPS
        is_same_code = was_verified and fingerprint.changes_since_verify(project) is None
        if project.change:
            baseline.stage(tx, project)
            baseline.stage_deployment(tx, project, anew=accept_specs)
        if was_verified:  # a run that is cut short must not leave the old pass standing
            _stage_verdict(tx, project, "VERIFY", passed=False)
        if project.change and not is_same_code:  # what was deployed is not what is verified now
            _remove(tx, project, "DEPLOY_DONE", *_SMOKE_MARKERS)
        tx.commit()
    if changed:
        listener.note(tr("accepted the changes to {names}", names=", ".join(changed)))
    if dropped and accept_specs:
        listener.note(tr("no longer due: {items}", items=dropped))
    runs, written = _run(project, suite, listener)
    with _at(root, project.change, "verify", layout.MERGED_STEPS) as (tx, project):
        tally = results.tally(_gathered(tx, project, suite, written), suite.results, wanted, only_known=True)
        gaps = [*_stale_results(project, suite), *results.gaps(project), *_smoke_gaps(project)]
        outcome = CaseOutcome(runs, tally, gaps, _changed_specs(project, listener), outside_scope)
        return _conclude_verify(tx, project, suite, outcome)


def verify_branch(root: str, ref: str, listener: Listener) -> tuple[CaseOutcome, differences.Branch]:
    """For CI. It needs no active change, and writes no marker and no report."""
    project = state.read(root)
    suite, wanted = suites.verify(project), results.verify_cases(project)
    branch = differences.of_branch(project, ref)  # before the tests leave files of their own
    if not suite.stages:
        raise UserError(tr("--base runs the tests itself: set `verify.pre_run_command` in {file}", file=layout.CONFIG))
    _introduce(project, suite, listener)
    runs, written = _run(project, suite, listener)
    with transaction.begin(root) as tx:
        tally = results.tally(_gathered(tx, project, suite, written), suite.results, wanted, only_known=True)
        tx.commit()
    gaps = results.gaps(project)
    if branch.code and not branch.verified:
        names = steps.some(branch.code)
        gaps.append(tr("no verified change answers for what differs from {ref}: {names}", ref=ref, names=names))
    return CaseOutcome(runs, tally, gaps, outside_scope=branch.outside_scope), branch


def deploy_done(root: str, slug: str, environment: str) -> None:
    """Records the person's word. Smoke results of an earlier deployment no longer count."""
    with _at(root, slug, "deploy-done", ["ready-to-deploy", *layout.DEPLOYED_STEPS]) as (tx, project):
        _require_verified(project)
        tasks = plan.tagged(project, "deploy") if project.change else []
        if project.change:
            _tick(tx, project, tasks)
            tx.write(f"{project.folder}/DEPLOY_DONE", transitions.marker("deployedAt", environment=environment))
            _remove(tx, project, *_SMOKE_MARKERS)
        report = tx.read(layout.DEPLOYMENT_REPORT) or b""
        if not report.strip() or b"> `shellhook deploy-done`" in report:  # one that somebody wrote says more
            tx.write(
                layout.DEPLOYMENT_REPORT, reports.of_deployment(project, environment, [item.text for item in tasks])
            )
        tx.commit()


def smoke(root: str, slug: str, listener: Listener, environment: str) -> CaseOutcome:
    with _at(root, slug, "smoke", layout.DEPLOYED_STEPS) as (tx, project):
        _require_verified(project)
        suite, wanted = suites.smoke(project), results.smoke_cases(project)
        if not suite.stages and not any(wanted.values()):
            raise UserError(
                tr(
                    "nothing to smoke-test: set `smoke.command` in {file}, or write cases in {folder}",
                    file=layout.CONFIG,
                    folder=layout.SMOKE_CASES,
                )
            )
        _introduce(project, suite, listener)
        if project.change:
            _stage_verdict(tx, project, "SMOKE", passed=False)
        tx.commit()
    runs, written = _run(project, suite, listener)
    with _at(root, project.change, "smoke", layout.DEPLOYED_STEPS) as (tx, project):
        tally = results.tally(_gathered(tx, project, suite, written), suite.results, wanted)
        outcome = _with_output_kept(tx, project, suite, CaseOutcome(runs, tally, _stale_results(project, suite)))
        tx.write(suite.report, reports.of_run(project, "smoke", outcome, environment))
        if project.change:
            _stage_verdict(tx, project, "SMOKE", outcome.passed)
        tx.commit()
    return outcome


@contextmanager
def _at(root: str, slug: str, command: str, allowed: Sequence[str]) -> Iterator[tuple[Transaction, Project]]:
    """With no change active, these commands serve the modules that are not launched."""
    with transaction.begin(root) as tx:
        project = state.read(root)
        if project.change or slug or not phases.modules(project):
            transitions.require_step(project, slug, command, allowed)
        yield tx, project


def _require_verified(project: Project) -> None:
    if project.change:
        if obstacles := steps.unverified(project):
            raise UserError("\n".join(obstacles))
    elif not phases.has_report(project, layout.ACCEPTANCE_REPORT):
        raise UserError(tr("the tests have not passed yet; run `shellhook verify` first"))


def _changed_specs(project: Project, listener: Listener) -> list[str]:
    drift = baseline.drift(project) if project.change else baseline.Drift()
    listener.drift(drift)
    return drift.names


def _check_fragments(tx: Transaction, project: Project, changed: list[str], listener: Listener) -> None:
    """An agent that wrote `SPEC_MERGED` itself has gone round the checks of the second `merge`."""
    for target in baseline.fragments(project) if project.change else ():
        if target not in changed:
            listener.note(tr("{path} is as it was before the merge, though a delta has a fragment for it", path=target))
        elif (content := tx.read(target)) is not None:
            whole_files.require_merged(content, target)


def _smoke_gaps(project: Project) -> list[str]:
    has_cases = project.change and results.smoke_cases(project, f"{project.folder}/deltas/test/smoke")
    if has_cases and not suites.has_smoke_command(project):
        return [tr("this change has smoke cases, but no `smoke.command` in {file} runs them", file=layout.CONFIG)]
    return []


def _introduce(project: Project, suite: suites.Suite, listener: Listener) -> None:
    for stage in suite.stages:
        listener.vet(stage.command)
    for note in suite.notes:
        listener.note(note)
    if not suite.stages and os.path.isfile(path := project.path(suite.results)):
        moment = text.moment(os.path.getmtime(path))
        listener.note(tr("no command is set, so no test runs: the results are those of {time}", time=moment))


def _stale_results(project: Project, suite: suites.Suite) -> list[str]:
    """Results from a run by hand say nothing about code that has changed since."""
    content = None if suite.stages else layout.read_file(project.root, suite.results)
    if not content:
        return []
    made = results.oldest(content, os.path.getmtime(project.path(suite.results)))
    if newer := fingerprint.code_newer_than(project, made):
        return [tr("the results are older than {names}; run the tests again", names=steps.some(newer))]
    return []


def _run(project: Project, suite: suites.Suite, listener: Listener) -> tuple[list[CommandRun], list[str]]:
    """How each command went, and the results that each wrote. The lock is free meanwhile: tests can be long."""
    runs, written = [], []
    for stage in suite.stages:
        with transaction.begin(project.root) as tx:
            tx.remove(suite.results)
            tx.remove(stage.results)
            tx.make_folder(os.path.dirname(stage.results))
            tx.commit()
        runs.append(CommandRun(stage.command, *listener.run(stage.command)))
        written.append(layout.read_file(project.root, stage.results) or "")
    return runs, written


def _gathered(tx: Transaction, project: Project, suite: suites.Suite, written: list[str]) -> str:
    """The results of all the stages, which end up in one file."""
    if not suite.stages:
        return layout.read_file(project.root, suite.results) or ""
    content = "".join(part.rstrip("\n") + "\n" for part in written if part.strip())
    if content:
        tx.write(suite.results, content)
    return content


def _with_output_kept(tx: Transaction, project: Project, suite: suites.Suite, outcome: CaseOutcome) -> CaseOutcome:
    if outcome.passed or not any(run.output.strip() for run in outcome.runs):
        tx.remove(suite.output)
        return outcome
    tx.write(suite.output, reports.failure_output(project, outcome.runs))
    return replace(outcome, output=suite.output)


def _tick(tx: Transaction, project: Project, items: list[plan.Task]) -> None:
    name = f"{project.folder}/tasks.md"
    saved = SavedText(tx.read(name), name)
    tx.write(name, saved.encode(plan.with_boxes(saved.text, items, "x")))


def _conclude_verify(tx: Transaction, project: Project, suite: suites.Suite, outcome: CaseOutcome) -> CaseOutcome:
    outcome = _with_output_kept(tx, project, suite, outcome)
    tx.write(suite.report, reports.of_run(project, "verify", outcome))
    if project.change:
        digest = {"fingerprint": fingerprint.take(project)} if outcome.passed else {}
        _stage_verdict(tx, project, "VERIFY", outcome.passed, **digest)
        _count_round(tx, project, outcome.passed)
        if not outcome.passed:
            _remove(tx, project, "DEPLOY_DONE", *_SMOKE_MARKERS)
        elif layout.is_quick(project):  # its one item is only the reason
            _tick(tx, project, plan.tagged(project, "code")[:1])
    tx.commit()
    return outcome


def _count_round(tx: Transaction, project: Project, passed: bool) -> None:
    """OpenLogos goes by the last row of this list of runs, even over the markers."""
    name = f"{project.folder}/LOOP_ITERS"
    rows = (tx.read(name) or b"").splitlines()
    row = {
        "iter": len(rows) + 1,
        "node": "verify",
        "result": "pass" if passed else "fail",
        "module": project.module or layout.FIRST_MODULE,
        "timestamp": transitions.now(),
    }
    tx.write(name, b"\n".join([*rows, json.dumps(row).encode(), b""]))


def _stage_verdict(tx: Transaction, project: Project, kind: str, passed: bool, **fields: str) -> None:
    written, removed = ("PASS", "FAIL") if passed else ("FAIL", "PASS")
    tx.write(f"{project.folder}/{kind}_{written}", transitions.marker("verifiedAt", **fields))
    _remove(tx, project, f"{kind}_{removed}")


def _remove(tx: Transaction, project: Project, *markers: str) -> None:
    for marker in markers:
        tx.remove(f"{project.folder}/{marker}")
