"""The agent hosts that shellhook knows. `base.py` lists what can differ between them, and each has a module.

Every layer may import this package, so it imports only `core`. `docs/hosts.md` has the steps for adding a host.
"""

from shellhook.agents.hosts.base import CallTiming, Host
from shellhook.agents.hosts.claude_code import ClaudeCode
from shellhook.agents.hosts.codex import Codex
from shellhook.agents.hosts.copilot import Copilot
from shellhook.agents.hosts.cursor import Cursor
from shellhook.agents.hosts.gemini import Gemini
from shellhook.agents.hosts.opencode import OpenCode
from shellhook.agents.hosts.qwen import Qwen
from shellhook.agents.hosts.workbuddy import WorkBuddy

__all__ = ["FIXED_PATH", "LAUNCHER", "NAMES", "CallTiming", "Host", "every", "fixed_path_in", "load", "named"]

_HOSTS = (WorkBuddy(), ClaudeCode(), Codex(), Gemini(), Cursor(), Copilot(), Qwen(), OpenCode())
NAMES = tuple(host.name for host in _HOSTS)

# The shell script that a host runs as its hook, relative to the host's folder.
LAUNCHER = "hooks/shellhook.sh"
# A script that runs shellhook where PATH lacks it, as in a desktop app. The gate protects it, and judges it as
# `shellhook`. A plugin's `bin` folder would not do: WorkBuddy's engine adds that to PATH, and then replaces PATH.
FIXED_PATH = "~/.local/state/shellhook/shellhook"


def every() -> list[Host]:
    return list(_HOSTS)


def load(name: str) -> Host:
    """Return the host that has one of the `NAMES`."""
    return _HOSTS[NAMES.index(name)]


def named(choice: str) -> list[Host]:
    """Return the hosts that a value of `--ai-tool` stands for."""
    return every() if choice == "all" else [load(choice)]


def fixed_path_in(home: str) -> str:
    return home + FIXED_PATH.removeprefix("~")
