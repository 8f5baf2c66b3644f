"""Codex CLI. It takes neither `ask` nor `allow`, and its `write_stdin` calls no hook."""

from __future__ import annotations

from shellhook.core.hosts import COMMAND, PATCH, Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Codex(Host):
    name, title, programs = "codex", "Codex", ("codex",)
    folder = ".codex"
    folder_variable = "CODEX_HOME"
    settings_file = "hooks.json"
    turn_field = "turn_id"
    tools = {"Bash": (COMMAND, "command"), "apply_patch": (PATCH, "command")}
    # It joins a namespace and a name with nothing between them.
    harmless = """
        update_plan view_image web_search request_user_input request_user_input_async send_message_to_user_async
        tool_search list_agent_models list_mcp_resources list_mcp_resource_templates read_mcp_resource
        clocksleep clockcurr_time get_goal create_goal update_goal
        spawn_agent send_input resume_agent wait_agent close_agent
        collaborationspawn_agent collaborationlist_agents collaborationsend_message collaborationfollowup_task
        collaborationwait_agent collaborationinterrupt_agent collaborationlist_agent_models
    """
    reading = "view_image"
    types_unseen = True

    def activation(self, tr: Callable[[str], str]) -> str:
        return tr("Codex skips a hook until you trust it: type /hooks in Codex.")


HOST = Codex()
