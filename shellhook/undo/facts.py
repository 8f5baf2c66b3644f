"""What the journal holds: a line began, something happened to it, a message arrived, a path changed.

A *moment* is a time in nanoseconds on the store's own clock, which never jumps. A `time` is the wall clock's, and is
only shown to people.
"""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from enum import IntFlag, StrEnum, auto
from typing import Any, Literal

from shellhook.undo.node import Node

Actor = Literal["human", "agent", "other"]  # other: whatever changed files while no line ran
UNDO, REDO = "undo", "redo"  # the sources of the lines that these two commands make
NEVER = 2**63 - 1  # the end of what has not ended


def new_id() -> str:
    return os.urandom(4).hex()[:7]


class Naming(IntFlag):
    """What a line is known to do to a path."""

    WRITES = auto()
    WRITES_BELOW = auto()
    REMOVES = auto()  # the path and all that is below it
    SETS_MODE = auto()  # of the path and all that is below it
    WATCHED = auto()  # nothing is known, but the path is compared before and after
    WATCHED_BELOW = auto()
    EXPLICIT = auto()  # whoever ran the line could read that this would go, so its loss is no news


@dataclass
class Began:
    """A command line or a tool call was about to run."""

    id: str
    actor: Actor
    root: str  # its workspace, or its folder if that is in no project
    cwd: str
    source: str = ""  # shell, ask, cli, undo, redo, or the host
    session: str = ""  # one shell, or one conversation
    turn: str = ""
    command: str = ""
    moment: int = 0
    time: int = 0
    walked: list[str] = field(default_factory=list)  # the folders that checkpoints cover for it
    projects: list[str] = field(default_factory=list)  # the roots of the workspaces that those belong to
    watched_in: str = ""  # the deepest folder that holds all other paths that are compared for it
    uncovered: list[str] = field(default_factory=list)  # paths that it changes, and that nothing keeps
    unwatched: list[str] = field(default_factory=list)  # paths that it may change, and that nothing keeps
    unentered: list[str] = field(
        default_factory=list
    )  # its project's folders such as node_modules, if it runs anything
    is_beyond: bool = False  # it destroys something that is no file on this machine
    takes_unknown_files: bool = False  # outside its projects
    may_act_elsewhere: bool = False  # if no checkpoint shows a change, that does not mean that it changed nothing
    is_hurried: bool = False  # it began before the checkpoint was up to date
    is_trimmed: bool = False  # some changes of its time were dropped to make room
    is_format_1: bool = False  # which did not note what a line left behind
    # What is needed to tell when it has ended: see `undo.Caller`.
    author: str = ""
    call: str = ""
    process: int = 0  # the shell, or the agent's host
    transcript: str = ""
    parent_shell: str = ""
    starts_job: bool = False
    earlier_jobs: list[int] = field(default_factory=list)  # the shell's jobs that were running already

    @property
    def is_typed(self) -> bool:
        """Whether a guarded shell runs it, for a person or for an agent that types there."""
        return bool(self.process) and self.author.startswith(f"{self.process}-")


class EventKind(StrEnum):
    ASKED = "asked"  # its host put it to the person
    STARTED = "started"  # after the host's question was answered
    REFUSED = "refused"  # so it never ran
    ENDED = "ended"
    INTERRUPTED = "interrupted"  # it was ended or suspended by a signal
    PRESUMED_ENDED = "presumed ended"  # no end was heard; one that is heard later counts instead
    LEFT_RUNNING = "left running"  # detail: the processes
    JOBS_ENDED = "jobs ended"
    TOLD = "told"  # detail: the last batch whose losses its author has been told
    SKIPPED = "skipped"  # detail: the paths that an undo named and then left alone
    REVERTED = "reverted"  # detail: the ids of the entries that an undo or a redo took back


@dataclass(frozen=True)
class Event:
    kind: EventKind
    moment: int
    detail: Any = None


@dataclass(frozen=True)
class UserMessage:
    """The person wrote to an agent, which began a turn."""

    source: str
    session: str
    turn: str
    cwd: str
    moment: int
    time: int
    text: str  # its first line, masked; empty if the host does not give it


class Trait(IntFlag):
    """What else was noticed about a change."""

    GREW = auto()  # the file still begins with what it held
    HELD_OPEN = auto()  # some program had it open for writing
    HIDDEN = auto()  # a folder above it was closed, so nobody saw what became of it
    ALONE = auto()  # no other name came to its folder or went, so the folder's time is likely that of this deletion
    DATABASE = auto()  # `unit` is a database server's folder
    IMPORTED = auto()  # an earlier version recorded it, and kept git's state as files
    NAMED = auto()  # for a batch with an owner: the grade that it came with
    UNSURE = auto()


@dataclass(slots=True, eq=False)
class Change:
    """A path went from one state to another between two moments."""

    path: str
    before: Node | None
    after: Node | None
    earliest: int
    latest: int
    traits: int = 0
    unit: str = ""  # the git folder or the database server's folder that the path lies in
    batch: int = 0  # the changes that were found together; a later batch has a higher number
    seen: int = 0  # when the path was looked at; not stored

    @property
    def is_loss(self) -> bool:
        """Whether something was deleted or emptied."""
        before, after = self.before, self.after
        is_emptied = bool(before and before.size and after and after.is_file and not after.size)
        return before is not None and (after is None or is_emptied) and not self.traits & Trait.HIDDEN


@dataclass(frozen=True)
class Batch:
    """The changes that one look at the disk found."""

    number: int
    id: str  # names the entry for those of them that no line made
    root: str
    holder: str  # the deepest folder that holds them all
    earliest: int
    latest: int
    time: int
    owner: str  # the line that made them all, if that is known otherwise than by their moments
