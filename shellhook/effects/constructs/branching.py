"""Walks code that may or may not run: `&&`, `||`, `if` and `case`.

Each path is walked in a child scope, and the states in which the paths end are merged.
"""

from collections.abc import Iterator
from typing import NamedTuple

from shellhook.effects.constructs import traps
from shellhook.effects.shell import folders
from shellhook.effects.shell.state import Scope, Shadowed, Stream, Variable
from shellhook.effects.shell.walk import Walk
from shellhook.syntax.nodes import Choice, Node, Pipeline, Sequence

Chain = list[tuple[Node, str]]  # commands that `&&` and `||` join, each with the separator after it

_REASSURING_OPTIONS = frozenset({"errexit", "nounset", "allexport"})  # they count only if every path has them
_MOST_STATES = 2  # that are kept apart along a chain
_WORK_PER_STATE = 2
_WORK_PER_VARIABLE = 20


class _Ends(NamedTuple):
    """What some code prints, and the states in which it succeeds and fails."""

    output: Stream
    succeeded: list[Scope]
    failed: list[Scope]


def _chains(node: Sequence) -> Iterator[Chain]:
    """Yield a sequence's commands in the groups that `&&` and `||` make."""
    start = 0
    for end, (_, after) in enumerate(node.items, 1):
        if after in (";", "&") or end == len(node.items):
            yield node.items[start:end]
            start = end


def walk_chain(walker: Walk, chain: Chain, scope: Scope, stdin: Stream | None) -> Stream:
    """Walk the chain, and leave in `scope` all the states that it may end in."""
    result = _walk_chain(walker, chain, scope, scope.child(), stdin)
    scope.adopt(merge(walker, scope, result.succeeded + result.failed))
    return result.output


def settle_cd(walker: Walk, scope: Scope) -> None:
    """Add to the scope the case that its last `cd` failed: after `cd missing;` the shell is where it was."""
    moved = scope.child()
    scope.adopt(merge(walker, scope, [moved, *_failures_of_cd(walker, scope, moved)]))


def _failures_of_cd(walker: Walk, base: Scope, moved: Scope) -> list[Scope]:
    """Return the state in which the `cd` that led to `moved` failed, unless the shell would then exit."""
    assert moved.failed_cd
    before, is_certain = moved.failed_cd
    moved.failed_cd = None
    stayed = moved.snapshot(base)
    stayed.return_to_folder_of(before)
    if stayed.traps or stayed.outer_traps:
        traps.interrupt(walker, stayed)
    if "errexit" in moved.options and not moved.is_tested:
        return []
    if is_certain:
        moved.has_left = True
    return [stayed]


def _walk_chain(walker: Walk, chain: Chain, base: Scope, start: Scope, stdin: Stream | None) -> _Ends:
    is_tested = start.is_tested
    outputs = []
    before = ""
    succeeded: list[Scope] = []
    failed: list[Scope] = []
    for command, after in chain:
        if before == "&&" and len(succeeded) == 1 and succeeded[0] not in failed:
            start = succeeded[0]  # no other path needs this state, so it need not be copied
        elif before:
            leading_here = succeeded if before == "&&" else failed
            start = merge(walker, base, leading_here or succeeded + failed)
        start.is_tested = is_tested or after in ("&&", "||")
        result = _attempt(walker, command, base, start, stdin)
        outputs.append(result.output.unsure() if before == "||" or failed else result.output)
        succeeded = result.succeeded if before == "&&" else succeeded + result.succeeded
        failed = result.failed if before == "||" else failed + result.failed
        if len(succeeded) > _MOST_STATES:
            succeeded = [merge(walker, base, succeeded)]
        if len(failed) > _MOST_STATES:
            failed = [merge(walker, base, failed)]
        before = after
    return _Ends(Stream.joined(outputs), succeeded, failed)


def _attempt(walker: Walk, node: Node, base: Scope, scope: Scope, stdin: Stream | None) -> _Ends:
    """Walk a command whose status is looked at. `scope` is a child of `base`."""
    if isinstance(node, Sequence) and node.items and node.items[-1][1] != "&":
        *_, last = _chains(node)
        walker.visit(Sequence(node.items[: -len(last)]), scope, stdin)
        return _walk_chain(walker, last, base, scope, stdin)
    if isinstance(node, Pipeline) and len(node.commands) == 1:  # `! command`
        result = _attempt(walker, node.commands[0], base, scope, stdin)
        return _Ends(result.output, result.failed or result.succeeded, result.succeeded)
    first_call = len(walker.calls)
    first_effect = len(walker.effects)
    output = walker.visit(node, scope, stdin)
    if scope.failed_cd:
        return _Ends(output, [scope], _failures_of_cd(walker, base, scope))
    return _Ends(output, [scope], [scope] if walker.may_have_failed(node, first_call, first_effect) else [])


def walk_choice(walker: Walk, node: Choice, scope: Scope, stdin: Stream | None) -> Stream:
    """Walk `if` or `case`. No condition is evaluated, so every branch counts."""
    untaken = [scope.child()]
    outputs = []
    ends: list[Scope] = []
    for condition, body in node.branches:
        taken = untaken or [scope.child()]
        untaken = []
        if condition is not None:
            start = merge(walker, scope, taken)
            start.is_tested = True
            result = _attempt(walker, condition, scope, start, stdin)
            taken = result.succeeded
            untaken = result.failed or result.succeeded
        if node.falls_through:
            taken = taken + ends[-1:]
        ends.append(merge(walker, scope, taken))
        outputs.append(walker.visit(body, ends[-1], stdin))
    scope.adopt(merge(walker, scope, ends + untaken))
    return Stream.joined(outputs).unsure()


def merge(walker: Walk, base: Scope, states: list[Scope]) -> Scope:
    """Return a new child of `base` that allows for all that holds in any of these children of it."""
    live = list(dict.fromkeys([state for state in states if not state.has_left] or states))
    walker.charge(sum(_WORK_PER_STATE + len(state.variables) + len(state.functions) for state in live))
    result = live[0].snapshot(base)
    if len(live) > 1:
        _merge_definitions(walker, live, result)
        _merge_folders(live, result)
        _merge_settings(live, result)
    return result


def _merge_definitions(walker: Walk, states: list[Scope], result: Scope) -> None:
    for name in dict.fromkeys(name for state in states for name in state.variables):
        walker.work_left -= _WORK_PER_VARIABLE
        result.variables[name] = merge_variable(walker, name, [walker.variable(name, state) for state in states])
    for name in dict.fromkeys(name for state in states for name in state.functions):
        found = (definition for state in states for definition in walker.definitions(name, state))
        result.functions[name] = tuple(dict.fromkeys(found))
    if any(state.shadowed is not result.shadowed for state in states):
        tables = [state.shadowed or {} for state in states]
        result.shadowed = {
            name: Shadowed(outer, all(name in other and other[name].is_certain for other in tables))
            for table in tables
            for name, (outer, _) in table.items()
        }


def merge_variable(walker: Walk, name: str, variables: list[Variable]) -> Variable:
    """Return a variable that may be any of these."""
    first = variables[0]
    if all(each == first for each in variables):
        return first
    values = [each.value for each in variables]
    values_if_empty = [each.if_empty for each in variables]
    value = walker.either("$" + name, values)
    if "" in values_if_empty:
        if_empty = ""
    elif values_if_empty == values:
        if_empty = value
    else:
        if_empty = walker.either("$" + name, values_if_empty)
    return Variable(
        value,
        if_empty,
        is_likely_empty=any(each.is_likely_empty or each.value == "" for each in variables),
        is_set=all(each.is_set for each in variables),
        is_exported=all(each.is_exported for each in variables),
        is_readonly=any(each.is_readonly for each in variables),
    )


def _merge_folders(states: list[Scope], result: Scope) -> None:
    if any(state.cwd is not result.cwd for state in states):
        result.cwd = folders.one_of(
            [each for state in states for each in folders.possible(state.cwd, state.inherited_cwd)]
        )
        result.inherited_cwd = any(state.inherited_cwd for state in states)
    if any(state.previous is not result.previous for state in states):
        result.previous = folders.one_of([each for state in states for each in folders.possible(state.previous, True)])
    if any(state.stack != result.stack for state in states):
        result.stack = ()
    if any(state.stale_folder != result.stale_folder for state in states):
        result.stale_folder = ""


def _merge_settings(states: list[Scope], result: Scope) -> None:
    for state in states[1:]:
        disputed = (result.options ^ state.options) & _REASSURING_OPTIONS
        result.options = (result.options | state.options) - disputed
        result.glob_options |= state.glob_options
        result.globs |= state.globs
        result.passes_variables |= state.passes_variables
        result.traps = tuple(dict.fromkeys(result.traps + state.traps))
        if state.positional != result.positional:
            result.positional = None
