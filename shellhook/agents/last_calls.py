"""When each host last called the hook, and from where. A project has one file, whose time is that of its last call."""

import os
from contextlib import suppress

from shellhook.core import files, folders, writing
from shellhook.core.errors import UserError
from shellhook.core.paths import is_within


def note(host_name: str, project: str) -> None:
    """Record a call. A disk that cannot be written costs this record, and never the answer."""
    path = f"{_folder(host_name)}/{files.short_name(project.encode(errors='backslashreplace'), 127)}"
    with suppress(OSError, UnicodeError):
        try:
            os.utime(path)
        except FileNotFoundError:
            writing.write_atomically(path, os.fsencode(project), durable=False)


def by_folder(host_name: str) -> dict[str, float]:
    """When the host last called from each folder that it was opened in."""
    folder, times = _folder(host_name), dict[str, float]()
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        try:
            opened_in = os.path.realpath(files.read_text(f"{folder}/{name}"))
            times[opened_in] = max(times.get(opened_in, 0), os.path.getmtime(f"{folder}/{name}"))
        except (OSError, ValueError, UserError):
            continue
    return times


def latest(host_name: str, within: str = "/") -> float | None:
    """When the host last called from a folder at or below `within`."""
    top, calls = os.path.realpath(within), by_folder(host_name)
    return max((when for folder, when in calls.items() if is_within(folder, top)), default=None)


def _folder(host_name: str) -> str:
    return f"{folders.data()}/hooks-1/{host_name}"
