"""Under the scoped shell, programs really run before the merge, and the checkpoint shows what they changed."""

import os

import pytest

from tests.lifecycle.agent import Agent
from tests.lifecycle.enforce.test_holds import program
from tests.lifecycle.projects import CHANGE
from tests.support import git, write, write_settings

PROPOSE = ("Write", {"file_path": f"{CHANGE}/proposal.md", "content": "x"})


@pytest.fixture(autouse=True)
def programs(home, monkeypatch):
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")


def test_an_agent_reproduces_a_bug_and_makes_a_branch(repository, home):
    root = repository("writing")
    agent = Agent(root)
    leftovers = "mkdir -p build src/__pycache__ logos/resources/verify; touch build/a src/__pycache__/a.pyc .coverage"
    script = f"{leftovers} logos/resources/verify/test-results.jsonl; echo more >> {CHANGE}/tasks.md"
    assert agent.run(program(home, script)) == agent.run("git switch -c fix") == agent.ask(*PROPOSE) == ""
    assert git(root, "branch", "--show-current") == "fix\n"


@pytest.mark.parametrize(
    ("step", "script", "name"),
    [
        ("launched", "echo x >> src/app.py", "src/app.py"),
        ("writing", "touch src/new.py", "src/new.py"),
        ("writing", "rm logos/resources/prd/app.md", "logos/resources/prd/app.md"),
    ],
)
def test_a_changed_project_file_holds_the_project_until_it_is_undone(repository, home, run, step, script, name):
    agent = Agent(repository(step))
    assert f"that changed {name}" in agent.run(program(home, script))
    assert "lifecycle.held" in agent.ask(*PROPOSE)
    assert name in run("change", "more")[1]
    assert run("undo", "--yes")[0] == 0
    assert agent.ask("Bash", {"command": "frobnicate"}) == ""


def test_a_hotfix_is_open_to_programs_too(repository, home, run):
    agent = Agent(repository("launched"))
    run("hotfix", "src/app.py")
    assert "that changed" not in agent.run(program(home, "echo x >> src/app.py"))


def test_with_no_checkpoint_even_a_listed_program_waits_for_the_merge(repository):
    root = repository("writing")
    write_settings('[agent]\nshell = "scoped"\ncommands = ["pytest"]\n[undo]\nenabled = false\n')
    assert "lifecycle.unwatched" in Agent(root).ask("Bash", {"command": "pytest"})


def test_an_agent_commits_a_change_that_has_just_been_archived(repository, run):
    root = repository("coding")
    write(root / "src/app.py", "done")
    assert run("archive", "--abandon")[0] == 0
    assert Agent(root).run("git add -A && git commit -qm Login") == ""
    assert git(root, "status", "--short") == ""


def test_a_program_in_another_work_tree_waits_for_the_merge(repository):
    root = repository("writing")
    git(root, "worktree", "add", "-q", "../side")
    agent = Agent(root)
    assert "lifecycle.unmerged" in agent.ask("Bash", {"command": "cd ../side && frobnicate"})
    assert agent.ask("Bash", {"command": "cd ../side && git switch -c fix"}) == ""


def test_without_git_a_build_folder_is_no_project_file(project, home):
    write_settings('[agent]\nshell = "scoped"\n')
    agent = Agent(project("writing"))
    assert "that changed" not in agent.run(program(home, "mkdir build; touch build/a.o build/a.txt"))
    assert "that changed src/app.py" in agent.run(program(home, "echo x >> src/app.py"))
