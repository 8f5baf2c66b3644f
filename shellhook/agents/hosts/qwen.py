"""Qwen Code: Claude Code's protocol, with tools like Gemini CLI's. `allow` grants nothing."""

from __future__ import annotations

from shellhook.agents.hosts import COMMAND, OVERWRITE, WRITE, Fields, Host


class Qwen(Host):
    name, title, programs = "qwen", "Qwen Code", ("qwen",)
    folder = ".qwen"
    folder_variable = "QWEN_HOME"
    settings_file = "settings.json"
    allows_comments = True
    skills_folder = ".qwen/skills"
    loads_only_at_root = True
    project_variables = ("QWEN_PROJECT_DIR",)
    after_events = ("PostToolUse", "PostToolUseFailure")
    refusal_event, other_end_events = "PermissionDenied", ("SessionEnd",)
    turn_field = "prompt_id"
    tools = {
        "run_shell_command": (COMMAND, "command"),
        "monitor": (COMMAND, "command"),
        "write_file": (OVERWRITE, "file_path"),
        "edit": (WRITE, "file_path"),
        "notebook_edit": (WRITE, "notebook_path"),
    }
    harmless = """
        read_file zoom_image display_image grep_search glob list_directory lsp web_fetch web_search todo_write skill
        agent list_agents send_message tool_call tool_search enter_plan_mode exit_plan_mode ask_user_question
        task_create task_update task_list task_stop cron_list loop_wakeup structured_output read_mcp_resource
        report_findings get_goal update_goal propose_goal
    """
    reading = "read_file grep_search"
    leaves_work_tree = "exit_worktree"
    folder_fields = ("directory",)
    uses_login_shell = False
    asking_modes = ("default", "auto-edit", "plan")

    def registration(self, command: str, seconds: int, matcher: str) -> Fields:
        """0.15 reads a timeout as milliseconds, and later versions do so from 1000 up."""
        return super().registration(command, seconds * 1000, matcher)


HOST = Qwen()
