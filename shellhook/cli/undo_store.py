"""Undo's store as a whole: listing it, purging it, and what `doctor` says of it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from shellhook.agents.health import Check
from shellhook.cli import common
from shellhook.cli.entries import Scene
from shellhook.core import text
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Settings
from shellhook.core.paths import short_path
from shellhook.evidence.impact import listed
from shellhook.undo import git_files, keeping, upkeep, words, workspace
from shellhook.undo.checkpoint import Checkpoint
from shellhook.undo.entry import Entry
from shellhook.undo.store import Busy, Store

if TYPE_CHECKING:
    from shellhook.undo.node import Gap

_LONGEST_COMMAND = 70


def confirm(question: str, yes: bool) -> None:
    if not (yes or common.confirm(question)):
        raise UserError(
            tr("nothing was changed") if common.has_terminal() else tr("nothing was changed; --yes does not ask")
        )


def show(scene: Scene) -> None:
    rows = []
    for entry in (entry for entry in reversed(scene.history.entries) if entry.holder):
        try:
            rows.append(_row(entry, scene))
        except UserError as error:
            common.complain(str(error))
    if not rows:
        common.say(tr("nothing is kept for undo"))
    headings = ["ID", tr("When"), tr("Who"), tr("Files"), tr("Held"), tr("State"), tr("Folder"), tr("Command")]
    common.print_table(headings, rows)


def _row(entry: Entry, scene: Scene) -> list[str]:
    earlier = [before for before, _ in entry.changes.values() if before]
    is_partial = any(node.gap not in (None, "rebuildable") for node in earlier)
    state = tr("undone") if entry.id in scene.history.undone else tr("partial") if is_partial else ""
    nodes = (before or after for path, (before, after) in entry.changes.items() if not git_files.split(path)[0])
    files, held = (
        sum(not (node and node.is_folder) for node in nodes),
        sum(node.size for node in earlier if node.is_stored),
    )
    who, when = tr("you") if entry.actor == "human" else scene.who(entry), text.moment(entry.start / 1e9)
    command = text.shorten(entry.command, _LONGEST_COMMAND)
    return [entry.id, when, who, str(files), text.size(held), state, common.from_home(entry.cwd), command]


def purge(store: Store, entry: Entry | None, yes: bool) -> None:
    before = upkeep.size(store)
    if not (before or store.names("entries")):
        common.say(tr("nothing is kept for undo"))
        return
    whole = tr("Drop all that undo has kept ({size}) for good?", size=text.size(before))
    confirm(tr("Drop entry {id} for good?", id=entry.id) if entry else whole, yes)
    try:
        upkeep.purge(store, [entry] if entry else None)
    except Busy:
        raise UserError(tr("another process is using the store")) from None
    common.say(tr("freed {size}", size=text.size(max(0, before - upkeep.size(store)))))


def offer_to_purge() -> None:
    """When shellhook is taken away. Only an answer on a terminal drops anything."""
    try:
        store = Store()
        if size := upkeep.size(store):
            values = {"size": text.size(size), "path": common.from_home(store.root)}
            common.say(tr("Undo's copies of your files ({size}) are in {path}, and will no longer expire.", **values))
            if common.has_terminal():
                purge(store, None, yes=False)
    except UserError as error:
        common.say(str(error))


def health(cwd: str, settings: Settings) -> Iterator[Check]:
    name = tr("undo")
    if not settings["undo.enabled"]:
        yield Check(name, "info", tr("it is turned off"), "shellhook config set undo.enabled true")
        return
    try:
        store = Scene(settings, ends_all=False).store
        values = {"size": text.size(upkeep.size(store)), "path": common.from_home(store.root)}
        is_full = keeping.spare_space(settings) <= 0
    except (UserError, OSError) as error:
        yield Check(name, "fail", str(error))
        return
    if is_full:
        yield Check(
            name,
            "warn",
            tr("{size} in {path}; the disk is too full to keep more", **values),
            tr("free some space, or lower undo.min_free_mb"),
        )
    else:
        yield Check(name, "ok", tr("{size} in {path}", **values))
    yield from _coverage(store, cwd)


def _coverage(store: Store, cwd: str) -> Iterator[Check]:
    name, here = tr("this workspace"), workspace.find(cwd)
    checkpoint, root = Checkpoint(store, here.key).load(), common.from_home(here.root)
    gaps: dict[Gap, list[str]] = {}
    for path, node in checkpoint.all_nodes():
        if node.gap:
            gaps.setdefault(node.gap, []).append(short_path(path, here.root))
    if not here.is_walked:
        yield Check(
            name, "info", tr("{path} gets no checkpoints; only the files that a line names are kept", path=root)
        )
    elif not checkpoint.folders:
        yield Check(
            name, "info", tr("{path} gets its first checkpoint with the next line that may change it", path=root)
        )
    elif not gaps:
        yield Check(name, "ok", tr("{path} is covered whole", path=root))
    for gap, paths in gaps.items():
        detail = tr("not covered: {names} ({reason})", names=listed(sorted(paths)), reason=words.gap_in_words(gap))
        yield Check(name, "warn" if gap in ("too large", "no space", "too many") else "info", text.printable(detail))
