"""The entries that have ended, and which of them a person means."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.paths import is_within
from shellhook.undo import entry as entries
from shellhook.undo.entry import Entry
from shellhook.undo.store import Store
from shellhook.undo.workspace import Workspace

UNDO, REDO = "undo", "redo"  # the sources of the entries that these two commands make


class History:
    def __init__(self, store: Store) -> None:
        self.problems: list[str] = []
        by_id: dict[str, Entry] = {}
        self._roots: dict[str, list[str]] = {}  # by id: its workspaces
        for name in store.names("entries"):
            try:
                with suppress(FileNotFoundError):
                    part = entries.read(f"{store.root}/entries/{name}")
                    if by_id.setdefault(part.id, part) is not part:
                        by_id[part.id].join(part)
                    self._roots.setdefault(part.id, []).append(part.root)
            except UserError as error:
                self.problems.append(str(error))
        self.entries = list(by_id.values())  # oldest first
        self.undone: set[str] = set()
        for entry in reversed(self.entries):
            if entry.id not in self.undone:
                self.undone.update(entry.reverts)

    def named(self, identifier: str) -> Entry:
        for entry in self.entries:
            if entry.id == identifier.strip().lower():
                return entry
        raise UserError(tr("there is no entry {id}; `shellhook timeline` shows them", id=identifier))

    def of_workspace(self, here: Workspace, session: str) -> list[Entry]:
        """Outside any walked workspace, as in the home, the lines of this shell count too."""
        return [entry for entry in self.entries if self._is_of(entry, here, entry.session == session != "")]

    def _is_of(self, entry: Entry, here: Workspace, is_own: bool) -> bool:
        if not here.is_walked:
            return is_own or here.root in (entry.cwd, *self._roots[entry.id])
        if any(is_within(folder, here.root) for folder in (entry.cwd, *self._roots[entry.id])):
            return True
        if is_own and not here.is_repository and is_within(here.root, entry.cwd):
            return True
        is_near = entry.holder and (is_within(entry.holder, here.root) or is_within(here.root, entry.holder))
        return bool(is_near) and touches(entry, [here.root])

    def standing(self, chosen: Sequence[Entry]) -> list[Entry]:
        """The lines and tool calls among them that have not been taken back."""
        lines = (entry for entry in chosen if entry.actor != "other" and entry.source not in (UNDO, REDO))
        return [entry for entry in lines if entry.id not in self.undone]

    def latest_of_agent(self, chosen: Sequence[Entry], whole_conversation: bool) -> list[Entry]:
        """The turn, or the conversation, of the agent that may last have changed something among them."""
        of_agents = (each for each in reversed(self.standing(chosen)) if each.actor == "agent")
        last = next((each for each in of_agents if each.holder or each.did_more), None)
        return self.with_its_turn(last, whole_conversation) if last else []

    def with_its_turn(self, entry: Entry, whole_conversation: bool) -> list[Entry]:
        if entry.actor != "agent" or not entry.session or not (entry.turn or whole_conversation):
            raise UserError(tr("entry {id} is of no known turn; --since takes back a stretch of time", id=entry.id))
        same = (each for each in self.entries if (each.source, each.session) == (entry.source, entry.session))
        return self.standing([each for each in same if whole_conversation or each.turn == entry.turn])


def touches(entry: Entry, paths: Sequence[str]) -> bool:
    """Whether it changed something at or below each of the paths."""
    return all(any(is_within(changed, path) for changed in entry.changes) for path in paths)
