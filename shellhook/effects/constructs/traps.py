"""Follows `trap`.

A trap's code reads its variables and its folder when it runs: at the exit, or wherever the shell is stopped.
"""

from shellhook.core.model import Effect
from shellhook.effects.calls.invocation import Invocation
from shellhook.effects.shell import folders
from shellhook.effects.shell.state import Scope, Trap
from shellhook.effects.shell.walk import Walk
from shellhook.syntax import marks

_MOST_STATES = 40  # that one trap is walked in
_RETURNING = frozenset({"DEBUG", "ERR", "ZERR", "RETURN", "CHLD"})  # they fire in an ordinary run, which then goes on


def change(run: Invocation) -> None:
    """Set, replace or remove a trap."""
    walker, scope = run.walker, run.scope
    code, *names = run.operands if len(run.operands) > 1 else ["-", *run.operands]
    signals = frozenset("EXIT" if name == "0" else name.upper().removeprefix("SIG") for name in names)
    replaced = [trap for trap in scope.traps if trap.signals <= signals]
    scope.traps = tuple(trap for trap in scope.traps if trap not in replaced)
    for trap in replaced:
        _fire(walker, trap, scope)
    if code in ("-", ""):
        return
    trap = Trap(marks.without_globs(code), signals, run.inner_scope(same_shell=True))
    scope.traps += (trap,)
    if not signals.isdisjoint(_RETURNING):
        effects, after = _walk(walker, trap, scope)
        trap.pending += effects
        walker.untracked.update(after.variables)
        scope.cwd = folders.here_or(scope, folders.possible(after.cwd, True))


def interrupt(walker: Walk, scope: Scope) -> None:
    """Walk the traps as if the shell were stopped here, by a signal or by a command that fails."""
    for trap in scope.traps + scope.outer_traps:
        if len(trap.states) < _MOST_STATES and _state(walker, trap, scope) not in trap.states:
            trap.pending += _walk(walker, trap, scope)[0]


def finish(walker: Walk, scope: Scope) -> None:
    """Record what the traps do when the shell ends here."""
    for trap in scope.traps:
        _fire(walker, trap, scope)


def _fire(walker: Walk, trap: Trap, scope: Scope) -> None:
    found = _walk(walker, trap, scope)[0] + trap.pending
    trap.pending = []
    distinct: dict[tuple[object, ...], Effect] = {}
    for effect in found:
        distinct.setdefault(effect.identity, effect)
    walker.effects += distinct.values()


def _state(walker: Walk, trap: Trap, scope: Scope) -> tuple[object, ...]:
    """Return a key for all that the trap's effects depend on, so that no state is walked twice."""
    values = (walker.variable(name, scope).value for name in trap.inputs)
    places = (folder.path for folder in folders.possible(scope.cwd, True))
    return (len(walker.function_names), *values, *places)


def _walk(walker: Walk, trap: Trap, scope: Scope) -> tuple[list[Effect], Scope]:
    """Return the trap's effects in this state, without recording them, and the state that it leaves."""
    inner = scope.subshell()
    written = trap.scope
    inner.span = written.span
    inner.origin = written.origin
    inner.nested = written.nested
    inner.pieced = written.pieced
    inner.wrappers = written.wrappers
    inner.depth = max(written.depth, scope.depth)
    inner.has_left = False
    inner.output_to = written.output_to
    inner.errors_to = written.errors_to
    inner.outer_traps = ()
    first = len(walker.effects)
    with walker.logging_reads(scope.level) as reads:
        walker.script(trap.code, inner, None, from_outside=False)
        finish(walker, inner)
    trap.inputs = list(reads)
    trap.states.add(_state(walker, trap, scope))
    effects = walker.effects[first:]
    del walker.effects[first:]
    # A variable that the script assigns elsewhere holds nothing now. That case is among the effects already.
    unknown = [name for name in trap.inputs if walker.variable(name, scope).value is None]
    if unknown and all(name + "=" in written.text or name + "=" in scope.text for name in unknown):
        effects = [effect for effect in effects if effect.path or effect.resolved]
    return effects, inner
