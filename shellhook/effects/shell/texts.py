"""Gives the text of a stream, reading it from the disk if the stream is a file's content."""

import os
import stat

from shellhook.core import limits
from shellhook.effects.shell.state import Stream
from shellhook.effects.shell.walk import CommandSite
from shellhook.syntax import marks

_FIRST_PART_BYTES = 1 << 16
_SNIFFED_BYTES = 512  # a file with a NUL among these is not text


def text_of(run: CommandSite, stream: Stream | None) -> str | None:
    """Return the stream's text, or None if it cannot be known."""
    if stream is None:
        return None
    if stream.text is not None or not (stream.verbatim and run.sees_disk):
        return stream.text
    texts = [text for path in stream.paths if (text := _read_and_note(run, path)) is not None]
    return "".join(texts) if len(texts) == len(stream.paths) else None


def first_part(run: CommandSite, stream: Stream) -> str:
    """Return the first part of a file that is too large to be read whole."""
    if not (stream.verbatim and stream.paths and run.sees_disk):
        return ""
    return _read_and_note(run, stream.paths[0], _FIRST_PART_BYTES) or ""


def _read_and_note(run: CommandSite, path: str, most_bytes: int | None = None) -> str | None:
    """Read a file, and note that the verdict rests on it. If it cannot be read, its size and time stand in."""
    text = _read(path, most_bytes)
    if text is not None:
        run.walker.sources[path] = text
    elif os.path.isfile(path):
        status = os.stat(path)
        run.walker.sources[path] = f"{status.st_size} {status.st_mtime_ns}"
    return text


def _read(path: str, most_bytes: int | None) -> str | None:
    try:
        status = os.stat(path)
        if not path.startswith("/") or not stat.S_ISREG(status.st_mode):
            return None
        with open(path, "rb") as file:
            head = file.read(_SNIFFED_BYTES)
            if b"\0" in head or (most_bytes is None and status.st_size > limits.COMMAND_BYTES):
                return None
            text = os.fsdecode(head + file.read(most_bytes))
    except (OSError, ValueError):
        return None
    return marks.without_marks(text.removeprefix("\ufeff").replace("\r\n", "\n"))
