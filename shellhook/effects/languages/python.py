"""Follows Python through its syntax tree: imports and their aliases, variables, loops and the script's functions."""

import ast
import warnings
from collections.abc import Callable
from typing import Any

from shellhook.effects.languages.library.results import ParsedArguments
from shellhook.effects.languages.runtime import UNKNOWN, Name, PathText, Runtime, Value, as_list, first_stream
from shellhook.syntax import marks

_Definition = ast.FunctionDef | ast.AsyncFunctionDef

_WORK_PER_NODE = 8
_MOST_ROUNDS = 64
_EQUALITIES = (ast.Eq, ast.NotEq, ast.In, ast.NotIn)
_ENTRY_POINTS = ("main", "cli", "run")
_LARGEST_INDEX = 9999


def follow(runtime: Runtime, code: str) -> bool:
    """Record what Python code would do, and return True.

    Returns False if the code does not parse: it may be for another version, be half typed, or hold a shell value.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return False
    follower = _Follower(runtime, code)
    follower.visit(tree)
    # Methods and callbacks get called in ways that are not followed, so each is entered once with unknown arguments.
    while pending := [node for node in follower.uncalled if follower.may_be_called(node)]:
        runtime.spend(len(follower.uncalled))
        for node in reversed(pending):
            if node in follower.uncalled:
                follower.enter(node, [], {})
    return True


class _Follower:
    """Visits the nodes of one syntax tree in the order that they would run. `_VISITORS` gives the method for each."""

    def __init__(self, runtime: Runtime, code: str) -> None:
        self.runtime = runtime
        self.own_marks = _marks_in(code)
        self.definitions: dict[str, _Definition] = {}
        self.uncalled: dict[_Definition, None] = {}  # an ordered set
        self.active: set[_Definition] = set()  # the functions being followed, so that recursion ends
        self.starred_modules: set[str] = set()
        self.returned: Value = UNKNOWN
        self.yielded: list[Value] = []
        self.mentioned: set[str] = set()  # the names and attributes that the code so far has used

    def may_be_called(self, node: _Definition) -> bool:
        """Return whether a function may run although no call of it was seen.

        A file holds more than one run needs: a tool's other subcommands, and what only its importers use.
        """
        if self.runtime.source is None or node.name.startswith("__") or "." + node.name in self.mentioned:
            return True
        words = [word.replace("-", "_") for word in self.runtime.arguments if not word.startswith("-")]
        if any(f"_{word}_" in f"_{node.name}_" for word in words):
            return True
        return bool(node.decorator_list or node.name in self.mentioned) and (not words or node.name in _ENTRY_POINTS)

    def visit(self, node: Any) -> Value:
        self.runtime.spend(_WORK_PER_NODE)
        result = _VISITORS.get(type(node), _Follower._children)(self, node)
        return UNKNOWN if result is None else result

    def _children(self, node: ast.AST) -> Value:
        values = [self.visit(child) for child in ast.iter_child_nodes(node)]
        return Name("…", None, first_stream(values))

    def _constant(self, node: ast.Constant) -> Value:
        value = node.value.decode(errors="replace") if isinstance(node.value, bytes) else node.value
        if isinstance(value, str):  # an escape such as \U000f0010 must not pass for one of the walk's marks
            return value if self.own_marks.issuperset(_marks_in(value)) else marks.without_marks(value)
        return str(value) if type(value) is int and value <= _LARGEST_INDEX else Name(str(bool(value)))

    def _name(self, node: ast.Name) -> Value:
        self.mentioned.add(node.id)
        self.runtime.spend(len(self.starred_modules))
        if node.id not in self.runtime.variables:
            for module in self.starred_modules:
                if self.runtime.knows(imported := self.runtime.attribute(Name(module), node.id)):
                    return imported
        return self.runtime.variable(node.id)

    def _attribute(self, node: ast.Attribute) -> Value:
        self.mentioned.add("." + node.attr)
        return self.runtime.attribute(self.visit(node.value), node.attr)

    def _if(self, node: ast.If) -> None:
        self.visit(node.test)
        holds = self._holds(node.test) if self.runtime.source else None
        if holds is not None:
            self._block(node.body if holds else node.orelse)
            return
        # Either branch may run, so afterwards a path has any value that one of them has left in it.
        before = self._texts()
        narrowed = self._narrow(node.test)
        self._block(node.body)
        variables = self.runtime.variables
        variables |= {name: before[name] for name, value in narrowed.items() if variables.get(name) is value}
        taken = self._texts()
        self._block(node.orelse)
        for name, last in self._texts().items():
            other = taken.get(name, last) if taken.get(name) != last else before.get(name, last)
            if other != last and "/" in other + last and " " not in other + last:  # a path, and no command line
                either = self.runtime.run.walker.either(f"<{name}>", [other, last])
                self.runtime.variables[name] = PathText(either) if PathText in (type(other), type(last)) else either

    def _holds(self, test: ast.expr) -> bool | None:
        """Evaluate a test of the script's own arguments, so that `tool.py list` is not judged as `tool.py wipe`.

        Returns None if the arguments do not settle it.
        """
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            inner = self._holds(test.operand)
            return None if inner is None else not inner
        if isinstance(test, ast.BoolOp):
            outcomes = {self._holds(each) for each in test.values}
            deciding = isinstance(test.op, ast.Or)  # one True decides an `or`, and one False an `and`
            if deciding in outcomes:
                return deciding
            return None if None in outcomes else not deciding
        if isinstance(test, ast.Compare):
            return self._compare(test.left, test.ops[0], test.comparators[0])
        value = self._own_argument(test)
        return {"True": True, "False": False}.get(value.dotted) if isinstance(value, Name) else None

    def _compare(self, one: ast.expr, operator: ast.cmpop, other: ast.expr) -> bool | None:
        if all(self._own_argument(side) is None for side in (one, other)) or not isinstance(operator, _EQUALITIES):
            return None
        left, right = as_list(self.visit(one)), as_list(self.visit(other))
        if len(left) != 1 or not all(isinstance(each, str) and marks.is_plain(each) for each in (*left, *right)):
            return None
        return (left[0] in right) == isinstance(operator, ast.Eq | ast.In)

    def _own_argument(self, node: ast.expr) -> Value | None:
        """Return the value of `args.force`, `sys.argv` or `sys.argv[1]`, and None for any other expression."""
        owner = node.value if isinstance(node, ast.Subscript) else node
        if not isinstance(owner, ast.Attribute) or not isinstance(owner.value, ast.Name):
            return None
        is_parsed = isinstance(self.visit(owner.value), ParsedArguments)
        return self.visit(node) if is_parsed or (owner.value.id, owner.attr) == ("sys", "argv") else None

    def _texts(self) -> dict[str, str]:
        """Return the variables whose values are text."""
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
        self._bind(node.target, self._binary_operation(self.visit(node.target), node.op, self.visit(node.value)))

    def _binary_operation(self, left: Value, operator: ast.operator, right: Value) -> Value:
        if isinstance(operator, ast.Add):
            return self.runtime.added(left, right)
        if isinstance(operator, ast.Mod) and isinstance(left, str):
            return self.runtime.call(self.runtime.attribute(str(left), "__mod__"), [right])
        is_name = isinstance(right, str) and not right.isdecimal()
        if isinstance(operator, ast.Div) and (isinstance(left, PathText) or is_name):
            return self.runtime.path([left, right], restarts=True)
        # Of `os.O_WRONLY | os.O_TRUNC`, keep the flag that does most harm.
        flags = [each for each in (left, right) if isinstance(each, Name) and each.dotted.startswith("os.O_")]
        return max(flags, key=lambda flag: ("TRUNC" in flag.dotted, "WR" in flag.dotted), default=UNKNOWN)

    def _any_of(self, nodes: list[ast.expr]) -> Value:
        values = self._sequence(nodes)
        if all(isinstance(value, str) for value in values):
            either = self.runtime.one_of(values, "either")
            return PathText(either) if isinstance(values[0], PathText) else either
        return next((value for value in values if not isinstance(value, Name)), values[0])

    def _conditional(self, node: ast.IfExp) -> Value:
        self.visit(node.test)
        return self._any_of([node.body, node.orelse])

    def _lambda(self, node: ast.Lambda) -> None:
        self.runtime.loop_variables.update(parameter.arg for parameter in node.args.args)
        self._children(node)

    def _sequence(self, nodes: list[ast.expr]) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            values += as_list(self.visit(node.value)) if isinstance(node, ast.Starred) else [self.visit(node)]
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
            grown = self.runtime.added(function.receiver or [], [each for one in arguments for each in as_list(one)])
            if isinstance(node.func, ast.Attribute) and isinstance(node.func.value, ast.Name):
                self._bind(node.func.value, grown)
        mode = getattr(node.args[-1], "value", None) if node.args else None
        if isinstance(function, Name) and function.dotted.endswith("chmod") and type(mode) is int:
            arguments[-1:] = [oct(mode)]  # as the chmod command would be given it
        self.runtime.set_origin(line=node.lineno)
        return self.runtime.call(function, arguments, keywords)

    def _define(self, node: _Definition) -> None:
        for decorator in node.decorator_list:
            self.visit(decorator)
        self.definitions["def " + node.name] = node
        self.runtime.variables[node.name] = Name("def " + node.name)
        self.uncalled[node] = None

    def _class(self, node: ast.ClassDef) -> None:
        outside = dict(self.runtime.variables)  # restored below, so that a method named `open` hides no built-in
        self.runtime.spend(len(outside))
        self._children(node)
        self.runtime.variables = outside

    def enter(self, node: _Definition, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        """Follow a call of one of the script's own functions, and return its result."""
        runtime = self.runtime
        signature = node.args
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
        outer_variables = runtime.variables
        outer_yielded = self.yielded
        runtime.variables = outer_variables | given | keywords
        self.returned = UNKNOWN
        self.yielded = []
        self.active.add(node)
        self._block(node.body)
        self.active.discard(node)
        result = self.yielded or self.returned
        runtime.variables = outer_variables
        self.returned = UNKNOWN
        self.yielded = outer_yielded
        return result

    def _return(self, node: ast.Return) -> None:
        self.returned = self.visit(node.value) if node.value else UNKNOWN

    def _yield(self, node: ast.Yield | ast.YieldFrom) -> None:
        """Collect what a generator yields, since its call is taken to return the list of those values."""
        value = self.visit(node.value) if node.value else UNKNOWN
        self.yielded += as_list(value) if isinstance(node, ast.YieldFrom) else [value]

    def _block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.visit(statement)

    def _loop_values(self, iterable: ast.expr) -> list[Value]:
        """Return the values to follow a loop's body with. Of a long list, the paths matter most."""
        values = as_list(self.visit(iterable)) or [UNKNOWN]
        if not self.runtime.run.walker.has_spare_work():
            return values[:1]
        if len(values) > _MOST_ROUNDS:
            self.runtime.spend(len(values))
            return [each for each in values if isinstance(each, str) and "/" in each][:_MOST_ROUNDS] + values[:2]
        return values

    def _for(self, node: ast.For | ast.AsyncFor) -> None:
        for value in self._loop_values(node.iter):
            self._bind(node.target, value)
            self._block(node.body)
        self._block(node.orelse)

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp, level: int = 0) -> list[Value]:
        if level == len(node.generators):
            return [self.visit(node.elt)]
        generator = node.generators[level]
        values = []
        for value in self._loop_values(generator.iter):
            self._bind(generator.target, value)
            self._sequence(generator.ifs)
            for test in generator.ifs:
                self._narrow(test)
            values += self._comprehension(node, level + 1)
        return values

    def _narrow(self, test: ast.expr) -> dict[str, str]:
        """Where `name.endswith(".c")` holds, let a name that stood for `*` stand for `*.c`. Return the new values."""
        match test:
            case ast.BoolOp(ast.And(), operands):
                return {name: value for operand in operands for name, value in self._narrow(operand).items()}
            case ast.Call(ast.Attribute(ast.Name(name), "endswith"), [ast.Constant(str(ending))], []):
                value = self.runtime.variables.get(name)
                if isinstance(value, str) and value.endswith(marks.STAR) and "/" not in ending:
                    narrowed = self.runtime.variables[name] = type(value)(value + marks.without_marks(ending))
                    return {name: narrowed}
        return {}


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
    ast.BoolOp: lambda self, node: self._any_of(node.values),
    ast.Attribute: _Follower._attribute,
    ast.If: _Follower._if,
    ast.BinOp: lambda self, node: self._binary_operation(self.visit(node.left), node.op, self.visit(node.right)),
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
