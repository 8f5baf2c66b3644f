"""Other programs, shells and repositories at work beside the line that is undone."""

import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

from shellhook.core.errors import UserError
from shellhook.core.writing import locked
from shellhook.undo.store import Store, checkpoint
from tests.support import check, git, make_repository, promise, require, write, write_settings
from tests.undo.agent import Agent
from tests.undo.trees import begin, damage_copy, entries, hidden, kept_contents, open_lines, run, say, snapshot, undo


def test_a_line_ends_at_its_prompt_even_if_the_lock_is_busy_then(work, monkeypatch):
    running, _ = begin("./unknown", work, is_waiting=True)
    write(work / "made")
    with locked(f"{Store().root}/locks/{checkpoint.number_at(Store(), str(work))}", 1):
        running.end()
    running.finish()
    assert [(list(entry.changes), entry.marks) for entry in entries()] == [([f"{work}/made"], [])]


def test_a_live_log_is_in_no_entry_and_undo_never_offers_its_own_line(dirty):
    with write(dirty / "app.log", "start\n").open("a", buffering=1) as log:
        for command in ("rm notes/idea.txt", "shellhook undo --yes", "true; ./idle"):
            running, _ = begin(command, dirty)
            (dirty / "notes/idea.txt").unlink(missing_ok=True)
            log.write("more\n")
            running.end()
        assert "rm notes/idea.txt" in undo("--yes")
    assert (dirty / "app.log").read_text().count("more") == 3


def test_a_database_in_use_is_left_alone_until_its_program_stops(work):
    with closing(sqlite3.connect(work / "a.db", isolation_level=None)) as server:
        server.executescript("CREATE TABLE t (x); INSERT INTO t VALUES (1)")
        run(hidden(f"{require('sqlite3')} a.db 'DELETE FROM t'"), work)
        with pytest.raises(UserError, match="once that program has stopped"):
            undo("--yes")
    undo("--yes")
    with closing(sqlite3.connect(work / "a.db")) as database:
        assert database.execute("SELECT x FROM t").fetchall() == [(1,)]


def test_what_the_person_saved_between_turns_is_not_the_agents(dirty):
    agent = Agent("workbuddy", dirty)
    agent.runs("true; ./tests 2>/dev/null")
    write(dirty / "src/app.py", "the person's")
    agent.new_turn()
    assert "denied" in agent.runs("git checkout src/app.py")


def test_the_last_line_is_offered_wherever_it_acted(dirty, home):
    make_repository(home / "other", dirty=True)
    git(home, "init", "-q", "--bare", "remote")
    run("touch older", dirty)
    run("(cd ../other; rm notes/idea.txt)", dirty)
    run("mkdir -p node_modules2 lib/node_modules/a", dirty)
    run("mkdir -p src/node_modules/a", dirty)
    assert ["remove src/node_modules" in undo("--yes"), "remove lib" in undo("--yes")] == [True, True]
    assert "restore" in undo("--yes")
    run("git push -q ../remote main", dirty)
    with pytest.raises(UserError, match="did not cover"):
        undo("--yes")
    assert ((home / "other/notes/idea.txt").exists(), (dirty / "older").exists()) == (True, True)


def test_a_later_deletion_by_another_program_is_pointed_out(dirty):
    run("touch first", dirty)
    (dirty / "notes/idea.txt").unlink()
    assert "later, another program deleted notes/idea.txt: shellhook undo" in undo("--diff")


def test_a_parent_folder_does_not_book_an_inner_repositorys_work_again(work):
    inner = make_repository(work / "inner")
    run("touch first", work)
    run("echo more >> src/app.py", inner, session="second")
    assert "another program" not in say("timeline")


def test_half_a_git_folder_is_never_left(work, home):
    write(work / "a", "a")
    run("git init -q", work)
    run("git add . && git -c user.name=A -c user.email=a@example.com commit -qm One", work)
    with pytest.raises(UserError, match="--force takes"):
        undo(entries()[0].id, "--yes")
    run(f"git worktree add -q {home}/w -b x", work)
    write(home / "w/later")
    with pytest.raises(UserError):
        undo("--yes")
    assert git(home / "w", "status", "--short").strip() == "?? later"
    (home / "w/later").unlink()
    run(f"git worktree remove {home}/w; git branch -qD x", work)
    undo("--since", "1h", "--yes")
    assert os.listdir(work) == ["a"]


def test_a_damaged_copy_is_not_restored_and_spoils_no_later_one(home):
    write(home / "a", "idea")
    run("rm a", home)
    damage_copy(b"idea", b"idXa")
    with pytest.raises(UserError, match="nothing was restored"):
        undo(entries()[0].id, "--yes")
    write(home / "b", "idea")
    run("rm b", home)
    undo(entries()[1].id, "--yes")
    assert (home / "b").read_text() == "idea"


def test_shredding_follows_a_rename(work):
    write(work / "s", "secret")
    for command in ("echo more >> s", "mv s t", "shred -u t"):
        run(command, work)
    assert kept_contents() == set()


def test_own_files_in_a_virtual_environment_are_kept_and_the_promise_names_what_is_not(dirty):
    for name in ("env/pyvenv.cfg", "env/lib/python3.11/site.py", "env/main.py"):
        write(dirty / name, name)
    assert promise(check("git clean -fdx", dirty)) == "can be undone, but for what tools make again"
    run("git clean -fdxq", dirty)
    undo("--yes")
    assert sorted(snapshot(dirty / "env")) == ["lib", "main.py", "pyvenv.cfg"]


def test_overwriting_what_is_too_large_to_keep_asks(work):
    write_settings("[undo]\nmax_command_mb = 1")
    write(work / "big", "x" * 2_000_000)
    assert [check(command, work).action for command in ("echo x > big", "echo x >> big")] == ["confirm", "allow"]
    write(work / "big", "small")
    assert check("echo x > big", work).action == "allow"


@pytest.mark.parametrize("name", ["server.log", "logs/access_log"])
def test_a_log_that_is_opened_for_each_write_is_in_no_entry(work, name):
    log = write(work / name, "start\n")
    running, _ = begin("./idle", work)
    with log.open("a") as file:
        file.write("more\n")
    running.end()
    assert entries() == []
    run(f"echo by hand >> {name}", work)
    running, _ = begin("./rewrite", work)
    log.write_text("another run, which has much more to say\n")
    running.end()
    assert [undo("--yes") and log.read_text() for _ in "12"] == ["start\nmore\nby hand\n", "start\nmore\n"]


def test_beside_a_job_that_goes_on_a_loss_is_told_once_and_only_that_is_taken_back(dirty):
    running, _ = begin("./serve &", dirty)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, process_group=0):
        assert running.end() == []
        write(dirty / "src/util.py", "saved in an editor")
        (dirty / "data").rename(dirty / "moved")
        assert run("touch a", dirty) == []
        (dirty / "notes/idea.txt").unlink()
        assert run("touch b", dirty, session="another shell") == []
        [notice] = run("touch c", dirty)
        assert notice.startswith("the background job `./serve &`, or another program, deleted or emptied 1 file")
        assert run("touch d", dirty) == []
    assert (run("ls", dirty), open_lines()) == ([], [])
    [own] = [entry for entry in entries() if entry.info.command == "./serve &"]
    assert (own.marks, own.id in notice) == (["background"], True)
    undo(own.id, "--yes")
    assert [(dirty / name).exists() for name in ("notes/idea.txt", "moved/customers.db")] == [True, True]
    assert (dirty / "src/util.py").read_text() == "saved in an editor"


@pytest.mark.parametrize("line", ["echo A > notes/idea.txt", "rm notes/idea.txt", "echo A > ~/outside.txt"])
def test_a_file_tool_does_not_hide_what_a_running_line_has_done_to_its_file(dirty, home, line):
    file = write(home / "outside.txt" if "outside" in line else dirty / "notes/idea.txt", "unsaved")
    running, _ = begin(line + "; sleep 4", dirty)
    subprocess.run(["bash", "-c", line], cwd=dirty, check=True)
    Agent("claude-code", dirty).writes(str(file), "B")
    running.end()
    undo("--yes")
    undo("--yes")
    assert file.read_text() == "unsaved"


def test_not_even_force_replaces_a_database_under_its_program(work):
    with closing(sqlite3.connect(work / "a.db", isolation_level=None)) as server:
        server.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (x); INSERT INTO t VALUES (1)")
        run(hidden(f"{require('sqlite3')} a.db 'DELETE FROM t'"), work)
        with pytest.raises(UserError, match="once that program has stopped"):
            undo("--yes", "--force")


def test_a_persons_file_returns_into_a_folder_that_the_entries_made_and_moved(dirty):
    run("mkdir out; echo 1 > out/a", dirty)
    write(dirty / "out/mine", "mine")
    run("mv out out2", dirty)
    undo("--since", "1h", "--yes", "--force")
    assert (os.listdir(dirty / "out"), (dirty / "out2").exists()) == (["mine"], False)


def test_forcing_a_turn_again_finishes_it_and_spares_the_turn_before(dirty):
    agent = Agent("claude-code", dirty)
    agent.runs("touch earlier")
    agent.new_turn()
    agent.runs("touch a b")
    write(dirty / "a", "edited")
    with pytest.raises(UserError, match="the rest is back"):
        undo("--turn", "--yes")
    undo("--turn", "--yes", "--force")
    assert [(dirty / name).exists() for name in ("a", "earlier")] == [False, True]
