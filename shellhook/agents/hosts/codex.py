"""Codex CLI. It understands neither `ask` nor `allow`, and its `write_stdin` tool calls no hook."""

from shellhook.agents.hosts.base import CallTiming, Fields, Host, Tool, nanoseconds
from shellhook.core.i18n import tr

_TOOL_NAMESPACES = ("collaboration", "multi_agent_v1", "goals", "message_user", "clock")


class Codex(Host):
    name = "codex"
    title = "Codex"
    programs = ("codex",)

    folder = ".codex"
    folder_variable = "CODEX_HOME"
    settings_file = "hooks.json"

    other_end_events = ("SubagentStop",)
    note_events = ("UserPromptSubmit", "PreToolUse")
    turn_field = "turn_id"
    turn_end_word = "task_complete"

    tools = {"Bash": Tool("command", ["command"]), "apply_patch": Tool("patch", ["command"])}
    harmless_tools = {
        "update_plan", "view_image", "web_search", "request_user_input", "request_user_input_async",
        "send_message_to_user_async", "tool_search", "list_agent_models", "list_mcp_resources",
        "list_mcp_resource_templates", "read_mcp_resource", "sleep", "curr_time", "get_goal", "create_goal",
        "update_goal", "spawn_agent", "send_input", "resume_agent", "wait_agent", "close_agent", "list_agents",
        "send_message", "followup_task", "interrupt_agent",
    }  # fmt: skip
    reading_tools = {"view_image"}
    types_unseen = True

    def activation_step(self) -> str:
        return tr("Codex skips a hook until you trust it: type /hooks in Codex.")

    def normalise(self, fields: Fields) -> Fields:
        """Take the namespace off a harmless tool's name. Codex joins the two with no separator, as in `clocksleep`."""
        tool = fields.get("tool_name")
        if isinstance(tool, str):
            for namespace in _TOOL_NAMESPACES:
                if tool.startswith(namespace) and (name := tool.removeprefix(namespace)) in self.harmless_tools:
                    return {**fields, "tool_name": name}
        return fields

    def read_record(self, record: Fields, timing: CallTiming) -> None:
        """Codex answers a slow command's call early. Such a call lasts until the command or the turn has ended."""
        entry = record["payload"]
        is_answer = entry.get("call_id") == timing.call and "output" in entry
        if is_answer and "Process running with session ID" in str(entry["output"]).partition("Output:")[0]:
            timing.goes_on = True
        elif is_answer or (entry.get("type") == "item_completed" and entry["item"].get("id") == timing.call):
            timing.ended = nanoseconds(record["timestamp"])
            timing.goes_on = False
        elif timing.goes_on and entry.get("type") == self.turn_end_word:
            timing.ended = nanoseconds(record["timestamp"])
