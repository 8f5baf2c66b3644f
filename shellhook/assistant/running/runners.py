"""Runs an accepted command in one of two ways: in a shell that we start, or in the person's own shell for `os`."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from dataclasses import asdict
from pathlib import Path

from shellhook import __version__, settings
from shellhook.assistant.dialogue.job import Job
from shellhook.assistant.review import Review
from shellhook.assistant.running import capture
from shellhook.assistant.situation import Situation
from shellhook.assistant.situation.conversation import Progress
from shellhook.core import installation
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

_CHILD_SCRIPT = '. "$1"; _shellhook_ask_run "$2"; set -- "$?" "$2"; builtin pwd >|"$2/cwd"; exit "$1"'


def in_child_shell(job: Job, review: Review | None) -> None:
    """Run the command, and each that the job offers after it, in a new shell."""
    situation = job.situation
    program = shutil.which(situation.shell)
    if program is None:
        raise UserError(tr("{shell} is not installed", shell=situation.shell))
    script = [program, "-c", _CHILD_SCRIPT, situation.shell, f"{installation.SHELL}/ask.{situation.shell}"]
    with tempfile.TemporaryDirectory(prefix="shellhook-ask-") as name:
        folder = Path(name)
        while review is not None:
            capture.prepare(folder, review.verdict)
            exit_code = _wait_for([*script, name], situation.cwd)
            if (folder / "cwd").exists():  # a later step starts where this one ended
                situation.cwd = os.fsdecode((folder / "cwd").read_bytes())[:-1] or situation.cwd
                situation.settings = settings.load(situation.cwd)
            review = job.finish(exit_code, *capture.collect(folder))


def _wait_for(arguments: list[str], cwd: str) -> int:
    """Run a program and return its status as a shell would. Ctrl-C is left to the program."""
    handler = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        exit_code = subprocess.run(arguments, cwd=cwd, env={**os.environ, "PWD": cwd}, check=False).returncode
    finally:
        signal.signal(signal.SIGINT, handler)
    return exit_code if exit_code >= 0 else 128 - exit_code


def hand_over(job: Job, review: Review, folder: str) -> None:
    """Leave the command for the person's shell, which runs it and then calls `resume`."""
    Path(folder, "job.json").write_text(json.dumps({"version": __version__, **asdict(job.progress)}))
    capture.prepare(Path(folder), review.verdict)


def resume(situation: Situation, folder: str, exit_code: int) -> None:
    """Take the result of a command that was handed over, and hand over the next if there is one."""
    output, errors = capture.collect(Path(folder))
    saved = json.loads(Path(folder, "job.json").read_text())
    if saved.pop("version") != __version__:
        raise UserError(tr("shellhook was upgraded meanwhile, so this result is not kept"))
    job = Job(situation, Progress(**saved))
    if review := job.finish(exit_code, output, errors):
        hand_over(job, review, folder)
