"""The class that describes a host. Its defaults are Claude Code's protocol, which most hosts copy."""

import json
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from shellhook.core import files
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

Fields = dict[str, Any]  # a JSON object

_STRING_OR_COMMENT = r'(?s)"(?:[^"\\]|\\.)*+"|(//[^\r\n]*|/\*.*?(?:\*/|\Z))'
_WAKE_UP_TAGS = ("<task-notification", "<teammate-message", "<system-reminder")


class Tool(NamedTuple):
    """A tool that runs a command, applies a patch, or has one kind of effect on a file."""

    purpose: Literal["command", "patch", "write", "overwrite", "delete"]
    fields: list[str]  # each spelling of the argument that holds the command, the patch or the path


@dataclass
class CallTiming:
    """What a host's transcript says of a call whose end no event has reported, as after a refusal or an interrupt."""

    call: str  # the host's id for the call
    ended: int = 0  # in nanoseconds since 1970, or 0 if the transcript does not say
    was_refused: bool = False  # the call never ran
    goes_on: bool = False  # the model has had its answer, but the command is still running


class Host:
    """How one host is set up, what it sends to the hook, and what it may be answered. Each host is a subclass."""

    name: str  # as given to `--ai-tool`
    title: str  # as shown to a person
    programs: tuple[str, ...]  # the commands that start it

    # Where the hook is registered. With neither `settings_file` nor `script`, the host takes the plugin.
    folder: str  # the host's folder in a project
    home_folder = ""  # its folder in the home, if that has another name
    folder_variable = ""  # an environment variable that moves the folder in the home
    folder_below_variable = ""  # a subfolder that the host adds to that variable's value
    other_folders: Mapping[str, str] = {}  # the folders of its other editions, each with the variable that moves it
    shares_folder = False  # `folder` belongs to other tools as well, as `.github` does
    settings_file = ""  # a JSON file in its folder, with a `hooks` key
    settings_version = 0  # the `version` that the settings file must state, if any
    allows_comments = False  # the settings file may hold comments
    script = ""  # a script in its folder, which it loads and which calls the hook
    skills_folder = ".agents/skills"  # in a project; empty if the plugin brings the skills
    session_matcher = ""  # which kinds of start send `session_event`; empty matches all
    loads_only_at_root = False  # opened in a subfolder, it loads none of the project's hooks

    # Its names for events. An empty name means that it has no such event.
    session_event = "SessionStart"  # a conversation starts
    turn_event = "UserPromptSubmit"  # the person has sent a message
    tool_event = "PreToolUse"  # before a tool call; only this event can deny anything
    question_event = "PermissionRequest"  # it asks the person about a call
    refusal_event = ""  # the person said no
    after_events: tuple[str, ...] = ("PostToolUse",)  # after a tool call
    stop_event = "Stop"  # the agent has finished its answer
    other_end_events: tuple[str, ...] = ()  # a conversation or a subagent has ended
    note_events: tuple[str, ...] = ("UserPromptSubmit",)  # a note reaches the model at these, and at `after_events`

    # What comes with the events.
    project_variables: tuple[str, ...] = ()  # environment variables that name the folder it was opened in
    turn_field = ""  # the field with its own id for a turn; the id may also change when a background task reports
    repeats_hook_after_yes = False  # it sends `tool_event` again once the person has agreed to its prompt
    reports_duration = False  # after a call, it says how long the call ran, which shows when the person agreed
    turn_end_word = ""  # a word in the transcript's line that ends a turn, if a call may outlast its turn

    # Its tools. One that is in neither `tools` nor `harmless_tools` is judged by its arguments.
    tools: Mapping[str, Tool]  # by name, with the main tool for commands first
    harmless_tools: Set[str] = frozenset()  # they change no project file, or wrap calls that reach the hook themselves
    reading_tools: Set[str] = frozenset()  # the harmless tools that show a file's content
    delegating_tools: Set[str] = frozenset()  # the harmless tools that start a subagent whose calls have other ids
    work_tree_exit_tool = ""  # it leaves a git work tree, and may delete it
    search_mode = "content"  # what its search tool prints when the call does not say
    folder_fields: tuple[str, ...] = ()  # the arguments that make a command run in another folder than `cwd`
    uses_login_shell = True  # it runs commands in $SHELL, rather than always in bash
    repairs_paths = False  # it corrects a file tool's path after the hook has seen it
    types_unseen = False  # the agent can type into a running program, and no hook is called for that

    # What it may safely be answered, besides a pass and a denial.
    asking_modes: tuple[str, ...] = ()  # the permission modes in which `ask` either reaches a person or blocks
    approved_tool = ""  # the tool for which `allow` skips the prompt, yet leaves the user's deny rules in force

    @property
    def takes_plugin(self) -> bool:
        return not (self.settings_file or self.script)

    @property
    def call_events(self) -> list[str]:
        """The events that are about one tool call."""
        names = [self.tool_event, *self.after_events, self.question_event, self.refusal_event]
        return [name for name in names if name]

    @property
    def events(self) -> list[str]:
        """All the events that the hook is registered for."""
        names = [self.session_event, *self.call_events, self.turn_event, self.stop_event, *self.other_end_events]
        return [name for name in names if name]

    # Setting it up.

    def user_folder(self, home: str, env: Mapping[str, str]) -> str:
        """Return the folder that holds this user's settings for the host."""
        if self.folder_variable and (moved := env.get(self.folder_variable)):
            return f"{moved}/{self.folder_below_variable}".rstrip("/")
        return f"{home}/{self.home_folder or self.folder}"

    def user_folders(self, home: str, env: Mapping[str, str]) -> list[tuple[str, str]]:
        """Return the usual name and the actual path of the user's folder, and of each other edition's."""
        others = [(name, env.get(variable) or f"{home}/{name}") for name, variable in self.other_folders.items()]
        return [(self.home_folder or self.folder, self.user_folder(home, env)), *others]

    def plain_json(self, text: str) -> str:
        """Return a settings file's text with spaces in place of its BOM and comments, so that no offset changes."""
        text = text.replace("\ufeff", " ", 1)
        if not self.allows_comments:
            return text
        return re.sub(_STRING_OR_COMMENT, lambda match: " " * len(match[0]) if match[1] else match[0], text)

    def parse_settings(self, content: bytes, path: str) -> Any:
        """Parse one of its JSON settings files. An empty file holds no settings."""
        try:
            return json.loads(self.plain_json(content.decode())) if content.strip() else {}
        except (ValueError, RecursionError) as error:
            raise UserError(
                tr("{path} is not valid UTF-8 JSON ({reason}); repair it and try again", path=path, reason=error)
            ) from None

    def hook_entry(self, command: str, timeout_seconds: int, matcher: str) -> Fields:
        """Return the item that registers a command, for an event's list in `settings_file`."""
        group = {"hooks": [{"type": "command", "command": command, "timeout": timeout_seconds}]}
        return {"matcher": matcher, **group} if matcher else group

    def activation_step(self) -> str:
        """Return what a person must do before the host calls a new hook, if anything."""
        return ""

    # Reading what it sends.

    def real_caller(self, fields: Fields) -> "Host":
        """Return the host that sent this input. Some hosts load another host's settings, and call under its name."""
        return self

    def normalise(self, fields: Fields) -> Fields:
        """Return the input with Claude Code's keys. Events and tools keep this host's own names."""
        return fields

    def is_from_person(self, prompt: str) -> bool:
        """Return whether a person wrote this. Some hosts also send `turn_event` for a background task's result."""
        return not prompt.lstrip().startswith(_WAKE_UP_TAGS)

    def subagent_transcript(self, transcript: str, subagent: str) -> str:
        """Return the path of a subagent's transcript, given the path that came with its call."""
        return transcript

    def read_record(self, record: Fields, timing: CallTiming) -> None:
        """Update `timing` with what one line of the host's transcript says about that call."""

    # Writing answers. Each method returns the hook's standard output.

    def silence(self, event: str) -> str:
        """Answer an event to which there is nothing to say. This must grant nothing."""
        return ""

    def denial(self, reason: str) -> str:
        """Give the reason for a denial (exit status 2), if the host does not show the model standard error."""
        return ""

    def decision(self, decision: Literal["ask", "allow"], reason: str) -> str:
        """Have the host ask the person about a call, or skip its own prompt."""
        output = {"hookEventName": self.tool_event, "permissionDecision": decision, "permissionDecisionReason": reason}
        return json_line({"hookSpecificOutput": output})

    def note(self, event: str, context: str, warning: str = "") -> str:
        """Pass `context` to the model, and show `warning` to the person."""
        answer: Fields = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}}
        if warning:
            answer["systemMessage"] = warning
        return json_line(answer)


def json_line(answer: Fields) -> str:
    return files.compact_json(answer) + "\n"


def field_value(fields: Fields, *spellings: str) -> Any:
    """Return a field that has several spellings. They must agree, since the host may act on any of them."""
    values = [fields[name] for name in spellings if fields.get(name) is not None]
    if any(value != values[0] for value in values[1:]):
        raise UserError(" and ".join(f"`{name}`" for name in spellings if name in fields) + " disagree")
    return values[0] if values else None


def text_field(fields: Fields, *spellings: str) -> str:
    """Return a field that must be text. A missing one is empty."""
    value = field_value(fields, *spellings)
    if value is not None and (not isinstance(value, str) or "\0" in value):
        raise UserError(f"`{spellings[0]}` must be text, with no NUL")
    return value or ""


def nanoseconds(timestamp: str | int) -> int:
    """Convert a transcript's timestamp, an ISO date or a count of milliseconds, to the end of that millisecond."""
    if isinstance(timestamp, str):
        timestamp = round(datetime.fromisoformat(timestamp).timestamp() * 1000)
    return (timestamp + 1) * 1_000_000
