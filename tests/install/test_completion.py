"""Tab completion, which the rc block sets up."""

import pytest

from tests.shells.terminal import Terminal
from tests.support import write

COMPINIT = "autoload -Uz compinit; compinit -u -D"


@pytest.mark.parametrize(("shell", "after"), [("bash", ""), ("zsh", ""), ("zsh", COMPINIT)])
def test_tab_completes_commands_values_and_files(home, shell, after):
    write(home / "old-history.txt")
    with Terminal(shell, home, after=after) as terminal:
        for typed, completed in [
            ("shellhook doc", "shellhook doctor"),
            ("shellhook setup --ai-tool work", "--ai-tool workbuddy"),
            ("shellhook audit old-h", "audit old-history.txt"),
        ]:
            terminal.type(typed + "\t")
            terminal.wait_for(completed)
            terminal.type("\x15")
