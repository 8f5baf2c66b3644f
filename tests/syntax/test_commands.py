"""The tree that a line gives."""

import json
from pathlib import Path

import pytest

from shellhook.syntax import nodes, parse
from tests.syntax.trees import commands, of_type, programs

HIDDEN = [json.loads(line) for line in Path(__file__).with_name("hidden_commands.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("row", HIDDEN, ids=lambda row: row["line"])
def test_a_command_is_found_wherever_it_stands(row):
    assert parse(row["line"], row["shell"]).problem == ""
    found = [words[words[0] == "noglob"] for words in commands(row["line"], row["shell"])]
    assert "CAN" in found


@pytest.mark.parametrize(
    "line",
    [
        "echo 'a; CAN'",
        'echo "a; CAN" \\; CAN',
        "echo a # ; CAN",
        "echo '$(CAN)' \"\\$(CAN)\" \\`CAN\\` $'$(CAN)'",
        "cat <<'E'\n$(CAN)\nE",
        "cat <<\\E\n`CAN`\nE",
        "cat <<E\nCAN\n\\$(CAN)\na\\\nE\nCAN\nE",
        "echo ${x:-;CAN} $((CAN)) ${x#'$(CAN)'}",
        "a=(CAN b); [[ CAN < b ]]; case CAN in CAN) ;; esac; for CAN in CAN; do :; done",
    ],
)
def test_data_is_not_a_command(line):
    assert parse(line).problem == ""
    assert "CAN" not in programs(line)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("if [[ a ]] { b } elif (( 1 )) { c } else { d }", ["b", "c", "d"]),
        ("while [[ a ]] { b }; c", ["b", "c"]),
        ("foreach i (a b)\n c $i\nend; d", ["c", "d"]),
        ("for k v in a b; do c; done", ["c"]),
        ("repeat 3 do a; done", ["a"]),
        ("case x { (a|b)*) c ;| d) e ;; }", ["c", "e"]),
        ("case x; in (a b) c;; esac; [[ a == (#i)b && (c < d) ]] && e", ["c", "e"]),
        ("{a}; {b; c}", ["a", "b", "c"]),
        ("function { a } b; f g () c", ["a", "c", "c"]),
        ("a *(+b) (c|d)*(N) *(u:steve:e['e f'])", ["a", "b", "e"]),
        ("=rm a; nocorrect b", ["rm", "b"]),
        ("a ${${(s:,:)$(b)}[1]} $x[$(c)]", ["a", "b", "c"]),
    ],
)
def test_zsh(line, expected):
    assert (parse(line, "zsh").problem, programs(line, "zsh")) == ("", expected)


def test_a_zsh_prompt_may_have_no_comments():
    assert len(parse("a # b; c", "zsh", comments=False).body.items) == 2


def test_separators():
    assert [after for _, after in parse("a; b & c && d || e\nf").body.items] == [";", "&", "&&", "||", ";", ";"]
    assert [after for _, after in parse("a &! b &| c", "zsh").body.items] == ["&", "&", ";"]


@pytest.mark.parametrize(
    ("line", "shell", "expected"),
    [
        ("a 2>&1 >>b {fd}<c &>d 2 >|e", "bash", ["2 >& 1", " >> b", "{fd} < c", " &> d", " >| e"]),
        ("a >! b >>| c", "zsh", [" >! b", " >>| c"]),
        ("a >! b", "bash", [" > !"]),
        ("a <<-E\n\tb\n\t\tc\n\tE", "bash", [" <<- b\nc\n"]),
        ("if a; then b; fi <<E >c\nd\nE", "bash", [" << d\n", " > c"]),
    ],
)
def test_redirects(line, shell, expected):
    found = of_type(nodes.Redirect, line, shell)
    assert [f"{each.descriptor} {each.operator} {each.target.plain}" for each in found] == expected


def test_assignments():
    (command,) = of_type(nodes.Simple, "a=1 b[1 + 2]+=x declare -a c=(d 'e f') g")
    assert [word.plain for word in command.words] == ["declare", "-a", "g"]
    assert [(each.name, [word.plain for word in each.values]) for each in command.assignments] == [
        ("a", ["1"]),
        ("b", ["x"]),
        ("c", ["d", "e f"]),
    ]
    assert [(each.array, each.append) for each in command.assignments] == [(False, False), (False, True), (True, False)]
    assert commands("make a=1") == [["make", "a=1"]]


@pytest.mark.parametrize(
    ("written", "name", "operator", "argument"),
    [
        ("$12", "1", "", None),
        ("${12}", "12", "", None),
        ("${#}", "#", "", None),
        ("${#a[@]}", "a", "length", None),
        ("${!a}", "a", "other", None),
        ("${a:-b c}", "a", ":-", "b c"),
        ("\"${a%%'.b'}\"", "a", "%%", ".b"),
        ("${a//b/c}", "a", "//", "b/c"),
    ],
)
def test_parameters(written, name, operator, argument):
    (found,) = of_type(nodes.Parameter, "echo " + written)
    assert (found.name, found.operator, found.argument and found.argument.plain) == (name, operator, argument)


def test_spans_point_into_the_text_through_backticks_and_heredocs():
    line = "é 文  >f; b `c \\$d; e \\`f g\\`` <<-E\n\tx\n\t$(h i)\n\tE"
    spans = [line[command.start : command.end] for command in of_type(nodes.Simple, line)]
    assert {"é 文  >f", "c \\$d", "f g", "h i"} <= {span.rstrip("\\") for span in spans}


def test_a_script_saved_with_crlf_and_a_bom_is_the_same_script():
    script = "if a; then\n  b 'c' d\nfi\n\nfor i in e; do\n  cat <<E\nf\nE\ndone # g\nh\n"
    saved = "\ufeff" + script.replace("\n", "\r\n")
    assert (parse(saved).problem, commands(saved)) == ("", commands(script))


def test_a_backslash_before_crlf_is_named_and_hides_nothing():
    assert "CRLF" in parse("a \\\r\nb").problem
    assert programs("a \\\r\nb") == ["a", "b"]
