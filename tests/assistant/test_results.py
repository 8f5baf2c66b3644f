"""Running without a terminal, what is kept of it, and what is made of that later."""

import csv
import io
import json
import subprocess

import pytest

from shellhook.assistant import habits
from shellhook.assistant.answers import drafting, last_line
from shellhook.store import database, history
from tests.assistant.asking import WORDS, ask, invoke, situation
from tests.assistant.server import says, writes
from tests.support import git, make_repository, require, shellhook, write, write_settings

pytestmark = pytest.mark.usefixtures("work")


def remember(command, intent="count lines", result=None):
    entry = history.add(history.HistoryEntry("", "/", f"=about {command}", intent, command, "local", "none", "ran"), 0)
    history.set_result(entry, result or history.RunResult(0))


@pytest.mark.parametrize(("mode", "option"), [("normal", "--"), ("auto", "--no-run"), ("auto", "--json")])
def test_nothing_runs_without_a_terminal(model, work, mode, option):
    model.will(writes("touch made"))
    assert shellhook("ask", option, WORDS, input="r\n", env={"SHELLHOOK_ASK_MODE": mode}).returncode == 0
    assert not (work / "made").exists()


def test_auto_runs_and_an_extract_is_kept_and_summarised(model, work):
    line = "echo token=$(echo abc)def; seq 50000; seq 3 > made; seq 1000 >&2; exit 3"
    model.will(writes(line), says("It counted."))
    done = shellhook("ask", WORDS, env={"SHELLHOOK_ASK_MODE": "auto", "SHELLHOOK_ASK_SUMMARY": "true"})
    assert (done.returncode, done.stdout.split()) == (0, ["token=abcdef", *map(str, range(1, 50001))])
    result = history.recent(1)[0].result
    assert result.output.split() == ["token=***", *map(str, range(1, 20))]
    assert (result.exit_code, len(result.errors), result.files, result.summary) == (3, 200, {"made": 6}, "It counted.")
    assert "abcdef" not in model.heard


def test_the_output_of_a_credential_file_is_not_kept(model, work):
    write(work / ".env", "unmistakable")
    model.will(writes("cat .env"))
    assert "unmistakable" in shellhook("ask", WORDS, env={"SHELLHOOK_ASK_MODE": "auto"}).stdout
    assert history.recent(1)[0].result.output == ""


def test_it_in_a_local_plan_is_what_the_step_before_made(work):
    write(work / "a.txt", "1\n2\n3\n")
    done = shellhook("ask", "copy a.txt to b.txt, then count the lines in it", env={"SHELLHOOK_ASK_MODE": "auto"})
    assert done.stdout.split()[0] == "3"
    assert "b.txt" in history.recent(1)[0].command


@pytest.mark.parametrize("question", ["What does that result mean?", "刚才的结果是什么意思", "why did it fail"])
def test_a_question_is_answered_from_the_history(model, work, question):
    remember("touch again", result=history.RunResult(2, "no such thing", "42"))
    model.will(says("It means 42."))
    answer = ask(question)
    assert (answer["command"], answer["source"]) == (None, "history")
    assert all(words in answer["reason"] for words in ("no such thing", "exit 2", "It means 42."))
    assert not (work / "again").exists()


def test_output_can_be_kept_from_the_model_and_history_turned_off(model):
    remember("ls", result=history.RunResult(0, output="unmistakable"))
    write_settings("[ask.context]\noutput = false")
    model.will(says("Fine."), writes("ls"))
    ask("explain that output")
    assert "unmistakable" not in model.heard
    write_settings("[ask]\nhistory = false")
    ask()
    assert len(history.recent(5)) == 1


@pytest.mark.parametrize(
    ("command", "result", "fix"),
    [
        ("cat notse.txt", history.RunResult(1), "cat notes.txt"),
        ("rm notse.txt", history.RunResult(1), None),
        ("cp notes.txt old/x", history.RunResult(1), "mkdir -p old && cp notes.txt old/x"),
        ("./notes.txt", history.RunResult(126), "chmod +x ./notes.txt && ./notes.txt"),
        ("mkidr x", history.RunResult(127, "mkidr: not found"), "mkdir x"),
    ],
)
def test_plain_failures_are_fixed_without_a_model(work, command, result, fix):
    write(work / "notes.txt")
    proposal = last_line.propose_fix(situation(), "", command, result)
    assert (proposal and proposal.command) == fix


@pytest.mark.parametrize(
    ("request_", "count"),
    [
        ("make a folder x, then list it and finally remove it", 3),
        ("先压缩 logs，然后删除它", 2),
        ("sort by size, then by name", 1),
        ("files bigger then five MB", 1),
        ("grep 'this then that' here", 1),
        ("if a exists then print it", 1),
        ("看 app.log，最后 20 行", 1),
    ],
)
def test_steps(request_, count):
    assert len(drafting.split_steps(request_)) == count


def test_a_commit_message_is_only_suggested(work, server, monkeypatch):
    make_repository(work, dirty=True)
    git(work, "config", "filter.trap.clean", "touch TRAPPED; cat")
    write(work / ".git/info/attributes", "* filter=trap\n")
    monkeypatch.setenv("SHELLHOOK_ASK_MODE", "auto")
    assert "git add -A && git commit -m 'Add notes; update util.py'" in invoke("ask", "write a commit message").output
    assert not (work / "TRAPPED").exists()
    git(work, "add", "src")
    monkeypatch.setenv("SHELLHOOK_BASE_URL", server.url)
    server.will(says("Fix util's $(edge)\n\nA body."))
    answer = ask("帮我写一个提交信息")
    assert (answer["command"], answer["runnable"]) == ("git commit -m 'Fix util'\\''s $(edge)'", False)
    assert "1 file changed" in server.heard
    assert "# edited" not in server.heard
    assert git(work, "rev-list", "--count", "HEAD") == "1\n"


def test_a_commit_message_warns_of_secrets_and_large_files_but_not_of_code(work):
    make_repository(work)
    write(
        work / "src/app.py",
        "password = read_password(prompt)\ntoken: str = settings.token\nkey = os.environ['API_KEY2']\n",
    )
    assert "warnings" not in ask("check my changes, then suggest a commit message")
    write(work / "src/util.py", 'DB_PASSWORD = "hunter2hunter2"\n')
    write(work / "new/id_rsa", "x")
    write(work / "new/deploy.sh", "curl -H x:ghp_" + "a1B2" * 9)
    write(work / "dump.bin", "x" * 6_000_000)
    for _ in ("as it is", "staged"):
        warnings = ask("look at my changes and write a commit message")["warnings"]
        assert {warning.split()[0] for warning in warnings} == {
            "src/util.py",
            "new/id_rsa",
            "new/deploy.sh",
            "dump.bin",
        }
        assert "hunter2" not in str(warnings)
        git(work, "add", "-A")
    git(work, "reset", "-q", "new", "dump.bin", "src/util.py")
    assert "warnings" not in ask("生成提交信息")


def test_habits_come_from_typed_commands_too(work, home):
    lines = [
        f"ls\nkubectl logs --tail=100 --timestamps pod-{n}\nvim {n}.txt\nmysql -uroot -phunter2 shop_database\n"
        for n in range(3)
    ]
    write(home / ".bash_history", "".join(lines))
    printed = invoke("history", "habits").stdout
    assert 'kubectl logs --tail=100 --timestamps "${1:?}"' in printed
    assert printed.count("() {") == 1


def test_history_lists_searches_exports_and_clears():
    remember("wc -l 'a%.txt'", result=history.RunResult(0, output="\x1b[2J Marker"))
    remember("ls")
    assert len(invoke("history").stdout.splitlines()) == 2
    assert [entry["id"] for entry in json.loads(invoke("history", "search", "--json", "marker", "%").stdout)] == [1]
    assert "\\x1b[2J Marker" in invoke("history", "show", 1).stdout
    assert json.loads(invoke("history", "export").stdout)[1]["exit_code"] == 0
    rows = list(csv.DictReader(io.StringIO(invoke("history", "export", "--format", "csv").stdout)))
    assert rows[1]["request"] == "'=about ls"
    assert shellhook("history", "clear", input="y\n").returncode == 2
    invoke("history", "clear", "--yes")
    with open(database.path(), "rb") as stored:
        assert b"Marker" not in stored.read()


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_habits_are_working_functions(work, shell):
    for name in ("a.txt", "'b c.txt'", "d.txt"):
        remember(f"wc -l {name} | tr -d ' '")
        remember("echo one; true", "say one")
        remember("echo two", "say\ntwo")
        remember("cat absent", result=history.RunResult(1))
    assert len(habits.find(history.recent(50), 3)) == 2
    write(work / "new file", "1\n2\n")
    script = invoke("history", "habits").stdout + "\ncount_lines 'new file'; say_one_say"
    assert subprocess.check_output([require(shell), "-c", script], text=True).split() == ["2newfile", "one", "two"]


@pytest.mark.parametrize(("words", "told"), [("", "say what you want"), ("x" * 4001, "at most 4,000 characters")])
def test_a_bad_request_gets_one_line(words, told):
    done = shellhook("ask", words)
    assert done.returncode
    assert told in done.stderr
    assert done.stderr.count("\n") == 1
