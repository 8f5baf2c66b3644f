"""The process that a host starts before each tool call.

Only two answers mean the same to every host: exit 0 with no output lets the call go on to the host's own checks, and
exit 2 with a reason on stderr blocks it. Exit 1 and a timeout let it run, so neither may happen. `ask` and `allow` go
only to a host whose file says that they are safe.
"""

from __future__ import annotations

import _thread
import os
import sys
import time

from shellhook import undo
from shellhook.undo import notes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

    from shellhook.agents.payload import Payload
    from shellhook.core.model import Request
    from shellhook.core.verdict import Verdict
    from shellhook.gate import Run

PASS, DENY = 0, 2
DEADLINE_SECONDS = 20
HOST_TIMEOUT_SECONDS = 30
_WATCHER_STACK_BYTES = 1 << 18


def main(host_name: str) -> NoReturn:
    status = DENY
    try:
        # A thread, because a signal does not reach a process that is waiting for a hung mount.
        _thread.stack_size(_WATCHER_STACK_BYTES)
        _thread.start_new_thread(_deny_at_deadline, ())
        _thread.stack_size(0)
        from shellhook.core import limits

        raw = sys.stdin.buffer.read(limits.PAYLOAD_BYTES + 1)
        later: list[Callable[[], None]] = []
        status, output = answer(host_name, raw, later)
        _send(2 if status else 1, output)
        if status:
            _send(1, _denial_in_its_terms(host_name, raw, output))
        elif later:
            from shellhook.agents import waiting

            waiting.in_background(later)
    except BaseException as error:
        status = DENY
        _send(2, f"shellhook denied this call, because its hook failed: {error!a}\n")
    finally:
        os._exit(status)  # also spares the interpreter's slow shutdown


def _deny_at_deadline() -> None:
    time.sleep(DEADLINE_SECONDS)
    try:
        _send(2, f"shellhook denied this call, because it could not be checked within {DEADLINE_SECONDS} seconds.\n")
    finally:
        os._exit(DENY)


def _send(descriptor: int, output: str) -> None:
    if output:
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(output.encode(errors="backslashreplace"))


def _denial_in_its_terms(host_name: str, raw: bytes, reason: str) -> str:
    from shellhook.agents import payload
    from shellhook.core import hosts

    return payload.sender(hosts.load(host_name), raw).denial(reason) if host_name in hosts.NAMES else ""


def answer(host_name: str, raw: bytes, later: list[Callable[[], None]] | None = None) -> tuple[int, str]:
    """The exit status, with the JSON for the host or the reason for a denial.

    What should be done once the host has its answer is added to `later`.
    """
    from shellhook.agents import payload, turns
    from shellhook.core import hosts
    from shellhook.core.errors import UserError

    try:
        if host_name not in hosts.NAMES:
            raise UserError(f"the host must be one of {', '.join(hosts.NAMES)}")
        call = payload.Payload(hosts.load(host_name), raw)
        call.note()
        turns.follow(call)
        if call.event == call.host.tool_event:
            return _before(call, [] if later is None else later)
        return PASS, _after(call, [] if later is None else later)
    except Exception as error:
        from shellhook.agents import messages

        return DENY, messages.refusal(error)


def _after(call: Payload, later: list[Callable[[], None]]) -> str:
    """For every event but the one before a tool. None of them may deny anything."""
    host, caller, notices = call.host, call.caller(), []
    # A turn's end tells of it too, in case its message was not heard.
    is_message = call.event in (host.turn_event, host.stop_event) and bool(call.turn) and call.is_from_person
    if is_message or undo.has_pending(caller.author) or undo.has_pending(caller.parent_shell):
        from shellhook import gate
        from shellhook.core.model import Request

        if call.event in host.after_events:
            run = gate.Run(caller)
            notices = run.end(call.exit_status)
            _leave_for_later(run, later)
        else:
            sender = Request(cwd=call.cwd, source=host.name, session=call.session, content=call.prompt)
            notices = gate.catch_up(caller, message_from=sender if is_message else None)
    return _tell(call, caller, notices)


def _tell(call: Payload, caller: undo.Caller, notices: list[str]) -> str:
    """Return the notices as this event's note, or keep them for an event whose note reaches the model."""
    host = call.host
    if call.event not in (*host.after_events, *host.note_events, host.session_event):
        notes.leave(caller.author, notices)
        return ""
    notices = list(dict.fromkeys([*notes.take(caller.author), *notices]))
    if not notices and call.event != host.session_event:
        return ""
    from shellhook.agents import messages

    return (
        messages.session_context(call, notices) if call.event == host.session_event else messages.notes(call, notices)
    )


def _leave_for_later(run: Run, later: list[Callable[[], None]]) -> None:
    from shellhook.agents import waiting

    later += waiting.work_after(run)


def _before(call: Payload, later: list[Callable[[], None]]) -> tuple[int, str]:
    request, caller = call.request(), call.caller()
    if request is None and not undo.has_pending(caller.author):
        return PASS, _tell(call, caller, [])
    from shellhook import gate
    from shellhook.policy import holds

    # A hold can only be told from a call that has ended, so that is settled before the verdict.
    if request is None or holds.names_around([call.project, call.cwd]):
        notes.leave(caller.author, gate.catch_up(caller, looks_around=True))
    return _judge(call, request, caller, later) if request else (PASS, _tell(call, caller, []))


def _judge(call: Payload, request: Request, caller: undo.Caller, later: list[Callable[[], None]]) -> tuple[int, str]:
    from shellhook import gate
    from shellhook.core.verdict import Promise

    verdict = gate.check(request)
    passes = verdict.action in ("allow", "warn")
    asks = verdict.may_ask and call.mode in call.host.asking_modes
    first_answer = None
    if verdict.findings or not verdict.line.is_read_only:
        from shellhook.agents import activity

        first_answer = activity.earlier_answer(call, request, passes)
    if first_answer is None and (passes or asks):
        run = gate.begin(verdict, "asked" if asks else "allowed", caller)
        notes.leave(caller.author, run.take_notices())
        if verdict.undo and verdict.undo.is_made and not run.is_kept:
            verdict.undo = Promise("no")
        if not verdict.line.is_read_only and call.host.tells_start and call.mode in call.host.asking_modes:
            from shellhook.agents import waiting

            later.append(lambda: waiting.keep_up(call))
        elif not verdict.line.is_read_only:
            _leave_for_later(run, later)
    elif first_answer is None:
        gate.not_run(verdict)
    if passes or first_answer:
        approval = _approval(call, verdict) if verdict.settings["agent.approve"] == "read-only" else ""
        return PASS, approval or _tell(call, caller, [])
    from shellhook.agents import messages

    return (PASS, call.host.decision("ask", messages.question(verdict))) if asks else (DENY, messages.denial(verdict))


def _approval(call: Payload, verdict: Verdict) -> str:
    leaves_sandbox = (call.given or {}).get("dangerouslyDisableSandbox")
    if call.tool != call.host.approved_tool or leaves_sandbox or not verdict.line.is_read_only:
        return ""
    from shellhook.policy import approval

    return call.host.decision("allow", "shellhook: it only reads the project") if approval.is_proven(verdict) else ""
