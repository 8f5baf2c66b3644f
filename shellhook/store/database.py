"""Opens the database, which is private to the user and safe to share between many shells, and migrates it."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from shellhook.core import folders, text, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.secrets import masking

_LONGEST_TEXT = 20_000


def path() -> str:
    return folders.data() + "/shellhook.db"


def storable(value: str, beside: str = "") -> str:
    """Mask a text's secrets, cut it to length, and escape the undecodable bytes that SQLite refuses.

    `beside` is a related text, such as the command. The secrets in it are masked in `value` too.
    """
    return text.printable(masking.mask(value[:_LONGEST_TEXT], beside[:_LONGEST_TEXT]), keep="\n\t")


@contextmanager
def connect(wait_seconds: float = 5.0) -> Iterator[sqlite3.Connection]:
    """Open one transaction, which is committed on leaving. Any failure of the database becomes a UserError."""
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
        if _version(database) != len(_MIGRATIONS):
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
        if applied > len(_MIGRATIONS):
            raise UserError(tr("{path} was written by a newer shellhook; upgrade shellhook", path=path()))
        for step in _MIGRATIONS[applied:]:
            step(database)
        database.execute(f"PRAGMA user_version = {len(_MIGRATIONS)}")


def _create_decisions(database: sqlite3.Connection) -> None:
    database.execute(
        """CREATE TABLE decisions (
            id INTEGER PRIMARY KEY, time REAL NOT NULL, actor TEXT NOT NULL, source TEXT NOT NULL, cwd TEXT NOT NULL,
            command TEXT NOT NULL, action TEXT NOT NULL, risk TEXT NOT NULL, rule TEXT NOT NULL, message TEXT NOT NULL,
            outcome TEXT NOT NULL
        )"""
    )
    database.execute("CREATE INDEX decisions_by_time ON decisions (time)")


def _create_history(database: sqlite3.Connection) -> None:
    database.execute(
        """CREATE TABLE history (
            id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, session TEXT NOT NULL, cwd TEXT NOT NULL,
            request TEXT NOT NULL, intent TEXT NOT NULL, command TEXT NOT NULL, source TEXT NOT NULL,
            risk TEXT NOT NULL, outcome TEXT NOT NULL, exit_code INTEGER, errors TEXT NOT NULL DEFAULT '',
            output TEXT NOT NULL DEFAULT '', files TEXT NOT NULL DEFAULT '{}', summary TEXT NOT NULL DEFAULT ''
        )"""
    )
    database.execute("CREATE INDEX history_by_time ON history (time)")


def _add_session_to_decisions(database: sqlite3.Connection) -> None:
    database.execute("ALTER TABLE decisions ADD COLUMN session TEXT NOT NULL DEFAULT ''")
    database.execute("CREATE INDEX decisions_by_session ON decisions (session)")


# The schema, as steps. `PRAGMA user_version` counts those that have been applied, so never change a released step.
_MIGRATIONS = [_create_decisions, _create_history, _add_session_to_decisions]
