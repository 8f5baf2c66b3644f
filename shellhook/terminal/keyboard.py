"""Reads the answer to a question from a terminal. What was typed before the question never counts."""

from __future__ import annotations

import os
import select
import termios

INTERRUPT = "\x03"
ENTER = "\n"  # in place of a key: the default answer
_ENTER, _ERASE, _KILL = ("\r", "\n"), ("\x7f", "\b"), "\x15"
_PASTE_GAP_SECONDS = 0.05
_WORD_GAP_SECONDS = 0.3
_SENTENCE_GAP_SECONDS = 2
_LONGEST_ANSWER = 200
_LOCAL_MODES, _SPECIAL_KEYS = 3, 6


def ask(terminal: int, screen: int, text: bytes, kind: str) -> str:
    """Show `text`, then read one `key`, a `line`, or `nothing`. Ctrl-C gives INTERRUPT."""
    saved = termios.tcgetattr(terminal)
    raw = termios.tcgetattr(terminal)
    raw[_LOCAL_MODES] &= ~(termios.ICANON | termios.ECHO | termios.ISIG | termios.IEXTEN)
    raw[_SPECIAL_KEYS][termios.VMIN], raw[_SPECIAL_KEYS][termios.VTIME] = 1, 0
    termios.tcsetattr(terminal, termios.TCSANOW, raw)
    try:
        drain(terminal)
        os.write(screen, text)
        answer = {"key": _read_key, "line": _read_line}[kind](terminal, screen) if kind != "nothing" else ""
    finally:
        termios.tcsetattr(terminal, termios.TCSANOW, saved)
    os.write(screen, b"^C\n" if answer == INTERRUPT else b"\n")
    return answer


def _next(terminal: int, seconds: float | None = None) -> str:
    """One byte; empty after `seconds`, or when the terminal is gone."""
    return os.read(terminal, 1).decode("latin-1") if select.select([terminal], [], [], seconds)[0] else ""


def drain(terminal: int) -> None:
    """A long paste arrives in pieces, so flushing once is not enough."""
    while _next(terminal, _PASTE_GAP_SECONDS):
        termios.tcflush(terminal, termios.TCIFLUSH)


def _read_key(terminal: int, screen: int) -> str:
    """One key is enough, but many go on to type `yes` or Enter, and that must not reach the command or the line."""
    first = _next(terminal)
    if first in _ENTER:
        return ENTER
    if not (first.isascii() and first.isalnum()):
        return _cancelled(terminal, first)
    word, key = "", first
    while key.isascii() and key.isalnum():
        os.write(screen, key.encode())
        word += key
        key = _next(terminal, _WORD_GAP_SECONDS)
    while " " <= key < "\x7f":  # they go on with a sentence
        os.write(screen, key.encode())
        word += key
        key = _next(terminal, _SENTENCE_GAP_SECONDS)
    if key and key not in _ENTER:
        return _cancelled(terminal, key)
    return "y" if "yes".startswith(word.lower()) else word


def _read_line(terminal: int, screen: int) -> str:
    line = ""
    while (key := _next(terminal)) not in _ENTER:
        if line and (key in _ERASE or key == _KILL):
            count = len(line) if key == _KILL else 1
            line = line[:-count]
            os.write(screen, b"\b \b" * count)
        elif not key or not " " <= key < "\x7f" or len(line) >= _LONGEST_ANSWER:
            return _cancelled(terminal, key)
        else:
            line += key
            os.write(screen, key.encode())
    return line


def _cancelled(terminal: int, key: str) -> str:
    if key in (INTERRUPT, _KILL):
        return INTERRUPT
    drain(terminal)  # the rest of an arrow key, a wide character or a paste
    return ""
