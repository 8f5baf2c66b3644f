"""Which turn of which conversation a call belongs to.

A turn is all that followed one message of the person. A host's own ids also change when a background task wakes the
agent, and a subagent may have a session of its own, so each message is noted here for the calls that follow it.
"""

from __future__ import annotations

import os

from shellhook import undo
from shellhook.core import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.agents.payload import Payload


def begin(call: Payload) -> None:
    """For a message of the person. A host that repeats the event within a turn also repeats its id."""
    call.turn = call.turn or os.urandom(8).hex()
    _note(call, call.turn, is_of_message=True)


def follow(call: Payload) -> None:
    """Give a call its conversation and turn, and note what a subagent that it starts will need."""
    noted = _read(_path(call, call.session))
    if not noted and call.subagent and call.host.delegating:
        noted = _read(_path(call, ""))
    session, turn, origin = noted.split("\n") if noted.count("\n") == 2 else ("", "", "")
    if origin == "message" or (origin and call.subagent):
        call.session, call.turn = session, turn
    if call.is_of(call.host.delegating) and not call.subagent:
        _note(call, call.turn, is_of_message=origin == "message")


def _path(call: Payload, session: str) -> str:
    """With no session, it is the project's latest."""
    return f"{folders.cache()}/turns/{call.host.name}-{undo.key(folders.data() + (session or call.project))}"


def _note(call: Payload, turn: str, is_of_message: bool) -> None:
    from shellhook.core import writing

    note = "\n".join([call.session, turn, "message" if is_of_message else "call"])
    try:
        for path in (_path(call, call.session), _path(call, "")):
            writing.write_atomically(path, note.encode(errors="backslashreplace"), durable=False)
    except OSError:
        pass  # the calls are then of no known turn


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8") as file:
            return file.read()
    except (OSError, ValueError):
        return ""
