"""Gemini CLI. Its input names no permission mode, so it is never answered `ask`. `allow` grants nothing."""

from shellhook.agents.hosts.base import Fields, Host, Tool
from shellhook.core.i18n import tr


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    programs = ("gemini",)

    folder = ".gemini"
    folder_variable = "GEMINI_CLI_HOME"
    folder_below_variable = ".gemini"
    settings_file = "settings.json"
    allows_comments = True

    turn_event = "BeforeAgent"
    tool_event = "BeforeTool"
    question_event = ""
    after_events = ("AfterTool",)
    stop_event = "AfterAgent"
    other_end_events = ("SessionEnd",)
    note_events = ("BeforeAgent",)
    project_variables = ("GEMINI_PROJECT_DIR",)

    tools = {
        "run_shell_command": Tool("command", ["command"]),
        "write_file": Tool("overwrite", ["file_path"]),
        "replace": Tool("write", ["file_path"]),
    }
    harmless_tools = {
        "read_file", "read_many_files", "list_directory", "glob", "grep_search", "search_file_content",
        "google_web_search", "web_fetch", "write_todos", "ask_user", "activate_skill", "get_internal_docs",
        "enter_plan_mode", "exit_plan_mode", "update_topic", "list_background_processes", "read_background_output",
        "invoke_agent", "complete_task", "read_mcp_resource", "list_mcp_resources", "tracker_list_tasks",
        "tracker_get_task", "tracker_visualize",
    }  # fmt: skip
    reading_tools = {"read_file", "read_many_files", "grep_search", "search_file_content"}
    folder_fields = ("dir_path",)
    uses_login_shell = False
    repairs_paths = True

    def hook_entry(self, command: str, timeout_seconds: int, matcher: str) -> Fields:
        """Gemini CLI reads the timeout as milliseconds."""
        return super().hook_entry(command, timeout_seconds * 1000, matcher)

    def activation_step(self) -> str:
        return tr("Gemini CLI runs a project's hooks only in a folder that you have trusted.")
