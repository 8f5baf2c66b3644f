"""What the benchmarks share."""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parent.parent
Row = tuple[str, str, str]  # what, measured, target


@contextlib.contextmanager
def scratch_home() -> Iterator[Path]:
    """An empty home, with nothing of the user's set-up in the environment."""
    with tempfile.TemporaryDirectory(prefix="shellhook-benchmark-") as folder:
        home = Path(folder).resolve()
        environment = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "TERM": "xterm"}
        with mock.patch.dict(os.environ, environment, clear=True):
            yield home


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def medians_in_turn(timers: Sequence[Callable[[], float]], runs: int, warm_up: int = 1) -> list[float]:
    """The median of what each timer returns. They take turns, so that a busy moment slows all of them alike."""
    rounds = [[timer() for timer in timers] for _ in range(warm_up + runs)][warm_up:]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def process_medians(commands: Sequence[Sequence[str]], stdin: bytes, cwd: Path, runs: int = 100) -> list[float]:
    """Each command's median time in ms."""

    def run(command: Sequence[str]) -> float:
        return milliseconds(lambda: subprocess.run(command, input=stdin, cwd=cwd, capture_output=True, check=False))

    return medians_in_turn([partial(run, command) for command in commands], runs, warm_up=3)


def bare_start(runs: int = 40) -> float:
    """B: how many ms a bare interpreter takes to start. Machines differ threefold, so budgets are multiples of it."""
    return process_medians([[sys.executable, "-I", "-S", "-c", ""]], b"", ROOT, runs=runs)[0]


def percentile(values: Iterable[float], share: float) -> float:
    ordered = sorted(values)
    return ordered[min(len(ordered) - 1, int(len(ordered) * share))]


def report(rows: Iterable[Row]) -> None:
    for what, measured, target in rows:
        print(f"{what:<58} {measured:<36} {target}", flush=True)
