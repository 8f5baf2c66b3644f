"""Expands `{a,b}` and `{1..9}` in a word whose unquoted braces and commas are marks."""

from shellhook.core import limits
from shellhook.core.errors import LimitError
from shellhook.core.i18n import tr
from shellhook.syntax.marks import BRACES_AS_TEXT, CLOSE, COMMA, OPEN

_LONGEST_RANGE = 60
_MOST_CHARACTERS = 16 * limits.COMMAND_BYTES


def expand(word: str) -> list[str]:
    """Return the words that the braces make. Braces that are unpaired or offer no choice stay as text."""
    # For each open brace: the words before it, and the alternatives that its commas have closed so far.
    pending: list[tuple[list[str], list[str]]] = []
    current = [""]
    start = 0
    for position, char in enumerate(word):
        if char != OPEN and (not pending or char not in (COMMA, CLOSE)):
            continue
        current = _product(current, [word[start:position]])
        start = position + 1
        if char == OPEN:
            if len(pending) >= limits.NESTING_DEPTH:
                raise LimitError(tr("braces are nested more than {depth} deep", depth=limits.NESTING_DEPTH))
            pending.append((current, []))
            current = [""]
        elif char == COMMA:
            _, alternatives = pending[-1]
            alternatives.extend(current)
            _require_within_limit(len(alternatives))
            current = [""]
        else:
            before, alternatives = pending.pop()
            if alternatives:
                current = _product(before, alternatives + current)
            else:
                current = _product(before, _expand_range(current[0]) or ["{" + text + "}" for text in current])
    current = _product(current, [word[start:]])
    for before, alternatives in reversed(pending):
        current = _product(before, ["{" + ",".join([*alternatives, text]) for text in current])
    return [text.translate(BRACES_AS_TEXT) for text in current]


def _product(heads: list[str], tails: list[str]) -> list[str]:
    """Return each head followed by each tail."""
    count = len(heads) * len(tails)
    _require_within_limit(count)
    if count * (len(heads[0]) + len(tails[0])) > _MOST_CHARACTERS:
        raise LimitError(tr("one brace expansion gives more than 16 MiB of words"))
    return [head + tail for head in heads for tail in tails]


def _require_within_limit(count: int) -> None:
    if count > limits.BRACE_WORDS:
        raise LimitError(tr("one brace expansion gives more than {count:,} words", count=limits.BRACE_WORDS))


def _expand_range(text: str) -> list[str]:
    """Return the words of `1..9`, `a..e` or `01..10..3`, and nothing if the text is no range."""
    if len(text) >= _LONGEST_RANGE or not text.isascii() or "_" in text or " " in text:
        return []
    pieces = text.split("..")
    if len(pieces) not in (2, 3):
        return []
    ends = pieces[:2]
    are_letters = all(len(end) == 1 and end.isalpha() for end in ends)
    try:
        first, last = map(ord, ends) if are_letters else map(int, ends)
        step = max(1, abs(int(pieces[2]))) if len(pieces) == 3 else 1
    except ValueError:
        return []
    _require_within_limit(abs(last - first) // step + 1)
    numbers = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    if are_letters:
        return [chr(number) for number in numbers]
    is_padded = any(end.lstrip("-").startswith("0") and end.lstrip("-") != "0" for end in ends)
    width = max(map(len, ends)) if is_padded else 0
    return [str(number).zfill(width) for number in numbers]
