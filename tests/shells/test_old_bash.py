"""The best-effort mode. Unless `SHELLHOOK_TEST_OLD_BASH` names an old build, the usual bash is made to load it."""

import os

import pytest

from shellhook.core import installation
from tests.shells import terminal as terminals
from tests.support import ROOT, write


@pytest.fixture
def old(start, home, monkeypatch):
    lines = terminals.source_lines("bash")
    if program := os.environ.get("SHELLHOOK_TEST_OLD_BASH"):
        monkeypatch.setitem(terminals.PROGRAMS, "bash", program)
    else:
        (home / "shell").mkdir()
        for path in (ROOT / "shell").iterdir():
            if path.name != "bash.sh":
                (home / "shell" / path.name).symlink_to(path)
        write(home / "shell/bash.sh", (ROOT / "shell/bash.sh").read_text().replace(">= 404", ">= 9999"))
        lines = lines.replace(installation.SHELL, str(home / "shell"))
    return start("bash", before="HISTCONTROL=ignorespace; trap 'traced=yes' DEBUG; alias t=touch", load=lines)


def test_it_says_what_it_is_and_stops_whole_lines(old, home):
    assert "best-effort mode" in old.text
    assert old.run("echo $SHELLHOOK_STATUS") == "best-effort"
    for line in ("touch FIRST; touch DANGER", "touch FIRST | t DANGER", " touch DANGER"):
        old.enter(line)
        old.answer("n")
        old.wait_for_prompt()
    assert not (home / "FIRST").exists()
    assert not (home / "DANGER").exists()
    old.enter("touch DANGER")
    old.answer("y")
    old.wait_until((home / "DANGER").exists)


def test_the_shell_is_unchanged(old):
    old.run("traced=; false last")
    assert old.run("echo $? $_ $traced") == "1 last yes"
