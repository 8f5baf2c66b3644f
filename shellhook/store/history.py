"""The history of requests in words, with their commands and results. Every text is masked before it is stored."""

import json
import sqlite3
import time
from dataclasses import asdict, dataclass, field
from typing import Any

from shellhook.store import database

EVERYTHING = -1  # as a limit, to SQLite
_DAY = 86400


@dataclass
class RunResult:
    """An extract of what a command did."""

    exit_code: int
    errors: str = ""
    output: str = ""
    files: dict[str, int | None] = field(default_factory=dict)  # created: path -> bytes, or None for a folder
    summary: str = ""


@dataclass
class HistoryEntry:
    session: str
    cwd: str
    request: str
    intent: str
    command: str
    source: str
    risk: str
    outcome: str  # ran | inserted (by Ctrl-X) | copied | shown | declined | barred
    id: int = 0
    time: float = 0.0
    result: RunResult | None = None

    def to_json(self) -> dict[str, Any]:
        """Return one flat object, in which the result's fields are null if nothing ran."""
        fields = asdict(self)
        result = fields.pop("result") or dict.fromkeys(RunResult.__dataclass_fields__)
        return {"id": self.id, "time": self.time} | fields | result


def add(entry: HistoryEntry, keep_days: int) -> int:
    """Store an entry and return its id. Entries older than `keep_days` are deleted, unless that is 0."""
    values = {name: database.storable(value) for name, value in vars(entry).items() if isinstance(value, str)}
    values |= {name: database.storable(vars(entry)[name], beside=entry.command) for name in ("request", "intent")}
    now = time.time()
    with database.connect() as connection:
        if keep_days:
            connection.execute("DELETE FROM history WHERE time < ?", (now - keep_days * _DAY,))
        cursor = connection.execute(
            """INSERT INTO history (time, session, cwd, request, intent, command, source, risk, outcome)
            VALUES (:time, :session, :cwd, :request, :intent, :command, :source, :risk, :outcome)""",
            {**values, "time": now},
        )
        return cursor.lastrowid or 0


def set_result(entry_id: int, result: RunResult) -> None:
    texts = map(database.storable, (result.errors, result.output, result.summary))
    files = json.dumps({database.storable(path): size for path, size in result.files.items()}, ensure_ascii=False)
    with database.connect() as connection:
        connection.execute(
            "UPDATE history SET exit_code = ?, errors = ?, output = ?, summary = ?, files = ? WHERE id = ?",
            (result.exit_code, *texts, files, entry_id),
        )


def set_run(entry_id: int, command: str) -> None:
    """Note that a command which Ctrl-X put on the line has run, perhaps after an edit."""
    with database.connect() as connection:
        connection.execute(
            "UPDATE history SET outcome = 'ran', command = ? WHERE id = ?", (database.storable(command), entry_id)
        )


def recent(limit: int, *, search: str = "", session: str | None = None, only_used: bool = False) -> list[HistoryEntry]:
    """Return the newest entries that hold every word of `search`, oldest first."""
    with database.connect() as connection:
        rows = connection.execute(
            """SELECT * FROM history
            WHERE (:session IS NULL OR session = :session) AND (NOT :only_used OR outcome IN ('ran', 'inserted'))
            AND NOT EXISTS (SELECT 1 FROM json_each(:words) WHERE NOT instr(
                lower(request || ' ' || intent || ' ' || command || ' ' || summary || ' ' || output || ' ' || errors),
                lower(json_each.value)
            ))
            ORDER BY id DESC LIMIT :limit""",
            {
                "session": session and database.storable(session),
                "only_used": only_used,
                "words": json.dumps(database.storable(search).split(), ensure_ascii=False),
                "limit": limit,
            },
        ).fetchall()
    return [_entry(row) for row in reversed(rows)]


def get(entry_id: int) -> HistoryEntry | None:
    with database.connect() as connection:
        row = connection.execute("SELECT * FROM history WHERE id = ?", (entry_id,)).fetchone()
    return _entry(row) if row else None


def clear() -> int:
    """Delete every entry, and return how many there were."""
    with database.connect() as connection:
        return connection.execute("DELETE FROM history").rowcount


def _entry(row: sqlite3.Row) -> HistoryEntry:
    fields = dict(row) | {"files": json.loads(row["files"])}
    result = RunResult(**{name: fields.pop(name) for name in RunResult.__dataclass_fields__})
    return HistoryEntry(**fields, result=None if row["exit_code"] is None else result)
