"""Escapes, quotes and formats text for a person, and reads the durations that a person types."""

import re
import time
from collections.abc import Iterable

import rapidfuzz

from shellhook.core.errors import UsageError
from shellhook.core.i18n import tr

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_LONGEST_DURATION_DIGITS = 6
_WIDE_SPACE = "\u3000"  # ordinary in Chinese, although Python does not count it as printable


def printable(text: str, keep: str = "") -> str:
    """Escape control characters, direction marks and undecodable bytes, except for the characters in `keep`."""
    if text.isprintable():
        return text
    keep += _WIDE_SPACE
    return "".join(char if char.isprintable() or char in keep else _escape(char) for char in text)


def _escape(char: str) -> str:
    is_undecodable_byte = "\udc80" <= char <= "\udcff"
    return f"\\x{ord(char) - 0xDC00:02x}" if is_undecodable_byte else ascii(char)[1:-1]


def without_escapes(output: str) -> str:
    """Remove colours and other terminal sequences from a program's output."""
    return re.sub(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)?|[()]?[0-~])", "", output)


def quoted(word: str) -> str:
    """Quote a word for a shell. Unlike `shlex.quote`, this leaves letters outside ASCII unquoted."""
    if word and all(char.isalnum() or char in "@%+=:,./-_" for char in word):
        return word
    return "'" + word.replace("'", "'\\''") + "'"


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def format_size(count: float) -> str:
    """Format a number of bytes, such as `38 MB` or `4.2 GB`."""
    for unit in ("B", "kB", "MB", "GB", "TB"):
        if count < 999.5 or unit == "TB":
            break
        count /= 1000
    return f"{count:.1f} {unit}" if count < 9.95 and unit != "B" else f"{count:.0f} {unit}"


def format_time(seconds_since_1970: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds_since_1970))


def parse_duration(duration: str) -> int:
    """Return the seconds in a duration such as `90s`, `30m`, `1h`, `7d` or `2w`."""
    number, unit = duration[:-1], duration[-1:].lower()
    if unit not in _SECONDS or not number.isdecimal() or len(number) > _LONGEST_DURATION_DIGITS or not int(number):
        raise UsageError(tr("'{duration}' is not a duration; write it like 30m, 1h or 7d", duration=duration))
    return int(number) * _SECONDS[unit]


def nearest(word: str, choices: Iterable[str]) -> str:
    """Return the choice that `word` is most likely a misspelling of."""
    word = word.lower()
    return max(choices, key=lambda choice: rapidfuzz.fuzz.ratio(word, choice) + rapidfuzz.fuzz.WRatio(word, choice))
