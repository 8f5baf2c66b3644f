"""Claude Code. Cursor and Copilot CLI load its settings too, and then call the hook under its name."""

from __future__ import annotations

from shellhook.agents.hosts import CLAUDE_HARMLESS, CLAUDE_TOOLS, CallTiming, Fields, Host, load, nanoseconds


class ClaudeCode(Host):
    name, title, programs = "claude-code", "Claude Code", ("claude",)
    folder = ".claude"
    folder_variable = "CLAUDE_CONFIG_DIR"
    settings_file = "settings.json"
    skills_folder = ".claude/skills"
    loads_only_at_root = True
    project_variables = ("CLAUDE_PROJECT_DIR",)
    after_events = ("PostToolUse", "PostToolUseFailure")
    note_events = ("UserPromptSubmit", "PreToolUse")
    other_end_events = ("SessionEnd",)
    tells_start = True
    turn_field = "prompt_id"
    tools = CLAUDE_TOOLS
    harmless = CLAUDE_HARMLESS + "ListAgents ReportFindings ScheduleWakeup"
    reading = "Read Grep NotebookRead"
    search_mode = "files_with_matches"
    leaves_work_tree = "ExitWorktree"
    asking_modes = ("default", "acceptEdits", "plan")
    approved_tool = "Bash"

    def real_caller(self, fields: Fields) -> Host:
        """By the payload alone: one host may have been started from another, and have its variables."""
        if "cursor_version" in fields:
            return load("cursor")
        is_copilot = "timestamp" in fields and "permission_mode" not in fields and "tool_use_id" not in fields
        return load("copilot") if is_copilot else self

    def transcript_of(self, transcript: str, subagent: str) -> str:
        return f"{transcript.removesuffix('.jsonl')}/subagents/agent-{subagent}.jsonl"

    def read_record(self, record: Fields, course: CallTiming) -> None:
        parts = record["message"]["content"] if "toolUseResult" in record else ()
        if any(part.get("tool_use_id") == course.call for part in parts):
            is_refusal = record.get("toolDenialBeforeRun") or record.get("toolDenialKind") == "permission-rule"
            is_refusal = is_refusal or str(record["toolUseResult"]).startswith("Error: Permission for this tool use")
            course.ended, course.was_refused = nanoseconds(record["timestamp"]), bool(is_refusal)


HOST = ClaudeCode()
