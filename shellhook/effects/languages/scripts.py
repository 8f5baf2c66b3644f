"""Follows JavaScript, Perl, Ruby, PHP and the like from their tokens: every call once, in the order written."""

from collections.abc import Sequence

from shellhook.effects.languages import script_tokens
from shellhook.effects.languages.library import results
from shellhook.effects.languages.runtime import UNKNOWN, Name, Runtime, Value, as_list
from shellhook.effects.languages.script_tokens import ScriptToken

_END = ScriptToken("end")
_JOINING_WITH_DOT = ("perl", "php")
_JOINING_OPERATORS = {**dict.fromkeys(_JOINING_WITH_DOT, "."), "lua": "..", "applescript": "&"}
_WITHOUT_PARENTHESES = ("perl", "ruby", "applescript")
_WITH_KEYWORD_ARGUMENTS = ("python", "r")
_PREFIXES = frozenset(("new", "await", "my", "our", "local", "const", "let", "var", "return"))
_DEFINING = frozenset(("def", "function", "sub"))
_KEYWORDS = frozenset(("if", "unless", "while", "until", "for", "foreach", "or", "and", "do", "end", "then", "else"))
_WORK_PER_TOKEN = 4


def follow(runtime: Runtime, code: str) -> None:
    _Follower(runtime, script_tokens.tokenize(code, runtime.language)).values()


def _loops_first(given: Sequence[ScriptToken]) -> list[ScriptToken]:
    """Move each trailing loop before its statement, since Perl's `unlink for glob "*"` names its files last."""
    ordered: list[ScriptToken] = []
    statement: list[ScriptToken] = []
    body: list[ScriptToken] = []
    for token in [*given, ScriptToken("operator", ";")]:
        if token.text in ("for", "foreach") and statement and not body and statement[-1].kind != "{":
            body = [ScriptToken("operator", ";"), *statement]
            statement = []
        if token.text == ";":
            ordered += [*statement, *body, token]
            body, statement = [], []
        else:
            statement.append(token)
    return ordered[:-1]


def _loop_variables(given: Sequence[ScriptToken]) -> list[str]:
    """Return what loops and callbacks declare: `f of`, `as $f`, `for my $f`, `|f|`, `f =>` and `function (f)`."""
    declared = [
        token
        for before, token, after in zip([_END, *given], given, [*given[1:], _END], strict=False)
        if after.text in ("of", "in", "=>") or before.text in ("as", "for", "foreach", "my", "|", "function")
    ]
    return [name.text for token in declared for name in (token, *token.parts[:1]) if name.kind == "name"]


def _pair_signs(language: str, bracketed: bool) -> tuple[str, ...]:
    """Return the operators that stand between a key and its value."""
    if bracketed and language in _WITH_KEYWORD_ARGUMENTS:
        return ":", "="
    return (":",) if language == "js" else (":", "=>")


class _Follower:
    """Follows the tokens of a script, or those between one pair of brackets."""

    def __init__(self, runtime: Runtime, given: Sequence[ScriptToken], bracketed: bool = False) -> None:
        self.runtime = runtime
        self.pair_signs = _pair_signs(runtime.language, bracketed)
        self.language = runtime.language
        self.tokens = _loops_first(given) if self.language == "perl" else given
        self.position = 0
        self.table: dict[str, Value] = {}  # `key: value` and `key => value`
        runtime.spend(_WORK_PER_TOKEN * len(given))
        runtime.loop_variables.update(_loop_variables(given))

    def _peek(self, ahead: int = 0) -> ScriptToken:
        position = self.position + ahead
        return self.tokens[position] if position < len(self.tokens) else _END

    def _take(self, *texts: str) -> bool:
        """Move past the next token if it is one of these, and return whether it was."""
        if self._peek().text not in texts:
            return False
        self.position += 1
        return True

    def values(self) -> list[Value]:
        """Return the value of each item between commas. Whatever else is there is followed for its calls."""
        found: list[Value] = []
        starts_item = True
        while (token := self._peek()) is not _END:
            if token.kind == "operator":
                starts_item = token.text == "," or (starts_item and token.text in ("\n", "...", "*", "\\"))
                self.position += 1
                continue
            value = self._item()
            if starts_item and value is not None:
                found.append(value)
            starts_item = False
        return found

    def _item(self) -> Value | None:
        """Follow one item and return its value. A `key: value` pair goes into the table instead."""
        token = self._peek()
        if self._peek(1).text not in self.pair_signs or token.kind not in ("name", "string"):
            return self._expression()
        key = token.text or self.runtime.text(self._string(token))
        self.position += 2
        self._take("\n")
        self.table[key] = self._expression()
        return None

    def _values_inside(self, group: ScriptToken) -> list[Value]:
        inner = _Follower(self.runtime, group.parts, bracketed=group.kind == "(")
        values = inner.values()
        return [*values, inner.table] if inner.table else values

    def _expression(self) -> Value:
        while self._take(*_PREFIXES):
            pass
        if self._take_binding():
            return UNKNOWN
        value = self._term()
        while self._take_joining_operator():
            value = self.runtime.added(value, self._term())
        return value

    def _take_joining_operator(self) -> bool:
        joins = self._take(_JOINING_OPERATORS.get(self.language, "+"))
        if joins:
            self._take("\n")
        return joins

    def _take_binding(self) -> bool:
        """Follow an assignment, an import, a definition or the head of a loop, and return whether there was one."""
        token, following = self._peek(), self._peek(1)
        variables = self.runtime.variables
        if token.text == "function" and following.kind == "name":
            self._note_function(following.text, self._peek(2), self._peek(3))
        elif following.text == "=" and self._peek(3).text == "=>":
            self._note_function(token.text, self._peek(2), self._peek(4))
        if following.text in ("=", "<-", "+=", ".=") and token.kind in ("name", "{", "("):
            self.position += 2
            self._assign(token, following.text, self._expression())
        elif token.kind == "name" and following.text == "as" and self.language in ("js", "python"):
            variables[self._peek(2).text] = self.runtime.variable(token.text)
            self.position += 3
        elif token.kind == "name" and following.text == "from" and self._peek(2).kind == "string":
            variables[token.text] = results.module_named(self.runtime.text(self._string(self._peek(2))))
            self.position += 3
        elif token.text in _DEFINING and following.kind == "name":
            self.position += 2
        elif token.text in ("of", "in", "for", "foreach") and following.kind != "operator":
            self.position += 3 if following.text == "my" else 1
            self._note_list(self._term())
        else:
            return False
        return True

    def _note_function(self, name: str, parameters: ScriptToken, body: ScriptToken) -> None:
        if parameters.kind == "(" and body.kind == "{":
            listed = zip([ScriptToken("operator", ","), *parameters.parts], parameters.parts, strict=False)
            self.runtime.own_functions[name] = [each.text for before, each in listed if before.text == ","], body.parts

    def _enter(self, name: str, arguments: list[Value]) -> None:
        """Follow one of the script's own functions again, now that it is given something known."""
        runtime = self.runtime
        if any(isinstance(each, str) for each in arguments) and runtime.run.walker.has_spare_work():
            parameters, body = runtime.own_functions.pop(name)  # so that it cannot call itself
            outside = runtime.variables
            runtime.spend(len(outside))
            runtime.variables = outside | dict(zip(parameters, arguments, strict=False))
            _Follower(runtime, body).values()
            runtime.variables = outside
            runtime.own_functions[name] = parameters, body

    def _note_list(self, value: Value) -> None:
        if isinstance(value, list):
            self.runtime.last_listed = value

    def _assign(self, target: ScriptToken, operator: str, value: Value) -> None:
        runtime = self.runtime
        if target.kind == "name":
            before = runtime.variable(target.text)
            runtime.variables[target.text] = value if operator in ("=", "<-") else runtime.added(before, value)
            return
        names = [token for token in target.parts if token.text != "\n"]
        for position, token in enumerate(names):  # `{ rmSync, unlink: remove } = fs`
            if token.kind == "name":
                is_renamed = position > 1 and names[position - 1].text == ":"
                original = names[position - 2] if is_renamed else token
                key = original.text if target.kind == "{" else str(position // 2)
                runtime.variables[token.text] = runtime.element(value, key)

    def _term(self) -> Value:
        while self._take(*_PREFIXES):
            pass
        token = self._peek()
        if token is _END or (token.kind == "operator" and token.text != ":"):
            return UNKNOWN
        self.position += 1
        if token.position:
            self.runtime.set_origin(position=token.position)
        value = self._primary(token)
        while token.text not in _KEYWORDS and (after := self._postfix(value)) is not None:
            value = after
        return value

    def _primary(self, token: ScriptToken) -> Value:
        runtime = self.runtime
        if token.kind == "name":
            return token.text if token.text[0].isdigit() else runtime.variable(token.text)
        if token.kind in ("(", "[", "{"):
            values = self._values_inside(token)
            if token.kind == "{":
                tables = [each for each in values if isinstance(each, dict)]
                if tables:
                    return tables[-1]
                return {"…": UNKNOWN} if token.parts else {}  # only an empty filter matches every record
            return values[0] if token.kind == "(" and len(values) == 1 else values
        if token.kind in ("pattern", "operator"):
            return UNKNOWN
        text = self._string(token)
        if token.kind == "command":
            return Name("output", None, runtime.run.script(text))
        if token.kind == "glob":
            return runtime.call(Name("glob"), [text])
        return [*text.split()] if token.kind == "words" else text

    def _string(self, token: ScriptToken) -> str:
        pieces = [part.text if part.kind == "text" else self._interpolated(part) for part in token.parts]
        return self.runtime.joined(pieces)

    def _interpolated(self, group: ScriptToken) -> Value:
        if self.language == "perl" and [part.kind for part in group.parts] == ["name"]:  # `${name}`
            return self.runtime.variable("$" + group.parts[0].text.lstrip("$"))
        return self._primary(group)

    def _postfix(self, value: Value) -> Value | None:
        """Return the value after one more attribute, subscript or call, or None if none follows."""
        runtime = self.runtime
        token = self._peek()
        if isinstance(value, Name) and value.dotted.startswith("list."):
            self._note_list(value.receiver or UNKNOWN)
        callee = self._peek(-1).text
        if token.kind == "(" and (isinstance(value, Name) or callee in runtime.own_functions):
            value = value if isinstance(value, Name) else UNKNOWN
            self.position += 1
            arguments = self._arguments(value, token)
            if callee in runtime.own_functions:
                self._enter(callee, arguments)
            runtime.set_origin(position=token.position)
            return self._call(value, arguments)
        is_module = isinstance(value, Name) and "." not in value.dotted and self._is_dot(token.text)
        if self.language in _WITHOUT_PARENTHESES and runtime.knows(value) and not is_module:
            return self._call(value, self._bare_arguments())
        if token.kind == "[" or (token.kind == "{" and self.language == "perl" and _is_variable(value)):
            self.position += 1
            return self._subscript(value, self._values_inside(token))
        if token.kind == "string" and self.language in ("js", "lua") and runtime.knows(value):  # $`rm -rf x`
            self.position += 1
            return self._call(value, [self._string(token)])
        ahead = 1 if token.text == "\n" else 0  # a chain of methods may go on in the next line
        if self._is_dot(self._peek(ahead).text) and (name := self._peek(ahead + 1)).kind == "name":
            self.position += ahead + 2
            return runtime.attribute(value, name.text)
        return None

    def _is_dot(self, text: str) -> bool:
        return text in ("->", "::", "?.", "&.") or (text == "." and self.language not in _JOINING_WITH_DOT)

    def _arguments(self, function: Name, group: ScriptToken) -> list[Value]:
        if function.dotted in ("find", "finddepth") and self.language == "perl":  # its callback comes before its folder
            self.runtime.call(function, [self._string(part) for part in group.parts if part.kind == "string"])
        return self._values_inside(group)

    def _call(self, function: Value, arguments: list[Value]) -> Value:
        result = self.runtime.call(function, arguments)
        if isinstance(result, Name) and self.language in _WITHOUT_PARENTHESES and self.runtime.knows(result):
            return Name(result.dotted + "()", None, result.stream)  # or it would be taken for another call
        return result

    def _subscript(self, owner: Value, keys: list[Value]) -> Value:
        if isinstance(owner, Name) and owner.dotted == "Dir":
            return self.runtime.call(Name("Dir.[]"), keys)
        key = keys[0] if keys else UNKNOWN
        is_bare_word = isinstance(key, Name) and self.language == "perl" and not _is_variable(key)
        return self.runtime.element(owner, key.dotted if isinstance(key, Name) and is_bare_word else key)

    def _bare_arguments(self) -> list[Value]:
        """Follow the arguments of a call that has no parentheses."""
        arguments: list[Value] = []
        outside, self.table = self.table, {}
        while (token := self._peek()).kind not in ("end", "{") and token.text not in _KEYWORDS:
            if token.kind == "operator" and not self._take("*", ":"):
                break
            arguments += as_list(self._item()) if self.language == "perl" else [self._item() or {}]
            if not self._take(","):
                break
            self._take("\n")
        table, self.table = self.table, outside
        return [*arguments, table] if table else arguments


def _is_variable(value: Value) -> bool:
    return isinstance(value, Name) and value.dotted.startswith("$")
