"""Answers a host's hook events, in its warm checker or in a fresh process.

Only two answers mean the same to every host: exit 0 with no output lets the call go on to the host's own checks, and
exit 2 with a reason on stderr blocks it. Exit 1 and a timeout let it run, so neither may happen. `ask` and `allow` go
only to a host whose file says that they are safe.
"""

from shellhook import gate, undo
from shellhook.agents import hosts, last_calls
from shellhook.agents.hook import claims, messages, payload, turns
from shellhook.agents.hook.follow_ups import FollowUp
from shellhook.agents.hook.payload import Payload
from shellhook.agents.install import sandboxes
from shellhook.core.errors import UserError
from shellhook.core.model import Request
from shellhook.core.verdict import Promise, Verdict
from shellhook.policy import auto_approval, holds
from shellhook.undo import notes

PASS, DENY = 0, 2
DEADLINE_SECONDS = 20
TOO_LATE = f"shellhook denied this call, because it could not be checked within {DEADLINE_SECONDS} seconds.\n"
_UNASKING_MODES = ("bypassPermissions", "dontAsk", "yolo")


def streams(host_name: str, raw: bytes, follow_ups: list[FollowUp]) -> tuple[int, str, str]:
    """Return the hook's exit status, its standard output and its standard error."""
    status, told = answer(host_name, raw, follow_ups)
    if status == PASS:
        return status, told, ""
    return status, payload.sender(hosts.load(host_name), raw).denial(told) if host_name in hosts.NAMES else "", told


def answer(host_name: str, raw: bytes, later: list[FollowUp] | None = None) -> tuple[int, str]:
    """The exit status, with the JSON for the host or the reason for a denial.

    What should be done once the host has its answer is added to `later`.
    """
    try:
        if host_name not in hosts.NAMES:
            raise UserError(f"the host must be one of {', '.join(hosts.NAMES)}")
        call = payload.Payload(hosts.load(host_name), raw)
        last_calls.note(call.host.name, call.project)
        turns.follow(call)
        later = [] if later is None else later
        status, told = _before(call, later) if call.event == call.host.tool_event else (PASS, _after(call, later))
        return status, told or call.host.silence(call.event)
    except Exception as error:
        return DENY, messages.refusal(error)


def _after(call: Payload, later: list[FollowUp]) -> str:
    """For every event but the one before a tool. None of them may deny anything."""
    host, caller, notices = call.host, call.caller(), []
    # A turn's end tells of it too, in case its message was not heard.
    is_message = call.event in (host.turn_event, host.stop_event) and bool(call.turn) and call.is_from_person
    if is_message or undo.has_pending(caller.author) or undo.has_pending(caller.parent_shell):
        if call.event in host.after_events:
            run = gate.Run(caller)
            notices = run.end(call.exit_status)
            later.append(FollowUp.of(run, is_watch=False))
        elif call.event in (host.question_event, host.refusal_event):
            gate.Run(caller).note_question(was_refused=call.event == host.refusal_event)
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
    return (
        messages.session_context(call, notices) if call.event == host.session_event else messages.notes(call, notices)
    )


def _before(call: Payload, later: list[FollowUp]) -> tuple[int, str]:
    request, caller = call.request(), call.caller()
    if request is None and not undo.has_pending(caller.author):
        return PASS, _tell(call, caller, [])
    # A hold can only be told from a call that has ended, so that is settled before the verdict.
    if request is None or holds.names_around([call.project, call.cwd]):
        notes.leave(caller.author, gate.catch_up(caller, looks_around=True))
    return _judge(call, request, caller, later) if request else (PASS, _tell(call, caller, []))


def _judge(call: Payload, request: Request, caller: undo.Caller, later: list[FollowUp]) -> tuple[int, str]:
    if (call.given or {}).get("dangerouslyDisableSandbox") and call.mode in _UNASKING_MODES:
        request.leaves_sandbox = sandboxes.of(call.host, call.project or call.cwd).is_on
    verdict = gate.check(request)
    passes = verdict.action in ("allow", "warn")
    asks = verdict.may_ask and call.mode in call.host.asking_modes
    first_answer = None
    if verdict.findings or not verdict.line.is_read_only:
        first_answer = claims.earlier_answer(call, request, passes)
    if first_answer is None and (passes or asks):
        run = gate.begin(verdict, "asked" if asks else "allowed", caller)
        notes.leave(caller.author, run.take_notices())
        if verdict.undo and verdict.undo.is_made and not run.is_kept:
            verdict.undo = Promise("no")
        if not verdict.line.is_read_only and run.is_open:
            later.append(FollowUp.of(run, is_watch=False))
            if asks or call.mode not in _UNASKING_MODES:
                later.append(FollowUp.of(run, is_watch=True, command=request.command))
    elif first_answer is None:
        gate.not_run(verdict)
    if passes or first_answer:
        granted = _approval(call, verdict) if verdict.settings["agent.approve"] == "read-only" else ""
        return PASS, granted or _tell(call, caller, [])
    return (PASS, call.host.decision("ask", messages.question(verdict))) if asks else (DENY, messages.denial(verdict))


def _approval(call: Payload, verdict: Verdict) -> str:
    leaves_sandbox = (call.given or {}).get("dangerouslyDisableSandbox")
    if call.tool != call.host.approved_tool or leaves_sandbox or not verdict.line.is_read_only:
        return ""
    return (
        call.host.decision("allow", "shellhook: it only reads the project") if auto_approval.is_proven(verdict) else ""
    )
