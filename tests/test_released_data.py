"""Files as releases 0.1.0 and 0.2.0 stored them, names included. Never edit one to suit the code: write a migration."""

import hashlib
import json
import marshal
import os
import sqlite3
import subprocess
import time
from contextlib import closing

from shellhook import settings, undo
from shellhook.agents import last_calls
from shellhook.core import folders
from shellhook.lifecycle.enforce import hotfix
from shellhook.settings import trust
from tests.support import check, git, make_repository, shellhook, write

DATABASE = """
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, actor TEXT NOT NULL, source TEXT NOT NULL, cwd TEXT NOT NULL,
    command TEXT NOT NULL, action TEXT NOT NULL, risk TEXT NOT NULL, rule TEXT NOT NULL, message TEXT NOT NULL,
    outcome TEXT NOT NULL
);
CREATE INDEX decisions_by_time ON decisions (time);
CREATE TABLE history (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, session TEXT NOT NULL, cwd TEXT NOT NULL,
    request TEXT NOT NULL, intent TEXT NOT NULL, command TEXT NOT NULL, source TEXT NOT NULL,
    risk TEXT NOT NULL, outcome TEXT NOT NULL, exit_code INTEGER, errors TEXT NOT NULL DEFAULT '',
    output TEXT NOT NULL DEFAULT '', files TEXT NOT NULL DEFAULT '{}', summary TEXT NOT NULL DEFAULT ''
);
CREATE INDEX history_by_time ON history (time);
INSERT INTO decisions VALUES (1, unixepoch(), 'human', 'shell', '/projects/app', 'rm -rf src', 'confirm', 'high',
    'fs.delete-tree', 'deletes src and all that is in it', 'confirmed');
INSERT INTO history VALUES (1, unixepoch(), '1-2', '/projects/app', 'free space', 'Show free space', 'df -h', 'local',
    'none', 'declined', NULL, '', '', '{}', '');
PRAGMA user_version = 2;
"""


def store(name, content=""):
    return write(f"{folders.data()}/{name}", content)


def test_trust():
    store("trust/126a60020337f62a783baf7", "1 8c477bbff836694c3b786dea25b513b1fe03f0e478fde0200c131441170b8273")
    assert trust.is_trusted("/projects/app/.shellhook.toml", 'mode = "auto"\n')


def test_hotfix():
    store("hotfixes/726f6a656374732f618828", '{"version": 1, "root": "/projects/app", "paths": {"lib": 4102444800.0}}')
    assert hotfix.opens("/projects/app", "lib/a.c")


def test_last_call_of_a_host():
    record = store("hooks-1/workbuddy/2f70726f6a656374732f617070", "/projects/app")
    assert last_calls.latest("workbuddy", "/projects") == record.stat().st_mtime


def test_settings_and_exceptions(home):
    write(f"{folders.config()}/config.toml", "version = 1\n\n[undo]\nmax_age_days = 9\n")
    exception = f'{{ rule = "fs.delete-tree", path = "{home}/notes", until = 0 }}'
    write(f"{folders.config()}/exceptions.toml", f"version = 1\nexception = [\n    {exception},\n]\n")
    for name in ("notes", "drafts"):
        write(home / name / "a", "x")
    assert settings.load(str(home))["undo.max_age_days"] == 9
    assert [check(f"rm -rf {name}").action for name in ("notes", "drafts")] == ["allow", "confirm"]


def test_log_and_history():
    with closing(sqlite3.connect(store("shellhook.db"))) as database:
        database.create_function("unixepoch", 0, time.time)
        database.executescript(DATABASE)
    decision = json.loads(shellhook("log", "--json").stdout)
    [entry] = json.loads(shellhook("history", "--json").stdout)
    assert (decision["command"], decision["outcome"]) == ("rm -rf src", "confirmed")
    assert (entry["request"], entry["command"]) == ("free space", "df -h")


def test_undo_copies(home):
    now = time.time_ns()
    folder = f"undo/{now:020}-35c046-human-6"
    both = {"accessed": now, "modified": now, "user": os.getuid(), "group": os.getgid()}
    records = [
        {"kind": "folder", "path": f"{home}/src", "inode": 1, "links": 2, "mode": 0o40755, "size": 4096, **both},
        {"kind": "hard link", "path": f"{home}/src/a", "inode": 2, "links": 1, "mode": 0o100640, "size": 6, **both}
        | {"content": "1"},
    ]
    entry = {"actor": "human", "command": "rm -rf src", "cwd": str(home), "session": "1-2", "source": "shell"}
    entry |= {"appearing": [], "git": [], "moves": [], "partial": False, "rebuildable": 0, "records": records}
    store("undo/format", "1\n")
    store(f"{folder}/entry.json", json.dumps(entry))
    os.utime(store(f"{folder}/1", "work1\n"), ns=(now, now))

    assert shellhook("undo", "35c046", "--yes").returncode == 0
    assert ((home / "src/a").read_text(), (home / "src/a").stat().st_mode) == ("work1\n", 0o100640)


def test_undo_of_git_work_and_moves(home):
    top = make_repository(home / "app")
    stashes = []
    for name in ("first", "second"):
        write(top / "src/app.py", name)
        git(top, "stash", "-m", name)
        stashes.append([git(top, "rev-parse", "stash").strip(), f"On main: {name}"])
    git(top, "branch", "topic", "stash")
    listed = git(top, "stash", "list")
    state = {
        "top": str(top),
        "head": "",
        "branch": "",
        "next_head": "",
        "moves_head": False,
        "index": [],
        "pack": "pack0",
    }
    lost = [
        {"stashes": [stashes[1]], "branches": [["topic", stashes[1][0]]]},
        {"stashes": [stashes[0]], "branches": []},
    ]
    store("undo/format", "1\n")
    for number, work in enumerate(lost):
        entry = {"actor": "human", "command": "git stash drop", "cwd": str(top), "session": "1-2", "source": "shell"}
        entry |= {"appearing": [], "git": [state | work], "partial": False, "rebuildable": 0, "records": []}
        entry["moves"] = [[f"{top}/docs", f"{top}/manual", None]] * number
        folder = store(f"undo/{time.time_ns():020}-00000{number}-human-6/entry.json", json.dumps(entry)).parent
        packing = ["git", "pack-objects", "--revs", "--stdout", "-q"]
        pack = subprocess.run(
            packing, cwd=top, input=f"{work['stashes'][0][0]}\n".encode(), capture_output=True, check=True
        )
        (folder / "pack0").write_bytes(pack.stdout)
    for command in ("stash clear", "branch -D topic", "reflog expire --expire=now --all", "prune"):
        git(top, *command.split())
    (top / "docs").rename(top / "manual")

    assert [shellhook("undo", "--yes", cwd=top).returncode for _ in lost] == [0, 0]
    assert (git(top, "stash", "list"), git(top, "show", "topic:src/app.py")) == (listed, "second")
    assert git(top, "status", "--short") == ""


def node_of_format_2(path):
    """Keeps the file's content too."""
    found, content = os.lstat(path), ""
    if path.is_file():
        content = hashlib.sha1(b"blob %d\0%s" % (found.st_size, path.read_bytes())).hexdigest()
        store(f"undo/objects/{content[:2]}/{content[2:]}").write_bytes(path.read_bytes())
    size, mark = found.st_size if content else 0, found.st_mtime_ns + found.st_ctime_ns + found.st_size
    owner = (found.st_uid, found.st_gid)
    return (found.st_mode, size, found.st_mtime_ns, found.st_ino, *owner, found.st_nlink, mark, content, "", None, "")


def checkpoint_of_format_2(top):
    listed = {"": (0, 1, str(top)[1:], marshal.dumps([node_of_format_2(top)]), 0, 0)}
    for folder in (top, *(path for path in top.rglob("*") if path.is_dir())):
        inside = sorted(folder.iterdir())
        nodes = marshal.dumps([node_of_format_2(path) for path in inside])
        listed[str(folder)] = (1, 1, "\0".join(path.name for path in inside), nodes, 0, time.time_ns())
    frame = marshal.dumps(([[], [], 1024, 5120], listed))
    store(f"undo/workspaces/{undo.key(str(top))}").write_bytes(b"8 random" + len(frame).to_bytes(4) + frame)


def test_undo_store_2_with_an_entry_that_had_not_ended(home):
    top = make_repository(home / "app")
    idea, later = write(top / "idea.txt", "idea\n"), write(top / "later.txt", "later\n")
    heading = {"actor": "agent", "cwd": str(top), "root": str(top), "holder": str(top), "is_walked": True, "marks": []}
    heading |= {"reverts": [], "session": "s", "source": "claude-code", "turn": "", "start": time.time_ns()}
    notes, changes = {"foreseen": [], "hidden": {}}, {str(idea): [node_of_format_2(idea), None]}
    idea.unlink()
    ended = heading | {"id": "204041e", "command": "./tidy", "end": time.time_ns()}
    store("undo/format", "2\n")
    store(f"undo/entries/{ended['start']:020}.204041e.a.b", "\n".join(map(json.dumps, (ended, changes, notes))))
    checkpoint_of_format_2(top)
    still_open = {"author": "claude-code s ", "call": "2", "transcript": "", "until": "event", "listens_until": 0}
    still_open |= {"before": {}, "changes": {}, "held": [], "named": {}, "notes": notes}
    still_open["entry"] = heading | {"id": "77cd438", "command": "./more", "start": time.time_ns(), "end": 0}
    store("undo/open/77cd438.a.b.event", json.dumps(still_open))
    later.unlink()

    assert [shellhook("undo", "--yes", cwd=top).returncode for _ in range(2)] == [0, 0]
    assert (idea.read_text(), later.read_text(), git(top, "status", "-s")) == (
        "idea\n",
        "later\n",
        "?? idea.txt\n?? later.txt\n",
    )
    listed = map(json.loads, shellhook("timeline", "--json", "--actor", "agent", cwd=top).stdout.splitlines())
    assert sorted(file["path"] for entry in listed for file in entry["files"]) == [str(idea), str(later)]
