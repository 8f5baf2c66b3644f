"""Words become the fields that bash makes of them."""

import subprocess

import pytest

from shellhook.core.errors import LimitError
from shellhook.syntax import marks, nodes
from shellhook.syntax.expansion import Expansion
from tests.support import require
from tests.syntax.trees import of_type

VARIABLES = {"two": "a  b", "empty": "", "HOME": "/home/me", "braces": "{a,b}", "padded": " a "}


class Known(Expansion):
    def parameter(self, part):
        return VARIABLES[part.name]

    def folder(self, name):
        return VARIABLES["HOME"] if name == "" else "~" + name

    def unknown_pattern(self, source, widest):
        return marks.FIRST_UNKNOWN

    output = arithmetic = None  # no word here has either


def fields(words):
    command = of_type(nodes.Simple, "echo " + words)[0]
    return [field for word in command.words[1:] for field in Known("bash").fields(word)]


@pytest.mark.parametrize(
    "words",
    [
        "a{b,c}d {a,b}{1,2} {a,{b,c}}d x{,.bak} {,a}",
        "{1..3} {3..1} {01..10..3} {a..e..2} {-1..1} {-02..1}",
        "{} {a} {a,b '{a,b}' \\{a,b} {a\\,b} {a'..'c} {1..} {a..3} a}b,c {{a,b} {a,b}} {é..ë} {1_0..12}",
        "$two \"$two\" x${two}y $empty \"$empty\" '' $empty'' $braces {$two,c} x${padded}y",
        "~ ~/a '~' \\~ a~ ''~ {~,b}/c x{~,~} a,~ of=~/a ~no-such-user/a",
    ],
)
def test_fields_are_those_of_bash(words):
    script = f"printf '%s\\n' {words}"
    done = subprocess.run([require("bash"), "-fc", script], env=VARIABLES, capture_output=True, text=True, input="")
    assert fields(words) == done.stdout.splitlines()


def test_only_unquoted_glob_characters_are_live():
    assert fields("*.c '*'.c a? [ab] [") == [marks.STAR + ".c", "*.c", "a" + marks.QUESTION, marks.BRACKET + "ab]", "["]


def test_an_extended_glob_is_some_unknown_files():
    assert fields("src/!(keep|this)") == ["src/" + marks.FIRST_UNKNOWN]


def test_braces_work_up_to_the_limit():
    assert len(fields("{1..100}{1..100}")) == 10_000


@pytest.mark.parametrize("word", ["{1..10001}", "{1..999999999999}", "{a,b}" * 14, "{a," * 65 + "}" * 65])
def test_braces_past_a_limit_are_refused(word):
    with pytest.raises(LimitError):
        fields(word)
