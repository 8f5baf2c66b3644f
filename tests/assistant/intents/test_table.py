"""Every entry of the table: its examples reach it, and its command does what the entry says."""

import os
import re
import shutil
import subprocess

import pytest

from shellhook.assistant import intents
from shellhook.assistant.intents import table
from tests.assistant.intents.scratch import make_checkout, make_folder
from tests.support import check, require, write

ENTRIES = table.written_intents()
# These would reach the network, other processes or the machine's set-up. Each only prints how it was called.
STAND_INS = (
    "brew chown crontab curl dmesg docker journalctl kill last launchctl lsblk lsof nc nslookup nvidia-smi openssl "
    "pgrep ping pkill scp ssh ssh-keygen systemctl traceroute vi who "
    "cal chgrp clear iptables pfctl ffmpeg kubectl man npm optipng tmux"
)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("intents").resolve()
    for name in STAND_INS.split():
        write(root / "bin" / name, f'#!/bin/sh\necho {name} "$@"\n').chmod(0o755)
    # Following never ends, so the real tail runs without that option.
    write(root / "bin/tail", f'#!/bin/sh\n[ "$1" = -F ] && shift\nexec {require("tail")} "$@"\n').chmod(0o755)
    make_folder(root / "files/scratch")
    make_checkout(root / "git/scratch")
    return root


def source(folders, name):
    return folders / ("git" if name.startswith("git.") else "files") / "scratch"


def answer(request, cwd, flavour="gnu"):
    best = intents.match(request, cwd=str(cwd), flavour=flavour).best
    assert best, request
    return best


@pytest.mark.parametrize("name", ENTRIES)
def test_examples_give_a_command_that_works(name, folders, tmp_path):
    entry, cwd = ENTRIES[name], source(folders, name)
    assert entry.keys() <= table.WrittenIntent.__annotations__.keys(), "a misspelled key would be ignored"
    assert "shows" in entry or "leaves" in entry, "an intent needs something to test"
    if entry.get("changes") or "before" in entry:
        cwd = shutil.copytree(cwd, tmp_path.resolve() / "scratch", symlinks=True)
    english, chinese = (answer(example, cwd) for example in entry["examples"])
    assert (english.id, chinese.id, chinese.command) == (name, name, english.command)
    assert (english.intent, chinese.intent) == tuple(entry["intent"])

    flavour = "bsd" if os.uname().sysname == "Darwin" else "gnu"
    command = answer(entry["examples"][0], cwd, flavour).command
    script = "\n".join(
        ["enable -n kill", entry.get("before", ""), command, f"{{ {entry.get('leaves', ':')}; }} > /dev/null"]
    )
    environment = {
        **os.environ,
        "PATH": f"{folders}/bin:{os.environ['PATH']}:/usr/sbin",
        "EDITOR": "vi",
        "SHELL": "/bin/sh",
    }
    done = subprocess.run(
        ["bash", "-c", script],
        cwd=cwd,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=30,
    )
    assert done.returncode == 0, (command, done.stdout)
    assert re.search(entry.get("shows", ""), done.stdout), (command, done.stdout)


@pytest.fixture(scope="module")
def commands(folders):
    """The id, flavour and command of every intent, in both flavours."""
    return [
        (name, flavour, answer(entry["examples"][0], source(folders, name), flavour).command)
        for name, entry in ENTRIES.items()
        for flavour in ("gnu", "bsd")
    ]


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_both_forms_parse(shell, commands):
    script = "\n".join(command for _, _, command in commands)
    done = subprocess.run([require(shell), "-n"], input=script, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_bsd_forms_use_nothing_that_only_gnu_has(commands):
    gnu_only = re.compile(
        r"-printf|-daystart|-xtype|--sort=-%|date -d|sed -i [^']|sed -i '[^']|/proc/|\b(tac|nproc|ss) "
    )
    assert [command for _, flavour, command in commands if flavour == "bsd" and gnu_only.search(command)] == []


def test_an_entry_that_only_looks_changes_no_file(commands, folders):
    for name, command in {(name, command) for name, _, command in commands}:
        if not ENTRIES[name].get("changes"):
            verdict = check(command, source(folders, name), static=True)
            assert not {effect.kind for effect in verdict.effects} & {"delete", "overwrite", "move"}, command
