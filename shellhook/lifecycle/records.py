"""The reports under `logos/resources/verify/`, in the project's language.

OpenLogos takes any report with the word PASS in it for a pass, so a failed one never holds that word.
"""

import re
import time

from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.lifecycle import layout, wording
from shellhook.lifecycle.results import Outcome
from shellhook.secrets import masking


def of_run(project: layout.Project, command: str, outcome: Outcome, environment: str = "") -> str:
    with wording.Language(project.locale):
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
    with wording.Language(project.locale):
        lines = _heading(tr("Deployment Report"), "deploy-done", project, environment)
        lines += [tr("A person confirmed that the deployment is done."), *_list(tr("Steps"), tasks)]
    return "\n".join(lines) + "\n"


def _heading(title: str, command: str, project: layout.Project, environment: str) -> list[str]:
    facts = [time.strftime("%Y-%m-%d %H:%M"), project.change, environment]
    return [f"# {title}", "", text.printable(" · ".join([f"> `shellhook {command}`", *filter(None, facts)])), ""]


def _list(title: str, items: list[str]) -> list[str]:
    return ["", f"## {title}", "", *(f"- {text.printable(' '.join(item.split()))}" for item in items)] if items else []
