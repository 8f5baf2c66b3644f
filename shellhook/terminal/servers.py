"""Tells whether a typed line was a server. Many catch Ctrl-C and exit 0, so their status does not show it."""

import threading
import time

from shellhook.system import processes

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
