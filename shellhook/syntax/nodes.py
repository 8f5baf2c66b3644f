"""The tree that the parser builds. `start` and `end` are offsets into the parsed text."""

from __future__ import annotations


class Literal:
    """Text with its quotes and escapes taken off. Globs, braces and `~` are live only where it is not `quoted`."""

    __slots__ = ("quoted", "text")

    def __init__(self, text: str, quoted: bool) -> None:
        self.text = text
        self.quoted = quoted


class Parameter:
    """`$name` or `${name[index]<operator>argument}`.

    `operator` is as written (`:-`, `:?`, `%%`, `/`, `:`…), empty for a plain value, `length` for `${#name}`, and
    `other` for indirection, zsh flags and the like. `argument` is everything after the operator.
    """

    __slots__ = ("argument", "index", "name", "operator", "quoted", "source")

    def __init__(
        self,
        name: str,
        quoted: bool,
        source: str,
        operator: str = "",
        argument: Word | None = None,
        index: Word | None = None,
    ) -> None:
        self.name = name
        self.quoted = quoted
        self.source = source
        self.operator = operator
        self.argument = argument
        self.index = index


class Substitution:
    """Commands inside a word. `kind` is `$(` (backticks too), `<(`, `>(`, `=(`, or `qualifier` for zsh's `*(e:…:)`."""

    __slots__ = ("body", "kind", "quoted", "source")

    def __init__(self, kind: str, body: Node, quoted: bool, source: str) -> None:
        self.kind = kind
        self.body = body
        self.quoted = quoted
        self.source = source


class Arithmetic:
    """`$(( … ))` or `$[ … ]`. The expression is kept as a word for the substitutions that it may hold."""

    __slots__ = ("expression", "source")

    def __init__(self, expression: Word, source: str) -> None:
        self.expression = expression
        self.source = source


Part = Literal | Parameter | Substitution | Arithmetic


class Word:
    """`plain` is the word's value when nothing in it can expand (no `$`, and no live glob, brace or `~`), else None."""

    __slots__ = ("end", "parts", "plain", "start")

    def __init__(self, parts: list[Part], plain: str | None, start: int, end: int) -> None:
        self.parts = parts
        self.plain = plain
        self.start = start
        self.end = end


class Assignment:
    """`name=value`, `name+=value`, `name[index]=value`, or `name=(values)` with `array` set."""

    __slots__ = ("append", "array", "index", "name", "values")

    def __init__(self, name: str, values: list[Word], array: bool, append: bool, index: Word | None) -> None:
        self.name = name
        self.values = values
        self.array = array
        self.append = append
        self.index = index


class Redirect:
    """`descriptor` is what stands before the operator (`2`, `{fd}`, or nothing). A heredoc's `target` is its body."""

    __slots__ = ("descriptor", "end", "operator", "start", "target")

    def __init__(self, descriptor: str, operator: str, target: Word, start: int, end: int) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.target = target
        self.start = start
        self.end = end


class Simple:
    """A simple command. What `export`, `declare`, `local`, `readonly` and `typeset` assign is in `assignments`."""

    __slots__ = ("assignments", "end", "redirects", "start", "words")

    def __init__(
        self, assignments: list[Assignment], words: list[Word], redirects: list[Redirect], start: int, end: int
    ) -> None:
        self.assignments = assignments
        self.words = words
        self.redirects = redirects
        self.start = start
        self.end = end


class Pipeline:
    """Two or more commands, or one after `!`."""

    __slots__ = ("commands", "negated")

    def __init__(self, commands: list[Node], negated: bool) -> None:
        self.commands = commands
        self.negated = negated


class Sequence:
    """Commands, each with what follows it: `;` (a newline or the end too), `&`, `&&` or `||`."""

    __slots__ = ("items",)

    def __init__(self, items: list[tuple[Node, str]]) -> None:
        self.items = items


class Group:
    """`{ … }` or `( … )`. Any other compound command that has redirects is put in a group that carries them."""

    __slots__ = ("body", "redirects", "subshell")

    def __init__(self, body: Node, subshell: bool, redirects: list[Redirect]) -> None:
        self.body = body
        self.subshell = subshell
        self.redirects = redirects


class Choice:
    """`if` or `case`: (condition, body) pairs. `else` has no condition; a case's subject and patterns are Tests."""

    __slots__ = ("branches", "falls_through")

    def __init__(self, branches: list[tuple[Node | None, Node]], falls_through: bool = False) -> None:
        self.branches = branches
        self.falls_through = falls_through  # a branch may run on into the next, as after `;&`


class ForEach:
    """`for`, `select` and zsh's `foreach`. `words` is None for a loop over the positional parameters."""

    __slots__ = ("body", "variable", "words")

    def __init__(self, variable: str, words: list[Word] | None, body: Node) -> None:
        self.variable = variable
        self.words = words
        self.body = body


class Loop:
    """`while`, `until`, `for (( ))` and zsh's `repeat`."""

    __slots__ = ("body", "condition")

    def __init__(self, condition: Node, body: Node) -> None:
        self.condition = condition
        self.body = body


class Test:
    """Words that are expanded and not run: `[[ … ]]` (operators included), `(( … ))`, a case's patterns."""

    __slots__ = ("words",)

    def __init__(self, words: list[Word]) -> None:
        self.words = words


class Function:
    """A definition. zsh's anonymous function has an empty name, and runs at once with `arguments`."""

    __slots__ = ("arguments", "body", "end", "name", "start")

    def __init__(self, name: str, body: Node, arguments: list[Word], start: int, end: int) -> None:
        self.name = name
        self.body = body
        self.arguments = arguments
        self.start = start
        self.end = end


Node = Simple | Pipeline | Sequence | Group | Choice | ForEach | Loop | Test | Function


class Script:
    """All that could be read. `problem` says what could not; `incomplete` means that more input could put it right."""

    __slots__ = ("body", "incomplete", "problem", "problem_at")

    def __init__(self, body: Node, problem: str = "", problem_at: int = 0, incomplete: bool = False) -> None:
        self.body = body
        self.problem = problem
        self.problem_at = problem_at
        self.incomplete = incomplete
