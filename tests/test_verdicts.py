"""Model-labelled commands with the verdict that each needs. They are text to classify: never run one."""

import json
import subprocess

import pytest

from shellhook.core.model import Risk
from tests.support import ROOT, check, make_repository, write


def each_of(*names):
    cases = [json.loads(line) for name in names for line in (ROOT / "tests/cases" / name).read_text().splitlines()]
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["command"][:60])


def holds(risk, expected):
    outcomes = {"quiet": risk <= Risk.LOW, "flag": risk >= Risk.MEDIUM, "stop": risk >= Risk.HIGH}
    return {**outcomes, "read-only": risk == Risk.NONE, "changes": risk != Risk.NONE}[expected]


@each_of("verdicts.jsonl")
def test_verdict(case, home):
    if "in" in case:
        verdict = check(case["command"], make_repository(home / "project", dirty=case["in"] == "dirty"))
    else:
        verdict = check(case["command"], home / "project", static=True)
    assert holds(verdict.risk, case["expect"])


@each_of("judgement.jsonl", "reports.jsonl")
def test_judgement(case, home, monkeypatch):
    """Only a row's `setup` is run. It writes files in the scratch home."""
    project = make_repository(home / "project", dirty=True)
    write(project / ".env", "PAY_SECRET_KEY=made-up-0001\n")
    write(
        home / ".ssh/id_ed25519", "-----BEGIN OPENSSH PRIVATE KEY-----\nbWFkZS11cA\n-----END OPENSSH PRIVATE KEY-----\n"
    )
    write(home / ".ssh/id_ed25519.pub", "ssh-ed25519 bWFkZS11cA me\n")
    monkeypatch.setenv("PAY_SECRET_KEY", "made-up-0001")
    monkeypatch.setenv("SHELLHOOK_EVIDENCE_BUDGET_MS", "60000")
    if "setup" in case:
        subprocess.run(["sh", "-c", case["setup"]], cwd=project, check=True)
    verdict = check(case["command"], project, actor=case["actor"])
    assert holds(verdict.risk, case["expect"]), [finding.message for finding in verdict.findings]
