"""Checkpoints of a workspace, the entries that say what each line changed, and taking those back.

`recording` opens and ends entries, `history` reads them, and `plan` and `restoring` undo them. This module is on the
path of every read-only call, so it only tells whether an entry is waiting to be ended.
"""

from __future__ import annotations

import os

from shellhook.core import files, folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from shellhook.undo.recording import Recorder

AT_ITS_EVENT, AT_THE_NEXT_CALL = "event", "next"


class Caller:
    """Who is about to run something, or has finished."""

    turn = ""
    call = ""  # the host's id for the tool call
    transcript = ""  # where the host notes when that call ends
    longest_seconds = 0.0  # after which the host gives up on it
    ran_seconds = 0.0  # after a call, if the host says how long it ran
    around = ""  # the guarded shell that its host was started from
    is_background = False  # the host leaves the call's command running
    is_waiting = False  # a person is, so what takes long is left for later
    progress: Callable[[str], None] | None = None

    def __init__(self, author: str, cwd: str, until: str = AT_THE_NEXT_CALL) -> None:
        self.author = author  # a shell, or one agent of a conversation, who runs one line at a time
        self.cwd = cwd
        self.until = until  # how a line's end is heard of: one of the two above, or the process that will tell
        self.looked_at = 0  # when this call last began to look through a workspace
        self.has_begun = False  # an entry was opened for it
        self.entry = ""  # that one's id
        self.is_whole = False  # and no checkpoint was hurried for it
        self.must_see: dict[str, list[str]] = {}  # more folders whose workspaces to walk -> paths there that come first
        self.unfinished: list[Recorder] = []  # these have more to look at or to copy


def store_path() -> str:
    return folders.data() + "/undo"


def key(text: str) -> str:
    """A workspace's or a conversation's part in a file name."""
    return files.short_name(text.encode(errors="backslashreplace")[::-1] + b"\1" * 16, 89)


def open_names() -> list[str]:
    """The files of the entries that have not ended, each named `ID.WORKSPACE.AUTHOR.UNTIL`."""
    try:
        return [name for name in os.listdir(store_path() + "/open") if name.count(".") == 3]
    except OSError:
        return []


def open_names_of(author: str) -> set[str]:
    return {name for name in open_names() if name.split(".")[2] == key(author)} if author else set()


def may_end_one(caller: Caller) -> bool:
    """Whether this call could be the end of an open entry."""
    names = open_names()
    if not names:
        return False
    from shellhook.core.paths import with_parents

    around, own = {key(folder) for folder in with_parents(os.path.realpath(caller.cwd))}, key(caller.author)
    for _, workspace, its_author, until in (name.split(".") for name in names):
        if its_author == own or (until.isdecimal() and until == caller.until):
            return True
        if workspace in around and not (until.isdecimal() and _is_running(int(until))):
            return True
    return False


def _is_running(process: int) -> bool:
    from shellhook.core import processes

    return processes.is_running(process)
