"""Proof that undo works on the user's own disk: real commands in a scratch project, each undone and compared.

The steps run in a process of their own, whose home, settings, log and store all lie in the scratch folder.
"""

import contextlib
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

_MOST_SECONDS = 120
_COMMANDS = {
    "deletion": "rm -r drafts",
    "rename": "mv notes.md Notes.md",
    "reset": "git reset --quiet --hard HEAD~1",
}
_COMMIT = ("-c", "user.name=shellhook", "-c", "user.email=shellhook@invalid", "commit", "--no-gpg-sign", "-qam", "Test")


class Result(NamedTuple):
    checks: list[Check]
    volume: dict[str, object] | None = None


def run() -> Result:
    name = tr("self-test")
    try:
        with _scratch_folder() as scratch:
            volume, done = report.of_volume(scratch), _run_steps(scratch)
    except subprocess.TimeoutExpired:
        return Result([Check(name, "fail", tr("it did not end in time"))])
    except OSError as error:
        return Result([Check(name, "warn", tr("it could not be run in your home: {reason}", reason=error.strerror))])
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        return Result([Check(name, "fail", tr("it broke off: {reason}", reason=reason))], volume)
    return Result([_in_words(step, *outcome) for step, outcome in json.loads(done.stdout).items()], volume)


@contextlib.contextmanager
def _scratch_folder() -> Iterator[str]:
    """In the home, since the temporary folder is often another kind of volume. It goes even if the terminal closes."""
    earlier = {each: signal.signal(each, signal.default_int_handler) for each in (signal.SIGTERM, signal.SIGHUP)}
    try:
        with tempfile.TemporaryDirectory(dir=folders.home(), prefix=".shellhook-self-test-") as scratch:
            yield os.path.realpath(scratch)
    finally:
        for each, handler in earlier.items():
            signal.signal(each, handler)


def _run_steps(scratch: str) -> subprocess.CompletedProcess[str]:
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
        timeout=_MOST_SECONDS,
    )


def _in_words(step: str, outcome: str, reason: str) -> Check:
    name = {
        "deletion": tr("self-test (deletion)"),
        "rename": tr("self-test (rename of case)"),
        "reset": tr("self-test (git reset)"),
    }[step]
    if outcome == "restored":
        return Check(name, "ok", tr("it was undone, and all is as before"))
    if outcome == "no git":
        return Check(name, "info", tr("skipped, since git is not installed"))
    if outcome == "not run":
        return Check(name, "warn", tr("not proven: the command itself did not work here: {reason}", reason=reason))
    fix = tr("do not count on undo for this, and report it with the output of `shellhook doctor --json`")
    if outcome == "differs":
        return Check(name, "fail", tr("after undo, the project is not as it was"), fix)
    return Check(name, "fail", tr("it could not be undone: {reason}", reason=reason), fix)


def _take_step(step: str, project: Path) -> tuple[str, str]:
    """Returns the outcome, and the reason for a bad one."""
    (project / "drafts/empty").mkdir(parents=True)
    (project / "drafts/草稿 1.bin").write_bytes(os.urandom(4096))
    (project / "drafts/run.sh").touch(0o755)
    (project / "notes.md").write_text("first\n")
    os.chdir(project)
    if step == "reset":
        try:
            _git("--version")
        except running.GitError:
            return "no git", ""
        _make_history(project)
    before = _state(project)
    problem = _run_guarded(_COMMANDS[step], str(project))
    if _state(project) == before:
        return "not run", problem
    with contextlib.redirect_stdout(io.StringIO()):
        undo_command.main(["--yes"], standalone_mode=False)
    return "restored" if _state(project) == before else "differs", ""


def _make_history(project: Path) -> None:
    """Two commits, and an edit that is in neither."""
    _git("init", "--quiet", "--template=")
    _git("add", "notes.md")
    for content in ("second\n", "not committed\n"):
        _git(*_COMMIT)
        (project / "notes.md").write_text(content)


def _run_guarded(command: str, cwd: str) -> str:
    """As a guarded shell runs a line. Returns what the command said."""
    verdict = gate.check(Request(command, cwd=cwd))
    if verdict.failure:
        raise UserError(verdict.failure)
    line = gate.begin(verdict, caller=undo.Caller.of_shell(f"{os.getpid()}-self-test", cwd))
    done = subprocess.run(["/bin/sh", "-c", command], capture_output=True, text=True, errors="replace")
    line.end(done.returncode)
    line.finish()
    return done.stderr.strip()


def _state(project: Path) -> dict[str, object]:
    """Each name as its folder spells it, with its mode and content; and the branch and the index, as git tells them."""
    paths = (path for path in project.rglob("*") if ".git" not in path.relative_to(project).parts)
    state: dict[str, object] = {
        str(path): (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in paths
    }
    if (project / ".git").exists():
        state["git"] = _git("show-ref", "--head"), _git("ls-files", "--stage")
    return state


def _git(*arguments: str) -> str:
    return running.ask(os.getcwd(), arguments, Deadline(_MOST_SECONDS))


def _main() -> None:
    outcomes = {}
    for step in _COMMANDS:
        try:
            outcomes[step] = _take_step(step, Path(folders.home(), "projects", step))
        except (Exception, SystemExit) as error:
            outcomes[step] = (
                "failed",
                str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}",
            )
    print(json.dumps(outcomes))


if __name__ == "__main__":
    _main()
