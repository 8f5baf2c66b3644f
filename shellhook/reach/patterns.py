"""Matches one name against a shell pattern. Python's `fnmatch` misreads `[^a]`, `[[:digit:]]` and `\\*`."""

import re
from collections.abc import Callable

_DIGITS = {"digit": "0-9", "xdigit": "0-9a-fA-F"}
# The ASCII members of the classes whose other members depend on the locale.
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
    """Return a pattern that matches only this text."""
    return "".join(f"[{char}]" if char in "*?[" else char for char in text)


def matches(text: str, pattern: str) -> bool:
    return bool(matcher(pattern)(text)) if is_pattern(pattern) else text == pattern


def is_exact(pattern: str, name: str) -> bool:
    """Return whether matching this name gives the same answer in every locale.

    It may not for a class such as `[:upper:]`. Both the class and its negation are taken to match beyond ASCII.
    """
    return name.isascii() or "[:" not in pattern or not any(f"[:{each}:]" in pattern for each in _BY_LOCALE)


def matcher(pattern: str, *, ignore_case: bool = False, escapes: bool = False) -> Callable[[str], object]:
    """Compile a pattern into a test of whole texts, in which `*` matches `/` too.

    With `escapes`, a backslash quotes the next character, as it does for find.
    """
    stretches = [""]  # a regular expression for each stretch between the stars
    position = 0
    while position < len(pattern):
        char = pattern[position]
        position += 1
        if char == "*":
            stretches.append("")
        elif char == "[" and (bracket := _bracket(pattern[position : position + _LONGEST_BRACKET], escapes)):
            expression, length = bracket
            stretches[-1] += expression
            position += length
        elif char == "\\" and escapes:
            stretches[-1] += re.escape(pattern[position]) if position < len(pattern) else "(?!)"
            position += 1
        else:
            stretches[-1] += "." if char == "?" else re.escape(char)
    # Each inner stretch settles for its first match, which keeps the time linear.
    inner = "".join(f"(?>.*?{stretch})" for stretch in stretches[1:-1])
    last = ".*" + stretches[-1] if len(stretches) > 1 else ""
    flags = re.DOTALL | re.IGNORECASE if ignore_case else re.DOTALL
    return re.compile(stretches[0] + inner + last, flags).fullmatch


def _bracket(text: str, escapes: bool) -> tuple[str, int] | None:
    """Translate what follows a `[`. Return a regular expression and the length read, or None if no `]` closes it."""
    is_negated = text.startswith(("!", "^"))
    start = position = 1 if is_negated else 0
    members = classes = ""
    by_locale = False
    while position < len(text):
        if text[position] == "]" and position > start:
            return _one_of(members, classes, is_negated, by_locale), position + 1
        name, closed, _ = text[position + 2 :].partition(":]")
        if text.startswith("[:", position) and closed and name.isalpha():
            classes += _DIGITS.get(name) or _BY_LOCALE.get(name, "")
            by_locale = by_locale or name in _BY_LOCALE
            position += len(name) + 4
            continue
        low, position = _member(text, position, escapes)
        high = low
        if text.startswith("-", position) and text[position + 1 : position + 2] not in ("", "]"):
            high, position = _member(text, position + 1, escapes)
        if low <= high:
            members += f"{re.escape(low)}-{re.escape(high)}"
    return None


def _member(text: str, position: int, escapes: bool) -> tuple[str, int]:
    """Return one character of a bracket, and the position after it."""
    if escapes and text[position] == "\\" and position + 1 < len(text):
        position += 1
    return text[position], position + 1


def _one_of(members: str, classes: str, is_negated: bool, by_locale: bool) -> str:
    choices = []
    if members:
        choices.append(f"[{members}]")
    if classes:
        choices.append(f"(?-i:[{classes}])")  # a class keeps its case even when the rest of the pattern does not
    either = "|".join(choices) or "(?!)"
    if is_negated:
        return f"(?:(?!{either}).)"
    return rf"(?:{either}|[^\x00-\x7f])" if by_locale else f"(?:{either})"
