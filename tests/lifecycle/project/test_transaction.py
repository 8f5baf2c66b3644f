import itertools
import json
import shutil
import threading

import pytest

from shellhook.core.errors import UserError
from shellhook.lifecycle.edit import journal, transaction
from shellhook.lifecycle.project import layout
from tests.lifecycle.faults import interrupted, snapshot
from tests.support import write


def make_tree(root):
    shutil.rmtree(root, ignore_errors=True)
    write(root / "run.sh", "old").chmod(0o750)
    write(root / "gone.txt", "to remove")
    write(root / "box/thing.txt", "to move")
    return snapshot(root)


def change_tree(root):
    with transaction.begin(root) as tx:
        tx.write("stamp", "1", last=True)
        tx.write("run.sh", "new")
        tx.write("deep/er/file.txt", "made")
        tx.write("box/label", "added before the move")
        tx.move("box", "attic/box")
        tx.remove("gone.txt")
        return tx.commit()


def recover(root):
    with transaction.begin(root):
        pass


def test_a_commit_applies_all_in_order_and_keeps_modes(tmp_path):
    make_tree(tmp_path)
    assert change_tree(tmp_path) == ["run.sh", "deep/er/file.txt", "box/label", "box", "gone.txt", "stamp"]
    after = snapshot(tmp_path)
    assert after["run.sh"] == (b"new", 0o100750)
    assert after["deep/er/file.txt"][0] == b"made"
    assert {name.split("/")[0] for name in after} == {"run.sh", "deep", "attic", "stamp"}
    assert {"attic/box/label", "attic/box/thing.txt"} <= after.keys()


@pytest.mark.parametrize("how", ["fail", "kill"])
def test_a_fault_at_any_write_leaves_all_or_nothing(tmp_path, how):
    make_tree(tmp_path)
    change_tree(tmp_path)
    after, outcomes = snapshot(tmp_path), []
    for number in itertools.count(1):
        before = make_tree(tmp_path)
        if not interrupted(lambda: change_tree(tmp_path), number, how):
            break
        assert how == "kill" or not (tmp_path / layout.JOURNAL).exists()
        recover(tmp_path)
        outcomes.append([before, after].index(snapshot(tmp_path)))
    assert outcomes == sorted(outcomes)
    assert outcomes.count(0) > 15


def kill_before_the_stamp(root):
    for number in itertools.count(1):
        before = make_tree(root)
        assert interrupted(lambda: change_tree(root), number, "kill")
        if not (root / "gone.txt").exists():
            break
    return before, number


def test_recovery_can_itself_be_killed(tmp_path):
    before, fatal = kill_before_the_stamp(tmp_path)
    for number in itertools.count(1):
        was_killed = interrupted(lambda: recover(tmp_path), number, "kill")
        recover(tmp_path)
        assert snapshot(tmp_path) == before
        if not was_killed:
            break
        interrupted(lambda: change_tree(tmp_path), fatal, "kill")
    assert number > 8


def test_recovery_keeps_an_edit_made_after_the_kill(tmp_path):
    kill_before_the_stamp(tmp_path)
    write(tmp_path / "run.sh", "mine")
    recover(tmp_path)
    assert (tmp_path / "run.sh").read_text() == "mine"
    assert (tmp_path / "gone.txt").exists()


def test_commands_at_once_lose_no_update(tmp_path):
    def add_one():
        with transaction.begin(tmp_path) as tx:
            tx.write("count", str(int(tx.read("count") or 0) + 1))
            tx.commit()

    threads = [threading.Thread(target=add_one) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (tmp_path / "count").read_text() == "8"


def test_a_lock_that_is_never_released_is_told(tmp_path, monkeypatch):
    monkeypatch.setattr(transaction, "LOCK_WAIT_SECONDS", 0)
    with transaction.begin(tmp_path), pytest.raises(UserError, match="still at work"):
        recover(tmp_path)


def test_identical_content_is_not_written(tmp_path):
    before = write(tmp_path / "a", "same").stat()
    with transaction.begin(tmp_path) as tx:
        tx.write("a", "same")
        tx.remove("absent")
        assert tx.commit() == []
    assert (tmp_path / "a").stat().st_ctime_ns == before.st_ctime_ns


@pytest.mark.parametrize("path", ["box", "run.sh/below", "../beside", "out/file"])
def test_preflight_refuses_before_anything_is_written(tmp_path, path):
    root = tmp_path / "root"
    make_tree(root)
    (root / "out").symlink_to(tmp_path)
    before = snapshot(root)
    with transaction.begin(root) as tx, pytest.raises(UserError, match="nothing was changed"):
        tx.write("first", "x")
        tx.write(path, "x")
        tx.commit()
    assert snapshot(root) == before


def test_a_file_edited_since_it_was_read_is_not_overwritten(tmp_path):
    path = write(tmp_path / "a", "one")
    with transaction.begin(tmp_path) as tx, pytest.raises(UserError, match="edited meanwhile"):
        tx.write("a", tx.read("a") + b" two")
        path.write_text("theirs")
        tx.commit()
    assert path.read_text() == "theirs"


def test_a_link_inside_the_project_stays_a_link(tmp_path):
    write(tmp_path / "CLAUDE.md", "old")
    (tmp_path / "AGENTS.md").symlink_to("CLAUDE.md")
    with transaction.begin(tmp_path) as tx:
        tx.write("AGENTS.md", "new")
        tx.commit()
    assert (tmp_path / "AGENTS.md").is_symlink()
    assert (tmp_path / "CLAUDE.md").read_text() == "new"


@pytest.mark.parametrize(
    ("record", "told"),
    [
        ({"version": 2, "entries": []}, "upgrade"),
        ({"version": 1}, "damaged"),
        ({"version": 1, "entries": [{"action": "create", "path": "../a", "digest": journal.digest(b"")}]}, "damaged"),
        ({"version": 1, "entries": [{"action": "remove", "path": ".git/hooks/pre-commit"}]}, "damaged"),
    ],
)
def test_a_journal_that_is_not_ours_is_refused_and_left(tmp_path, record, told):
    write(tmp_path / "a")
    write(tmp_path / "root" / layout.JOURNAL, json.dumps(record))
    before = snapshot(tmp_path)
    with pytest.raises(UserError, match=told):
        recover(tmp_path / "root")
    assert snapshot(tmp_path) == before
