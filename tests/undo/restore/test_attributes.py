"""Extended attributes, access lists and modes."""

import os
import struct
import sys
import time

import pytest

from shellhook.system import attributes
from tests.support import write
from tests.undo.trees import begin, run, say, undo

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these are Linux's attributes")

# The owner may read and write, and so may the user 12345; the group and the others have nothing.
_ENTRIES = ((1, 6, -1), (2, 6, 12345), (4, 0, -1), (16, 6, -1), (32, 0, -1))
ACCESS_LIST = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in _ENTRIES)


def found(*paths):
    return [({name: os.getxattr(path, name) for name in os.listxattr(path)}, path.stat().st_mode) for path in paths]


@pytest.fixture
def tagged(work):
    paths = write(work / "notes/a", "text"), work / "notes"
    try:
        for path in paths:
            os.setxattr(path, "user.标签", b"\0\xff red")
        os.setxattr(paths[0], "system.posix_acl_access", ACCESS_LIST)
    except OSError:
        pytest.skip("this file system has no extended attributes")
    return paths


@pytest.mark.parametrize("command", ["rm -r notes", "sed -i s/t/T/ notes/a", "cd .. && rm -r work/notes"])
@pytest.mark.parametrize("is_walked", [True, False])
def test_they_come_back_with_the_file(tagged, work, home, monkeypatch, command, is_walked):
    before, folder = found(*tagged), work if is_walked else home
    monkeypatch.chdir(folder)
    run(command if is_walked else command.replace("cd .. && ", "").replace(" notes", " work/notes"), folder)
    undo("--yes")
    assert found(*tagged) == before


def test_a_change_to_them_alone_is_undone_and_redone(tagged, work):
    before, (running, _) = found(*tagged), begin("./tag", work)
    os.removexattr(tagged[0], "system.posix_acl_access")
    os.setxattr(tagged[1], "user.new", b"")
    running.end()
    after = found(*tagged)
    assert "reset the mode, owner and attributes of notes/a" in undo("--yes")
    assert found(*tagged) == before
    say("redo", "--yes")
    assert found(*tagged) == after


def test_a_restored_file_does_not_take_its_folders_default_list(tagged, work):
    plain = write(work / "notes/plain", "private")
    os.setxattr(work / "notes", "system.posix_acl_default", ACCESS_LIST)
    before = found(plain)
    run("rm notes/plain", work)
    undo("--yes")
    assert found(plain) == before


def test_those_of_unchanged_files_are_not_read(tagged, work, monkeypatch):
    while time.time() - tagged[0].stat().st_ctime < 0.05:
        continue
    run("touch first", work)
    asked, read = [], attributes.read
    monkeypatch.setattr(attributes, "read", lambda path: asked.append(path) or read(path))
    run("touch notes/second", work)
    assert (f"{work}/notes/second" in asked, str(tagged[0]) in asked) == (True, False)
