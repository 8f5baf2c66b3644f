"""Walks the tree in the order that the shell would, and hands each simple command to `invocation`."""

from __future__ import annotations

import os

from shellhook.core import limits, places
from shellhook.core.errors import LimitError
from shellhook.core.i18n import tr
from shellhook.effects import catalog
from shellhook.effects.invocation import Invocation
from shellhook.effects.state import SILENT, Scope, Stream, Unknown
from shellhook.syntax import marks, parse
from shellhook.syntax.nodes import Group, Pipeline, Sequence, Simple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Span, Verdict
    from shellhook.effects.values import Values
    from shellhook.syntax.nodes import Function, Node, Redirect, Substitution, Word

_FIRST_UNKNOWN = ord(marks.FIRST_UNKNOWN)
_MOST_UNKNOWNS = 0x10FFFF - _FIRST_UNKNOWN
_LONGEST_SPELLING = 200
# Loops, functions and variables can multiply the work. It is counted in characters, and grows with the text read.
_BASE_WORK = 1_000_000
_WORK_PER_CHARACTER = 60
_WORK_PER_COMMAND = 40
_WORSE_WHEN_EMPTY = ("delete", "permissions", "move", "overwrite")


def analyse(verdict: Verdict) -> None:
    request = verdict.request
    verdict.effects += request.effects
    if request.command:
        scope = Scope()
        scope.cwd, scope.shell = marks.without_marks(request.cwd), request.shell
        Walker(verdict).script(marks.without_marks(request.command), scope, None)


class Walker:
    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict
        self.request = verdict.request
        self.catalog = catalog.load(verdict.settings)
        self.home = self.request.home
        self.unknowns: list[Unknown] = []
        self._spellings = dict(marks.SPELLED)  # each mark -> how people read it
        self.outputs: dict[Substitution, Stream] = {}
        self.functions: dict[str, tuple[Function, Scope]] = {}
        self.aliases: dict[str, str] = {}  # those that the line itself defines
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

    def has_spare_work(self) -> bool:
        return self.work_left > _BASE_WORK // 2

    def values(self, scope: Scope, stdin: Stream | None = None) -> Values:
        from shellhook.effects.values import Values

        return Values(self, scope, stdin)

    def script(
        self, text: str, scope: Scope, stdin: Stream | None, *, from_outside: bool = True, file: str = ""
    ) -> Stream:
        """Parse and walk shell code in a scope of its own."""
        if from_outside:
            self.work_left += _WORK_PER_CHARACTER * len(text)
        script = parse(self.charged(text), scope.shell, comments=self.request.comments or scope.depth > 0)
        scope.text = text
        output = self.visit(script.body, scope, stdin)
        if script.problem and not (self.request.partial and (script.incomplete or scope.span)):
            span = scope.span or (min(script.problem_at, len(text) - 1), len(text))
            problem = f"{script.problem} ({file})" if file else script.problem
            Invocation(self, scope, [], span, text, None).emit("shell.unparsed", problem)
        return output

    def deeper(self, scope: Scope, span: Span) -> Scope:
        """Ready a fresh scope for code that the command at `span` runs."""
        scope.depth += 1
        scope.span = scope.span or span
        if scope.depth > limits.NESTING_DEPTH:
            raise LimitError(tr("commands are nested more than {depth} deep", depth=limits.NESTING_DEPTH))
        return scope

    def visit(self, node: Node, scope: Scope, stdin: Stream | None) -> Stream:
        if isinstance(node, Simple):
            return self._simple(node, scope, stdin)
        if isinstance(node, Pipeline):
            for command in node.commands:
                stdin = self.visit(command, scope.child() if len(node.commands) > 1 else scope, stdin)
            return stdin or SILENT
        if isinstance(node, Sequence):
            return self._sequence(node, scope, stdin)
        if isinstance(node, Group):
            inner = scope.child() if node.subshell else scope
            if not node.redirects:
                return self.visit(node.body, inner, stdin)
            span = (node.redirects[0].start, node.redirects[-1].end)
            run = Invocation(self, scope, [], scope.span or span, scope.text[span[0] : span[1]], stdin)
            files = self._redirect(run, node.redirects)
            return self._sent_to(files, self.visit(node.body, inner, run.stdin))
        from shellhook.effects import compound

        return compound.visit(self, node, scope, stdin)

    def _sequence(self, node: Sequence, scope: Scope, stdin: Stream | None) -> Stream:
        outputs = []
        before = ";"
        for command, after in node.items:
            if before == "||":
                from shellhook.effects import compound

                outputs.append(compound.branches(self, [command], scope, stdin, exhaustive=False))
            else:
                cwd, inherited = scope.cwd, scope.inherited_cwd
                outputs.append(self.visit(command, scope.child() if after == "&" else scope, stdin))
                if scope.cwd != cwd and after == ";" and before != "&&" and self._cd_will_fail(scope):
                    scope.cwd, scope.inherited_cwd = cwd, inherited
            before = after
        return outputs[0] if len(outputs) == 1 and outputs[0].text != "" else Stream.joined(outputs)

    def _cd_will_fail(self, scope: Scope) -> bool:
        """`cd missing; rm -rf *` deletes where it stands."""
        if not self.request.reads_disk or scope.host or not scope.cwd or places.MKTEMP_MARK in scope.cwd:
            return False
        return all(effect.kind == "read" for effect in self.verdict.effects) and not os.path.isdir(scope.cwd)

    def _simple(self, node: Simple, scope: Scope, stdin: Stream | None) -> Stream:
        text = self.charged(scope.text[node.start : node.end])
        self.work_left -= _WORK_PER_COMMAND
        run = Invocation(self, scope, [], scope.span or (node.start, node.end), text, stdin)
        if node.words and scope.aliases and (self.request.aliases or self.aliases):
            from shellhook.effects import definitions

            if (output := definitions.run_alias(run, node)) is not None:
                return output
        first_effect = len(self.verdict.effects)
        output = self.run_simple(run, node, node.words)
        if run.values and run.values.unsettled and not scope.emptied:
            self._as_if_empty(run, node, run.values.unsettled, first_effect)
        return output

    def run_simple(self, run: Invocation, node: Simple, words: list[Word], alias: str = "") -> Stream:
        argv: list[str] = []
        for word in words:
            if word.plain is None:
                argv += run.expander().fields(word)
            else:
                argv.append(word.plain)
        run.set_argv(argv)
        if node.assignments:
            from shellhook.effects import definitions

            definitions.assign(run, node.assignments)
        files = self._redirect(run, node.redirects) if node.redirects else None
        if alias:
            return self._sent_to(files, run.script(alias, same_shell=True))
        if not argv:
            return self._sent_to(files, run.stdin or SILENT)
        if argv[0] in self.functions or argv[0] in self.request.functions:
            from shellhook.effects import definitions

            if (output := definitions.call_function(run)) is not None:
                return self._sent_to(files, output)
        return self._sent_to(files, run.start())

    def _as_if_empty(self, run: Invocation, node: Simple, unsettled: list[str], first_effect: int) -> None:
        """Walk the command again as it would be if its variables were empty: `rm -rf "$DIR/"*`."""
        effects, calls = self.verdict.effects, self.verdict.calls
        if not any(effect.kind in _WORSE_WHEN_EMPTY for effect in effects[first_effect:]):
            return
        seen = {(effect.kind, effect.target) for effect in effects[first_effect:]}
        effect_count, call_count = len(effects), len(calls)
        scope = run.scope.child()
        scope.emptied = True
        self._simple(node, scope, run.stdin)
        assumed = [e for e in effects[effect_count:] if e.kind in _WORSE_WHEN_EMPTY and (e.kind, e.target) not in seen]
        names = list(dict.fromkeys(unsettled))
        unset = all(self.is_known_empty(name[1:], scope) for name in names)
        for effect in assumed:
            effect.assumed, effect.empty, effect.unset = True, self.shown(", ".join(names)), unset
        effects[effect_count:] = assumed
        del calls[call_count:]

    def is_known_empty(self, name: str, scope: Scope) -> bool:
        """Only a person's shell tells us all of its variables."""
        is_typed = self.request.source == "shell" and not (scope.nested or scope.defining or scope.host)
        return is_typed and name.isidentifier() and not self.request.env.get(name) and not scope.holder_of(name)

    def _redirect(self, run: Invocation, redirects: list[Redirect]) -> list[str] | None:
        from shellhook.effects import redirects as redirection

        return redirection.apply(run, redirects)

    def _sent_to(self, files: list[str] | None, output: Stream) -> Stream:
        if files is None:
            return output
        for path in files:
            self.written[path] = Stream.joined([self.written.get(path, SILENT), output])
        return SILENT
