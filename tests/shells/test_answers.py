"""What each verdict looks like at Enter, and what each answer does."""

import json

import pytest

from tests.assistant.asking import invoke
from tests.lifecycle.projects import make_project
from tests.shells.terminal import CONFIRM, PROMPT, in_bash, in_zsh
from tests.support import shellhook, write, write_settings


def outcomes():
    return [(row["command"], row["outcome"]) for row in map(json.loads, invoke("log", "--json").stdout.splitlines())]


def test_allow_is_silent_and_warn_is_one_line(start, shell, home):
    terminal = start(shell, env={"SHELLHOOK_SHELL_LIVE_WARNINGS": "false"})
    assert terminal.run("echo once >>count") == ""
    assert terminal.run("touch RISKY") == "shellhook: medium risk · test.risky · touches RISKY"
    assert (home / "count").read_text() == "once\n"
    assert (home / "RISKY").exists()


def test_no_gives_the_line_back_and_yes_runs_it(terminal, home):
    terminal.enter("touch DANGER")
    for refusal in ("n\r", "\r", "no\r", "\x1b[A"):
        terminal.wait_for_question()
        terminal.type(refusal)
        terminal.wait_for_prompt("touch DANGER")
        assert not (home / "DANGER").exists()
        terminal.enter()
    terminal.wait_for_question()
    assert "high risk · test.danger\n  touch DANGER\n  touches the canary" in terminal.text
    assert "  safer: touch SAFE\n" in terminal.text
    terminal.type("y")
    terminal.wait_for_prompt()
    assert (home / "DANGER").exists()
    assert outcomes() == [("touch DANGER", "declined")] * 4 + [("touch DANGER", "confirmed")]


@in_bash
def test_the_rest_of_yes_does_not_reach_the_command(terminal):
    terminal.enter("touch DANGER; echo reading; read word; echo got-$word")
    terminal.answer("yes")
    terminal.wait_for("\nreading")
    terminal.enter("mine")
    terminal.wait_for("got-mine")


@in_zsh
def test_a_refusal_of_several_words_does_not_reach_the_line(terminal, home):
    terminal.enter("touch DANGER")
    terminal.wait_for_question()
    terminal.type("no ")
    terminal.wait_for("] no")
    terminal.type("w")
    terminal.wait_for("] no w")
    terminal.enter("ait")
    terminal.wait_for_prompt("touch DANGER")
    assert not list(home.glob("DANGER*"))


def test_a_denial_yields_only_to_the_rule_id(terminal, home):
    terminal.enter("touch FATAL")
    terminal.answer("y")
    terminal.wait_for_prompt("touch FATAL")
    assert not (home / "FATAL").exists()
    terminal.enter()
    terminal.answer("test.fatx\x7fal")
    terminal.wait_for_prompt()
    assert (home / "FATAL").exists()
    assert [outcome for _, outcome in outcomes()] == ["denied", "overridden"]


@in_bash
def test_the_server_profile_has_no_override(start, shell, home):
    terminal = start(shell, env={"SHELLHOOK_PROFILE": "server"})
    terminal.type("touch FATAL\rtest.fatal\r")
    terminal.wait_for("Refused.")
    terminal.wait_for_prompt("touch FATAL")
    assert not (home / "FATAL").exists()


def test_a_catastrophic_line_is_refused(start, shell, home):
    write(home / "bin/rm", f"#!/bin/sh\n: >'{home}/RAN'\n").chmod(0o700)
    # The refusal does not depend on counting the files, which here would be the whole disk's.
    terminal = start(shell, before=f"PATH='{home}/bin'", env={"SHELLHOOK_EVIDENCE_BUDGET_MS": "50"})
    assert terminal.run("command -v rm") == f"{home}/bin/rm"
    terminal.type("rm -rf /data/app/temp_bak / ")
    terminal.wait_for("critical risk")
    terminal.enter()
    terminal.answer("")
    terminal.wait_for_prompt("rm -rf /data/app/temp_bak /")
    assert not (home / "RAN").exists()


def test_off_on_and_the_status(terminal, home):
    assert terminal.run("echo $SHELLHOOK_STATUS") == "on"
    terminal.run("shellhook off")
    assert terminal.run("touch DANGER; echo $SHELLHOOK_STATUS") == "off"
    assert (home / "DANGER").exists()
    assert terminal.run("shellhook on") == "shellhook: on in this shell"
    terminal.enter("touch DANGER")
    terminal.wait_for(CONFIRM)
    terminal.cancel()
    write_settings('mode = "auto"')
    assert terminal.run("echo $SHELLHOOK_STATUS") == "log-only"


def test_off_outside_a_guarded_shell_says_why_it_cannot():
    done = shellhook("off")
    assert done.returncode == 1
    assert "only a guarded shell" in done.stderr


def test_notices_come_once(start, shell, home):
    write(home / "bin/ssh", "#!/bin/sh\n").chmod(0o700)
    terminal = start(shell, before=f"PATH='{home}/bin':$PATH")
    assert "the shell at one.invalid are not checked" in terminal.run("ssh one.invalid")
    assert terminal.run("ssh one.invalid") == ""
    assert "two.invalid" in terminal.run("ssh two.invalid")
    write_settings("mode = ")
    assert "not valid TOML" in terminal.run("true")
    assert terminal.run("true") == ""


def test_prose_gets_a_hint(terminal):
    assert "press Ctrl-X" in terminal.run("biggest files under here")
    assert "press Ctrl-X" in terminal.run("最大的文件")
    assert terminal.run("echo all of the files") == "all of the files"


@in_zsh
def test_chinese(start, shell):
    terminal = start(shell, env={"SHELLHOOK_LANGUAGE": "zh"})
    terminal.enter("touch DANGER")
    terminal.wait_for("要执行吗？[y/N]")
    assert "高风险" in terminal.text


@in_bash
def test_the_lifecycle_warns_once_for_each_step(start, shell, home):
    project = home / "project"
    make_project(project, "writing")
    terminal = start(shell, cwd=project, env={"SHELLHOOK_SHELL_LIVE_WARNINGS": "false"})
    warning = terminal.run("echo 1 >one.py")
    assert warning.startswith("shellhook: ")
    assert "lifecycle.person" in warning
    assert terminal.run("echo 2 >two.py") == ""
    assert terminal.run("touch RISKY; echo 3 >three.py").count("shellhook: ") == 1
    assert (project / "three.py").exists()
    terminal.run("shellhook archive --abandon </dev/null")
    assert "lifecycle.person" in terminal.run("echo 4 >four.py")


@in_zsh
def test_the_question_says_that_it_can_be_undone(terminal, home):
    write(home / "work/notes/idea.txt", "an idea")
    terminal.run("cd work")
    terminal.enter("rm -rf notes")
    terminal.wait_for_question()
    assert "can be undone" in terminal.text
    terminal.answer("y")
    terminal.wait_for_line(PROMPT)
    assert not (home / "work/notes").exists()
    terminal.run("shellhook undo --yes")
    assert (home / "work/notes/idea.txt").read_text() == "an idea"


@pytest.mark.parametrize(("shell", "line"), [("bash", "touch DANGER from the list"), ("zsh", "touch DANGER 备份.db")])
def test_yes_runs_a_line_that_looks_like_prose(start, shell, home, line):
    terminal = start(shell, env={"SHELLHOOK_MODEL_API_KEY_ENV": "OWN_KEY"})  # which the log asks the shell for
    terminal.enter(line)
    terminal.answer("y")
    terminal.wait_for_prompt()
    assert (home / "DANGER").exists()
    assert "went away" not in terminal.text
