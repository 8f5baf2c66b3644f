"""The warm process that one shell talks to. It leaves when its shell does, or when shellhook is upgraded.

launch.py _checker start|replace PROTOCOL NAME PLACE…    prints nothing, or why it could not start
launch.py _checker ask KIND                              shows its input on the terminal, and prints the answer
launch.py _checker where                                 prints this Python and the launcher
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _thread
import os
import sys
import time
from collections.abc import Callable

from shellhook.checker import channel, fifos
from shellhook.checker.channel import PROTOCOL, Abandoned, Channel, Message
from shellhook.core import folders, installation
from shellhook.core.text import printable
from shellhook.terminal.watchdog import TICK_SECONDS, Watchdog

_LOAD_IDLE_SECONDS = 10
_MOST_DESCRIPTORS = 1024
_WARM_UP_LINE = "cd . && ls -l | grep x >/dev/null"


def main(arguments: list[str]) -> None:
    if len(arguments) == 2 and arguments[0] == "ask":
        _ask(arguments[1])
    elif arguments == ["where"]:
        print(sys.executable, installation.LAUNCHER, sep="\n")
    elif len(arguments) < 4 or arguments[1] != PROTOCOL:
        sys.exit("this shell was started with another version of shellhook; open a new one")
    elif os.fork() == 0:
        _detach_and_serve(arguments[2], arguments[3:], replace=arguments[0] == "replace")


def _ask(kind: str) -> None:
    from shellhook.terminal import keyboard  # noqa: PLC0415

    text = sys.stdin.buffer.read()
    terminal = sys.stderr.fileno()  # the shell opens it for reading too
    print(keyboard.ask(terminal, terminal, text, kind))


def _detach_and_serve(name: str, places: list[str], replace: bool) -> None:
    """The shell that waits for the start reads our output, and goes on when it closes."""
    os.setsid()
    folders.serve_a_shell()
    os.chdir("/")
    os.closerange(3, _MOST_DESCRIPTORS)
    _signal.pthread_sigmask(_signal.SIG_SETMASK, [])
    for number in (_signal.SIGTERM, _signal.SIGHUP, _signal.SIGINT):
        _signal.signal(number, lambda *_: sys.exit())
    try:
        claimed = fifos.claim(name, places, replace)
    except OSError as error:
        sys.exit(printable(str(error)))
    if claimed:
        try:
            _let_go_of_the_terminal()
            _Checker(claimed).watch(shell_pid=int(name.split("-")[2]))
        finally:
            claimed.remove()
            os._exit(0)  # a thread may be stuck


def _let_go_of_the_terminal() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nowhere, descriptor)


class _Checker:
    def __init__(self, claimed: fifos.Fifos) -> None:
        self._fifos = claimed
        self._watchdog = Watchdog()
        self._channel = Channel(claimed.requests, claimed.replies, self._watchdog.leave_if_replaced)
        self._version = channel.code_stamp()
        self._handle: Callable[[Message], None] = self._report_failure
        self._message = Message("0")
        self._failure = "the installation's folder does not answer"

    def watch(self, shell_pid: int) -> None:
        """The main thread's part."""
        from shellhook.system import processes  # the shell's start does not wait for this  # noqa: PLC0415

        first_step: Callable[[], None] | None = self._load
        while processes.is_running(shell_pid) and self._fifos.are_in_place():
            if first_step:
                _thread.start_new_thread(self._serve, (first_step,))
            time.sleep(TICK_SECONDS)
            first_step = self._watchdog.tick()

    def _serve(self, first_step: Callable[[], None]) -> None:
        self._watchdog.take_over()
        self._attempt(first_step)
        while True:
            self._message = self._channel.receive()
            self._attempt(self._reply)

    def _attempt(self, step: Callable[[], None]) -> None:
        try:
            step()
        except Abandoned:
            pass
        except Exception as error:
            self._failure = printable(f"{type(error).__name__}: {error}")
            self._attempt(lambda: self._report_failure(self._message))

    def _reply(self) -> None:
        if self._message.kind == "is":
            return  # a late answer to a query
        if self._message.kind == "enter" and channel.code_stamp() != self._version:
            self._fifos.remove()
            self._channel.send(self._message, ("gone", ""))
            os._exit(0)
        self._handle(self._message)

    def _report_failure(self, message: Message) -> None:
        self._channel.send(message, ("failed", self._failure))

    def _load(self) -> None:
        """Import and compile ahead of the first line, while a shell that is already there keeps waiting."""

        def load() -> None:
            from shellhook import gate  # noqa: PLC0415
            from shellhook.core.model import Request  # noqa: PLC0415
            from shellhook.terminal.conversation import Server  # noqa: PLC0415

            self._handle = Server(self._channel, self._watchdog).handle
            gate.check(Request(_WARM_UP_LINE, cwd="/", static=True))

        def heartbeat() -> bool:
            self._channel.keep_waiting(self._message)
            return False

        self._watchdog.run(load, heartbeat, lambda: None, _LOAD_IDLE_SECONDS)
