"""Branches, loops and tests."""

from __future__ import annotations

from shellhook.effects import definitions
from shellhook.effects.state import SILENT, Stream, Unknown
from shellhook.effects.values import Values
from shellhook.syntax import marks
from shellhook.syntax.nodes import Choice, ForEach, Function, Loop, Test

TYPE_CHECKING = False
if TYPE_CHECKING:
    from shellhook.effects.state import Scope
    from shellhook.effects.walk import Walk
    from shellhook.syntax.nodes import Node

_MOST_ROUNDS = 64


def visit(walker: Walk, node: Node, scope: Scope, stdin: Stream | None) -> Stream:
    if isinstance(node, Function):
        return definitions.define(walker, node, scope)
    if isinstance(node, Choice):
        for condition, _ in node.branches:
            if condition is not None:
                walker.visit(condition, scope, stdin)
        exhaustive = bool(node.branches) and node.branches[-1][0] is None
        return branches(walker, [body for _, body in node.branches], scope, stdin, exhaustive)
    if isinstance(node, Loop):
        walker.visit(node.condition, scope, stdin)
        return _unsure(walker.visit(node.body, scope, stdin))
    if isinstance(node, ForEach):
        return _for_each(walker, node, scope, stdin)
    assert isinstance(node, Test)
    values = Values(walker, scope, stdin)
    for word in node.words:
        values.text(word)
    return SILENT


def branches(walker: Walk, bodies: list[Node], scope: Scope, stdin: Stream | None, exhaustive: bool) -> Stream:
    """Walk code that may or may not run. What the branches disagree on is unknown afterwards."""
    outcomes = [scope.child() for _ in bodies]
    outputs = [walker.visit(body, outcome, stdin) for body, outcome in zip(bodies, outcomes, strict=True)]
    assigned: dict[str, list[tuple[str, str] | None]] = {}
    for outcome in outcomes:
        for name, value in outcome.variables.items():
            assigned.setdefault(name, []).append(value)
    for name, values in assigned.items():
        if not exhaustive or len(values) < len(outcomes):
            holder = scope.holder_of(name)
            values.append(holder.variables[name] if holder else None)
        scope.variables[name] = values[0] if len(set(values)) == 1 else _either(walker, name, values)
    folders = {outcome.cwd for outcome in (outcomes if exhaustive else [*outcomes, scope])}
    scope.cwd = folders.pop() if len(folders) == 1 else ""
    return _unsure(Stream.joined(outputs))


def _either(walker: Walk, name: str, values: list[tuple[str, str] | None]) -> tuple[str, str]:
    unknown = Unknown("$" + name)
    unknown.alternatives = [value[0] for value in values if value and value[0]]
    mark = walker.mark(unknown)
    return mark, mark if all(value and value[1] for value in values) else ""


def _unsure(output: Stream) -> Stream:
    """Output that may come any number of times is no known value, though a shell that reads it gets that code."""
    if not output.text:
        return output
    unsure = Stream()
    unsure.sample = output.text
    return unsure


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
    outputs = []
    for item in items:
        spare = walker.has_spare_work()
        value = item if spare else values.unknown("$" + node.variable, many=True)
        scope.variables[node.variable] = (value, value)
        outputs.append(walker.visit(node.body, scope, stdin))
        if not spare:
            break
    return Stream.joined(outputs)
