"""OpenCode, whose hooks are JavaScript. `config/plugin/opencode.js` calls the hook, and can only pass or block."""

from shellhook.agents.hosts.base import Host, Tool


class OpenCode(Host):
    name = "opencode"
    title = "OpenCode"
    programs = ("opencode",)

    folder = ".opencode"
    home_folder = ".config/opencode"
    folder_variable = "XDG_CONFIG_HOME"
    folder_below_variable = "opencode"
    script = "plugins/shellhook.js"

    question_event = ""
    note_events = ()
    turn_field = "turn_id"

    tools = {
        "bash": Tool("command", ["command"]),
        "write": Tool("overwrite", ["filePath"]),
        "edit": Tool("write", ["filePath"]),
        "multiedit": Tool("write", ["filePath"]),
        "apply_patch": Tool("patch", ["patchText"]),
    }
    harmless_tools = {
        "read", "glob", "grep", "list", "lsp", "task", "skill", "todowrite", "todoread", "webfetch", "websearch",
        "codesearch", "question", "plan_enter", "plan_exit", "invalid",
    }  # fmt: skip
    reading_tools = {"read", "grep"}
    folder_fields = ("workdir",)
