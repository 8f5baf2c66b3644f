"""Brings a store of an earlier format into today's.

Checkpoints and open entries are converted at the first use. Finished entries take longer, so upkeep converts them one
by one, or the first command that lists them. An old file goes only once its entry is in the journal.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from shellhook.core.writing import locked
from shellhook.undo.migrations import from_format_1, from_format_2
from shellhook.undo.store import BLOCK_BYTES, EARLIER_FORMATS, Store

_WAIT_SECONDS = 60


def open_store() -> Store:
    """Return the store, ready for writing. An earlier format's checkpoints and open entries are converted first."""
    store = Store()
    was_old = store.format in EARLIER_FORMATS
    store.prepare()
    if was_old or os.path.isdir(store.root + "/workspaces"):
        with locked(store.root + "/locks/migration", _WAIT_SECONDS), store.shared_lock(_WAIT_SECONDS):
            from_format_2.convert_checkpoints(store)
            _note_size(store)
            store.set_state("upkeep wanted", True)
    return store


def has_unconverted(store: Store) -> bool:
    """Return whether any finished entry is still in an earlier format."""
    return bool(store.names_in("entries") or _format_1_folders(store))


def convert(store: Store) -> Iterator[str]:
    """Convert the finished entries, and yield for each what is wrong with it, or an empty string.

    The caller must hold the store's exclusive lock, and may stop after any entry.
    """
    if has_unconverted(store) or store.get_state("unconverted bytes"):
        yield from from_format_2.convert_entries(store)
        # Each entry of format 1 builds on the later ones, so `list` converts them all before the caller can stop.
        yield from list(from_format_1.convert_entries(store, _format_1_folders(store)))
        _note_size(store)


def convert_all(store: Store) -> list[str]:
    """Convert every entry, and return what is wrong with those that stay as they are."""
    if not has_unconverted(store):
        return []
    with store.exclusive_lock(_WAIT_SECONDS):
        return list(filter(None, convert(store)))


def _note_size(store: Store) -> None:
    """Note the size of what is still to be converted, since that counts against the cap too."""
    root = Path(store.root)
    entry_files = list(root.glob("entries/*"))
    for folder in _format_1_folders(store):
        entry_files += Path(folder).iterdir()
    total = 0
    if entry_files:
        total = sum(path.lstat().st_blocks * BLOCK_BYTES for path in (*entry_files, *root.glob("objects/*/*")))
    store.set_state("unconverted bytes", max(0, total - store.get_state("file bytes")))


def _format_1_folders(store: Store) -> list[str]:
    """Return the folders of format 1's entries, which are named `TIME-ID-ACTOR-BYTES`, oldest first."""
    return [f"{store.root}/{name}" for name in store.names_in("") if re.fullmatch(r"\d+-[^-]*-[^-]*-\d+", name)]
