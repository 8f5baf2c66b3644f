"""Tells from a file's own times what no checkpoint has seen: that somebody else wrote it, or that it is not new."""

import os
from collections.abc import Sequence

from shellhook.system.files import birth_time
from shellhook.undo.node import TICK_NS
from shellhook.undo.timeline import Entry, is_mere_cache


def written_by_others(folder: str, entries: Sequence[Entry]) -> list[str]:
    """Return the files below a folder that were written after the entries, or between two. The paths are relative."""

    def is_others(path: str) -> bool:
        time = os.lstat(path).st_mtime_ns
        spans = ((entry.info.time - TICK_NS, entry.end_time + TICK_NS) for entry in entries)
        return time > entries[0].info.time and not any(start <= time <= end for start, end in spans)

    if is_mere_cache(folder) and not is_others(folder):
        return []
    found: list[str] = []
    for top, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != "__pycache__"]  # any run of Python writes there
        found += filter(is_others, (f"{top}/{name}" for name in files))
    return [os.path.relpath(path, folder) for path in found]


def is_older_than(path: str, entry: Entry) -> bool:
    """Return whether a file existed before a line began, so that the line can only have moved it to this path.

    A file with several names may have been linked, and does not count. The disk's clock may differ from ours, so the
    file's own two times must also lie further apart than the line took.
    """
    if entry.info.actor == "other":  # such an entry's time is when its changes were noticed
        return False
    try:
        status = os.lstat(path)
    except OSError:
        return False
    born = birth_time(path, status)
    has_aged = status.st_ctime_ns - born > entry.end_time - entry.info.time
    return status.st_nlink == 1 and 0 < born < entry.info.time - TICK_NS and has_aged
