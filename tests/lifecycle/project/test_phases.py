import json
import re
import subprocess
import sys

import pytest

from shellhook import settings
from shellhook.agents.install import plugin
from shellhook.lifecycle.enforce import briefing
from shellhook.lifecycle.project import layout, suites
from tests.support import write


def phases(run):
    return json.loads(run("next", "--format", "json")[1])["phases"]


def states(run):
    return {phase["id"]: phase["state"] for phase in phases(run)[0]["phases"]}


def test_doing_what_next_says_leads_from_an_idea_to_the_launch(project, run):
    root = project("initial", verify={"pre_run_command": "true"}, smoke={"command": "true"})
    write(root / layout.MANIFEST, "modules: [{id: core}]\nscenarios: [{id: S1}, {id: S10}]\n")
    assert "verify` first" in run("deploy-done")[1]
    met = []
    while (entry := phases(run)[0])["current"] and len(met) < 20:
        met.append(entry["current"])
        assert entry["current"] in briefing.opening_context(str(root), settings.load(str(root)))
        assert entry["hint"] in run("status")[1]
        if entry["write"]:
            write(root / entry["write"], "words")
        else:
            assert run(entry["next"].split()[1])[0] == 0
    assert " ".join(met) == (
        "requirements product-design architecture scenarios scenarios api database deployment-plan test-cases "
        "test-cases orchestration-tests code acceptance deployment smoke"
    )
    assert entry["next"] == "shellhook launch"
    assert "still empty" not in run("launch")[1]
    assert phases(run) == []


def test_skipped_and_passed_over_phases(project, run):
    root = project("initial")
    write(root / layout.MANIFEST, "modules: [{id: core, bootstrap: adopted, skip_phases: [API, deployment]}]")
    for name, content in (("database/a.sql", "x"), ("test/.gitkeep", "x"), ("test/a.md", ""), ("test/smoke/a.md", "x")):
        write(root / layout.RESOURCES / name, content)
    found = states(run)
    skipped = ["requirements", "product-design", "architecture", "api", "deployment", "smoke"]
    assert [name for name, reached in found.items() if reached == "skipped"] == skipped
    assert [found[name] for name in ("scenarios", "deployment-plan", "test-cases")] == ["empty", "current", "pending"]
    assert "empty: scenarios, deployment-plan, test-cases, orchestration-tests, code, acceptance." in run("launch")[1]


def test_each_module_has_its_own_phase(project, run):
    root = project("launched", verify={"pre_run_command": "true"})
    write(root / layout.MANIFEST, "modules: [{id: core, lifecycle: launched}, {id: web}, {id: app}]")
    write(root / layout.RESOURCES / "prd/1-product-requirements/web-01.md", "words")
    assert [(entry["module"], entry["current"]) for entry in phases(run)] == [
        ("web", "product-design"),
        ("app", "requirements"),
    ]
    assert all(words in run("flow")[1] for words in ("Next for web", "app-01-requirements.md", "shellhook change"))
    assert run("verify")[0] == 0


@pytest.mark.parametrize(("locale", "title"), [("en", "# Acceptance Report"), ("zh", "# 验收报告")])
def test_a_failed_verify_writes_a_report_that_does_not_end_the_phase(project, run, locale, title):
    root = project("initial", locale=locale, verify={"pre_run_command": "false"})
    assert run("verify")[0] == 1
    assert (root / layout.ACCEPTANCE_REPORT).read_text().startswith(title)
    assert states(run)["acceptance"] == "pending"


def test_the_skills_reporter_and_cases_work_with_verify(project, run):
    skill = plugin.asset("skills/writing-test-cases/SKILL.md")
    root = project("initial")
    write(root / layout.CASES / "core-S01-test-cases.md", re.search(r"(?s)```markdown\n(.*?)```", skill)[1])
    write(root / "conftest.py", re.search(r"(?s)```python\n(.*?)```", skill)[1])
    tests = "def test_UT_S01_02_a(): assert 0\ndef test_UT_S01_02_b(): pass\n"
    write(root / "test_a.py", tests + "def test_UT_S01_01(): pass\ndef test_ST_S01_01(): pass\n")
    subprocess.run(
        ["env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", sys.executable, "-m", "pytest", "--assert=plain"],
        capture_output=True,
    )
    assert (root / suites.RESULTS["verify"]).exists()
    assert "2 passed, 1 failed, 0 skipped, 0 with no result" in run("verify")[1]
