"""Cursor, through its own settings or those of Claude Code. It is reported to ignore `ask` and `allow`."""

from __future__ import annotations

from shellhook.agents.hosts import COMMAND, DELETE, OVERWRITE, WRITE, Fields, Host, as_line

_PATH = ("file_path", "path")


class Cursor(Host):
    name, title, programs = "cursor", "Cursor", ("cursor", "cursor-agent")
    folder = ".cursor"
    settings_file, settings_version = "hooks.json", 1
    session_event = "sessionStart"
    tool_event = "preToolUse"
    after_events = ("postToolUse", "postToolUseFailure")
    question_event, other_end_events = "", ("sessionEnd",)
    turn_event, stop_event, note_events = "beforeSubmitPrompt", "stop", ()
    turn_field = "generation_id"
    tools = {
        "Shell": (COMMAND, "command"),
        "Write": (OVERWRITE, *_PATH),
        "StrReplace": (WRITE, *_PATH),
        "Edit": (WRITE, *_PATH),
        "Delete": (DELETE, *_PATH),
    }
    harmless = "Read Grep Glob List LS SemanticSearch ReadLints Task TodoWrite WebFetch WebSearch AskQuestion"
    reading = "Read Grep"
    folder_fields = ("cwd", "working_directory")

    def registration(self, command: str, seconds: int, matcher: str) -> Fields:
        return {"command": command, "timeout": seconds}

    def read(self, fields: Fields) -> Fields:
        roots, cwd = fields.get("workspace_roots"), fields.get("cwd")
        roots = [root for root in roots if isinstance(root, str)] if isinstance(roots, list) else []
        project = next((root for root in roots if f"{cwd}/".startswith(root + "/")), "".join(roots[:1]))
        return {"session_id": fields.get("conversation_id"), **fields, "project": project}

    def silence(self, event: str) -> str:
        """It is reported to take no output at all for a hook that has failed."""
        return as_line({"continue": True} if event == self.turn_event else {})

    def denial(self, reason: str) -> str:
        return as_line({"permission": "deny", "user_message": reason, "agent_message": reason})

    def note(self, event: str, context: str, warning: str = "") -> str:
        return as_line({"additional_context": context})


HOST = Cursor()
