"""Puts one entry into the store."""

from __future__ import annotations

import errno
import os
import time

from shellhook.core.deadline import OverBudget
from shellhook.core.i18n import tr
from shellhook.undo import copying
from shellhook.undo.entry import COPY, HARD_LINK, SYMLINK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from types import TracebackType

    from shellhook.core.deadline import Deadline
    from shellhook.undo.entry import Entry, Record
    from shellhook.undo.store import Slot, Store

_QUIET_SECONDS = 0.1  # between two reports of progress, and before the first


class Writer:
    """Use it in a `with` block: whatever was not committed is removed at its end."""

    def __init__(
        self, store: Store, entry: Entry, deadline: Deadline, room: int, progress: Callable[[str], None] | None = None
    ) -> None:
        self.store = store
        self.entry = entry
        self.deadline = deadline
        self.room = room  # for bytes that are really written, as against linked
        self.bytes = 0
        self.failures: list[tuple[str, str]] = []  # path, reason
        self.work = store.begin()
        self._progress = progress
        self._next_report = time.monotonic() + _QUIET_SECONDS
        self._total = 0
        self._copies: dict[tuple[int, int, int], Record] = {}

    def __enter__(self) -> Writer:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.store.remove(self.work)

    def add_all(self, records: Collection[Record]) -> None:
        """Small files go first, so that running out of time or room costs few."""
        self._total += len(records)
        for number, record in enumerate(sorted(records, key=lambda record: record.size * (record.kind == COPY))):
            try:
                self._add(record, str(number))
            except OverBudget:
                self.failures.append((record.path, tr("the time for keeping ran out")))
            except FileNotFoundError:
                continue  # it has gone by itself
            except OSError as error:
                self.failures.append((record.path, error.strerror or str(error)))
            else:
                self.entry.records.append(record)

    def _add(self, record: Record, name: str) -> None:
        if record.kind == SYMLINK:
            record.content = os.readlink(record.path)
        if record.kind not in (COPY, HARD_LINK):
            return
        self.tick()
        identity = record.inode, record.modified, record.size
        if record.links > 1 and identity in self._copies:
            record.content = self._copies[identity].content
            return
        record.content = name
        if record.kind == COPY or not self._link(record):
            self._copy(record)
            self._copies[identity] = record
        self.bytes += record.size

    def _link(self, record: Record) -> bool:
        try:
            os.link(record.path, f"{self.work}/{record.content}")
        except OSError:  # another file system, or somebody else's file
            return False
        return True

    def _copy(self, record: Record) -> None:
        if record.size > self.room:
            raise OSError(errno.ENOSPC, tr("too little free space"))
        destination = f"{self.work}/{record.content}"
        try:
            record.kind, record.size = COPY, copying.copy(record.path, destination, self.tick)
        except BaseException:
            if os.path.lexists(destination):
                os.unlink(destination)
            raise
        self.room -= record.size

    def tick(self) -> None:
        self.deadline.check()
        if self._progress and time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + _QUIET_SECONDS
            done, total = f"{len(self.entry.records):,}", f"{self._total:,}"
            self._progress(tr("keeping copies for undo: {done} of {total}", done=done, total=total))

    def commit(self) -> Slot | None:
        self.entry.partial |= bool(self.failures)
        return self.store.commit(self.work, self.entry, self.bytes) if self.entry else None
