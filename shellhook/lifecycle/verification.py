"""Carries out `verify`, `deploy-done` and `smoke`.

They serve the active change, or else the modules that are not launched yet. Tests can be long, so the project is not
locked while they run: one transaction comes before the run, and another after it.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, Protocol

from shellhook.core import text
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.lifecycle import progress, scaffold, transitions
from shellhook.lifecycle.edit import transaction
from shellhook.lifecycle.edit.transaction import Transaction
from shellhook.lifecycle.merge import baseline, whole_files
from shellhook.lifecycle.project import deployment, layout, phases, plan, state, suites
from shellhook.lifecycle.project.layout import Project, Step
from shellhook.lifecycle.project.suites import Suite
from shellhook.lifecycle.verify import cases, changed_code, detect, fingerprint, reports, results
from shellhook.lifecycle.verify.results import CommandRun, SuiteOutcome

_SMOKE_MARKERS = ("SMOKE_PASS", "SMOKE_FAIL")
_DEPLOYMENT_MARKERS = ("DEPLOY_DONE", *_SMOKE_MARKERS)


class Frontend(Protocol):
    """Runs the test commands and talks to the person. The lifecycle cannot, since the gate imports it."""

    def check_command(self, command: str) -> None:
        """Raise UserError unless the command may run. This is called before anything has changed."""

    def run_command(self, command: str) -> CommandRun: ...

    def notify(self, message: str) -> None: ...

    def show_spec_changes(self, changes: baseline.SpecChanges) -> None: ...


def verify(root: str, slug: str, frontend: Frontend, accept_specs: bool = False) -> SuiteOutcome:
    """Run the tests and check their results. If a spec has changed since the merge, fail without running them."""
    with _begin_at(root, slug, "verify", layout.MERGED_STEPS) as (tx, project):
        suite, detected_command = _verify_suite(project)
        wanted = cases.verify_cases(project)
        dropped = "; ".join(deployment.dropped_items(project)) if project.change else ""
        if dropped and not accept_specs:
            frontend.notify(
                tr(
                    "taken out of the plan, but still due: {items}. `shellhook verify --accept-specs` lets that go",
                    items=dropped,
                )
            )
        changed_specs = _show_changed_specs(project, frontend)
        if changed_specs and not accept_specs:
            return _finish_verify(tx, project, suite, SuiteOutcome(changed_specs=changed_specs))
        _check_fragments(tx, project, changed_specs, frontend)
        if not suite.commands and not any(wanted.values()):
            raise UserError(
                tr("nothing to verify: set `verify.pre_run_command` in {file}, or write test cases", file=layout.CONFIG)
            )
        _announce(project, suite, frontend)
        if detected_command:
            _save_test_command(tx, detected_command, frontend)
        outside_scope = []
        if project.change:
            outside_scope = changed_code.outside_active_scope(project)
            _prepare_change(tx, project, accept_specs)
        tx.commit()
    if changed_specs:
        frontend.notify(tr("accepted the changes to {names}", names=", ".join(changed_specs)))
    if dropped and accept_specs:
        frontend.notify(tr("no longer due: {items}", items=dropped))
    runs, written = _run(project, suite, frontend)
    with _begin_at(root, project.change, "verify", layout.MERGED_STEPS) as (tx, project):
        outcome = SuiteOutcome(
            runs,
            results.match_to_cases(_save_results(tx, suite, written), suite.results, wanted, only_known=True),
            [*_stale_results(project, suite), *cases.coverage_gaps(project), *_unrunnable_smoke_cases(project)],
            _show_changed_specs(project, frontend),  # the tests themselves may have changed one
            outside_scope,
        )
        return _finish_verify(tx, project, suite, outcome)


def verify_branch(root: str, ref: str, frontend: Frontend) -> tuple[SuiteOutcome, changed_code.BranchChanges]:
    """Verify a git branch, for CI. This needs no active change, and writes no marker and no report."""
    project = state.read(root)
    suite, _ = _verify_suite(project)
    wanted = cases.verify_cases(project)
    branch = changed_code.compare_branch(project, ref)  # before the tests leave files of their own
    if not suite.commands:
        raise UserError(tr("--base runs the tests itself: set `verify.pre_run_command` in {file}", file=layout.CONFIG))
    _announce(project, suite, frontend)
    runs, written = _run(project, suite, frontend)
    with transaction.begin(root) as tx:
        found = results.match_to_cases(_save_results(tx, suite, written), suite.results, wanted, only_known=True)
        tx.commit()
    problems = cases.coverage_gaps(project)
    if branch.code and not branch.verified:
        names = progress.first_few(branch.code)
        problems.append(tr("no verified change answers for what differs from {ref}: {names}", ref=ref, names=names))
    return SuiteOutcome(runs, found, problems, outside_scope=branch.outside_scope), branch


def deploy_done(root: str, slug: str, environment: str) -> None:
    """Record that the person has deployed. The smoke results of an earlier deployment no longer count."""
    with _begin_at(root, slug, "deploy-done", [Step.READY_TO_DEPLOY, *layout.DEPLOYED_STEPS]) as (tx, project):
        _require_verified(project)
        tasks = []
        if project.change:
            tasks = plan.tagged_tasks(project, "deploy")
            transitions.set_ticks(tx, project, tasks, ticked=True)
            transitions.write_marker(tx, project, "DEPLOY_DONE", "deployedAt", environment=environment)
            transitions.remove_markers(tx, project, *_SMOKE_MARKERS)
        earlier = tx.read(layout.DEPLOYMENT_REPORT) or b""
        if not earlier.strip() or b"> `shellhook deploy-done`" in earlier:  # a report that somebody wrote says more
            report = reports.deployment_report(project, environment, [task.text for task in tasks])
            tx.write(layout.DEPLOYMENT_REPORT, report)
        tx.commit()


def smoke(root: str, slug: str, frontend: Frontend, environment: str) -> SuiteOutcome:
    with _begin_at(root, slug, "smoke", layout.DEPLOYED_STEPS) as (tx, project):
        _require_verified(project)
        suite = suites.smoke_suite(project)
        wanted = cases.smoke_cases(project)
        if not suite.commands and not any(wanted.values()):
            raise UserError(
                tr(
                    "nothing to smoke-test: set `smoke.command` in {file}, or write cases in {folder}",
                    file=layout.CONFIG,
                    folder=layout.SMOKE_CASES,
                )
            )
        _announce(project, suite, frontend)
        if project.change:  # a run that is cut short must not leave an old pass standing
            _mark_result(tx, project, "SMOKE", passed=False)
        tx.commit()
    runs, written = _run(project, suite, frontend)
    with _begin_at(root, project.change, "smoke", layout.DEPLOYED_STEPS) as (tx, project):
        found = results.match_to_cases(_save_results(tx, suite, written), suite.results, wanted, only_known=False)
        outcome = SuiteOutcome(runs, found, _stale_results(project, suite))
        outcome.output_file = _save_failure_output(tx, project, suite, outcome)
        tx.write(suite.report, reports.suite_report(project, "smoke", outcome, environment))
        if project.change:
            _mark_result(tx, project, "SMOKE", outcome.passed)
        tx.commit()
    return outcome


@contextmanager
def _begin_at(root: str, slug: str, command: str, allowed: Sequence[Step]) -> Iterator[tuple[Transaction, Project]]:
    """Begin a transaction at one of the allowed steps. A module that is not launched needs no step."""
    with transaction.begin(root) as tx:
        project = state.read(root)
        if project.change or slug or not phases.unlaunched_modules(project):
            transitions.require_step(project, slug, command, allowed)
        yield tx, project


def _require_verified(project: Project) -> None:
    if project.change:
        if obstacles := progress.unverified_changes(project):
            raise UserError("\n".join(obstacles))
    elif not phases.has_report(project, layout.ACCEPTANCE_REPORT):
        raise UserError(tr("the tests have not passed yet; run `shellhook verify` first"))


def _verify_suite(project: Project) -> tuple[Suite, str]:
    """Return the suite, and the test command that was detected for it if the settings name none."""
    suite = suites.verify_suite(project)
    if suite.commands:
        return suite, ""
    command = detect.test_command(project.root)
    return suites.verify_suite(project, fallback_command=command), command


def _save_test_command(tx: Transaction, command: str, frontend: Frontend) -> None:
    scaffold.set_test_command(tx, command)
    frontend.notify(tr("found the test command `{command}`, and set it in {file}", command=command, file=layout.CONFIG))


def _show_changed_specs(project: Project, frontend: Frontend) -> list[str]:
    """Show how the specs have changed since the merge, and return their names."""
    if not project.change:
        return []
    changes = baseline.spec_changes(project)
    frontend.show_spec_changes(changes)
    return changes.names


def _check_fragments(tx: Transaction, project: Project, changed_specs: list[str], frontend: Frontend) -> None:
    """Make the checks of the second `merge`, which an agent skips if it writes `SPEC_MERGED` itself."""
    if not project.change:
        return
    for target in baseline.fragment_targets(project):
        if target not in changed_specs:
            frontend.notify(
                tr("{path} is as it was before the merge, though a delta has a fragment for it", path=target)
            )
        elif (content := tx.read(target)) is not None:
            whole_files.require_clean_merge(content, target)


def _announce(project: Project, suite: Suite, frontend: Frontend) -> None:
    """Have each command checked, and tell the person of anything unusual about the run."""
    for command in suite.commands:
        frontend.check_command(command.text)
    for notice in suite.notices:
        frontend.notify(notice)
    if not suite.commands and os.path.isfile(path := project.path(suite.results)):
        moment = text.format_time(os.path.getmtime(path))
        frontend.notify(tr("no command is set, so no test runs: the results are those of {time}", time=moment))


def _prepare_change(tx: Transaction, project: Project, accept_specs: bool) -> None:
    """Record the specs and the deployment that the run is held to, and void what an earlier pass has led to."""
    was_verified = project.step in layout.VERIFIED_STEPS
    is_same_code = was_verified and fingerprint.changes_since_verify(project) is None
    baseline.stage(tx, project)
    transitions.record_deployment(tx, project, keep_approved=not accept_specs)
    if was_verified:  # a run that is cut short must not leave the old pass standing
        _mark_result(tx, project, "VERIFY", passed=False)
    if not is_same_code:  # what was deployed is not what is verified now
        transitions.remove_markers(tx, project, *_DEPLOYMENT_MARKERS)


def _run(project: Project, suite: Suite, frontend: Frontend) -> tuple[list[CommandRun], str | None]:
    """Run each command with no old results about. Return the runs, and all the results that they wrote.

    The results are None if the suite has no command.
    """
    runs = []
    written = ""
    for command in suite.commands:
        with transaction.begin(project.root) as tx:
            tx.remove(suite.results)
            tx.remove(command.results)
            tx.make_folder(os.path.dirname(command.results))
            tx.commit()
        runs.append(frontend.run_command(command.text))
        content = project.read(command.results)
        if content.strip():
            written += content.rstrip("\n") + "\n"
    return runs, written if runs else None


def _save_results(tx: Transaction, suite: Suite, written: str | None) -> str:
    """Put what the commands wrote into the suite's one file of results. Return the results that count."""
    if written is None:  # they come from a run by hand
        return layout.read_file(tx.root, suite.results) or ""
    if written:
        tx.write(suite.results, written)
    return written


def _stale_results(project: Project, suite: Suite) -> list[str]:
    """Object to results from a run by hand if the code has changed since."""
    content = "" if suite.commands else project.read(suite.results)
    if not content:
        return []
    made_at = results.oldest_result_time(content, os.path.getmtime(project.path(suite.results)))
    if newer := fingerprint.code_newer_than(project, made_at):
        return [tr("the results are older than {names}; run the tests again", names=progress.first_few(newer))]
    return []


def _unrunnable_smoke_cases(project: Project) -> list[str]:
    adds_cases = project.change and cases.smoke_cases(project, f"{project.folder}/deltas/test/smoke")
    if adds_cases and not suites.has_smoke_command(project):
        return [tr("this change has smoke cases, but no `smoke.command` in {file} runs them", file=layout.CONFIG)]
    return []


def _save_failure_output(tx: Transaction, project: Project, suite: Suite, outcome: SuiteOutcome) -> str:
    """Keep the end of a failed run's output, and return the file's name. Otherwise remove the file, and return ""."""
    if outcome.passed or not any(run.output.strip() for run in outcome.runs):
        tx.remove(suite.output)
        return ""
    tx.write(suite.output, reports.failure_output(project, outcome.runs))
    _have_git_ignore(tx, suite.output)  # it may hold a secret that masking could not recognise
    return suite.output


def _have_git_ignore(tx: Transaction, name: str) -> None:
    folder, base_name = os.path.split(name)
    lines = (tx.read(f"{folder}/.gitignore") or b"").splitlines()
    if base_name.encode() not in lines:
        tx.write(f"{folder}/.gitignore", b"\n".join([*lines, base_name.encode(), b""]))


def _finish_verify(tx: Transaction, project: Project, suite: Suite, outcome: SuiteOutcome) -> SuiteOutcome:
    """Write the report and the markers, and commit."""
    outcome.output_file = _save_failure_output(tx, project, suite, outcome)
    tx.write(suite.report, reports.suite_report(project, "verify", outcome))
    if project.change:
        if outcome.passed:
            _mark_result(tx, project, "VERIFY", passed=True, fingerprint=fingerprint.take(project))
            if layout.is_quick(project):  # its one task is only the reason for the change
                transitions.set_ticks(tx, project, plan.tagged_tasks(project, "code")[:1], ticked=True)
        else:
            _mark_result(tx, project, "VERIFY", passed=False)
            transitions.remove_markers(tx, project, *_DEPLOYMENT_MARKERS)
        _log_run_for_openlogos(tx, project, outcome.passed)
    tx.commit()
    return outcome


def _mark_result(
    tx: Transaction, project: Project, suite: Literal["VERIFY", "SMOKE"], passed: bool, **fields: str
) -> None:
    """Write the suite's PASS or FAIL marker, and remove the other."""
    result, opposite = ("PASS", "FAIL") if passed else ("FAIL", "PASS")
    transitions.write_marker(tx, project, f"{suite}_{result}", "verifiedAt", **fields)
    transitions.remove_markers(tx, project, f"{suite}_{opposite}")


def _log_run_for_openlogos(tx: Transaction, project: Project, passed: bool) -> None:
    """Add a row to LOOP_ITERS. OpenLogos goes by the last row of that list, even over the markers."""
    name = f"{project.folder}/LOOP_ITERS"
    rows = (tx.read(name) or b"").splitlines()
    row = {
        "iter": len(rows) + 1,
        "node": "verify",
        "result": "pass" if passed else "fail",
        "module": project.module or layout.FIRST_MODULE,
        "timestamp": transitions.timestamp(),
    }
    tx.write(name, b"\n".join([*rows, json.dumps(row).encode(), b""]))
