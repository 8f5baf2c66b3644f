"""`init`, `adopt`, `sync` and `launch`."""

import itertools
import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pexpect
import pytest

from shellhook import __version__, settings
from shellhook.agents.install import health, project_setup, user_setup
from shellhook.core.errors import UserError
from shellhook.lifecycle.edit import journal, transaction
from shellhook.lifecycle.project import layout, state
from tests.agents.calls import CANARY, HOSTS, PLUGIN, command_payload, run_cli, run_registered
from tests.lifecycle.faults import interrupted, snapshot
from tests.lifecycle.projects import make_project
from tests.support import ROOT, require, shellhook, write

MANIFEST = f"{PLUGIN}/.workbuddy-plugin/plugin.json"
BLOCK = "<!-- SHELLHOOK:BEGIN -->\nold\n<!-- SHELLHOOK:END -->"


def run(line):
    return run_cli(*line.split())


def assert_refused(project, line, cause):
    before = snapshot(project)
    with pytest.raises(UserError, match=cause):
        run(line)
    assert snapshot(project) == before


def test_adopt_writes_a_plugin_that_a_team_can_commit(project, home):
    output = run("adopt --ai-tool workbuddy")
    assert f"/plugin marketplace add {project / PLUGIN}" in output
    assert "new WorkBuddy conversation" in output
    plugin = project / PLUGIN
    manifest = json.loads((project / MANIFEST).read_text())
    assert (manifest["version"], "hooks" in manifest) == (__version__, False)
    events = json.loads((plugin / "hooks/hooks.json").read_text())["hooks"]
    assert set(events) == {
        "SessionStart",
        "PreToolUse",
        "PostToolUse",
        "PermissionRequest",
        "PermissionDenied",
        "SubagentStop",
        "PostToolUseFailure",
        "UserPromptSubmit",
        "Stop",
    }
    assert {path.stem for path in plugin.glob("commands/*")} == {
        "status",
        "next",
        "change",
        "merge",
        "verify",
        "archive",
    }
    skills = list(plugin.glob("skills/*/SKILL.md"))
    assert len(skills) == 13
    assert all(path.read_text().startswith(f"---\nname: {path.parent.name}\n") for path in skills)
    assert (plugin / "agents/change-reviewer.md").exists()
    assert "In WorkBuddy" in (project / "AGENTS.md").read_text()
    run("init --ai-tool all")
    assert "In WorkBuddy" not in (project / "AGENTS.md").read_text()
    assert state.read(str(project)).launched
    for content, _ in snapshot(project).values():
        assert not any(part.encode() in (content or b"") for part in (str(home), str(ROOT), sys.prefix, "{{", "!`"))


@pytest.mark.parametrize("host", HOSTS)
def test_a_fresh_clone_reaches_the_checker_without_path(host, project, home):
    run(f"adopt --ai-tool {host}")
    clone = shutil.copytree(project, home / 'a "$clone"')
    assert not run_registered(clone, host, command_payload(clone, "ls", host), cwd=clone / "src")
    assert "shellhook.canary" in run_registered(clone, host, command_payload(clone, CANARY, host), shell=require("zsh"))


@pytest.mark.parametrize("variable", ["SHELLHOOK_HOME", "XDG_DATA_HOME"])
def test_the_launcher_follows_the_users_folders(variable, project, home, monkeypatch):
    monkeypatch.setenv(variable, str(home / "moved away"))
    run("adopt --ai-tool codex")
    assert "shellhook.canary" in run_registered(project, "codex", command_payload(project, CANARY))


def test_the_launcher_falls_back_on_path_and_otherwise_denies(project):
    run("adopt --ai-tool workbuddy")
    raw = command_payload(project, "ls")
    write(user_setup.record_file(), "1\n/moved/python\n/moved/launch.py\n")
    assert "cannot be found" in run_registered(project, "workbuddy", raw)
    assert not run_registered(project, "workbuddy", raw, PATH=sys.executable.rpartition("/")[0])
    run("sync")
    assert not run_registered(project, "workbuddy", raw)
    (project / PLUGIN / "hooks/shellhook.sh").unlink()
    assert run_registered(project, "workbuddy", raw)


def test_the_host_is_named_or_taken_from_the_plugins_environment(project, monkeypatch):
    assert_refused(project, "init", "--ai-tool")
    monkeypatch.setenv("CODEBUDDY_PLUGIN_ROOT", "/somewhere")
    run("init")
    assert state.read(str(project)).config["aiTool"] == "workbuddy"


def test_a_terminal_is_asked_for_the_host_and_offered_scoped(project):
    write(project / "Cargo.toml")
    with pexpect.spawn(sys.executable, ["-m", "shellhook", "adopt"], encoding="utf-8", timeout=60) as child:
        for prompt, reply in (("Which agent host", "gemini"), ("cargo test.*Use scoped", "y")):
            child.expect(prompt)
            child.sendline(reply)
        child.expect(pexpect.EOF)
    loaded = settings.load(str(project))
    assert (loaded["agent.shell"], loaded["agent.commands"][0]) == ("scoped", "cargo test")
    assert state.read(str(project)).config["verify"]["pre_run_command"] == "cargo test"


def test_settings_that_came_with_the_repository_are_not_trusted(project):
    write(project / ".shellhook.toml", 'mode = "auto"\n')
    assert "shellhook trust" in run("adopt --ai-tool codex --shell scoped")
    assert settings.load(str(project))["mode"] == "normal"


def test_other_hosts_get_the_skills_beside_their_own(project):
    mine = write(project / ".claude/skills/mine/SKILL.md", "mine")
    run("init --ai-tool claude-code --ai-tool codex")
    for folder in (".claude", ".agents"):
        skills = list((project / folder).glob("skills/shellhook-*/SKILL.md"))
        assert len(skills) == 13
        assert all(path.read_text().startswith(f"---\nname: {path.parent.name}\n") for path in skills)
    skills[0].unlink()
    assert any(check.fix == "shellhook sync" for check in health.check_hooks(str(project)))
    write(project / layout.CONFIG, '{"aiTool": "codex"}')
    run("sync")
    assert (skills[0].exists(), list(project.glob(".claude/skills/*/*"))) == (True, [mine])


def test_doctor_names_a_second_gate(project):
    hook = {"hooks": [{"type": "command", "command": ".claude/openlogos/bin/guard-check"}]}
    run("adopt --ai-tool claude-code")
    assert "second gate" not in [check.name for check in health.check_hooks(str(project))]
    write(project / ".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [hook]}}))
    run("sync")
    assert "second gate" in [check.name for check in health.check_hooks(str(project))]


def test_launch_changes_the_instructions_and_commits_the_lifecycle_last(project, monkeypatch):
    run("init --ai-tool workbuddy")
    plugin = snapshot(project / PLUGIN)
    assert "was `initial`" in (project / "AGENTS.md").read_text()
    monkeypatch.chdir(project / "src")
    assert_refused(project, "launch billing", "no module billing")
    orders, apply = [], journal.run
    monkeypatch.setattr(journal, "run", lambda top, entries: (orders.append(entries), apply(top, entries)))
    assert "new WorkBuddy conversation" in run("launch")
    assert "was `launched`" in (project / "AGENTS.md").read_text()
    assert snapshot(project / PLUGIN) == plugin  # so the host's copy of it does not go stale
    (project / project_setup.STAMP).unlink()
    (project / "AGENTS.md").unlink()
    run("sync")
    assert [entries[-1].path for entries in orders] == [layout.MANIFEST, project_setup.STAMP]


def test_sync_repairs_ours_keeps_the_rest_and_then_changes_nothing(project):
    make_project(project, "coding", aiTool=["cursor"])
    others = [".workbuddy/settings.json", ".workbuddy/plugins/other/a.md", ".workbuddy/memory/MEMORY.md"]
    for name in others:
        write(project / name, "theirs")
    run("init --ai-tool workbuddy")
    write(project / PLUGIN / "skills/mine/SKILL.md", "mine")
    before = snapshot(project)
    assert all(before[name][0] == b"theirs" for name in others)
    stamp = json.loads((project / project_setup.STAMP).read_text())
    stamp["plugin_files"] += [f"{PLUGIN}/commands/old.md", f"{PLUGIN}/../../settings.json", "src/app.py"]
    write(project / project_setup.STAMP, json.dumps(stamp))
    write(project / PLUGIN / "commands/old.md", "of an earlier version")
    write(project / PLUGIN / "hooks/hooks.json", "{")
    run("sync")
    assert snapshot(project) == before
    assert "up to date" in run("sync")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"", b"\n"),
        (b"\xef\xbb\xbf", b"\nlast"),
        (b"# Ours \xff\r\n<!-- OPENLOGOS:BEGIN -->\r\nx\r\n<!-- OPENLOGOS:END -->\r\n", b"\r\n\r\nlast "),
        (b"We use `<!-- SHELLHOOK:BEGIN -->` markers.\n", b""),
    ],
)
def test_every_byte_outside_the_block_stays(before, after, project):
    path = project / "AGENTS.md"
    path.write_bytes(before + BLOCK.encode() + after)
    run("init --ai-tool codex")
    assert path.read_bytes().startswith(before + b"<!-- SHELLHOOK:BEGIN -->")
    assert path.read_bytes().endswith(b"<!-- SHELLHOOK:END -->" + after)
    path.write_bytes(before + after)
    run("sync")
    assert path.read_bytes().startswith(before + after)
    assert "up to date" in run("sync")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (MANIFEST, '{"name": "other"}', "belongs to the plugin 'other'"),
        (MANIFEST, "{", "incomplete"),
        (f"{PLUGIN}/notes.md", "", "incomplete"),
        (PLUGIN, "a file", "incomplete"),
        ("AGENTS.md", "<!-- SHELLHOOK:BEGIN -->\nmine\n", "AGENTS.md must hold"),
        ("AGENTS.md", f"{BLOCK}\n{BLOCK}", "AGENTS.md must hold"),
        (".gemini/settings.json", "{", "not valid"),
        (".claude/settings.json", '{"hooks": {"PreToolUse": {}}}', "must be a list"),
        (project_setup.STAMP, '{"format": 2}', "newer shellhook"),
        (project_setup.STAMP, "[]", "damaged"),
    ],
)
def test_what_is_in_the_way_stops_the_whole_deployment(name, content, cause, project):
    write(project / name, content)
    assert_refused(project, "adopt --ai-tool all", cause)


def test_a_link_out_of_the_project_is_not_written_through(project, home):
    (home / "elsewhere").mkdir()
    (project / ".workbuddy").symlink_to(home / "elsewhere")
    assert_refused(project, "adopt --ai-tool workbuddy", "leads out of the project")
    assert not snapshot(home / "elsewhere")


@pytest.mark.parametrize(
    ("line", "how", "stride"),
    [
        ("sync", "fail", 1),
        ("launch", "kill", 1),
        # These two repeat the same few writes for each of many files.
        ("adopt --ai-tool workbuddy", "fail", 5),
        ("init --ai-tool gemini", "kill", 5),
    ],
)
def test_a_write_that_fails_leaves_the_old_state_or_the_new(line, how, stride, project, home):
    write(project / "AGENTS.md", "# Ours\n")
    write(project / ".gemini/settings.json", '{"theme": "dark"}')
    if "--ai-tool" not in line:
        run("init --ai-tool codex")
        write(project / ".codex/hooks.json", "{}")
        write(project / project_setup.STAMP, '{"format": 1, "plugin_files": []}')
    before, start = snapshot(project), shutil.copytree(project, home / "start")
    run(line)
    after, undone = snapshot(project), 0
    for number in itertools.count(1, stride):
        if snapshot(project) != before:
            shutil.rmtree(project)
            os.chdir(shutil.copytree(start, project))
        if not interrupted(lambda: run(line), number, how):
            break
        with transaction.begin(project):
            assert snapshot(project) in (before, after), number
            undone += snapshot(project) == before
    assert snapshot(project) == after
    assert undone > 5


def test_commands_at_once_all_count(project):
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda host: shellhook("init", "--ai-tool", host), HOSTS))
        results += pool.map(shellhook, ["sync", "launch"])
    assert [result.stderr for result in results if result.returncode] == []
    found = state.read(str(project))
    assert (sorted(found.config["aiTool"]), found.launched) == (sorted(HOSTS), True)
    assert "up to date" in run("sync")
