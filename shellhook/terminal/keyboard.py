"""Reads the answer to a question from a terminal. What was typed before the question never counts."""

import os
import select
import termios
import tty

INTERRUPT = "\x03"
ENTER = "\n"  # in place of a key: the default answer
_ENTER_KEYS = ("\r", "\n")
_ERASE_KEYS = ("\x7f", "\b")
_KILL_LINE = "\x15"
_PASTE_GAP_SECONDS = 0.05
_WORD_GAP_SECONDS = 0.3
_SENTENCE_GAP_SECONDS = 2
_LONGEST_ANSWER = 200


def ask(terminal: int, screen: int, text: bytes, kind: str) -> str:
    """Show `text`, and return the answer.

    `kind` is what to read: a `key`, a `line` or `nothing`. Ctrl-C gives INTERRUPT.
    """
    saved = termios.tcgetattr(terminal)
    raw = termios.tcgetattr(terminal)
    raw[tty.LFLAG] &= ~(termios.ICANON | termios.ECHO | termios.ISIG | termios.IEXTEN)
    raw[tty.CC][termios.VMIN] = 1
    raw[tty.CC][termios.VTIME] = 0
    termios.tcsetattr(terminal, termios.TCSANOW, raw)
    try:
        drain(terminal)
        os.write(screen, text)
        if kind == "key":
            answer = _read_key(terminal, screen)
        elif kind == "line":
            answer = _read_line(terminal, screen)
        else:
            answer = ""
    finally:
        termios.tcsetattr(terminal, termios.TCSANOW, saved)
    os.write(screen, b"^C\n" if answer == INTERRUPT else b"\n")
    return answer


def _read_byte(terminal: int, seconds: float | None = None) -> str:
    """Return the next byte. Return the empty string after `seconds`, or if the terminal is gone."""
    return os.read(terminal, 1).decode("latin-1") if select.select([terminal], [], [], seconds)[0] else ""


def drain(terminal: int) -> None:
    """Discard the input that is waiting. A long paste arrives in pieces, so one flush is not enough."""
    while _read_byte(terminal, _PASTE_GAP_SECONDS):
        termios.tcflush(terminal, termios.TCIFLUSH)


def _read_key(terminal: int, screen: int) -> str:
    """Read a one-key answer. Any start of `yes` gives `y`.

    Many people go on to type the rest of a word, or Enter. That is read too, so that it does not reach the command.
    """
    first = _read_byte(terminal)
    if first in _ENTER_KEYS:
        return ENTER
    if not (first.isascii() and first.isalnum()):
        return _cancel(terminal, first)
    word = ""
    key = first
    while key.isascii() and key.isalnum():
        os.write(screen, key.encode())
        word += key
        key = _read_byte(terminal, _WORD_GAP_SECONDS)
    while " " <= key < "\x7f":  # the person goes on with a sentence
        os.write(screen, key.encode())
        word += key
        key = _read_byte(terminal, _SENTENCE_GAP_SECONDS)
    if key and key not in _ENTER_KEYS:
        return _cancel(terminal, key)
    return "y" if "yes".startswith(word.lower()) else word


def _read_line(terminal: int, screen: int) -> str:
    line = ""
    while (key := _read_byte(terminal)) not in _ENTER_KEYS:
        if line and (key in _ERASE_KEYS or key == _KILL_LINE):
            count = len(line) if key == _KILL_LINE else 1
            line = line[:-count]
            os.write(screen, b"\b \b" * count)
        elif not key or not " " <= key < "\x7f" or len(line) >= _LONGEST_ANSWER:
            return _cancel(terminal, key)
        else:
            line += key
            os.write(screen, key.encode())
    return line


def _cancel(terminal: int, key: str) -> str:
    """Return the answer that stands for a key which no answer can hold."""
    if key in (INTERRUPT, _KILL_LINE):
        return INTERRUPT
    drain(terminal)  # the rest of an arrow key, a wide character or a paste
    return ""
