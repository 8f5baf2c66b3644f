"""Copilot CLI, through its own hooks or the settings of Claude Code.

Its payload names no permission mode, so it is never asked. `allow` would defeat the deny rules of the user.
"""

from __future__ import annotations

from collections.abc import Callable

from shellhook.agents.hosts import COMMAND, OVERWRITE, PATCH, WRITE, Fields, Host, as_line
from shellhook.core import files

# Its own payloads name no event, but each has a field that gives it away.
_EVENT_BY_FIELD = {
    "toolResult": "postToolUse",
    "error": "postToolUseFailure",
    "toolName": "preToolUse",
    "prompt": "userPromptSubmitted",
    "source": "sessionStart",
    "stopReason": "agentStop",
    "reason": "sessionEnd",
}
_OWN_EVENTS = {"userPromptSubmit": "userPromptSubmitted", "stop": "agentStop"}  # for those of Claude Code's settings
# What it calls its tools in front of a hook from Claude Code's settings. Their fields stay its own.
_OWN_NAMES = {
    "Bash": "bash",
    "Write": "create",
    "Edit": "edit",
    "Read": "view",
    "Grep": "grep",
    "Glob": "glob",
    "Agent": "task",
    "Task": "task",
    "Skill": "skill",
    "WebFetch": "web_fetch",
    "WebSearch": "web_search",
    "TodoWrite": "update_todo",
    "AskUserQuestion": "ask_user",
}
_EDITOR_COMMANDS = {"view": "view", "create": "create"}


class Copilot(Host):
    name, title, programs = "copilot", "Copilot CLI", ("copilot",)
    folder, home_folder, shares_folder = ".github", ".copilot", True
    folder_variable = "COPILOT_HOME"
    settings_file, settings_version = "hooks/shellhook.json", 1
    project_variables = ("COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR")
    session_event = "sessionStart"
    tool_event = "preToolUse"
    after_events = ("postToolUse", "postToolUseFailure")
    question_event, other_end_events = "permissionRequest", ("sessionEnd",)
    turn_event, stop_event, note_events = "userPromptSubmitted", "agentStop", ()
    tools = {
        "bash": (COMMAND, "command"),
        "powershell": (COMMAND, "command"),
        "create": (OVERWRITE, "path"),
        "edit": (WRITE, "path"),
        "apply_patch": (PATCH, "input", "patch"),
    }
    # Both SQL tools work on the conversation's own database.
    harmless = """
        view grep rg glob task skill read_bash list_bash stop_bash sql session_store_sql read_agent list_agents
        write_agent web_fetch web_search ask_user update_todo report_intent task_complete exit_plan_mode
        fetch_copilot_cli_documentation
    """
    reading = "view grep rg"
    search_mode = "files_with_matches"
    uses_login_shell = False

    def registration(self, command: str, seconds: int, matcher: str) -> Fields:
        return {"type": "command", "bash": command, "timeoutSec": seconds}

    def activation(self, tr: Callable[[str], str]) -> str:
        return tr("Copilot CLI runs a project's hooks only in a folder that you have trusted.")

    def read(self, fields: Fields) -> Fields:
        event = (
            fields.get("hook_event_name")
            or fields.get("hookName")
            or next((_EVENT_BY_FIELD[k] for k in _EVENT_BY_FIELD if k in fields), "")
        )
        if isinstance(event, str):
            event = event[:1].lower() + event[1:]
            event = _OWN_EVENTS.get(event, event)
        tool, given = fields.get("toolName", fields.get("tool_name")), fields.get("toolArgs", fields.get("tool_input"))
        tool = _OWN_NAMES.get(tool, tool) if isinstance(tool, str) else tool
        if isinstance(given, str):
            given = _arguments(given)
        if tool in ("edit", "str_replace_editor") and isinstance(given, dict):  # Claude's `Edit` stands for three
            tool = _EDITOR_COMMANDS.get(str(given.get("command")), "edit") if "path" in given else "apply_patch"
        read = {"hook_event_name": event, "toolName": tool, "tool_name": tool, "tool_input": given}
        return {**fields, **read, "timestamp": _time_of_day(fields.get("timestamp"))}

    def denial(self, reason: str) -> str:
        return as_line({"permissionDecision": "deny", "permissionDecisionReason": reason})

    def note(self, event: str, context: str, warning: str = "") -> str:
        return as_line({"additionalContext": context})


def _arguments(given: str) -> object:
    """A patch comes as bare text, and other arguments may come as JSON in a string."""
    try:
        return files.parse_json(given) if given.lstrip().startswith("{") else {"input": given}
    except ValueError:
        return given


def _time_of_day(timestamp: object) -> str:
    """It gives one call's time in milliseconds to its own hooks, and in ISO form to Claude Code's."""
    if not isinstance(timestamp, int):
        return str(timestamp or "").partition("T")[2]
    seconds = timestamp // 1000
    return f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{timestamp % 1000:03}Z"


HOST = Copilot()
