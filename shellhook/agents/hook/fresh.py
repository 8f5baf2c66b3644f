"""Answers one hook event in a fresh process, which then stays behind as the host's checker."""

import os
import sys
import threading
from typing import NoReturn

from shellhook.agents.hook import answers, payload
from shellhook.agents.hook.follow_ups import FollowUp
from shellhook.checker.fifos import HOST_PREFIX
from shellhook.core import limits

_LEAST_SECONDS = 4
_MOST_DESCRIPTORS = 1024
_WATCHER_STACK_BYTES = 1 << 18


def main(host_name: str) -> NoReturn:
    status = answers.DENY
    try:
        waited = os.environ.pop("SHELLHOOK_WAITED", "")  # for a checker that did not answer
        seconds = max(_LEAST_SECONDS, answers.DEADLINE_SECONDS - int(waited)) if waited.isdecimal() else None
        # A thread, because a signal does not reach a process that is waiting for a hung mount.
        threading.stack_size(_WATCHER_STACK_BYTES)
        deadline = threading.Timer(seconds or answers.DEADLINE_SECONDS, _deny_as_too_late)
        deadline.start()
        threading.stack_size(0)
        follow_ups: list[FollowUp] = []
        status, output, reason = answers.streams(host_name, sys.stdin.buffer.read(limits.PAYLOAD_BYTES + 1), follow_ups)
        _send(2, reason)
        _send(1, output)
        deadline.cancel()
        deadline.join()
        if follow_ups or "SHELLHOOK_CHECKER" in os.environ:
            _start_checker(follow_ups, replace=waited not in ("", "0"))
    except BaseException as error:
        status = answers.DENY
        _send(2, f"shellhook denied this call, because its hook failed: {error!a}\n")
    finally:
        os._exit(status)  # also spares the interpreter's slow shutdown


def _start_checker(follow_ups: list[FollowUp], replace: bool) -> None:
    """The launchers of earlier releases name no checker. Their hosts get one too, for the follow-ups."""
    host = payload.host_process()
    try:
        if os.fork():
            return
    except OSError:
        return
    try:
        os.setsid()
        os.chdir("/")
        for descriptor in range(3):  # the host waits for these to close
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        os.closerange(3, _MOST_DESCRIPTORS)
        from shellhook.agents.hook import warm  # the answer does not wait for this  # noqa: PLC0415

        place = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("TMPDIR") or "/tmp"
        warm.serve(os.environ.get("SHELLHOOK_CHECKER") or f"{place}/{HOST_PREFIX}{host}", host, replace, follow_ups)
    finally:
        os._exit(0)


def _deny_as_too_late() -> None:
    try:
        _send(2, answers.TOO_LATE)
    finally:
        os._exit(answers.DENY)


def _send(descriptor: int, output: str) -> None:
    if output:
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(output.encode(errors="backslashreplace"))
