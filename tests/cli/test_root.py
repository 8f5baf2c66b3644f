"""The `shellhook` command itself: its help, its completion, and what it imports."""

import importlib.util
import os
import subprocess
import sys

import click
import pytest

from shellhook.cli import root
from shellhook.core import slow_imports

RUN_AND_LIST_MODULES = """
import atexit, sys
loaded = lambda: [name for name, each in sys.modules.items() if getattr(each, "__spec__", None)]
atexit.register(lambda: print(*loaded(), file=sys.stderr))
from shellhook.launch import main
main()
"""
COMPLETING = {"_SHELLHOOK_COMPLETE": "zsh_complete", "COMP_WORDS": "shellhook ", "COMP_CWORD": "1"}


def run(arguments, env=None):
    """Return what the command printed, and the modules that it imported."""
    command = [sys.executable, "-c", RUN_AND_LIST_MODULES, *arguments]
    done = subprocess.run(command, env={**os.environ, **(env or {})}, capture_output=True, text=True, check=True)
    return done.stdout, done.stderr.split()


def test_each_summary_is_that_of_the_real_command():
    context = click.Context(root.cli)
    for name in root.cli.list_commands(context):
        assert root.summary(name) == root.cli.get_command(context, name).get_short_help_str(66) != ""


@pytest.mark.parametrize(("arguments", "env"), [(["--help"], {}), ([], COMPLETING)])
def test_listing_the_commands_imports_none_of_them(arguments, env):
    output, modules = run(arguments, env)
    assert "Read and change settings." in output
    assert [name for name in modules if name.startswith("shellhook.cli.")] == ["shellhook.cli.root"]


@pytest.mark.parametrize("command", ["config set mode safe", "log", "rules git.clean", "allow --list"])
def test_a_command_that_judges_nothing_does_not_import_the_gate(command):
    _, modules = run(command.split())
    assert "shellhook.cli.common" in modules
    assert "shellhook.gate" not in modules


def test_every_deferred_module_exists():
    assert [name for name in slow_imports.SLOW_MODULES if importlib.util.find_spec(name) is None] == []
