"""Programs that type into a terminal: agents that mark it, and text that is sent blind."""

import pytest

from shellhook.store import decisions
from tests.lifecycle.projects import make_project
from tests.shells.conftest import RULES
from tests.shells.terminal import CONFIRM
from tests.support import make_repository, shellhook, write, write_settings

COPILOT = {"COPILOT_AGENT": "1", "AI_AGENT": "github_copilot_vscode_agent"}
NOTICE, CLAIM = "its lines are judged as an agent's", "\x18\x10"


@pytest.mark.parametrize(
    ("shell", "mark", "name"),
    [
        ("bash", COPILOT, "copilot"),
        ("zsh", {"CURSOR_AGENT": "1"}, "cursor"),
        ("bash", {"CLINE_ACTIVE": "true"}, "cline"),
    ],
)
def test_an_agent_is_denied_with_no_question_and_goes_on(start, shell, home, mark, name):
    project = make_repository(home / "app")
    write(project / ".env", "PAY_SECRET_KEY=made-up-0001\n")
    terminal = start(shell, env=mark, cwd=project)
    assert NOTICE in terminal.text
    assert "test.danger" in terminal.run("touch DANGER")
    assert terminal.run("echo $?") == "1"
    assert "shellhook redact" in terminal.run("cat .env")
    terminal.run("touch new")
    assert (CONFIRM in terminal.text, "made-up" in terminal.text, terminal.text.count(NOTICE)) == (False, False, 1)
    assert not (project / "DANGER").exists()
    assert f"agent ({name})" in shellhook("timeline", cwd=project).stdout
    assert {(row["source"], row["outcome"]) for row in decisions.recent(9, actor="agent")} == {(name, "denied")}
    assert shellhook("undo", "--yes", cwd=project).returncode == 0
    assert not (project / "new").exists()


def test_it_meets_the_lifecycle_and_cannot_switch_itself_off(start, shell, home):
    project = make_project(home / "app", "launched")
    terminal = start(shell, env=COPILOT, cwd=project)
    terminal.run("unset COPILOT_AGENT")
    for line in ("shellhook off", "_shellhook_agent=", "_shellhook_claim", "export SHELLHOOK_SHELL_AGENT_TERMINALS=0"):
        assert "shellhook denied" in terminal.run(line), line
    assert "lifecycle.scope" in terminal.run("echo x > login.py")
    assert not (project / "login.py").exists()


def test_a_denial_in_a_continued_command_leaves_nothing_to_complete(start, shell, home):
    terminal = start(shell, env=COPILOT)
    terminal.enter("touch first \\")
    terminal.wait_for_line("MORE>")
    assert "test.danger" in terminal.run("DANGER")
    assert terminal.run("echo $(($? > 0))") == "1"
    assert not {"first", "echo", "DANGER"} & {path.name for path in home.iterdir()}


def test_the_body_of_a_denied_here_document_does_not_run(start, shell, home):
    terminal = start(shell, env=COPILOT)
    terminal.type("touch FATAL; cat <<END\rtouch body\rEND\r")
    terminal.wait_for("test.fatal")
    terminal.wait_for_prompt()
    assert terminal.run("echo next") == "next"
    assert not {"FATAL", "body"} & {path.name for path in home.iterdir()}


def test_a_person_claims_the_terminal(start, shell):
    terminal = start(shell, env=COPILOT)
    terminal.type(CLAIM)
    terminal.wait_for("this terminal is yours now")
    terminal.enter("touch DANGER")
    terminal.wait_for_question()


@pytest.mark.parametrize(
    ("env", "settings"), [({"AI_AGENT": "mine"}, ""), (COPILOT, "[shell]\nagent_terminals = false\n")]
)
def test_other_terminals_are_the_persons(start, shell, env, settings):
    write_settings(RULES + settings)
    terminal = start(shell, env=env)
    terminal.enter("touch DANGER")
    terminal.wait_for_question()
    assert NOTICE not in terminal.text


@pytest.mark.parametrize(
    ("answer", "sent"), [("n", "cat README\r"), ("\r", "ls\r"), ("ls -l\r", "\x1b[200~cat README\x1b[201~\r")]
)
def test_blind_text_never_joins_a_stopped_line(terminal, home, answer, sent):
    terminal.enter("touch DANGER")
    terminal.wait_for_question()
    terminal.type(answer)
    terminal.wait_for_prompt("touch DANGER")
    terminal.type(sent)
    terminal.wait_for("nothing ran")
    terminal.wait_for_prompt()
    assert terminal.run("echo next") == "next"
    assert not [path for path in home.iterdir() if path.name.startswith(("DANGER", "README"))]
    terminal.type("\x19")
    terminal.wait_until(lambda: "touch DANGER" in terminal.line)


def test_a_person_may_still_add_to_a_stopped_line(terminal, home):
    terminal.enter("touch DANGER")
    terminal.answer("n")
    terminal.wait_for_prompt("touch DANGER")
    column = terminal.screen.cursor.x
    terminal.type(" ")
    terminal.wait_until(lambda: terminal.screen.cursor.x == column + 1)
    terminal.pause(0.2)  # as long as a finger takes
    terminal.enter("more")
    terminal.answer("y")
    terminal.wait_for_prompt()
    assert (home / "more").exists()
