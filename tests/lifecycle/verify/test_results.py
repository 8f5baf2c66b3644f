import json
import os

import pytest

from shellhook.lifecycle.project import layout, state, suites
from tests.lifecycle.projects import CHANGE
from tests.support import git, write

CASES = """\
| ID | What |
|---|---|
| UT-S01-01 | one |
| **ST-S01-02** | two |
| ST-S01-03 [manual] | by eye |

```
| UT-S09-09 | only an example |
```
"""
SPECS = {"test/auth/cases.md": CASES}
RESULTS = suites.RESULTS["verify"]
ONE, TWO = {"id": "UT-S01-01", "status": "pass"}, {"id": "ST-S01-02", "status": "skip"}
FAILED = {"id": "UT-S01-01", "status": "fail", "error": "expected 2"}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    ("written", "status", "passes", "told"),
    [
        (lines(ONE, TWO), 0, True, "1 passed, 0 failed, 1 skipped"),
        ("\ufeff" + lines(ONE, TWO).upper().replace("\n", "\r\n\r\n"), 0, True, "1 passed"),
        (lines(ONE, TWO), 3, False, "status 3"),
        (lines(ONE), 0, False, "ST-S01-02 has no result"),
        (lines(ONE, TWO, FAILED), 0, False, "UT-S01-01 failed: expected 2"),
        (lines(FAILED, ONE, TWO), 0, True, "0 failed"),
        (
            lines(
                FAILED | {"timestamp": "2026-01-01T10:00:00Z"}, ONE | {"timestamp": "2026-01-01T11:00:00+02:00"}, TWO
            ),
            *(0, False, "1 failed"),
        ),
        (lines(ONE, TWO, {"id": "UT-S02-01", "status": "fail"}), 0, False, "UT-S02-01 failed"),
        (lines(ONE, TWO, {"id": "UT-S02-01", "status": "pass"}), 0, False, "UT-S02-01 has a result, but"),
        (lines(ONE, TWO, {"id": "ST-S01-03", "status": "pass"}), 0, False, "ST-S01-03 has a result, but"),
        (lines(ONE, TWO, FAILED | {"error": "no PASS"}), 0, False, "no PASS"),
        (lines(ONE, TWO) + '{"id": "UT-S01-01", "sta', 0, False, "line 3"),
    ],
)
def test_results_are_held_against_the_cases(project, run, written, status, passes, told):
    root = project("verify-failed", specs=SPECS, verify={"pre_run_command": f"cat fresh >> {RESULTS}; exit {status}"})
    write(root / RESULTS, lines(ONE, TWO))
    write(root / "fresh", written)
    code, output = run("verify")
    assert (code, told in output) == (0 if passes else 1, True), output
    assert [path.name for path in (root / CHANGE).glob("VERIFY_*")] == ["VERIFY_PASS" if passes else "VERIFY_FAIL"]
    assert ("PASS" in (root / layout.ACCEPTANCE_REPORT).read_text()) == passes


def test_regression_and_incremental_commands_run_in_turn(project, run):
    verify = {
        "pre_run_command": "touch ran",
        "regression_command": f"cat old >> {RESULTS}",
        "incremental_command": "cat new >> out/new.jsonl",
        "incremental_result_path": "out/new.jsonl",
        "sandbox_mode": "auto",
        "retries": 3,
    }
    root = project("coding", specs=SPECS, verify=verify)
    write(root / "old", lines(FAILED, TWO))
    write(root / "new", lines(ONE))
    code, output = run("verify")
    assert (code, (root / RESULTS).read_text(), (root / "ran").exists()) == (0, lines(FAILED, TWO, ONE), False)
    assert all(f"`verify.{key}` is not" in output for key in ("pre_run_command", "sandbox_mode", "retries"))
    write(root / "new")
    assert "UT-S01-01 failed" in run("verify")[1]
    rounds = map(json.loads, (root / CHANGE / "LOOP_ITERS").read_text().splitlines())
    assert [(row["iter"], row["result"]) for row in rounds] == [(1, "pass"), (2, "fail")]


@pytest.mark.parametrize(
    ("more", "told"),
    [
        ("## 三、覆盖度校验\n- [x] 正常\n- [ ] 异常\n", "not ticked: 异常"),
        ("## Acceptance trace\n| S01-AC-01 | a | UT-S01-01 |\n| S01-AC-02 | b | none |\n", "S01-AC-02 is traced to no"),
        ("```\n| UT-S01-07 | after a fence that is never closed |\n", "UT-S01-07 has no result"),
    ],
)
def test_a_gap_that_the_cases_admit_to_fails(project, run, more, told):
    write(project("coding", specs={"test/cases.md": CASES + more}) / RESULTS, lines(ONE, TWO))
    code, output = run("verify")
    assert (code, told in output, "S01-AC-01" in output) == (1, True, False)


def test_with_no_command_the_results_on_disk_count(project, run):
    root = project("coding", specs=SPECS, verify={"result_path": "out/results.jsonl"})
    write(root / "out/results.jsonl", lines(ONE, TWO))
    assert run("verify")[0] == 0


@pytest.mark.parametrize(
    ("verify", "told"),
    [
        ({}, "nothing to verify"),
        ({"pre_run_command": "touch ran", "sandbox_mode": "always"}, "has no sandbox"),
        ({"regression_command": "touch ran", "incremental_command": "shellhook-canary"}, "was not run"),
        ({"pre_run_command": ["true"]}, "must be text"),
        ({"pre_run_command": "true", "result_path": "../notes.txt"}, "inside the project"),
        ({"pre_run_command": "touch ran; shellhook-canary"}, "was not run"),
    ],
)
def test_a_verify_that_cannot_start_changes_nothing(project, run, verify, told):
    root = project("coding", verify=verify)
    notes = write(root.parent / "notes.txt")
    assert told in run("verify")[1]
    assert state.read(str(root)).step == "coding"
    assert notes.exists() and not (root / "ran").exists()


def test_an_old_pass_does_not_stand_while_the_tests_run(project, run):
    project("verify-passed", verify={"pre_run_command": f"test ! -e {CHANGE}/VERIFY_PASS"})
    assert run("verify")[0] == 0


@pytest.mark.parametrize(
    ("in_git", "name"),
    [(False, "src/new.py"), (True, "src/new.py"), (True, "src/app.py"), (True, "logos/resources/prd/app.md")],
)
def test_archive_wants_the_files_that_were_verified(project, run, in_git, name):
    root = project("coding", verify={"pre_run_command": "true"})
    if in_git:
        git(root, "init", "-q")
    run("verify")
    write(root / name, "changed")
    assert run("archive") == (1, f"{name} changed since the last verify; run `shellhook verify` again")
    run("verify", "--accept-specs")
    (root / name).unlink()
    assert name in run("archive")[1]


def test_a_commit_a_touch_or_a_build_is_no_change(project, run):
    root = project("coding", verify={"pre_run_command": "true"})
    write(root / ".gitignore", "*.log\n")
    git(root, "init", "-q")
    run("verify")
    git(root, "add", ".")
    git(root, "commit", "-qm", "Login")
    os.utime(root / "src/app.py")
    for name in ("run.log", "src/__pycache__/app.pyc", f"{CHANGE}/tasks.md"):
        write(root / name, "new")
    assert run("archive")[0] == 0


def test_an_empty_marker_goes_by_its_time(project, run):
    root = project("verify-passed")
    verified = (root / CHANGE / "VERIFY_PASS").stat().st_mtime
    os.utime(root / "src/app.py", (verified + 5, verified + 5))
    assert "src/app.py changed" in run("archive")[1]
    os.utime(root / "src/app.py", (verified - 5, verified - 5))
    assert run("archive")[0] == 0
