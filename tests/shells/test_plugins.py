"""Beside other plugins, in both load orders."""

import os
import sys

import pytest

from tests.shells.terminal import PROMPT
from tests.shells.test_unchanged import stops_danger

PREFIX = os.environ.get("HOMEBREW_PREFIX", "/usr") if sys.platform == "darwin" else "/usr"
FZF = PREFIX + ("/opt/fzf/shell" if sys.platform == "darwin" else "/share/doc/fzf/examples") + "/key-bindings.{shell}"
AUTOSUGGESTIONS = PREFIX + "/share/zsh-autosuggestions/zsh-autosuggestions.zsh"
HIGHLIGHTING = PREFIX + "/share/zsh-syntax-highlighting/zsh-syntax-highlighting.zsh"

both_orders = pytest.mark.parametrize("order", ["before", "after"])


def sourcing(*paths):
    for path in paths:
        if not os.path.exists(path):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{path} is not installed")
    return "\n".join(f"source '{path}'" for path in paths)


@both_orders
def test_fzf(start, shell, order):
    terminal = start(shell, env={"FZF_DEFAULT_OPTS": "--filter=DANG"}, **{order: sourcing(FZF.format(shell=shell))})
    terminal.run("shellhook off")
    terminal.run("touch DANGER; rm DANGER")
    terminal.run("shellhook on")
    terminal.type("\x12")
    terminal.wait_for_prompt("touch DANGER; rm DANGER")
    terminal.enter()
    terminal.wait_for_question()


@both_orders
def test_autosuggestions_and_highlighting(start, order):
    terminal = start("zsh", **{order: sourcing(AUTOSUGGESTIONS, HIGHLIGHTING)})
    terminal.run("echo suggested; touch RISKY")
    terminal.type("echo sug")
    terminal.wait_for_prompt("echo suggested; touch RISKY")
    row = terminal.screen.buffer[terminal.screen.cursor.y]
    terminal.type("\x05")
    terminal.wait_until(lambda: terminal.text.endswith("touches RISKY") and row[len(PROMPT) + 17].underscore)
    assert row[len(PROMPT) + 1].fg == "green"
    assert terminal.run("").split("\n") == ["shellhook: medium risk · test.risky · touches RISKY", "suggested"]
    assert stops_danger(terminal)


@both_orders
def test_other_hooks_of_the_line_editor_run_once(start, order):
    hooks = """
        one() { print -n 1 >>calls }; two() { print -n 2 >>calls }
        zle -N zle-line-finish one
        autoload -Uz add-zle-hook-widget; add-zle-hook-widget line-finish two
    """
    terminal = start("zsh", **{order: hooks})
    assert terminal.run("cat calls; echo") == "12"
    terminal.run("three() { print -n 3 >>calls }; add-zle-hook-widget line-finish three; : >calls")
    assert terminal.run("cat calls; echo") == "123"
    assert stops_danger(terminal)


def test_a_plugin_that_loads_while_the_prompt_waits(start):
    lazy = "finish() { : }; lazy() { zle -N zle-line-finish finish; echo loaded }; zmodload zsh/sched; sched +1 lazy"
    terminal = start("zsh", after=lazy)
    terminal.wait_for("loaded")
    assert stops_danger(terminal)


def test_an_rc_file_that_replaces_both_precmd_and_the_hook(start):
    assert stops_danger(start("zsh", after="precmd_functions=(); finish() { : }; zle -N zle-line-finish finish"))


def test_a_debug_trap_that_functions_inherit(start, home):
    terminal = start("bash", after="""set -T; trap 'printf "\\e]2;title\\a"' DEBUG""")
    terminal.enter("touch DANGER")
    terminal.answer("y")
    terminal.wait_until((home / "DANGER").exists)


@both_orders
def test_a_command_that_is_bound_to_space_stays(start, order):
    terminal = start("bash", **{order: """bind -x '" ": READLINE_LINE=pwd'"""})
    assert terminal.run(" ") == str(terminal.home)


def test_autosuggestions_is_not_left_holding_our_descriptor(start):
    """Which numbers meet is a matter of timing, so the plugin is handed the one that we will get."""
    terminal = start("zsh", before=sourcing(AUTOSUGGESTIONS))
    opening = "_shellhook_open ours -r /dev/null"
    line = f"{opening}; exec {{ours}}<&-; _ZSH_AUTOSUGGEST_ASYNC_FD=$ours; {opening}; echo :$_ZSH_AUTOSUGGEST_ASYNC_FD:"
    assert terminal.run(line) == "::"
