import pytest

from shellhook.terminal import prompt, render
from tests.support import check


def test_a_block_names_the_risk_the_command_and_the_way_forward():
    lines = render.block(check("git reset --hard", static=True), colour=False).split("\n")
    assert lines[0].startswith("shellhook: high risk · git.")
    assert lines[1] == "  git reset --hard"
    assert any(line.startswith("  safer: git stash") for line in lines)


def test_escapes_in_a_command_are_text():
    verdict = check("rm -rf '/etc/\x1b]0;owned\x07\u202e'", static=True)
    for text in (render.block(verdict, colour=False), render.one_line(verdict, colour=False)):
        assert text.replace("\n", "").isprintable()
        assert r"\x1b]0;owned\x07" in text


def test_a_long_command_shows_the_part_that_matters():
    shown = render.block(check("echo one\n" * 500 + "rm -rf /etc\necho two", static=True), colour=False)
    assert "  … rm -rf /etc …" in shown.split("\n")
    assert len(shown) < 1000


def test_colour_follows_the_environment():
    assert render.use_colour(env={"TERM": "xterm"})
    assert not render.use_colour(env={"NO_COLOR": "1"})
    assert not render.use_colour(env={"TERM": "dumb"})


@pytest.mark.parametrize(
    ("command", "answer", "outcome"),
    [
        ("ls", "", "allowed"),
        ("git reset --hard", "Y", "confirmed"),
        ("git reset --hard", "", "declined"),
        ("shellhook-canary", "y", "denied"),
        ("shellhook-canary", "shellhook.canary", "overridden"),
    ],
)
def test_what_an_answer_means(command, answer, outcome):
    assert prompt.outcome(check(command, static=True), answer) == outcome


def test_with_no_terminal_the_answer_is_no():
    assert prompt.confirm(check("git reset --hard", static=True)) == "declined"
