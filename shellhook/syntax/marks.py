"""Expanded words are plain strings in which private-use characters, the marks, stand for what is not plain text.

A glob character that the shell would expand (a live one) has a mark, and so has each value that cannot be known.
Marks survive slicing, joining and being parsed again, which is what `--output=$x` and `sh -c "rm $x"` need.
"""

FIRST = "\U000f0000"
# SPLIT stands between two fields of a word, or two elements of an array.
STAR, QUESTION, BRACKET, OPEN, COMMA, CLOSE, TILDE, SPLIT = map(chr, range(0xF0000, 0xF0008))
FIRST_UNKNOWN = "\U000f0008"  # each character from here up stands for one unknown value

# Tables for `str.translate`.
GLOBS = {ord("*"): STAR, ord("?"): QUESTION, ord("["): BRACKET}
LIVE = {**GLOBS, ord("{"): OPEN, ord(","): COMMA, ord("}"): CLOSE}
SPELLED = {**{ord(mark): chr(code) for code, mark in LIVE.items()}, ord(TILDE): "~", ord(SPLIT): " "}
BRACES_AS_TEXT = {ord(OPEN): "{", ord(COMMA): ",", ord(CLOSE): "}"}
# To an `fnmatch` pattern, in which a quoted `*` becomes `[*]`.
AS_PATTERN = {**{code: f"[{chr(code)}]" for code in GLOBS}, **{ord(mark): chr(code) for code, mark in GLOBS.items()}}


def is_plain(word: str) -> bool:
    """Return whether the word holds no mark at all."""
    return word.isascii() or max(word) < FIRST


def is_known(word: str) -> bool:
    """Return whether the word holds no unknown value. It may hold globs."""
    return word.isascii() or max(word) < FIRST_UNKNOWN


def is_unknown(char: str) -> bool:
    """Return whether the character stands for an unknown value."""
    return char >= FIRST_UNKNOWN


def without_globs(word: str) -> str:
    """Turn glob marks back into text, for a word that is code or a pattern. Unknown values keep their marks."""
    return word if word.isascii() else word.translate(SPELLED)


def without_marks(text: str) -> str:
    """Replace each character that could pose as a mark, keeping the length. Use this on all text from outside."""
    return text if is_plain(text) else "".join(char if char < FIRST else "\ufffd" for char in text)
