"""Hosts' plans and memory, temporary files and work trees."""

import os
import pathlib

import pytest

from shellhook import undo
from shellhook.core.model import Effect
from shellhook.lifecycle.project import layout, state
from shellhook.lifecycle.verify import fingerprint
from tests.lifecycle.agent import Agent
from tests.lifecycle.enforce.test_shell import agent, rules
from tests.lifecycle.enforce.test_writes import denials, tool
from tests.lifecycle.projects import CHANGE, make_project
from tests.support import check, git, write, write_settings

NOTES = (
    *("~/.claude/plans/a.md", "~/.claude/projects/-app/memory/MEMORY.md", ".workbuddy/memory/MEMORY.md"),
    *("~/.codebuddy/plans/a.md", "~/.codex/memories/a.md", "~/.gemini/tmp/app/1/plans/a.md", "~/.qwen/plans/a.md"),
    *(".cursor/plans/a.md", "~/.copilot/session-state/1/plan.md", ".opencode/plans/a.md"),
)


@pytest.mark.parametrize("step", ["initial", "launched"])
def test_a_hosts_plans_and_memory_are_its_own_but_not_its_settings(project, home, step):
    root = project(step)
    assert [path for path in NOTES if tool(path, "overwrite").action != "allow"] == []
    write(home / ".claude/plans/a.md").with_name("link").symlink_to(home / ".claude/settings.json")
    os.link(root / layout.CONFIG, home / ".claude/plans/hard")
    for name in ("settings.json", "plans/../settings.json", "plans/link", "plans/hard", "projects/-app/1.jsonl"):
        assert tool(f"~/.claude/{name}").action == "deny", name
    write(root / layout.CONFIG, "{")
    assert tool(NOTES[0]).action == "allow"


def test_a_hosts_folder_may_be_moved_or_linked(project, home, monkeypatch):
    project("launched")
    (home / ".codex").symlink_to(write(home / "dotfiles/codex/x").parent)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    paths = ("~/.codex/memories/a.md", "~/work/plans/a.md", "~/plans/a.md")
    assert [tool(path).action for path in paths] == ["allow", "allow", "deny"]


def test_memory_is_never_read(repository):
    root = repository("coding")
    before, host = fingerprint.take(state.read(str(root))), Agent(root)
    for path in NOTES[1:3] * 2:
        given = {"file_path": path, "content": "remember this"}
        assert host.ask("Write", given) == host.carry_out("Write", given) == ""
    host.run("make --version; touch logos/changes/add-login/note")
    kept = [f"{folder}/{name}" for folder, _, names in os.walk(undo.store_path()) for name in names]
    assert kept
    assert not any(b"remember this" in pathlib.Path(path).read_bytes() for path in kept)
    assert fingerprint.take(state.read(str(root))) == before


@pytest.mark.parametrize(
    ("step", "shell", "passes"), [("initial", "strict", True), ("writing", "scoped", True), ("coding", "strict", False)]
)
def test_temporary_files_and_work_trees_pass_but_for_strict(repository, home, tmp_path, step, shell, passes):
    root = repository(step)
    write_settings(f'[agent]\nshell = "{shell}"\n')
    git(root, "worktree", "add", "-q", str(home / "side"))
    assert (tool(tmp_path / "a.txt").action == "allow") is passes
    assert (tool(home / "side" / CHANGE / "tasks.md").action == "allow") is passes
    entering = check("", actor="agent", effects=[Effect("tool", "EnterWorktree")], tool="EnterWorktree")
    assert (entering.action == "allow") is passes


def test_a_temporary_folder_is_no_way_into_a_project(repository, tmp_path, home, monkeypatch):
    root = repository("writing")
    (tmp_path / "soft").symlink_to(root / "src")
    os.link(root / "src/util.py", tmp_path / "hard")
    other = make_project(tmp_path / "other", "launched")
    assert all(denials(tool(path)) for path in (tmp_path / "soft/a.py", tmp_path / "hard", other / "src/a.py"))
    assert rules(agent(f"rm -rf {tmp_path}", cwd=other)) == {"lifecycle.outside"}
    assert rules(agent(f"rm -rf {other}", cwd=other)) == {"lifecycle.control"}
    assert not rules(agent(f"rm -rf {other}"))
    monkeypatch.setenv("TMPDIR", str(home / "scratch"))
    assert (tool("~/scratch/a").action, tool("~/a").action) == ("allow", "deny")


@pytest.mark.parametrize("place", ["../side", ".claude/worktrees/side"])
def test_a_work_tree_is_held_to_the_projects_step(repository, place):
    root = repository("launched")
    git(root, "worktree", "add", "-q", place)
    side = (root / place).resolve()
    make_project(root, "writing")
    assert denials(tool(side / "src/app.py")) == {"lifecycle.scope"}
    make_project(root, "coding")
    assert tool("src/app.py", cwd=side, project=str(root)).action == "allow"
    assert not rules(agent("make && git commit -am x && git switch -d HEAD", cwd=side, project=str(root)))
    assert not rules(agent(f"rm -rf {side}"))
    assert not rules(agent("git worktree add ../new && cd ../new && make > out.txt"))
    assert denials(tool(side / layout.GUARD)) == {"lifecycle.control"}
    write(side / "logos/changes/own/proposal.md")
    write(side / layout.GUARD, '{"activeChange": "own"}')
    assert denials(tool(side / "src/app.py")) == {"lifecycle.scope"}


def test_a_folder_cannot_claim_to_be_a_work_tree(repository, home):
    root = repository("coding")
    git(root, "worktree", "add", "-q", "../side")
    write(home / "fake/.git", (home / "side/.git").read_text())
    assert denials(tool(home / "fake/a.txt")) == {"lifecycle.outside"}
