"""`shellhook undo`."""

import json
import os
import sqlite3
from contextlib import closing

import pytest

from shellhook.core.errors import UserError
from shellhook.undo import store_path
from shellhook.undo.store import disconnect
from tests.support import write
from tests.undo.trees import begin, damage_copy, entries, kept_contents, refused, run, say, shellhook, snapshot, undo


@pytest.fixture
def deleted(work):
    """`notes` has been deleted. Gives the tree as it was."""
    write(work / "notes/a.txt", "first\n")
    write(work / "notes/deep/b.txt", "second\n")
    before = snapshot(work)
    run("rm -rf notes", work)
    return before


def test_it_says_whose_and_what_and_asks(work, deleted):
    declined = shellhook("undo", input="n\n")
    for part in (" · you · ", "rm -rf notes", "restore notes/deep/b.txt", "restores 2 files (13 B)", "Restore? [y/N]"):
        assert part in declined.stdout
    unanswered = shellhook("undo")
    assert (declined.returncode, unanswered.returncode, snapshot(work)) == (1, 1, {})
    assert "--yes" in unanswered.stderr
    undo(answer="y\n")
    assert snapshot(work) == deleted


def test_it_takes_this_workspaces_newest_whoever_made_it_and_walks_back_and_forth(work, home):
    write(home / "far/a", "far")
    write(work / "a", "0")
    run("echo 1 > a", work)
    run("echo 2 > a", work, actor="agent", source="codex", session="one")
    run("rm a", home / "far")
    seen = []
    for command in ("undo", "undo", "redo", "redo", "undo"):
        seen.append(("agent (codex)" in say(command, "--yes"), (work / "a").read_text().strip()))
    assert [content for _, content in seen] == ["1", "0", "1", "2", "1"]
    assert (seen[0][0], seen[1][0], os.listdir(home / "far")) == (True, False, [])
    undo("--yes")
    with pytest.raises(UserError, match="nothing to undo"):
        undo("--yes")


def test_a_command_that_took_nothing_is_passed_over(work, deleted):
    write(work / "stays", "x")
    run("false && rm stays", work)
    assert "rm -rf notes" in undo("--yes")


def test_list(work, deleted):
    undo("--yes")
    identifier, _, *rest = undo("--list").splitlines()[-1].split("\t")
    assert [identifier, *rest] == [entries()[0].id, "you", "2", "13 B", "undone", "~/work", "rm -rf notes"]
    assert "nothing to restore" in undo(identifier)


def test_only(work, deleted):
    undo("--only", "notes/deep/", "--yes")
    assert set(snapshot(work)) == {"notes", "notes/deep", "notes/deep/b.txt"}
    with pytest.raises(UserError, match="holds nothing at"):
        undo(entries()[0].id, "--only", "notes/c.txt")
    undo("--yes")
    assert snapshot(work) == deleted


def test_to(work, home, deleted):
    undo("--to", home / "aside", "--yes")
    assert (snapshot(home / "aside"), snapshot(work)) == (deleted, {})


def test_only_and_to_with_a_move(work, home):
    write(work / "old/a", "a")
    write(work / "old/b", "b")
    run("mv old new", work)
    undo("--to", home / "aside", "--yes")
    assert snapshot(home / "aside/old") == snapshot(work / "new")
    undo("--only", "old/a", "--yes")
    assert os.listdir(work / "old") == ["a"]


def test_diff_shows_text_as_text_and_changes_nothing(dirty):
    (dirty / "image").write_bytes(b"\0\1")
    run(r"printf '\033[2Jnew\n' | tee src/app.py notes/idea.txt image", dirty)
    before = snapshot(dirty)
    shown = undo("--diff")
    for line in ("+# src/app.py", "+content of notes/idea.txt", r"-\x1b[2Jnew", "--- src/app.py (now)"):
        assert line in shown.splitlines()
    assert "image differs" in shown
    assert snapshot(dirty) == before


def test_diff_in_a_pipe_hides_a_key_that_spans_lines(work):
    body = "bm90IGEgcmVhbCBrZXkgYXQgYWxs" * 2
    write(work / "notes.txt", f"-----BEGIN PRIVATE KEY-----\n{body}\n{body}\n-----END PRIVATE KEY-----\nlast\n")
    run("rm notes.txt", work)
    shown = undo("--diff")
    assert ("+last" in shown, body in shown) == (True, False)


def test_undoing_several_entries_does_not_say_restored_if_one_was_not_covered(work):
    run("shellhook config set log.keep_days 45", work)
    run("echo new > notes.txt", work)
    said = undo("--since", "10m", "--yes")
    assert "brought back all that was kept" in said
    assert not (work / "notes.txt").exists()


def test_a_file_whose_owner_cannot_come_back_says_so(work, monkeypatch):
    if os.geteuid():
        pytest.skip("only root can make another user's file")
    os.chown(write(work / "theirs", "old"), 12345, 12345)
    run("rm theirs", work)

    def refuse(*arguments):
        raise PermissionError

    monkeypatch.setattr(os, "lchown", refuse)
    assert "its content is back, but only root" in refused("--yes")
    assert (work / "theirs").read_text() == "old"


def test_a_shell_in_a_deleted_folder_is_told_how_to_enter_the_restored_one(work, monkeypatch):
    write(work / "notes/a", "text")
    monkeypatch.chdir(work / "notes")
    monkeypatch.setenv("PWD", str(work / "notes"))
    run("rm -rf notes", work)
    assert 'cd "$PWD"' in undo("--yes")
    monkeypatch.chdir(work / "notes")
    run("rm a", work / "notes")
    assert "cd " not in undo("--yes")


def test_a_diff_hides_a_key_of_which_it_shows_only_the_end(work):
    body = [f"MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC{number}" for number in range(9)]
    write(work / "notes.txt", "\n".join(["-----BEGIN PRIVATE KEY-----", *body, "-----END PRIVATE KEY-----", ""]))
    run("echo last >> notes.txt", work)
    shown = undo("--diff")
    assert "-last" in shown
    assert "MIIEv" not in shown


def test_a_file_that_has_changed_since_is_left_alone_unless_forced(work, deleted):
    write(work / "notes/a.txt", "written since")
    write(work / "notes/deep", "a file where a folder was")
    since = snapshot(work)
    done = shellhook("undo", "--yes")
    assert (done.returncode, "left alone: notes/a.txt: it has changed since" in done.stderr) == (1, True)
    assert snapshot(work) == since
    undo("--force", "--yes")
    assert (work / "notes/deep/b.txt").read_text() + (work / "notes/a.txt").read_text() == "second\nfirst\n"
    say("redo", "--yes")
    assert snapshot(work) == since


def test_what_the_line_made_goes_but_not_what_came_later(work):
    run("mkdir -p made/inner made/__pycache__ used; touch made/inner/a made/b.o used/a", work)
    write(work / "used/mine", "later")
    with pytest.raises(UserError, match="the rest is back"):
        undo("--yes")
    assert set(snapshot(work)) == {"used", "used/mine"}


def test_a_line_that_was_not_covered_is_said_and_no_older_one_is_offered(work, deleted):
    begin("docker volume rm data", work, session="other")
    with pytest.raises(UserError, match=f"did not cover this.*undo {entries()[0].id}"):
        undo_as("other")
    assert snapshot(work) == {}


def undo_as(session):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SHELLHOOK_SESSION", session)
        return undo("--yes")


def test_caches_are_named_and_never_called_restored(dirty):
    run("rm -rf node_modules notes", dirty)
    shown = undo("--yes")
    assert "not kept, since tools make them again: node_modules" in shown
    assert "restored" not in shown
    run("mv notes node_modules", dirty)
    undo("--yes")
    assert ((dirty / "notes/idea.txt").exists(), (dirty / "node_modules").exists()) == (True, False)


def test_rows_that_are_still_in_the_wal_come_back(work, home):
    for folder in (work, home):  # in a workspace, and outside any
        with closing(sqlite3.connect(folder / "app.db", isolation_level=None)) as database:
            database.executescript("PRAGMA journal_mode = wal; CREATE TABLE t (x); INSERT INTO t VALUES (7)")
            run("rm app.db*", folder)
        undo(entries()[-1].id, "--yes")
        with closing(sqlite3.connect(folder / "app.db")) as database:
            assert database.execute("SELECT x FROM t").fetchall() == [(7,)]


def test_the_timeline_tells_who_changed_what(work, deleted):
    write(work / "kept", "by hand")
    run("ls; mkdir -p .; true > /dev/null", work)
    for command in ("echo 1 > a", "echo 2 > a; mkdir b"):
        run(command, work, actor="agent", source="codex", session="one", turn="first")
    (work / "kept").unlink()
    lines = [line.split("  ")[-1] for line in say("timeline").splitlines()]
    assert lines == [
        *("you", "rm -rf notes", "- notes/a.txt", "- notes/deep/b.txt"),
        *("agent (codex), one turn", "echo 1 > a", "+ a", "echo 2 > a; mkdir b", "+ b/", "~ a"),
        *("another program", "between two lines", "- kept"),
    ]
    [found] = map(json.loads, say("timeline", "notes/a.txt", "--json").splitlines())
    assert (found["actor"], found["command"], found["undone"]) == ("human", "rm -rf notes", False)
    assert {"path": str(work / "notes/a.txt"), "change": "deleted", "grade": "named"} in found["files"]
    undo("--only", "kept", "--yes")
    assert (work / "kept").read_text() == "by hand"


def test_nothing_is_written_through_a_link_that_has_appeared(work, home):
    write(work / "notes/a", "mine")
    write(home / "elsewhere/a", "not this")
    run("rm notes/a", work)
    (work / "notes").rmdir()
    (work / "notes").symlink_to(home / "elsewhere")
    done = shellhook("undo", "--yes")
    assert (done.returncode, "no longer a folder" in done.stderr) == (1, True)
    assert (home / "elsewhere/a").read_text() == "not this"


def test_damage_is_said_and_the_rest_comes_back(work, deleted):
    damage_copy(b"first\n", None)
    done = shellhook("undo", "--yes")
    assert (done.returncode, "cannot restore notes/a.txt" in done.stderr, "restored" in done.stdout) == (1, True, False)
    assert len(list(work.rglob("*.txt"))) == 1
    disconnect()
    write(store_path() + "/store.db", "no database" * 1000)
    with pytest.raises(UserError, match=r"is damaged .* --purge"):
        undo("--list")
    assert run("touch a", work)[0].startswith("no checkpoint was taken")
    undo("--purge", "--yes")
    assert not entries()


def test_purge_takes_one_or_all(work, deleted):
    for name in ("a", "b"):
        write(work / name, name)
        run(f"rm {name}", work)
    undo("--purge", entries()[1].id, "--yes")
    with pytest.raises(UserError):
        undo("--purge", answer="n\n")
    assert [entry.info.command for entry in entries()] == ["rm -rf notes", "rm b"]
    assert b"a" not in kept_contents()
    undo("--purge", "--yes")
    assert (entries(), kept_contents()) == ([], set())


@pytest.mark.parametrize(
    "arguments",
    [
        ["--list", "--purge"],
        ["--purge", "--to", "a"],
        ["nope"],
        ["--to", os.devnull],
        ["--turn", "--since", "1m"],
        ["--turn"],
        ["--since", "soon"],
    ],
)
def test_a_wrong_call_is_refused(deleted, arguments):
    with pytest.raises(UserError):
        undo(*arguments, "--yes")
    assert len(entries()) == 1
