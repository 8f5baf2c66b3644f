"""What the walker knows as it goes: the shell's state, and what flows through pipes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from shellhook.core.kinds import Dialect, GlobOption, Span
from shellhook.core.model import Call, Effect, Search
from shellhook.syntax.nodes import Function, Parameter, Word

Definition = tuple[Function, "Scope"]  # with the scope that it was read in

REMOTE_HOME = "/home/~"
DECLARING = ("export", "declare", "local", "readonly", "typeset")
MOST_PATHS = 100  # remembered for one stream


class Channel:
    """What carries a command's input or output: the screen, a pipe, a substitution, a heredoc or files."""

    def __init__(self, files: Sequence[Effect] = (), text: str = "") -> None:
        self.files = files
        self.text = text  # of a heredoc


SCREEN = Channel()


class Stream:
    """What a command prints, or what a file holds."""

    text: str | None = None  # if it is known; may hold marks
    sample = ""  # text that it may hold, when the whole is not known
    downloaded = False
    decoded = False  # by base64 and its kind, which is how code gets hidden
    paths: Sequence[str] = ()  # the files that it was read from
    verbatim = False  # it is those files, unchanged
    lists_names = False  # no word of it can be taken for an option
    roots: Sequence[str] = ()  # it lists files at or below these words
    searches: Mapping[str, Search] | None = None  # for each of those words, the find that chose the files
    near: Sequence[str] = ()  # if it names files, they probably lie at or below these absolute paths
    producer: Call | None = None
    channel: Channel | None = None  # that it arrives through

    def __init__(self, text: str | None = None) -> None:
        self.text = text

    @classmethod
    def joined(cls, streams: Sequence[Stream]) -> Stream:
        streams = [stream for stream in streams if stream.text != ""]
        if len(streams) == 1:
            return streams[0]
        texts = [stream.text for stream in streams if stream.text is not None]
        result = cls("".join(texts) if len(texts) == len(streams) else None)
        result.sample = "".join(stream.text or stream.sample for stream in streams) if result.text is None else ""
        result.downloaded = any(stream.downloaded for stream in streams)
        result.decoded = any(stream.decoded for stream in streams)
        result.paths = [path for stream in streams for path in stream.paths][:MOST_PATHS]
        result.near = [path for stream in streams for path in stream.near][:MOST_PATHS]
        return result

    def through(self, channel: Channel) -> Stream:
        arrived = Stream()
        arrived.__dict__ = {**self.__dict__, "channel": channel}
        return arrived

    def unsure(self) -> Stream:
        """Output that may come any number of times is no known value, though a shell that reads it gets that code."""
        if not self.text:
            return self
        unsure = Stream()
        unsure.sample = self.text
        return unsure


SILENT = Stream("")


class Unknown:
    """A value that cannot be known before the line runs."""

    stream: Stream | None = None  # it is this output, or one item of it
    is_file = False  # it names a file that holds `stream`, as `<(…)` does
    is_name = False  # it is what stands before the first `=` on a line of `stream`
    alternatives: Sequence[str] = ()  # values that it may well have
    is_choice = False  # it is sure to be one of those
    made_from = ""  # the value that it is a part or a variant of

    def __init__(self, source: str, many: bool = False) -> None:
        self.source = source
        self.many = many  # stands for each of several names


class Variable:
    """Never changed once a scope holds it."""

    is_set = True
    is_exported = False
    is_readonly = False
    is_likely_empty = False  # `if_empty` is more than a precaution: as far as we can see, nothing gives it a value

    def __init__(self, value: str | None, if_empty: str | None) -> None:
        self.value = value  # None if it is unknown
        self.if_empty = if_empty  # the value if all that the line does not settle were empty

    def but(self, **changes: str | bool | None) -> Variable:
        other = Variable(None, None)
        other.__dict__ = {**self.__dict__, **changes}
        return other


UNSET = Variable("", "").but(is_set=False)


class Folder:
    """A folder that the shell may stand in."""

    def __init__(self, path: str, is_inherited: bool, empty: str = "", is_likely: bool = False) -> None:
        self.path = path  # may hold marks; empty if nothing is known of it
        self.is_inherited = is_inherited  # it leans on the request's folder
        self.empty = empty  # the shell is here only if these variables are empty
        self.is_likely = is_likely  # and they probably are


class Somewhere(str):
    """A working folder that is not known. It is the empty string, and also lists what the folder may be."""

    folders: Sequence[Folder]

    @classmethod
    def among(cls, folders: Sequence[Folder]) -> Somewhere:
        somewhere = cls()
        somewhere.folders = folders
        return somewhere


class Trap:
    """Code that `trap` has set aside. `traps.py` walks it."""

    def __init__(self, code: str, signals: frozenset[str], scope: Scope) -> None:
        self.code = code
        self.signals = signals
        self.scope = scope  # says where the code was written
        self.inputs: list[str] = []  # the variables that it read when it was last walked
        self.states: set[tuple[object, ...]] = set()  # those that it has been walked in
        self.pending: list[Effect] = []  # what it would do if the shell were stopped half way


class Exits:
    """Collects the states in which `return`, `break` or `continue` leave a body that was entered from `base`."""

    def __init__(self, base: Scope) -> None:
        self.base = base
        self.leaving: list[Scope] = []
        self.continuing: list[Scope] = []


# What a command may change in its shell, besides variables and functions.
_STATE = (
    *("cwd", "inherited_cwd", "stale_folder", "previous", "stack", "failed_cd", "positional", "hidden", "traps"),
    *("options", "glob_options", "globs", "passes_variables", "has_left"),
)


class Scope:
    """One shell's state. A child sees its parent's variables and functions, and keeps its own changes apart."""

    parent: Scope | None = None
    level = 0  # how many parents it has
    cwd = ""  # empty if unknown, and then perhaps a `Somewhere`
    inherited_cwd = True  # `cwd` leans on the request's folder
    stale_folder = ""  # what $PWD holds, until a `cd`, if that is not `cwd`
    previous = ""
    stack: tuple[str, ...] = ()
    failed_cd: tuple[Scope, bool] | None = None  # the state if the last command, a `cd`, fails; and whether it must
    shell: Dialect = "bash"
    options: frozenset[str] = frozenset()  # such as errexit and xtrace
    host = ""
    starter: Call | None = None  # the call that runs this scope's commands on `host`
    wrappers: tuple[str, ...] = ()
    positional: list[str] | None = None  # $0 onwards
    # In a function: what each local variable hides (None for nothing), and whether it is local on every path.
    hidden: Mapping[str, tuple[Variable | None, bool]] | None = None
    traps: tuple[Trap, ...] = ()
    outer_traps: tuple[Trap, ...] = ()  # of a parent shell, which a command that fails here sets off too
    returns: Exits | None = None  # of the function or sourced file
    loops: tuple[Exits, ...] = ()
    has_left = False  # by `exit`, `return`, `break` or `continue`, so this state reaches no later command
    is_tested = False  # in a condition, where errexit does not apply
    output_to = SCREEN
    errors_to = SCREEN
    process: object = None  # the `variables` of the scope in which this process began
    drops_environment = False  # the process began with none, as after `sudo` or `env -i`
    text = ""  # what the nodes' offsets point into
    span: Span | None = None  # in the request's command, when `text` is something else
    depth = 0
    nested = False  # in a script file, or a function of the person's shell
    locate: Callable[[int], str] | None = None  # if `text` is a file's: the origin of a position in it
    origin = ""  # the file and line of the command at hand
    pieced = False  # the text was put together from a recipe, or from another language's strings
    defining = False  # in a function's body, at its definition
    emptied = False  # taking every variable that the line does not settle to be empty
    passes_variables = False  # the line gives programs a variable that may steer them
    aliases = True
    expander: Scope | None = None  # the shell that expanded the words, if a wrapper has handed them on
    is_persons_shell = True  # and so has its options
    glob_options: frozenset[GlobOption] = frozenset()  # those that the line has turned on
    globs = False  # the line has turned `noglob` off

    def __init__(self) -> None:
        self.variables: dict[str, Variable] = {}
        self.functions: dict[str, tuple[Definition | None, ...]] = {}  # all that each name may be; None is no function
        self.checked: set[str] = set()  # variables that this process tests, so that it has thought of their being empty

    def child(self) -> Scope:
        child = Scope.__new__(Scope)
        child.__dict__ = {**self.__dict__, "variables": {}, "functions": {}, "parent": self, "level": self.level + 1}
        return child

    def subshell(self) -> Scope:
        """A copy of the shell, whose end runs none of its traps, and which cannot leave its loops or functions."""
        child = self.child()
        if self.traps and (self.shell == "zsh" or "errtrace" in self.options):
            child.outer_traps += tuple(trap for trap in self.traps if not trap.signals.isdisjoint(("ERR", "ZERR")))
        child.traps, child.loops = (), ()
        child.returns = self.returns and Exits(child)
        return child

    def new_process(self) -> Scope:
        """For a program that this shell starts. It gets the folder and the exported variables."""
        child = self.subshell()
        child.process, child.drops_environment = child.variables, False
        child.returns = child.hidden = None
        child.checked, child.outer_traps = set(), ()
        child.options = child.glob_options = frozenset()
        child.stale_folder, child.previous, child.stack = "", "", ()
        child.is_persons_shell = child.aliases = child.is_tested = child.has_left = False
        return child

    def borrowed(self) -> Scope:
        """For code that runs in this very shell, such as `eval`. Hand it to `follow` afterwards."""
        same = Scope.__new__(Scope)
        same.__dict__ = self.__dict__.copy()
        return same

    def follow(self, other: Scope) -> None:
        own, theirs = self.__dict__, other.__dict__
        for name in _STATE:
            if name in theirs:
                own[name] = theirs[name]
            else:
                own.pop(name, None)

    def adopt(self, child: Scope) -> None:
        """Take over all that a child has changed."""
        self.follow(child)
        self.variables.update(child.variables)
        self.functions.update(child.functions)

    def snapshot(self, base: Scope) -> Scope:
        """This state as a child of `base`, which is one of its parents."""
        chain: list[Scope] = []
        scope: Scope | None = self
        while scope is not None and scope.variables is not base.variables:
            chain.append(scope)
            scope = scope.parent
        copy = base.child()
        for scope in reversed(chain):
            copy.adopt(scope)
        copy.follow(self)
        return copy

    def holder_of(self, name: str) -> Scope | None:
        scope: Scope | None = self
        while scope is not None and name not in scope.variables:
            scope = scope.parent
        return scope

    def note_checked(self, words: Sequence[Word]) -> None:
        self.checked.update(part.name for word in words for part in word.parts if isinstance(part, Parameter))

    def give(self, name: str, value: str) -> None:
        """Set a variable in the environment that a program starts with."""
        self.variables[name] = Variable(value, value).but(is_exported=True)
