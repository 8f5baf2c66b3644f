"""What one walk of a line has found so far. `walker` drives it, and each program's handler adds to it."""

from __future__ import annotations

from shellhook.core import limits
from shellhook.core.errors import LimitError
from shellhook.core.i18n import tr
from shellhook.core.model import Call
from shellhook.effects import catalog
from shellhook.syntax import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.kinds import Span
    from shellhook.core.model import Effect, Request, Settings
    from shellhook.effects.state import Scope, Stream, Unknown
    from shellhook.syntax.nodes import Function, Node, Substitution

_FIRST_UNKNOWN = ord(marks.FIRST_UNKNOWN)
_MOST_UNKNOWNS = 0x10FFFF - _FIRST_UNKNOWN
_LONGEST_SPELLING = 200
# Loops, functions and variables can multiply the work. It is counted in characters, and grows with the text read.
_BASE_WORK = 1_000_000


class Walk:
    def __init__(self, request: Request, settings: Settings) -> None:
        self.request = request
        self.settings = settings
        self.effects: list[Effect] = list(request.effects)
        self.calls: list[Call] = []
        self.assigned: dict[str, str] = {}
        self.unguarded = ""
        self.starts_job = False
        self.catalog = catalog.load(settings)
        self.home = self.request.home
        self.unknowns: list[Unknown] = []
        self._spellings = dict(marks.SPELLED)  # each mark -> how people read it
        self.outputs: dict[Substitution, Stream] = {}
        self.functions: dict[str, tuple[Function, Scope]] = {}
        self.aliases: dict[str, str] = {}  # those that the line itself defines
        self.git_aliases: dict[str, dict[str, tuple[str, str]]] = {}  # folder -> name -> its text and its file
        self.written: dict[str, Stream] = {}  # path -> what the line has put there
        self.active: set[str] = set()  # functions, aliases and scripts being walked, so that recursion ends
        self.work_left = _BASE_WORK

    def mark(self, unknown: Unknown) -> str:
        if len(self.unknowns) >= _MOST_UNKNOWNS:
            raise LimitError(tr("the line has more than {count:,} expansions", count=_MOST_UNKNOWNS))
        code = _FIRST_UNKNOWN + len(self.unknowns)
        self.unknowns.append(unknown)
        self._spellings[code] = self.shown(unknown.source[:_LONGEST_SPELLING])[: 2 * _LONGEST_SPELLING]
        return chr(code)

    def unknown_in(self, word: str) -> Unknown | None:
        """The first, if there are several."""
        if not word.isascii():
            for char in word:
                if char >= marks.FIRST_UNKNOWN:
                    return self.unknowns[ord(char) - _FIRST_UNKNOWN]
        return None

    def shown(self, word: str) -> str:
        """A word for people: what is unknown reads as it was typed."""
        return word if word.isascii() else word.translate(self._spellings)

    def charged(self, text: str) -> str:
        self.work_left -= len(text)
        if self.work_left < 0:
            raise LimitError(tr("the line expands to more than can be checked: 60 times its length, plus 1 MB"))
        return text

    def only_reads(self, first_effect: int = 0) -> bool:
        effects = self.effects
        return all(effects[index].kind == "read" for index in range(len(effects) - 1, first_effect - 1, -1))

    def has_spare_work(self) -> bool:
        return self.work_left > _BASE_WORK // 2

    def deeper(self, scope: Scope, span: Span) -> Scope:
        """Ready a fresh scope for code that the command at `span` runs."""
        scope.depth += 1
        scope.span = scope.span or span
        if scope.depth > limits.NESTING_DEPTH:
            raise LimitError(tr("commands are nested more than {depth} deep", depth=limits.NESTING_DEPTH))
        return scope

    def is_known_empty(self, name: str, scope: Scope) -> bool:
        """Only a person's shell tells us all of its variables."""
        is_typed = self.request.source == "shell" and not (scope.nested or scope.defining or scope.host)
        return is_typed and name.isidentifier() and not self.request.env.get(name) and not scope.holder_of(name)

    def visit(self, node: Node, scope: Scope, stdin: Stream | None) -> Stream:
        """Walk a part of the tree, and give what it prints."""
        raise NotImplementedError

    def script(
        self, text: str, scope: Scope, stdin: Stream | None, *, from_outside: bool = True, file: str = ""
    ) -> Stream:
        """Parse and walk shell code in a scope of its own."""
        raise NotImplementedError

    def command(self, argv: list[str], scope: Scope, starter: Call, stdin: Stream | None) -> Stream:
        """Walk a program that another one starts."""
        raise NotImplementedError


class Site:
    """Where in the walk one simple command stands."""

    def __init__(self, walker: Walk, scope: Scope, span: Span, text: str) -> None:
        self.walker = walker
        self.scope = scope
        self.cwd = scope.cwd
        self.origin = scope.origin
        self.inherited_cwd = scope.inherited_cwd
        self.call = Call([], span, text if text.isascii() else walker.shown(text), self.cwd, scope.host, scope.wrappers)
        self.call.nested = scope.nested
