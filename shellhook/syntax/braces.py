"""Brace expansion, on a word whose unquoted braces and commas are marks."""

from __future__ import annotations

from shellhook.core import limits
from shellhook.core.errors import LimitError
from shellhook.core.i18n import tr
from shellhook.syntax.marks import CLOSE, COMMA, OPEN

_AS_TEXT = {ord(OPEN): "{", ord(COMMA): ",", ord(CLOSE): "}"}
_LONGEST_RANGE = 60
_MOST_CHARACTERS = 16 * limits.COMMAND_BYTES


def expand(word: str) -> list[str]:
    # Each open brace has the words before it, and the alternatives that its commas have closed so far.
    pending: list[tuple[list[str], list[str]]] = []
    current = [""]
    start = 0
    for position, char in enumerate(word):
        if char != OPEN and (not pending or char not in (COMMA, CLOSE)):
            continue
        current = _joined(current, [word[start:position]])
        start = position + 1
        if char == OPEN:
            if len(pending) >= limits.NESTING_DEPTH:
                raise LimitError(tr("braces are nested more than {depth} deep", depth=limits.NESTING_DEPTH))
            pending.append((current, []))
            current = [""]
        elif char == COMMA:
            pending[-1][1].extend(current)
            _require_within_limit(len(pending[-1][1]))
            current = [""]
        else:
            before, closed = pending.pop()
            inside = closed + current if closed else _range(current[0]) or ["{" + text + "}" for text in current]
            current = _joined(before, inside)
    current = _joined(current, [word[start:]])
    for before, closed in reversed(pending):
        current = _joined(before, ["{" + ",".join([*closed, text]) for text in current])
    return [text.translate(_AS_TEXT) for text in current]


def _joined(heads: list[str], tails: list[str]) -> list[str]:
    _require_within_limit(len(heads) * len(tails))
    if len(heads) * len(tails) * (len(heads[0]) + len(tails[0])) > _MOST_CHARACTERS:
        raise LimitError(tr("one brace expansion gives more than 16 MiB of words"))
    return [head + tail for head in heads for tail in tails]


def _require_within_limit(count: int) -> None:
    if count > limits.BRACE_WORDS:
        raise LimitError(tr("one brace expansion gives more than {count:,} words", count=limits.BRACE_WORDS))


def _range(text: str) -> list[str]:
    ends = text.split("..") if len(text) < _LONGEST_RANGE else []
    if len(ends) not in (2, 3) or not text.isascii() or "_" in text or " " in text:
        return []
    letters = all(len(end) == 1 and end.isalpha() for end in ends[:2])
    try:
        first, last = map(ord, ends[:2]) if letters else map(int, ends[:2])
        step = (abs(int(ends[2])) or 1) if ends[2:] else 1
    except ValueError:
        return []
    _require_within_limit(abs(last - first) // step + 1)
    numbers = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    padded = any(end.lstrip("-").startswith("0") and end.lstrip("-") != "0" for end in ends[:2])
    width = max(map(len, ends[:2])) if padded else 0
    return [chr(number) if letters else str(number).zfill(width) for number in numbers]
