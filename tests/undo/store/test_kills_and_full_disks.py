"""A kill or a full disk at each write of a checkpoint, an undo and a purge."""

import itertools
import multiprocessing
import shutil
import subprocess
import sys
import warnings

import pytest

from shellhook.undo.store import Store
from shellhook.undo.store.copies import Copies
from tests.lifecycle.faults import interrupted
from tests.support import write
from tests.undo.trees import begin, entries, kept_contents, run, snapshot, undo

COMMAND = "rm -rf notes; echo new > list; mv draft final"


@pytest.fixture(autouse=True)
def database_writes_count(monkeypatch):
    """SQLite writes past Python's audit events, so each insertion raises one."""
    insert = Store.insert
    monkeypatch.setattr(Store, "insert", lambda *given: sys.audit("os.utime", "", 0, 0, 0) or insert(*given))


def lay_out(work):
    shutil.rmtree(Store().root, ignore_errors=True)
    for path in work.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for name in ("notes/a", "notes/deep/b", "list", "draft", "final"):
        write(work / name, f"old {name}")
    (work / "notes/link").symlink_to("a")
    return snapshot(work)


@pytest.mark.parametrize("how", ["kill", "fail"])
def test_taking_a_checkpoint(work, how):
    for number in itertools.count(1):
        before = lay_out(work)
        was_hit = interrupted(lambda: begin(COMMAND, work), number, how)
        assert snapshot(work) == before
        assert run(COMMAND, work) == []
        undo("--yes")
        assert snapshot(work) == before
        if not was_hit:
            break
    assert number > 15


@pytest.mark.parametrize("how", ["kill", "fail"])
def test_ending_an_entry(work, how):
    for number in itertools.count(1):
        before = lay_out(work)
        running, _ = begin(COMMAND, work)
        subprocess.run(["bash", "-c", COMMAND], check=True)
        was_hit = interrupted(lambda running=running: running.end(), number, how)
        running.end()
        undo("--yes")
        assert snapshot(work) == before
        if not was_hit:
            break
    assert number > 8


@pytest.mark.parametrize("how", ["kill", "fail"])
def test_restoring(work, how):
    for number in itertools.count(1):
        before = lay_out(work)
        run(COMMAND, work)
        identifier = entries()[0].id
        was_hit = interrupted(lambda identifier=identifier: undo(identifier, "--yes"), number, how)
        undo(identifier, "--yes")
        assert {name: facts[:2] for name, facts in snapshot(work).items()} == {
            name: facts[:2] for name, facts in before.items()
        }
        assert b"new\n" in kept_contents()
        if not was_hit:
            break
    assert number > 15


def test_an_undo_that_is_killed_after_its_rename_finishes(work):
    for number in itertools.count(1):
        before = lay_out(work)
        run("mv notes moved; echo new > moved/a; touch moved/more", work)
        identifier = entries()[0].id
        was_hit = interrupted(lambda identifier=identifier: undo(identifier, "--yes"), number, "kill")
        undo(identifier, "--yes")
        assert snapshot(work) == before
        if not was_hit:
            break


def test_purging(work):
    for number in itertools.count(1):
        lay_out(work)
        run(COMMAND, work)
        was_hit = interrupted(lambda: undo("--purge", "--yes"), number, "kill")
        undo("--purge", "--yes")
        assert (kept_contents(), entries()) == (set(), [])
        if not was_hit:
            break
    assert number > 3


def test_several_authors_at_once_lose_nothing(work):
    for author, number in itertools.product("abc", range(4)):
        write(work / f"{author}/{number}", f"{author}{number}")
    before = snapshot(work)

    def work_as(author):
        for number in range(4):
            run(
                f"echo {author}/{number} | xargs unlink",
                work,
                session=author,
                actor="human" if author == "a" else "agent",
            )

    workers = [multiprocessing.get_context("fork").Process(target=work_as, args=(author,)) for author in "abc"]
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        for worker in workers:
            worker.start()
    for worker in workers:
        worker.join()
    assert len(snapshot(work)) == 3
    undo("--since", "1h", "--yes")
    assert snapshot(work) == before


def test_a_file_that_goes_while_it_is_copied_again_keeps_its_earlier_copy(work, monkeypatch):
    idea, put = write(work / "idea", "the only copy"), Copies.put
    running, _ = begin("./unknown", work)
    idea.chmod(idea.stat().st_mode)  # only its ctime moves
    with monkeypatch.context() as patch:
        patch.setattr(Copies, "put", lambda *given: idea.unlink() or put(*given))
        beside, _ = begin("./beside", work, session="another shell")
    beside.end()
    running.end()
    undo("--yes")
    assert idea.read_text() == "the only copy"
