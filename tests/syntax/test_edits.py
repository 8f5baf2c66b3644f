"""What the operators of `${…}` are said to make of a value is what the real shells make of it."""

import shlex
import subprocess

import pytest

from shellhook.syntax import nodes
from shellhook.syntax.expansion import Expansion
from tests.support import check, require
from tests.syntax.trees import of_type

VALUES = ["a.b.TXT", "dir.d/a b", ".rc", "a*b", "#a%", "a/b/", "x1-y2", "a (1).txt", ""]
COMMON = [
    "%.*", "%%.*", "#*.", "##*/", '%%"*"', "#a\\*", "%[0-9]", "#[^a]", "#[!a]", "/b/c", "//[-.]/_", "// /_", "/#a/z",
    "/%TXT/md", "/#/pre", "/%/.bak", "/.*/", "//?/x", "/a*b/x", "//\\//_", "%%$glob", '%%"$glob"', "/ /",
]  # fmt: skip
EXACT = {"bash": [*COMMON, "/ (1)/"], "zsh": [*COMMON, ":l", ":u", ":r", ":e", ":t"]}
DOUBTFUL = ['/"a/b"/c', "/a/&", "%[[:digit:]]", "/\\#a/z", "/a/~", ":l", ":r", "/a/\\_", "%", "//*/x", "/#*/x"]


class Known(Expansion):
    def parameter(self, part):
        return "*"

    output = arithmetic = folder = unknown_pattern = None  # no pattern here has any of these


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_a_result_is_that_of_the_shell(shell):
    script, expected = ["glob='*'"], []
    for operation in EXACT[shell] + DOUBTFUL:
        word = f'"${{v{operation}}}"'
        edit = Known(shell).edit(of_type(nodes.Parameter, word, shell)[0])
        assert operation not in EXACT[shell] or edit(VALUES[0]) is not None, operation
        for value in VALUES:
            if (result := edit(value)) is not None:
                label = f"{operation} of {value} is "
                script.append(f"v={shlex.quote(value)}; printf '%s\\n' {shlex.quote(label)}{word}")
                expected.append(label + result)
    done = subprocess.run([require(shell), "-c", "\n".join(script)], capture_output=True, text=True, input="")
    assert done.stdout.splitlines() == expected


@pytest.mark.parametrize("word", ['${d%%"*"}', "${d##[^/]*}", '${d/"/x"/y}'])
def test_a_pattern_that_does_not_match_leaves_the_deletion_where_it_is(word):
    verdict = check(f"d=/etc; rm -rf {word}", "/home/dev/project", static=True)
    assert [effect.target for effect in verdict.effects] == ["/etc"]
