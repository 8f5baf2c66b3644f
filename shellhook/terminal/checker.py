"""Runs the warm process that one shell talks to. It exits when its shell does, or when shellhook is upgraded.

launch.py _checker start|replace PROTOCOL NAME PLACE…    prints nothing, or why it could not start
launch.py _checker ask KIND                              shows its input on the terminal, and prints the answer
launch.py _checker where                                 prints this Python and the launcher
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable

from shellhook.checker import channel, fifos
from shellhook.checker.channel import PROTOCOL, Abandoned, Channel, Message
from shellhook.core import folders, installation
from shellhook.core.text import printable
from shellhook.system import processes
from shellhook.terminal import keyboard
from shellhook.terminal.watchdog import TICK_SECONDS, Watchdog

_LOAD_IDLE_SECONDS = 10
_MOST_DESCRIPTORS = 1024
_WARM_UP_LINE = "cd . && ls -l | grep x >/dev/null"


def main(arguments: list[str]) -> None:
    if len(arguments) == 2 and arguments[0] == "ask":
        _put_question(arguments[1])
    elif arguments == ["where"]:
        print(sys.executable, installation.LAUNCHER, sep="\n")
    elif len(arguments) < 4 or arguments[1] != PROTOCOL:
        sys.exit("this shell was started with another version of shellhook; open a new one")
    elif os.fork() == 0:
        _detach_and_serve(arguments[2], arguments[3:], replace=arguments[0] == "replace")


def _put_question(kind: str) -> None:
    text = sys.stdin.buffer.read()
    terminal = sys.stderr.fileno()  # the shell opens it for reading too
    print(keyboard.ask(terminal, terminal, text, kind))


def _detach_and_serve(name: str, places: list[str], replace: bool) -> None:
    """Become the checker. A shell that waits for the start reads our output, and goes on once that is closed."""
    os.setsid()
    folders.serve_a_shell()
    os.chdir("/")
    os.closerange(3, _MOST_DESCRIPTORS)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit())
    try:
        claimed = fifos.claim(name, places, replace)
    except OSError as error:
        sys.exit(printable(str(error)))
    if claimed:
        try:
            _release_the_terminal()
            _Checker(claimed).watch(shell_pid=int(name.split("-")[2]))
        finally:
            claimed.remove()
            os._exit(0)  # a thread may be stuck


def _release_the_terminal() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nowhere, descriptor)


class _Checker:
    """Hands each message to `conversation.Server`, and tells the shell of any failure."""

    def __init__(self, claimed: fifos.Fifos) -> None:
        self._fifos = claimed
        self._watchdog = Watchdog()
        self._channel = Channel(claimed.requests, claimed.replies, self._watchdog.leave_if_replaced)
        self._code_stamp = channel.code_stamp()
        self._handle: Callable[[Message], None] = self._report_failure
        self._message = Message("0")
        self._failure = "the installation's folder does not answer"

    def watch(self, shell_pid: int) -> None:
        """Start a serving thread, and replace it whenever it gets stuck, for as long as the shell lives."""
        first_step: Callable[[], None] | None = self._load
        while processes.is_running(shell_pid) and self._fifos.are_in_place():
            if first_step:
                threading.Thread(target=self._serve, args=(first_step,), daemon=True).start()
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
        if self._message.kind in ("enter", "fill") and channel.code_stamp() != self._code_stamp:
            self._fifos.remove()
            self._channel.send(self._message, ("gone", ""))
            os._exit(0)
        self._handle(self._message)

    def _report_failure(self, message: Message) -> None:
        self._channel.send(message, ("failed", self._failure))

    def _load(self) -> None:
        """Load the gate ahead of the first line. Heartbeats keep a shell that has already sent one waiting."""

        def load() -> None:
            # Imported here, under the watchdog, so that a broken or hanging installation is reported to the shell.
            from shellhook import gate  # noqa: PLC0415
            from shellhook.core.model import Request  # noqa: PLC0415
            from shellhook.terminal.conversation import Server  # noqa: PLC0415

            self._handle = Server(self._channel, self._watchdog).handle
            gate.check(Request(_WARM_UP_LINE, cwd="/", static=True))

        def heartbeat() -> bool:
            self._channel.keep_waiting(self._message)
            return False

        self._watchdog.run(load, heartbeat, lambda: None, _LOAD_IDLE_SECONDS)
