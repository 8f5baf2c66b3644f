"""What the walker knows as it goes: the shell's state, and what flows through pipes."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from shellhook.core.kinds import Dialect, GlobOption, Span
    from shellhook.core.model import Call, Search

REMOTE_HOME = "/home/~"
MOST_PATHS = 100  # remembered for one stream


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
    producer: Call | None = None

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
        return result


SILENT = Stream("")


class Unknown:
    """A value that cannot be known before the line runs."""

    stream: Stream | None = None  # it is this output, or one item of it
    is_file = False  # it names a file that holds `stream`, as `<(…)` does
    alternatives: Sequence[str] = ()  # values that it may well have

    def __init__(self, source: str, many: bool = False) -> None:
        self.source = source
        self.many = many  # stands for each of several names


class Scope:
    """One shell's state. A child sees its parent's variables and cannot change them."""

    parent: Scope | None = None
    cwd = ""  # empty if unknown
    inherited_cwd = True  # `cwd` leans on the request's folder
    stale_folder = ""  # what $PWD holds, until a `cd`, if that is not `cwd`
    previous = ""
    stack: tuple[str, ...] = ()
    shell: Dialect = "bash"
    host = ""
    wrappers: tuple[str, ...] = ()
    positional: list[str] | None = None  # $0 onwards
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
        # name -> (value, value if the unsettled variables in it were empty); None once it is unknown
        self.variables: dict[str, tuple[str, str] | None] = {}

    def child(self) -> Scope:
        child = Scope()
        child.__dict__ = {**self.__dict__, "variables": child.variables, "parent": self}
        return child

    def borrowed(self) -> Scope:
        """For code that runs in this very shell (a function, `eval`). Hand it to `follow` afterwards."""
        same = Scope()
        same.__dict__ = self.__dict__.copy()
        return same

    def follow(self, other: Scope) -> None:
        self.cwd, self.inherited_cwd = other.cwd, other.inherited_cwd
        self.previous, self.stack = other.previous, other.stack
        self.stale_folder, self.glob_options, self.globs = other.stale_folder, other.glob_options, other.globs

    def holder_of(self, name: str) -> Scope | None:
        scope: Scope | None = self
        while scope is not None and name not in scope.variables:
            scope = scope.parent
        return scope
