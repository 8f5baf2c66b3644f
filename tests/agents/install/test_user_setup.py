"""The gate for a user with no lifecycle project, the hosts' settings files, and what `doctor` is told."""

import json
import sys

import pexpect
import pytest

from shellhook import settings
from shellhook.agents.install import hook_files, user_setup
from shellhook.agents.install.health import check_hooks, sandbox_checks
from shellhook.assistant.examples import sources
from shellhook.core.errors import UserError
from tests.agents.calls import CANARY, HOSTS, LEAN, PLUGIN, command_payload, denial, outcome, run_cli, run_registered
from tests.support import shellhook, write

THEIRS = {"hooks": {"BeforeTool": [{"matcher": "glob", "hooks": [{"type": "command", "command": "lint"}]}], "Stop": []}}


@pytest.mark.parametrize("host", HOSTS)
def test_the_danger_gate_comes_and_goes(host, project, home):
    user_setup.install(host)
    assert "shellhook.canary" in run_registered(home, host, command_payload(project, CANARY, host), project)
    assert not run_registered(home, host, command_payload(project, "make | tee log", host), project)
    first, *_, last = user_setup.uninstall(host)
    assert "removed" in first and "Restart any agent" in last
    assert not hook_files.user_folder(HOSTS[host]).exists()
    assert "not set up" in user_setup.uninstall(host)[0]


@pytest.mark.parametrize(
    "content",
    [
        "{}",
        '{"theme":"dark","n":1.50}',
        '\ufeff{\r\n\t"name": "张三",\r\n\t"nested": {"hooks": 1}\r\n}\r\n',
        '// mine {\n{\n    /* "hooks": {} */\n    "url": "http://localhost/*" // last\n}\n',
        json.dumps({"theme": "dark", **THEIRS, "z": 1}, indent=4),
    ],
)
def test_uninstalling_gives_back_the_same_bytes(content, home):
    path = write(home / ".gemini/settings.json", content)
    user_setup.install("gemini")
    installed = path.read_bytes()
    assert installed.count(b"shellhook.sh") == 6
    assert b'"timeout": 30000' in installed
    user_setup.install("gemini")
    assert path.read_bytes() == installed
    user_setup.uninstall_all()
    assert path.read_bytes() == content.encode()
    assert not user_setup.record_file().exists()


def test_a_hook_that_shares_our_group_stays_and_so_does_a_link(home):
    path = home / ".claude/settings.json"
    path.parent.mkdir()
    path.symlink_to(write(home / "dotfiles/claude.json", "{}"))
    user_setup.install("claude-code")
    values = json.loads(path.read_text())
    values["hooks"]["PreToolUse"][0]["hooks"].append({"command": "lint"})
    write(path, json.dumps(values))
    user_setup.uninstall("claude-code")
    assert path.is_symlink()
    assert json.loads(path.read_text()) == {"hooks": {"PreToolUse": [{"matcher": "*", "hooks": [{"command": "lint"}]}]}}


def test_one_file_that_cannot_be_merged_stops_all(home):
    write(home / ".gemini/settings.json", '{"hooks": { /* why */ }}')
    with pytest.raises(UserError, match="comments"):
        user_setup.install("all")
    assert [path.name for path in home.iterdir()] == [".gemini"]


def test_a_hosts_moved_folder_is_followed(home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(home / "moved"))
    user_setup.install("codex")
    assert f"{home}/moved/hooks/shellhook.sh" in (home / "moved/hooks.json").read_text()


def test_a_newer_record_is_left_alone():
    write(user_setup.record_file(), "2\nsomething\n")
    with pytest.raises(UserError, match="newer"):
        user_setup.record_installation()
    assert user_setup.record_file().read_text() == "2\nsomething\n"


def test_a_host_is_healthy_only_once_it_has_called_from_this_project(project, home, monkeypatch):
    assert [check.state for check in check_hooks(str(project))] == ["info"]
    run_cli("adopt", "--ai-tool", "workbuddy")
    monkeypatch.chdir(home)
    assert not denial(home, "Read")
    [check] = check_hooks(str(project))
    assert check.state == "warn"
    assert "never called" in check.detail
    assert "/plugin install shellhook@shellhook" in check.fix
    assert not denial(project / "src", "Read")
    [check] = check_hooks(str(project / "src"))
    assert check.state == "ok"
    assert "last called" in check.detail
    write(project / ".workbuddy/plugins/shellhook/hooks/hooks.json", "{")
    user_setup.record_file().unlink()
    assert [(check.state, check.fix) for check in check_hooks(str(project))] == [
        ("fail", "shellhook sync"),
        ("warn", "shellhook sync"),
    ]


def test_hooks_that_are_switched_off_are_reported(home):
    write(home / ".claude/settings.json", '{"disableAllHooks": true}')
    user_setup.install("claude-code")
    assert [(check.state, "disableAllHooks" in check.fix) for check in check_hooks(str(home))] == [("fail", True)]


def test_a_desktop_host_finds_the_terminals_folders(project, home):
    terminal = {"XDG_CONFIG_HOME": str(home / "cfg"), "XDG_DATA_HOME": str(home / "share")}
    raw = command_payload(project, "rm src/app.py")
    assert not outcome([*LEAN, "claude-code"], raw)  # it has been here first
    assert shellhook("setup", "--ai-tool", "claude-code", env=terminal).returncode == 0
    assert shellhook("config", "set", "protect.paths", "app.py", env=terminal).returncode == 0
    assert shellhook("next", env={"XDG_CONFIG_HOME": str(home / "for-a-moment")}).stderr
    assert "fs.protected" in run_registered(home, "claude-code", raw, project)
    assert "fs.protected" in shellhook("log", env=terminal).stdout
    assert "gate.tamper" in outcome([*LEAN, "claude-code"], command_payload(project, "rm -r ~/.local/state/shellhook"))


def test_the_users_plugin_serves_a_project_that_is_adopted_later(project, home):
    user_setup.install("workbuddy")
    run_cli("adopt", "--ai-tool", "workbuddy")
    of_user, of_project = ({path.relative_to(top) for path in (top / PLUGIN).rglob("*")} for top in (home, project))
    assert of_user == of_project


def test_removal_names_the_projects_whose_hooks_stay(project):
    run_cli("adopt", "--ai-tool", "claude-code")
    assert not denial(project / "src", "Read", "claude-code")
    assert user_setup.uninstall_all()[1:] == [f"  {project}/.claude/settings.json"]


@pytest.mark.parametrize(
    ("host", "file", "content", "state"),
    [
        ("claude-code", "settings.local.json", "{}", "off"),
        ("claude-code", "settings.local.json", '\ufeff{"sandbox": {"enabled": true}}\r\n', "on"),
        ("claude-code", "settings.local.json", "{", "cannot be told"),
        ("codex", "config.toml", "", "on"),
        ("codex", "config.toml", 'sandbox_mode = "danger-full-access"', "off"),
        ("gemini", "settings.json", "{}", "off"),
        ("gemini", "settings.json", '// mine\n{"tools": {"sandbox": "docker"}}', "on"),
    ],
)
def test_doctor_says_whether_the_hosts_own_sandbox_is_on(host, file, content, state, project, home, monkeypatch):
    run_cli("setup", "--ai-tool", host)
    write(project / HOSTS[host].folder / file, content)
    for program in ("bwrap", "socat"):
        write(home / "bin" / program).chmod(0o755)
    monkeypatch.setenv("PATH", str(home / "bin"))
    [check] = sandbox_checks(str(project))
    assert check.detail.startswith(state)
    if host == "claude-code" and state == "on" and sys.platform == "linux":
        (home / "bin/socat").unlink()
        assert "needs: socat" in next(sandbox_checks(str(project))).fix


def test_a_registration_that_fails_leaves_the_step_to_the_person(home, monkeypatch):
    write(home / "bin/codebuddy", "#!/bin/sh\necho no way\n").chmod(0o755)  # the real one also exits 0
    monkeypatch.setenv("PATH", str(home / "bin"))
    said = run_cli("setup", "--ai-tool", "workbuddy", "--yes")
    assert "did not register the plugin: no way" in said and "/plugin install shellhook@shellhook" in said
    assert "is registered in" not in said


def test_removal_names_the_tldr_pages_that_it_leaves():
    assert "tldr" not in run_cli("setup", "--uninstall")
    archive = write(f"{sources.own_folder()}/{sources.archive_name('en')}")
    assert "shellhook examples --remove" in run_cli("setup", "--uninstall")
    assert archive.exists()


@pytest.mark.parametrize(("event", "state"), [("PostToolUse", "warn"), ("PreToolUse", "fail")])
def test_doctor_fails_only_if_calls_go_unjudged(event, state, home):
    user_setup.install("claude-code")
    assert not denial(home, "Read", "claude-code")
    values = json.loads((home / ".claude/settings.json").read_text())
    del values["hooks"][event]
    write(home / ".claude/settings.json", json.dumps(values))
    assert [(each.state, each.fix) for each in check_hooks(str(home))] == [
        (state, "shellhook setup --ai-tool claude-code")
    ]


def test_setup_names_a_hook_that_is_out_of_date(home):
    run_cli("setup", "--ai-tool", "claude-code")
    assert "out of date" not in run_cli("setup", "--yes")
    (home / ".claude/hooks/shellhook.sh").write_text("# an earlier one\n")
    assert "To renew it: shellhook setup --ai-tool claude-code" in run_cli("setup", "--yes")
    (home / ".claude/settings.json").write_text("{")
    run_cli("setup", "--yes")


def test_setup_offers_the_hosts_that_it_finds_and_then_approval(home, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    for name in (".claude", ".cursor"):
        (home / name).mkdir()
    assert "--ai-tool claude-code" in run_cli("setup", "--yes")
    assert not list(home.glob(".c*/hooks"))
    child = pexpect.spawn(sys.executable, ["-m", "shellhook", "setup"], encoding="utf-8", timeout=60)
    while (
        asked := child.expect([r"Claude Code is .*?\]", r"is installed\. .*?\]", r"Approve .*?\]", pexpect.EOF])
    ) < 3:
        child.sendline("n" if asked == 1 else "y")
    assert list(home.glob(".c*/hooks")) == [home / ".claude/hooks"]
    assert settings.load(str(home))["agent.approve"] == "read-only"
