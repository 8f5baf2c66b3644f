"""Knows the situation in which a request is made: the folder, the shell, the settings, and what happened before."""

import os
import pwd
from dataclasses import dataclass, field
from typing import Any

from shellhook import gate, undo
from shellhook.assistant.screen import Screen
from shellhook.assistant.situation.shell_state import ShellState
from shellhook.core.model import Request
from shellhook.core.paths import short_path
from shellhook.core.verdict import Verdict
from shellhook.core.vocabulary import Dialect
from shellhook.settings import Settings


def usual_shell() -> Dialect:
    return "zsh" if os.environ.get("SHELL", "").endswith("zsh") else "bash"


def user_name() -> str:
    """Return the name of the process's user. `$USER` is not used, since anything can set it."""
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        return str(os.geteuid())


class WouldSend(Exception):
    """Stops `--show-context` at its first call to the model, so that it shows exactly what would have been sent."""

    def __init__(self, body: dict[str, Any]) -> None:
        self.body = body


@dataclass
class Situation:
    """Where a request is made. Nearly every function of the assistant takes one."""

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
        """Whether the model is an agent's CLI. That takes seconds to start, so it is asked only when nothing else can
        answer.
        """
        return bool(self.settings["model.agent"]) and not self.settings["model.base_url"].strip()

    @property
    def model_writes_commands(self) -> bool:
        return self.has_model and not self.settings["model.explain_only"]

    def caller(self) -> undo.Caller:
        """Return who runs the command, for undo. With no guarded shell around it, that is this process."""
        return undo.Caller.of_shell(self.session or str(os.getpid()), self.cwd)

    def check(self, command: str) -> Verdict:
        """Return the gate's verdict on the command, as this shell would run it."""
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
        """Return a verdict on the command's text alone, ignoring the shell's definitions and the disk."""
        return gate.check(Request(command, cwd=self.cwd, shell=self.shell, static=True, source="ask"))

    def spelled(self, path: str) -> str:
        """Return a path as it would be typed here: relative if it is inside the folder, and never like an option."""
        inside = short_path(path, self.cwd)
        return "./" + inside if inside.startswith("-") else inside
