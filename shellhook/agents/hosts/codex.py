"""Codex CLI. It takes neither `ask` nor `allow`, and its `write_stdin` calls no hook."""

from __future__ import annotations

from collections.abc import Callable

from shellhook.agents.hosts import COMMAND, PATCH, CallTiming, Fields, Host, nanoseconds

_NAMESPACES = ("collaboration", "multi_agent_v1", "goals", "message_user", "clock")


class Codex(Host):
    name, title, programs = "codex", "Codex", ("codex",)
    folder = ".codex"
    folder_variable = "CODEX_HOME"
    settings_file = "hooks.json"
    note_events = ("UserPromptSubmit", "PreToolUse")
    other_end_events = ("SubagentStop",)
    turn_end_word = "task_complete"
    turn_field = "turn_id"
    tools = {"Bash": (COMMAND, "command"), "apply_patch": (PATCH, "command")}
    harmless = """
        update_plan view_image web_search request_user_input request_user_input_async send_message_to_user_async
        tool_search list_agent_models list_mcp_resources list_mcp_resource_templates read_mcp_resource
        sleep curr_time get_goal create_goal update_goal
        spawn_agent send_input resume_agent wait_agent close_agent list_agents send_message
        followup_task interrupt_agent
    """
    reading = "view_image"
    types_unseen = True

    def activation(self, tr: Callable[[str], str]) -> str:
        return tr("Codex skips a hook until you trust it: type /hooks in Codex.")

    def read(self, fields: Fields) -> Fields:
        """It joins a tool's namespace and name with nothing between them, as in `clocksleep`."""
        tool = fields.get("tool_name")
        if not (isinstance(tool, str) and tool.startswith(_NAMESPACES)):
            return fields
        name = min(map(tool.removeprefix, _NAMESPACES), key=len)
        return {**fields, "tool_name": name} if name in self.harmless.split() else fields

    def read_record(self, record: Fields, course: CallTiming) -> None:
        """It answers a slow command's call early. The call then lasts until the command or the turn has ended."""
        told = record["payload"]
        has_answered = told.get("call_id") == course.call and "output" in told
        if has_answered and "Process running with session ID" in str(told["output"]).partition("Output:")[0]:
            course.goes_on = True
        elif has_answered or (told.get("type") == "item_completed" and told["item"].get("id") == course.call):
            course.ended, course.goes_on = nanoseconds(record["timestamp"]), False
        elif course.goes_on and told.get("type") == self.turn_end_word:
            course.ended = nanoseconds(record["timestamp"])


HOST = Codex()
