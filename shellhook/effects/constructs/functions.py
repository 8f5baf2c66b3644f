"""Follows the functions and aliases that the line or the person's shell defines."""

from collections.abc import Callable

from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.constructs import branching, traps
from shellhook.effects.shell.state import SILENT, Definition, Exits, Scope, Stream
from shellhook.effects.shell.values import Values
from shellhook.effects.shell.walk import Walk
from shellhook.syntax import marks, parse
from shellhook.syntax.nodes import Function, Group, Literal, Node, Pipeline, Sequence, Simple


def expand_aliases(run: Invocation, node: Simple) -> tuple[list[str], str]:
    """Return a key for each alias that the command starts with, and the text that the command becomes."""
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
    """Follow a definition. The body is walked once, for what it would do if it were called."""
    if not node.name:
        values = Values(walker, scope)
        frame = scope.child()
        frame.positional = ["", *(field for word in node.arguments for field in values.fields(word))]
        return _run_body(walker, node, scope, frame, None)
    walker.function_names.add(node.name)
    scope.functions[node.name] = (Definition(node, scope.borrowed()),)
    if _forks_itself(node.body, node.name, forked=False):
        span = scope.span or (node.start, node.end)
        Invocation(walker, scope, span, scope.text[node.start : node.end], None).emit("shell.fork-bomb", node.name)
    elif not scope.nested:
        shell = scope.subshell()
        shell.positional = None
        shell.defining = True
        _run_body(walker, node, shell, shell.child(), None)
        walker.end_shell(shell)
    return SILENT


def call(run: Invocation, start: Callable[[Invocation], Stream]) -> Stream:
    """Walk each function that the command's name may be by now, and `start` the program if it may be none."""
    walker = run.walker
    name = run.argv[0]
    shell = run.scope
    if "function " + name in walker.active:
        return start(run)  # what a recursive call does is being walked already; here it may as well be the program
    found = [definition or _defined_by_person(run) for definition in walker.definitions(name, shell)]
    if len(found) == 1:
        return _call(run, found[0]) if found[0] else start(run)
    ends = []
    outputs = []
    for definition in found:
        run.scope = shell.child()
        ends.append(run.scope)
        outputs.append(_call(run, definition) if definition else start(run))
    run.scope = shell
    shell.adopt(branching.merge(walker, shell, ends))
    return Stream.joined(outputs).unsure()


def _defined_by_person(run: Invocation) -> Definition | None:
    """Return the function of the command's name that the person's shell has, if there is one."""
    request = run.walker.request
    name = run.argv[0]
    if name not in request.functions or name == "shellhook":
        return None
    origin = Scope(text=marks.without_marks(request.functions[name]), nested=True)
    script = parse(origin.text, request.shell)
    node = script.body.items[0][0] if isinstance(script.body, Sequence) and script.body.items else script.body
    return None if script.problem or not isinstance(node, Function) else Definition(node, origin)


def _call(run: Invocation, definition: Definition) -> Stream:
    node, origin = definition
    frame = run.walker.deeper(run.scope.child(), run.call.span)
    frame.text = origin.text
    frame.nested = frame.nested or origin.nested
    frame.aliases = not origin.nested
    frame.locate = origin.locate
    frame.output_to = run.output_to
    frame.errors_to = run.errors_to
    frame.positional = [(run.scope.positional or [node.name])[0], *run.argv[1:]]
    return _run_body(run.walker, node, run.scope, frame, run.stdin)


def _run_body(walker: Walk, node: Function, shell: Scope, frame: Scope, stdin: Stream | None) -> Stream:
    """Walk a function in `frame`, a child of `shell`. Its arguments and local variables end with it."""
    frame.shadowed = {}
    frame.loops = ()
    walker.active.add("function " + node.name)
    end, output = until_return(walker, shell, frame, lambda: walker.visit(node.body, frame, stdin))
    walker.active.discard("function " + node.name)
    if end.traps:
        traps.interrupt(walker, end)  # bash's RETURN trap
    for name, (outer, is_certain) in (end.shadowed or {}).items():
        inner = end.variables.pop(name, None)
        if outer:
            end.variables[name] = outer
        if inner and not is_certain:
            end.variables[name] = branching.merge_variable(walker, name, [inner, walker.variable(name, end)])
    end.shadowed = shell.shadowed
    end.positional = shell.positional
    shell.adopt(end)
    if shell.traps and shell.shell == "zsh":
        traps.interrupt(walker, shell)  # zsh runs a function's EXIT trap when the function returns
    return output


def until_return(walker: Walk, shell: Scope, frame: Scope, body: Callable[[], Stream]) -> tuple[Scope, Stream]:
    """Walk a function or a sourced file. Return the state in which it ends, as a child of `shell`, and its output."""
    exits = frame.returns = Exits(shell)
    output = body()
    ends = [frame, *exits.leaving]
    return branching.merge(walker, shell, ends), output.unsure() if exits.leaving else output


def _forks_itself(node: Node, name: str, forked: bool) -> bool:
    """Return whether the body calls `name` in a new process with no condition in the way."""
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
