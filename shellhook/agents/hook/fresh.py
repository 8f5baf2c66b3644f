"""Answers one hook event in a fresh process, and leaves a copy of that process behind as the host's warm checker.

The launcher, `config/plugin/hooks/shellhook.sh`, sets these variables:

    SHELLHOOK_CHECKER   the folder in which it will look for the checker
    SHELLHOOK_WAITED    how many seconds it has already waited for a checker that did not answer
"""

import os
import sys
import threading
from typing import NoReturn

from shellhook.agents.hook import answers, payload, warm
from shellhook.core import limits

_STDOUT = 1
_STDERR = 2
_SHORTEST_DEADLINE_SECONDS = 4
_MOST_DESCRIPTORS = 1024
_TIMER_STACK_BYTES = 1 << 18


def main(host_name: str) -> NoReturn:
    """Read an event from standard input, answer it, and exit with 0 or 2, whatever happens."""
    status = answers.DENY
    try:
        waited = os.environ.pop("SHELLHOOK_WAITED", "")
        waited_seconds = int(waited) if waited.isdecimal() else 0
        timer = _start_deadline_timer(waited_seconds)
        later: list[answers.LaterWork] = []
        output = answers.output_for(host_name, sys.stdin.buffer.read(limits.PAYLOAD_BYTES + 1), later)
        _write(_STDERR, output.stderr)
        _write(_STDOUT, output.stdout)
        status = output.status
        timer.cancel()
        timer.join()
        if later or "SHELLHOOK_CHECKER" in os.environ:
            _start_checker(later, replace=waited_seconds > 0)
    except BaseException as error:
        status = answers.DENY
        _write(_STDERR, f"shellhook denied this call, because its hook failed: {error!a}\n")
    finally:
        os._exit(status)  # this also skips the interpreter's slow shutdown


def _start_deadline_timer(waited_seconds: int) -> threading.Timer:
    """Deny the call when its time is up. This takes a thread, since no signal reaches a process on a hung mount."""
    seconds = answers.DEADLINE_SECONDS
    if waited_seconds:
        seconds = max(_SHORTEST_DEADLINE_SECONDS, seconds - waited_seconds)
    timer = threading.Timer(seconds, _deny_as_too_late)
    threading.stack_size(_TIMER_STACK_BYTES)
    timer.start()
    threading.stack_size(0)
    return timer


def _deny_as_too_late() -> None:
    try:
        _write(_STDERR, answers.TOO_LATE)
    finally:
        os._exit(answers.DENY)


def _start_checker(later: list[answers.LaterWork], replace: bool) -> None:
    """Fork a detached process that becomes the host's checker. With `replace`, it first ends the one that is there."""
    host = payload.host_process()
    try:
        if os.fork():
            return
    except OSError:
        return
    try:
        os.setsid()
        os.chdir("/")
        for descriptor in range(3):  # the host waits for its pipes to close
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        os.closerange(3, _MOST_DESCRIPTORS)
        warm.serve(host, later, replace)
    finally:
        os._exit(0)


def _write(descriptor: int, text: str) -> None:
    if text:
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(text.encode(errors="backslashreplace"))
