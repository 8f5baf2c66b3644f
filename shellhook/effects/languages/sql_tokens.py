"""Splits SQL into statements. Strings and comments differ by dialect, and decide what is code."""

from __future__ import annotations

import re
from collections.abc import Iterator

from shellhook.core import limits
from shellhook.effects.languages import unread

# A word or symbol as written, a string with its first quote only, or what a pair of parentheses holds.
Term = str | list["Term"]

_PLAIN_STRING = r"'(?:[^']|'')*+'?"
_ESCAPING_STRING = r"'(?:[^'\\]|\\.|'')*+'?"
_COMMENT = r"--[^\n]*+|/\*.*?(?:\*/|\Z)"
_NAME = r'"[^"]*+"?|`[^`]*+`?'
_DOLLAR_STRING = r"\$(?P<tag>\w*+)\$.*?(?:\$(?P=tag)\$|\Z)"
_BACKSLASH_COMMAND = r"\\[^\n\\]*+"
_LINE_START = r"(?<![^\n])[ \t]*+"
# dialect -> (comments, strings, quoted names, commands of the client itself)
_DIALECTS = {
    "standard": (_COMMENT, rf"[eE]{_ESCAPING_STRING}|{_PLAIN_STRING}|{_DOLLAR_STRING}", _NAME, _BACKSLASH_COMMAND),
    "mysql": (
        r"--(?!\S)[^\n]*+|#[^\n]*+|/\*M?!\d*+|\*/|/\*.*?(?:\*/|\Z)",  # what stands in `/*! … */` is run
        rf'{_ESCAPING_STRING}|"(?:[^"\\]|\\.)*+"?',
        _NAME,
        rf"\\[gG]|{_BACKSLASH_COMMAND}|(?<![^\n;])[ \t]*+(?i:system|source)[ \t][^\n;]*+",
    ),
    "sqlite": (_COMMENT, _PLAIN_STRING, rf"{_NAME}|\[[^\]]*+\]?", rf"{_LINE_START}\.[a-z][^\n]*+"),
    "tsql": (_COMMENT, _PLAIN_STRING, rf"{_NAME}|\[[^\]]*+\]?", rf"{_LINE_START}(?:(?i:go)\b|:?!!)[^\n]*+"),
}


def statements(text: str, dialect: str) -> Iterator[list[Term] | str]:
    """Each statement as its terms. A command of the client (`\\i file`, `.read file`) comes as its text."""
    comment, string, name, command = _DIALECTS[dialect]
    pattern = (
        rf"(?P<command>{command})|(?P<blank>\n|[^\S\n]++|{comment})|(?P<string>{string})"
        rf"|(?:{name}|[\w@.\U000f0008-\U0010ffff]++)++|[<>!]=|<>|."
    )
    groups: list[list[Term]] = [[]]
    for found in re.finditer(pattern, text, re.DOTALL):
        token = found[0]
        if found["command"] or token == ";":
            yield groups[0]
            groups = [[]]
            if found["command"]:
                yield token.strip()
        elif found["string"]:
            groups[-1].append("'" + _content(token))
        elif token == "(":
            if len(groups) > limits.NESTING_DEPTH:
                raise unread.too_deep()
            groups.append([])
            groups[-2].append(groups[-1])
        elif token == ")":
            del groups[max(1, len(groups) - 1) :]
        elif not found["blank"]:
            groups[-1].append(token)
    yield groups[0]


def _content(string: str) -> str:
    if string[0] == "$":
        quote = string[: string.index("$", 1) + 1]
        return string[len(quote) :].removesuffix(quote)
    string = string.lstrip("eE")
    return string[1:].removesuffix(string[0]).replace("''", "'")
