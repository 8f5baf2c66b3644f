"""What other processes of this user are doing. Each function gives an empty answer for one that is gone."""

import sys
import time
from contextlib import suppress

import psutil

_CLOCK_TICK = 0.05  # seconds by which a process may seem older than it is


def surroundings(pid: int) -> tuple[dict[str, str], str] | None:
    """Return the environment that a process was started with, and its folder."""
    with suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        if env := process.environ():  # macOS may give an empty one for its own programs, such as /bin/sh
            return env, process.cwd()
    return None


def identity(pid: int) -> float | None:
    """Return what tells a living process from a later one with the same number."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else process.create_time()
    return None


def age(pid: int) -> float:
    """Return the seconds since a process started."""
    with suppress(psutil.Error):
        # Linux counts from its boot, whose time of day it gives only to the second.
        now = psutil.boot_time() + time.clock_gettime(time.CLOCK_BOOTTIME) if sys.platform == "linux" else time.time()
        return now - psutil.Process(pid).create_time()
    return 0


def descendants(pid: int, apart: str) -> tuple[dict[int, str], set[int]]:
    """Return the command lines of the processes below one, and apart those that mention a word, with their children."""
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
    """Return whether a process below one, started within so many seconds, waits for network connections."""
    with suppress(psutil.Error):
        for process in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                is_new = age(process.pid) < younger_than + _CLOCK_TICK
                if is_new and any(each.status == psutil.CONN_LISTEN for each in process.net_connections("tcp")):
                    return True
    return False
