"""`shellhook timeline`."""

import os
import time
from itertools import groupby
from typing import Any

import click

from shellhook.cli import common
from shellhook.cli.entries import Scene, git_part_in_words
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.undo import git_files, words
from shellhook.undo.entry import Entry
from shellhook.undo.history import touches

_MOST_FILES = 8
_LONGEST_COMMAND = 100
_SIGNS = {"deleted": "-", "created": "+", "changed": "~"}


@click.command("timeline")
@click.argument("path", default="")
@click.option("-n", "--limit", type=click.IntRange(1, 10**9), default=20, show_default=True, help="How many entries.")
@click.option("--actor", type=click.Choice(["human", "agent", "other"]), help="Only this actor's.")
@click.option("--since", metavar="TIME", help="Only the last 30m, 1h, 7d and so on.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line, with every file.")
def timeline_command(path: str, limit: int, actor: str | None, since: str | None, as_json: bool) -> None:
    """Show who changed which files in this workspace, and with what.

    With PATH, only the entries that changed that file or folder. The newest comes last.
    """
    scene = Scene(common.current_settings(), ends_all=False)
    start, chosen = (time.time() - text.seconds(since)) * 1e9 if since else 0, path and scene.real_path(path)
    entries = [entry for entry in (scene.history.entries if chosen else scene.entries) if entry.holder]
    entries = [entry for entry in entries if entry.end >= start and actor in (None, entry.actor)]
    entries = [entry for entry in entries if not chosen or touches(entry, [chosen])][-limit:]
    if as_json:
        for entry in entries:
            common.print_json(_as_json(entry, scene))
    elif not entries:
        common.say(tr("No change is recorded here."))
    else:
        for _, group in groupby(entries, key=lambda entry: (entry.actor, entry.session, entry.turn)):
            _show_turn(list(group), scene, chosen or "/")


def _kind(entry: Entry, path: str) -> str:
    before, after = entry.changes[path]
    is_gone = after is None and not ("released" in entry.marks and os.path.lexists(path))
    return "created" if before is None else "deleted" if is_gone else "changed"


def _as_json(entry: Entry, scene: Scene) -> dict[str, Any]:
    return {
        "id": entry.id,
        "time": entry.start / 1e9,
        "end": entry.end / 1e9,
        **{name: getattr(entry, name) for name in ("actor", "source", "session", "turn", "cwd", "command", "marks")},
        "workspace": entry.root,
        "undone": entry.id in scene.history.undone,
        "files": [{"path": path, "change": _kind(entry, path)} for path in sorted(entry.changes)],
    }


def _show_turn(entries: list[Entry], scene: Scene, within: str) -> None:
    who = scene.who(entries[0])
    common.say(tr("{who}, one turn", who=who) if entries[0].turn else who)
    for entry in entries:
        command = text.shorten(entry.command, _LONGEST_COMMAND) or tr("between two lines")
        undone = "  " + tr("(undone)") if entry.id in scene.history.undone else ""
        common.say(f"  {entry.id}  {text.moment(entry.start / 1e9)}  {text.printable(command)}{undone}")
        files = _files(entry, scene, within)
        for line in files[: _MOST_FILES - (len(files) > _MOST_FILES)]:
            common.say("      " + text.printable(line))
        if len(files) > _MOST_FILES:
            common.say("      " + tr("… and {count} more", count=f"{len(files) - _MOST_FILES + 1:,}"))
        for mark in entry.marks:
            common.say(f"      ({words.mark_in_words(mark)})")


def _files(entry: Entry, scene: Scene, within: str) -> list[str]:
    """Deletions first. A folder is named only if nothing in it is."""
    changes = {path: versions for path, versions in entry.changes.items() if is_within(path, within)}
    filled = {path.rpartition("/")[0] for path in changes if not git_files.split(path)[0]}
    lines: dict[str, None] = {}
    for path in sorted(changes.keys() - filled, key=lambda path: (list(_SIGNS).index(_kind(entry, path)), path)):
        node, git_folder = changes[path][1] or changes[path][0], git_files.split(path)[0]
        if not git_folder:
            lines[f"{_SIGNS[_kind(entry, path)]} {scene.shown(path)}{'/' * bool(node and node.is_folder)}"] = None
        elif git_folder not in changes and not (node and node.is_folder):
            lines[f"~ {git_part_in_words(path)}"] = None
    return [line for line in lines if line != f"~ {git_part_in_words('')}"] or list(lines)
