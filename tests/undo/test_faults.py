"""A kill or a full disk at each write of keeping, restoring and purging."""

import itertools
import os
import shutil
from pathlib import Path

import pytest

from shellhook import undo as keeper
from shellhook.undo import contents
from shellhook.undo.store import Store
from tests.lifecycle.faults import interrupted
from tests.support import check, write
from tests.undo.trees import keep, kept_files, run, snapshot, undo

COMMAND = "rm -rf notes; echo new > list; mv draft final"


def lay_out(work):
    shutil.rmtree(Store().root, ignore_errors=True)
    for path in work.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for name in ("notes/a", "notes/deep/b", "list", "draft", "final"):
        write(work / name, f"old {name}")
    (work / "notes/link").symlink_to("a")
    return snapshot(work)


def assert_no_entry_claims_more_than_it_holds():
    for slot in Store().slots:
        assert [record.path for record in slot.read().records if contents.problem(slot, record)] == []


@pytest.mark.parametrize("how", ["kill", "fail"])
def test_keeping(work, how):
    for number in itertools.count(1):
        before = lay_out(work)
        verdict = check(COMMAND, work)

        def keep_or_say_why_not(verdict=verdict):
            assert keeper.keep(verdict.line) or not Store().slots[0].read().partial

        was_hit = interrupted(keep_or_say_why_not, number, how)
        assert snapshot(work) == before
        assert_no_entry_claims_more_than_it_holds()
        assert all(len(slot.read().records) == 8 or slot.read().partial for slot in Store().slots)
        assert keep(COMMAND, work) == []
        assert not [name for name in os.listdir(Store().root) if name.startswith("work-")]
        if not was_hit:
            break
    assert number > 8


@pytest.mark.parametrize("how", ["kill", "fail"])
def test_restoring(work, how):
    for number in itertools.count(1):
        before = lay_out(work)
        run(COMMAND, work)
        identifier = Store().slots[0].id
        was_hit = interrupted(lambda identifier=identifier: undo(identifier, "--yes"), number, how)
        assert_no_entry_claims_more_than_it_holds()
        undo(identifier, "--yes")
        assert snapshot(work) == before
        assert b"new\n" in [Path(path).read_bytes() for path in kept_files()]
        if not was_hit:
            break
    assert number > 15


def test_purging(work):
    for number in itertools.count(1):
        lay_out(work)
        run(COMMAND, work)
        was_hit = interrupted(lambda: undo("--purge", "--yes"), number, "kill")
        assert_no_entry_claims_more_than_it_holds()
        undo("--purge", "--yes")
        assert os.listdir(Store().root) == ["format"]
        if not was_hit:
            break
    assert number > 3
