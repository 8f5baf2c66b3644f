"""Tests a real shell: types a harmless command that the gate must refuse, and watches whether it runs."""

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
from pathlib import Path
from typing import NamedTuple

from shellhook.core.text import quoted, without_escapes
from shellhook.terminal.setup import temporary_shell
from shellhook.terminal.setup.shells import Shell

PROGRAM = "shellhook-canary"
# `shell/session.sh` exports this as `KIND NAME` when something keeps the shell from checking lines.
OBSTACLE_VARIABLE = "_shellhook_obstacle"

_RULE_ID = "shellhook.canary"  # the refusal names it
_TIMEOUT_SECONDS = 20.0
_EXIT_STATUS = 42  # with which the shell shows that it still runs ordinary lines
_KEPT_OUTPUT_BYTES = 1 << 16
_CTRL_C = "\x03"
# With these set, an rc file does not start or join a terminal multiplexer.
_MULTIPLEXER_VARIABLES = ("TMUX", "STY", "ZELLIJ")


class CanaryOutcome(enum.Enum):
    STOPPED = enum.auto()  # the gate refused the canary, and the shell ran the next line
    RAN = enum.auto()
    NO_PROMPT = enum.auto()  # the rc file never came to its end
    NO_ANSWER = enum.auto()  # the canary neither ran nor was refused, or the shell hung afterwards


class CanaryResult(NamedTuple):
    outcome: CanaryOutcome
    notices: list[str]  # what shellhook said in that shell, apart from the refusal
    obstacle: str  # the shell's `OBSTACLE_VARIABLE`, if the canary ran


def send(shell: Shell, timeout: float = _TIMEOUT_SECONDS, extra_lines: str = "") -> CanaryResult:
    """Start the shell with its rc file and `extra_lines`, and type the canary. `timeout` applies to each step."""
    with tempfile.TemporaryDirectory(prefix="shellhook-doctor-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        ready_mark = folder / "ready"
        ran_mark = folder / "ran"
        stand_in = f'printf %s "${{{OBSTACLE_VARIABLE}-}}" >{quoted(str(ran_mark))}'
        extra_lines += temporary_shell.provide_program(folder, PROGRAM, stand_in)
        extra_lines += f"HISTFILE={quoted(name)}/history\n: >{quoted(str(ready_mark))}\n"
        command, environment = temporary_shell.prepare(shell, folder, extra_lines)
        environment.update(dict.fromkeys(_MULTIPLEXER_VARIABLES, f"{name}/none"), TERM="xterm")
        environment["SHELLHOOK_SHELL_LIVE_WARNINGS"] = "false"  # so that the rule's id can only come from Enter
        with contextlib.closing(_PseudoTerminal(command, environment)) as terminal:
            outcome = _type_canary(terminal, ready_mark, ran_mark, timeout)
        obstacle = ran_mark.read_text(errors="replace") if outcome is CanaryOutcome.RAN else ""
    return CanaryResult(outcome, _notices(terminal.output), obstacle)


class _PseudoTerminal:
    """A shell on a pseudo-terminal, with the end of its output."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        self.output = b""
        self._master, self._slave = os.openpty()
        termios.tcsetwinsize(self._slave, (50, 400))
        self.process = subprocess.Popen(
            command,
            env=environment,
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def type(self, keys: str) -> None:
        os.write(self._master, keys.encode())

    def wait_for(self, condition: Callable[[], bool], seconds: float) -> bool:
        """Read output until the condition holds, the shell ends or the time is up. Return whether it holds."""
        deadline = time.monotonic() + seconds
        while not condition() and not self.has_ended() and time.monotonic() < deadline:
            if select.select([self._master], [], [], 0.01)[0]:
                with contextlib.suppress(OSError):
                    self.output = (self.output + os.read(self._master, 4096))[-_KEPT_OUTPUT_BYTES:]
        return condition()

    def has_ended(self) -> bool:
        return self.process.poll() is not None

    def is_editing(self) -> bool:
        """Return whether the shell's line editor has taken the terminal."""
        local_modes = termios.tcgetattr(self._master)[3]
        return not local_modes & termios.ICANON

    def close(self) -> None:
        os.close(self._slave)
        os.close(self._master)  # this hangs up on the shell and its jobs
        try:
            self.process.wait(1)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


def _type_canary(terminal: _PseudoTerminal, ready_mark: Path, ran_mark: Path, timeout: float) -> CanaryOutcome:
    # Nothing is typed before the rc file has ended, since the keys could answer a question that it asks.
    if not terminal.wait_for(ready_mark.exists, timeout):
        return CanaryOutcome.NO_PROMPT
    terminal.wait_for(terminal.is_editing, 2)
    terminal.type(f" {PROGRAM}\r")  # history tools skip a line that starts with a space
    has_answered = terminal.wait_for(lambda: ran_mark.exists() or _RULE_ID.encode() in terminal.output, timeout)
    was_refused = has_answered and not terminal.wait_for(ran_mark.exists, 0.2)
    still_works = was_refused and _exits_when_told(terminal, timeout)
    if ran_mark.exists():
        return CanaryOutcome.RAN
    return CanaryOutcome.STOPPED if still_works else CanaryOutcome.NO_ANSWER


def _exits_when_told(terminal: _PseudoTerminal, timeout: float) -> bool:
    """Return whether the shell still runs a harmless line. The gate drops keys while it asks, so this retries."""
    deadline = time.monotonic() + timeout
    while not terminal.has_ended() and time.monotonic() < deadline:
        terminal.type(_CTRL_C)
        terminal.wait_for(terminal.has_ended, 0.1)
        terminal.type(f" exit {_EXIT_STATUS}\r")
        terminal.wait_for(terminal.has_ended, 0.5)
    return terminal.process.poll() == _EXIT_STATUS


def _notices(output: bytes) -> list[str]:
    lines = without_escapes(output.decode(errors="replace")).splitlines()
    notices = [line.partition("shellhook: ")[2].strip() for line in lines if _RULE_ID not in line]
    return list(dict.fromkeys(filter(None, notices)))
