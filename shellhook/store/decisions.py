"""The log of every verdict that was not silent, and of every grant.

A failure to log changes nothing else. The functions that write return it as a notice for the person.
"""

import time
from typing import Any

from shellhook.core import text
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.verdict import Verdict
from shellhook.secrets.shapes import without_key
from shellhook.store import database

_DAY = 86400
_STOPS = "SELECT * FROM decisions WHERE actor = 'agent' AND outcome IN ('denied', 'asked', 'allowed once')"


def record_verdict(verdict: Verdict, outcome: str) -> list[str]:
    request = verdict.request
    worst = verdict.findings[0] if verdict.findings else None
    row = {
        "actor": request.actor,
        "source": request.source,
        "cwd": request.cwd,
        "command": request.command or " ".join([request.tool, *(effect.target for effect in request.effects)]),
        "action": verdict.action,
        "risk": verdict.risk.label,
        "rule": worst.rule if worst else "",
        "message": worst.message if worst else "",
        "outcome": outcome,
        "session": request.session,
    }
    key = request.env.get(verdict.settings["model.api_key_env"], "")
    row = {name: without_key(value, key) for name, value in row.items()}
    return _insert(row, verdict.settings["log.keep_days"])


def record_event(rule: str, command: str, message: str, cwd: str) -> list[str]:
    """Log a person's own decision: an unlock, an exception, a hotfix, or the reason for an upgrade."""
    row = {"actor": "human", "source": "cli", "action": "allow", "risk": "none", "outcome": "granted"}
    return _insert({**row, "rule": rule, "command": command, "message": message, "cwd": cwd}, keep_days=0)


def _insert(row: dict[str, str], keep_days: int) -> list[str]:
    values: dict[str, Any] = {name: database.storable(value) for name, value in row.items()}
    values |= {name: database.storable(row[name], beside=row["command"]) for name in ("command", "message")}
    values["session"] = text.printable(row.get("session", ""))  # an id may look like a token, and must stay as it is
    values["time"] = time.time()
    try:
        with database.connect() as connection:
            connection.execute(
                """INSERT INTO decisions
                (time, actor, source, cwd, command, action, risk, rule, message, outcome, session) VALUES
                (:time, :actor, :source, :cwd, :command, :action, :risk, :rule, :message, :outcome, :session)""",
                values,
            )
            if keep_days:
                connection.execute("DELETE FROM decisions WHERE time < ?", (values["time"] - keep_days * _DAY,))
    except UserError as error:
        return [tr("this was not logged: {reason}", reason=error)]
    return []


def recent(limit: int, actor: str = "", search: str = "", since: float = 0.0) -> list[dict[str, Any]]:
    """Return the newest entries that match, oldest first."""
    with database.connect() as connection:
        rows = connection.execute(
            """SELECT * FROM decisions
            WHERE time >= :since AND :actor IN ('', actor) AND (instr(command, :search) OR instr(rule, :search))
            ORDER BY id DESC LIMIT :limit""",
            {"since": since, "actor": actor, "search": database.storable(search), "limit": limit},
        ).fetchall()
    return [dict(row) for row in reversed(rows)]


def stops_in_conversation(source: str, session: str) -> list[dict[str, Any]]:
    """Return the calls of one conversation that were denied, put to the person or allowed once, oldest first."""
    with database.connect() as connection:
        query = f"{_STOPS} AND source = ? AND session = ? AND session != '' ORDER BY id"
        return list(map(dict, connection.execute(query, (source, text.printable(session)))))


def newest_stops(seconds: int = 0) -> list[dict[str, Any]]:
    """Return the stopped calls of every conversation, newest first, going back `seconds` or else all the way."""
    with database.connect() as connection:
        query = f"{_STOPS} AND session != '' AND time >= ? ORDER BY id DESC"
        return list(map(dict, connection.execute(query, (time.time() - seconds if seconds else 0,))))
