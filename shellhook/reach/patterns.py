"""Matches one name against a shell pattern. Python's `fnmatch` misreads `[^a]`, `[[:digit:]]` and `\\*`."""

from __future__ import annotations

import re
from collections.abc import Callable

_DIGITS = {"digit": "0-9", "xdigit": "0-9a-fA-F"}
# Beyond ASCII the locale decides what these hold.
_BY_LOCALE = {
    "alnum": "0-9a-zA-Z",
    "alpha": "a-zA-Z",
    "lower": "a-z",
    "upper": "A-Z",
    "word": "0-9a-zA-Z_",
    "blank": r" \t",
    "space": r" \t-\r",
    "cntrl": r"\x00-\x1f\x7f",
    "graph": "!-~",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
}
_LONGEST_BRACKET = 1000


def is_pattern(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def escape(text: str) -> str:
    return "".join(f"[{char}]" if char in "*?[" else char for char in text)


def matches(text: str, pattern: str) -> bool:
    return bool(matcher(pattern)(text)) if is_pattern(pattern) else text == pattern


def is_exact(pattern: str, name: str) -> bool:
    """Whether a match is sure. A class such as `[:upper:]` is taken to match, and not to match, any foreign letter."""
    return name.isascii() or "[:" not in pattern or not any(f"[:{each}:]" in pattern for each in _BY_LOCALE)


def matcher(pattern: str, *, ignore_case: bool = False, escapes: bool = False) -> Callable[[str], object]:
    """A test of whole texts, in which `*` matches `/` too. With `escapes`, a backslash quotes, as it does for find."""
    stretches = [""]  # between the stars
    position = 0
    while position < len(pattern):
        char = pattern[position]
        position += 1
        if char == "*":
            stretches.append("")
        elif char == "[" and (bracket := _bracket(pattern[position : position + _LONGEST_BRACKET], escapes)):
            stretches[-1] += bracket[0]
            position += bracket[1]
        elif char == "\\" and escapes:
            stretches[-1] += _literal(pattern[position]) if position < len(pattern) else "(?!)"
            position += 1
        else:
            stretches[-1] += "." if char == "?" else _literal(char)
    # Each inner stretch settles for its first match, which keeps the time linear.
    inner = "".join(f"(?>.*?{stretch})" for stretch in stretches[1:-1])
    expression = stretches[0] + inner + (".*" + stretches[-1] if stretches[1:] else "")
    return re.compile(expression, re.DOTALL | (re.IGNORECASE if ignore_case else 0)).fullmatch


def _literal(char: str) -> str:
    return char if char.isalnum() else f"\\U{ord(char):08x}"


def _bracket(text: str, escapes: bool) -> tuple[str, int] | None:
    """The expression for what follows a `[`, and its length. None if it is never closed."""
    start = position = int(text[:1] in ("!", "^"))
    members, classes, by_locale = "", "", False
    while position < len(text):
        if text[position] == "]" and position > start:
            choices = [f"[{members}]"] * bool(members) + [f"(?-i:[{classes}])"] * bool(classes)
            either = "|".join(choices) or "(?!)"
            foreign = r"|[^\x00-\x7f]" * by_locale
            return f"(?:(?!{either}).)" if start else f"(?:{either}{foreign})", position + 1
        name, closed, _ = text[position + 2 :].partition(":]")
        if text.startswith("[:", position) and closed and name.isalpha():
            classes += _DIGITS.get(name) or _BY_LOCALE.get(name, "")
            by_locale |= name in _BY_LOCALE
            position += len(name) + 4
            continue
        low, position = _member(text, position, escapes)
        high = low
        if text[position : position + 1] == "-" and text[position + 1 : position + 2] not in ("", "]"):
            high, position = _member(text, position + 1, escapes)
        members += f"{_literal(low)}-{_literal(high)}" if low <= high else ""
    return None


def _member(text: str, position: int, escapes: bool) -> tuple[str, int]:
    position += escapes and text[position] == "\\" and position + 1 < len(text)
    return text[position], position + 1
