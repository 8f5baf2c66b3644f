"""`shellhook timeline`."""

import os
import time
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

import click

from shellhook.cli import common
from shellhook.cli.recovering.undo_context import UndoContext, git_part_in_words, store_errors
from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.undo import explanations, git_files
from shellhook.undo.timeline import Entry, Grade

_MOST_FILES = 8
_LONGEST_COMMAND = 100
_SIGNS = {"deleted": "-", "created": "+", "changed": "~"}


@click.command("timeline")
@click.argument("path", default="")
@click.option("-n", "--limit", type=click.IntRange(1, 10**9), default=20, show_default=True, help="How many entries.")
@click.option("--actor", type=click.Choice(["human", "agent", "other"]), help="Only this actor's.")
@click.option("--since", metavar="TIME", help="Only the last 30m, 1h, 7d and so on.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line, with every file.")
@store_errors()
def timeline_command(path: str, limit: int, actor: str | None, since: str | None, as_json: bool) -> None:
    """Show who changed which files in this workspace, and with what.

    With PATH, only the entries that changed that file or folder. The newest comes last.
    """
    seconds = text.parse_duration(since) if since else time.time()
    context = UndoContext(common.current_settings(), ends_all=False)
    history = context.history
    start = context.store.now() - seconds * 1e9
    entries = (
        history.newest_at(context.real_path(path))
        if path
        else history.newest_with_changes(context.location, int(start))
    )
    entries = (entry for entry in entries if entry.line.until >= start and actor in (None, entry.info.actor))
    # Each entry is put into words as it is read, since some hold a hundred thousand files.
    chosen = islice(map(history.without_index_noise, entries), limit)
    if as_json:
        for line in reversed(
            [common.json_line(_as_json(history.entry(each.id) if path else each, context)) for each in chosen]
        ):
            click.echo(line)
        return
    shown = [(entry.info, list(_lines(entry, context))) for entry in chosen]
    if not shown:
        common.say(tr("No change is recorded here."))
    for _, group in groupby(reversed(shown), key=lambda each: (each[0].actor, each[0].session, each[0].turn)):
        for position, (info, lines) in enumerate(group):
            if not position:
                common.say(
                    tr("{who}, one turn", who=context.who(info))
                    if info.actor == "agent" and info.turn
                    else context.who(info)
                )
            common.say("\n".join(map(text.printable, lines)))


def _kind(entry: Entry, path: str) -> str:
    before, after = entry.changes[path]
    is_gone = after is None and not (entry.info.is_format_1 and os.path.lexists(path))
    return "created" if before is None else "deleted" if is_gone else "changed"


def _as_json(entry: Entry, context: UndoContext) -> dict[str, Any]:
    info = entry.info
    return {
        "id": entry.id,
        "time": info.time / 1e9,
        "end": entry.end_time / 1e9,
        **{name: getattr(info, name) for name in ("actor", "source", "session", "turn", "cwd", "command")},
        "marks": entry.marks,
        "workspace": info.root,
        "undone": entry.id in context.history.undone,
        "files": [
            {"path": path.replace("//", "/"), "change": _kind(entry, path), "grade": entry.grade_at(path).name.lower()}
            for path in sorted(entry.changes)
            if not git_files.is_presence(path)
        ],
    }


def _lines(entry: Entry, context: UndoContext) -> Iterator[str]:
    command = text.shorten(entry.info.command, _LONGEST_COMMAND) or tr("between two lines")
    undone = "  " + tr("(undone)") if entry.id in context.history.undone else ""
    yield f"  {entry.id}  {text.format_time(entry.info.time / 1e9)}  {command}{undone}"
    files = _files(entry, context)
    shown = files if len(files) <= _MOST_FILES else files[: _MOST_FILES - 1]
    yield from ("      " + line for line in shown)
    if len(shown) < len(files):
        yield "      " + tr("… and {count} more", count=f"{len(files) - len(shown):,}")
    if entry.unsure_reasons:
        reasons = tr("; ").join(map(explanations.unsure_reason_in_words, entry.unsure_reasons))
        yield "      " + tr("(? may be somebody else's change: {reasons})", reasons=reasons)
    yield from (f"      ({explanations.caveat_in_words(caveat)})" for caveat in entry.caveats)


def _files(entry: Entry, context: UndoContext) -> list[str]:
    """Return a line for each changed file, deletions first. A folder is named only if nothing in it is."""
    changes = entry.changes
    in_git = {
        path: unit
        for path, steps in entry.shown.items()
        if git_files.part_of(steps[0].change) and (unit := steps[0].change.unit) != path
    }
    filled = {path.rpartition("/")[0] for path in changes if path not in in_git}
    lines: dict[str, None] = {}
    other_files = ""
    for path in sorted(changes.keys() - filled, key=lambda path: (list(_SIGNS).index(_kind(entry, path)), path)):
        node = changes[path][1] or changes[path][0]
        doubt = " ?" if entry.grade_at(path) == Grade.UNSURE else ""
        if path not in in_git:
            slash = "/" if node and node.is_folder else ""
            lines[f"{_SIGNS[_kind(entry, path)]} {context.shown(path)}{slash}{doubt}"] = None
        elif (name := git_part_in_words(path, in_git[path])) == tr("git's own files"):
            other_files = f"~ {name}{doubt}"
        elif in_git[path] not in changes:
            lines[f"{_SIGNS[_kind(entry, path)] if git_files.ref_name(path) else '~'} {name}{doubt}"] = None
    return list(lines) or [other_files]
