"""Everything that differs between hosts. A new host is one more entry in `HOSTS`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# What a tool does. `write` and `overwrite` are the kinds of effect that its path gets.
COMMAND, PATCH, WRITE, OVERWRITE = "command", "patch", "write", "overwrite"


class Host:
    def __init__(
        self,
        name: str,
        title: str,
        *,
        folder: str,
        tools: dict[str, tuple[str, ...]],
        harmless: str,
        settings_file: str = "",
        folder_variable: str = "",
        project_variables: tuple[str, ...] = (),
        tool_event: str = "PreToolUse",
        after_events: tuple[str, ...] = ("PostToolUse",),
        turn_field: str = "",
        turn_event: str = "",
        reading: str = "",
        delegating: str = "",
        session_matcher: str = "",
        folder_field: str = "",
        ticks_per_second: int = 1,
        allows_comments: bool = False,
        uses_login_shell: bool = True,
        repairs_paths: bool = False,
        activation: Callable[[Callable[[str], str]], str] | None = None,
    ) -> None:
        self.name = name
        self.title = title
        self.folder = folder  # its own, in a project and in the home
        self.tools = tools  # name -> (what it does, each spelling of the field that holds the command or path)
        self.harmless = harmless.split()  # leave project files alone, or wrap calls that reach the hook themselves
        self.settings_file = settings_file  # in `folder`, with a `hooks` key; empty if it takes the plugin instead
        self.folder_variable = folder_variable  # moves `folder` out of the home
        self.project_variables = project_variables  # name the folder that it was opened in, whatever `cd` did since
        self.tool_event = tool_event
        self.after_events = after_events  # after a tool call, which ends its entry
        self.turn_field = turn_field  # holds an id for all that follows one message of the person
        self.turn_event = turn_event  # for a host with no such id: the event at each message
        self.reading = reading.split()  # harmless tools that show a file's content
        self.delegating = delegating.split()  # harmless tools that start a subagent whose calls have other ids
        self.session_matcher = session_matcher  # empty matches every way to start
        self.folder_field = folder_field  # of a command's input: where it runs, which `cwd` does not reflect
        self.ticks_per_second = ticks_per_second  # the unit of a hook's timeout
        self.allows_comments = allows_comments  # in `settings_file`
        self.uses_login_shell = uses_login_shell  # runs commands in $SHELL, and not always in bash
        self.repairs_paths = repairs_paths  # repairs a path after the hook has seen it: see `repaired_paths`
        # What a person must do before it calls a new hook. It is handed `tr`, which a hook need not import.
        self.activation = activation


_CLAUDE_TOOLS: dict[str, tuple[str, ...]] = {
    "Bash": (COMMAND, "command"),
    "Monitor": (COMMAND, "command"),
    "PowerShell": (COMMAND, "command"),
    "Write": (OVERWRITE, "file_path"),
    "Edit": (WRITE, "file_path"),
    "MultiEdit": (WRITE, "file_path"),
    "NotebookEdit": (WRITE, "notebook_path"),
}
_CLAUDE_HARMLESS = """
    Read Glob Grep LS LSP NotebookRead ToolSearch WebFetch WebSearch Skill TodoRead TodoWrite TaskCreate TaskGet
    TaskList TaskUpdate TaskOutput TaskStop BashOutput KillShell EnterPlanMode ExitPlanMode AskUserQuestion CronList
    ListMcpResourcesTool ReadMcpResourceTool StructuredOutput Agent Task
"""
_CLAUDE_READING = "Read Grep NotebookRead"
_IDE_PATH = ("filePath", "file_path", "path")

HOSTS = {
    host.name: host
    for host in (
        Host(
            "workbuddy",
            "WorkBuddy",
            folder=".workbuddy",
            project_variables=("CODEBUDDY_PROJECT_DIR", "CLAUDE_PROJECT_DIR"),
            after_events=(),
            turn_field="generation_id",
            reading=_CLAUDE_READING + " read_file search_content",
            delegating="Agent Task",
            session_matcher="startup|resume|clear|compact|new",
            tools={
                **_CLAUDE_TOOLS,
                "execute_command": (COMMAND, "command", "cmd"),
                "write_to_file": (OVERWRITE, *_IDE_PATH),
                "replace_in_file": (WRITE, *_IDE_PATH),
            },
            harmless=_CLAUDE_HARMLESS + "DeferExecuteTool REPL read_file list_dir search_file search_content",
        ),
        Host(
            "claude-code",
            "Claude Code",
            folder=".claude",
            settings_file="settings.json",
            folder_variable="CLAUDE_CONFIG_DIR",
            project_variables=("CLAUDE_PROJECT_DIR",),
            after_events=("PostToolUse", "PostToolUseFailure"),
            turn_field="prompt_id",
            reading=_CLAUDE_READING,
            tools=_CLAUDE_TOOLS,
            harmless=_CLAUDE_HARMLESS,
        ),
        Host(
            "codex",
            "Codex",
            folder=".codex",
            settings_file="hooks.json",
            folder_variable="CODEX_HOME",
            turn_field="turn_id",
            reading="view_image",
            tools={"Bash": (COMMAND, "command"), "apply_patch": (PATCH, "command")},
            harmless="update_plan view_image web_search request_user_input tool_search list_agent_models",
            activation=lambda tr: tr("Codex skips a hook until you trust it: type /hooks in Codex."),
        ),
        Host(
            "gemini",
            "Gemini CLI",
            folder=".gemini",
            settings_file="settings.json",
            project_variables=("GEMINI_PROJECT_DIR",),
            tool_event="BeforeTool",
            after_events=("AfterTool",),
            turn_event="BeforeAgent",
            reading="read_file read_many_files grep_search search_file_content",
            folder_field="dir_path",
            ticks_per_second=1000,
            allows_comments=True,
            uses_login_shell=False,
            repairs_paths=True,
            tools={
                "run_shell_command": (COMMAND, "command"),
                "write_file": (OVERWRITE, "file_path"),
                "replace": (WRITE, "file_path"),
            },
            harmless="""
                read_file read_many_files list_directory glob grep_search search_file_content google_web_search
                web_fetch write_todos ask_user activate_skill get_internal_docs enter_plan_mode exit_plan_mode
                update_topic list_background_processes read_background_output invoke_agent complete_task
            """,
            activation=lambda tr: tr("Gemini CLI runs a project's hooks only in a folder that you have trusted."),
        ),
    )
}


def named(choice: str) -> list[Host]:
    """The hosts that a value of `--ai-tool` stands for."""
    return list(HOSTS.values()) if choice == "all" else [HOSTS[choice]]
