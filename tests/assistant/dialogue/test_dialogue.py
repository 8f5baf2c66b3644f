"""Picking, placeholders and revising, in real shells."""

from tests.assistant.asking import WORDS
from tests.assistant.dialogue.test_ctrl_x import AT_ONCE, CLEAR
from tests.assistant.dialogue.test_os import OFFER, reply
from tests.assistant.server import writes
from tests.shells.terminal import PROMPT, Terminal, both_shells, in_bash, in_zsh
from tests.support import write

PICK = "Which one? [1-1, or Enter for none]"
EXAMPLE = "touch {{first_marker}} {{second_marker.done}}"


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@both_shells
def test_ctrl_x_downloads_picks_and_steps_through_placeholders(shell, home, work, page_server, monkeypatch):
    monkeypatch.delenv("SHELLHOOK_EXAMPLES_OFFER")
    with Terminal(shell, home, cwd=work) as terminal:
        terminal.type("stamp markers" + AT_ONCE)
        terminal.wait_for_line("Download them? [y/N]")
        assert not page_server.paths
        terminal.enter("y")
        reply(terminal, "", PICK)
        terminal.wait_for_prompt("stamp markers")
        assert all(words in terminal.text for words in ("1  Stamp a pair of markers", EXAMPLE, "CC BY 4.0"))

        terminal.type(AT_ONCE)
        reply(terminal, "1", PICK)
        terminal.wait_for_prompt(EXAMPLE)
        terminal.enter()
        terminal.wait_for("not run: {{first_marker}}")
        terminal.wait_for_prompt(EXAMPLE)

        terminal.type(AT_ONCE + "文件" + AT_ONCE)
        terminal.wait_for("type the value for {{second_marker.done}}")
        terminal.wait_for_prompt("touch 文件")
        terminal.enter()  # nothing was typed in its place
        terminal.wait_for("not run: {{second_marker.done}}")
        terminal.wait_for_prompt("touch 文件 {{second_marker.done}}")
        assert not names(work)
        terminal.type(AT_ONCE)
        terminal.run("b")
        assert terminal.run("echo '{{first_marker}}'") == "{{first_marker}}"
    assert names(work) == ["b", "文件"]


@in_zsh
def test_a_no_downloads_nothing_and_is_not_asked_again(shell, home, work, page_server, monkeypatch):
    monkeypatch.delenv("SHELLHOOK_EXAMPLES_OFFER")
    with Terminal(shell, home, cwd=work) as terminal:
        terminal.enter("os stamp markers")
        reply(terminal, "n", "Download them? [y/N]")
        terminal.wait_for_prompt()
        assert terminal.run("os stamp markers").startswith("shellhook: no command is known")
    assert not page_server.paths


@in_bash
def test_os_picks_and_asks_for_each_placeholder(shell, home, work, pages):
    with Terminal(shell, home, cwd=work, env={"SHELLHOOK_ASK_MODE": "auto"}) as terminal:
        for second, question in (("", "[e]dit, [c]opy, or Enter to cancel:"), ("b", OFFER)):
            assert not names(work)
            terminal.enter("os stamp markers")
            reply(terminal, "1", PICK)
            reply(terminal, "a", "{{first_marker}} =")
            reply(terminal, second, "{{second_marker.done}} =")
            reply(terminal, "run", question)
            terminal.wait_for_prompt()
    assert names(work) == ["a", "b"]


@both_shells
def test_ctrl_x_revises_in_three_ways_and_answers_a_question(shell, home, work, model):
    model.will(writes(None, question="How wide?"), *map(writes, ("touch 640", "touch 320", "touch 160")))
    model.will(writes("touch {{name}}-160"), writes("touch afresh"))
    with Terminal(shell, home, cwd=work) as terminal:
        terminal.type(WORDS + AT_ONCE)
        reply(terminal, "640", "How wide?")
        terminal.wait_for_prompt("touch 640")
        terminal.type(AT_ONCE)
        reply(terminal, "half of that", "What should change?")
        terminal.wait_for_prompt("touch 320")
        terminal.type(CLEAR + "make it 160 wide instead" + AT_ONCE)
        terminal.wait_for_prompt("touch 160")
        terminal.type(" # with a name" + AT_ONCE)
        terminal.wait_for_prompt("touch {{name}}-160")
        terminal.type(AT_ONCE)
        terminal.run("small")
        terminal.type("make it 80 wide instead" + AT_ONCE)  # that one has run
        terminal.wait_for_prompt("touch afresh")
    assert names(work) == ["small-160"]
    assert [len(body["messages"]) for body in model.bodies] == [2, 4, 6, 8, 10, 2]
    assert all(words in model.heard for words in ("Answer: 640", "half of that", "change: with a name"))


@in_zsh
def test_os_revises_at_its_prompt_and_afterwards(shell, home, work, model):
    model.will(*map(writes, ("touch 640", "touch 320", "touch 160")))
    with Terminal(shell, home, cwd=work) as terminal:
        terminal.enter(f"os {WORDS}")
        terminal.wait_for_line(OFFER)
        terminal.type("r")
        terminal.pause(0.4)  # one letter and a pause are no answer yet
        terminal.enter("esize it to 320")
        terminal.wait_for("touch 320")
        reply(terminal, "")
        terminal.wait_for_prompt()
        terminal.enter("os make it 160 wide instead")
        terminal.wait_for("touch 160")
        reply(terminal, "取消")
        terminal.wait_for_prompt()
        terminal.enter("os 执行")
        reply(terminal, "执行")
        terminal.wait_for_prompt()
        assert "no command is waiting" in terminal.run("os run")
    assert (names(work), len(model.bodies)) == (["160"], 3)


@in_bash
def test_with_no_model_an_example_is_revised_and_questions_are_asked(shell, home, work, pages):
    write(work / "talk.mp4")
    with Terminal(shell, home, cwd=work) as terminal:
        terminal.type("scale talk.mp4 to 640 wide" + AT_ONCE)
        terminal.wait_until(lambda: terminal.line.startswith("Which one?"))
        terminal.enter("1")
        terminal.wait_for_prompt("reel -i talk.mp4 --width 640 talk.avi")
        terminal.type(CLEAR + "make it 320 wide instead" + AT_ONCE)
        terminal.wait_for_prompt("reel -i talk.mp4 --width 320 talk.avi")
        terminal.enter(CLEAR + "os change permission")
        reply(terminal, "talk.mp4", "Set permissions. Which file or folder?")
        reply(terminal, "600", "Set permissions. Which permissions? Such as 644, 755 or u+x:")
        reply(terminal, "run")
        terminal.wait_for_prompt()
    assert (work / "talk.mp4").stat().st_mode & 0o777 == 0o600


@both_shells
def test_a_comparison_in_a_request_is_no_redirect(shell, home, work):
    write(work / "a.log")
    with Terminal(shell, home, cwd=work) as terminal:
        for words, part in (("files > 10M", "-size +10M"), ("*.log files <1.5k", "-name '*.log' -size -1536c")):
            terminal.enter(f"os {words}")
            reply(terminal, "")
            terminal.wait_for_line(PROMPT)
            assert part in terminal.text
        terminal.run("os --json disk space > 1.json 2>/dev/null; echo a > 2M")
    assert names(work) == ["1.json", "2M", "a.log"]
