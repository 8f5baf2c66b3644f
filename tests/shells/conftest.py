"""The rules here flag harmless canaries, so a gate that fails costs an empty file in a scratch folder."""

import pytest

from tests.shells.terminal import Terminal
from tests.support import write_settings

RULES = """
[[rule]]
id = "test.danger"
program = "touch"
operands = "DANGER"
risk = "high"
message = "touches the canary"
safer = "touch SAFE"

[[rule]]
id = "test.fatal"
program = "touch"
operands = "FATAL"
risk = "critical"
message = "touches the worst canary"

[[rule]]
id = "test.risky"
program = "touch"
operands = "RISKY*"
risk = "medium"
message = "touches {target}"

[evidence]
budget_ms = 60000  # no verdict may depend on how busy the machine is

[protect]
paths = ["PROTECTED"]
"""


@pytest.fixture(params=["bash", "zsh"])
def shell(request):
    return request.param


@pytest.fixture
def places(tmp_path):
    """Where the checkers' FIFOs go."""
    (tmp_path / "run").mkdir()
    return tmp_path / "run"


@pytest.fixture
def start(home, places):
    """Opens guarded shells, and closes them after the test."""
    opened = []
    write_settings(RULES)

    def open_terminal(shell, env=None, **options):
        opened.append(Terminal(shell, home, env={"XDG_RUNTIME_DIR": str(places), **(env or {})}, **options))
        return opened[-1]

    yield open_terminal
    for terminal in opened:
        terminal.close()


@pytest.fixture
def terminal(start, shell):
    return start(shell)
