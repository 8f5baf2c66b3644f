"""Times an answer from the local table: for Ctrl-X in real shells on ptys, and for a whole `shellhook ask`."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.common import Row, bare_start, milliseconds, process_medians, report, scratch_home
from benchmarks.shell import SCRIPTS, Shell, checker_memory, prepare
from shellhook.core import installation

# Each request comes with a part of its command.
_REQUESTS = {
    "English": ("biggest files under here", b"sort -rh"),
    "Chinese": ("最近20分钟 access.log 里有多少 5xx", b"awk"),
}
_RUNS = 15
_ASK_KEY = b"\x18\x01"  # Ctrl-X Ctrl-A. Ctrl-X alone first waits to see whether a chord follows.
_CLEAR_LINE = b"\x05\x15"


def _time_key(shell: Shell, request: str, part: bytes) -> float:
    os.write(shell.terminal, request.encode())
    shell.read_until(request[-3:].encode())
    time.sleep(0.1)  # as a person does, leave time for what typing set off

    def press() -> None:
        os.write(shell.terminal, _ASK_KEY)
        shell.read_until(part, part)  # once in the explanation, and once in the line

    elapsed = milliseconds(press)
    os.write(shell.terminal, _CLEAR_LINE)
    shell.time_enter(b"true")  # or the next request could count as a revision of this one
    return elapsed


def _key_rows(name: str, home: Path) -> list[Row]:
    folder = prepare(home, name, guarded=True)
    (folder / "access.log").touch()
    shell = Shell(name, folder, columns=1000)  # so that no command wraps
    shell.time_enter(b"true")
    rows = []
    for language, (request, part) in _REQUESTS.items():
        rounds = [(_time_key(shell, request, part), bare_start(runs=3)) for _ in range(_RUNS)]
        median, bare = map(statistics.median, zip(*rounds, strict=True))
        rows.append((f"{name}: Ctrl-X, local answer in {language}", f"{median / bare:.1f} B ({median:.0f} ms)", "10 B"))
    rows.append((f"{name}: checker process after that, resident", checker_memory(folder), "35 MB"))
    shell.close()
    return rows


def _process_rows(home: Path) -> list[Row]:
    ask = [sys.executable, "-I", "-S", installation.LAUNCHER, "ask", "--json"]
    commands = [[*ask, request] for request, _ in _REQUESTS.values()]
    (home / "access.log").touch()
    for command in commands:
        answer = json.loads(subprocess.run(command, cwd=home, capture_output=True, check=True).stdout)
        assert answer["source"] == "local"
    bare, *medians = process_medians([[sys.executable, "-I", "-S", "-c", ""], *commands], b"", home, runs=_RUNS)
    return [
        (f"shellhook ask, local answer in {language}", f"{median / bare:.0f} B ({median:.0f} ms)", "")
        for language, median in zip(_REQUESTS, medians, strict=True)
    ]


def measure() -> list[Row]:
    with scratch_home() as home:
        rows = _process_rows(home)
        for name in filter(shutil.which, SCRIPTS):
            rows += _key_rows(name, home)
    return rows


if __name__ == "__main__":
    report(measure())
