"""A request, and what it would do."""

from __future__ import annotations

import os
from collections.abc import Container, Mapping, Sequence
from typing import Any

from shellhook.core.kinds import Actor, Dialect, GlobOption, Kind, Rule, Span, Transfer

NONE, LOW, MEDIUM, HIGH, CRITICAL = range(5)
RISKS = ("none", "low", "medium", "high", "critical")
FILE_CHANGES: frozenset[Kind] = frozenset({"create", "write", "overwrite", "delete", "move", "permissions"})
_TAKING: frozenset[Kind] = frozenset({"write", "overwrite", "delete", "move", "permissions", "discard"})
_FIND_ACTIONS = frozenset({"-delete", "-exec", "-execdir", "-ok", "-okdir", "-print", "-print0", "-printf", "-ls"})
ELEVATING = frozenset({"sudo", "sudoedit", "doas", "su", "pkexec", "run0"})  # programs that act as another user


class Request:
    """A command line, or an agent's tool call given as ready-made effects."""

    comments = True  # false at a zsh prompt without INTERACTIVE_COMMENTS, where `#` is an ordinary word
    leaves_sandbox = False  # an agent's call does, and its host will not ask the person
    stale_folder = ""  # the shell's $PWD, if its folder was moved and that no longer leads to `cwd`

    def __init__(
        self,
        command: str = "",
        *,
        cwd: str,
        actor: Actor = "human",
        shell: Dialect = "bash",
        static: bool = False,
        partial: bool = False,
        env: Mapping[str, str] | None = None,
        aliases: Mapping[str, str] | None = None,
        functions: Mapping[str, str] | None = None,
        effects: Sequence[Effect] = (),
        tool: str = "",
        content: str = "",
        project: str = "",
        source: str = "cli",
        session: str = "",
    ) -> None:
        self.command = command
        self.cwd = cwd  # absolute
        self.actor = actor
        self.shell = shell
        self.static = static  # judge the text alone: no disk, no variables but HOME, no context, no lifecycle
        self.partial = partial  # still being typed: an unfinished line is no finding, and nothing is counted
        self.env = os.environ if env is None else env  # the variables that are set; any other is unset
        self.aliases = aliases or {}  # name -> replacement text
        self.functions = functions or {}  # name -> whole definition, as `declare -f` prints it
        self.effects = effects
        self.tool = tool
        self.content = content  # the tool call's input, so that a one-time pass covers this exact call
        self.project = project  # the folder that an agent's host was opened in
        self.source = source  # cli | shell | ask | the host's name
        self.session = session  # one shell, or one conversation
        self.home = (self.env.get("HOME") or os.path.expanduser("~")).rstrip("/") or "/"

    @property
    def reads_disk(self) -> bool:
        return not (self.static or self.partial)


class Call:
    """One program that the line would start, with its wrappers taken off."""

    def __init__(self, argv: list[str], span: Span, text: str, cwd: str, host: str, wrappers: tuple[str, ...]) -> None:
        self.argv = argv  # expanded; what cannot be known stays as it was typed
        self.program = argv[0].rpartition("/")[2] if argv else ""  # empty for a bare redirect
        self.span = span  # in the request's command
        self.text = text  # the simple command, as typed
        self.cwd = cwd  # after `cd` and options such as `git -C`; empty if unknown
        self.host = host  # the ssh host or container; empty on this machine
        self.wrappers = wrappers  # ("sudo", "xargs"), outermost first
        self.flags: dict[str, list[str]] = {}  # under each spelling that the rules list -> its values
        self.operands: list[str] = []  # subcommands included
        self.known = True  # every word is known: no unknown variable or substitution
        self.name = self.program  # that of its entry in the rules: `find` for `gfind`
        self.nested = False  # found in a script file or a function of the shell, not in the line itself

    @property
    def family(self) -> str:
        """`mkfs` for `mkfs.ext4`."""
        return self.program.partition(".")[0]

    def listed_as(self, names: Container[str]) -> str:
        """The name under which a list has this program: as typed, or as the rules know it. Empty if it has not."""
        return next((name for name in (self.family, self.name.partition(".")[0]) if name in names), "")


class Search:
    """One `find` from one of its starting points, when its tests alone choose the files."""

    def __init__(
        self,
        tests: list[str],
        cwd: str,
        is_relative: bool,
        words: Sequence[str],
        is_piped: bool,
        search_path: str | None,
    ) -> None:
        self.program = words[0]
        self.search_path = search_path  # the caller's PATH, which decides whose find it is
        self.tests = tests  # its expression, less the actions
        self.cwd = cwd
        self.prefix = cwd.rstrip("/") + "/" if is_relative else ""  # of each absolute path, find does not print this
        self.has_action = not _FIND_ACTIONS.isdisjoint(words)
        self.is_depth_first = not {"-delete", "-depth", "-d"}.isdisjoint(words)
        self.stays_on_device = "-x" in words
        self.splits_names = is_piped and "-print0" not in words  # whoever reads the list may cut a name at a blank


class Mirror:
    """What `rsync --delete` and its kind compare a folder with."""

    def __init__(self, source: str = "", spared: Sequence[str] = (), is_filtered: bool = False) -> None:
        self.is_filtered = is_filtered  # options spare some names, and we cannot say which
        self.source = source  # empty if what it will hold is not known
        self.spared = spared  # patterns of one name: `/` at the start means at the top, and at the end a folder


class Effect:
    """One thing that would happen. Unusual attributes default on the class, which keeps the usual effect cheap."""

    path = ""  # absolute, as the kernel would get it (`..` and a final `/` kept); empty if its start is unknown
    glob = False  # `path` is a shell pattern, in which `[*]` is a plain star
    globbing: Container[GlobOption] = ()  # with `glob`: the options of the shell that expands it
    resolved = True  # false if part of the path is unknown; `path` then holds `*` there
    relative = False  # the path leans on the request's folder
    host = ""  # not on this machine
    recursive = False  # takes in everything below the path
    bulk = False  # applies to an unknown set of files at or below the path (find, xargs, a loop, rsync --delete)
    search: Search | None = None  # with `bulk`: the find that chooses those files
    sources: Sequence[Effect] = ()  # cp, mv, ln: what arrives; each lands inside the path if that is a folder
    transfer: Transfer | None = None  # how those arrive, or how this leaves for another place
    asks_first = False  # before it replaces a file
    makes_links = False
    from_elsewhere = False  # some of what arrives is on another machine
    skips_same = False  # leaves a file alone that has the size and time of the one that arrives
    mirror: Mirror | None = None  # with `bulk`: it deletes what another folder lacks
    unpacks = ""  # a change: the archive whose files land in the call's folder
    replaces = False  # overwrite or write by rename or unlink (mv, sed -i), so the old inode keeps its content
    attended = False  # an editor: the person sees the change before it is saved
    shreds = False  # the point is that the data is gone
    assumed = False  # happens only if a variable is empty, or if a function that is only defined here gets called
    empty = ""  # with `assumed`: the variables that were taken to be empty
    unset = False  # with `empty`: they are known not to be set
    likely = False  # with `empty`: nothing that we can see sets them
    roots: Sequence[str] = ()  # if its start is unknown: paths at or below which it probably lies
    is_listed = False  # its unknown part is the name of a file that exists, as `ls` or `find` gave it
    spares_files = False  # a change that touches no work tree and no local branch: git fetch
    assembled = False  # code that `eval` is given in pieces
    protected_branch = ""  # a push: the protected branch that it would change
    origin = ""  # the file and line that it was found in, such as "clean.py:3"; empty if in the line itself
    rule: Rule | None = None  # the rule that declared it
    words: Sequence[str] | None = None  # the arguments that `target` joins, if it is not a path

    def __init__(self, kind: Kind, target: str, call: Call | None = None) -> None:
        self.kind = kind
        self.target = target  # for people: a normalised absolute path where there is one
        self.call = call  # None for an agent's file tool

    @classmethod
    def on_file(cls, kind: Kind, path: str, cwd: str) -> Effect:
        """The effect of a file tool, whose path is literal but for a leading `~`."""
        absolute = os.path.join(cwd, os.path.expanduser(path))
        effect = cls(kind, os.path.normpath(absolute))
        effect.path = absolute
        effect.relative = absolute != path
        return effect

    def but(self, **changes: object) -> Effect:
        other = Effect(self.kind, self.target)
        other.__dict__ = {**self.__dict__, **changes}
        return other

    @property
    def span(self) -> Span:
        return self.call.span if self.call else (0, 0)

    @property
    def identity(self) -> tuple[object, ...]:
        """The same for two effects that say the same, as those of two passes over one loop may."""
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
        """Whether something would be taken away. `mv -i` and `cp -i` count as creating, but the answer may be yes."""
        return self.kind in _TAKING or self.asks_first

    @property
    def is_nested(self) -> bool:
        return self.call is not None and self.call.nested

    @property
    def follows_link(self) -> bool:
        """Whether it acts on what a link at the path points to, and not on the link."""
        return self.kind not in ("delete", "move") and not self.replaces

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "target": self.target}


class Settings:
    """Read with a dotted key: `settings["ask.mode"]`."""

    def __init__(self, merged: dict[str, Any], project_file: str) -> None:
        self.values: dict[str, Any] = merged["values"]
        self.origins: dict[str, str] = merged["origins"]  # key -> the file or variable that set it
        self.problems: list[str] = merged["problems"]  # what could not be read; the rest still applies
        self.untrusted: list[str] = merged["untrusted"]  # the project's keys that wait for `shellhook trust`
        self.rule_sets: list[tuple[str, bool, dict[str, Any]]] = merged["rule_sets"]  # (file, trusted, tables)
        self.project_file = project_file

    def __getitem__(self, key: str) -> Any:
        return self.values[key]

    @property
    def is_ordinary(self) -> bool:
        """Whether they have nothing to say about a line that changes nothing."""
        return not (self.problems or self.untrusted or self.rule_sets or self.values["profile"] == "server")


class Line:
    """A request as the effects stage has read it. Every later stage takes this, and none changes it."""

    sources: Sequence[tuple[str, str]] = ()  # each file that was read to judge it, such as a script, and its text
    walk: Any = None  # the `effects.walk.Walk` that read it, which knows what flows from each command to where

    def __init__(
        self,
        request: Request,
        settings: Settings,
        effects: Sequence[Effect] = (),
        calls: Sequence[Call] = (),
        assigned: Mapping[str, str] | None = None,
        unguarded: str = "",
        limit: str = "",
        starts_job: bool = False,
    ) -> None:
        self.request = request
        self.settings = settings
        self.effects = effects  # in the order that they would happen
        self.calls = calls
        self.assigned = assigned or {}  # variables that the line sets for its programs
        self.unguarded = unguarded  # it enters a shell that we do not guard: where that is
        self.limit = limit  # it is past a stated limit, and only what came before was read: which
        self.starts_job = starts_job  # with `&`

    @property
    def taking(self) -> list[Effect]:
        """The effects that would take something away, wherever that is."""
        return [effect for effect in self.effects if effect.takes and not effect.assumed]

    @property
    def is_read_only(self) -> bool:
        """Whether it is proven to change nothing. It may still show a secret."""
        return not self.limit and all(effect.kind in ("read", "reveal") for effect in self.effects)
