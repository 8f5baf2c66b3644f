"""What the start of a log tells: whether a web server wrote it, and by which clock."""

import gzip
import os
import re
import zlib
from datetime import datetime, timezone

from shellhook.core.deadline import unlimited
from shellhook.reach import globs

_REQUEST_LINE = re.compile(rb'^\S+ \S+ \S+ \[(\d\d/\w{3}/\d{4}:[^]]*)\] "', re.MULTILINE)


def is_web_log(path: str) -> bool | None:
    """Whether it is in the common or combined format. None if there is no telling."""
    start = _start(path)
    return bool(_REQUEST_LINE.search(start)) if start.strip() else None


def foreign_zone(path: str, is_glob: bool) -> timezone | None:
    """The zone of its times, unless that is this machine's."""
    found = _REQUEST_LINE.search(_start(min(globs.expand(path, unlimited()), default="") if is_glob else path))
    try:
        logged = datetime.strptime(found[1].decode() if found else "", "%d/%b/%Y:%H:%M:%S %z")
        is_local = logged.utcoffset() == logged.astimezone().utcoffset()
    except (ValueError, OverflowError):
        return None
    return logged.tzinfo if isinstance(logged.tzinfo, timezone) and not is_local else None


def _start(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    try:
        with gzip.open(path) if path.endswith(".gz") else open(path, "rb") as file:
            return file.read(8192)
    except (OSError, EOFError, zlib.error):
        return b""
