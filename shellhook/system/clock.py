"""A clock that nobody can set, and that goes on while the machine sleeps."""

import time

from shellhook import system
from shellhook.system import macos

# In nanoseconds, as `uptime` is.
MINUTE = 60 * 1_000_000_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def uptime() -> int:
    """Return the nanoseconds since the machine started."""
    return time.clock_gettime_ns(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


def boot_id() -> str:
    """Return a text that is new each time the machine starts, or "" if the system has none."""
    if system.IS_MAC:
        return macos.boot_id()
    try:
        with open("/proc/sys/kernel/random/boot_id") as file:  # psutil's boot time moves when the date is set
            return file.read()
    except OSError:
        return ""
