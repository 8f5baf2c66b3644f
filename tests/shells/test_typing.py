"""Warnings before Enter."""

import pytest

from tests.shells.terminal import PROMPT


def cell(terminal, column):
    return terminal.screen.buffer[terminal.screen.cursor.y][len(PROMPT) + 1 + column]


def test_zsh_warns_under_the_line_and_marks_the_span(start):
    terminal = start("zsh")
    terminal.run("true")
    terminal.type("echo 好; touch DANGER")
    terminal.wait_for(f"{PROMPT} echo 好; touch DANGER\nshellhook: high risk · test.danger · touches the canary")
    terminal.wait_until(lambda: cell(terminal, 9).fg == "red")
    assert [cell(terminal, column).underscore for column in (0, 8, 9, 20)] == [False, False, True, True]
    terminal.type("OUS")
    terminal.wait_until(lambda: "high risk" not in terminal.text and not cell(terminal, 9).underscore)


def test_zsh_warns_about_a_line_typed_before_the_checker_is_up(start):
    terminal = start("zsh")
    terminal.type("touch DANGER")
    terminal.wait_for("high risk")


def test_bash_warns_above_the_line_when_the_finding_changes(start):
    terminal = start("bash")
    terminal.run("true")
    terminal.type("touch DANGER ")
    terminal.wait_for(f"high risk · test.danger · touches the canary · safer: touch SAFE\n{PROMPT} touch DANGER")
    for word in ("one ", "FATAL "):
        terminal.type(word)
        terminal.wait_until(lambda word=word: terminal.line.endswith(word.strip()))
    terminal.wait_for("critical risk")
    assert terminal.text.count("high risk") == 1
    assert b"\x1b[31mshellhook: high risk" in terminal.raw


def test_no_color(start, shell):
    terminal = start(shell, env={"NO_COLOR": "1"})
    terminal.run("true")
    terminal.type("touch DANGER ")
    terminal.wait_for("high risk")
    terminal.enter()
    terminal.wait_for_question()
    assert b"31m" not in terminal.raw


def test_live_warnings_can_be_turned_off(start, shell):
    terminal = start(shell, env={"SHELLHOOK_SHELL_LIVE_WARNINGS": "false"})
    terminal.run("true")
    terminal.type("touch DANGER ")
    terminal.wait_for_prompt("touch DANGER")
    terminal.enter()
    terminal.wait_for_question()
    assert terminal.raw.count(b"high risk") == 1


def test_space_keeps_its_job_in_bash(start):
    terminal = start("bash", before="bind Space:magic-space")
    terminal.run("echo one two")
    terminal.type("echo !$ ")
    terminal.wait_for_prompt("echo two")
    assert terminal.run("ab\x02 ") == "two a b"


def test_a_wrapped_line_stays_whole(start, shell):
    terminal = start(shell, size=(24, 40))
    terminal.run("true")
    for number in range(14):
        terminal.type(f"{'word' if number else 'echo'}{number or ''} ")
        terminal.wait_until(lambda number=number: terminal.text.replace("\n", "").endswith(str(number or "echo")))
    assert terminal.text.count("echo") == 1


def test_replies_do_not_come_between_two_keys_in_zsh(start):
    """Each key waits for the warning to change, so that a reply has been handled before the next."""
    search = "autoload up-line-or-beginning-search; zle -N up-line-or-beginning-search; bindkey '^P' $_"
    terminal = start("zsh", before=search)
    for line in ("touch SAFE", "touch RISKY", "clear"):
        terminal.enter(line)
    terminal.wait_until(lambda: terminal.text.endswith(PROMPT) and (terminal.home / "RISKY").exists())
    terminal.type("tou\x10")
    terminal.wait_until(lambda: terminal.text.endswith("touches RISKY"))
    terminal.type("\x10")
    terminal.wait_for_prompt("touch SAFE")
    terminal.type(" one DANGER")
    terminal.wait_for("high risk")
    terminal.type("\x17")
    terminal.wait_until(lambda: "high risk" not in terminal.text)
    terminal.type("\x17\x19")
    terminal.wait_for("high risk")
    assert terminal.line == f"{PROMPT} touch SAFE one DANGER"


def test_output_with_no_final_newline_stays_in_bash(start):
    terminal = start("bash")
    assert terminal.run("printf 'last words'") == "last words"
    terminal.run("echo next")
    assert terminal.text.endswith(f"'\nlast words\n{PROMPT} echo next\nnext\n{PROMPT}")


def test_a_locale_that_is_not_installed(start):
    terminal = start("zsh", env={"LANG": "xx_XX.UTF-8"})
    terminal.type("touch DANGER")
    terminal.wait_for("high risk - test.danger - touches the canary")


@pytest.mark.parametrize("env", [{"LANG": "zh_XX.UTF-8"}, {"LANG": "C", "SHELLHOOK_LANGUAGE": "zh"}])
def test_chinese_waits_for_enter_where_the_editor_cannot_show_it(start, env):
    terminal = start("zsh", env=env)
    terminal.type("touch DANGER")
    terminal.wait_for("high risk - test.danger")
    terminal.enter("")
    terminal.wait_for("要执行吗？[y/N]")


def test_a_warning_that_fills_its_row_leaves_the_line_in_place(start):
    warning = "shellhook: critical risk · test.fatal · touches the worst canary"
    terminal = start("zsh", size=(24, len(warning)))
    terminal.run("echo above")
    terminal.type("touch FATAL")
    terminal.wait_for(warning)
    terminal.type(" x")
    terminal.wait_for_prompt("touch FATAL x")
    assert f"\nabove\n{PROMPT} touch FATAL x" in terminal.text
