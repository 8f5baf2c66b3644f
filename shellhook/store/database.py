"""Opening the database: private to the user, migrated, and safe to share between many shells."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from shellhook.core import folders, text, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.secrets import masking
from shellhook.store.migrations import MIGRATIONS

_LONGEST_TEXT = 20_000


def path() -> str:
    return folders.data() + "/shellhook.db"


def storable(value: str, beside: str = "") -> str:
    """Masked, bounded, and free of the undecodable bytes that SQLite refuses."""
    return text.printable(masking.mask(value[:_LONGEST_TEXT], beside[:_LONGEST_TEXT]), keep="\n\t")


@contextmanager
def connect(wait_seconds: float = 5.0) -> Iterator[sqlite3.Connection]:
    """One transaction, committed on leaving. Any failure of the database is a UserError."""
    try:
        with closing(_open(wait_seconds)) as database, database:
            yield database
    except (sqlite3.Error, OSError) as error:
        raise UserError(tr("cannot use {path}: {reason}", path=path(), reason=error)) from error


def _open(wait_seconds: float) -> sqlite3.Connection:
    try:
        return _open_migrated(wait_seconds)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise
    # Logging must go on, and the damaged file may still be worth recovering.
    os.replace(path(), f"{path()}.damaged-{time.time_ns()}")
    return _open_migrated(wait_seconds)


def _open_migrated(wait_seconds: float) -> sqlite3.Connection:
    writing.make_private_folder(folders.data())
    if not os.path.exists(path()):
        os.close(os.open(path(), os.O_CREAT | os.O_WRONLY, 0o600))
    database = sqlite3.connect(path(), timeout=wait_seconds)
    try:
        database.row_factory = sqlite3.Row
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("PRAGMA secure_delete = ON")
        if _version(database) != len(MIGRATIONS):
            _migrate(database)
    except BaseException:
        database.close()
        raise
    return database


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _migrate(database: sqlite3.Connection) -> None:
    with database:
        database.execute("BEGIN IMMEDIATE")
        applied = _version(database)
        if applied > len(MIGRATIONS):
            raise UserError(tr("{path} was written by a newer shellhook; upgrade shellhook", path=path()))
        for step in MIGRATIONS[applied:]:
            step(database)
        database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
