"""A request to the gate, and what it would do: its calls and their effects."""

from __future__ import annotations

import os
from collections.abc import Container, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import IntEnum
from typing import Any

from shellhook.core.rule_types import Rule
from shellhook.core.vocabulary import Actor, Dialect, GlobOption, Kind, Span, Transfer

FILE_CHANGES: frozenset[Kind] = frozenset({"create", "write", "overwrite", "delete", "move", "permissions"})
_TAKING: frozenset[Kind] = frozenset({"write", "overwrite", "delete", "move", "permissions", "discard"})
_FIND_ACTIONS = frozenset({"-delete", "-exec", "-execdir", "-ok", "-okdir", "-print", "-print0", "-printf", "-ls"})


class Risk(IntEnum):
    """How much harm a finding stands for. `policy/decide.py` turns a risk into an action."""

    NONE = 0
    LOW = 1
    MEDIUM = 2
    HIGH = 3
    CRITICAL = 4

    @property
    def label(self) -> str:
        """Return the word for this risk in rule files, the log and JSON."""
        return self.name.lower()


RISKS = tuple(risk.label for risk in Risk)


@dataclass(eq=False)
class Request:
    """A command line, or an agent's tool call given as ready-made effects."""

    command: str = ""
    _: KW_ONLY
    cwd: str  # absolute
    actor: Actor = "human"
    shell: Dialect = "bash"
    static: bool = False  # judge the text alone: no disk, no variables but HOME, no context, no lifecycle
    partial: bool = False  # still being typed, so an unfinished line is not reported and no files are counted
    env: Mapping[str, str] = field(default_factory=lambda: os.environ)  # a variable that is not here is unset
    aliases: Mapping[str, str] = field(default_factory=dict)  # name -> replacement text
    functions: Mapping[str, str] = field(default_factory=dict)  # name -> whole definition, as `declare -f` prints it
    effects: Sequence[Effect] = ()
    tool: str = ""
    content: str = ""  # the tool call's input, so that a one-time pass covers this exact call
    project: str = ""  # the folder that an agent's host was opened in
    source: str = "cli"  # cli | shell | ask | the host's name
    session: str = ""  # one shell, or one conversation
    comments: bool = True  # false at a zsh prompt without INTERACTIVE_COMMENTS, where `#` is an ordinary word
    leaves_sandbox: bool = False  # an agent's call asks to leave its host's sandbox, and the person will not be asked
    stale_folder: str = ""  # the shell's $PWD, if its folder was moved and that no longer leads to `cwd`
    home: str = field(init=False)

    def __post_init__(self) -> None:
        self.home = (self.env.get("HOME") or os.path.expanduser("~")).rstrip("/") or "/"

    @property
    def reads_disk(self) -> bool:
        """Return whether the gate may look at the disk to judge this request."""
        return not (self.static or self.partial)


@dataclass(eq=False, slots=True)
class Call:
    """One program that the line would start, with its wrappers taken off."""

    argv: list[str]  # expanded; what cannot be known stays as it was typed
    span: Span  # in the request's command
    text: str  # the simple command, as typed
    cwd: str  # after `cd` and options such as `git -C`; empty if unknown
    host: str  # the ssh host or container; empty on this machine
    wrappers: tuple[str, ...]  # ("sudo", "xargs"), outermost first
    flags: dict[str, list[str]] = field(default_factory=dict)  # each option's values, under all of its spellings
    operands: list[str] = field(default_factory=list)  # subcommands included
    known: bool = True  # every word is known: no unknown variable or substitution
    nested: bool = False  # found in a script file or a function of the shell, not in the line itself
    program: str = field(init=False)  # empty for a bare redirect
    name: str = field(init=False)  # the name of the program's entry in the rules: `find` for `gfind`

    def __post_init__(self) -> None:
        self.program = self.name = self.argv[0].rpartition("/")[2] if self.argv else ""

    @property
    def family(self) -> str:
        """Return the program's name up to the first dot: `mkfs` for `mkfs.ext4`."""
        return self.program.partition(".")[0]

    def listed_as(self, names: Container[str]) -> str:
        """Return the name under which a list holds this program, as typed or as the rules know it, or else ""."""
        return next((name for name in (self.family, self.name.partition(".")[0]) if name in names), "")


@dataclass(eq=False)
class Search:
    """A `find` from one of its starting points, whose tests alone choose the files that an effect applies to."""

    tests: list[str]  # find's expression, without the actions
    cwd: str
    is_relative: bool  # the starting point is a relative path
    argv: Sequence[str]
    is_piped: bool
    search_path: str | None  # the caller's PATH, which decides between GNU's find and Apple's

    @property
    def prefix(self) -> str:
        """Return the start of each absolute path, which find leaves out when it prints a relative one."""
        return self.cwd.rstrip("/") + "/" if self.is_relative else ""

    @property
    def has_action(self) -> bool:
        return not _FIND_ACTIONS.isdisjoint(self.argv)

    @property
    def splits_names(self) -> bool:
        """Return whether the program that reads find's output may cut a name at a blank."""
        return self.is_piped and "-print0" not in self.argv


@dataclass(eq=False)
class Mirror:
    """The source that a command such as `rsync --delete` compares a folder with, to delete what the source lacks."""

    source: str = ""  # empty if the source's content is not known
    spared: Sequence[str] = ()  # excluded names; a leading `/` means only at the top, and a final `/` only folders
    is_filtered: bool = False  # options spare some names, and we cannot say which


@dataclass(eq=False, slots=True)
class Effect:
    """One thing that would happen if the request ran."""

    kind: Kind
    target: str  # for people: a normalised absolute path where there is one
    call: Call | None = None  # None for an agent's file tool
    _: KW_ONLY
    path: str = ""  # absolute, as the kernel would get it (`..` and a final `/` kept); empty if its start is unknown
    glob: bool = False  # `path` is a shell pattern, in which `[*]` is a plain star
    globbing: Container[GlobOption] = ()  # with `glob`: the options of the shell that expands it
    resolved: bool = True  # false if part of the path is unknown; `path` then holds `*` there
    relative: bool = False  # the path was written relative to the request's folder
    host: str = ""  # the ssh host or container; empty on this machine
    recursive: bool = False  # takes in everything below the path
    bulk: bool = False  # applies to an unknown set of files at or below the path (find, xargs, a loop, rsync --delete)
    search: Search | None = None  # with `bulk`: the find that chooses those files
    sources: Sequence[Effect] = ()  # cp, mv, ln: what arrives; each lands inside the path if that is a folder
    transfer: Transfer | None = None  # how the sources arrive, or how this path leaves for another place
    asks_first: bool = False  # the program asks before it replaces a file
    makes_links: bool = False
    from_elsewhere: bool = False  # some of what arrives is on another machine
    skips_same: bool = False  # leaves a file alone that has the size and time of the one that arrives
    mirror: Mirror | None = None  # with `bulk`: it deletes what another folder lacks
    unpacks: str = ""  # with the kind `change`: the archive whose files land in the call's folder
    replaces: bool = False  # overwrite or write by rename or unlink (mv, sed -i), so the old inode keeps its content
    attended: bool = False  # an editor: the person sees the change before it is saved
    shreds: bool = False  # the command's purpose is to make the data unrecoverable
    assumed: bool = False  # happens only if a variable is empty, or if a function that is only defined here gets called
    empty: str = ""  # with `assumed`: the variables that were taken to be empty
    unset: bool = False  # with `empty`: those variables are known not to be set
    likely: bool = False  # with `empty`: nothing that the gate can see sets those variables
    roots: Sequence[str] = ()  # if the path's start is unknown: folders that it probably lies in
    is_listed: bool = False  # the path's unknown part is an existing file's name, from `ls` or `find`
    spares_files: bool = False  # a change that touches no work tree and no local branch: git fetch
    assembled: bool = False  # code that `eval` is given in pieces
    protected_branch: str = ""  # a push: the protected branch that it would change
    origin: str = ""  # the file and line that it was found in, such as "clean.py:3"; empty if in the line itself
    rule: Rule | None = None  # the rule that declared it
    words: Sequence[str] | None = None  # the arguments that `target` joins, if it is not a path

    @classmethod
    def on_file(cls, kind: Kind, path: str, cwd: str) -> Effect:
        """Make the effect of an agent's file tool, whose path is literal except for a leading `~`."""
        absolute = os.path.join(cwd, os.path.expanduser(path))
        return cls(kind, os.path.normpath(absolute), path=absolute, relative=absolute != path)

    def but(self, **changes: Any) -> Effect:
        """Return a copy with some fields changed."""
        return replace(self, **changes)

    @property
    def span(self) -> Span:
        return self.call.span if self.call else (0, 0)

    @property
    def identity(self) -> tuple[object, ...]:
        """Return a key that is equal for effects that say the same, such as those of two passes over one loop."""
        return (
            self.kind,
            self.target,
            self.span,
            self.origin,
            self.assumed,
            self.recursive,
            self.rule and self.rule["id"],
        )

    @property
    def takes(self) -> bool:
        """Return whether something would be taken away. With `mv -i` or `cp -i`, the person may answer yes."""
        return self.kind in _TAKING or self.asks_first

    @property
    def origin_file(self) -> str:
        """Return the file that the effect was found in, as seen from the request's folder."""
        return self.origin.rpartition(":")[0]

    @property
    def is_nested(self) -> bool:
        """Return whether the effect comes from a script or a shell function, and not from the line itself."""
        return self.call is not None and self.call.nested

    @property
    def follows_link(self) -> bool:
        """Return whether the effect acts on what a link at the path points to, and not on the link."""
        return self.kind not in ("delete", "move") and not self.replaces

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "target": self.target}


@dataclass(eq=False)
class Settings:
    """The settings that apply in one folder. Read one by its dotted key: `settings["ask.mode"]`."""

    values: dict[str, Any]
    origins: dict[str, str]  # key -> the file or variable that set it
    problems: list[str]  # what could not be read; the rest still applies
    untrusted: list[str]  # the project's keys that wait for `shellhook trust`
    rule_sets: list[
        tuple[str, bool, dict[str, Any]]
    ]  # each file of user's rules, whether it is trusted, and its tables
    project_file: str

    def __getitem__(self, key: str) -> Any:
        return self.values[key]


@dataclass(eq=False)
class Line:
    """A request with its calls and effects worked out. Every later stage takes this, and none changes it."""

    request: Request
    settings: Settings
    effects: Sequence[Effect] = ()  # in the order that they would happen
    calls: Sequence[Call] = ()
    assigned: Mapping[str, str] = field(default_factory=dict)  # variables that the line sets for its programs
    unguarded: str = ""  # if it enters a shell that we do not guard: where that is
    limit: str = ""  # if it is past a stated limit, so that only its start was read: which limit
    starts_job: bool = False  # with `&`
    sources: Sequence[tuple[str, str]] = ()  # each file that was read to judge it, such as a script, and its text
    walk: Any = None  # the `effects.shell.walk.Walk` that read it, which knows what flows from each command to where

    @property
    def taking(self) -> list[Effect]:
        """Return the effects that would take something away, on this machine or another."""
        return [effect for effect in self.effects if effect.takes and not effect.assumed]

    @property
    def is_read_only(self) -> bool:
        """Return whether the line is proven to change nothing. It may still show a secret."""
        return not self.limit and all(effect.kind in ("read", "reveal") for effect in self.effects)
