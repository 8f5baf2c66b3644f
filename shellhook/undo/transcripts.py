"""When a tool call ended, for a host that has no after-tool event but notes each result in its transcript."""

from __future__ import annotations

import os

from shellhook.core import jsonlite

RUNNING = -1
_TAIL_BYTES = 1 << 20


def end_of_call(transcript: str, call: str, start: int) -> int:
    """In nanoseconds, as `start` is; RUNNING if only its start is noted; 0 if the transcript does not say."""
    try:
        with open(os.open(transcript, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
            lines = file.read(_TAIL_BYTES).splitlines()
        for line in reversed(lines):
            if b'"function_call' in line and call.encode() in line:
                record = jsonlite.loads(line.decode())
                if (record["type"], record["callId"]) == ("function_call", call):
                    return RUNNING
                if (record["type"], record["callId"]) == ("function_call_result", call):
                    end = (int(record["timestamp"]) + 1) * 1_000_000
                    return end if end > start else 0
    except (OSError, ValueError, LookupError, TypeError):
        pass
    return 0
