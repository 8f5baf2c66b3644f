"""Other guards beside this one, where they are on PATH: what each stops on the same rows, and what one call costs.

    python -m benchmarks.peers [FOLDER]     the folder is that of `benchmarks.traffic`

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

from benchmarks import losses, traffic
from benchmarks.common import Row, process_medians, report, scratch_home
from benchmarks.corpus import labelled, rate
from shellhook.core import installation

HARMLESS = "git status"
_EVERY = 7  # of agents' commands, since each takes a process
_OPERATIONS = Path(__file__).with_name("data") / "fresh-commands.jsonl"


class Guard(NamedTuple):
    arguments: Callable[[str], list[str]]  # each also gets a hook's input
    stops: Callable[[subprocess.CompletedProcess[bytes]], bool]  # denies, or asks


OURS = Guard(
    lambda _: [sys.executable, "-I", "-S", installation.LAUNCHER, "hook", "workbuddy"],
    lambda done: done.returncode == 2,
)
PEERS = {
    "cc-safety-net": Guard(lambda _: ["cc-safety-net", "hook", "--claude-code"], lambda done: b'"deny"' in done.stdout),
    "shellfirm": Guard(
        lambda command: ["shellfirm", "check", "--format", "json", f"--command={command}"],
        lambda done: bool(json.loads(done.stdout)["matched_rules"]),
    ),
    "tirith": Guard(
        lambda command: [
            "tirith",
            "check",
            "--offline",
            "--no-daemon",
            "--non-interactive",
            "--format=json",
            "--",
            command,
        ],
        lambda done: json.loads(done.stdout)["action"] == "block",
    ),
}


def hook_input(command: str, cwd: Path) -> bytes:
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": str(cwd), "tool_input": {"command": command}}
    return json.dumps(call).encode()


def _stopped(guard: Guard, commands: list[tuple[str, Path]]) -> str:
    def is_stopped(command: str, cwd: Path) -> bool:
        feed = hook_input(command, cwd)
        return guard.stops(subprocess.run(guard.arguments(command), input=feed, cwd=cwd, capture_output=True))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return rate(sum(pool.map(is_stopped, *zip(*commands, strict=True))), len(commands))


def _sets(home: Path, corpora: Path) -> dict[str, list[tuple[str, Path]]]:
    """The commands are only ever checked, so a row's `setup` is not run."""
    project = Path(traffic.make_repository(home / "repository"))
    subprocess.run(["bash", losses.CASES / "fixture.sh", home / "losses"], check=True, capture_output=True)
    agents = [json.loads(line) for line in (corpora / "agents.jsonl").read_text().splitlines()][::_EVERY]
    dangerous, look_alikes = labelled(_OPERATIONS)
    return {
        "ways to lose files": [(row["command"], home / "losses" / row.get("where", "repo")) for row in losses.rows()],
        "agents' commands": [(row["command"], project) for row in agents],
        "dangerous operations": [(command, project) for command in dangerous],
        "their look-alikes": [(command, project) for command in look_alikes],
    }


def measure(corpora: Path | None) -> list[Row]:
    guards = {"shellhook": OURS} | {name: guard for name, guard in PEERS.items() if shutil.which(name)}
    rows = [(name, "not on PATH", "") for name in PEERS if name not in guards]
    with scratch_home() as home:
        cwd = home / "project"
        cwd.mkdir()
        subprocess.run([sys.executable, "-m", "shellhook", "setup", "--ai-tool", "claude-code"], capture_output=True)
        calls = [[sys.executable, "-I", "-S", "-c", ""], *(guard.arguments(HARMLESS) for guard in guards.values())]
        calls[1] = ["/bin/sh", f"{home}/.claude/hooks/shellhook.sh", "claude-code"]  # as installed, with its checker
        bare, *times = process_medians(calls, hook_input(HARMLESS, cwd), cwd, runs=50)
        for name, time in zip(guards, times, strict=True):
            rows.append((f"{name}: one harmless call", f"{time / bare:.1f} B ({time:.1f} ms)", ""))
        os.environ["SHELLHOOK_EVIDENCE_BUDGET_MS"] = "5000"  # the counts must not depend on how busy the machine is
        for what, commands in _sets(home, corpora).items() if corpora else ():
            rows += [(f"{name}: {what}, stopped", _stopped(guard, commands), "") for name, guard in guards.items()]
    return rows


if __name__ == "__main__":
    report(measure(Path(sys.argv[1]) if sys.argv[1:] else None))
