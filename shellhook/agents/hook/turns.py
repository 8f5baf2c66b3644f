"""Works out which turn of which conversation an event belongs to, for `undo --turn` and `review`.

A turn is all that followed one message of the person. A host's own ids are not enough: they also change when a
background task wakes the agent, and a subagent may have a session of its own. So each message is recorded here, and the
events that follow it take its ids.
"""

import os
from contextlib import suppress
from typing import NamedTuple

from shellhook import undo
from shellhook.agents.hook.payload import Payload
from shellhook.core import folders
from shellhook.core.records import Records

_RECORDS = Records("turns", parent=folders.cache)
_LATEST_IN_PROJECT = ""  # in place of a session


class _RecordedTurn(NamedTuple):
    session: str
    turn: str
    is_certain: bool  # the host's messages are known to reach the hook, so no later turn can have been missed


def assign_turn(call: Payload) -> None:
    """Set the event's `session` and `turn`, and record what later events will need."""
    host = call.host
    if call.event == host.turn_event and call.is_from_person:
        # An id that is made from the call's is the same for each hook that hears this message.
        call.turn = call.turn or undo.key(call.call_id or os.urandom(8).hex())
        _record(call, is_certain=True)
        return

    recorded = _read(call, call.session)
    if not recorded and call.subagent and host.delegating_tools:
        recorded = _read(call, _LATEST_IN_PROJECT)
    has_new_turn = bool(call.turn) and (recorded is None or call.turn != recorded.turn)
    if call.event == host.session_event and has_new_turn and not call.is_compaction:
        _record(call, is_certain=False)  # CodeBuddy may load its plugins only after the first message
        return

    is_certain = False
    has_become_certain = False
    if recorded:
        # A wake-up proves that messages reach the hook. Until then, only the host's own ids tell turns apart.
        has_become_certain = not recorded.is_certain and call.event == host.turn_event
        is_certain = recorded.is_certain or has_become_certain
        if is_certain or call.subagent:
            call.session = recorded.session
            call.turn = recorded.turn
    starts_subagent = call.tool in host.delegating_tools and not call.subagent
    if starts_subagent or has_become_certain:
        _record(call, is_certain)


def _record_name(call: Payload, session: str) -> str:
    return f"{call.host.name}-{undo.key(folders.data() + (session or call.project))}"


def _record(call: Payload, is_certain: bool) -> None:
    content = "\n".join([call.session, call.turn, "certain" if is_certain else "likely"])
    with suppress(OSError, UnicodeError):  # later calls are then of no known turn
        for session in (call.session, _LATEST_IN_PROJECT):
            _RECORDS.write(_record_name(call, session), content)


def _read(call: Payload, session: str) -> _RecordedTurn | None:
    try:
        its_session, turn, certainty = (_RECORDS.read(_record_name(call, session)) or "").split("\n")
    except (OSError, ValueError):
        return None
    return _RecordedTurn(its_session, turn, certainty == "certain")
