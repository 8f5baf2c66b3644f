"""The tree that the parser builds. `start` and `end` are offsets into the parsed text.

Nodes are compared and hashed by identity, so that two commands with the same text stay apart. They have no `repr`,
since generating those would delay a host's first call noticeably.
"""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(eq=False, repr=False)
class Literal:
    """Text with its quotes and escapes taken off. Globs, braces and `~` expand only where it is not `quoted`."""

    text: str
    quoted: bool


@dataclass(eq=False, repr=False)
class Parameter:
    """`$name` or `${name[index]<operator>argument}`.

    `operator` is as written (`:-`, `:?`, `%%`, `/`, `:`…), empty for a plain value, `length` for `${#name}`, and
    `other` for indirection, zsh flags and the like. `argument` is everything after the operator.
    """

    name: str
    quoted: bool
    source: str
    operator: str = ""
    argument: Word | None = None
    index: Word | None = None


@dataclass(eq=False, repr=False)
class Substitution:
    """Commands inside a word. `kind` is `$(` (backticks too), `<(`, `>(`, `=(`, or `qualifier` for zsh's `*(e:…:)`."""

    kind: str
    body: Node
    quoted: bool
    source: str


@dataclass(eq=False, repr=False)
class Arithmetic:
    """`$(( … ))` or `$[ … ]`. The expression is kept as a word because it may hold substitutions."""

    expression: Word
    source: str


Part = Literal | Parameter | Substitution | Arithmetic


@dataclass(eq=False, repr=False)
class Word:
    """One word. `plain` is its value if nothing in it can expand (no `$`, glob, brace or `~`), and otherwise None."""

    parts: list[Part]
    plain: str | None
    start: int
    end: int

    def unexpanded(self) -> str:
        """Return the word with its quotes taken off and its expansions as they were written."""
        return "".join(part.text if isinstance(part, Literal) else part.source for part in self.parts)


@dataclass(eq=False, repr=False)
class Assignment:
    """`name=value`, `name+=value`, `name[index]=value`, or `name=(values)` with `array` set."""

    name: str
    values: list[Word]
    array: bool
    append: bool
    index: Word | None


@dataclass(eq=False, repr=False)
class Redirect:
    """One redirect. `descriptor` stands before the operator (`2`, `{fd}`). A heredoc's `target` is its body."""

    descriptor: str
    operator: str
    target: Word
    start: int
    end: int


@dataclass(eq=False, repr=False)
class Simple:
    """A simple command. What `export`, `declare`, `local`, `readonly` and `typeset` assign is in `assignments`."""

    assignments: list[Assignment]
    words: list[Word]
    redirects: list[Redirect]
    start: int
    end: int


@dataclass(eq=False, repr=False)
class Pipeline:
    """Two or more commands joined by `|`, or one command after `!`."""

    commands: list[Node]
    negated: bool


@dataclass(eq=False, repr=False)
class Sequence:
    """Commands, each with the separator that follows it: `;` (a newline or the end too), `&`, `&&` or `||`."""

    items: list[tuple[Node, str]]


@dataclass(eq=False, repr=False)
class Group:
    """`{ … }` or `( … )`. Any other compound command that has redirects is put in a group that carries them."""

    body: Node
    subshell: bool
    redirects: list[Redirect]


@dataclass(eq=False, repr=False)
class Choice:
    """`if` or `case`, as (condition, body) pairs. `else` has no condition; a case's subject and patterns are Tests."""

    branches: list[tuple[Node | None, Node]]
    falls_through: bool = False  # a branch may run on into the next, as after `;&`


@dataclass(eq=False, repr=False)
class ForEach:
    """`for`, `select` and zsh's `foreach`. `words` is None for a loop over the positional parameters."""

    variable: str
    words: list[Word] | None
    body: Node


@dataclass(eq=False, repr=False)
class Loop:
    """`while`, `until`, `for (( ))` and zsh's `repeat`."""

    condition: Node
    body: Node


@dataclass(eq=False, repr=False)
class Test:
    """Words that are expanded and not run: `[[ … ]]` (operators included), `(( … ))`, or a case's patterns."""

    kind: str  # "[[", "((" or "case"
    words: list[Word]


@dataclass(eq=False, repr=False)
class Function:
    """A function definition. zsh's anonymous function has an empty name, and runs at once with `arguments`."""

    name: str
    body: Node
    arguments: list[Word]
    start: int
    end: int


Node = Simple | Pipeline | Sequence | Group | Choice | ForEach | Loop | Test | Function


@dataclass(eq=False, repr=False)
class Script:
    """The result of parsing: all the commands that could be read, and the first problem."""

    body: Node
    problem: str = ""
    problem_at: int = 0
    incomplete: bool = False  # more input could put the problem right
