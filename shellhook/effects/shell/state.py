"""What is known at one point of a line: the shell's variables, folder and traps, and what flows through its pipes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from operator import attrgetter
from typing import NamedTuple

from shellhook.core.model import Call, Effect, Search
from shellhook.core.vocabulary import Dialect, GlobOption, Span
from shellhook.syntax.nodes import Function, Parameter, Word

REMOTE_HOME = "/home/~"  # stands for the home folder on another machine
MOST_PATHS = 100  # that are remembered for one stream


@dataclass(eq=False)
class IOChannel:
    """What carries a command's input or output: the screen, a pipe, a substitution, a heredoc or files."""

    files: Sequence[Effect] = ()
    text: str = ""  # of a heredoc


SCREEN = IOChannel()


@dataclass(eq=False)
class Stream:
    """What is known of a command's output, or of a file's content."""

    text: str | None = None  # all of it, if that is known; may hold marks
    sample: str = ""  # text that it may hold, when the whole is not known
    downloaded: bool = False
    decoded: bool = False  # by base64 or the like, which is how code gets hidden
    paths: Sequence[str] = ()  # the files that it was read from
    verbatim: bool = False  # it is the content of those files, unchanged
    is_excerpt: bool = False  # it is some of their lines, whole, though perhaps joined
    lists_names: bool = False  # no word of it can be taken for an option
    roots: Sequence[str] = ()  # it lists files at or below these words
    searches: Mapping[str, Search] | None = None  # for each of the roots, the find that chose the files
    near: Sequence[str] = ()  # if it names files, they probably lie at or below these absolute paths
    producer: Call | None = None
    channel: IOChannel | None = None  # that it arrives through

    @classmethod
    def joined(cls, streams: Sequence[Stream]) -> Stream:
        """Return the streams one after another."""
        streams = [stream for stream in streams if stream.text != ""]
        if len(streams) == 1:
            return streams[0]
        is_known = all(stream.text is not None for stream in streams)
        text = "".join(stream.text or stream.sample for stream in streams)
        return cls(
            text=text if is_known else None,
            sample="" if is_known else text,
            downloaded=any(stream.downloaded for stream in streams),
            decoded=any(stream.decoded for stream in streams),
            paths=[path for stream in streams for path in stream.paths][:MOST_PATHS],
            near=[path for stream in streams for path in stream.near][:MOST_PATHS],
        )

    def through(self, channel: IOChannel) -> Stream:
        return replace(self, channel=channel)

    def unsure(self) -> Stream:
        """Return this output as it is if it may come any number of times.

        It is then no known value, though a shell that reads it still gets that code.
        """
        return Stream(sample=self.text) if self.text else self


SILENT = Stream("")


@dataclass(eq=False)
class Unknown:
    """A value that cannot be known before the line runs. `Walk.mark` gives the character that stands for it."""

    source: str  # as it was typed
    many: bool = False  # it stands for each of several names
    stream: Stream | None = None  # it is this output, or one item of it
    is_file: bool = False  # it names a file that holds `stream`, as `<(…)` does
    is_name: bool = False  # it is what stands before the first `=` on a line of `stream`
    alternatives: Sequence[str] = ()  # values that it may well have
    is_choice: bool = False  # it is sure to be one of the alternatives
    made_from: str = ""  # the value that it is a part or a variant of
    is_unset: bool = False  # it is a variable's, and nothing that we can see sets that variable


class Variable(NamedTuple):
    """A shell variable. Its values may hold marks."""

    value: str | None  # None if it is unknown
    if_empty: str | None  # its value if every variable that the line does not set were empty
    is_set: bool = True
    is_exported: bool = False
    is_readonly: bool = False
    is_likely_empty: bool = False  # `if_empty` is more than a precaution: nothing that we can see gives it a value


UNSET = Variable("", "", is_set=False)
UNKNOWN_VALUE = Variable(None, None)


class Shadowed(NamedTuple):
    """What a function's local variable hides."""

    outer: Variable | None
    is_certain: bool  # the variable is local on every path through the function


class Definition(NamedTuple):
    """A function, with the scope that it was read in."""

    node: Function
    scope: Scope


class PossibleFolder(NamedTuple):
    """One folder that the shell may stand in."""

    path: str  # may hold marks; empty if nothing is known of it
    is_inherited: bool  # the path depends on the request's folder
    empty: str = ""  # the shell is here only if these variables are empty
    is_likely: bool = False  # and they probably are


ANY_FOLDER = PossibleFolder("", True)


class UncertainFolder(str):
    """A working folder that is one of several.

    It equals the empty string, which means "unknown" to code that needs one folder. Code that can handle several reads
    `folders`.
    """

    folders: Sequence[PossibleFolder]

    @classmethod
    def among(cls, folders: Sequence[PossibleFolder]) -> UncertainFolder:
        cwd = cls()
        cwd.folders = folders
        return cwd


class FailedCd(NamedTuple):
    """Says that the last command, a `cd`, may have failed."""

    before: Scope  # the state that the shell is then still in
    is_certain: bool


@dataclass(eq=False)
class Trap:
    """Code that `trap` has set aside. The module `traps` walks it."""

    code: str
    signals: frozenset[str]
    scope: Scope  # says where the code was written
    inputs: list[str] = field(default_factory=list)  # the variables that it read when it was last walked
    states: set[tuple[object, ...]] = field(default_factory=set)  # the states that it has been walked in
    pending: list[Effect] = field(default_factory=list)  # what it would do if the shell were stopped half way


@dataclass(eq=False)
class Exits:
    """Collects the states in which `return`, `break` or `continue` leave a body that was entered from `base`."""

    base: Scope
    leaving: list[Scope] = field(default_factory=list)
    continuing: list[Scope] = field(default_factory=list)


@dataclass(eq=False, repr=False, slots=True)
class Scope:
    """One shell's state. A child sees its parent's variables and functions, and keeps its own changes apart."""

    parent: Scope | None = None
    level: int = 0  # how many parents it has
    variables: dict[str, Variable] = field(default_factory=dict)
    functions: dict[str, tuple[Definition | None, ...]] = field(default_factory=dict)  # None: it may be no function

    # The rest of what a command can change in its shell. `follow` copies these.
    cwd: str = ""  # empty if unknown, and then perhaps an `UncertainFolder`
    inherited_cwd: bool = True  # `cwd` depends on the request's folder
    stale_folder: str = ""  # what $PWD holds until the next `cd`, if that is not `cwd`
    previous: str = ""  # where `cd -` leads
    stack: tuple[str, ...] = ()  # of `pushd`
    failed_cd: FailedCd | None = None
    positional: list[str] | None = None  # $0 onwards; None if unknown
    shadowed: Mapping[str, Shadowed] | None = None  # by each local variable; None outside a function
    traps: tuple[Trap, ...] = ()
    options: frozenset[str] = frozenset()  # such as errexit and xtrace
    glob_options: frozenset[GlobOption] = frozenset()  # those that the line has turned on
    globs: bool = False  # the line has turned `noglob` off
    passes_variables: bool = False  # the line gives programs a variable that may steer them
    has_left: bool = False  # by `exit`, `return`, `break` or `continue`, so this state reaches no later command

    # The process.
    shell: Dialect = "bash"
    host: str = ""  # empty on this machine
    starter: Call | None = None  # the call that runs this scope's commands on `host`
    wrappers: tuple[str, ...] = ()
    process: object = None  # the `variables` of the scope in which this process began
    drops_environment: bool = False  # the process began with none, as after `sudo` or `env -i`
    checked: set[str] = field(default_factory=set)  # variables that it tests, so it has thought of their being empty
    is_persons_shell: bool = True  # and so has the options that the person has set
    aliases: bool = True  # it expands aliases
    expander: Scope | None = None  # the shell that expanded the words, if a wrapper has handed them on
    output_to: IOChannel = SCREEN
    errors_to: IOChannel = SCREEN

    # The constructs around the command at hand.
    outer_traps: tuple[Trap, ...] = ()  # of a parent shell, which a command that fails here sets off too
    returns: Exits | None = None  # of the function or sourced file
    loops: tuple[Exits, ...] = ()
    is_tested: bool = False  # in a condition, where errexit does not apply
    defining: bool = False  # in a function's body, which is walked once where it is defined
    emptied: bool = False  # in the second walk that takes every variable which the line does not set to be empty

    # Where the code comes from.
    text: str = ""  # what the nodes' offsets point into
    span: Span | None = None  # in the request's command, when `text` is something else
    depth: int = 0  # how many commands run this one
    nested: bool = False  # in a script file, or a function of the person's shell
    locate: Callable[[int], str] | None = None  # if `text` is a file's: gives the origin of a position in it
    origin: str = ""  # the file and line of the command at hand
    pieced: bool = False  # the text was put together from a recipe, or from another language's strings

    def borrowed(self) -> Scope:
        """Return a scope for code that runs in this very shell, as that of `eval` does. `follow` it afterwards."""
        return Scope(*_field_values(self))  # `dataclasses.replace` takes several times as long, and this is a hot path

    def child(self) -> Scope:
        child = self.borrowed()
        child.parent = self
        child.level += 1
        child.variables = {}
        child.functions = {}
        return child

    def subshell(self) -> Scope:
        """Return a copy of the shell whose end runs none of its traps, and which cannot leave its loops or function."""
        child = self.child()
        if self.traps and (self.shell == "zsh" or "errtrace" in self.options):
            child.outer_traps += tuple(trap for trap in self.traps if not trap.signals.isdisjoint(("ERR", "ZERR")))
        child.traps = ()
        child.loops = ()
        child.returns = Exits(child) if self.returns else None
        return child

    def new_process(self) -> Scope:
        """Return the scope of a program that this shell starts. It gets the folder and the exported variables."""
        child = self.subshell()
        child.process = child.variables
        child.checked = set()
        child.returns = child.shadowed = None
        child.outer_traps = child.stack = ()
        child.options = child.glob_options = frozenset()
        child.stale_folder = child.previous = ""
        child.is_persons_shell = child.aliases = child.is_tested = child.has_left = child.drops_environment = False
        return child

    @property
    def starts_process(self) -> bool:
        """Whether this is the outermost scope of a program that the line starts."""
        return self.variables is self.process

    def follow(self, other: Scope) -> None:
        """Take over what commands have changed in the other scope, but for its variables and functions."""
        self.return_to_folder_of(other)
        self.failed_cd = other.failed_cd
        self.positional = other.positional
        self.shadowed = other.shadowed
        self.traps = other.traps
        self.options = other.options
        self.glob_options = other.glob_options
        self.globs = other.globs
        self.passes_variables = other.passes_variables
        self.has_left = other.has_left

    def return_to_folder_of(self, other: Scope) -> None:
        self.cwd = other.cwd
        self.inherited_cwd = other.inherited_cwd
        self.stale_folder = other.stale_folder
        self.previous = other.previous
        self.stack = other.stack

    def adopt(self, child: Scope) -> None:
        """Take over all that a child has changed."""
        self.follow(child)
        self.variables.update(child.variables)
        self.functions.update(child.functions)

    def snapshot(self, base: Scope) -> Scope:
        """Return a copy of this state as a child of `base`, which is one of its parents."""
        chain: list[Scope] = []
        scope: Scope | None = self
        while scope is not None and scope.variables is not base.variables:
            chain.append(scope)
            scope = scope.parent
        copy = base.child()
        for scope in reversed(chain):
            copy.variables.update(scope.variables)
            copy.functions.update(scope.functions)
        copy.follow(self)
        return copy

    def holder_of(self, name: str) -> Scope | None:
        """Return the nearest scope, from this one up, that has the variable."""
        scope: Scope | None = self
        while scope is not None and name not in scope.variables:
            scope = scope.parent
        return scope

    def note_checked(self, words: Sequence[Word]) -> None:
        """Note that the variables in these words are tested."""
        self.checked.update(part.name for word in words for part in word.parts if isinstance(part, Parameter))

    def give(self, name: str, value: str) -> None:
        """Set a variable in the environment that a program starts with."""
        self.variables[name] = Variable(value, value, is_exported=True)


_field_values = attrgetter(*(each.name for each in fields(Scope)))
