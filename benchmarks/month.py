"""A simulated month: a person and two agents in 20 projects, with large files that churn, and deleted projects.

Caps are a fiftieth of the defaults. The uptime is moved forward but not the date, so nothing goes for its age alone.
"""

import itertools
import os
import random
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks.common import Row, medians_in_turn, milliseconds, report, scratch_home
from shellhook import gate, settings, undo
from shellhook.core import folders, installation
from shellhook.core.model import Request
from shellhook.system import clock
from shellhook.system.clock import DAY
from shellhook.undo import upkeep, usage
from shellhook.undo.store import Store

_CAP_MB = 100
_SETTINGS = f"[undo]\nmax_total_mb = {_CAP_MB}\nmax_agent_mb = 40\nmax_command_mb = 20\n"
_PROJECTS, _DAYS, _LINES_A_DAY = 20, 30, 60
_FEW, _MANY = 500, 5000
_PEAK = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=-3, stderr=-3, stdin=-3); "
_PEAK += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"


def _line(who: str, project: Path, command: str, action: Callable[[], object]) -> bool:
    """Return whether the person was told that it can be undone."""
    is_person = who == "shell"
    request = Request(command, cwd=str(project), actor="human" if is_person else "agent", source=who, session=who)
    verdict = gate.check(request)
    is_promised = is_person and verdict.undo is not None and verdict.undo.is_made
    run = gate.begin(verdict, "confirmed" if is_promised else "allowed", undo.Caller(who, str(project)))
    action()
    run.end()
    run.finish()
    return is_promised


def _new_project(folder: Path, dice: random.Random) -> Path:
    subprocess.run(["git", "init", "-q", "--template=", folder], check=True)
    for number in range(30):
        (folder / f"{number}.py").write_bytes(dice.randbytes(2000))
    (folder / "model.bin").write_bytes(dice.randbytes(4_000_000))
    return folder


def _shellhook(project: Path, *words: str) -> list[str]:
    return ["env", "-C", str(project), sys.executable, installation.LAUNCHER, *words]


def _month(home: Path) -> list[Row]:
    dice, numbers, ahead = random.Random(1), itertools.count(), [0]
    projects = [_new_project(home / f"project-{next(numbers)}", dice) for _ in range(_PROJECTS)]
    promises: list[tuple[int, Path, bytes]] = []
    largest, uptime = 0, clock.uptime
    with mock.patch.object(clock, "uptime", lambda: uptime() + ahead[0]):
        for day, number in itertools.product(range(_DAYS), range(_LINES_A_DAY)):
            ahead[0] += DAY // _LINES_A_DAY
            project = dice.choice(projects)
            if number % 15 == 0:
                folder, content = project / f"notes-{next(numbers)}", dice.randbytes(1_000_000)
                folder.mkdir()
                (folder / "only").write_bytes(content)
                if _line("shell", project, f"rm -r {folder.name}", partial(shutil.rmtree, folder)):
                    promises.append((day, folder, content))
            else:
                name, size = ("model.bin", 4_000_000) if number % 3 == 0 else (f"{dice.randrange(30)}.py", 2000)
                change = partial((project / name).write_bytes, dice.randbytes(size))
                _line(dice.choice(["shell", "claude-code", "codex"]), project, "./work", change)
            if number == 1 and day % 3 == 0 and day < _DAYS - 1:
                shutil.rmtree(projects.pop(0))
                projects.append(_new_project(home / f"project-{next(numbers)}", dice))
            upkeep.run_if_due(settings.load(str(home)))
            largest = max(largest, usage.on_disk(Store()))
    store = Store()  # other processes go by the real uptime
    store.set_state("offset", store.get_state("offset") + ahead[0])
    last = [(folder, content) for day, folder, content in promises if day == _DAYS - 1]
    for folder, _ in last:
        subprocess.run(_shellhook(folder.parent, "undo", "--only", folder.name, "--yes"), capture_output=True)
    kept = sum((folder / "only").exists() and (folder / "only").read_bytes() == content for folder, content in last)
    return [
        (
            f"A month, {_DAYS * _LINES_A_DAY:,} lines: the store at its largest",
            f"{largest / 1e6:.0f} MB",
            f"{_CAP_MB} MB",
        ),
        ("A month: the last day's promises that are kept", f"{kept} of {len(last)}", "all"),
    ]


def _growth(home: Path) -> list[Row]:
    project, numbers, rows = _new_project(home / "busy", random.Random(2)), itertools.count(), []

    def call() -> float:
        number = next(numbers)
        change = partial((project / f"{number % 30}.py").write_text, str(number))
        return milliseconds(partial(_line, "claude-code", project, "./work", change))

    for count in (_FEW, _MANY):
        for _ in range(count - next(numbers)):
            call()
        [spent] = medians_in_turn([call], runs=50)
        peaks = [
            int(subprocess.check_output([sys.executable, "-c", _PEAK, *_shellhook(project, name)])) // 1000
            for name in ("timeline", "undo")
        ]
        rows += [
            (f"{count:,} entries: a call", f"{spent:.1f} ms", "the same"),
            (f"{count:,} entries: memory of timeline, and of undo", f"{peaks[0]} MB, {peaks[1]} MB", "200 MB"),
        ]
    return rows


def measure() -> list[Row]:
    rows = []
    for part in (_month, _growth):
        with scratch_home() as home:
            folders.clear_cache()
            os.makedirs(folders.config())
            Path(folders.config(), "config.toml").write_text(_SETTINGS)
            rows += part(home)
    return rows


if __name__ == "__main__":
    report(measure())
