"""A SQLite database that a server has open, whose rows are partly in its `-wal`."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from shellhook.core.errors import UserError
from tests.support import git, require
from tests.undo.trees import begin, run, shellhook, undo

SERVE = """
import sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
for line in sys.stdin:
    print(database.executescript(line) and "", flush=True)
database.close()
"""
FILL = "PRAGMA journal_mode = wal; CREATE TABLE u (x); CREATE TABLE o (x); INSERT INTO u VALUES (1), (2)"


class Server:
    def __init__(self, path):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([sys.executable, "-c", SERVE, path], text=True, **pipes)

    def does(self, statements):
        print(statements, file=self.process.stdin, flush=True)
        self.process.stdout.readline()
        return self

    def stop(self):
        self.process.communicate()


def counts(path):
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return [database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in "uo"]


@pytest.fixture(params=["in a workspace", "committed", "in the home"])
def path(request, dirty, home, monkeypatch):
    require("sqlite3")
    path = (home if request.param == "in the home" else dirty) / "a.db"
    monkeypatch.chdir(path.parent)
    Server(path).does(FILL).stop()
    if request.param == "committed":
        git(dirty, "add", "-f", "a.db")
        git(dirty, "commit", "-qm", "Add")
    return path


def test_rows_come_back_once_the_server_has_stopped(either_system, path):
    server = Server(path).does("INSERT INTO o VALUES (1)")
    run("sqlite3 a.db 'DELETE FROM u'", path.parent)
    with pytest.raises(UserError, match="nothing was restored"):
        undo("--yes")
    server.stop()
    undo("--yes")
    assert counts(path) == [2, 1]
    assert shellhook("redo", "--yes", cwd=path.parent).returncode == 0
    assert counts(path) == [0, 1]


def test_later_rows_go_only_by_force_and_redo_returns_them(path):
    server = Server(path).does("INSERT INTO o VALUES (1)")
    run("sqlite3 a.db 'DELETE FROM u'", path.parent)
    server.does("INSERT INTO o VALUES (2)").stop()
    with pytest.raises(UserError, match="nothing was restored"):
        undo("--yes")
    assert counts(path) == [0, 2]
    undo("--yes", "--force")
    assert counts(path) == [2, 1]
    assert shellhook("redo", "--yes", cwd=path.parent).returncode == 0
    assert counts(path) == [0, 2]


def test_a_reader_that_came_later_is_no_change(path):
    run("sqlite3 a.db 'DELETE FROM u'", path.parent)
    server = Server(path).does("SELECT * FROM u")
    server.process.kill()
    server.stop()
    undo("--yes")
    assert counts(path) == [2, 0]


def test_over_several_entries_all_its_files_go_back_equally_far(path):
    server = Server(path).does("INSERT INTO o VALUES (1)")
    run("sqlite3 a.db 'DELETE FROM u WHERE x = 1'", path.parent)
    server.does("INSERT INTO o VALUES (2)").stop()
    run("sqlite3 a.db 'DELETE FROM u'", path.parent)
    with pytest.raises(UserError, match="the rest is back"):
        undo("--since", "1m", "--yes")
    assert counts(path) == [1, 2]


HOT = {
    "wal": "INSERT INTO o VALUES (1)",
    "delete": "PRAGMA cache_size = 1; BEGIN; UPDATE u SET x = randomblob(100000); DELETE FROM u",
}


@pytest.mark.parametrize("mode", HOT)
@pytest.mark.parametrize("line", ["rm a.db", "mv a.db old.db"])
def test_the_journal_of_a_killed_server_comes_back_with_its_database(path, home, mode, line):
    server = Server(path).does(f"PRAGMA journal_mode = {mode}; {HOT[mode]}")
    server.process.kill()
    server.stop()
    run(line, path.parent)
    undo("--to", home / "copy", "--yes")
    run("sqlite3 a.db 'CREATE TABLE t (x)'", path.parent)
    undo("--since", "1m", "--yes")
    assert counts(path) == counts(home / "copy/a.db") == [2, mode == "wal"]


def test_the_line_that_stops_the_server_is_passed_over(dirty):
    require("sqlite3")
    server = Server(dirty / "a.db").does(FILL)
    run("sqlite3 a.db 'DELETE FROM u'", dirty)
    running, _ = begin("./stop-server", dirty)
    server.stop()
    running.end()
    assert "DELETE FROM u" in undo("--yes")
    assert counts(dirty / "a.db") == [2, 0]
