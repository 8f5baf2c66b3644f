import itertools
import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from shellhook.lifecycle import transitions
from shellhook.lifecycle.edit import transaction
from shellhook.lifecycle.project import layout, state, steps
from tests.lifecycle.faults import interrupted, snapshot
from tests.lifecycle.projects import CHANGE, DELTA, PROPOSAL, SLUG, SPEC, STEPS, TASKS, make_project
from tests.support import check, shellhook, write

ALLOWED = {
    "approve": ["ready-to-delta"],
    "merge": ["ready-to-merge", "merge-generated"],
    "reopen": ["ready-to-merge", *layout.MERGED_STEPS],
    "verify": layout.MERGED_STEPS,
    "deploy-done": ["ready-to-deploy", *layout.DEPLOYED_STEPS],
    "smoke": layout.DEPLOYED_STEPS,
    "archive": layout.FINISHED_STEPS,
    "change other": ["launched"],
}


def status(run):
    return json.loads(run("status", "--format", "json")[1])


def test_status_names_an_edit_since_the_verify(project, run):
    root = project("ready-to-verify", verify={"pre_run_command": "true"})
    assert run("verify")[0] == 0
    assert status(run)["outstanding"] == []
    write(root / "src/late.py")
    assert "changed since the last verify" in status(run)["outstanding"][0]


def test_a_home_cannot_be_a_project(home, run):
    code, output = run("adopt", "--ai-tool", "claude-code")
    assert (code, "a home cannot be a project" in output) == (2, True)
    assert not (home / ".claude").exists()


def test_a_fresh_clone_is_told_to_trust_its_settings(home, run, monkeypatch):
    monkeypatch.chdir(write(home / "app/main.py").parent)
    run("adopt", "--ai-tool", "workbuddy", "--shell", "scoped")
    clone = shutil.copytree(home / "app", home / "clone")
    monkeypatch.chdir(clone)
    assert all("shellhook trust" in run(command)[1] for command in ("sync", "status"))
    assert "`shellhook trust`" in check("ls | wc -l", clone, actor="agent").guidance


def test_a_whole_change_from_a_subfolder(project, run, monkeypatch):
    root = project("launched", verify={"pre_run_command": "test -f src/login.py"})
    monkeypatch.chdir(root / "src")
    assert run("change", SLUG)[0] == 0
    assert json.loads((root / layout.GUARD).read_text()).keys() == {"activeChange", "module", "createdAt"}
    assert status(run)["writable"] == [f"{CHANGE}/proposal.md", f"{CHANGE}/tasks.md"]
    assert "proposal.md, line 7, 11, 15, 19, 20, 22, 26: a placeholder" in run("approve")[1]
    write(root / CHANGE / "proposal.md", PROPOSAL)
    write(root / CHANGE / "tasks.md", TASKS.format(" ", " "))
    assert run("approve", SLUG)[0] == 0
    write(root / CHANGE / "deltas/prd/app.md", DELTA)
    assert "[ ] Describe login" in run("merge")[1]
    write(root / CHANGE / "tasks.md", TASKS.format("x", " "))
    assert "+## Login\n" in run("merge", SLUG)[1]
    assert (root / "logos/resources/prd/app.md").read_text() == SPEC + "\n## Login\n\nBy password.\n"
    assert run("verify")[0] == 1
    assert status(run)["proposal_step"] == "verify-failed"
    write(root / "src/login.py")
    assert run("verify")[0] == run("archive", SLUG)[0] == 0
    (archived,) = (root / "logos/changes/archive").iterdir()
    assert re.fullmatch(rf"\d{{8}}-\d{{4}}-{SLUG}", archived.name)
    assert status(run).items() >= {"active_change": None, "proposal_step": None, "writable": []}.items()


@pytest.mark.parametrize("step", ["launched", *STEPS])
def test_a_step_out_of_order_names_the_next_command_and_changes_nothing(project, run, step):
    root = project(step)
    before, following = snapshot(root), status(run)["next"]
    for command in (command for command, at in ALLOWED.items() if step not in at):
        code, output = run(*command.split())
        assert (code, f"`{following}`" in output) == (1, True), output
    assert snapshot(root) == before


@pytest.mark.parametrize("step", ["initial", "launched", *STEPS])
def test_flow_marks_the_current_step(project, run, step):
    project(step)
    flow = json.loads(run("flow", "--format", "json")[1])
    assert [row["id"] for row in flow["steps"] if row["state"] == "current"] == [step]
    assert f"▶ {step} " in run("flow")[1]
    assert json.loads(run("next", "--format", "json")[1])["hint"] in run("next")[1]


@pytest.mark.parametrize("slug", ["Add_Login", "a--b", "a-", "../x", "登录", "archive", "", "a" * 300])
def test_a_bad_slug_is_refused(project, run, slug):
    root = project("launched")
    assert run("change", slug)[0] == 2
    assert not (root / layout.CHANGES).exists()


@pytest.mark.parametrize("slug", ["修复登录", "Fix_Login", "release-0.14", "a [b] {c,d}"])
def test_a_slug_from_openlogos_works(project, run, slug):
    root = project("delta-writing")
    folder = (root / CHANGE).rename(root / layout.CHANGES / slug)
    write(root / layout.GUARD, json.dumps({"activeChange": slug}))
    project_now = state.read(str(root))
    assert steps.allows(project_now, f"{layout.CHANGES}/{slug}/deltas/prd/app.md")
    assert not steps.allows(project_now, "src/app.py")
    write(folder / "tasks.md", TASKS.format("x", "x"))
    assert run("merge", slug)[0] == run("archive", "--abandon", slug)[0] == 0


@pytest.mark.parametrize("guard", ["{", '{"activeChange": "../../src"}'])
def test_abandon_drops_a_guard_that_cannot_be_read(project, run, guard):
    root = project("coding")
    write(root / layout.GUARD, guard)
    assert run("archive", "--abandon")[0] == 0
    assert (status(run)["active_change"], (root / "src/app.py").exists()) == (None, True)


def test_tasks_under_plain_headings_get_through(project, run):
    root = project("ready-to-delta")
    write(root / CHANGE / "tasks.md", "## Specs\n- [ ] Describe login\n## Code\n- [ ] Write login\n")
    assert run("approve")[0] == 0
    assert f"{CHANGE}/deltas/**" in status(run)["writable"]
    write(root / CHANGE / "deltas/prd/app.md", DELTA)
    assert "+## Login" in run("merge")[1]
    assert status(run)["writable"] == ["**"]


def test_another_slug_than_the_active_one_is_refused(project, run):
    project("ready-to-merge")
    assert run("merge", "other") == (1, f"the active change is {SLUG}, not other")


def test_a_folder_left_with_markers_does_not_become_a_change(project, run):
    write(project("launched") / CHANGE / "SPEC_MERGED")
    assert "exists already" in run("change", SLUG)[1]


def test_several_launched_modules_need_a_choice(project, run):
    root = project("launched")
    write(root / layout.MANIFEST, "modules: [{id: api, lifecycle: launched}, {id: web, lifecycle: launched}]")
    assert "api, web" in run("change", SLUG)[1]
    assert "no module cli" in run("change", SLUG, "--module", "cli")[1]
    run("change", SLUG, "--module", "web")
    assert status(run)["module"] == "web"


def test_a_chinese_project_gets_chinese_templates_and_json_stays_english(project, run, monkeypatch):
    root = project("launched", locale="zh")
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    assert "下一步" in run("change", SLUG)[1]
    assert "## 变更原因" in (root / CHANGE / "proposal.md").read_text()
    assert status(run)["proposal_step"] == "writing"
    assert run("next", "--format", "json")[1].isascii()


def test_one_bad_delta_stops_all_and_reopen_lets_it_be_repaired(project, run):
    root = project("ready-to-merge")
    write(root / CHANGE / "deltas/test/cases.md", "## REMOVED — Nothing\n")
    write(root / CHANGE / "deltas/loose.md", DELTA)
    (root / CHANGE / "deltas/prd/secret.txt").symlink_to(root / "src/app.py")
    before = snapshot(root)
    code, output = run("merge")
    assert (code, snapshot(root)) == (1, before)
    assert all(words in output for words in ("does not exist", "no category", "is a link", "shellhook reopen"))
    run("reopen")
    assert (root / CHANGE / "tasks.md").read_text() == TASKS.format(" ", " ")
    assert status(run)["proposal_step"] == "delta-writing"


@pytest.mark.parametrize(("keeps_deltas", "expected"), [(True, "delta-writing"), (False, "ready-to-delta")])
def test_reopen_with_no_delta_items(project, run, keeps_deltas, expected):
    root = project("ready-to-merge")
    write(root / CHANGE / "tasks.md", "## [code]\n- [ ] Only code\n")
    if not keeps_deltas:
        shutil.rmtree(root / CHANGE / "deltas")
    run("reopen")
    assert status(run)["proposal_step"] == expected


def test_merge_keeps_a_specs_line_ends_and_copies_other_files_whole(project, run):
    root = project("ready-to-merge")
    spec = root / "logos/resources/prd/app.md"
    spec.write_bytes(b"\xef\xbb\xbf# App\r\n")
    (root / CHANGE / "deltas/prd/logo.png").write_bytes(b"\x89PNG\0")
    write(root / CHANGE / "deltas/api/v1/auth.graphql", "# \x1b[2J\n")
    before = snapshot(root)
    output = run("merge", "--dry-run")[1]
    assert snapshot(root) == before
    assert "+# \\x1b[2J" in output
    assert "Binary file" in run("merge")[1]
    assert spec.read_bytes() == b"\xef\xbb\xbf# App\r\n\r\n## Login\r\n\r\nBy password.\r\n"
    assert (root / "logos/resources/prd/logo.png").read_bytes() == b"\x89PNG\0"
    assert (root / "logos/resources/api/v1/auth.graphql").exists()


def test_markdown_without_blocks_never_replaces_a_spec(project, run):
    write(project("ready-to-merge") / CHANGE / "deltas/prd/app.md", "Just a remark.\n")
    assert "has no `## ADDED" in run("merge")[1]


def test_abandon_works_twice_in_a_minute_and_on_a_broken_change(project, run):
    root = project("writing")
    (root / CHANGE / "tasks.md").write_bytes(b"\xff")
    assert run("archive", "--abandon")[0] == run("change", SLUG)[0] == run("archive", "--abandon")[0] == 0
    assert len(list(root.glob(f"logos/changes/archive/*-{SLUG}/ABANDONED"))) == 2
    run("change", SLUG)
    shutil.rmtree(root / CHANGE)
    assert "archive --abandon" in run("status")[1]
    run("archive", "--abandon")
    assert status(run)["active_change"] is None


@pytest.mark.parametrize(
    ("step", "move", "how"),
    [
        ("launched", lambda root: transitions.open_change(root, SLUG, ""), "fail"),
        ("ready-to-merge", lambda root: transitions.merge(root, ""), "kill"),
        ("coding", lambda root: transitions.abandon(root, ""), "kill"),
    ],
)
def test_a_fault_at_any_write_leaves_the_step_before_or_the_step_after(home, step, move, how):
    for number in itertools.count(1):
        root = str(make_project(home / str(number), step))
        before, position = snapshot(root), state.read(root).position
        if not interrupted(lambda root=root: move(root), number, how):
            break
        transaction.find_and_recover(root)
        assert (snapshot(root) == before) == (state.read(root).position == position)
        assert not os.path.exists(f"{root}/{layout.WORK_FOLDER}")
    assert number > 8


def test_of_two_changes_opened_at_once_one_wins(project):
    root = project("launched")
    with ThreadPoolExecutor() as pool:
        done = list(pool.map(lambda slug: shellhook("change", slug, cwd=root), ["one", "two"]))
    assert sorted(result.returncode for result in done) == [0, 1]
    assert os.listdir(root / layout.CHANGES) == [state.read(str(root)).change]


def test_outside_a_project_the_way_in_is_named(run):
    done = shellhook("next")
    assert (done.returncode, done.stdout, "`adopt`" in run("status")[1]) == (1, "", True)
    assert "shellhook adopt" in done.stderr


def test_a_change_with_no_deltas_is_not_told_to_read_them(project, run):
    write(project("ready-to-delta") / CHANGE / "tasks.md", "## [code]\n- [ ] Fix it\n")
    assert "this change has no deltas" in run("approve")[1]
