"""On a real volume that ignores case: the home's own on macOS, and else a small exFAT one."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import check, require, write, write_settings

SCRIPT = """
cd volume && mkdir -p data && echo a >data/a.txt && echo KEY=1 >.env && echo b >b.txt && "$0" -m shellhook check --batch
"""


def rules_on_such_a_volume(home, commands):
    (home / "volume").mkdir()
    command = ["sh", "-c", SCRIPT, sys.executable]
    if not (home / "VOLUME").exists():
        if not os.access("/dev/fuse", os.W_OK) or not os.access("/dev/loop-control", os.W_OK):
            pytest.skip("cannot mount a volume that ignores case")
        os.truncate(write(home / "image"), 8 << 20)
        subprocess.run([require("mkfs.exfat"), "image"], check=True, capture_output=True)
        mounted = f"mount -o loop -t exfat-fuse image volume && ({SCRIPT}); umount volume"
        command = ["unshare", "--mount", "sh", "-c", mounted, sys.executable]
    lines = "".join(json.dumps({"command": each}) + "\n" for each in commands)
    done = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
    verdicts = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    return {each: verdict["findings"][0]["rule"] for each, verdict in zip(commands, verdicts, strict=True)}


def test_a_name_counts_as_the_volume_has_it(home):
    write_settings(f'[protect]\npaths = ["{home}/volume/Data", "*.KEEP"]')
    expected = {
        "rm .ENV": "fs.credential",
        "rm data/a.txt": "fs.protected",
        "rm DATA/A.TXT": "fs.protected",
        "touch dAta/new": "fs.protected",
        "touch new.keep": "fs.protected",
        "rm B.TXT": "fs.delete",
    }
    assert rules_on_such_a_volume(home, list(expected)) == expected


def test_elsewhere_another_case_is_another_file(home):
    write(home / "data/a.txt")
    if (home / "DATA").exists():
        pytest.skip("this volume ignores case")
    write(home / ".env")
    write(home / "Data/b.txt")
    write_settings(f'[protect]\npaths = ["{home}/Data"]')
    assert [check(command).action for command in ("rm .ENV", "rm data/a.txt")] == ["allow", "allow"]
