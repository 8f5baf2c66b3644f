"""Ctrl-X in real shells."""

from shellhook.store import decisions
from tests.assistant.asking import WORDS
from tests.assistant.server import DRIP, EVERY_QUIRK, STALL, UNUSABLE, dead_address, writes
from tests.shells.terminal import CTRL_C, PROMPT, Terminal, both_shells, in_bash, in_zsh, skip_before_bash_5_1
from tests.support import require, write, write_settings

CTRL_X, AT_ONCE, UNDO, CLEAR = "\x18", "\x18\x01", "\x1f", "\x05\x15"


def start_afresh(terminal):
    terminal.type(CLEAR + "\x0c")
    terminal.wait_until(lambda: terminal.line == PROMPT and terminal.screen.cursor.y == 0)


@both_shells
def test_it_fills_the_line_and_undo_brings_the_words_back(shell, home, work, model):
    model.will(*EVERY_QUIRK, writes("touch 文件"))
    with Terminal(shell, home, cwd=work) as terminal:
        terminal.type(WORDS + CTRL_X)
        terminal.wait_for_prompt("touch made")
        for shown in ("the intent", "the reason", "low risk"):
            terminal.wait_for(shown)
        assert "\\x1b" not in terminal.text
        assert f"one {shell} command" in model.heard
        terminal.type(UNDO)
        terminal.wait_for_prompt(WORDS)
        terminal.type(AT_ONCE)
        terminal.wait_for_prompt("touch 文件")
        assert not list(work.iterdir())
        terminal.run(".txt")
        assert [path.name for path in work.iterdir()] == ["文件.txt"]


@both_shells
def test_chinese_is_legible_without_a_utf8_locale(shell, home, work, model):
    model.will(writes("touch made"))
    with Terminal(shell, home, cwd=work, env={"LANG": "zh_XX.UTF-8"}) as terminal:
        terminal.type(WORDS + AT_ONCE)
        terminal.wait_for_prompt("touch made")
        terminal.wait_for("低风险")


@in_bash
def test_enter_then_meets_the_gate(shell, home, work, model):
    kept = write(work / "notes/idea.txt", "only copy")
    model.will(writes(f"rm -r {work}/notes"))
    with Terminal(shell, home, cwd=work) as terminal:
        terminal.type(WORDS + AT_ONCE)
        terminal.wait_for_prompt(f"rm -r {work}/notes")
        terminal.enter()
        terminal.answer("n")
    assert kept.exists()


@both_shells
def test_a_barred_command_is_shown_and_not_inserted(shell, home, work, model):
    model.will(writes("git push origin topic"))
    with Terminal(shell, home, cwd=work) as terminal:
        terminal.type(WORDS + AT_ONCE)
        terminal.wait_for("git push has to be typed by a person")
        terminal.wait_for_prompt(WORDS)
        assert "git push origin topic" in terminal.text


@both_shells
def test_failures_leave_the_words(shell, home, work, model):
    with Terminal(shell, home, cwd=work) as terminal:
        terminal.type(WORDS)
        for replies, told in (UNUSABLE["cut off"], UNUSABLE["escape"]):
            model.will(*replies)
            seen = terminal.raw.count(told.encode())
            terminal.type(AT_ONCE)
            terminal.wait_until(lambda told=told, seen=seen: terminal.raw.count(told.encode()) > seen)
            terminal.wait_for_prompt(WORDS)
        assert not model.replies


@both_shells
def test_a_dead_or_stalled_server_and_ctrl_c_leave_the_words(shell, home, work, model):
    if shell == "bash":
        skip_before_bash_5_1()
    with Terminal(shell, home, cwd=work, after="trap 'echo MINE' INT") as terminal:
        model.will(STALL, DRIP)
        terminal.type(WORDS + AT_ONCE)
        terminal.wait_until(lambda: model.bodies and "asking scripted" in terminal.line)
        terminal.type(CTRL_C)
        terminal.wait_for_prompt(WORDS)
        assert "Traceback" not in terminal.text
        write_settings("[model]\ntimeout_seconds = 0.3")
        terminal.type(AT_ONCE)
        terminal.wait_for("no answer within 0.3 s")
        terminal.wait_for_prompt(WORDS)
        start_afresh(terminal)
        assert "MINE" in terminal.run(
            f"export SHELLHOOK_BASE_URL={dead_address()} SHELLHOOK_MODEL_TIMEOUT_SECONDS=30; trap"
        )
        terminal.type(WORDS + AT_ONCE)
        terminal.wait_for("cannot reach 127.0.0.1")
        terminal.wait_for_prompt(WORDS)


@both_shells
def test_chords_survive_and_the_key_can_be_changed(shell, home, work, model):
    model.will(writes("touch made"))
    with Terminal(shell, home, cwd=work) as terminal:
        terminal.type("abc" + CTRL_X + CTRL_X + "<")  # exchanges the cursor and the mark
        terminal.wait_for_prompt("<abc")
        start_afresh(terminal)
        write_settings('[shell]\nask_key = "C-g"')
        terminal.run("true")
        terminal.type(WORDS + "\x07")
        terminal.wait_for_prompt("touch made")
        start_afresh(terminal)
        terminal.type("abc" + CTRL_X + CTRL_X + "<")
        terminal.wait_for_prompt("<abc")
    assert len(model.bodies) == 1


@both_shells
def test_the_model_is_told_of_the_shell_but_not_of_hidden_lines(shell, home, work, model):
    write(work / "app.log", "the last line\npassword=hunter2hunter2\n")
    model.will(writes("wc -l app.log"))
    with Terminal(shell, home, cwd=work, before="setopt hist_reduce_blanks" if shell == "zsh" else "") as terminal:
        for line in ("echo shared", " echo hidden", "cat app.log"):
            terminal.run(line)
        terminal.type("frobnicate that file" + AT_ONCE)
        terminal.wait_for_prompt("wc -l app.log")
    assert all(words in model.heard for words in ("echo shared", "the last line", "Request: frobnicate app.log"))
    assert "hidden" not in model.heard
    assert "hunter2" not in model.heard


@in_zsh
def test_several_files_get_fzf(shell, home, work, model):
    require("fzf")
    write(work / "nginx.conf.bak")
    write(work / "nginx.conf")
    model.will(writes("true"))
    with Terminal(shell, home, cwd=work) as terminal:
        terminal.type("frobnicate 那个 nginx 配置" + AT_ONCE)
        terminal.wait_for("2  nginx.conf.bak")
        terminal.type("bak")
        terminal.wait_for("1/2")
        terminal.enter()
        terminal.wait_for_prompt("true")
    assert "frobnicate  nginx.conf.bak" in model.heard


@both_shells
def test_an_upgrade_is_inserted_only_with_a_reason(shell, home, work, model):
    model.will(writes("apt-get upgrade"))
    with Terminal(shell, home, cwd=work) as terminal:
        terminal.type(WORDS + AT_ONCE)
        terminal.wait_for("Why upgrade")
        terminal.enter("a security fix")
        terminal.wait_for_prompt("apt-get upgrade")
    assert "a security fix" in [entry["message"] for entry in decisions.recent(5)]
