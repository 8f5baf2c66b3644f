"""Helpers that tests of several areas share."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import click
import pytest
from click.testing import CliRunner

from shellhook import gate, settings
from shellhook.cli import root
from shellhook.core import i18n
from shellhook.core.model import Request

ROOT = Path(__file__).resolve().parent.parent
_LINUX_ONLY = ("bwrap", "mkfs.exfat", "mkfs.ext4")


def shellhook(*arguments, cwd=None, input="", env=None):
    """Run the real command with no terminal."""
    return subprocess.run(
        [sys.executable, "-m", "shellhook", *map(str, arguments)],
        cwd=cwd,
        input=input,
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        errors="surrogateescape",
        timeout=120,
    )


def in_process(*arguments, cwd=None, input=""):
    """Run the command as `shellhook` does, but in this process, which saves the time of its imports."""
    argv = ["shellhook", *map(str, arguments)]
    with mock.patch.object(sys, "argv", argv), contextlib.chdir(cwd or "."), i18n.using_language(i18n.language()):
        result = CliRunner().invoke(click.Command("main", callback=root.main), input=input, catch_exceptions=False)
    return subprocess.CompletedProcess(argv, result.exit_code, result.stdout, result.stderr)


def check(command, cwd=None, **options):
    verdict = gate.check(Request(command, cwd=str(cwd or os.getcwd()), **options))
    assert not verdict.failure, verdict.failure
    return verdict


def promise(verdict):
    return verdict.undo.in_words() if verdict.undo else ""


def write(path, content=""):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, encoding="utf-8")
    return path


def write_settings(content):
    return write(settings.user_file(), content)


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"]
    done = subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True)
    return done.stdout


def make_repository(folder, dirty=False):
    """Three committed files. Dirty adds an edit, an untracked note, and ignored builds, data and secrets."""
    for name in ("src/app.py", "src/util.py", "docs/guide.md"):
        write(folder / name, f"# {name}\n")
    write(folder / ".gitignore", "build/\nnode_modules/\ndata/\n.env\n")
    git(folder, "init", "-q")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Start")
    if dirty:
        write(folder / "src/util.py", "# edited\n")
        for name in ("notes/idea.txt", "build/out.js", "node_modules/left/index.js", "data/customers.db", ".env"):
            write(folder / name, f"content of {name}\n")
    return folder


def require(program):
    """The program's path. Without it a test is skipped, but in CI it fails, unless this system cannot have it."""
    if program in _LINUX_ONLY and sys.platform != "linux":
        pytest.skip(f"{program} needs Linux")
    found = shutil.which(program) or shutil.which(program, path=str(ROOT / ".tools/node_modules/.bin"))
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return found


def wait_until(is_so, seconds=30):
    deadline = time.monotonic() + seconds
    while not is_so():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
