import json

import pytest

from shellhook.lifecycle.project import layout, state, suites
from tests.agents.calls import denial
from tests.lifecycle.projects import CHANGE, DEPLOY, MANIFEST, PROPOSAL, TASKS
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


def write_plan(root, deployed, smoke, boxes="xx"):
    said = f"- Deployment required: {deployed}\n- Smoke required: {smoke}\n"
    write(root / CHANGE / "proposal.md", PROPOSAL + said)
    write(root / CHANGE / "tasks.md", TASKS.format(*boxes) + DEPLOY.format(" ") * (deployed == "yes"))


@pytest.mark.parametrize(("at", "command"), [("ready-to-delta", "approve"), ("ready-to-merge", "merge")])
def test_a_deployment_that_is_edited_out_of_both_files_is_still_due(project, run, at, command):
    root = project(at, verify={"pre_run_command": "true"})
    write_plan(root, "yes", "yes", "x ")
    assert run(command)[0] == 0
    write_plan(root, "no", "no")
    assert command == "merge" or run("merge")[0] == 0
    assert "lifecycle.control" in denial(root, "Write", file_path=f"{CHANGE}/{layout.DEPLOY_PLAN}", content="")
    assert "still due: Restart the server; the smoke test" in run("verify")[1]
    code, output = run("archive")
    assert (code, "Restart the server (taken out" in output) == (1, True)
    assert (run("deploy-done")[0], step(root)) == (0, "ready-to-smoke")
    assert "no longer due: Restart the server" in run("verify", "--accept-specs")[1]
    assert run("archive")[0] == 0


def test_a_smoke_test_that_is_edited_out_after_verify_is_still_due(project, run):
    root = project("coding", verify={"pre_run_command": "true"})
    write_plan(root, "yes", "yes")
    assert run("verify")[0] == 0
    write_plan(root, "yes", "no")
    assert (run("deploy-done")[0], step(root), run("archive")[0]) == (0, "ready-to-smoke", 1)


@pytest.mark.parametrize("content", ["", "[]", '{"version": 1}', '{"version": 2, "items": []}'])
def test_a_damaged_record_of_the_deployment_is_named(project, run, content):
    write(project("verify-passed") / CHANGE / layout.DEPLOY_PLAN, content)
    code, output = run("archive")
    assert (code, layout.DEPLOY_PLAN in output) == (1, True)
    assert run("archive", "--abandon")[0] == 0
