"""Undo's store: a private folder with one SQLite database, and the large copies beside it.

undo/format             the format's version
undo/store.db           the journal, the checkpoints and the small copies, so that they change in one transaction
undo/objects/AB/CDEF…   each large copy, named by its content id
undo/pending/           an empty file for each author who has an unfinished line
undo/locks/             lock files, among them one for each project that is being scanned
undo/work/              files that are still being written
"""

import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from typing import Any, Self
from urllib import parse

from shellhook import undo
from shellhook.core import files, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.writing import Busy, locked
from shellhook.system import attributes, clock

FORMAT = "3"
EARLIER_FORMATS = ("1", "2")
MEGABYTE = 1_000_000
BLOCK_BYTES = 512  # the unit of `st_blocks`
STORE_ERRORS = (Busy, OSError, UserError, sqlite3.Error)
AT_OR_BELOW = "(path = ? OR (path >= ? AND path < ?))"  # an SQL condition, whose values come from `at_or_below`

_DATABASE_FILES = ("store.db", "store.db-wal", "store.db-shm")
_FOLDERS = ("objects", "pending", "locks", "work")
_DATABASE_WAIT_SECONDS = 5
_SCHEMA = os.path.dirname(__file__) + "/schema.sql"


class _ThreadConnection(threading.local):
    """A thread's connection to the database. It stays open between calls, since closing the last costs two syncs."""

    connection: sqlite3.Connection | None = None
    database: tuple[str, int] = ("", 0)  # the store's path, and the inode of its database


_thread = _ThreadConnection()


class Store:
    """The store of this user. Raises UserError if it has a format that this version does not know."""

    def __init__(self) -> None:
        self.root = undo.store_path()
        try:
            self.format = files.read_text(self.root + "/format").strip()
        except (FileNotFoundError, NotADirectoryError):
            self.format = ""
        if self.format not in ("", *EARLIER_FORMATS, FORMAT):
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
        """Whether the store has the present format. If not, it reads as empty."""
        return self.format == FORMAT and os.path.exists(self.root + "/store.db")

    @property
    def is_writable(self) -> bool:
        """False inside an agent's sandbox, for one."""
        return os.access(self.root, os.W_OK)

    def prepare(self) -> Self:
        """Make the store ready for writing, and private."""
        if not (self.is_ready and os.path.isdir(self.root + "/work")):
            writing.make_private_folder(os.path.dirname(self.root))
            for folder in ("", *_FOLDERS):
                os.makedirs(f"{self.root}/{folder}", 0o700, exist_ok=True)
            attributes.keep_out_of_backups(self.root)  # or a purged secret would live on there
            with locked(self.root + "/locks/new", _DATABASE_WAIT_SECONDS):
                if not os.path.exists(self.root + "/store.db"):
                    self._create_database()
                writing.write_atomically(self.root + "/format", FORMAT.encode() + b"\n")
            self.format = FORMAT
            self.is_ready = True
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
        for name in _DATABASE_FILES:
            self.remove(name)
        os.rename(staged, self.root + "/store.db")

    @property
    def database(self) -> sqlite3.Connection:
        """This thread's connection. It is opened again if the database is another file by now, as after a purge."""
        wanted = (self.root, self._inode if self.is_ready else 0)
        if _thread.connection is None or _thread.database != wanted:
            disconnect()
            _thread.connection = self._connect()
            _thread.database = wanted
        return _thread.connection

    @cached_property
    def _inode(self) -> int:
        return os.stat(self.root + "/store.db").st_ino

    def _connect(self) -> sqlite3.Connection:
        if not self.is_ready:
            empty = sqlite3.connect(":memory:", isolation_level=None)
            empty.executescript(files.read_text(_SCHEMA))
            return empty
        address = f"file:{parse.quote(os.fsencode(self.root))}/store.db"
        if not self.is_writable:
            address += "?mode=ro" if os.path.exists(self.root + "/store.db-shm") else "?immutable=1"
        connection = sqlite3.connect(address, _DATABASE_WAIT_SECONDS, isolation_level=None, uri=True)
        connection.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA fullfsync = ON;"
            " PRAGMA wal_autocheckpoint = 250; PRAGMA journal_size_limit = 1100000"
        )
        return connection

    def query(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self.database.execute(statement, values)

    def rows(self, statement: str, *values: object) -> list[Any]:
        return self.query(statement, *values).fetchall()

    def column(self, statement: str, *values: object) -> list[Any]:
        """Return the first value of each row."""
        return [row[0] for row in self.query(statement, *values)]

    def one(self, statement: str, *values: object) -> Any:
        """Return the first value of the first row, or None."""
        rows = self.rows(statement, *values)
        return rows[0][0] if rows else None

    def for_each(self, statement: str, values: Iterable[object]) -> None:
        """Run a statement with one parameter, once for each value."""
        self.database.executemany(statement, ((value,) for value in values))

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """Insert whole rows, replacing those with the same keys."""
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

    def get_state(self, key: str) -> Any:
        """Return a value that the store keeps about itself, or None."""
        return self.one("SELECT value FROM state WHERE key = ?", key)

    def set_state(self, key: str, value: object) -> None:
        self.insert("state", [(key, value)])

    def now(self) -> int:
        """Return the present moment. It follows the machine's uptime, so setting the date does not move it."""
        offset = self._uptime_offset  # first, since the first look-up waits for the database
        return offset + clock.uptime()

    @cached_property
    def _uptime_offset(self) -> int:
        """Chosen once after each boot, so that moments are near the date and later than any that is recorded."""
        boot = clock.boot_id()
        if self.get_state("boot") != boot:
            latest = self.one("SELECT began FROM lines ORDER BY number DESC LIMIT 1") or 0
            offset = max(latest + 1, time.time_ns()) - clock.uptime()
            if not self.is_writable:
                return offset
            with self.transaction():
                if self.get_state("boot") != boot:
                    self.set_state("boot", boot)
                    self.set_state("offset", offset)
        return int(self.get_state("offset"))

    def skew(self) -> int:
        """Return what to add to a wall-clock time, such as a file's, to get a moment. Setting the date changes it."""
        return self.now() - time.time_ns()

    def shared_lock(self, wait_seconds: float) -> AbstractContextManager[None]:
        """Return the lock to hold while making copies that nothing refers to yet."""
        return locked(self.root + "/lock", wait_seconds, shared=True)

    def exclusive_lock(self, wait_seconds: float) -> AbstractContextManager[None]:
        """Return the lock to hold while removing copies."""
        return locked(self.root + "/lock", wait_seconds)

    def names_in(self, folder: str) -> list[str]:
        """Return the sorted names in one of the store's folders, or with "" in the store itself."""
        try:
            return sorted(os.listdir(f"{self.root}/{folder}"))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def work_path(self) -> str:
        """Return an unused path for a temporary file. Upkeep removes what is left there once this process is gone."""
        return f"{self.root}/work/{os.getpid()}-{os.urandom(4).hex()}"

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError, IsADirectoryError):
            os.unlink(f"{self.root}/{name}")

    def size_outside_database(self) -> int:
        """Return the bytes of the large copies, and of what is still in an earlier format."""
        return int(self.get_state("file bytes") or 0) + int(self.get_state("unconverted bytes") or 0)

    def size(self) -> int:
        """Return the bytes that the store takes on disk, as `du` counts them, but without walking its folders."""
        total = self.size_outside_database()
        for name in ("", "format", *_FOLDERS, *_DATABASE_FILES):
            with suppress(OSError):
                total += os.stat(f"{self.root}/{name}").st_blocks * BLOCK_BYTES
        return total


def at_or_below(path: str) -> tuple[bytes, bytes, bytes]:
    """Return the values for `AT_OR_BELOW`."""
    name = os.fsencode(path.rstrip("/"))
    return name, name + b"/", name + b"0"  # "0" is the character after "/"


def free_space() -> int:
    """Return the free bytes on the store's file system."""
    volume = os.statvfs(_nearest_existing_path())
    return volume.f_bavail * volume.f_frsize


def is_usable() -> bool:
    """Return whether a checkpoint could be written now."""
    try:
        store = Store()
        store.get_state("boot")  # fails if the database is damaged
    except STORE_ERRORS:
        return False
    folder = _nearest_existing_path()
    paths = [folder, *(f"{store.root}/{name}" for name in (*_FOLDERS, *_DATABASE_FILES))]
    return os.path.isdir(folder) and all(os.access(path, os.W_OK) for path in paths if os.path.exists(path))


def _nearest_existing_path() -> str:
    """Return the store's path, or before its first use that of the folder in which it will be made."""
    path = undo.store_path()
    while not os.path.exists(path):
        path = os.path.dirname(path)
    return path


def disconnect() -> None:
    """Close this thread's connection."""
    if connection := _thread.connection:
        _thread.connection = None
        connection.close()


os.register_at_fork(before=disconnect)  # SQLite must not carry a connection across a fork
