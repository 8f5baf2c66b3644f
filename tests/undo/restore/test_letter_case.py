"""Undo on volumes that ignore case: the home's own on macOS, and else exFAT and a stand-in for APFS."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.assistant.asking import ask
from tests.support import ROOT, check, git, require, wait_until, write
from tests.undo.trees import entries, hidden, run, say, undo

_RENAME = f'{sys.executable} -c "import os, sys; os.rename(*sys.argv[1:])"'


@contextmanager
def exfat(home, folder):
    os.truncate(write(home / "image"), 16 << 20)
    subprocess.run([require("mkfs.exfat"), home / "image"], check=True, capture_output=True)
    subprocess.run(["mount", "-o", "loop", "-t", "exfat-fuse", home / "image", folder], check=True)
    yield
    subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def like_apfs(home, folder):
    (home / "backing").mkdir()
    with subprocess.Popen([sys.executable, ROOT / "tests/folding_volume.py", home / "backing", folder]) as server:
        wait_until(lambda: os.path.ismount(folder) or server.poll())
        yield
        subprocess.run(["umount", "--lazy", folder], check=True)
        server.terminate()


@pytest.fixture
def volume(request, home):
    folder = home / "volume"
    folder.mkdir()
    if (home / "VOLUME").exists():
        yield folder
        return
    if not os.access("/dev/fuse", os.W_OK) or not os.access("/dev/loop-control", os.W_OK):
        pytest.skip("cannot mount a volume that ignores case")
    with getattr(request, "param", like_apfs)(home, folder):
        yield folder
        os.chdir(home)


def files_in(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {str(path): (folder / path).read_text() for path in paths if path.parts[0] != ".git"}


@pytest.mark.parametrize("volume", [exfat, like_apfs], indirect=True)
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


NAMES = st.sampled_from(["a", "A", "b", "notes.md", "Notes.md", "docs", "Docs", "docs/a", "DOCS/A", "docs/Deep"])
FORMS = [
    "rm -rf {0}",
    "echo {2} > {0}",
    "echo {2} >> {0}",
    "mkdir -p {0}",
    "mv {0} aside && mv aside {1}",
    "mv {0} {1}",
]
LINES = st.builds(str.format, st.sampled_from(FORMS), NAMES, NAMES, st.integers(0, 99))


@pytest.mark.usefixtures("either_system")
@settings(phases=[Phase.generate], max_examples=int(os.environ.get("ROUND_TRIPS", 3)))
@given(lines=st.lists(st.tuples(LINES, st.booleans()), min_size=1, max_size=3))
def test_undo_and_redo_reproduce_each_state(volume, monkeypatch, lines):
    project = Path(tempfile.mkdtemp(dir=volume))
    monkeypatch.setenv("SHELLHOOK_UNDO_FOLDERS", str(project))
    monkeypatch.chdir(project)
    for name in ("a", "notes.md", "docs/a", "docs/Deep/b"):
        write(project / name, name)
    states = [files_in(project)]
    for number, (line, is_hidden) in enumerate(lines):
        run(f"{hidden(line) if is_hidden else line}; echo > ran-{number}", project)
        states.append(files_in(project))
    for state in reversed(states[:-1]):
        undo("--yes")
        assert files_in(project) == state
    for state in states[1:]:
        say("redo", "--yes")
        assert files_in(project) == state


def test_a_project_is_found_from_a_folder_that_is_spelt_in_another_case(volume, monkeypatch):
    project = volume / "App"
    write(project / "notes.md", "text")
    git(project, "init", "-q", "--template=")
    run(hidden("rm notes.md"), volume / "aPP")
    assert entries()[-1].info.root == str(project)
    monkeypatch.chdir(volume / "APP")
    undo("--yes")
    assert files_in(project) == {"notes.md": "text"}


def test_a_home_is_known_in_another_case(volume):
    write(volume / "Me/notes.md", "text")
    env = {"HOME": str(volume / "Me"), "PATH": os.environ["PATH"]}
    assert check(f"rm -rf {volume}/ME", volume, env=env).action == check("rm -rf ~", volume, env=env).action == "deny"


def test_the_command_for_lower_case_names_changes_them_on_a_mac(volume, mac, monkeypatch):
    write(volume / "README.md", "text")
    monkeypatch.chdir(volume)
    answer = ask("rename all files to lowercase")
    assert answer["renames"] == [{"old": "README.md", "new": "readme.md", "collision": False}]
    # GNU's mv refuses two spellings of one file. Apple's renames it, unless it has -n.
    apples_mv = f'mv() {{ [ "$1" = -n ] || {_RENAME} "$@"; }}; '
    subprocess.run(["bash", "-c", apples_mv + answer["command"]], cwd=volume, check=True)
    assert files_in(volume) == {"readme.md": "text"}
