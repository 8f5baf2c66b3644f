"""Whatever happens to the checker or the disk, the person keeps a shell, and it does not claim more than it does."""

import os
import select
import shutil
import signal
import sqlite3
from contextlib import suppress

import pytest

from shellhook.core import folders
from tests.shells.conftest import RULES
from tests.shells.terminal import PROMPT, Terminal, source_lines
from tests.shells.test_unchanged import stops_danger
from tests.support import ROOT, wait_until, write, write_settings

# The real checker, in a process where any look at one folder never returns.
DEAD_MOUNT = """
import os, sys, time
sys.path.append({root!r})

def hanging(call):
    def wrapper(path, *arguments, **options):
        if str(path).startswith({home!r} + "/mount"):
            with open({home!r} + "/stuck", "a") as count:
                count.write(".")
            time.sleep(600)
        return call(path, *arguments, **options)
    return wrapper

os.access, os.stat, os.lstat = map(hanging, (os.access, os.stat, os.lstat))
from shellhook import launch
launch.main()
"""


def checker_pids(places):
    return [int(path.name.partition("@")[0]) for path in places.glob("*/*@*")]


def is_running(pid):
    state = os.popen(f"ps -o stat= -p {pid}").read().strip()
    return bool(state) and not state.startswith("Z")


@pytest.fixture
def copy(tmp_path):
    """An installation that a test may change."""
    for name in ("shellhook", "config"):
        shutil.copytree(ROOT / name, tmp_path / "copy" / name)
    return tmp_path / "copy/shellhook"


def test_a_killed_checker_and_lost_fifos(start, places):
    terminal = start("zsh")
    terminal.run("true")
    os.kill(*checker_pids(places), signal.SIGKILL)
    assert stops_danger(terminal)
    (earlier,) = checker_pids(places)
    shutil.rmtree(*places.iterdir())
    assert stops_danger(terminal)
    wait_until(lambda: not is_running(earlier))


def test_a_stopped_checker_and_a_long_line(start, places):
    terminal = start("bash", before="bind 'set enable-bracketed-paste on'")
    terminal.run("text=$(printf %0200000d 0)")
    (stopped,) = checker_pids(places)
    os.kill(stopped, signal.SIGSTOP)
    terminal.paste(f"touch DANGER $text #{'x' * 2000}")
    terminal.enter()
    terminal.wait_for_question()
    assert not is_running(stopped)


def test_an_interrupted_check_runs_nothing(start, shell, places):
    terminal = start(shell, env={"SHELLHOOK_SHELL_LIVE_WARNINGS": "false"})
    terminal.run("true")
    (pid,) = checker_pids(places)
    terminal.type("touch DANGER")
    terminal.wait_for_prompt("touch DANGER")
    os.kill(pid, signal.SIGSTOP)
    terminal.enter()
    with open(*places.glob("*/request"), "rb") as requests:
        assert select.select([requests], [], [], 30)[0]
    terminal.type("\x03")
    with suppress(ProcessLookupError):  # on a busy machine the shell has replaced it by now
        os.kill(pid, signal.SIGCONT)
    terminal.wait_until(lambda: terminal.line.startswith(PROMPT))
    terminal.cancel()
    assert terminal.run("\x15ls") == ""  # Ctrl-U first, since zsh may give the stopped line back only now
    assert stops_danger(terminal)


def test_a_checker_that_dies_during_the_question(terminal, places, home):
    terminal.enter("touch DANGER")
    terminal.wait_for_question()
    (pid,) = checker_pids(places)
    os.kill(pid, signal.SIGTERM)
    wait_until(lambda: not is_running(pid))
    terminal.answer("y")
    terminal.wait_for("nothing ran")
    terminal.wait_for_prompt("touch DANGER")
    assert not (home / "DANGER").exists()


def test_upgraded_broken_and_removed(start, shell, copy):
    terminal = start(shell, load=source_lines(shell, copy / "launch.py"), before="PATH=/usr/bin:/bin")
    terminal.run("true")

    def replace(path, old, new):
        content = path.read_text()
        write(path.with_suffix(".new"), content.replace(old, new)).rename(path)

    replace(copy / "terminal/prompt.py", "Refused. Press", "Refused. Upgraded. Press")
    terminal.enter("touch FATAL")
    terminal.wait_for("Upgraded.")
    terminal.cancel()
    replace(copy / "gate.py", "from shellhook import settings", "import missing_module")
    assert "NOT being checked: ModuleNotFoundError" in terminal.run("true")
    assert terminal.run("echo $SHELLHOOK_STATUS") == "failed"
    replace(copy / "gate.py", "import missing_module", "from shellhook import settings")
    assert terminal.run("echo $SHELLHOOK_STATUS") == "on"
    shutil.rmtree(copy)
    assert "NOT being checked" in terminal.run("true")
    assert terminal.run("echo $SHELLHOOK_STATUS") == "failed"


def test_safe_mode_asks_when_there_is_no_checker(start, shell, home):
    load = source_lines(shell, home / "missing/launch.py")
    terminal = start(shell, load=load, before="PATH=/usr/bin:/bin", env={"SHELLHOOK_MODE": "safe"})
    assert "NOT being checked: it is not installed" in terminal.text and "doctor" not in terminal.text
    terminal.enter("touch FIRST")
    for answer in "ny":
        terminal.wait_until(lambda: terminal.line.endswith("Run it? [y/N]"))
        assert not (home / "FIRST").exists()
        terminal.type(answer)
        terminal.wait_for_prompt("touch FIRST" if answer == "n" else "")
        terminal.enter()
    assert (home / "FIRST").exists()


def test_a_folder_that_hangs_costs_one_timeout(start, home):
    (home / "mount").mkdir()
    launcher = write(home / "launch.py", DEAD_MOUNT.format(root=str(ROOT), home=str(home)))
    terminal = start("bash", cwd=home / "mount", load=source_lines("bash", launcher))
    assert "judged by their text alone" in terminal.run("true")
    assert terminal.run("echo one") == "one"
    assert stops_danger(terminal)
    assert (home / "stuck").read_text() == ".."  # the check, and the probe that blames the folder


def test_a_deleted_folder_odd_bytes_and_escapes(start, shell, home):
    folder = home / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    terminal = start(shell, cwd=folder, env={"LANG": "C"})
    terminal.run(r"name=$(printf 'RISKY\351\033]0;owned\007')")
    assert terminal.run('touch "$name"').endswith(r"medium risk - test.risky - touches RISKY\xe9\x1b]0;owned\x07")
    assert terminal.screen.title != "owned"
    shutil.rmtree(folder)
    assert stops_danger(terminal)


def test_nowhere_to_write(start, shell, home):
    """A file in a folder's place refuses root too, as a read-only home or a full disk would."""
    blocked = str(write(home / "file") / "folder")
    names = ("XDG_DATA_HOME", "XDG_RUNTIME_DIR", "TMPDIR")
    terminal = start(shell, env=dict.fromkeys(names, blocked))
    terminal.enter("touch FATAL")
    terminal.answer("test.fatal")
    terminal.wait_for("not logged")
    terminal.wait_for_prompt()
    assert (home / "FATAL").exists()


def test_a_dozen_shells_at_once(home, places):
    write_settings(RULES)
    for shell in ("bash", "zsh"):
        write(home / f".{shell}rc", source_lines(shell))
    env = {"XDG_RUNTIME_DIR": str(places)}
    terminals = [Terminal(("bash", "zsh")[number % 2], home, env=env, rc=False) for number in range(12)]
    try:
        for number, terminal in enumerate(terminals):
            terminal.enter(f"touch RISKY{number}")
        for number, terminal in enumerate(terminals):
            terminal.wait_until((home / f"RISKY{number}").exists)
        pids = checker_pids(places)
        for terminal in terminals[::3]:
            terminal.enter("exit")
    finally:
        for terminal in terminals:
            terminal.close()
    assert len(pids) == 12
    wait_until(lambda: not list(places.iterdir()))
    wait_until(lambda: not any(map(is_running, pids)))
    logged = sqlite3.connect(folders.data() + "/shellhook.db").execute("SELECT command FROM decisions").fetchall()
    assert sorted(logged) == sorted((f"touch RISKY{number}",) for number in range(12))


def test_the_shells_own_messages_follow_the_language_setting(start, shell, copy, home):
    write_settings('language = "zh"\nmode = "safe"')
    terminal = start(shell, load=source_lines(shell, copy / "launch.py"), before="PATH=/usr/bin:/bin")
    assert "已在此 shell 中关闭" in terminal.run("shellhook off")
    assert "已在此 shell 中开启（on）" in terminal.run("shellhook on")
    shutil.rmtree(copy)
    terminal.enter("touch FIRST")
    terminal.wait_for("命令目前未经检查：这里没有安装 shellhook")
    terminal.wait_for("要执行吗？[y/N]")
    terminal.type("n")
    terminal.wait_for_prompt("touch FIRST")
    assert not (home / "FIRST").exists()


def test_with_no_checker_from_the_start_the_locale_chooses(start, shell, home):
    load = source_lines(shell, home / "missing/launch.py")
    terminal = start(shell, load=load, before="PATH=/usr/bin:/bin; export LC_MESSAGES=zh_CN.UTF-8")
    assert "命令目前未经检查" in terminal.text
