"""Gemini CLI. Its payload names no permission mode, so it is never asked; `allow` grants nothing."""

from __future__ import annotations

from collections.abc import Callable

from shellhook.agents.hosts import COMMAND, OVERWRITE, WRITE, Fields, Host


class Gemini(Host):
    name, title, programs = "gemini", "Gemini CLI", ("gemini",)
    folder = ".gemini"
    folder_variable, below_variable = "GEMINI_CLI_HOME", ".gemini"
    settings_file = "settings.json"
    allows_comments = True
    project_variables = ("GEMINI_PROJECT_DIR",)
    tool_event = "BeforeTool"
    after_events = ("AfterTool",)
    question_event, other_end_events = "", ("SessionEnd",)
    turn_event, stop_event, note_events = "BeforeAgent", "AfterAgent", ("BeforeAgent",)
    tools = {
        "run_shell_command": (COMMAND, "command"),
        "write_file": (OVERWRITE, "file_path"),
        "replace": (WRITE, "file_path"),
    }
    harmless = """
        read_file read_many_files list_directory glob grep_search search_file_content google_web_search
        web_fetch write_todos ask_user activate_skill get_internal_docs enter_plan_mode exit_plan_mode
        update_topic list_background_processes read_background_output invoke_agent complete_task
        read_mcp_resource list_mcp_resources tracker_list_tasks tracker_get_task tracker_visualize
    """
    reading = "read_file read_many_files grep_search search_file_content"
    folder_fields = ("dir_path",)
    uses_login_shell = False
    repairs_paths = True

    def registration(self, command: str, seconds: int, matcher: str) -> Fields:
        return super().registration(command, seconds * 1000, matcher)

    def activation(self, tr: Callable[[str], str]) -> str:
        return tr("Gemini CLI runs a project's hooks only in a folder that you have trusted.")


HOST = Gemini()
