"""What leaves the machine, and which file a phrase means."""

import json
import os
import time

import pytest

from shellhook.assistant.answers import context, from_model
from shellhook.assistant.situation import file_search
from shellhook.assistant.situation.references import FileReferences
from tests.assistant.asking import WORDS, ask, invoke, situation
from tests.assistant.server import writes
from tests.support import git, make_repository, write, write_settings

pytestmark = pytest.mark.usefixtures("work")


def test_show_context_prints_what_is_then_sent(model, work):
    write(work / "a.txt")
    words = f"{WORDS} with password=hunter2"
    shown = invoke("ask", "--show-context", words).stdout
    assert not model.bodies
    model.will(writes("ls"))
    ask(words)
    assert json.loads(shown) == model.bodies[0]
    assert "a.txt" in shown
    assert "hunter2" not in shown


def test_each_part_is_bounded_and_can_be_turned_off(work):
    for number in range(40):
        write(work / f"{number}.txt", "\n".join(map(str, range(100))))
    git(work, "init", "-q")
    everything = context.gather(situation(commands=["tail 7.txt"]), "a video")
    assert len(everything["names"]) == 30
    assert everything["target"] == "7.txt"
    assert everything["viewed_file"]["last_lines"].split() == [str(number) for number in range(50, 100)]
    assert len(everything) == 9
    for part in everything:
        write_settings(f"[ask.context]\n{part} = false")
        assert set(everything) - set(context.gather(situation(commands=["tail 7.txt"]), "a video")) == {part}


@pytest.mark.parametrize("name", [".env", ".env.bak", "prod.env", ".ssh/config", "server.KEY", ".npmrc"])
def test_credential_files_are_never_read(work, name):
    write(work / name, "unmistakable")
    (work / "link.txt").symlink_to(name)
    for viewed in (name, "link.txt"):
        assert "unmistakable" not in str(context.gather(situation(commands=[f"cat {viewed}"]), "a video"))


def test_a_name_from_before_a_cd_is_not_taken_for_one_here(work):
    write(work / "notes.txt", "never viewed")
    assert "viewed_file" not in context.gather(situation(commands=["cat notes.txt", "cd work"]), "a video")


def test_ranking_goes_by_name_then_recency_with_backups_last(work):
    names = ["nginx.conf", "new-nginx.conf", "older-nginx.conf", "nginx/site.conf", "nginx.conf.bak"]
    for age, name in zip((50, 20, 30, 10, 0), names, strict=True):
        os.utime(write(work / name), (1000 - age, 1000 - age))
    write(work / "nginx.log")
    write(work / "redis.conf")
    for phrase in ("那个 nginx 配置", "that nginx config file"):
        assert file_search.ranked(file_search.Description.from_phrase(phrase), str(work)) == [
            f"{work}/{name}" for name in names
        ]
    assert FileReferences(situation(commands=["less nginx.conf.bak"])).resolve("that nginx config") == "nginx.conf.bak"
    assert FileReferences(situation(commands=["less redis.conf"])).resolve("that ngnix log") == "nginx.log"


@pytest.mark.parametrize(
    ("request_", "sent"),
    [
        ("count the lines of that file", "count the lines of 'my app.log'"),
        ("errors in this log, sorted", "errors in 'my app.log', sorted"),
        ("统计刚才那个文件的行数", "统计 'my app.log' 的行数"),
        ("那个日志里有多少 5xx", " 'my app.log' 里有多少 5xx"),
        *[(same, same) for same in ("files that contain log lines", "size of this folder", "grep 'that file' here")],
        *[(same, same) for same in ("这个目录下的文件", "processes that lock file a.txt", "show this file: b.txt")],
    ],
)
def test_references_are_settled_before_the_model_sees_them(work, request_, sent):
    write(work / "my app.log")
    assert FileReferences(situation(commands=["cat 'my app.log'"])).substitute(request_) == sent


@pytest.mark.parametrize("words", ["Find the commit that changed file permissions", "frobnicate that file"])
def test_an_unresolved_reference_reaches_the_model_as_it_is(model, work, words):
    write(work / "changed.txt")
    write(work / "b.txt")
    model.will(writes("git log --summary"))
    assert ask(words)["command"] == "git log --summary"
    assert f"Request: {words}" in model.heard


def test_a_backup_is_never_taken_without_asking(work):
    write(work / "nginx.conf.bak")
    assert ask("看看那个 nginx conf")["command"] is None
    write(work / "nginx.conf.new")
    answer = ask("看看那个 nginx conf")
    assert (answer["command"], "nginx.conf.new, nginx.conf.bak" in answer["reason"]) == (None, True)


def test_the_date_the_git_state_and_the_programs(work, home, monkeypatch):
    make_repository(work, dirty=True)
    write(work / ".git/MERGE_HEAD")
    write(home / "bin/ffmpeg")
    monkeypatch.setenv("PATH", f"{home}/bin")
    told = context.gather(situation(), "make a gif of talk.mp4")
    assert time.strftime("%Y-%m-%d") in told["date"]
    assert told["git"] == {"branch": "main", "modified": 1, "untracked": 1, "in_progress": "merge"}
    assert (told["programs"]["installed"], "ffprobe" in told["programs"]["missing"]) == (["ffmpeg"], True)
    assert "docker" not in told["programs"]["missing"]


@pytest.mark.parametrize(
    ("name", "words", "is_sent"),
    [
        ("tunnel.conf", WORDS, False),
        ("tunnel.conf", f"{WORDS} for tunnel.conf", True),
        ("tunnel.conf", f"{WORDS} for that file", True),
        ("tunnel.conf", f"{WORDS} for tunnel.conf.new", False),
        ("app.log.1", WORDS, True),
        ("wg0.conf", f"{WORDS} for wg0.conf", False),
    ],
)
def test_a_viewed_file_is_sent_only_if_it_is_a_log_or_is_asked_about(model, work, name, words, is_sent):
    write(work / name, "unmistakable\n")
    model.will(writes("ls"))
    viewing = situation(commands=[f"cat {name}"])
    from_model.propose(viewing, words, {}, FileReferences(viewing), {})
    assert ("unmistakable" in str(model.bodies[0])) == is_sent
