"""Half-typed lines, broken lines, and lines past a limit."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shellhook.core import limits
from shellhook.core.errors import LimitError
from shellhook.syntax import nodes, parse
from tests.syntax.trees import descendants, programs

FRAGMENTS = [
    *" \n\t\r;&|<>(){}[]'\"`\\$#=!*~-:,aé1",
    *["$(", "${", "$((", "))", "$'", "<<", "<<-", "E\n", "[[ ", " ]]", ";;", "=~", "(e:", "a=", "a[", "\\\n", "\\x"],
    *[word + " " for word in ("if", "then", "elif", "else", "fi", "for", "in", "do", "done", "case", "esac", "while")],
    *[word + " " for word in ("function", "coproc", "time", "repeat", "foreach", "end", "always", "export")],
]
NESTINGS = [("$(", ")"), ('a "$(', ')"'), ("( ", " )"), ("{ ", "; }"), ("${a:-", "}"), ("if a; then ", "; fi")]


@pytest.mark.parametrize(
    "line",
    [
        *["CAN 'a", 'CAN "a', "CAN $'a", "CAN ${a", "CAN $((1 +", "CAN |", "CAN &&", "CAN >", "CAN <<E\nb", "CAN @(a"],
        *["a $(CAN", "a `CAN", 'a "$(CAN b', "a=($(CAN)", "( CAN", "{ CAN", "f() { CAN", "if CAN", "if a; then CAN"],
        *["while CAN", "for i in a; do CAN", "for i in $(CAN)", "case a in b) CAN", "[[ $(CAN)", "a <<E\n$(CAN"],
    ],
)
@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_a_half_typed_line_gives_what_is_there(line, shell):
    script = parse(line, shell)
    assert script.problem
    assert script.incomplete
    assert "CAN" in programs(line, shell)


@pytest.mark.parametrize("line", ["CAN \\", "CAN a\\", "CAN <<E", "CAN <<E\n"])
def test_a_line_that_a_shell_would_run_or_continue_is_only_incomplete(line):
    script = parse(line)
    assert (script.problem, script.incomplete, programs(line)) == ("", True, ["CAN"])


@pytest.mark.parametrize(
    ("line", "position"),
    [
        ("a ); CAN", 2),
        ("fi; CAN", 0),
        ("a; ; CAN", 3),
        ("| CAN", 0),
        ("a && || CAN", 5),
        ("a > ; CAN", 4),
        ("a b (CAN)", 4),
        ("if a; fi; CAN", 6),
        ("{ a; } CAN", 7),
        ("[[ a; CAN", 4),
        ("a `b 'c`; CAN", 5),
        ("a $(done; CAN)", 4),
        ("a\0; CAN", 1),
        ("for i (a b) CAN", 6),
    ],
)
def test_a_broken_line_says_where_and_still_gives_its_commands(line, position):
    script = parse(line)
    assert (bool(script.problem), script.problem_at, script.incomplete) == (True, position, False)
    assert "CAN" in programs(line)


@settings(max_examples=800)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join), st.sampled_from(["bash", "zsh"]))
def test_any_text_gives_a_tree_whose_spans_lie_within_it(text, shell):
    script = parse(text, shell)
    assert 0 <= script.problem_at <= len(text)
    assert all(0 <= node.start <= node.end <= len(text) for node in descendants(script) if hasattr(node, "start"))


@pytest.mark.parametrize(("opener", "closer"), NESTINGS)
def test_nesting_works_up_to_the_limit(opener, closer):
    depth = limits.NESTING_DEPTH
    assert parse(opener * depth + "a" + closer * depth).problem == ""
    with pytest.raises(LimitError, match="64"):
        parse(opener * (depth + 1) + "a" + closer * (depth + 1))


def test_length_works_up_to_the_limit_and_is_counted_in_bytes():
    (command, _), *_ = parse("a " + "b" * (limits.COMMAND_BYTES - 2)).body.items
    assert isinstance(command, nodes.Simple)
    assert command.end == limits.COMMAND_BYTES
    for text in ("a" * (limits.COMMAND_BYTES + 1), "文" * (limits.COMMAND_BYTES // 3 + 1)):
        with pytest.raises(LimitError, match="1 MiB"):
            parse(text)


def test_guesses_inside_guesses_end():
    assert programs("$((a " * 20 + "); b)" * 20).count("b") == 20
    with pytest.raises(LimitError):
        parse("a[$(" * 25 + ")]" * 25)
