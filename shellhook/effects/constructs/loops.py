"""Walks loops: once for each known item, or until another pass over the body would find nothing new."""

from collections.abc import Callable

from shellhook.effects.constructs import branching
from shellhook.effects.shell import folders
from shellhook.effects.shell.state import ANY_FOLDER, SILENT, UNKNOWN_VALUE, Exits, Scope, Stream, Variable
from shellhook.effects.shell.values import Values
from shellhook.effects.shell.walk import Walk
from shellhook.syntax import marks
from shellhook.syntax.nodes import ForEach, Loop

Round = Callable[[Scope], Stream]

_MOST_PASSES = 3  # over a body that runs any number of times


def walk_while(walker: Walk, node: Loop, scope: Scope, stdin: Stream | None) -> Stream:
    """Walk `while`, `until` and the like, whose body runs any number of times."""
    exits = Exits(scope)

    def one_round(state: Scope) -> Stream:
        state.is_tested = True
        tested = walker.visit(node.condition, state, stdin)
        state.is_tested = scope.is_tested
        exits.leaving.append(state.snapshot(scope))
        output = walker.visit(node.body, state, stdin)
        return Stream.joined([tested, output]) if tested.text else output

    end, output = _walk_rounds(walker, exits, scope.child(), one_round)
    scope.adopt(branching.merge(walker, scope, [end, *exits.leaving]))
    return output.unsure()


def walk_for(walker: Walk, node: ForEach, scope: Scope, stdin: Stream | None) -> Stream:
    """Walk a `for` once for each item. When work runs short, one unknown item stands for the rest."""
    values = Values(walker, scope, stdin)
    if node.words is not None:
        items = [field for word in node.words for field in values.fields(word)]
    else:
        items = [values.unknown('"$@"', many=True)] if scope.positional is None else scope.positional[1:]
    if len(items) > walker.most_items:
        # Plain names differ little from one another; paths may differ in every way that matters.
        items = [*(item for item in items if "/" in item or not marks.is_plain(item)), *items[:2]]
        items.append(values.unknown("$" + node.variable, many=True))
    exits = Exits(scope)
    state = scope.child()
    outputs = []
    for item in items:
        spare = walker.has_spare_work()
        value = item if spare else values.unknown("$" + node.variable, many=True)

        def one_round(state: Scope, value: str = value) -> Stream:
            Values(walker, state).store(node.variable, Variable(value, value))
            walker.trace(state, [value])
            return walker.visit(node.body, state, stdin)

        walk = _walk_round if marks.is_plain(value) else _walk_rounds  # a glob stands for any number of items
        state, output = walk(walker, exits, state, one_round)
        outputs.append(output.unsure() if exits.leaving else output)
        if not spare:
            break
    scope.adopt(branching.merge(walker, scope, [state, *exits.leaving]))
    return Stream.joined(outputs)


def _walk_round(walker: Walk, exits: Exits, start: Scope, one_round: Round) -> tuple[Scope, Stream]:
    """Walk one round. Return the state in which the next would begin, and the output."""
    state = start.child()
    state.loops = (*state.loops, exits)
    exits.continuing = []
    output = one_round(state)
    following = branching.merge(walker, exits.base, [state.snapshot(exits.base), *exits.continuing])
    return following, output.unsure() if exits.continuing else output


def _walk_rounds(walker: Walk, exits: Exits, start: Scope, one_round: Round) -> tuple[Scope, Stream]:
    """Do the same for any number of rounds. The body is walked again for as long as it changes what it reads."""
    first_effect = len(walker.effects)
    output = SILENT
    for number in range(1, _MOST_PASSES + 1):
        known_effects = len(walker.effects)
        known_calls = len(walker.calls)
        work = walker.work_left
        with walker.logging_reads(start.level) as reads:
            end, printed = _walk_round(walker, exits, start, one_round)
        if number == 1:
            output = printed
        else:
            walker.drop_repeats(first_effect, known_effects, known_calls)
            walker.repeats_left -= work - walker.work_left
        following = branching.merge(walker, exits.base, [start, end])
        changed = [name for name in following.variables if _gained_value(walker, name, start, following)]
        has_moved = _folder_names(walker, following) != _folder_names(walker, start)
        is_stale = any(name in reads for name in changed) or following.positional != start.positional
        has_new_settings = following.options != start.options or following.traps != start.traps
        if not (is_stale or has_moved or has_new_settings):
            return following, output
        is_last = walker.only_reads(first_effect) or walker.repeats_left < 0 or not walker.has_spare_work()
        if number > 1 or is_last:
            _widen(walker, following, changed, has_moved)
        start = following
        if is_last:
            break
    return start, output


def _gained_value(walker: Walk, name: str, before: Scope, after: Scope) -> bool:
    """Return whether the variable may now have a value that it could not have before."""

    def spellings(scope: Scope) -> set[str]:
        value = walker.variable(name, scope).value
        return {"$" + name} if value is None else set(map(walker.shown, walker.choices(value)))

    return not spellings(after) <= spellings(before)


def _folder_names(walker: Walk, scope: Scope) -> set[str]:
    return {walker.shown(folder.path) for folder in folders.possible(scope.cwd, scope.inherited_cwd)}


def _widen(walker: Walk, state: Scope, names: list[str], has_moved: bool) -> None:
    """Make unknown the variables, and the folder, that keep changing."""
    for name in names:
        state.variables[name] = branching.merge_variable(walker, name, [state.variables[name], UNKNOWN_VALUE])
    if has_moved:
        state.cwd = folders.here_or(state, [ANY_FOLDER])
