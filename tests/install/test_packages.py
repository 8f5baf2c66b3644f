"""Installs from a copy of the checkout that is gone by the time the program runs. pip needs a package index."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.shells.terminal import Terminal
from tests.support import ROOT, git, write


def run(*command, **options):
    return subprocess.run(
        list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600, **options
    )


def succeed(*command):
    done = run(*command)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_COMPILE", "0")  # pip reads this one inverted
    copy = tmp_path / "my checkout"
    for name in ("shellhook", "shell", "config"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("install.sh", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


def snapshot(folder):
    return {
        path: path.lstat().st_mtime_ns
        for path in folder.rglob("*")
        if "__pycache__" not in path.parts and not path.is_dir()
    }


def test_install_sh_installs_repeats_upgrades_and_uninstalls(home, checkout, monkeypatch):
    home = home / "it's my home"
    monkeypatch.setenv("HOME", str(home))
    rc_file = write(home / ".bashrc", "alias l=ls")
    script, link = checkout / "install.sh", home / ".local/bin/shellhook"
    assert "not on PATH here" in succeed(script, "--yes")
    assert succeed("bash", "-c", ". ~/.bashrc; command -v shellhook") == f"{link}\n"

    installed = snapshot(home)
    succeed(script, "--yes")
    assert snapshot(home) == installed

    write(checkout / "shellhook/__init__.py", '__version__ = "99.0"\n')
    wording = checkout / "shellhook/terminal/prompt.py"
    write(wording, wording.read_text().replace("Run it?", "Upgraded?"))
    write(home / "notes/idea.txt", "the only copy")
    with Terminal("bash", home, rc=False) as terminal:
        terminal.enter("rm -r notes")
        terminal.answer("n")
        succeed(script, "--yes")
        terminal.enter()
        terminal.wait_for("Upgraded?")  # the open shell has a new checker
    checkout.rename(checkout.with_name("away"))
    assert "99.0" in succeed(link, "--version")
    assert "protection is on" in succeed(link, "doctor", "--shell", "zsh")

    succeed(checkout.with_name("away") / "install.sh", "--uninstall")
    assert rc_file.read_text() == "alias l=ls"
    assert not any(os.path.lexists(path) for path in (link, home / ".zshrc", home / ".local/share/shellhook/venv"))


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["--yes"], 1, "found no Python 3.11 or later"),
        (["--try"], 1, "needs a terminal"),
        (["--try", "--uninstall"], 2, "choose one"),
        (["--shell"], 2, "bash or zsh"),
        (["--force"], 2, "unknown option"),
    ],
)
def test_install_sh_says_what_is_wrong_and_leaves_nothing(home, arguments, code, cause):
    done = run(ROOT / "install.sh", *arguments, env={**os.environ, "PYTHON": "false"})
    assert done.returncode == code and cause in done.stderr
    assert not list(home.iterdir())


def test_install_sh_uses_uv_and_turns_to_pip_if_that_fails(home, tmp_path, monkeypatch):
    write(tmp_path / "bin/uv", '#!/bin/sh\necho "$@" >"$HOME/asked"; exit 1\n').chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    done = run(ROOT / "install.sh", "--yes", env={**os.environ, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(home)})
    assert (home / "asked").read_text().startswith("pip install")
    assert "trying pip" in done.stdout and "pip failed" in done.stderr
    assert not (home / ".local/share/shellhook/venv").exists()


def test_install_sh_leaves_another_installation_alone(home):
    other = write(home / ".local/bin/shellhook", "theirs")
    assert "another installation" in run(ROOT / "install.sh", "--yes").stderr
    assert other.read_text() == "theirs"


def test_pip_builds_a_wheel_from_a_git_url_that_can_be_set_up(checkout, tmp_path):
    repository = checkout.rename(tmp_path / "repository")
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        git(repository, *arguments)
    environment = tmp_path / "environment"
    succeed(sys.executable, "-m", "venv", "--without-pip", environment)
    succeed(sys.executable, "-m", "pip", "--python", environment, "install", "--no-deps", "git+" + repository.as_uri())
    shutil.rmtree(repository)
    # The test of install.sh downloads the dependencies; here they are borrowed.
    write(next(environment.glob("lib/*/site-packages")) / "borrowed.pth", sysconfig.get_path("purelib"))
    succeed(environment / "bin/shellhook", "setup", "--yes", "--shell", "zsh")
    report = succeed(environment / "bin/shellhook", "doctor", "--shell", "zsh")
    assert str(environment) in report.split("\n")[0]
    assert "ok    zsh: protection is on" in report
