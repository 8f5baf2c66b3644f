"""Writes facts into the journal and reads them back. It interprets none: `timeline` does that."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from shellhook import undo
from shellhook.core.paths import common_folder
from shellhook.undo.facts import NEVER, Batch, Began, Change, Event, EventKind, Trait, UserMessage, new_id
from shellhook.undo.node import Node, is_same
from shellhook.undo.store import AT_OR_BELOW, Store, below
from shellhook.undo.timeline import RecordedLine

_BATCH = "SELECT number, id, root, holder, earliest, latest, time, owner FROM batches"
_CHANGE = "SELECT path, before, after, changes.earliest, changes.latest, traits, unit, batch FROM changes"
_PAGE = 200
_encode = json.JSONEncoder(separators=(",", ":")).encode


def conversation_of(source: str, session: str) -> str:
    return ascii(f"{source} {session}")


def node_to_json(node: Node | None) -> str | None:
    return _encode(node.fields()) if node else None


def _change(row: Sequence[Any]) -> Change:
    path, before, after, earliest, latest, traits, unit, batch = row
    old = before and Node(*json.loads(before))
    new = old if after == before else after and Node(*json.loads(after))
    return Change(os.fsdecode(path), old, new, earliest, latest, traits, os.fsdecode(unit), batch)


def _batch(row: Sequence[Any]) -> Batch:
    return Batch(row[0], row[1], os.fsdecode(row[2]), os.fsdecode(row[3]), *row[4:])


def _content(node: Node | None) -> str | None:
    return node.content if node and node.is_file and node.content and not node.gap else None


class Journal:
    def __init__(self, store: Store) -> None:
        self.store = store

    def add_line(
        self, began: Began, names: Mapping[str, int], workspace: int | None, number: int | None = None
    ) -> RecordedLine:
        """`number` places a line of an earlier format before all others."""
        store = self.store
        conversation = conversation_of(began.source, began.session) if began.actor == "agent" else ""
        with store.transaction():
            while number is None and store.one("SELECT 1 FROM lines WHERE id = ?", began.id):
                began.id = new_id()
            row = (number, began.id, workspace, conversation, began.moment, NEVER, _encode(vars(began)), _encode(names))
            store.insert("lines", [row])
        return RecordedLine(began, (), names)

    def add_event(self, line: RecordedLine, kind: EventKind, moment: int, detail: object = None) -> None:
        line.add(Event(kind, moment, detail))
        with self.store.transaction():
            self.store.insert("events", [(line.began.id, kind.value, moment, _encode(detail))])
            stored = self.line(line.began.id)  # another process may have added an event too
            self.store.query("UPDATE lines SET until = ? WHERE id = ?", (stored or line).until, line.began.id)

    def add_message(self, message: UserMessage) -> None:
        """A turn begins only once, however often its host reports it."""
        texts = map(json.dumps, (message.source, message.session, message.turn, message.text))
        values = (*texts, os.fsencode(message.cwd), message.moment, message.time)
        self.store.query("INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?, ?, ?, ?)", *values)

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
        """`imported` gives the number and the id for a batch of an earlier format."""
        if not changes:
            return
        store = self.store
        number, identifier = imported or (None, new_id())
        holder = common_folder([change.path for change in changes])
        earliest, latest = min(each.earliest for each in changes), max(each.latest for each in changes)
        when, recorded = (latest, latest) if imported else (latest - store.skew(), store.now())
        with store.transaction():
            facts = (identifier, os.fsencode(root), os.fsencode(holder), earliest, latest, when, owner)
            store.insert("batches", [(number, *facts, workspace, is_scan, is_of_agent, recorded)])
            number = store.one("SELECT last_insert_rowid()")
            rows = [
                (
                    *(number, os.fsencode(each.path), node_to_json(each.before), node_to_json(each.after)),
                    *(each.earliest, each.latest, int(each.traits), os.fsencode(each.unit), each.is_loss),
                    *(_content(each.before), _content(each.after)),
                )
                for each in changes
            ]
            store.insert("changes", rows)
            in_git = (each.before for each in changes if each.before and each.before.git)
            store.insert("wanted_blobs", [(node.content, os.fsencode(node.git)) for node in in_git])

    def news_among(self, changes: Iterable[Change], since: int, scanned_by: int | None = None) -> list[Change]:
        """Return the changes less what others have recorded of the same paths, so that no fact stands twice.

        They were found by comparing with what was seen at the moment `since`, or with the checkpoint of `scanned_by`.
        """
        store = self.store
        is_own = "(is_scan AND workspace IS ?)"
        first = store.one(
            f"SELECT min(number) FROM batches INDEXED BY batches_by_recording WHERE recorded > ? AND NOT {is_own}",
            since,
            scanned_by,
        )
        if first is None:
            return list(changes)
        joined = _CHANGE.replace(" FROM", f", recorded, {is_own} FROM") + " JOIN batches ON number = batch"
        news = []
        for change in changes:
            rows = store.query(
                f"{joined} WHERE path = ? AND batch >= ? ORDER BY batch", scanned_by, os.fsencode(change.path), first
            ).fetchall()
            last_own = max((position for position, row in enumerate(rows) if row[-1]), default=-1)
            rows = [row for row in rows[last_own + 1 :] if not row[5] & Trait.HIDDEN]
            if not rows:
                news.append(change)
                continue
            newest, recorded = _change(rows[-1][:-2]), rows[-1][-2]
            if is_same(newest.after, change.after) or recorded > change.seen:
                continue
            if not is_same(change.before, newest.after):
                change.before = newest.after
            change.earliest = min(change.latest, max(change.earliest, newest.latest))
            news.append(change)
        return news

    def _lines(self, condition: str, *values: object, with_names: bool = False) -> list[RecordedLine]:
        rows = self.store.query(f"SELECT facts, {'names' if with_names else 'NULL'} FROM lines {condition}", *values)
        return [self._with_events(facts, names) for facts, names in rows.fetchall()]

    def _with_events(self, facts: str, names: str | None) -> RecordedLine:
        began = Began(**json.loads(facts))
        rows = self.store.query("SELECT kind, moment, detail FROM events WHERE line = ? ORDER BY rowid", began.id)
        events = [Event(EventKind(kind), moment, json.loads(detail)) for kind, moment, detail in rows]
        return RecordedLine(began, events, json.loads(names) if names else None)

    def line(self, identifier: str, with_names: bool = False) -> RecordedLine | None:
        found = self._lines("WHERE id = ?", ascii(identifier)[1:-1], with_names=with_names)
        return found[0] if found else None

    def ids_during(self, earliest: int, latest: int) -> list[str]:
        rows = self.store.query(
            "SELECT id FROM lines INDEXED BY lines_by_time WHERE until >= ? AND began <= ?", earliest, latest
        )
        return [identifier for (identifier,) in rows]

    def lines_of_conversation(self, source: str, session: str) -> list[RecordedLine]:
        return self._lines("WHERE conversation = ? ORDER BY number", conversation_of(source, session))

    def newest_lines(self, is_wanted: Callable[[Began], bool] = lambda _: True) -> Iterator[RecordedLine]:
        """Yield lines from the newest to the oldest, reading no further than the caller does."""
        number = NEVER
        page = "SELECT number, facts FROM lines WHERE number < ? ORDER BY number DESC LIMIT ?"
        while rows := self.store.query(page, number, _PAGE).fetchall():
            number = rows[-1][0]
            yield from (self._with_events(facts, None) for _, facts in rows if is_wanted(Began(**json.loads(facts))))

    def reverted(self) -> list[tuple[str, list[str]]]:
        """Return each undo and redo with the ids that it took back, the newest first."""
        rows = self.store.query(
            "SELECT line, detail FROM events JOIN lines ON id = line WHERE kind = 'reverted' ORDER BY number DESC"
        )
        return [(line, json.loads(detail)) for line, detail in rows]

    def newest_messages(self) -> Iterator[UserMessage]:
        for *texts, cwd, moment, when in self.store.query("SELECT * FROM messages ORDER BY rowid DESC").fetchall():
            source, session, turn, text = map(json.loads, texts)
            yield UserMessage(source, session, turn, os.fsdecode(cwd), moment, when, text)

    def batches_during(self, earliest: int, latest: int) -> list[Batch]:
        rows = self.store.query(
            f"{_BATCH} INDEXED BY batches_by_time WHERE latest >= ? AND earliest <= ?", earliest, latest
        )
        return sorted(map(_batch, rows), key=lambda batch: batch.number)

    def newest_batches(self, path: str = "") -> Iterator[Batch]:
        """Yield all batches, or those with a change at or below the path, from the newest to the oldest."""
        if path:
            rows = self.store.query(
                f"{_BATCH} WHERE number IN (SELECT batch FROM changes WHERE {AT_OR_BELOW}) ORDER BY latest DESC",
                *below(path),
            )
        else:
            rows = self.store.query(f"{_BATCH} ORDER BY latest DESC")
        return map(_batch, rows.fetchall())

    def batch(self, identifier: str) -> Batch | None:
        return next(map(_batch, self.store.query(f"{_BATCH} WHERE id = ?", ascii(identifier)[1:-1]).fetchall()), None)

    def changes(self, batch: Batch, within: str = "") -> Iterator[Change]:
        if within:
            return map(
                _change,
                self.store.query(
                    f"{_CHANGE} INDEXED BY changes_by_batch WHERE batch = ? AND {AT_OR_BELOW}",
                    batch.number,
                    *below(within),
                ),
            )
        return map(_change, self.store.query(f"{_CHANGE} WHERE batch = ?", batch.number))

    def has_loss(self, batch: Batch) -> bool:
        return bool(self.store.one("SELECT 1 FROM changes WHERE batch = ? AND is_loss = 1 LIMIT 1", batch.number))

    def changes_at(self, path: str) -> Iterator[Change]:
        """Yield every change at or below the path, oldest first."""
        return map(_change, self.store.query(f"{_CHANGE} WHERE {AT_OR_BELOW} ORDER BY batch", *below(path)))

    def pending(self) -> list[RecordedLine]:
        """Return the lines whose changes may not all be recorded yet, oldest first."""
        return self._lines("WHERE id IN (SELECT line FROM pending) ORDER BY number")

    def add_pending(self, line: RecordedLine) -> None:
        with self.store.transaction():
            os.close(os.open(undo.pending_mark(line.began.author), os.O_WRONLY | os.O_CREAT, 0o600))
            self.store.insert("pending", [(line.began.id, undo.key(line.began.author))])

    def drop_pending(self, identifiers: Iterable[str]) -> None:
        store = self.store
        with store.transaction():
            store.database.executemany("DELETE FROM pending WHERE line = ?", zip(identifiers))
            authors = {author for (author,) in store.query("SELECT author FROM pending")}
            for author in set(store.names("pending")) - authors:
                with suppress(OSError):
                    store.remove("pending/" + author)

    def watch(self, identifier: str) -> tuple[int, int, dict[str, Node]] | None:
        """Return when the paths that are watched for a line were last seen, the clock's skew then, and their nodes."""
        for seen, skew, nodes in self.store.query(
            "SELECT seen, skew, nodes FROM watches WHERE line = ?", identifier
        ).fetchall():
            return seen, skew, {path: Node(*fields) for path, fields in json.loads(nodes).items()}
        return None

    def set_watch(self, identifier: str, seen: int, nodes: Mapping[str, Node] | None) -> None:
        """None ends the watch."""
        store = self.store
        with store.transaction():
            store.query("DELETE FROM watched WHERE line = ?", identifier)
            store.query("DELETE FROM watches WHERE line = ?", identifier)
            if nodes is not None:
                fields = {path: node.fields() for path, node in nodes.items()}
                store.insert("watches", [(identifier, seen, store.now() - time.time_ns(), _encode(fields))])
                store.insert("watched", [(identifier, content) for content in map(_content, nodes.values()) if content])

    def forget_lines(self, identifiers: Sequence[str]) -> None:
        with self.store.transaction():
            for table, column in (("lines", "id"), ("events", "line"), ("watches", "line"), ("watched", "line")):
                self.store.database.executemany(f"DELETE FROM {table} WHERE {column} = ?", zip(identifiers))
            self.drop_pending(identifiers)
