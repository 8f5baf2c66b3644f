"""How `verify` and `smoke` run a project's commands, and what they leave for an agent."""

import json
import os
import sys

import pexpect
import pytest

from shellhook.lifecycle.project import layout, state
from tests.lifecycle.verify.test_results import ONE, RESULTS, SPECS, TWO, lines
from tests.support import check, git, make_repository, shellhook, write


def on_terminal(*arguments):
    return pexpect.spawn(sys.executable, ["-m", "shellhook", *arguments], encoding="utf-8", timeout=60)


@pytest.mark.parametrize(("step", "command"), [("coding", "verify"), ("ready-to-smoke", "smoke")])
def test_a_command_that_the_gate_would_confirm_is_not_run_unasked(project, run, step, command):
    root = project(step, verify={"pre_run_command": "rm -rf notes"}, smoke={"command": "rm -rf notes"})
    note = write(root / "notes/idea.txt", "only here")
    os.utime(note, (1, 1))
    status, said = run(command)
    assert (status, "was not run" in said, note.exists(), state.read(str(root)).step) == (1, True, True, step)
    assert '"declined"' in run("log", "--json")[1]


def test_after_a_yes_it_runs_under_a_checkpoint(project, run):
    root = make_repository(project("coding", verify={"pre_run_command": "rm -rf notes && test -t 1"}))
    note = write(root / "notes/idea.txt", "only here")
    terminal = on_terminal("verify", "--accept-specs")
    terminal.expect_exact("[y/N]")
    terminal.send("y")
    terminal.expect_exact("Verify passed")
    terminal.expect(pexpect.EOF)
    assert not note.exists()
    assert run("undo", "--yes")[0] == 0
    assert note.read_text() == "only here"


def test_an_ordinary_command_keeps_its_streams_and_its_input(project):
    project("coding", verify={"pre_run_command": "cat; echo grumble >&2; head -c 300000 /dev/zero | tr '\\0' x"})
    done = shellhook("verify", input="typed\n")
    assert done.returncode == 0
    assert "\ntyped\n" + "x" * 300000 in done.stdout
    assert "grumble\n" in done.stderr


def test_a_program_that_is_left_running_does_not_hold_verify_up(project, run, tmp_path):
    os.mkfifo(gate := tmp_path / "gate")
    project("coding", verify={"pre_run_command": f"(read word < {gate}; echo late; echo alive > {gate}) &"})
    assert run("verify")[0] == 0
    gate.write_text("go\n")
    assert gate.read_text() == "alive\n"


def test_the_end_of_a_failure_is_kept_masked_where_an_agent_may_read_it(project, run, monkeypatch):
    root = project("coding", verify={"pre_run_command": "sh tests.sh"})
    monkeypatch.setenv("PAY_SECRET_KEY", "plumtree-4471-q")
    write(root / ".env", "DB_PASSWORD='marmalade-9'\nREGION=eu-central-1\n")
    said = "got plumtree-4471-q and marmalade-9 in eu-central-1 at postgres://me:hunter22@db/x"
    write(root / "tests.sh", f"seq 1000; printf '\\033[31mexpected 2\\033[0m\\n' >&2; echo '{said}'; exit 1\n")
    assert layout.TEST_OUTPUT in run("verify")[1]
    kept = (root / layout.TEST_OUTPUT).read_text()
    assert "got *** and *** in eu-central-1 at postgres://me:***@db/x" in kept
    assert ("expected 2\n" in kept, "\n1000\n" in kept, "\n5\n" in kept) == (True, True, False)
    assert layout.TEST_OUTPUT in run("status")[1]
    assert layout.TEST_OUTPUT in (root / layout.ACCEPTANCE_REPORT).read_text()
    assert json.loads(run("status", "--format", "json")[1])["test_output"] == layout.TEST_OUTPUT
    assert f"`cat {layout.TEST_OUTPUT}`" in check("pytest -q | tail", actor="agent").guidance
    assert check(f"cat {layout.TEST_OUTPUT}", actor="agent").action == "allow"
    write(root / "tests.sh", "echo fine\n")
    assert run("verify")[0] == 0
    assert not (root / layout.TEST_OUTPUT).exists()


@pytest.mark.parametrize("change", ["edit", "deletion", "partial run"])
def test_results_that_are_older_than_the_code_fail(project, run, change):
    root = make_repository(project("coding", specs=SPECS))
    results = write(root / RESULTS, lines(ONE, TWO))
    assert run("verify")[0] == 0
    if change == "deletion":
        (root / "src/app.py").unlink()
    else:
        write(root / "src/app.py", "def (")
    while (root / "src").stat().st_ctime <= results.stat().st_mtime and change == "deletion":
        os.utime(root / "src")
    while change == "edit" and (root / "src/app.py").stat().st_ctime <= results.stat().st_mtime:
        os.utime(root / "src/app.py")
    if change == "partial run":
        write(results, lines(ONE | {"timestamp": "2020-01-01T00:00:00Z"}, TWO))
    status, said = run("verify")
    assert (status, "the results are older than" in said, run("archive")[0]) == (1, True, 1)


def test_a_project_that_began_empty_gets_its_test_command_once_it_has_one(home, run, monkeypatch):
    (root := home / "new").mkdir()
    git(root, "init", "-q")
    monkeypatch.chdir(root)
    run("init", "--ai-tool", "claude-code")
    assert "nothing to verify" in run("verify")[1]
    write(root / "Makefile", "test:\n\t@exit 3\n")
    status, said = run("verify")
    assert (status, "found the test command `make test`" in said) == (1, True)
    assert json.loads((root / layout.CONFIG).read_text())["verify"] == {"pre_run_command": "make test"}


def test_a_secret_that_a_failure_prints_does_not_reach_git(project, run):
    root = make_repository(project("coding", specs=SPECS, verify={"pre_run_command": "sh tests.sh"}))
    write(root / ".env", "DB_PASSWORD='marmalade-9'\n")
    write(root.parent / "rows", lines(ONE | {"status": "fail", "error": "got marmalade-9"}, TWO))
    write(root / "tests.sh", f"cat ../rows > {RESULTS}; echo unrecognisable; exit 1\n")
    assert run("verify", "--accept-specs")[0] == 1
    assert "failed: got ***" in (root / layout.ACCEPTANCE_REPORT).read_text()
    git(root, "add", "-A")
    assert (root / layout.TEST_OUTPUT).exists()
    assert layout.TEST_OUTPUT not in git(root, "ls-files")
