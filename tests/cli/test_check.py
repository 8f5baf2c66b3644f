"""The public contract of `check`, and the commands that look back: `rules`, `log` and `audit`."""

import json
import os
import sqlite3
import sys

import pexpect
import pytest

from shellhook import gate
from shellhook.secrets.masking import mask
from shellhook.store import database
from tests.support import check, in_process, make_repository, shellhook, write


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["ls"], 0),
        (["pkill x"], 0),
        (["reboot"], 1),
        (["--actor", "agent", "eval $x"], 1),
        ([], 2),
        (["--cwd=no", "ls"], 2),
    ],
)
def test_exit_codes(arguments, status):
    done = in_process("check", *arguments)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False)


def test_the_json_verdict(home):
    project = make_repository(home / "project", dirty=True)
    verdict = json.loads(shellhook("check", "--json", "--cwd", project, "--", "rm -rf notes").stdout)
    assert (verdict["action"], verdict["risk"]) == ("confirm", "high")
    assert set(verdict["findings"][0]) == {"rule", "risk", "message", "safer", "span"}
    assert (verdict["findings"][0]["rule"], verdict["findings"][0]["span"]) == ("fs.delete-tree", [0, 12])
    assert verdict["effects"] == [{"kind": "delete", "target": f"{project}/notes"}]
    assert verdict["impact"] == {"files": 1, "bytes": 26, "unrecoverable": 1, "complete": True}
    assert json.loads(shellhook("check", "--json", "--static", "rm -rf notes", cwd=project).stdout)["impact"] is None
    assert "notes/idea.txt" in shellhook("check", "--list", "rm -rf notes", cwd=project).stdout


def test_a_batch_answers_every_line_in_order():
    lines = ['\ufeff{"command": "ls"}', "", "not json", '{"command": "reboot", "actor": "agent"}', '{"command": 3}']
    done = shellhook("check", "--batch", input="\r\n".join(lines))
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [answer.get("action") for answer in answers] == ["allow", None, "deny", None]
    assert (done.returncode, answers[1]["error"][:6]) == (2, "line 3")


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_escape_sequences_and_stray_bytes_are_shown_as_text(form, home):
    write(home / "\x1b]0;x\x07\udcff\u202e/a.txt", "work")
    done = shellhook("check", *form, "rm -rf '\x1b]0;x\x07\udcff\u202e'", env={"LANG": "C"})
    assert done.returncode == 1
    assert not {"\x1b", "\x07", "\udcff", "\u202e"} & set(done.stdout + done.stderr)


def test_rules_are_listed_and_shown():
    assert "git.reset-hard\thigh" in in_process("rules").stdout
    assert "git stash" in in_process("rules", "git.reset-hard").stdout
    assert "did you mean 'git.reset-hard'" in in_process("rules", "git.rest-hard").stderr


def test_allow_once_needs_a_terminal():
    denied = check("reboot", actor="agent")
    gate.not_run(denied)
    assert in_process("allow-once", denied.code).returncode == 1
    assert check("reboot", actor="agent").action == "deny"
    assert b"reboot" in pexpect.run(f"{sys.executable} -m shellhook allow-once {denied.code}")
    assert check("reboot", actor="agent").action == "allow"


def test_the_log_is_private_masked_and_leaves_out_what_was_silent():
    gate.begin(check("ls"))
    gate.begin(check("curl -H 'Authorization: Bearer hunter2' -d a=1 https://example.com"))
    [entry] = map(json.loads, in_process("log", "--json").stdout.splitlines())
    assert (entry["rule"], entry["outcome"]) == ("net.http-send", "allowed")
    with open(database.path(), "rb") as file:
        assert b"hunter2" not in file.read()
    assert os.stat(database.path()).st_mode & 0o777 == 0o600


def test_the_models_key_is_never_logged_whatever_its_shape():
    gate.not_run(check("pkill plainwords", env={"SHELLHOOK_API_KEY": "plainwords"}))
    assert "pkill ***" in in_process("log").stdout


@pytest.mark.parametrize(
    "line",
    [
        "mysql -u root -phunter2 shop",
        "API_TOKEN=hunter2 ./run",
        "psql postgres://me:hunter2@db/shop",
        "tool --password hunter2",
        "curl -u me:hunter2 example.com",
        "redis-cli -a hunter2 ping",
    ],
)
def test_secrets_are_masked(line):
    assert mask(line) == line.replace("hunter2", "***")


def test_a_damaged_log_is_set_aside_and_a_newer_one_left_alone():
    damaged = write(database.path(), "not a database" * 100)
    assert gate.not_run(check("reboot")) == []
    assert len(list(damaged.parent.glob("*.damaged-*"))) == 1
    connection = sqlite3.connect(database.path())
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    assert "newer shellhook" in gate.not_run(check("reboot"))[0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bash_history", "ls\nreboot\n\nreboot\nfor a in b; do pkill x; done\n"),
        (
            "bash_history",
            "#1700000000\nls\n#1700000001\nreboot\n#1700000002\nreboot\n#1700000003\nif a; then\npkill x\nfi\n",
        ),
        (
            "zsh_history",
            ": 1700000000:0;ls\n: 1700000001:0;reboot\n: 1700000002:0;reboot\n: 1700000003:0;ls\\\npkill x\n",
        ),
    ],
)
def test_audit_counts_interruptions(name, content, home):
    result = json.loads(in_process("audit", "--json", write(home / name, content)).stdout)
    assert (result["commands"], result["actions"]) == (4, {"allow": 1, "warn": 1, "confirm": 2, "deny": 0})
    assert result["rules"][0] == {"rule": "power.reboot", "count": 2, "example": "reboot"}
