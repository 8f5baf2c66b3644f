"""What the line or the person's shell defines: variables, aliases and functions."""

from __future__ import annotations

from collections.abc import Callable

from shellhook.effects import branching, traps
from shellhook.effects.invocation import Invocation
from shellhook.effects.state import DECLARING, SILENT, UNSET, Definition, Exits, Scope, Stream, Variable
from shellhook.effects.values import Values
from shellhook.effects.walk import Walk
from shellhook.syntax import marks, parse
from shellhook.syntax.nodes import Assignment, Function, Group, Literal, Node, Pipeline, Sequence, Simple

_LONGEST_NOTED = 1024
_SETTING = ("read", "printf")
_COSMETIC = (
    "LC_",
    "LANG",
    "TZ",
    "TERM",
    "COLUMNS",
    "LINES",
    "NO_COLOR",
    "FORCE_COLOR",
    "CLICOLOR",
    "IFS",
    "PGPASSWORD",
)
# With one of these set, a program that only reads may run anything.
_STEERING = (
    *("PATH", "path", "HOME", "ENV", "BASH", "ZDOTDIR", "XDG_", "LD_", "DYLD_", "GIT_", "LESS", "MAN", "PAGER"),
    *("EDITOR", "VISUAL", "SHELL", "IFS", "PROMPT_", "PS", "PYTHON", "NODE_O", "NODE_P", "PERL", "RUBY", "RIPGREP_"),
    *("TAR_", "AWK", "BAT_", "GCONV_", "CURL_", "WGET", "SSH_ASKPASS", "SUDO_"),
)


def assign(run: Invocation, assignments: list[Assignment]) -> None:
    """The assignments of a simple command, whether they last, are declared, or are for this command alone."""
    if run.argv and run.argv[0] in DECLARING:
        _declare(run, assignments)
        return
    shell = run.scope
    scope = run.scope = shell.child() if run.argv else shell
    values = Values(run.walker, scope, run.stdin)
    for assignment in assignments:
        variable = values.assigned(assignment)
        values.store(assignment.name, variable.but(is_exported=True) if run.argv else variable)
        run.walker.trace(shell, [f"{assignment.name}={variable.value or ''}"], run)
        note_variable(run, assignment.name, scope)


def end_temporary(run: Invocation, shell: Scope, temporary: dict[str, Variable]) -> None:
    """After `NAME=value command`, the shell keeps what the command has changed in it, and loses those values."""
    inner, run.scope = run.scope, shell
    for name, given in temporary.items():
        now = inner.variables.pop(name, given)
        if now is not given:  # whether a function's own assignment lasts depends on the shell
            inner.variables[name] = branching.either(run.walker, name, [run.walker.variable(name, shell), now])
    inner.passes_variables = shell.passes_variables
    shell.adopt(inner)


def _declare(run: Invocation, assignments: list[Assignment]) -> None:
    """`export`, `local` and their kind. Every value is expanded before the first is assigned."""
    walker, scope, program = run.walker, run.scope, run.argv[0]
    values = Values(walker, scope, run.stdin)
    letters = "".join(word[1:] for word in run.argv[1:] if word[:1] == "-")
    words = [word.partition("=") for word in run.argv[1:] if word[:1] not in ("-", "+")]
    if "f" in letters or "p" in letters or "F" in letters:
        if program == "export" or "x" in letters:
            walker.exported_functions.update(name for name, _, _ in words)
        return
    given: list[tuple[str, Variable | None]] = [(each.name, values.assigned(each)) for each in assignments]
    for name, equals, value in words:
        walker.has_unread_code |= not marks.is_plain(name)
        if name.isidentifier():
            given.append((name, Variable(value, value) if equals else None))
    for name, variable in given:
        if variable:
            walker.trace(scope, [f"{name}={variable.value or ''}"], run)
        _declare_one(run, values, name, variable, letters)
        if variable:
            note_variable(run, name, scope)


def _declare_one(run: Invocation, values: Values, name: str, variable: Variable | None, letters: str) -> None:
    walker, scope, program = run.walker, run.scope, run.argv[0]
    is_local = program != "export" and "g" not in letters and (program != "readonly" or scope.shell == "zsh")
    if is_local and scope.hidden is not None and not scope.hidden.get(name, (None, False))[1]:
        outer = walker.variable(name, scope)
        walker.work_left -= len(scope.hidden) // 8
        scope.hidden = {name: (outer if scope.holder_of(name) else None, True), **scope.hidden}
        if not outer.is_readonly:
            scope.variables[name] = UNSET.but(is_exported=outer.is_exported and scope.shell != "zsh")
    elif program == "local" and scope.hidden is None and scope.shell != "zsh":
        return  # bash refuses it outside a function
    if program != "export" and not set(letters).isdisjoint("nilucLRZEF"):  # a reference, or a value that is converted
        walker.untracked.update([name, variable.value or "" if variable and "n" in letters else name])
    if variable:
        values.store(name, variable)
    changes: dict[str, bool] = {}
    if program == "export" or "x" in letters or "+x" in run.argv:
        changes["is_exported"] = "n" not in letters and "+x" not in run.argv
    if program == "readonly" or "r" in letters:
        changes["is_readonly"] = True
    if changes:
        scope.variables[name] = walker.variable(name, scope).but(**changes)


def note_variable(run: Invocation, name: str, scope: Scope) -> None:
    value = run.walker.shown((scope.variables.get(name, UNSET).value or "")[:_LONGEST_NOTED])
    if not run.argv or run.argv[0] not in DECLARING[1:]:
        run.walker.assigned[name] = value
    is_passed = run.argv and (run.argv[0] not in DECLARING[1:] or "-x" in run.argv) and run.argv[0] not in _SETTING
    if (is_passed or name in run.walker.request.env) and not name.startswith(_COSMETIC) and value != "cat":
        scope.passes_variables = True
    if name == "GLOBIGNORE" and value:  # setting it also turns dotglob on
        scope.glob_options |= {"dotglob"}
    if name.startswith("SHELLHOOK_"):
        run.emit("shellhook.variable", name)
    elif name.startswith(_STEERING) and value not in ("", "cat") and not (name == "IFS" and run.argv):
        run.emit("program.unknown", name)


def expand_aliases(run: Invocation, node: Simple) -> tuple[list[str], str]:
    """The aliases that the command starts with, and the text that it becomes."""
    walker, source = run.walker, run.scope.text
    names: list[str] = []
    replacement = " "
    for word in node.words:  # an alias that ends in a space lets the next word be one too
        name = word.plain or ""
        text = walker.aliases.get(name) or walker.request.aliases.get(name)
        quoted = any(isinstance(part, Literal) and part.quoted for part in word.parts)
        if text is None or quoted or not replacement.endswith(" ") or "alias " + name in walker.active:
            break
        names.append("alias " + name)
        replacement += marks.without_marks(text)
    rest = [source[word.start : word.end] for word in node.words[len(names) :]] if names else []
    return names, " ".join([replacement.strip(), *rest])


def define(walker: Walk, node: Function, scope: Scope) -> Stream:
    if not node.name:
        values = Values(walker, scope)
        frame = scope.child()
        frame.positional = ["", *(field for word in node.arguments for field in values.fields(word))]
        return _run_body(walker, node, scope, frame, None)
    walker.function_names.add(node.name)
    scope.functions[node.name] = ((node, scope.borrowed()),)
    if _forks_itself(node.body, node.name, forked=False):
        span = scope.span or (node.start, node.end)
        Invocation(walker, scope, span, scope.text[node.start : node.end], None).emit("shell.fork-bomb", node.name)
    elif not scope.nested:
        shell = scope.subshell()
        shell.positional, shell.defining = None, True
        _run_body(walker, node, shell, shell.child(), None)
        walker.end_shell(shell)
    return SILENT


def call(run: Invocation, start: Callable[[Invocation], Stream]) -> Stream:
    """Walk each function that the command's name may be by now, and `start` the program if it may be none."""
    walker, name, shell = run.walker, run.argv[0], run.scope
    if "function " + name in walker.active:
        return start(run)  # what a recursive call does is being walked already; here it may as well be the program
    found = [definition or _of_persons_shell(run) for definition in walker.definitions(name, shell)]
    if len(found) == 1:
        return _call(run, found[0]) if found[0] else start(run)
    ends, outputs = [], []
    for definition in found:
        run.scope = shell.child()
        ends.append(run.scope)
        outputs.append(_call(run, definition) if definition else start(run))
    run.scope = shell
    shell.adopt(branching.merged(walker, shell, ends))
    return Stream.joined(outputs).unsure()


def _of_persons_shell(run: Invocation) -> Definition | None:
    request, name = run.walker.request, run.argv[0]
    if name not in request.functions or name == "shellhook":
        return None
    origin = Scope()
    origin.text, origin.nested = marks.without_marks(request.functions[name]), True
    script = parse(origin.text, request.shell)
    node = script.body.items[0][0] if isinstance(script.body, Sequence) and script.body.items else script.body
    return None if script.problem or not isinstance(node, Function) else (node, origin)


def _call(run: Invocation, definition: Definition) -> Stream:
    node, origin = definition
    frame = run.walker.deeper(run.scope.child(), run.call.span)
    frame.text, frame.nested, frame.aliases = origin.text, frame.nested or origin.nested, not origin.nested
    frame.locate, frame.output_to, frame.errors_to = origin.locate, run.output_to, run.errors_to
    frame.positional = [(run.scope.positional or [node.name])[0], *run.argv[1:]]
    return _run_body(run.walker, node, run.scope, frame, run.stdin)


def _run_body(walker: Walk, node: Function, shell: Scope, frame: Scope, stdin: Stream | None) -> Stream:
    """Walk a function in `frame`, a child of `shell`. Its arguments and local variables end with it."""
    frame.hidden, frame.loops = {}, ()
    walker.active.add("function " + node.name)
    end, output = until_return(walker, shell, frame, lambda: walker.visit(node.body, frame, stdin))
    walker.active.discard("function " + node.name)
    if end.traps:
        traps.interrupt(walker, end)  # bash's RETURN trap
    for name, (outer, is_sure) in (end.hidden or {}).items():
        inner = end.variables.pop(name, None)
        if outer:
            end.variables[name] = outer
        if inner and not is_sure:
            end.variables[name] = branching.either(walker, name, [inner, walker.variable(name, end)])
    end.hidden, end.positional = shell.hidden, shell.positional
    shell.adopt(end)
    if shell.traps and shell.shell == "zsh":
        traps.interrupt(walker, shell)  # zsh runs a function's EXIT trap when the function returns
    return output


def until_return(walker: Walk, shell: Scope, frame: Scope, body: Callable[[], Stream]) -> tuple[Scope, Stream]:
    """Walk a function or a sourced file. Gives the state in which it ends, as a child of `shell`, and its output."""
    exits = frame.returns = Exits(shell)
    output = body()
    ends = [frame, *exits.leaving]
    return branching.merged(walker, shell, ends), output.unsure() if exits.leaving else output


def _forks_itself(node: Node, name: str, forked: bool) -> bool:
    """Whether the body calls `name` in a new process with no condition in the way."""
    if isinstance(node, Simple):
        return forked and bool(node.words) and node.words[0].plain == name
    if isinstance(node, Group):
        return _forks_itself(node.body, name, forked)
    if isinstance(node, Pipeline):
        return any(_forks_itself(command, name, True) for command in node.commands)
    if isinstance(node, Sequence):
        for command, after in node.items:
            if after in ("&&", "||") or not isinstance(command, Simple | Group | Pipeline):
                break
            if _forks_itself(command, name, forked or after == "&"):
                return True
    return False
