"""What keeping copies adds before a command runs."""

import statistics
import subprocess
from pathlib import Path

from benchmarks.common import Row, milliseconds, report, scratch_home
from benchmarks.evidence import make_tree
from shellhook import gate, undo
from shellhook.core.model import Request
from shellhook.undo.store import Store

_MANY = 10_000


def _keeping(command: str, project: Path, runs: int, kept: int) -> str:
    """The commands are never run. Dropping each entry leaves the files with one link, as they were."""
    verdict = gate.check(Request(command, cwd=str(project), source="shell"))
    times = []
    for _ in range(runs):
        times.append(milliseconds(lambda: undo.keep(verdict.line)))
        store = Store()
        if len(store.slots) != 1 or len(store.slots[0].read().records) < kept:
            raise SystemExit(f"`{command}` was not kept in full")
        store.drop(store.slots[0])
    return f"{statistics.median(times):.1f} ms"


def measure() -> list[Row]:
    with scratch_home() as home:
        project = home / "project"
        make_tree(project / "tree", _MANY, b"x" * 1000)
        (project / "draft.txt").write_text("x" * 1000)
        identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
        for arguments in (["init", "-q"], ["add", "draft.txt"], ["commit", "-qm", "Start"]):
            subprocess.run(["git", *identity, *arguments], cwd=project, check=True)
        (project / "draft.txt").write_text("y" * 1000)
        return [
            ("Keeping one small file for `rm`, in a repository", _keeping("rm draft.txt", project, 50, 1), "10 ms"),
            ("Keeping one small file for `>`, in a repository", _keeping(": > draft.txt", project, 50, 1), "10 ms"),
            (f"Keeping {_MANY:,} files for `rm -rf`", _keeping("rm -rf tree", project, 3, _MANY), "1000 ms"),
        ]


if __name__ == "__main__":
    report(measure())
