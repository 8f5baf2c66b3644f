"""What is kept, how, and what a person is told."""

import os
import shutil
import time
from pathlib import Path

import pytest

from shellhook import gate
from shellhook.undo.store import Store
from tests.support import check, promise, shellhook, write, write_settings
from tests.undo.trees import entries, keep, kept_files, run, snapshot, undo

MEGABYTE = "x" * 1_000_000


def test_a_link_serves_an_unlink_and_a_copy_serves_a_write(work):
    for command, is_linked in {
        "rm a": True,
        "sed -i s/a/b/ a": True,
        "mv new a": True,
        "echo > a": False,
        "cp new a": False,
        "echo > a; rm a": False,
        "mv a elsewhere": False,
    }.items():
        write(work / "a", "content")
        keep(command, work)
        assert [os.path.samefile(path, work / "a") for path in kept_files()] == [is_linked], command
        undo("--purge", "--yes")


def test_nothing_is_kept_when_nothing_is_lost(dirty, tmp_path):
    write(tmp_path / "scratch/a", "scratch")
    for command in (
        *("rm -rf build node_modules", f"rm -rf {tmp_path}/scratch", "date > new.txt", "date >> notes/idea.txt"),
        *("rm missing", "chmod +x notes/idea.txt", "git restore docs", "shred -u notes/idea.txt", "ssh web rm a"),
        "shred notes/idea.txt; rm notes/idea.txt",
    ):
        assert (keep(command, dirty), entries()) == ([], []), command


def test_checking_and_declining_keep_nothing(dirty, home):
    verdict = check("rm -rf notes", dirty)
    assert promise(verdict) == "can be undone"
    gate.not_run(verdict, "declined")
    check("rm -rf notes", dirty, partial=True)
    assert not os.path.exists(Store().root)


def test_the_promise_is_honest(dirty):
    write(dirty / "big/data", MEGABYTE * 2)
    write_settings("[undo]\nmax_command_mb = 1")
    expected = {
        "rm -rf notes": "can be undone",
        "git reset --hard": "can be undone",
        "chmod -R g+w notes": "can be undone",
        "rm -rf big": "too large to keep (2.0 MB)",
        "ssh web rm -rf /srv/site": "cannot be undone",
        'rm -rf "$(cat list)"': "cannot be undone",
        'rm -rf notes "$(cat list)"': "cannot be undone",
        "shred notes/idea.txt": "cannot be undone",
        "git push --force": "cannot be undone",
        "rm -rf notes; git push --force": "cannot be undone",
        "setfacl -R -b notes": "cannot be undone",
        "dd if=image of=/dev/sda": "cannot be undone",
        "rm -rf missing": "",
        "git stash && git stash drop": "undo is not certain: an earlier command may change what is there",
        "rm -rf ~/.local notes": "cannot be undone: the copies would go too",
    }
    os.makedirs(Store().root)
    assert {command: promise(check(command, dirty)) for command in expected} == expected
    write_settings("[undo]\nenabled = false")
    assert promise(check("rm -rf notes", dirty)) == "cannot be undone"
    assert (keep("rm -rf notes", dirty), entries()) == ([], [])


def test_an_incomplete_count_promises_nothing_and_the_entry_says_so(work, monkeypatch):
    monkeypatch.setattr("shellhook.reach.contents.MOST_FILES", 4)
    for number in range(6):
        write(work / f"notes/{number}", "x")
    assert promise(check("rm -rf notes", work)) == "undo is not certain: not every file was counted"
    assert run("rm -rf notes", work) == ["undo holds only a part: not every file could be counted"]
    assert "holds only a part" in undo("--yes")
    assert len(os.listdir(work / "notes")) == 3


def test_a_passed_deadline_is_said(work, monkeypatch):
    write(work / "notes/a", "x")
    monkeypatch.setenv("SHELLHOOK_UNDO_DEADLINE_SECONDS", "0")
    assert "can be undone" not in promise(check("rm -rf notes", work))
    assert "undo" in keep("rm -rf notes", work)[0]
    assert all(entry.partial for entry in entries())


def test_long_keeping_shows_progress(work, monkeypatch):
    monkeypatch.setattr("shellhook.undo.writer._QUIET_SECONDS", 0)
    write(work / "notes/a", "x")
    shown = []
    gate.before_run(check("rm -rf notes", work), "confirmed", shown.append)
    assert shown[-1] == "keeping copies for undo: 1 of 2"


def test_whoever_frees_space_gets_it_or_is_told(work, monkeypatch):
    write(work / "a", MEGABYTE * 11)
    [notice] = run("rm a", work)
    assert notice == f"undo copies hold 11 MB; `shellhook undo --purge {Store().slots[0].id}` frees it"
    write(work / "notes/b", "b")
    monkeypatch.setenv("SHELLHOOK_UNDO_MIN_FREE_MB", "999999999")
    assert promise(check("rm -rf notes", work)).startswith("too little free space")
    refusal, advice = keep("rm -rf notes", work)
    assert refusal.startswith("nothing was kept for undo: too little free space")
    assert advice == "undo copies hold 11 MB; `shellhook undo --purge` frees it"
    assert (work / "notes/b").stat().st_nlink == 1


def delete_a_megabyte(work, name, actor):
    write(work / name, MEGABYTE)
    return run(f"rm {name}", work, actor=actor)


def kept_names():
    return [entry.command.removeprefix("rm ") for entry in entries()]


def test_the_oldest_go_first_and_agents_never_crowd_out_a_person(work):
    write_settings("[undo]\nmax_total_mb = 3\nmax_agent_mb = 2")
    delete_a_megabyte(work, "p1", "human")
    for name in ("a1", "a2", "a3"):
        delete_a_megabyte(work, name, "agent")
    assert kept_names() == ["p1", "a2", "a3"]
    for name in ("p2", "p3"):
        delete_a_megabyte(work, name, "human")
    assert "too large to keep" in delete_a_megabyte(work, "a4", "agent")[0]
    assert kept_names() == ["p1", "p2", "p3"]
    delete_a_megabyte(work, "p4", "human")
    assert kept_names() == ["p2", "p3", "p4"]


def test_the_number_of_entries_is_capped_for_each_side(work, monkeypatch):
    monkeypatch.setattr("shellhook.undo.store.MOST_ENTRIES", 2)
    for name in ("p1", "a1", "a2", "a3", "p2", "p3"):
        write(work / name, name)
        run(f"rm {name}", work, actor="agent" if name[0] == "a" else "human")
    assert kept_names() == ["a2", "a3", "p2", "p3"]


def test_old_entries_are_dropped(work, monkeypatch):
    delete_a_megabyte(work, "old", "human")
    later = time.time() + 8 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    delete_a_megabyte(work, "new", "human")
    assert kept_names() == ["new"]


def test_the_store_is_private_and_holds_no_secret_of_the_command(work):
    write(work / "reply.json", "old")
    keep("curl -H 'Authorization: Bearer hunter2' localhost > reply.json", work)
    store = Store()
    assert {os.stat(path).st_mode & 0o777 for path in (store.root, store.slots[0].path)} == {0o700}
    assert "hunter2" not in Path(store.slots[0].path, "entry.json").read_text()


def test_shredding_tells_of_an_earlier_copy(work):
    write(work / "diary", "secret")
    run("echo more > diary", work)
    assert f"`shellhook undo --purge {Store().slots[0].id}` drops it" in keep("shred diary", work)[0]


def test_a_newer_format_is_refused_and_left_alone(work):
    delete_a_megabyte(work, "a", "human")
    root = Store().root
    write(f"{root}/format", "2\n")
    before = snapshot(root)
    assert "upgrade shellhook" in delete_a_megabyte(work, "b", "human")[0]
    done = shellhook("undo", "--purge", "--yes")
    assert (done.returncode, "upgrade shellhook" in done.stderr, snapshot(root)) == (1, True, before)


def test_a_store_that_cannot_be_made_is_said(work):
    root = Store().root
    shutil.rmtree(root, ignore_errors=True)
    write(root, "a file is in the way")
    write(work / "notes/a", "x")
    assert promise(check("rm -rf notes", work)) == "cannot be undone"
    assert keep("rm -rf notes", work)[0].startswith("nothing was kept for undo: ")


@pytest.mark.parametrize("command", ["mv -i b a", "cp -i b a"])
def test_a_question_from_the_program_may_be_answered_yes(work, command):
    write(work / "a", "old")
    write(work / "b", "new")
    run(f"echo y | {command}", work)
    undo("--yes")
    assert (work / "a").read_text() == "old"
