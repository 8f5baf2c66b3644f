"""Writes the texts that go under `logos/resources/verify/`: the reports, and the output of a failed run."""

import os
import re
import shlex
import time
from pathlib import Path

from shellhook.core import i18n, text
from shellhook.core.i18n import tr
from shellhook.lifecycle.project.layout import Project
from shellhook.lifecycle.verify.results import CommandRun, SuiteOutcome
from shellhook.secrets import masking

_MOST_LINES = 200
_LONGEST_LINE = 500
_SHORTEST_SECRET = 8  # a shorter value, such as `true`, would be masked all over the output
_LARGEST_ENV_FILE = 1 << 16


def suite_report(project: Project, command: str, outcome: SuiteOutcome, environment: str = "") -> str:
    """Return the report of `verify` or `smoke`, in the project's language."""
    cases = outcome.cases
    with i18n.using_language(project.locale):
        counts = {
            tr("Passed"): len(cases.passed),
            tr("Failed"): len(cases.failed),
            tr("Skipped"): len(cases.skipped),
            tr("No result"): len(cases.missing),
            tr("Manual"): len(cases.manual),
        }
        title = tr("Smoke Report") if command == "smoke" else tr("Acceptance Report")
        lines = _header(title, command, project, environment)
        lines += [f"| {tr('Test cases')} | |", "|---|---|"]
        lines += [f"| {name} | {count} |" for name, count in counts.items()]
        lines.append(f"| **{tr('Result')}** | **{'PASS' if outcome.passed else 'FAIL'}** |")
        lines += _list_section(tr("Commands"), [f"`{run.command}` → {run.status}" for run in outcome.runs])
        lines += _list_section(tr("Problems"), outcome.problems())
        if outcome.output_file:
            lines += ["", tr("The end of the output: {path}", path=f"`{outcome.output_file}`")]
        lines += _list_section(tr("Outside the proposal's Scope"), outcome.outside_scope)
        lines += _list_section(tr("Skipped"), cases.skipped)
        lines += _list_section(tr("Manual"), cases.manual)
    report = masking.mask("\n".join(lines), beside=_text_with_known_secrets(project, outcome.runs)) + "\n"
    if outcome.passed:
        return report
    return re.sub(r"\bPASS\b", "pass", report, flags=re.ASCII)  # OpenLogos takes any report with PASS in it for a pass


def deployment_report(project: Project, environment: str, tasks: list[str]) -> str:
    with i18n.using_language(project.locale):
        lines = _header(tr("Deployment Report"), "deploy-done", project, environment)
        lines += [tr("A person confirmed that the deployment is done."), *_list_section(tr("Steps"), tasks)]
    return "\n".join(lines) + "\n"


def failure_output(project: Project, runs: list[CommandRun]) -> str:
    """Return the end of each command's output, with secrets masked, for an agent that may not run the tests."""
    known = _text_with_known_secrets(project, runs)
    kept = []
    for run in runs:
        plain = text.without_escapes(run.output).replace("\r\n", "\n")
        lines = masking.mask(plain, beside=known).rstrip().split("\n")
        kept.append(f"$ {masking.mask(run.command)}")
        if len(lines) > _MOST_LINES:
            kept.append("…")
        for line in lines[-_MOST_LINES:]:
            last_drawn = line.rstrip("\r").rpartition("\r")[2]  # a progress bar draws itself again after each return
            kept.append(text.shorten(last_drawn, _LONGEST_LINE))
        kept.append("")
    return text.printable("\n".join(kept), keep="\n\t")


def _text_with_known_secrets(project: Project, runs: list[CommandRun]) -> str:
    """Return the commands, and the variables that the tests are likely to have. The masking picks out the secrets.

    A test may print such a secret with nothing beside it that shows it to be one.
    """
    variables = list(os.environ.items())
    for path in Path(project.root).glob(".env*"):
        if path.is_file() and os.access(path, os.R_OK) and path.stat().st_size <= _LARGEST_ENV_FILE:
            rows = (line.partition("=") for line in path.read_text("utf-8-sig", "replace").splitlines())
            variables += [(name.strip(), value.partition(" #")[0].strip().strip("\"'")) for name, _, value in rows]
    assignments = [f"{name}={shlex.quote(value)}" for name, value in variables if len(value) >= _SHORTEST_SECRET]
    return "\n".join([run.command for run in runs] + assignments)


def _header(title: str, command: str, project: Project, environment: str) -> list[str]:
    facts = [f"> `shellhook {command}`", time.strftime("%Y-%m-%d %H:%M"), project.change, environment]
    return [f"# {title}", "", text.printable(" · ".join(filter(None, facts))), ""]


def _list_section(title: str, items: list[str]) -> list[str]:
    if not items:
        return []
    return ["", f"## {title}", "", *(f"- {text.printable(' '.join(item.split()))}" for item in items)]
