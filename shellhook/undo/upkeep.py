"""Keeps the store within its age limit and its caps.

One run converts what is left of earlier formats, expires old entries, applies each project's settings, makes room if
the store is nearly full, and once an hour sweeps up what nothing refers to. It never runs while somebody is waiting,
and it works in small steps, releasing the store's lock after each so that no checkpoint has to wait long.
"""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from shellhook import settings as settings_files
from shellhook.core import folders
from shellhook.core.model import Settings
from shellhook.core.writing import locked
from shellhook.system import processes
from shellhook.system.clock import DAY, HOUR, MINUTE
from shellhook.undo import migrations, purging, workspace
from shellhook.undo.record import copying_files
from shellhook.undo.store import MEGABYTE, STORE_ERRORS, Store, checkpoint
from shellhook.undo.store.checkpoint import Checkpoint
from shellhook.undo.store.copies import Copies
from shellhook.undo.store.journal import Journal
from shellhook.undo.workspace import Exclusions

_DUE_SHARE = 0.9  # room is made once this share of a cap is used
_TRIMMED_SHARE = 0.8  # and this much may stay
_LARGE = 100_000  # bytes. Dropping a smaller copy frees next to nothing.
_ROWS_A_STEP = 500
_STEP_WAIT_SECONDS = 5
_WORK_SECONDS = 0.008
_REST_SECONDS = 0.004  # longer than a waiting checkpoint's pause between its tries for the lock
_PAGES_A_STEP = 4000

# SQL conditions on a row of `copies`.
_IS_FREE = f"NOT {purging.IS_HELD} AND NOT EXISTS (SELECT 1 FROM promised WHERE content = copies.content)"
_WAS_DELETED = "EXISTS (SELECT 1 FROM changes WHERE old_content = copies.content AND is_loss = 1)"
_OF_PERSON = """EXISTS (
    SELECT 1 FROM changes JOIN batches ON number = batch WHERE old_content = copies.content AND NOT is_of_agent
)"""
_OF_AGENTS = f"EXISTS (SELECT 1 FROM changes WHERE old_content = copies.content) AND NOT {_OF_PERSON}"

# A line that has ended also loses its path actions, if those are many.
_MARK_AS_TRIMMED = """
    UPDATE lines SET
        facts = json_set(facts, '$.is_trimmed', json('true')),
        names = iif(length(names) > 10000 AND until < ?, '{}', names)
    WHERE until >= ? AND began <= ?
"""


def is_due(store: Store, settings: Settings) -> bool:
    """Return whether upkeep should run. This is cheap enough to ask after every line."""
    if not store.is_ready:
        return False
    size = store.size()
    growth = size - (store.get_state("size at upkeep") or 0)
    cap = settings["undo.max_total_mb"] * MEGABYTE
    smallest_cap = min(cap, settings["undo.max_agent_mb"] * MEGABYTE, copying_files.checkpoint_cap(settings))
    allowed_growth = smallest_cap * (1 - _DUE_SHARE) / 2
    if size > cap * _DUE_SHARE:
        allowed_growth /= 10
    return growth > allowed_growth or _is_hour_over(store) or bool(store.get_state("upkeep wanted"))


def _is_hour_over(store: Store) -> bool:
    return not 0 <= store.now() - (store.get_state("upkeep") or 0) < HOUR


def run_if_due(settings: Settings, is_interrupted: Callable[[], bool] = lambda: False) -> None:
    with suppress(*STORE_ERRORS):
        if is_due(store := Store(), settings):
            run(store, settings, is_interrupted)


def run(store: Store, settings: Settings, is_interrupted: Callable[[], bool] = lambda: False, wait: float = 0) -> None:
    """Do the upkeep. Raises Busy if another process is at it for over `wait` seconds, or the store stays in use."""
    with locked(store.root + "/locks/upkeep", wait):
        steps = _Upkeep(store, settings).steps()
        rested = time.monotonic()
        while not is_interrupted():
            with store.exclusive_lock(_STEP_WAIT_SECONDS):
                if next(steps, "done") == "done":
                    return
            if time.monotonic() - rested > _WORK_SECONDS:
                time.sleep(_REST_SECONDS)
                rested = time.monotonic()


class _Upkeep:
    """One run of the upkeep. Each `yield` in its methods ends a step, after which others may use the store."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._journal = Journal(store)
        self._copies = Copies(store)
        self._now = store.now()
        self._cap = int(settings["undo.max_total_mb"] * MEGABYTE)
        self._age = int(settings["undo.max_age_days"] * DAY)

    def steps(self) -> Iterator[None]:
        store = self._store
        is_hourly = _is_hour_over(store)
        store.set_state("upkeep wanted", False)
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
            store.set_state("upkeep", self._now)
        yield from self._shrink()
        store.set_state("size at upkeep", store.size())

    def _size(self) -> int:
        """Return what the store will take once it has been shrunk."""
        store = self._store
        pages = store.one("PRAGMA page_count") - store.one("PRAGMA freelist_count")
        return int(pages * store.one("PRAGMA page_size")) + store.size_outside_database()

    def _shrink(self) -> Iterator[None]:
        """Give the database's free pages back to the file system."""
        while self._store.one("PRAGMA freelist_count") > _PAGES_A_STEP:
            self._store.database.executescript(f"PRAGMA incremental_vacuum({_PAGES_A_STEP})")
            yield
        purging.give_back_space(self._store)

    def _expire(self) -> Iterator[None]:
        """Forget what is too old. Both clocks must say that it is, since a machine may start with a wrong date."""
        oldest = self._now - self._age
        today = time.time_ns()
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
            self._now - HOUR,
            self._now - DAY,
        )
        for (line,) in stale.fetchall():
            self._journal.stop_watching(line)

    def _forget_batch(self, number: int) -> Iterator[None]:
        store = self._store
        while rows := store.rows(
            "SELECT rowid, old_content, new_content FROM changes WHERE batch = ? LIMIT ?", number, 10 * _ROWS_A_STEP
        ):
            with store.transaction():
                store.database.executemany("DELETE FROM changes WHERE rowid = ?", [row[:1] for row in rows])
            purging.remove_unused(store, {content for row in rows for content in row[1:] if content})
            yield
        store.query("DELETE FROM batches WHERE number = ?", number)

    def _forget_lines(self, condition: str, *values: object) -> Iterator[None]:
        while rows := self._store.rows(f"SELECT id FROM lines WHERE {condition} LIMIT ?", *values, _ROWS_A_STEP):
            self._journal.forget_lines([identifier for (identifier,) in rows])
            yield

    def _tend_workspaces(self) -> Iterator[None]:
        """Apply each project's own settings, which may have changed, and retire the projects that are out of use."""
        store = self._store
        users = settings_files.load(folders.home())
        if store.get_state("excluded") != (excluded := json.dumps(users["undo.exclude"])):
            purging.purge_excluded(store, Exclusions(users).is_excluded, None)
            store.set_state("excluded", excluded)
        for number, name, used, was_excluded in store.rows("SELECT number, root, used, excluded FROM workspaces"):
            root = os.fsdecode(name)
            own = settings_files.load(root) if os.path.isdir(root) else users
            if was_excluded != (excluded := json.dumps(own["undo.exclude"])):
                if own["undo.exclude"]:
                    purging.purge_excluded(store, Exclusions(own).is_excluded, number)
                store.query("UPDATE workspaces SET excluded = ? WHERE number = ?", excluded, number)
            is_no_project = os.path.isdir(root) and workspace.find(root, own) != workspace.Workspace(root, True)
            if used < self._now - self._age or (is_no_project and used < self._now - MINUTE):
                self._retire_project(number)
            else:
                self._make_room_in(number, copying_files.checkpoint_cap(own))
            yield

    def _retire_project(self, number: int) -> None:
        """Drop a project's checkpoint, and forget the project once its entries are gone too."""
        store = self._store
        self._drop_checkpoint(number)
        uses = (f"SELECT 1 FROM {table} WHERE workspace = ? LIMIT 1" for table in ("lines", "batches"))
        if not any(store.one(statement, number) for statement in uses):
            store.query("DELETE FROM workspaces WHERE number = ?", number)
            store.remove(f"locks/{number}")

    def _drop_checkpoint(self, number: int) -> None:
        contents = {content for (content,) in self._store.query("SELECT content FROM held WHERE workspace = ?", number)}
        checkpoint.drop(self._store, number)
        purging.remove_unused(self._store, contents)

    def _make_room_in(self, number: int, room: int) -> None:
        """Drop old large copies from a checkpoint that is near its cap, so that new small work fits."""
        held = self._store.one("SELECT sum(held) FROM folders WHERE workspace = ?", number) or 0
        crowded_out = checkpoint.notes_of(self._store, number).crowded_out
        if held <= room * (1 + copying_files.BULK_SHARE) / 2 and not crowded_out:
            return
        kept = Checkpoint(self._store, number).load()
        displaced = {}
        held += min(crowded_out, room // 2)
        if crowded_out:  # with another stamp, the next scan tries every file without a copy again, the smallest first
            kept.notes.crowded_out = 0
            kept.notes.stamp = "room was made"
        stored = [(path, node) for path, node in kept.all_nodes() if node.is_stored]
        for path, node in sorted(stored, key=lambda each: (-each[1].size.bit_length(), each[1].modified)):
            if held <= room * _TRIMMED_SHARE:
                break
            displaced[path] = replace(node, gap="too large")
            held = held - node.size
        kept.replace_nodes(displaced)
        purging.remove_unused(self._store, {node.content for node in displaced.values()})

    def _drop_copies(self, condition: str, excess: Callable[[], float]) -> Iterator[None]:
        """Drop matching copies, the oldest first, while there is an excess. Held and promised copies stay."""
        last = 0
        choice = f"SELECT rowid, content, size FROM copies WHERE rowid > ? AND {condition} AND {_IS_FREE}"
        while (over := excess()) > 0:
            rows = self._store.rows(f"{choice} ORDER BY rowid LIMIT ?", last, _ROWS_A_STEP)
            if not rows:
                return
            doomed = []
            for rowid, content, size in rows:
                last = rowid
                doomed.append(content)
                over -= size
                if over <= 0:
                    break
            self._copies.remove(doomed)
            yield

    def _drop_checkpoints(self, is_doomed: Callable[[str, int], bool], excess: Callable[[], float]) -> Iterator[None]:
        """Drop matching checkpoints while there is an excess: deleted projects' first, then the longest idle."""
        rows = self._store.rows("SELECT number, root, used FROM workspaces ORDER BY used")
        for number, root, used in sorted(rows, key=lambda row: os.path.isdir(row[1])):
            if excess() > 0 and is_doomed(os.fsdecode(root), used):
                self._drop_checkpoint(number)
                yield

    def _trim(self) -> Iterator[None]:
        """Make room. Old versions of existing files go first, then checkpoints, and last deleted files."""
        latest = self._store.one("SELECT max(used) FROM workspaces")

        def over_target() -> float:
            return self._size() - self._cap * _TRIMMED_SHARE

        def over_limit() -> float:
            return self._size() - self._cap * _DUE_SHARE

        yield from self._drop_copies(f"size >= {_LARGE} AND NOT {_WAS_DELETED}", over_target)
        yield from self._drop_checkpoints(
            lambda root, used: not os.path.isdir(root) or used < self._now - HOUR, over_target
        )
        yield from self._drop_checkpoints(lambda _, used: used < latest, over_limit)
        yield from self._drop_copies(f"size >= {_LARGE} AND NOT {_OF_PERSON}", over_limit)
        yield from self._drop_copies(f"size >= {_LARGE}", over_limit)
        yield from self._drop_entries(over_limit)

    def _drop_entries(self, excess: Callable[[], float]) -> Iterator[None]:
        """Drop whole batches, as a last resort: those with many changes first, and those that deleted nothing."""
        store = self._store
        is_promised = "EXISTS (SELECT 1 FROM changes JOIN promised ON content = old_content WHERE batch = number)"
        has_loss = "EXISTS (SELECT 1 FROM changes WHERE batch = number AND is_loss = 1)"
        count = "(SELECT count(*) FROM changes WHERE batch = number)"
        if excess() <= 0:
            return
        rows = store.rows(f"SELECT number, {count} < ?, {has_loss} FROM batches ORDER BY 2, 3, number", _ROWS_A_STEP)
        for number, _, _ in rows:
            if excess() <= 0:
                return
            for earliest, latest in store.rows(
                f"SELECT earliest, latest FROM batches WHERE number = ? AND NOT {is_promised}", number
            ):
                yield from self._forget_batch(number)
                store.query(_MARK_AS_TRIMMED, self._now, earliest, latest)

    def _trim_agents(self) -> Iterator[None]:
        """Keep the large copies of agents' entries within their own cap, so that they never crowd out a person's."""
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
        """Remove the copies that nothing refers to, and the files that killed processes left."""
        store = self._store
        last = 0
        for name in store.names_in("work"):
            process = name.partition("-")[0]
            path = f"{store.root}/work/{name}"
            if not (process.isdecimal() and processes.is_running(int(process))):
                purging.remove_tree(path)
        while rows := store.rows(
            "SELECT rowid, content FROM copies WHERE rowid > ? ORDER BY rowid LIMIT ?", last, 4 * _ROWS_A_STEP
        ):
            last = rows[-1][0]
            purging.remove_unused(store, [content for _, content in rows])
            yield
        if not migrations.has_unconverted(store):
            self._copies.remove_files_without_a_row()
