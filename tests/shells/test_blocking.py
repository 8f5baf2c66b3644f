"""However a line is written or accepted, nothing of it runs once it is declined."""

import pytest

from tests.shells.terminal import CTRL_C, PROMPT
from tests.support import make_repository, write

ESCAPE = "\x1b"
WHOLE_LINES = [
    "touch FIRST; touch DANGER; touch LAST",
    "touch FIRST | touch DANGER",
    "(touch FIRST; touch DANGER)",
    "{ touch DANGER; } >FIRST",
    ">PROTECTED",
    "touch DANGER &",
    "for name in FIRST DANGER; do touch $name; done",
    " touch DANGER",
]
CANARIES = ("FIRST", "DANGER", "LAST", "PROTECTED", "FATAL")


def decline(terminal):
    """Ctrl-C at the question, and once more for the earlier lines that bash keeps at PS2."""
    terminal.wait_for_question()
    terminal.type(CTRL_C)
    terminal.wait_until(lambda: terminal.line in (PROMPT, "MORE>"))
    if terminal.line != PROMPT:
        terminal.cancel()
    assert terminal.run("echo alive") == "alive"
    assert not [name for name in CANARIES if (terminal.home / name).exists()]


def test_no_part_of_a_line_runs(start, shell):
    terminal = start(shell, before={"bash": "HISTCONTROL=ignorespace", "zsh": "setopt hist_ignore_space"}[shell])
    for line in WHOLE_LINES:
        terminal.enter(line)
        decline(terminal)


def test_commands_of_several_lines(terminal):
    for lines in (
        ["touch DAN\\", "GER"],
        ["sh <<'END'", "touch DANGER", "END"],
        ["if true; then", "touch FIRST", "touch DANGER", "fi"],
        ["touch FIRST &&", "", "touch DANGER"],
    ):
        for number, line in enumerate(lines[:-1], terminal.text.count("MORE>") + 1):
            terminal.enter(line)
            terminal.wait_for("MORE>", number)
        terminal.enter(lines[-1])
        decline(terminal)


def test_declining_the_last_line_does_not_complete_the_earlier_ones(terminal, home):
    terminal.enter("touch FIRST \\")
    terminal.wait_for_line("MORE>")
    terminal.enter("DANGER")
    terminal.answer("n")
    terminal.wait_for_line("MORE> DANGER" if terminal.shell == "bash" else "DANGER")
    terminal.cancel()
    assert terminal.run("ls") == ""


def test_a_denial_does_not_wait_for_the_end_of_the_command(terminal):
    terminal.enter("if true; then touch FATAL")
    decline(terminal)


def test_lines_dropped_at_ps2_do_not_hide_the_next_one(terminal):
    terminal.enter("echo '")
    terminal.wait_for_line("MORE>")
    terminal.cancel()
    terminal.enter("touch DANGER")
    decline(terminal)


def test_pastes(start, shell):
    terminal = start(shell, before="bind 'set enable-bracketed-paste on'" if shell == "bash" else "")
    for text in ("touch FIRST\ntouch DANGER\ntouch LAST", "touch DANGER\nif true; then"):
        terminal.paste(text)
        terminal.enter()
        decline(terminal)
    terminal.type("touch DANGER\ry\rtouch LAST\r")
    decline(terminal)


def test_history_expansion(start, shell):
    terminal = start(shell, before="bind 'set enable-bracketed-paste on'" if shell == "bash" else "")
    for earlier, line in [("echo DANGER", "touch !$"), ("echo DANGER", "^echo^touch"), ("echo DANGER", "touch !!:1")]:
        terminal.run(earlier)
        terminal.enter(line)
        decline(terminal)
    terminal.run("shellhook off")
    terminal.run("touch DANGER; rm DANGER; shellhook on")
    terminal.enter("!!")
    decline(terminal)


def test_history_expansion_inside_a_paste_in_bash(start):
    terminal = start("bash", before="bind 'set enable-bracketed-paste on'")
    terminal.paste("echo DANGER\ntouch !$")
    terminal.enter()
    decline(terminal)


def test_what_the_shell_defines(terminal):
    terminal.run('outer() { touch "$1"; }; far() { outer "$line"; }')
    terminal.run("alias t=touch; name=DANGER; list=(one DANGER); line=DANGER")
    for line in ("t DANGER", "touch $name", 'touch "${list[@]}"', "outer DANGER", "far"):
        terminal.enter(line)
        decline(terminal)


def test_unset_variables_are_not_taken_for_empty_ones(terminal, home):
    """With GIT_DIR set, to anything, git's evidence stands back."""
    make_repository(home / "clean")
    terminal.run("cd clean")
    assert terminal.run("git reset -q --hard") == ""
    terminal.run("GIT_DIR=")
    terminal.enter("git reset -q --hard")
    decline(terminal)


def test_the_last_argument_in_bash(start):
    terminal = start("bash")
    terminal.run("echo DANGER")
    terminal.enter("touch $_")
    decline(terminal)


def test_a_global_alias_in_zsh(start):
    terminal = start("zsh", before="alias -g D=DANGER")
    terminal.enter("touch D")
    decline(terminal)


def test_a_hash_is_an_ordinary_word_where_comments_are_off(start, shell):
    terminal = start(shell, before="shopt -u interactive_comments" if shell == "bash" else "")
    terminal.enter("touch FIRST # DANGER")
    decline(terminal)


def test_history_off(start, shell):
    terminal = start(shell, after={"bash": "set +o history", "zsh": "HISTSIZE=0"}[shell])
    terminal.enter("touch DANGER")
    decline(terminal)


def test_the_other_keys_that_accept_a_line(terminal):
    for key in ["\n", "\x0f", *([ESCAPE + "a"] if terminal.shell == "zsh" else [])]:
        terminal.type("touch DANGER" + key)
        terminal.wait_for_question()
        terminal.type(CTRL_C)
        terminal.wait_until(lambda: terminal.line.startswith(PROMPT))
        terminal.cancel()
    assert terminal.run("ls") == ""


def test_commenting_out_covers_only_the_first_line_in_bash(start):
    terminal = start("bash", before="bind 'set enable-bracketed-paste on'")
    assert terminal.run("touch DANGER" + ESCAPE + "#").count("Run it") == 0
    terminal.paste("echo one\ntouch DANGER")
    terminal.type(ESCAPE + "#")
    decline(terminal)


def test_vi_mode(start, shell):
    terminal = start(shell, after={"bash": "set -o vi", "zsh": "bindkey -v"}[shell])
    for keys in ["\r", ESCAPE + "0\r", *(["\x04", ESCAPE + "0\x04"] if shell == "bash" else [])]:
        terminal.type("touch DANGER" + keys)
        terminal.wait_for_question()
        terminal.cancel()
        assert terminal.run("echo typed") == "typed"
    assert terminal.run("echo one two" + ESCAPE + "bcwthree") == "one three"
    assert terminal.run("ls") == ""


def test_enter_in_a_history_search(terminal):
    terminal.run("shellhook off")
    terminal.run("touch DANGER; rm DANGER")
    terminal.run("shellhook on")
    terminal.enter("\x12touch DAN")
    decline(terminal)


@pytest.mark.parametrize(("mode", "keys"), [("emacs", "\x18\x05"), ("vi", ESCAPE + "v")])
def test_what_an_editor_saves_comes_back_to_the_prompt_in_bash(start, home, mode, keys):
    editor = write(home / "editor", '#!/bin/sh\necho "touch DANGER" >"$1"\n')
    editor.chmod(0o700)
    terminal = start("bash", before=f"set -o {mode}", env={"VISUAL": str(editor)})
    terminal.type("echo" + keys)
    terminal.wait_for_prompt("touch DANGER")
    terminal.enter()
    terminal.wait_for_question()
    assert not (home / "DANGER").exists()


@pytest.mark.parametrize(
    ("shell", "change"),
    [
        ("bash", "bind '\"\\C-m\": accept-line'; bind '\"\\C-j\": accept-line'"),
        ("bash", "set +o emacs"),
        ("bash", "PROMPT_COMMAND=:; PS0=; PS2='MORE> '"),
        ("bash", "PROMPT_COMMAND=:; bind '\"\\C-m\": accept-line'"),
        ("zsh", "mine() { zle .accept-line }; zle -N mine; bindkey '^M' mine"),
        ("zsh", "mine() { : }; zle -N zle-line-finish mine"),
        ("zsh", "precmd_functions=()"),
    ],
)
def test_hooks_that_are_replaced_later(start, shell, change):
    terminal = start(shell)
    terminal.run(change)
    assert terminal.run("echo one") == "one"
    terminal.enter("touch FIRST; touch DANGER")
    decline(terminal)
