"""What the line or the person's shell defines: variables, aliases and functions."""

from __future__ import annotations

from shellhook.effects.invocation import Invocation
from shellhook.effects.state import SILENT, Scope
from shellhook.effects.values import Values
from shellhook.syntax import marks, parse
from shellhook.syntax.nodes import Function, Group, Literal, Pipeline, Sequence, Simple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.effects.state import Stream
    from shellhook.effects.walk import Walk
    from shellhook.syntax.nodes import Assignment, Node

_LONGEST_NOTED = 1024
_DECLARING = ("export", "declare", "local", "readonly", "typeset")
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
    lasting = not run.argv or run.argv[0] in _DECLARING
    scope = run.scope if lasting else run.scope.child()
    values = Values(run.walker, run.scope, run.stdin)
    for assignment in assignments:
        values.assign(assignment, scope)
        note_variable(run, assignment.name, scope)
    run.scope = scope


def note_variable(run: Invocation, name: str, scope: Scope) -> None:
    value = run.walker.shown((scope.variables.get(name) or ("",))[0][:_LONGEST_NOTED])
    if not run.argv or run.argv[0] not in _DECLARING[1:]:
        run.walker.assigned[name] = value
    is_passed = run.argv and (run.argv[0] not in _DECLARING[1:] or "-x" in run.argv) and run.argv[0] not in _SETTING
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
    body_scope = scope.child()
    if not node.name:
        values = Values(walker, scope)
        body_scope.positional = ["", *(field for word in node.arguments for field in values.fields(word))]
        return walker.visit(node.body, body_scope, None)
    walker.functions[node.name] = (node, scope.borrowed())
    if _forks_itself(node.body, node.name, forked=False):
        span = scope.span or (node.start, node.end)
        Invocation(walker, scope, span, scope.text[node.start : node.end], None).emit("shell.fork-bomb", node.name)
    elif not scope.nested:
        body_scope.positional, body_scope.defining = None, True
        _walk_body(walker, node, body_scope, None)
    return SILENT


def call_function(run: Invocation) -> Stream | None:
    walker, name = run.walker, run.argv[0]
    if "function " + name in walker.active:
        return None  # what a recursive call does is being walked already; here it may as well be the program
    if name not in walker.functions:
        origin = Scope()
        origin.text, origin.nested = marks.without_marks(walker.request.functions[name]), True
        script = parse(origin.text, walker.request.shell)
        node = script.body.items[0][0] if isinstance(script.body, Sequence) and script.body.items else script.body
        if script.problem or not isinstance(node, Function) or name == "shellhook":
            return None
        walker.functions[name] = (node, origin)
    node, origin = walker.functions[name]
    scope = walker.deeper(run.scope.borrowed(), run.call.span)
    scope.text, scope.nested, scope.aliases = origin.text, scope.nested or origin.nested, not origin.nested
    scope.locate = origin.locate
    scope.positional = [(run.scope.positional or [name])[0], *run.argv[1:]]
    output = _walk_body(walker, node, scope, run.stdin)
    run.scope.follow(scope)
    return output


def _walk_body(walker: Walk, node: Function, scope: Scope, stdin: Stream | None) -> Stream:
    walker.active.add("function " + node.name)
    output = walker.visit(node.body, scope, stdin)
    walker.active.discard("function " + node.name)
    return output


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
