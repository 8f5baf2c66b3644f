"""Drops what must not stay in the store: on request, when a file is shredded, and when it has been excluded."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace

from shellhook.core.paths import is_within, with_parents
from shellhook.undo import migrations
from shellhook.undo.node import Gap, Node, identify
from shellhook.undo.store import AT_OR_BELOW, MEGABYTE, Store, below, disconnect
from shellhook.undo.store.checkpoint import Checkpoint
from shellhook.undo.store.copies import Copies
from shellhook.undo.store.journal import Journal
from shellhook.undo.timeline import Entry

_WAIT_SECONDS = 10
_LARGEST_HASHED = 100 * MEGABYTE
IS_HELD = """(EXISTS (SELECT 1 FROM held WHERE content = copies.content)
    OR EXISTS (SELECT 1 FROM watched WHERE content = copies.content))"""
IS_USED = f"""({IS_HELD} OR EXISTS (SELECT 1 FROM changes WHERE old_content = copies.content)
    OR EXISTS (SELECT 1 FROM changes WHERE new_content = copies.content))"""


def everything(store: Store) -> None:
    """This reads nothing, so it also mends a store that is damaged."""
    with store.alone(_WAIT_SECONDS):
        disconnect()
        for name in sorted(set(store.names("")) - {"format", "lock"}, key=lambda name: name != "store.db"):
            path = f"{store.root}/{name}"
            (shutil.rmtree if os.path.isdir(path) else os.unlink)(path)


def entry(store: Store, doomed: Entry, only: Collection[str] = ()) -> None:
    """Drop an entry, or its changes at or below some paths."""
    changes = [
        step.change for step in doomed.steps if not only or any(is_within(step.change.path, top) for top in only)
    ]
    with store.alone(_WAIT_SECONDS):
        with store.transaction():
            rows = [(os.fsencode(change.path), change.batch) for change in changes]
            store.database.executemany("DELETE FROM changes WHERE path = ? AND batch = ?", rows)
            Journal(store).forget_lines([] if only else [doomed.id])
        lost = {change.before.content for change in changes if change.before and change.before.is_file}
        # That an earlier line made this content is no reason to keep it.
        with store.transaction():
            store.database.executemany("UPDATE changes SET new_content = NULL WHERE new_content = ?", zip(lost))
        remove_unused(store, lost | {change.after.content for change in changes if change.after})
        give_back_space(store)


def paths(store: Store, tops: Collection[str]) -> None:
    """Drop every copy of the files at or below the paths, also under the names that they had earlier."""
    with store.alone(_WAIT_SECONDS):
        names = _with_earlier_names(store, tops)
        contents = _let_go_in_checkpoints(store, lambda path, _: not names.isdisjoint(with_parents(path)), "later")
        for name in names:
            contents |= _let_go_in_journal(store, AT_OR_BELOW, *below(name))
        remove_unused(store, contents)
        give_back_space(store)


def excluded(store: Store, is_excluded: Callable[[str], bool], workspace: int | None) -> None:
    """Drop the copies of what `undo.exclude` names in one workspace, or with None outside any. Only while `alone`."""
    store.database.create_function("is_excluded", 1, lambda path: is_excluded(os.fsdecode(path)))
    contents = _let_go_in_journal(
        store, "batch IN (SELECT number FROM batches WHERE workspace IS ?) AND is_excluded(path)", workspace
    )
    if workspace is not None:
        contents |= _let_go_in_checkpoints(store, lambda path, _: is_excluded(path), "excluded", [workspace])
    remove_unused(store, contents)


def shred(store: Store, tops: Collection[str]) -> tuple[set[str], int]:
    """Destroy each copy of the files at or below the paths. Returns those files, and the number of copies."""
    migrations.convert_all(store)
    files = {*tops, *(f"{folder}/{name}" for top in tops for folder, _, names in os.walk(top) for name in names)}
    with store.alone(_WAIT_SECONDS):
        names, journal, copies = _with_earlier_names(store, tops), Journal(store), Copies(store)
        versions = (
            node for name in names for change in journal.changes_at(name) for node in (change.before, change.after)
        )
        doomed = {node.content for node in versions if node and node.is_file}
        doomed |= _let_go_in_checkpoints(store, lambda path, _: not names.isdisjoint(with_parents(path)), "later")
        for path in files:
            with suppress(OSError):
                doomed |= {identify(path)[0]} if os.path.getsize(path) < _LARGEST_HASHED else set()
        doomed = set(filter(copies.has, doomed))
        _let_go_in_checkpoints(store, lambda _, node: node.content in doomed, "later")  # a twin is copied anew
        copies.remove(doomed, overwrite=True)
        give_back_space(store)
    return files, len(doomed)


def _with_earlier_names(store: Store, tops: Collection[str]) -> set[str]:
    journal, names, pending = Journal(store), set(tops), list(tops)
    while pending:
        for change in list(journal.changes_at(pending.pop())):
            if change.after and change.after.is_file and change.after.content:
                found = store.query(
                    "SELECT path FROM changes WHERE old_content = ? AND is_loss AND batch = ?",
                    change.after.content,
                    change.batch,
                )
                earlier = {os.fsdecode(path) for (path,) in found} - names
                names |= earlier
                pending += earlier
    return names


def _let_go_in_journal(store: Store, condition: str, *values: object) -> set[str]:
    with store.transaction():
        rows = store.query(f"SELECT old_content, new_content FROM changes WHERE {condition}", *values)
        contents = {content for row in rows for content in row if content}
        store.query(f"UPDATE changes SET old_content = NULL, new_content = NULL WHERE {condition}", *values)
    return contents


def _let_go_in_checkpoints(
    store: Store, is_doomed: Callable[[str, Node], bool], gap: Gap, numbers: Iterable[int] | None = None
) -> set[str]:
    contents = set()
    for number in numbers or [number for (number,) in store.query("SELECT number FROM workspaces")]:
        checkpoint = Checkpoint(store, number).load()
        doomed = {path: node for path, node in checkpoint.all_nodes() if node.is_stored and is_doomed(path, node)}
        contents |= {node.content for node in doomed.values()}
        if doomed:
            checkpoint.replace_nodes({path: replace(node, gap=gap) for path, node in doomed.items()})
    return contents


def remove_unused(store: Store, contents: Iterable[str]) -> None:
    unused = f"SELECT 1 FROM copies WHERE content = ? AND NOT {IS_USED}"
    Copies(store).remove([content for content in contents if store.one(unused, content)])


def give_back_space(store: Store) -> None:
    """Shrink the database's files to what is in them."""
    store.database.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")
