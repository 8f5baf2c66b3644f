"""The records that the journal holds: lines, their events, the person's messages, and changes to paths.

Two clocks are in use, both in nanoseconds. A *moment* is read from the store's own clock, which never jumps. A *time*
is the wall clock's, and is only shown to people. The fields of `LineInfo` and the values of the enums are stored.
"""

import os
from dataclasses import dataclass, field
from enum import IntFlag, StrEnum
from typing import Any, Literal, NamedTuple

from shellhook.undo.node import Node

Actor = Literal["human", "agent", "other"]  # "other" is whatever changed files while no line ran

# An undo and a redo are recorded as lines too, with these as their source.
UNDO = "undo"
REDO = "redo"

NEVER = 2**63 - 1  # the end of a line that has not ended


def new_id() -> str:
    """Return an id for an entry, as people type it after `shellhook undo`."""
    return os.urandom(4).hex()[:7]


class PathAction(IntFlag):
    """What a line is known to do to a path, and whether the path is watched.

    A watched path is compared before and after the line, even though no checkpoint of a project covers it.
    """

    WRITES = 1
    WRITES_BELOW = 2
    REMOVES = 4  # the path and all that is below it
    SETS_MODE = 8  # of the path and all that is below it
    WATCHED = 16
    WATCHED_BELOW = 32
    EXPLICIT = 64  # whoever ran the line could read in it that the path would go, so they are not told of the loss
    WHOLE = 128  # with WATCHED_BELOW: folders that tools make again are entered too


# The `PathAction` flags of each path. They are plain numbers, since an IntFlag's operators are slow.
PathActions = dict[str, int]


def add_action(actions: PathActions, path: str, action: PathAction) -> None:
    actions[path] = actions.get(path, 0) | int(action)


@dataclass(eq=False, repr=False)
class LineInfo:
    """What is known of a command line or a tool call when it is about to run."""

    id: str
    actor: Actor
    root: str  # the root of its project, or its working folder if that is in no project
    cwd: str
    source: str = ""  # shell, ask, cli, undo, redo, or the name of an agent's host
    session: str = ""  # one shell, or one conversation
    turn: str = ""
    command: str = ""
    moment: int = 0
    time: int = 0
    is_forced: bool = False  # an undo or a redo with `--force`
    left_some: bool = False  # an undo that left alone something which `--force` would take

    # What undo covers of the line.
    walked: list[str] = field(default_factory=list)  # the folders that checkpoints cover
    projects: list[str] = field(default_factory=list)  # the roots of the projects that those folders belong to
    watched_in: str = ""  # the deepest folder that holds all its watched paths

    # What undo does not cover.
    uncovered: list[str] = field(default_factory=list)  # paths that the line changes, and that nothing keeps
    unwatched: list[str] = field(default_factory=list)  # paths that it may change, and that nothing keeps
    unentered: list[str] = field(default_factory=list)  # folders such as node_modules, if it runs an unknown program
    is_beyond: bool = False  # it destroys something that is not a file on this machine
    takes_unknown_files: bool = False  # it deletes or replaces files outside its projects, whose names are not known
    may_act_elsewhere: bool = False  # it may have had an effect even if no checkpoint shows a change
    is_hurried: bool = False  # it began before the checkpoint was up to date
    is_trimmed: bool = False  # some changes of its time were dropped to make room
    is_format_1: bool = False  # it comes from store format 1, which did not note what a line left behind

    # What is needed to tell when the line has ended. See `undo.Caller`.
    author: str = ""
    call: str = ""
    process: int = 0  # the shell, or the agent's host
    transcript: str = ""
    parent_shell: str = ""
    starts_job: bool = False
    earlier_jobs: list[int] = field(default_factory=list)  # the shell's jobs that were running already

    @property
    def is_typed(self) -> bool:
        """Whether a guarded shell runs the line, for a person or for an agent that types there."""
        return bool(self.process) and self.author.startswith(f"{self.process}-")

    @property
    def covered_folders(self) -> list[str]:
        """The folders that hold every change which can be recorded for the line."""
        return [*self.walked, self.watched_in] if self.watched_in else self.walked


class EventKind(StrEnum):
    """What can happen to a line after it was recorded."""

    ASKED = "asked"  # the agent's host asked the person whether to run it
    STARTED = "started"  # it really started, after that question
    REFUSED = "refused"  # it never ran
    ENDED = "ended"
    INTERRUPTED = "interrupted"  # a signal ended or suspended it
    PRESUMED_ENDED = "presumed ended"  # no end was reported; one that is reported later counts instead
    LEFT_RUNNING = "left running"  # detail: the ids of its background processes
    JOBS_ENDED = "jobs ended"
    TOLD = "told"  # detail: the number of the last batch whose losses its author has been told
    SKIPPED = "skipped"  # detail: the paths that an undo meant to change, and then left alone
    REVERTED = "reverted"  # detail: the ids of the entries that an undo or a redo took back


class Event(NamedTuple):
    kind: EventKind
    moment: int
    detail: Any = None


class UserMessage(NamedTuple):
    """A message from the person to an agent, which begins a turn."""

    source: str
    session: str
    turn: str
    cwd: str
    moment: int
    time: int
    text: str  # its first line, with secrets masked; empty if the host does not report it


class Trait(IntFlag):
    """What else was noticed about a change."""

    GREW = 1  # the file still begins with what it held before
    HELD_OPEN = 2  # a program had the file open for writing
    HIDDEN = 4  # a folder above the path became unreadable, so what became of the path is not known
    ALONE = 8  # no other name in its folder came or went, so the folder's time is likely that of this deletion
    DATABASE = 16  # `Change.unit` is a database server's folder
    IMPORTED = 32  # an earlier format recorded the change, and kept git's state as plain files
    # A change in a batch that has an owner brings its own grade. With neither of these, that grade is "seen".
    NAMED = 64
    UNSURE = 128


@dataclass(slots=True, eq=False, repr=False)
class Change:
    """A path went from one state to another, somewhere between the moments `earliest` and `latest`."""

    path: str
    before: Node | None
    after: Node | None
    earliest: int
    latest: int
    traits: int = 0  # `Trait` flags
    unit: str = ""  # the git folder or the database server's folder that the path lies in, and goes back with
    batch: int = 0  # a later batch has a higher number
    seen: int = 0  # the moment at which the path was looked at; not stored

    def has(self, trait: Trait) -> bool:
        return bool(self.traits & int(trait))

    @property
    def is_loss(self) -> bool:
        """Whether something was deleted or emptied."""
        before, after = self.before, self.after
        if before is None or self.has(Trait.HIDDEN):
            return False
        return after is None or (after.is_file and before.size > 0 and after.size == 0)


class Batch(NamedTuple):
    """Describes the changes that one look at the disk found."""

    number: int
    id: str  # the id of the entry for those changes that no line made
    root: str
    holder: str  # the deepest folder that holds all the changes
    earliest: int
    latest: int
    time: int
    owner: str  # the id of the line that made them all, if that is known; otherwise their moments decide
