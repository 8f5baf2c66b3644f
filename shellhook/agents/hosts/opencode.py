"""OpenCode. Its hooks are JavaScript: `config/plugin/opencode.js` sends the payload, and can only pass or block."""

from __future__ import annotations

from shellhook.agents.hosts import COMMAND, OVERWRITE, PATCH, WRITE, Host


class OpenCode(Host):
    name, title, programs = "opencode", "OpenCode", ("opencode",)
    folder, home_folder = ".opencode", ".config/opencode"
    folder_variable, below_variable = "XDG_CONFIG_HOME", "opencode"
    script = "plugins/shellhook.js"
    question_event, note_events = "", ()
    turn_field = "turn_id"
    tools = {
        "bash": (COMMAND, "command"),
        "write": (OVERWRITE, "filePath"),
        "edit": (WRITE, "filePath"),
        "multiedit": (WRITE, "filePath"),
        "apply_patch": (PATCH, "patchText"),
    }
    harmless = """
        read glob grep list lsp task skill todowrite todoread webfetch websearch codesearch question plan_enter
        plan_exit invalid
    """
    reading = "read grep"
    folder_fields = ("workdir",)


HOST = OpenCode()
