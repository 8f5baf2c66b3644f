"""How requests are read: values, quoting, and above all what is not answered."""

import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shellhook.assistant import intents
from shellhook.assistant.intents import table
from shellhook.core import i18n
from tests.assistant.intents.scratch import make_folder
from tests.support import require, write


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return make_folder(tmp_path_factory.mktemp("matching").resolve())


def ask(words, cwd, flavour="gnu", resolve=None):
    return intents.match(words, cwd=str(cwd), flavour=flavour, resolve=resolve)


@pytest.mark.parametrize(
    ("words", "part"),
    [
        ("files over 1.5 GB", "-size +1536M"),
        ("files smaller than 1M", "-size -1048576c"),
        ("100M以上的文件", "-size +100M"),
        ("files not modified in six months", "-mtime +180"),
        ("files older than a day", "-mtime +0"),
        ("30天没动过的文件", "-mtime +30"),
        ("半小时内修改的文件", "-mmin -30"),
        ("files changed yesterday", "-daystart -mtime 1"),
        ("first twenty-five lines of notes.txt", "head -n 25 "),
        ("notes.txt 前一百五十行", "head -n 150 "),
        ("find jpg and png files", r"\( -name '*.jpg' -o -name '*.jpeg' -o -name '*.png' \)"),
        ("search for connection refused in app.log", "'connection refused' app.log"),
        ("grep TODO ignoring case, skip node_modules", "-rnIi --exclude-dir=node_modules TODO"),
        ("biggest files in my downloads", "find ~/Downloads "),
        ("show the readme", "cat README.md"),
        ("把报告.docx复制到 docs", "cp -Ri 报告.docx docs"),
        ("nginx最近1小时access.log里多少个500", "1 hour ago"),
        ("find large files", "sort -rh"),
        ("unzip site.zip into out", "-d out"),
        ("what's in the docs folder", "ls -lh docs"),
        ("count the files in the src folder", "find src !"),
        ("print the current working directory", "pwd"),
        ("list the current directory", "ls -lh ."),
        ("print the current user", "id"),
        ("display all the directories in the current folder", "-type d"),
        ("find all *.rb files/directories", "-name '*.rb'"),
        ("locate all `notes.txt' files", "-name notes.txt"),
        ('remove the "123_" prefix from all filenames of .txt files', "mv -n"),
        ("批量重命名 txt 文件，把 old 替换成 new", "{} old new"),
        ("change old to new in all txt filenames", "{} old new"),
        ("find files ending in .bak", "-type f -name '*.bak'"),
        ("what directory is this", "pwd"),
        ("找一下比 200M 大的文件", "-size +200M"),
        ("rename the build folder to public", "mv -i build public"),
        ("search this folder for files whose names begin with 'my'", "-iname 'my*'"),
        ("我是哪个用户", "id"),
        ("修改上一次提交的信息", "--amend"),
        ("find the file named a.txt under the src directory", "find src -name a.txt"),
        ("find jpg or png files", "-name '*.jpeg' -o -name '*.png'"),
        ("files bigger than 1M and older than 30 days", "-size +1M -mtime +30"),
        ("show the third line of notes.txt", "sed -n 3p"),
        ("delete from line 2 to 4 in notes.txt", " 2,4d "),
        ("把 notes.txt 删了", "rm notes.txt"),
        ("删了 notes.txt", "rm notes.txt"),
        ("kill process sleep", "pkill sleep"),
        ("which urls in access.log gave the most 404s today", "$9 ~ /^404$/"),
        ("show stopped containers too", "docker ps -a"),
        ("apply the stash", "git stash apply"),
        ("lagrest fiels", "sort -rh"),
        ("\ufeffDISK  SPACE\r\n", "df -h"),
    ],
)
def test_values_come_from_the_request(words, part, folder):
    assert part in ask(words, folder).best.command


@pytest.mark.parametrize(
    "words",
    [
        "don't delete the build folder",
        "不要删除 build 目录",
        "delete all txt files except notes.txt",
        "delete build then restart nginx",
        "delete everything here",
        "delete the oldest file",
        "delete every branch but main",
        "delete everything but notes.txt",
        "delete duplicate files",
        "delete old log files",
        "delete modified txt files",
        "delete files modified 3 days ago",
        "did I delete notes.txt",
        "show deleted log files",
        "remove TODO from notes.txt",
        "删除旧文件.txt",
        "clean up the python files",
        "kill idle processes",
        "stop unhealthy containers",
        "merge topic into main",
        "switch to vim",
        "copy notes.txt to the clipboard",
        "files not owned by root",
        "what is a symlink",
        "show the users/groups",
        "find *.shp files and to ../elsewhere/",
        'search src for "$pattern"',
        'add "x" to every line in notes.txt',
        "find all *.swp files and print the list to a file named 'rm'",
        "find js files whose name is not 'a'",
        'make directories "a{1..3}/b"',
        "print the current user's real name",
        "find lines with 'alpha' in notes.txt' file",
        "find all files in this folder and in /srv/www",
        'find all txt files in the folder "$here"',
        "copy '$1' to docs",
        "full path of given file",
        "count the lines in dump.sql.gz",
        'search for "abc" or display all the directories',
        "delete files bigger than 1M or older than 30 days",
        "大于 1M 或者 30 天前的文件",
        "delete notes.txt or todo.txt",
        "delete empty files and log files",
        "delete everything from notes.txt",
        "delete everything from build",
        "copy notes.txt from ann@example.com:/srv",
        "从 ann@example.com:/srv 复制 notes.txt",
        "copy ann@example.com:/srv notes.txt",
        "switch from fix/login",
        "delete up to line 2 in notes.txt",
        "show notes.txt from line 2",
        "show every second line of notes.txt",
        "scale deployment shop by 2",
        "undo the third commit",
        "undo commit 3",
        "the second last line of notes.txt",
        "remove all images",
        "I killed python",
        "我不小心把 notes.txt 删了",
        "nginx 停止了",
        "revert to abc1234",
        "回滚到 abc1234",
        "reset to the last commit",
        "push all branches",
        "make notes.txt writable for all",
        "merge notes.txt into todo.txt",
        "rename notes.txt from a.txt",
        "delete py files with docs",
        "tell me a joke",
        "delete notes.txt\x1b[2J",
        "disk space " * 100,
        "",
    ],
)
def test_what_is_not_understood_whole_gets_no_sure_answer(words, folder):
    assert ask(words, folder).best is None


@pytest.mark.parametrize(
    ("words", "question", "answer", "ending"),
    [
        ("把 /data/images 下 7 天前的文件挪到冷存储盘", "“冷存储盘”在哪里", "/mnt/cold", "/data/images /mnt/cold \\;"),
        ("move files older than a week in /data to cold storage", "“cold storage”", "'/a b'", "/data '/a b' \\;"),
        ("move notes.txt", "Where to?", "my\\ docs", "notes.txt 'my docs'"),
        ("create a branch", "Under what name?", "fix/it", "-c fix/it"),
    ],
)
def test_a_missing_value_becomes_a_question(words, question, answer, ending, folder):
    unanswered = ask(words, folder)
    assert (unanswered.best, question in unanswered.question) == (None, True)
    found = intents.match(words, cwd=str(folder), flavour="gnu", ask=lambda _: answer)
    assert found.best.command.endswith(ending)


def test_an_answer_that_is_no_such_value_gives_no_command(folder):
    assert intents.match("create a branch", cwd=str(folder), flavour="gnu", ask=lambda _: "--force").best is None


def test_no_one_name_is_asked_for_where_all_are_meant(folder):
    assert not ask("delete all branches", folder).question


@pytest.mark.parametrize("words", ["delete files older than 30 days", "delete empty files"])
def test_a_change_to_many_files_leaves_the_repository_whole(words, tmp_path):
    own = [write(tmp_path / ".git/HEAD", "ref\n"), write(tmp_path / "inner/.git/empty", "")]
    others = [write(tmp_path / "a", "text\n"), write(tmp_path / "b", "")]
    for path in (*own, *others):
        os.utime(path, (0, 0))
    subprocess.run(["bash", "-c", ask(words, tmp_path).best.command], cwd=tmp_path, check=True)
    assert all(path.exists() for path in own)
    assert not all(path.exists() for path in others)


def test_into_it_means_a_folder(folder):
    found = ask("move notes.txt into it", folder, resolve={"that folder": "docs"}.get)
    assert found.best.command == "mv -i notes.txt docs"


def test_this_folder_is_packed_without_its_archive(tmp_path):
    folder = write(tmp_path / "site/a.txt").parent
    subprocess.run(ask("compress this folder", folder).best.command, shell=True, cwd=folder, check=True)
    assert subprocess.check_output(["tar", "-tf", tmp_path / "site.tar.gz"], text=True).split() == ["./", "./a.txt"]


def test_a_question_is_never_answered_with_a_change(folder):
    assert ask("is port 8080 free", folder).best.id == "network.port"


@pytest.mark.parametrize(
    "words",
    [
        "biggest encrypted files",
        "delete branches older than 30 days",
        "delete pods older than 30 days",
        "delete images older than 30 days",
        "list all my GCP instances",
        "which VMs are running",
        "show all commits",
        "stash everything",
        "show the ip and the gateway",
        "count files and folders",
        "统计 access.log 的响应时间",
        "files accessed today",
        "which compose services are up",
        "run a command in a compose service",
        "check if a port is open on a host",
        "current namespace",
        "push a tag",
        "symlink notes.txt into my home dir",
        "list remote branches too",
        "open report.pdf",
        "compress video.mp4",
    ],
)
def test_a_word_that_is_not_accounted_for_leaves_no_answer_and_no_candidate(words, tmp_path):
    write(make_folder(tmp_path) / "images/a.png")
    found = ask(words, tmp_path)
    assert (found.best, list(found.candidates)) == (None, [])


def test_each_missing_value_is_asked_for_in_turn(folder):
    answers = {"Which file or folder?": "run.sh", "Which permissions?": "750"}

    def answer(question):
        return next(value for asked, value in answers.items() if asked in question)

    assert (
        intents.match("change permission", cwd=str(folder), flavour="gnu", ask=answer).best.command
        == "chmod 750 run.sh"
    )


@pytest.mark.parametrize("words", ["compress the PNG files in docs", "把 docs 目录下的 png 图片压缩一下"])
def test_to_compress_pictures_is_to_pack_them_or_to_shrink_them(words, folder):
    found = {each.id: each.command for each in ask(words, folder).candidates}
    assert found.keys() == {"archives.tar-matching", "development.shrink-png"}
    assert all(command.startswith("find docs ") and "'*.png'" in command for command in found.values())


@pytest.mark.parametrize("words", ["replace old with new in all js files", "delete all js files"])
def test_a_change_to_many_files_stays_out_of_dependencies(words, tmp_path):
    theirs = [write(tmp_path / name, "old") for name in ("node_modules/a/i.js", "web/node_modules/b.js", ".venv/c.js")]
    own = write(tmp_path / "web/app.js", "old")
    flavour = "bsd" if os.uname().sysname == "Darwin" else "gnu"
    subprocess.run(["bash", "-c", ask(words, tmp_path, flavour).best.command], cwd=tmp_path, check=True)
    assert [path.read_text() for path in theirs] == ["old"] * 3
    assert not own.exists() or own.read_text().strip() == "new"


def test_a_person_who_names_such_a_folder_means_it(folder):
    assert "*/node_modules/*" not in ask("delete all js files in node_modules/left", folder).best.command


def test_a_change_that_overlooks_an_exception_is_not_even_offered(folder):
    found = ask("delete all txt files except notes.txt", folder)
    assert not any("delete" in candidate.id for candidate in found.candidates)


def test_an_accident_is_not_offered_again(folder):
    assert not ask("我不小心把 notes.txt 删了", folder).candidates


def test_a_word_that_is_a_folder_and_a_kind_gives_both(tmp_path):
    write(tmp_path / "logs/a.txt")
    found = ask("delete logs", tmp_path)
    assert found.best is None
    assert {candidate.id for candidate in found.candidates} >= {"files.delete-folder", "search.delete"}


@pytest.mark.parametrize("shell", ["bash", "zsh"])
@pytest.mark.parametrize("name", ["-rf", "a b", "it's", "$(touch made)", "*", "=ls", "a;b", "报告 1.txt", "!x"])
def test_an_awkward_name_stays_one_name(shell, name, tmp_path):
    for each in (name, "bystander"):
        write(tmp_path / each)
    command = ask(f'delete the file "{name}"', tmp_path).best.command
    subprocess.run([require(shell), "-c", command], cwd=tmp_path, check=True)
    assert os.listdir(tmp_path) == ["bystander"]


@pytest.mark.parametrize(("old", "new"), [("a/b", "c&d"), ("it's", "$HOME"), ("1.*", "\\1"), ("[x]", "-n")])
def test_replaced_text_is_literal(old, new, tmp_path):
    path = write(tmp_path / "a.txt", f"{old} 1234 x\n")
    flavour = "bsd" if os.uname().sysname == "Darwin" else "gnu"
    command = ask(f'replace "{old}" with "{new}" in a.txt', tmp_path, flavour).best.command
    subprocess.run(["bash", "-c", command], cwd=tmp_path, check=True)
    assert path.read_text() == f"{new} 1234 x\n"


def test_a_tilde_still_means_home(home, tmp_path):
    write(home / "my stuff/a.txt", "found\n")
    command = ask('show "~/my stuff/a.txt"', tmp_path).best.command
    assert subprocess.check_output(["bash", "-c", command], text=True) == "found\n"


def test_a_tree_is_removed_by_its_absolute_path(folder):
    assert ask("remove build and docs", folder).best.command == f"rm -r {folder}/build {folder}/docs"


def test_bsd_gets_its_own_form(folder):
    assert "date -v-20M" in ask("最近20分钟 nginx 日志里有多少 5xx", folder, "bsd").best.command


@pytest.mark.parametrize(
    ("words", "phrase"),
    [("show that file", "that file"), ("看看那个 nginx 配置", "那个 nginx 配置"), ("count the lines in it", "it")],
)
def test_a_referring_phrase_is_resolved_once_and_never_guessed(words, phrase, folder):
    asked = []
    found = ask(words, folder, resolve=lambda text: asked.append(text) or "my file.txt")
    assert (asked, found.best.command.endswith(" 'my file.txt'")) == ([phrase], True)
    unresolved = ask(words, folder, resolve=lambda text: None)
    assert unresolved.best is None


def test_what_a_phrase_stands_for_chooses_the_intent(folder):
    assert ask("extract it", folder, resolve=lambda text: "site.zip").best.command == "unzip site.zip"
    assert ask("extract it", folder, resolve=lambda text: "notes.txt").best is None


def test_the_locale_chooses_the_language(folder):
    i18n.use("zh", {})
    assert ask("disk space", folder).best.intent == "显示磁盘的使用情况"


WORDS = sorted(
    {word for entry in table.written_intents().values() for text in entry["examples"] for word in text.split()}
)


@settings(max_examples=100)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=9))
def test_any_words_give_an_answer_or_none(folder, words):
    found = ask(" ".join(words), folder)
    assert not (found.best and found.candidates)
    assert all(candidate.command for candidate in found.candidates)


def test_a_local_answer_loads_no_slow_library(folder):
    command = [sys.executable, "-X", "importtime", "-m", "shellhook", "ask", "--json", "biggest files under here"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "shellhook.assistant.intents" in loaded
    assert not loaded & {"httpx", "rapidfuzz", "shellhook.assistant.examples", "shellhook.assistant.explanation"}
