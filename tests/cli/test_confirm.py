"""Every yes-or-no question takes the gate's keys."""

import subprocess
import sys

import pexpect
import pytest

ASK = "from shellhook.cli.common import confirm; print('got', confirm('Sure?', {}))"


@pytest.mark.parametrize(
    ("keys", "default", "answer"),
    [
        ("y", False, True),
        ("Yes\r", False, True),
        ("\r", False, False),
        ("\r", True, True),
        ("n", True, False),
        ("\x1b", True, False),
    ],
)
def test_a_bare_key_answers_and_leaves_nothing_for_the_shell(keys, default, answer):
    code = ASK.format(default) + "; print('next', repr(input()))"
    child = pexpect.spawn(sys.executable, ["-c", code], encoding="utf-8")
    child.expect_exact("[Y/n] " if default else "[y/N] ")
    child.send(keys)
    child.expect_exact(f"got {answer}")
    child.sendline("line")
    child.expect(pexpect.EOF)
    assert "next 'line'" in child.before


@pytest.mark.parametrize(("lines", "answer"), [("YES\r\n", True), ("n\ny\n", False), ("", False)])
def test_a_pipe_answers_with_one_line(lines, answer):
    done = subprocess.run([sys.executable, "-c", ASK.format(True)], input=lines, capture_output=True, text=True)
    assert done.stdout == f"Sure? [Y/n] \ngot {answer}\n"
