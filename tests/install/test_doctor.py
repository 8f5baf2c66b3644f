"""`shellhook doctor` and its canary, in real shells."""

import json
import os
import sys

import pexpect
import pytest
from click.testing import CliRunner

from shellhook.cli.installing import self_test
from shellhook.cli.root import cli
from shellhook.terminal.setup import canary, shells
from tests.agents.calls import run_cli
from tests.support import write, write_settings


@pytest.fixture(autouse=True)
def without_self_test(monkeypatch):
    """Skip the slow self-test, which has tests of its own, wherever `doctor` runs in this process."""
    monkeypatch.setattr(self_test, "run", lambda: self_test.SelfTestResult([]))


def run_doctor(*arguments):
    return CliRunner().invoke(cli, ["doctor", *arguments], catch_exceptions=False)


def doctor(*arguments):
    """Return whether all is well, and the checks by name."""
    done = run_doctor("--json", *arguments)
    report = json.loads(done.stdout)
    assert done.exit_code == (0 if report["ok"] else 1)
    return report["ok"], {check["name"]: check for check in report["checks"]}


@pytest.mark.parametrize("command", ["setup", "adopt"])
def test_all_is_well_for_someone_who_guards_only_an_agent(command, home, monkeypatch):
    monkeypatch.chdir(write(home / "app/main.py").parent)
    run_cli(command, "--ai-tool", "claude-code")
    done = run_doctor()
    assert (done.exit_code, "only agents are guarded" in done.stdout) == (0, True)


def test_protection_is_proven_in_every_shell_and_history_stays_clean(home):
    write(home / ".bashrc", "PROMPT_COMMAND='history -a'\nset -o vi\n")
    write(home / ".zshrc", "HISTFILE=~/.zsh_history SAVEHIST=99\nsetopt share_history\n")
    histories = [write(home / name, "ls\n") for name in (".bash_history", ".zsh_history")]
    run_cli("setup", "--yes", "--ai-tool", "codex", "--shell", "bash")
    run_cli("setup", "--yes")
    is_well, checks = doctor()
    assert is_well
    assert [checks[name]["state"] for name in ("bash", "bash (login)", "zsh")] == ["ok"] * 3
    assert any("never called" in check["detail"] for name, check in checks.items() if name.startswith("Codex"))
    assert [path.read_text() for path in histories] == ["ls\n"] * 2


def test_a_shell_that_is_not_set_up_fails_only_if_it_is_the_persons_own():
    is_well, checks = doctor()
    assert not is_well
    assert (checks["bash"]["state"], checks["bash"]["fix"]) == ("fail", "shellhook setup --shell bash")
    assert checks["zsh"]["state"] == "info" and "NOT protected" in checks["zsh"]["detail"]


def test_a_block_that_is_never_reached_is_no_proof(home):
    write(home / ".zshrc", "return\n")
    run_cli("setup", "--yes")
    is_well, checks = doctor("--shell", "zsh")
    assert not is_well and "early `return`" in checks["zsh"]["fix"]


def test_auto_mode_and_a_mistake_in_the_settings_are_named():
    path = write_settings('mode = "auto"\n')
    write(path.parent / "rules/team.toml", "[[rule]\n")
    run_cli("setup", "--yes")
    is_well, checks = doctor("--shell", "zsh")
    assert not is_well
    assert "config.toml sets mode auto" in checks["zsh"]["fix"]
    assert checks["settings"]["state"] == "fail" and "/shellhook/rules/team.toml" in run_doctor("--shell", "zsh").stdout


@pytest.mark.parametrize("line", ['read answer; echo "$answer" >~/answer', "exit"])
def test_nothing_is_typed_into_an_rc_file_that_does_not_end(home, line):
    write(home / ".zshrc", f"trap exit HUP\n{line}\n")
    assert canary.send(shells.installed("zsh")[0], timeout=0.5).outcome is canary.CanaryOutcome.NO_PROMPT
    assert not (home / "answer").exists() or not (home / "answer").read_text().strip()


@pytest.mark.parametrize(
    ("variables", "cause"),
    [({}, "has not loaded"), ({"SHELLHOOK_SESSION": "1", "SHELLHOOK_STATUS": "off"}, "status is off")],
)
def test_the_shell_that_the_person_is_in_is_reported_when_unguarded(variables, cause):
    screen = pexpect.run(f"{sys.executable} -m shellhook doctor --shell zsh", env={**os.environ, **variables}).decode()
    assert "this shell: NOT protected" in screen and cause in screen


def test_a_neighbour_in_the_way_is_named_with_a_fix_that_works(home):
    run_cli("setup", "--yes", "--shell", "bash")
    with (home / ".bashrc").open("a") as rc_file:
        rc_file.write("""mine() { eval "$READLINE_LINE"; READLINE_LINE=; }; bind -x '"\\C-m": mine'\n""")
    done = run_doctor("--shell", "bash")
    assert done.exit_code == 1 and "Enter is bound to mine" in done.stdout
    fix = done.stdout.partition("Enter is bound to mine")[2].split("\n")[1].partition("fix: ")[2]
    with (home / ".bashrc").open("a") as rc_file:
        rc_file.write(fix.partition(": ")[2])
    assert doctor("--shell", "bash")[1]["bash"]["state"] == "ok"


def test_nothing_fails_inside_a_trial(home):
    write(home / ".zshrc", "PS1='READY> '\n")
    trial = pexpect.spawn(f"{sys.executable} -m shellhook setup --try --shell zsh", encoding="utf-8", timeout=60)
    trial.expect("READY> ")
    trial.sendline("shellhook doctor --shell zsh; echo status=$?; exit")
    trial.expect(r"status=(\d)")
    assert trial.match[1] == "0" and "to keep it, run: shellhook setup" in trial.before
    trial.expect(pexpect.EOF)
