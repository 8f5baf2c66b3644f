"""The files that unpacking an archive would replace."""

from __future__ import annotations

import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress

from shellhook.core.deadline import Deadline, OverBudget
from shellhook.core.paths import is_within
from shellhook.system import spellings

_UNREADABLE = (OSError, EOFError, ValueError, tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


def replaced(archive: str, folder: str, deadline: Deadline) -> list[str]:
    """As far as the archive could be read in that time."""
    found = []
    with suppress(OverBudget, *_UNREADABLE):
        for name in _names(archive) if os.path.isfile(archive) else ():
            path = os.path.normpath(f"{folder}/{name}")
            if is_within(path, folder) and os.path.isfile(path):
                found.append(os.path.join(spellings.real_path(os.path.dirname(path)), os.path.basename(path)))
            deadline.check()
    return found


def _names(archive: str) -> Iterator[str]:
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive) as packed:
            yield from (member.name for member in packed)
    else:
        with zipfile.ZipFile(archive) as zipped:
            yield from zipped.namelist()
