"""Loops and tests, and the way to the other compound commands."""

from __future__ import annotations

from collections.abc import Callable

from shellhook.effects import branching, definitions, folders
from shellhook.effects.state import SILENT, Exits, Folder, Scope, Stream, Variable
from shellhook.effects.values import Values
from shellhook.effects.walk import Walk
from shellhook.syntax import marks
from shellhook.syntax.nodes import Choice, ForEach, Function, Loop, Node, Test

Round = Callable[[Scope], Stream]

_MOST_ROUNDS = 64
_MOST_PASSES = 3  # over a body that runs any number of times


def visit(walker: Walk, node: Node, scope: Scope, stdin: Stream | None) -> Stream:
    if isinstance(node, Function):
        return definitions.define(walker, node, scope)
    if isinstance(node, Choice):
        return branching.choose(walker, node, scope, stdin)
    if isinstance(node, Loop):
        return _while(walker, node, scope, stdin)
    if isinstance(node, ForEach):
        return _for_each(walker, node, scope, stdin)
    assert isinstance(node, Test)
    values = Values(walker, scope, stdin)
    if len(node.words) == 1:  # `(( … ))` has one word
        values.calculate(node.words[0])
    else:
        walker.trace(scope, [values.text(word) for word in node.words])
    scope.note_checked(node.words)
    return SILENT


def _while(walker: Walk, node: Loop, scope: Scope, stdin: Stream | None) -> Stream:
    exits = Exits(scope)

    def one_round(state: Scope) -> Stream:
        state.is_tested = True
        tested = walker.visit(node.condition, state, stdin)
        state.is_tested = scope.is_tested
        exits.leaving.append(state.snapshot(scope))
        output = walker.visit(node.body, state, stdin)
        return Stream.joined([tested, output]) if tested.text else output

    end, output = _repeat(walker, exits, scope.child(), one_round)
    scope.adopt(branching.merged(walker, scope, [end, *exits.leaving]))
    return output.unsure()


def _for_each(walker: Walk, node: ForEach, scope: Scope, stdin: Stream | None) -> Stream:
    values = Values(walker, scope, stdin)
    if node.words is not None:
        items = [field for word in node.words for field in values.fields(word)]
    else:
        items = [values.unknown('"$@"', many=True)] if scope.positional is None else scope.positional[1:]
    if len(items) > _MOST_ROUNDS:
        # Plain names differ little from one another; paths may differ in every way that matters.
        items = [*(item for item in items if "/" in item or not marks.is_plain(item)), *items[:2]]
        items.append(values.unknown("$" + node.variable, many=True))
    exits, state, outputs = Exits(scope), scope.child(), []
    for item in items:
        spare = walker.has_spare_work()
        value = item if spare else values.unknown("$" + node.variable, many=True)

        def one_round(state: Scope, value: str = value) -> Stream:
            Values(walker, state).store(node.variable, Variable(value, value))
            walker.trace(state, [value])
            return walker.visit(node.body, state, stdin)

        state, output = (_once if marks.is_plain(value) else _repeat)(walker, exits, state, one_round)
        outputs.append(output.unsure() if exits.leaving else output)
        if not spare:
            break
    scope.adopt(branching.merged(walker, scope, [state, *exits.leaving]))
    return Stream.joined(outputs)


def _once(walker: Walk, exits: Exits, start: Scope, one_round: Round) -> tuple[Scope, Stream]:
    """The state in which the next round would begin, and this one's output."""
    state = start.child()
    state.loops, exits.continuing = (*state.loops, exits), []
    output = one_round(state)
    following = branching.merged(walker, exits.base, [state.snapshot(exits.base), *exits.continuing])
    return following, output.unsure() if exits.continuing else output


def _repeat(walker: Walk, exits: Exits, start: Scope, one_round: Round) -> tuple[Scope, Stream]:
    """The same after any number of rounds. The body is walked again for as long as it changes what it reads."""
    first_effect, output = len(walker.effects), SILENT
    for number in range(1, _MOST_PASSES + 1):
        known_effects, known_calls, work = len(walker.effects), len(walker.calls), walker.work_left
        watch = walker.watch_reads(start.level)
        end, printed = _once(walker, exits, start, one_round)
        reads = walker.end_watch(watch)
        if number == 1:
            output = printed
        else:
            walker.drop_repeats(first_effect, known_effects, known_calls)
            walker.repeats_left -= work - walker.work_left
        following = branching.merged(walker, exits.base, [start, end])
        changed = [name for name in following.variables if _grew(walker, name, start, following)]
        has_moved = _places(walker, following) != _places(walker, start)
        is_stale = any(name in reads for name in changed) or following.positional != start.positional
        if not (is_stale or has_moved or (following.options, following.traps) != (start.options, start.traps)):
            return following, output
        is_last = walker.only_reads(first_effect) or walker.repeats_left < 0 or not walker.has_spare_work()
        if number > 1 or is_last:
            _widen(walker, following, changed, has_moved)
        start = following
        if is_last:
            break
    return start, output


def _grew(walker: Walk, name: str, before: Scope, after: Scope) -> bool:
    """Whether the variable may now have a value that it could not have before."""

    def spellings(scope: Scope) -> set[str]:
        value = walker.variable(name, scope).value
        return {"$" + name} if value is None else set(map(walker.shown, walker.choices(value)))

    return not spellings(after) <= spellings(before)


def _places(walker: Walk, scope: Scope) -> set[str]:
    return {walker.shown(folder.path) for folder in folders.of(scope.cwd, scope.inherited_cwd)}


def _widen(walker: Walk, state: Scope, names: list[str], has_moved: bool) -> None:
    """What keeps changing may end up as anything."""
    for name in names:
        state.variables[name] = branching.either(walker, name, [state.variables[name], Variable(None, None)])
    if has_moved:
        state.cwd = folders.one_of([*folders.of(state.cwd, state.inherited_cwd), Folder("", True)])
