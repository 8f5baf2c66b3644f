"""Programs that the gate cannot read really run here, in a scratch project, and the checkpoint shows what they did."""

import json
import os

import pytest

from shellhook import undo
from shellhook.core import folders
from shellhook.lifecycle.project import layout
from tests.lifecycle.agent import Agent
from tests.lifecycle.projects import CHANGE
from tests.support import git, write, write_settings

EDIT = ("Write", {"file_path": "src/new.py", "content": "x"})
OTHER = "logos/changes/other/tasks.md"


@pytest.fixture
def root(repository):
    folder = repository("coding")
    write(folder / OTHER, "- [ ] Wait\n")
    write(folder / ".claude/settings.json", '{"hooks": {}}')
    return folder


def program(home, script):
    """A program that is found by its name, so that the gate does not read it."""
    path = write(home / "bin/frobnicate", f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return "frobnicate"


@pytest.fixture(autouse=True)
def programs(home, monkeypatch):
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")


@pytest.mark.parametrize(
    ("script", "name"),
    [
        (f"touch {CHANGE}/VERIFY_PASS", f"{CHANGE}/VERIFY_PASS"),
        (f"echo more >> {OTHER}", OTHER),
        (f"rm {layout.CONFIG}", layout.CONFIG),
        (f"sed -i.o s/launched/initial/ {layout.MANIFEST}", layout.MANIFEST),
        (f"""echo '{{"activeChange": "other"}}' > {layout.GUARD}""", layout.GUARD),
        ("echo {} > .claude/settings.json", ".claude/settings.json"),
        ("git config core.hooksPath src", ".git/config"),
        ("mkdir -p .git/hooks; echo true > .git/hooks/pre-commit", ".git/hooks/pre-commit"),
    ],
)
def test_a_changed_control_stops_writes_until_it_is_undone(root, home, run, script, name):
    agent = Agent(root)
    assert f"that changed {name}" in agent.run(program(home, script))
    told = agent.ask(*EDIT)
    assert all(words in told for words in (name, "lifecycle.held", "shellhook accept"))
    assert run("undo", "--yes")[0] == 0
    assert agent.ask(*EDIT) == ""


@pytest.mark.parametrize(
    "script",
    [
        f"echo x > src/made.py; echo more >> {CHANGE}/tasks.md; git add -A; git commit -qm More",
        "git remote add origin ../nowhere; git branch side; git config branch.side.remote origin",
        f"echo >> {layout.CONFIG}; echo 'more: 1' >> {layout.MANIFEST}",
        """echo '{"permissions": {"allow": ["Bash(make)"]}}' > .claude/settings.local.json""",
        "git worktree add -q .worktrees/side",
    ],
)
def test_ordinary_work_is_no_cause(root, home, script):
    agent = Agent(root)
    assert agent.run(program(home, script)) == ""
    assert agent.ask(*EDIT) == ""
    assert os.listdir(folders.data() + "/holds") == []


@pytest.mark.parametrize("host", ["claude-code", "workbuddy"])
def test_only_a_person_accepts(root, home, run, host):
    agent = Agent(root, host)
    agent.run(program(home, f"touch {CHANGE}/VERIFY_PASS"))
    assert "lifecycle.held" in agent.ask("Bash", {"command": "git commit -m x"})
    assert "lifecycle.held" in Agent(home, host).ask("Write", {"file_path": str(root / "src/a.py"), "content": ""})
    assert "shellhook.accept" in Agent(home, host).ask("Bash", {"command": "shellhook accept"})
    assert agent.ask("Bash", {"command": "git status | head"}) == ""
    assert agent.ask("Write", {"file_path": "~/.claude/plans/a.md", "content": ""}) == ""
    assert "VERIFY_PASS" in run("status")[1]
    assert "shellhook archive" not in run("next")[1]
    fields = json.loads(run("status", "--format", "json")[1].splitlines()[-1])
    assert (fields["held"][0]["paths"], fields["writable"]) == ([str(root / CHANGE / "VERIFY_PASS")], [])
    status, said = run("archive")
    assert (status, "shellhook accept" in said) == (1, True)
    assert run("undo", "--purge", "--yes")[0] == 0
    assert "lifecycle.held" in agent.ask(*EDIT)
    assert "VERIFY_PASS" in run("accept")[1]
    assert agent.ask(*EDIT) == ""
    assert "Nothing" in run("accept")[1]


def test_a_script_cannot_accept_for_itself(root, home):
    agent = Agent(root)
    agent.run(program(home, f"touch {CHANGE}/VERIFY_PASS; python -m shellhook accept"))
    assert "lifecycle.held" in agent.ask(*EDIT)


def test_the_project_is_watched_from_another_folder(root, home, tmp_path):
    agent = Agent(root)
    agent.cwd = tmp_path
    assert "that changed" in agent.run(program(home, f"touch {root}/{CHANGE}/VERIFY_PASS"))


def test_the_persons_next_command_is_not_taken_for_the_agents(root, home, run):
    agent = Agent(root, "workbuddy")
    agent.run(program(home, "true"))
    assert run("archive", "--abandon")[0] == 0
    assert run("change", "more")[0] == 0
    assert agent.ask("Write", {"file_path": "logos/changes/more/tasks.md", "content": ""}) == ""


@pytest.mark.parametrize("setting", ["enabled = false", 'exclude = ["logos"]', 'exclude = ["logos/changes/*"]'])
def test_with_no_checkpoint_only_listed_programs_and_git_pass(root, setting):
    write_settings(f'[agent]\nshell = "scoped"\ncommands = ["pytest"]\n[undo]\n{setting}\n')
    agent = Agent(root)
    for command in ("frobnicate", "git apply my.patch"):
        assert "lifecycle.unwatched" in agent.ask("Bash", {"command": command})
    assert agent.ask("Bash", {"command": "pytest && git commit -am x"}) == ""


def test_a_checkpoint_that_fails_stops_the_program(root):
    agent = Agent(root)
    agent.run("touch src/a.py")
    os.rename(undo.store_path() + "/pending", undo.store_path() + "/away")
    write(undo.store_path() + "/pending")
    assert "not complete" in agent.ask("Bash", {"command": "frobnicate"})


def test_a_checkpoint_that_runs_out_of_time_stops_the_program(root, monkeypatch):
    agent = Agent(root)
    monkeypatch.setenv("SHELLHOOK_UNDO_DEADLINE_SECONDS", "0")
    assert "not complete" in agent.ask("Bash", {"command": "frobnicate"})
    monkeypatch.delenv("SHELLHOOK_UNDO_DEADLINE_SECONDS")
    assert agent.ask("Bash", {"command": "frobnicate"}) == ""


def test_a_damaged_record_holds_until_it_is_accepted(root, run):
    write(f"{folders.data()}/holds/{undo.key(str(root))}.abc1234", "{")
    assert "lifecycle.held" in Agent(root).ask(*EDIT)
    assert run("accept")[0] == 0
    assert Agent(root).ask(*EDIT) == ""
    assert git(root, "status", "--short", "src") == ""
