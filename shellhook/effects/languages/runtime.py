"""What the languages share while a script is followed: variables, attributes, text and calls."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from shellhook.effects.invocation import Invocation
from shellhook.effects.languages.tokens import Token
from shellhook.effects.languages.values import UNKNOWN, Call, Name, PathText, Value, items, origin
from shellhook.effects.sources import Source
from shellhook.effects.state import Unknown
from shellhook.effects.values import Values
from shellhook.syntax.nodes import Parameter, Word

Action = Callable[["Runtime", Call], Value | None]

_ENVIRONMENTS = frozenset(("os.environ", "process.env", "Bun.env", "ENV", "$ENV", "$_ENV", "$_SERVER"))
_STANDARD_INPUT = frozenset(("sys.stdin", "process.stdin", "STDIN", "$stdin", "ARGF"))
_PROPERTIES = frozenset(("Path.parent", "Path.parents", "Path.path", "str.path", "str.name"))
# How many items come before the script's own arguments.
_ARGUMENT_LISTS = {"sys.argv": 1, "process.argv": 1, "Deno.args": 0, "@ARGV": 0, "$ARGV": 0, "ARGV": 0, "$argv": 1}
_OWN_FILE = frozenset(("__file__", "__filename", "__FILE__", "$0", "import.meta.url", "import.meta.filename"))
_OWN_FOLDER = frozenset(
    ("__dirname", "__dir__", "__DIR__", "import.meta.dirname", "import.meta.dir", "$FindBin.Bin", "$Bin", "$RealBin")
)
_LONGEST_DOTTED = 120
_LONGEST_SUFFIX = 3


class Runtime:
    source: Source | None = None  # the file that the script is
    depth = 0  # past 1, in code that the script evaluates

    def __init__(
        self, run: Invocation, language: str, arguments: Sequence[str], functions: Mapping[str, Action]
    ) -> None:
        self.run = run
        self.language = language
        self.functions = functions
        self.arguments = list(arguments)
        self.variables: dict[str, Value] = {}
        self.each: Value | None = None  # what was last listed
        self.loop_variables = {"$_", "_1", "it", "$File.Find.name"}  # each stands for one of those
        self.bodies: dict[str, tuple[list[str], list[Token]]] = {}  # function -> its parameters and its tokens
        self.read_files: set[str] = set()
        self.declared: list[Call] = []  # the script's own options
        self.uses_memory_database = False
        self._marks: dict[str, str] = {}

    def execute(self, code: str) -> None:
        """Follow more code in this language, as `eval` would run it."""
        raise NotImplementedError

    def reach(self, *, line: int = 0, position: int = 0) -> None:
        """The effects from now on come from this place in the script."""
        if self.source and self.depth == 1:
            self.run.origin = self.source.line(line) if line else self.source.at(position)

    def spend(self, work: int) -> None:
        self.run.walker.work_left -= work
        self.run.walker.charged("")

    def variable(self, name: str) -> Value:
        return self.variables[name] if name in self.variables else self._settled(Name(name))

    def environment(self, name: str, default: str = "") -> str:
        fallback = Word([], default, 0, 0) if "/" in default else None  # only a path matters to us
        parameter = Parameter(name, True, "$" + name, ":-" if fallback else "", fallback)
        return Values(self.run.walker, self.run.scope).parameter(parameter)

    def with_home(self, word: str) -> str:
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
        if name in ("promises", "default"):  # the same functions by another road
            return owner
        return self._settled(Name(f"{owner.dotted[-_LONGEST_DOTTED:]}.{name}", None, owner.stream))

    def _settled(self, name: Name) -> Value:
        if name.dotted in _ARGUMENT_LISTS:
            return [*[self.language] * _ARGUMENT_LISTS[name.dotted], *self._own_name(name), *self.arguments]
        if self.source and name.dotted in _OWN_FILE:
            return self.source.path
        if self.source and name.dotted in _OWN_FOLDER:
            return self.source.path.rpartition("/")[0]
        if name.dotted in ("sys.executable", "process.execPath"):
            return self.run.call.program
        if name.dotted in _STANDARD_INPUT:
            name.stream = self.run.stdin
        return name

    def _own_name(self, listed: Name) -> list[Value]:
        return [self.source.path] if self.source and listed.dotted == "process.argv" else []

    def element(self, owner: Value, key: Value) -> Value:
        if isinstance(owner, list):
            position = int(key) if isinstance(key, str) and key.isdecimal() and len(key) < 9 else len(owner)
            return owner[position] if position < len(owner) else UNKNOWN
        if isinstance(key, str) and not isinstance(owner, str):
            return self.attribute(owner, key)
        return Name("…", None, origin([owner]))

    def knows(self, function: Value) -> bool:
        return self._action(function) is not None

    def _action(self, function: Value) -> Action | None:
        if not isinstance(function, Name):
            return None
        names = function.dotted.split(".")
        suffixes = ("*." + ".".join(names[-count:]) for count in range(_LONGEST_SUFFIX, 0, -1))
        return next((self.functions[key] for key in (function.dotted, *suffixes) if key in self.functions), None)

    def call(self, function: Value, arguments: list[Value], keywords: dict[str, Value] | None = None) -> Value:
        if not isinstance(function, Name):
            return UNKNOWN
        if action := self._action(function):
            options = {key: value for table in arguments if isinstance(table, dict) for key, value in table.items()}
            given = arguments if function.receiver is None else [function.receiver, *arguments]
            self.spend(len(options) + sum(len(items(argument)) for argument in given))
            if (result := action(self, Call(function, given, options | (keywords or {})))) is not None:
                return result
        return Name(function.dotted + "()" * ("." not in function.dotted), None, origin([function, *arguments]))

    def text(self, value: Value) -> str:
        """The value as a word, with a mark for what cannot be known."""
        if isinstance(value, str):
            return value
        name = value if isinstance(value, Name) else UNKNOWN
        if self.each is not None and name.dotted in self.loop_variables:
            return self.one_of(items(self.each), name.dotted)
        if name.stream or name.dotted not in self._marks:
            unknown = Unknown(f"<{name.dotted}>")
            unknown.stream = name.stream
            self._marks[name.dotted] = self.run.walker.mark(unknown)
        return self._marks[name.dotted]

    def one_of(self, values: list[Value], variable: str) -> str:
        self.spend(len(values))
        texts = [value for value in values if isinstance(value, str)]
        if len(texts) == 1:
            return texts[0]
        unknown = Unknown(f"<{variable}>")
        unknown.alternatives = texts
        return self.run.walker.mark(unknown)

    def words(self, values: Sequence[Value | None]) -> list[str]:
        """Arguments as words: lists are spread, and tables of options left out."""
        return [self.text(item) for value in values for item in items(value) if not isinstance(item, dict)]

    def joined(self, values: Sequence[Value], separator: str = "") -> str:
        texts = [self.text(value) for value in values]
        self.spend(sum(map(len, texts)) + len(separator) * len(texts))
        return separator.join(texts)

    def added(self, left: Value, right: Value) -> Value:
        if isinstance(left, list) or isinstance(right, list):
            self.spend(len(items(left)) + len(items(right)))
            return [*items(left), *items(right)]
        if isinstance(left, str) or isinstance(right, str):
            return self.joined([left, right])
        return Name("…", None, origin([left, right]))

    def path(self, parts: Sequence[Value], restarts: bool) -> PathText:
        """Parts joined by `/`. With `restarts`, an absolute one drops those before it."""
        words = self.words(parts) or ["."]
        starts = [position for position, word in enumerate(words) if restarts and word.startswith("/")]
        return PathText(self.joined(words[max(starts, default=0) :], "/"))
