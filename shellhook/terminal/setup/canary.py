"""Types a harmless command that the gate must refuse into a real shell, and watches what becomes of it."""

import contextlib
import enum
import fcntl
import os
import select
import signal
import subprocess
import tempfile
import termios
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from shellhook.core.i18n import tr
from shellhook.core.text import quoted, without_escapes
from shellhook.terminal.setup import session
from shellhook.terminal.setup.shells import Shell

# MERGED from terminal.setup.obstacles: What keeps a shell from seeing lines, as the shell itself names it, a


OBSTACLE_VARIABLE = "_shellhook_obstacle"  # `KIND NAME`, exported by shell/session.sh


def explain_obstacle(obstacle: str) -> tuple[str, str] | None:
    """The trouble and its fix."""
    kind, _, name = obstacle.partition(" ")
    if kind == "ble":
        return (
            tr("NOT protected: ble.sh {version} has no hook for checking a line", version=name),
            tr("install ble.sh 0.4 or later, or take it out of your rc file"),
        )
    if kind == "enter":
        return (
            tr("NOT protected: Enter is bound to {command}, which runs lines by itself", command=name),
            tr("put this after it in your rc file: {line}", line=r"""bind '"\C-m": accept-line'"""),
        )
    if kind in ("editing", "history"):
        return (
            tr("NOT protected in full: line editing is off, so only what history keeps can be checked"),
            tr("put this at the end of your rc file: {line}", line="set -o emacs"),
        )
    if kind == "prompt":
        return (
            tr("NOT protected: something replaces PROMPT_COMMAND after shellhook has loaded"),
            tr("move shellhook's block to the end of your rc file"),
        )
    return None


# MERGED from terminal.setup.canary


PROGRAM = "shellhook-canary"
_RULE = b"shellhook.canary"
_PATIENCE_SECONDS = 20.0
_EXIT_CODE = 42
_LONGEST_OUTPUT = 1 << 16
# With these set, an rc file does not start or join a terminal multiplexer.
_MULTIPLEXERS = ("TMUX", "STY", "ZELLIJ")


class Outcome(enum.Enum):
    STOPPED = enum.auto()
    RAN = enum.auto()
    NO_PROMPT = enum.auto()
    NO_ANSWER = enum.auto()


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    notices: list[str]  # what shellhook said in that shell, but for the refusal
    obstacle: str  # what that shell named as being in its way, if the canary ran


class _Terminal:
    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        self.output = b""
        self.master, self.slave = os.openpty()
        termios.tcsetwinsize(self.slave, (50, 400))
        self.process = subprocess.Popen(
            command,
            env=environment,
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def type(self, keys: str) -> None:
        os.write(self.master, keys.encode())

    def wait_for(self, condition: Callable[[], object], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not condition() and self.process.poll() is None and time.monotonic() < deadline:
            if select.select([self.master], [], [], 0.01)[0]:
                with contextlib.suppress(OSError):
                    self.output = (self.output + os.read(self.master, 4096))[-_LONGEST_OUTPUT:]
        return bool(condition())

    def is_editing(self) -> bool:
        return not termios.tcgetattr(self.master)[3] & termios.ICANON

    def close(self) -> None:
        os.close(self.slave)
        os.close(self.master)  # hangs up on the shell and its jobs
        try:
            self.process.wait(1)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


def send(shell: Shell, patience: float = _PATIENCE_SECONDS, after_rc_file: str = "") -> Result:
    with tempfile.TemporaryDirectory(prefix="shellhook-doctor-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        ready, ran = folder / "ready", folder / "ran"
        stand_in = f'printf %s "${{{OBSTACLE_VARIABLE}-}}" >{quoted(str(ran))}'
        epilogue = after_rc_file + session.provide_program(folder, PROGRAM, stand_in)
        epilogue += f"HISTFILE={quoted(name)}/history\n: >{quoted(str(ready))}\n"
        command, environment = session.prepare(shell, folder, epilogue)
        environment.update(dict.fromkeys(_MULTIPLEXERS, f"{name}/none"), TERM="xterm")
        environment["SHELLHOOK_SHELL_LIVE_WARNINGS"] = "false"  # so that the rule's id can only come from Enter
        with contextlib.closing(_Terminal(command, environment)) as terminal:
            outcome = _converse(terminal, ready, ran, patience)
        obstacle = ran.read_text(errors="replace") if outcome is Outcome.RAN else ""
    return Result(outcome, _notices(terminal.output), obstacle)


def _converse(terminal: _Terminal, ready: Path, ran: Path, patience: float) -> Outcome:
    # Nothing is typed before the rc file has ended: the keys could answer a question of its own.
    if not terminal.wait_for(ready.exists, patience):
        return Outcome.NO_PROMPT
    terminal.wait_for(terminal.is_editing, 2)
    terminal.type(f" {PROGRAM}\r")  # history tools pass over a line that starts with a space
    answered = terminal.wait_for(lambda: ran.exists() or _RULE in terminal.output, patience)
    works = answered and not terminal.wait_for(ran.exists, 0.2) and _leaves(terminal, patience)
    return Outcome.RAN if ran.exists() else Outcome.STOPPED if works else Outcome.NO_ANSWER


def _leaves(terminal: _Terminal, patience: float) -> bool:
    """Whether the shell still runs a harmless line. The gate drops keys that come while it asks, hence the retries."""
    deadline = time.monotonic() + patience
    while terminal.process.poll() is None and time.monotonic() < deadline:
        terminal.type("\x03")
        terminal.wait_for(lambda: False, 0.1)
        terminal.type(f" exit {_EXIT_CODE}\r")
        terminal.wait_for(lambda: False, 0.5)
    return terminal.process.poll() == _EXIT_CODE


def _notices(output: bytes) -> list[str]:
    lines = without_escapes(output.decode(errors="replace")).splitlines()
    said = [line.partition("shellhook: ")[2].strip() for line in lines if _RULE.decode() not in line]
    return list(dict.fromkeys(filter(None, said)))
