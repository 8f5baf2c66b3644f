"""What other processes of this user are doing. Each function gives an empty answer for one that is gone."""

import sys
import time
from contextlib import suppress

import psutil


def surroundings(pid: int) -> tuple[dict[str, str], str] | None:
    """Return the environment that a process was started with, and its folder."""
    with suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        return process.environ(), process.cwd()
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


def descendants(pid: int, leaving_out: str) -> dict[int, str]:
    """Return the command lines of the processes below one. Those that mention `leaving_out` go with their children."""
    found: dict[int, str] = {}
    left_out = set()
    with suppress(psutil.Error):
        for process in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                command = " ".join(process.cmdline())
                if leaving_out in command or process.ppid() in left_out:
                    left_out.add(process.pid)
                elif command:
                    found[process.pid] = command
    return found
