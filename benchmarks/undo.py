"""What a checkpoint costs, beside `git status --ignored` on the same tree."""

import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import shell
from benchmarks.common import Row, medians_in_turn, milliseconds, report, scratch_home
from shellhook import gate, undo
from shellhook.core import text
from shellhook.core.model import Request
from shellhook.undo import purging
from shellhook.undo.store import Store

_SIZES = (1000, 10_000, 100_000)
_FILES_IN_A_FOLDER = 25


def _make_repository(project: Path, count: int) -> None:
    """Nine files in ten are committed, and the rest are ignored."""
    for number in range(count):
        folder = project / ("src" if number % 10 else "data") / str(number // 2500) / str(number // _FILES_IN_A_FOLDER)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.txt").write_text(f"{number}\n" * 100)
    (project / ".gitignore").write_text("data/\n")
    time.sleep(1)  # or git could not tell from their times that the files are unchanged
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"], ["repack", "-adq"]):
        subprocess.run(["git", *identity, *arguments], cwd=project, check=True)


class _Lines:
    """Times Enter and the next prompt for lines of an unknown program. None is run."""

    def __init__(self, project: Path, is_waiting: bool) -> None:
        self._verdict = gate.check(Request("./work", cwd=str(project), source="shell"))
        self._caller = undo.Caller("benchmark", str(project), is_waiting=is_waiting)
        self._run = gate.Run(self._caller)

    def _timed(self, step: str) -> float:
        def begin() -> None:
            self._run = gate.begin(self._verdict, caller=self._caller)

        took = milliseconds(begin if step == "enter" else self._run.end)
        self._run.finish()
        return took

    def enter(self) -> float:
        return self._timed("enter")

    def prompt(self) -> float:
        return self._timed("prompt")


def _memory(home: Path, project: Path) -> str:
    """Return the memory of a real shell's checker, once it has taken the project's first checkpoint."""
    folder = shell.prepare(home, "bash", guarded=True)
    opened = shell.Shell("bash", folder)
    for line in (f"cd {project}", "touch new"):
        opened.time_enter(line.encode())
    while Store().names_in("pending"):
        time.sleep(0.1)
    resident = shell.checker_memory(folder)
    opened.close()
    purging.purge_everything(Store())
    return resident


def _stat_all(names: dict[str, list[str]]) -> None:
    """Stat every name, which is the least that any checkpoint in Python must do."""
    for folder, inside in names.items():
        descriptor = os.open(folder, os.O_RDONLY)
        for name in inside:
            os.lstat(name, dir_fd=descriptor)
        os.close(descriptor)


def _of_size(count: int) -> list[Row]:
    with scratch_home() as home:
        project = home / "project"
        _make_repository(project, count)
        resident = _memory(home, project)
        person, whole = _Lines(project, is_waiting=True), _Lines(project, is_waiting=False)
        first = person.enter()
        person.prompt()

        def status() -> float:
            command = ["git", "status", "--ignored"]
            return milliseconds(lambda: subprocess.run(command, cwd=project, capture_output=True, check=True))

        names = {folder: folders + files for folder, folders, files in os.walk(project)}
        timers = [status, lambda: milliseconds(lambda: _stat_all(names)), whole.enter, whole.prompt]
        git, least, checkpoint, _, enter, prompt = medians_in_turn([*timers, person.enter, person.prompt], runs=11)
        before = Store().one("SELECT total(size) FROM copies")
        for number in range(100 if count <= 10_000 else 0):
            whole.enter()
            (project / "src/0/0/1.txt").write_text(f"edit {number:04}\n" * 10)
            whole.prompt()
        grown = Store().one("SELECT total(size) FROM copies") - before
        rows = [
            (
                f"{count:,} files: a checkpoint with nothing new",
                f"{checkpoint / git:.2f} of git ({checkpoint:.0f} ms)",
                "2",
            ),
            (f"{count:,} files: a loop that only stats them", f"{least / git:.2f} of git", ""),
            (
                f"{count:,} files: a person's wait at Enter, and at the prompt",
                f"{enter:.0f} ms, {prompt:.0f} ms",
                "50 ms",
            ),
            (f"{count:,} files: a person's wait for the first", f"{first:.0f} ms", "1000 ms"),
            (f"{count:,} files: checker process, resident", resident, "80 MB"),
        ]
        if grown > 0:
            rows.append((f"{count:,} files: 100 edits of 100 B store", text.format_size(grown), "about 10 kB"))
        return rows


def measure(sizes: tuple[int, ...] = _SIZES) -> list[Row]:
    return [row for count in sizes for row in _of_size(count)]


if __name__ == "__main__":
    report(measure(tuple(map(int, sys.argv[1:])) or _SIZES))
