"""Recognises databases, whose files only make sense together.

A SQLite database is its main file and its journals, and one of them beside the wrong state of another is damage. A
database server's folder is left to the server. It is kept only when a line destroys it by name, and then it returns
whole or not at all.
"""

import os
from collections.abc import Callable, Collection

from shellhook.core.paths import with_parents
from shellhook.undo.node import read_part

# The endings that SQLite adds to the name of a main file.
WAL = "-wal"
WAL_INDEX = "-shm"  # SQLite rebuilds it from the WAL
JOURNALS = (WAL, "-journal")
COMPANIONS = (*JOURNALS, WAL_INDEX)

_SQLITE_HEADER = b"SQLite format 3\0"
_JOURNAL_HEADERS = (b"\x37\x7f\x06", b"\xd9\xd5\x05\xf9")  # a journal without one is empty or spent, and has no rows
# A folder that has all the names of one row belongs to a database server.
_SERVER_FILES = (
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
    return any(exists(f"{folder}/{names[0]}") and exists(f"{folder}/{names[-1]}") for names in _SERVER_FILES)


class ServerFolders:
    """Finds the database server's folder that a path lies in, and looks at each folder only once."""

    def __init__(self) -> None:
        self._known = {"": ""}  # folder -> the server's folder around it, or ""

    def around(self, path: str) -> str:
        """Return the server's folder, or "" if there is none. A server's settings count as ordinary files."""
        if path.endswith(_SETTINGS_ENDINGS):
            return ""
        return self._at(os.path.dirname(path).rstrip("/"))

    def _at(self, folder: str) -> str:
        if folder not in self._known:
            # The outermost counts, since PostgreSQL also marks the folders inside its own.
            for each in reversed(list(with_parents(folder))):
                if each not in self._known:
                    outer = self._known[each.rpartition("/")[0]]
                    self._known[each] = outer or (each if is_server_folder(each) else "")
        return self._known[folder]


def main_file(path: str) -> str:
    """Return the SQLite file that a path would be a companion of, going by its name, or else the path itself."""
    return path.rpartition("-")[0] if path.endswith(COMPANIONS) else path


def is_sqlite(path: str) -> bool:
    return _read_header(path) == _SQLITE_HEADER


def other_files_of(changed: Collection[str]) -> list[str]:
    """Return the files on disk that belong to a SQLite database with one of the changed files, and did not change."""
    candidates = {main_file(path) for path in changed if not path.endswith(WAL_INDEX)}
    unchanged_mains = [main for main in candidates if main not in changed and is_sqlite(main)]
    mains = [main for main in candidates if main in changed or main in unchanged_mains]
    journals = (main + ending for main in mains for ending in JOURNALS)
    return unchanged_mains + [path for path in journals if path not in changed and _is_live_journal(path)]


def _is_live_journal(path: str) -> bool:
    return os.access(path, os.F_OK) and _read_header(path).startswith(_JOURNAL_HEADERS)


def _read_header(path: str) -> bytes:
    try:
        return read_part(os.path.realpath(path), 0, len(_SQLITE_HEADER))
    except (OSError, ValueError):
        return b""
