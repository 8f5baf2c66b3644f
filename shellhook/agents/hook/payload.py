"""Reads the JSON that a host sends with an event. Whatever is not understood raises UserError, which is a denial."""

import os

from shellhook import undo
from shellhook.agents.hook import tool_calls
from shellhook.agents.hosts.base import Fields, Host, field_value, text_field
from shellhook.core import files, limits
from shellhook.core.errors import LimitError, UserError
from shellhook.core.model import Request
from shellhook.lifecycle.project import state
from shellhook.system import processes

_INTERRUPTED_STATUS = 130
_SHELLS = ("sh", "dash", "bash", "zsh", "fish")  # a host starts its hooks through one of these


class Payload:
    """One event of a host. `registered` is the host under whose name the hook was called."""

    def __init__(self, registered: Host, raw: bytes) -> None:
        sent = _parse(raw)
        host = registered.real_caller(sent)
        fields = host.normalise(sent)
        self.host = host
        self._fields = fields

        self.event = text_field(fields, "hook_event_name", "hookEventName") or host.tool_event
        if self.event not in host.events:
            raise UserError(f"the event must be {' or '.join(host.events)}")

        opened_in = next(filter(None, map(os.environ.get, host.project_variables)), "") or text_field(fields, "project")
        self.cwd = text_field(fields, "cwd") or opened_in or os.getcwd()
        if not self.cwd.startswith("/"):
            raise UserError("`cwd` must be an absolute path")
        self.project = os.path.abspath(opened_in or _guess_project(self.cwd))

        self.session = text_field(fields, "session_id", "sessionId")
        self.turn = text_field(fields, host.turn_field) if host.turn_field else ""
        self.subagent = text_field(fields, "agent_id")
        self.prompt = str(fields.get("prompt") or "")
        self.mode = text_field(fields, "permission_mode", "permissionMode")
        self.transcript = text_field(fields, "transcript_path")
        if self.transcript and self.subagent:
            self.transcript = host.subagent_transcript(self.transcript, self.subagent)

        self.tool = text_field(fields, "tool_name", "toolName")
        self._tool_use_id = text_field(fields, "tool_use_id", "toolUseId")
        self.call_id = self._tool_use_id or text_field(fields, "timestamp")
        arguments = field_value(fields, "tool_input", "toolInput")
        self._has_arguments = isinstance(arguments, dict)
        self._arguments: Fields = arguments if self._has_arguments else {}
        result = fields.get("tool_response")
        self._result: Fields = result if isinstance(result, dict) else {}

    @property
    def is_from_person(self) -> bool:
        """Whether the message of a `turn_event` is the person's own."""
        is_continuation = self.subagent or self._fields.get("is_internal_continuation")
        return not is_continuation and self.host.is_from_person(self.prompt)

    @property
    def is_compaction(self) -> bool:
        """Whether a `session_event` only says that the conversation has been summarised."""
        return self._fields.get("source") == "compact"

    @property
    def asks_to_leave_sandbox(self) -> bool:
        return bool(self._arguments.get("dangerouslyDisableSandbox"))

    @property
    def exit_status(self) -> int:
        """The status of a call that has ended. Undo needs to know only whether the call was interrupted."""
        is_interrupted = self._fields.get("is_interrupt") or self._result.get("interrupted")
        return _INTERRUPTED_STATUS if is_interrupted else 0

    def request(self) -> Request | None:
        """Return the gate's request for this tool call, or None if the call is known to be harmless."""
        if not (self.tool and self._has_arguments):
            raise UserError("a tool call needs `tool_name`, and an object as `tool_input`")
        call = tool_calls.ToolCall(self.host, self.tool, self._arguments, self.cwd, self.project, self.session)
        return tool_calls.request_for(call)

    def caller(self) -> undo.Caller:
        """Return who is acting, as undo records it."""
        caller = undo.Caller(undo.agent_author(self.host.name, self.session, self.subagent), self.cwd)
        caller.is_agent = True
        caller.turn = self.turn
        caller.transcript = self.transcript
        caller.host = host_process()
        caller.hook = int(os.environ.get("SHELLHOOK_HOOK") or os.getpid())
        caller.call = self._id_for_undo()
        caller.is_background = self._is_background()
        caller.parent_shell = os.environ.get("SHELLHOOK_SESSION", "")
        milliseconds = self._fields.get("duration_ms")
        if self.host.reports_duration and isinstance(milliseconds, int):
            caller.ran_seconds = (milliseconds + 1) / 1000
        return caller

    def _id_for_undo(self) -> str:
        """Return the host's id for the call. If it gives none, make one that all events of the call share."""
        if not self.tool:
            return ""
        if self._tool_use_id or self.event == self.host.question_event:
            return self._tool_use_id
        known = self.host.tools.get(self.tool)
        subjects = [self._arguments.get(name) for name in known.fields] if known else []
        return undo.key(ascii((self.tool, subjects)))

    def _is_background(self) -> bool:
        """Return whether the command runs on in the background: by the model's wish, a key press or a timeout."""
        return bool(
            self.tool == "Monitor"
            or self._arguments.get("run_in_background")
            or self._arguments.get("is_background")
            or self._result.get("backgroundTaskId")
        )


def host_process() -> int:
    """Return the process id of the host that has started this hook, or 0 if that cannot be told."""
    given = os.environ.get("SHELLHOOK_HOST", "")
    if given.isdecimal():
        return int(given)
    return next((pid for pid, name in processes.ancestry(os.getppid()).items() if name not in _SHELLS), 0)


def sender(registered: Host, raw: bytes) -> Host:
    """Return the host that is to be answered, even if its input is bad."""
    try:
        return registered.real_caller(_parse(raw))
    except UserError:
        return registered


def _guess_project(cwd: str) -> str:
    """Return the project of a host that names none.

    Codex's `cwd` follows each command's `workdir`, but it starts its hooks in the folder that it was opened in.
    """
    try:
        started_in = os.getcwd()
    except OSError:
        return cwd
    return started_in if started_in != cwd and state.find(started_in) else cwd


def _parse(raw: bytes) -> Fields:
    if len(raw) > limits.PAYLOAD_BYTES:
        raise LimitError(f"the hook's input is over the limit of {limits.PAYLOAD_BYTES >> 20} MiB")
    try:
        fields = files.parse_json(raw.decode())
    except ValueError as error:
        raise UserError(f"the hook's input is not JSON: {error}") from None
    if not isinstance(fields, dict):
        raise UserError("the hook's input is not a JSON object")
    return fields
