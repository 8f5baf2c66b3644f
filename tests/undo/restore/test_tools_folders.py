"""Undo passes over folders that tools make again. Somebody's own work in or beside one is safe all the same."""

import os
import sys
import time

import pytest

from shellhook.undo.node import TICK_NS
from tests.support import check, git, promise, wait_until, write
from tests.undo.trees import entries, hidden, refused, run, say, snapshot, undo, without_git

VENV = f"{sys.executable} -m venv --without-pip"
INSTALL = "mkdir -p node_modules/x/lib; echo 1 > node_modules/x/lib/i.js; echo 2 > node_modules/x/j.js"


@pytest.mark.parametrize(
    ("line", "later"),
    [(f"{VENV} env", "env/bin/activate"), (f"{VENV} env", "env/bin/mine.sh"), (INSTALL, "node_modules/x/lib/i.js")],
)
def test_later_work_deep_in_such_a_folder_keeps_it_and_force_copies_that_work(work, line, later):
    git(work, "init")
    run(hidden(line), work)
    wait_until(lambda: time.time_ns() > entries()[-1].end_time + 2 * TICK_NS)
    write(work / later, "mine")
    assert "it holds files that came later" in refused("--yes")
    assert (work / later).read_text() == "mine"
    assert f"remove {later}" in undo("--yes", "--force")
    assert os.listdir(work) == [".git"]
    say("redo", "--yes")
    assert (work / later).read_text() == "mine"


def test_undo_says_what_redo_will_not_bring_back(work):
    git(work, "init")
    run(hidden(INSTALL), work)
    said = undo("--yes")
    assert "removed without a copy, since tools make them again: node_modules" in said
    assert "takes this back, but for what tools make again" in said
    assert os.listdir(work) == [".git"]


@pytest.mark.parametrize(
    "line", ["git checkout -- lib", "rm -rf lib", "rm bin/deploy.sh", "sed -i s/i/x/ lib/*.py", hidden("rm lib/new.py")]
)
def test_a_project_that_is_its_own_environment_keeps_its_bin_and_lib(dirty, line):
    write(dirty / "lib/util.py", "committed")
    git(dirty, "add", "lib")
    git(dirty, "commit", "-m", "lib")
    run(f"{VENV} .", dirty)
    own = [write(dirty / name, "mine") for name in ("lib/util.py", "lib/new.py", "bin/deploy.sh")]
    run(line, dirty)
    assert not all(path.exists() and path.read_text() == "mine" for path in own)
    undo("--yes")
    assert [path.read_text() for path in own] == ["mine"] * 3


def test_a_marked_folder_is_kept_if_git_tracks_something_in_it(dirty):
    for name in ("site/CACHEDIR.TAG", "site/page"):
        write(dirty / name, "committed")
    git(dirty, "add", "site")
    git(dirty, "commit", "-m", "site")
    write(dirty / "site/page", "mine")
    run("git reset --hard", dirty)
    undo("--yes")
    assert (dirty / "site/page").read_text() == "mine"


@pytest.mark.parametrize("line", ["rm node_modules/x/i.js", "echo > node_modules/x/i.js"])
def test_a_file_that_is_named_is_kept_wherever_it_lies(dirty, line):
    write(dirty / "node_modules/x/i.js", "patched")
    run(line, dirty)
    undo("--yes")
    assert (dirty / "node_modules/x/i.js").read_text() == "patched"


@pytest.mark.parametrize("name", ["notes/site/CACHEDIR.TAG", "notes/.DS_Store"])
def test_the_promise_leaves_out_all_that_undo_does(dirty, name):
    write(dirty / name, "content")
    assert promise(check("rm -rf notes", dirty)) == "can be undone, but for what tools make again"


def test_nothing_is_promised_for_an_edit_that_undo_passes_over(dirty):
    write(dirty / ".next/page", "committed")
    git(dirty, "add", ".next")
    git(dirty, "commit", "-m", "page")
    write(dirty / ".next/page", "mine")
    assert promise(check("git reset --hard", dirty)) == "cannot be undone"


@pytest.mark.parametrize(
    "line", ["mkdir old && mv notes/job.o old", "cp -r notes bak && rm -r notes", "gzip notes/job.o", "rm notes/job.o"]
)
def test_what_looks_compiled_comes_back_like_any_file(dirty, line):
    write(dirty / "notes/job.o", "no source makes this")
    before = without_git(snapshot(dirty))
    assert run(line, dirty) == []
    undo("--yes")
    assert without_git(snapshot(dirty)) == before


def test_a_copy_stays_if_its_original_cannot_come_back(dirty):
    write(dirty / "web/node_modules/x/i.js", "patched")
    run("cp -a web web2 && rm -rf web", dirty)
    assert "web2/node_modules: it may hold what was in node_modules" in refused("--yes")
    assert (dirty / "web2/node_modules/x/i.js").read_text() == "patched"
