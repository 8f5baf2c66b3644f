"""Talks to the person on their terminal: messages, questions, pickers, a spinner and the clipboard."""

from __future__ import annotations

import base64
import io
import os
import shutil
import subprocess
import termios
import time
import tty
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from rich import console, live, spinner
from rich import text as rich_text

from shellhook.core import text
from shellhook.core.i18n import tr
from shellhook.terminal import keyboard, render

_ERASE_WHOLE_CHARACTERS = 0x4000  # IUTF8, on Linux and macOS alike; Python names it from 3.13
_LONGEST_ANSWER = 4096
# Each program comes with the variable that shows its desktop to be there.
_CLIPBOARD_PROGRAMS = (
    ("HOME", ["pbcopy"]),
    ("WAYLAND_DISPLAY", ["wl-copy"]),
    ("DISPLAY", ["xclip", "-selection", "clipboard"]),
    ("DISPLAY", ["xsel", "--clipboard", "--input"]),
)


class Screen:
    """Writes to `stream`, and reads answers from standard input. Callers ask questions only if it is `interactive`."""

    def __init__(self, stream: TextIO, may_ask: bool) -> None:
        self.stream = stream
        self.interactive = may_ask and stream.isatty() and os.isatty(0)
        self.colour = render.use_colour(stream)

    def require_terminal(self) -> None:
        """Mark the start of a question, or of slow work that Ctrl-C must be able to stop. See `DetachedScreen`."""

    def write(self, escaped: str) -> None:
        self.stream.write(escaped)
        self.stream.flush()

    def say(self, message: str) -> None:
        self.write(text.printable(message, keep="\n\t") + "\n")

    def notice(self, *messages: str) -> None:
        for message in messages:
            self.write(render.notice(message) + "\n")

    def line(self, question: str) -> str:
        """Ask a question, and read a line. Ctrl-C and Ctrl-D give the empty answer."""
        self.require_terminal()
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
        self.require_terminal()
        asked = f"{question} ".encode(self.stream.encoding, "replace")
        return keyboard.ask(0, self.stream.fileno(), asked, "key").lower()

    def edit(self, start: str, prompt: str = ">") -> str:
        """Read a line with readline, which starts out holding `start`."""
        self.require_terminal()
        import readline  # noqa: PLC0415 - importing it changes `input`, and may write to the terminal

        readline.set_startup_hook(lambda: readline.insert_text(start))
        try:
            return input(prompt + " ")
        except (EOFError, KeyboardInterrupt):
            self.write("\n")
            return ""
        finally:
            readline.set_startup_hook()

    def pick(self, question: str, options: Sequence[str]) -> int | None:
        """Return the index of one of at most nine options, or None if none was chosen. Use fzf if it is installed."""
        if not self.interactive:
            return None
        self.require_terminal()
        lines = [f"{number}  {text.printable(option)}" for number, option in enumerate(options, 1)]
        if shutil.which("fzf") and os.environ.get("TERM", "dumb") != "dumb":
            return _chosen_index(_pick_with_fzf(text.printable(question), lines), len(lines))
        return self.pick_by_number("\n".join([question, *(f"  {line}" for line in lines)]), len(lines))

    def pick_by_number(self, listing: str, count: int) -> int | None:
        """Show a numbered list, and return the chosen index. There is no default, so Enter alone gives None."""
        self.say(listing)
        return _chosen_index(self.line(tr("Which one? [1-{count}, or Enter for none]", count=count)), count)

    def copy(self, command: str) -> None:
        """Put the command on the desktop's clipboard, or else on the terminal's."""
        content = os.fsencode(command)
        if any(_copy_with(program, content) for variable, program in _CLIPBOARD_PROGRAMS if os.environ.get(variable)):
            self.say(tr("Copied."))
        else:
            self.write(f"\x1b]52;c;{base64.b64encode(content).decode()}\a")
            self.say(tr("Sent to the terminal's clipboard. If yours has none, select the command above."))

    @contextmanager
    def progress(self, label: str) -> Iterator[None]:
        """Show a spinner with the label and the seconds so far, until the block ends."""
        self.require_terminal()
        if not self.stream.isatty() or os.environ.get("TERM") == "dumb":
            yield
            return
        wheel = spinner.Spinner("line")
        started = time.monotonic()

        def next_frame() -> spinner.Spinner:
            state = tr("{label} ({seconds:.0f} s; Ctrl-C stops)", label=label, seconds=time.monotonic() - started)
            wheel.update(text=rich_text.Text(text.printable(state)))
            return wheel

        with live.Live(
            console=console.Console(file=self.stream),
            get_renderable=next_frame,
            refresh_per_second=8,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        ):
            yield


class NeedsTerminal(BaseException):
    """The request must start again in a process that has the terminal. No `except Exception` may swallow this."""


class DetachedScreen(Screen):
    """The screen of a process that answers for a person's terminal but cannot reach it. It keeps what is written."""

    def __init__(self) -> None:
        self.written = io.StringIO()
        super().__init__(self.written, may_ask=False)
        self.interactive = True  # so that a request takes the same path as it would on the terminal
        self.colour = render.use_colour()

    def require_terminal(self) -> None:
        raise NeedsTerminal


@contextmanager
def _reading_lines() -> Iterator[None]:
    """Put the terminal in line mode, since under Ctrl-X it is in the line editor's. Discard what was typed ahead."""
    before = termios.tcgetattr(0)
    modes = termios.tcgetattr(0)
    modes[tty.IFLAG] |= termios.ICRNL | _ERASE_WHOLE_CHARACTERS
    modes[tty.LFLAG] |= termios.ICANON | termios.ECHO | termios.ISIG
    termios.tcsetattr(0, termios.TCSAFLUSH, modes)
    try:
        keyboard.drain(0)
        yield
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, before)


def _chosen_index(answer: str, count: int) -> int | None:
    numbers = [str(number) for number in range(1, count + 1)]
    return numbers.index(answer) if answer in numbers else None


def _pick_with_fzf(question: str, lines: list[str]) -> str:
    # The person's own defaults could choose without asking, or change what is printed.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("FZF_DEFAULT_OPTS")}
    chosen = subprocess.run(
        ["fzf", f"--height={len(lines) + 3}", "--reverse", "--no-sort", f"--header={question}"],
        input="\n".join(lines).encode(),
        stdout=subprocess.PIPE,
        env=environment,
        check=False,
    )
    return chosen.stdout[:1].decode()


def _copy_with(program: list[str], content: bytes) -> bool:
    """Return whether the program is installed and took the content."""
    if not shutil.which(program[0]):
        return False
    try:
        done = subprocess.run(
            program, input=content, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=3, check=False
        )
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0
