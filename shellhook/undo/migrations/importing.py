"""Puts an entry of an earlier format into the journal, as a line with changes that are known to be its own.

Imported lines and batches get negative numbers, counting down, so that they come before all that was recorded since.
"""

import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

from shellhook.core.i18n import tr
from shellhook.undo import git_files
from shellhook.undo.journal_records import Change, EventKind, LineInfo, Trait
from shellhook.undo.node import Node, Versions
from shellhook.undo.store import Store, checkpoint
from shellhook.undo.store.copies import Copies
from shellhook.undo.store.journal import Journal

# With one of these marks, a change that the entry's line did not name may be somebody else's.
_DOUBTFUL_MARKS = frozenset({"long", "background", "overlapped", "end unseen"})


def damage_message(identifier: str, path: str, reason: Exception) -> str:
    return tr("undo entry {id} is damaged ({reason}); it is in {path}", id=identifier, reason=reason, path=path)


def adopt_copies(copies: Copies, nodes: Iterable[Node | None]) -> None:
    """Register the nodes' copies, which format 2 left as files below objects/. A missing one is passed over."""
    for node in nodes:
        if node and node.is_stored and not copies.has(node.content):
            with suppress(FileNotFoundError):
                copies.adopt_file(node.content)


def _git_folder(path: str, paths: Collection[str], known: dict[str, bool]) -> str:
    """Return the git folder around a path. Earlier formats did not note it, so other paths or the disk must tell."""
    folder = path
    while folder:
        if folder not in known:
            names = [
                name
                for name in git_files.TELLING_NAMES
                if f"{folder}/{name}" in paths or os.path.lexists(f"{folder}/{name}")
            ]
            known[folder] = git_files.is_git_folder(folder, names) and not os.path.isfile(folder)
        if known[folder]:
            return folder
        folder = folder.rpartition("/")[0]
    return ""


def add_changes(
    store: Store,
    info: LineInfo,
    end: int,
    versions: Mapping[str, Versions],
    marks: Collection[str],
    named: Collection[str] | None,
    hidden: Mapping[str, Node],
) -> None:
    """Add an entry's changes to the journal.

    `named` are the paths that its line is known to have acted on; None means all. `hidden` is what lay below folders
    that the line made unreadable.
    """
    known: dict[str, bool] = {}
    unnamed = Trait.IMPORTED if _DOUBTFUL_MARKS.isdisjoint(marks) else Trait.IMPORTED | Trait.UNSURE
    hidden_versions: dict[str, Versions] = {path: (node, None) for path, node in hidden.items()}
    changes = []
    for path, (before, after) in (hidden_versions | dict(versions)).items():
        traits = Trait.IMPORTED | Trait.NAMED if named is None or path in named else unnamed
        if path not in versions:
            traits |= Trait.HIDDEN
        changes.append(Change(path, before, after, info.moment, end, traits, _git_folder(path, versions, known)))
    copies = Copies(store)
    adopt_copies(copies, (node for change in changes for node in (change.before, change.after)))
    copies.save()
    number = min(0, store.one("SELECT min(number) FROM batches") or 0) - 1
    Journal(store).add_batch(
        changes,
        info.root,
        checkpoint.number_at(store, info.root),
        is_of_agent=info.actor == "agent",
        owner="" if info.actor == "other" else info.id,
        imported=(number, info.id),
    )


def add_line(store: Store, info: LineInfo, end: int, marks: Collection[str], reverts: list[str]) -> None:
    """Add an entry's line, unless it is there: a line that ran in several workspaces was stored once for each."""
    journal = Journal(store)
    if info.actor == "other" or journal.line(info.id):
        return
    info.is_hurried = "hurried" in marks
    info.takes_unknown_files = "beyond" in marks
    number = min(0, store.one("SELECT min(number) FROM lines") or 0) - 1
    line = journal.add_line(info, {}, checkpoint.number_at(store, info.root), number)
    journal.add_event(line, EventKind.PRESUMED_ENDED if "end unseen" in marks else EventKind.ENDED, end)
    if reverts:
        journal.add_event(line, EventKind.REVERTED, end, reverts)


def is_imported(store: Store, info: LineInfo) -> bool:
    """Return whether an entry is in the journal already. A kill may have come before its old file was removed."""
    return bool(
        store.one(
            "SELECT 1 FROM batches WHERE number < 0 AND latest >= ? AND id = ? AND root = ?",
            info.moment,
            info.id,
            os.fsencode(info.root),
        )
    )
