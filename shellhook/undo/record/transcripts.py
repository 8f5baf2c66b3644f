"""When a tool call really ran. Hooks come before a host's own question, and none comes after a no or an interrupt."""

from __future__ import annotations

import json
import os

from shellhook.agents import hosts

_TAIL_BYTES = 1 << 20


def course_of(host: hosts.Host, transcript: str, call: str, since: int = 0) -> hosts.CallTiming:
    """A call that ended before `since` is an earlier one with the same id."""
    course = hosts.CallTiming(call)
    try:
        with open(os.open(transcript, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            start = file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
            lines = file.read(_TAIL_BYTES).splitlines()[bool(start) :]
        words = [word.encode() for word in (call, host.turn_end_word) if word]
        for line in (line for line in lines if call and any(word in line for word in words)):
            host.read_record(json.loads(line), course)
            if course.ended and course.ended > since:
                break
            if course.ended:
                course = hosts.CallTiming(call)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        pass
    return course
