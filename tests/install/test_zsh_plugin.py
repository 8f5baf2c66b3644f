"""The entry file for zsh's plugin managers, which source it from inside a function."""

import os
import sys

from tests.shells.terminal import Terminal
from tests.support import ROOT

LOAD = f"load() {{ source '{ROOT}/shellhook.plugin.zsh' }}; load"


def test_it_loads_the_installed_program(home):
    path = f"{os.path.dirname(sys.executable)}:/usr/bin:/bin"
    with Terminal("zsh", home, load=LOAD, env={"PATH": path}) as terminal:
        terminal.enter("shellhook-canary")
        terminal.wait_for_question()


def test_without_the_program_it_says_how_to_get_it(home):
    with Terminal("zsh", home, load="PATH=/nowhere; " + LOAD) as terminal:
        assert "NOT being checked" in terminal.text and "pipx install" in terminal.text
        assert terminal.run("echo $SHELLHOOK_STATUS") == "failed"
