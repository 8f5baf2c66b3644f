"""Which turn of which conversation a call belongs to.

A turn is all that followed one message of the person. A host's own ids also change when a background task wakes the
agent, and a subagent may have a session of its own, so each message is noted here for the calls that follow it.
"""

from __future__ import annotations

import os
from contextlib import suppress

from shellhook import undo
from shellhook.agents.hook.payload import Payload
from shellhook.core import folders
from shellhook.core.records import Records

_NOTES = Records("turns", parent=folders.cache)


def follow(call: Payload) -> None:
    """Give a call or an event its conversation and turn, and note what later ones will need."""
    host = call.host
    if call.event == host.turn_event and call.is_from_person:
        call.turn = call.turn or undo.key(call.call_id or os.urandom(8).hex())  # the same for each hook that hears it
        _note(call, is_certain=True)
        return
    noted = _read(call, call.session)
    if not noted and call.subagent and host.delegating:
        noted = _read(call, "")
    session, turn, certainty = noted.split("\n") if noted.count("\n") == 2 else ("", "", "")
    if call.event == host.session_event and call.turn not in ("", turn) and not call.is_compaction:
        _note(call, is_certain=False)  # CodeBuddy may load its plugins only after the first message
        return
    # Being woken shows that the host's messages are heard. Without them, only its own ids tell turns apart.
    is_certain = certainty == "certain" or (bool(certainty) and call.event == host.turn_event)
    if is_certain or (certainty and call.subagent):
        call.session, call.turn = session, turn
    if (call.is_of(host.delegating) and not call.subagent) or (is_certain and certainty != "certain"):
        _note(call, is_certain)


def _name(call: Payload, session: str) -> str:
    """With no session, it is the project's latest."""
    return f"{call.host.name}-{undo.key(folders.data() + (session or call.project))}"


def _note(call: Payload, is_certain: bool) -> None:
    note = "\n".join([call.session, call.turn, "certain" if is_certain else "likely"])
    with suppress(OSError, UnicodeError):  # the calls are then of no known turn
        for session in (call.session, ""):
            _NOTES.write(_name(call, session), note)


def _read(call: Payload, session: str) -> str:
    with suppress(OSError):
        return _NOTES.read(_name(call, session)) or ""
    return ""
