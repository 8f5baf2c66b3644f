"""Times each command as a whole process, once, in a small project and in a large one. It counts CPU time."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.common import Row, bare_start, report, scratch_home
from shellhook.core import installation

_SIZES = {"small": 20, "large": 20_000}
# In order. A line that starts with `!` is run by a shell behind the gate, and is not timed.
_STEPS = """\
--help
--version
check 'rm -rf src'
explain 'rm -rf src'
redact values.env
rules
audit
config get
config set mode normal
allow fs.delete-tree --path docs
trust
unlock dd
ask --json biggest files under here
examples tar
history list
history habits
!find src -name '*1.py' -exec sed -i s/value/amount/ {} +
log
timeline
review
status
undo --diff
undo --yes
redo --yes
undo --list
adopt --ai-tool claude-code
sync
change one --quick reason
status
next
flow
hotfix src
verify
archive
undo --purge --yes
setup --yes
doctor
"""
_BEHIND_THE_GATE = """\
import os, subprocess, sys
from shellhook import gate
from shellhook.core.model import Request
run = gate.begin(gate.check(Request(sys.argv[1], cwd=os.getcwd(), session="1-one")))
run.end(subprocess.run(sys.argv[1], shell=True).returncode)
"""


def _make_project(home: Path, files: int) -> Path:
    project = home / "app"
    for number in range(files):
        path = project / f"src/{number // 50}/{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"value_{line} = {number}\n" for line in range(30)))
    (project / "Makefile").write_text("test:\n\ttrue\n")
    (project / ".shellhook.toml").write_text('mode = "normal"\n')
    (project / "values.env").write_text("".join(f"KEY_{number}=value{number}\n" for number in range(files)))
    (home / ".bash_history").write_text("".join(f"git commit -m change{number}\n" for number in range(files)))
    script = "git init -q && git add . && git -c user.name=Test -c user.email=test@example.com commit -qm Start"
    subprocess.run(script, shell=True, cwd=project, check=True)
    return project


def _cpu_milliseconds(step: str, project: Path) -> tuple[float, int]:
    command = f"exec {sys.executable} -I -S {installation.LAUNCHER} {step}"
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, shell=True, cwd=project, stdin=quiet, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return (usage.ru_utime + usage.ru_stime) * 1000, process.returncode


def _times(files: int) -> list[str]:
    with scratch_home() as home:
        project = _make_project(home, files)
        _cpu_milliseconds("check ls", project)  # compiles the rules
        bare, found = bare_start(), []
        for step in _STEPS.splitlines():
            if step.startswith("!"):
                subprocess.run([sys.executable, "-c", _BEHIND_THE_GATE, step[1:]], cwd=project, check=True)
            else:
                spent, status = _cpu_milliseconds(step, project)
                found.append(f"{spent / bare:.0f} B" + (f" (exit {status})" if status else ""))
        return found


def measure() -> list[Row]:
    steps = [step for step in _STEPS.splitlines() if not step.startswith("!")]
    columns = [_times(files) for files in _SIZES.values()]
    return [
        (f"shellhook {step}", f"{small}; {large}", "10 B" if step == "--help" else "")
        for step, small, large in zip(steps, *columns, strict=True)
    ]


if __name__ == "__main__":
    report(measure())
