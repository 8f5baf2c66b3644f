"""Decides which shell commands an agent may run in a launched project. `writes.py` checks the files that they change.

The strict shell allows one read-only command at a time. The scoped shell judges a line by its effects.
"""

from collections.abc import Iterator

from shellhook.agents.hosts import FIXED_PATH, fixed_path_in
from shellhook.core.i18n import tr
from shellhook.core.model import FILE_CHANGES, Call, Effect, Line
from shellhook.core.paths import is_within
from shellhook.core.vocabulary import BreachKind
from shellhook.effects.queries import git_work, roles
from shellhook.lifecycle.enforce import git_changes, roots
from shellhook.lifecycle.enforce.facts import Breach
from shellhook.lifecycle.enforce.roots import AllowedRoots
from shellhook.lifecycle.project import controls, steps
from shellhook.lifecycle.project.layout import Project
from shellhook.system import spellings

_Objection = tuple[BreachKind, str]  # the kind of breach, and what to name

_FORBIDDEN_IN_STRICT = ";&|><`$()\n\r\0"
_WORK_TREE_FOLDERS = ("worktrees", ".worktrees")


def breaches(line: Line, project: Project) -> Iterator[Breach]:
    """Yield the line's breaches. The policy drops those of the kind `unwatched` if a checkpoint covers the project."""
    if line.settings["agent.shell"] != "scoped":
        if reason := _why_not_strict(line, project):
            yield Breach("strict", reason, None, project)
        return
    yield from (Breach("unproven", call.text, None, project) for call in line.calls if roles.may_do_more(call))
    if line.is_read_only:
        return
    allowed = AllowedRoots(line, project)
    for effect in line.effects:
        is_local_file_change = effect.kind in FILE_CHANGES and not effect.host
        if effect.kind in ("read", "reveal") or is_local_file_change:
            continue
        if objection := _check_scoped(line, project, allowed, effect):
            yield Breach(*objection, effect, project)


def listed_command(call: Call, line: Line) -> str:
    """Return the entry of `agent.commands` that the call starts with, or "".

    A call inside a script counts as listed if the command that started the script is.
    """
    if call.nested:
        starters = (other for other in line.calls if not other.nested and other.span == call.span)
        return next(filter(None, (listed_command(starter, line) for starter in starters)), "")
    forms = roles.spellings(call)
    for entry in map(str.split, line.settings["agent.commands"]):
        if entry and any(words[: len(entry)] == entry for words in forms):
            return " ".join(entry)
    return ""


def _why_not_strict(line: Line, project: Project) -> str:
    """Return why the line is not one simple read-only command, or "" if it is one."""
    command = line.request.command
    for character in _FORBIDDEN_IN_STRICT:
        if character in command:
            return tr("it contains {character}", character=repr(character))
    program = expanded = command.split(None, 1)[0]
    if program == FIXED_PATH:
        program = "shellhook"
        expanded = fixed_path_in(line.request.home)
    if program not in roles.PLAIN_READERS:
        return tr("{program} is not on the list", program=program)
    if len(line.calls) == 1 and line.calls[0].argv[0] == expanded:
        call = line.calls[0]
        subcommands = roles.PLAIN_READERS[program]
        if subcommands and roles.subcommand(call, _runs_inside(call, project)) not in subcommands:
            return tr("{program} is not on the list", program=" ".join(call.argv[:2]))
        if all(effect.kind == "read" for effect in line.effects) and not roles.may_do_more(call):
            return ""
    return tr("this form of {program} can write files or run programs", program=program)


def _runs_inside(call: Call, project: Project) -> bool:
    return bool(call.cwd) and not call.host and is_within(spellings.real_path(call.cwd), project.root)


def _check_scoped(line: Line, project: Project, allowed: AllowedRoots, effect: Effect) -> _Objection | None:
    """Check an effect that is neither a read nor a change to a known local file."""
    call = effect.call
    if call is None:
        return "unproven", effect.target
    if not call.nested and (call.host or not call.cwd or not allowed.may_run_in(spellings.real_path(call.cwd))):
        return "unproven", call.text
    may_be_git_work = effect.kind in ("change", "discard")
    if may_be_git_work and git_work.manages_work_trees(call):
        return _check_new_work_tree(project, call)
    listed = listed_command(call, line)
    if listed and project.is_merged:
        return None
    if may_be_git_work and (work := git_work.describe(call, line.calls)):
        return _check_git_work(project, allowed, work, call)
    if not _changes_only_files(effect, call):
        return ("unmerged", listed) if listed else ("unproven", call.text)
    if not project.is_merged and allowed.other_work_tree(spellings.real_path(call.cwd)):
        return "unmerged", call.text  # the project's checkpoint would not show what changes in another work tree
    return "unwatched", call.text


def _changes_only_files(effect: Effect, call: Call) -> bool:
    """Return whether, for all that is known of it, the call changes nothing but local files."""
    if effect.host or roles.acts_elsewhere(call):
        return False
    is_routine = effect.assembled or (effect.rule is not None and "routine_in_scripts" in effect.rule)
    return effect.kind in ("unknown", "change") or (call.nested and is_routine)


def _check_git_work(project: Project, allowed: AllowedRoots, work: git_work.GitWork, call: Call) -> _Objection | None:
    """Before the merge, git may change no file. After it, git may change any but the lifecycle's own."""
    touches_work_tree = any(vars(work).values())
    if not touches_work_tree:
        return None
    cwd = spellings.real_path(call.cwd)
    top = allowed.own_work_tree
    if allowed.other_work_tree(cwd):  # the lifecycle's files there are only copies
        return None if project.is_merged else ("unmerged", call.text)
    can_ask_git = not work.is_open_ended and call.known and top and is_within(cwd, top)
    changed = git_changes.guarded_files_changed(work, cwd, top, project) if can_ask_git else None
    if changed == []:
        return None
    if not project.is_merged:
        return "unmerged", call.text
    return ("unwatched", call.text) if changed is None else ("git", changed[0])


def _check_new_work_tree(project: Project, call: Call) -> _Objection | None:
    """Treat a work tree inside the project like any new files, unless it is in a folder that is kept for them."""
    folder = git_work.work_tree_made(call)
    name = roots.name_in_project(project, folder) if folder else None
    if name is None:
        return None
    if controls.is_control(name) or is_within(name.lower(), "logos"):
        return "control", name
    is_in_usual_folder = any(part in _WORK_TREE_FOLDERS for part in name.split("/")[:-1])
    if is_in_usual_folder or steps.allows(project, name, whole_tree=True):
        return None
    return "scope", name
