"""The folder that holds it all. Every file in it arrives by one rename or one append, so a kill loses nothing.

undo/format               the version
undo/objects/AB/CDEF…     each content once, by its id
undo/workspaces/KEY       a workspace's checkpoint; beside it KEY.lock and KEY.told
undo/open/…               entries that have not ended
undo/entries/…            those that have
undo/growth               the time of the last upkeep, the room that it left, and each batch of bytes stored since
undo/work/                files being written
"""

from __future__ import annotations

import fcntl
import os
import time

from shellhook import undo
from shellhook.core import files, writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

FORMAT = "2"
MEGABYTE = 1_000_000
_PARTS = ("objects", "workspaces", "open", "entries", "work")
_POLL_SECONDS = 0.003
_UPKEEP_SECONDS = 3600


class Busy(Exception):
    """Another process holds the lock."""


class Lock:
    """For a `with` block. Raises Busy after `seconds`."""

    def __init__(self, path: str, seconds: float, shared: bool = False) -> None:
        self._path, self._seconds, self._how = path, seconds, fcntl.LOCK_SH if shared else fcntl.LOCK_EX

    def __enter__(self) -> None:
        self._descriptor = os.open(self._path, os.O_RDONLY | os.O_CREAT, 0o600)
        end = time.monotonic() + self._seconds
        while True:
            try:
                return fcntl.flock(self._descriptor, self._how | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() >= end:
                    os.close(self._descriptor)
                    raise Busy from None
                time.sleep(_POLL_SECONDS)

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)


class Store:
    """Raises UserError for a format that this version does not know."""

    def __init__(self) -> None:
        self.root = undo.store_path()
        try:
            self._format = files.read_text(self.root + "/format").strip()
        except (FileNotFoundError, NotADirectoryError):
            self._format = ""
        if self._format not in ("", "1", FORMAT):
            found = repr(self._format[:20])
            raise UserError(
                tr(
                    "{path} has format {format}, which this version cannot read; upgrade shellhook",
                    path=self.root,
                    format=found,
                )
            )

    @property
    def exists(self) -> bool:
        return bool(self._format)

    def prepare(self) -> Store:
        """Make it ready for writing, and private."""
        if self._format != FORMAT or not os.path.isdir(self.root + "/work"):
            writing.make_private_folder(os.path.dirname(self.root))
            for folder in ("", *_PARTS):
                os.makedirs(f"{self.root}/{folder}", 0o700, exist_ok=True)
            self.write("format", FORMAT.encode() + b"\n")
            self._format = FORMAT
        for folder in (self.root, os.path.dirname(self.root)):
            if os.stat(folder).st_mode & 0o077:
                os.chmod(folder, 0o700)
        return self

    def in_use(self, seconds: float) -> Lock:
        """Held while content is stored and not yet named anywhere. Only `alone` may remove content."""
        return Lock(self.root + "/lock", seconds, shared=True)

    def alone(self, seconds: float) -> Lock:
        return Lock(self.root + "/lock", seconds)

    def names(self, part: str) -> list[str]:
        try:
            return sorted(os.listdir(f"{self.root}/{part}"))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def work_path(self) -> str:
        return f"{self.root}/work/{os.getpid()}-{os.urandom(4).hex()}"

    def write(self, name: str, content: bytes) -> None:
        staged = self.work_path()
        try:
            with open(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                file.write(content)
            os.rename(staged, f"{self.root}/{name}")
        except BaseException:
            self.remove(staged.removeprefix(self.root + "/"))
            raise

    def append(self, name: str, content: bytes) -> None:
        with open(os.open(f"{self.root}/{name}", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as file:
            file.write(content)

    def read(self, name: str) -> bytes:
        """Empty if it is not there."""
        try:
            with open(f"{self.root}/{name}", "rb", buffering=0) as file:
                return file.read()
        except FileNotFoundError:
            return b""

    def remove(self, name: str) -> None:
        try:
            os.unlink(f"{self.root}/{name}")
        except (FileNotFoundError, IsADirectoryError):
            pass

    def note_upkeep(self, room_left: int) -> None:
        self.write("growth", b"%d\n%d\n" % (time.time(), -room_left))

    def note_growth(self, size: int) -> None:
        try:
            self.append("growth", b"%d\n" % size)
        except OSError:
            pass  # a full disk; the hourly upkeep still comes

    def needs_upkeep(self) -> bool:
        try:
            last, *growth = map(int, self.read("growth").split())
        except ValueError:
            return self._format == FORMAT
        return not growth or sum(growth) > 0 or not 0 <= time.time() - last < _UPKEEP_SECONDS


def nearest_folder() -> str:
    """The store, or before its first use the folder in which it will be made."""
    path = undo.store_path()
    while not os.path.exists(path):
        path = os.path.dirname(path)
    return path


def free_space() -> int:
    volume = os.statvfs(nearest_folder())
    return volume.f_bavail * volume.f_frsize


def is_usable() -> bool:
    try:
        Store()
    except (UserError, OSError):
        return False
    return os.path.isdir(nearest_folder()) and os.access(nearest_folder(), os.W_OK)
