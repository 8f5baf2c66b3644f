"""Gathers what a model is told about the surroundings. Each part has a switch under `[ask.context]`."""

import os
import platform
import time
from collections.abc import Callable
from typing import Any

from shellhook.assistant import commits, examples, privacy
from shellhook.assistant.situation import Situation, recent, user_name
from shellhook.core import text

_MOST_NAMES = 30
_MOST_LINES = 50
_LONGEST_LINE = 400
_TAIL_BYTES = 64 << 10


def gather(situation: Situation, request: str) -> dict[str, Any]:
    parts: dict[str, Callable[[], Any]] = {
        "folder": lambda: situation.cwd,
        "names": lambda: _names(situation.cwd),
        "identity": lambda: {"user": user_name(), "host": platform.node()},
        "commands": lambda: [
            privacy.mask_and_shorten(command, _LONGEST_LINE) for command in recent.commands(situation)
        ],
        "target": lambda: _last_target(situation),
        "viewed_file": lambda: _end_of_viewed_file(situation),
        "date": lambda: time.strftime("%A %Y-%m-%d, UTC%z"),
        "git": lambda: commits.repository_state(situation.cwd),
        "programs": lambda: _programs(request, situation.cwd),
    }
    wanted = {name: part() for name, part in parts.items() if situation.settings["ask.context." + name]}
    return {name: value for name, value in wanted.items() if value}


def _programs(request: str, cwd: str) -> dict[str, list[str]]:
    return examples.usual_programs(request, cwd)


def _last_target(situation: Situation) -> str:
    path = recent.last_target(situation)
    return situation.spelled(path) if path else ""


def _names(folder: str) -> list[str]:
    """Return the folder's first names. Hidden names come last, so that they do not crowd out the others."""
    try:
        names = sorted(os.listdir(folder), key=lambda name: (name.startswith("."), name.lower()))
    except OSError:
        return []
    return [name + "/" if os.path.isdir(os.path.join(folder, name)) else name for name in names[:_MOST_NAMES]]


def _end_of_viewed_file(situation: Situation) -> dict[str, str] | None:
    path = recent.viewed_file(situation)
    if not path or privacy.is_secret_file(path):
        return None
    try:
        with open(path, "rb") as file:
            start = file.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
            tail = file.read(_TAIL_BYTES).decode("utf-8-sig", errors="replace")
    except OSError:
        return None
    if "\0" in tail or "PRIVATE KEY-----" in tail:
        return None
    lines = privacy.mask_and_shorten(tail, _TAIL_BYTES).splitlines()
    if start:  # the first line was cut, and may have lost the name that marks its value as a secret
        lines = lines[1:]
    shown = "\n".join(text.shorten(line, _LONGEST_LINE) for line in lines[-_MOST_LINES:])
    return {"path": situation.spelled(path), "last_lines": shown}
