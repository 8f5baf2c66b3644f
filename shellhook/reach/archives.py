"""Finds the files that unpacking an archive would replace."""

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


def files_replaced_by(archive: str, folder: str, deadline: Deadline) -> list[str]:
    """Return the files in the folder that the archive also has, as far as it can be read by the deadline."""
    if not os.path.isfile(archive):
        return []
    files = []
    with suppress(OverBudget, OSError, ValueError):
        for name in _member_names(archive):
            path = os.path.normpath(f"{folder}/{name}")
            if is_within(path, folder) and os.path.isfile(path):
                files.append(os.path.join(spellings.real_path(os.path.dirname(path)), os.path.basename(path)))
            deadline.check()
    return files


def _member_names(archive: str) -> Iterator[str]:
    """Yield the names in a tar or zip file, up to where it is damaged."""
    with suppress(EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError):
        if tarfile.is_tarfile(archive):
            with tarfile.open(archive) as packed:
                yield from (member.name for member in packed)
        else:
            with zipfile.ZipFile(archive) as zipped:
                yield from zipped.namelist()
