"""From a host's JSON to a request for the gate. Whatever is not understood is a UserError, and so a denial."""

from __future__ import annotations

import os
from typing import Any

from shellhook import places, undo
from shellhook.agents import hosts
from shellhook.agents.hook import repaired_paths, tool_effects
from shellhook.core import files, limits
from shellhook.core.errors import LimitError, UserError
from shellhook.core.kinds import Kind
from shellhook.core.model import Effect, Request
from shellhook.lifecycle.project import state
from shellhook.policy.checks import by_secrets
from shellhook.secrets import screening
from shellhook.system import processes

LONGEST_CALL_SECONDS = 3600
_INTERRUPTED = 130
_SHELLS = ("sh", "dash", "bash", "zsh", "fish")  # through which a host starts its hooks
_READ_FIELDS = (
    *("file_path", "filePath", "notebook_path", "path", "paths", "absolute_path", "dir_path", "directory", "include"),
)
_FILE_KINDS: dict[str, Kind] = {hosts.WRITE: "write", hosts.OVERWRITE: "overwrite", hosts.DELETE: "delete"}
_PATCH_HEADERS: dict[str, Kind] = {"*** Add File": "overwrite", "*** Update File": "write", "*** Delete File": "delete"}


class Payload:
    def __init__(self, registered: hosts.Host, raw: bytes) -> None:
        sent = _parse(raw)
        host = self.host = registered.real_caller(sent)
        self._fields = host.read(sent)
        self.event = _text(self._fields, "hook_event_name", "hookEventName") or host.tool_event
        events = host.events
        if self.event not in events:
            raise UserError(f"the event must be {' or '.join(events)}")
        opened_in = next(filter(None, map(os.environ.get, host.project_variables)), "")
        opened_in = opened_in or _text(self._fields, "project")
        self.cwd = _text(self._fields, "cwd") or opened_in or os.getcwd()
        if not self.cwd.startswith("/"):
            raise UserError("`cwd` must be an absolute path")
        self.project = os.path.abspath(opened_in or _project_of_process(self.cwd))
        self.session = _text(self._fields, "session_id", "sessionId")
        self.tool = _text(self._fields, "tool_name", "toolName")
        self.call_id = _text(self._fields, "tool_use_id", "toolUseId") or _text(self._fields, "timestamp")
        self.turn = _text(self._fields, host.turn_field) if host.turn_field else ""
        self.subagent = _text(self._fields, "agent_id")
        self.prompt = str(self._fields.get("prompt") or "")
        self.mode = _text(self._fields, "permission_mode", "permissionMode")
        self.transcript = _text(self._fields, "transcript_path")
        if self.transcript and self.subagent:
            self.transcript = host.transcript_of(self.transcript, self.subagent)
        given = _field(self._fields, "tool_input", "toolInput")
        self.given: dict[str, Any] | None = given if isinstance(given, dict) else None

    def is_of(self, tools: str) -> bool:
        return self.tool in tools.split()

    @property
    def is_from_person(self) -> bool:
        """For a `turn_event`."""
        is_continuation = bool(self.subagent or self._fields.get("is_internal_continuation"))
        return not is_continuation and self.host.is_from_person(self.prompt)

    @property
    def is_compaction(self) -> bool:
        """For a `session_event`."""
        return self._fields.get("source") == "compact"

    @property
    def exit_status(self) -> int:
        """For an after-tool event: that of an interrupt if there was one, which is all that undo asks."""
        result = self._fields.get("tool_response")
        is_interrupted = self._fields.get("is_interrupt") or (isinstance(result, dict) and result.get("interrupted"))
        return _INTERRUPTED if is_interrupted else 0

    def caller(self) -> undo.Caller:
        caller = undo.Caller(undo.agent_author(self.host.name, self.session, self.subagent), self.cwd)
        caller.is_agent, caller.turn, caller.transcript = True, self.turn, self.transcript
        caller.host, caller.hook = host_process(), int(os.environ.get("SHELLHOOK_HOOK") or os.getpid())
        if self.tool:
            caller.call = _text(self._fields, "tool_use_id", "toolUseId")
            caller.call = caller.call or ("" if self.event == self.host.question_event else self._own_id())
        caller.is_background, caller.parent_shell = self._is_background(), os.environ.get("SHELLHOOK_SESSION", "")
        if isinstance(milliseconds := self._fields.get("duration_ms"), int) and self.host.tells_start:
            caller.ran_seconds = (milliseconds + 1) / 1000
        return caller

    def _is_background(self) -> bool:
        """The model asked for that, or the host's result says that it came to it, by a key or a timeout."""
        given, result = self.given or {}, self._fields.get("tool_response")
        is_asked_for = self.tool == "Monitor" or given.get("run_in_background") or given.get("is_background")
        return bool(is_asked_for or (isinstance(result, dict) and result.get("backgroundTaskId")))

    def _own_id(self) -> str:
        """For a host that gives a call no id: something that is the same at each hook and event of the call."""
        subjects = [(self.given or {}).get(name) for name in self.host.tools.get(self.tool, ())[1:]]
        return undo.key(ascii((self.tool, subjects)))

    def request(self) -> Request | None:
        """None for a tool that is known to be harmless."""
        given = self.given
        if not self.tool or given is None:
            raise UserError("a tool call needs `tool_name`, and an object as `tool_input`")
        read = self._guarded_reads(given) if self.is_of(self.host.reading) else []
        if self.is_of(self.host.harmless) and not read:
            return None
        request = Request(
            cwd=os.path.normpath(self.cwd),
            actor="agent",
            project=self.project,
            source=self.host.name,
            session=self.session,
            tool=self.tool,
        )
        if read:
            request.effects = [Effect.on_file("read", path, self.cwd) for path in read]
            for effect in request.effects if isinstance(given.get("pattern"), str) else ():
                effect.recursive, effect.words = True, [given["pattern"], *_globs(given)]
            request.content = files.compact_json(given)
            return request
        if self.tool not in self.host.tools:
            if self.tool == self.host.leaves_work_tree:
                tool_effects.fill_in_work_tree_exit(request, self.host, given)
            else:
                tool_effects.fill_in_unknown_tool(request, given)
            # Last, or the evidence would take it for an earlier command that may have changed the files.
            request.effects, request.content = [*request.effects, Effect("tool", self.tool)], files.compact_json(given)
            return request
        purpose, *spellings = self.host.tools[self.tool]
        subject = _text(given, *spellings)
        if not subject.strip():
            raise UserError(f"{self.tool} needs `{spellings[0]}`")
        if purpose == hosts.COMMAND:
            self._fill_in_command(request, subject, given)
            return request
        request.content = files.compact_json(given)
        if purpose == hosts.PATCH:
            request.effects = _patch_effects(subject, request.cwd)
        else:
            kind = _FILE_KINDS[purpose]
            request.effects = [Effect.on_file(kind, path, self.cwd) for path in self._readings(subject, purpose)]
            for effect in request.effects if kind == "delete" else ():
                effect.recursive = os.path.isdir(effect.path)
        if not request.effects:
            raise UserError("the patch names no file")
        return request

    def _guarded_reads(self, given: dict[str, Any]) -> list[str]:
        """Of the paths that a tool would read, those on which the gate may have something to say."""
        values = (given.get(name) for name in _READ_FIELDS)
        listed = (each for value in values for each in (value if isinstance(value, list) else [value]))
        paths = [
            os.path.join(self.cwd, os.path.expanduser(each))
            for each in listed
            if isinstance(each, str) and "\0" not in each
        ]
        suspect = [path for path in paths if any(map(places.may_hold_secret, {path, os.path.realpath(path)}))]
        if isinstance(given.get("pattern"), str) and (given.get("output_mode") or self.host.search_mode) == "content":
            globs = _globs(given)
            if not globs or any(map(places.may_match_secret, globs)):
                suspect += [os.path.normpath(os.path.join(self.cwd, _text(given, "path", "dir_path", "directory")))]
        suspect += filter(self._may_hold_stray, filter(places.is_data_or_settings, paths))
        return list(dict.fromkeys([*suspect, *filter(by_secrets.is_in_store, paths)]))

    def _may_hold_stray(self, path: str) -> bool:
        return screening.may_hold_stray(path, Request(cwd=self.cwd, project=self.project))

    def _readings(self, path: str, purpose: str) -> list[str]:
        """Each file that the host may take the path for."""
        paths = {path, path.strip()}
        if self.host.repairs_paths:
            paths |= repaired_paths.readings(path, self.cwd, searches=purpose == hosts.WRITE)
        return sorted(paths)

    def _fill_in_command(self, request: Request, command: str, given: dict[str, Any]) -> None:
        request.command = command
        for name in self.host.folder_fields:
            if folder := _text(given, name):
                request.cwd = os.path.normpath(os.path.join(self.cwd, folder))
        if self.host.uses_login_shell and os.environ.get("SHELL", "").endswith("/zsh"):
            request.shell = "zsh"
        # A host with a patch tool also applies `apply_patch <<EOF` when it comes as a command.
        if any(purpose == hosts.PATCH and name in command for name, (purpose, *_) in self.host.tools.items()):
            request.effects = _patch_effects(command, request.cwd)


def host_process() -> int:
    """Return the host that has started this hook, or 0 if that cannot be told."""
    given = os.environ.get("SHELLHOOK_HOST", "")
    if given.isdecimal():
        return int(given)
    return next((pid for pid, name in processes.ancestry(os.getppid()).items() if name not in _SHELLS), 0)


def sender(registered: hosts.Host, raw: bytes) -> hosts.Host:
    """Who is to be answered, even if the input is bad."""
    try:
        return registered.real_caller(_parse(raw))
    except UserError:
        return registered


def _project_of_process(cwd: str) -> str:
    """Codex names no project, and its `cwd` follows a command's `workdir`. But it starts hooks where it was opened."""
    try:
        started_in = os.getcwd()
    except OSError:
        return cwd
    if started_in == cwd:
        return cwd
    return started_in if state.find(started_in) else cwd


def _parse(raw: bytes) -> dict[str, Any]:
    if len(raw) > limits.PAYLOAD_BYTES:
        raise LimitError(f"the hook's input is over the limit of {limits.PAYLOAD_BYTES >> 20} MiB")
    try:
        fields = files.parse_json(raw.decode())
    except ValueError as error:
        raise UserError(f"the hook's input is not JSON: {error}") from None
    if not isinstance(fields, dict):
        raise UserError("the hook's input is not a JSON object")
    return fields


def _field(fields: dict[str, Any], *spellings: str) -> Any:
    values = [fields[name] for name in spellings if fields.get(name) is not None]
    if any(value != values[0] for value in values[1:]):
        raise UserError(" and ".join(f"`{name}`" for name in spellings if name in fields) + " disagree")
    return values[0] if values else None


def _text(fields: dict[str, Any], *spellings: str) -> str:
    value = _field(fields, *spellings)
    if value is not None and (not isinstance(value, str) or "\0" in value):
        raise UserError(f"`{spellings[0]}` must be text, with no NUL")
    return value or ""


def _globs(given: dict[str, Any]) -> list[str]:
    """Those to which a search tool keeps."""
    kind = _text(given, "type")
    return _text(given, "glob", "include", "include_pattern").split() or [f"*.{kind}"] * bool(kind)


def _patch_effects(patch: str, cwd: str) -> list[Effect]:
    """Codex trims a line before it looks for a header, so an indented one counts."""
    effects: list[Effect] = []
    for line in patch.split("\n"):
        header, _, path = (part.strip() for part in line.partition(":"))
        if header in _PATCH_HEADERS:
            effects.append(Effect.on_file(_PATCH_HEADERS[header], path, cwd))
        elif header == "*** Move to":
            if effects:
                effects[-1].kind = "move"
            effects.append(Effect.on_file("overwrite", path, cwd))
    return effects
