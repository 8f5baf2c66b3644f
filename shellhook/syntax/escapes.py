"""`$'…'`, the quotes in which backslash escapes stand for characters."""

from __future__ import annotations

from shellhook.syntax import marks
from shellhook.syntax.reader import Reader

_NAMED = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
_HEX_DIGITS = {"x": 2, "u": 4, "U": 8}
_SURROGATES = range(0xD800, 0xE000)


def read_quoted(reader: Reader) -> str:
    text, opening = reader.text, reader.position
    end = text.find("'", opening + 1)
    while end >= 0 and is_escaped(text, end):
        end = text.find("'", end + 1)
    reader.position = len(text) if end < 0 else end
    value = _decoded(text[opening + 1 : reader.position], reader.zsh)
    if not reader.take("'"):
        reader.unclosed("$'", opening)
    return value.partition("\0")[0]


def is_escaped(text: str, position: int) -> bool:
    start = position
    while start and text[start - 1] == "\\":
        start -= 1
    return (position - start) % 2 == 1


def _decoded(text: str, zsh: bool) -> str:
    pieces = []
    position = 0
    while (backslash := text.find("\\", position)) >= 0:
        pieces.append(text[position:backslash])
        position = backslash
        encoded = bytearray()  # one character may be written as several bytes
        while text.startswith("\\", position):
            value, length = _escape(text[position + 1 : position + 10], zsh)
            encoded += value
            position += 1 + length
        pieces.append(marks.without_marks(encoded.decode(errors="replace")))
    return "".join([*pieces, text[position:]])


def _escape(text: str, zsh: bool) -> tuple[bytes, int]:
    """What the escape that `text` starts with stands for, and how long it is."""
    letter = text[:1]
    if letter in _NAMED:
        return _NAMED[letter].encode(), 1
    if digits := _leading(text[:3], "01234567"):
        return bytes([int(digits, 8) & 0xFF]), len(digits)
    if digits := _leading(text[1 : 1 + _HEX_DIGITS.get(letter, 0)], "0123456789abcdefABCDEF"):
        code = int(digits, 16)
        character = chr(code) if code < ord(marks.FIRST) and code not in _SURROGATES else "\ufffd"
        return bytes([code]) if letter == "x" else character.encode(), 1 + len(digits)
    if letter == "c" and text[1:] and not zsh:
        return bytes([ord(text[1]) & 0x1F]), 2
    return b"" if zsh else b"\\", 0


def _leading(text: str, digits: str) -> str:
    return text[: len(text) - len(text.lstrip(digits))]
