"""Times an agent's calls through the deployed launcher, and measures its checker. This process plays the host.

    python -m benchmarks.hook [REPOSITORY]

The large project is a copy of REPOSITORY, or else one of 20,000 files is made.

Memory is the sum of the proportional set sizes (PSS) of the checker and its workers. Linux divides each page among the
processes that map it, so a page that they share counts once. A page of Python's own files counts only in part, since
this process maps it too. macOS has no PSS, and there the memory is not measured.

The rules are already compiled when memory is measured. A worker that had to compile them, as after an upgrade, holds
about 5 MB more until it is ended for being idle.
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

_BEFORE = ("PreToolUse",)
_ALL = ("PreToolUse", "PostToolUse")
_FILES = 20_000
_numbers = itertools.count()


class SimulatedHost:
    """Claude Code, which sends the most events for a call."""

    def __init__(self, project: Path) -> None:
        self.project = project
        self.checker = Path(os.environ["XDG_RUNTIME_DIR"], f"shellhook-host-{os.getpid()}")

    def send(self, event: str, **fields: object) -> float:
        """Send one event, and return the milliseconds that its hook took."""
        fields |= {"hook_event_name": event, "cwd": str(self.project), "session_id": "one", "prompt_id": "turn"}
        payload = json.dumps({**fields, "permission_mode": "bypassPermissions"}).encode()
        command = ["/bin/sh", f"{os.environ['HOME']}/.claude/hooks/shellhook.sh", "claude-code"]
        # `check` stops at a denial, which would time a different path.
        return milliseconds(
            partial(subprocess.run, command, input=payload, cwd=self.project, check=True, stdout=subprocess.PIPE)
        )

    def call(self, events: tuple[str, ...], tool: str, action: Callable[[], object] = tuple, **given: str) -> float:
        """Send a tool call's events, do the untimed `action` after the first, and return the hooks' milliseconds."""
        fields = {"tool_name": tool, "tool_input": given, "tool_use_id": f"call_{next(_numbers)}"}
        spent = self.send(events[0], **fields)
        action()
        return spent + sum(self.send(event, **fields) for event in events[1:])

    def edit(self, path: Path) -> float:
        change = partial(path.write_text, f"{next(_numbers)}\n")
        return self.call(_ALL, "Edit", change, file_path=str(path), old_string="1", new_string="2")

    def processes(self) -> list[psutil.Process]:
        """Wait until there is a checker, and return it with its workers."""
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

    def wait_for_workers(self, count: int) -> None:
        """Wait until the checker has ended all but so many of its idle workers."""
        while len(self.processes()) > count + 1:
            time.sleep(0.1)

    def memory(self) -> str:
        if not psutil.LINUX:
            return "not measured"
        return f"{sum(process.memory_full_info().pss for process in self.processes()) / 1e6:.1f} MB"


def measure(large: Path | None = None) -> list[Row]:
    with scratch_home() as home:
        os.environ["XDG_RUNTIME_DIR"] = str(home)
        _shellhook(home, "setup", "--ai-tool", "claude-code")
        rows = _small_project(SimulatedHost(_repository(home / "small", 50)))
        project = Path(shutil.copytree(large, home / "large", True)) if large else _repository(home / "large", _FILES)
        host = SimulatedHost(project)
        rows += _large_project(host)
        for process in host.processes():
            process.kill()
        return rows


def _small_project(host: SimulatedHost) -> list[Row]:
    project, source = host.project, host.project / "0/0.py"
    _shellhook(project, "adopt", "--ai-tool", "workbuddy")
    _shellhook(project, "change", "speed")
    (project / "logos/changes/speed/SPEC_MERGED").touch()
    host.send("SessionStart", source="startup")
    host.processes()
    bare, first = medians_in_turn([_bare_start, host.first_call], runs=10)
    rows = [("Agent: a host's first call", f"{first / bare:.1f} B ({first:.0f} ms)", "12 B")]
    timers = {
        ("read-only command, before the tool", "0.8 B"): partial(host.call, _BEFORE, "Bash", command="git status"),
        ("read-only command, all events", "1.4 B"): partial(host.call, _ALL, "Bash", command="git status"),
        ("read-only tool, all events", "1.4 B"): partial(host.call, _ALL, "Read", file_path=str(source)),
        ("file tool's edit, all events", "2 B"): partial(host.edit, source),
    }
    bare, *times = medians_in_turn([_bare_start, *timers.values()], runs=100, warm_up=3)
    rows += [
        (f"Agent: {what}", f"{spent / bare:.2f} B ({spent:.1f} ms, bare {bare:.1f} ms)", target)
        for (what, target), spent in zip(timers, times, strict=True)
    ]
    rows.append(("Agent: a host's checker while calls come, PSS", host.memory(), "35 MB"))
    host.wait_for_workers(0)
    rows.append(("Agent: the same after 30 s with no call", host.memory(), "35 MB"))
    after_rest = host.call(_BEFORE, "Bash", command="git status")
    rows.append(("Agent: the next read-only command then", f"{after_rest / bare:.1f} B ({after_rest:.0f} ms)", ""))
    return rows


def _large_project(host: SimulatedHost) -> list[Row]:
    def status() -> float:
        return milliseconds(partial(subprocess.check_output, ["git", "status", "--ignored"], cwd=host.project))

    def unknown() -> float:
        return host.call(_ALL, "Bash", lambda: (host.project / "out.txt").write_text("x"), command="npm test")

    count = subprocess.check_output(["git", "ls-files"], cwd=host.project).count(b"\n")
    status()
    first = unknown()
    git, spent = medians_in_turn([status, unknown], runs=20, warm_up=3)
    host.wait_for_workers(1)
    return [
        (f"Agent: unknown program, {count:,} files, the first", f"{first:.0f} ms", ""),
        ("Agent: the same later, all events", f"{spent / git:.1f} x git status ({spent:.0f} ms, {git:.0f} ms)", "4 x"),
        ("Agent: the checker then, PSS", host.memory(), "80 MB with 100,000 files"),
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
