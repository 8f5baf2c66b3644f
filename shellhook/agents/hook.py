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

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from shellhook.agents.payload import Payload
    from shellhook.core.model import Request
    from shellhook.core.verdict import Verdict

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
        questions: list[Payload] = []
        status, output = answer(host_name, raw, questions)
        _send(2 if status else 1, output)
        if status:
            _send(1, _denial_in_its_terms(host_name, raw, output))
        elif questions:
            from shellhook.agents import waiting

            waiting.keep_up_meanwhile(questions[0])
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


def answer(host_name: str, raw: bytes, questions: list[Payload] | None = None) -> tuple[int, str]:
    """The exit status, with the JSON for the host or the reason for a denial.

    The call joins `questions` if it has an entry, and the person may be asked about it first.
    """
    from shellhook.agents import payload
    from shellhook.core import hosts
    from shellhook.core.errors import UserError

    try:
        if host_name not in hosts.NAMES:
            raise UserError(f"the host must be one of {', '.join(hosts.NAMES)}")
        call = payload.Payload(hosts.load(host_name), raw)
        call.note()
        if call.event == call.host.session_event:
            from shellhook.agents import messages

            if undo.open_names_of((caller := call.caller()).around):
                from shellhook import gate

                gate.agent_is_at_work(caller)
            return PASS, messages.session_context(call)
        if call.host.turn_event or call.subagent or call.is_of(call.host.delegating):
            from shellhook.agents import turns

            turns.follow(call)
        if call.event != call.host.tool_event:
            return PASS, _after(call) if call.event in call.host.after_events else ""
        request, caller = call.request(), call.caller()
        if undo.may_end_one(caller):
            from shellhook import gate

            gate.before_check(caller)
        return _judge(call, request, caller, [] if questions is None else questions) if request else (PASS, "")
    except Exception as error:
        from shellhook.agents import messages

        return DENY, messages.refusal(error)


def _after(call: Payload) -> str:
    """Tells the model what its call took. The call has run, so nothing here may deny it."""
    caller = call.caller()
    if not undo.may_end_one(caller):
        return ""
    from shellhook import gate

    notices = gate.after_run(caller)
    gate.agent_is_at_work(caller)
    if not notices:
        return ""
    from shellhook.agents import messages

    return messages.after_call(call, notices)


def _judge(call: Payload, request: Request, caller: undo.Caller, questions: list[Payload]) -> tuple[int, str]:
    from shellhook import gate

    verdict = gate.check(request)
    passes = verdict.action in ("allow", "warn")
    asks = verdict.may_ask and call.mode in call.host.asking_modes
    first_answer = None
    if verdict.findings or not verdict.line.is_read_only:
        from shellhook.agents import activity

        first_answer = activity.earlier_answer(call, request, passes)
    if first_answer is None and (passes or asks):
        gate.before_run(verdict, "asked" if asks else "allowed", caller)
        questions += [call] * (caller.has_begun and call.host.tells_start and call.mode in call.host.asking_modes)
    elif first_answer is None:
        gate.not_run(verdict)
    if passes or first_answer:
        return PASS, _approval(call, verdict) if verdict.settings["agent.approve"] == "read-only" else ""
    from shellhook.agents import messages

    return (PASS, call.host.decision("ask", messages.question(verdict))) if asks else (DENY, messages.denial(verdict))


def _approval(call: Payload, verdict: Verdict) -> str:
    leaves_sandbox = (call.given or {}).get("dangerouslyDisableSandbox")
    if call.tool != call.host.approved_tool or leaves_sandbox or not verdict.line.is_read_only:
        return ""
    from shellhook.policy import approval

    return call.host.decision("allow", "shellhook: it only reads the project") if approval.is_proven(verdict) else ""
