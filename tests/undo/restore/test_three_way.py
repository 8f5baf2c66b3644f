"""Undo takes an agent's edit out of a file in which the person has since edited other lines."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shellhook.undo.restore import line_diff
from shellhook.undo.restore.three_way import merge
from tests.support import write
from tests.undo.agent import Agent
from tests.undo.trees import shellhook

CODE = "import os\n\n\ndef one():\n    return 1\n\n\ndef two():\n    return 2\n"


def edit(path, old, new):
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


@pytest.fixture
def agent(dirty):
    write(dirty / "src/app.py", CODE)
    agent = Agent("claude-code", dirty)
    agent.writes("src/newmod.py", "x = 1\n")
    agent.writes("src/app.py", "import newmod\n" + CODE)
    return agent


def test_the_import_goes_with_its_module_and_redo_brings_both_back(dirty, agent):
    app = dirty / "src/app.py"
    edit(app, "return 2", "return 22")
    app.chmod(0o755)
    edited = app.read_text()
    assert "-import newmod" in shellhook("undo", "--turn", "--diff").stdout
    done = shellhook("undo", "--turn", "--yes")
    assert (done.returncode, "keep the later ones" in done.stdout) == (0, True), done.stderr
    assert (app.read_text(), app.stat().st_mode & 0o777) == (CODE.replace("return 2", "return 22"), 0o755)
    assert not (dirty / "src/newmod.py").exists()
    assert (shellhook("redo", "--yes").returncode, app.read_text()) == (0, edited)


def test_an_edit_between_two_of_the_agents_stays(dirty, agent):
    app = dirty / "src/app.py"
    edit(app, "return 1", "return 11")
    agent.writes("src/app.py", app.read_text() + "\n\nnewmod.go()\n")
    assert shellhook("undo", "--turn", "--yes").returncode == 0
    assert app.read_text() == CODE.replace("return 1", "return 11")


def test_where_they_overlap_the_file_is_left_alone(dirty, agent):
    app = dirty / "src/app.py"
    edit(app, "import newmod", "import newmod as n")
    edited = app.read_text()
    done = shellhook("undo", "--turn", "--yes")
    assert (done.returncode, "it has changed since" in done.stderr, app.read_text()) == (1, True, edited)


def test_force_still_puts_the_whole_file_back(dirty, agent):
    edit(dirty / "src/app.py", "return 2", "return 22")
    assert shellhook("undo", "--turn", "--yes", "--force").returncode == 0
    assert (dirty / "src/app.py").read_text() == CODE


@pytest.mark.parametrize(
    ("base", "later", "wanted", "expected"),
    [
        ("new a b", "new A b", "a b", "A b"),  # the very next line
        ("a new b", "a b c", "a b", "a b c"),  # taken out by hand already
        ("a def body", "a def body more", "a", None),  # the person has added to the agent's function
        ("a x y b", "a x mine y b", "a b", None),
        ("a b", "a mine b", "a gone b", None),
        ("a\r new\r b\r c\r", "a\r new\r b\r C\r", "a\r b\r c\r", "a\r b\r C\r"),
        ("\0 new a b", "\0 new a B", "\0 a b", None),
    ],
)
def test_what_counts_as_an_overlap(base, later, wanted, expected):
    def lines(words):
        return words and (words.replace(" ", "\n") + "\n").encode()

    assert merge(lines(base), lines(later), lines(wanted)) == lines(expected)


@given(st.lists(st.sampled_from(["same", "agent", "person", "agent adds", "person drops"]), max_size=12))
def test_edits_of_different_lines_always_merge(fates):
    def version(agent, person):
        text = ""
        for number, fate in enumerate(fates):
            is_done = agent if fate.startswith("agent") else person and fate != "same"
            done = {"agent adds": f"{number}\nmore {number}\n", "person drops": ""}.get(fate, f"{fate} {number}\n")
            text += done if is_done else f"{number}\n"
        return text.encode()

    assert merge(version(True, False), version(True, True), version(False, False)) == version(False, True)


@given(*[st.lists(st.sampled_from("aabbcdefgh"), max_size=20)] * 2)
def test_a_diff_leads_from_one_version_to_the_other(old, new):
    kept, made = [], []
    for kind, start, stop, first, last in line_diff.Matcher(old, new).get_opcodes():
        kept += old[start:stop]
        made += old[start:stop] if kind == "equal" else new[first:last]
    assert (kept, made) == (old, new)
    assert bool(list(line_diff.hunks("\n".join(old).encode(), "\n".join(new).encode()))) == (old != new)
