"""Expanded words are plain strings in which private-use characters stand for what is not plain text.

A live glob character has a mark, and so has each value that cannot be known. Marks survive slicing, joining and being
parsed again, which is what `--output=$x` and `sh -c "rm $x"` need.
"""

from __future__ import annotations

FIRST = "\U000f0000"
STAR, QUESTION, BRACKET, OPEN, COMMA, CLOSE, TILDE, SPLIT = map(chr, range(0xF0000, 0xF0008))
FIRST_UNKNOWN = "\U000f0008"

GLOBS = {ord("*"): STAR, ord("?"): QUESTION, ord("["): BRACKET}
LIVE = {**GLOBS, ord("{"): OPEN, ord(","): COMMA, ord("}"): CLOSE}
SPELLED = {**{ord(mark): chr(code) for code, mark in LIVE.items()}, ord(TILDE): "~", ord(SPLIT): " "}


def is_plain(word: str) -> bool:
    return word.isascii() or max(word) < FIRST


def is_known(word: str) -> bool:
    return word.isascii() or max(word) < FIRST_UNKNOWN


def without_globs(word: str) -> str:
    """Glob characters as text again, for a word that is code or a pattern. Unknown values keep their marks."""
    return word if word.isascii() else word.translate(SPELLED)


def without_marks(text: str) -> str:
    """Replace each character that could pose as a mark. For text from outside; its length stays."""
    return text if is_plain(text) else "".join(char if char < FIRST else "\ufffd" for char in text)
