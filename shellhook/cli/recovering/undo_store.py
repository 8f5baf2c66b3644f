"""Undo's store as a whole: listing it, purging it, and what `status`, `setup` and `doctor` say of it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from shellhook import undo
from shellhook.agents.install.health import Check
from shellhook.cli import common
from shellhook.cli.recovering.undo_context import UndoContext, store_errors
from shellhook.core import text
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Settings
from shellhook.core.paths import short_path
from shellhook.evidence.impact import list_names
from shellhook.undo import explanations, git_files, migrations, purging, store, upkeep, usage, workspace
from shellhook.undo.node import Gap
from shellhook.undo.record import copying_files
from shellhook.undo.store import MEGABYTE, STORE_ERRORS, Store, checkpoint
from shellhook.undo.store.checkpoint import Checkpoint
from shellhook.undo.store.copies import Copies
from shellhook.undo.timeline import Entry

_LONGEST_COMMAND = 70
_UPKEEP_WAIT_SECONDS = 30
_MOST_PROJECTS = 10


def declined() -> UserError:
    return UserError(
        tr("nothing was changed") if common.has_terminal() else tr("nothing was changed; --yes does not ask")
    )


def confirm(question: str, yes: bool) -> None:
    if not (yes or common.confirm(question)):
        raise declined()


def tidy(settings: Settings, is_forced: bool = False) -> None:
    """Do the upkeep that is due, so that what a command says of the store still holds a moment later."""
    with suppress(*STORE_ERRORS):
        if Store().exists and store.is_usable():
            opened = migrations.open_store()
            if is_forced or upkeep.is_due(opened, settings):
                upkeep.run(opened, settings, wait=_UPKEEP_WAIT_SECONDS)


def show(context: UndoContext) -> None:
    """List the entries of every workspace."""
    tidy(context.settings)
    rows = [_row(entry, context) for entry in context.history.newest_with_changes()]
    if not rows:
        common.say(tr("no entry is kept for undo"))
    headings = ["ID", tr("When"), tr("Who"), tr("Files"), tr("Held"), tr("State"), tr("Folder"), tr("Command")]
    common.print_table(headings, rows)
    if context.store.exists and (common.has_terminal() or not rows):
        common.say(
            tr(
                "The store takes {size} with its checkpoints; `shellhook status` shows for what.",
                size=text.format_size(usage.on_disk(context.store)),
            )
        )


def _row(entry: Entry, context: UndoContext) -> list[str]:
    info = entry.info
    copies = Copies(context.store)
    earlier = [before for before, _ in entry.changes.values() if before and before.gap != "rebuildable"]
    sizes = {node.content: node.size for node in earlier if node.is_file and copies.has(node.content)}
    lacking = [node for node in earlier if node.gap or (node.is_stored and node.content not in sizes)]
    state = ""
    if entry.id in context.history.undone:
        state = tr("undone")
    elif lacking:
        state = tr("partial") if sizes or any(node.git for node in earlier) else tr("copies gone")
    files = sum(
        not (git_files.part_of(steps[0].change) or any(node and node.is_folder for node in entry.changes[path]))
        for path, steps in entry.shown.items()
    )
    who = tr("you") if info.actor == "human" else context.who(info)
    when = text.format_time(info.time / 1e9)
    command = text.shorten(info.command, _LONGEST_COMMAND)
    return [
        entry.id,
        when,
        who,
        str(files),
        text.format_size(sum(sizes.values())),
        state,
        common.with_tilde(info.cwd),
        command,
    ]


def purge_all(yes: bool) -> None:
    opened = Store()
    if set(opened.names_in("")) <= {"format", "lock"}:
        common.say(tr("nothing is kept for undo"))
        return
    before = usage.on_disk(opened)
    confirm(tr("Drop all that undo has kept ({size}) for good?", size=text.format_size(before)), yes)
    purging.purge_everything(opened)
    common.say(tr("freed {size}", size=text.format_size(max(0, before - usage.on_disk(opened)))))


def purge(context: UndoContext, identifier: str, paths: Sequence[str], yes: bool) -> None:
    """Drop one entry, the copies of some paths, or those of the paths in one entry."""
    entry = context.history.entry(identifier) if identifier else None
    names = list_names([context.shown(path) for path in paths])
    if not context.store.is_ready:
        common.say(tr("nothing is kept for undo"))
        return
    before = usage.on_disk(context.store)
    if entry and paths:
        confirm(tr("Drop what entry {id} has of {names} for good?", id=entry.id, names=names), yes)
    else:
        confirm(
            tr("Drop entry {id} for good?", id=entry.id)
            if entry
            else tr("Drop every copy of {names} for good?", names=names),
            yes,
        )
    if entry:
        purging.purge_entry(context.store, entry, paths)
    else:
        purging.purge_paths(context.store, paths)
    common.say(tr("freed {size}", size=text.format_size(max(0, before - usage.on_disk(context.store)))))
    still_there = [
        path
        for path in paths
        if os.path.lexists(path) and workspace.find(os.path.dirname(path), context.settings).is_project
    ]
    if still_there and not entry:
        command = "shellhook config add undo.exclude " + " ".join(text.quoted(path) for path in still_there)
        common.say(tr("The next checkpoint will copy it again, unless you run: {command}", command=command))


def offer_to_purge() -> None:
    """Offer to drop the copies when shellhook is removed. Only an answer on a terminal drops anything."""
    try:
        opened = Store()
        if set(opened.names_in("")) - {"format", "lock"}:
            values = {"size": text.format_size(usage.on_disk(opened)), "path": common.with_tilde(opened.root)}
            common.say(tr("Undo's copies of your files ({size}) are in {path}, and will no longer expire.", **values))
            if common.has_terminal():
                with store_errors():
                    purge_all(yes=False)
    except UserError as error:
        common.say(str(error))


def what_is_copied(settings: Settings) -> str:
    """Return what `setup` says before the first checkpoint."""
    if not settings["undo.enabled"]:
        return ""
    return tr(
        "For undo, it copies the files of your projects that git does not have, .env too;"
        " elsewhere, only what a command names.\n"
        "The copies stay in {path} for {days} days, {size} at most. `shellhook status` shows them.",
        path=common.with_tilde(undo.store_path()),
        days=f"{settings['undo.max_age_days']:g}",
        size=text.format_size(settings["undo.max_total_mb"] * MEGABYTE),
    )


def summary(settings: Settings) -> dict[str, Any]:
    """Return what is stored, for `status`."""
    context = UndoContext(settings, ends_all=False)
    tidy(settings)
    return {
        "enabled": settings["undo.enabled"],
        "path": context.store.root,
        "bytes": usage.on_disk(context.store),
        "max_bytes": int(settings["undo.max_total_mb"] * MEGABYTE),
        "max_age_days": settings["undo.max_age_days"],
        "project": context.workspace.root if context.workspace.is_project else None,
        "advice": context.how_to_cover(context.cwd),
        "projects": [asdict(each) for each in usage.by_project(context.store)],
    }


def show_summary(found: dict[str, Any]) -> None:
    values = {
        "size": text.format_size(found["bytes"]),
        "cap": text.format_size(found["max_bytes"]),
        "path": common.with_tilde(found["path"]),
    }
    common.say(
        tr(
            "Undo keeps {size} of at most {cap} in {path}, for {days} days.",
            days=f"{found['max_age_days']:g}",
            **values,
        )
    )
    if not found["enabled"]:
        common.say(tr("It is turned off, and keeps nothing new."))
    projects = found["projects"]
    for project in projects[:_MOST_PROJECTS]:
        root = project["root"]
        name = common.with_tilde(root) if root else tr("outside projects")
        name = tr("{folder} (gone)", folder=name) if root and not os.path.isdir(root) else name
        largest = ", ".join(
            f"{common.with_tilde(short_path(path, root or '/'))} ({text.format_size(size)})"
            for path, size in project["largest"]
        )
        common.say(text.printable(f"  {text.format_size(project['bytes']):>7}  {name}: {largest}"))
    if rest := projects[_MOST_PROJECTS:]:
        common.say(
            f"  {text.format_size(sum(each['bytes'] for each in rest)):>7}  "
            + tr("{count} more projects", count=len(rest))
        )
    if (own := found["bytes"] - sum(each["bytes"] for each in projects)) > 0:
        common.say(f"  {text.format_size(own):>7}  " + tr("the timeline, and the lists of files"))
    if projects:
        common.say(
            tr(
                "To drop a file's copies: shellhook undo --purge --only PATH\n"
                "To never copy it: shellhook config add undo.exclude PATH"
            )
        )
    if found["advice"]:
        common.say(found["advice"])


def health(settings: Settings) -> Iterator[Check]:
    """Yield `doctor`'s checks of the store, and of what this workspace's checkpoint covers."""
    name = tr("undo")
    if not settings["undo.enabled"]:
        yield Check(name, "info", tr("it is turned off"), "shellhook config set undo.enabled true")
        return
    try:
        with store_errors():
            context = UndoContext(settings, ends_all=False)
            tidy(settings)
            values = {
                "size": text.format_size(usage.on_disk(context.store)),
                "path": common.with_tilde(context.store.root),
            }
            coverage = list(_coverage(context))
    except (UserError, OSError) as error:
        yield Check(name, "fail", str(error))
        return
    if not store.is_usable():
        yield Check(name, "fail", tr("{size} in {path}, which cannot be written", **values))
    elif copying_files.spare_space(settings) <= 0:
        detail = tr("{size} in {path}; the disk is too full to keep more", **values)
        yield Check(name, "warn", detail, tr("free some space, or lower undo.min_free_mb"))
    else:
        yield Check(name, "ok", tr("{size} in {path}", **values))
    yield from coverage


def _coverage(context: UndoContext) -> Iterator[Check]:
    name = tr("this workspace")
    here = context.workspace
    root = common.with_tilde(here.root)
    if not here.is_project:
        yield Check(
            name,
            "info",
            context.how_to_cover(here.root)
            or tr("{path} gets no checkpoints; only the files that a line names are kept", path=root),
        )
        return
    kept = Checkpoint(context.store, checkpoint.number_at(context.store, here.root) or 0).load()
    gaps: dict[Gap, list[str]] = {}
    for path, node in kept.all_nodes():
        if node.gap:
            gaps.setdefault(node.gap, []).append(short_path(path, here.root))
    for link in kept.notes.uncovered_links:
        gaps.setdefault("linked", []).append(short_path(link, here.root))
    if not kept.folders:
        yield Check(
            name, "info", tr("{path} gets its first checkpoint with the next line that may change it", path=root)
        )
    elif not gaps:
        yield Check(name, "ok", tr("{path} is covered whole", path=root))
    for gap, paths in gaps.items():
        detail = tr(
            "not covered: {names} ({reason})", names=list_names(sorted(paths)), reason=explanations.gap_in_words(gap)
        )
        yield Check(
            name,
            "warn" if gap in ("too large", "no space", "store full", "too many") else "info",
            text.printable(detail),
        )
