"""The reports under `logos/resources/verify/`, in the project's language.

OpenLogos takes any report with the word PASS in it for a pass, so a failed one never holds that word.
"""

import os
import re
import shlex
import time
from pathlib import Path

from shellhook.core import i18n, text
from shellhook.core.i18n import tr
from shellhook.lifecycle.project import layout
from shellhook.lifecycle.verify.results import CaseOutcome, CommandRun
from shellhook.secrets import masking

# MERGED from lifecycle.failure_output: The end of a failed run's output, kept for an agent that may not run


_MOST_LINES = 200
_LONGEST_LINE = 500
_SHORTEST_SECRET = 8  # a shorter value, such as `true`, would be masked all over the output
_LARGEST_ENV_FILE = 1 << 16


def failure_output(project: layout.Project, runs: list[CommandRun]) -> str:
    """Return the text to keep. A test may print a secret with nothing beside it that shows it to be one."""
    known = "\n".join([*(run.command for run in runs), *_variables(project)])
    parts = []
    for run in runs:
        plain = text.without_escapes(run.output).replace("\r\n", "\n")
        lines = masking.mask(plain, beside=known).rstrip().split("\n")
        # A progress bar draws itself again after each carriage return.
        last = [text.shorten(line.rstrip("\r").rpartition("\r")[2], _LONGEST_LINE) for line in lines[-_MOST_LINES:]]
        parts += [f"$ {masking.mask(run.command)}", *(["…"] if len(lines) > _MOST_LINES else []), *last, ""]
    return text.printable("\n".join(parts), keep="\n\t")


def kept_failure_output(project: layout.Project) -> str:
    """Return the file that tells why the project is at its step, or ""."""
    name = {"verify-failed": layout.TEST_OUTPUT, "smoke-failed": layout.SMOKE_OUTPUT}.get(project.step, "")
    return name if name and os.path.isfile(project.path(name)) else ""


def _variables(project: layout.Project) -> list[str]:
    """Return the variables that the tests are likely to have, as assignments. The masking picks out the secrets."""
    pairs = list(os.environ.items())
    for path in Path(project.root).glob(".env*"):
        if path.is_file() and os.access(path, os.R_OK) and path.stat().st_size <= _LARGEST_ENV_FILE:
            rows = (line.partition("=") for line in path.read_text("utf-8-sig", "replace").splitlines())
            pairs += [(name.strip(), value.partition(" #")[0].strip().strip("\"'")) for name, _, value in rows]
    return [f"{name}={shlex.quote(value)}" for name, value in pairs if len(value) >= _SHORTEST_SECRET]


# MERGED from lifecycle.records


def of_run(project: layout.Project, command: str, outcome: CaseOutcome, environment: str = "") -> str:
    with i18n.speaking(project.locale):
        tally = outcome.tally
        rows = [
            (tr("Passed"), len(tally.passed)),
            (tr("Failed"), len(tally.failed)),
            (tr("Skipped"), len(tally.skipped)),
            (tr("No result"), len(tally.missing)),
            (tr("Manual"), len(tally.manual)),
        ]
        lines = _heading(
            tr("Smoke Report") if command == "smoke" else tr("Acceptance Report"), command, project, environment
        )
        lines += [f"| {tr('Test cases')} | |", "|---|---|", *(f"| {name} | {count} |" for name, count in rows)]
        lines.append(f"| **{tr('Result')}** | **{'PASS' if outcome.passed else 'FAIL'}** |")
        lines += _list(tr("Commands"), [f"`{run.command}` → {run.status}" for run in outcome.runs])
        lines += _list(tr("Problems"), outcome.problems())
        if outcome.output:
            lines += ["", tr("The end of the output: {path}", path=f"`{outcome.output}`")]
        lines += _list(tr("Outside the proposal's Scope"), outcome.outside_scope)
        lines += _list(tr("Skipped"), tally.skipped) + _list(tr("Manual"), tally.manual)
    report = "\n".join(map(masking.mask, lines)) + "\n"
    return report if outcome.passed else re.sub(r"\bPASS\b", "pass", report, flags=re.ASCII)


def of_deployment(project: layout.Project, environment: str, tasks: list[str]) -> str:
    with i18n.speaking(project.locale):
        lines = _heading(tr("Deployment Report"), "deploy-done", project, environment)
        lines += [tr("A person confirmed that the deployment is done."), *_list(tr("Steps"), tasks)]
    return "\n".join(lines) + "\n"


def _heading(title: str, command: str, project: layout.Project, environment: str) -> list[str]:
    facts = [time.strftime("%Y-%m-%d %H:%M"), project.change, environment]
    return [f"# {title}", "", text.printable(" · ".join([f"> `shellhook {command}`", *filter(None, facts)])), ""]


def _list(title: str, items: list[str]) -> list[str]:
    return ["", f"## {title}", "", *(f"- {text.printable(' '.join(item.split()))}" for item in items)] if items else []
