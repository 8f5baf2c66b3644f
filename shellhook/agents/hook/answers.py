"""Decides the answer to one hook event.

Only two answers mean the same to every host. Exit 0 with no output lets the call go on to the host's own checks, and
exit 2 with a reason on standard error blocks it. Exit 1 and a timeout let the call run, so neither may ever happen.
`ask` and `allow` go only to a host whose class says that they are safe.
"""

from typing import Literal, NamedTuple

from shellhook import gate, undo
from shellhook.agents import hosts, last_calls, sandboxes
from shellhook.agents.hook import duplicates, messages, payload, turns
from shellhook.agents.hook.payload import Payload
from shellhook.core.errors import UserError
from shellhook.core.model import Request
from shellhook.core.verdict import Promise, Verdict
from shellhook.policy import auto_approval, holds
from shellhook.undo import agent_inbox

PASS = 0
DENY = 2
DEADLINE_SECONDS = 20
TOO_LATE = f"shellhook denied this call, because it could not be checked within {DEADLINE_SECONDS} seconds.\n"
_MODES_WITHOUT_PROMPTS = ("bypassPermissions", "dontAsk", "yolo")


class HookOutput(NamedTuple):
    status: int
    stdout: str
    stderr: str


class LaterWork(NamedTuple):
    """Work that a call leaves for after the host has its answer. `follow_ups.py` does it."""

    kind: Literal["tidy", "watch"]
    run: gate.Run
    command: str = ""


def output_for(host_name: str, raw: bytes, later: list[LaterWork]) -> HookOutput:
    """Answer an event, and return the answer as the hook's process must give it."""
    status, text = answer(host_name, raw, later)
    if status == PASS:
        return HookOutput(PASS, text, "")
    if host_name not in hosts.NAMES:
        return HookOutput(DENY, "", text)
    return HookOutput(DENY, payload.sender(hosts.load(host_name), raw).denial(text), text)


def answer(host_name: str, raw: bytes, later: list[LaterWork] | None = None) -> tuple[int, str]:
    """Return PASS with the output for the host, or DENY with the reason. Any failure is a denial.

    Work that should be done once the host has its answer is added to `later`.
    """
    if later is None:
        later = []
    try:
        if host_name not in hosts.NAMES:
            raise UserError(f"the host must be one of {', '.join(hosts.NAMES)}")
        call = Payload(hosts.load(host_name), raw)
        last_calls.record(call.host.name, call.project)
        turns.assign_turn(call)
        if call.event == call.host.tool_event:
            status, text = _answer_tool_call(call, later)
        else:
            status, text = PASS, _answer_other_event(call, later)
        return status, text or call.host.silence(call.event)
    except Exception as error:
        return DENY, messages.failure(error)


def _answer_tool_call(call: Payload, later: list[LaterWork]) -> tuple[int, str]:
    request = call.request()
    caller = call.caller()
    # A file may be held because of an earlier call, which shows only once that call has ended. So end those first.
    must_catch_up = holds.record_names([call.project, call.cwd]) if request else undo.has_pending(caller.author)
    if must_catch_up:
        agent_inbox.leave(caller.author, gate.catch_up(caller, looks_around=True))
    if request is None:
        return PASS, _deliver_notices(call, caller, [])
    return _judge(call, request, caller, later)


def _judge(call: Payload, request: Request, caller: undo.Caller, later: list[LaterWork]) -> tuple[int, str]:
    if call.asks_to_leave_sandbox and call.mode in _MODES_WITHOUT_PROMPTS:
        request.leaves_sandbox = sandboxes.status(call.host, call.project).is_on
    verdict = gate.check(request)
    passes = verdict.action in ("allow", "warn")
    asks = verdict.may_ask and call.mode in call.host.asking_modes

    passed_earlier = None
    if verdict.findings or not verdict.line.is_read_only:  # otherwise there is nothing to record twice
        passed_earlier = duplicates.earlier_answer(call, request, passes)
    if passed_earlier is None:
        if passes or asks:
            later += _begin_call(call, caller, verdict, asks)
        else:
            gate.not_run(verdict)

    if passes or passed_earlier:
        if _may_approve(call, verdict):
            return PASS, call.host.decision("allow", "shellhook: it only reads the project")
        return PASS, _deliver_notices(call, caller, [])
    if asks:
        return PASS, call.host.decision("ask", messages.question(verdict))
    return DENY, messages.denial(verdict)


def _begin_call(call: Payload, caller: undo.Caller, verdict: Verdict, asks: bool) -> list[LaterWork]:
    """Log a call that may now run, and take its checkpoint."""
    run = gate.begin(verdict, "asked" if asks else "allowed", caller)
    agent_inbox.leave(caller.author, run.take_notices())
    if verdict.undo and verdict.undo.is_made and not run.is_kept:
        verdict.undo = Promise("no")  # the copies could not be made, so the question must not promise an undo
    if verdict.line.is_read_only or not run.is_open:
        return []
    later = [LaterWork("tidy", run)]
    if asks or call.mode not in _MODES_WITHOUT_PROMPTS:
        later.append(LaterWork("watch", run, verdict.request.command))
    return later


def _may_approve(call: Payload, verdict: Verdict) -> bool:
    """Return whether to spare the person the host's own prompt for this call."""
    return (
        verdict.settings["agent.approve"] == "read-only"
        and call.tool == call.host.approved_tool
        and not call.asks_to_leave_sandbox
        and verdict.line.is_read_only
        and auto_approval.may_skip_prompt(verdict)
    )


def _answer_other_event(call: Payload, later: list[LaterWork]) -> str:
    """Tell undo about an event that cannot deny anything, and return the output for the host."""
    host = call.host
    caller = call.caller()
    # The end of a turn also reports the person's message, in case the hook missed the message's own event.
    is_message = call.event in (host.turn_event, host.stop_event) and bool(call.turn) and call.is_from_person
    notices = []
    if is_message or undo.has_pending(caller.author) or undo.has_pending(caller.parent_shell):
        if call.event in host.after_events:
            run = gate.Run(caller)
            notices = run.end(call.exit_status)
            later.append(LaterWork("tidy", run))
        elif call.event in (host.question_event, host.refusal_event):
            gate.Run(caller).note_question(was_refused=call.event == host.refusal_event)
        else:
            message = Request(cwd=call.cwd, source=host.name, session=call.session, content=call.prompt)
            notices = gate.catch_up(caller, message_from=message if is_message else None)
    return _deliver_notices(call, caller, notices)


def _deliver_notices(call: Payload, caller: undo.Caller, notices: list[str]) -> str:
    """Return these notices and any saved ones as the event's output, or save them if it would not reach the model."""
    host = call.host
    if call.event not in (*host.after_events, *host.note_events, host.session_event):
        agent_inbox.leave(caller.author, notices)
        return ""
    notices = list(dict.fromkeys([*agent_inbox.take(caller.author), *notices]))
    if call.event == host.session_event:
        return messages.session_context(call, notices)
    return messages.note(call, notices) if notices else ""
