"""WorkBuddy, and the CodeBuddy engine that it runs on. Headless, `ask` runs the call; `allow` defeats deny rules."""

from __future__ import annotations

from shellhook.core.hosts import CLAUDE_HARMLESS, CLAUDE_TOOLS, COMMAND, OVERWRITE, WRITE, Host, nanoseconds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.hosts import Course, Fields

_IDE_PATH = ("filePath", "file_path", "path")


class WorkBuddy(Host):
    name, title, programs = "workbuddy", "WorkBuddy", ("workbuddy", "codebuddy")
    folder = ".workbuddy"
    skills_folder = ""
    session_matcher = "startup|resume|clear|compact|new"
    project_variables = ("CODEBUDDY_PROJECT_DIR", "CLAUDE_PROJECT_DIR")
    after_events = ("PostToolUse", "PostToolUseFailure")
    refusal_event, other_end_events = "PermissionDenied", ("SubagentStop",)
    calls_again = True
    turn_field = "generation_id"
    tools = {
        **CLAUDE_TOOLS,
        "execute_command": (COMMAND, "command", "cmd"),
        "write_to_file": (OVERWRITE, *_IDE_PATH),
        "replace_in_file": (WRITE, *_IDE_PATH),
    }
    harmless = CLAUDE_HARMLESS + "WaitForMcpServers DeferExecuteTool REPL read_file list_dir search_file search_content"
    reading = "Read Grep NotebookRead read_file search_content"
    search_mode = "files_with_matches"
    delegating = "Agent Task"
    leaves_work_tree = "LeaveWorktree"

    def read_record(self, record: Fields, course: Course) -> None:
        kind = record["type"] if record.get("callId") == course.call else ""
        if kind == "function_call_result":
            course.ended = nanoseconds(record["timestamp"])
            course.was_refused = str(record.get("providerData", {}).get("error")).startswith("No (tell ")


HOST = WorkBuddy()
