"""Where a request is made: the folder, the shell, the settings and the screen."""

import os
import pwd
from dataclasses import dataclass, field
from typing import Any

from shellhook import gate, undo
from shellhook.assistant.screen import Screen
from shellhook.assistant.shell_state import ShellState
from shellhook.core.kinds import Dialect
from shellhook.core.model import Request
from shellhook.core.paths import short_path
from shellhook.core.verdict import Verdict
from shellhook.settings import Settings


def usual_shell() -> Dialect:
    return "zsh" if os.environ.get("SHELL", "").endswith("zsh") else "bash"


def user_name() -> str:
    """From the process, since anything can set $USER."""
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        return str(os.geteuid())


class WouldSend(Exception):
    """Stops a rehearsal at its first call to the model, so that what is shown is what would have been sent."""

    def __init__(self, body: dict[str, Any]) -> None:
        self.body = body


@dataclass
class Situation:
    cwd: str
    settings: Settings
    screen: Screen
    shell: Dialect = field(default_factory=usual_shell)
    state: ShellState = field(default_factory=ShellState)
    session: str = field(default_factory=lambda: os.environ.get("SHELLHOOK_SESSION", ""))
    rehearsing: bool = False  # `--show-context`: go as far as the first call to a model, and send nothing

    @property
    def has_model(self) -> bool:
        return bool(self.settings["model.base_url"].strip()) or self.uses_agent or self.rehearsing

    @property
    def uses_agent(self) -> bool:
        """An agent CLI takes seconds to start, so it is asked only for what cannot be done without it."""
        return bool(self.settings["model.agent"]) and not self.settings["model.base_url"].strip()

    @property
    def model_writes_commands(self) -> bool:
        return self.has_model and not self.settings["model.explain_only"]

    def caller(self) -> undo.Caller:
        """With no guarded shell around it, this process runs the command and sees it end."""
        return undo.Caller.of_shell(self.session or str(os.getpid()), self.cwd)

    def check(self, command: str) -> Verdict:
        """The gate's verdict on the command as this shell would run it."""
        request = Request(
            command,
            cwd=self.cwd,
            shell=self.shell,
            env={**self.state.variables, **os.environ},
            aliases=self.state.aliases,
            functions=self.state.functions,
            source="ask",
            session=self.session,
        )
        return gate.check(request)

    def read(self, command: str) -> Verdict:
        """What the text alone says, whatever the shell has defined and the disk holds."""
        return gate.check(Request(command, cwd=self.cwd, shell=self.shell, static=True, source="ask"))

    def spelled(self, path: str) -> str:
        """An absolute path as it would be typed here: relative if it is inside the folder, and never like an option."""
        inside = short_path(path, self.cwd)
        return "./" + inside if inside.startswith("-") else inside
