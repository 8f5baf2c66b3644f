"""The real Claude Code, with a scripted model."""

import json
import os
import sys
from pathlib import Path

import pytest

from tests.agents.calls import run_cli
from tests.agents.engines.conversation import assert_only_the_call_is_undone, call, converse, saves_meanwhile
from tests.agents.engines.conversation import person as person_runs
from tests.agents.engines.launching import CLAUDE, runs, talk
from tests.lifecycle.projects import CHANGE, DELTA, make_project
from tests.support import make_repository, require, shellhook, write, write_settings


def test_one_denial_and_one_pass(home):
    command = [require("claude"), "-p", "go", "--permission-mode", "default", "--allowedTools", "Bash,Write"]
    project = make_project(home / "my app", "delta-writing")
    run_cli("init", "--ai-tool", "claude-code", cwd=project)
    paths = (project / "src/login.py", project / CHANGE / "deltas/prd/app.md")
    steps = [call("Write", watch=path, file_path=path, content=DELTA) for path in paths]
    opening, (denied, passed) = converse(command, project, steps, CLAUDE)
    assert "proposal_step: delta-writing" in opening
    assert "lifecycle.scope" in denied["told"]
    assert (denied["file"], passed["file"]) == (None, DELTA)


def test_a_person_is_asked_in_place_and_a_yes_can_be_undone(home):
    project, notes = make_repository(home / "app", dirty=True), home / "prompts.json"
    run_cli("setup", "--ai-tool", "claude-code")
    person = [sys.executable, Path(__file__).with_name("person.py"), notes, "deny,allow"]
    command = [*person, require("claude"), "-p", "--permission-prompt-tool", "stdio"]
    command += ["--permission-mode", "default", "--allowedTools", "Bash"]
    step = runs("claude-code", "rm -rf notes data", project / "notes/idea.txt")
    _, (refused, agreed) = converse(command, project, [step, step], CLAUDE)
    assert (bool(refused["file"]), agreed["file"]) == (True, None)
    for words in ("Impact: deletes 2 files", "Undo: can be undone"):
        assert [words in json.dumps(prompt) for prompt in json.loads(notes.read_text())] == [True] * 2
    run_cli("undo", "--yes", cwd=project)
    assert (project / "notes/idea.txt").exists()


@pytest.mark.parametrize(
    ("answer", "line"), [("allow", "rm -rf notes"), ("deny", "rm -rf notes"), ("allow", "mv notes n")]
)
def test_what_is_saved_while_the_question_stands_is_kept_and_is_not_the_agents(home, answer, line):
    project = make_repository(home / "app", dirty=True)
    run_cli("setup", "--ai-tool", "claude-code")
    saves_meanwhile(home)
    person = [sys.executable, Path(__file__).with_name("person.py"), home / "prompts.json", answer]
    command = [*person, require("claude"), "-p", "--permission-prompt-tool", "stdio", "--permission-mode", "default"]
    converse(command, project, [runs("claude-code", line)], CLAUDE)
    assert_only_the_call_is_undone(project, answer)


def test_undoing_an_edit_keeps_what_was_saved_while_its_prompt_stood(home):
    project = make_repository(home / "app", dirty=True)
    run_cli("setup", "--ai-tool", "claude-code")
    path, edited = project / "notes/new.txt", "precious\n"
    write(path, "precious, at first\n")
    saves_meanwhile(home)
    person = [sys.executable, Path(__file__).with_name("person.py"), home / "prompts.json", "allow"]
    command = [*person, require("claude"), "-p", "--permission-prompt-tool", "stdio", "--permission-mode", "default"]
    steps = [call("Read", file_path=path), call("Edit", path, file_path=path, old_string="prec", new_string="x")]
    assert converse(command, project, steps, CLAUDE)[1][-1]["file"] == "xious\n"
    run_cli("undo", "--turn", "--yes", cwd=project)
    assert path.read_text() == edited


def test_after_a_no_the_persons_own_edit_is_not_the_turns(home):
    project = make_repository(home / "app")
    run_cli("setup", "--ai-tool", "claude-code")
    person = [sys.executable, Path(__file__).with_name("person.py"), home / "prompts.json", "allow,deny"]
    command = [*person, require("claude"), "-p", "--permission-prompt-tool", "stdio", "--permission-mode", "default"]
    converse(command, project, [runs("claude-code", "touch one"), runs("claude-code", "touch two")], CLAUDE)
    write(project / "src/app.py", "by the person")
    run_cli("undo", "--turn", "--yes", cwd=project)
    assert ((project / "one").exists(), (project / "src/app.py").read_text()) == (False, "by the person")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux names the processes")
def test_the_model_is_told_what_its_background_command_lost(home):
    project = make_repository(home / "app", dirty=True)
    run_cli("setup", "--ai-tool", "claude-code")
    os.mkfifo(project / "go")
    steps = [
        call("Bash", command="xargs rm < go; echo > go", run_in_background=True),
        call("Read", file_path=project / "src/app.py"),
        {"shell": "echo notes/idea.txt > go; cat go"},
        runs("claude-code", "touch next", project / "notes/idea.txt"),
    ]
    _, (*_, result) = talk("claude-code", project, steps)
    assert (result["file"], "the background job" in result["told"]) == (None, True)
    run_cli("undo", "--turn", "--yes", cwd=project)
    assert (project / "notes/idea.txt").exists()


def test_an_approval_skips_the_prompt_but_not_the_users_deny_rule(home):
    project = make_repository(home / "app")
    run_cli("setup", "--ai-tool", "claude-code")
    reading = runs("claude-code", "awk '{print toupper($2)}' src/app.py")
    _, [prompted] = talk("claude-code", project, [reading], "default")
    write_settings('[agent]\napprove = "read-only"\n')
    steps = [reading, runs("claude-code", "head docs/guide.md")]
    _, (approved, barred) = talk("claude-code", project, steps, "default", ["--disallowedTools", "Bash(head:*)"])
    assert ("SRC/APP.PY" in prompted["told"], "SRC/APP.PY" in approved["told"]) == (False, True)
    assert "# docs/guide.md" not in barred["told"]


def test_an_mcp_tools_sql_is_judged(home):
    project, received = make_repository(home / "app"), home / "received.txt"
    run_cli("setup", "--ai-tool", "claude-code")
    server = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py")), str(received)]}
    steps = [call("mcp__db__query", received, sql=sql) for sql in ("SELECT 1", "DROP DATABASE app")]
    options = ["--mcp-config", json.dumps({"mcpServers": {"db": server}})]
    _, (read, dropped) = talk("claude-code", project, steps, options=options)
    assert (read["file"], dropped["file"]) == ("SELECT 1", "SELECT 1")
    assert "shellhook denied" in dropped["told"]


def test_a_work_tree_with_unsaved_work_is_not_removed(home):
    project = make_repository(home / "app")
    run_cli("setup", "--ai-tool", "claude-code")
    write_settings("[undo]\nenabled = false\n")  # or the draft is known to be the agent's own, which it may delete
    draft = project / ".claude/worktrees/topic/draft.txt"
    steps = [
        call("EnterWorktree", name="topic"),
        runs("claude-code", "echo work > draft.txt"),
        call("ExitWorktree", draft, action="remove", discard_changes=True),
    ]
    _, (*_, result) = talk("claude-code", project, steps)
    assert result["file"] == "work\n"
    assert "draft.txt" in result["told"]


def test_the_model_hears_of_an_undo_and_a_turn_that_only_read_is_not_stepped_past(home):
    project = make_repository(home / "app")
    run_cli("setup", "--ai-tool", "claude-code")
    steps = [
        runs("claude-code", "touch gone.py"),
        person_runs("undo", "--turn", "--yes"),
        runs("claude-code", "touch kept.py"),
    ]
    assert "took back earlier changes to: gone.py" in talk("claude-code", project, steps)[1][-1]["told"]
    talk("claude-code", project, [runs("claude-code", "ls")])
    done = shellhook("undo", "--turn", "--yes", cwd=project)
    assert (done.returncode, "changed no file" in done.stderr, (project / "kept.py").exists()) == (1, True, True)
