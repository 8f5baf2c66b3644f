"""Follows Python through its syntax tree: imports and their aliases, variables, loops and the script's functions."""

from __future__ import annotations

import _ast as ast  # the nodes of `ast`, without the slow imports of its helpers
import warnings
from collections.abc import Callable
from typing import Any

from shellhook.effects.languages import python_conditions as conditions
from shellhook.effects.languages.runtime import Runtime
from shellhook.effects.languages.values import UNKNOWN, Name, PathText, Value, items, origin
from shellhook.syntax import marks

Definition = ast.FunctionDef | ast.AsyncFunctionDef

_WORK_PER_NODE = 8
_MOST_ROUNDS = 64
_ENTRIES = ("main", "cli", "run")
_LARGEST_INDEX = 9999


def follow(runtime: Runtime, code: str) -> bool:
    """False if this Python cannot parse the code: it is for another version, half typed, or holds a shell value."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = compile(code, "<inline>", "exec", ast.PyCF_ONLY_AST)
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return False
    follower = _Follower(runtime, code)
    follower.visit(tree)
    # Methods and callbacks run in ways that we do not see.
    while pending := [node for node in follower.uncalled if follower.may_be_called(node)]:
        runtime.spend(len(follower.uncalled))
        for node in reversed(pending):
            if node in follower.uncalled:
                follower.enter(node, [], {})
    return True


class _Follower:
    def __init__(self, runtime: Runtime, code: str) -> None:
        self.runtime = runtime
        self.own_marks = _marks_in(code)
        self.definitions: dict[str, Definition] = {}
        self.uncalled: dict[Definition, None] = {}
        self.active: set[Definition] = set()
        self.starred_modules: set[str] = set()
        self.returned: Value = UNKNOWN
        self.yielded: list[Value] = []
        self.mentioned: set[str] = set()  # the names and attributes that the code so far has used

    def may_be_called(self, node: Definition) -> bool:
        """A file holds more than one run needs: a tool's other subcommands, and what only its importers use."""
        if self.runtime.source is None or node.name.startswith("__") or "." + node.name in self.mentioned:
            return True
        words = [word.replace("-", "_") for word in self.runtime.arguments if word[:1] != "-"]
        if any(f"_{word}_" in f"_{node.name}_" for word in words):
            return True
        return bool(node.decorator_list or node.name in self.mentioned) and (not words or node.name in _ENTRIES)

    def visit(self, node: Any) -> Value:
        self.runtime.spend(_WORK_PER_NODE)
        result = _VISITORS.get(type(node), _Follower._children)(self, node)
        return UNKNOWN if result is None else result

    def _children(self, node: ast.AST) -> Value:
        fields = [getattr(node, name, None) for name in node._fields]
        children = [child for field in fields for child in (field if isinstance(field, list) else [field])]
        values = [self.visit(child) for child in children if isinstance(child, ast.AST)]
        return Name("…", None, origin(values))

    def _constant(self, node: ast.Constant) -> Value:
        value = node.value.decode(errors="replace") if isinstance(node.value, bytes) else node.value
        if isinstance(value, str):  # an escape must not pose as a mark
            return value if self.own_marks.issuperset(_marks_in(value)) else marks.without_marks(value)
        return str(value) if type(value) is int and value <= _LARGEST_INDEX else Name(str(bool(value)))

    def _name(self, node: ast.Name) -> Value:
        self.mentioned.add(node.id)
        self.runtime.spend(len(self.starred_modules))
        for module in self.starred_modules if node.id not in self.runtime.variables else ():
            if self.runtime.knows(imported := self.runtime.attribute(Name(module), node.id)):
                return imported
        return self.runtime.variable(node.id)

    def _attribute(self, node: ast.Attribute) -> Value:
        self.mentioned.add("." + node.attr)
        return self.runtime.attribute(self.visit(node.value), node.attr)

    def _if(self, node: ast.If) -> None:
        self.visit(node.test)
        holds = conditions.holds(node.test, self.visit) if self.runtime.source else None
        if holds is not None:
            self._block(node.body if holds else node.orelse)
            return
        before = self._paths()
        self._block(node.body)
        taken = self._paths()
        self._block(node.orelse)
        for name, last in self._paths().items():
            other = taken.get(name, last) if taken.get(name) != last else before.get(name, last)
            if other != last and "/" in other + last and " " not in other + last:  # a path, and no command line
                either = self.runtime.run.walker.either(f"<{name}>", [other, last])
                self.runtime.variables[name] = PathText(either) if PathText in (type(other), type(last)) else either

    def _paths(self) -> dict[str, str]:
        """The variables that may hold one. After an `if`, each has any value that a branch has left in it."""
        self.runtime.spend(len(self.runtime.variables) // 8)
        return {name: value for name, value in self.runtime.variables.items() if isinstance(value, str)}

    def _import(self, node: ast.Import) -> None:
        for alias in node.names:
            package = alias.name.partition(".")[0]
            self.runtime.variables[alias.asname or package] = Name(alias.name if alias.asname else package)

    def _import_from(self, node: ast.ImportFrom) -> None:
        for alias in node.names:
            if alias.name == "*":
                self.starred_modules.add(node.module or "")
            elif alias.name[0].isupper() and node.module not in ("pathlib", "subprocess", "tempfile"):
                self.runtime.variables[alias.asname or alias.name] = Name(alias.name)  # a class of the project's
            else:
                imported = self.runtime.attribute(Name(node.module or ""), alias.name)
                self.runtime.variables[alias.asname or alias.name] = imported

    def _bind(self, target: ast.AST | None, value: Value) -> Value:
        if isinstance(target, ast.Name):
            self.runtime.variables[target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            for position, each in enumerate(target.elts):
                self._bind(each, self.runtime.element(value, str(position)))
        elif target is not None:
            self.visit(target)
        return value

    def _assign(self, node: ast.Assign) -> None:
        value = self.visit(node.value)
        for target in node.targets:
            self._bind(target, value)

    def _assign_one(self, node: ast.AnnAssign | ast.NamedExpr) -> Value | None:
        return self._bind(node.target, self.visit(node.value)) if node.value else None

    def _augment(self, node: ast.AugAssign) -> None:
        self._bind(node.target, self._operate(self.visit(node.target), node.op, self.visit(node.value)))

    def _operate(self, left: Value, operator: ast.operator, right: Value) -> Value:
        if isinstance(operator, ast.Add):
            return self.runtime.added(left, right)
        if isinstance(operator, ast.Mod) and isinstance(left, str):
            return self.runtime.call(self.runtime.attribute(str(left), "__mod__"), [right])
        is_name = isinstance(right, str) and not right.isdecimal()
        if isinstance(operator, ast.Div) and (isinstance(left, PathText) or is_name):
            return self.runtime.path([left, right], restarts=True)
        flags = [each for each in (left, right) if isinstance(each, Name) and each.dotted.startswith("os.O_")]
        return max(flags, key=lambda flag: ("TRUNC" in flag.dotted, "WR" in flag.dotted), default=UNKNOWN)

    def _either(self, nodes: list[ast.expr]) -> Value:
        values = self._sequence(nodes)
        if all(isinstance(value, str) for value in values):
            either = self.runtime.one_of(values, "either")
            return PathText(either) if isinstance(values[0], PathText) else either
        return next((value for value in values if not isinstance(value, Name)), values[0])

    def _conditional(self, node: ast.IfExp) -> Value:
        self.visit(node.test)
        return self._either([node.body, node.orelse])

    def _lambda(self, node: ast.Lambda) -> None:
        self.runtime.loop_variables.update(parameter.arg for parameter in node.args.args)
        self._children(node)

    def _sequence(self, nodes: list[ast.expr]) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            values += items(self.visit(node.value)) if isinstance(node, ast.Starred) else [self.visit(node)]
        self.runtime.spend(len(values))
        return values

    def _dictionary(self, node: ast.Dict) -> Value:
        keys = [UNKNOWN if key is None else self.visit(key) for key in node.keys]
        return {self.runtime.text(key): self.visit(value) for key, value in zip(keys, node.values, strict=True)}

    def _subscript(self, node: ast.Subscript) -> Value:
        owner, bounds = self.visit(node.value), node.slice
        if isinstance(owner, list) and isinstance(bounds, ast.Slice) and bounds.lower and not bounds.upper:
            start = self.visit(bounds.lower)
            return owner[int(start) :] if isinstance(start, str) and start in ("1", "2") else owner
        return self.runtime.element(owner, self.visit(bounds))

    def _call(self, node: ast.Call) -> Value:
        function, arguments = self.visit(node.func), self._sequence(node.args)
        keywords = {keyword.arg or "": self.visit(keyword.value) for keyword in node.keywords}
        if isinstance(function, Name) and function.dotted in self.definitions:
            definition = self.definitions[function.dotted]
            repeats = definition not in self.uncalled and not self.runtime.run.walker.has_spare_work()
            return UNKNOWN if repeats else self.enter(definition, arguments, keywords)
        if isinstance(function, Name) and function.dotted in ("list.append", "list.extend"):
            grown = self.runtime.added(function.receiver or [], [each for one in arguments for each in items(one)])
            if isinstance(node.func, ast.Attribute) and isinstance(node.func.value, ast.Name):
                self._bind(node.func.value, grown)
        mode = getattr(node.args[-1], "value", None) if node.args else None
        if isinstance(function, Name) and function.dotted.endswith("chmod") and type(mode) is int:
            arguments[-1:] = [oct(mode)]
        self.runtime.reach(line=node.lineno)
        return self.runtime.call(function, arguments, keywords)

    def _define(self, node: Definition) -> None:
        for decorator in node.decorator_list:
            self.visit(decorator)
        self.definitions["def " + node.name] = node
        self.runtime.variables[node.name] = Name("def " + node.name)
        self.uncalled[node] = None

    def _class(self, node: ast.ClassDef) -> None:
        outside = dict(self.runtime.variables)  # a method called `open` hides nothing
        self.runtime.spend(len(outside))
        self._children(node)
        self.runtime.variables = outside

    def enter(self, node: Definition, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        runtime, signature = self.runtime, node.args
        self.uncalled.pop(node, None)
        if node in self.active:
            return UNKNOWN
        names = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
        given: dict[str, Value] = {name: Name(f"{node.name}.{name}") for name in names}
        given |= zip(reversed(names), reversed(self._sequence(signature.defaults)), strict=False)
        given |= zip(names, arguments, strict=False)
        if signature.vararg:
            given[signature.vararg.arg] = arguments[len(names) :]
        runtime.spend(len(runtime.variables))
        outside, runtime.variables = runtime.variables, runtime.variables | given | keywords
        self.active.add(node)
        self.returned, outer, self.yielded = UNKNOWN, self.yielded, []
        self._block(node.body)
        self.active.discard(node)
        runtime.variables = outside
        result, self.returned, self.yielded = self.yielded or self.returned, UNKNOWN, outer
        return result

    def _return(self, node: ast.Return) -> None:
        self.returned = self.visit(node.value) if node.value else UNKNOWN

    def _yield(self, node: ast.Yield | ast.YieldFrom) -> None:
        """A generator stands for the list of what it yields."""
        value = self.visit(node.value) if node.value else UNKNOWN
        self.yielded += items(value) if isinstance(node, ast.YieldFrom) else [value]

    def _block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.visit(statement)

    def _rounds(self, iterable: ast.expr) -> list[Value]:
        """The values to go round a loop with. Of a long list, paths matter most."""
        values = items(self.visit(iterable)) or [UNKNOWN]
        if not self.runtime.run.walker.has_spare_work():
            return values[:1]
        if len(values) > _MOST_ROUNDS:
            self.runtime.spend(len(values))
            return [each for each in values if isinstance(each, str) and "/" in each][:_MOST_ROUNDS] + values[:2]
        return values

    def _for(self, node: ast.For | ast.AsyncFor) -> None:
        for value in self._rounds(node.iter):
            self._bind(node.target, value)
            self._block(node.body)
        self._block(node.orelse)

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp, level: int = 0) -> list[Value]:
        if level == len(node.generators):
            return [self.visit(node.elt)]
        generator, values = node.generators[level], []
        for value in self._rounds(generator.iter):
            self._bind(generator.target, value)
            self._sequence(generator.ifs)
            values += self._comprehension(node, level + 1)
        return values


def _marks_in(text: str) -> set[str]:
    return set() if text.isascii() else {char for char in text if char >= marks.FIRST}


_VISITORS: dict[type, Callable[[_Follower, Any], Value | None]] = {
    ast.Constant: _Follower._constant,
    ast.Name: _Follower._name,
    ast.Import: _Follower._import,
    ast.ImportFrom: _Follower._import_from,
    ast.Assign: _Follower._assign,
    ast.AugAssign: _Follower._augment,
    ast.Dict: _Follower._dictionary,
    ast.Subscript: _Follower._subscript,
    ast.Call: _Follower._call,
    ast.ClassDef: _Follower._class,
    ast.Return: _Follower._return,
    ast.IfExp: _Follower._conditional,
    ast.Lambda: _Follower._lambda,
    ast.BoolOp: lambda self, node: self._either(node.values),
    ast.Attribute: _Follower._attribute,
    ast.If: _Follower._if,
    ast.BinOp: lambda self, node: self._operate(self.visit(node.left), node.op, self.visit(node.right)),
    ast.JoinedStr: lambda self, node: self.runtime.joined(self._sequence(node.values)),
    ast.withitem: lambda self, node: self._bind(node.optional_vars, self.visit(node.context_expr)),
    **dict.fromkeys((ast.FormattedValue, ast.Await), lambda self, node: self.visit(node.value)),
    **dict.fromkeys((ast.List, ast.Tuple, ast.Set), lambda self, node: self._sequence(node.elts)),
    **dict.fromkeys((ast.AnnAssign, ast.NamedExpr), _Follower._assign_one),
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef), _Follower._define),
    **dict.fromkeys((ast.Yield, ast.YieldFrom), _Follower._yield),
    **dict.fromkeys((ast.For, ast.AsyncFor), _Follower._for),
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.GeneratorExp), _Follower._comprehension),
}
