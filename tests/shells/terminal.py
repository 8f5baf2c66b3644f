"""A real shell on a pty, with an emulated screen.

`SHELLHOOK_TEST_BASH` and `SHELLHOOK_TEST_ZSH` choose other builds of the shells.
"""

import os
import re
import shlex
import signal
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path

import pexpect
import pyte
import pytest

from shellhook.core import installation
from tests.support import require

PROMPT = "READY>"
CONFIRM = "Run it? [y/N]"
REFUSED = "Refused."
CTRL_C = "\x03"
_PATIENCE_SECONDS = 40
PROGRAMS = {name: os.environ.get(f"SHELLHOOK_TEST_{name.upper()}", name) for name in ("bash", "zsh")}
_SCRIPTS = {"bash": "bash.sh", "zsh": "zsh.zsh"}
_PREAMBLES = {
    "bash": f"PS1='{PROMPT} '; PS2='MORE> '; HISTFILE=",
    "zsh": f"PS1='{PROMPT} '; PS2='MORE> '; HISTSIZE=100; KEYTIMEOUT=20; bindkey -e; unsetopt prompt_sp",
}

both_shells = pytest.mark.parametrize("shell", ["bash", "zsh"])
# For what Python decides, where the shell's part is proved by another test.
in_bash = pytest.mark.parametrize("shell", ["bash"])
in_zsh = pytest.mark.parametrize("shell", ["zsh"])


def source_lines(shell, launcher=installation.LAUNCHER):
    """What `shellhook setup` puts in an rc file."""
    return (
        f"_shellhook_python={shlex.quote(sys.executable)} _shellhook_launcher={shlex.quote(str(launcher))}\n"
        f"source {shlex.quote(f'{installation.SHELL}/{_SCRIPTS[shell]}')}"
    )


def skip_before_bash_5_1():
    """An older bash can neither ignore an interrupt in a bound command, nor always act on one."""
    if subprocess.check_output([require(PROGRAMS["bash"]), "-c", "echo $BASH_VERSION"], text=True) < "5.1":
        pytest.skip("this needs bash 5.1")


def _heed_keys():
    """Tests that were started as a background job have these signals ignored, and would pass that on."""
    for number in (signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)


class Terminal:
    """`before` and `after` are rc lines around ours, and `load` replaces ours. `rc=False` keeps the home's rc file."""

    def __init__(self, shell, home, before="", after="", env=None, cwd=None, rc=True, load=None, size=(50, 160)):
        self.shell, self.home = shell, Path(home)
        if rc:
            lines = [_PREAMBLES[shell], before, source_lines(shell) if load is None else load, after, ""]
            (self.home / f".{shell}rc").write_text("\n".join(lines))
        self.screen = pyte.HistoryScreen(size[1], size[0], history=2000)
        self.screen.write_process_input = self.type  # answers a program that asks where the cursor is
        self._stream = pyte.ByteStream(self.screen)
        self.raw = b""
        self.child = pexpect.spawn(
            require(PROGRAMS[shell]),
            ["--rcfile", str(self.home / ".bashrc"), "-i"] if shell == "bash" else ["-d", "-i"],
            env={**os.environ, "HOME": str(home), "TERM": "xterm", "INPUTRC": os.devnull, **(env or {})},
            cwd=str(cwd or home),
            dimensions=size,
            preexec_fn=_heed_keys,
        )
        self.child.delaybeforesend = None
        self.child.ptyproc.delayafterclose = 0
        if rc:
            self.wait_for_prompt()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        """Hang up, as closing the window does."""
        self.child.ptyproc.fileobj.close()
        self.child.kill(signal.SIGKILL)
        self.child.wait()
        self.child.close()

    def _row(self, row):
        return "".join(row[column].data for column in range(max(row, default=-1) + 1)).rstrip()

    @cached_property
    def text(self):
        """The screen, after what has scrolled off it."""
        rows = [*self.screen.history.top, *(self.screen.buffer[index] for index in range(self.screen.lines))]
        return "\n".join(map(self._row, rows)).rstrip()

    @property
    def line(self):
        """The row that the cursor is on."""
        return self._row(self.screen.buffer[self.screen.cursor.y])

    def type(self, keys):
        self.child.send(keys if isinstance(keys, bytes) else keys.encode())

    def enter(self, line=""):
        self.type(line + "\r")

    def paste(self, text):
        self.type(f"\x1b[200~{text}\x1b[201~")

    def wait_until(self, condition):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, f"gave up waiting; the screen:\n{self.text}"
            self._read(0.02)

    def _read(self, seconds):
        try:
            data = self.child.read_nonblocking(65536, seconds)
        except pexpect.TIMEOUT:
            return False
        except pexpect.EOF:
            raise AssertionError(f"the shell ended; the screen:\n{self.text}") from None
        self.raw += data
        self._stream.feed(data)
        vars(self).pop("text", None)  # forget the cached one
        return True

    def pause(self, seconds):
        """Only for a gap between keys that is itself under test."""
        time.sleep(seconds)

    def wait_for(self, text, count=1):
        self.wait_until(lambda: self.text.count(text) >= count)

    def wait_for_line(self, text):
        self.wait_until(lambda: self.line == text)

    def wait_for_prompt(self, holding=""):
        self.wait_for_line(f"{PROMPT} {holding}".rstrip())

    def wait_for_question(self):
        self.wait_until(lambda: self.line.startswith((CONFIRM, REFUSED)) and self.line.endswith(("]", ":")))

    def answer(self, text):
        """Wait for the question, answer it, and wait until it has been read."""
        self.wait_for_question()
        self.enter(text)
        self.wait_until(lambda: not self.line.startswith((CONFIRM, REFUSED)))

    def cancel(self):
        """Ctrl-C, at a question or in a line, back to an empty prompt."""
        row = self._cursor_row()
        for _ in range(_PATIENCE_SECONDS * 5):
            self.type(CTRL_C)  # again if need be: readline sits on one that comes while it redraws
            while self._read(0.2):
                if self._is_at_prompt_below(row):
                    return
        self.wait_for_prompt()

    def _cursor_row(self):
        return len(self.screen.history.top) + self.screen.cursor.y

    def _is_at_prompt_below(self, row):
        return self.line == PROMPT and self._cursor_row() > row

    def run(self, line):
        """Enter a line that passes, and return the rows between it and the next prompt."""
        row = self._cursor_row()
        self.enter(line)
        self.wait_until(lambda: self._is_at_prompt_below(row))
        rows = self.text.split("\n")[row:-1]
        return "\n".join(each for each in rows if not re.match(f"{PROMPT}|MORE>", each))
