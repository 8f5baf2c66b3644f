"""A SQLite database is its main file and its journals together. One beside the wrong state of the other is damage."""

from __future__ import annotations

import os

JOURNALS = ("-wal", "-journal")
INDEX = "-shm"  # of the `-wal`; SQLite makes it anew
COMPANIONS = (*JOURNALS, INDEX)
_HEADER = b"SQLite format 3\0"


def main_file(path: str) -> str:
    """The path itself, unless it is named as a companion is."""
    return path.rpartition("-")[0] if path.endswith(COMPANIONS) else path


def is_sqlite(path: str) -> bool:
    from shellhook.undo import objects

    try:
        return objects.part(os.path.realpath(path), 0, len(_HEADER)) == _HEADER
    except (OSError, ValueError):
        return False


def hold_the_same(one: str, other: str) -> bool:
    """Whether two main files are equal once their journals are folded in. That changes them, so pass copies."""
    import filecmp
    import sqlite3
    from contextlib import closing

    try:
        for path in (one, other):
            with closing(sqlite3.connect(path)) as database:
                database.execute("PRAGMA schema_version")
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except sqlite3.Error:
        return False
    return filecmp.cmp(one, other, shallow=False)
