"""What the checker makes of an entered text before it asks the gate."""

import os

import pytest

from shellhook.checker.channel import Channel
from shellhook.terminal.entered_text import is_prose, runnable_part


@pytest.mark.parametrize(
    ("text", "runnable"),
    [
        ("ls", "ls"),
        ("ls \\", ""),
        ("ls \\\n", "ls \\\n"),
        ("ls; if true; then", ""),
        ("ls\npwd\nif true; then\necho 'one", "ls\npwd\n"),
        ("ls\ncat <<END |\none\nEND", "ls\n"),
        ("ls )", "ls )"),
    ],
)
def test_the_part_that_runs_now(text, runnable):
    assert runnable_part(text, "bash", comments=True) == runnable


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("show disk usage", True),
        ("what's using port 80", True),
        ("find all the big files in here", True),
        ("nginx 日志里 有多少 5xx", True),
        ("gti commit everything", False),
        ("echo all of the files", False),
        ("find . -name the a", False),
        ("./tool in the folder", False),
        ("for a in b; do c; done", False),
    ],
)
def test_prose(line, expected):
    assert is_prose(line, can_run={"find", "echo", "for"}.__contains__) is expected


def test_a_message_that_was_cut_short_is_dropped_and_values_cannot_forge_one():
    reading, writing = os.pipe()
    os.write(writing, b"\0[1 enter\0+rm -r" + b"\0[2 enter\0+]\0+[3 enter\0+caf\xe9\0]\0")
    message = Channel(reading, writing, before_use=lambda: None).receive()
    assert (message.id, message.kind, message.values) == ("2", "enter", ["]", "[3 enter", "caf\udce9"])
    os.close(reading)
    os.close(writing)
