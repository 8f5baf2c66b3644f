"""What one request leaves for the next in the same shell: its plan, and the log that it was about."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import time
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from shellhook import __version__
from shellhook.core import folders, writing
from shellhook.store import masking

if TYPE_CHECKING:
    from shellhook.assistant.situation import Situation

_REMEMBERED_SECONDS = 12 * 3600


@dataclass
class Progress:
    request: str
    steps: list[str]  # in words
    done: int = 0
    fixes: int = 0
    earlier: list[dict[str, Any]] = field(default_factory=list)  # each finished step, as a model may be told of it
    just_printed: list[str] = field(default_factory=list)  # the paths that the last step made or printed
    running: dict[str, Any] = field(default_factory=dict)  # the accepted command, as `results.watch` notes it
    topic: dict[str, Any] = field(default_factory=dict)  # the last question about a log, as `topics.note` keeps it
    on_the_line: str = ""  # the present step's command, if Ctrl-X put it there
    lines_before: int = 0  # how many lines the shell had run by then


def load(situation: Situation) -> Progress | None:
    """It only adds to a request, so one that is old or cannot be read counts as none."""
    path = _path(situation)
    try:
        if not situation.settings["ask.history"] or time.time() - os.path.getmtime(path) > _REMEMBERED_SECONDS:
            return None
        with open(path, "rb") as file:
            return Progress(**json.load(file))
    except (OSError, ValueError, TypeError):
        return None


def save(situation: Situation, progress: Progress) -> None:
    """Under the history's rules: nothing if that is off or the request starts with a space, and no secret."""
    if not situation.settings["ask.history"] or progress.request.startswith(" "):
        return
    kept = asdict(progress) | {
        "request": masking.mask(progress.request),
        "steps": list(map(masking.mask, progress.steps)),
        "on_the_line": masking.mask(progress.on_the_line),
        "earlier": [step | {"command": masking.mask(step["command"])} for step in progress.earlier],
        "running": {},
    }
    try:
        writing.write_atomically(_path(situation), json.dumps(kept).encode(), durable=False)
        with os.scandir(_folder()) as entries:
            for entry in entries:
                if time.time() - entry.stat().st_mtime > _REMEMBERED_SECONDS:
                    os.unlink(entry.path)
    except OSError:
        pass  # the history's own failure is told, and it lies in the same folder


def forget_all() -> None:
    shutil.rmtree(_folder(), ignore_errors=True)


def _folder() -> str:
    return folders.data() + "/conversations"


def _path(situation: Situation) -> str:
    """Another version starts its own conversation, so the file's fields need no migration."""
    name = hashlib.sha256(os.fsencode(f"{__version__} {situation.session}")).hexdigest()[:16]
    return f"{_folder()}/{name}.json"
