"""What differs between agent hosts. Each has a file here, which says how its input is read and its answer written.

The defaults are Claude Code's protocol, which most of them copy.
"""

from __future__ import annotations

import importlib
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from shellhook.core import files

Fields = dict[str, Any]
Tools = Mapping[str, tuple[str, ...]]

NAMES = ("workbuddy", "claude-code", "codex", "gemini", "cursor", "copilot", "qwen", "opencode")
# What a tool does. The last three are the kinds of effect that its path gets.
COMMAND, PATCH, WRITE, OVERWRITE, DELETE = "command", "patch", "write", "overwrite", "delete"
LAUNCHER = "hooks/shellhook.sh"  # in a host's folder
# Runs shellhook where PATH lacks it, as in a desktop app. The gate protects it, and takes it for `shellhook`.
# A plugin's `bin` would not do: WorkBuddy's engine replaces PATH with a login shell's after it has added that folder.
FIXED_PATH = "~/.local/state/shellhook/shellhook"

CLAUDE_TOOLS: Tools = {
    "Bash": (COMMAND, "command"),
    "Monitor": (COMMAND, "command"),
    "PowerShell": (COMMAND, "command"),
    "Write": (OVERWRITE, "file_path"),
    "Edit": (WRITE, "file_path"),
    "MultiEdit": (WRITE, "file_path"),
    "NotebookEdit": (WRITE, "notebook_path"),
}
CLAUDE_HARMLESS = """
    Read Glob Grep LS LSP NotebookRead ToolSearch WebFetch WebSearch Skill TodoRead TodoWrite TaskCreate TaskGet
    TaskList TaskUpdate TaskOutput TaskStop BashOutput KillShell EnterPlanMode ExitPlanMode AskUserQuestion CronList
    ListMcpResourcesTool ReadMcpResourceTool StructuredOutput Agent Task SendMessage
"""


class CallTiming:
    """What a transcript says of a call whose end no event has reported, as after a no or an interrupt."""

    ended = 0  # in nanoseconds; 0 if it does not say
    was_refused = False  # so it never ran
    goes_on = False  # it was answered, and its command is still running

    def __init__(self, call: str) -> None:
        self.call = call


class Host:
    name: str
    title: str
    programs: tuple[str, ...]  # that start it

    # Where the hook is registered.
    folder: str  # its own, in a project
    home_folder = ""  # its own in the home, if that has another name
    folder_variable = ""  # moves that one
    below_variable = ""  # where it then is, in the folder that the variable names
    other_folders: Mapping[str, str] = {}  # of its other editions -> a variable that moves the one in the home
    shares_folder = False  # `folder` belongs to other tools as well
    settings_file = ""  # in its folder, with a `hooks` key; empty if it takes a script or the plugin instead
    settings_version = 0  # that file needs this as its `version`
    allows_comments = False  # in that file
    script = ""  # in its folder: a program that it loads, and that calls the hook
    skills_folder = ".agents/skills"  # in a project; empty if the plugin brings them
    session_matcher = ""  # empty matches every way to start
    loads_only_at_root = False  # opened in a subfolder, it loads none of the project's hooks

    # What it sends.
    project_variables: tuple[str, ...] = ()  # name the folder that it was opened in, whatever `cd` did since
    session_event = "SessionStart"
    tool_event = "PreToolUse"
    after_events: tuple[str, ...] = ("PostToolUse",)  # after a tool call, which ends its entry
    calls_again = False  # sends `tool_event` a second time, once the person has said yes to its own prompt
    tells_start = False  # afterwards, when a call began: that is, when the person said yes
    turn_end_word = ""  # in the line of its transcript that ends a turn, if a call may outlast that
    turn_event = "UserPromptSubmit"  # at each message of the person
    turn_field = ""  # holds the host's own id for a turn, which may also change when a background task reports
    stop_event = "Stop"  # when the agent has finished its answer
    question_event = "PermissionRequest"  # when it puts a call to the person
    refusal_event = ""  # when the answer was no
    other_end_events: tuple[str, ...] = ()  # when a conversation or a subagent ends
    note_events: tuple[str, ...] = ("UserPromptSubmit",)  # besides `after_events`, those whose note reaches the model
    tools: Tools  # name -> (what it does, each spelling of the field that holds the command or path)
    harmless = ""  # tools that leave project files alone, or wrap calls that reach the hook themselves
    reading = ""  # harmless tools that show a file's content
    search_mode = "content"  # what its search tool prints when the call does not say
    delegating = ""  # harmless tools that start a subagent whose calls have other ids
    leaves_work_tree = ""  # the tool that does, and may delete it
    folder_fields: tuple[str, ...] = ()  # of a command's input: where it runs, which `cwd` does not reflect
    uses_login_shell = True  # runs commands in $SHELL, and not always in bash
    repairs_paths = False  # repairs a path after the hook has seen it: see `repaired_paths`
    types_unseen = False  # lets the agent type into a running program, and calls no hook for that

    # What it can safely be answered.
    asking_modes: tuple[str, ...] = ()  # the permission modes in which `ask` reaches a person, or else blocks
    approved_tool = ""  # for which `allow` skips its prompt, and leaves the user's own deny rules in force

    @property
    def takes_plugin(self) -> bool:
        return not (self.settings_file or self.script)

    @property
    def events(self) -> list[str]:
        """All that the hook is registered for."""
        around_tools = [self.tool_event, *self.after_events, self.question_event, self.refusal_event]
        return list(
            filter(None, [self.session_event, *around_tools, self.turn_event, self.stop_event, *self.other_end_events])
        )

    def user_folder(self, home: str, env: Mapping[str, str]) -> str:
        moved = env.get(self.folder_variable, "") if self.folder_variable else ""
        return (f"{moved}/{self.below_variable}" if moved else f"{home}/{self.home_folder or self.folder}").rstrip("/")

    def user_folders(self, home: str, env: Mapping[str, str]) -> list[tuple[str, str]]:
        """Every folder that may steer it for this user: the usual name, and where it is."""
        others = [(name, env.get(variable) or f"{home}/{name}") for name, variable in self.other_folders.items()]
        return [(self.home_folder or self.folder, self.user_folder(home, env)), *others]

    def registration(self, command: str, seconds: int, matcher: str) -> Fields:
        """One item of an event's list in `settings_file`."""
        group = {"hooks": [{"type": "command", "command": command, "timeout": seconds}]}
        return {"matcher": matcher, **group} if matcher else group

    def activation(self, tr: Callable[[str], str]) -> str:
        """What a person must do before it calls a new hook. It is handed `tr`, which a hook need not import."""
        return ""

    def real_caller(self, fields: Fields) -> Host:
        """Other hosts may load this one's settings."""
        return self

    def read(self, fields: Fields) -> Fields:
        """Its input under Claude Code's keys, with its own names for events and tools."""
        return fields

    def is_from_person(self, prompt: str) -> bool:
        """Some hosts also send their `turn_event` when they wake the agent with a background task's result."""
        return not prompt.lstrip().startswith(("<task-notification", "<teammate-message", "<system-reminder"))

    def transcript_of(self, transcript: str, subagent: str) -> str:
        """A subagent's, given the one that its call names."""
        return transcript

    def read_record(self, record: Fields, course: CallTiming) -> None:
        """Note what one line of its transcript says of a call."""

    def silence(self, event: str) -> str:
        """Standard output for an event to which there is nothing to say. It must grant nothing."""
        return ""

    def denial(self, reason: str) -> str:
        """Standard output to go with exit 2, for a host that does not pass standard error on."""
        return ""

    def decision(self, decision: str, reason: str) -> str:
        """`ask` or `allow`."""
        told = {"hookEventName": self.tool_event, "permissionDecision": decision, "permissionDecisionReason": reason}
        return as_line({"hookSpecificOutput": told})

    def note(self, event: str, context: str, warning: str = "") -> str:
        """`context` is for the model, and `warning` for the person."""
        told = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}}
        return as_line({**told, "systemMessage": warning} if warning else told)


def fixed_path_in(home: str) -> str:
    return home + FIXED_PATH.removeprefix("~")


def as_line(answer: Fields) -> str:
    return files.compact_json(answer) + "\n"


def nanoseconds(moment: str | int) -> int:
    """The end of the millisecond that a transcript gives, as a date or as a count."""
    if isinstance(moment, str):
        moment = round(datetime.fromisoformat(moment).timestamp() * 1000)
    return (moment + 1) * 1_000_000


def load(name: str) -> Host:
    host: Host = importlib.import_module(f"{__name__}.{name.replace('-', '_')}").HOST
    return host


def every() -> list[Host]:
    return list(map(load, NAMES))


def named(choice: str) -> list[Host]:
    """The hosts that a value of `--ai-tool` stands for."""
    return every() if choice == "all" else [load(choice)]
