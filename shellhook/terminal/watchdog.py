"""Keeps the checker answering when a call never returns, as one on a dead mount does.

Nothing can interrupt such a call. So one thread serves the shell while the main thread watches it, and a new thread
replaces one that is stuck. A check that goes well costs no switch between threads.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

Value = TypeVar("Value")

TICK_SECONDS = 0.5
_LONGEST_SECONDS = 60
_BUSY_CPU_SECONDS = 0.003  # in one tick; less than this is only the watchdog's own waking


@dataclass
class _WatchedWork:
    on_tick: Callable[[], bool]
    if_stuck: Callable[[], None]
    idle_seconds: float
    started: float = field(default_factory=time.monotonic)
    last_busy: float = field(default_factory=time.monotonic)


class Watchdog:
    """The serving thread does its work through `run`, and the main thread calls `tick` every TICK_SECONDS."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._work: _WatchedWork | None = None
        self._serving_thread: int | None = None
        self._cpu_seconds = time.process_time()

    def take_over(self) -> None:
        """Make the calling thread the one that serves the shell."""
        self._serving_thread = threading.get_ident()

    def leave_if_replaced(self) -> None:
        """End the calling thread if it was given up as stuck, so that it cannot talk to the shell when it wakes."""
        if self._serving_thread != threading.get_ident():
            raise SystemExit

    def run(
        self, work: Callable[[], Value], on_tick: Callable[[], bool], if_stuck: Callable[[], None], idle_seconds: float
    ) -> Value:
        """Return `work()`. If it uses no CPU for `idle_seconds`, a new thread goes on with `if_stuck` instead.

        `on_tick` is called meanwhile, and returns True while the work has a good reason to wait.
        """
        self._work = _WatchedWork(on_tick, if_stuck, idle_seconds)
        try:
            return work()
        finally:
            with self._lock:
                self.leave_if_replaced()
                self._work = None

    def tick(self) -> Callable[[], None] | None:
        """Return what a new serving thread must start with, or None if the present one is not stuck."""
        now = time.monotonic()
        cpu_seconds = time.process_time()
        is_busy = cpu_seconds - self._cpu_seconds > _BUSY_CPU_SECONDS
        self._cpu_seconds = cpu_seconds
        with self._lock:
            work = self._work
            if work is None:
                return None
            if work.on_tick() or is_busy:
                work.last_busy = now
            if now - work.last_busy < work.idle_seconds and now - work.started < _LONGEST_SECONDS:
                return None
            self._work = None
            self._serving_thread = None
            return work.if_stuck
