"""Evaluates a Python script's tests of its own arguments, so that `tool.py list` is not judged as `tool.py wipe`."""

from __future__ import annotations

import _ast as ast
from collections.abc import Callable

from shellhook.effects.languages.command_lines import Parsed
from shellhook.effects.languages.values import Name, Value, items
from shellhook.syntax import marks

Visit = Callable[[ast.expr], Value]

_EQUALITIES = (ast.Eq, ast.NotEq, ast.In, ast.NotIn)


def holds(test: ast.expr, visit: Visit) -> bool | None:
    """None if the arguments do not settle it."""
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return None if (inner := holds(test.operand, visit)) is None else not inner
    if isinstance(test, ast.BoolOp):
        results, deciding = {holds(each, visit) for each in test.values}, isinstance(test.op, ast.Or)
        return deciding if deciding in results else None if None in results else not deciding
    if not isinstance(test, ast.Compare):
        value = _argument(test, visit)
        return {"True": True, "False": False}.get(value.dotted) if isinstance(value, Name) else None
    sides, operator = (test.left, test.comparators[0]), test.ops[0]
    if all(_argument(side, visit) is None for side in sides) or not isinstance(operator, _EQUALITIES):
        return None
    left, right = (items(visit(side)) for side in sides)
    if len(left) != 1 or not all(isinstance(each, str) and marks.is_plain(each) for each in (*left, *right)):
        return None
    return (left[0] in right) == isinstance(operator, ast.Eq | ast.In)


def _argument(node: ast.expr, visit: Visit) -> Value | None:
    """The value of `args.force`, `sys.argv` or `sys.argv[1]`; None for anything else."""
    owner = node.value if isinstance(node, ast.Subscript) else node
    if not isinstance(owner, ast.Attribute) or not isinstance(owner.value, ast.Name):
        return None
    is_parsed = isinstance(visit(owner.value), Parsed)
    return visit(node) if is_parsed or (owner.value.id, owner.attr) == ("sys", "argv") else None
