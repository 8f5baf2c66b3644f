"""The conversation with the person: what is said, what is asked, and the progress in between."""

import itertools
import os
import termios
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.terminal import keyboard, render

_CLEAR_LINE = "\r\x1b[K"
_INPUT_FLAGS, _LOCAL_FLAGS = 0, 3  # indexes into what tcgetattr gives
_ERASE_WHOLE_CHARACTERS = 0x4000  # IUTF8, on Linux and macOS alike; Python names it from 3.13
_LONGEST_ANSWER = 4096


class Screen:
    def __init__(self, stream: TextIO, may_ask: bool) -> None:
        self.stream = stream
        self.interactive = may_ask and stream.isatty() and os.isatty(0)
        self.colour = render.use_colour(stream)

    def write(self, escaped: str) -> None:
        self.stream.write(escaped)
        self.stream.flush()

    def say(self, message: str) -> None:
        self.write(text.printable(message, keep="\n\t") + "\n")

    def notice(self, *messages: str) -> None:
        for message in messages:
            self.write(render.notice(message) + "\n")

    def line(self, question: str) -> str:
        """Read an answer. Ctrl-C and Ctrl-D give the empty one."""
        with _reading_lines():
            try:
                self.write(question + " ")
                answer = os.read(0, _LONGEST_ANSWER)
            except KeyboardInterrupt:
                answer = b""
        if not answer.endswith(b"\n"):
            self.write("\n")
            return ""
        return os.fsdecode(answer).strip()

    def key(self, question: str) -> str:
        """Read a letter or a word as the gate does, with or without Enter. Any start of `yes` gives `y`."""
        asked = f"{question} ".encode(self.stream.encoding, "replace")
        return keyboard.ask(0, self.stream.fileno(), asked, "key").lower()

    def edit(self, start: str, prompt: str = ">") -> str:
        """Read a line with readline, which starts out holding `start`."""
        import readline  # noqa: PLC0415

        readline.set_startup_hook(lambda: readline.insert_text(start))
        try:
            return input(prompt + " ")
        except (EOFError, KeyboardInterrupt):
            self.write("\n")
            return ""
        finally:
            readline.set_startup_hook()

    @contextmanager
    def progress(self, label: str) -> Iterator[None]:
        if not self.stream.isatty() or os.environ.get("TERM") == "dumb":
            yield
            return
        finished = threading.Event()
        spinner = threading.Thread(target=self._spin, args=(text.printable(label), finished), daemon=True)
        spinner.start()
        try:
            yield
        finally:
            finished.set()
            spinner.join()
            self.write(_CLEAR_LINE)

    def _spin(self, label: str, finished: threading.Event) -> None:
        started = time.monotonic()
        for frame in itertools.cycle("|/-\\"):
            state = tr("{label} ({seconds:.0f} s; Ctrl-C stops)", label=label, seconds=time.monotonic() - started)
            width = os.get_terminal_size(self.stream.fileno()).columns or 80
            room = width - 3 if state.isascii() else width // 2 - 2  # a line that wraps could not be redrawn
            self.write(f"{_CLEAR_LINE}{frame} {text.shorten(state, room)}")
            if finished.wait(0.15):
                return


@contextmanager
def _reading_lines() -> Iterator[None]:
    """Under Ctrl-X the terminal is in the line editor's mode. What was typed before a question is no answer to it."""
    before, modes = termios.tcgetattr(0), termios.tcgetattr(0)
    modes[_INPUT_FLAGS] |= termios.ICRNL
    modes[_LOCAL_FLAGS] |= termios.ICANON | termios.ECHO | termios.ISIG
    modes[_INPUT_FLAGS] |= _ERASE_WHOLE_CHARACTERS
    termios.tcsetattr(0, termios.TCSAFLUSH, modes)
    try:
        keyboard.drain(0)
        yield
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, before)
