import os
import shutil
import tempfile
from pathlib import Path

import pytest

from shellhook.undo.node import settled_signature
from tests.support import git, make_repository, write
from tests.undo.trees import Clocks


@pytest.fixture(autouse=True)
def ample_limits(home, monkeypatch):
    """Nothing here may depend on how busy the machine is, or how full its disk."""
    monkeypatch.setenv("SHELLHOOK_EVIDENCE_BUDGET_MS", "60000")
    monkeypatch.setenv("SHELLHOOK_UNDO_DEADLINE_SECONDS", "60")
    monkeypatch.setenv("SHELLHOOK_UNDO_MIN_FREE_MB", "1")
    for name in ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"):
        monkeypatch.setenv(name, "test@example.com")


@pytest.fixture
def work(home, monkeypatch):
    """A project without git."""
    folder = home / "work"
    folder.mkdir()
    monkeypatch.setenv("SHELLHOOK_UNDO_FOLDERS", str(folder))
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def dirty(work):
    return make_repository(work, dirty=True)


@pytest.fixture
def large(dirty):
    """With enough committed files that asking git is worth it."""
    for number in range(40):
        os.utime(write(dirty / f"docs/{number}.md", f"page {number}"), (1, 1))
    git(dirty, "add", "docs")
    git(dirty, "commit", "-qm", "Pages")
    while not settled_signature(os.lstat(dirty / "docs/39.md")):  # a file that changed just now is read again each time
        continue
    return dirty


@pytest.fixture
def clocks(monkeypatch):
    return Clocks(monkeypatch)


@pytest.fixture
def other_volume(home):
    if not os.access("/dev/shm", os.W_OK) or os.stat("/dev/shm").st_dev == home.stat().st_dev:
        pytest.skip("there is no second file system")
    folder = Path(tempfile.mkdtemp(dir="/dev/shm"))
    yield folder
    shutil.rmtree(folder)
