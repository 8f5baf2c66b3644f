"""Deltas that are no Markdown, where deltas land, and specs that change after the merge."""

import os
from pathlib import Path

import pytest

from shellhook.core import folders
from shellhook.lifecycle.project import layout, state, steps
from tests.lifecycle.faults import snapshot
from tests.lifecycle.projects import CHANGE, DELTA
from tests.support import git, write

API, OLD, NEW = "logos/resources/api/a.yaml", "paths:\n  /a: {}\n", "paths:\n  /a: {}\n  /b: {}\n"
CASES, ROWS = "logos/resources/test/cases.md", "| UT-S01-01 [manual] | a |\n| UT-S01-02 [manual] | b |\n"


@pytest.fixture
def root(project):
    return project("ready-to-merge", specs={"api/a.yaml": OLD, "test/cases.md": ROWS}, verify={"test_command": "true"})


def step(root):
    return state.read(str(root)).step


@pytest.mark.parametrize(
    "delta",
    [
        NEW,
        f"## MODIFIED — {API}（整文件替换）\n{NEW}",
        f"\ufeff\n## MODIFIED - `api/a.yaml` (whole file)\n\n```yaml\n{NEW}```\n".replace("\n", "\r\n"),
    ],
)
def test_a_whole_file_replaces_its_spec_without_its_marker(root, run, delta):
    (root / CHANGE / "deltas/api").mkdir()
    (root / CHANGE / "deltas/api/a.yaml").write_bytes(delta.encode())
    assert run("merge")[0] == 0
    assert ((root / API).read_bytes(), step(root)) == (NEW.encode(), "coding")


@pytest.mark.parametrize(
    ("name", "delta", "told"),
    [
        ("api/a.yaml", "paths: [\n", "does not parse"),
        ("api/a.yaml", "a: 1\na: 2\n", "does not parse"),
        ("api/b.json", '## ADDED — api/b.json（新文件，整文件）\n{"a": 1,}', "does not parse"),
        ("api/a.yaml", "\n", "is empty"),
        ("api/a.yaml", f"## ADDED — {API}（新文件，整文件）\n{NEW}", "which exists"),
        ("api/b.yaml", f"## MODIFIED — api/b.yaml（整文件替换）\n{NEW}", "does not exist"),
        ("api/a.yaml", f"## MODIFIED — api/b.yaml（整文件替换）\n{NEW}", "names api/b.yaml"),
        ("spec/logos/logos.config.json", "{}", "own controls"),
    ],
)
def test_a_doubtful_whole_file_is_refused(root, run, name, delta, told):
    write(root / CHANGE / "deltas" / name, delta)
    before = snapshot(root)
    assert told in run("merge")[1]
    assert snapshot(root) == before


@pytest.mark.parametrize(
    "marker", ["## ADDED — /b\n```yaml", "# A delta\n\n## MODIFIED — paths", "# ADDED: /b", "-- ## REMOVED — x", "```"]
)
def test_a_fragment_is_left_to_the_agent(root, run, marker):
    write(root / CHANGE / "deltas/api/a.yaml", f"{marker}\n/b: {{}}\n")
    assert "+## Login" in run("merge")[1]
    assert ((root / API).read_text(), step(root)) == (OLD, "merge-generated")
    assert f"`{API}`" in (root / CHANGE / layout.PROMPT).read_text()


def test_a_second_merge_checks_the_agents_work(root, run):
    write(root / CHANGE / "deltas/api/a.yaml", "## ADDED — /b\n/b: {}\n")
    write(root / CHANGE / "deltas/prd/app.md", "## REMOVED — Signup\n")
    run("merge")
    for content, told in ((OLD, "not changed yet"), ("a: [", "does not parse"), ("## ADDED — /b\n" + NEW, "marker")):
        write(root / API, content)
        assert told in run("merge")[1]
    write(root / API, NEW)
    assert "+  /b: {}" in run("merge")[1]
    assert run("verify")[0] == 0


def test_the_second_merge_accepts_nothing_but_the_fragments(root, run):
    write(root / CHANGE / "deltas/api/a.yaml", "## ADDED — /b\n/b: {}\n")
    run("merge")
    write(root / API, NEW)
    write(root / CASES)
    assert run("merge")[0] == 0
    assert "cases.md has changed" in run("verify")[1]


def test_an_agent_that_ends_the_merge_itself_has_its_work_shown_at_verify(root, run):
    write(root / CHANGE / "deltas/api/a.yaml", "## ADDED — /b\n/b: {}\n")
    run("merge")
    write(root / API, NEW)
    write(root / CHANGE / "SPEC_MERGED")
    code, output = run("verify")
    assert (code, "+  /b: {}" in output) == (1, True)
    write(root / API, "a: [")
    assert "does not parse" in run("verify", "--accept-specs")[1]
    write(root / API, OLD)
    assert "as it was before the merge" in run("verify")[1]


def test_spec_and_skills_stand_at_the_root_and_reference_is_not_merged(root, run):
    for name in ("spec/flow.md", "skills/a/SKILL.md", "reference/notes.md", "spec/schema.json"):
        write(root / CHANGE / "deltas" / name, DELTA)
    assert "deltas/reference/notes.md is reference material" in run("merge")[1]
    assert (root / "spec/flow.md").exists() and (root / "skills/a/SKILL.md").exists()
    assert sorted(os.listdir(root / layout.RESOURCES)) == ["api", "prd", "test"]
    project = state.read(str(root))
    assert [steps.allows(project, name) for name in ("spec/schema.json", "spec/app_spec.rb")] == [True, False]


def test_lines_that_a_merge_takes_away_are_counted(root, run):
    write(root / CHANGE / "deltas/prd/app.md", "## MODIFIED — Signup\nBy phone.\n")
    assert "prd/app.md: lines replaced or removed: 1" in run("merge")[1]


def merge_as_openlogos(root):
    marker = write(root / CHANGE / "SPEC_MERGED")
    for path in (root / "logos").rglob("*"):
        os.utime(path, (marker.stat().st_mtime - 60,) * 2)


@pytest.mark.parametrize("merged_by", ["us", "us, elsewhere", "openlogos", "openlogos, in git"])
@pytest.mark.parametrize("whole_file", [False, True])
def test_a_deleted_case_fails_until_a_person_accepts_it(root, run, merged_by, whole_file, monkeypatch):
    if merged_by.startswith("us"):
        run("merge")
    else:
        merge_as_openlogos(root)
    if merged_by == "us, elsewhere":
        for copies in Path(folders.cache()).glob("specs-*.zip"):
            copies.unlink()
    if merged_by.endswith("git"):
        monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        for arguments in (("init", "-q"), ("add", "."), ("commit", "-qm", "Merge")):
            git(root, *arguments)
    (root / CASES).unlink() if whole_file else write(root / CASES, ROWS.partition("\n")[0])
    code, output = run("verify")
    shown = "-| UT-S01-02" if merged_by in ("us", "openlogos, in git") else "cannot be shown"
    assert (code, shown in output, step(root), run("verify")[0]) == (1, True, "verify-failed", 1), output
    assert run("verify", "--accept-specs")[0] == run("verify")[0] == run("archive")[0] == 0


def test_reports_notes_and_line_ends_are_no_change_to_the_specs(root, run):
    run("merge")
    (root / CASES).write_bytes(b"\xef\xbb\xbf" + ROWS.replace("\n", "\r\n").encode())
    for name in ("verify/notes.md", "implementation/list.md", "prd/.DS_Store", "../../spec/app_spec.rb"):
        write(root / layout.RESOURCES / name, "new")
    assert run("verify")[0] == 0


def test_neither_the_tests_nor_a_pass_from_openlogos_hide_a_deleted_case(project, run):
    root = project("ready-to-merge", specs={"test/cases.md": ROWS}, verify={"pre_run_command": f": > {CASES}"})
    run("merge")
    assert "cases.md has changed since the merge" in run("verify")[1]
    (root / CHANGE / "VERIFY_FAIL").unlink()
    write(root / CHANGE / "VERIFY_PASS")
    assert "changed since the merge" in run("archive")[1]


def test_a_merge_can_be_undone(root, run):
    before = snapshot(root)
    assert run("merge")[0] == 0
    assert snapshot(root) != before
    assert "shellhook merge" in run("undo", "--yes")[1]
    assert snapshot(root) == before
