"""The text of what flows through a pipe or lies in a file."""

from __future__ import annotations

import os
import stat

from shellhook.core import limits
from shellhook.effects.state import Stream
from shellhook.effects.walk import Site
from shellhook.syntax import marks

_FIRST_PART = 1 << 16


def text_of(run: Site, stream: Stream | None) -> str | None:
    """The stream's text, read from its file where the disk may be looked at. None if it cannot be known."""
    if stream is None:
        return None
    if stream.text is not None or not stream.verbatim or not run.walker.request.reads_disk or run.scope.host:
        return stream.text
    texts = [text for path in stream.paths if (text := _noted(run, path, _read(path))) is not None]
    return "".join(texts) if len(texts) == len(stream.paths) else None


def start_of(run: Site, stream: Stream) -> str:
    """The first part of a file that is too large to be read whole."""
    can_look = stream.verbatim and stream.paths and run.walker.request.reads_disk and not run.scope.host
    return (_noted(run, stream.paths[0], _read(stream.paths[0], _FIRST_PART)) or "") if can_look else ""


def _noted(run: Site, path: str, text: str | None) -> str | None:
    """Remember what the verdict rests on. For a file that is too large to read, its size and time stand in."""
    if text is not None:
        run.walker.sources[path] = text
    elif os.path.isfile(path):
        status = os.stat(path)
        run.walker.sources[path] = f"{status.st_size} {status.st_mtime_ns}"
    return text


def _read(path: str, most_bytes: int = 0) -> str | None:
    try:
        status = os.stat(path)
        if not path.startswith("/") or not stat.S_ISREG(status.st_mode):
            return None
        with open(path, "rb") as file:
            head = file.read(512)
            if b"\0" in head or (status.st_size > limits.COMMAND_BYTES and not most_bytes):
                return None
            text = os.fsdecode(head + file.read(most_bytes or -1))
    except (OSError, ValueError):
        return None
    return marks.without_marks(text.removeprefix("\ufeff").replace("\r\n", "\n"))
