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


MIGRATIONS = [create_decisions]
