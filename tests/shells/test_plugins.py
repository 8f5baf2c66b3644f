"""Beside other plugins, in both load orders."""

import os

import pytest

from tests.shells.terminal import PROMPT
from tests.shells.test_unchanged import stops_danger

FZF = "/usr/share/doc/fzf/examples/key-bindings.{shell}"
AUTOSUGGESTIONS = "/usr/share/zsh-autosuggestions/zsh-autosuggestions.zsh"
HIGHLIGHTING = "/usr/share/zsh-syntax-highlighting/zsh-syntax-highlighting.zsh"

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
