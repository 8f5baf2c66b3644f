"""Makes and removes the private folder in which a shell or an agent's host meets its checker.

The folder is named `shellhook-UID-SHELLPID-RANDOM`, or `shellhook-host-PID`. It holds two FIFOs, and an empty file
whose name is the checker's pid. Nothing in a shell's folder takes a data block, so a full disk rarely matters.
"""

import os
import signal
import stat

from shellhook import system

HOST_PREFIX = "shellhook-host-"
_NAMES = ("request", "reply")


class Fifos:
    """A checker's folder, with both of its FIFOs held open."""

    def __init__(self, folder: str) -> None:
        """Make the folder, or raise OSError if the name is taken.

        It is made under another name and then renamed, so that the shell never sees half of it.
        """
        self.folder = f"{folder}.{os.getpid()}"
        os.mkdir(self.folder, 0o700)
        try:
            self.requests, self.replies = map(self._open, _NAMES)
            os.close(os.open(f"{self.folder}/{_owner_name(os.getpid())}", os.O_CREAT | os.O_WRONLY, 0o600))
            os.rename(self.folder, folder)
        except OSError:
            _remove(self.folder)
            raise
        self.folder = folder

    def _open(self, name: str) -> int:
        os.mkfifo(f"{self.folder}/{name}", 0o600)
        return os.open(f"{self.folder}/{name}", os.O_RDWR | os.O_NONBLOCK)

    def are_in_place(self) -> bool:
        """Return False once another checker has taken over, or a cleaner of temporary files has removed the FIFOs."""
        try:
            return os.path.samestat(os.stat(self.folder + "/request"), os.fstat(self.requests))
        except OSError:
            return False

    def remove(self) -> None:
        if self.are_in_place() or os.path.exists(f"{self.folder}/{_owner_name(os.getpid())}"):
            _remove(self.folder)


def claim(name: str, places: list[str], replace: bool) -> Fifos | None:
    """Make the folder in the first place that allows it. Return None if this client has a checker already."""
    if not replace and any(is_served(f"{place}/{name}") for place in places):
        return None
    for place in dict.fromkeys(places):
        _clear_out(place, name, replace)
    for place in places:
        try:
            return Fifos(f"{place}/{name}")
        except OSError:
            if is_served(f"{place}/{name}"):
                return None
    raise OSError(f"cannot make a FIFO in any of {', '.join(dict.fromkeys(places))}")


def _clear_out(place: str, name: str, replace: bool) -> None:
    """End this client's earlier checkers, and remove the folders that killed checkers left behind."""
    try:
        others = [each for each in os.listdir(place) if each.startswith((f"shellhook-{os.getuid()}-", HOST_PREFIX))]
    except OSError:
        return
    for other in others:
        folder = f"{place}/{other}"
        if "." in other or not _is_ours(folder):  # a dot marks a folder that is being made or removed
            continue
        if not is_served(folder):
            _remove(folder)
        elif (replace and other == name) or _is_of_earlier_shell(other, name):
            _end_checker(folder)


def _is_of_earlier_shell(other: str, name: str) -> bool:
    """Return whether `other` has the same shell pid as `name`. That happens after `exec bash`, which keeps the pid."""
    if name.startswith(HOST_PREFIX) or other == name:
        return False
    return other.startswith(name.rpartition("-")[0] + "-")


def _owner_name(pid: int | str) -> str:
    return f"{pid}@{system.pid_space()}"


def _is_ours(folder: str) -> bool:
    try:
        status = os.lstat(folder)
    except OSError:
        return False
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid()


def is_served(folder: str) -> bool:
    """Return whether a checker holds the FIFO open. Unlike a test of its pid, a zombie or a reused pid fails this."""
    try:
        os.close(os.open(folder + "/request", os.O_WRONLY | os.O_NONBLOCK))
        return _is_ours(folder) and all(stat.S_ISFIFO(os.stat(f"{folder}/{name}").st_mode) for name in _NAMES)
    except OSError:
        return False


def _end_checker(folder: str) -> None:
    try:
        for entry in os.listdir(folder):
            pid = entry.partition("@")[0]
            if pid.isdecimal() and entry == _owner_name(pid):
                _remove(folder)
                os.killpg(int(pid), signal.SIGKILL)  # with its workers
    except OSError:
        pass  # it has just left by itself


def _remove(folder: str) -> None:
    """Remove a folder. It is renamed first, since a shell that opened a missing FIFO would create a plain file."""
    aside = f"{folder}.{os.getpid()}"
    try:
        os.rename(folder, aside)
        for entry in os.listdir(aside):
            os.unlink(f"{aside}/{entry}")
        os.rmdir(aside)
    except OSError:
        pass  # another checker is removing it too
