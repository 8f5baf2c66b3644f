"""The files that a program is handed, where no checkpoint would see what it does to them."""

from __future__ import annotations

import os
import stat

from shellhook.core import places
from shellhook.core.paths import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Call

_MOST_WORDS = 200
_MOST_BYTES = (
    20_000_000  # of one call's files: most programs only read theirs, and nobody should wait for a film's copy
)
_ADDED_ENDINGS = (".gz", ".bz2", ".xz", ".zst", ".lz4", ".orig", ".rej")  # by packers and by patch


def paths(call: Call) -> list[str]:
    """The real paths of its arguments that exist."""
    words = [word.rpartition("=")[2] if word[:1] == "-" else word for word in call.argv[1 : _MOST_WORDS + 1]]
    spelled = [os.path.join(call.cwd, word) for word in words if word and "\0" not in word]
    return [os.path.realpath(path) for path in spelled if path.startswith("/") and os.access(path, os.F_OK)]


def worth_keeping(found: list[str], home: str) -> list[str]:
    """The small files on the home's own disk, each with the names that it may get or replace. Never a credential."""
    kept, room = [], _MOST_BYTES
    try:
        home = os.path.realpath(home)
        for path in (path for path in found if is_within(path, home) and not places.is_credential(path)):
            status = os.stat(path)
            if stat.S_ISREG(status.st_mode) and status.st_dev == os.stat(home).st_dev and status.st_size <= room:
                room -= status.st_size
                stem, ending = os.path.splitext(path)
                kept += [path, stem] if ending in _ADDED_ENDINGS else [path, *(path + each for each in _ADDED_ENDINGS)]
    except OSError:
        pass
    return kept


def namesakes(sources: list[str]) -> list[str]:
    """The files beside these that differ only in their ending, on which a loop that renames them may land."""
    stems = {os.path.splitext(path)[0] for path in sources}
    folders = [folder for folder in set(map(os.path.dirname, sources)) if os.access(folder + "/", os.R_OK)]
    beside = (f"{folder}/{name}" for folder in folders for name in os.listdir(folder))
    return [path for path in beside if os.path.splitext(path)[0] in stems or path in stems]
