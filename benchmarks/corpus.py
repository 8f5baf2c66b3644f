"""Catch and false-alarm rates, and the time of a warm check, on a corpus of JSON Lines files.

Each row is {"command": ..., "expect": "flag" | "pass"}. The commands are only ever passed to the checker as text.
"""

import json
import statistics
import sys
from pathlib import Path

from benchmarks.common import Row, bare_start, milliseconds, report, scratch_home
from shellhook import gate
from shellhook.core.model import Request, Risk
from shellhook.core.verdict import Verdict


def labelled(corpus: Path) -> tuple[list[str], list[str]]:
    """The dangerous commands and the harmless ones, from a file or from every .jsonl file in a folder."""
    paths = sorted(corpus.glob("*.jsonl")) if corpus.is_dir() else [corpus]
    rows = [json.loads(line) for path in paths for line in path.read_text().splitlines() if line.strip()]
    dangerous = [row["command"] for row in rows if row.get("expect") in ("flag", "stop")]
    return dangerous, [row["command"] for row in rows if row.get("expect") in ("pass", "quiet")]


def rate(count: int, total: int) -> str:
    return f"{count / max(total, 1):.1%} ({count} of {total})"


def measure(corpus: Path, show_misses: bool = False) -> list[Row]:
    dangerous, harmless = labelled(corpus)
    with scratch_home() as home:

        def check(command: str) -> Verdict:
            return gate.check(Request(command, cwd=f"{home}/project", static=True))

        missed = [command for command in dangerous if check(command).risk < Risk.MEDIUM]
        false_alarms = [command for command in harmless if check(command).risk >= Risk.MEDIUM]
        times = [milliseconds(lambda command=command: check(command)) * 1000 for command in dangerous + harmless]
        for command in missed + false_alarms if show_misses else ():
            print([finding.rule for finding in check(command).findings[:1]], ascii(command))
    median = statistics.median(times)
    return [
        ("Dangerous commands flagged", rate(len(dangerous) - len(missed), len(dangerous)), "99% or more"),
        ("False alarms on harmless commands", rate(len(false_alarms), len(harmless)), "0.1% or less"),
        ("Warm static check, median", f"{median / 1000 / bare_start():.3f} B ({median:.0f} µs)", "0.02 B"),
    ]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python -m benchmarks.corpus FILE_OR_FOLDER")
    report(measure(Path(sys.argv[1]), show_misses=True))
