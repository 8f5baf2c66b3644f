"""Whatever goes wrong around the hook, a denied call stays denied and a harmless one still passes."""

import os
import resource
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from shellhook.core import folders, limits
from shellhook.store import database, decisions
from tests.agents.calls import CANARY, LEAN, command_payload, denial, outcome, payload
from tests.lifecycle.projects import make_project
from tests.support import write

HOOK = [*LEAN, "workbuddy"]


def assert_gate_holds(project, prefix=(), **options):
    assert "shellhook.canary" in outcome([*prefix, *HOOK], command_payload(project, CANARY), **options)
    assert not outcome([*prefix, *HOOK], command_payload(project, "ls"), **options)


@pytest.fixture
def launched(project):
    """Having denied one call, so that the caches and the database exist."""
    assert denial(make_project(project, "launched"), "Bash", command=CANARY)
    return project


def test_a_disk_that_takes_no_more(project):
    make_project(project, "launched")
    assert_gate_holds(project, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))


def test_a_read_only_home(project, home):
    without_privilege = ["unshare", "--user"] if os.geteuid() == 0 else []
    if subprocess.run(["env", *without_privilege, *LEAN[:3], "-c", ""]).returncode:
        pytest.skip("root can write anywhere")
    home.chmod(0o500)
    try:
        assert_gate_holds(project, without_privilege)
    finally:
        home.chmod(0o700)
    assert not (home / ".local").exists()


def test_a_deleted_working_folder(launched):
    (launched / "gone").mkdir()
    os.chdir(launched / "gone")
    (launched / "gone").rmdir()
    assert_gate_holds(launched / "gone")
    assert "lifecycle.scope" in outcome(HOOK, payload(launched / "gone", "Write", file_path="a"))


def test_corrupt_caches(project, home, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    assert not outcome(HOOK, command_payload(make_project(project, "launched"), "ls"))
    for path in Path(folders.cache()).iterdir():
        path.write_bytes(path.read_bytes().replace(b"launched", b"initial ").replace(b"rule", b"ru\0e"))
    assert_gate_holds(project)
    assert "lifecycle.scope" in outcome(HOOK, payload(project, "Write", file_path="a"))


def test_a_corrupt_database(launched):
    write(database.path(), "not a database\n" * 500)
    assert_gate_holds(launched)
    assert len(decisions.recent(5)) == 1


def test_a_locked_database(launched):
    with closing(sqlite3.connect(database.path())) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        assert_gate_holds(launched)


def test_the_c_locale_and_names_that_are_not_utf8(launched):
    env = {**os.environ, "LANG": "C", "LC_ALL": "C"}
    assert_gate_holds(launched, env=env)
    told = outcome(HOOK, payload(launched, "Write", file_path="设计\udcff.md"), env=env)
    assert "设计\\xff.md" in told
    assert "lifecycle.scope" in told


def test_a_closed_stream_is_still_exit_2(launched):
    for closed in ("<&-", "2>&-"):
        command = ["sh", "-c", f'"$@" {closed}', "sh", *HOOK]
        assert subprocess.run(command, input=command_payload(launched, CANARY), capture_output=True).returncode == 2


def test_input_that_never_ends_is_denied_at_the_deadline():
    code = "from shellhook.agents.hook import answers, fresh; answers.DEADLINE_SECONDS = 0.05; fresh.main('codex')"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.wait(60) == 2
        assert b"could not be checked within" in process.stderr.read()


def test_the_payload_limit_under_a_memory_cap(project):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))

    room = limits.PAYLOAD_BYTES - len(payload(project, "Write", file_path="big", content=""))
    assert not outcome(HOOK, payload(project, "Write", file_path="big", content="a" * room), preexec_fn=cap)
    assert "32 MiB" in outcome(
        HOOK, payload(project, "Write", file_path="big", content="a" * (room + 1)), preexec_fn=cap
    )


def test_twenty_calls_at_once_lose_no_log_entry(project):
    commands = [f"{CANARY} {number}" for number in range(20)]
    assert not denial(project, "Bash", command="ls")  # compiles the rules once
    with ThreadPoolExecutor(20) as pool:
        assert all(pool.map(lambda command: outcome(HOOK, command_payload(project, command)), commands))
    assert sorted(entry["command"] for entry in decisions.recent(100)) == sorted(commands)
