"""Undo with `shellhook.system` answering as a Mac would."""

import os
import plistlib

import pytest

from shellhook.system import macos
from shellhook.undo import store_path
from tests.mac import SF_DATALESS, UF_IMMUTABLE
from tests.support import check, promise, write
from tests.undo.trees import hidden, kept_contents, run, undo

pytestmark = pytest.mark.usefixtures("mac")
LARGE = "x" * 300_000


@pytest.fixture
def listed(monkeypatch):
    """The folders that are listed, by path."""
    seen = set()

    def watch(listing):
        def watched(folder="."):
            seen.add(os.readlink(f"/proc/self/fd/{folder}") if isinstance(folder, int) else os.fspath(folder))
            return listing(folder)

        return watched

    for name in ("listdir", "scandir"):
        monkeypatch.setattr(os, name, watch(getattr(os, name)))
    return seen


def test_a_checkpoint_downloads_no_placeholder(work, mac, listed):
    for name in ("here", "film", "album/photo"):
        write(work / name, name)
    mac.flags |= {str(work / "film"): SF_DATALESS, str(work / "album"): SF_DATALESS}
    run(hidden("rm here"), work)
    assert kept_contents() == {b"here"}
    assert str(work) in listed
    assert str(work / "album") not in listed
    assert macos.DOWNLOADS_OFF in mac.download_policies
    assert mac.download_policies[-1] == 0  # the line itself may download


@pytest.mark.parametrize("name", ["film", "album"])
def test_deleting_a_placeholder_is_not_promised_back(work, mac, listed, name):
    for each in ("film", "album/photo", "data.db"):
        write(work / each, each)
    line = f"rm -rf {name} data.db"
    assert promise(check(line, work)) == "can be undone"
    mac.flags[str(work / name)] = SF_DATALESS
    listed.clear()
    assert promise(check(line, work)) == "cannot be undone"
    assert str(work / name) not in listed


def test_a_file_keeps_its_copy_when_it_is_moved_to_the_cloud(work, mac):
    film = write(work / "film", "frames")
    run(hidden("touch other"), work)
    mac.flags[str(film)] = SF_DATALESS
    film.chmod(film.stat().st_mode)  # new flags change the inode's time
    run(hidden("rm film"), work)
    mac.flags.clear()
    undo("--yes")
    assert film.read_text() == "frames"


@pytest.mark.parametrize("line", ["rm -rf ~", "find ~ -name '*.txt' -delete", "grep -r key ~"])
def test_a_walk_of_the_home_raises_no_privacy_prompt(home, listed, line):
    for name in ("Documents/a.txt", "Library/Mail/b.txt", "code/c.txt"):
        write(home / name, name)
    check(line, home, actor="agent")
    assert str(home / "code") in listed
    assert listed.isdisjoint({str(home / "Documents"), str(home / "Library/Mail")})


def test_a_private_folder_is_counted_when_the_line_names_it(home):
    write(home / "Documents/a.txt", "text")
    assert check("rm -rf Documents", home).impact.complete


def test_a_large_file_is_cloned_unless_it_is_locked(work, mac):
    write(work / "plain", LARGE).chmod(0o755)
    mac.flags[str(write(work / "locked", LARGE + "y"))] = UF_IMMUTABLE
    run("rm plain locked", work)
    assert len(mac.cloned) == 1
    copies = [os.path.join(top, name) for top, _, names in os.walk(store_path() + "/objects") for name in names]
    assert [os.stat(path).st_mode & 0o777 for path in copies] == [0o600] * 2
    undo("--yes")
    assert ((work / "plain").read_text(), (work / "locked").read_text()) == (LARGE, LARGE + "y")


def test_the_store_stays_out_of_time_machine(work):
    write(work / ".env", "KEY=1")
    run("rm .env", work)
    mark = macos.getxattr(store_path(), "com.apple.metadata:com_apple_backup_excludeItem")
    assert plistlib.loads(mark) == "com.apple.backupd"


def test_tags_and_quarantine_marks_come_back_and_the_systems_labels_do_not(work):
    path = str(write(work / "tool", "text"))
    kept = {"com.apple.metadata:_kMDItemUserTags": b"\0red", "com.apple.quarantine": b"0083;", "empty": b""}
    for name, value in (kept | {"com.apple.provenance": b"\1"}).items():
        macos.setxattr(path, name, value)
    run("rm tool", work)
    undo("--yes")
    assert {name: macos.getxattr(path, name) for name in macos.listxattr(path)} == kept
