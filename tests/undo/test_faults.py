"""A kill or a full disk at each write of a checkpoint, an undo and a purge."""

import itertools
import multiprocessing
import os
import shutil
import subprocess
import warnings

import pytest

from shellhook import gate
from shellhook.undo import objects
from shellhook.undo.store import Store
from tests.lifecycle.faults import interrupted
from tests.support import write
from tests.undo.trees import begin, entries, kept_contents, kept_files, run, snapshot, undo

COMMAND = "rm -rf notes; echo new > list; mv draft final"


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
        caller, _ = begin(COMMAND, work)
        subprocess.run(["bash", "-c", COMMAND], check=True)
        was_hit = interrupted(lambda caller=caller: gate.after_run(caller), number, how)
        gate.after_run(caller)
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


def test_purging(work):
    for number in itertools.count(1):
        lay_out(work)
        run(COMMAND, work)
        was_hit = interrupted(lambda: undo("--purge", "--yes"), number, "kill")
        undo("--purge", "--yes")
        assert (kept_files(), entries()) == ([], [])
        if not was_hit:
            break
    assert number > 3


def test_a_damaged_checkpoint_is_taken_anew(work):
    before = lay_out(work)
    run("touch list", work)
    [name] = [name for name in Store().names("workspaces") if "." not in name]
    path = f"{Store().root}/workspaces/{name}"
    write(path, "x" * os.path.getsize(path))
    run(COMMAND, work)
    undo("--yes")
    assert snapshot(work).keys() == before.keys()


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
    idea, put = write(work / "idea", "the only copy"), objects.put
    caller, _ = begin("./unknown", work)
    idea.chmod(idea.stat().st_mode)  # only its ctime moves
    with monkeypatch.context() as patch:
        patch.setattr(objects, "put", lambda *given: idea.unlink() or put(*given))
        beside, _ = begin("./beside", work, session="another shell")
    gate.after_run(beside)
    gate.after_run(caller)
    undo("--yes")
    assert idea.read_text() == "the only copy"
