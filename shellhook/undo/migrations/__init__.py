"""Brings a store of an earlier format into today's.

Checkpoints and open entries are converted at the first use. Finished entries take longer, so upkeep converts them one
by one, or the first command that lists them. An old file goes only once its entry is in the journal.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from shellhook.core.writing import locked
from shellhook.undo.migrations import v1, v2
from shellhook.undo.store import Store

_WAIT_SECONDS = 60


def open_store() -> Store:
    """Return the store, ready for writing."""
    store = Store()
    was_old = store.format in ("1", "2")
    store.prepare()
    if was_old or os.path.isdir(store.root + "/workspaces"):
        with locked(store.root + "/locks/migration", _WAIT_SECONDS), store.in_use(_WAIT_SECONDS):
            v2.convert_checkpoints(store)
            _note_size(store)
            store.remember("upkeep wanted", True)
    return store


def has_unconverted(store: Store) -> bool:
    return bool(store.names("entries") or v1.folders(store))


def convert(store: Store) -> Iterator[str]:
    """Convert one entry at each step, the newest first. Yields what is wrong with it, or "". Only while `alone`."""
    if has_unconverted(store) or store.setting("unconverted bytes"):
        yield from v2.convert_entries(store)
        yield from list(v1.convert_entries(store))  # in one step, since each of these builds on the later ones
        _note_size(store)


def convert_all(store: Store) -> list[str]:
    """Returns what is wrong with the entries that stay as they are."""
    if not has_unconverted(store):
        return []
    with store.alone(_WAIT_SECONDS):
        return list(filter(None, convert(store)))


def _note_size(store: Store) -> None:
    """What is still to be converted counts against the cap too."""
    root = Path(store.root)
    old = [*root.glob("entries/*"), *(path for folder in v1.folders(store) for path in Path(folder).iterdir())]
    total = sum(path.lstat().st_blocks * 512 for path in (*old, *root.glob("objects/*/*"))) if old else 0
    store.remember("unconverted bytes", max(0, total - store.setting("file bytes")))
