"""Claude Code. Cursor and Copilot CLI load its settings too, and then call the hook under its name."""

from shellhook.agents.hosts.base import CallTiming, Fields, Host, Tool, nanoseconds
from shellhook.agents.hosts.copilot import Copilot
from shellhook.agents.hosts.cursor import Cursor

# WorkBuddy's engine has these tools too.
COMMON_TOOLS = {
    "Bash": Tool("command", ["command"]),
    "Monitor": Tool("command", ["command"]),
    "PowerShell": Tool("command", ["command"]),
    "Write": Tool("overwrite", ["file_path"]),
    "Edit": Tool("write", ["file_path"]),
    "MultiEdit": Tool("write", ["file_path"]),
    "NotebookEdit": Tool("write", ["notebook_path"]),
}
COMMON_HARMLESS_TOOLS = {
    "Read", "Glob", "Grep", "LS", "LSP", "NotebookRead", "ToolSearch", "WebFetch", "WebSearch", "Skill", "TodoRead",
    "TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "TaskStop", "BashOutput", "KillShell",
    "EnterPlanMode", "ExitPlanMode", "AskUserQuestion", "CronList", "ListMcpResourcesTool", "ReadMcpResourceTool",
    "StructuredOutput", "Agent", "Task", "SendMessage",
}  # fmt: skip


class ClaudeCode(Host):
    name = "claude-code"
    title = "Claude Code"
    programs = ("claude",)

    folder = ".claude"
    folder_variable = "CLAUDE_CONFIG_DIR"
    settings_file = "settings.json"
    skills_folder = ".claude/skills"
    loads_only_at_root = True

    after_events = ("PostToolUse", "PostToolUseFailure")
    other_end_events = ("SessionEnd",)
    note_events = ("UserPromptSubmit", "PreToolUse")
    project_variables = ("CLAUDE_PROJECT_DIR",)
    turn_field = "prompt_id"
    reports_duration = True

    tools = COMMON_TOOLS
    harmless_tools = COMMON_HARMLESS_TOOLS | {"ListAgents", "ReportFindings", "ScheduleWakeup"}
    reading_tools = {"Read", "Grep", "NotebookRead"}
    work_tree_exit_tool = "ExitWorktree"
    search_mode = "files_with_matches"

    asking_modes = ("default", "acceptEdits", "plan")
    approved_tool = "Bash"

    def real_caller(self, fields: Fields) -> Host:
        """Go by the input alone, since a host that was started from another one has that one's variables."""
        if "cursor_version" in fields:
            return Cursor()
        if "timestamp" in fields and "permission_mode" not in fields and "tool_use_id" not in fields:
            return Copilot()
        return self

    def subagent_transcript(self, transcript: str, subagent: str) -> str:
        return f"{transcript.removesuffix('.jsonl')}/subagents/agent-{subagent}.jsonl"

    def read_record(self, record: Fields, timing: CallTiming) -> None:
        if "toolUseResult" not in record:
            return
        if any(part.get("tool_use_id") == timing.call for part in record["message"]["content"]):
            timing.ended = nanoseconds(record["timestamp"])
            timing.was_refused = (
                bool(record.get("toolDenialBeforeRun"))
                or record.get("toolDenialKind") == "permission-rule"
                or str(record["toolUseResult"]).startswith("Error: Permission for this tool use")
            )
