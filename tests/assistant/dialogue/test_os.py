"""`os` and `shellhook ask` on a terminal."""

import base64
import shutil
import sys

import pytest

from shellhook.store import decisions, history
from tests.assistant.asking import WORDS
from tests.assistant.server import STALL, UNUSABLE, dead_address, says, writes
from tests.shells.terminal import CTRL_C, Terminal, both_shells, in_bash, in_zsh
from tests.support import make_repository, require, write, write_settings

OFFER = "[r]un, [e]dit, [c]opy, or Enter to cancel:"


def reply(terminal, answer, question=OFFER):
    terminal.wait_for_line(question)
    asked = terminal.text.count(question + " " + answer) if answer else 0
    terminal.enter(answer)
    terminal.wait_until(
        lambda: terminal.text.count(f"{question} {answer}") > asked if answer else terminal.line != question
    )


def accept(terminal, words=WORDS, program="os"):
    terminal.enter(f"{program} {words}")
    reply(terminal, "r")


def last_result():
    return history.recent(1)[0].result


@both_shells
def test_a_pattern_arrives_as_it_was_typed(shell, home, work):
    write(work / "a.txt")
    write(work / "b.md")
    with Terminal(shell, home, cwd=work) as terminal:
        accept(terminal, "rename *.txt to *.md")
        terminal.wait_for("succeeded")
    assert sorted(path.name for path in work.iterdir()) == ["a.md", "b.md"]


@both_shells
def test_it_runs_in_the_own_shell_with_cd_history_and_status(shell, home, work, model):
    (work / "sub").mkdir()
    model.will(writes("cd sub && echo $PRIVATE > made"), writes("sh -c 'exit 7'"))
    with Terminal(shell, home, cwd=work, after="PRIVATE=unexported") as terminal:
        accept(terminal)
        terminal.wait_for("created made (11 B)")
        terminal.wait_for_prompt()
        assert (work / "sub/made").read_text() == "unexported\n"
        assert b"\x1b[32mlow risk" in terminal.raw
        listed = terminal.run("pwd; fc -ln -3")
        assert all(words in listed for words in (f"{work}/sub", f"os {WORDS}", "cd sub && echo"))
        accept(terminal)
        reply(terminal, "n", "Ask the model for a fix? [y/N]")
        terminal.wait_for_prompt()
        assert terminal.run("echo $?; jobs") == "7"
    assert [entry["outcome"] for entry in decisions.recent(5)] == ["confirmed", "confirmed"]


@both_shells
def test_output_streams_input_arrives_and_ctrl_c_keeps_the_result(shell, home, work, model):
    model.will(
        writes("test -t 1 && echo 'on a' terminal; echo 'a'n error >&2; read word; echo got $word; cat; touch after")
    )
    with Terminal(shell, home, cwd=work) as terminal:
        accept(terminal)
        terminal.wait_for("on a terminal")
        terminal.enter("typed")
        terminal.wait_for("got typed")
        terminal.enter("echoed")
        terminal.wait_for("echoed", 2)
        terminal.type(CTRL_C)
        terminal.wait_for("stopped (exit 130)")
        terminal.wait_for_prompt()
        assert "got typed" in terminal.run("os what does that result mean?")
    assert (last_result().output, last_result().errors) == ("on a terminal\ngot typed\nechoed", "an error")
    assert not (work / "after").exists()


@both_shells
def test_a_stopped_command_goes_on_and_is_not_run_again(shell, home, work, model):
    # It waits for a last Enter: after `fg` the shell does not wait for the relay, so its prompt could come first.
    model.will(writes("sh -c 'echo started | tee -a runs; read word; echo got $word; read word'"))
    with Terminal(shell, home, cwd=work) as terminal:
        accept(terminal)
        terminal.wait_for("\nstarted")
        terminal.type("\x1a")
        terminal.wait_for("shellhook: stopped")
        terminal.wait_for_prompt()
        terminal.enter("fg")
        terminal.wait_until(lambda: "fg\n" in terminal.text)
        terminal.enter("more")
        terminal.wait_for("got more")
        terminal.enter()
        terminal.wait_for_prompt()
        assert terminal.run("jobs; cat runs") == "started"
        assert terminal.text.count("shellhook") == 1


@in_zsh
def test_pagers_and_full_screen_programs_work(shell, home, work, model):
    require("less")
    make_repository(work)
    program = "import curses\ndef main(w): w.addstr('PRESS'); return w.getkey()\nprint('key', curses.wrapper(main))"
    write(work / "full.py", program)
    model.will(writes("git log"), writes(f"{sys.executable} full.py"))
    with Terminal(shell, home, cwd=work, env={"PAGER": "less", "LESS": "R"}) as terminal:
        accept(terminal)
        terminal.wait_for("(END)")
        terminal.type("q")
        terminal.wait_for_prompt()
        accept(terminal)
        terminal.wait_for("PRESS")
        terminal.type("z")
        terminal.wait_for("key z")
        terminal.wait_for_prompt()
        assert " icanon" in terminal.run("stty -a")


@in_bash
def test_failures_run_nothing(shell, home, work, model):
    with Terminal(shell, home, cwd=work) as terminal:
        for name in ("cut off", "escape"):
            replies, told = UNUSABLE[name]
            model.will(*replies)
            assert told in terminal.run(f"os {WORDS}")
        model.will(STALL)
        assert "no answer within" in terminal.run(f"SHELLHOOK_MODEL_TIMEOUT_SECONDS=0.3 os {WORDS}")
        assert "cannot reach" in terminal.run(f"SHELLHOOK_BASE_URL={dead_address()} os {WORDS}")
        assert terminal.run("echo $?") == "1"
    assert not list(work.iterdir())


@both_shells
def test_the_gate_sees_the_shells_aliases(shell, home, work, model):
    model.will(writes("tidy"))
    with Terminal(shell, home, cwd=work, after="alias tidy=shellhook-canary") as terminal:
        terminal.enter(f"os {WORDS}")
        reply(terminal, "r", "[c]opy, or Enter to cancel:")
        terminal.wait_for_prompt()
        assert "its risk is critical" in terminal.text
    assert history.recent(1)[0].outcome == "barred"


@both_shells
def test_a_taken_name_is_left_alone(shell, home):
    with Terminal(shell, home, before="os() { echo mine; }") as terminal:
        assert terminal.run("os anything") == "mine"


def test_cancel_copy_and_edit(home, work, model):
    model.will(*[writes("touch made")] * 3)
    with Terminal("bash", home, cwd=work, env={"DISPLAY": "", "WAYLAND_DISPLAY": ""}) as terminal:
        terminal.enter(f"os {WORDS}")
        reply(terminal, "cancel")
        terminal.wait_for_prompt()
        terminal.enter(f"os {WORDS}")
        reply(terminal, "c")
        terminal.wait_for_prompt()
        assert shutil.which("pbcopy") or b"]52;c;" + base64.b64encode(b"touch made") in terminal.raw
        terminal.enter(f"os {WORDS}")
        reply(terminal, "e")
        terminal.wait_for_line("> touch made")
        terminal.enter("-by-hand")
        reply(terminal, "r")
        terminal.wait_for_prompt()
    assert [path.name for path in work.iterdir()] == ["made-by-hand"]
    assert [entry.outcome for entry in history.recent(5)] == ["declined", "copied", "ran"]


@pytest.mark.parametrize(("shell", "program"), [("zsh", "os"), ("bash", "shellhook ask")])
def test_each_step_of_a_plan_is_confirmed_and_sees_the_one_before(shell, program, home, work, model):
    write_settings('[ask]\nmode = "normal"')
    (work / "sub").mkdir()
    model.will(writes("cd sub; expr 40 + 2", next_steps=["keep the number", "tidy up"]))
    model.will(writes("touch 42"), writes("touch unwanted"))
    with Terminal(shell, home, cwd=work) as terminal:
        accept(terminal, program=program)
        reply(terminal, "r")
        terminal.wait_for("step 3 of 3")
        reply(terminal, "")
        terminal.wait_for_prompt()
    assert '"output": "42"' in model.bodies[1]["messages"][1]["content"]
    assert [path.name for path in (work / "sub").iterdir()] == ["42"]


def test_a_failure_gets_a_summary_and_a_fix(home, work, model, monkeypatch):
    monkeypatch.delenv("SHELLHOOK_ASK_SUMMARY")
    model.will(writes("touch sub/made"), says("The folder is missing."), writes("mkdir sub && touch sub/made"))
    with Terminal("bash", home, cwd=work) as terminal:
        accept(terminal)
        terminal.wait_for("A possible fix:")
        reply(terminal, "r")
        terminal.wait_for_prompt()
    assert (work / "sub/made").exists()
    assert history.recent(2)[0].result.summary == "The folder is missing."
    assert "No such file" in model.bodies[2]["messages"][1]["content"]


def test_the_person_settles_a_difference(home, work, model):
    write(work / "a.txt")
    (work / "old").mkdir()
    model.will(writes("cp a.txt old/"))
    with Terminal("bash", home, cwd=work) as terminal:
        terminal.enter("os move a.txt to old")
        reply(terminal, "2", "Which one? [1-2, or Enter for none]")
        reply(terminal, "r")
        terminal.wait_for_prompt()
    assert [str(path.relative_to(work)) for path in work.rglob("*.txt")] == ["old/a.txt"]


def test_the_guided_set_up(home, server):
    server.will(writes("ls"))
    with Terminal("bash", home) as terminal:
        terminal.enter("shellhook setup model")
        for question, answer in (("Server", server.url), ("Variable", ""), ("Model", "2"), ("explanations only", "")):
            terminal.wait_until(lambda asked=question: asked in terminal.line and terminal.line.endswith((":", "n]")))
            terminal.enter(answer)
        terminal.wait_for_prompt()
        assert "Below 7B" in terminal.text
        assert terminal.run("shellhook config get model.explain_only") == "true"
