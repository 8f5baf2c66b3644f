"""An agent's calls through the hook, which the tests then really carry out."""

import json
import os
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest

from shellhook.core import installation
from shellhook.core.errors import UserError
from shellhook.store import decisions
from shellhook.undo.store import Store
from tests.agents.calls import HOSTS
from tests.support import git, write, write_settings
from tests.undo.agent import Agent
from tests.undo.trees import begin, entries, open_lines, run, shellhook, snapshot, undo


@pytest.mark.parametrize("host", HOSTS)
def test_a_turn_and_a_conversation_are_taken_back(dirty, host):
    start, agent = snapshot(dirty), Agent(host, dirty)
    agent.runs("echo first >> src/util.py")
    after_first = snapshot(dirty)
    agent.new_turn()
    agent.runs("echo second >> src/util.py; mkdir made")
    told = agent.runs("echo notes/idea.txt | xargs -I{} sh -c ': > {}'")
    assert "emptied 1 file with no other copy: notes/idea.txt" in told
    assert "-second" in undo("--turn", "--diff")
    undo("--turn", "--yes")
    assert snapshot(dirty) == after_first
    agent.new_turn()
    agent.runs("touch third")
    undo("--conversation", "--yes")
    assert snapshot(dirty) == start


def test_the_persons_edit_within_a_turn_survives_its_rewind(dirty):
    agent = Agent("claude-code", dirty)
    agent.writes("src/app.py", "agent")
    agent.writes("new/deep/file", "agent")
    write(dirty / "src/app.py", "person")
    agent.writes("src/app.py", "agent again")
    with pytest.raises(UserError, match="the rest is back"):
        undo("--turn", "--yes")
    assert ((dirty / "src/app.py").read_text(), (dirty / "new").exists()) == ("person", False)


def test_a_subagents_calls_belong_to_the_turn(dirty):
    before, agent = snapshot(dirty), Agent("workbuddy", dirty)
    agent.writes("a", "main")
    agent.call("Agent", prompt="do")
    helper = Agent("workbuddy", dirty, session="its own", subagent="agent-1")
    helper.turn = "its own"
    helper.runs("touch b")
    undo("--turn", "--yes")
    assert snapshot(dirty) == before


def ends_unheard(host, folder, command):
    """The call runs, and only the transcript says when it ended. Return once files get a plainly later time."""
    agent, transcript = Agent(host, folder), folder.parent / "transcript.jsonl"
    agent.calls, agent.more = 1, {"transcript_path": transcript}
    assert agent.send(agent.host.tool_event, tool_name="Bash", tool_input={"command": command}) == (0, "")
    subprocess.run(["bash", "-c", command], cwd=folder, check=True)
    end = time.time()
    moment = datetime.fromtimestamp(end, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    record = {
        "workbuddy": {"type": "function_call_result", "callId": "one1", "timestamp": int(end * 1000)},
        "claude-code": {"message": {"content": [{"tool_use_id": "one1"}]}, "timestamp": moment, "toolUseResult": "No"},
        "codex": {"timestamp": moment, "payload": {"call_id": "one1", "output": "aborted by user"}},
    }[host]
    while write(transcript, json.dumps(record) + "\n").stat().st_ctime < end + 0.05:
        continue


@pytest.mark.parametrize("host", ["workbuddy", "claude-code", "codex"])
def test_what_plainly_came_after_an_unheard_end_is_left_out(dirty, host):
    ends_unheard(host, dirty, "touch by-agent")
    write(dirty / "src/app.py", "by the person")
    (dirty / "notes/idea.txt").unlink()
    assert "later, another program deleted notes/idea.txt" in undo("--turn", "--yes")
    assert [(dirty / name).exists() for name in ("by-agent", "notes/idea.txt")] == [False, False]
    assert (dirty / "src/app.py").read_text() == "by the person"


def test_a_server_that_outlives_a_turn_of_codex_does_not_own_later_edits(dirty):
    agent, transcript = Agent("codex", dirty), dirty.parent / "transcript.jsonl"
    agent.more = {"transcript_path": transcript}
    agent.send("PreToolUse", tool_name="Bash", tool_input={"command": "./serve"})
    write(dirty / "by-agent", "x")
    end = time.time()
    told = [{"call_id": "one0", "output": "Process running with session ID 7\nOutput:"}, {"type": "task_complete"}]
    moment = datetime.fromtimestamp(end, UTC).isoformat()
    write(transcript, "".join(json.dumps({"timestamp": moment, "payload": each}) + "\n" for each in told))
    while write(dirty / "src/app.py", "by the person").stat().st_ctime < end + 0.05:
        continue
    undo("--turn", "--yes")
    assert ((dirty / "by-agent").exists(), (dirty / "src/app.py").read_text()) == (False, "by the person")


def test_a_slow_command_of_codex_stays_open_beside_the_next_call(dirty):
    agent, transcript = Agent("codex", dirty), dirty.parent / "transcript.jsonl"
    agent.more, before = {"transcript_path": transcript}, snapshot(dirty)
    agent.send("PreToolUse", tool_name="Bash", tool_input={"command": "./slow"})
    write(transcript, json.dumps({"payload": {"call_id": "one0", "output": "Process running with session ID 7"}}))
    agent.runs("cat src/app.py")
    write(dirty / "src/app.py", "by the slow command")
    agent.calls = 0
    agent.send("PostToolUse", tool_name="Bash", tool_input={"command": "./slow"})
    undo("--turn", "--yes")
    assert snapshot(dirty) == before


def test_a_file_that_a_background_command_names_is_of_its_turn(dirty):
    agent, jobs = Agent("claude-code", dirty), []
    given = {"command": "read go; rm src/app.py", "run_in_background": True}
    later = ["sh", "-c", given["command"]]
    agent.call("Bash", lambda: jobs.append(subprocess.Popen(later, cwd=dirty, stdin=subprocess.PIPE)), **given)
    jobs[0].communicate(b"\n")
    undo("--turn", "--yes")
    assert (dirty / "src/app.py").exists()


def test_a_call_keeps_its_changes_when_its_host_is_brought_back_with_fg(dirty, monkeypatch):
    monkeypatch.setenv("SHELLHOOK_SESSION", "outer")

    def resumes_and_runs():
        begin("./resume", dirty, session="outer")
        (dirty / "notes/idea.txt").unlink()

    Agent("claude-code", dirty).call("Bash", resumes_and_runs, command="./tidy")
    assert (open_lines(), [entry.marks for entry in entries()]) == ([], [[]])
    undo("--turn", "--yes")
    assert (dirty / "notes/idea.txt").exists()


def test_the_line_that_starts_an_agent_owns_nothing_from_then_on(dirty, monkeypatch):
    monkeypatch.setenv("SHELLHOOK_SESSION", "outer")
    running, _ = begin("claude", dirty, session="outer")
    agent = Agent("claude-code", dirty)
    agent.send("SessionStart")
    write(dirty / "src/app.py", "in an editor")
    agent.runs("touch a")
    running.end()
    assert [entry.info.actor for entry in entries()] == ["other", "agent"]


@pytest.mark.parametrize("afterwards", ["touch src/new.py", "rm src/app.py", "true"])
def test_a_deletion_stays_the_calls_unless_it_plainly_came_later(dirty, afterwards):
    ends_unheard("workbuddy", dirty, "ls src | tail -n 1 | sed s,^,src/, | xargs rm")
    subprocess.run(afterwards.split(), cwd=dirty, check=True)
    assert ("noticed only after it had ended" in undo("--turn", "--yes")) == (afterwards != "true")
    assert (dirty / "src/util.py").exists()


@pytest.mark.parametrize("host", ["workbuddy", "claude-code"])
@pytest.mark.parametrize("given", [{"command": "./later", "run_in_background": True}, {"command": "nohup ./later &"}])
def test_what_a_background_command_loses_is_of_its_turn(dirty, host, given):
    agent, jobs = Agent(host, dirty), []
    agent.runs("touch earlier")
    agent.new_turn()
    later = ["sh", "-c", "read go; rm notes/idea.txt"]
    agent.call("Bash", lambda: jobs.append(subprocess.Popen(later, cwd=dirty, stdin=subprocess.PIPE)), **given)
    agent.call("Read", file_path="src/app.py")
    with pytest.raises(UserError, match="For what came before it: shellhook undo --turn"):
        undo("--turn", "--yes")
    write(dirty / "src/app.py", "by the person")
    jobs[0].communicate(b"\n")
    told = agent.call("Read", file_path="src/app.py")
    assert "the background job" in told and "notes/idea.txt" in told
    undo("--turn", "--yes")
    assert [(dirty / name).exists() for name in ("earlier", "notes/idea.txt")] == [True, True]
    assert ((dirty / "src/app.py").read_text(), open_lines()) == ("by the person", [])


@pytest.mark.parametrize("host", ["workbuddy", "claude-code"])
def test_an_agent_may_delete_its_own_files_and_revert_its_own_edits(dirty, host):
    agent, other = Agent(host, dirty), Agent(host, dirty, session="two")
    agent.writes("repro/case.py", "x")
    assert not agent.runs("mkdir repro/out clone; echo y > repro/out/log.txt; git -C clone init -q")
    agent.writes("src/app.py", "the agent's edit")
    agent.writes("src/util.py", "on top of the person's")
    agent.runs("mkdir box; mv notes/idea.txt box/; mkdir shared; touch shared/a")
    run("echo mine > shared/b", dirty)
    for command in ("rm -rf repro", "git checkout src/app.py"):
        assert "denied" in other.runs(command), command
    for command in ("git checkout src/util.py", "git reset --hard", "rm -rf box", "rm -rf shared", "rm -rf repro data"):
        assert "denied" in agent.runs(command), command
    for command in ("rm -rf repro clone", "git checkout src/app.py"):
        assert agent.runs(command) == "", command
    assert "app.py" not in git(dirty, "status", "--short")


def test_an_agent_can_neither_read_the_store_nor_use_it(dirty, home):
    agent = Agent("workbuddy", dirty)
    agent.runs("touch a")
    (dirty / "door").symlink_to(Store().root)
    for command in ("cat door/format", "grep -r KEY ~/.local/share/shellhook", "strings ~/.local/share/sh*/undo/*/*/*"):
        assert "undo.read-store" in agent.runs(command), command
    assert "undo.read-store" in agent.call("Read", file_path=f"{Store().root}/format")
    assert "undo.read-store" in agent.call("Grep", pattern="KEY", path="door")
    assert "denied" in agent.runs("shellhook undo --purge --yes")
    assert agent.runs("ls ~/*/*/*/* docs/undo* 2>&1 | wc -l") == agent.call("Read", file_path="src/app.py") == ""


def test_a_deletion_that_cannot_be_kept_is_logged(dirty):
    write_settings("[undo]\nmax_command_mb = 1")
    write(dirty / "model.ckpt", "x" * 2_000_000)
    assert Agent("workbuddy", dirty).runs("rm model.ckpt") == ""
    assert [row["rule"] for row in decisions.recent(5, "", "", 0)] == ["undo.not-kept"]
    with pytest.raises(UserError, match="did not cover"):
        undo("--yes")
    assert not os.path.exists(dirty / "model.ckpt")
    assert len(entries()) == 1


def test_an_overlap_is_marked_but_not_with_the_line_that_started_the_agent(dirty, monkeypatch):
    monkeypatch.setenv("SHELLHOOK_SESSION", "outer")
    begin("claude", dirty, session="outer")
    agent = Agent("claude-code", dirty)
    agent.runs("touch a")
    begin("./build", dirty, session="beside")
    agent.runs("touch b")
    agent.call("Bash", (dirty / "c").touch, command="./make-c")
    assert [entry.marks for entry in entries()] == [[], [], ["overlapped"]]


@pytest.mark.parametrize(
    ("saved", "command"),
    [
        ("src/app.py", "git checkout src/app.py"),
        ("docs/draft.md", "rm -rf docs"),
        ("repro/case.py", "rm -rf repro"),
    ],
)
def test_what_the_person_saves_during_a_command_is_not_the_agents(dirty, saved, command):
    agent = Agent("claude-code", dirty)
    agent.writes("repro/case.py", "the agent's")
    agent.call("Bash", lambda: write(dirty / saved, "the person's"), command="pytest src/app.py docs repro/case.py")
    assert "denied" in agent.runs(command)


def test_what_its_commands_name_or_put_into_its_own_folder_is_the_agents(dirty):
    agent = Agent("claude-code", dirty)
    agent.runs("mkdir repro; sed -i 's/^/# /' src/a*.py")
    for run_number in "12":
        agent.call("Bash", lambda text=run_number: write(dirty / "repro/result.csv", text), command="./measure")
    agent.call("Bash", lambda: write(dirty / "docs/report.csv", "x"), command="./report > docs/report.csv")
    agent.call("Bash", lambda: write(dirty / "results/a.csv", "x"), command="./measure")
    assert [agent.runs(command) for command in ("rm -rf repro docs results", "git checkout src/app.py")] == ["", ""]


def test_a_rewind_after_the_persons_commit_takes_the_files_back_and_keeps_that_commit(dirty):
    before, agent = (dirty / "src/app.py").read_text(), Agent("claude-code", dirty)
    agent.runs("echo more >> src/app.py; git -c user.name=A -c user.email=a@example.com commit -qm Agent src/app.py")
    git(dirty, "commit", "-qam", "Person")
    done = shellhook("undo", "--turn", "--yes")
    assert (done.returncode, "--force would also drop later commits" in done.stderr) == (1, True)
    assert (git(dirty, "log", "-1", "--format=%s").strip(), (dirty / "src/app.py").read_text()) == ("Person", before)


def test_a_call_whose_host_dies_at_its_question_ends_there(dirty, home):
    fields = {"cwd": str(dirty), "tool_name": "Bash", "tool_input": {"command": "rm -rf notes"}, "tool_use_id": "1"}
    fields |= {
        "session_id": "one",
        "prompt_id": "one",
        "permission_mode": "default",
        "transcript_path": str(write(home / "transcript.jsonl")),
    }
    hooking = f"{sys.executable} -I -S {installation.LAUNCHER} hook claude-code; true"
    host = [sys.executable, "-c", f"import os; os.system({hooking!r})"]
    assert '"ask"' in subprocess.run(host, input=json.dumps(fields), capture_output=True, text=True).stdout
    deadline = time.monotonic() + 60
    while open_lines():
        assert time.monotonic() < deadline
        time.sleep(0.05)
    write(dirty / "src/app.py", "by the person")
    with pytest.raises(UserError, match="changed no file"):
        undo("--turn", "--yes")
