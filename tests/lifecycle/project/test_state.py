import json
import os

import pytest

from shellhook.lifecycle.project import globs, layout, state
from tests.lifecycle.projects import CHANGE, MANIFEST, PROPOSAL, STEPS, TASKS
from tests.support import write


def step(root):
    return state.read(str(root)).step


@pytest.mark.parametrize("name", STEPS)
def test_each_step_is_read_from_disk(project, name):
    assert step(project(name)) == name


def test_the_project_is_found_from_below_and_through_a_link(project, home):
    root = project("launched")
    (home / "shortcut").symlink_to(root / "src")
    (root / "away").symlink_to(home)
    for folder in (root / "src", root / "gone/deeper", home / "shortcut", root / "away"):
        assert state.find(str(folder)) == str(root)
    assert state.find(str(home)) is None


def test_an_edit_counts_on_the_next_read(project):
    root = project("initial")
    assert not state.read(str(root)).launched
    write(root / layout.MANIFEST, MANIFEST.format("launched"))
    assert state.read(str(root)).launched


def test_an_older_project_without_modules_is_launched_only_while_a_change_is_active(project, run):
    root = project("coding", lifecycle="active")
    write(root / layout.MANIFEST, "project:\n  name: demo\n")
    assert step(root) == "coding"
    run("archive", "--abandon")
    assert not state.read(str(root)).launched
    assert "no longer launches" in run("status")[1]
    assert run("launch")[0] == 0 and state.read(str(root)).launched


def test_prototypes_that_come_with_the_proposal_do_not_approve_it(project):
    root = project("ready-to-delta")
    write(root / CHANGE / "deltas/prd/2-product-design/2-page-design/login.html", "<p>")
    assert step(root) == "delta-writing"
    write(root / CHANGE / "proposal.md", PROPOSAL + "```yaml\nui_impact: true  # a page\n```\n")
    assert step(root) == "ready-to-delta"


def test_code_that_is_not_planned_yet_is_not_done(project):
    root = project("ready-to-verify")
    write(root / CHANGE / "tasks.md", "## [delta]\n- [x] done\n## [code]\n")
    assert step(root) == "coding"


def test_a_delta_approves_but_a_tick_or_a_hidden_file_does_not(project):
    root = project("ready-to-delta")
    write(root / CHANGE / "tasks.md", TASKS.format("x", "x"))
    write(root / CHANGE / "deltas/prd/.gitkeep")
    assert step(root) == "ready-to-delta"
    write(root / CHANGE / "deltas/prd/app.md")
    assert step(root) == "ready-to-merge"


def test_a_failed_verify_outranks_every_other_marker(project):
    root = project("smoke-passed")
    write(root / CHANGE / "VERIFY_FAIL")
    assert step(root) == "verify-failed"


@pytest.mark.parametrize(
    ("tasks", "expected"),
    [
        ("## [Delta] x\n* [X] done\n## [code]\n- [ ] later\n", "ready-to-merge"),
        ("## [delta]\n- [x] done\n### More\n  1. [ ] open\n", "delta-writing"),
        ("## [delta]\n- [] open\n", "delta-writing"),
        ("## [delta]\n- [x] done\n## Notes\n- [ ] not a task\n", "ready-to-merge"),
        ("## [delta]\n- [x] done\n```\n- [ ] sample\n```\n<!--\n- [ ] dropped\n-->\n", "ready-to-merge"),
        ("## [code]\n- [ ] only code\n", "ready-to-merge"),
    ],
)
def test_tasks_as_people_write_them(project, tasks, expected):
    root = project("delta-writing")
    write(root / CHANGE / "tasks.md", tasks)
    assert step(root) == expected


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("proposal.md", PROPOSAL + "[The issue](https://example.com/1)\n```\n[section]\n```\n", "ready-to-delta"),
        ("proposal.md", PROPOSAL + "[Say more]\n", "writing"),
        ("proposal.md", "# x\n## 变更原因\n[为什么？]\n## 变更概述\n登录\n", "writing"),
        ("proposal.md", "# x\n## Reason\n\n## Summary\nLogin.\n", "writing"),
        ("proposal.md", "# x\n", "writing"),
        ("tasks.md", "## [code]\n- [ ] [What to do]\n", "writing"),
        ("tasks.md", "# Tasks\n", "writing"),
        ("tasks.md", "## [code] Code\n- [ ] Implement code changes\n", "writing"),
        ("tasks.md", "## [delta]\n- [ ] 更新原型\n", "writing"),
        ("tasks.md", "## Phase 1\n- [ ] Fix the redirect\n", "ready-to-delta"),
        ("proposal.md", PROPOSAL + "- Affected APIs: [list]\n", "writing"),
        ("proposal.md", PROPOSAL + "- 是否需要部署：是 / 否\n", "writing"),
        ("proposal.md", PROPOSAL + "- Roles: [admin, user]\n- Smoke required: no\n", "ready-to-delta"),
    ],
)
def test_when_a_plan_is_filled_in(project, name, content, expected):
    root = project("ready-to-delta")
    write(root / CHANGE / name, content)
    assert step(root) == expected


@pytest.mark.parametrize("name", ["ready-to-delta", "delta-writing", "ready-to-verify"])
@pytest.mark.parametrize("end", [b"\r\n", b"\r"])
def test_a_bom_and_other_line_ends_read_the_same(project, name, end):
    root = project(name)
    for path in (path for path in (root / "logos").rglob("*") if path.is_file()):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", end) + end)
    assert step(root) == name


def test_letter_case_in_the_manifest_does_not_lift_the_gate(project):
    root = project("initial")
    write(root / layout.MANIFEST, "Modules:\n- ID: core\n  Lifecycle: Launched\n")
    assert state.read(str(root)).launched


@pytest.mark.parametrize(
    ("name", "content", "told"),
    [
        (layout.CONFIG, "{", "not valid JSON"),
        (layout.CONFIG, "[]", "JSON object"),
        (layout.MANIFEST, "modules: [", "not valid YAML"),
        (layout.MANIFEST, "", "missing or empty"),
        (layout.MANIFEST, "just words", "keys and values"),
        (layout.MANIFEST, "modules: core", "must be a list"),
        (layout.MANIFEST, MANIFEST.format("lanched"), "initial or launched"),
        (layout.MANIFEST, "modules: [{id: a}, {id: a}]", "same `id`"),
        (layout.MANIFEST, "modules: [{id: a, paths: 3}]", "list of globs"),
        (layout.GUARD, "", "not valid JSON"),
        (layout.GUARD, json.dumps({"activeChange": "../../src"}), "slug"),
        (layout.GUARD, json.dumps({"activeChange": "gone"}), "no folder"),
    ],
)
def test_broken_state_names_its_cause(project, name, content, told):
    root = project("coding")
    write(root / name, content)
    with pytest.raises(layout.BrokenStateError, match=told):
        step(root)


def test_a_pipe_in_place_of_a_file_is_not_waited_for(project):
    root = project("launched")
    os.mkfifo(root / layout.GUARD)
    with pytest.raises(layout.BrokenStateError, match="not a regular file"):
        step(root)


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("web/**", "web/a/b.js", True),
        ("./web/", "web/a.js", True),
        ("web", "website/a.js", False),
        ("*.md", "docs/a.md", False),
        ("**/*.md", "a.md", True),
        ("src/**/test_*.py", "src/a/b/test_x.py", True),
        ("apps/{web,api}/**", "apps/api/x", True),
        ("apps/{web,api}/**", "apps/cli/x", False),
        (globs.escape("pages/[id]/{a,b}.tsx"), "pages/[id]/{a,b}.tsx", True),
        (globs.escape("pages/[id].tsx"), "pages/i.tsx", False),
    ],
)
def test_globs(pattern, path, expected):
    assert globs.covers(pattern, path) == expected
