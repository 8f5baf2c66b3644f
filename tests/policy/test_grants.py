"""Exceptions, one-time passes and unlocks, and the hints that lead to them. No command here is ever run."""

import os
import shlex
import sys
import time

import pexpect
import pytest

from shellhook import gate
from shellhook.core import folders
from shellhook.core.errors import UserError
from shellhook.policy.grants import exceptions, passes
from tests.support import check, in_process, shellhook, write, write_settings


def test_a_pass_lets_that_exact_call_through_once(home):
    denied = check("reboot", actor="agent")
    gate.not_run(denied)
    assert "reboot" in passes.grant(denied.code)
    assert check("reboot -f", actor="agent").action == "deny"
    assert check("reboot", home.parent, actor="agent").action == "deny"
    first, second = check("reboot", actor="agent"), check("reboot", actor="agent")
    assert first.action == "allow"
    gate.begin(first)
    with pytest.raises(UserError):
        gate.begin(second)
    assert check("reboot", actor="agent").action == "deny"


def test_a_pass_ends_after_ten_minutes():
    denied = check("reboot", actor="agent")
    gate.not_run(denied)
    passes.grant(denied.code)
    os.utime(f"{folders.data()}/passes/{denied.code}.pass", (time.time() - 601,) * 2)
    assert check("reboot", actor="agent").action == "deny"


def test_an_exception_covers_one_rule_in_one_place(home):
    for name in ("old/a/x", "new/x"):
        write(home / name, "work")
    assert in_process("allow", "fs.delete-tree", "--path", "old").returncode == 0
    assert check("rm -rf old/a").action == "allow"
    assert [check(line).action for line in ("rm -rf new", "rm -rf old/../new", "rm -rf old; reboot")] == ["confirm"] * 3
    assert "fs.delete-tree" in in_process("allow", "--list").stdout
    assert in_process("allow", "fs.delete-tree", "--remove").returncode == 0
    assert check("rm -rf old/a").action == "confirm"


def test_an_exception_ends(monkeypatch):
    in_process("allow", "power.reboot", "--for", "1h")
    assert check("reboot").action == "allow"
    later = time.time() + 3601
    monkeypatch.setattr(time, "time", lambda: later)
    assert check("reboot").action == "confirm"


@pytest.mark.parametrize(
    "line",
    [
        "rm -rf 'my notes'",
        "pkill node",
        "rm *.md",
        "mkfs.ext4 /dev/sdb1",
        "rm -rf a:b",
        "rails db:reset",
        "ssh a rm -r b",
        "ssh a 'rm /srv/app/*.log'",
        "ssh a reboot",
        "docker exec c rm -rf /app/uploads",
        "rm -rf one two .env",
        "psql -c 'drop table a; truncate b'",
        "chmod -R 777 'my notes'",
        "rsync -a --delete src/ web:/srv/app/",
    ],
)
def test_following_the_hint_ends_the_interruption(line, home):
    for name in ("my notes/a.md", "a.md", "b.md", "a:b/a", "one/a", "two/a", ".env"):
        write(home / "project" / name, "work")
    verdict = check(line, home / "project")
    assert verdict.action != "allow"
    for command in verdict.hint.split(" && "):
        assert in_process(*shlex.split(command)[1:], cwd=home / "project").returncode == 0
    assert check(line, home / "project").action == "allow"


def test_a_critical_line_suggests_no_lasting_exception():
    commands = check("rm -rf notes; dd of=/dev/sdz", "/home/dev/project", static=True).hint.split(" && ")
    assert [command.endswith("--for 1h") for command in commands] == [True, True]


def test_an_exception_for_another_machine_names_it():
    assert check("ssh web rm -rf /srv/old").hint == "shellhook allow fs.delete-tree --path web:/srv/old"
    in_process("allow", "fs.delete-tree", "--path", "web:/srv/old")
    others = ("ssh db rm -rf /srv/old", "ssh web rm -rf /srv/older", "rm -rf /srv/old")
    assert [check(line, static=True).action for line in others] == ["confirm"] * 3


def test_the_server_profile_locks_until_unlocked():
    write_settings('profile = "server"\nmode = "auto"')
    for line in ("sudo ls", "su", "dd if=a of=b", "mkfs.xfs /dev/sdb", "rm -rf /", "rsync -a site db1:/data/"):
        verdict = check(line, static=True)
        assert (line, verdict.action, verdict.override) == (line, "deny", "")
    assert check("pkill node").action == "confirm"
    assert check("sudo ls").hint == "shellhook unlock sudo"
    for program in ("sudo", "mkfs"):
        assert in_process("unlock", program).returncode == 0
    assert [check(line).action for line in ("sudo ls", "mkfs.xfs /dev/sdb", "su")] == ["allow", "confirm", "deny"]
    assert check("sudo ls", actor="agent").action == "deny"
    assert "shellhook unlock sudo" in in_process("log").stdout
    in_process("unlock", "sudo", "--end")
    assert check("sudo ls").action == "deny"


def test_an_unlock_works_where_nothing_can_be_stored(home):
    write_settings('profile = "server"')
    write(home / ".local/share")
    unlocked = shellhook("unlock", "dd")
    try:
        assert (unlocked.returncode, "not logged" in unlocked.stderr) == (0, True)
        assert check("dd if=a").action == "allow"
    finally:
        shellhook("unlock", "dd", "--end")


@pytest.mark.parametrize(
    "line", ["rm -rf /", "rm -rf ~", "rm -rf *", "reboot", "rm -rf notes /etc", "ssh web rm -rf /"]
)
def test_no_blanket_is_offered(line):
    verdict = check(line, static=True)
    assert (verdict.action != "allow", verdict.hint) == (True, "")


def test_allow_confirms_a_blanket(home):
    for where in (["--path", str(home)], ["--path", "/", "--for", "1h"], ["--path", "web:/"], []):
        assert "--yes" in in_process("allow", "fs.delete-tree", *where).stderr
    for answer, count in (("n", 0), ("y", 1)):
        asking = pexpect.spawn(sys.executable, ["-m", "shellhook", "allow", "fs.delete-tree", "--path", "~"])
        asking.expect_exact("[y/N]")
        asking.sendline(answer)
        asking.expect(pexpect.EOF)
        assert len(exceptions.current()) == count
    assert in_process("allow", "fs.delete-tree", "--path", "/", "--yes").returncode == 0
