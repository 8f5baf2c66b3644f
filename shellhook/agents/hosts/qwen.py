"""Qwen Code, which has Claude Code's protocol and tools like Gemini CLI's. `allow` grants nothing."""

from shellhook.agents.hosts.base import Fields, Host, Tool


class Qwen(Host):
    name = "qwen"
    title = "Qwen Code"
    programs = ("qwen",)

    folder = ".qwen"
    folder_variable = "QWEN_HOME"
    settings_file = "settings.json"
    allows_comments = True
    skills_folder = ".qwen/skills"
    loads_only_at_root = True

    refusal_event = "PermissionDenied"
    after_events = ("PostToolUse", "PostToolUseFailure")
    other_end_events = ("SessionEnd",)
    project_variables = ("QWEN_PROJECT_DIR",)
    turn_field = "prompt_id"

    tools = {
        "run_shell_command": Tool("command", ["command"]),
        "monitor": Tool("command", ["command"]),
        "write_file": Tool("overwrite", ["file_path"]),
        "edit": Tool("write", ["file_path"]),
        "notebook_edit": Tool("write", ["notebook_path"]),
    }
    harmless_tools = {
        "read_file", "zoom_image", "display_image", "grep_search", "glob", "list_directory", "lsp", "web_fetch",
        "web_search", "todo_write", "skill", "agent", "list_agents", "send_message", "tool_call", "tool_search",
        "enter_plan_mode", "exit_plan_mode", "ask_user_question", "task_create", "task_update", "task_list",
        "task_stop", "cron_list", "loop_wakeup", "structured_output", "read_mcp_resource", "report_findings",
        "get_goal", "update_goal", "propose_goal",
    }  # fmt: skip
    reading_tools = {"read_file", "grep_search"}
    work_tree_exit_tool = "exit_worktree"
    folder_fields = ("directory",)
    uses_login_shell = False

    asking_modes = ("default", "auto-edit", "plan")

    def hook_entry(self, command: str, timeout_seconds: int, matcher: str) -> Fields:
        """Qwen Code 0.15 reads any timeout as milliseconds, and later versions do so for 1000 or more."""
        return super().hook_entry(command, timeout_seconds * 1000, matcher)
