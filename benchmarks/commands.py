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
change one
!python3 ../fill.py
status
next
flow
approve
!mv ../deltas/prd logos/changes/one/deltas/ && sed -i "/Ship/!s/\\[ ]/[x]/" logos/changes/one/tasks.md
merge
reopen
!sed -i "/Ship/!s/\\[ ]/[x]/" logos/changes/one/tasks.md
merge
hotfix src
accept
verify
deploy-done
smoke
archive
allow-once
history search files
history export
history clear --yes
off
on
undo --purge --yes
setup --yes
doctor
"""
_STEPS_IN_A_NEW_PROJECT = ["init --ai-tool claude-code", "launch"]
# Plays the agent's part of a change that is deployed and smoke-tested.
_FILL = r"""
import json
from pathlib import Path
change = Path("logos/changes/one")
parts = ["Reason", "Change Type", "Scope", "Summary"]
proposal = "".join(f"## {part}\n\ncode in src\n\n" for part in parts)
impact = "## Deployment Impact\n\n- Deployment required: yes\n- Smoke required: yes\n"
(change / "proposal.md").write_text("# Change proposal: one\n\n" + proposal + impact)
(change / "tasks.md").write_text("## [delta]\n- [ ] Spec\n## [code]\n- [ ] Code\n## [deploy]\n- [ ] Ship\n")
(change / "deltas").mkdir(exist_ok=True)
Path("../deltas/prd").mkdir(parents=True)
sections = (f"## ADDED — Part {path.name}\nText.\n\n" for path in Path("src").iterdir())
Path("../deltas/prd/app.md").write_text("".join(sections))
config = Path("logos/logos.config.json")
config.write_text(json.dumps(json.loads(config.read_text()) | {"smoke": {"command": "true"}}))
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
    (home / "fill.py").write_text(_FILL)
    (project / "Makefile").write_text("test:\n\ttrue\n")
    (project / ".shellhook.toml").write_text('mode = "normal"\n')
    (project / "values.env").write_text("".join(f"KEY_{number}=value{number}\n" for number in range(files)))
    (home / ".bash_history").write_text("".join(f"git commit -m change{number}\n" for number in range(files)))
    script = "git init -q && git add . && git -c user.name=Test -c user.email=test@example.com commit -qm Start"
    subprocess.run(script, shell=True, cwd=project, check=True)
    return project


def _time(step: str, project: Path, bare: float) -> str:
    command = f"exec {sys.executable} -I -S {installation.LAUNCHER} {step}"
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, shell=True, cwd=project, stdin=quiet, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    spent = f"{(usage.ru_utime + usage.ru_stime) * 1000 / bare:.0f} B"
    return f"{spent} (exit {process.returncode})" if process.returncode else spent


def _times(files: int) -> list[str]:
    with scratch_home() as home:
        project = _make_project(home, files)
        bare, found = bare_start(), []
        _time("check ls", project, bare)  # compiles the rules
        for step in _STEPS.splitlines():
            if step.startswith("!"):
                subprocess.run([sys.executable, "-c", _BEHIND_THE_GATE, step[1:]], cwd=project, check=True)
            else:
                found.append(_time(step, project, bare))
        (home / "new").mkdir()
        return found + [_time(step, home / "new", bare) for step in _STEPS_IN_A_NEW_PROJECT]


def measure() -> list[Row]:
    steps = [step for step in _STEPS.splitlines() if not step.startswith("!")] + _STEPS_IN_A_NEW_PROJECT
    columns = [_times(files) for files in _SIZES.values()]
    return [
        (f"shellhook {step}", f"{small}; {large}", "10 B" if step == "--help" else "")
        for step, small, large in zip(steps, *columns, strict=True)
    ]


if __name__ == "__main__":
    report(measure())
