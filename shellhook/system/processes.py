"""Asks about other processes, their open files, and mounts. A process that is gone gives an empty answer."""

import fcntl
import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property

import psutil

from shellhook import system
from shellhook.core.paths import is_within

CLOCK_TICK = 0.01  # seconds by which a process may seem older than it is
_LISTENER_SLACK = 0.05


def is_running(pid: int) -> bool:
    """Return whether this user has a process with that id."""
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return False
    return True


def is_active(pid: int) -> bool:
    """Return whether a process is there, and neither suspended nor ended."""
    with suppress(psutil.Error):
        return psutil.Process(pid).status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
    return False


def environment_and_folder(pid: int) -> tuple[dict[str, str], str] | None:
    """Return the environment that a process was started with, and its working folder."""
    with suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        if env := process.environ():  # macOS may give an empty one for its own programs, such as /bin/sh
            return env, process.cwd()
    return None


def identity(pid: int) -> float | None:
    """Return a value that tells a living process from a later one with the same id."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else process.create_time()
    return None


def age(pid: int) -> float:
    """Return the seconds since a process started."""
    with suppress(psutil.Error):
        return _now() - psutil.Process(pid).create_time()
    return 0


def _now() -> float:
    """Return the time on psutil's clock. Linux counts from its boot, whose time of day it gives only to the second."""
    if psutil.LINUX:
        return psutil.boot_time() + time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.time()


def parent(pid: int) -> int:
    with suppress(psutil.Error):
        return psutil.Process(pid).ppid()
    return 0


def ancestry(pid: int) -> dict[int, str]:
    """Return the ids and names of a process and its ancestors, nearest first."""
    found = {}
    with suppress(psutil.Error):
        while pid > 1:
            process = psutil.Process(pid)
            found[pid] = process.name()
            pid = process.ppid()
    return found


def jobs_of(shell: int) -> list[int]:
    """Return the shell's children that are in another process group, as jobs are, and are not suspended."""
    try:
        session, group = os.getsid(shell), os.getpgid(shell)
    except OSError:
        return []

    def is_job(pid: int) -> bool:  # the cheap questions come first, since a person is waiting
        return os.getsid(pid) == session and os.getpgid(pid) != group and parent(pid) == shell and is_active(pid)

    return list(_matching(is_job))


def started_in(folder: str, oldest: float, newest: float) -> list[int]:
    """Return the active processes that work in a folder, and started between `oldest` and `newest` seconds ago."""
    now = _now()

    def is_match(pid: int) -> bool:
        process = psutil.Process(pid)
        is_in_time = newest <= now - process.create_time() <= oldest + CLOCK_TICK
        return is_in_time and is_within(process.cwd(), folder) and is_active(pid)

    return list(_matching(is_match))


def _matching(is_match: Callable[[int], bool]) -> Iterator[int]:
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if pid and pid != os.getpid() and is_match(pid):
                yield pid


def descendants(pid: int, apart: str) -> tuple[dict[int, str], set[int]]:
    """Return the command lines of a process's descendants, by id, and the ids of those that were left out.

    A process is left out if its command line holds the word `apart`, or if its parent was left out.
    """
    found: dict[int, str] = {}
    set_apart = set()
    with suppress(psutil.Error):
        for process in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                command = " ".join(process.cmdline())
                if apart in command or process.ppid() in set_apart:
                    set_apart.add(process.pid)
                elif command:
                    found[process.pid] = command
    return found, set_apart


def is_listening_below(pid: int, younger_than: float) -> bool:
    """Return whether a descendant that is younger than so many seconds waits for network connections."""
    with suppress(psutil.Error):
        for process in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                is_new = age(process.pid) < younger_than + _LISTENER_SLACK
                if is_new and any(each.status == psutil.CONN_LISTEN for each in process.net_connections("tcp")):
                    return True
    return False


class OpenFiles:
    """Tells which files other programs are writing. On a Mac it asks once, so make a new one for each job."""

    def is_being_written(self, path: str) -> bool:
        """Return whether another program has the file open for writing. On macOS a reader counts too."""
        return path in self._open_elsewhere if system.IS_MAC else _refuses_a_lease(path)

    @cached_property
    def _open_elsewhere(self) -> set[str]:
        processes = (each for each in psutil.process_iter(["open_files"]) if each.pid != os.getpid())
        return {file.path for process in processes for file in process.info["open_files"] or ()}


def _refuses_a_lease(path: str) -> bool:
    """Return whether Linux refuses a read lease, as it does while any user or container has the file open to write."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return False
    try:
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # a writer who comes just now must not end us
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    finally:
        os.close(descriptor)
    return False


def mount_points() -> list[str]:
    """Return every mount point. Only this list shows a bind mount, which shares the device of the folder above it."""
    with suppress(OSError):
        return [each.mountpoint for each in psutil.disk_partitions(all=True)]
    return []


def file_system_type(folder: str) -> str | None:
    real = os.path.realpath(folder)
    types = {mount.mountpoint: mount.fstype for mount in psutil.disk_partitions(all=True)}
    innermost = max((point for point in types if is_within(real, point)), key=len, default=None)
    return types[innermost].partition(".")[0] if innermost else None  # a FUSE subtype is its owner's choice
