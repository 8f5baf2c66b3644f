"""Walks the tree in the order that the shell would, and hands each program to its rules or its handler."""

import importlib
from collections.abc import Callable

from shellhook.agents.hosts import fixed_path_in
from shellhook.core.errors import LimitError
from shellhook.core.i18n import tr
from shellhook.core.model import Call, Line, Request, Settings
from shellhook.effects import programs
from shellhook.effects.calls import rule_effects
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.constructs import branching, functions, loops, redirects, traps, variables
from shellhook.effects.programs import unknown_programs, wrappers
from shellhook.effects.rules.catalog import UNKNOWN_PROGRAM
from shellhook.effects.shell import folders, options
from shellhook.effects.shell.paths import WORSE_WHEN_EMPTY
from shellhook.effects.shell.state import SILENT, IOChannel, PossibleFolder, Scope, Stream, UncertainFolder, Variable
from shellhook.effects.shell.values import Values
from shellhook.effects.shell.walk import Walk
from shellhook.syntax import marks, parse
from shellhook.syntax.nodes import (
    Choice,
    ForEach,
    Function,
    Group,
    Loop,
    Node,
    Pipeline,
    Sequence,
    Simple,
    Test,
    Word,
)

_WORK_PER_CHARACTER = 60  # what each character of text from outside adds to the work that a line may take
_WORK_PER_COMMAND = 40
_MOST_COMMANDS = 100_000  # each holds 2 to 3 kB until there is a verdict
_SYSTEM_FOLDERS = frozenset({"", "/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"})
# What these handlers find depends on the files in the working folder.
_READING_HANDLERS = ("code.shell", "interpreters.", "runners.", "git.", "databases.")
# These fail only by accident, so what follows them after `&&` is taken to run.
RELIABLE = frozenset({
    "cd", "pushd", "popd", "mkdir", "mktemp", "touch", "rm", "echo", "printf", "pwd", "dirname", "basename", "true",
    ":", "export", "local", "declare", "typeset", "readonly", "unset", "set", "trap",
})  # fmt: skip


def analyse(request: Request, settings: Settings) -> Line:
    """Return the request's calls and effects. If the line is past a limit, they are those of its start."""
    if not request.command:
        return Line(request, settings, request.effects)
    walker = Walker(request, settings)
    limit = ""
    try:
        walker.walk_request()
    except LimitError as error:
        limit = str(error)
    return Line(
        request,
        settings,
        effects=walker.effects,
        calls=walker.calls,
        assigned=walker.assigned,
        unguarded=walker.unguarded,
        limit=limit,
        starts_job=walker.starts_job,
        sources=list(walker.sources.items()),
        walk=walker,
    )


def _may_run_its_data(text: str) -> bool:
    """Return whether the text may run code that looks like data.

    Arithmetic runs the substitution in a quoted `a[$(…)]`, and `${x@P}` and `${(e)x}` run those in a value.
    """
    before_subscripts = text.replace("[`", "[$(").split("[$(")[:-1]
    return "@P}" in text or "${(e" in text or any(piece[-1:].isalnum() for piece in before_subscripts)


def _may_list_variables(run: Invocation) -> bool:
    if run.call.name == "export":
        return "-p" in run.flags or not (run.operands or "=" in run.call.text)
    return run.call.name != "set" or run.argv == ["set"]


def _expand_words(run: Invocation, words: list[Word]) -> list[str]:
    may_be_extended = run.scope.shell == "zsh" and any(char in run.call.text for char in "^#~")
    if may_be_extended and "extendedglob" in options.glob_options(run.scope, run.walker.request):
        return [field for word in words for field in run.expander().extended_fields(word)]
    argv: list[str] = []
    for word in words:
        if word.plain is None:
            argv += run.expander().fields(word)
        else:
            argv.append(word.plain)
    return argv


def _handler_named(name: str) -> Callable[[Invocation], Stream | None]:
    """Return the function that a program's entry names as `module.function`."""
    module_name, _, function = name.partition(".")
    module = importlib.import_module(f"{programs.__name__}.{module_name}")
    handler: Callable[[Invocation], Stream | None] = getattr(module, function)
    return handler


class Walker(Walk):
    """Walks each kind of node, and starts each program."""

    def walk_request(self) -> None:
        """Walk the whole line, in the shell that it would run in."""
        request = self.request
        cwd = marks.without_marks(request.cwd)
        scope = Scope(cwd=cwd, shell=request.shell, stale_folder=marks.without_marks(request.stale_folder))
        self.script(marks.without_marks(request.command), scope, None)
        self.end_shell(scope)

    def script(
        self, text: str, scope: Scope, stdin: Stream | None, *, from_outside: bool = True, file: str = ""
    ) -> Stream:
        if from_outside:
            self.work_left += _WORK_PER_CHARACTER * len(text)
        script = parse(self.charged(text), scope.shell, comments=self.request.comments or scope.depth > 0)
        scope.text = text
        scope.expander = None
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
        if isinstance(node, Function):
            return functions.define(self, node, scope)
        if isinstance(node, Choice):
            return self._choice(node, scope, stdin)
        if isinstance(node, Loop):
            return loops.walk_while(self, node, scope, stdin)
        if isinstance(node, ForEach):
            return loops.walk_for(self, node, scope, stdin)
        return self._test(node, scope, stdin)

    def _choice(self, node: Choice, scope: Scope, stdin: Stream | None) -> Stream:
        return branching.walk_choice(self, node, scope, stdin)

    def _chain(self, chain: branching.Chain, scope: Scope, stdin: Stream | None) -> Stream:
        return branching.walk_chain(self, chain, scope, stdin)

    def _test(self, node: Test, scope: Scope, stdin: Stream | None) -> Stream:
        values = Values(self, scope, stdin)
        if node.kind == "((":
            values.calculate(node.words[0])
        else:
            self.trace(scope, [values.text(word) for word in node.words])
        scope.note_checked(node.words)
        return SILENT

    def visit_to_end(self, node: Node, scope: Scope, stdin: Stream | None) -> Stream:
        output = self.visit(node, scope, stdin)
        self.end_shell(scope)
        return output

    def end_shell(self, scope: Scope) -> None:
        if scope.traps:
            traps.finish(self, scope)

    def variable(self, name: str, scope: Scope) -> Variable:
        return Values(self, scope, notes_reads=False).variable(name)

    def may_have_failed(self, node: Node, first_call: int, first_effect: int) -> bool:
        calls = self.calls[first_call:]
        if (
            not isinstance(node, Simple)
            or self._may_run_other_code(node)
            or any(c.program not in RELIABLE for c in calls)
        ):
            return True
        if not self.request.reads_disk or not any(call.program == "mkdir" and "-p" not in call.flags for call in calls):
            return False
        made = (effect.target for effect in self.effects[first_effect:] if effect.resolved and not effect.host)
        return any(folders.is_left_over(self, folder, first_effect) for folder in made)

    def _may_run_other_code(self, node: Simple) -> bool:
        name = node.words[0].plain if node.words else ""
        return name is None or name in self.function_names or name in ("eval", "source", ".")

    def _pipeline(self, node: Pipeline, scope: Scope, stdin: Stream | None) -> Stream:
        *feeders, last = node.commands
        for command in feeders:
            inner = scope.subshell()
            inner.output_to = IOChannel()
            stdin = self.visit_to_end(command, inner, stdin).through(inner.output_to)
        if feeders and scope.shell != "zsh" and "lastpipe" not in scope.options:
            return self.visit_to_end(last, scope.subshell(), stdin)
        return self.visit(last, scope, stdin)

    def _group(self, node: Group, scope: Scope, stdin: Stream | None) -> Stream:
        if not node.redirects and node.subshell:
            return self.visit_to_end(node.body, scope.subshell(), stdin)
        if not node.redirects:
            return self.visit(node.body, scope, stdin)
        span = (node.redirects[0].start, node.redirects[-1].end)
        run = Invocation(self, scope, scope.span or span, scope.text[span[0] : span[1]], stdin)
        files = redirects.apply(run, node.redirects)
        inner = scope.subshell() if node.subshell else scope.borrowed()
        inner.output_to = run.output_to
        inner.errors_to = run.errors_to
        output = self.visit(node.body, inner, run.stdin)
        if node.subshell:
            self.end_shell(inner)
        else:
            scope.follow(inner)
        return self._deliver(files, output)

    def _sequence(self, node: Sequence, scope: Scope, stdin: Stream | None) -> Stream:
        outputs = []
        start = 0
        for end, (command, after) in enumerate(node.items, 1):
            if after in ("&&", "||") and end < len(node.items):
                continue
            if after == "&":
                self.starts_job = True
            shell = scope.subshell() if after == "&" else scope
            if end - start > 1:
                outputs.append(self._chain(node.items[start:end], shell, stdin))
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
        if (scope.traps or scope.outer_traps) and node.words and node.words[0].plain not in RELIABLE:
            traps.interrupt(self, scope)
        run = Invocation(self, scope, scope.span or (node.start, node.end), text, stdin)
        if node.words and scope.aliases and (self.request.aliases or self.aliases):
            names, alias = functions.expand_aliases(run, node)
            if names and node.words[0].plain in self.aliases:  # a shell takes it up only from its next line, if at all
                self._run_simple(Invocation(self, scope.subshell(), run.call.span, text, stdin), node, node.words)
            if names:
                self.active.update(names)
                output = self._run_simple(run, node, [], alias)
                self.active.difference_update(names)
                return output
        first_effect = len(self.effects)
        before = (scope.cwd, scope.inherited_cwd)
        output = self._run_simple(run, node, node.words)
        if run.values and run.values.unsettled and not scope.emptied:
            if run.call.name == "cd":
                self._cd_as_if_empty(run, node, scope, before)
            else:
                self._as_if_empty(run, node, first_effect)
        return output

    def _run_simple(self, run: Invocation, node: Simple, words: list[Word], alias: str = "") -> Stream:
        """Expand and run a simple command, or the text that an alias makes of it."""
        argv = _expand_words(run, words)
        run.set_argv(argv)
        shell = run.scope
        if node.assignments or (argv and argv[0] in variables.DECLARING):
            variables.assign(run, node.assignments)
        temporary = dict(run.scope.variables) if run.scope is not shell else {}
        if shell.options:
            self.trace(shell, argv, run)
        if argv and argv[0] in ("[", "test"):
            shell.note_checked(words)
        files = redirects.apply(run, node.redirects) if node.redirects else None
        output = run.script(alias, same_shell=True) if alias else self._run_words(run)
        if run.scope is not shell:
            variables.end_temporary(run, shell, temporary)
        return self._deliver(files, output)

    def _run_words(self, run: Invocation) -> Stream:
        if not run.argv:
            if run.stdin and run.stdin.channel and run.stdin.channel.files:  # `$(< file)`
                self._note_step(run)
            return run.stdin or SILENT
        if run.argv[0] in self.function_names or run.argv[0] in self.request.functions:
            return functions.call(run, self._start)
        return self._start(run)

    def _note_step(self, run: Invocation) -> None:
        if not (run.scope.emptied or run.scope.defining):
            self.steps.append(run)
        if len(self.calls) > _MOST_COMMANDS:
            raise LimitError(tr("the line runs more than {count:,} commands", count=_MOST_COMMANDS))

    def command(self, argv: list[str], scope: Scope, starter: Call, stdin: Stream | None) -> Stream:
        self.charged(" ".join(argv))
        run = Invocation(self, scope, starter.span, starter.text, stdin)
        run.set_argv(argv)
        return self._start(run)

    def _start(self, run: Invocation) -> Stream:
        if isinstance(run.cwd, UncertainFolder) and self._reads_its_folder(run.argv[0]):
            known = [each for each in run.cwd.folders if each.path and marks.is_plain(each.path) and not each.empty]
            if known:
                return self._start_in_each(run, known, [each for each in run.cwd.folders if each not in known])
        first_effect = len(self.effects)
        stdin = run.stdin
        output = self._follow_program(run)
        run.stdin = stdin
        self._note_step(run)
        if self.only_reads(first_effect) and not rule_effects.is_understood(run):
            run.emit("program.unknown")
        return output

    def _reads_its_folder(self, word: str) -> bool:
        """Return whether what the program does depends on files there: a script, a project's tasks, a repository."""
        program = self.catalog.entry(word) if marks.is_plain(word) else UNKNOWN_PROGRAM
        is_wrapper = any(not wrap.get("same_shell") for wrap in program.get("wraps", ()))
        return "/" in word or is_wrapper or program.get("handler", "").startswith(_READING_HANDLERS)

    def _start_in_each(self, run: Invocation, known: list[PossibleFolder], others: list[PossibleFolder]) -> Stream:
        """Walk the program once in each folder that is known, and once for all the others."""
        places = [(folder.path, folder.is_inherited) for folder in known]
        outputs = []
        if others:
            places.append((UncertainFolder.among(others), True))
        for cwd, is_inherited in places:
            scope = run.scope.borrowed()
            scope.cwd = cwd
            scope.inherited_cwd = is_inherited
            scope.output_to = run.output_to
            scope.errors_to = run.errors_to
            outputs.append(self.command(run.argv, scope, run.call, run.stdin))
        return Stream.joined(outputs).unsure()

    def _follow_program(self, run: Invocation) -> Stream:
        """Record what the program does, by its handler or else by its rules."""
        folder, _, name = run.argv[0].rpartition("/")
        program = self.catalog.program(name) if marks.is_plain(name) else None
        is_installed = folder in _SYSTEM_FOLDERS or run.argv[0] == fixed_path_in(self.request.home)
        is_doubtful = program is None or not is_installed or "unproven" in program
        if is_doubtful and (output := unknown_programs.examine(run, has_entry=program is not None)):
            return output
        if program is None and name.startswith("git-") and name != "git-" and not run.is_followed:
            run.emit("program.unknown", name)
            run.is_followed = True  # `git-reset` is `git reset`
            return run.command(["git", name.removeprefix("git-"), *run.argv[1:]], stdin=run.stdin)
        run.program = program = program or UNKNOWN_PROGRAM
        run.call.name = program["name"] or run.call.program
        run.read_arguments(run.argv)
        if "wraps" in program and (output := wrappers.unwrap(run)):
            run.is_followed = True
            return output
        self._record_call(run)
        if "handler" in program:
            return _handler_named(program["handler"])(run) or run.output()
        return rule_effects.follow_rules(run)

    def _record_call(self, run: Invocation) -> None:
        """List the call, and follow the parts of its entry that count whether or not it has a handler."""
        program = run.program
        self.calls.append(run.call)
        if "lists_variables" in program and _may_list_variables(run):
            run.variables = run.scope.snapshot(Scope()).variables
            self.work_left -= len(run.variables)
        if "chdir" in program:
            for word in run.flags.get(program["chdir"], ()):
                run.change_folder(word)
        if not run.call.known and "steerable" in program and rule_effects.may_hide_an_option(run):
            run.emit("program.unknown")

    def _as_if_empty(self, run: Invocation, node: Simple, first_effect: int) -> None:
        """Walk the command again as it would be if its variables were empty: `rm -rf "$DIR/"*`."""
        effects, calls = self.effects, self.calls
        if not run.values or not any(effect.kind in WORSE_WHEN_EMPTY for effect in effects[first_effect:]):
            return
        seen = {(effect.kind, effect.target) for effect in effects[first_effect:] if not effect.empty}
        effect_count = len(effects)
        call_count = len(calls)
        scope = run.scope.subshell()
        scope.emptied = True
        self._simple(node, scope, run.stdin)
        assumed = [e for e in effects[effect_count:] if e.kind in WORSE_WHEN_EMPTY and (e.kind, e.target) not in seen]
        names = list(dict.fromkeys(run.values.unsettled))
        unset = all(self.is_known_empty(name[1:], scope) for name in names)
        for effect in assumed:
            effect.assumed = True
            effect.empty = self.shown(", ".join(names))
            effect.unset = unset
            effect.likely = run.values.are_likely_empty
        effects[effect_count:] = assumed
        del calls[call_count:]

    def _cd_as_if_empty(self, run: Invocation, node: Simple, scope: Scope, before: tuple[str, bool]) -> None:
        """Add where the shell stands if the variables are empty: `cd $DIR` goes home, and `cd "$DIR"` stays."""
        if not run.values or (scope.cwd and not run.values.are_likely_empty):
            return
        effect_count = len(self.effects)
        call_count = len(self.calls)
        emptied = scope.subshell()
        emptied.emptied = True
        emptied.failed_cd = None
        emptied.cwd, emptied.inherited_cwd = before
        self._simple(node, emptied, None)
        del self.effects[effect_count:], self.calls[call_count:]
        names = self.shown(", ".join(dict.fromkeys(run.values.unsettled)))
        is_likely = run.values.are_likely_empty
        found = folders.possible(emptied.cwd, emptied.inherited_cwd)
        others = [PossibleFolder(folder.path, folder.is_inherited, names, is_likely) for folder in found]
        scope.cwd = folders.here_or(scope, others)
        if scope.failed_cd:
            scope.failed_cd = scope.failed_cd._replace(is_certain=False)

    def _deliver(self, files: list[str] | None, output: Stream) -> Stream:
        """Note that redirects put the output in these files, and return what is left for the caller."""
        if files is None:
            return output
        for path in files:
            self.written[path] = Stream.joined([self.written.get(path, SILENT), output])
        return SILENT
