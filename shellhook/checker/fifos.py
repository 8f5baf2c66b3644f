"""The private folder where a shell or a host meets its checker: two FIFOs, and an empty file that names the checker.

Its name is `shellhook-UID-SHELLPID-RANDOM`, or `shellhook-host-PID`. Nothing in a shell's takes a data block, so a full
disk rarely matters.
"""

from __future__ import annotations

import os
import stat

from shellhook import system

HOST_PREFIX = "shellhook-host-"
_NAMES = ("request", "reply")
_SIGKILL = 9


class Fifos:
    def __init__(self, folder: str) -> None:
        """Made under another name first, so that the shell never sees half of it. OSError if `folder` is taken."""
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
        """False once another checker has taken over, or a cleaner of temporary files has been."""
        try:
            return os.path.samestat(os.stat(self.folder + "/request"), os.fstat(self.requests))
        except OSError:
            return False

    def remove(self) -> None:
        if self.are_in_place() or os.path.exists(f"{self.folder}/{_owner_name(os.getpid())}"):
            _remove(self.folder)


def claim(name: str, places: list[str], replace: bool) -> Fifos | None:
    """Set up in the first place that allows it. None if this shell has a checker already."""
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
    """End this shell's earlier checkers (`exec bash` keeps its pid), and remove what killed ones left behind."""
    same_shell = name if name.startswith(HOST_PREFIX) else name.rpartition("-")[0] + "-"
    try:
        others = [each for each in os.listdir(place) if each.startswith((f"shellhook-{os.getuid()}-", HOST_PREFIX))]
    except OSError:
        return
    for other in others:
        folder = f"{place}/{other}"
        if "." in other or not _is_ours(folder):
            continue
        if not is_served(folder):
            _remove(folder)
        elif (other == name or (other.startswith(same_shell) and same_shell != name)) and (replace or other != name):
            _end_checker(folder)


def _owner_name(pid: int | str) -> str:
    return f"{pid}@{system.pid_space()}"


def _is_ours(folder: str) -> bool:
    try:
        status = os.lstat(folder)
    except OSError:
        return False
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid()


def is_served(folder: str) -> bool:
    """Whether a process holds the FIFO open, which a zombie or a reused pid does not."""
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
                os.killpg(int(pid), _SIGKILL)  # with its workers
    except OSError:
        pass  # it has just left by itself


def _remove(folder: str) -> None:
    """Moved aside first: a shell that opened a FIFO in a half-emptied folder would create a plain file there."""
    aside = f"{folder}.{os.getpid()}"
    try:
        os.rename(folder, aside)
        for entry in os.listdir(aside):
            os.unlink(f"{aside}/{entry}")
        os.rmdir(aside)
    except OSError:
        pass  # another checker is removing it too
