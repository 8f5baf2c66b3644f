"""What an agent is to be told at its next event that reaches the model.

Notes lie in the cache, since one of them says that the store cannot be written. Every tool call asks for them.
"""

from __future__ import annotations

import os

from shellhook import undo
from shellhook.core import folders


def _path(author: str) -> str:
    return f"{folders.cache()}/notes/{undo.key(folders.data() + author)}"


def leave(author: str, notes: list[str]) -> None:
    """A disk that cannot be written costs the notes, and nothing else."""
    if not notes:
        return
    try:
        os.makedirs(os.path.dirname(_path(author)), 0o700, exist_ok=True)
        with open(os.open(_path(author), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as file:
            file.write("".join(note + "\0" for note in notes).encode(errors="backslashreplace"))
    except OSError:
        pass


def take(author: str) -> list[str]:
    """Of several hooks that ask at once, one gets them."""
    path = _path(author)
    taken = f"{path}.{os.getpid()}"
    try:
        os.rename(path, taken)
        with open(taken, encoding="utf-8", errors="replace") as file:
            notes = file.read().split("\0")[:-1]
        os.unlink(taken)
    except OSError:
        return []
    return list(dict.fromkeys(notes))
