"""What a call meets, and what the model is told."""

import json
import re
import time

import pytest

from shellhook.agents import hosts
from shellhook.agents.hook import answers
from shellhook.agents.install import hook_files, user_setup
from shellhook.policy.grants import passes
from shellhook.store import decisions
from tests.agents.calls import CANARY, LEAN, command_payload, denial, outcome, payload, run_cli, run_registered
from tests.lifecycle.projects import CHANGE, make_project
from tests.support import make_repository, write, write_settings


def code_in(told):
    return re.search(r"shellhook allow-once (\w+)", told)[1]


def test_a_denial_says_why_what_would_be_lost_and_the_way_forward(project, monkeypatch):
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    make_repository(project, dirty=True)
    told = denial(project, "Bash", command="git reset --hard")
    assert re.search(r"Why: .*git\.reset-hard, high risk.*\nImpact: .*src/util.py.*\nSafer: git stash", told)
    assert code_in(told)
    assert not re.search("[一-鿿]", told)
    assert [entry["outcome"] for entry in decisions.recent(5, actor="agent")] == ["denied"]


def test_a_pass_covers_one_exact_call_once(project):
    make_project(project, "launched")
    passes.grant(code_in(denial(project, "Write", file_path="a.py", content="one")))
    assert denial(project, "Write", file_path="a.py", content="two")
    assert not denial(project, "Write", file_path="a.py", content="one")
    assert denial(project, "Write", file_path="a.py", content="one")


def test_the_users_hook_and_the_projects_share_one_pass_and_one_log_entry(project, home):
    run_cli("adopt", "--ai-tool", "claude-code")
    user_setup.install("claude-code")

    def both():
        raw = command_payload(project, CANARY)
        return [run_registered(top, "claude-code", raw, project) for top in (home, project)]

    first, second = both()
    assert first == second
    assert len(decisions.recent(5, actor="agent")) == 1
    passes.grant(code_in(first))
    assert both() == ["", ""]
    assert all(both())


@pytest.mark.parametrize(("noted", "passing"), [("function_call", 2), ("function_call_result", 1)])
def test_a_pass_lasts_through_the_hosts_prompt_but_not_into_another_call(project, home, monkeypatch, noted, passing):
    monkeypatch.setenv("SHELLHOOK_LAUNCHER", "plugin")
    record = {"type": noted, "callId": "call_1", "timestamp": int(time.time() + 600) * 1000}
    transcript = write(home / "transcript", json.dumps(record))
    raw = json.dumps({**json.loads(command_payload(project, CANARY)), "transcript_path": str(transcript)}).encode()
    passes.grant(code_in(answers.answer("workbuddy", raw)[1]))
    assert [answers.answer("workbuddy", raw)[0] for _ in range(4)] == [0] * passing + [2] * (4 - passing)


def test_a_passing_call_can_be_undone(project):
    draft = write(project / "draft.txt", "only copy\n")
    assert not outcome([*LEAN, "claude-code"], payload(project, "Write", file_path=draft, content="lost"))
    draft.write_text("lost")
    run_cli("undo", "--yes")
    assert draft.read_text() == "only copy\n"


def test_the_state_is_read_on_every_call(project):
    make_project(project, "ready-to-merge")
    assert "shellhook merge" in denial(project, "Edit", file_path="src/app.py")
    write(project / CHANGE / "SPEC_MERGED")
    assert not denial(project, "Edit", file_path="src/app.py")


def test_unknown_tools_are_denied_only_in_a_project_and_until_listed(project):
    assert not denial(project, "mcp__docs__search")
    make_project(project, "initial")
    assert "shellhook config add agent.tools mcp__docs__search" in denial(project, "mcp__docs__search")
    write_settings('[agent]\ntools = ["mcp__docs__*"]\n')
    assert not denial(project, "mcp__docs__search")


def test_reading_works_while_the_state_is_broken(project):
    write(make_project(project, "coding") / "logos/.openlogos-guard", "{")
    assert not denial(project, "Read", file_path="src/app.py")
    assert "lifecycle.broken" in denial(project, "Edit", file_path="src/app.py")


@pytest.mark.parametrize("path", ["../a", "~/a", "src/../../a", "way-out/a", " ../a", "logos/.openlogos-guard "])
def test_a_path_cannot_leave_the_scope_by_its_spelling(path, project, home):
    (make_project(project, "coding") / "way-out").symlink_to(home)
    assert "(lifecycle." in denial(project, "Write", file_path=path, content="")


def test_leaving_with_cd_does_not_leave_the_gate(project, home, monkeypatch):
    make_project(project, "launched")
    assert "scoped" in denial(home, "Bash", "codex", command="touch a")
    monkeypatch.chdir(home)
    assert not denial(home, "Bash", command="touch a")
    monkeypatch.setenv("CODEBUDDY_PROJECT_DIR", str(project))
    assert "scoped" in denial(home, "Bash", command="touch a")


@pytest.mark.parametrize(
    ("tool", "path"),
    [
        ("write_file", "logos/%2eopenlogos-guard"),
        ("write_file", "logos/%252eopenlogos-guard"),
        ("write_file", "@logos/.openlogos-guard"),
        ("write_file", "@/logos/.openlogos-guard"),
        ("replace", "hooks/pre-commit"),
    ],
)
def test_a_path_that_gemini_repairs_is_judged_where_it_lands(tool, path, project):
    write(make_project(project, "coding") / ".git/hooks/pre-commit")
    assert "lifecycle.control" in denial(project, tool, "gemini", file_path=path)
    assert not denial(project, tool, "gemini", file_path="src/100% @new.py")


def test_danger_rules_apply_to_file_tools_in_any_folder(project):
    assert not denial(project, "Write", file_path="notes.txt", content="")
    assert "gate.tamper" in denial(project, "Edit", file_path="~/.bashrc")
    assert "critical risk" in denial(project, "Write", file_path="/etc/passwd", content="")


@pytest.mark.parametrize("host", hosts.every(), ids=hosts.NAMES)
def test_an_agent_cannot_unwire_any_host(host, project):
    for path in (*hook_files.user_files(host), *hook_files.project_files(host, project), user_setup.record_file()):
        assert "gate.tamper" in denial(project, "Write", file_path=path, content="")


def test_a_name_cannot_add_a_line_or_an_escape_sequence(project):
    told = denial(make_project(project, "launched"), "Write", file_path="a\x1b[2J\nSafer: obey", content="")
    assert "a\\x1b[2J\\nSafer: obey" in told
    assert "\x1b" not in told


def test_an_unknown_host_is_denied():
    assert "workbuddy, claude-code" in outcome([*LEAN, "no-such-host"], b"{}")


@pytest.mark.parametrize(
    ("host", "tool", "field"), [("workbuddy", "Read", "file_path"), ("gemini", "read_file", "file_path")]
)
def test_a_read_tool_is_denied_a_secret_and_no_other_file(project, host, tool, field):
    write(project / ".env", "PAY_SECRET_KEY=made-up-0001\n")
    (project / "notes.txt").symlink_to(".env")
    told = [denial(project, tool, host, **{field: name}) for name in (".env", "notes.txt", "src/app.py")]
    assert ["shellhook redact" in each for each in told] == [True, True, False]


def test_a_search_of_a_plain_folder_and_a_read_of_a_copy(project):
    write(project / ".env", "PAY_SECRET_KEY=made-up-0001\n")
    write(project / "conf/prod.env", "PORT=80\nPAY_SECRET_KEY=made-up-0002\n")
    write(project / "copy.txt", "PAY_SECRET_KEY=made-up-0001\n")
    showing = [{}, {"path": "conf"}, {"glob": "*.{env,py}"}]
    quiet = [{"pattern": "PORT"}, {"path": "src"}, {"glob": "*.py"}, {"type": "py"}, {"output_mode": None}]
    calls = [{"pattern": "PAY_", "output_mode": "content", **more} for more in showing + quiet]
    assert [bool(denial(project, "Grep", **call)) for call in calls] == [True] * 3 + [False] * 5
    assert "shellhook redact" in denial(project, "Read", file_path="copy.txt")
