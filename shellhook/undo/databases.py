"""A SQLite database is its main file and its journals together. One beside the wrong state of the other is damage."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

JOURNALS = ("-wal", "-journal")
INDEX = "-shm"  # of the `-wal`; SQLite makes it anew
COMPANIONS = (*JOURNALS, INDEX)
_HEADER = b"SQLite format 3\0"
_JOURNAL_HEADERS = (b"\x37\x7f\x06", b"\xd9\xd5\x05\xf9")  # an empty or a spent journal has none, and no rows


def main_file(path: str) -> str:
    """The path itself, unless it is named as a companion is."""
    return path.rpartition("-")[0] if path.endswith(COMPANIONS) else path


def rest_of(changed: Collection[str]) -> list[str]:
    """The files on disk that are not among these, and belong to a database with one of them."""
    mains = {main_file(path) for path in changed if not path.endswith(INDEX)}
    rest = [main for main in mains if main not in changed and is_sqlite(main)]
    journals = (main + ending for main in mains if main in changed or main in rest for ending in JOURNALS)
    return rest + [path for path in journals if path not in changed and os.access(path, os.F_OK) and _is_journal(path)]


def _is_journal(path: str) -> bool:
    return _head(path).startswith(_JOURNAL_HEADERS)


def _head(path: str) -> bytes:
    from shellhook.undo import objects

    try:
        return objects.part(os.path.realpath(path), 0, len(_HEADER))
    except (OSError, ValueError):
        return b""


def is_sqlite(path: str) -> bool:
    return _head(path) == _HEADER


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
