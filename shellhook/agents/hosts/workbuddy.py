"""WorkBuddy, and the CodeBuddy engine that it runs on.

It is never answered `ask`, which runs the call when there is nobody to ask. `allow` would defeat the user's deny rules.
"""

from shellhook.agents.hosts.base import CallTiming, Fields, Host, Tool, nanoseconds
from shellhook.agents.hosts.claude_code import COMMON_HARMLESS_TOOLS, COMMON_TOOLS

_PATH_FIELDS = ["filePath", "file_path", "path"]
_HARMLESS_ALIASES = {
    "read_file", "list_dir", "list_files", "search_file", "search_content", "web_search", "web_fetch", "use_skill",
    "task", "ask_followup_question", "todo_write", "team_create", "team_delete", "send_message",
}  # fmt: skip
# Whatever these schedule or delegate comes back to the hook as a call of its own.
_HARMLESS_ENGINE_TOOLS = {
    "WaitForMcpServers", "DeferExecuteTool", "REPL", "ViewImage", "ListMcpResources", "ReadMcpResource", "TeamCreate",
    "TeamDelete", "SkillManage", "AskUserForStructuredInput", "SendUserMessage", "PushNotification", "ReportFindings",
    "MemoryRecall", "MemoryUpdate", "SaveMemory", "CronCreate", "CronDelete", "RemoteHostContext", "A2AGetAgentCard",
    "A2AGetTask",
}  # fmt: skip
# These show things to the person, or keep the desktop app's own records.
_HARMLESS_APP_TOOLS = {
    "present_files", "screenshot_file_preview", "show_widget", "widget_guidelines", "read_me", "open_result_view",
    "preview_url", "deliver_attachments", "conversation_search", "automation_update",
    "mcp__connector-proxy__conversation_search", "mcp__connector-proxy__automation_update",
    "mcp__connector-proxy__workbuddy_app_set_conversation_title",
}  # fmt: skip


class WorkBuddy(Host):
    name = "workbuddy"
    title = "WorkBuddy"
    programs = ("workbuddy", "codebuddy")

    folder = ".workbuddy"
    other_folders = {".workbuddy-ai": "WORKBUDDY_CONFIG_DIR", ".codebuddy": "CODEBUDDY_CONFIG_DIR"}
    skills_folder = ""
    session_matcher = "startup|resume|clear|compact|new"

    refusal_event = "PermissionDenied"
    after_events = ("PostToolUse", "PostToolUseFailure")
    other_end_events = ("SubagentStop",)
    project_variables = ("CODEBUDDY_PROJECT_DIR", "CLAUDE_PROJECT_DIR")
    turn_field = "generation_id"
    repeats_hook_after_yes = True  # engines before 2.184 do

    tools = {
        **COMMON_TOOLS,
        "execute_command": Tool("command", ["command", "cmd"]),
        "write_to_file": Tool("overwrite", _PATH_FIELDS),
        "replace_in_file": Tool("write", _PATH_FIELDS),
    }
    harmless_tools = COMMON_HARMLESS_TOOLS | _HARMLESS_ALIASES | _HARMLESS_ENGINE_TOOLS | _HARMLESS_APP_TOOLS
    reading_tools = {"Read", "Grep", "NotebookRead", "read_file", "search_content"}
    delegating_tools = {"Agent", "Task", "task"}
    work_tree_exit_tool = "LeaveWorktree"
    search_mode = "files_with_matches"

    def read_record(self, record: Fields, timing: CallTiming) -> None:
        if record.get("callId") == timing.call and record["type"] == "function_call_result":
            timing.ended = nanoseconds(record["timestamp"])
            timing.was_refused = str(record.get("providerData", {}).get("error")).startswith("No (tell ")
