"""Follows programs that run another, such as `sudo` and `ssh`, as their `wraps` entries describe."""

from shellhook.core.rule_types import Wrap
from shellhook.effects import surroundings
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.calls.rule_effects import apply_rules
from shellhook.effects.constructs import variables
from shellhook.effects.rules.arguments import matches
from shellhook.effects.shell.state import REMOTE_HOME, UNSET, Scope, Stream

_SHELLS = ("sh", "bash", "zsh", "dash", "ash", "fish", "ksh", "su")


def unwrap(run: Invocation) -> Stream | None:
    """Walk the inner command and return its output, or return None if this call wraps nothing."""
    for wrap in run.program["wraps"]:
        whole = run.arguments
        rest = whole.after(wrap["command"]) if "command" in wrap else list(range(len(whole.operands)))
        if rest is None:
            continue
        skip = wrap.get("skip", 0)
        start = whole.positions[rest[skip]] if len(rest) > skip else len(run.argv)
        if "script_flag" not in wrap:
            run.read_arguments(run.argv[:start])
        if run.arguments.match(wrap) is not None and "--help" not in run.flags:
            skipped = [whole.operands[index] for index in rest[:skip]]
            if (output := _enter(run, wrap, skipped, run.argv[start:])) is not None:
                return output
        run.read_arguments(run.argv)
    return None


def _enter(run: Invocation, wrap: Wrap, skipped: list[str], inner: list[str]) -> Stream | None:
    """Follow one way of wrapping. `skipped` are the wrapper's own operands, such as a host."""
    script = run.flags.get(wrap.get("script_flag", ""))
    if "script_flag" in wrap:
        inner = []
    if "only" in wrap and not (inner and matches(inner[0], wrap["only"])):
        return None
    if not (inner or script or (wrap.get("shell") and len(skipped) >= wrap.get("host", 0))):
        return None
    for word in run.flags.get(wrap.get("chdir", ""), ()):
        run.change_folder(word)
    scope = run.inner_scope(wrap.get("same_shell", False))
    _set_environment(run, scope, inner)
    if wrap.get("host"):
        _go_remote(run, scope, run.walker.shown(skipped[0]) if skipped else run.call.program, wrap)
    if wrap.get("assigns"):
        inner = _take_assignments(run, scope, inner)
    if not apply_rules(run) and ("command" in wrap or wrap.get("host")):
        run.emit("program.change")
    if "writes" in run.program:
        for word in run.arguments.select(run.program["writes"], []):
            run.file("overwrite", word)
    if script or (inner and wrap.get("script")):
        return run.script(" ".join(script or inner), scope)
    return _start_inner(run, wrap, scope, inner)


def _start_inner(run: Invocation, wrap: Wrap, scope: Scope, inner: list[str]) -> Stream:
    """Walk the inner command, or the shell that the wrapper starts when it is given none."""
    if inner:
        inner = ["python", *inner] if wrap.get("python") and inner[0].endswith(".py") else inner
        _note_unguarded(run, scope, inner)
        output = run.command(inner, scope, run.stdin)
        if wrap.get("same_shell"):
            run.scope.follow(scope)
        return output
    run.walker.calls.append(run.call)
    if wrap.get("shell"):
        _note_unguarded(run, scope, ["sh"])
        run.command(["sh"], scope, run.stdin)
    return run.output()


def _go_remote(run: Invocation, scope: Scope, host: str, wrap: Wrap) -> None:
    scope.host = f"{run.flag('-l')}@{host}" if wrap.get("script") and run.flag("-l") else host
    scope.parent = None
    scope.positional = None
    scope.starter = run.call
    scope.cwd = run.cwd if wrap.get("chdir") in run.flags else REMOTE_HOME if wrap.get("script") else ""


def _set_environment(run: Invocation, scope: Scope, inner: list[str]) -> None:
    name = run.program["name"]
    if name == "env":
        scope.drops_environment = "-i" in run.flags or inner[:1] == ["-"]
        scope.variables.update(dict.fromkeys(run.flags.get("-u", ()), UNSET))
    elif name in surroundings.ELEVATING and name != "su":
        scope.drops_environment = not run.has_flag("-E", "--preserve-env")


def _take_assignments(run: Invocation, scope: Scope, words: list[str]) -> list[str]:
    """Give the scope each leading `NAME=value`, and return the words after them. env's `-` may stand among them."""
    for position, word in enumerate(words):
        name, equals, value = word.partition("=")
        if variables.note_env_files(run, name):
            run.walker.has_unread_code = True
            run.emit("program.unknown")  # any of those variables may steer the command
            continue
        if word != "-" and not (equals and name.isidentifier()):
            return words[position:]
        scope.give(name, value)
        variables.note_variable(run, name, scope)
    return []


def _note_unguarded(run: Invocation, scope: Scope, inner: list[str]) -> None:
    """Note an interactive shell on another machine, or of another user, since it does not have our rc block."""
    other_user = run.program["name"] in surroundings.ELEVATING
    is_shell = inner[0].rpartition("/")[2] in _SHELLS and all(
        word in ("-", "-l", "-i", "--login") for word in inner[1:]
    )
    if is_shell and (scope.host or other_user) and run.stdin is None and not scope.defining and "-N" not in run.flags:
        name = run.flag("-u") or "".join(run.operands[-1:]).strip("-")
        run.walker.unguarded = scope.host or f"{run.call.program} {run.walker.shown(name) or 'root'}"
