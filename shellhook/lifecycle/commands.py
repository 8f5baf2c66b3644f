"""Which shell commands an agent may run in a launched project. Where they may write is for `writes` to say."""

from __future__ import annotations

import os

from shellhook.core.i18n import tr
from shellhook.core.locate import is_within
from shellhook.core.model import FILE_CHANGES
from shellhook.lifecycle import layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from shellhook.core.model import Call, Verdict
    from shellhook.lifecycle.scope import Objection

_FORBIDDEN_CHARACTERS = ";&|><`$()\n\r\0"
_STATUS = ("status", "next", "flow")
# Program -> its subcommands, if it has any.
_STRICT_PROGRAMS = {
    **dict.fromkeys(("pwd", "ls", "cat", "sed", "rg"), ()),
    "git": ("status", "log", "diff", "show", "branch", "rev-parse", "ls-files"),
    "shellhook": _STATUS,
    "openlogos": _STATUS,
}
_STATUS_OPTIONS = ("--format", "--module", "--help", "-h")
# Programs that have an option which writes or runs, so that a file named like it must not reach them through a glob.
_STEERED_BY_OPTIONS = ("sed", "rg", "git", "find", "sort", "tar", "rsync")
_PLAIN_WRAPPERS = frozenset({"env", "time", "timeout", "nice", "command", "stdbuf"})


def objections(verdict: Verdict, project: layout.Project) -> Iterator[Objection]:
    if verdict.settings["agent.shell"] == "scoped":
        yield from _scoped(verdict, project)
    elif reason := _why_not_strict(verdict, project):
        yield "lifecycle.strict", reason, None


def listed_entry(call: Call, verdict: Verdict) -> str:
    """The entry of `agent.commands` that the call starts with, or that started the script that it stands in."""
    if call.nested:
        starters = (other for other in verdict.calls if not other.nested and other.span == call.span)
        return next(filter(None, (listed_entry(starter, verdict) for starter in starters)), "")
    spellings = [_typed_words(call)]
    if _PLAIN_WRAPPERS.issuperset(call.wrappers):
        spellings.append(call.argv)
    entries = [entry.split() for entry in verdict.settings["agent.commands"]]
    return next(
        (" ".join(entry) for entry in entries for words in spellings if entry and words[: len(entry)] == entry), ""
    )


def _why_not_strict(verdict: Verdict, project: layout.Project) -> str:
    command = verdict.request.command
    for character in _FORBIDDEN_CHARACTERS:
        if character in command:
            return tr("it contains {character}", character=repr(character))
    first_word = command.split(None, 1)[0]
    if first_word not in _STRICT_PROGRAMS:
        return tr("{program} is not on the list", program=first_word)
    call = verdict.calls[0] if len(verdict.calls) == 1 else None
    if call and call.argv[0] == first_word:
        subcommands = _STRICT_PROGRAMS[first_word]
        if subcommands and _subcommand(call, project) not in subcommands:
            return tr("{program} is not on the list", program=" ".join(call.argv[:2]))
        if all(effect.kind == "read" for effect in verdict.effects) and not _is_doubtful(call):
            return ""
    return tr("this form of {program} can write files or run programs", program=first_word)


def _subcommand(call: Call, project: layout.Project) -> str:
    """The first word after the two options of git that change nothing about what it runs."""
    words = call.argv[1:]
    if call.program == "git":
        words = [word for word in words if word != "--no-pager"]
        if words[:1] == ["-C"] and _is_inside(call, project):
            words = words[2:]
    return words[0] if words else ""


def _scoped(verdict: Verdict, project: layout.Project) -> Iterator[Objection]:
    for effect in verdict.effects:
        call = effect.call
        if effect.kind == "read" or (effect.kind in FILE_CHANGES and not effect.host):
            continue
        entry = listed_entry(call, verdict) if call and (call.nested or _is_inside(call, project)) else ""
        if not entry:
            yield "lifecycle.unproven", call.text if call else effect.target, effect
        elif project.step not in layout.MERGED_STEPS:
            yield "lifecycle.unmerged", entry, effect
    for call in verdict.calls:
        if _is_doubtful(call):
            yield "lifecycle.unproven", call.text, None


def _is_doubtful(call: Call) -> bool:
    """A call that may do more than its effects say."""
    if call.program == "openlogos":  # it is not ours, and we know what only these options do
        return any(word[:1] == "-" and word.partition("=")[0] not in _STATUS_OPTIONS for word in call.argv)
    if call.name not in _STEERED_BY_OPTIONS:
        return False
    if "--help" in call.flags and len(call.argv) > 3:
        return True  # BSD sed takes it for one more file
    if call.program == "git" and any(word.startswith(("--no-l", "--no-sh", "--no-po")) for word in call.argv):
        return "branch" in call.argv  # this takes back the option that made it a listing
    options = call.argv[: call.argv.index("--")] if "--" in call.argv else call.argv
    if not any(word.startswith(("-", glob)) and glob in word for word in options for glob in "*?["):
        return False
    return os.path.isdir(call.cwd) and any(name.startswith("-") for name in os.listdir(call.cwd))


def _typed_words(call: Call) -> list[str]:
    """The simple command with its wrappers still on, as `uv run pytest` is listed."""
    words = call.text.split()
    while words and words[0].partition("=")[0].isidentifier() and "=" in words[0]:
        if any(quote in words[0] for quote in "'\"\\`("):
            return []  # the value may go on past the blank
        words = words[1:]
    return words


def _is_inside(call: Call, project: layout.Project) -> bool:
    return bool(call.cwd) and not call.host and is_within(os.path.realpath(call.cwd), project.root)
