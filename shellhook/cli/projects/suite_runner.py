"""Runs a project's test command as a typed line would be run: checked, confirmed if need be, and under a checkpoint."""

import os
import select
import signal
import subprocess
import sys
import termios
from contextlib import suppress

import click

from shellhook import gate, undo
from shellhook.cli.common import complain, say
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.kinds import Outcome
from shellhook.core.model import Request
from shellhook.core.verdict import Verdict
from shellhook.terminal import prompt, render

_KEPT_BYTES = 1 << 18
_CHUNK = 1 << 16
_POLL_SECONDS = 0.05
_MOST_READS_AFTER_EXIT = 64
_OUTPUT_FLAGS = 1  # an index into what tcgetattr gives


class Runner:
    """The commands come from the repository, and whoever runs `verify` may never have read them."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._session = os.environ.get("SHELLHOOK_SESSION", "")
        self._answers: dict[str, Outcome] = {}  # by the text that the person was shown

    def vet(self, command: str) -> None:
        """Raise UserError unless the command may run. Call it before anything has changed."""
        self._decide(command)

    def run(self, command: str) -> tuple[int, str]:
        """Return the exit status, and the end of the output. The check is repeated, since files may have changed."""
        verdict, outcome = self._decide(command)
        if verdict.action == "warn":
            click.echo(render.one_line(verdict, render.use_colour(sys.stderr)), err=True)
        caller = undo.Caller.of_shell(f"{os.getpid()}-tests", self._root)  # `verify` has an entry of its own open
        running = gate.begin(verdict, outcome, caller)
        status = 128 + signal.SIGINT
        try:
            for notice in running.take_notices():
                complain(notice)
            say(f"$ {command}")
            status, output = _run_and_keep_output(command, self._root)
        finally:
            for notice in running.end(status if status >= 0 else 128 - status):
                complain(notice)
        return status, output

    def _decide(self, command: str) -> tuple[Verdict, Outcome]:
        verdict = gate.check(Request(command, cwd=self._root, source="verify", session=self._session))
        if verdict.action in ("allow", "warn"):
            return verdict, "allowed"
        shown = render.block(verdict, render.use_colour(sys.stderr))
        if shown not in self._answers:
            click.echo(shown, err=True)
            self._answers[shown] = prompt.confirm(verdict)
        outcome = self._answers[shown]
        if outcome not in prompt.RUNS:
            for notice in gate.not_run(verdict, outcome):
                complain(notice)
            reason = verdict.findings[0].message
            raise UserError(tr("`{command}` was not run: it {reason}", command=command, reason=reason))
        return verdict, outcome


def _run_and_keep_output(command: str, folder: str) -> tuple[int, str]:
    output = _channel(1)
    errors = output if os.path.sameopenfile(1, 2) else _channel(2)
    destinations = {output[0]: 1, errors[0]: 2}  # in this order, so that a burst of output does not bury an error
    kept = bytearray()
    sys.stdout.flush()
    with subprocess.Popen(command, shell=True, cwd=folder, stdout=output[1], stderr=errors[1]) as process:
        for writing_end in {output[1], errors[1]}:
            os.close(writing_end)
        try:
            while destinations and process.poll() is None:
                _pass_on(destinations, kept, _POLL_SECONDS)
            for _ in range(_MOST_READS_AFTER_EXIT):
                if not _pass_on(destinations, kept, 0):
                    break
        finally:
            # What is left running, such as a server or a test that cleans up after Ctrl-C, must still be able to print.
            for source, destination in destinations.items():
                subprocess.Popen(["cat"], stdin=source, stdout=destination, stderr=subprocess.DEVNULL)
                os.close(source)
    if len(kept) == _KEPT_BYTES:  # half a secret would not be known for one
        del kept[: kept.find(b"\n") + 1]
    return process.returncode, kept.decode(errors="replace")


def _channel(destination: int) -> tuple[int, int]:
    """Return the ends to read and to write. For a terminal it is a pty, so that tests keep their colours and width."""
    if not os.isatty(destination):
        return os.pipe()
    reading_end, writing_end = os.openpty()
    modes = termios.tcgetattr(destination)
    modes[_OUTPUT_FLAGS] &= ~termios.OPOST  # the real terminal translates the line ends
    termios.tcsetattr(writing_end, termios.TCSANOW, modes)
    termios.tcsetwinsize(writing_end, termios.tcgetwinsize(destination))
    return reading_end, writing_end


def _pass_on(destinations: dict[int, int], kept: bytearray, seconds: float) -> bool:
    """Copy what is ready, and drop the channels that have ended. Returns whether any was ready."""
    ready = select.select(list(destinations), [], [], seconds)[0]
    for source in ready:
        data = b""
        with suppress(OSError):  # how a pty says that it was closed
            data = os.read(source, _CHUNK)
        if not data:
            del destinations[source]
            os.close(source)
        kept += data
        del kept[:-_KEPT_BYTES]
        while data:
            select.select([], [destinations[source]], [])
            with suppress(BlockingIOError):
                data = data[os.write(destinations[source], data) :]
    return bool(ready)
