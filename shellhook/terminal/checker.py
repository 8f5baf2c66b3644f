"""The warm process that one shell talks to. It leaves when its shell does, or when shellhook is upgraded.

launch.py _checker start|replace PROTOCOL NAME PLACE…    prints nothing, or why it could not start
launch.py _checker ask KIND                              shows its input on the terminal, and prints the answer
launch.py _checker where                                 prints this Python and the launcher
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import os
import sys

from shellhook.core import cache, installation
from shellhook.core.text import printable
from shellhook.terminal import fifos
from shellhook.terminal.channel import PROTOCOL, Abandoned, Channel, Message
from shellhook.terminal.watchdog import Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_IDLE_SECONDS = 1.0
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
    from shellhook.terminal import keyboard

    text = sys.stdin.buffer.read()
    terminal = sys.stderr.fileno()  # the shell opens it for reading too
    print(keyboard.ask(terminal, terminal, text, kind))


def _detach_and_serve(name: str, places: list[str], replace: bool) -> None:
    """The shell that waits for the start reads our output, and goes on when it closes."""
    os.setsid()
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
            _serve(claimed, shell_pid=int(name.split("-")[2]))
        finally:
            claimed.remove()
            os._exit(0)  # a thread may be stuck


def _let_go_of_the_terminal() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nowhere, descriptor)


def _serve(claimed: fifos.Fifos, shell_pid: int) -> None:
    channel = Channel(claimed.requests, claimed.replies)
    code = _code_folders()
    version = cache.stamp(code)
    handle = _load(channel)
    while True:
        message = channel.receive(_IDLE_SECONDS)
        if message is None:
            if not (_is_alive(shell_pid) and claimed.are_in_place()):
                return
        elif message.kind != "answer" and cache.stamp(code) != version:
            claimed.remove()
            channel.send(message, ("gone", ""))
            return
        elif message.kind != "is":  # or a late answer to a query
            _reply(channel, message, handle)


def _reply(channel: Channel, message: Message, handle: Callable[[Message], None]) -> None:
    try:
        handle(message)
    except Abandoned:
        pass
    except Exception as error:
        channel.send(message, ("failed", printable(f"{type(error).__name__}: {error}")))


def _load(channel: Channel) -> Callable[[Message], None]:
    """Import and compile ahead of the first line, keeping a shell that is already there waiting."""
    handlers: list[Callable[[Message], None]] = []

    def load() -> None:
        from shellhook import gate
        from shellhook.core.model import Request
        from shellhook.terminal.conversation import Server

        handlers.append(Server(channel).handle)
        gate.check(Request(_WARM_UP_LINE, cwd="/", static=True))

    def heartbeat() -> bool:
        channel.send(Message("0"), ("wait", ""))
        return False

    reason = "the installation's folder does not answer"
    try:
        Task(load).finishes(heartbeat)
    except Exception as error:
        reason = printable(f"{type(error).__name__}: {error}")
    return lambda message: handlers[0](message) if handlers else channel.send(message, ("failed", reason))


def _code_folders() -> list[str]:
    """pip and git replace files, which changes their folders."""
    package = installation.PACKAGE
    used = ("", "/core", "/syntax", "/effects", "/effects/programs", "/policy", "/evidence", "/undo", "/terminal")
    return [package + "/__init__.py", *(package + folder for folder in used)]


def _is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True
