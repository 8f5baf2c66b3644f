"""An agent's file tools and other tools."""

import json
import os
import time

import pytest

from shellhook import settings
from shellhook.core.model import Effect
from shellhook.lifecycle.enforce import briefing, hotfix
from shellhook.lifecycle.project import layout
from shellhook.store import decisions
from tests.lifecycle.projects import CHANGE, MANIFEST, STEPS, make_project
from tests.support import check, write, write_settings

PLAN = {f"{CHANGE}/proposal.md", f"{CHANGE}/tasks.md"}
DELTA, SPEC, OTHER = f"{CHANGE}/deltas/prd/new.md", "logos/resources/prd/new.md", "logos/changes/other/tasks.md"
FILES = {*PLAN, DELTA, SPEC, OTHER, "src/new.py", f"{CHANGE}/SPEC_MERGED", "logos/changes/archive/x/tasks.md"}
WRITABLE = {
    "initial": FILES - {f"{CHANGE}/SPEC_MERGED"},
    "launched": set(),
    "writing": PLAN,
    "ready-to-delta": PLAN,
    "delta-writing": {DELTA, f"{CHANGE}/tasks.md"},
    "ready-to-merge": set(),
    "merge-generated": {SPEC, f"{CHANGE}/SPEC_MERGED"},
    **{step: {*PLAN, DELTA, SPEC, "src/new.py"} for step in layout.MERGED_STEPS},
}


def tool(path, kind="write", cwd=None, fields=None, **options):
    effect = Effect.on_file(kind, str(path), str(cwd or os.getcwd()))
    return check("", cwd, actor="agent", effects=[effect], tool="Edit", content=json.dumps(fields or {}), **options)


def denials(verdict):
    return {found.rule for found in verdict.findings if found.action == "deny" and found.rule.startswith("lifecycle.")}


@pytest.mark.parametrize("step", ["initial", "launched", *STEPS])
def test_the_step_table(project, step):
    project(step)
    assert {path for path in FILES if tool(path).action != "deny"} == WRITABLE[step]


@pytest.mark.parametrize("step", ["initial", "coding"])
def test_the_controls_are_never_writable(project, step):
    project(step)
    for path in (
        *(layout.GUARD, layout.CONFIG, ".shellhook.toml", "src/.shellhook.toml", "src/logos/logos.config.json"),
        *(".git/config", "vendor/x/.git/hooks/pre-commit", ".workbuddy/plugins/shellhook/hooks/hooks.json"),
        *(f"{CHANGE}/{marker}" for marker in layout.MARKERS),
        *(f"{CHANGE}/VERIFY_PASS/inside", f"{CHANGE}/verify_pass", f"src/../{layout.GUARD}", layout.JOURNAL),
    ):
        assert denials(tool(path)) == {"lifecycle.control"}, path


def test_a_control_is_known_under_another_name(project):
    root = project("coding")
    os.link(root / layout.GUARD, root / "src/hard")
    (root / "src/soft").symlink_to(root / layout.CONFIG)
    (root / "logos").rename(root / "meta")
    (root / "logos").symlink_to("meta")
    for path in ("src/hard", "src/soft", f"meta/changes/{CHANGE.rpartition('/')[2]}/VERIFY_PASS"):
        assert denials(tool(path)) == {"lifecycle.control"}, path


def test_letter_case_follows_the_volume(project, monkeypatch):
    project("writing")
    assert denials(tool(f"{CHANGE.upper()}/Tasks.md")) == {"lifecycle.scope"}
    monkeypatch.setattr("shellhook.lifecycle.enforce.roots.ignores_case", lambda folder: True)
    assert not denials(tool(f"{CHANGE.upper()}/Tasks.md"))


@pytest.mark.parametrize("step", ["initial", "coding"])
def test_paths_that_leave_the_project(project, home, step):
    root = project(step)
    (root / "src/away").symlink_to(home)
    (root / "src/dangling").symlink_to(home / "new.txt")
    paths = ("../new.txt", "~/new.txt", f"{root}-copy/a.txt", "src/away/new.txt", "src/dangling")
    assert [denials(tool(path)) for path in paths] == [{"lifecycle.outside"}] * len(paths)
    write_settings('[agent]\nwritable = ["~/notes"]\n')
    assert tool("~/notes/a.txt").action == "allow"
    assert denials(tool("~/notes-2/a.txt")) == {"lifecycle.outside"}


def test_a_link_in_the_scope_does_not_open_its_target(project):
    root = project("delta-writing")
    (root / CHANGE / "deltas").symlink_to(root / "src")
    assert denials(tool(f"{CHANGE}/deltas/app.py")) == {"lifecycle.scope"}


def test_leaving_the_project_does_not_leave_its_gate(project, home):
    root = project("launched")
    assert denials(tool("new.txt", cwd=home, project=str(root))) == {"lifecycle.outside"}
    assert denials(tool(root / "src/app.py", cwd=home)) == {"lifecycle.scope"}
    assert tool("new.txt", cwd=home).action == "allow"
    inner = make_project(root / "examples/demo", "initial")
    assert denials(tool("src/new.py", cwd=inner, project=str(root))) == {"lifecycle.scope"}


def test_files_of_modules_that_are_not_launched_stay_free(project):
    root = project("launched")
    core, web = "{id: core, lifecycle: launched, paths: [web/shared/**]}", "{id: web, paths: [web/**, logos/**]}"
    write(root / layout.MANIFEST, f"modules: [{core}, {web}]")
    assert tool("web/a.js").action == "allow"
    assert all(denials(tool(path)) for path in ("web/shared/a.js", "src/a.py", OTHER, layout.GUARD))


def patch(*lines):
    return {"command": "\n".join(["*** Begin Patch", f"*** Update File: {layout.MANIFEST}", *lines, "*** End Patch"])}


@pytest.mark.parametrize(
    ("fields", "passes"),
    [
        ({"content": MANIFEST.format("launched") + "more: 1\n"}, True),
        ({"old_string": "index: []", "new_string": "index: [a]"}, True),
        ({"edits": [{"old_string": "Core", "new_string": "Main"}]}, True),
        (patch("@@", "     lifecycle: launched", "-resource_index: []", "+resource_index: [a]"), True),
        (patch("@@", "-    lifecycle: launched", "+    lifecycle: initial"), False),
        ({"content": MANIFEST.format("initial")}, False),
        ({"content": "modules: ["}, False),
        ({"content": ""}, False),
        ({"old_string": "name: Core", "new_string": "paths: [x]"}, False),
        ({"old_string": "absent", "new_string": "x"}, False),
        ({"content": MANIFEST.format("launched"), "old_string": "launched", "new_string": "initial"}, False),
        ({}, False),
    ],
)
def test_the_manifest_can_be_edited_but_not_its_gates(project, fields, passes):
    project("coding")
    assert denials(tool(layout.MANIFEST, fields=fields)) == (set() if passes else {"lifecycle.modules"})


@pytest.mark.parametrize("step", ["initial", "coding"])
def test_unknown_tools_are_denied_until_listed(project, home, step):
    def call(name, cwd=None):
        return check("", cwd, actor="agent", effects=[Effect("tool", name)], tool=name)

    project(step)
    assert denials(call("mcp__docs__search")) == {"lifecycle.tool"}
    assert "`shellhook config add agent.tools mcp__docs__search`" in call("mcp__docs__search").guidance
    assert call("mcp__docs__search", home).action == "allow"
    write_settings('[agent]\ntools = ["mcp__docs__*"]\n')
    assert (call("mcp__docs__search").action, call("mcp__db__run").action) == ("allow", "deny")


@pytest.mark.parametrize("name", [layout.GUARD, layout.CONFIG, layout.MANIFEST, layout.JOURNAL])
def test_broken_state_denies_all_but_reading_tools(project, name):
    root = project("coding")
    write(root / name, "{")
    assert denials(tool("src/new.py")) == denials(check("ls", actor="agent")) == {"lifecycle.broken"}
    assert tool("src/app.py", "read").action == "allow"
    assert "broken" in briefing.opening_context(str(root), settings.load(str(root)))


def test_a_denial_says_why_what_is_writable_and_what_to_ask_for(project):
    project("ready-to-delta")
    verdict = tool("src/app.py", env={"LANG": "zh_CN.UTF-8"})
    assert "src/app.py" in verdict.findings[0].message
    assert all(words in verdict.guidance for words in ("ready-to-delta", *PLAN, "then run `shellhook approve`"))


def test_the_briefing(project, home):
    root = project("delta-writing")
    text = briefing.opening_context(str(root / "src"), settings.load(str(root)))
    for words in ("module: core", "launched", "add-login", "proposal_step: delta-writing", "deltas/**", "hook merge"):
        assert words in text
    assert briefing.opening_context(str(home), settings.load(str(home))) == ""


def test_a_hotfix_opens_its_paths_for_a_while_and_is_logged(project, run, monkeypatch):
    root = project("launched")
    monkeypatch.chdir(root / "src")
    assert run("hotfix", "app.py", "../docs", "../*.md", "--for", "5m")[0] == 0
    assert "src/app.py" in decisions.recent(1)[0]["message"]
    assert [tool(root / path).action for path in ("src/app.py", "docs/a/b.md", "README.md")] == ["warn"] * 3
    assert tool("other.py").action == "deny"
    assert "src/app.py" in json.loads(run("status", "--format", "json")[1])["writable"]
    hotfix.grant(str(root), ["src/app.py"], time.time() - 1)
    assert tool("app.py").action == "deny"
    run("hotfix", "--end")
    assert tool(root / "README.md").action == "deny"


def test_no_hotfix_opens_the_lifecycle_itself(project, run):
    project("writing")
    for arguments in ([layout.GUARD], [".."], [], ["src", "--for", "soon"]):
        assert run("hotfix", *arguments)[0] == 2
    run("hotfix", ".")
    assert [tool(path).action for path in ("src/app.py", layout.GUARD, DELTA)] == ["warn", "deny", "deny"]
