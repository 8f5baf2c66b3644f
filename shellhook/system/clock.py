"""A clock that nobody can set, and that goes on while the machine sleeps."""

import ctypes
import sys
import time
from pathlib import Path


def uptime() -> int:
    """Return the nanoseconds since the machine started."""
    return time.clock_gettime_ns(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


def boot_id() -> str:
    """Return a text that is new each time the machine starts, or "" if the system has none."""
    if sys.platform == "darwin":
        value = ctypes.create_string_buffer(64)
        size = ctypes.c_size_t(len(value))
        ctypes.CDLL(None).sysctlbyname(b"kern.bootsessionuuid", value, ctypes.byref(size), None, 0)
        return value.value.decode()
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text()
    except OSError:
        return ""
