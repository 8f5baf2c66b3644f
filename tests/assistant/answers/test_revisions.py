"""Changing a command that has not run, with a model and without, where no terminal is needed."""

import subprocess
from pathlib import Path

import pytest

from shellhook.core import folders
from tests.assistant.asking import WORDS, ask, review
from tests.assistant.server import writes
from tests.support import require, write

pytestmark = pytest.mark.usefixtures("work")


@pytest.mark.parametrize(
    ("first", "change", "part"),
    [
        ("the 10 biggest files", "make it 3 instead", "head -n 3"),
        ("biggest files", "only in docs", "find docs "),
        ("files bigger than 10M", "make it 2 GB instead", "-size +2G"),
        ("files older than 30 days", "7 days instead", "-mtime +7"),
        ("count the python files", "js instead", "'*.js'"),
        ("move src to docs", "to other instead", "mv -i src other"),
        ("最大的 10 个文件", "改成 3 个", "head -n 3"),
        ("biggest files", "5 instead of 10", "head -n 5"),
    ],
)
def test_with_no_model_a_value_can_be_changed(work, first, change, part):
    for name in ("src", "docs", "other"):
        (work / name).mkdir()
    assert ask(first)["command"]
    assert part in ask(change)["command"]


def test_with_no_model_any_other_change_gives_no_command():
    ask("biggest files")
    answer = ask("actually the encrypted ones")
    assert (answer["command"], "only a value can be changed" in answer["reason"]) == (None, True)


def test_a_request_that_only_sounds_like_a_change_is_answered(work):
    write(work / "run.sh")
    ask("biggest files")
    assert ask("actually make run.sh executable")["command"] == "chmod +x run.sh"


def test_a_new_request_that_opens_like_a_change_gets_its_examples(work, pages):
    write(work / "talk.mp4")
    ask("biggest files")
    assert ask("only the duration of talk.mp4")["candidates"][0]["command"] == "reel --duration talk.mp4"


def test_the_model_hears_the_whole_conversation(model):
    model.will(writes("scale 640"), writes("scale 320"), writes("scale 320 --grey"), writes("other"))
    for words in (WORDS, "make it 320 wide instead", "also grey", "frobnicate something else"):
        ask(words)
    said = [message["content"] for message in model.bodies[2]["messages"][1:]]
    endings = (WORDS, '"scale 640"}', "make it 320 wide instead", '"scale 320"}', "also grey")
    assert all(words.endswith(ending) for words, ending in zip(said, endings, strict=True))
    assert len(model.bodies[3]["messages"]) == 2


def test_a_command_with_a_secret_or_from_another_folder_is_not_built_on(model, work, monkeypatch):
    model.will(writes("mysql --password=hunter2hunter2"), writes("ls"), writes("ls"))
    ask()
    assert not any("hunter2" in path.read_text() for path in Path(folders.data()).rglob("*.json"))
    ask("the other one instead")
    monkeypatch.chdir(work.parent)
    ask("the third one instead")
    assert [len(body["messages"]) for body in model.bodies] == [2, 2, 2]


def test_the_processes_are_shown_before_they_are_killed(work):
    require("pgrep")
    (work / "napper28").symlink_to(require("sleep"))
    with subprocess.Popen([work / "napper28", "60"]) as napper:
        try:
            answer = ask("kill process napper28")
            assert (answer["command"], [row.split()[0] for row in answer["processes"]]) == (
                "pkill napper28",
                [str(napper.pid)],
            )
            assert review("killall -9 napper28").signalled == answer["processes"]
        finally:
            napper.kill()
    assert ask("kill process napper28")["processes"] == []
