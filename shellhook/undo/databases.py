"""Databases, whose files only make sense together.

A SQLite database is its main file and its journals: one beside the wrong state of the other is damage. A database
server's folder is left to the server. It is kept only when a line destroys it by name, and returns whole or not at all.
"""

from __future__ import annotations

import filecmp
import os
import sqlite3
from collections.abc import Callable, Collection
from contextlib import closing

from shellhook.core.paths import with_parents
from shellhook.undo.node import read_part

JOURNALS = ("-wal", "-journal")
INDEX = "-shm"  # of the `-wal`; SQLite makes it anew
COMPANIONS = (*JOURNALS, INDEX)
_HEADER = b"SQLite format 3\0"
_JOURNAL_HEADERS = (b"\x37\x7f\x06", b"\xd9\xd5\x05\xf9")  # an empty or a spent journal has none, and no rows
# A folder that has the one or two names of a row is a server's.
_SERVER_MARKS = (
    ("PG_VERSION",),
    ("ibdata1",),  # MySQL and MariaDB
    ("mysql.ibd",),
    ("aria_log_control",),
    ("WiredTiger",),  # MongoDB
    ("mongod.lock",),
    ("CURRENT", "LOCK"),  # LevelDB and RocksDB
    ("member/wal",),  # etcd
    ("node.lock",),  # Elasticsearch and OpenSearch
    ("appendonly.aof.manifest",),  # Redis
    ("mastlog.ldf",),  # SQL Server
    ("commitlog", "saved_caches"),  # Cassandra
    ("format_schemas", "metadata"),  # ClickHouse
    ("databases/store_lock",),  # Neo4j
)
_SETTINGS_ENDINGS = (".conf", ".cnf")


def is_server_folder(folder: str, exists: Callable[[str], bool] = lambda path: os.access(path, os.F_OK)) -> bool:
    return any(exists(f"{folder}/{names[0]}") and exists(f"{folder}/{names[-1]}") for names in _SERVER_MARKS)


class ServerFolders:
    """Finds the server's folder that a path lies in, and looks at each folder only once."""

    def __init__(self) -> None:
        self._known = {"": ""}

    def around(self, path: str) -> str:
        """Return "" for a path outside any, and for a server's settings, which people edit like any other file."""
        folder = os.path.dirname(path).rstrip("/")
        if folder not in self._known:
            for each in reversed(list(with_parents(folder))):
                if each not in self._known:  # the outermost counts, since PostgreSQL also marks folders inside its own
                    self._known[each] = self._known[each.rpartition("/")[0]] or (each if is_server_folder(each) else "")
        return "" if path.endswith(_SETTINGS_ENDINGS) else self._known[folder]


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
    try:
        return read_part(os.path.realpath(path), 0, len(_HEADER))
    except (OSError, ValueError):
        return b""


def is_sqlite(path: str) -> bool:
    return _head(path) == _HEADER


def hold_the_same(one: str, other: str) -> bool:
    """Whether two main files are equal once their journals are folded in. That changes them, so pass copies."""
    try:
        for path in (one, other):
            with closing(sqlite3.connect(path)) as database:
                database.execute("PRAGMA schema_version")
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except sqlite3.Error:
        return False
    return filecmp.cmp(one, other, shallow=False)
