"""`shellhook review`, after real calls through the hook."""

import json
import sys

import pexpect
import pytest

from tests.support import git, write
from tests.undo.agent import Agent
from tests.undo.trees import shellhook


def start(folder, message, agent=None, host="claude-code"):
    agent = agent or Agent(host, folder)
    agent.turn += "y"
    agent.send(agent.host.turn_event, prompt=message)
    return agent


def reports(*arguments):
    return [json.loads(line) for line in shellhook("review", "--json", *arguments).stdout.splitlines()]


def test_a_turn_is_shown_whole_and_its_last_line_rewinds_it(dirty):
    agent = start(dirty, "Add a module, token=ghp_0123456789abcdefghijklmn\nSecond line")
    agent.writes("src/new.py", "one\n")
    agent.writes("src/new.py", "one\ntwo \x1b[2J\n")
    agent.runs("echo 'import new' >> src/app.py; git branch side")
    agent.runs("shellhook-canary")
    agent.call("Bash", command="git push origin side")
    shown = shellhook("review").stdout
    assert shown.startswith("Turns: 1 · files: 2 +3 -0 · git · denied: 1 · not covered: 1\n")
    for part in (
        "> Add a module, token=***\n",
        "--- /dev/null\n+++ b/src/new.py\n@@ -0,0 +1,2 @@\n+one\n+two \\x1b[2J\n",
        " # src/app.py\n+import new\n",
        "git: the branch side",
        "denied: shellhook-canary",
        "not covered: git push origin side",
    ):
        assert part in shown
    assert "+import new" not in shellhook("review", "--stat").stdout
    shellhook(*shown.rpartition("shellhook ")[2].split(), "--yes")
    assert not (dirty / "src/new.py").exists()
    assert shellhook("review").stdout.endswith("This turn has been undone.\n")


def test_turns_are_chosen_by_id_conversation_or_time(dirty):
    agent = start(dirty, "First")
    agent.writes("a.txt", "a\n")
    start(dirty, "Second", agent).runs("shellhook-canary")
    start(dirty, "Elsewhere", Agent("workbuddy", dirty, session="two")).writes("b.txt", "b\n")
    night = [each for each in reports("--since", "8h") if each["message"] != "Go on"]
    assert [(each["message"], len(each["files"]), len(each["stops"])) for each in night] == [
        ("First", 1, 0),
        ("Second", 0, 1),
        ("Elsewhere", 1, 0),
    ]
    entry = night[0]["rewind"].split()[-1]
    assert (reports(), reports(entry), reports("--conversation", entry)[1:]) == (night[2:], night[:1], night[:2])


def test_the_persons_edit_in_between_is_not_shown_as_the_agents(dirty):
    agent = start(dirty, "Edit")
    agent.runs("echo first >> src/app.py")
    write(dirty / "src/app.py", "mine\nfirst\n")
    agent.runs("echo second >> src/app.py")
    ((change,),) = (each["files"] for each in reports())
    assert (change["added"], change["removed"], "+mine" in change["diff"]) == (2, 0, False)


def test_what_a_call_did_not_name_is_marked(dirty):
    agent = start(dirty, "Build")
    agent.writes("named.txt", "one\n")
    agent.call("Bash", lambda: (write(dirty / "seen.txt"), git(dirty, "branch", "side")), command="some-tool")
    marked = [line.split()[1] for line in shellhook("review", "--stat").stdout.splitlines() if "a command ran" in line]
    assert marked == ["seen.txt", "git:"]


def test_a_file_that_the_agent_deletes_after_the_person_added_to_it_is_shown_as_deleted(dirty):
    agent = start(dirty, "Try")
    agent.writes("try.txt", "one\n")
    write(dirty / "try.txt", "one\nmine\n")
    agent.call("Bash", (dirty / "try.txt").unlink, command="some-tool")
    ((change,),) = (each["files"] for each in reports())
    assert change["change"] == "deleted"


def test_secrets_and_binary_files_are_only_named(dirty):
    agent = start(dirty, "Set up")
    agent.runs("echo KEY=plumtree >> .env; printf 'a\\0b' > pic.bin; echo 'password = \"hunter22\"' > src/db.py")
    shown = shellhook("review").stdout.partition("> Set up")[2]
    assert ("plumtree" in shown, "hunter22" in shown) == (False, False)
    assert all(words in shown for words in ("may hold secrets", "binary", '+password = "***"'))


def test_a_question_of_the_host_is_listed_with_its_answer(dirty):
    agent = start(dirty, "Tidy up")
    agent.more["permission_mode"] = "default"
    assert '"ask"' in agent.runs("rm -rf notes")
    assert "asked, and it ran: rm -rf notes" in shellhook("review").stdout


def test_a_denial_is_found_though_the_host_reported_no_message(dirty):
    agent = Agent("claude-code", dirty.parent)
    agent.folder, agent.session = dirty, "unheard"
    agent.runs("shellhook-canary")
    assert [stop["rule"] for report in reports() for stop in report["stops"]] == ["shellhook.canary"]


def test_a_terminal_gets_colour_through_the_pager(dirty, monkeypatch):
    start(dirty, "Edit").writes("a.txt", "a\n")
    monkeypatch.setenv("TERM", "xterm")
    less = write(dirty.parent / "bin/less", "#!/bin/sh\necho paged $LESS; cat\n")
    less.chmod(0o755)
    monkeypatch.setenv("PAGER", str(less))
    monkeypatch.delenv("LESS", raising=False)
    shown = pexpect.run(f"{sys.executable} -m shellhook review", encoding="utf-8", timeout=60)
    assert shown.startswith("paged FRX")
    assert "\x1b[32m+a" in shown


@pytest.mark.parametrize(
    ("arguments", "status", "told"),
    [([], 0, "No agent's turn"), (["nothing"], 1, "there is no entry"), (["--turn", "--since", "1h"], 2, "choose one")],
)
def test_with_nothing_to_show(work, arguments, status, told):
    done = shellhook("review", *arguments)
    assert (done.returncode, told in done.stdout + done.stderr) == (status, True)


def test_a_new_mode_is_shown_beside_the_counts(dirty):
    (dirty / "src/app.py").chmod(0o644)
    start(dirty, "Make it run").runs("chmod 755 src/app.py")
    assert "644 → 755" in shellhook("review", "--stat").stdout
