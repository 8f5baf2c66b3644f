"""Folders that do not answer. Each costs one timeout, and is tried again only once it has answered."""

from __future__ import annotations

import _thread

from shellhook import settings
from shellhook.core.paths import is_within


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
