"""Holds notices for an agent until its next hook event that reaches the model.

They lie in the cache and not in the store, since one of them says that the store cannot be written.
"""

import os
from contextlib import suppress

from shellhook import undo
from shellhook.core import folders


def leave(author: str, notices: list[str]) -> None:
    """Leave notices for an agent. If the disk cannot be written they are lost, and nothing else fails."""
    if not notices:
        return
    path = _path_for(author)
    with suppress(OSError):
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as file:
            file.write("".join(notice + "\0" for notice in notices).encode(errors="backslashreplace"))


def take(author: str) -> list[str]:
    """Remove and return an agent's notices. If several hooks ask at once, only one gets them."""
    path = _path_for(author)
    taken = f"{path}.{os.getpid()}"
    try:
        os.rename(path, taken)
        with open(taken, encoding="utf-8", errors="replace") as file:
            notices = file.read().split("\0")[:-1]
        os.unlink(taken)
    except OSError:
        return []
    return list(dict.fromkeys(notices))


def _path_for(author: str) -> str:
    return f"{folders.cache()}/notes/{undo.key(folders.data() + author)}"
