"""Writes records into the journal and reads them back. Interpreting them is left to `timeline`."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from shellhook import undo
from shellhook.core.paths import common_folder
from shellhook.undo.journal_records import NEVER, Batch, Change, Event, EventKind, LineInfo, Trait, UserMessage, new_id
from shellhook.undo.node import Node, is_same
from shellhook.undo.store import AT_OR_BELOW, Store, at_or_below
from shellhook.undo.timeline import RecordedLine

_BATCHES = "SELECT number, id, root, holder, earliest, latest, time, owner FROM batches"
_CHANGE_COLUMNS = "path, before, after, changes.earliest, changes.latest, traits, unit, batch"
_CHANGES = f"SELECT {_CHANGE_COLUMNS} FROM changes"
_IS_SCAN_OF = "(is_scan AND workspace IS ?)"
_LINES_A_PAGE = 200
_to_json = json.JSONEncoder(separators=(",", ":")).encode


class WatchedPaths(NamedTuple):
    """What was last seen at the paths that are watched for a line."""

    seen: int  # the moment of that look
    skew: int  # the `Store.skew` then
    nodes: dict[str, Node]


class Journal:
    """The store's tables of lines, events, messages and changes."""

    def __init__(self, store: Store) -> None:
        self.store = store

    # Lines and their events

    def add_line(
        self, info: LineInfo, actions: Mapping[str, int], workspace: int | None, number: int | None = None
    ) -> RecordedLine:
        """Add a line, with another id if its own is taken. A negative `number` puts an imported line first."""
        store = self.store
        conversation = _conversation_key(info.source, info.session) if info.actor == "agent" else ""
        with store.transaction():
            while number is None and store.one("SELECT 1 FROM lines WHERE id = ?", info.id):
                info.id = new_id()
            row = (
                number,
                info.id,
                workspace,
                conversation,
                info.moment,
                NEVER,
                _to_json(vars(info)),
                _to_json(actions),
            )
            store.insert("lines", [row])
        return RecordedLine(info, (), actions)

    def add_event(self, line: RecordedLine, kind: EventKind, moment: int, detail: object = None) -> None:
        """Store an event, and apply it to `line`."""
        line.apply(Event(kind, moment, detail))
        with self.store.transaction():
            self.store.insert("events", [(line.info.id, kind.value, moment, _to_json(detail))])
            stored = self.line(line.info.id) or line  # another process may have added an event too
            self.store.query("UPDATE lines SET until = ? WHERE id = ?", stored.until, line.info.id)

    def line(self, identifier: str, with_actions: bool = False) -> RecordedLine | None:
        """Return the line with this id. Its path actions can be many, so they are read only on request."""
        lines = self._lines("WHERE id = ?", _as_ascii(identifier), with_actions=with_actions)
        return lines[0] if lines else None

    def ids_during(self, earliest: int, latest: int) -> list[str]:
        """Return the ids of the lines that may have been running at some time between two moments."""
        statement = "SELECT id FROM lines INDEXED BY lines_by_time WHERE until >= ? AND began <= ?"
        return self.store.column(statement, earliest, latest)

    def lines_of_conversation(self, source: str, session: str) -> list[RecordedLine]:
        return self._lines("WHERE conversation = ? ORDER BY number", _conversation_key(source, session))

    def newest_lines(self, is_wanted: Callable[[LineInfo], bool] = lambda _: True) -> Iterator[RecordedLine]:
        """Yield lines from the newest to the oldest, reading no further than the caller does."""
        page = "SELECT number, facts FROM lines WHERE number < ? ORDER BY number DESC LIMIT ?"
        last_number = NEVER
        while rows := self.store.rows(page, last_number, _LINES_A_PAGE):
            last_number = rows[-1][0]
            for _, fields in rows:
                info = LineInfo(**json.loads(fields))
                if is_wanted(info):
                    yield RecordedLine(info, self._events_of(info.id))

    def newest_reverts(self) -> list[tuple[str, list[str]]]:
        """Return the id of each undo and redo with the ids that it took back, the newest first."""
        rows = self.store.query(
            "SELECT line, detail FROM events JOIN lines ON id = line WHERE kind = 'reverted' ORDER BY number DESC"
        )
        return [(line, json.loads(detail)) for line, detail in rows]

    def forget_lines(self, identifiers: Sequence[str]) -> None:
        with self.store.transaction():
            for table, column in (("lines", "id"), ("events", "line"), ("watches", "line"), ("watched", "line")):
                self.store.for_each(f"DELETE FROM {table} WHERE {column} = ?", identifiers)
            self.drop_pending(identifiers)

    def _lines(self, condition: str, *values: object, with_actions: bool = False) -> list[RecordedLine]:
        columns = "facts, names" if with_actions else "facts, '{}'"
        lines = []
        for fields, actions in self.store.rows(f"SELECT {columns} FROM lines {condition}", *values):
            info = LineInfo(**json.loads(fields))
            lines.append(RecordedLine(info, self._events_of(info.id), json.loads(actions)))
        return lines

    def _events_of(self, identifier: str) -> list[Event]:
        rows = self.store.query("SELECT kind, moment, detail FROM events WHERE line = ? ORDER BY rowid", identifier)
        return [Event(EventKind(kind), moment, json.loads(detail)) for kind, moment, detail in rows]

    # Pending lines, whose changes may not all be recorded yet, and the paths that are watched for them

    def pending(self) -> list[RecordedLine]:
        """Return the pending lines, oldest first."""
        return self._lines("WHERE id IN (SELECT line FROM pending) ORDER BY number")

    def add_pending(self, line: RecordedLine) -> None:
        with self.store.transaction():
            os.close(os.open(undo.pending_mark(line.info.author), os.O_WRONLY | os.O_CREAT, 0o600))
            self.store.insert("pending", [(line.info.id, undo.key(line.info.author))])

    def drop_pending(self, identifiers: Iterable[str]) -> None:
        """Note that some lines are fully recorded, and remove the mark of each author who has no pending line left."""
        store = self.store
        with store.transaction():
            store.for_each("DELETE FROM pending WHERE line = ?", identifiers)
            authors = store.column("SELECT author FROM pending")
            for mark in set(store.names_in("pending")).difference(authors):
                with suppress(OSError):
                    store.remove("pending/" + mark)

    def watched_paths(self, identifier: str) -> WatchedPaths | None:
        rows = self.store.rows("SELECT seen, skew, nodes FROM watches WHERE line = ?", identifier)
        if not rows:
            return None
        seen, skew, nodes = rows[0]
        return WatchedPaths(seen, skew, {path: Node(*fields) for path, fields in json.loads(nodes).items()})

    def save_watched_paths(self, identifier: str, seen: int, nodes: Mapping[str, Node]) -> None:
        store = self.store
        fields = {path: node.fields() for path, node in nodes.items()}
        with store.transaction():
            self.stop_watching(identifier)
            store.insert("watches", [(identifier, seen, store.skew(), _to_json(fields))])
            store.insert(
                "watched", [(identifier, content) for content in map(_kept_content, nodes.values()) if content]
            )

    def stop_watching(self, identifier: str) -> None:
        with self.store.transaction():
            self.store.query("DELETE FROM watched WHERE line = ?", identifier)
            self.store.query("DELETE FROM watches WHERE line = ?", identifier)

    # The person's messages to agents

    def add_message(self, message: UserMessage) -> None:
        """Store a message, unless its turn has one already. A host may report a turn several times."""
        texts = map(json.dumps, (message.source, message.session, message.turn, message.text))
        values = (*texts, os.fsencode(message.cwd), message.moment, message.time)
        self.store.query("INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?, ?, ?, ?)", *values)

    def newest_messages(self) -> Iterator[UserMessage]:
        for *texts, cwd, moment, when in self.store.rows("SELECT * FROM messages ORDER BY rowid DESC"):
            source, session, turn, text = map(json.loads, texts)
            yield UserMessage(source, session, turn, os.fsdecode(cwd), moment, when, text)

    # Changes, in batches

    def add_batch(
        self,
        changes: Sequence[Change],
        root: str,
        workspace: int | None,
        *,
        is_scan: bool = False,
        is_of_agent: bool = False,
        owner: str = "",
        imported: tuple[int, str] | None = None,
    ) -> None:
        """Store changes that were found together. `imported` gives the number and id of an earlier format's batch."""
        if not changes:
            return
        store = self.store
        number, identifier = imported or (None, new_id())
        holder = common_folder([change.path for change in changes])
        earliest = min(change.earliest for change in changes)
        latest = max(change.latest for change in changes)
        when = latest if imported else latest - store.skew()
        recorded = latest if imported else store.now()
        batch = (number, identifier, os.fsencode(root), os.fsencode(holder), earliest, latest, when, owner)
        with store.transaction():
            store.insert("batches", [(*batch, workspace, is_scan, is_of_agent, recorded)])
            number = store.one("SELECT last_insert_rowid()")
            store.insert("changes", [_row_of_change(number, change) for change in changes])
            only_in_git = (change.before for change in changes if change.before and change.before.git)
            store.insert("wanted_blobs", [(node.content, os.fsencode(node.git)) for node in only_in_git])

    def not_yet_recorded(self, changes: Iterable[Change], since: int, scan_of: int | None = None) -> list[Change]:
        """Return the changes less what others have recorded of the same paths, so that no change is stored twice.

        The changes were found by comparing with what was seen at the moment `since`. For a scan, `scan_of` is the
        project's number. A change of which only the beginning is recorded is altered to go on from there.
        """
        first_batch = self.store.one(
            f"SELECT min(number) FROM batches INDEXED BY batches_by_recording WHERE recorded > ? AND NOT {_IS_SCAN_OF}",
            since,
            scan_of,
        )
        if first_batch is None:
            return list(changes)
        unrecorded = []
        for change in changes:
            if found := self._newest_by_others(change.path, first_batch, scan_of):
                newest, recorded_at = found
                if is_same(newest.after, change.after) or recorded_at > change.seen:
                    continue
                if not is_same(change.before, newest.after):
                    change.before = newest.after
                change.earliest = min(change.latest, max(change.earliest, newest.latest))
            unrecorded.append(change)
        return unrecorded

    def _newest_by_others(self, path: str, first_batch: int, scan_of: int | None) -> tuple[Change, int] | None:
        """Return a path's newest change and when it was recorded, unless the project's own scan recorded it."""
        rows = self.store.rows(
            f"SELECT {_CHANGE_COLUMNS}, recorded, {_IS_SCAN_OF} FROM changes JOIN batches ON number = batch"
            " WHERE path = ? AND batch >= ? ORDER BY batch",
            scan_of,
            os.fsencode(path),
            first_batch,
        )
        for *columns, recorded_at, is_own in reversed(rows):
            if is_own:
                break
            change = _change_from_row(columns)
            if not change.has(Trait.HIDDEN):
                return change, recorded_at
        return None

    def batch(self, identifier: str) -> Batch | None:
        return next(self._batches("WHERE id = ?", _as_ascii(identifier)), None)

    def batches_during(self, earliest: int, latest: int) -> list[Batch]:
        """Return the batches whose changes may lie between two moments, oldest first."""
        batches = self._batches("INDEXED BY batches_by_time WHERE latest >= ? AND earliest <= ?", earliest, latest)
        return sorted(batches, key=lambda batch: batch.number)

    def newest_batches(self, path: str = "") -> Iterator[Batch]:
        """Yield all batches, or those with a change at or below the path, from the newest to the oldest."""
        if not path:
            return self._batches("ORDER BY latest DESC")
        at_path = f"SELECT batch FROM changes WHERE {AT_OR_BELOW}"
        return self._batches(f"WHERE number IN ({at_path}) ORDER BY latest DESC", *at_or_below(path))

    def changes(self, batch: Batch, within: str = "") -> Iterator[Change]:
        """Yield a batch's changes, or only those at or below the path `within`."""
        if not within:
            return self._changes("WHERE batch = ?", batch.number)
        condition = f"INDEXED BY changes_by_batch WHERE batch = ? AND {AT_OR_BELOW}"
        return self._changes(condition, batch.number, *at_or_below(within))

    def changes_at(self, path: str) -> Iterator[Change]:
        """Yield every change at or below the path, oldest first."""
        return self._changes(f"WHERE {AT_OR_BELOW} ORDER BY batch", *at_or_below(path))

    def changes_between(self, path: str, earliest: int, latest: int) -> Iterator[Change]:
        """Yield the changes at or below the path that were made and recorded between two moments, oldest first."""
        batches = "SELECT number FROM batches INDEXED BY batches_by_recording WHERE recorded > ? AND recorded <= ?"
        condition = f"INDEXED BY changes_by_batch WHERE batch IN ({batches}) AND latest > ? AND {AT_OR_BELOW}"
        return self._changes(condition + " ORDER BY batch", earliest, latest, earliest, *at_or_below(path))

    def has_loss(self, batch: Batch) -> bool:
        return bool(self.store.one("SELECT 1 FROM changes WHERE batch = ? AND is_loss = 1 LIMIT 1", batch.number))

    def _batches(self, condition: str, *values: object) -> Iterator[Batch]:
        for number, identifier, root, holder, *rest in self.store.rows(f"{_BATCHES} {condition}", *values):
            yield Batch(number, identifier, os.fsdecode(root), os.fsdecode(holder), *rest)

    def _changes(self, condition: str, *values: object) -> Iterator[Change]:
        return map(_change_from_row, self.store.query(f"{_CHANGES} {condition}", *values))


def _conversation_key(source: str, session: str) -> str:
    return ascii(f"{source} {session}")


def _as_ascii(identifier: str) -> str:
    """Escape an id that a person typed, since SQLite refuses text that is not valid Unicode."""
    return ascii(identifier)[1:-1]


def _row_of_change(batch: int | None, change: Change) -> tuple[object, ...]:
    before, after = change.before, change.after
    return (
        batch,
        os.fsencode(change.path),
        _to_json(before.fields()) if before else None,
        _to_json(after.fields()) if after else None,
        change.earliest,
        change.latest,
        int(change.traits),
        os.fsencode(change.unit),
        change.is_loss,
        _kept_content(before),
        _kept_content(after),
    )


def _change_from_row(row: Sequence[Any]) -> Change:
    path, before, after, earliest, latest, traits, unit, batch = row
    old = Node(*json.loads(before)) if before else None
    new = Node(*json.loads(after)) if after else None
    if after == before:  # `timeline` knows a database's unchanged file by its one node for both
        new = old
    return Change(os.fsdecode(path), old, new, earliest, latest, traits, os.fsdecode(unit), batch)


def _kept_content(node: Node | None) -> str | None:
    return node.content if node and node.is_file and node.content and not node.gap else None
