"""What one walk of a line has found so far. The module `walker` drives it, and each program's handler adds to it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from shellhook.core import limits
from shellhook.core.errors import LimitError
from shellhook.core.i18n import tr
from shellhook.core.model import Call, Effect, Request, Search, Settings
from shellhook.core.vocabulary import GlobOption, Span
from shellhook.effects.rules import catalog
from shellhook.effects.shell.state import Definition, IOChannel, Scope, Stream, UncertainFolder, Unknown, Variable
from shellhook.syntax import marks
from shellhook.syntax.nodes import Node, Substitution

_FIRST_UNKNOWN = ord(marks.FIRST_UNKNOWN)
_MOST_UNKNOWNS = 0x10FFFF - _FIRST_UNKNOWN
_LONGEST_SPELLING = 200
_MOST_VALUES = 8  # that are kept for one variable
_MOST_CHOICES = 16  # that one word is spelled out into
_NO_GLOB_OPTIONS: frozenset[GlobOption] = frozenset()
# Loops, functions and variables can multiply the work. It is counted in characters, and the allowance grows with the
# text that is read.
_BASE_WORK = 1_000_000
_REPEATED_WORK = 50_000  # the part of that which may go to walking the bodies of loops again


class CommandSite:
    """Where in the walk one simple command stands."""

    def __init__(self, walker: Walk, scope: Scope, span: Span, text: str) -> None:
        self.walker = walker
        self.scope = scope
        # The command's own options and redirects may make these differ from those of its scope.
        self.cwd = scope.cwd
        self.inherited_cwd = scope.inherited_cwd
        self.origin = scope.origin
        self.output_to = scope.output_to
        self.errors_to = scope.errors_to
        self.globbing = _NO_GLOB_OPTIONS  # for the patterns that the program expands itself
        self.call = Call([], span, walker.shown(text), self.cwd or "", scope.host, scope.wrappers, nested=scope.nested)

    @property
    def sees_disk(self) -> bool:
        """Whether we may look at the disk, and the command runs on this machine."""
        return self.walker.request.reads_disk and not self.scope.host


class EchoedWords(NamedTuple):
    """Words that are shown because a command is traced or echoed, and not by the command itself."""

    site: CommandSite
    words: Sequence[str]
    channel: IOChannel


class Walk(ABC):
    """The findings and the bookkeeping of one line.

    The abstract methods walk code. They are declared here so that the parts which `Walker` imports can call back.
    """

    most_items = 64  # of a `for` or an `xargs` that are walked one by one

    def __init__(self, request: Request, settings: Settings) -> None:
        self.request = request
        self.settings = settings
        self.catalog = catalog.load(settings)
        self.home = request.home

        # What has been found.
        self.effects: list[Effect] = list(request.effects)
        self.calls: list[Call] = []
        self.steps: list[CommandSite | EchoedWords] = []  # each program and each trace, in the order that they end
        self.has_echo = False
        self.assigned: dict[str, str] = {}  # the variables that the line sets for its programs
        self.unguarded = ""  # where the line enters a shell that we do not guard
        self.starts_job = False
        self.sources: dict[str, str] = {}  # each file that was read -> its text
        self.file_values: dict[tuple[str, str], str] = {}  # a name and a value that a file assigns -> its origin
        self.env_files: dict[str, str] = {}  # each file that may set variables through a substitution -> its text

        # What the line has done so far that later commands depend on.
        self.sets_separators = False  # it has assigned IFS
        self.function_names: set[str] = set()  # all that the line defines anywhere
        self.exported_functions: set[str] = set()
        self.aliases: dict[str, str] = {}  # those that the line itself defines
        self.untracked: set[str] = set()  # variables that may change at any time
        self.has_unread_code = False  # which may have set any variable
        self.links: dict[str, str] = {}  # each link that the line makes in a temporary folder -> where it points
        self.written: dict[str, Stream] = {}  # each path -> what the line has put there

        # Bookkeeping.
        self.outputs: dict[Substitution, Stream] = {}  # so that a second expansion does not walk them again
        self.git_aliases: dict[str, dict[str, tuple[str, str]]] = {}  # folder -> name -> its text and its file
        self.active: set[str] = set()  # the functions, aliases and scripts being walked, so that recursion ends
        self.work_left = _BASE_WORK
        self.repeats_left = _REPEATED_WORK
        self._unknowns: list[Unknown] = []
        self._spellings = dict(marks.SPELLED)  # each mark -> how people read it
        self._read_logs: list[tuple[int, dict[str, None]]] = []  # see `logging_reads`

    # Walking

    @abstractmethod
    def visit(self, node: Node, scope: Scope, stdin: Stream | None) -> Stream:
        """Walk a part of the tree, and return what it prints."""

    @abstractmethod
    def visit_to_end(self, node: Node, scope: Scope, stdin: Stream | None) -> Stream:
        """Walk all that a subshell runs, and then its traps."""

    @abstractmethod
    def end_shell(self, scope: Scope) -> None:
        """Walk the traps that run when this shell ends."""

    @abstractmethod
    def script(
        self, text: str, scope: Scope, stdin: Stream | None, *, from_outside: bool = True, file: str = ""
    ) -> Stream:
        """Parse and walk shell code in a scope of its own. Only text `from_outside` adds to the allowance of work."""

    @abstractmethod
    def command(self, argv: list[str], scope: Scope, starter: Call, stdin: Stream | None) -> Stream:
        """Walk a program that another one starts."""

    @abstractmethod
    def may_have_failed(self, node: Node, first_call: int, first_effect: int) -> bool:
        """Return whether the command that was just walked is one whose failure has to be reckoned with."""

    @abstractmethod
    def variable(self, name: str, scope: Scope) -> Variable:
        """Look a variable up for our own use. This does not count as a read by the line."""

    # What a verdict must not rest on, since it may differ when the line runs. Only a `Rehearsal` works these out.

    def match_globs(self, fields: list[str], scope: Scope) -> list[str]:
        """Return the fields with the names that they match in place of globs."""
        return fields

    def search(self, root: str, search: Search) -> list[str] | None:
        """Return the names that `find` prints for one of its starting points."""
        return None

    def calculate(self, expression: str, scope: Scope) -> int | None:
        """Return the result of an arithmetic expression."""
        return None

    # Unknown values

    def mark(self, unknown: Unknown) -> str:
        """Return a new character that stands for the unknown value."""
        if len(self._unknowns) >= _MOST_UNKNOWNS:
            raise LimitError(tr("the line has more than {count:,} expansions", count=_MOST_UNKNOWNS))
        code = _FIRST_UNKNOWN + len(self._unknowns)
        self._unknowns.append(unknown)
        self._spellings[code] = self.shown(unknown.source[:_LONGEST_SPELLING])[: 2 * _LONGEST_SPELLING]
        return chr(code)

    def unknown_in(self, word: str) -> Unknown | None:
        """Return the first unknown value in the word, if it holds any."""
        if not word.isascii():
            for char in word:
                if char >= marks.FIRST_UNKNOWN:
                    return self._unknowns[ord(char) - _FIRST_UNKNOWN]
        return None

    def shown(self, word: str) -> str:
        """Return the word for people to read, with what is unknown as it was typed."""
        return word if word.isascii() else word.translate(self._spellings)

    def either(self, source: str, values: Sequence[str | None]) -> str:
        """Return a word that is sure to be one of the values. None among them stands for any value."""
        spelled_out = [(value, self.choices(value)) for value in values if value is not None]
        distinct: dict[str, str] = {}
        for _, own in spelled_out:
            for choice in own:
                distinct.setdefault(self._identity(choice), choice)
        if None in values and marks.FIRST + source not in distinct:
            distinct[marks.FIRST + source] = self.mark(Unknown(source))
        choices = list(distinct.values())
        if len(choices) == 1:
            return choices[0]
        for value, own in spelled_out:
            if own == choices:
                return value
        if len(choices) > _MOST_VALUES:
            choices.sort(key=lambda choice: "/" not in choice)  # paths matter most
            choices = [*choices[: _MOST_VALUES - 1], self.mark(Unknown(source))]
        many = any(unknown.many for choice in choices if (unknown := self.unknown_in(choice)))
        return self.mark(Unknown(source, many, alternatives=choices, is_choice=True))

    def _identity(self, word: str) -> str:
        """Return a key under which unknown values that are spelled alike are equal, unless more is known of them."""
        unknown = self.unknown_in(word)
        if unknown is None or unknown.stream or unknown.alternatives:
            return word
        return marks.FIRST + self.shown(word)

    def choices(self, word: str) -> list[str]:
        """Return each word that this one may be, where branches have given a variable different values."""
        words = [word]
        if word.isascii():
            return words
        for mark in dict.fromkeys(word):
            unknown = self.unknown_in(mark)
            if unknown and unknown.is_choice and len(words) * len(unknown.alternatives) <= _MOST_CHOICES:
                words = [each.replace(mark, value) for each in words for value in unknown.alternatives]
        return words

    def folder_word(self, cwd: str) -> str | None:
        """Return a scope's `cwd` as the value of `$PWD`, or None if nothing is known of it."""
        if not isinstance(cwd, UncertainFolder):
            return cwd or None
        paths = [folder.path or None for folder in cwd.folders if folder.is_likely or not folder.empty]
        return self.either("$PWD", paths or [None])

    # Variables and functions

    def is_known_empty(self, name: str, scope: Scope) -> bool:
        """Return whether the variable is sure to be empty. Only a person's shell tells us all of its variables."""
        is_typed = self.request.source == "shell" and not (scope.nested or scope.defining or scope.host)
        return is_typed and name.isidentifier() and not self.request.env.get(name) and not scope.holder_of(name)

    def definitions(self, name: str, scope: Scope) -> tuple[Definition | None, ...]:
        """Return each function that the line may have given this name by now. None means that it may be no function."""
        holder: Scope | None = scope
        while holder is not None and name not in holder.functions:
            if holder.starts_process and name not in self.exported_functions:
                return (None,)
            holder = holder.parent
        return holder.functions[name] if holder else (None,)

    @contextmanager
    def logging_reads(self, level: int) -> Iterator[dict[str, None]]:
        """Collect, as the keys of a dict, the variables that are read from scopes at `level` or further out."""
        names: dict[str, None] = {}
        self._read_logs.append((level, names))
        try:
            yield names
        finally:
            self._read_logs.pop()

    def note_read(self, name: str, level: int) -> None:
        for innermost, names in self._read_logs:
            if level <= innermost:
                names[name] = None

    # Findings

    def only_reads(self, first_effect: int = 0) -> bool:
        """Return whether every effect from that index on is a read."""
        newest_first = range(len(self.effects) - 1, first_effect - 1, -1)
        return all(self.effects[index].kind == "read" for index in newest_first)

    def drop_repeats(self, first_effect: int, first_repeat: int, first_call: int) -> None:
        """Forget the calls and effects that a second pass over some code has only found again."""
        known = {effect.identity for effect in self.effects[first_effect:first_repeat]}
        new_calls = {effect.call for effect in self.effects[first_repeat:] if effect.identity not in known}
        self.effects[first_repeat:] = [effect for effect in self.effects[first_repeat:] if effect.call in new_calls]
        self.calls[first_call:] = [call for call in self.calls[first_call:] if call in new_calls]

    def trace(self, scope: Scope, words: Sequence[str], site: CommandSite | None = None) -> None:
        """Under `set -x`, note that the shell shows these expanded words."""
        if "xtrace" in scope.options:
            self.echo(site or CommandSite(self, scope, scope.span or (0, len(scope.text)), ""), words, scope.errors_to)

    def echo(self, site: CommandSite, words: Sequence[str], channel: IOChannel) -> None:
        """Note that the words are shown, unless this walk is only a supposition."""
        if not (site.scope.emptied or site.scope.defining):
            self.steps.append(EchoedWords(site, words, channel))
            self.has_echo = True

    # Limits

    def charge(self, work: int) -> None:
        """Take work off the allowance, and raise `LimitError` if that is used up."""
        self.work_left -= work
        if self.work_left < 0:
            raise LimitError(tr("the line expands to more than can be checked: 60 times its length, plus 1 MB"))

    def charged(self, text: str) -> str:
        """Charge for the length of the text, and return it."""
        self.charge(len(text))
        return text

    def has_spare_work(self) -> bool:
        return self.work_left > _BASE_WORK // 2

    def deeper(self, scope: Scope, span: Span) -> Scope:
        """Make a fresh scope ready for code that the command at `span` runs, and return it."""
        scope.depth += 1
        scope.span = scope.span or span
        if scope.depth > limits.NESTING_DEPTH:
            raise LimitError(tr("commands are nested more than {depth} deep", depth=limits.NESTING_DEPTH))
        return scope
