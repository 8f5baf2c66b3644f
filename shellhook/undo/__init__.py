"""Undo: take a checkpoint around each line, record what the line changed, and take that back on request.

A "line" is a command line or an agent's tool call. `record` writes what happened into the `store`, `timeline` decides
which line made each change, and `restore` puts the files back. This module holds only what a read-only call needs,
which is to tell whether its caller has an earlier line whose changes are still to be recorded.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from shellhook.core import folders
from shellhook.core.records import name_for

if TYPE_CHECKING:
    from shellhook.undo.journal_records import LineInfo


@dataclass(eq=False)
class Caller:
    """The shell or the agent that is about to run a line, or has just finished one."""

    author: str  # names a shell, or one agent of a conversation; each runs one line at a time
    cwd: str
    process: int = 0  # the shell that runs the line; 0 for an agent
    is_waiting: bool = False  # a person is waiting, so slow work is left for later
    progress: Callable[[str], None] | None = None  # shows a message while a checkpoint is being taken
    lists_job: Callable[[int], bool] = lambda _: True  # asks the shell whether it counts a child process as a job

    is_agent: bool = False
    host: int = 0  # the process of the agent's host
    hook: int = 0  # the process of the hook through which the host is calling
    turn: str = ""
    call: str = ""  # the host's id for the tool call
    transcript: str = ""  # the file in which the host notes when the call ends
    ran_seconds: float = 0.0  # how long the call ran, if the host says so afterwards
    parent_shell: str = ""  # the guarded shell that the host was started from
    is_background: bool = False  # the host leaves the call's command running

    @classmethod
    def of_shell(cls, session: str, cwd: str) -> Self:
        """Return the caller for a shell, whose session id begins with its process id."""
        process = session.partition("-")[0]
        return cls(session, cwd, int(process) if process.isdecimal() else 0)

    def owns(self, line: LineInfo) -> bool:
        """Return whether a line is this caller's, or that of the shell which this one has replaced by `exec`."""
        is_same_shell = line.process == self.process and self.author.startswith(f"{self.process}-")
        return line.author == self.author or (is_same_shell and line.is_typed and line.source != "ask")


def agent_author(host: str, session: str, subagent: str = "") -> str:
    """Return the `Caller.author` of an agent."""
    return f"{host} {session} {subagent}"


def store_path() -> str:
    return folders.data() + "/undo"


def key(text: str) -> str:
    """Return a short file name for a path or an author. Stored files are named by it, so it must not change."""
    return name_for(text.encode(errors="backslashreplace")[::-1] + b"\1" * 16)


def pending_mark(author: str) -> str:
    """Return the path of the empty file that exists while the journal has an unfinished line of this author."""
    return f"{store_path()}/pending/{key(author)}"


def has_pending(author: str) -> bool:
    """Return whether the author has a line whose changes may not all be recorded yet, without opening the store."""
    return bool(author) and os.access(pending_mark(author), os.F_OK)
