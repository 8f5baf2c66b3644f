"""Decodes `$'…'`, the quotes in which backslash escapes stand for characters."""

import re

from shellhook.syntax import marks

_NAMED = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
_OCTAL = r"[0-7]{1,3}"
_HEXADECIMAL = r"x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}"
_SURROGATES = range(0xD800, 0xE000)
_LONGEST_ESCAPE = len("U0001F600")


def is_escaped(text: str, position: int) -> bool:
    """Return whether an odd number of backslashes stands before the position."""
    start = position
    while start and text[start - 1] == "\\":
        start -= 1
    return (position - start) % 2 == 1


def decode(text: str, zsh: bool) -> str:
    """Return the value of the text between `$'` and `'`. A NUL ends the value, as it does in bash."""
    pieces = []
    position = 0
    while (backslash := text.find("\\", position)) >= 0:
        pieces.append(text[position:backslash])
        position = backslash
        encoded = bytearray()  # one character may be written as several bytes
        while text.startswith("\\", position):
            position += 1
            value, length = _decode_one(text[position : position + _LONGEST_ESCAPE], zsh)
            encoded += value
            position += length
        pieces.append(marks.without_marks(encoded.decode(errors="replace")))
    pieces.append(text[position:])
    return "".join(pieces).partition("\0")[0]


def _decode_one(text: str, zsh: bool) -> tuple[bytes, int]:
    """Given the text after a backslash, return the bytes that the escape stands for and its length."""
    letter = text[:1]
    if letter in _NAMED:
        return _NAMED[letter].encode(), 1
    if octal := re.match(_OCTAL, text):
        return bytes([int(octal[0], 8) & 0xFF]), octal.end()
    if hexadecimal := re.match(_HEXADECIMAL, text):
        code = int(hexadecimal[0][1:], 16)
        if letter == "x":
            return bytes([code]), hexadecimal.end()
        is_character = code < ord(marks.FIRST) and code not in _SURROGATES
        return (chr(code) if is_character else "\ufffd").encode(), hexadecimal.end()
    if letter == "c" and len(text) > 1 and not zsh:
        return bytes([ord(text[1]) & 0x1F]), 2
    return (b"" if zsh else b"\\"), 0  # bash keeps the backslash of an escape that it does not know
