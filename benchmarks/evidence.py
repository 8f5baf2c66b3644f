"""Whether the evidence keeps its budget on a huge tree: `python -m benchmarks.evidence [--files N]`."""

import argparse
import os
import subprocess
from functools import partial
from pathlib import Path

from benchmarks.common import Row, milliseconds, report, scratch_home
from shellhook import gate
from shellhook.core.model import Request

_COMMANDS = ("rm -rf tree", "rm -rf tree/*/*", "find tree -mtime +7 -delete", "chmod -R g+w tree", "git clean -fd")
_FILES_A_FOLDER = 1000


def make_tree(root: Path, files: int, content: bytes = b"") -> None:
    for number in range(files):
        folder = f"{root}/{number // _FILES_A_FOLDER}"
        if number % _FILES_A_FOLDER == 0:
            os.makedirs(folder)
        with open(f"{folder}/{number}.txt", "wb", buffering=0) as file:
            file.write(content)


def measure(files: int = 100_000) -> list[Row]:
    rows = []
    with scratch_home() as home:
        project = home / "project"
        make_tree(project / "tree", files)
        subprocess.run(["git", "init", "-q"], cwd=project, check=True)
        for command in _COMMANDS:
            check = partial(gate.check, Request(command, cwd=str(project), source="shell"))
            impact = check().impact
            times = sorted(milliseconds(check) for _ in range(5))
            measured = f"{times[2]:.0f} ms, at most {times[-1]:.0f}; {impact.files if impact else 0:,} counted"
            rows.append((f"`{command}` on {files:,} files", measured, "150 ms"))
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000)
    report(measure(parser.parse_args().files))
