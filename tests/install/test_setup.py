"""`shellhook setup` for shells."""

import subprocess
import sys

import pexpect
import pytest

from shellhook import system
from shellhook.terminal.setup import shells
from tests.agents.calls import run_cli
from tests.support import shellhook, write

MARKER = "# >>> shellhook >>>"


def rc_files(home):
    return {path.name: path.read_bytes() for path in home.glob(".*") if path.is_file()}


def test_set_up_twice_then_undone(home):
    (home / ".bashrc").write_bytes(b"\xef\xbb\xbf# caf\xe9\r\nalias l=ls")
    write(home / ".profile", '[ -f "$HOME/.bashrc" ] && . "$HOME/.bashrc"\n')
    before = rc_files(home)
    assert MARKER in run_cli("setup", "--yes")
    after = rc_files(home)
    assert {name for name in after if after[name] != before.get(name)} == {".bashrc", ".zshrc"}
    assert "Already set up" in run_cli("setup")
    assert rc_files(home) == after
    run_cli("setup", "--uninstall")
    assert rc_files(home) == before


@pytest.mark.parametrize(("answer", "is_added"), [("y\n", True), ("n\n", False), ("", False)])
def test_the_block_is_shown_and_added_only_on_a_yes(home, answer, is_added):
    done = shellhook("setup", "--shell", "zsh", input=answer)
    assert done.stdout.index(MARKER) < done.stdout.index("Add it?")
    assert (done.returncode, list(rc_files(home))) == ((0, [".zshrc"]) if is_added else (1, []))


def test_a_linked_file_stays_linked_and_gets_one_block_for_both_shells(home):
    shared = write(home / "dotfiles/rc", "# mine\n")
    shared.chmod(0o640)
    for name in (".bashrc", ".zshrc"):
        (home / name).symlink_to("dotfiles/rc")
    run_cli("setup", "--yes")
    assert shared.read_text().count(MARKER) == 1
    run_cli("setup", "--uninstall")
    assert (home / ".bashrc").is_symlink() and (home / ".zshrc").is_symlink()
    assert (shared.read_text(), shared.stat().st_mode & 0o777) == ("# mine\n", 0o640)


def test_a_damaged_block_stops_every_change(home):
    write(home / ".zshrc", f"{MARKER} (format 1)\nprecious\n")
    before = rc_files(home)
    done = shellhook("setup", "--yes")
    assert done.returncode == 1 and ".zshrc has a shellhook marker" in done.stderr
    assert rc_files(home) == before


def test_a_read_only_file_is_left_alone_and_named(home):
    write(home / ".zshrc", "# generated\n").chmod(0o444)
    done = shellhook("setup", "--yes")
    assert done.returncode == 1 and "cannot write ~/.zshrc" in done.stderr
    assert (home / ".zshrc").read_text() == "# generated\n" and MARKER in (home / ".bashrc").read_text()


def test_zdotdir_is_followed_even_if_it_is_not_exported(home):
    write(home / ".zshenv", "echo hello; ZDOTDIR=~/zsh\n")
    assert shells.installed("zsh")[0].rc_file == home / "zsh/.zshrc"


@pytest.mark.parametrize(
    ("platform", "profiles", "expected"),
    [
        ("darwin", {}, ".bash_profile"),
        ("linux", {}, ".profile"),
        ("darwin", {".profile": "# . ~/.bashrc\n. /etc/bash.bashrc\n"}, ".profile"),
        ("linux", {".bash_profile": "umask 022\n", ".profile": ". ~/.bashrc\n"}, ".bash_profile"),
        ("darwin", {".bash_profile": "source ~/.bashrc\n"}, None),
    ],
)
def test_a_login_bash_gets_the_block_unless_it_reads_bashrc(home, monkeypatch, platform, profiles, expected):
    monkeypatch.setattr(system, "IS_MAC", platform == "darwin")
    for name, content in profiles.items():
        write(home / name, content)
    login = shells.installed("bash")[1]
    assert (login.rc_file.name if shells.needs_block(login) else None) == expected


def test_the_block_is_silent_in_scripts_and_speaks_up_once_the_installation_is_gone(home):
    run_cli("setup", "--yes")
    for shell in ("sh", "bash", "zsh"):
        done = subprocess.run([shell, "-euc", ". ~/.profile"], capture_output=True, text=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    write(home / ".bashrc", (home / ".bashrc").read_text().replace("launch.py", "gone.py"))
    done = subprocess.run(["bash", "-ic", "echo alive"], capture_output=True, text=True, start_new_session=True)
    assert done.stdout == "alive\n" and done.stderr.count("the installation is gone") == 1


def test_an_agent_is_set_up_and_undone_without_touching_the_shells(home):
    settings = write(home / ".claude/settings.json", '{\n  "model": "mine"\n}\n')
    run_cli("setup", "--ai-tool", "claude-code")
    assert "shellhook" in settings.read_text() and not rc_files(home)
    run_cli("setup", "--uninstall", "--ai-tool", "claude-code")
    assert settings.read_text() == '{\n  "model": "mine"\n}\n'


@pytest.mark.parametrize("shell", shells.NAMES)
def test_a_trial_is_guarded_has_the_users_rc_and_changes_none(home, shell):
    rc_file = write(home / f".{shell}rc", "PS1='mine> '\nHISTFILE=/dev/null\n")
    before = rc_file.read_bytes()
    with pexpect.spawn(sys.executable, ["-m", "shellhook", "setup", "--try", "--shell", shell], timeout=30) as trial:
        trial.expect("mine> ")
        trial.send("shellhook-canary\r")
        trial.expect("Refused")
    assert rc_files(home) == {rc_file.name: before}
