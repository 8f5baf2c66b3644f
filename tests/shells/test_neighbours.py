"""Other tools see the same commands and marks as in a bash without us, and the guard holds beside them."""

import re

import pytest

from tests.shells.neighbours import EDITOR, END_MARKS, PREEXEC, TIMER, WRAPPER
from tests.shells.terminal import CTRL_C, PROGRAMS, PROMPT, skip_before_bash_5_1
from tests.shells.test_unchanged import stops_danger
from tests.support import ROOT, write

both_orders = pytest.mark.parametrize("order", ["before", "after"])


def work(terminal):
    """Key by key, since a space that has more keys behind it takes a shorter path."""
    for line in ("echo one two", "false x", "echo $? $_"):
        for count, key in enumerate(line, 1):
            terminal.type(key)
            terminal.wait_until(lambda count=count: terminal.screen.cursor.x == len(PROMPT) + 1 + count)
        printed = terminal.run("")
    assert printed == "1 x"
    seen = terminal.home / "seen"
    noted = seen.read_text().splitlines()
    seen.unlink()
    return noted, re.findall(rb"\x1b\]133;D[^\a]*", terminal.raw)


@both_orders
@pytest.mark.parametrize(
    "neighbour", [WRAPPER, TIMER, PREEXEC, END_MARKS], ids=["wrapper", "timer", "preexec", "marks"]
)
def test_a_neighbour_sees_what_it_would_without_us(start, home, neighbour, order):
    loading = {order: f"source '{write(home / 'neighbour', neighbour)}'"}
    alone = work(start("bash", load="", **loading))
    assert "start echo one two" in alone[0]
    terminal = start("bash", **loading)
    assert work(terminal) == alone
    assert stops_danger(terminal)


def test_vs_code_sets_its_trap_after_the_rc_file(start):
    after = WRAPPER.replace("NAME", "__vsc_prompt_cmd_original")
    assert work(start("bash", after=after)) == work(start("bash", load="", after=after))


def test_an_end_mark_that_stays_in_the_prompt(start):
    before = rf"PS1='\[\e]133;D;$?\e\\\]{PROMPT} '"
    terminal = start("bash", before=before)
    terminal.run("false one two")
    assert re.findall(rb"\x1b\]133;D;(\d)\x1b\\", terminal.raw) == [b"0", b"1"]


def test_a_trap_that_is_set_later_sees_no_keys_and_ours_leave_nothing_behind(start):
    terminal = start("bash")
    assert terminal.run("trap -p; declare -F __vsc_prompt_cmd_original") == ""
    terminal.run("""trap 'echo "$BASH_COMMAND" >>seen' DEBUG""")
    terminal.run(": >seen")
    assert terminal.run("cat seen") == "cat seen"


@pytest.mark.parametrize(
    "loading",
    [
        {"before": EDITOR + "ble-attach"},
        {"before": EDITOR, "after": "ble-attach"},
        {"after": EDITOR + "ble-attach"},
    ],
    ids=["attached before", "attached late", "after"],
)
def test_a_line_editor_like_ble(start, home, loading):
    terminal = start("bash", **loading)
    assert terminal.run("sleep 0; echo $SHELLHOOK_STATUS") == "on"
    terminal.enter("touch DANGER")
    terminal.answer("n")
    terminal.wait_for_prompt("touch DANGER")
    assert not (home / "DANGER").exists() and "DANGER" not in (home / "seen").read_text()
    terminal.enter()
    terminal.answer("y")
    terminal.wait_until((home / "DANGER").exists)


def test_the_guard_holds_after_the_line_editor_is_loaded_again(start, home):
    write(home / "editor", EDITOR + "ble-attach")
    terminal = start("bash", before="source ~/editor")
    terminal.run("source ~/editor; _shellhook_before_prompt")  # the stand-in draws no prompt of its own
    terminal.enter("touch DANGER")
    terminal.answer("n")
    terminal.wait_for_prompt("touch DANGER")
    assert not (home / "DANGER").exists()


@pytest.mark.parametrize("setting", ["", "bind 'set keyseq-timeout 10'"])
def test_enter_works_in_bash_5_1_after_a_bound_command_is_replaced(start, monkeypatch, setting):
    program = ROOT / ".tools/bash-5.1/bin/bash"
    if not program.exists():
        pytest.skip("bash 5.1 is not installed")
    monkeypatch.setitem(PROGRAMS, "bash", str(program))
    terminal = start("bash", before=setting, after=r"""bind -x '"\C-t": :'; bind '"\C-t": transpose-chars'""")
    assert terminal.run("echo one") == "one"
    assert stops_danger(terminal)


@pytest.mark.parametrize(
    ("lines", "status", "cause"),
    [
        ("BLE_VERSION=0.3.4 _ble_attached=1", "unguarded", "ble.sh 0.3.4"),
        ("set +o emacs +o history", "unguarded", "line editing is off"),
        ("set +o emacs; HISTCONTROL=ignorespace", "best-effort", "history leaves out"),
        (
            r"""mine() { echo "$PS1"; eval "$READLINE_LINE"; READLINE_LINE=; }; bind -x '"\C-m": mine'""",
            "unguarded",
            "bound to mine",
        ),
    ],
)
@both_orders
def test_a_shell_that_cannot_see_lines_says_so_once(start, order, lines, status, cause):
    terminal = start("bash", **{order: lines})
    assert [terminal.run("echo $SHELLHOOK_STATUS") for _ in range(2)] == [status] * 2
    assert terminal.text.count(cause) == 1


def test_a_line_that_got_past_unseen_is_told_and_enter_is_taken_back(start):
    terminal = start("bash", before="HISTCONTROL=ignorespace")
    terminal.run(r"""bind '"\C-m": accept-line'""")
    assert "was NOT checked" in terminal.run(" true")
    terminal.enter(" touch DANGER")
    terminal.wait_for_question()


def test_an_rc_file_that_is_read_in_silence_guards(start):
    terminal = start("bash", before="{", after="} >/dev/null 2>&1")
    assert stops_danger(terminal)


def test_zsh_without_its_line_editor(start, home):
    terminal = start("zsh", after="unsetopt zle")
    terminal.enter("touch FIRST; touch DANGER")
    terminal.answer("n")
    terminal.wait_for_prompt()
    assert terminal.run("ls; echo $SHELLHOOK_STATUS") == "on"


@pytest.mark.parametrize(
    ("shell", "before"),
    [
        ("zsh", "KEYTIMEOUT=1; edit() { BUFFER=edited }; zle -N edit; bindkey '^X^E' edit"),
        ("bash", "bind 'set keyseq-timeout 10'; VISUAL='echo edited >'"),
    ],
)
def test_chords_keep_their_time(start, shell, before):
    terminal = start(shell, before=before)
    terminal.type("list big files")
    terminal.wait_for_prompt("list big files")
    terminal.type("\x18")
    terminal.pause(0.1)
    terminal.type("\x05")
    terminal.wait_for_prompt("edited")
    terminal.type("\x05\x15list big files\x18")
    terminal.wait_for("sort -rh")


@pytest.mark.parametrize(("mode", "presses"), [("emacs", 1), ("emacs", 2), ("vi", 1)])
def test_ctrl_c_just_after_ctrl_x_costs_the_next_line_no_word(start, home, mode, presses):
    terminal = start("bash", before=f"set -o {mode}; bind 'set keyseq-timeout 5000'")
    skip_before_bash_5_1()
    terminal.type("abc")
    terminal.wait_for_prompt("abc")
    terminal.type("\x18")
    terminal.pause(0.1)
    terminal.type(CTRL_C)
    terminal.wait_for("^C")
    terminal.wait_for_prompt()
    if presses == 2:
        terminal.cancel()
    terminal.type("echo ")
    terminal.wait_until(lambda: terminal.screen.cursor.x == len(f"{PROMPT} echo "))
    assert terminal.run("touch file") == "touch file"
    assert not (home / "file").exists()


ENDING = """_shellhook_end_line() { _shellhook_watched=; echo "ended ${1-}" >>~/ends; }"""


@pytest.mark.parametrize(
    ("shell", "before", "status"),
    [
        ("zsh", "", "3"),
        ("bash", "", "3"),
        ("bash", "PROMPT_COMMAND=true", ""),
        ("bash", WRAPPER.replace("NAME", "wrap"), ""),
        ("bash", EDITOR + "ble-attach", "3"),
    ],
    ids=["zsh", "bash", "after another entry", "wrapper", "ble"],
)
def test_a_watched_line_ends_once_with_its_status_where_that_is_known(start, shell, before, status):
    terminal = start(shell, before=before, after=ENDING)
    terminal.run("true")
    terminal.run(": >~/ends; _shellhook_watched=1; (exit 3)")
    assert terminal.run("cat ~/ends") == f"ended {status}".strip()


def test_nothing_of_ours_or_of_the_prompt_gets_into_history(start):
    terminal = start("bash", after="PROMPT_COMMAND+=$'\\nprompts=yes'")
    terminal.run("touch file")
    assert terminal.run("history").split() == ["1", "touch", "file", "2", "history"]


@pytest.mark.parametrize("options", ["", "set -eu", "set -T"])
def test_commands_of_several_lines_beside_a_trap(start, options):
    terminal = start("bash", before=f"{options}\ntrap 'if true; then : \"$_\"; fi' DEBUG")
    for lines, printed in [
        (["echo 'a b", "c d'"], "a b\nc d"),
        (["echo a \\", "b c"], "a b c"),
        (['echo "$(echo a', 'echo b c)"'], "a\nb c"),
        (["case a in", "a) echo b c ;;", "esac"], "b c"),
        (["for a in \\", "b c", "do echo $a; done"], "b\nc"),
        (["[[ a == a &&", "b == b ]] && echo c"], "c"),
        (["a=(b", "c d); echo ${a[2]}"], "d"),
        (["cat <<END", "a b", "END"], "a b"),
    ]:
        for number, line in enumerate(lines[:-1], terminal.text.count("MORE>") + 1):
            terminal.enter(line)
            terminal.wait_for("MORE>", number)
        assert terminal.run(lines[-1]) == printed
    assert "bash:" not in terminal.text
    assert stops_danger(terminal)
