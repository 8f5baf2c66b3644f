"""Lists every file that a model's path may come to mean. Gemini CLI repairs a path after the hook has seen it."""

from __future__ import annotations

import os
from urllib.parse import unquote

_DECODING_ROUNDS = 4
# Ten times the folders that it searches itself, since it skips those that git ignores.
_MOST_FOLDERS = 500


def readings(path: str, cwd: str, *, searches: bool) -> set[str]:
    """It drops a leading `@` or `file://` and decodes `%2e`. For an edit, it `searches` for a missing relative path."""
    found = {path, path.removeprefix("file://")}
    if path.startswith("@") and not os.path.exists(os.path.join(cwd, path.partition("/")[0])):
        found.add(path[1:].lstrip("/\\"))
    if "%" in path:
        for _ in range(_DECODING_ROUNDS):
            found |= set(map(unquote, found))
    if searches and not path.startswith("/") and not os.path.exists(os.path.join(cwd, path)):
        found |= _ending_with(tuple(name.replace("\\", "/") for name in found), cwd)
    return found


def _ending_with(endings: tuple[str, ...], top: str) -> set[str]:
    names = {os.path.basename(ending) for ending in endings}
    folders, matches = [top], set()
    for folder in folders:  # breadth first: the list grows as it is read
        try:
            entries = list(os.scandir(folder))
        except OSError:
            continue
        for entry in entries:
            if entry.name in names and entry.path.endswith(endings):
                matches.add(entry.path)
            elif len(folders) < _MOST_FOLDERS and entry.is_dir(follow_symlinks=False) and not _is_skipped(entry.path):
                folders.append(entry.path)
    return matches


def _is_skipped(folder: str) -> bool:
    return folder.endswith(("/node_modules", "/.git/objects"))
