import json

import pytest

from shellhook.lifecycle import layout, state, suites
from tests.lifecycle.projects import CHANGE, MANIFEST, PROPOSAL
from tests.support import write

SMOKE = {"command": f"cat ../answer >> {suites.RESULTS['smoke']}"}


def step(root):
    return state.read(str(root)).step


def answer(root, status):
    write(root.parent / "answer", json.dumps({"id": "SMOKE-core-01", "status": status}))


def test_from_a_pass_through_deployment_and_smoke_to_the_archive(project, run):
    root = project("ready-to-deploy", specs={"test/smoke/a.md": "### SMOKE-core-01: it answers\n"}, smoke=SMOKE)
    assert "[ ] Restart the server" in run("archive")[1]
    assert run("deploy-done", "--env", "staging")[0] == 0
    assert "staging" in (root / layout.DEPLOYMENT_REPORT).read_text()
    answer(root, "fail")
    assert (run("smoke")[0], step(root), run("archive")[0]) == (1, "smoke-failed", 1)
    write(root / layout.DEPLOYMENT_REPORT, "Written by hand.")
    assert (run("deploy-done")[0], step(root)) == (0, "ready-to-smoke")
    assert (root / layout.DEPLOYMENT_REPORT).read_text() == "Written by hand."
    answer(root, "pass")
    assert run("smoke")[0] == run("archive")[0] == 0
    assert "**PASS**" in (root / layout.SMOKE_REPORT).read_text()


def test_changed_code_must_be_verified_and_deployed_again(project, run):
    root = project("smoke-passed", verify={"pre_run_command": "true"}, smoke=SMOKE)
    assert (run("verify")[0], step(root)) == (0, "smoke-passed")
    write(root / "src/app.py", "fixed")
    assert all("since the last verify" in run(command)[1] for command in ("deploy-done", "smoke", "archive"))
    assert (run("verify")[0], step(root)) == (0, "ready-to-deploy")


@pytest.mark.parametrize(
    ("at", "name", "content", "expected"),
    [
        (
            "deploy-done",
            f"{CHANGE}/proposal.md",
            PROPOSAL + "- 是否需要部署：是\n- 是否需要 smoke：是\n",
            "ready-to-smoke",
        ),
        ("ready-to-smoke", f"{CHANGE}/proposal.md", PROPOSAL + "- **Smoke required:** No.\n", "deploy-done"),
        (
            *("ready-to-smoke", layout.MANIFEST),
            *(MANIFEST.format("launched") + "deployment_gates: {core: {smoke_required: false}}", "deploy-done"),
        ),
        ("smoke-passed", f"{CHANGE}/SMOKE_FAIL", "", "smoke-failed"),
    ],
)
def test_who_says_whether_to_smoke_test(project, at, name, content, expected):
    root = project(at)
    write(root / name, content)
    assert step(root) == expected


@pytest.mark.parametrize(
    ("at", "said", "command"),
    [("ready-to-delta", "yes", "approve"), ("verify-passed", "yes", "archive"), ("ready-to-deploy", "no", "archive")],
)
def test_a_proposal_and_tasks_that_disagree_on_deployment_are_refused(project, run, at, said, command):
    write(project(at) / CHANGE / "proposal.md", PROPOSAL + f"- Deployment required: {said}\n")
    code, output = run(command)
    assert (code, "but tasks.md has" in output) == (1, True)


def test_new_smoke_cases_need_a_command_that_runs_them(project, run):
    root = project("coding", specs={"test/smoke/a.md": "| SMOKE-core-02 | b |\n"}, verify={"pre_run_command": "true"})
    write(root / CHANGE / "deltas/test/smoke/a.md", "## ADDED — More\n| SMOKE-core-02 | b |\n")
    assert "no `smoke.command`" in run("verify")[1]
