"""Quick changes, the Scope, and `verify --base`."""

import json
import os

import pytest

from shellhook import gate
from shellhook.lifecycle.project import layout, state
from tests.lifecycle.projects import CHANGE, MANIFEST, PROPOSAL
from tests.support import check, git, make_repository, write


@pytest.fixture
def root(project):
    folder = make_repository(project("launched", verify={"pre_run_command": "test ! -e broken"}))
    git(folder, "switch", "-qc", "work")
    return folder


def commit(root):
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Work")


def fix(root, run, *options, scope=""):
    assert run("change", "typo", "--quick", "Fix a typo")[0] == 0
    if scope:
        write(root / "logos/changes/typo/proposal.md", PROPOSAL.replace("Scope\nSome words.", "Scope\n" + scope))
    for name in ("src/app.py", "docs/guide.md"):
        write(root / name, "fixed")
    return run("verify", *options)


@pytest.mark.parametrize("locale", ["en", "zh"])
def test_a_typo_takes_two_commands(project, run, locale):
    root = project("launched", locale=locale, verify={"pre_run_command": "true"})
    assert run("change", "typo", "--quick", "# costs $5\n```\x1b[2J")[0] == 0
    assert state.read(str(root)).step == "coding"
    assert json.loads(run("next", "--format", "json")[1])["next"] == "shellhook verify --archive"
    assert "\\# costs $5 ```\\x1b[2J\n" in (root / "logos/changes/typo/proposal.md").read_text()
    write(root / "src/app.py", "fixed")
    status, said = run("verify", "--archive")
    (tasks,) = root.glob("logos/changes/archive/*-typo/tasks.md")
    assert (status, "not ticked" in said, "- [x] " in tasks.read_text()) == (0, False, True)
    assert not (root / layout.GUARD).exists()


def test_a_guarded_shell_is_not_told_that_the_markers_were_lost(root, run):
    write(root / "broken")
    fix(root, run)
    (root / "broken").unlink()
    line = gate.begin(check("shellhook verify --archive", source="shell", session=f"{os.getppid()}-1"))
    assert run("verify", "--archive")[0] == 0
    assert line.end() == []


def test_undoing_a_typed_archive_brings_back_no_marker_that_stood_only_while_the_tests_ran(root, run):
    config = root / "logos/logos.config.json"
    write(config, config.read_text().replace("test ! -e broken", "make"))  # a program, so that a checkpoint is taken
    write(root / "Makefile", "all:\n\t@true\n")
    assert fix(root, run)[0] == 0
    before = sorted(os.listdir(root / "logos/changes/typo"))
    line = gate.begin(check("shellhook verify --archive", source="shell", session=f"{os.getppid()}-1"))
    assert run("verify", "--archive")[0] == 0
    line.end()
    assert run("undo", "--yes")[0] == 0
    assert sorted(os.listdir(root / "logos/changes/typo")) == before


def test_a_quick_change_is_held_to_its_tests_and_the_specs(root, run):
    assert run("change", "typo", "--quick", " ")[0] == 2
    write(root / "broken")
    assert fix(root, run, "--archive")[0] == 1
    (root / "broken").unlink()
    write(root / "logos/resources/prd/app.md", "bent")
    assert "has changed since the merge" in run("verify", "--archive")[1]
    assert run("reopen", "--accept-specs")[0] == 0
    assert state.read(str(root)).step == "delta-writing"


def test_a_change_that_must_be_deployed_is_not_archived_by_verify(project, run):
    root = project("ready-to-deploy", verify={"pre_run_command": "true"})
    status, said = run("verify", "--archive")
    assert (status, "deploy-done" in said, (root / CHANGE).exists()) == (1, True, True)


@pytest.mark.parametrize(
    ("scope", "outside"),
    [
        ("`src/app.py` and docs/", ""),
        ("- **app.py**: the login\n- `docs`", ""),
        ("src/*.{py,js}, e.g. the login. Not `docs/guide.md`.", "docs/guide.md"),
        ("修改 src/app.py。", "docs/guide.md"),
        ("The login.", ""),
    ],
)
def test_files_outside_the_scope_are_named(root, run, scope, outside):
    status, said = fix(root, run, "--archive", scope=scope)
    commit(root)
    status_in_ci, said_in_ci = run("verify", "--base", "main")
    assert (status, status_in_ci) == (0, 0)
    for output in (said, said_in_ci):
        named = [line.strip() for line in output.partition("Scope:\n")[2].splitlines() if line.startswith("  ")]
        assert named == outside.split()


def test_base_fails_on_code_with_no_verified_change(root, run):
    assert "No launched code differs" in run("verify", "--base", "main")[1]
    write(root / "src/new.py", "x")
    for _ in ("untracked", "committed"):
        status, said = run("verify", "--base", "main")
        assert (status, "differs from main: src/new.py" in said) == (1, True)
        git(root, "add", "-A")
    write(root / layout.MANIFEST, MANIFEST.format("initial"))
    assert run("verify", "--base", "main")[0] == 1


def test_base_runs_the_tests_and_leaves_the_project_as_it_is(root, run):
    fix(root, run)
    commit(root)
    assert (run("verify", "--base", "main")[0], git(root, "status", "--short")) == (0, "")
    write(root / "broken")
    assert "ended with status 1" in run("verify", "--base", "main")[1]
    assert state.read(str(root)).step == "verify-passed"


def test_an_abandoned_change_or_an_earlier_pass_answers_for_nothing(root, run):
    fix(root, run)
    commit(root)
    git(root, "branch", "before")
    run("archive")
    write(root / "src/later.py")
    assert (run("verify", "--base", "main")[0], run("verify", "--base", "before")[0]) == (0, 1)
    commit(root)
    git(root, "branch", "-f", "before")
    run("change", "dropped", "--quick", "Try it")
    write(root / "src/tried.py")
    assert run("verify")[0] == run("archive", "--abandon")[0] == 0
    assert run("verify", "--base", "before")[0] == 1


def test_what_the_base_has_gained_and_what_sync_writes_is_no_code_of_the_branch(root, run):
    git(root, "switch", "-q", "main")
    write(root / "src/theirs.py")
    commit(root)
    git(root, "switch", "-q", "work")
    assert run("init", "--ai-tool", "all")[0] == 0
    status, said = run("verify", "--base", "main")
    assert status == 0, said


def test_a_module_that_is_not_launched_stays_free(root, run):
    write(root / layout.MANIFEST, MANIFEST.format("launched\n  - id: web\n    lifecycle: initial\n    paths: [web]"))
    commit(root)
    write(root / "web/page.js")
    assert run("verify", "--base", "HEAD")[0] == 0


def test_base_says_what_it_lacks(root, run):
    assert run("verify", "--base", "--output=x") == (
        2,
        "git has no commit --output=x here; a shallow clone must fetch it first",
    )
    assert run("verify", "--base", "main", "--archive")[0] == 2
    write(root / layout.CONFIG, json.dumps({"name": "demo"}))
    assert "--base runs the tests itself" in run("verify", "--base", "main")[1]
    assert check("shellhook verify --base main", actor="agent").action == "deny"
