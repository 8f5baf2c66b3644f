"""Code that may or may not run: `&&`, `||`, `if` and `case`. Each path is walked apart, and their ends merged."""

from __future__ import annotations

from collections.abc import Iterator

from shellhook.effects import folders, traps
from shellhook.effects.state import Scope, Stream, Variable
from shellhook.effects.walk import Walk
from shellhook.syntax.nodes import Choice, Node, Pipeline, Sequence

Items = list[tuple[Node, str]]

_REASSURING_OPTIONS = frozenset({"errexit", "nounset", "allexport"})  # they count only if every path has them
_WORK_PER_STATE, _WORK_PER_VARIABLE = 2, 20


class Outcome:
    """What some code prints, and the states in which it succeeds and fails."""

    def __init__(self, output: Stream, succeeded: list[Scope], failed: list[Scope]) -> None:
        self.output = output
        self.succeeded = succeeded
        self.failed = failed


def chains(node: Sequence) -> Iterator[Items]:
    """Its commands, in the groups that `&&` and `||` make."""
    start = 0
    for end, (_, after) in enumerate(node.items, 1):
        if after in (";", "&") or end == len(node.items):
            yield node.items[start:end]
            start = end


def run_chain(walker: Walk, chain: Items, scope: Scope, stdin: Stream | None) -> Stream:
    outcome = _chain(walker, chain, scope, scope.child(), stdin)
    scope.adopt(merged(walker, scope, outcome.succeeded + outcome.failed))
    return outcome.output


def settle_cd(walker: Walk, scope: Scope) -> None:
    """After `cd missing;` the shell is where it was."""
    moved = scope.child()
    scope.adopt(merged(walker, scope, [moved, *_failures_of_cd(walker, scope, moved)]))


def _failures_of_cd(walker: Walk, base: Scope, moved: Scope) -> list[Scope]:
    assert moved.failed_cd
    (before, is_sure), moved.failed_cd = moved.failed_cd, None
    stayed = moved.snapshot(base)
    stayed.cwd, stayed.inherited_cwd, stayed.stale_folder = before.cwd, before.inherited_cwd, before.stale_folder
    stayed.previous, stayed.stack = before.previous, before.stack
    if stayed.traps or stayed.outer_traps:
        traps.interrupt(walker, stayed)
    if "errexit" in moved.options and not moved.is_tested:
        return []
    moved.has_left |= is_sure
    return [stayed]


def _chain(walker: Walk, chain: Items, base: Scope, start: Scope, stdin: Stream | None) -> Outcome:
    is_tested, outputs, before = start.is_tested, [], ""
    succeeded: list[Scope] = []
    failed: list[Scope] = []
    for command, after in chain:
        if before == "&&" and len(succeeded) == 1 and succeeded[0] not in failed:
            start = succeeded[0]  # no other path needs this state, so it need not be copied
        elif before:
            start = merged(walker, base, (succeeded if before == "&&" else failed) or succeeded + failed)
        start.is_tested = is_tested or after in ("&&", "||")
        outcome = _attempt(walker, command, base, start, stdin)
        outputs.append(outcome.output.unsure() if before == "||" or failed else outcome.output)
        succeeded = outcome.succeeded if before == "&&" else succeeded + outcome.succeeded
        failed = outcome.failed if before == "||" else failed + outcome.failed
        succeeded, failed = (each if len(each) < 3 else [merged(walker, base, each)] for each in (succeeded, failed))
        before = after
    return Outcome(Stream.joined(outputs), succeeded, failed)


def _attempt(walker: Walk, node: Node, base: Scope, scope: Scope, stdin: Stream | None) -> Outcome:
    """Walk a command whose status is looked at. `scope` is a child of `base`."""
    if isinstance(node, Sequence) and node.items and node.items[-1][1] != "&":
        *_, last = chains(node)
        walker.visit(Sequence(node.items[: -len(last)]), scope, stdin)
        return _chain(walker, last, base, scope, stdin)
    if isinstance(node, Pipeline) and len(node.commands) == 1:  # `! command`
        outcome = _attempt(walker, node.commands[0], base, scope, stdin)
        return Outcome(outcome.output, outcome.failed or outcome.succeeded, outcome.succeeded)
    first_call, first_effect = len(walker.calls), len(walker.effects)
    output = walker.visit(node, scope, stdin)
    if scope.failed_cd:
        return Outcome(output, [scope], _failures_of_cd(walker, base, scope))
    return Outcome(output, [scope], [scope] if walker.may_have_failed(node, first_call, first_effect) else [])


def choose(walker: Walk, node: Choice, scope: Scope, stdin: Stream | None) -> Stream:
    """`if` and `case`. No condition is evaluated, so every branch counts."""
    untaken, outputs = [scope.child()], []
    ends: list[Scope] = []
    for condition, body in node.branches:
        taken, untaken = untaken or [scope.child()], []
        if condition is not None:
            start = merged(walker, scope, taken)
            start.is_tested = True
            outcome = _attempt(walker, condition, scope, start, stdin)
            taken, untaken = outcome.succeeded, outcome.failed or outcome.succeeded
        if node.falls_through:
            taken = taken + ends[-1:]
        ends.append(merged(walker, scope, taken))
        outputs.append(walker.visit(body, ends[-1], stdin))
    scope.adopt(merged(walker, scope, ends + untaken))
    return Stream.joined(outputs).unsure()


def merged(walker: Walk, base: Scope, states: list[Scope]) -> Scope:
    """A new child of `base` in which all holds that holds in any of these children of it."""
    live = list(dict.fromkeys([state for state in states if not state.has_left] or states))
    walker.work_left -= sum(_WORK_PER_STATE + len(state.variables) + len(state.functions) for state in live)
    walker.charged("")
    result = live[0].snapshot(base)
    if len(live) > 1:
        _merge_definitions(walker, live, result)
        _merge_folders(live, result)
        _merge_settings(live, result)
    return result


def _merge_definitions(walker: Walk, states: list[Scope], result: Scope) -> None:
    for name in {name: None for state in states for name in state.variables}:
        walker.work_left -= _WORK_PER_VARIABLE
        result.variables[name] = either(walker, name, [walker.variable(name, state) for state in states])
    for name in {name: None for state in states for name in state.functions}:
        found = (definition for state in states for definition in walker.definitions(name, state))
        result.functions[name] = tuple(dict.fromkeys(found))
    if any(state.hidden is not result.hidden for state in states):
        tables = [state.hidden or {} for state in states]
        result.hidden = {
            name: (outer, all(name in other and other[name][1] for other in tables))
            for table in tables
            for name, (outer, _) in table.items()
        }


def either(walker: Walk, name: str, variables: list[Variable]) -> Variable:
    first = variables[0]
    if all(each.__dict__ == first.__dict__ for each in variables):
        return first
    value = walker.either("$" + name, [each.value for each in variables])
    blank = [each for each in variables if each.if_empty == ""]
    if_empty = [each.if_empty for each in variables]
    is_settled = if_empty == [each.value for each in variables]
    return first.but(
        value=value,
        if_empty="" if blank else value if is_settled else walker.either("$" + name, if_empty),
        is_likely_empty=any(each.is_likely_empty or each.value == "" for each in variables),
        is_set=all(each.is_set for each in variables),
        is_exported=all(each.is_exported for each in variables),
        is_readonly=any(each.is_readonly for each in variables),
    )


def _merge_folders(states: list[Scope], result: Scope) -> None:
    if any(state.cwd is not result.cwd for state in states):
        result.cwd = folders.one_of([each for state in states for each in folders.of(state.cwd, state.inherited_cwd)])
        result.inherited_cwd = any(state.inherited_cwd for state in states)
    if any(state.previous is not result.previous for state in states):
        result.previous = folders.one_of([each for state in states for each in folders.of(state.previous, True)])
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
