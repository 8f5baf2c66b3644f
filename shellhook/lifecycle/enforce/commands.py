"""Which shell commands an agent may run in a launched project. `writes` and `scoped` judge what they change."""

from __future__ import annotations

from collections.abc import Iterator

from shellhook.agents.hosts import FIXED_PATH, fixed_path_in
from shellhook.core.i18n import tr
from shellhook.core.model import Call, Line
from shellhook.core.paths import is_within
from shellhook.effects import roles
from shellhook.lifecycle.enforce.facts import Breach
from shellhook.lifecycle.project import layout
from shellhook.system import spellings

_FORBIDDEN_CHARACTERS = ";&|><`$()\n\r\0"


def breaches(line: Line, project: layout.Project) -> Iterator[Breach]:
    if line.settings["agent.shell"] == "scoped":
        yield from (Breach("unproven", call.text, None, project) for call in line.calls if roles.may_do_more(call))
    elif reason := _why_not_strict(line, project):
        yield Breach("strict", reason, None, project)


def listed_entry(call: Call, line: Line) -> str:
    """The entry of `agent.commands` that the call starts with, or that started the script that it stands in."""
    if call.nested:
        starters = (other for other in line.calls if not other.nested and other.span == call.span)
        return next(filter(None, (listed_entry(starter, line) for starter in starters)), "")
    spellings = roles.spellings(call)
    entries = [entry.split() for entry in line.settings["agent.commands"]]
    return next(
        (" ".join(entry) for entry in entries for words in spellings if entry and words[: len(entry)] == entry), ""
    )


def _why_not_strict(line: Line, project: layout.Project) -> str:
    command = line.request.command
    for character in _FORBIDDEN_CHARACTERS:
        if character in command:
            return tr("it contains {character}", character=repr(character))
    first_word = started = command.split(None, 1)[0]
    if first_word == FIXED_PATH:
        first_word, started = "shellhook", fixed_path_in(line.request.home)
    if first_word not in roles.PLAIN_READERS:
        return tr("{program} is not on the list", program=first_word)
    call = line.calls[0] if len(line.calls) == 1 else None
    if call and call.argv[0] == started:
        subcommands = roles.PLAIN_READERS[first_word]
        if subcommands and roles.subcommand(call, _is_inside(call, project)) not in subcommands:
            return tr("{program} is not on the list", program=" ".join(call.argv[:2]))
        if all(effect.kind == "read" for effect in line.effects) and not roles.may_do_more(call):
            return ""
    return tr("this form of {program} can write files or run programs", program=first_word)


def _is_inside(call: Call, project: layout.Project) -> bool:
    return bool(call.cwd) and not call.host and is_within(spellings.real_path(call.cwd), project.root)
