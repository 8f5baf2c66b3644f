"""Reads and writes the history of requests. The history can be turned off, and its failure never stops a request."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from shellhook.assistant import privacy
from shellhook.assistant.proposal import Proposal
from shellhook.assistant.situation import Situation
from shellhook.assistant.situation.shell_state import RECENT_COMMANDS, TypedLine
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Risk
from shellhook.store import database, history


def note(situation: Situation, request: str, proposal: Proposal, risk: Risk, outcome: str) -> int:
    """Add an entry and return its id, or 0 if it was not kept. A request that starts with a space is never kept."""
    if not situation.settings["ask.history"] or request.startswith(" "):
        return 0
    key_variable = situation.settings["model.api_key_env"]
    entry = history.HistoryEntry(
        session=situation.session,
        cwd=situation.cwd,
        request=privacy.without_key(request, key_variable),
        intent=proposal.intent,
        command=privacy.without_key(proposal.command, key_variable),
        source=proposal.source,
        risk=risk.label,
        outcome=outcome,
    )
    with _reporting_failure(situation):
        return history.add(entry, situation.settings["log.keep_days"])
    return 0


def note_result(situation: Situation, entry_id: int, result: history.RunResult) -> None:
    if entry_id:
        with _reporting_failure(situation):
            history.set_result(entry_id, result)


def note_typed(situation: Situation, entry_id: int, command: str, result: history.RunResult) -> None:
    """Record that the person ran an entry's command, or an edit of it, after Ctrl-X put it on the line."""
    with _reporting_failure(situation):
        history.set_run(entry_id, privacy.without_key(command, situation.settings["model.api_key_env"]))
        history.set_result(entry_id, result)


def is_entry_of(entry: history.HistoryEntry, line: TypedLine) -> bool:
    return entry.command == database.storable(line.command)


def last_run(situation: Situation) -> history.HistoryEntry | None:
    """Return the newest entry that was used in this shell, or else in any shell."""
    entries = _recent(situation, 1, session=situation.session) or _recent(situation, 1)
    return entries[0] if entries else None


def commands_run_here(situation: Situation) -> list[str]:
    entries = _recent(situation, RECENT_COMMANDS, session=situation.session)
    return [entry.command for entry in entries if entry.cwd == situation.cwd]


def _recent(situation: Situation, limit: int, session: str | None = None) -> list[history.HistoryEntry]:
    if situation.settings["ask.history"] and os.path.exists(database.path()):
        with _reporting_failure(situation):
            return history.recent(limit, session=session, only_used=True)
    return []


@contextmanager
def _reporting_failure(situation: Situation) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        situation.screen.notice(tr("going on without the history: {reason}", reason=error))
