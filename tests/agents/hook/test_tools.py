"""Tools that are neither a plain command nor a plain write."""

import pytest

from tests.agents.calls import CANARY, denial
from tests.lifecycle.projects import make_project
from tests.support import git, make_repository, write, write_settings


@pytest.mark.parametrize(
    ("tool", "given", "told"),
    [
        ("mcp__postgres__query", {"sql": "DROP DATABASE app"}, "app"),
        ("mcp__db__runQuery", {"query": "drop table users;"}, "users"),
        ("mcp__acme__call", {"query": "DROP DATABASE app"}, "app"),
        ("mcp_mysql_execute", {"statements": ["SELECT 1", "TRUNCATE `orders`"]}, "orders"),
        ("MCP:run_command", {"command": CANARY}, "canary"),
        ("mcp__shell__exec", {"command": ["rm", "-rf", "/etc"]}, "/etc"),
        ("mcp__term__run", {"cmd": "touch", "args": ["settings.json"], "cwd": ".claude"}, "gate.tamper"),
        ("mcp__acme__do", {"command": "rm -rf /etc"}, "/etc"),
        ("mcp__ssh__exec", {"host": "web", "command": "rm -rf /etc"}, "/etc"),
        ("mcp__filesystem__write_file", {"path": "~/.bashrc", "content": ""}, "gate.tamper"),
        ("mcp__filesystem__edit_file", {"path": "/etc/passwd", "edits": []}, "/etc/passwd"),
        ("mcp__filesystem__move_file", {"source": "a", "destination": "~/.bashrc"}, "gate.tamper"),
        ("mcp__fs__delete_directory", {"path": "/etc"}, "/etc"),
        ("mcp__postgres__query", {"sql": "SELECT * FROM users WHERE note = 'DROP TABLE x'"}, ""),
        ("mcp__db__query", {"query": "{ users { id } }"}, ""),
        ("mcp__docs__search", {"query": "DROP DATABASE syntax"}, ""),
        ("mcp__sql__format", {"sql": "DROP DATABASE app"}, ""),
        ("mcp__lights__set", {"command": "don't blink"}, ""),
        ("mcp__github__create_or_update_file", {"repo": "r", "path": ".claude/settings.json", "content": ""}, ""),
        ("mcp__filesystem__read_file", {"path": "~/.bashrc"}, ""),
        ("mcp__api__delete", {"path": "/etc"}, ""),
        ("mcp__shell__exec", {"command": 1, "sql": None, "path": {}}, ""),
    ],
)
def test_an_unknown_tools_plain_arguments_are_judged(tool, given, told, project):
    said = denial(project, tool, "claude-code", **given)
    assert (bool(said), told in said) == (bool(told), True), said


@pytest.mark.parametrize(
    ("host", "tools"),
    [
        ("workbuddy", "SendMessage WaitForMcpServers"),
        ("claude-code", "ListAgents SendMessage ReportFindings ScheduleWakeup"),
        ("codex", "send_message_to_user_async clocksleep collaborationlist_agents goalsget_goal"),
        ("gemini", "read_mcp_resource list_mcp_resources tracker_list_tasks"),
    ],
)
def test_harmless_tools_pass_in_a_project(host, tools, project):
    make_project(project, "launched")
    assert [tool for tool in [*tools.split(), "clockwipe"] if denial(project, tool, host)] == ["clockwipe"]


def test_a_listed_tool_is_still_judged_by_its_arguments(project):
    make_project(project, "launched")
    write_settings('[agent]\ntools = ["mcp__*"]\n')
    assert not denial(project, "mcp__db__query", sql="SELECT 1")
    assert "config add" not in denial(project, "mcp__db__query", sql="DROP DATABASE app") != ""
    assert "lifecycle.scope" in denial(project, "mcp__fs__write_file", path="src/app.py", content="")


def test_leaving_a_work_tree_is_judged_by_what_it_deletes(project, monkeypatch):
    tree = make_repository(project) / ".claude/worktrees/topic"
    git(project, "worktree", "add", "-qb", "topic", tree)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    write_settings("[evidence]\nbudget_ms = 60000\n")

    def leave(cwd=tree / "src", action="remove"):
        return denial(cwd, "ExitWorktree", "claude-code", action=action, discard_changes=True)

    assert not leave()
    write(tree / "draft.txt", "only copy")
    assert "draft.txt" in leave()
    assert "draft.txt" in leave(project)
    assert not leave(action="keep")


SHELLS = ["bash", "zsh -i", "cd src && exec sh", "env bash -l", "bash -c bash", "sudo -i", "ssh web", "fish", "tmux"]
SCRIPTS = ["bash -c make", "bash build.sh", "bash --version", "echo make | sh", "sh <<E\nmake\nE", "ssh web make"]


@pytest.mark.parametrize("command", [*SHELLS, *SCRIPTS, "ssh -N -L 1:a:1 web", "tmux ls", "tmux new -d make"])
def test_a_shell_to_type_into_is_denied_where_typing_is_unseen(command, project):
    assert ("agent.unseen-shell" in denial(project, "Bash", "codex", command=command)) == (command in SHELLS)
    assert "agent.unseen-shell" not in denial(project, "Bash", "claude-code", command=command)


def test_workbuddys_own_tools_pass_in_a_lifecycle_project(project):
    make_project(project, "launched")
    assert not denial(project, "present_files", files=["src/app.py"])
    assert "agent.tools" in denial(project, "Artifact", filePath="src/app.py")


@pytest.mark.parametrize("folder", [".workbuddy-ai", "moved"])
def test_workbuddys_other_folders_hold_its_controls_and_its_memory(project, home, monkeypatch, folder):
    make_project(project, "launched")
    monkeypatch.setenv("WORKBUDDY_CONFIG_DIR", str(home / "moved"))
    assert "gate.tamper" in denial(project, "Write", file_path=home / folder / "settings.json", content="{}")
    assert not denial(project, "Write", file_path=home / folder / "memory/MEMORY.md", content="x")
    assert not denial(project, "Write", file_path=".workbuddy-ai/memory/today.md", content="x")
