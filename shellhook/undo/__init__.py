"""Checkpoints, the journal of what each line changed, and taking that back.

`record` writes facts into the `store`, `timeline` turns them into entries, and `restore` undoes those. Every read-only
call passes through this module, so it only tells whether the caller has a line that is not finished with.
"""

from __future__ import annotations

import os
from collections.abc import Callable

from shellhook.core import folders
from shellhook.core.records import name_for


class Caller:
    """Who is about to run something, or has finished."""

    is_agent = False
    host = 0  # the process of an agent's host
    hook = 0  # and that of the hook through which it is calling
    turn = ""
    call = ""  # the host's id for the tool call
    transcript = ""  # where the host notes when that call ends
    ran_seconds = 0.0  # after a call, if the host says how long it ran
    parent_shell = ""  # the guarded shell that the agent's host was started from
    is_background = False  # the host leaves the call's command running
    is_waiting = False  # a person is waiting, so what takes long is left for later
    progress: Callable[[str], None] | None = None

    def __init__(self, author: str, cwd: str, process: int = 0) -> None:
        self.author = author  # a shell, or one agent of a conversation, who runs one line at a time
        self.cwd = cwd
        self.process = process  # the shell that runs the line; 0 for an agent

    @classmethod
    def of_shell(cls, session: str, cwd: str) -> Caller:
        """A shell's session begins with the number of its process."""
        process = session.partition("-")[0]
        return cls(session, cwd, int(process) if process.isdecimal() else 0)


def agent_author(host: str, session: str, subagent: str = "") -> str:
    return f"{host} {session} {subagent}"


def store_path() -> str:
    return folders.data() + "/undo"


def key(text: str) -> str:
    """Return a short file name for a path or an author."""
    return name_for(text.encode(errors="backslashreplace")[::-1] + b"\1" * 16)


def pending_mark(author: str) -> str:
    """Return the path of the empty file that exists while the journal has an unfinished line of this author."""
    return f"{store_path()}/pending/{key(author)}"


def has_pending(author: str) -> bool:
    return bool(author) and os.access(pending_mark(author), os.F_OK)
