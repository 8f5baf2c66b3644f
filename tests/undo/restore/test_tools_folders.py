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


@pytest.mark.parametrize("lines", [[INSTALL], [f"{VENV} env"], [INSTALL, "echo mine > node_modules/x/j.js"]])
def test_such_a_folder_is_copied_before_undo_removes_it(work, lines):
    git(work, "init")
    run(hidden(lines[0]), work)
    for line in lines[1:]:
        run(line, work)
    made = without_git(snapshot(work))
    for _ in range(2):
        assert "restored" in undo("--since", "1h", "--yes")
        assert os.listdir(work) == [".git"]
        say("redo", "--yes")
        assert without_git(snapshot(work)) == made


def test_one_that_is_too_large_to_copy_stays_whole(work, monkeypatch):
    monkeypatch.setenv("SHELLHOOK_UNDO_MAX_COMMAND_MB", "1")
    git(work, "init")
    run(hidden(INSTALL + "; head -c 3000000 /dev/urandom > node_modules/x/large"), work)
    made = without_git(snapshot(work))
    assert "redo could not bring it back" in refused("--yes")
    assert without_git(snapshot(work)) == made


@pytest.mark.parametrize("aside", ["node_modules.bak", "old/node_modules"])
@pytest.mark.parametrize("is_one_line", [False, True])
def test_one_that_was_set_aside_for_a_new_one_moves_back(work, aside, is_one_line):
    git(work, "init")
    write(work / "node_modules/x/j.js", "patched")
    before = without_git(snapshot(work))
    lines = [f"mkdir -p old && mv node_modules {aside}", hidden(INSTALL)]
    for line in [" && ".join(lines)] if is_one_line else lines:
        run(line, work)
    after = without_git(snapshot(work))
    assert f"bring {aside} back to node_modules" in undo("--since", "1h", "--yes")
    assert without_git(snapshot(work)) == before
    say("redo", "--yes")
    assert without_git(snapshot(work)) == after


def test_undo_says_that_one_which_was_made_anew_is_not_the_old_one(dirty):
    run("rm -rf node_modules; touch a", dirty)
    run(hidden(INSTALL), dirty)
    assert "not kept, since tools make them again: node_modules" in undo("--since", "1h", "--yes")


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


def test_undo_names_a_later_line_that_changed_only_such_a_folder(dirty):
    write(dirty / "node_modules/x/i.js")
    write(dirty / "patch-it", "#!/usr/bin/env -S touch node_modules/x/new\n").chmod(0o755)
    run("touch a", dirty)
    run("./patch-it", dirty)
    assert "passed over, having changed no file that undo keeps: `./patch-it`" in undo("--yes")
