"""Keeps the store within its age and its caps. It works in small steps, and never while somebody waits for it."""

from __future__ import annotations

import json
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from shellhook import settings as settings_files
from shellhook.core import folders
from shellhook.core.model import Settings
from shellhook.core.writing import locked
from shellhook.system import processes
from shellhook.undo import migrations, purging, workspace
from shellhook.undo.record import keeping
from shellhook.undo.store import MEGABYTE, STORE_ERRORS, Store, checkpoint
from shellhook.undo.store.checkpoint import Checkpoint
from shellhook.undo.store.copies import Copies, file_name
from shellhook.undo.store.journal import Journal
from shellhook.undo.workspace import DAY, Exclusions

_HOUR = DAY // 24
_DUE_SHARE, _TRIMMED_SHARE = 0.9, 0.8  # of a cap: when to make room, and how much may stay
_LARGE = 100_000  # bytes. Dropping a smaller copy frees next to nothing.
_ROWS_A_STEP = 500
_STEP_WAIT_SECONDS = 5
_WORK_SECONDS = 0.008
_LATELY = _HOUR // 60
_IS_FREE = f"NOT {purging.IS_HELD} AND NOT EXISTS (SELECT 1 FROM promised WHERE content = copies.content)"
_WAS_DELETED = "EXISTS (SELECT 1 FROM changes WHERE old_content = copies.content AND is_loss = 1)"
_OF_PERSON = """EXISTS (
    SELECT 1 FROM changes JOIN batches ON number = batch WHERE old_content = copies.content AND NOT is_of_agent
)"""
_MARK_AS_TRIMMED = """
    UPDATE lines SET
        facts = json_set(facts, '$.is_trimmed', json('true')),
        names = iif(length(names) > 10000 AND until < ?, '{}', names)
    WHERE until >= ? AND began <= ?
"""
_OF_AGENTS = f"EXISTS (SELECT 1 FROM changes WHERE old_content = copies.content) AND NOT {_OF_PERSON}"


def is_due(store: Store, settings: Settings) -> bool:
    """Cheap enough to ask after every line."""
    if not store.is_ready:
        return False
    last, size_then = store.setting("upkeep") or 0, store.setting("size at upkeep") or 0
    size, cap = store.size(), settings["undo.max_total_mb"] * MEGABYTE
    step = min(cap, settings["undo.max_agent_mb"] * MEGABYTE, keeping.room(settings)) * (1 - _DUE_SHARE) / 2
    is_filling = size - size_then > step or (size > cap * _DUE_SHARE and size - size_then > step / 10)
    return is_filling or not 0 <= store.now() - last < _HOUR or bool(store.setting("upkeep wanted"))


def run_if_due(settings: Settings, is_interrupted: Callable[[], bool] = lambda: False) -> None:
    with suppress(*STORE_ERRORS):
        if is_due(store := Store(), settings):
            run(store, settings, is_interrupted)


def run(store: Store, settings: Settings, is_interrupted: Callable[[], bool] = lambda: False, wait: float = 0) -> None:
    """Raises Busy if another process is at it for more than `wait` seconds, or the store stays in use."""
    with locked(store.root + "/locks/upkeep", wait):
        steps, rested = _Upkeep(store, settings).steps(), time.monotonic()
        while not is_interrupted():
            with store.alone(_STEP_WAIT_SECONDS):
                if next(steps, "done") == "done":
                    return
            if time.monotonic() - rested > _WORK_SECONDS:
                time.sleep(0.004)  # longer than a waiting checkpoint's pause between its tries for the lock
                rested = time.monotonic()


class _Upkeep:
    """Each `yield` ends a step, after which others may use the store."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._journal, self._copies = Journal(store), Copies(store)
        self._now = store.now()
        self._cap = int(settings["undo.max_total_mb"] * MEGABYTE)
        self._age = int(settings["undo.max_age_days"] * DAY)

    def steps(self) -> Iterator[None]:
        store = self._store
        is_hourly = not 0 <= self._now - (store.setting("upkeep") or 0) < _HOUR
        store.remember("upkeep wanted", False)
        for _ in migrations.convert(store):
            yield
        store.query("DELETE FROM promised WHERE until < ?", self._now)
        yield from self._expire()
        yield from self._tend_workspaces()
        yield from self._trim_agents()
        if self._size() > self._cap * _DUE_SHARE:
            yield from self._trim()
        if is_hourly:
            yield from self._sweep()
            store.query("DELETE FROM state WHERE key LIKE 'told of space %'")
            store.remember("upkeep", self._now)
        yield from self._shrink()
        store.remember("size at upkeep", store.size())

    def _size(self) -> int:
        """Return what the store will take once it has been shrunk."""
        store = self._store
        pages = store.one("PRAGMA page_count") - store.one("PRAGMA freelist_count")
        return int(
            pages * store.one("PRAGMA page_size")
            + store.setting("file bytes")
            + (store.setting("unconverted bytes") or 0)
        )

    def _shrink(self) -> Iterator[None]:
        while self._store.one("PRAGMA freelist_count") > 4000:
            self._store.database.executescript("PRAGMA incremental_vacuum(4000)")
            yield
        purging.give_back_space(self._store)

    def _expire(self) -> Iterator[None]:
        """Both clocks must say that something is old, since a machine may start with a wrong date."""
        oldest, today = self._now - self._age, time.time_ns()
        old = "SELECT number FROM batches WHERE latest < ? AND abs(? - time) > ? LIMIT 1"
        while number := self._store.one(old, oldest, today, self._age):
            yield from self._forget_batch(number)
        yield from self._forget_lines(
            "began < ? AND abs(? - json_extract(facts, '$.time')) > ?", oldest, today, self._age
        )
        self._store.query("DELETE FROM messages WHERE moment < ?", oldest)
        # A line whose end never came holds nothing for long.
        stale = self._store.query(
            "SELECT line FROM watches JOIN lines ON id = line WHERE until < ? OR began < ?",
            self._now - _HOUR,
            self._now - DAY,
        )
        for (line,) in stale.fetchall():
            self._journal.set_watch(line, 0, None)

    def _forget_batch(self, number: int) -> Iterator[None]:
        store = self._store
        while rows := store.query(
            "SELECT rowid, old_content, new_content FROM changes WHERE batch = ? LIMIT ?", number, 10 * _ROWS_A_STEP
        ).fetchall():
            with store.transaction():
                store.database.executemany("DELETE FROM changes WHERE rowid = ?", [row[:1] for row in rows])
            purging.remove_unused(store, {content for row in rows for content in row[1:] if content})
            yield
        store.query("DELETE FROM batches WHERE number = ?", number)

    def _forget_lines(self, condition: str, *values: object) -> Iterator[None]:
        while rows := self._store.query(
            f"SELECT id FROM lines WHERE {condition} LIMIT ?", *values, _ROWS_A_STEP
        ).fetchall():
            self._journal.forget_lines([identifier for (identifier,) in rows])
            yield

    def _tend_workspaces(self) -> Iterator[None]:
        """Each has its own settings, which may have changed."""
        store = self._store
        users = settings_files.load(folders.home())
        if store.setting("excluded") != (excluded := json.dumps(users["undo.exclude"])):
            purging.excluded(store, Exclusions(users).is_excluded, None)
            store.remember("excluded", excluded)
        for number, name, used, was_excluded in store.query(
            "SELECT number, root, used, excluded FROM workspaces"
        ).fetchall():
            root = os.fsdecode(name)
            own = settings_files.load(root) if os.path.isdir(root) else users
            if was_excluded != (excluded := json.dumps(own["undo.exclude"])):
                if own["undo.exclude"]:
                    purging.excluded(store, Exclusions(own).is_excluded, number)
                store.query("UPDATE workspaces SET excluded = ? WHERE number = ?", excluded, number)
            is_no_project = os.path.isdir(root) and workspace.find(root, own) != workspace.Workspace(
                root, is_project=True
            )
            if used < self._now - self._age or (is_no_project and used < self._now - _LATELY):
                self._drop_checkpoint(number)
                if not any(
                    store.one(f"SELECT 1 FROM {table} WHERE workspace = ? LIMIT 1", number)
                    for table in ("lines", "batches")
                ):
                    store.query("DELETE FROM workspaces WHERE number = ?", number)
                    store.remove(f"locks/{number}")
            else:
                self._make_room_in(number, keeping.room(own))
            yield

    def _drop_checkpoint(self, number: int) -> None:
        contents = {content for (content,) in self._store.query("SELECT content FROM held WHERE workspace = ?", number)}
        checkpoint.drop(self._store, number)
        purging.remove_unused(self._store, contents)

    def _make_room_in(self, number: int, room: int) -> None:
        """New small work displaces old large copies."""
        held = self._store.one("SELECT sum(held) FROM folders WHERE workspace = ?", number) or 0
        crowded_out = checkpoint.notes_of(self._store, number).crowded_out
        if held <= room * (1 + keeping.BULK_SHARE) / 2 and not crowded_out:
            return
        kept, displaced = Checkpoint(self._store, number).load(), {}
        held += min(crowded_out, room // 2)
        if crowded_out:  # with another stamp, the next scan tries every file without a copy again, the smallest first
            kept.notes.crowded_out, kept.notes.stamp = 0, "room was made"
        stored = [(path, node) for path, node in kept.all_nodes() if node.is_stored]
        for path, node in sorted(stored, key=lambda each: (-each[1].size.bit_length(), each[1].modified)):
            if held <= room * _TRIMMED_SHARE:
                break
            displaced[path], held = replace(node, gap="too large"), held - node.size
        kept.replace_nodes(displaced)
        purging.remove_unused(self._store, {node.content for node in displaced.values()})

    def _drop_copies(self, condition: str, excess: Callable[[], float]) -> Iterator[None]:
        """Drop those that nothing holds and that were not promised, the oldest first."""
        last = 0
        choice = f"SELECT rowid, content, size FROM copies WHERE rowid > ? AND {condition} AND {_IS_FREE}"
        while (over := excess()) > 0:
            rows = self._store.query(f"{choice} ORDER BY rowid LIMIT ?", last, _ROWS_A_STEP).fetchall()
            if not rows:
                return
            doomed = []
            for last, content, size in rows:  # noqa: B007
                doomed.append(content)
                if (over := over - size) <= 0:
                    break
            self._copies.remove(doomed)
            yield

    def _drop_checkpoints(self, is_doomed: Callable[[str, int], bool], excess: Callable[[], float]) -> Iterator[None]:
        rows = self._store.query("SELECT number, root, used FROM workspaces ORDER BY used").fetchall()
        for number, root, used in sorted(rows, key=lambda row: os.path.isdir(row[1])):
            if excess() > 0 and is_doomed(os.fsdecode(root), used):
                self._drop_checkpoint(number)
                yield

    def _trim(self) -> Iterator[None]:
        """Old versions of files that still exist go first, then checkpoints, and last the copies of deleted files."""
        latest = self._store.one("SELECT max(used) FROM workspaces")

        def excess() -> float:
            return self._size() - self._cap * _TRIMMED_SHARE

        def pressing() -> float:
            return self._size() - self._cap * _DUE_SHARE

        yield from self._drop_copies(f"size >= {_LARGE} AND NOT {_WAS_DELETED}", excess)
        yield from self._drop_checkpoints(
            lambda root, used: not os.path.isdir(root) or used < self._now - _HOUR, excess
        )
        yield from self._drop_checkpoints(lambda _, used: used < latest, pressing)
        yield from self._drop_copies(f"size >= {_LARGE} AND NOT {_OF_PERSON}", pressing)
        yield from self._drop_copies(f"size >= {_LARGE}", pressing)
        yield from self._drop_entries(pressing)

    def _drop_entries(self, excess: Callable[[], float]) -> Iterator[None]:
        """What is left is many small things. Batches go whole: large ones first, and those that deleted nothing."""
        store = self._store
        is_promised = "EXISTS (SELECT 1 FROM changes JOIN promised ON content = old_content WHERE batch = number)"
        has_loss = "EXISTS (SELECT 1 FROM changes WHERE batch = number AND is_loss = 1)"
        count = "(SELECT count(*) FROM changes WHERE batch = number)"
        rows = (
            store.query(f"SELECT number, {has_loss}, {count} FROM batches ORDER BY number").fetchall()
            if excess() > 0
            else []
        )
        for number, _, _ in sorted(rows, key=lambda row: (row[2] < _ROWS_A_STEP, row[1])):
            if excess() <= 0:
                return
            for earliest, latest in store.query(
                f"SELECT earliest, latest FROM batches WHERE number = ? AND NOT {is_promised}", number
            ).fetchall():
                yield from self._forget_batch(number)
                store.query(_MARK_AS_TRIMMED, self._now, earliest, latest)

    def _trim_agents(self) -> Iterator[None]:
        """Agents never crowd out a person."""
        cap = self._settings["undo.max_agent_mb"] * MEGABYTE

        large = f"size >= {_LARGE} AND {_OF_AGENTS}"

        def excess() -> float:
            return float(
                self._store.one(f"SELECT total(size) FROM copies WHERE {large} AND NOT {purging.IS_HELD}") - cap
            )

        if self._size() > cap:
            yield from self._drop_copies(f"{large} AND NOT {_WAS_DELETED}", excess)
            yield from self._drop_copies(large, excess)

    def _sweep(self) -> Iterator[None]:
        """Remove what nothing names, and what killed processes left."""
        store, last = self._store, 0
        for name in store.names("work"):
            process, path = name.partition("-")[0], f"{store.root}/work/{name}"
            if not (process.isdecimal() and processes.is_running(int(process))):
                (shutil.rmtree if os.path.isdir(path) else os.unlink)(path)
        while rows := store.query(
            "SELECT rowid, content FROM copies WHERE rowid > ? ORDER BY rowid LIMIT ?", last, 4 * _ROWS_A_STEP
        ).fetchall():
            last = rows[-1][0]
            purging.remove_unused(store, [content for _, content in rows])
            yield
        if not migrations.has_unconverted(store):
            for content in list(self._copies.files_without_a_row()):
                store.remove(file_name(content))
