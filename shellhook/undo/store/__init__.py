"""The folder that holds it all.

undo/format             the version
undo/store.db           SQLite: the journal, the checkpoints and the small copies, so that they change together
undo/objects/AB/CDEF…   each large copy, by its id
undo/pending/           an empty file for each author who has an unfinished line
undo/locks/             one for each workspace that is being scanned
undo/work/              files being written
"""

from __future__ import annotations

import os
import sqlite3
import threading
import time
import urllib.parse
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from typing import Any

from shellhook import undo
from shellhook.core import files, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.writing import Busy, locked
from shellhook.system import attributes, clock

FORMAT = "3"
MEGABYTE = 1_000_000
DATABASE_FILES = ("store.db", "store.db-wal", "store.db-shm")
_PARTS = ("objects", "pending", "locks", "work")
_DATABASE_WAIT_SECONDS = 5
_SCHEMA = os.path.dirname(__file__) + "/schema.sql"
_connections = threading.local()


STORE_ERRORS = (Busy, OSError, UserError, sqlite3.Error)


def disconnect() -> None:
    """Close this thread's connection. SQLite must not carry one across a fork."""
    if connection := vars(_connections).pop("open", None):
        connection[1].close()


os.register_at_fork(before=disconnect)


class Store:
    """Raises UserError for a format that this version does not know."""

    def __init__(self) -> None:
        self.root = undo.store_path()
        try:
            self.format = files.read_text(self.root + "/format").strip()
        except (FileNotFoundError, NotADirectoryError):
            self.format = ""
        if self.format not in ("", "1", "2", FORMAT):
            raise UserError(
                tr(
                    "{path} has format {format}, which this version cannot read; upgrade shellhook",
                    path=self.root,
                    format=repr(self.format[:20]),
                )
            )

    @property
    def exists(self) -> bool:
        return bool(self.format)

    @cached_property
    def is_ready(self) -> bool:
        """Whether it has today's format. If not, it reads as empty."""
        return self.format == FORMAT and os.path.exists(self.root + "/store.db")

    def prepare(self) -> Store:
        """Make it ready for writing, and private."""
        if not (self.is_ready and os.path.isdir(self.root + "/work")):
            writing.make_private_folder(os.path.dirname(self.root))
            for folder in ("", *_PARTS):
                os.makedirs(f"{self.root}/{folder}", 0o700, exist_ok=True)
            attributes.keep_out_of_backups(self.root)  # or a purged secret would live on there
            with locked(self.root + "/locks/new", _DATABASE_WAIT_SECONDS):
                if not os.path.exists(self.root + "/store.db"):
                    self._create_database()
                writing.write_atomically(self.root + "/format", FORMAT.encode() + b"\n")
            self.format, self.is_ready = FORMAT, True
        for folder in (self.root, os.path.dirname(self.root)):
            if os.stat(folder).st_mode & 0o077:
                os.chmod(folder, 0o700)
        return self

    def _create_database(self) -> None:
        staged = self.work_path()
        os.close(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        database = sqlite3.connect(staged, isolation_level=None)
        try:
            database.executescript(f"PRAGMA auto_vacuum = INCREMENTAL; BEGIN; {files.read_text(_SCHEMA)} COMMIT;")
            database.execute("PRAGMA journal_mode = WAL")
        finally:
            database.close()
        for name in DATABASE_FILES:
            self.remove(name)
        os.rename(staged, self.root + "/store.db")

    @property
    def database(self) -> sqlite3.Connection:
        """This thread's connection. It stays open, since closing the last one costs two syncs."""
        key, connection = getattr(_connections, "open", (None, None))
        if key != self._database_key:
            disconnect()
            connection = self._connect()
            _connections.open = self._database_key, connection
        assert isinstance(connection, sqlite3.Connection)
        return connection

    @property
    def _database_key(self) -> tuple[str, int]:
        if self.is_ready and "_inode" not in vars(self):
            self._inode = os.stat(self.root + "/store.db").st_ino
        return self.root, self._inode if self.is_ready else 0

    def _connect(self) -> sqlite3.Connection:
        if not self.is_ready:
            empty = sqlite3.connect(":memory:", isolation_level=None)
            empty.executescript(files.read_text(_SCHEMA))
            return empty
        address = f"file:{urllib.parse.quote(os.fsencode(self.root))}/store.db"
        if not os.access(self.root, os.W_OK):  # as in an agent's sandbox
            address += "?mode=ro" if os.path.exists(self.root + "/store.db-shm") else "?immutable=1"
        connection = sqlite3.connect(address, _DATABASE_WAIT_SECONDS, isolation_level=None, uri=True)
        connection.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA fullfsync = ON;"
            " PRAGMA wal_autocheckpoint = 250; PRAGMA journal_size_limit = 1100000"
        )
        return connection

    def query(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self.database.execute(statement, values)

    def one(self, statement: str, *values: object) -> Any:
        """Return the first value of the first row, or None."""
        rows = self.query(statement, *values).fetchall()
        return rows[0][0] if rows else None

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            self.database.executemany(f"INSERT OR REPLACE INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)

    @contextmanager
    def transaction(self, durable: bool = False) -> Iterator[None]:
        """Write all or nothing. A power cut can take the latest transactions, but none up to a `durable` one."""
        database = self.database
        if database.in_transaction:
            yield
            return
        database.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        database.execute("BEGIN IMMEDIATE")
        with database:
            yield

    def setting(self, key: str) -> Any:
        return self.one("SELECT value FROM state WHERE key = ?", key)

    def remember(self, key: str, value: object) -> None:
        self.insert("state", [(key, value)])

    def now(self) -> int:
        """Return the present moment. It follows the machine's uptime, so setting the date does not move it."""
        return clock.uptime() + self._offset

    @cached_property
    def _offset(self) -> int:
        boot = clock.boot_id()
        if self.setting("boot") != boot:
            latest = self.one("SELECT began FROM lines ORDER BY number DESC LIMIT 1") or 0
            offset = max(latest + 1, time.time_ns()) - clock.uptime()
            if not os.access(self.root, os.W_OK):
                return offset
            with self.transaction():
                if self.setting("boot") != boot:
                    self.remember("boot", boot)
                    self.remember("offset", offset)
        return int(self.setting("offset"))

    def skew(self) -> int:
        """Return what turns a time of the wall clock, such as a file's, into a moment. Setting the date changes it."""
        return self.now() - time.time_ns()

    def in_use(self, seconds: float) -> AbstractContextManager[None]:
        """Return the lock to hold while copies are made that nothing names yet."""
        return locked(self.root + "/lock", seconds, shared=True)

    def alone(self, seconds: float) -> AbstractContextManager[None]:
        """Return the lock to hold while copies are removed."""
        return locked(self.root + "/lock", seconds)

    def names(self, part: str) -> list[str]:
        try:
            return sorted(os.listdir(f"{self.root}/{part}"))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def work_path(self) -> str:
        return f"{self.root}/work/{os.getpid()}-{os.urandom(4).hex()}"

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError, IsADirectoryError):
            os.unlink(f"{self.root}/{name}")

    def size(self) -> int:
        """Return the bytes that it takes on disk, as `du` counts them. It does not walk today's folders for that."""
        total = int(self.setting("file bytes") or 0) + int(self.setting("unconverted bytes") or 0)
        for name in ("", "format", *_PARTS, *DATABASE_FILES):
            with suppress(OSError):
                total += os.stat(f"{self.root}/{name}").st_blocks * 512
        return total


def below(path: str) -> tuple[bytes, bytes, bytes]:
    """Return the values for `AT_OR_BELOW`."""
    name = os.fsencode(path.rstrip("/"))
    return name, name + b"/", name + b"0"


AT_OR_BELOW = "(path = ? OR (path >= ? AND path < ?))"


def nearest_folder() -> str:
    """Return the store, or before its first use the folder in which it will be made."""
    path = undo.store_path()
    while not os.path.exists(path):
        path = os.path.dirname(path)
    return path


def free_space() -> int:
    volume = os.statvfs(nearest_folder())
    return volume.f_bavail * volume.f_frsize


def is_usable() -> bool:
    """Return whether a checkpoint could be written now."""
    try:
        store = Store()
        store.setting("boot")
    except STORE_ERRORS:
        return False
    paths = [nearest_folder(), *(f"{store.root}/{name}" for name in (*_PARTS, *DATABASE_FILES))]
    return os.path.isdir(paths[0]) and all(os.access(path, os.W_OK) for path in paths if os.path.exists(path))
