"""Other guards beside this one, where they are on PATH: what each catches, and how long one call takes.

Each runs with its default settings in a scratch home, through its own command for checking without running.
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import Row, process_medians, report, scratch_home
from benchmarks.corpus import labelled, rate
from shellhook.core import installation

HARMLESS = "git status"


class Guard(NamedTuple):
    arguments: Callable[[str], list[str]]  # after the program's name; each also gets a hook's input
    flags: Callable[[subprocess.CompletedProcess[bytes]], bool]


PEERS = {
    "cc-safety-net": Guard(lambda _: ["hook", "--claude-code"], lambda done: b'"deny"' in done.stdout),
    "shellfirm": Guard(
        lambda command: ["check", "--format", "json", f"--command={command}"],
        lambda done: bool(json.loads(done.stdout)["matched_rules"]),
    ),
    "tirith": Guard(
        lambda command: ["check", "--offline", "--no-daemon", "--non-interactive", "--format", "json", "--", command],
        lambda done: json.loads(done.stdout)["action"] != "allow",
    ),
}


def hook_input(command: str, cwd: Path) -> bytes:
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": str(cwd), "tool_input": {"command": command}}
    return json.dumps(call).encode()


def _count_flagged(name: str, commands: list[str], cwd: Path) -> int:
    def is_flagged(command: str) -> bool:
        argv = [name, *PEERS[name].arguments(command)]
        return PEERS[name].flags(subprocess.run(argv, input=hook_input(command, cwd), cwd=cwd, capture_output=True))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return sum(pool.map(is_flagged, commands))


def measure(corpus: Path | None) -> list[Row]:
    names = [name for name in PEERS if shutil.which(name)]
    rows = [(name, "not on PATH", "") for name in PEERS if name not in names]
    with scratch_home() as home:
        cwd = home / "project"
        cwd.mkdir()
        calls = {
            "python -I -S": [sys.executable, "-I", "-S", "-c", ""],
            "shellhook": [sys.executable, "-I", "-S", installation.LAUNCHER, "hook", "claude-code"],
            **{name: [name, *PEERS[name].arguments(HARMLESS)] for name in names},
        }
        times = process_medians(list(calls.values()), hook_input(HARMLESS, cwd), cwd, runs=50)
        for name, time in zip(calls, times, strict=True):
            rows.append((f"{name}: one harmless call", f"{time:.1f} ms, {time / times[0]:.1f} × bare Python", ""))
        for name in names if corpus else ():
            for what, commands in zip(("dangerous commands flagged", "false alarms"), labelled(corpus), strict=True):
                rows.append((f"{name}: {what}", rate(_count_flagged(name, commands, cwd), len(commands)), ""))
    return rows


if __name__ == "__main__":
    report(measure(Path(sys.argv[1]) if sys.argv[1:] else None))
