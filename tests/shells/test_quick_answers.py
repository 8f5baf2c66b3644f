"""The warm checker answers Ctrl-X where it can, and the shell starts a process where it cannot."""

import os
import shlex
import signal

import pytest

from shellhook.store import history
from tests.assistant.dialogue.test_ctrl_x import AT_ONCE, CLEAR
from tests.shells.terminal import PROMPT, in_bash, skip_before_bash_5_1, source_lines
from tests.shells.test_faults import checker_pids
from tests.support import ROOT, wait_until, write

# The real launcher. It notes each `ask` that starts, and a child of the checker hangs while ~/hang exists.
LAUNCHER = """
import os, sys, time
sys.path.append({root!r})

def hang():
    if os.path.exists({home!r} + "/hang"):
        open({home!r} + "/hanging", "w").close()
        time.sleep(600)

if "--fill" in sys.argv:
    with open({home!r} + "/started", "a") as count:
        count.write(".")
os.register_at_fork(after_in_child=hang)
from shellhook import launch
launch.main()
"""


@pytest.fixture
def terminal(start, shell, home):
    write(home / "started")
    launcher = write(home / "launch.py", LAUNCHER.format(root=str(ROOT), home=str(home)))
    opened = start(shell, load=source_lines(shell, launcher))
    opened.run("true")
    return opened


def processes_started(terminal):
    return len((terminal.home / "started").read_text())


def test_a_local_answer_follows_the_shell_and_starts_no_process(terminal, home):
    write(home / "sub/a b\\n.txt")
    terminal.run("cd sub; alias cat=shellhook-canary; export SHELLHOOK_LANGUAGE=zh")
    terminal.type("show 'a b\\n.txt'" + AT_ONCE)
    terminal.wait_for("极高风险")
    terminal.wait_for_prompt("show 'a b\\n.txt'")  # zsh's cursor comes back from the message
    terminal.run(CLEAR + "unalias cat; unset SHELLHOOK_LANGUAGE")
    terminal.type("show 'a b\\n.txt'" + AT_ONCE)
    terminal.wait_for_prompt("cat " + shlex.quote("a b\\n.txt"))
    terminal.wait_for("worked out locally")
    assert "does not exist" not in terminal.text
    assert [(entry.outcome, entry.cwd) for entry in history.recent(5)] == [
        ("barred", f"{home}/sub"),
        ("inserted", f"{home}/sub"),
    ]
    assert processes_started(terminal) == 0


@in_bash
def test_a_question_in_a_plans_next_step_is_asked_by_a_process_and_recorded_once(terminal, home):
    write(home / "a.txt")
    terminal.type("show a.txt, then change permission" + AT_ONCE)
    terminal.wait_for_prompt("cat a.txt")
    terminal.run("")
    terminal.type(AT_ONCE)
    for question, answer in (("Which file", "a.txt"), ("Which permissions", "600")):
        terminal.wait_until(lambda question=question: question in terminal.line)
        terminal.enter(answer)
    terminal.wait_for_prompt("chmod 600 a.txt")
    assert [entry.command for entry in history.recent(5)] == ["cat a.txt", "chmod 600 a.txt"]
    assert processes_started(terminal) == 1


def test_ctrl_c_gives_up_the_line_and_the_late_reply_confuses_nothing(terminal, home):
    if terminal.shell == "bash":
        skip_before_bash_5_1()
    write(home / "hang")
    terminal.type("show started" + AT_ONCE)
    wait_until((home / "hanging").exists)
    terminal.cancel()
    assert terminal.run("echo $SHELLHOOK_STATUS") == "on"
    assert processes_started(terminal) == 0


def test_a_hung_child_and_a_lost_checker_still_give_the_answer(terminal, home, places):
    write(home / "hang")
    terminal.type("show started" + AT_ONCE)
    wait_until((home / "hanging").exists)
    (home / "hang").unlink()
    terminal.wait_for_prompt("cat started")
    terminal.run("")
    assert processes_started(terminal) == 1
    os.kill(*checker_pids(places), signal.SIGKILL)
    terminal.type("biggest files" + AT_ONCE)
    terminal.wait_until(lambda: terminal.line.startswith(f"{PROMPT} find"))
    assert terminal.run(CLEAR + "echo $SHELLHOOK_STATUS") == "on"
    assert len(history.recent(5)) == 2
