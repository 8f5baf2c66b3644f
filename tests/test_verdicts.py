"""Model-labelled commands with the verdict that each needs. They are text to classify: never run one."""

import json

import pytest

from shellhook.core.model import HIGH, LOW, MEDIUM
from tests.support import ROOT, check, make_repository

CASES = [json.loads(line) for line in (ROOT / "tests/cases/verdicts.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["command"][:60])
def test_verdict(case, home):
    if "in" in case:
        verdict = check(case["command"], make_repository(home / "project", dirty=case["in"] == "dirty"))
    else:
        verdict = check(case["command"], home / "project", static=True)
    assert {"quiet": verdict.risk <= LOW, "flag": verdict.risk >= MEDIUM, "stop": verdict.risk >= HIGH}[case["expect"]]
