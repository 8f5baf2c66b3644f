"""Which turn of which conversation a call belongs to, where the host's own ids do not say."""

from __future__ import annotations

import os

from shellhook.core import files, folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.agents.payload import Payload


def follow(call: Payload) -> None:
    """Notes what later calls will need, and gives this one its conversation and turn."""
    host = call.host
    if call.event == host.turn_event:
        _note(call, call.session, os.urandom(8).hex())
    elif call.is_of(host.delegating) and not call.subagent:
        _note(call, call.session, call.turn)
    elif host.turn_event or (call.subagent and host.delegating):
        noted = _read(_path(call, call.session)) or _read(_path(call, "")) * bool(call.subagent)
        if noted.count("\n") == 1:
            call.session, call.turn = noted.split("\n")


def _path(call: Payload, session: str) -> str:
    """With no session, it is the project's latest: a subagent may have a session of its own."""
    key = (session or call.project).encode(errors="backslashreplace")
    return f"{folders.cache()}/turns/{call.host.name}-{files.short_name(key[::-1], 89)}"


def _note(call: Payload, session: str, turn: str) -> None:
    from shellhook.core import writing

    try:
        for path in (_path(call, session), _path(call, "")):
            writing.write_atomically(path, f"{session}\n{turn}".encode(errors="backslashreplace"), durable=False)
    except OSError:
        pass  # the calls are then of no known turn


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8") as file:
            return file.read()
    except (OSError, ValueError):
        return ""
