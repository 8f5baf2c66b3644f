"""What checkpoints leave for later is done in a thread of its own, while the person reads or types."""

from __future__ import annotations

import _thread
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shellhook.core.model import Settings
    from shellhook.undo import Caller

_UPKEEP_SECONDS = 600
_QUIET_SECONDS = 1  # before upkeep, which cannot be interrupted


class Background:
    def __init__(self) -> None:
        self._round = 0
        self._notices: list[str] = []
        self._next_upkeep = 0.0
        self._behind: Caller | None = None  # the last whose workspace was too large to look through at once

    def pause(self) -> None:
        """The shell needs the workspace now."""
        self._round += 1

    def take_notices(self) -> list[str]:
        notices, self._notices = self._notices, []
        return notices

    def go_on(self, caller: Caller, settings: Settings) -> None:
        if caller.unfinished:
            self._behind = caller
        if caller.unfinished or caller.has_begun or time.monotonic() >= self._next_upkeep:
            self._next_upkeep = time.monotonic() + _UPKEEP_SECONDS
            self._start(lambda is_over: self._finish(caller, settings, is_over))

    def look_ahead(self, cwd: str) -> None:
        """While a line is typed there, a large workspace is looked through, so that Enter finds little to do."""
        caller = self._behind
        if caller and caller.cwd == cwd:
            self._behind = None
            for recorder in caller.unfinished:
                recorder.start_anew()
            self._start(lambda is_over: self._catch_up(caller, is_over))

    def _start(self, work: Callable[[Callable[[], bool]], None]) -> None:
        self.pause()
        own = self._round
        _thread.start_new_thread(work, (lambda: self._round != own,))

    def _catch_up(self, caller: Caller, is_over: Callable[[], bool]) -> None:
        from shellhook.undo import lines

        self._notices += lines.go_on(caller, is_over)

    def _finish(self, caller: Caller, settings: Settings, is_over: Callable[[], bool]) -> None:
        if caller.unfinished:
            self._catch_up(caller, is_over)
        time.sleep(_QUIET_SECONDS)
        if not is_over():
            from shellhook.undo import lines

            lines.keep_up(settings)
