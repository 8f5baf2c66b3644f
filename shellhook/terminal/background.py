"""What checkpoints leave for later is done in a thread of its own, while the person reads or types."""

from __future__ import annotations

import _thread
import threading
import time
from collections.abc import Callable

from shellhook import gate
from shellhook.core.model import Settings
from shellhook.system import processes
from shellhook.undo import Caller, upkeep

# MERGED from terminal.servers: Tells whether a typed line was a server. Many catch Ctrl-C and exit 0, so the


_PAUSE_SECONDS = 0.5
_LONGEST_SECONDS = 60  # a longer line's changes are unsure anyway


class ServerWatch:
    """Looks at the processes of one line while it runs."""

    def __init__(self, shell: int) -> None:
        self._shell, self._since = shell, time.monotonic()
        self._has_ended = threading.Event()
        self._last_looks: list[bool] = []
        threading.Thread(target=self._watch, daemon=True).start()

    def end(self) -> bool:
        """Return whether the line listened until it ended. The very last look may have met it shutting down."""
        self._has_ended.set()
        return any(self._last_looks)

    def _watch(self) -> None:
        while not self._has_ended.wait(_PAUSE_SECONDS) and (ran := time.monotonic() - self._since) < _LONGEST_SECONDS:
            self._last_looks = [*self._last_looks[-1:], processes.is_listening_below(self._shell, younger_than=ran)]


# MERGED from terminal.background


_UPKEEP_SECONDS = 600
_QUIET_SECONDS = 1  # before upkeep


class Background:
    def __init__(self) -> None:
        self._round = 0
        self._working = _thread.allocate_lock()
        self._notices: list[str] = []
        self._next_upkeep = 0.0
        self._waiting: list[gate.Run] = []  # those with something left to do
        self._ready: set[str] = set()  # folders that need no look ahead before the next line

    def pause(self) -> None:
        """The shell needs the workspace now."""
        self._round += 1

    def take_notices(self) -> list[str]:
        notices, self._notices = self._notices, []
        return notices

    def go_on(self, run: gate.Run | None, settings: Settings, was_paused: bool) -> None:
        if run and run.is_unfinished:
            self._waiting.append(run)
            self._ready.discard(run.caller.cwd)
        if self._waiting or was_paused or time.monotonic() >= self._next_upkeep:
            self._next_upkeep = time.monotonic() + _UPKEEP_SECONDS
            self._start(settings)

    def look_ahead(self, caller: Caller, settings: Settings) -> None:
        """While a line is typed, a new or a large workspace is looked through, so that Enter finds little to do."""
        if caller.cwd not in self._ready and settings["undo.enabled"]:
            self._ready.add(caller.cwd)
            self._start(settings, ahead=Caller(caller.author, caller.cwd))

    def _start(self, settings: Settings, ahead: Caller | None = None) -> None:
        self.pause()
        own = self._round
        _thread.start_new_thread(self._work, (settings, ahead, lambda: self._round != own))

    def _work(self, settings: Settings, ahead: Caller | None, is_over: Callable[[], bool]) -> None:
        with self._working:
            if ahead and not is_over():
                self._waiting.insert(0, gate.look_ahead(ahead, settings))
            while self._waiting and not is_over():
                run = self._waiting[-1]
                self._notices += run.finish(is_over)
                if not is_over():
                    self._waiting.remove(run)
        time.sleep(_QUIET_SECONDS)
        if not is_over():
            upkeep.run_if_due(settings, is_over)
