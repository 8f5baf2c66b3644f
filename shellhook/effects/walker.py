"""Walks the tree in the order that the shell would, and hands each simple command to `invocation`."""

from __future__ import annotations

import importlib

from shellhook.agents.hosts import fixed_path_in
from shellhook.core.errors import LimitError
from shellhook.core.model import Call, Line, Request, Settings
from shellhook.effects import branching, compound, definitions, folders, traps
from shellhook.effects import redirects as redirection
from shellhook.effects.catalog import UNKNOWN_PROGRAM
from shellhook.effects.invocation import Invocation
from shellhook.effects.paths import WORSE_WHEN_EMPTY
from shellhook.effects.programs import unknown_programs, wrappers
from shellhook.effects.state import DECLARING, SILENT, Channel, Folder, Scope, Somewhere, Stream, Variable
from shellhook.effects.values import Values
from shellhook.effects.walk import Walk
from shellhook.syntax import marks, parse
from shellhook.syntax.nodes import Group, Node, Pipeline, Redirect, Sequence, Simple, Word

_WORK_PER_CHARACTER = 60  # what each character of text from outside adds to the work that a line may take
_WORK_PER_COMMAND = 40
_SYSTEM_FOLDERS = frozenset({"", "/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"})
_READING_HANDLERS = ("code.shell", "interpreters.", "runners.", "git.", "databases.")
# These fail only by accident, so what follows them after `&&` is taken to run.
_RELIABLE = frozenset(
    {
        "cd",
        "pushd",
        "popd",
        "mkdir",
        "mktemp",
        "touch",
        "rm",
        "echo",
        "printf",
        "pwd",
        "dirname",
        "basename",
        "true",
        ":",
    }
    | {"export", "local", "declare", "typeset", "readonly", "unset", "set", "trap"}
)


def analyse(request: Request, settings: Settings) -> Line:
    if not request.command:
        return Line(request, settings, request.effects)
    scope, walker, limit = Scope(), Walker(request, settings), ""
    scope.cwd, scope.shell = marks.without_marks(request.cwd), request.shell
    scope.stale_folder = marks.without_marks(request.stale_folder)
    try:
        walker.script(marks.without_marks(request.command), scope, None)
        walker.end_shell(scope)
    except LimitError as error:
        limit = str(error)
    found = walker.effects, walker.calls, walker.assigned, walker.unguarded
    line = Line(request, settings, *found, limit, walker.starts_job)
    line.sources, line.walk = list(walker.sources.items()), walker
    return line


def _may_run_its_data(text: str) -> bool:
    """Arithmetic runs the substitution in a quoted `a[$(…)]`, and `${x@P}` and `${(e)x}` those in a value."""
    before_subscripts = text.replace("[`", "[$(").split("[$(")[:-1]
    return "@P}" in text or "${(e" in text or any(piece[-1:].isalnum() for piece in before_subscripts)


def _may_list_variables(run: Invocation) -> bool:
    if run.call.name == "export":
        return "-p" in run.flags or not (run.operands or "=" in run.call.text)
    return run.call.name != "set" or run.argv == ["set"]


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
        if "verbose" in scope.options:
            self.echo(Invocation(self, scope, scope.span or (0, len(text)), "", None), [text], scope.errors_to)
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
            return self._pipeline(node, scope, stdin)
        if isinstance(node, Sequence):
            return self._sequence(node, scope, stdin)
        if isinstance(node, Group):
            return self._group(node, scope, stdin)
        return compound.visit(self, node, scope, stdin)

    def visit_to_end(self, node: Node, scope: Scope, stdin: Stream | None) -> Stream:
        output = self.visit(node, scope, stdin)
        self.end_shell(scope)
        return output

    def end_shell(self, scope: Scope) -> None:
        if scope.traps:
            traps.finish(self, scope)

    def variable(self, name: str, scope: Scope) -> Variable:
        values = Values(self, scope)
        values.notes_reads = False
        return values.variable(name)

    def may_have_failed(self, node: Node, first_call: int, first_effect: int) -> bool:
        calls = self.calls[first_call:]
        if not isinstance(node, Simple) or self._names_function(node) or any(c.program not in _RELIABLE for c in calls):
            return True
        if not self.request.reads_disk or not any(call.program == "mkdir" and "-p" not in call.flags for call in calls):
            return False
        made = (effect.target for effect in self.effects[first_effect:] if effect.resolved and not effect.host)
        return any(folders.is_left_over(self, folder, first_effect) for folder in made)

    def _names_function(self, node: Simple) -> bool:
        name = node.words[0].plain if node.words else ""
        return name is None or name in self.function_names or name in ("eval", "source", ".")

    def _pipeline(self, node: Pipeline, scope: Scope, stdin: Stream | None) -> Stream:
        *feeders, last = node.commands
        for command in feeders:
            inner = scope.subshell()
            inner.output_to = Channel()
            stdin = self.visit_to_end(command, inner, stdin).through(inner.output_to)
        if feeders and scope.shell != "zsh" and "lastpipe" not in scope.options:
            return self.visit_to_end(last, scope.subshell(), stdin)
        return self.visit(last, scope, stdin)

    def _group(self, node: Group, scope: Scope, stdin: Stream | None) -> Stream:
        if not node.redirects:
            return (
                self.visit_to_end(node.body, scope.subshell(), stdin)
                if node.subshell
                else self.visit(node.body, scope, stdin)
            )
        span = (node.redirects[0].start, node.redirects[-1].end)
        run = Invocation(self, scope, scope.span or span, scope.text[span[0] : span[1]], stdin)
        files = self._redirect(run, node.redirects)
        inner = scope.subshell() if node.subshell else scope.borrowed()
        inner.output_to, inner.errors_to = run.output_to, run.errors_to
        output = self.visit(node.body, inner, run.stdin)
        if node.subshell:
            self.end_shell(inner)
        else:
            scope.follow(inner)
        return self._sent_to(files, output)

    def _sequence(self, node: Sequence, scope: Scope, stdin: Stream | None) -> Stream:
        outputs, start = [], 0
        for end, (command, after) in enumerate(node.items, 1):
            if after in ("&&", "||") and end < len(node.items):
                continue
            self.starts_job |= after == "&"
            shell = scope.subshell() if after == "&" else scope
            if end - start > 1:
                outputs.append(branching.run_chain(self, node.items[start:end], shell, stdin))
            else:
                outputs.append(self.visit(command, shell, stdin))
            if shell.failed_cd:
                branching.settle_cd(self, shell)
            if after == "&":
                self.end_shell(shell)
            start = end
        return outputs[0] if len(outputs) == 1 and outputs[0].text != "" else Stream.joined(outputs)

    def _simple(self, node: Simple, scope: Scope, stdin: Stream | None) -> Stream:
        text = self.charged(scope.text[node.start : node.end])
        self.work_left -= _WORK_PER_COMMAND
        if scope.locate:
            scope.origin = scope.locate(node.start)
        if (scope.traps or scope.outer_traps) and node.words and node.words[0].plain not in _RELIABLE:
            traps.interrupt(self, scope)
        run = Invocation(self, scope, scope.span or (node.start, node.end), text, stdin)
        if node.words and scope.aliases and (self.request.aliases or self.aliases):
            names, alias = definitions.expand_aliases(run, node)
            if names and node.words[0].plain in self.aliases:  # a shell takes it up only from its next line, if at all
                self._run_simple(Invocation(self, scope.subshell(), run.call.span, text, stdin), node, node.words)
            if names:
                self.active.update(names)
                output = self._run_simple(run, node, [], alias)
                self.active.difference_update(names)
                return output
        first_effect, before = len(self.effects), (scope.cwd, scope.inherited_cwd)
        output = self._run_simple(run, node, node.words)
        if run.values and run.values.unsettled and not scope.emptied:
            if run.call.name == "cd":
                self._cd_as_if_empty(run, node, scope, before)
            else:
                self._as_if_empty(run, node, first_effect)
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
        shell = run.scope
        if node.assignments or (argv and argv[0] in DECLARING):
            definitions.assign(run, node.assignments)
        temporary = dict(run.scope.variables) if run.scope is not shell else {}
        if shell.options:
            self.trace(shell, argv, run)
        if argv and argv[0] in ("[", "test"):
            shell.note_checked(words)
        files = self._redirect(run, node.redirects) if node.redirects else None
        output = run.script(alias, same_shell=True) if alias else self._run_words(run)
        if run.scope is not shell:
            definitions.end_temporary(run, shell, temporary)
        return self._sent_to(files, output)

    def _run_words(self, run: Invocation) -> Stream:
        if not run.argv:
            if run.stdin and run.stdin.channel and run.stdin.channel.files:  # `$(< file)`
                self._note_step(run)
            return run.stdin or SILENT
        if run.argv[0] in self.function_names or run.argv[0] in self.request.functions:
            return definitions.call(run, self._start)
        return self._start(run)

    def _note_step(self, run: Invocation) -> None:
        if not (run.scope.emptied or run.scope.defining):
            self.steps.append(run)

    def command(self, argv: list[str], scope: Scope, starter: Call, stdin: Stream | None) -> Stream:
        self.charged(" ".join(argv))
        run = Invocation(self, scope, starter.span, starter.text, stdin)
        run.set_argv(argv)
        return self._start(run)

    def _start(self, run: Invocation) -> Stream:
        if isinstance(run.cwd, Somewhere) and self._reads_its_folder(run.argv[0]):
            known = [each for each in run.cwd.folders if each.path and marks.is_plain(each.path) and not each.empty]
            if known:
                return self._start_in_each(run, known, [each for each in run.cwd.folders if each not in known])
        first_effect, stdin = len(self.effects), run.stdin
        output = self._follow_program(run)
        run.stdin = stdin
        self._note_step(run)
        if self.only_reads(first_effect) and not run.is_understood():
            run.emit("program.unknown")
        return output

    def _reads_its_folder(self, word: str) -> bool:
        """Whether what the program does depends on files there: a script, a project's tasks, a repository."""
        program = self.catalog.entry(word) if marks.is_plain(word) else UNKNOWN_PROGRAM
        is_wrapper = any(not wrap.get("same_shell") for wrap in program.get("wraps", ()))
        return "/" in word or is_wrapper or program.get("handler", "").startswith(_READING_HANDLERS)

    def _start_in_each(self, run: Invocation, known: list[Folder], others: list[Folder]) -> Stream:
        places = [(folder.path, folder.is_inherited) for folder in known]
        outputs = []
        for cwd, is_inherited in [*places, (Somewhere.among(others), True)] if others else places:
            scope = run.scope.borrowed()
            scope.cwd, scope.inherited_cwd = cwd, is_inherited
            scope.output_to, scope.errors_to = run.output_to, run.errors_to
            outputs.append(self.command(run.argv, scope, run.call, run.stdin))
        return Stream.joined(outputs).unsure()

    def _follow_program(self, run: Invocation) -> Stream:
        folder, _, name = run.argv[0].rpartition("/")
        program = self.catalog.program(name) if marks.is_plain(name) else None
        is_installed = folder in _SYSTEM_FOLDERS or run.argv[0] == fixed_path_in(self.request.home)
        if program is None or not is_installed or "unproven" in program:  # noqa: SIM102
            if (output := unknown_programs.examine(run, known=program is not None)) is not None:
                return output
        if (
            program is None and name.startswith("git-") and name[4:] and not run.is_followed
        ):  # `git-reset` is `git reset`
            run.emit("program.unknown", name)
            run.is_followed = True
            return run.command(["git", name[4:], *run.argv[1:]], stdin=run.stdin)
        run.program = program = program or UNKNOWN_PROGRAM
        run.call.name = program["name"] or run.call.program
        run.read_arguments(run.argv)
        if "wraps" in program:  # noqa: SIM102
            if (output := wrappers.unwrap(run)) is not None:
                run.is_followed = True
                return output
        self.calls.append(run.call)
        if "lists_variables" in program and _may_list_variables(run):
            run.variables = run.scope.snapshot(Scope()).variables
            self.work_left -= len(run.variables)
        if "chdir" in program:
            for word in run.flags.get(program["chdir"], ()):
                run.change_folder(word)
        if not run.call.known and "steerable" in program and run.may_hide_an_option():
            run.emit("program.unknown")
        if "handler" not in program:
            return run.follow_rules()
        module, _, function = f"shellhook.effects.programs.{program['handler']}".rpartition(".")
        handled: Stream | None = getattr(importlib.import_module(module), function)(run)
        return handled or run.output()

    def _as_if_empty(self, run: Invocation, node: Simple, first_effect: int) -> None:
        """Walk the command again as it would be if its variables were empty: `rm -rf "$DIR/"*`."""
        effects, calls = self.effects, self.calls
        if not run.values or not any(effect.kind in WORSE_WHEN_EMPTY for effect in effects[first_effect:]):
            return
        seen = {(effect.kind, effect.target) for effect in effects[first_effect:] if not effect.empty}
        effect_count, call_count = len(effects), len(calls)
        scope = run.scope.subshell()
        scope.emptied = True
        self._simple(node, scope, run.stdin)
        assumed = [e for e in effects[effect_count:] if e.kind in WORSE_WHEN_EMPTY and (e.kind, e.target) not in seen]
        names = list(dict.fromkeys(run.values.unsettled))
        unset = all(self.is_known_empty(name[1:], scope) for name in names)
        for effect in assumed:
            effect.assumed, effect.empty, effect.unset = True, self.shown(", ".join(names)), unset
            effect.likely = run.values.are_likely_empty
        effects[effect_count:] = assumed
        del calls[call_count:]

    def _cd_as_if_empty(self, run: Invocation, node: Simple, scope: Scope, before: tuple[str, bool]) -> None:
        """With nothing in its variable, `cd $DIR` goes home and `cd "$DIR"` stays."""
        if not run.values or (scope.cwd and not run.values.are_likely_empty):
            return
        effect_count, call_count = len(self.effects), len(self.calls)
        emptied = scope.subshell()
        emptied.emptied, emptied.failed_cd = True, None
        emptied.cwd, emptied.inherited_cwd = before
        self._simple(node, emptied, None)
        del self.effects[effect_count:], self.calls[call_count:]
        names, is_likely = self.shown(", ".join(dict.fromkeys(run.values.unsettled))), run.values.are_likely_empty
        found = folders.of(emptied.cwd, emptied.inherited_cwd)
        others = [Folder(folder.path, folder.is_inherited, names, is_likely) for folder in found]
        scope.cwd = folders.one_of([*folders.of(scope.cwd, scope.inherited_cwd), *others])
        scope.failed_cd = scope.failed_cd and (scope.failed_cd[0], False)

    def _redirect(self, run: Invocation, redirects: list[Redirect]) -> list[str] | None:
        return redirection.apply(run, redirects)

    def _sent_to(self, files: list[str] | None, output: Stream) -> Stream:
        if files is None:
            return output
        for path in files:
            self.written[path] = Stream.joined([self.written.get(path, SILENT), output])
        return SILENT
