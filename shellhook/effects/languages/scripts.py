"""Follows JavaScript, Perl, Ruby, PHP and the like from their tokens: every call once, in the order written."""

from __future__ import annotations

from shellhook.effects.languages import results, tokens
from shellhook.effects.languages.runtime import Runtime
from shellhook.effects.languages.tokens import Token
from shellhook.effects.languages.values import UNKNOWN, Name, Value, items

_END = tokens.Token("end")
_DOT_JOINS = ("perl", "php")
_JOINERS = {**dict.fromkeys(_DOT_JOINS, "."), "lua": "..", "applescript": "&"}
_WITHOUT_PARENTHESES = ("perl", "ruby", "applescript")
_WITH_KEYWORD_ARGUMENTS = ("python", "r")
_PREFIXES = frozenset(("new", "await", "my", "our", "local", "const", "let", "var", "return"))
_DEFINING = frozenset(("def", "function", "sub"))
_KEYWORDS = frozenset(("if", "unless", "while", "until", "for", "foreach", "or", "and", "do", "end", "then", "else"))
_WORK_PER_TOKEN = 4


def follow(runtime: Runtime, code: str) -> None:
    _Follower(runtime, tokens.read(code, runtime.language)).values()


def _loops_first(given: list[Token]) -> list[Token]:
    """Perl's `unlink for glob "*"` names its files last."""
    ordered: list[Token] = []
    statement: list[Token] = []
    body: list[Token] = []
    for token in [*given, tokens.Token("operator", ";")]:
        if token.text in ("for", "foreach") and statement and not body and statement[-1].kind != "{":
            body, statement = [tokens.Token("operator", ";"), *statement], []
        if token.text == ";":
            ordered += [*statement, *body, token]
            body, statement = [], []
        else:
            statement.append(token)
    return ordered[:-1]


def _loop_variables(given: list[Token]) -> list[str]:
    """What loops and callbacks declare: `f of`, `as $f`, `for my $f`, `|f|`, `f =>`, `(f) =>`, `function (f)`."""
    declared = [
        token
        for before, token, after in zip([_END, *given], given, [*given[1:], _END], strict=False)
        if after.text in ("of", "in", "=>") or before.text in ("as", "for", "foreach", "my", "|", "function")
    ]
    return [name.text for token in declared for name in (token, *token.parts[:1]) if name.kind == "name"]


class _Follower:
    """Reads the tokens of one group."""

    def __init__(self, runtime: Runtime, given: list[Token], bracketed: bool = False) -> None:
        self.runtime = runtime
        has_keywords = bracketed and runtime.language in _WITH_KEYWORD_ARGUMENTS
        self.pair_signs = (":", "=") if has_keywords else (":",) if runtime.language == "js" else (":", "=>")
        self.language = runtime.language
        self.tokens = _loops_first(given) if self.language == "perl" else given
        self.position = 0
        self.table: dict[str, Value] = {}  # `key: value` and `key => value`
        runtime.spend(_WORK_PER_TOKEN * len(given))
        runtime.loop_variables.update(_loop_variables(given))

    def _peek(self, ahead: int = 0) -> Token:
        position = self.position + ahead
        return self.tokens[position] if position < len(self.tokens) else _END

    def _take(self, *texts: str) -> bool:
        found = self._peek().text in texts
        self.position += found
        return found

    def values(self) -> list[Value]:
        """The value of each item between commas. Whatever else is there is followed for its calls."""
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
        token = self._peek()
        if self._peek(1).text not in self.pair_signs or token.kind not in ("name", "string"):
            return self._expression()
        key = token.text or self.runtime.text(self._string(token))
        self.position += 2
        self._take("\n")
        self.table[key] = self._expression()
        return None

    def _inside(self, group: Token) -> list[Value]:
        inner = _Follower(self.runtime, group.parts, bracketed=group.kind == "(")
        values = inner.values()
        return [*values, inner.table] if inner.table else values

    def _expression(self) -> Value:
        while self._take(*_PREFIXES):
            pass
        if self._binds():
            return UNKNOWN
        value = self._term()
        while self._joins():
            value = self.runtime.added(value, self._term())
        return value

    def _joins(self) -> bool:
        joins = self._take(_JOINERS.get(self.language, "+"))
        if joins:
            self._take("\n")
        return joins

    def _binds(self) -> bool:
        """An assignment, an import, or the head of a loop."""
        token, following, variables = self._peek(), self._peek(1), self.runtime.variables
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
            self.position += 1 + 2 * (following.text == "my")
            self._note_list(self._term())
        else:
            return False
        return True

    def _note_function(self, name: str, parameters: Token, body: Token) -> None:
        if parameters.kind == "(" and body.kind == "{":
            listed = zip([tokens.Token("operator", ","), *parameters.parts], parameters.parts, strict=False)
            self.runtime.bodies[name] = [each.text for before, each in listed if before.text == ","], body.parts

    def _enter(self, name: str, arguments: list[Value]) -> None:
        """Follow one of the script's own functions again, now that it is given something known."""
        runtime = self.runtime
        if any(isinstance(each, str) for each in arguments) and runtime.run.walker.has_spare_work():
            definition = parameters, body = runtime.bodies.pop(name)  # so that it cannot call itself
            outside = runtime.variables
            runtime.spend(len(outside))
            runtime.variables = outside | dict(zip(parameters, arguments, strict=False))
            _Follower(runtime, body).values()
            runtime.variables, runtime.bodies[name] = outside, definition

    def _note_list(self, value: Value) -> None:
        if isinstance(value, list):
            self.runtime.each = value

    def _assign(self, target: Token, operator: str, value: Value) -> None:
        runtime = self.runtime
        if target.kind == "name":
            before = runtime.variable(target.text)
            runtime.variables[target.text] = value if operator in ("=", "<-") else runtime.added(before, value)
            return
        names = [token for token in target.parts if token.text != "\n"]
        for position, token in enumerate(names):  # `{ rmSync, unlink: remove } = fs`
            if token.kind == "name":
                renamed = position > 1 and names[position - 1].text == ":"
                key = names[position - 2 * renamed].text if target.kind == "{" else str(position // 2)
                runtime.variables[token.text] = runtime.element(value, key)

    def _term(self) -> Value:
        while self._take(*_PREFIXES):
            pass
        token = self._peek()
        if token is _END or (token.kind == "operator" and token.text != ":"):
            return UNKNOWN
        self.position += 1
        if token.position:
            self.runtime.reach(position=token.position)
        value = self._primary(token)
        while token.text not in _KEYWORDS and (after := self._postfix(value)) is not None:
            value = after
        return value

    def _primary(self, token: Token) -> Value:
        runtime = self.runtime
        if token.kind == "name":
            return token.text if token.text[0].isdigit() else runtime.variable(token.text)
        if token.kind in ("(", "[", "{"):
            values = self._inside(token)
            if token.kind == "{":
                tables = [each for each in values if isinstance(each, dict)]
                return tables[-1] if tables else {"…": UNKNOWN} if token.parts else {}
            return values[0] if token.kind == "(" and len(values) == 1 else values
        if token.kind in ("pattern", "operator"):
            return UNKNOWN
        text = self._string(token)
        if token.kind == "command":
            return Name("output", None, runtime.run.script(text))
        if token.kind == "glob":
            return runtime.call(Name("glob"), [text])
        return [*text.split()] if token.kind == "words" else text

    def _string(self, token: Token) -> str:
        pieces = [part.text if part.kind == "text" else self._interpolated(part) for part in token.parts]
        return self.runtime.joined(pieces)

    def _interpolated(self, group: Token) -> Value:
        if self.language == "perl" and [part.kind for part in group.parts] == ["name"]:  # `${name}`
            return self.runtime.variable("$" + group.parts[0].text.lstrip("$"))
        return self._primary(group)

    def _postfix(self, value: Value) -> Value | None:
        """The value after one more attribute, subscript or call. None if nothing follows."""
        runtime, token = self.runtime, self._peek()
        if isinstance(value, Name) and value.dotted.startswith("list."):
            self._note_list(value.receiver or UNKNOWN)
        callee = self._peek(-1).text
        if token.kind == "(" and (isinstance(value, Name) or callee in runtime.bodies):
            value = value if isinstance(value, Name) else UNKNOWN
            self.position += 1
            arguments = self._arguments(value, token)
            if callee in runtime.bodies:
                self._enter(callee, arguments)
            runtime.reach(position=token.position)
            return self._called(value, arguments)
        is_module = isinstance(value, Name) and "." not in value.dotted and self._is_dot(token.text)
        if self.language in _WITHOUT_PARENTHESES and runtime.knows(value) and not is_module:
            return self._called(value, self._bare_arguments())
        if token.kind == "[" or (token.kind == "{" and self.language == "perl" and _is_variable(value)):
            self.position += 1
            return self._subscripted(value, self._inside(token))
        if token.kind == "string" and self.language in ("js", "lua") and runtime.knows(value):  # $`rm -rf x`
            self.position += 1
            return self._called(value, [self._string(token)])
        ahead = int(token.text == "\n")
        if self._is_dot(self._peek(ahead).text) and (name := self._peek(ahead + 1)).kind == "name":
            self.position += ahead + 2
            return runtime.attribute(value, name.text)
        return None

    def _is_dot(self, text: str) -> bool:
        return text in ("->", "::", "?.", "&.") or (text == "." and self.language not in _DOT_JOINS)

    def _arguments(self, function: Name, group: Token) -> list[Value]:
        if function.dotted in ("find", "finddepth") and self.language == "perl":  # its callback comes before its folder
            self.runtime.call(function, [self._string(part) for part in group.parts if part.kind == "string"])
        return self._inside(group)

    def _called(self, function: Value, arguments: list[Value]) -> Value:
        result = self.runtime.call(function, arguments)
        if isinstance(result, Name) and self.language in _WITHOUT_PARENTHESES and self.runtime.knows(result):
            return Name(result.dotted + "()", None, result.stream)  # or it would be taken for another call
        return result

    def _subscripted(self, owner: Value, keys: list[Value]) -> Value:
        if isinstance(owner, Name) and owner.dotted == "Dir":
            return self.runtime.call(Name("Dir.[]"), keys)
        key = keys[0] if keys else UNKNOWN
        is_bare_word = isinstance(key, Name) and self.language == "perl" and not _is_variable(key)
        return self.runtime.element(owner, key.dotted if isinstance(key, Name) and is_bare_word else key)

    def _bare_arguments(self) -> list[Value]:
        arguments: list[Value] = []
        outside, self.table = self.table, {}
        while (token := self._peek()).kind not in ("end", "{") and token.text not in _KEYWORDS:
            if token.kind == "operator" and not self._take("*", ":"):
                break
            arguments += items(self._item()) if self.language == "perl" else [self._item() or {}]
            if not self._take(","):
                break
            self._take("\n")
        table, self.table = self.table, outside
        return [*arguments, table] if table else arguments


def _is_variable(value: Value) -> bool:
    return isinstance(value, Name) and value.dotted.startswith("$")
