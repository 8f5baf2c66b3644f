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
from shellhook.cli.projects.common import print_spec_changes
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Request
from shellhook.core.verdict import Verdict
from shellhook.core.vocabulary import Outcome
from shellhook.lifecycle.merge.baseline import SpecChanges
from shellhook.lifecycle.verify.results import CommandRun
from shellhook.terminal import prompt, render

_KEPT_BYTES = 1 << 18
_CHUNK = 1 << 16
_POLL_SECONDS = 0.05
_MOST_READS_AFTER_EXIT = 64
_KILLED_BY = 128  # plus a signal's number, as a shell reports it
_STDOUT = 1
_STDERR = 2
_OUTPUT_FLAGS = 1  # an index into what tcgetattr gives


class SuiteRunner:
    """The front end of `verify` and `smoke`.

    The commands go through the gate because they come from the repository, and the person may never have read them.
    """

    def __init__(self, root: str) -> None:
        self._root = root
        self._session = os.environ.get("SHELLHOOK_SESSION", "")
        self._answers: dict[str, Outcome] = {}  # by the text that the person was shown

    def notify(self, message: str) -> None:
        complain(message)

    def show_spec_changes(self, changes: SpecChanges) -> None:
        print_spec_changes(changes)

    def check_command(self, command: str) -> None:
        self._decide(command)

    def run_command(self, command: str) -> CommandRun:
        """Run the command. It is checked again first, since files may have changed."""
        verdict, outcome = self._decide(command)
        if verdict.action == "warn":
            click.echo(render.one_line(verdict, render.use_colour(sys.stderr)), err=True)
        caller = undo.Caller.of_shell(f"{os.getpid()}-tests", self._root)  # `verify` has an entry of its own open
        running = gate.begin(verdict, outcome, caller)
        status = _KILLED_BY + signal.SIGINT  # this stands if the person interrupts the run
        try:
            for notice in running.take_notices():
                complain(notice)
            say(f"$ {command}")
            status, output = _run_and_keep_output(command, self._root)
        finally:
            for notice in running.end(status if status >= 0 else _KILLED_BY - status):
                complain(notice)
        return CommandRun(command, status, output)

    def _decide(self, command: str) -> tuple[Verdict, Outcome]:
        """Ask the gate, and the person if need be, but only once. Raise UserError if the command may not run."""
        verdict = gate.check(Request(command, cwd=self._root, source="verify", session=self._session))
        if verdict.action in ("allow", "warn"):
            return verdict, "allowed"
        shown = render.block(verdict, render.use_colour(sys.stderr))
        if shown not in self._answers:
            click.echo(shown, err=True)
            self._answers[shown] = prompt.confirm(verdict)
        outcome = self._answers[shown]
        if outcome not in prompt.OUTCOMES_THAT_RUN:
            for notice in gate.not_run(verdict, outcome):
                complain(notice)
            reason = verdict.findings[0].message
            raise UserError(tr("`{command}` was not run: it {reason}", command=command, reason=reason))
        return verdict, outcome


def _run_and_keep_output(command: str, folder: str) -> tuple[int, str]:
    """Run a command and pass its output on as it comes. Return its exit status, and the end of that output."""
    read_output, write_output = _open_channel(_STDOUT)
    if os.path.sameopenfile(_STDOUT, _STDERR):
        read_errors, write_errors = read_output, write_output
    else:
        read_errors, write_errors = _open_channel(_STDERR)
    # Errors are read last, so that a burst of output does not push them out of what is kept.
    destinations = {read_output: _STDOUT, read_errors: _STDERR}
    kept = bytearray()
    sys.stdout.flush()
    with subprocess.Popen(command, shell=True, cwd=folder, stdout=write_output, stderr=write_errors) as process:
        for writing_end in {write_output, write_errors}:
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
    if len(kept) == _KEPT_BYTES:  # drop the line that was cut, since half a secret would not be masked
        del kept[: kept.find(b"\n") + 1]
    return process.returncode, kept.decode(errors="replace")


def _open_channel(destination: int) -> tuple[int, int]:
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
    """Copy what is ready to its destination and to `kept`, and drop ended channels. Return whether any was ready."""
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
