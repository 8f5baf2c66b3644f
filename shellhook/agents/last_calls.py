"""When each host last called the hook, and from where. A project's record has the time of its last call."""

import os
from contextlib import suppress

from shellhook.core.paths import is_within
from shellhook.core.records import Records, name_for


def note(host_name: str, project: str) -> None:
    """Record a call. A disk that cannot be written costs this record, and never the answer."""
    calls, name = _calls_of(host_name), name_for(project, 127)
    with suppress(OSError, UnicodeError):
        try:
            os.utime(calls.path(name))
        except FileNotFoundError:
            calls.write(name, project)


def by_folder(host_name: str) -> dict[str, float]:
    """Return when the host last called from each folder that it was opened in."""
    calls, times = _calls_of(host_name), dict[str, float]()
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


def _calls_of(host_name: str) -> Records:
    return Records(f"hooks-1/{host_name}")
