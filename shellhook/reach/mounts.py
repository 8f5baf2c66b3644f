"""Bind mounts, which share the device of the folder around them and so look like any other folder."""

from __future__ import annotations

import os

_ESCAPES = ((b"\\040", b" "), (b"\\011", b"\t"), (b"\\012", b"\n"), (b"\\134", b"\\"))


def mount_points() -> list[str]:
    """Only Linux has bind mounts, and this list."""
    try:
        with open("/proc/self/mountinfo", "rb") as file:
            points = [line.split(b" ")[4] for line in file]
    except OSError:
        return []
    for escaped, plain in _ESCAPES:
        points = [point.replace(escaped, plain) for point in points]
    return list(map(os.fsdecode, points))
