"""Walks the tree in the order that the shell would, and hands each simple command to `invocation`."""

from __future__ import annotations

import os
import sys

from shellhook.core import places
from shellhook.core.errors import LimitError
from shellhook.core.model import Line
from shellhook.effects.catalog import UNKNOWN_PROGRAM
from shellhook.effects.invocation import Invocation
from shellhook.effects.state import SILENT, Scope, Stream
from shellhook.effects.walk import Walk
from shellhook.syntax import marks, parse
from shellhook.syntax.nodes import Group, Pipeline, Sequence, Simple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.core.model import Call, Request, Settings
    from shellhook.syntax.nodes import Node, Redirect, Word

_WORK_PER_CHARACTER = 60  # what each character of text from outside adds to the work that a line may take
_WORK_PER_COMMAND = 40
_SYSTEM_FOLDERS = frozenset({"", "/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"})
_WORSE_WHEN_EMPTY = ("delete", "permissions", "move", "overwrite")


def analyse(request: Request, settings: Settings) -> Line:
    if not request.command:
        return Line(request, settings, request.effects)
    scope, walker, limit = Scope(), Walker(request, settings), ""
    scope.cwd, scope.shell = marks.without_marks(request.cwd), request.shell
    scope.stale_folder = marks.without_marks(request.stale_folder)
    try:
        walker.script(marks.without_marks(request.command), scope, None)
    except LimitError as error:
        limit = str(error)
    found = walker.effects, walker.calls, walker.assigned, walker.unguarded
    return Line(request, settings, *found, limit, walker.starts_job)


def _may_run_its_data(text: str) -> bool:
    """Arithmetic runs the substitution in a quoted `a[$(…)]`, and `${x@P}` and `${(e)x}` those in a value."""
    before_subscripts = text.replace("[`", "[$(").split("[$(")[:-1]
    return "@P}" in text or "${(e" in text or any(piece[-1:].isalnum() for piece in before_subscripts)


class Walker(Walk):
    def script(
        self, text: str, scope: Scope, stdin: Stream | None, *, from_outside: bool = True, file: str = ""
    ) -> Stream:
        if from_outside:
            self.work_left += _WORK_PER_CHARACTER * len(text)
        script = parse(self.charged(text), scope.shell, comments=self.request.comments or scope.depth > 0)
        scope.text, scope.expander = text, None
        if not file:
            scope.locate = None
        output = self.visit(script.body, scope, stdin)
        if ("$" in text or "`" in text) and _may_run_its_data(text) and self.only_reads():
            Invocation(self, scope, scope.span or (0, len(text)), text, None).emit("program.unknown", text)
        if script.problem and not (self.request.partial and (script.incomplete or scope.span)):
            span = scope.span or (min(script.problem_at, len(text) - 1), len(text))
            problem = f"{script.problem} ({file})" if file else script.problem
            effect = Invocation(self, scope, span, text, None).emit("shell.unparsed", problem)
            effect.assembled = scope.pieced or "eval" in scope.wrappers
        return output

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
            run = Invocation(self, scope, scope.span or span, scope.text[span[0] : span[1]], stdin)
            files = self._redirect(run, node.redirects)
            return self._sent_to(files, self.visit(node.body, inner, run.stdin))
        from shellhook.effects import compound

        return compound.visit(self, node, scope, stdin)

    def _sequence(self, node: Sequence, scope: Scope, stdin: Stream | None) -> Stream:
        outputs = []
        before = ";"
        for command, after in node.items:
            self.starts_job |= after == "&"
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
        return self.only_reads() and not os.path.isdir(scope.cwd)

    def _simple(self, node: Simple, scope: Scope, stdin: Stream | None) -> Stream:
        text = self.charged(scope.text[node.start : node.end])
        self.work_left -= _WORK_PER_COMMAND
        if scope.locate:
            scope.origin = scope.locate(node.start)
        run = Invocation(self, scope, scope.span or (node.start, node.end), text, stdin)
        if node.words and scope.aliases and (self.request.aliases or self.aliases):
            from shellhook.effects import definitions

            names, alias = definitions.expand_aliases(run, node)
            if names:
                self.active.update(names)
                output = self._run_simple(run, node, [], alias)
                self.active.difference_update(names)
                return output
        first_effect = len(self.effects)
        output = self._run_simple(run, node, node.words)
        if run.values and run.values.unsettled and not scope.emptied:
            self._as_if_empty(run, node, run.values.unsettled, first_effect)
        return output

    def _run_simple(self, run: Invocation, node: Simple, words: list[Word], alias: str = "") -> Stream:
        argv: list[str] = []
        is_extended = (
            run.scope.shell == "zsh" and any(char in run.call.text for char in "^#~") and run.has_extended_globs()
        )
        for word in words:
            if is_extended:
                argv += run.expander().extended_fields(word)
            elif word.plain is None:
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
        return self._sent_to(files, self._start(run))

    def command(self, argv: list[str], scope: Scope, starter: Call, stdin: Stream | None) -> Stream:
        self.charged(" ".join(argv))
        run = Invocation(self, scope, starter.span, starter.text, stdin)
        run.set_argv(argv)
        return self._start(run)

    def _start(self, run: Invocation) -> Stream:
        first_effect = len(self.effects)
        output = self._follow_program(run)
        if self.only_reads(first_effect) and not run.is_understood():
            run.emit("program.unknown")
        return output

    def _follow_program(self, run: Invocation) -> Stream:
        folder, _, name = run.argv[0].rpartition("/")
        program = self.catalog.program(name) if marks.is_plain(name) else None
        if program is None or folder not in _SYSTEM_FOLDERS or "unproven" in program:
            from shellhook.effects.programs import unknown_programs

            if (output := unknown_programs.examine(run, known=program is not None)) is not None:
                return output
        run.program = program = program or UNKNOWN_PROGRAM
        run.call.name = program["name"] or run.call.program
        run.read_arguments(run.argv)
        if "wraps" in program:
            from shellhook.effects.programs import wrappers

            if (output := wrappers.unwrap(run)) is not None:
                return output
        self.calls.append(run.call)
        if "chdir" in program:
            for word in run.flags.get(program["chdir"], ()):
                run.change_folder(word)
        if not run.call.known and "steerable" in program and run.may_hide_an_option():
            run.emit("program.unknown")
        if "handler" not in program:
            return run.follow_rules()
        module, _, function = f"shellhook.effects.programs.{program['handler']}".rpartition(".")
        if module not in sys.modules:
            __import__(module)
        handled: Stream | None = getattr(sys.modules[module], function)(run)
        return handled or run.output()

    def _as_if_empty(self, run: Invocation, node: Simple, unsettled: list[str], first_effect: int) -> None:
        """Walk the command again as it would be if its variables were empty: `rm -rf "$DIR/"*`."""
        effects, calls = self.effects, self.calls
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

    def _redirect(self, run: Invocation, redirects: list[Redirect]) -> list[str] | None:
        from shellhook.effects import redirects as redirection

        return redirection.apply(run, redirects)

    def _sent_to(self, files: list[str] | None, output: Stream) -> Stream:
        if files is None:
            return output
        for path in files:
            self.written[path] = Stream.joined([self.written.get(path, SILENT), output])
        return SILENT
