"""The best-effort mode. Unless `SHELLHOOK_TEST_OLD_BASH` names an old build, the usual bash is made to load it."""

import os

import pytest

from shellhook.core import installation
from tests.shells import terminal as terminals
from tests.shells.neighbours import PREEXEC
from tests.support import ROOT, write

BEFORE = "HISTCONTROL=ignoreboth; trap 'traced=yes' DEBUG; alias t=touch"


@pytest.fixture
def old(start, home, monkeypatch, request):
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
    return start("bash", before=BEFORE, after=getattr(request, "param", ""), load=lines)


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


def decline(old, line):
    old.enter(line)
    old.answer("n")
    old.wait_for_prompt()


@pytest.mark.parametrize("old", ["", "PROMPT_COMMAND+=$'\\nprompts=$((prompts + 1))'", PREEXEC], indirect=True)
def test_a_refused_line_is_refused_again(old):
    for line in ["touch FIRST; touch DANGER"] * 3 + ["t FIRST >OUT | t DANGER"] * 2:
        decline(old, line)
    assert old.run("echo [A-Z]*") == "[A-Z]*"


def test_each_command_of_a_line_that_history_leaves_out_is_judged(old):
    old.run("touch FIRST; echo fine")
    decline(old, " true; touch DANGER; touch LAST")
    decline(old, " touch FIRST; touch DANGER")
    assert old.run("echo [A-Z]*") == "FIRST"


def test_replacing_prompt_command_does_not_end_the_checks(old):
    old.run("PROMPT_COMMAND=")
    decline(old, "touch DANGER")
    decline(old, "fc -s")
    assert old.run("echo [A-Z]*") == "[A-Z]*"


@pytest.mark.parametrize("old", ["PROMPT_COMMAND=:"], indirect=True)
def test_the_status_shows_that_no_prompt_has_set_the_trap(old):
    assert old.run("echo $SHELLHOOK_STATUS $_shellhook_obstacle") == "unguarded prompt"
