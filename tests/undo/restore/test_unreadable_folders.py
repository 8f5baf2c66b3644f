"""Files and folders that a line closes to their owner. Root could read them anyway, so it gives up that right."""

import os
import subprocess
import sys

import pytest

from tests.support import ROOT, write
from tests.undo.trees import snapshot

PROGRAM = """
import os, sys
from tests.undo.trees import run, say
for step in sys.argv[1:]:
    print(say(*step.split()) if step.startswith(("undo", "redo", "timeline")) else run(step, os.getcwd()))
"""


def as_owner(*steps):
    """Runs lines behind the gate, and our own commands. Return what they said."""
    without_privilege = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    if without_privilege and subprocess.run(["env", *without_privilege, "true"], check=False).returncode:
        pytest.skip("root can read everything")
    arguments, env = [*without_privilege, sys.executable, "-c", PROGRAM, *steps], {**os.environ, "PYTHONPATH": ROOT}
    done = subprocess.run(arguments, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def before(work):
    for name in ("notes/a", "notes/b", "notes/deep/c"):
        os.utime(write(work / name, name), (1, 1))
    return snapshot(work)


@pytest.mark.parametrize("mode", ["000", "111"])
def test_everything_inside_comes_back_too(work, before, mode):
    line = f"echo more >> notes/a; rm notes/b; find notes -depth -exec chmod {mode} {{}} +"
    said = as_owner(line, "undo --yes", "redo --yes", "timeline", "undo --yes")
    assert snapshot(work) == before
    assert ("no other copy" in said, "- notes/deep" in said, "changed inside notes" in said) == (False, False, True)


def test_outside_a_workspace(work, before, home, monkeypatch):
    monkeypatch.chdir(home)
    as_owner("chmod 000 work/notes/a work/notes", "undo --yes")
    assert snapshot(work) == before


def test_the_line_that_opens_a_folder_again_has_not_made_what_is_in_it(work, before):
    assert "remove" not in as_owner("chmod 000 notes", "chmod -R u+rwX notes", "undo --yes", "undo --yes")
    assert snapshot(work) == before
