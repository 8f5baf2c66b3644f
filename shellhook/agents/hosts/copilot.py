"""Copilot CLI, which calls the hook through its own settings or through Claude Code's, in a different form for each.

Its input names no permission mode, so it is never answered `ask`. `allow` would defeat the user's deny rules.
"""

from shellhook.agents.hosts.base import Fields, Host, Tool, json_line
from shellhook.core import files
from shellhook.core.i18n import tr

# Input in its own form names no event, but each event has a telltale field. The first match counts.
_EVENT_BY_FIELD = {
    "toolResult": "postToolUse",
    "error": "postToolUseFailure",
    "toolName": "preToolUse",
    "prompt": "userPromptSubmitted",
    "source": "sessionStart",
    "stopReason": "agentStop",
    "reason": "sessionEnd",
}
# In Claude Code's form, events and tools have Claude Code's names. A tool's arguments stay Copilot's own.
_EVENT_BY_CLAUDE_NAME = {"userPromptSubmit": "userPromptSubmitted", "stop": "agentStop"}
_TOOL_BY_CLAUDE_NAME = {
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


class Copilot(Host):
    name = "copilot"
    title = "Copilot CLI"
    programs = ("copilot",)

    folder = ".github"
    home_folder = ".copilot"
    folder_variable = "COPILOT_HOME"
    shares_folder = True
    settings_file = "hooks/shellhook.json"
    settings_version = 1

    session_event = "sessionStart"
    turn_event = "userPromptSubmitted"
    tool_event = "preToolUse"
    question_event = "permissionRequest"
    after_events = ("postToolUse", "postToolUseFailure")
    stop_event = "agentStop"
    other_end_events = ("sessionEnd",)
    note_events = ()
    project_variables = ("COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR")

    tools = {
        "bash": Tool("command", ["command"]),
        "powershell": Tool("command", ["command"]),
        "create": Tool("overwrite", ["path"]),
        "edit": Tool("write", ["path"]),
        "apply_patch": Tool("patch", ["input", "patch"]),
    }
    # Both SQL tools work on the conversation's own database.
    harmless_tools = {
        "view", "grep", "rg", "glob", "task", "skill", "read_bash", "list_bash", "stop_bash", "sql",
        "session_store_sql", "read_agent", "list_agents", "write_agent", "web_fetch", "web_search", "ask_user",
        "update_todo", "report_intent", "task_complete", "exit_plan_mode", "fetch_copilot_cli_documentation",
    }  # fmt: skip
    reading_tools = {"view", "grep", "rg"}
    search_mode = "files_with_matches"
    uses_login_shell = False

    def hook_entry(self, command: str, timeout_seconds: int, matcher: str) -> Fields:
        return {"type": "command", "bash": command, "timeoutSec": timeout_seconds}

    def activation_step(self) -> str:
        return tr("Copilot CLI runs a project's hooks only in a folder that you have trusted.")

    def normalise(self, fields: Fields) -> Fields:
        arguments = _parse_arguments(fields.get("toolArgs", fields.get("tool_input")))
        tool = _own_tool_name(fields.get("toolName", fields.get("tool_name")), arguments)
        return {
            **fields,
            "hook_event_name": _own_event_name(fields),
            "toolName": tool,
            "tool_name": tool,
            "tool_input": arguments,
            "timestamp": _time_of_day(fields.get("timestamp")),
        }

    def denial(self, reason: str) -> str:
        return json_line({"permissionDecision": "deny", "permissionDecisionReason": reason})

    def note(self, event: str, context: str, warning: str = "") -> str:
        return json_line({"additionalContext": context})


def _own_event_name(fields: Fields) -> object:
    event = fields.get("hook_event_name") or fields.get("hookName")
    if not event:
        return next((name for field, name in _EVENT_BY_FIELD.items() if field in fields), "")
    if not isinstance(event, str):
        return event  # the hook refuses it later
    event = event[0].lower() + event[1:]
    return _EVENT_BY_CLAUDE_NAME.get(event, event)


def _own_tool_name(tool: object, arguments: object) -> object:
    """Return Copilot's name for a tool. Its editor stands for several tools, which the arguments tell apart."""
    if isinstance(tool, str):
        tool = _TOOL_BY_CLAUDE_NAME.get(tool, tool)
    if tool not in ("edit", "str_replace_editor") or not isinstance(arguments, dict):
        return tool
    if "path" not in arguments:
        return "apply_patch"
    return arguments["command"] if arguments.get("command") in ("view", "create") else "edit"


def _parse_arguments(arguments: object) -> object:
    """A patch comes as bare text, and other arguments may come as JSON in a string."""
    if not isinstance(arguments, str):
        return arguments
    if not arguments.lstrip().startswith("{"):
        return {"input": arguments}
    try:
        return files.parse_json(arguments)
    except ValueError:
        return arguments


def _time_of_day(timestamp: object) -> str:
    """Spell a call's time alike for both forms, since it serves as the call's id. One has milliseconds, one ISO."""
    if not isinstance(timestamp, int):
        return str(timestamp or "").partition("T")[2]
    seconds = timestamp // 1000
    return f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{timestamp % 1000:03}Z"
