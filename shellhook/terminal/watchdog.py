"""Runs work in a thread that can be left behind, since nothing interrupts a call that waits for a dead mount."""

from __future__ import annotations

import _thread
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_TICK_SECONDS = 0.5
_MOST_TICKS = 120
_BUSY_CPU_SECONDS = 0.003  # in one tick; less than this is only our own waking


class Task:
    def __init__(self, work: Callable[[], None]) -> None:
        self._error: BaseException | None = None
        self._running = _thread.allocate_lock()
        self._running.acquire()
        _thread.start_new_thread(self._run, (work,))

    def _run(self, work: Callable[[], None]) -> None:
        try:
            work()
        except BaseException as error:
            self._error = error
        self._running.release()

    def is_running(self) -> bool:
        return self._running.locked()

    def finishes(self, on_tick: Callable[[], bool], idle_seconds: float = 1.5) -> bool:
        """Wait, and raise what the work raised. False if it is stuck: idle, while `on_tick` knows of no reason."""
        stalled = 0
        for _ in range(_MOST_TICKS):
            cpu = time.process_time()
            if self._running.acquire(timeout=_TICK_SECONDS):
                self._running.release()
                if self._error:
                    raise self._error
                return True
            is_busy = time.process_time() - cpu > _BUSY_CPU_SECONDS
            stalled = 0 if on_tick() or is_busy else stalled + 1
            if stalled * _TICK_SECONDS >= idle_seconds:
                break
        return False
