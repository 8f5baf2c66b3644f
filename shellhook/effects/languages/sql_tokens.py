"""Splits SQL into statements. Strings and comments differ by dialect, and decide what is code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from shellhook.core import limits
from shellhook.effects.languages import unread

# A term is a word or symbol as written, a string's content after a `'`, or the terms between a pair of parentheses.
Term = str | list["Term"]

_PLAIN_STRING = r"'(?:[^']|'')*+'?"
_ESCAPING_STRING = r"'(?:[^'\\]|\\.|'')*+'?"
_COMMENT = r"--[^\n]*+|/\*.*?(?:\*/|\Z)"
_NAME = r'"[^"]*+"?|`[^`]*+`?'
_DOLLAR_STRING = r"\$(?P<tag>\w*+)\$.*?(?:\$(?P=tag)\$|\Z)"
_BACKSLASH_COMMAND = r"\\[^\n\\]*+"
_LINE_START = r"(?<![^\n])[ \t]*+"


class _Dialect(NamedTuple):
    """The patterns of one dialect's tokens."""

    comment: str
    string: str
    quoted_name: str
    client_command: str


_DIALECTS = {
    "standard": _Dialect(
        _COMMENT, rf"[eE]{_ESCAPING_STRING}|{_PLAIN_STRING}|{_DOLLAR_STRING}", _NAME, _BACKSLASH_COMMAND
    ),
    "mysql": _Dialect(
        r"--(?!\S)[^\n]*+|#[^\n]*+|/\*M?!\d*+|\*/|/\*.*?(?:\*/|\Z)",  # what stands in `/*! … */` is run
        rf'{_ESCAPING_STRING}|"(?:[^"\\]|\\.)*+"?',
        _NAME,
        rf"\\[gG]|{_BACKSLASH_COMMAND}|(?<![^\n;])[ \t]*+(?i:system|source)[ \t][^\n;]*+",
    ),
    "sqlite": _Dialect(_COMMENT, _PLAIN_STRING, rf"{_NAME}|\[[^\]]*+\]?", rf"{_LINE_START}\.[a-z][^\n]*+"),
    "tsql": _Dialect(_COMMENT, _PLAIN_STRING, rf"{_NAME}|\[[^\]]*+\]?", rf"{_LINE_START}(?:(?i:go)\b|:?!!)[^\n]*+"),
}


def statements(text: str, dialect: str) -> Iterator[list[Term] | str]:
    """Yield each statement as its terms, and each command of the client (`\\i file`, `.read file`) as its text."""
    comment, string, name, command = _DIALECTS[dialect]
    pattern = (
        rf"(?P<command>{command})|(?P<blank>\n|[^\S\n]++|{comment})|(?P<string>{string})"
        rf"|(?:{name}|[\w@.\U000f0008-\U0010ffff]++)++|[<>!]=|<>|."
    )
    groups: list[list[Term]] = [[]]  # the statement, and each parenthesis that is open in it
    for found in re.finditer(pattern, text, re.DOTALL):
        token = found[0]
        if found["command"] or token == ";":
            yield groups[0]
            groups = [[]]
            if found["command"]:
                yield token.strip()
        elif found["string"]:
            groups[-1].append("'" + _unquote(token))
        elif token == "(":
            if len(groups) > limits.NESTING_DEPTH:
                raise unread.too_deep()
            groups.append([])
            groups[-2].append(groups[-1])
        elif token == ")":
            if len(groups) > 1:
                groups.pop()
        elif not found["blank"]:
            groups[-1].append(token)
    yield groups[0]


def keyword(term: Term) -> str:
    """Return a term in capitals, or "(" for a group in parentheses."""
    return term.upper() if isinstance(term, str) else "("


def _unquote(string: str) -> str:
    if string[0] == "$":
        quote = string[: string.index("$", 1) + 1]
        return string[len(quote) :].removesuffix(quote)
    string = string.lstrip("eE")
    return string[1:].removesuffix(string[0]).replace("''", "'")
