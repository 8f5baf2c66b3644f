"""An agent's calls through the deployed launcher, against a bare interpreter. This process stands for the host.

python -m benchmarks.hook [REPOSITORY]     a large one is copied; without it, one of 20,000 files is made
"""

import itertools
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil

from benchmarks.common import Row, medians_in_turn, milliseconds, report, scratch_home

_BEFORE, _ALL = ("PreToolUse",), ("PreToolUse", "PostToolUse")
_FILES = 20_000
_numbers = itertools.count()


class Host:
    """Claude Code, which sends the most events for a call."""

    def __init__(self, project: Path) -> None:
        self.project = project
        self.checker = Path(os.environ["XDG_RUNTIME_DIR"], f"shellhook-host-{os.getpid()}")

    def send(self, event: str, **fields: object) -> float:
        fields |= {"hook_event_name": event, "cwd": str(self.project), "session_id": "one", "prompt_id": "turn"}
        payload = json.dumps({**fields, "permission_mode": "bypassPermissions"}).encode()
        command = ["/bin/sh", f"{os.environ['HOME']}/.claude/hooks/shellhook.sh", "claude-code"]
        # A denial would time another path.
        return milliseconds(
            partial(subprocess.run, command, input=payload, cwd=self.project, check=True, stdout=subprocess.PIPE)
        )

    def call(self, events: tuple[str, ...], tool: str, action: Callable[[], object] = tuple, **given: str) -> float:
        fields = {"tool_name": tool, "tool_input": given, "tool_use_id": f"call_{next(_numbers)}"}
        spent = self.send(events[0], **fields)
        action()
        return spent + sum(self.send(event, **fields) for event in events[1:])

    def edit(self, path: Path) -> float:
        change = partial(path.write_text, f"{next(_numbers)}\n")
        return self.call(_ALL, "Edit", change, file_path=str(path), old_string="1", new_string="2")

    def processes(self) -> list[psutil.Process]:
        while not (owners := list(self.checker.glob("*@*"))):
            time.sleep(0.01)
        checker = psutil.Process(int(owners[0].name.partition("@")[0]))
        return [checker, *checker.children()]

    def first_call(self) -> float:
        for process in self.processes():
            process.kill()
        shutil.rmtree(self.checker)
        spent = self.call(_BEFORE, "Bash", command="git status")
        self.processes()
        self.call(_BEFORE, "Bash", command="git status")  # until the new checker is quiet
        return spent

    def memory(self) -> str:
        """Busy, and then at rest with one worker. Pages that the checker shares with its workers count once."""
        busy = self._megabytes()
        while len(self.processes()) > 2:
            time.sleep(0.1)
        return f"{self._megabytes():.0f} MB ({busy:.0f} MB while busy)"

    def _megabytes(self) -> float:
        return sum(getattr(each.memory_full_info(), "pss", 0) for each in self.processes()) / 1e6


def measure(large: Path | None = None) -> list[Row]:
    with scratch_home() as home:
        os.environ["XDG_RUNTIME_DIR"] = str(home)
        _shellhook(home, "setup", "--ai-tool", "claude-code")
        rows = _small_project(Host(_repository(home / "small", 50)))
        project = Path(shutil.copytree(large, home / "large", True)) if large else _repository(home / "large", _FILES)
        host = Host(project)
        rows += _large_project(host)
        for process in host.processes():
            process.kill()
        return rows


def _small_project(host: Host) -> list[Row]:
    project, source = host.project, host.project / "0/0.py"
    _shellhook(project, "adopt", "--ai-tool", "workbuddy")
    _shellhook(project, "change", "speed")
    (project / "logos/changes/speed/SPEC_MERGED").touch()
    host.send("SessionStart", source="startup")
    host.processes()
    timers = {
        ("read-only command, before the tool", "0.8 B"): partial(host.call, _BEFORE, "Bash", command="git status"),
        ("read-only command, all events", "1.4 B"): partial(host.call, _ALL, "Bash", command="git status"),
        ("read-only tool, all events", "1.4 B"): partial(host.call, _ALL, "Read", file_path=str(source)),
        ("file tool's edit, all events", "2 B"): partial(host.edit, source),
    }
    bare, *times = medians_in_turn([_bare_start, *timers.values()], runs=100, warm_up=3)
    rows = [
        (f"Agent: {what}", f"{spent / bare:.2f} B ({spent:.1f} ms, bare {bare:.1f} ms)", target)
        for (what, target), spent in zip(timers, times, strict=True)
    ]
    rows.append(("Agent: a host's checker, resident", host.memory(), "35 MB"))
    bare, first = medians_in_turn([_bare_start, host.first_call], runs=10)
    return [*rows, ("Agent: a host's first call", f"{first / bare:.1f} B ({first:.0f} ms)", "12 B")]


def _large_project(host: Host) -> list[Row]:
    def status() -> float:
        return milliseconds(partial(subprocess.check_output, ["git", "status", "--ignored"], cwd=host.project))

    def unknown() -> float:
        return host.call(_ALL, "Bash", lambda: (host.project / "out.txt").write_text("x"), command="npm test")

    count = subprocess.check_output(["git", "ls-files"], cwd=host.project).count(b"\n")
    status()
    first = unknown()
    git, spent = medians_in_turn([status, unknown], runs=20, warm_up=3)
    return [
        (f"Agent: unknown program, {count:,} files, the first", f"{first:.0f} ms", ""),
        ("Agent: the same later, all events", f"{spent / git:.1f} x git status ({spent:.0f} ms, {git:.0f} ms)", "4 x"),
        ("Agent: the checker then", host.memory(), "80 MB with 100,000 files"),
    ]


def _bare_start() -> float:
    return milliseconds(
        partial(subprocess.run, [sys.executable, "-I", "-S", "-c", ""], input=b"", stdout=subprocess.PIPE)
    )


def _repository(folder: Path, count: int) -> Path:
    for number in range(count):
        path = folder / str(number // 20) / f"{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{number}\n")
    for words in ("init -q", "add -A", "-c user.name=a -c user.email=a@example.com -c gc.auto=0 commit -qm all"):
        subprocess.run(["git", *words.split()], cwd=folder, check=True)
    return folder


def _shellhook(folder: Path, *words: str) -> None:
    command = [sys.executable, "-m", "shellhook", *words]
    subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=True)


if __name__ == "__main__":
    report(measure(Path(sys.argv[1]) if sys.argv[1:] else None))
