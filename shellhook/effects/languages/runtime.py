"""Holds the state of a script while it is followed, and the operations that all the languages share.

A value is a string, a list, a dict or a `Name`. Numbers are strings too, and a string may hold marks for unknown parts.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.calls.sources import Source
from shellhook.effects.languages.script_tokens import ScriptToken
from shellhook.effects.shell.state import Stream, Unknown
from shellhook.effects.shell.values import Values
from shellhook.syntax.nodes import Parameter, Word

_ENVIRONMENTS = frozenset(("os.environ", "process.env", "Bun.env", "ENV", "$ENV", "$_ENV", "$_SERVER"))
_STANDARD_INPUT = frozenset(("sys.stdin", "process.stdin", "STDIN", "$stdin", "ARGF"))
_PROPERTIES = frozenset(("Path.parent", "Path.parents", "Path.path", "str.path", "str.name"))
_ARGUMENTS = frozenset(("Deno.args", "@ARGV", "$ARGV", "ARGV"))
_ARGUMENTS_AFTER_PROGRAM = frozenset(("sys.argv", "process.argv", "$argv"))
_OWN_FILE = frozenset(("__file__", "__filename", "__FILE__", "$0", "import.meta.url", "import.meta.filename"))
_OWN_FOLDER = frozenset(
    ("__dirname", "__dir__", "__DIR__", "import.meta.dirname", "import.meta.dir", "$FindBin.Bin", "$Bin", "$RealBin")
)
_LONGEST_DOTTED = 120
_MOST_SUFFIX_NAMES = 3
_FALSE = ("false", "False", "FALSE", "nil", "null", "None", "undefined", "0")


class PathText(str):
    """A path object, whose `replace` and `open` are not those of text."""

    __slots__ = ()


@dataclass(eq=False)
class Name:
    """A value that is no text, list or dict: a module, a function or an unknown result."""

    dotted: str  # the names that led to it, such as `os.path.join`
    receiver: Value | None = None  # what a method is called on
    stream: Stream | None = None  # where its content came from, if that was the network, a decoder or a file


Value = str | Name | list["Value"] | dict[str, "Value"]
UNKNOWN = Name("…")


class FunctionCall(NamedTuple):
    """One call of a library function."""

    function: Name
    arguments: list[Value]  # a method's receiver, and then the positional arguments
    options: dict[str, Value]  # keyword arguments, and the entries of any dict among the arguments

    def argument(self, position: int, *keywords: str) -> Value | None:
        """Return the argument at this position, or else the one given under any of the keywords."""
        if position < len(self.arguments):
            return self.arguments[position]
        return next((self.options[keyword] for keyword in keywords if keyword in self.options), None)

    def is_set(self, option: str) -> bool:
        value = self.options.get(option, "0")
        return (value.dotted if isinstance(value, Name) else value) not in _FALSE


def as_list(value: Value | None) -> list[Value]:
    """Return a list's items. Any other value counts as a list of one."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def first_stream(values: list[Value]) -> Stream | None:
    """Return where the content of the values came from, going by the first for which that is known."""
    return next((value.stream for value in values if isinstance(value, Name) and value.stream), None)


Handler = Callable[["Runtime", FunctionCall], Value | None]


class Runtime:
    """The variables and other state of one script."""

    def __init__(
        self, run: Invocation, language: str, arguments: Sequence[str], handlers: Mapping[str, Handler]
    ) -> None:
        self.run = run
        self.language = language
        self.handlers = handlers
        self.arguments = list(arguments)
        self.source: Source | None = None  # the script's file, unless it is inline
        self.depth = 0  # 1 in the script itself, and more in code that it evaluates
        self.variables: dict[str, Value] = {}
        self.last_listed: Value | None = None  # the latest list of files, or the latest list that a loop ran over
        self.loop_variables = {"$_", "_1", "it", "$File.Find.name"}  # these stand for an item of that list
        self.own_functions: dict[
            str, tuple[list[str], Sequence[ScriptToken]]
        ] = {}  # function -> its parameters and its tokens
        self.read_files: set[str] = set()
        self.declared_arguments: list[FunctionCall] = []  # the script's calls of `add_argument`
        self.uses_memory_database = False
        self._marks: dict[str, str] = {}

    def execute(self, code: str) -> None:
        """Follow more code in this language, as `eval` would run it."""
        raise NotImplementedError

    def set_origin(self, *, line: int = 0, position: int = 0) -> None:
        """Attribute the effects from now on to this place in the script's file."""
        if self.source and self.depth == 1:
            self.run.origin = self.source.line(line) if line else self.source.at(position)

    def spend(self, work: int) -> None:
        """Count work against the line's limit. Raises LimitError once that is passed."""
        self.run.walker.work_left -= work
        self.run.walker.charged("")

    def variable(self, name: str) -> Value:
        return self.variables[name] if name in self.variables else self._resolve_builtin(Name(name))

    def environment(self, name: str, default: str = "") -> str:
        """Return the value of an environment variable, as the shell would expand it."""
        fallback = Word([], default, 0, 0) if "/" in default else None  # only a path matters to us
        parameter = Parameter(name, True, "$" + name, ":-" if fallback else "", fallback)
        return Values(self.run.walker, self.run.scope).parameter(parameter)

    def with_home(self, word: str) -> str:
        """Expand a leading `~` or `$HOME`."""
        start, slash, rest = word.partition("/")
        return self.environment("HOME") + slash + rest if start in ("~", "$HOME", "${HOME}") else word

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, dict):
            return owner.get(name, UNKNOWN)
        if not isinstance(owner, Name):
            kind = "Path" if isinstance(owner, PathText) else type(owner).__name__
            method = Name(f"{kind}.{name}", owner)
            return self.call(method, []) if method.dotted in _PROPERTIES else method
        if owner.dotted in _ENVIRONMENTS and name.isupper():
            return self.environment(name)
        if name in ("promises", "default"):  # other ways to reach a module's own functions
            return owner
        return self._resolve_builtin(Name(f"{owner.dotted[-_LONGEST_DOTTED:]}.{name}", None, owner.stream))

    def _resolve_builtin(self, name: Name) -> Value:
        """Return the value of a name that the language predefines, such as `sys.argv`, or else the name itself."""
        if name.dotted in _ARGUMENTS or name.dotted in _ARGUMENTS_AFTER_PROGRAM:
            before = [self.language] if name.dotted in _ARGUMENTS_AFTER_PROGRAM else []
            if self.source and name.dotted == "process.argv":
                before.append(self.source.path)
            return [*before, *self.arguments]
        if self.source and name.dotted in _OWN_FILE:
            return self.source.path
        if self.source and name.dotted in _OWN_FOLDER:
            return self.source.path.rpartition("/")[0]
        if name.dotted in ("sys.executable", "process.execPath"):
            return self.run.call.program
        if name.dotted in _STANDARD_INPUT:
            name.stream = self.run.stdin
        return name

    def element(self, owner: Value, key: Value) -> Value:
        """Return `owner[key]`."""
        if isinstance(owner, list):
            position = int(key) if isinstance(key, str) and key.isdecimal() and len(key) < 9 else len(owner)
            return owner[position] if position < len(owner) else UNKNOWN
        if isinstance(key, str) and not isinstance(owner, str):
            return self.attribute(owner, key)
        return Name("…", None, first_stream([owner]))

    def knows(self, function: Value) -> bool:
        """Return whether the value is a library function that has a handler."""
        return self._handler(function) is not None

    def _handler(self, function: Value) -> Handler | None:
        if not isinstance(function, Name):
            return None
        names = function.dotted.split(".")
        suffixes = ("*." + ".".join(names[-count:]) for count in range(_MOST_SUFFIX_NAMES, 0, -1))
        return next((self.handlers[key] for key in (function.dotted, *suffixes) if key in self.handlers), None)

    def call(self, function: Value, arguments: list[Value], keywords: dict[str, Value] | None = None) -> Value:
        """Record the effects of calling a function, and return its result."""
        if not isinstance(function, Name):
            return UNKNOWN
        if handler := self._handler(function):
            options = {key: value for table in arguments if isinstance(table, dict) for key, value in table.items()}
            given = arguments if function.receiver is None else [function.receiver, *arguments]
            self.spend(len(options) + sum(len(as_list(argument)) for argument in given))
            if (result := handler(self, FunctionCall(function, given, options | (keywords or {})))) is not None:
                return result
        dotted = function.dotted if "." in function.dotted else function.dotted + "()"
        return Name(dotted, stream=first_stream([function, *arguments]))

    def text(self, value: Value) -> str:
        """Return the value as a word, with a mark for what cannot be known."""
        if isinstance(value, str):
            return value
        name = value if isinstance(value, Name) else UNKNOWN
        if self.last_listed is not None and name.dotted in self.loop_variables:
            return self.one_of(as_list(self.last_listed), name.dotted)
        if name.stream or name.dotted not in self._marks:
            unknown = Unknown(f"<{name.dotted}>")
            unknown.stream = name.stream
            self._marks[name.dotted] = self.run.walker.mark(unknown)
        return self._marks[name.dotted]

    def one_of(self, values: list[Value], variable: str) -> str:
        """Return a word that stands for any of the texts among the values."""
        self.spend(len(values))
        texts = [value for value in values if isinstance(value, str)]
        if len(texts) == 1:
            return texts[0]
        unknown = Unknown(f"<{variable}>")
        unknown.alternatives = texts
        return self.run.walker.mark(unknown)

    def words(self, values: Sequence[Value | None]) -> list[str]:
        """Return arguments as words. Lists are spread, and dicts of options are left out."""
        return [self.text(item) for value in values for item in as_list(value) if not isinstance(item, dict)]

    def joined(self, values: Sequence[Value], separator: str = "") -> str:
        texts = [self.text(value) for value in values]
        self.spend(sum(map(len, texts)) + len(separator) * len(texts))
        return separator.join(texts)

    def added(self, left: Value, right: Value) -> Value:
        """Return `left + right`."""
        if isinstance(left, list) or isinstance(right, list):
            self.spend(len(as_list(left)) + len(as_list(right)))
            return [*as_list(left), *as_list(right)]
        if isinstance(left, str) or isinstance(right, str):
            return self.joined([left, right])
        return Name("…", None, first_stream([left, right]))

    def path(self, parts: Sequence[Value], restarts: bool) -> PathText:
        """Join the parts of a path. With `restarts`, an absolute part drops those before it."""
        words = self.words(parts) or ["."]
        starts = [position for position, word in enumerate(words) if restarts and word.startswith("/")]
        return PathText(self.joined(words[max(starts, default=0) :], "/"))
