"""Records when each host last called the hook, and from which project. That is `doctor`'s proof that a hook works.

There is one record for each host and project. It holds the project's path, and its modification time is the call's.
"""

import os
from contextlib import suppress

from shellhook.core.paths import is_within
from shellhook.core.records import Records, name_for


def record(host_name: str, project: str) -> None:
    """Record a call. If the disk cannot be written, the record is skipped, so that the hook can still answer."""
    calls = _records(host_name)
    name = name_for(project, 127)
    with suppress(OSError, UnicodeError):
        try:
            os.utime(calls.path(name))
        except FileNotFoundError:
            calls.write(name, project)


def by_folder(host_name: str) -> dict[str, float]:
    """Return when the host last called from each folder that it was opened in."""
    calls = _records(host_name)
    times: dict[str, float] = {}
    for name in calls.names():
        with suppress(OSError, ValueError):
            if project := calls.read(name):
                folder = os.path.realpath(project)
                times[folder] = max(times.get(folder, 0), calls.written_at(name))
    return times


def latest(host_name: str, within: str = "/") -> float | None:
    """Return when the host last called from a folder at or below `within`."""
    top = os.path.realpath(within)
    return max((when for folder, when in by_folder(host_name).items() if is_within(folder, top)), default=None)


def _records(host_name: str) -> Records:
    return Records(f"hooks-1/{host_name}")
