"""Keys are handled while the shell's parser is in the middle of a command, and must not disturb it."""

import os
import re
import signal

from tests.shells.terminal import PROMPT
from tests.shells.test_faults import checker_pids

# Each leaves the parser in another state at the end of its first line. {} is a command.
CONSTRUCTS = (
    'echo "a\nb c d"; {}',
    "echo 'a\nb c'; {}",
    "echo $'a\nb c'; {}",
    "echo a \\\nb c; {}",
    "echo ${{unset:-a\nb c}}; {}",
    "echo `echo a\necho b c`; {}",
    "echo $(echo a\necho b c); {}",
    "echo $((1 +\n2 + 3)); {}",
    "((1 +\n2)) && {}",
    "list=(1 2\n3 4); echo ${{list[@]}}; {}",
    "[[ a == a &&\nb == b ]] && {}",
    "case a in\na) echo yes ;;\nb) echo no ;; esac; {}",
    "case a in a) :;;\nb) echo no ;; esac; {}",
    "for name\nin 1 2; do echo $name; done; {}",
    "for ((n = 0;\nn < 2; n++)); do echo $n; done; {}",
    "function greet\n{{ echo a b; }}; greet; {}",
    "echo a |\ncat && {}",
    "cat <<END; {}\na b c\nEND",
    "cat <<ONE; cat <<-TWO; {}\na b\nONE\nc d\nTWO",
    "echo $(cat <<END\na b\nEND\n); {}",
)


def type_by_word(terminal, text):
    """Each word waits for its echo, so that every space meets an idle shell. The last Enter is left to the caller."""
    for number, line in enumerate(text.split("\n")):
        if number:
            continuations = terminal.text.count("MORE>")
            terminal.enter()
            terminal.wait_for("MORE>", continuations + 1)
        typed = ""
        for word in re.split("(?<= )", line):
            typed += word
            terminal.type(word)
            terminal.wait_until(lambda typed=typed: terminal.line.endswith(typed.rstrip()))


def test_the_screen_is_that_of_a_bare_shell(start, shell):
    screens = []
    for terminal in (start(shell), start(shell, load="")):
        for construct in CONSTRUCTS:
            type_by_word(terminal, construct.format("echo done"))
            terminal.run("")
        screens.append(terminal.text)
    assert screens[0] == screens[1]
    assert screens[0].count("\ndone\n") == len(CONSTRUCTS)


def test_a_question_in_the_middle_of_a_command(terminal, home):
    for construct in CONSTRUCTS:
        type_by_word(terminal, construct.format("touch DANGER"))
        terminal.enter()
        terminal.answer("y")
        terminal.wait_until(lambda: terminal.line == PROMPT and (home / "DANGER").exists())
        (home / "DANGER").unlink()
    assert not re.search("syntax error|not found|unexpected|warning", terminal.text)


def test_tracing_does_not_show_each_space(start):
    terminal = start("bash")
    terminal.run("set -x")
    type_by_word(terminal, "echo a b")
    terminal.run("")
    assert "_shellhook_on_word" not in terminal.text


def test_every_key_works_inside_an_open_quote(start, places):
    """A slip here writes before the start of a block, which glibc notices at a later allocation."""
    terminal = start("bash", env={"EDITOR": "true"})
    terminal.run("true")

    def replace_the_checker():
        os.kill(*checker_pids(places), signal.SIGKILL)

    for act in (
        lambda: terminal.type("\x18\x05"),
        lambda: (terminal.type("\x18\x01"), terminal.wait_for("shellhook")),
        lambda: terminal.type("!tru "),
        replace_the_checker,
    ):
        type_by_word(terminal, 'echo "a\nfrobnicate the widgets ')
        act()
        assert "frobnicate the widgets" in terminal.run('"')
        assert terminal.run("""echo "$(echo "$(seq 9999)")" | wc -l""").strip() == "9999"
