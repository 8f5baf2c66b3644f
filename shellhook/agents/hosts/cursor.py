"""Cursor, through its own settings or those of Claude Code. It is reported to ignore `ask` and `allow`."""

from shellhook.agents.hosts.base import Fields, Host, Tool, json_line

_PATH_FIELDS = ["file_path", "path"]


class Cursor(Host):
    name = "cursor"
    title = "Cursor"
    programs = ("cursor", "cursor-agent")

    folder = ".cursor"
    settings_file = "hooks.json"
    settings_version = 1

    session_event = "sessionStart"
    turn_event = "beforeSubmitPrompt"
    tool_event = "preToolUse"
    question_event = ""
    after_events = ("postToolUse", "postToolUseFailure")
    stop_event = "stop"
    other_end_events = ("sessionEnd",)
    note_events = ()
    turn_field = "generation_id"

    tools = {
        "Shell": Tool("command", ["command"]),
        "Write": Tool("overwrite", _PATH_FIELDS),
        "StrReplace": Tool("write", _PATH_FIELDS),
        "Edit": Tool("write", _PATH_FIELDS),
        "Delete": Tool("delete", _PATH_FIELDS),
    }
    harmless_tools = {
        "Read", "Grep", "Glob", "List", "LS", "SemanticSearch", "ReadLints", "Task", "TodoWrite", "WebFetch",
        "WebSearch", "AskQuestion",
    }  # fmt: skip
    reading_tools = {"Read", "Grep"}
    folder_fields = ("cwd", "working_directory")

    def hook_entry(self, command: str, timeout_seconds: int, matcher: str) -> Fields:
        return {"command": command, "timeout": timeout_seconds}

    def normalise(self, fields: Fields) -> Fields:
        return {"session_id": fields.get("conversation_id"), **fields, "project": _project(fields)}

    def silence(self, event: str) -> str:
        """Cursor is reported to treat a hook that prints nothing as one that has failed."""
        return json_line({"continue": True} if event == self.turn_event else {})

    def denial(self, reason: str) -> str:
        return json_line({"permission": "deny", "user_message": reason, "agent_message": reason})

    def note(self, event: str, context: str, warning: str = "") -> str:
        return json_line({"additional_context": context})


def _project(fields: Fields) -> str:
    """Return the root of the workspace that holds `cwd`, or else the first root."""
    listed = fields.get("workspace_roots")
    roots = [root for root in listed if isinstance(root, str)] if isinstance(listed, list) else []
    for root in roots:
        if f"{fields.get('cwd')}/".startswith(root + "/"):
            return root
    return roots[0] if roots else ""
