"""The schema, as steps. `PRAGMA user_version` counts those applied. A released step is never edited: add another."""

import sqlite3


def create_decisions(database: sqlite3.Connection) -> None:
    database.execute(
        """CREATE TABLE decisions (
            id INTEGER PRIMARY KEY, time REAL NOT NULL, actor TEXT NOT NULL, source TEXT NOT NULL, cwd TEXT NOT NULL,
            command TEXT NOT NULL, action TEXT NOT NULL, risk TEXT NOT NULL, rule TEXT NOT NULL, message TEXT NOT NULL,
            outcome TEXT NOT NULL
        )"""
    )
    database.execute("CREATE INDEX decisions_by_time ON decisions (time)")


def create_history(database: sqlite3.Connection) -> None:
    database.execute(
        """CREATE TABLE history (
            id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, session TEXT NOT NULL, cwd TEXT NOT NULL,
            request TEXT NOT NULL, intent TEXT NOT NULL, command TEXT NOT NULL, source TEXT NOT NULL,
            risk TEXT NOT NULL, outcome TEXT NOT NULL, exit_code INTEGER, errors TEXT NOT NULL DEFAULT '',
            output TEXT NOT NULL DEFAULT '', files TEXT NOT NULL DEFAULT '{}', summary TEXT NOT NULL DEFAULT ''
        )"""
    )
    database.execute("CREATE INDEX history_by_time ON history (time)")


def add_session_to_decisions(database: sqlite3.Connection) -> None:
    database.execute("ALTER TABLE decisions ADD COLUMN session TEXT NOT NULL DEFAULT ''")
    database.execute("CREATE INDEX decisions_by_session ON decisions (session)")


MIGRATIONS = [create_decisions, create_history, add_session_to_decisions]
