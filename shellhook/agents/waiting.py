"""While a host's question stands, the person may go on saving files that a yes would delete. No hook follows a yes."""

from __future__ import annotations

import os
import time

from shellhook import settings, undo
from shellhook.undo import lines, transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.agents.payload import Payload

_LONGEST_SECONDS = 3600
_SHORTEST_PAUSE_SECONDS = 0.25
_PAUSE_FOR_A_SECOND_OF_WORK = 20


def keep_up_meanwhile(call: Payload) -> None:
    """Leaves a process behind that keeps the checkpoint up to date until the call has begun or ended."""
    try:
        if not os.path.isfile(call.transcript) or os.fork():
            return
    except OSError:
        return
    try:
        os.setsid()
        os.chdir("/")
        for descriptor in range(3):  # the host waits for these to close
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        _keep_up(call)
    finally:
        os._exit(0)


def _keep_up(call: Payload) -> None:
    caller, loaded = call.caller(), settings.load(call.cwd)
    own = {name for name in undo.open_names() if f".{undo.key(caller.author)}." in name}
    end, pause = time.monotonic() + _LONGEST_SECONDS, _SHORTEST_PAUSE_SECONDS
    while time.monotonic() < end:
        time.sleep(pause)
        started, course = time.monotonic(), transcripts.course_of(call.host, call.transcript, call.call_id)
        if course.began or course.ended or own.isdisjoint(undo.open_names()):
            return
        lines.look_ahead(caller, loaded, lambda: False)
        pause = max(_SHORTEST_PAUSE_SECONDS, (time.monotonic() - started) * _PAUSE_FOR_A_SECOND_OF_WORK)
