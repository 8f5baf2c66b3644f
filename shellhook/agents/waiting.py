"""While a host's question stands, the person may go on saving files that a yes would replace. No hook follows a yes."""

from __future__ import annotations

import os
import time

from shellhook import settings, undo
from shellhook.core import processes
from shellhook.undo import lines, transcripts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.agents.payload import Payload

_SHELLS = ("sh", "dash", "bash", "zsh")  # through which a host starts its hooks
_LONGEST_SECONDS = 3600
_SHORTEST_PAUSE_SECONDS = 0.25
_PAUSE_FOR_A_SECOND_OF_WORK = 20


def keep_up_meanwhile(call: Payload) -> None:
    """Leaves a process behind that keeps the checkpoint up to date until the call has begun or ended."""
    host = next((pid for pid, name in processes.above().items() if name not in _SHELLS), 0)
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
        _keep_up(call, host)
    finally:
        os._exit(0)


def _keep_up(call: Payload, host: int) -> None:
    caller, loaded = call.caller(), settings.load(call.cwd)
    own = undo.open_names_of(caller.author)
    end = time.monotonic() + _LONGEST_SECONDS
    time.sleep(_SHORTEST_PAUSE_SECONDS)
    while (started := time.monotonic()) < end and not own.isdisjoint(undo.open_names()):
        course = transcripts.course_of(call.host, call.transcript, call.call_id)
        if course.began or course.ended:
            return
        if host and not processes.is_running(host):
            lines.end_own(caller, loaded)
            return
        lines.look_again(caller, loaded, starts_now=False)
        time.sleep(max(_SHORTEST_PAUSE_SECONDS, (time.monotonic() - started) * _PAUSE_FOR_A_SECOND_OF_WORK))
