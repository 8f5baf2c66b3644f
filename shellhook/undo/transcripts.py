"""When a tool call ended, from the host's transcript: WorkBuddy has no after-tool event, and no host sends one for a
call that the person refused or interrupted."""

from __future__ import annotations

import os

from shellhook.core import hosts, jsonlite

_TAIL_BYTES = 1 << 20


def end_of_call(host: hosts.Host, transcript: str, call: str, start: int) -> int:
    """In nanoseconds, as `start` is; `hosts.RUNNING` if it has not ended; 0 if the transcript does not say."""
    try:
        with open(os.open(transcript, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
            lines = file.read(_TAIL_BYTES).splitlines()
        for line in reversed(lines):
            if call.encode() in line and (noted := host.end_in(jsonlite.loads(line.decode()), call)):
                end = (noted + 1) * 1_000_000
                return noted if noted == hosts.RUNNING else end if end > start else 0
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        pass
    return 0
