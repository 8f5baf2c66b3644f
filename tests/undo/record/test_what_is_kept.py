"""What is kept, and what a person is told."""

import os
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from shellhook import gate
from shellhook.undo.record import project_scanner, scanning
from shellhook.undo.store import Store
from tests.support import check, git, promise, require, write, write_settings
from tests.undo.trees import begin, entries, hidden, kept_contents, run, shellhook, snapshot, undo

MEGABYTE = "x" * 1_000_000


def test_checking_declining_and_reading_keep_nothing(dirty):
    verdict = check("rm -rf notes", dirty)
    assert promise(verdict) == "can be undone"
    gate.not_run(verdict, "declined")
    run("ls; git status; cat notes/idea.txt", dirty)
    assert not os.path.exists(Store().root)


def test_only_what_a_tool_certainly_makes_again_is_skipped(dirty):
    for name in ("out/model.ckpt", "tmp/a", ".cache/a", "target/a", "env/lib/python3.11/a", "src/app.o"):
        write(dirty / name, f"content of {name}")
    write(dirty / "target/CACHEDIR.TAG")
    write(dirty / "env/pyvenv.cfg")
    run("touch a", dirty)
    kept = {content.decode().split()[-1] for content in kept_contents() if content.startswith(b"content of")}
    assert kept == {
        "out/model.ckpt",
        "tmp/a",
        "src/app.o",
        ".cache/a",
        "build/out.js",
        "data/customers.db",
        ".env",
        "notes/idea.txt",
    }


def test_a_home_and_its_credentials_are_never_walked(home, work):
    for name in ("diary", ".ssh/id_rsa", "work/.aws/credentials"):
        write(home / name, name)
    for folder in (home, home / ".ssh", work):
        run(hidden("true"), folder)
    assert kept_contents() == set()
    run("rm ../diary", work)
    undo("--yes")
    assert (home / "diary").read_text() == "diary"


@pytest.mark.parametrize(
    ("command", "told"),
    [
        (hidden("rm notes/idea.txt .env"), "2 files with no other copy: .env, notes/idea.txt; `shellhook undo"),
        (hidden(": > src/util.py"), "1 file with no other copy: src/util.py"),
        *((hidden(quiet), "") for quiet in ("rm -r build node_modules docs", "echo more >> .env", "mv notes ideas")),
        *((hidden(quiet), "") for quiet in ("gzip notes/idea.txt", "git stash -uq", "git switch -qc other")),
        ("rm notes/idea.txt", ""),
        ("git clean -fdq", ""),
    ],
)
def test_a_person_is_told_of_a_loss_that_the_line_did_not_announce(dirty, command, told):
    git(dirty, "config", "user.name", "A")
    git(dirty, "config", "user.email", "a@example.com")
    notices = run(command, dirty)
    assert (len(notices), told in "".join(notices), len(entries())) == (bool(told), True, 1), notices


def test_the_promise_speaks_for_the_whole_line(dirty, home):
    write(home / "other/notes/a", "x")
    expected = {
        "rm -rf notes": "can be undone",
        "git reset --hard": "can be undone",
        "chmod -R g+w notes": "can be undone",
        "rm -rf notes && tar xzf old.tgz": "can be undone",
        "git stash && git stash drop": "can be undone",
        "rm -rf notes && ./unknown": "can be undone, as far as it stays in this workspace",
        "cd ~ && rm -rf other/notes && ./unknown": "undo is not certain: another command in the line may change more",
        "ssh web rm -rf /srv/site": "cannot be undone",
        'cd ~ && rm -rf "$(cat list)"': "cannot be undone",
        "shred notes/idea.txt": "cannot be undone",
        "git push --force": "cannot be undone",
        "rm -rf notes; git push --force": "cannot be undone",
        "setfacl -R -b notes": "cannot be undone",
        "dd if=image of=/dev/sda": "cannot be undone",
        "rm -rf missing": "",
        "rm -rf ~/.local notes": "cannot be undone: the copies would go too",
    }
    os.makedirs(Store().root)
    assert {command: promise(check(command, dirty)) for command in expected} == expected
    write(dirty / "data/big", MEGABYTE * 2)
    write_settings("[undo]\nmax_command_mb = 1")
    assert promise(check("git clean -fdx", dirty)) == "too large to keep (2.0 MB)"
    assert promise(check("rm -rf notes && tar xzf old.tgz", dirty)).startswith("undo is not certain")
    for setting in ('exclude = ["idea.*"]', "enabled = false"):
        write_settings(f"[undo]\n{setting}")
        assert promise(check("rm -rf notes", dirty)) == "cannot be undone"
    assert (run("rm -rf notes", dirty), entries()) == ([], [])


def test_past_a_cap_the_small_files_are_kept_and_the_rest_are_named(work):
    write_settings("[undo]\nmax_command_mb = 1")
    write(work / "data/big", MEGABYTE * 2)
    write(work / "data/small", "small")
    run("mv data/big big; mv big data/big; mv data moved", work)
    undo("--yes")
    assert "not covered: data/big (it is past undo.max_command_mb)" in shellhook("doctor", "--shell", "bash").stdout
    [notice] = run(hidden("rm -r data"), work)
    assert notice.endswith("brings back all but 1")
    done = shellhook("undo", "--yes")
    assert (done.returncode, "cannot restore data/big" in done.stderr, os.listdir(work / "data")) == (
        1,
        True,
        ["small"],
    )


def test_a_person_is_asked_before_a_deletion_that_nothing_keeps(dirty, home, monkeypatch):
    write_settings("[undo]\nmax_command_mb = 1")
    for name in ("film.mov", "build/bundle.js"):
        write(dirty / name, MEGABYTE * 2)
    expected = {
        "rm film.mov": "confirm",
        "rm -rf build": "allow",
        "rm notes/idea.txt": "allow",
        "mv film.mov a": "allow",
    }
    assert {command: check(command, dirty).action for command in expected} == expected
    assert [check("cat list | xargs rm", folder).action for folder in (dirty, home)] == ["warn", "confirm"]
    monkeypatch.setenv("SHELLHOOK_UNDO_MIN_FREE_MB", "999999999")
    verdict = check("rm notes/idea.txt", dirty)
    assert (verdict.action, promise(verdict).startswith("too little free space")) == ("confirm", True)


def test_a_declined_rm_leaves_no_link_and_no_entry(work):
    write(work / "a", "content")
    run("rm -i a", work)
    assert ((work / "a").stat().st_nlink, entries()) == (1, [])


def test_a_hundred_small_edits_store_about_those_edits(work):
    for number in range(100):
        write(work / f"{number % 10}/{number}", str(number) * 1000)
    run("touch first", work)
    start = sum(map(len, kept_contents()))
    for number in range(100):
        running, _ = begin("./edit", work)
        write(work / "0/0", f"edit {number:05}")
        running.end()
    assert (len(entries()), sum(map(len, kept_contents())) - start) == (101, 1000)


def delete(home, name, actor, size=1_000_000):
    write(home / name, name.ljust(size))
    return run(f"rm {name}", home, actor=actor)


def test_the_store_is_private_and_holds_no_secret_of_the_command(work):
    os.makedirs(Store().root, 0o755)
    write(work / "reply.json", "old")
    run("echo -H 'Authorization: Bearer hunter2' > reply.json", work)
    assert {os.stat(path).st_mode & 0o777 for path in (Store().root, os.path.dirname(Store().root))} == {0o700}
    assert "hunter2" not in Store().one("SELECT facts || names FROM lines")


def test_shredding_removes_every_copy_and_what_is_excluded_has_none(work):
    write_settings('[undo]\nexclude = ["*.pem", "raw"]')
    for name, content in {"diary": "secret", "twin": "secret", "a.pem": "key", "raw/a": "raw"}.items():
        write(work / name, content)
    run("echo 'more secret' > diary", work)
    assert run("shred -u diary", work) == ["removed undo's copies of what is being shredded"]
    assert kept_contents() == {b"secret"}  # the living twin's
    run("shred -u twin", work)
    assert kept_contents() == set()


def test_a_newer_format_is_refused_and_left_alone(work):
    delete(work, "a", "human")
    root = Store().root
    write(f"{root}/format", "4\n")
    before = snapshot(root)
    assert "upgrade shellhook" in delete(work, "b", "human")[0]
    done = shellhook("undo", "--purge", "--yes")
    assert (done.returncode, "upgrade shellhook" in done.stderr, snapshot(root)) == (1, True, before)


def test_a_store_that_cannot_be_made_is_said(work):
    root = Store().root
    shutil.rmtree(root, ignore_errors=True)
    write(root, "a file is in the way")
    write(work / "notes/a", "x")
    assert promise(check("rm -rf notes", work)) == "cannot be undone"
    assert run("rm -rf notes", work)[0].startswith("no checkpoint was taken")


@pytest.mark.parametrize("command", ["mv -i b a", "cp -i b a"])
def test_a_question_from_the_program_may_be_answered_yes(home, command):
    write(home / "a", "old")
    write(home / "b", "new")
    run(f"echo y | {command}", home)
    undo("--yes")
    assert (home / "a").read_text() == "old"


def test_in_a_large_workspace_a_person_does_not_wait_and_nothing_is_missed(work, monkeypatch):
    """With no time for the walk, only folders whose names changed are looked at before the prompt."""
    for number in range(120):
        write(work / f"{number}/a", f"a{number}")
        write(work / f"{number}/b", f"b{number}")
    while time.time() - (work / "119/b").stat().st_ctime < 0.05:
        continue
    run("touch first", work)
    before = snapshot(work)
    for name, value in {"_WALKING_SECONDS": 0, "_COPYING_SECONDS": 60}.items():
        monkeypatch.setattr(project_scanner, name, value)
    monkeypatch.setattr(scanning, "_LEAST_NAMES_LOOKED_AT", 140)
    running, _ = begin("./unknown", work, is_waiting=True)
    (work / "7/a").unlink()
    write(work / "0/b", "")
    [at_once] = running.end()
    [later] = running.finish()
    assert ("copy: 7/a;" in at_once, later.startswith("earlier, `./unknown`"), "copy: 0/b;" in later) == (True,) * 3
    assert undo("--yes").splitlines()[-1].startswith("restored")
    assert snapshot(work) == before


def test_what_a_compiler_made_is_no_loss_and_still_comes_back(work):
    shutil.copy(shutil.which("env"), work / "hello")
    write(work / "libmain.a", "!<arch>\nmain.o/")
    write(work / "main.d", "main.o: main.c main.h\n")
    write(work / "app.egg-info/PKG-INFO", "Name: app")
    write(work / "prog.d", "void main() {}\n")
    assert run(hidden("rm -r hello libmain.a main.d app.egg-info"), work) == []
    undo("--yes")
    assert {"hello", "libmain.a", "main.d"} < set(os.listdir(work))
    assert "1 file with no other copy: prog.d;" in run(hidden("rm hello *.d"), work)[0]


def test_rows_of_a_sqlite_file_and_modes_can_be_undone(work):
    with closing(sqlite3.connect(work / "app.db")) as database:
        database.executescript("CREATE TABLE t (x); INSERT INTO t VALUES (1)")
    write(work / "notes/a", "x")
    expected = {
        "sqlite3 app.db 'DELETE FROM t'": "can be undone",
        "chmod -R 000 notes": "can be undone",
        "chmod -R 777 notes": "can be undone",
        "psql -c 'DELETE FROM t' >> app.db": "cannot be undone",
        "ssh web \"sqlite3 app.db 'DELETE FROM t'\"": "cannot be undone",
        "sqlite3 app.db 'DELETE FROM t'; psql -c 'DELETE FROM t'": "cannot be undone",
    }
    assert {command: promise(check(command, work)) for command in expected} == expected
    before = snapshot(work)
    run(f"{require('sqlite3')} app.db 'DELETE FROM t'", work)
    assert undo("--yes").splitlines()[-1].startswith("restored")
    assert snapshot(work) == before


def test_a_first_checkpoint_that_is_cut_short_has_what_git_has_not(dirty, monkeypatch):
    """With no time for the walk at all."""
    monkeypatch.setattr(project_scanner, "_FIRST_SECONDS", 60)
    monkeypatch.setattr(project_scanner, "_FEW_TRACKED_FILES", 0)
    before = snapshot(dirty)
    while time.time() - max(path.lstat().st_ctime for path in dirty.rglob("*")) < 0.05:
        continue
    with monkeypatch.context() as patch:
        patch.setattr(scanning.Scan, "_is_late", lambda *_: True)
        running, _ = begin("./unknown", dirty, is_waiting=True)
    for name in (".env", "data/customers.db", "notes/idea.txt", "src/util.py"):
        (dirty / name).unlink()
    assert "4 files with no other copy" in running.end()[0]
    undo("--yes")
    assert snapshot(dirty) == before


def test_giving_files_away_cannot_be_undone_without_root(work, monkeypatch):
    write(work / "notes/a", "x")
    if os.geteuid() == 0:
        for name in ("notes", "notes/a"):
            os.chown(work / name, 1000, 1000)
        monkeypatch.setattr(os, "geteuid", lambda: 1000)
    promises = [promise(check(command, work)) for command in ("sudo chown -R root notes", "chmod -R g+w notes")]
    assert promises == ["cannot be undone", "can be undone"]


@pytest.mark.parametrize(
    "line",
    [
        'for f in notes/*; do cp "$f" ~/old/"$(basename "$f")"; done',
        'for f in notes/*; do mv "$f" "${f%.txt}.md"; done',
        'ls notes/a.txt | while read f; do echo z > "$f"; done',
    ],
)
def test_outside_a_project_a_small_folder_that_a_loop_writes_into_is_kept(home, line):
    for name in ("notes/a.txt", "old/a.txt"):
        write(home / name, name)
    before = snapshot(home / "notes"), snapshot(home / "old")
    run(line, home)
    assert (snapshot(home / "notes"), snapshot(home / "old")) != before
    undo("--yes")
    assert (snapshot(home / "notes"), snapshot(home / "old")) == before
