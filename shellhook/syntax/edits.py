"""Evaluates the operators that edit a parameter's value, as in `${f%.txt}`, `${f// /_}` and `${f,,}`.

A result is exact. Where it depends on the shell's version, its options or the locale, there is none.
"""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial

from shellhook.syntax import marks

Edit = Callable[[str], str | None]  # from a value to the result, or to None if that cannot be known

TRIMMING = ("#", "##", "%", "%%")
REPLACING = ("/", "//")
_LONGEST = 512  # characters in a value or an operand; matching takes time in the square of that
_EXTENSION = r"\.([^./]*)\Z"


def unknown(value: str) -> None:
    """The edit that cannot be evaluated."""


def conversion(written: str, zsh: bool) -> Edit:
    """Return the edit for an operator that takes no pattern, such as bash's `,,` or zsh's `:r`."""
    found = (_ZSH_MODIFIERS if zsh else _BASH_CONVERSIONS).get(written)
    return _for_plain_values(found) if found else unknown


def with_pattern(operator: str, pattern: str, replacement: str = "") -> Edit:
    """Return the edit for a trimming or replacing operator, `/#` or `/%`. The pattern's live globs are marks."""
    as_text = marks.without_globs(pattern)
    has_brackets = marks.BRACKET in pattern
    if (
        not (marks.is_known(pattern) and marks.is_plain(replacement))
        or len(pattern) + len(replacement) > _LONGEST
        or "&" in replacement  # bash 5.2 puts the match in its place, and other shells do not
        or (operator in REPLACING and not pattern)
        or (has_brackets and (re.search(r"[*?[]", pattern) or re.search(r"\[[:=.]", as_text)))
    ):
        return unknown
    translated = pattern.replace(marks.BRACKET + "^", marks.BRACKET + "!").translate(marks.AS_PATTERN)
    if operator in TRIMMING:
        return _for_plain_values(partial(_trim, operator, translated))
    if operator not in REPLACING:
        return _for_plain_values(partial(_replace_end, operator[1], translated, replacement))
    if marks.is_plain(pattern):
        return _for_plain_values(lambda value: value.replace(pattern, replacement, -1 if operator == "//" else 1))
    longest_match = _LONGEST if marks.STAR in pattern else len(pattern)
    return _for_plain_values(partial(_replace, translated, longest_match, replacement, operator == "//"))


def _for_plain_values(edit: Edit) -> Edit:
    return lambda value: edit(value) if marks.is_plain(value) and len(value) <= _LONGEST else None


def _remainder(operator: str, pattern: str, value: str) -> str | None:
    """Return what a trimming operator leaves of the value, or None if the pattern does not match."""
    lengths = range(len(value), -1, -1) if len(operator) == 2 else range(len(value) + 1)
    for length in lengths:
        if operator.startswith("#"):
            taken, kept = value[:length], value[length:]
        else:
            kept, taken = value[: len(value) - length], value[len(value) - length :]
        if fnmatchcase(taken, pattern):
            return kept
    return None


def _trim(operator: str, pattern: str, value: str) -> str:
    kept = _remainder(operator, pattern, value)
    return value if kept is None else kept


def _replace_end(anchor: str, pattern: str, replacement: str, value: str) -> str:
    """Replace the longest match at the start of the value (`#`), or at its end (`%`)."""
    kept = _remainder(anchor * 2, pattern, value)
    if kept is None:
        return value
    return replacement + kept if anchor == "#" else kept + replacement


def _replace(pattern: str, longest_match: int, replacement: str, every: bool, value: str) -> str | None:
    """Replace the first match, or every one. Each is the longest that starts at its position."""
    if not value:
        return None  # shells disagree on whether `*` matches here
    pieces = []
    position = 0
    while position < len(value):
        if not fnmatchcase(value[position:], pattern + "*"):
            pieces.append(value[position])
            position += 1
            continue
        window = value[position : position + longest_match]
        position += len(window) - len(_trim("##", pattern, window))
        pieces.append(replacement)
        if not every:
            break
    return "".join(pieces) + value[position:]


def _change_case(change: Callable[[str], str], value: str) -> str | None:
    depends_on_locale = any(not char.isascii() and char.lower() != char.upper() for char in value)
    return None if depends_on_locale else change(value)


_LOWER = partial(_change_case, str.lower)
_UPPER = partial(_change_case, str.upper)
_BASH_CONVERSIONS: dict[str, Edit] = {",,": _LOWER, "^^": _UPPER}
_ZSH_MODIFIERS: dict[str, Edit] = {
    ":l": _LOWER,
    ":u": _UPPER,
    ":r": lambda path: re.sub(_EXTENSION, "", path),
    ":e": lambda path: "".join(re.findall(_EXTENSION, path)),
    ":t": lambda path: path.rstrip("/").rpartition("/")[2],
}
