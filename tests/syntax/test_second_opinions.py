"""Real shells and bashlex say which commands a line holds. The only command that is ever run is a canary function."""

import subprocess

import bashlex
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shellhook.syntax import parse
from tests.support import require
from tests.syntax.test_commands import HIDDEN
from tests.syntax.trees import commands, programs

# Each form holds more code at `@`. Some run it, and some only seem to.
FORMS = [
    *["@; @", "@\n@", "@ && @", "! { @\n}", "@ | CAN", "( @\n)", "{ @\n}", ": $( @\n)", ': "$( @\n)"', ": <( @\n)"],
    *["if @\nthen @\nfi", "for i in 1; do @\ndone", "case a in (b) ;; a) @\n;; esac", "case a in a) @\nesac"],
    *["f%() { @\n}; f%", "a=$( @\n)", "a=(1 $( @\n))", ": ${u:-$( @\n)}", ': "${u:-"$( @\n)"}"', "[[ $( @\n) ]]"],
    *[": $(( $( @\n) + 1 ))", ": $((CAN) ; @\n)", ": <<E%\n'\n$( @\n)\nE%\n:", ": <<'E%'\n\"$(\nE%\n@", ": # '\n@"],
    *[": a#b; @", ": '\\'; @", ': "\\"\'"; @', ": $'\\''; @", ": \\\n; @", ": ${u:-'}'}; @", ": `:`; @"],
    *[': "$\\\n( @\n)"', "if :; then\\\n @\nfi", ": <<-E%\n\t)\n\tE%\n@", ": 2>&1 <<<a; @"],
]
LEAVES = ["CAN", "C\\AN", "'CA'N", "a=1 CAN", "a\\\n=1 CAN", "$'\\x43AN'", ": `CAN`", ": CAN", ": '; CAN'"]


@st.composite
def code(draw, depth=3):
    if depth == 0 or draw(st.integers(0, 5)) == 0:
        return draw(st.sampled_from(LEAVES))
    first, *rest = draw(st.sampled_from(FORMS)).replace("%", str(depth)).split("@")
    return first + "".join(draw(code(depth - 1)) + piece for piece in rest)


def canary_calls(shell, line):
    """How often the canary runs, or None if the shell refuses the line."""
    script = "PATH=; CAN() { echo called >&3; }; exec 3>&1 >/dev/null\n" + line
    done = subprocess.run([require(shell), "-f", "-c", script], capture_output=True, text=True, input="", timeout=60)
    return None if done.stderr else done.stdout.count("called")


@pytest.mark.parametrize("shell", ["bash", "zsh"])
@settings(max_examples=150)
@given(line=code())
def test_every_canary_that_the_shell_runs_is_found(shell, line):
    if (calls := canary_calls(shell, line)) is not None:
        assert parse(line, shell).problem == ""
        assert programs(line, shell).count("CAN") >= calls


@pytest.mark.parametrize("word", [r"$'a\tb\x41\101\u00e9\xe6\x96\x87\cA\q\''", r'''a\ b"c\d\$\""'\e'""''', "$'a\\0b'c"])
def test_quotes_come_off_as_they_do_in_bash(word):
    printed = subprocess.run([require("bash"), "-c", "printf %s " + word], capture_output=True, text=True).stdout
    assert commands("a " + word) == [["a", printed]]


class _Programs(bashlex.ast.nodevisitor):
    def __init__(self):
        self.found = set()

    def visitcommand(self, node, parts):
        self.found.update([part.word for part in parts if part.kind == "word"][:1])


def programs_by_bashlex(line):
    visitor = _Programs()
    try:
        for tree in bashlex.parse(line):
            visitor.visit(tree)
    except Exception:  # it gives up on much of the language, in many ways
        return set()
    return visitor.found


def test_every_command_that_bashlex_finds_is_found():
    lines = [row["line"] for row in HIDDEN if row["shell"] == "bash"]
    opinions = {line: {name for name in programs_by_bashlex(line) if name.isalpha()} for line in lines}
    assert sum(map(bool, opinions.values())) > len(lines) / 2
    assert [line for line, names in opinions.items() if not names <= set(programs(line))] == []
