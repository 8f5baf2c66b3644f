"""Small private files that shellhook keeps about something: a pass, a hold, a hotfix, a trusted file, a turn.

Each kind of record has a folder, and each record is a file in it. The module that owns a kind decides its format.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from shellhook.core import folders, writing


def name_for(key: str | bytes, bits: int = 89) -> str:
    """Return a short file name for any key. `bits` is 61, 89 or 127, for which 2^bits - 1 is prime.

    This is not a secure hash: collisions can be made on purpose. Stored records are named by it, so it must not change.
    """
    if isinstance(key, str):
        key = key.encode(errors="backslashreplace")
    return f"{int.from_bytes(key) % ((1 << bits) - 1):x}"


class Records(NamedTuple):
    """The folder for one kind of record. A `durable` record is synced to disk, so that it survives a power cut."""

    kind: str
    durable: bool = False
    parent: Callable[[], str] = folders.data

    @property
    def folder(self) -> str:
        return f"{self.parent()}/{self.kind}"

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}"

    def names(self) -> list[str]:
        try:
            return sorted(name for name in os.listdir(self.folder) if not name.endswith(writing.STAGED_ENDING))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def read(self, name: str, max_age: float | None = None) -> str | None:
        """Return a record's text, or None if it is missing or was not written within the last `max_age` seconds."""
        try:
            with open(self.path(name), "rb") as file:
                age = time.time() - os.fstat(file.fileno()).st_mtime
                is_current = max_age is None or -1 <= age <= max_age  # the date may have been set back
                return os.fsdecode(file.read()) if is_current else None
        except (FileNotFoundError, NotADirectoryError):
            return None

    def written_at(self, name: str) -> float:
        return os.path.getmtime(self.path(name))

    def write(self, name: str, text: str) -> None:
        writing.write_atomically(self.path(name), os.fsencode(text), durable=self.durable)

    def remove(self, name: str) -> bool:
        """Remove a record, and return whether it was there. Of two processes that try at once, only one gets True."""
        try:
            os.unlink(self.path(name))
        except (FileNotFoundError, NotADirectoryError):
            return False
        return True

    def remove_older_than(self, seconds: float) -> None:
        with os.scandir(self.folder) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    if time.time() - entry.stat(follow_symlinks=False).st_mtime > seconds:
                        os.unlink(entry.path)
