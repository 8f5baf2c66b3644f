"""Drops what must not stay in the store: on request, when a file is shredded, and when it has been excluded."""

import os
import shutil
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace

from shellhook.core.paths import is_within, with_parents
from shellhook.undo import migrations
from shellhook.undo.node import Gap, Node, hash_file
from shellhook.undo.store import AT_OR_BELOW, MEGABYTE, Store, at_or_below, disconnect
from shellhook.undo.store.checkpoint import Checkpoint
from shellhook.undo.store.copies import Copies
from shellhook.undo.store.journal import Journal
from shellhook.undo.timeline import Entry

_WAIT_SECONDS = 10
_LARGEST_HASHED = 100 * MEGABYTE
# SQL conditions on a row of `copies`: a checkpoint or a watch relies on it; anything at all does.
IS_HELD = """(EXISTS (SELECT 1 FROM held WHERE content = copies.content)
    OR EXISTS (SELECT 1 FROM watched WHERE content = copies.content))"""
_IS_USED = f"""({IS_HELD} OR EXISTS (SELECT 1 FROM changes WHERE old_content = copies.content)
    OR EXISTS (SELECT 1 FROM changes WHERE new_content = copies.content))"""


def purge_everything(store: Store) -> None:
    """Empty the store. This reads nothing, so it also mends a store that is damaged."""
    with store.exclusive_lock(_WAIT_SECONDS):
        disconnect()
        for name in sorted(set(store.names_in("")) - {"format", "lock"}, key=lambda name: name != "store.db"):
            path = f"{store.root}/{name}"
            remove_tree(path)


def purge_entry(store: Store, doomed: Entry, only: Collection[str] = ()) -> None:
    """Drop an entry, or its changes at or below some paths."""
    changes = [
        step.change for step in doomed.steps if not only or any(is_within(step.change.path, top) for top in only)
    ]
    with store.exclusive_lock(_WAIT_SECONDS):
        with store.transaction():
            rows = [(os.fsencode(change.path), change.batch) for change in changes]
            store.database.executemany("DELETE FROM changes WHERE path = ? AND batch = ?", rows)
            Journal(store).forget_lines([] if only else [doomed.id])
        lost = {change.before.content for change in changes if change.before and change.before.is_file}
        # That an earlier line made this content is no reason to keep it.
        with store.transaction():
            store.for_each("UPDATE changes SET new_content = NULL WHERE new_content = ?", lost)
        remove_unused(store, lost | {change.after.content for change in changes if change.after})
        give_back_space(store)


def purge_paths(store: Store, tops: Collection[str]) -> None:
    """Drop every copy of the files at or below the paths, also under the names that they had earlier."""
    with store.exclusive_lock(_WAIT_SECONDS):
        names = _with_earlier_names(store, tops)
        contents = _release_in_checkpoints(store, lambda path, _: not names.isdisjoint(with_parents(path)), "later")
        for name in names:
            contents |= _release_in_journal(store, AT_OR_BELOW, *at_or_below(name))
        remove_unused(store, contents)
        give_back_space(store)


def purge_excluded(store: Store, is_excluded: Callable[[str], bool], workspace: int | None) -> None:
    """Drop the copies of what `undo.exclude` names in a project, or with None outside any. Needs the exclusive lock."""
    store.database.create_function("is_excluded", 1, lambda path: is_excluded(os.fsdecode(path)))
    contents = _release_in_journal(
        store, "batch IN (SELECT number FROM batches WHERE workspace IS ?) AND is_excluded(path)", workspace
    )
    if workspace is not None:
        contents |= _release_in_checkpoints(store, lambda path, _: is_excluded(path), "excluded", [workspace])
    remove_unused(store, contents)


def shred(store: Store, tops: Collection[str]) -> tuple[set[str], int]:
    """Destroy each copy of the files at or below the paths. Return those files, and the number of copies."""
    migrations.convert_all(store)
    files = {*tops, *(f"{folder}/{name}" for top in tops for folder, _, names in os.walk(top) for name in names)}
    with store.exclusive_lock(_WAIT_SECONDS):
        names = _with_earlier_names(store, tops)
        journal = Journal(store)
        copies = Copies(store)
        versions = (
            node for name in names for change in journal.changes_at(name) for node in (change.before, change.after)
        )
        doomed = {node.content for node in versions if node and node.is_file}
        doomed |= _release_in_checkpoints(store, lambda path, _: not names.isdisjoint(with_parents(path)), "later")
        for path in files:
            with suppress(OSError):
                if os.path.getsize(path) < _LARGEST_HASHED:
                    doomed.add(hash_file(path)[0])
        doomed = set(filter(copies.has, doomed))
        _release_in_checkpoints(store, lambda _, node: node.content in doomed, "later")  # an equal file is copied again
        copies.remove(doomed, overwrite=True)
        give_back_space(store)
    return files, len(doomed)


def _with_earlier_names(store: Store, tops: Collection[str]) -> set[str]:
    """Return the paths, and the names that their files had before they were moved."""
    journal = Journal(store)
    names = set(tops)
    pending = list(tops)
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


def _release_in_journal(store: Store, condition: str, *values: object) -> set[str]:
    """Make the matching changes give up their copies, and return those copies' ids."""
    with store.transaction():
        rows = store.query(f"SELECT old_content, new_content FROM changes WHERE {condition}", *values)
        contents = {content for row in rows for content in row if content}
        store.query(f"UPDATE changes SET old_content = NULL, new_content = NULL WHERE {condition}", *values)
    return contents


def _release_in_checkpoints(
    store: Store, is_doomed: Callable[[str, Node], bool], gap: Gap, numbers: Iterable[int] | None = None
) -> set[str]:
    """Make the matching nodes give up their copies, and return those copies' ids."""
    contents = set()
    for number in numbers or [number for (number,) in store.query("SELECT number FROM workspaces")]:
        checkpoint = Checkpoint(store, number).load()
        doomed = {path: node for path, node in checkpoint.all_nodes() if node.is_stored and is_doomed(path, node)}
        contents |= {node.content for node in doomed.values()}
        if doomed:
            checkpoint.replace_nodes({path: replace(node, gap=gap) for path, node in doomed.items()})
    return contents


def remove_unused(store: Store, contents: Iterable[str]) -> None:
    """Remove those of the copies that nothing refers to."""
    unused = f"SELECT 1 FROM copies WHERE content = ? AND NOT {_IS_USED}"
    Copies(store).remove([content for content in contents if store.one(unused, content)])


def give_back_space(store: Store) -> None:
    """Shrink the database's files to what is in them."""
    store.database.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")


def remove_tree(path: str) -> None:
    if os.path.isdir(path):
        shutil.rmtree(path)
    else:
        os.unlink(path)
