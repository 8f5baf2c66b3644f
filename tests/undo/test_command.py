"""`shellhook undo`."""

import os
import shutil

import pytest

from shellhook.core.errors import UserError
from shellhook.undo.store import Store
from tests.agents.calls import LEAN, command_payload, outcome, payload
from tests.support import shellhook, write
from tests.undo.trees import entries, keep, kept_files, run, snapshot, undo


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


def test_this_shell_comes_first_then_this_folder(work, home, monkeypatch):
    for folder, name, session in ((home / "far", "mine", "7"), (work, "near", "8"), (home / "far", "other", "8")):
        write(folder / name, name)
        run(f"rm {name}", folder, session=session)
    monkeypatch.setenv("SHELLHOOK_SESSION", "7")
    assert "you, in this shell" in undo("--yes")
    assert os.listdir(home / "far") == ["mine"]
    assert "rm near" in undo("--yes")
    with pytest.raises(UserError, match="nothing to undo"):
        undo("--yes")


def test_a_command_that_took_nothing_is_passed_over(work, deleted):
    write(work / "stays", "x")
    keep("rm stays", work)
    assert "rm -rf notes" in undo("--yes")


def test_list(work, deleted):
    undo("--yes")
    identifier, _, *rest = undo("--list").rstrip("\n").split("\t")
    assert [identifier, *rest] == [Store().slots[0].id, "you", "2", "13 B", "undone", "~/work", "rm -rf notes"]
    assert "nothing to restore" in undo(identifier)


def test_only(work, deleted):
    undo("--only", "notes/deep/", "--yes")
    assert set(snapshot(work)) == {"notes", "notes/deep", "notes/deep/b.txt"}
    with pytest.raises(UserError, match="holds nothing at"):
        undo(Store().slots[0].id, "--only", "notes/c.txt")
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
    assert (os.listdir(work / "old"), os.listdir(work / "new")) == (["a"], ["b"])


def test_diff_shows_text_as_text_and_changes_nothing(dirty):
    (dirty / "image").write_bytes(b"\0\1")
    run(r"printf '\033[2Jnew\n' | tee src/app.py notes/idea.txt image", dirty)
    before = snapshot(dirty)
    shown = undo("--diff")
    for line in ("+# src/app.py", "+content of notes/idea.txt", r"-\x1b[2Jnew", "--- src/app.py (now)"):
        assert line in shown.splitlines()
    assert "image differs" in shown
    assert snapshot(dirty) == before


def test_an_undo_can_be_undone(work, deleted):
    write(work / "notes/a.txt", "written since")
    write(work / "notes/deep", "a file where a folder was")
    since = snapshot(work)
    assert "kept what it replaces" in undo("--yes")
    assert snapshot(work) == deleted
    undo("--yes")
    assert snapshot(work) == since


def test_nothing_is_written_through_a_link_that_has_appeared(work, home):
    write(work / "notes/a", "mine")
    write(home / "elsewhere/a", "not this")
    run("rm notes/a", work)
    (work / "notes").rmdir()
    (work / "notes").symlink_to(home / "elsewhere")
    done = shellhook("undo", "--yes")
    assert (done.returncode, "no longer a folder" in done.stderr) == (1, True)
    assert (home / "elsewhere/a").read_text() == "not this"


def test_a_linked_file_that_was_written_to_later_is_pointed_out(work):
    with write(work / "app.log", "one\n").open("a") as log:
        run("rm app.log", work)
        log.write("two\n")
    assert "was written to after it was kept" in undo("--yes")


def test_damage_is_said_and_the_rest_comes_back(work, deleted):
    os.unlink(kept_files()[0])
    done = shellhook("undo", "--yes")
    assert (done.returncode, "missing or damaged" in done.stderr) == (1, True)
    assert len(list(work.rglob("*.txt"))) == 1
    write(Store().slots[0].path + "/entry.json", '{"actor": ')
    assert "is damaged" in undo("--list")
    undo("--purge", "--yes")
    assert not Store().slots


def test_purge_takes_one_or_all(work, deleted):
    for name in ("a", "b"):
        write(work / name, name)
        run(f"rm {name}", work)
    undo("--purge", Store().slots[1].id, "--yes")
    with pytest.raises(UserError):
        undo("--purge", answer="n\n")
    assert [entry.command for entry in entries()] == ["rm -rf notes", "rm b"]
    undo("--purge", "--yes")
    assert os.listdir(Store().root) == ["format"]


@pytest.mark.parametrize(
    "arguments", [["--list", "--purge"], ["--purge", "--only", "a"], ["nope"], ["--to", os.devnull]]
)
def test_a_wrong_call_is_refused(deleted, arguments):
    with pytest.raises(UserError):
        undo(*arguments, "--yes")
    assert len(entries()) == 1


def test_an_agents_commands_and_file_tools_through_the_hook(dirty):
    hook = [*LEAN, "claude-code"]
    shutil.rmtree(dirty / "build")
    before = snapshot(dirty)
    assert not outcome(hook, command_payload(dirty, "rm notes/idea.txt", "claude-code"))
    (dirty / "notes/idea.txt").unlink()
    assert not outcome(hook, payload(dirty, "Write", "claude-code", file_path=dirty / "src/util.py", content="new"))
    write(dirty / "src/util.py", "new")
    assert outcome(hook, command_payload(dirty, "shellhook undo --purge --yes", "claude-code"))
    assert outcome(hook, command_payload(dirty, "rm -rf data", "claude-code"))
    deletion, overwriting = Store().slots
    assert "agent (claude-code)" in undo("--yes")
    assert overwriting.is_undone
    undo(deletion.id, "--yes")
    assert snapshot(dirty) == before
