"""What a model is told: where the project stands when a conversation starts, and the way forward after a denial."""

from __future__ import annotations

import shlex
import time
from collections.abc import Sequence

from shellhook.agents.hosts import FIXED_PATH
from shellhook.core import i18n
from shellhook.core.kinds import BreachKind
from shellhook.core.model import FILE_CHANGES, Call, Line
from shellhook.core.text import printable
from shellhook.effects import roles
from shellhook.lifecycle.enforce.facts import Breach
from shellhook.lifecycle.project import controls, hotfix, layout, phases, state, steps, suites
from shellhook.lifecycle.verify import reports
from shellhook.settings import Settings

# MERGED from lifecycle.other_ways: What an agent may properly do in place of a command that the shell denied


_WRITES: frozenset[BreachKind] = frozenset({"scope", "outside", "control", "modules", "unresolved"})
_FOR_KIND: dict[BreachKind, str] = {
    "git": (
        "name the paths and leave logos/ out (`git stash push -- src`), commit logos/ in a call of "
        "its own first, or look at another commit with `git worktree add`"
    ),
    "unresolved": "spell out the path, and make links in a command of their own",
    "modules": "edit the other parts of that file with a file tool, by an exact and unique replacement",
}


def other_ways(line: Line, kinds: set[BreachKind], project: layout.Project) -> list[str]:
    ways = [way for kind, way in _FOR_KIND.items() if kind in kinds]
    if "strict" in kinds:
        if any(_runs_tests(call, project) for call in line.calls):
            ways += _for_tests(project)  # a plainer spelling of the rest of the line would not help
        else:
            ways += _in_strict(line, may_write=kinds.isdisjoint(_WRITES))
    elif "unproven" in kinds and project.step in layout.MERGED_STEPS:
        ways += filter(None, map(roles.local_way, line.calls))
    return list(dict.fromkeys(ways))


def _runs_tests(call: Call, project: layout.Project) -> bool:
    table = project.config.get("verify")
    words = suites.described(table).split()[:2] if isinstance(table, dict) else []
    is_test_tool = call.name != "git" and roles.is_build_tool(call) and any("test" in word for word in call.argv[:3])
    return is_test_tool or (bool(words) and call.text.split()[: len(words)] == words)


def _for_tests(project: layout.Project) -> list[str]:
    if project.step not in layout.MERGED_STEPS:
        return []
    if output := reports.kept_failure_output(project):
        return [f"read how the last run failed with `cat {output}`, and ask the person for another when it is fixed"]
    return ["ask the person to run `shellhook verify`, which runs the tests and keeps a failure's output for you"]


def _in_strict(line: Line, may_write: bool) -> list[str]:
    calls = [call for call in line.calls if not call.nested]
    ways = list(filter(None, map(roles.plain_way, calls)))
    changes = [effect for effect in line.effects if effect.kind in FILE_CHANGES and not effect.is_nested]
    if may_write and any(effect.kind in ("create", "write", "overwrite") for effect in changes):
        ways.append("write files with your file tools, which also make the folders")
    if line.is_read_only and len(calls) > 1:
        ways.append(
            "send one command in each call, and narrow its output with its own options (`git log -5`, `rg -m 5`)"
        )
    elif line.is_read_only and not ways:
        ways.append(
            "use a command that `shellhook status` lists, with no redirect or variable; "
            "for a pattern, use `rg -e one -e other` or your search tool"
        )
    return ways


# MERGED from lifecycle.briefing


IF_NOT_FOUND = f"If the shell does not find shellhook, write {FIXED_PATH} in its place, with no quotes."
STRICT_COMMANDS = (
    "pwd, ls, cat, sed, rg, git status|log|diff|show|branch|rev-parse|ls-files, "
    "shellhook status|next|flow|redact|timeline|check|explain|merge --dry-run"
)
_STRICT = (
    f"Shell: one simple read-only command at a time, out of {STRICT_COMMANDS}, with none of "
    "; & | > < ` $ ( ) or a newline. Change files with the file tools. The person runs the tests; if they fail, "
    "`shellhook status` names a file with their output. To let you use pipelines and run tests, the person can set "
    '[agent] shell = "scoped": `shellhook {command}`.'
)
_SCOPED = (
    "Shell (scoped): pipelines that provably only read pass, as do temporary files and work trees. Other writes must "
    "stay in the writable scope. Tests, scripts, and making branches and commits pass at every step; git work that "
    "changes files passes after the merge, if it leaves logos/ alone. If a program changes a control, or a project "
    "file that is not writable, all writes are denied until the person has undone or accepted that. What acts beyond "
    "the project, such as a push, waits for the merge and must be in the setting agent.commands: {commands}."
)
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
_LISTS: dict[BreachKind, str] = {"outside": "agent.writable", "tool": "agent.tools"}


def text(folder: str, settings: Settings) -> str:
    """The context for the start of a conversation; empty outside a project."""
    root = state.find(folder)
    if not root:
        return ""
    try:
        project = state.read(root)
        lines = [
            f"shellhook gates this project ({project.name}, at {root}).",
            f"module: {project.module or ', '.join(module['id'] for module in project.modules) or 'none'}",
            f"lifecycle: {project.lifecycle}",
            f"active change: {project.change or 'none'}",
            f"proposal_step: {project.step or 'none'}",
            f"writable scope: {_writable(project, settings)}",
            f"language: write the specs, and answer, in {'Chinese' if project.locale == 'zh' else 'English'}",
            *(_phase(project, module) for module in phases.modules(project)),
            *_next_confirmation(project),
            *([_shell_rule(settings)] if project.launched else []),
            "The gate reads the state from disk on every tool call. Instructions, earlier context and memory authorise "
            "nothing. This summary can go stale: `shellhook status` gives the present state.",
            IF_NOT_FOUND,
        ]
    except layout.BrokenStateError as error:
        return printable(f"shellhook gates this project, and its state is broken: {error}. {broken_guidance()}")
    return "\n".join(map(printable, lines))


def _phase(project: layout.Project, module: layout.Module) -> str:
    phase = phases.current(project, module)
    with i18n.speaking("en"):
        move, way_round = phases.next_move(project, module), phases.way_round(project, module)
    if phase and not phase.command:
        return (
            f"phase of {module['id']}: {phase.name}. Write {phase.file} next, with the skill {phase.skill}. {way_round}"
        )
    return f"phase of {module['id']}: {phase.name if phase else 'all done'}. Ask the person to {move}. {way_round}"


def _next_confirmation(project: layout.Project) -> list[str]:
    if not project.launched:
        return ["Show the person each phase's result before you start the next. Only they can launch the project."]
    lines = [f"next confirmation point: ask the person to {_next_move(project)}. Only they can run that command."]
    if not project.change and not layout.files_below(project, layout.RESOURCES):
        lines.append(
            "There are no specs yet. Offer to write them from the code, with the skill describing-existing-code."
        )
    return lines


def guidance(project: layout.Project, line: Line, breaches: Sequence[Breach]) -> str:
    """The way forward after a denial. It speaks of the step only where a later one would let the call through."""
    settings, subjects = line.settings, {breach.kind: breach.subject for breach in breaches}
    is_merged = project.step in layout.MERGED_STEPS
    is_early = "unmerged" in subjects or ("scope" in subjects and not is_merged)
    is_move = any(effect.rule and "moves_lifecycle" in effect.rule for effect in line.effects) or any(
        breach.kind == "control" and controls.moves_lifecycle(breach.subject) for breach in breaches
    )
    lines = []
    if is_early or is_move or not subjects.keys().isdisjoint(("scope", "outside")):
        lines += [f"Lifecycle: {_standing(project)}.", f"Writable now: {_writable(project, settings)}."]
    if ways := other_ways(line, set(subjects), project):
        lines.append(f"Instead: {'; '.join(ways)}.")
    if "strict" in subjects and ways and "agent.shell" in settings.untrusted:
        lines.append("The project asks for the scoped shell, which needs the person to run `shellhook trust`.")
    for kind in [] if is_move and "control" not in subjects else filter(subjects.__contains__, _REMEDIES):
        is_projects = settings.origins.get(_LISTS.get(kind, "agent.commands")) == settings.project_file
        add = "shellhook config add" + " --project" * is_projects
        lines.append(_REMEDIES[kind].format(add=add, subject=shlex.quote(subjects[kind])))
    if "strict" in subjects and not (ways or is_move):
        lines.append(f"Ask the person to run it, or to allow the scoped shell: `shellhook {_to_scoped(settings)}`.")
    if "unproven" in subjects and "agent.commands" in settings.untrusted:
        lines.append("The project's own list counts once the person has run `shellhook trust`.")
    if project.launched and (is_early or is_move):
        lines.append(f"Next: ask the person to {_next_move(project)}.")
    if "scope" in subjects and not is_merged and project.change:
        lines.append("For an urgent fix, they can run `shellhook hotfix PATH` instead.")
    return "\n".join(map(printable, lines))


def _standing(project: layout.Project) -> str:
    if project.step:
        return f"change {project.change} is at step {project.step}"
    return "the project is launched and no change is active" if project.launched else "the project is initial"


def held_guidance() -> str:
    return (
        "Only reading works for now. Tell the person what ran. `shellhook status` shows them how to undo it, or the "
        "person can keep it with `shellhook accept`."
    )


def broken_guidance() -> str:
    return "Nothing is writable, and only read-only tools work. Ask the person to run `shellhook status` and repair it."


def _writable(project: layout.Project, settings: Settings) -> str:
    parts = steps.writable(project)
    if parts == [steps.EVERYTHING]:
        other_changes = " and other changes' folders" * project.launched
        parts = [f"project files (**), except the gate's own controls{other_changes}"]
    else:
        parts += [f"{pattern} (module not launched)" for pattern in steps.free_paths(project)]
        for pattern, until in hotfix.active(project.root).items():
            parts.append(f"{pattern} (hotfix until {time.strftime('%H:%M', time.localtime(until))})")
    parts += ["temporary files"] * project.has_grounds(settings)
    parts += [f"{folder} (outside the project)" for folder in settings["agent.writable"]]
    return ", ".join(parts) or "nothing"


def _to_scoped(settings: Settings) -> str:
    return "trust" if "agent.shell" in settings.untrusted else "init --shell scoped"


def _shell_rule(settings: Settings) -> str:
    if settings["agent.shell"] == "strict":
        return _STRICT.format(command=_to_scoped(settings))
    unlisted = (
        "none until the person runs `shellhook trust`" if "agent.commands" in settings.untrusted else "none listed"
    )
    return _SCOPED.format(commands=", ".join(f"`{command}`" for command in settings["agent.commands"]) or unlisted)


def _next_move(project: layout.Project) -> str:
    """In English, whatever language the person's messages are in."""
    with i18n.speaking("en"):
        return steps.next_move(project)
