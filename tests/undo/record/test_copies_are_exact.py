"""What comes back is what was there, whatever git, inodes and times suggest."""

import fcntl
import mmap
import os
import struct
import subprocess
import tarfile

import pytest

from shellhook import gate
from shellhook.undo.record import scanning
from shellhook.undo.store import disconnect
from shellhook.undo.store.copies import Copies
from tests.shells.terminal import Terminal
from tests.support import check, git, make_repository, promise, require, shellhook, write
from tests.undo.trees import begin, damage_copy, entries, hidden, refused, run, say, snapshot, undo, without_git

# Each loss is tried as a line that the gate can read, and as one that it cannot.
either_way = pytest.mark.parametrize("spell", [str, hidden], ids=["named", "unknown"])


@either_way
@pytest.mark.parametrize(
    "forgetting",
    [
        "rm -rf .git && git init -q",
        "git rm -rq --cached docs; git commit -q --amend --allow-empty -m x; git reflog expire --expire=now --all;"
        " git gc -q --prune=now",
    ],
)
def test_files_come_back_after_git_has_lost_them(large, forgetting, spell):
    run(forgetting, large)
    before = without_git(snapshot(large))
    run(spell("rm -r docs"), large)
    undo("--yes")
    assert without_git(snapshot(large)) == before


@either_way
@pytest.mark.parametrize("is_submodule", [True, False])
def test_an_inner_repository_comes_back_after_it_was_moved(large, home, is_submodule, spell):
    git(home, "clone", "-q", large, "origin")
    adding = ["-c", "protocol.file.allow=always", "submodule", "add", "-q"] if is_submodule else ["clone", "-q"]
    git(large, *adding, home / "origin", "lib")
    run("git mv lib vendor" if is_submodule else "mv lib vendor", large)
    before = snapshot(large / "vendor")
    run(spell("rm -rf vendor"), large)
    undo("--yes")
    assert snapshot(large / "vendor") == before
    git(large / "vendor", "fsck")


@either_way
def test_a_clean_filter_that_keeps_the_size_does_not_decide_the_content(large, spell):
    git(large, "config", "filter.pin.clean", "sed s/4821/XXXX/")
    write(large / ".gitattributes", "app.conf filter=pin\n")
    os.utime(write(large / "app.conf", "pin=4821\n"), (1, 1))
    git(large, "add", ".gitattributes", "app.conf")
    git(large, "commit", "-qm", "Add")
    run("touch first", large)
    run(spell("rm app.conf"), large)
    undo("--yes")
    assert (large / "app.conf").read_text() == "pin=4821\n"


@either_way
def test_a_reused_inode_with_the_same_time_is_another_file(work, home, spell):
    for version in ("v1", "v2"):
        for name in "abc":
            os.utime(write(home / version / name, f"{version} {name}"), (1, 1))
        with tarfile.open(work / f"{version}.tar", "w") as archive:
            archive.add(home / version, version)
    run("tar xf v1.tar", work)
    run("rm -r v1 && tar xf v2.tar", work)
    run(spell("rm -r v2"), work)
    undo("--yes")
    assert snapshot(work / "v2") == snapshot(home / "v2")
    undo("--yes")
    assert (snapshot(work / "v1"), (work / "v2").exists()) == (snapshot(home / "v1"), False)


def test_what_a_line_names_is_read_whatever_its_times_say(work):
    with write(work / "mapped", "....").open("r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
        memory[:] = b"old!"
        while not scanning.settled_signature(os.fstat(file.fileno())):
            continue
        run("touch first", work)
        memory[:] = b"last"
    run("rm mapped", work)
    undo("--yes")
    assert (work / "mapped").read_text() == "last"


@pytest.mark.parametrize("instead", [None, b"damaged"])
def test_a_copy_that_is_missing_or_damaged_is_made_again(dirty, instead):
    run("touch first", dirty)
    damage_copy(b"content of notes/idea.txt\n", instead)
    run("rm -r notes", dirty)
    undo("--yes")
    assert (dirty / "notes/idea.txt").read_text() == "content of notes/idea.txt\n"


def test_copies_survive_a_power_cut(home, tmp_path, monkeypatch):
    """The file system is shut down with nothing flushed, which is what it sees of a power cut."""
    image, disk = tmp_path / "image", home / "disk"
    disk.mkdir()
    mounting = ["mount", "-o", "loop", image, disk]
    subprocess.run([require("mkfs.ext4"), "-q", image, "64M"], check=True, capture_output=True)
    if subprocess.run(mounting, capture_output=True).returncode:
        pytest.skip("only root can mount an image")
    try:
        monkeypatch.setenv("SHELLHOOK_HOME", str(disk / "shellhook"))
        project = make_repository(home / "app", dirty=True)
        write(project / "notes/large", "x" * 500_000)
        before = snapshot(project / "notes")
        begin("rm -r notes", project)
        subprocess.run(["rm", "-r", project / "notes"], check=True)
        descriptor = os.open(disk, os.O_RDONLY)
        fcntl.ioctl(descriptor, 0x8004587D, struct.pack("I", 2))  # EXT4_IOC_SHUTDOWN, with no flush of the log
        os.close(descriptor)
        disconnect()
        subprocess.run(["umount", disk], check=True)
        subprocess.run(mounting, check=True)
        assert shellhook("undo", "--yes", cwd=project, env={"SHELLHOOK_SESSION": "shell"}).returncode == 0
        assert snapshot(project / "notes") == before
    finally:
        disconnect()
        subprocess.run(["umount", disk], check=False)


def test_a_named_folder_is_kept_however_many_names_the_project_has(dirty, monkeypatch):
    run("touch first", dirty)
    monkeypatch.setattr(scanning, "_MOST_NAMES", 3)
    write(dirty / "new/deep/only", "copy")
    run("touch second", dirty)
    run("rm -r new", dirty)
    undo("--yes")
    assert (dirty / "new/deep/only").read_text() == "copy"


@pytest.mark.parametrize("name", ["internal/log/logger.go", "logs/diary.md"])
def test_a_folders_name_makes_no_log(dirty, name):
    path = write(dirty / name, "start\n")
    run(hidden(f"echo more >> {name}"), dirty)
    undo("--yes")
    assert path.read_text() == "start\n"


def test_a_build_notices_what_undo_has_replaced(work):
    os.utime(write(work / "m.c", "old"), (1, 1))
    os.utime(write(work / "gone", "x"), (1, 1))
    write(work / "Makefile", "m.o: m.c\n\tcp m.c m.o\n")
    run("echo new > m.c; rm gone", work)
    subprocess.run([require("make"), "-s"], check=True)
    while not scanning.settled_signature(os.lstat(work / "m.o")):
        continue
    undo("--yes")
    subprocess.run(["make", "-s"], check=True)
    assert ((work / "m.o").read_text(), (work / "gone").stat().st_mtime) == ("old", 1)


def test_a_project_keeps_its_timeline_when_it_is_moved(large, home, monkeypatch):
    run("git branch topic", large)
    run("rm -r notes docs", large)
    identifier, moved = entries()[-1].id, home / "far/away"
    moved.parent.mkdir(exist_ok=True)
    large.rename(moved)
    other = make_repository(large)
    monkeypatch.chdir(other)
    untouched = snapshot(other)
    assert "nothing to undo" in refused("--yes")
    assert "no longer at" in refused(identifier, "--yes")
    monkeypatch.chdir(moved)
    assert "rm -r notes docs" in say("timeline")
    undo("--yes")
    undo("--yes")
    assert ((moved / "docs/7.md").read_text(), git(moved, "branch", "--list", "topic")) == ("page 7", "")
    assert snapshot(other) == untouched


def test_an_id_finds_a_renamed_project_from_anywhere(dirty, home, monkeypatch):
    run("rm -r notes", dirty)
    identifier = entries()[-1].id
    monkeypatch.chdir(home)
    dirty.rename(home / "renamed")
    undo(identifier, "--yes")
    assert ((home / "renamed/notes/idea.txt").exists(), dirty.exists()) == (True, False)


def test_renaming_the_project_is_undone_like_any_move(dirty, home, monkeypatch):
    run("touch made", dirty)
    monkeypatch.chdir(home)
    run("mv work renamed", home)
    run("touch later", home / "renamed")
    undo(entries()[1].id, "--yes")
    monkeypatch.chdir(dirty)
    undo(entries()[0].id, "--yes")
    assert [(dirty / name).exists() for name in ("made", "later", "notes")] == [False, True, True]


def test_a_line_does_not_run_if_its_promised_copy_cannot_be_made(dirty, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    assert promise(check("rm -rf notes", dirty)) == "can be undone"
    monkeypatch.setattr(Copies, "put", fail)
    with pytest.raises(gate.BrokenPromise, match=r"notes/idea\.txt could not be kept"):
        begin("rm -rf notes", dirty)
    assert entries() == []


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_in_a_shell_the_line_is_stopped_and_then_asked_about_with_no_promise(shell, dirty, home, tmp_path):
    run("touch first", dirty)
    with Terminal(shell, home, cwd=dirty, env={"XDG_RUNTIME_DIR": str(tmp_path)}) as terminal:
        terminal.enter("rm -rf notes")
        terminal.wait_for("can be undone")
        pending = home / ".local/share/shellhook/undo/pending"
        pending.rename(home / "away")
        write(pending)
        terminal.answer("y")
        terminal.wait_for("nothing was run")
        terminal.wait_for_prompt("rm -rf notes")
        assert (dirty / "notes").exists()
        terminal.enter()
        terminal.wait_for("cannot be undone")
        terminal.answer("y")
        terminal.wait_for_prompt()
    assert not (dirty / "notes").exists()
