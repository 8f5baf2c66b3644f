"""Text on its way to a person."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable

from shellhook.core.errors import UsageError
from shellhook.core.i18n import tr

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_LONGEST_DURATION_DIGITS = 6


def printable(text: str, keep: str = "") -> str:
    """Spell out control characters, direction marks and undecodable bytes, but for those in `keep`."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char in keep or char == "\u3000" else _spelled(char) for char in text)


def _spelled(char: str) -> str:
    return f"\\x{ord(char) - 0xDC00:02x}" if "\udc80" <= char <= "\udcff" else ascii(char)[1:-1]


def without_escapes(output: str) -> str:
    """A program's output, less its colours and other terminal sequences."""
    return re.sub(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)?|[()]?[0-~])", "", output)


def quoted(word: str) -> str:
    """One word for a shell."""
    if word and all(char.isalnum() or char in "@%+=:,./-_" for char in word):
        return word
    return "'" + word.replace("'", "'\\''") + "'"


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def size(count: float) -> str:
    """`38 MB`, `4.2 GB`."""
    for unit in ("B", "kB", "MB", "GB", "TB"):
        if count < 999.5 or unit == "TB":
            break
        count /= 1000
    return f"{count:.1f} {unit}" if count < 9.95 and unit != "B" else f"{count:.0f} {unit}"


def moment(seconds_since_1970: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds_since_1970))


def seconds(duration: str) -> int:
    """Read `90s`, `30m`, `1h`, `7d` or `2w`."""
    number, unit = duration[:-1], duration[-1:].lower()
    if unit not in _SECONDS or not number.isdecimal() or len(number) > _LONGEST_DURATION_DIGITS or not int(number):
        raise UsageError(tr("'{duration}' is not a duration; write it like 30m, 1h or 7d", duration=duration))
    return int(number) * _SECONDS[unit]


def nearest(word: str, choices: Iterable[str]) -> str:
    """The choice that `word` is most likely a slip for."""
    from rapidfuzz import fuzz  # noqa: PLC0415

    word = word.lower()
    return max(choices, key=lambda choice: fuzz.ratio(word, choice) + fuzz.WRatio(word, choice))
