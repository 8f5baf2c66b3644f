"""Keeps the checker answering when a call never returns, as one on a dead mount does.

Nothing can interrupt such a call. So a thread serves the shell while the main one watches, and a thread that is stuck
is left behind for a new one. A check that goes well costs no switch between threads.
"""

from __future__ import annotations

import _thread
import time
from collections.abc import Callable
from typing import TypeVar

from shellhook import settings
from shellhook.core.paths import is_within

# MERGED from terminal.mounts: Folders that do not answer. Each costs one timeout, and is tried again only on


class DeadFolders:
    def __init__(self) -> None:
        self._waiting: set[str] = set()

    def suspect(self, folder: str) -> None:
        """A check got stuck there. If only a path in the line was to blame, the probe is back at once."""
        self._waiting.add(folder)
        _thread.start_new_thread(self._probe, (folder,))

    def _probe(self, folder: str) -> None:
        try:
            settings.load(folder)
        finally:
            self._waiting.discard(folder)

    def hold(self, folder: str) -> bool:
        return any(is_within(folder, dead) for dead in list(self._waiting))


# MERGED from terminal.watchdog


Value = TypeVar("Value")

TICK_SECONDS = 0.5
_LONGEST_SECONDS = 60
_BUSY_CPU_SECONDS = 0.003  # in one tick; less than this is only our own waking


class _Watch:
    def __init__(self, on_tick: Callable[[], bool], instead: Callable[[], None], idle_seconds: float) -> None:
        self.on_tick, self.instead, self.idle_seconds = on_tick, instead, idle_seconds
        self.started = self.last_busy = time.monotonic()


class Watchdog:
    def __init__(self) -> None:
        self._lock = _thread.allocate_lock()
        self._watch: _Watch | None = None
        self._server = 0
        self._cpu = time.process_time()

    def take_over(self) -> None:
        """Make the calling thread the one that serves."""
        self._server = _thread.get_ident()

    def leave_if_replaced(self) -> None:
        """A thread that wakes after it was left behind may not talk to the shell."""
        if self._server != _thread.get_ident():
            _thread.exit()

    def run(
        self, work: Callable[[], Value], on_tick: Callable[[], bool], instead: Callable[[], None], idle_seconds: float
    ) -> Value:
        """`work()`. If it idles that long while `on_tick` knows of no reason, a new thread goes on with `instead`."""
        self._watch = _Watch(on_tick, instead, idle_seconds)
        try:
            return work()
        finally:
            with self._lock:
                self.leave_if_replaced()
                self._watch = None

    def tick(self) -> Callable[[], None] | None:
        """For the main thread. Returns what a new thread must start with, if the present one is stuck."""
        now, cpu = time.monotonic(), time.process_time()
        is_busy, self._cpu = cpu - self._cpu > _BUSY_CPU_SECONDS, cpu
        with self._lock:
            watch = self._watch
            if watch is None:
                return None
            if watch.on_tick() or is_busy:
                watch.last_busy = now
            if now - watch.last_busy < watch.idle_seconds and now - watch.started < _LONGEST_SECONDS:
                return None
            self._watch, self._server = None, 0
            return watch.instead
