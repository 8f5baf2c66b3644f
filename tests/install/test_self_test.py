"""`doctor`'s self-test, and the report that it gives for a bug."""

import json
import os
import platform
import signal
import socket
import subprocess
import sys

import pytest

from shellhook import __version__
from shellhook.agents.install.health import Check
from shellhook.cli.installing import bug_report, self_test
from shellhook.core import folders
from tests.agents.calls import denial, run_cli
from tests.support import make_repository, require, shellhook, wait_until, write, write_settings
from tests.undo.trees import run, snapshot


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """The whole of PATH."""
    for name in ("rm", "mv"):
        (tmp_path / name).symlink_to(require(name))
    monkeypatch.setenv("PATH", str(tmp_path))
    return tmp_path


def stand_in(path, script):
    path.unlink(missing_ok=True)
    write(path, f"#!/bin/sh\n{script}\n").chmod(0o755)


def test_three_losses_are_undone_and_nothing_is_left(home, monkeypatch):
    project = make_repository(home / "work", dirty=True)
    run("rm -r notes", project)
    monkeypatch.setenv("GIT_DIR", str(project / ".git"))  # as in a git hook; the reset must not follow it
    before = snapshot(home)
    result = self_test.run()
    assert [check.state for check in result.checks] == ["ok"] * 3
    assert result.volume["ignores_case"] == (home / "WORK").exists()
    assert snapshot(home) == before


def test_without_git_that_step_is_skipped(programs):
    stand_in(programs / "git", "exit 127")  # or the system's own would be found, PATH or not
    checks = self_test.run().checks
    assert [check.state for check in checks] == ["ok", "ok", "info"]
    assert "skipped, since git is not installed" in checks[2].detail


def test_a_loss_that_stays_fails_and_a_command_that_does_nothing_proves_nothing(programs):
    stand_in(programs / "rm", '/bin/rm "$@" "$SHELLHOOK_HOME/data/undo"')
    stand_in(programs / "mv", "echo the same file >&2; exit 1")
    deletion, rename, _ = self_test.run().checks
    assert (deletion.state, rename.state) == ("fail", "warn")
    assert "doctor --json" in deletion.fix and "the same file" in rename.detail


def test_a_closed_terminal_leaves_no_scratch_project(programs, home):
    stand_in(
        programs / "rm",
        f': >"{programs}/begun"; while kill -0 "$(/bin/ps -o ppid= -p $PPID)"; do /bin/sleep 0.05; done',
    )
    with subprocess.Popen([sys.executable, "-m", "shellhook", "doctor"], start_new_session=True) as doctor:
        wait_until((programs / "begun").exists)
        assert list(home.glob(".shellhook-self-test-*"))
        os.killpg(doctor.pid, signal.SIGHUP)
    assert not list(home.glob(".shellhook-self-test-*"))


def test_the_report_tells_of_the_system_and_not_of_the_person(home, monkeypatch):
    home = home / "quokka"
    project = make_repository(home / "wombat plans")
    variables = {"HOME": home, "USER": "quokka", "LOGNAME": "quokka", "XDG_DATA_HOME": home / "numbat"}
    for name, value in {**variables, "SHELLHOOK_API_KEY": "sk-echidna"}.items():
        monkeypatch.setenv(name, str(value))
    folders.clear_cache()
    run_cli("adopt", "platypus", "--ai-tool", "workbuddy", "--ai-tool", "codex", cwd=project)
    assert not denial(project, "Bash", "codex", command="ls")
    write(project / "kookaburra/PG_VERSION", "16")
    write(project / "kookaburra/global/pg_control")
    run("touch x", project)
    run_cli("setup", "--yes", "--shell", "bash")
    with (home / ".bashrc").open("a") as rc_file:
        rc_file.write("""cassowary() { eval "$READLINE_LINE"; READLINE_LINE=; }; bind -x '"\\C-m": cassowary'\n""")
    write_settings(
        'mode = "http://bilby.invalid:8080"\n[model]\nbase_url = "http://bilby.invalid/v1"\nkey = "sk-echidna"'
    )
    write(folders.config() + "/rules/wallaby.toml", "[[rule]\n")
    monkeypatch.setenv("SHELLHOOK_MODEL_MAX_TOKENS", "sk-dingo")
    plain, done = (shellhook("doctor", "--shell", "bash", *options, cwd=project) for options in ([], ["--json"]))
    private = ["quokka", "wombat", "plans", "numbat", "bilby", "wallaby", "kookaburra", "cassowary"]
    assert [word for word in private if word not in plain.stdout] == []
    private += ["echidna", "dingo", "platypus", str(home.parent), f'"{socket.gethostname()}"']
    assert [word for word in private if word in done.stdout] == []
    report = json.loads(done.stdout)
    assert (report["ok"], done.returncode) == (False, 1)
    assert all(list(check) == ["name", "state", "detail", "fix"] for check in report["checks"])
    checks = {check["name"]: check for check in report["checks"]}
    assert [check["state"] for name, check in checks.items() if name.startswith("self-test (")] == ["ok"] * 3
    assert checks["bash"]["state"] == "fail"
    assert "…/.workbuddy/plugins/shellhook" in checks["WorkBuddy (project)"]["fix"]
    assert (report["versions"]["shellhook"], report["versions"]["python"]) == (__version__, platform.python_version())
    assert report["versions"]["git"] and report["shells"]["bash"] and report["system"]["version"]
    assert report["file_system"]["type"]
    assert [report["hosts"][name]["has_called"] for name in ("workbuddy", "codex")] == [False, True]


@pytest.mark.parametrize(
    ("detail", "public"),
    [
        ("mode safe, profile desktop", "mode safe, profile desktop"),
        ("1.2 MB in ~/.local/share/shellhook/undo", "1.2 MB in ~/.local/share/shellhook/undo"),
        ("~/my test project is covered whole", "… is covered whole"),
        ("it broke off: OSError: ann's Mac, 192.168.1.7", "it broke off: …: …"),
        ("a text that is no message\nof ours", "…\n…"),
    ],
)
def test_only_what_is_known_to_be_public_stays(detail, public):
    assert bug_report.without_private(Check("undo", "ok", detail)) == Check("undo", "ok", public)
