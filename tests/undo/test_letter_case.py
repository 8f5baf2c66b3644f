"""Renames of case alone, on a real volume that ignores case: the home's own on macOS, and else a small exFAT one."""

import os
import subprocess
import sys

import pytest

from tests.support import git, require, write
from tests.undo.trees import run, say, undo

_RENAME = f'{sys.executable} -c "import os, sys; os.rename(*sys.argv[1:])"'


@pytest.fixture
def volume(home, monkeypatch):
    (home / "volume").mkdir()
    monkeypatch.setenv("SHELLHOOK_UNDO_MIN_FREE_MB", "1")
    if (home / "VOLUME").exists():
        yield home / "volume"
        return
    if not os.access("/dev/fuse", os.W_OK) or not os.access("/dev/loop-control", os.W_OK):
        pytest.skip("cannot mount a volume that ignores case")
    os.truncate(write(home / "image"), 16 << 20)
    subprocess.run([require("mkfs.exfat"), home / "image"], check=True, capture_output=True)
    subprocess.run(["mount", "-o", "loop", "-t", "exfat-fuse", home / "image", home / "volume"], check=True)
    yield home / "volume"
    subprocess.run(["umount", "--lazy", home / "volume"], check=True)


def files_in(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {str(path): (folder / path).read_text() for path in paths if path.parts[0] != ".git"}


@pytest.mark.parametrize(
    "line",
    [
        "mv notes.md t; mv t Notes.md",
        "mv docs t; mv t Docs",
        f"{_RENAME} notes.md NOTES.md",
        f"{_RENAME} docs Docs",
        f"{_RENAME} docs Docs; echo more >> Docs/a; echo new > Docs/b",
        "rm notes.md; echo new > Notes.md",
    ],
)
def test_undo_and_redo_give_each_file_its_spelling_and_lose_none(volume, monkeypatch, line):
    project = volume / "app"
    for name in ("notes.md", "docs/a"):
        write(project / name, name)
    git(project, "init", "-q", "--template=")
    monkeypatch.chdir(project)
    before = files_in(project)
    run(line, project)
    after = files_in(project)
    assert after != before
    undo("--yes")
    assert files_in(project) == before
    say("redo", "--yes")
    assert files_in(project) == after
