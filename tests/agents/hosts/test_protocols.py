"""Hosts that speak their own protocol, load another host's settings, or can be opened so that they load no hook."""

import json

import pytest

from shellhook.agents.hook import answers
from shellhook.agents.install import hook_files, user_setup
from shellhook.agents.install.health import check_hooks
from shellhook.store import decisions
from tests.agents.calls import CANARY, HOSTS, LEAN, denial, outcome, run_cli, run_registered
from tests.lifecycle.projects import make_project
from tests.support import check, write


def cursor(project, event="preToolUse", **fields):
    """Written from the description of its protocol: it cannot be installed without a login."""
    ids = {"conversation_id": "c", "generation_id": "g", "tool_use_id": "t", "cursor_version": "3.0"}
    place = {"cwd": "", "workspace_roots": [str(project)]}
    return json.dumps({"hook_event_name": event, **ids, **place, **fields}).encode()


def copilot(project, registered, tool, given):
    """One call, as it reaches each of the two kinds of registration."""
    if registered == "copilot":
        fields = {"sessionId": "s", "timestamp": 1798527912302, "toolName": tool[0], "toolArgs": given}
    else:
        fields = {"hook_event_name": "PreToolUse", "session_id": "s", "timestamp": "2026-12-29T07:05:12.302Z"}
        fields |= {"tool_name": tool[1], "tool_input": given}
    return json.dumps({"cwd": str(project), **fields}).encode()


@pytest.mark.parametrize("registered", ["cursor", "claude-code"])
def test_cursor_is_judged_and_answered_in_its_own_terms(registered, project, home, monkeypatch):
    monkeypatch.chdir(home)

    def told(tool, **given):
        return answers.answer(registered, cursor(project, tool_name=tool, tool_input=given))[1]

    passes = [told("Shell", command="ls", cwd=""), told("Write", file_path="a.py"), told("Read", file_path="a")]
    assert passes == ["{}\n"] * 3  # an answer, and one that grants nothing
    assert "gate.tamper" in told("Shell", command="rm hooks.json", cwd=f"{project}/.cursor")
    assert "fs.delete-tree" in told("Delete", file_path=str(write(project / "notes/b", "b").parent.parent))
    raw = cursor(project, tool_name="Shell", tool_input={"command": CANARY})
    assert "shellhook.canary" in outcome([*LEAN, registered], raw, "cursor")
    make_project(project, "launched")
    assert "lifecycle.scope" in told("Delete", file_path="src/app.py")
    assert (
        "launched" in json.loads(answers.answer(registered, cursor(project, "sessionStart"))[1])["additional_context"]
    )
    assert {row["source"] for row in decisions.recent(9)} == {"cursor"}


@pytest.mark.parametrize("registered", ["copilot", "claude-code"])
def test_copilots_ways_to_edit(registered, project):
    patch = "*** Begin Patch\n*** Delete File: {}\n*** End Patch"
    for name, status in (("a.py", 0), (".github/hooks/shellhook.json", 2)):
        calls = [
            (("create", "Write"), {"path": name, "file_text": ""}),
            (("edit", "Edit"), json.dumps({"path": name, "old_str": "a", "new_str": "b"})),
            (("str_replace_editor", "Edit"), {"command": "create", "path": name}),
            (("apply_patch", "Edit"), patch.format(name)),
        ]
        assert [answers.answer(registered, copilot(project, registered, *call))[0] for call in calls] == [status] * 4


def test_a_call_through_four_registrations_counts_once(project, home):
    names = ("copilot", "claude-code")
    run_cli("init", "--ai-tool", names[0], "--ai-tool", names[1])
    for name in names:
        user_setup.install(name)
    for top in (home, project):
        for name in names:
            raw = copilot(project, name, ("bash", "Bash"), {"command": CANARY})
            assert "shellhook.canary" in run_registered(top, name, raw, project, caller="copilot")
    assert len(decisions.recent(9)) == 1


def test_only_the_hooks_part_of_a_shared_folder_is_guarded(project):
    for path in (".github/workflows/ci.yml", ".github/hooks/pre-commit", ".cursor/rules/style.mdc"):
        assert not denial(project, "Write", file_path=path, content="")
    assert "gate.tamper" not in denial(project, "Bash", command="rm -r .github")
    write(project / ".github/hooks/shellhook.sh")
    for command in ("rm -r .github", "mv .github/hooks x", "rm .github/hooks/*", "touch ~/.copilot/settings.json"):
        assert "gate.tamper" in denial(project, "Bash", command=command), command


def test_cursors_own_hooks_stay(home):
    content = json.dumps({"version": 1, "hooks": {"preToolUse": [{"command": "lint"}]}}, indent=2)
    path = write(home / ".cursor/hooks.json", content)
    user_setup.install("cursor")
    assert len(json.loads(path.read_text())["hooks"]["preToolUse"]) == 2
    user_setup.uninstall("cursor")
    assert path.read_text() == content
    write(path, "{}")
    user_setup.install("cursor")
    assert json.loads(path.read_text())["version"] == 1


@pytest.mark.parametrize("host", [host for host in HOSTS.values() if host.folder_variable], ids=lambda host: host.name)
def test_a_moved_folder_is_followed_and_guarded(host, project, home, monkeypatch):
    monkeypatch.setenv(host.folder_variable, str(home / "moved"))
    for path in hook_files.user_files(host):
        assert path.is_relative_to(home / "moved")
        assert "gate.tamper" in denial(project, "Write", file_path=path, content="")


def test_opening_claude_code_in_a_subfolder_is_warned_of(project, monkeypatch):
    def warns(command, cwd):
        return "agent.subfolder" in [finding.rule for finding in check(command, cwd).findings]

    def session_start(folder):
        monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(folder))
        raw = json.dumps({"hook_event_name": "SessionStart", "cwd": str(folder)}).encode()
        return json.loads(answers.answer("claude-code", raw)[1]).get("systemMessage", "")

    run_cli("init", "--ai-tool", "claude-code")
    below = project / "src"
    assert warns("claude", below) and warns("cd src && claude -c", project)
    assert not (warns("claude", project) or warns("claude --version", below) or warns("codex", below))
    assert any("subfolder" in each.detail for each in check_hooks(str(below)))
    user_setup.install("claude-code")
    assert not warns("claude", below)
    assert ("subfolder" in session_start(below), session_start(project)) == (True, "")
