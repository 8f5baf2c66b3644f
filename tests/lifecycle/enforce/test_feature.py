"""A whole feature through the hook, with real checkpoints: how often is the agent stopped for nothing?"""

import re

import pytest

from tests.lifecycle import feature
from tests.lifecycle.agent import Agent
from tests.lifecycle.projects import make_project
from tests.support import git, write, write_settings


def without_test_runs(given):
    """The gate has judged the real line. Starting pytest is slow, and leaves only caches."""
    return {"command": "true"} if re.search(r"pytest [^|]*-q", given.get("command", "")) else given


@pytest.mark.parametrize("step", ["launched", "initial"])
def test_an_ordinary_feature_meets_no_needless_denial(home, tmp_path, run, monkeypatch, step):
    root = make_project(home / "todo", step)
    for name, content in feature.START.items():
        write(root / name, content)
    write(home / ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        git(root, *words)
    write_settings('[agent]\nshell = "scoped"\ncommands = ["pytest"]\n[evidence]\nbudget_ms = 60000\n')
    monkeypatch.chdir(root)
    agent, needless = Agent(root), []
    for tool, given in feature.CALLS:
        if tool == "person":
            assert step == "initial" or run(*given)[0] == 0
        elif tool == "wrong":
            assert step == "initial" or agent.ask(*given), given
        else:
            given = {key: str(value).replace("{tmp}", str(tmp_path)) for key, value in given.items()}
            if told := agent.ask(tool, given):
                needless.append(f"{next(iter(given.values()))}: {told.splitlines()[1]}")
            agent.carry_out(tool, without_test_runs(given))  # after a denial too, so that later calls find their files
    print(f"{len(needless)} needless denials in {agent.calls} calls", *needless, sep="\n")
    assert needless == []
    assert git(root, "log", "--format=%s").splitlines() == ["Add due dates", "Specify due dates", "Start"]
    assert "parse_due" in git(root, "show", "HEAD:todo/due.py")
