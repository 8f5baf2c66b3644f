"""How a plan for an undo or a redo is shown."""

import os
from collections.abc import Iterator, Mapping, Sequence

from shellhook.cli import common
from shellhook.cli.entries import Scene, git_part_in_words
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.paths import with_parents
from shellhook.evidence.impact import count_files, listed
from shellhook.undo import git_files, words
from shellhook.undo.entry import Entry
from shellhook.undo.plan import Plan

_MOST_LINES = 20
_MOST_ENTRIES = 10
_LONGEST_COMMAND = 200


def show_entries(entries: Sequence[Entry], scene: Scene) -> None:
    if len(entries) > _MOST_ENTRIES:
        common.say(tr("{count} earlier entries, and these:", count=len(entries) - _MOST_ENTRIES))
    for entry in entries[-_MOST_ENTRIES:]:
        folder = text.printable(common.from_home(entry.cwd))
        common.say(f"{entry.id} · {scene.who(entry)} · {text.moment(entry.start / 1e9)} · {folder}")
        if entry.command:
            common.say("  " + text.printable(text.shorten(entry.command, _LONGEST_COMMAND)))


def show_plan(plan: Plan, entries: Sequence[Entry], scene: Scene, every_line: bool) -> None:
    steps, aside = list(dict.fromkeys(_steps(plan, scene))), tr("put back {name}", name=git_part_in_words(""))
    steps = [step for step in steps if step != aside] or steps
    shown = steps if every_line or len(steps) <= _MOST_LINES else steps[: _MOST_LINES - 1]
    for line in shown:
        common.say("    " + text.printable(line))
    if len(shown) < len(steps):
        common.say("    " + tr("… and {count} more; --diff shows all", count=f"{len(steps) - len(shown):,}"))
    if files := [node for path, node in plan.writes.items() if not (node.is_folder or git_files.split(path)[0])]:
        size = text.size(sum(node.size for node in files))
        common.say("  " + tr("restores {files} ({size})", files=count_files(len(files)), size=size))
    if closed := {os.path.dirname(path) for entry in entries for path in entry.notes.hidden} & plan.touches.keys():
        names = text.printable(listed([scene.shown(path) for path in sorted(closed)]))
        common.say("  " + tr("then takes back what changed inside {names}, which cannot be read now", names=names))
    for mark in dict.fromkeys(mark for entry in entries for mark in entry.marks):
        common.say("  " + words.mark_in_words(mark))
    if plan.caches:
        names = text.printable(listed([scene.shown(path) for path in plan.caches]))
        common.say("  " + tr("not kept, since tools make them again: {names}", names=names))
    _complain(plan.left_alone, tr("left alone: {name}: {reason}", name="{name}", reason="{reason}"), scene)
    show_failures(plan.missing, scene)


def show_later_deletions(newest: Entry, scene: Scene) -> None:
    """By a background job, say. The person may have come for those."""
    later = (entry for entry in scene.entries if entry.actor == "other" and entry.start > newest.start)
    for entry in [entry for entry in later if entry.id not in scene.history.undone][-_MOST_ENTRIES:]:
        gone = [path for path, (before, after) in entry.changes.items() if before and before.is_file and not after]
        if names := listed([scene.shown(path) for path in sorted(gone) if not git_files.split(path)[0]]):
            said = tr("later, another program deleted {names}: shellhook undo {id}", names=names, id=entry.id)
            common.say("  " + text.printable(said))


def show_failures(failures: Mapping[str, str], scene: Scene) -> None:
    _complain(failures, tr("cannot restore {name}: {reason}", name="{name}", reason="{reason}"), scene)


def _complain(reasons: Mapping[str, str], message: str, scene: Scene) -> None:
    for path in sorted(reasons)[:_MOST_LINES]:
        common.complain(text.printable(message.format(name=scene.shown(path), reason=reasons[path])))
    if len(reasons) > _MOST_LINES:
        common.complain(tr("… and {count} more", count=f"{len(reasons) - _MOST_LINES:,}"))


def _steps(plan: Plan, scene: Scene) -> Iterator[str]:
    whole = {*plan.writes, *plan.removals}
    for origin, destination in plan.moves:
        if not git_files.split(destination)[0]:
            yield tr("bring {origin} back to {name}", origin=scene.shown(origin), name=scene.shown(destination))
    for path, node in sorted(plan.writes.items(), key=lambda each: each[0] not in plan.present):
        if not git_files.split(path)[0]:
            name = scene.shown(path) + "/" * node.is_folder
            yield tr("replace {name}", name=name) if path in plan.present else tr("restore {name}", name=name)
    for path in reversed(plan.removals):
        if not (path in plan.writes or git_files.split(path)[0]):
            yield tr("remove {name}", name=scene.shown(path))
    yield from (tr("reset the mode, owner and attributes of {name}", name=scene.shown(path)) for path in plan.touches)
    for path in (*plan.writes, *plan.removals, *(destination for _, destination in plan.moves)):
        git_folder = git_files.split(path)[0]
        is_of_whole = git_folder in whole or any(
            folder in whole and git_files.is_of_a_work_tree(folder) for folder in with_parents(path)
        )
        if git_folder and not is_of_whole and not (path in plan.writes and plan.writes[path].is_folder):
            name, is_new = git_part_in_words(path), path in plan.present and path not in plan.writes
            yield tr("remove {name}", name=name) if is_new and "/refs/" in path else tr("put back {name}", name=name)
