"""The common repairs of a typed line, of which only the exit status is known."""

import os

import pytest

from shellhook.assistant import repairs
from shellhook.assistant.answers import last_line
from shellhook.assistant.dialogue import ctrl_x
from shellhook.assistant.situation.shell_state import TypedLine
from shellhook.store.history import RunResult
from tests.assistant.asking import situation
from tests.assistant.server import writes
from tests.support import git, make_repository, write


def repaired(command, exit_code=1):
    fix = repairs.find(situation(), command, RunResult(exit_code))
    return fix and fix.command


@pytest.fixture
def repository(work):
    make_repository(work)
    git(work, "branch", "feature/login")
    git(work, "remote", "add", "origin", "nowhere")
    git(work, "config", "alias.stat", "status")
    write(work / "tool", "").chmod(0o755)


@pytest.mark.parametrize(
    ("command", "exit_code", "fix"),
    [
        ("gti status", 127, "git status"),
        ("echo gti | sotr -r", 127, "echo gti | sort -r"),
        ("tool -v", 127, "./tool -v"),
        ("cd..", 127, "cd .."),
        ("git comit -m comit", 1, "git commit -m comit"),
        ("kubectl decsribe pod a", 1, "kubectl describe pod a"),
        ("git stat", 1, None),
        ("git checkout featrue/login", 1, "git checkout feature/login"),
        ("git switch master", 128, "git switch main"),
        ("git checkout -b feature/logi", 128, None),
        ("git branch -D feature/logi", 1, None),
        ("git push", 128, "git push --set-upstream origin main"),
        ("cd scr", 1, "cd src"),
        ("python3 scr/app.py", 2, "python3 src/app.py"),
        ("rm -r scr", 1, None),
        ("false", 1, None),
    ],
)
def test_repairs(repository, command, exit_code, fix):
    assert repaired(command, exit_code) == fix


@pytest.mark.parametrize(
    ("command", "fix"),
    [("tree", None), ("code .", None), ("ll", None), ("python a.py", "python3 a.py"), ("frobnicat", "frobnicate")],
)
def test_a_program_that_is_not_installed_is_no_slip(work, monkeypatch, command, fix):
    for name in ("free", "node", "llc", "python3", "python3.12", "frobnicate"):
        write(work / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(work / "bin"))
    assert repaired(command, 127) == fix


def test_another_number_is_another_thing(repository, work):
    git(work, "tag", "v1.2.3")
    write(work / "migrate1.py")
    assert repaired("git push origin v1.2.4") is None
    assert repaired("python3 migrate2.py", 2) is None
    assert repaired("python3 migarte1.py", 2) == "python3 migrate1.py"


def test_a_mistyped_folder_is_not_made(repository):
    assert repaired("cp tool scr/") is None
    assert repaired("cp tool other/") == "mkdir -p other && cp tool other/"


def test_no_permission_brings_sudo_which_is_shown_and_not_inserted(work, monkeypatch):
    closed = str(write(work / "closed.conf"))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)  # root has every permission
    monkeypatch.setattr(
        os, "access", lambda path, mode, real=os.access, **more: path != closed and real(path, mode, **more)
    )
    assert repaired("cat closed.conf | wc") == "sudo cat closed.conf | wc"
    assert repaired("echo x >> closed.conf") == "sudo sh -c 'echo x >> closed.conf'"
    assert repaired("apt install jq", 100) == "sudo apt install jq"
    command, shown, _ = ctrl_x.answer(situation(last_line=TypedLine("cat closed.conf", 1)), "")
    assert (command, "sudo cat closed.conf" in shown) == ("", True)


def test_a_model_is_asked_only_for_what_the_disk_does_not_tell(repository, model):
    assert last_line.repair(situation(last_line=TypedLine("gti status", 127))).command == "git status"
    assert not model.bodies
    model.will(writes("make all"))
    assert last_line.repair(situation(last_line=TypedLine("make TOKEN=abcdef12", 2))).command == "make all"
    assert '"exit_code": 2' in model.heard
    assert "abcdef12" not in model.heard


@pytest.mark.parametrize(
    "words", ["fix that", "Fix it!", "please fix the last command", "修一下", "帮我修复刚才的命令"]
)
def test_ways_to_ask(words):
    assert last_line.asks_for_repair(words)
    assert not last_line.asks_for_repair(words + " notes.txt")


def test_a_line_of_several_rows_is_not_cut_to_its_first(repository):
    assert ctrl_x.answer(situation(last_line=TypedLine("true\ngti status", 127)), "")[0] == ""
