"""Measures what a guarded shell adds to a bare one, on real ptys: time at each Enter, time at start-up, and memory."""

import os
import pty
import select
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import termios
import time
from functools import partial
from pathlib import Path

from benchmarks.common import Row, bare_start, milliseconds, percentile, report, scratch_home
from shellhook.core import installation

PROMPT = b"READY>"
SCRIPTS = {"bash": "bash.sh", "zsh": "zsh.zsh"}
LINES = (b"true --version", b"cd .", b'echo "$HOME" >/dev/null', b"pwd && type ls >/dev/null")
ENTERS = 600
STARTS = 25
_ENTERS_BETWEEN_STARTS = 25
_TIMEOUT_SECONDS = 10


class Shell:
    """A real shell on a pty, which reads the rc file in `folder`."""

    def __init__(self, name: str, folder: Path, columns: int = 120) -> None:
        arguments = ["--rcfile", str(folder / ".bashrc")] if name == "bash" else ["-d"]
        self.pid, self.terminal = pty.fork()
        if self.pid == 0:
            os.chdir(folder)
            termios.tcsetwinsize(0, (50, columns))
            os.execvpe(name, [name, *arguments], {**os.environ, "ZDOTDIR": str(folder), "XDG_RUNTIME_DIR": str(folder)})
        self.read_until(PROMPT)

    def read_until(self, *texts: bytes) -> None:
        """Read until each of the texts has come, in turn."""
        seen = b""
        for text in texts:
            while text not in seen:
                if not select.select([self.terminal], [], [], _TIMEOUT_SECONDS)[0]:
                    raise TimeoutError(f"{text!r} did not come after {seen!r}")
                seen += os.read(self.terminal, 65536)
            seen = seen.partition(text)[2]

    def time_enter(self, line: bytes) -> float:
        os.write(self.terminal, line + b" #")
        self.read_until(b"#")
        time.sleep(0.004)  # as a person does, leave time for what typing set off

        def enter() -> None:
            os.write(self.terminal, b"\r")
            self.read_until(b"\n", PROMPT)

        return milliseconds(enter)

    def close(self) -> None:
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        os.close(self.terminal)


def prepare(home: Path, name: str, guarded: bool) -> Path:
    """Make a folder with an rc file for the shell, and return it."""
    folder = home / f"{name}-{'guarded' if guarded else 'bare'}"
    folder.mkdir()
    lines = [f"PS1='{PROMPT.decode()} '; HISTFILE=", "setopt interactive_comments" if name == "zsh" else ""]
    if guarded:
        python, launcher = shlex.quote(sys.executable), shlex.quote(installation.LAUNCHER)
        script = shlex.quote(f"{installation.SHELL}/{SCRIPTS[name]}")
        lines += [f"_shellhook_python={python} _shellhook_launcher={launcher}", f"source {script}"]
    (folder / f".{name}rc").write_text("\n".join(lines) + "\n")
    return folder


def checker_memory(folder: Path) -> str:
    (owner,) = folder.glob("shellhook-*/*@*")
    resident = subprocess.check_output(["ps", "-o", "rss=", "-p", owner.name.partition("@")[0]])
    return f"{int(resident) / 1024:.1f} MB"


def _enter_rows(name: str, bare_folder: Path, guarded_folder: Path) -> list[Row]:
    shells = [Shell(name, bare_folder), Shell(name, guarded_folder)]
    rounds, starts = [], []
    for count in range(ENTERS + 20):
        rounds.append([shell.time_enter(LINES[count % len(LINES)]) for shell in shells])
        if count % _ENTERS_BETWEEN_STARTS == 0:  # a machine's speed drifts, so B is measured along the way
            starts.append(bare_start(runs=3))
    bare, guarded = zip(*rounds[20:], strict=True)
    resident = checker_memory(guarded_folder)
    for shell in shells:
        shell.close()
    usual = statistics.median(bare)
    median = statistics.median(guarded) - usual
    slow = percentile(guarded, 0.99) - usual
    start = statistics.median(starts)
    added = f"{median / start:.2f} B ({median:.2f} ms), p99 {slow / start:.2f} B"
    return [
        (f"{name}: Enter on a harmless line, added time", added, "0.2 B, p99 1 B"),
        (f"{name}: checker process, resident", resident, "35 MB"),
    ]


def _time_start(name: str, folder: Path) -> float:
    opened: list[Shell] = []
    elapsed = milliseconds(lambda: opened.append(Shell(name, folder)))
    opened[0].time_enter(b"true")  # so that a checker which is still starting does not slow the next shell
    opened[0].close()
    return elapsed


def measure() -> list[Row]:
    rows: list[Row] = []
    with scratch_home() as home:
        for name in filter(shutil.which, SCRIPTS):
            folders = [prepare(home, name, guarded) for guarded in (False, True)]
            rows += _enter_rows(name, *folders)
            rounds = [[*map(partial(_time_start, name), folders), bare_start(runs=3)] for _ in range(STARTS)]
            bare, guarded, start = map(statistics.median, zip(*rounds, strict=True))
            added = guarded - bare
            rows.append((f"{name}: start-up, added time", f"{added / start:.2f} B ({added:.1f} ms)", "1 B"))
    return rows


if __name__ == "__main__":
    report(measure())
