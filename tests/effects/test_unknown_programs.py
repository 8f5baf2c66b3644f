"""What is guessed about a program that has no rules."""

import pytest

from shellhook.core.model import Risk
from tests.support import check


def verdict(line):
    return check(line, "/home/dev/project", static=True)


def rules(line):
    return {finding.rule for finding in verdict(line).findings}


@pytest.mark.parametrize(
    "line",
    [
        "acmectl deleteUser ada",
        "acmectl db reset",
        "acmectl clear-queues",
        "acmectl --wipe-data",
        "acmectl -h db1 delete orders",
        "acmectl -auth token delete orders",
    ],
)
def test_destroying_words(line):
    assert "program.destroying-verb" in rules(line)


@pytest.mark.parametrize(
    "line",
    [
        "acmectl listDeleted",
        "acmectl password reset",
        "acmectl cache clear",
        "acmectl show db reset",
        "acmectl build --delete-old-output",
        "acmectl delete -h",
        "acmectl help git reset --hard",
        "retry git status",
        "retry git rm old.py",
        "devbox run -- npm remove left-pad",
    ],
)
def test_harmless_look_alikes(line):
    assert verdict(line).risk == Risk.LOW


@pytest.mark.parametrize(
    ("line", "rule"),
    [("retry -t 3 git reset --hard", "git.reset-hard"), ("devbox run -- rm -rf /etc", "fs.vital")],
)
def test_an_unknown_wrapper_is_seen_through(line, rule):
    assert rule in rules(line)
