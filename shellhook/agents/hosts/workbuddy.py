"""WorkBuddy, and the CodeBuddy engine that it runs on. Headless, `ask` runs the call; `allow` defeats deny rules."""

from __future__ import annotations

from shellhook.agents.hosts import (
    CLAUDE_HARMLESS,
    CLAUDE_TOOLS,
    COMMAND,
    OVERWRITE,
    WRITE,
    CallTiming,
    Fields,
    Host,
    nanoseconds,
)

_IDE_PATH = ("filePath", "file_path", "path")
_ALIASES = """
    read_file list_dir list_files search_file search_content web_search web_fetch use_skill task ask_followup_question
    todo_write team_create team_delete send_message
"""
# What these schedule or delegate comes back to the hook as calls of its own.
_OF_THE_ENGINE = """
    WaitForMcpServers DeferExecuteTool REPL ViewImage ListMcpResources ReadMcpResource TeamCreate TeamDelete SkillManage
    AskUserForStructuredInput SendUserMessage PushNotification ReportFindings MemoryRecall MemoryUpdate SaveMemory
    CronCreate CronDelete RemoteHostContext A2AGetAgentCard A2AGetTask
"""
# These show things to the person, or keep the app's own records.
_OF_THE_APP = """
    present_files screenshot_file_preview show_widget widget_guidelines read_me open_result_view preview_url
    deliver_attachments conversation_search automation_update mcp__connector-proxy__conversation_search
    mcp__connector-proxy__automation_update mcp__connector-proxy__workbuddy_app_set_conversation_title
"""
# These save files, send them away or drive other programs. They are judged by their arguments, like unknown tools.
ACTING_TOOLS = """
    ImageGen image_gen VideoGen AudioTranscribe LibraryUpload Artifact ArtifactControl WeChatReply WeComReply
    A2ASendMessage A2ACancelTask ComputerUse ComputerProvider RemoteHostAutomation DelegateTool SlashCommand Workflow
    WeComChannel EnterWorktree LeaveWorktree
"""


class WorkBuddy(Host):
    name, title, programs = "workbuddy", "WorkBuddy", ("workbuddy", "codebuddy")
    folder = ".workbuddy"
    other_folders = {".workbuddy-ai": "WORKBUDDY_CONFIG_DIR", ".codebuddy": "CODEBUDDY_CONFIG_DIR"}
    skills_folder = ""
    session_matcher = "startup|resume|clear|compact|new"
    project_variables = ("CODEBUDDY_PROJECT_DIR", "CLAUDE_PROJECT_DIR")
    after_events = ("PostToolUse", "PostToolUseFailure")
    refusal_event, other_end_events = "PermissionDenied", ("SubagentStop",)
    calls_again = True  # before its engine 2.184
    turn_field = "generation_id"
    tools = {
        **CLAUDE_TOOLS,
        "execute_command": (COMMAND, "command", "cmd"),
        "write_to_file": (OVERWRITE, *_IDE_PATH),
        "replace_in_file": (WRITE, *_IDE_PATH),
    }
    harmless = CLAUDE_HARMLESS + _ALIASES + _OF_THE_ENGINE + _OF_THE_APP
    reading = "Read Grep NotebookRead read_file search_content"
    search_mode = "files_with_matches"
    delegating = "Agent Task task"
    leaves_work_tree = "LeaveWorktree"

    def read_record(self, record: Fields, course: CallTiming) -> None:
        kind = record["type"] if record.get("callId") == course.call else ""
        if kind == "function_call_result":
            course.ended = nanoseconds(record["timestamp"])
            course.was_refused = str(record.get("providerData", {}).get("error")).startswith("No (tell ")


HOST = WorkBuddy()
