"""Examples from the tldr pages: where the pages come from, which are shown, and what is filled in."""

import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shellhook.assistant import examples
from shellhook.assistant.examples import index, sources
from shellhook.core.errors import UserError
from tests.assistant.asking import ask, invoke
from tests.assistant.pages import archive, make_cache, page
from tests.assistant.server import dead_address
from tests.support import write, write_settings

pytestmark = pytest.mark.usefixtures("work")


def shown(words):
    answer = ask(words)
    assert answer["command"] is None
    return [each["command"] for each in answer.get("candidates", [])]


def test_an_example_is_a_candidate_with_its_description_and_credit(pages, work):
    write(work / "my talk.mp4")
    answer = ask("trim my talk.mp4")
    assert (answer["command"], answer["runnable"]) == (None, False)
    assert answer["candidates"][0] == {
        "intent": "Trim a video to a stretch of time",
        "command": "reel -i 'my talk.mp4' --from {{start}} 'my talk-new.mp4'",
        "source": "tldr",
        "placeholders": ["{{start}}"],
        "not_installed": "reel",
    }
    assert "CC BY 4.0" in answer["credit"]
    assert "dir /trim" not in str(answer)


@pytest.mark.parametrize(
    ("words", "command"),
    [
        ("scale talk.mp4 to 320 wide", "reel -i talk.mp4 --width 320 talk.avi"),
        ("duration of the video", "reel --duration talk.mp4"),
        ("show the duraton of the video", "reel --duration talk.mp4"),
        ("install cowsay", "crate get cowsay"),
        ("安装 cowsay", "crate get cowsay"),
        ("list branches with a template", "twig list --format '{{name}}' --since {{stash@_0}}"),
    ],
)
def test_placeholders_are_filled_from_the_request_and_the_folder(pages, work, words, command):
    write(work / "talk.mp4")
    assert shown(words)[0] == command


def test_a_file_is_guessed_only_if_it_is_the_one_and_an_output_never_replaces_one(pages, work):
    for name in ("a.mp4", "a-new.mp4"):
        write(work / name)
    assert shown("duration of the video")[0] == "reel --duration {{input.mp4}}"
    assert shown("trim a.mp4")[0].endswith(" {{output.mp4}}")


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_a_value_stays_plain_text(pages, work, quote):
    write(pages / "pages/common/echo.md", page("echo", "Says.", "Print a slogan", f"echo {quote}{{{{text}}}}{quote}"))
    command = shown('print the slogan “it\'s $(touch made) "!x"”')[0]
    assert subprocess.check_output(["bash", "-c", command], text=True) == 'it\'s $(touch made) "!x"\n'


@pytest.mark.parametrize(
    ("words", "changing"),
    [
        ("delete branches older than 30 days", ["twig drop {{branch_name}}"]),
        ("delete pods older than 30 days", []),
        ("delete old lambdas", []),
        ("what to delete among the branches", []),
        ("list my stale branches", []),
    ],
)
def test_a_change_is_shown_only_if_it_is_about_what_the_request_names(pages, words, changing):
    assert [command for command in shown(words) if not command.startswith("twig list")] == changing


def test_a_chinese_request_gets_the_chinese_description(pages):
    assert ask("截取视频的一段")["candidates"][0]["intent"] == "截取视频的一段"


def test_a_page_cannot_put_control_characters_on_the_screen(pages):
    assert "twig colours" not in shown("show the branches in colour")


def test_at_most_five_with_installed_programs_first(pages, home, monkeypatch):
    for number in range(8):
        write(pages / f"pages/common/tool{number}.md", page(f"tool{number}", "One.", "Show the tides", f"tool{number}"))
    write(home / "bin/tool6")
    monkeypatch.setenv("PATH", f"{home}/bin")
    found = shown("show the tides")
    assert (len(found), found[0]) == (5, "tool6")


def test_a_sure_answer_no_pages_and_the_switch_give_no_example(home):
    assert ask("trim a video")["reason"].startswith("no command is known")
    make_cache(home / ".tldr/cache", "pages")
    assert "candidates" not in ask("disk space")
    write_settings("[examples]\nenabled = false")
    assert not shown("trim a video")


@pytest.mark.parametrize("place", ["tealdeer/tldr-pages/pages.en", "tlrc/pages.en", "tldr/pages"])
def test_a_clients_cache_is_used_and_followed(home, place):
    folder, _, english = place.rpartition("/")
    cache = make_cache(home / "Library/Caches" / folder, english)
    assert shown("trim a video")
    write(
        cache / english / "common/new.md", "\ufeff" + page("new", "New.", "Show the tides", "new").replace("\n", "\r\n")
    )
    assert shown("show the tides") == ["new"]


def test_a_damaged_index_is_made_again(pages):
    assert shown("trim a video")
    with open(index.path(), "wb") as file:
        file.write(b"not a database" * 100)
    assert shown("trim a video")


def test_the_pages_stand_in_for_a_dead_server(pages, model, monkeypatch):
    monkeypatch.setenv("SHELLHOOK_BASE_URL", dead_address())
    assert shown("trim a video")


def test_they_are_downloaded_only_when_asked_for_and_can_be_removed(page_server, monkeypatch):
    monkeypatch.delenv("SHELLHOOK_EXAMPLES_OFFER")
    assert (shown("trim a video"), page_server.paths) == ([], [])
    assert "CC BY 4.0" in invoke("examples", "--update").stdout
    assert "reel -i" in invoke("examples", "trim", "a", "video").stdout
    assert shown("trim a video")
    assert len(page_server.paths) == 4
    invoke("examples", "--remove")
    assert not shown("trim a video")


@pytest.mark.parametrize(
    ("content", "told"), [(None, "answered 404"), (b"<html>", "not a zip"), (archive({"a.txt": ""}), "no pages")]
)
def test_a_failed_download_leaves_what_was_there(page_server, content, told):
    invoke("examples", "--update")
    page_server.files["/v1/tldr-pages.zh.zip"] = content
    with pytest.raises(UserError, match=told):
        invoke("examples", "--update")
    assert sorted(os.listdir(sources.own_folder())) == ["tldr-pages.en.zip", "tldr-pages.zh.zip"]
    assert ask("截取视频的一段")["candidates"][0]["intent"] == "截取视频的一段"


def test_pages_that_cannot_be_removed_are_not_said_to_be_gone(pages):
    os.makedirs(os.path.dirname(sources.own_folder()), exist_ok=True)
    os.symlink(pages, sources.own_folder())
    with pytest.raises(OSError, match="symbolic link"):
        invoke("examples", "--remove")


WORDS = ["trim", "delete", "a", "video", "branch", "to", "gif", "a.mp4", "320", "10M", "安装", "视频", '"', "OR", "*"]


@settings(max_examples=50)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=7))
def test_any_words_give_examples_or_none(pages, work, words):
    found = examples.search(" ".join(words), sources.PageSource("", {"en": f"{pages}/pages"}), str(work))
    assert len(found) <= 5
    assert all(placeholder in each.command for each in found for placeholder in each.placeholders)
