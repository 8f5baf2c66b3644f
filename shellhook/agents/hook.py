"""The process that a host starts before each tool call.

Only two answers mean the same to every host: exit 0 with no output lets the call go on to the host's own checks, and
exit 2 with a reason on stderr blocks it. Exit 1 and a timeout let it run, so neither may happen.
"""

from __future__ import annotations

import _thread
import os
import sys
import time

from shellhook import undo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from shellhook.agents.payload import Payload
    from shellhook.core.model import Request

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

        status, output = answer(host_name, sys.stdin.buffer.read(limits.PAYLOAD_BYTES + 1))
        _send(2 if status else 1, output)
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


def answer(host_name: str, raw: bytes) -> tuple[int, str]:
    """The exit status, with a note for the model or the reason for a denial."""
    from shellhook.agents import activity, payload
    from shellhook.core import hosts
    from shellhook.core.errors import UserError

    try:
        if host_name not in hosts.HOSTS:
            raise UserError(f"the host must be one of {', '.join(hosts.HOSTS)}")
        call = payload.Payload(hosts.HOSTS[host_name], raw)
        activity.note_call(host_name, call.project)
        if call.event == payload.SESSION_START:
            from shellhook.agents import messages

            return PASS, messages.session_context(call)
        if call.host.turn_event or call.subagent or call.tool in call.host.delegating:
            from shellhook.agents import turns

            turns.follow(call)
        if call.event != call.host.tool_event:
            return PASS, _after(call) if call.event in call.host.after_events else ""
        request, caller = call.request(), call.caller()
        if undo.may_end_one(caller.cwd, caller.author):
            from shellhook import gate

            gate.before_check(caller)
        return _judge(call, request, caller) if request else (PASS, "")
    except Exception as error:
        from shellhook.agents import messages

        return DENY, messages.refusal(error)


def _after(call: Payload) -> str:
    """Tells the model what its call took. The call has run, so nothing here may deny it."""
    caller = call.caller()
    if not undo.may_end_one(caller.cwd, caller.author):
        return ""
    from shellhook import gate

    notices = gate.after_run(caller)
    if not notices:
        return ""
    from shellhook.agents import messages

    return messages.after_call(call, notices)


def _judge(call: Payload, request: Request, caller: undo.Caller) -> tuple[int, str]:
    from shellhook import gate

    verdict = gate.check(request)
    passes = verdict.action in ("allow", "warn")
    first_answer = None
    if verdict.findings or not verdict.line.is_read_only:
        from shellhook.agents import activity

        first_answer = activity.earlier_answer(call, request, passes)
    if first_answer is None and passes:
        gate.before_run(verdict, caller=caller)
    elif first_answer is None:
        gate.not_run(verdict)
    if passes or first_answer:
        return PASS, ""
    from shellhook.agents import messages

    return DENY, messages.denial(verdict)
