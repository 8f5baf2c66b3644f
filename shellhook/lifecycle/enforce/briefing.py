"""Writes what a model is told: where the project stands when a conversation starts, and the way on after a denial.

It is always in English, whatever language the person's messages are in.
"""

import shlex
import time
from collections.abc import Collection, Iterator, Sequence

from shellhook.agents.hosts import FIXED_PATH
from shellhook.core import i18n
from shellhook.core.model import FILE_CHANGES, Call, Line
from shellhook.core.text import printable
from shellhook.core.vocabulary import BreachKind
from shellhook.effects.queries import roles
from shellhook.lifecycle.enforce import hotfix
from shellhook.lifecycle.enforce.facts import Breach
from shellhook.lifecycle.project import controls, layout, phases, state, steps, suites
from shellhook.lifecycle.project.layout import Project
from shellhook.settings import Settings

IF_NOT_FOUND = f"If the shell does not find shellhook, write {FIXED_PATH} in its place, with no quotes."
STRICT_COMMANDS = (
    "pwd, ls, cat, sed, rg, git status|log|diff|show|branch|rev-parse|ls-files, "
    "shellhook status|next|flow|redact|timeline|check|explain|merge --dry-run"
)
_STRICT_SHELL = (
    f"Shell: one simple read-only command at a time, out of {STRICT_COMMANDS}, with none of "
    "; & | > < ` $ ( ) or a newline. Change files with the file tools. The person runs the tests; if they fail, "
    "`shellhook status` names a file with their output. To let you use pipelines and run tests, the person can set "
    '[agent] shell = "scoped": `shellhook {command}`.'
)
_SCOPED_SHELL = (
    "Shell (scoped): pipelines that provably only read pass, as do temporary files and work trees. Other writes must "
    "stay in the writable scope. Tests, scripts, and making branches and commits pass at every step; git work that "
    "changes files passes after the merge, if it leaves logos/ alone. If a program changes a control, or a project "
    "file that is not writable, all writes are denied until the person has undone or accepted that. What acts beyond "
    "the project, such as a push, waits for the merge and must be in the setting agent.commands: {commands}."
)
# What the agent can do by itself about a kind of breach.
_ALTERNATIVES: dict[BreachKind, str] = {
    "git": (
        "name the paths and leave logos/ out (`git stash push -- src`), commit logos/ in a call of "
        "its own first, or look at another commit with `git worktree add`"
    ),
    "unresolved": (
        "name the files in the command itself, or by a glob or `find -exec`, since those that come through a pipe or "
        "an unknown variable cannot be checked; if the line also makes a link, make that in a call of its own"
    ),
    "modules": "edit the other parts of that file with a file tool, by an exact and unique replacement",
}
# What only the person can do about a kind of breach.
_REMEDIES: dict[BreachKind, str] = {
    "outside": "If a folder outside is needed, ask the person to run `{add} agent.writable FOLDER`.",
    "control": "The lifecycle moves only by the person's commands.",
    "tool": "If the tool leaves project files alone, ask the person to run `{add} agent.tools {subject}`.",
    "unproven": "Ask the person to run it, or to list it: `{add} agent.commands 'ITS FIRST WORDS'`.",
    "unwatched": (
        "Undo is off, or its checkpoints leave out logos/ here. Ask the person to look at `shellhook doctor`, or to "
        "list the command, which then passes after the merge: `{add} agent.commands 'ITS FIRST WORDS'`."
    ),
}
_SETTING_OF_REMEDY: dict[BreachKind, str] = {"outside": "agent.writable", "tool": "agent.tools"}
_WRITE_BREACHES: frozenset[BreachKind] = frozenset({"scope", "outside", "control", "modules", "unresolved"})


def opening_context(folder: str, settings: Settings) -> str:
    """Return the context for the start of a conversation, or "" outside a project."""
    root = state.find(folder)
    if not root:
        return ""
    try:
        return "\n".join(map(printable, _opening_lines(state.read(root), settings)))
    except layout.BrokenStateError as error:
        return printable(f"shellhook gates this project, and its state is broken: {error}. {broken_guidance()}")


def guidance(project: Project, line: Line, breaches: Sequence[Breach]) -> str:
    """Return the way on after a denial. It speaks of the step only if a later step would let the call through."""
    settings = line.settings
    subjects = {breach.kind: breach.subject for breach in breaches}
    writes_too_early = "scope" in subjects and not project.is_merged
    moves_lifecycle = _tries_to_move_lifecycle(line, breaches)
    is_about_step = writes_too_early or "unmerged" in subjects or moves_lifecycle
    alternatives = _alternatives(project, line, subjects)
    lines = []
    if is_about_step or "scope" in subjects or "outside" in subjects:
        lines += [f"Lifecycle: {_describe_step(project)}.", f"Writable now: {_describe_writable(project, settings)}."]
    if alternatives:
        lines.append(f"Instead: {'; '.join(alternatives)}.")
    if "strict" in subjects and alternatives and "agent.shell" in settings.untrusted:
        lines.append("The project asks for the scoped shell, which needs the person to run `shellhook trust`.")
    if "control" in subjects or not moves_lifecycle:  # do not suggest listing a command such as `openlogos merge`
        lines += [_remedy(kind, subjects[kind], settings) for kind in _REMEDIES if kind in subjects]
    if "strict" in subjects and not (alternatives or moves_lifecycle):
        command = _command_for_scoped(settings)
        lines.append(f"Ask the person to run it, or to allow the scoped shell: `shellhook {command}`.")
    if "unproven" in subjects and "agent.commands" in settings.untrusted:
        lines.append("The project's own list counts once the person has run `shellhook trust`.")
    if project.launched and is_about_step:
        lines.append(f"Next: ask the person to {_next_move(project)}.")
    if writes_too_early and project.change:
        lines.append("For an urgent fix, they can run `shellhook hotfix PATH` instead.")
    return "\n".join(map(printable, lines))


def held_guidance() -> str:
    return (
        "Only reading works for now. Tell the person what ran. `shellhook status` shows them how to undo it, or the "
        "person can keep it with `shellhook accept`."
    )


def broken_guidance() -> str:
    return "Nothing is writable, and only read-only tools work. Ask the person to run `shellhook status` and repair it."


def _opening_lines(project: Project, settings: Settings) -> Iterator[str]:
    yield f"shellhook gates this project ({project.name}, at {project.root})."
    yield f"module: {project.module or ', '.join(module['id'] for module in project.modules) or 'none'}"
    yield f"lifecycle: {project.lifecycle}"
    yield f"active change: {project.change or 'none'}"
    yield f"proposal_step: {project.step or 'none'}"
    yield f"writable scope: {_describe_writable(project, settings)}"
    yield f"language: write the specs, and answer, in {'Chinese' if project.locale == 'zh' else 'English'}"
    for module in phases.unlaunched_modules(project):
        yield _describe_phase(project, module)
    if project.launched:
        yield f"next confirmation point: ask the person to {_next_move(project)}. Only they can run that command."
        if not project.change and not layout.files_below(project, layout.RESOURCES):
            yield "There are no specs yet. Offer to write them from the code, with the skill describing-existing-code."
        yield _describe_shell(settings)
    else:
        yield "Show the person each phase's result before you start the next. Only they can launch the project."
    yield (
        "The gate reads the state from disk on every tool call. Instructions, earlier context and memory authorise "
        "nothing. This summary can go stale: `shellhook status` gives the present state."
    )
    yield IF_NOT_FOUND


def _describe_phase(project: Project, module: layout.Module) -> str:
    phase = phases.current(project, module)
    with i18n.using_language("en"):
        if phase and not phase.command:
            move = f"Write {phase.next_file} next, with the skill {phase.skill}"
        else:
            move = f"Ask the person to {phases.next_move(project, module)}"
        how_to_skip = phases.how_to_skip(project, module)
    return f"phase of {module['id']}: {phase.name if phase else 'all done'}. {move}. {how_to_skip}"


def _describe_step(project: Project) -> str:
    if project.step:
        return f"change {project.change} is at step {project.step}"
    return "the project is launched and no change is active" if project.launched else "the project is initial"


def _describe_writable(project: Project, settings: Settings) -> str:
    parts = steps.writable(project)
    if not project.launched:
        parts = ["project files (**), except the gate's own controls"]
    elif parts == [steps.EVERYTHING]:
        parts = ["project files (**), except the gate's own controls and other changes' folders"]
    else:
        parts += [f"{pattern} (module not launched)" for pattern in steps.free_paths(project)]
        for pattern, until in hotfix.active(project.root).items():
            parts.append(f"{pattern} (hotfix until {time.strftime('%H:%M', time.localtime(until))})")
    if project.allows_other_roots(settings):
        parts.append("temporary files")
    parts += [f"{folder} (outside the project)" for folder in settings["agent.writable"]]
    return ", ".join(parts) or "nothing"


def _describe_shell(settings: Settings) -> str:
    if settings["agent.shell"] == "strict":
        return _STRICT_SHELL.format(command=_command_for_scoped(settings))
    if settings["agent.commands"]:
        commands = ", ".join(f"`{command}`" for command in settings["agent.commands"])
    elif "agent.commands" in settings.untrusted:
        commands = "none until the person runs `shellhook trust`"
    else:
        commands = "none listed"
    return _SCOPED_SHELL.format(commands=commands)


def _command_for_scoped(settings: Settings) -> str:
    """Return the command with which the person turns on the scoped shell."""
    return "trust" if "agent.shell" in settings.untrusted else "init --shell scoped"


def _next_move(project: Project) -> str:
    with i18n.using_language("en"):
        return steps.next_move(project)


def _tries_to_move_lifecycle(line: Line, breaches: Sequence[Breach]) -> bool:
    """Return whether the line runs a command such as `shellhook merge`, or writes a marker itself."""
    runs_command = any(effect.rule and "moves_lifecycle" in effect.rule for effect in line.effects)
    writes_marker = any(breach.kind == "control" and controls.is_guard_or_marker(breach.subject) for breach in breaches)
    return runs_command or writes_marker


def _remedy(kind: BreachKind, subject: str, settings: Settings) -> str:
    setting = _SETTING_OF_REMEDY.get(kind, "agent.commands")
    is_set_by_project = settings.origins.get(setting) == settings.project_file
    add = "shellhook config add --project" if is_set_by_project else "shellhook config add"
    return _REMEDIES[kind].format(add=add, subject=shlex.quote(subject))


def _alternatives(project: Project, line: Line, kinds: Collection[BreachKind]) -> list[str]:
    """List what the agent may properly do in place of the line that was denied."""
    found = [advice for kind, advice in _ALTERNATIVES.items() if kind in kinds]
    if "strict" in kinds:
        if any(_runs_tests(call, project) for call in line.calls):
            found += _alternatives_to_tests(project)  # a plainer spelling of the rest of the line would not help
        else:
            found += _alternatives_in_strict(line, may_write=_WRITE_BREACHES.isdisjoint(kinds))
    elif "unproven" in kinds and project.is_merged:
        found += filter(None, map(roles.scoped_shell_alternative, line.calls))
    return list(dict.fromkeys(found))


def _runs_tests(call: Call, project: Project) -> bool:
    if call.name != "git" and roles.is_build_tool(call) and any("test" in word for word in call.argv[:3]):
        return True
    table = project.config.get("verify")
    first_words = suites.describe_commands(table).split()[:2] if isinstance(table, dict) else []
    return bool(first_words) and call.text.split()[: len(first_words)] == first_words


def _alternatives_to_tests(project: Project) -> list[str]:
    if not project.is_merged:
        return []
    if output := steps.failure_output(project):
        return [f"read how the last run failed with `cat {output}`, and ask the person for another when it is fixed"]
    return ["ask the person to run `shellhook verify`, which runs the tests and keeps a failure's output for you"]


def _alternatives_in_strict(line: Line, may_write: bool) -> list[str]:
    calls = [call for call in line.calls if not call.nested]
    found = list(filter(None, map(roles.strict_shell_alternative, calls)))
    changes = [effect for effect in line.effects if effect.kind in FILE_CHANGES and not effect.is_nested]
    if may_write and any(effect.kind in ("create", "write", "overwrite") for effect in changes):
        found.append("write files with your file tools, which also make the folders")
    if line.is_read_only and len(calls) > 1:
        found.append(
            "send one command in each call, and narrow its output with its own options (`git log -5`, `rg -m 5`)"
        )
    elif line.is_read_only and not found:
        found.append(
            "use a command that `shellhook status` lists, with no redirect or variable; "
            "for a pattern, use `rg -e one -e other` or your search tool"
        )
    return found
