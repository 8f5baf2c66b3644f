"""Whole conversations in real shells, with no model."""

import os
import time
from collections import Counter

from shellhook.store import history
from tests.assistant.dialogue.test_ctrl_x import AT_ONCE, CLEAR
from tests.assistant.dialogue.test_os import accept, reply
from tests.assistant.web_log import by_hour, make_log, tally, this_week
from tests.shells.terminal import PROMPT, Terminal, both_shells, in_bash, in_zsh
from tests.support import git, make_repository, write

WIDE = (50, 700)


def printed(terminal, count):
    """The output of the `count`th command that `os` ran."""
    terminal.wait_for("shellhook: succeeded", count)
    return terminal.text.split("shellhook: succeeded")[count - 1].rpartition("Enter to cancel:")[2].partition("\n")[2]


def filled(terminal, words, start):
    terminal.type(words + AT_ONCE)
    terminal.wait_until(lambda: terminal.line.startswith(f"{PROMPT} {start}"))


@in_zsh
def test_questions_about_a_log(shell, home, work):
    hits = make_log(work / "nginx/access.log")
    with Terminal(shell, home, cwd=work, size=WIDE) as terminal:
        terminal.run("tail -100 nginx/access.log")
        accept(terminal, "刚才那堆 5xx 来自哪些 IP")
        assert tally(printed(terminal, 1)) == Counter(hit.ip for hit in hits[-100:] if hit.status >= 500)
        terminal.wait_for_prompt()

        accept(terminal, "先找 top 10 报错 IP，再查这些 IP 的请求时间分布")
        worst = [f"10.0.0.{number}" for number in range(14, 4, -1)]
        assert list(tally(printed(terminal, 2))) == worst
        reply(terminal, "r")
        assert tally(printed(terminal, 3)) == by_hour(hit for hit in hits if hit.ip in worst)
        terminal.wait_for_prompt()
        assert r"10\.0\.0\.14|10\.0\.0\.13" in history.recent(1)[0].command

        accept(terminal, f"统计 {work}/nginx/access.log 里这周每天的 502 数量，按天排序")
        days = Counter(str(hit.time.date()) for hit in this_week(hits) if hit.status == 502)
        assert list(tally(printed(terminal, 4)).items()) == sorted(days.items())
        terminal.wait_for_prompt()

        accept(terminal, "按 IP 统计")
        addresses = tally(printed(terminal, 5))
        terminal.wait_for_prompt()
        told = terminal.run("os 刚才的结果说明什么问题")
        assert f"add up to {sum(days.values())}. The largest is {next(iter(addresses))}," in told


@in_bash
def test_a_commit_message_a_move_and_a_rename(shell, home, work):
    make_repository(work)
    for name in ("images/a.png", "images/2020/a.png", "images/new.png"):
        days = 0 if "new" in name else 9
        os.utime(write(home / name), (time.time() - days * 86400,) * 2)
    write(work / "old_old.txt", "old")
    write(work / "id_rsa", "x")
    with Terminal(shell, home, cwd=work, size=WIDE) as terminal:
        terminal.enter("os 看下当前改动，帮我起个提交信息")
        reply(terminal, "", "[c]opy, or Enter to cancel:")
        assert "git commit -m 'Add id_rsa and old_old.txt'" in terminal.text
        assert "id_rsa is a file of credentials" in terminal.text
        for count, answer in ((2, "r"), (0, "")):
            terminal.wait_for_prompt()
            terminal.enter(f"os 把 {home}/images 下 7 天前的文件挪到冷存储盘")
            reply(terminal, "~/cold", "“冷存储盘”在哪里？请给出路径：")
            terminal.wait_for(f"{count} files match")
            reply(terminal, answer)
        terminal.wait_for_prompt()
        accept(terminal, "把所有 txt 文件名里的 old 改成 new")
        terminal.wait_for_prompt()
        assert "old_old.txt → new_new.txt" in terminal.text
    moved = {str(path.relative_to(home)) for path in home.rglob("*.png")}
    assert moved == {"cold/a.png", "cold/2020/a.png", "images/new.png"}
    assert (work / "new_new.txt").read_text() == "old"


@both_shells
def test_the_last_typed_line_is_repaired_and_never_run_again(shell, home, work):
    make_repository(work)
    git(work, "remote", "add", "origin", "nowhere")
    with Terminal(shell, home, cwd=work, size=WIDE) as terminal:
        terminal.type(AT_ONCE)
        terminal.wait_for("no earlier command is known")
        terminal.wait_for_prompt()
        terminal.run("echo ran >> runs; cat docs/giude.md")
        terminal.run("")
        told = terminal.run("os why did that fail")
        assert all(words in told for words in ("failed (exit 1)", "there is no giude.md, but there is guide.md"))
        assert (work / "runs").read_text() == "ran\n"
        accept(terminal, "fix that")
        assert "# docs/guide.md" in printed(terminal, 1)
        terminal.wait_for_prompt()
        assert "nothing to fix" in terminal.run("os fix that")
        terminal.run("git push")
        filled(terminal, "", "git push --set-upstream origin main")
        terminal.run(CLEAR + " cat docs/giude.md")
        assert "began with a space" in terminal.run("os fix that")


@both_shells
def test_ctrl_x_walks_a_plan_and_its_lines_join_the_history(shell, home, work):
    hits = make_log(work / "access.log")
    with Terminal(shell, home, cwd=work, size=WIDE) as terminal:
        filled(terminal, "first find the top 2 error IPs, then show those IPs' requests by hour", "awk")
        terminal.run("")
        terminal.wait_until(lambda: history.recent(1)[0].result)
        filled(terminal, "", "awk")
        terminal.run(" > hours")
        terminal.wait_until(lambda: history.recent(1)[0].result)
        terminal.type(AT_ONCE)
        terminal.wait_for("the plan's last step")
        terminal.wait_for_prompt()
        filled(terminal, "show absent.txt", "cat absent.txt")
        terminal.run("")
        terminal.wait_until(lambda: history.recent(1)[0].result)
        assert terminal.run("echo $?; jobs") == "1"
        assert "succeeded (exit 0); created hours" in terminal.run("shellhook history")
    assert tally((work / "hours").read_text()) == by_hour(hit for hit in hits if hit.ip in ("10.0.0.14", "10.0.0.13"))
    entries = history.recent(3)
    assert [(entry.outcome, entry.result.exit_code) for entry in entries] == [("ran", 0), ("ran", 0), ("ran", 1)]
    assert entries[1].command.endswith("> hours")
