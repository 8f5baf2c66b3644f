"""Running git: much input and output, the deadline, and a reader that stops early."""

import os

import psutil
import pytest

from shellhook.core.deadline import Deadline, OverBudget, unlimited
from shellhook.git import running as git
from tests.support import write


def install_stand_in(home, monkeypatch, script):
    write(home / "bin/git", "#!/bin/sh\n" + script).chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")


def test_more_than_a_pipe_holds_goes_in_and_comes_out(home, monkeypatch):
    install_stand_in(home, monkeypatch, "exec cat")
    feed = os.urandom(1 << 20)
    assert b"".join(git.stream(str(home), ["any"], unlimited(), feed)) == feed


def test_a_git_that_hangs_is_ended_at_the_deadline(home, monkeypatch):
    install_stand_in(home, monkeypatch, "exec sleep 600")
    before = set(psutil.Process().children())
    with pytest.raises(OverBudget):
        git.ask(str(home), ["any"], Deadline(0.05))
    assert set(psutil.Process().children()) <= before


def test_git_is_ended_when_its_reader_stops(home, monkeypatch):
    install_stand_in(home, monkeypatch, "echo first; exec sleep 600")
    before = set(psutil.Process().children())
    chunks = git.stream(str(home), ["any"], unlimited())
    assert next(chunks) == b"first\n"
    chunks.close()
    assert set(psutil.Process().children()) <= before


def test_a_git_that_fails_without_reading_its_input_is_an_error(home, monkeypatch):
    install_stand_in(home, monkeypatch, "exit 2")
    with pytest.raises(git.GitError):
        git.ask(str(home), ["any"], unlimited(), bytes(1 << 20))
