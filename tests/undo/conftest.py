import os
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.support import make_repository


@pytest.fixture(autouse=True)
def ample_limits(home, monkeypatch):
    """Nothing here may depend on how busy the machine is, or how full its disk."""
    monkeypatch.setenv("SHELLHOOK_EVIDENCE_BUDGET_MS", "60000")
    monkeypatch.setenv("SHELLHOOK_UNDO_DEADLINE_SECONDS", "60")
    monkeypatch.setenv("SHELLHOOK_UNDO_MIN_FREE_MB", "1")


@pytest.fixture
def work(home, monkeypatch):
    folder = home / "work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def dirty(work):
    return make_repository(work, dirty=True)


@pytest.fixture
def other_volume(home):
    if not os.access("/dev/shm", os.W_OK) or os.stat("/dev/shm").st_dev == home.stat().st_dev:
        pytest.skip("there is no second file system")
    folder = Path(tempfile.mkdtemp(dir="/dev/shm"))
    yield folder
    shutil.rmtree(folder)
