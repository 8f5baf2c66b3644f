"""What one walk of a line has found so far. `walker` drives it, and each program's handler adds to it."""

from __future__ import annotations

from collections.abc import Sequence

from shellhook.core import limits
from shellhook.core.errors import LimitError
from shellhook.core.i18n import tr
from shellhook.core.kinds import GlobOption, Span
from shellhook.core.model import Call, Effect, Request, Settings
from shellhook.effects import catalog
from shellhook.effects.state import Channel, Definition, Scope, Somewhere, Stream, Unknown, Variable
from shellhook.syntax import marks
from shellhook.syntax.nodes import Node, Substitution

_FIRST_UNKNOWN = ord(marks.FIRST_UNKNOWN)
_MOST_UNKNOWNS = 0x10FFFF - _FIRST_UNKNOWN
_LONGEST_SPELLING = 200
# Loops, functions and variables can multiply the work. It is counted in characters, and grows with the text read.
_BASE_WORK = 1_000_000
_REPEATED_WORK = 50_000  # of that, for walking the bodies of loops again
_MOST_VALUES, _MOST_CHOICES = 8, 16  # of one variable, and of one word


class Echo:
    """Words that are shown because a command is traced or echoed, and not by the command itself."""

    def __init__(self, site: Site, words: Sequence[str], channel: Channel) -> None:
        self.site = site
        self.words = words
        self.channel = channel


class Watch:
    """Notes which variables are read from scopes up to a level."""

    def __init__(self, level: int) -> None:
        self.level = level
        self.names: dict[str, None] = {}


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
        self.steps: list[Site | Echo] = []  # each program that would run and each trace, as they would end
        self.has_echo = False
        self.sets_separators = False  # IFS
        self.function_names: set[str] = set()  # all that the line defines anywhere
        self.exported_functions: set[str] = set()
        self.untracked: set[str] = set()  # variables that may change at any time
        self.has_unread_code = False  # that may have set any variable
        self.file_values: dict[tuple[str, str], str] = {}  # a name and a value that a file assigns -> its origin
        self.sources: dict[str, str] = {}  # each file that was read -> its text
        self.links: dict[str, str] = {}  # that the line makes in a temporary folder -> where each points
        self._watches: list[Watch] = []
        self.aliases: dict[str, str] = {}  # those that the line itself defines
        self.git_aliases: dict[str, dict[str, tuple[str, str]]] = {}  # folder -> name -> its text and its file
        self.written: dict[str, Stream] = {}  # path -> what the line has put there
        self.active: set[str] = set()  # functions, aliases and scripts being walked, so that recursion ends
        self.work_left = _BASE_WORK
        self.repeats_left = _REPEATED_WORK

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

    def either(self, source: str, values: Sequence[str | None]) -> str:
        """A word that is sure to be one of the values. None stands for any value."""
        distinct: dict[str, str] = {}
        known = [(value, self.choices(value)) for value in values if value is not None]
        for choice in (choice for _, choices in known for choice in choices):
            distinct.setdefault(choice if marks.is_known(choice) else self._identity(choice), choice)
        if None in values and marks.FIRST + source not in distinct:
            distinct[marks.FIRST + source] = self.mark(Unknown(source))
        choices = list(distinct.values())
        if len(choices) == 1:
            return choices[0]
        if covering := [value for value, own in known if own == choices]:
            return covering[0]
        unknown = Unknown(source)
        if len(choices) > _MOST_VALUES:
            choices.sort(key=lambda choice: "/" not in choice)  # paths matter most
            choices = [*choices[: _MOST_VALUES - 1], self.mark(Unknown(source))]
        unknown.alternatives, unknown.is_choice = choices, True
        unknown.many = any(each.many for choice in choices if (each := self.unknown_in(choice)))
        return self.mark(unknown)

    def _identity(self, word: str) -> str:
        """Two unknown values that are spelled alike are the same to us, unless one is known to come from somewhere."""
        unknown = self.unknown_in(word)
        return word if unknown and (unknown.stream or unknown.alternatives) else marks.FIRST + self.shown(word)

    def choices(self, word: str) -> list[str]:
        """Each word that this one may be, where branches have given a variable different values."""
        words = [word]
        for mark in () if word.isascii() else dict.fromkeys(word):
            unknown = self.unknown_in(mark)
            if unknown and unknown.is_choice and len(words) * len(unknown.alternatives) <= _MOST_CHOICES:
                words = [each.replace(mark, value) for each in words for value in unknown.alternatives]
        return words

    def folder_word(self, cwd: str) -> str | None:
        """A scope's `cwd` as a value; None if nothing is known of it."""
        if isinstance(cwd, Somewhere):
            return self.either(
                "$PWD", [each.path or None for each in cwd.folders if each.is_likely or not each.empty] or [None]
            )
        return cwd or None

    def variable(self, name: str, scope: Scope) -> Variable:
        """Look at a variable on our own account, which is no read by the line."""
        raise NotImplementedError

    def definitions(self, name: str, scope: Scope) -> tuple[Definition | None, ...]:
        """Each function that the line may have given this name by now. None stands for its having given none."""
        holder: Scope | None = scope
        while holder is not None and name not in holder.functions:
            if holder.variables is holder.process and name not in self.exported_functions:
                return (None,)
            holder = holder.parent
        return holder.functions[name] if holder else (None,)

    def watch_reads(self, level: int) -> Watch:
        self._watches.append(Watch(level))
        return self._watches[-1]

    def end_watch(self, watch: Watch) -> list[str]:
        del self._watches[self._watches.index(watch) :]
        return list(watch.names)

    def note_read(self, name: str, level: int) -> None:
        for watch in self._watches:
            if level <= watch.level:
                watch.names[name] = None

    def drop_repeats(self, first_effect: int, first_repeat: int, first_call: int) -> None:
        """Forget what a second pass over some code has found again."""
        known = {effect.identity for effect in self.effects[first_effect:first_repeat]}
        news = {effect.call for effect in self.effects[first_repeat:] if effect.identity not in known}
        self.effects[first_repeat:] = [effect for effect in self.effects[first_repeat:] if effect.call in news]
        self.calls[first_call:] = [call for call in self.calls[first_call:] if call in news]

    def trace(self, scope: Scope, words: Sequence[str], site: Site | None = None) -> None:
        """Under `set -x`, the shell shows each command's words once they are expanded."""
        if "xtrace" in scope.options:
            self.echo(site or Site(self, scope, scope.span or (0, len(scope.text)), ""), words, scope.errors_to)

    def echo(self, site: Site, words: Sequence[str], channel: Channel) -> None:
        if not (site.scope.emptied or site.scope.defining):
            self.steps.append(Echo(site, words, channel))
            self.has_echo = True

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

    def visit_to_end(self, node: Node, scope: Scope, stdin: Stream | None) -> Stream:
        """The same for all that a subshell runs, after which its traps do."""
        raise NotImplementedError

    def end_shell(self, scope: Scope) -> None:
        raise NotImplementedError

    def may_have_failed(self, node: Node, first_call: int, first_effect: int) -> bool:
        """Whether the command that was just walked is one whose failure is to be reckoned with."""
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

    globbing: frozenset[GlobOption] = frozenset()  # for the patterns that the program expands itself

    def __init__(self, walker: Walk, scope: Scope, span: Span, text: str) -> None:
        self.walker = walker
        self.scope = scope
        self.cwd = scope.cwd
        self.origin = scope.origin
        self.inherited_cwd = scope.inherited_cwd
        self.output_to, self.errors_to = scope.output_to, scope.errors_to
        text = text if text.isascii() else walker.shown(text)
        self.call = Call([], span, text, self.cwd or "", scope.host, scope.wrappers)
        self.call.nested = scope.nested
