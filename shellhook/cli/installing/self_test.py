"""`doctor`'s proof that undo works on the user's own disk.

It runs real commands in a scratch project, undoes each, and compares the project with what it was. That happens in a
child process, which runs this module as a program, and whose home, settings, log and store all lie in a scratch folder.
"""

import contextlib
import enum
import io
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from shellhook import gate, undo
from shellhook.agents.install.health import Check
from shellhook.cli.recovering.undo import undo_command
from shellhook.core import folders
from shellhook.core.deadline import Deadline
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr
from shellhook.core.model import Request
from shellhook.git import running
from shellhook.system import report

_TIMEOUT_SECONDS = 120
_COMMAND_BY_STEP = {
    "deletion": "rm -r drafts",
    "rename": "mv notes.md Notes.md",
    "reset": "git reset --quiet --hard HEAD~1",
}
_COMMIT = ("-c", "user.name=shellhook", "-c", "user.email=shellhook@invalid", "commit", "--no-gpg-sign", "-qam", "Test")


class SelfTestResult(NamedTuple):
    checks: list[Check]
    volume: dict[str, object] | None = None  # facts about the file system that was tested


class _StepOutcome(enum.StrEnum):
    RESTORED = enum.auto()
    NO_GIT = enum.auto()
    COMMAND_FAILED = enum.auto()  # the command changed nothing, so there was nothing to undo
    UNDO_FAILED = enum.auto()
    DIFFERS = enum.auto()


def run() -> SelfTestResult:
    """Run all steps in a child process, and return a check for each."""
    name = tr("self-test")
    try:
        with _scratch_folder() as scratch:
            volume = report.volume_details(scratch)
            child = _run_child(scratch)
    except subprocess.TimeoutExpired:
        return SelfTestResult([Check(name, "fail", tr("it did not end in time"))])
    except OSError as error:
        detail = tr("it could not be run in your home: {reason}", reason=error.strerror)
        return SelfTestResult([Check(name, "warn", detail)])
    if child.returncode:
        last_line = child.stderr.strip().rpartition("\n")[2]
        return SelfTestResult([Check(name, "fail", tr("it broke off: {reason}", reason=last_line))], volume)
    outcomes = json.loads(child.stdout).items()
    return SelfTestResult([_as_check(step, _StepOutcome(outcome), why) for step, (outcome, why) in outcomes], volume)


@contextlib.contextmanager
def _scratch_folder() -> Iterator[str]:
    """Make a folder that goes even if the terminal closes. It is in the home: /tmp is often another file system."""
    handlers = {number: signal.signal(number, signal.default_int_handler) for number in (signal.SIGTERM, signal.SIGHUP)}
    try:
        with tempfile.TemporaryDirectory(dir=folders.home(), prefix=".shellhook-self-test-") as scratch:
            yield os.path.realpath(scratch)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _run_child(scratch: str) -> subprocess.CompletedProcess[str]:
    environment = {
        "HOME": scratch,
        "PATH": os.pathsep.join(filter(os.path.isabs, os.get_exec_path())),
        "PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path)),
        "PYTHONUTF8": "1",
        "SHELLHOOK_HOME": f"{scratch}/shellhook",
        "SHELLHOOK_UNDO_FOLDERS": f"{scratch}/projects",
        # A full disk has a check of its own, and a busy machine is no fault.
        "SHELLHOOK_UNDO_MIN_FREE_MB": "1",
        "SHELLHOOK_UNDO_DEADLINE_SECONDS": "30",
        "SHELLHOOK_EVIDENCE_BUDGET_MS": "30000",
    }
    return subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        cwd=scratch,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=_TIMEOUT_SECONDS,
    )


def _as_check(step: str, outcome: _StepOutcome, reason: str) -> Check:
    name = {
        "deletion": tr("self-test (deletion)"),
        "rename": tr("self-test (rename of case)"),
        "reset": tr("self-test (git reset)"),
    }[step]
    fix = tr("do not count on undo for this, and report it with the output of `shellhook doctor --json`")
    match outcome:
        case _StepOutcome.RESTORED:
            return Check(name, "ok", tr("it was undone, and all is as before"))
        case _StepOutcome.NO_GIT:
            return Check(name, "info", tr("skipped, since git is not installed"))
        case _StepOutcome.COMMAND_FAILED:
            return Check(name, "warn", tr("not proven: the command itself did not work here: {reason}", reason=reason))
        case _StepOutcome.UNDO_FAILED:
            return Check(name, "fail", tr("it could not be undone: {reason}", reason=reason), fix)
        case _StepOutcome.DIFFERS:
            return Check(name, "fail", tr("after undo, the project is not as it was"), fix)


# The rest runs in the child process.


def _main() -> None:
    """Print each step's outcome, with the reason for a bad one, as JSON."""
    outcomes = {}
    for step in _COMMAND_BY_STEP:
        try:
            outcomes[step] = _run_step(step, Path(folders.home(), "projects", step))
        except (Exception, SystemExit) as error:
            reason = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
            outcomes[step] = (_StepOutcome.UNDO_FAILED, reason)
    print(json.dumps(outcomes))


def _run_step(step: str, project: Path) -> tuple[_StepOutcome, str]:
    (project / "drafts/empty").mkdir(parents=True)
    (project / "drafts/草稿 1.bin").write_bytes(os.urandom(4096))
    (project / "drafts/run.sh").touch(0o755)
    (project / "notes.md").write_text("first\n")
    os.chdir(project)
    if step == "reset":
        try:
            _git("--version")
        except running.GitError:
            return _StepOutcome.NO_GIT, ""
        _make_history(project)
    before = _snapshot(project)
    error_output = _run_guarded(_COMMAND_BY_STEP[step], str(project))
    if _snapshot(project) == before:
        return _StepOutcome.COMMAND_FAILED, error_output
    with contextlib.redirect_stdout(io.StringIO()):
        undo_command.main(["--yes"], standalone_mode=False)
    return (_StepOutcome.RESTORED if _snapshot(project) == before else _StepOutcome.DIFFERS), ""


def _make_history(project: Path) -> None:
    """Make two commits, and an edit that is in neither."""
    _git("init", "--quiet", "--template=")
    _git("add", "notes.md")
    for content in ("second\n", "not committed\n"):
        _git(*_COMMIT)
        (project / "notes.md").write_text(content)


def _run_guarded(command: str, cwd: str) -> str:
    """Run a command as a guarded shell would, and return its standard error."""
    verdict = gate.check(Request(command, cwd=cwd))
    if verdict.failure:
        raise UserError(verdict.failure)
    line = gate.begin(verdict, caller=undo.Caller.of_shell(f"{os.getpid()}-self-test", cwd))
    done = subprocess.run(["/bin/sh", "-c", command], capture_output=True, text=True, errors="replace")
    line.end(done.returncode)
    line.finish()
    return done.stderr.strip()


def _snapshot(project: Path) -> dict[str, object]:
    """Return each path as its folder spells it, with its mode and content, and git's refs and index."""
    snapshot: dict[str, object] = {}
    for path in project.rglob("*"):
        if ".git" not in path.relative_to(project).parts:
            snapshot[str(path)] = (path.stat().st_mode, path.read_bytes() if path.is_file() else None)
    if (project / ".git").exists():
        snapshot["git"] = (_git("show-ref", "--head"), _git("ls-files", "--stage"))
    return snapshot


def _git(*arguments: str) -> str:
    return running.ask(os.getcwd(), arguments, Deadline(_TIMEOUT_SECONDS))


if __name__ == "__main__":
    _main()
