"""Changing lists with `shellhook config`, and trusting a project's settings."""

import pytest

from shellhook import settings
from tests.support import check, git, in_process, make_repository, write, write_settings

LOOSE = '[agent]\nshell = "scoped"\n'


def test_add_and_remove_keep_the_rest_of_a_list_and_the_comments(home):
    path = write_settings('\ufeff# Mine.\r\n[agent]\r\ntools = ["a"]  # so far\r\n')
    in_process("config", "add", "Agent.Tools", "b,c", "a", "--odd")
    assert settings.load(str(home))["agent.tools"] == ["a", "b,c", "--odd"]
    in_process("config", "remove", "agent.tools", "a")
    assert settings.load(str(home))["agent.tools"] == ["b,c", "--odd"]
    assert all(comment in path.read_text() for comment in ("# Mine.", "# so far"))
    defaults = settings.load(str(home))["safe.programs"]
    in_process("config", "add", "safe.programs", "zap")
    assert settings.load(str(home))["safe.programs"] == [*defaults, "zap"]


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("add mode safe", "not a list"),
        ("add agent.tool x", "did you mean"),
        ("remove agent.tools x", "no item 'x'"),
        ("add agent.tools ", "empty"),
    ],
)
def test_a_wrong_call_changes_nothing(words, told):
    path = write_settings("# Mine.\n")
    done = in_process("config", *words.split(" "))
    assert done.returncode and told in done.stderr
    assert path.read_text() == "# Mine.\n"


def test_adding_to_a_projects_list_keeps_its_trust_and_grants_none(home):
    write_settings('[agent]\ntools = ["mine"]\n')
    write(home / settings.PROJECT_FILE, LOOSE)
    assert "shellhook trust" in in_process("config", "add", "--project", "agent.tools", "a").stdout
    in_process("trust")
    in_process("config", "add", "--project", "agent.tools", "b")
    loaded = settings.load(str(home))
    assert (loaded["agent.tools"], loaded["agent.shell"]) == (["mine", "a", "b"], "scoped")


def test_an_agent_may_not_change_a_list():
    for verb in ("add", "remove"):
        assert check(f"shellhook config {verb} agent.tools x", actor="agent").action == "deny"


def test_a_work_tree_shares_its_repositorys_trust(home, monkeypatch):
    def shell(name):
        return settings.load(str(home / name))["agent.shell"]

    write(home / "app" / settings.PROJECT_FILE, LOOSE)
    git(make_repository(home / "app"), "worktree", "add", "-q", "../side")
    git(home, "clone", "-q", "app", "clone")
    write(home / "fake/.git", (home / "side/.git").read_text())
    write(home / "fake" / settings.PROJECT_FILE, LOOSE)
    assert shell("side") == "strict"
    monkeypatch.chdir(home / "app")
    in_process("trust")
    assert list(map(shell, ("side", "clone", "fake"))) == ["scoped", "strict", "strict"]
    write(home / "side" / settings.PROJECT_FILE, LOOSE + 'commands = ["x"]\n')
    assert shell("side") == "strict"
    write(home / "side" / settings.PROJECT_FILE, LOOSE)
    monkeypatch.chdir(home / "side")
    in_process("trust", "--revoke")
    assert (shell("side"), shell("app")) == ("strict", "strict")
