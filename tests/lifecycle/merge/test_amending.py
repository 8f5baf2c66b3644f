"""Reopening a change after its merge."""

import pytest

from shellhook.lifecycle.project import state
from tests.lifecycle.projects import CHANGE, DELTA, SPEC
from tests.support import write

APP = "logos/resources/prd/app.md"
FIRST = DELTA + "\n## ADDED — Login > Errors\n| UT-S01-01 | refused |\n\n## REMOVED — Signup\n"


@pytest.fixture
def merged(project, run):
    root = project("ready-to-merge", verify={"pre_run_command": "true"})
    write(root / CHANGE / "deltas/prd/app.md", FIRST)
    assert run("merge")[0] == 0
    return root


def amend(root, run, deltas, *options):
    assert run("reopen", *options)[0] == 0
    assert state.read(str(root)).step == "delta-writing"
    for name, content in deltas.items():
        write(root / CHANGE / "deltas" / name, content)
    tasks = root / CHANGE / "tasks.md"
    write(tasks, tasks.read_text().replace("[ ]", "[x]"))
    return run("merge")


ERRORS = "\n### Errors\n\n| UT-S01-01 | refused |\n"


@pytest.mark.parametrize(
    ("delta", "expected"),
    [
        (FIRST, "## Login\n\nBy password.\n" + ERRORS),
        (
            FIRST + "\n## ADDED — Logout\nEnds it.\n",
            "## Login\n\nBy password.\n" + ERRORS + "\n## Logout\n\nEnds it.\n",
        ),
        (FIRST.replace("password", "passkey"), "## Login\n\nBy passkey.\n" + ERRORS),
        (FIRST.replace("refused", "locked"), "## Login\n\nBy password.\n" + ERRORS.replace("refused", "locked")),
        (FIRST + "\n## REMOVED — Errors\n", "## Login\n\nBy password.\n"),
        (FIRST.replace("\n", "\r\n"), "## Login\n\nBy password.\n" + ERRORS),
    ],
)
def test_the_next_merge_applies_only_what_is_new(merged, run, delta, expected):
    assert run("verify")[0] == 0
    status, said = amend(merged, run, {"prd/app.md": delta})
    assert (status, (merged / APP).read_text()) == (0, "# App\n\n" + expected), said
    assert run("archive")[0] == 1
    assert run("verify", "--archive")[0] == 0


def test_an_amendment_may_not_drop_an_id_unasked(merged, run):
    status, said = amend(merged, run, {"prd/app.md": FIRST.replace("UT-S01-01", "UT-S01-02")})
    assert (status, "drops UT-S01-01" in said) == (1, True)


def test_a_block_that_was_taken_away_stays_merged_and_is_named(merged, run):
    said = amend(merged, run, {"prd/app.md": "## ADDED — Logout\nEnds it.\n"})[1]
    assert "deltas/prd/app.md: Login is gone from the deltas" in said
    assert all(title in (merged / APP).read_text() for title in ("## Login", "## Logout"))


def test_whole_files_can_be_amended_twice(merged, run):
    for number in (1, 2):
        deltas = {"api/a.yaml": f"## ADDED — api/a.yaml (whole file)\nv: {number}\n", "prd/new.md": f"# New {number}\n"}
        assert amend(merged, run, deltas)[0] == 0
        assert (merged / "logos/resources/api/a.yaml").read_text() == f"v: {number}\n"
        assert (merged / "logos/resources/prd/new.md").read_text() == f"# New {number}\n"


def test_a_delta_that_was_edited_while_coding_is_new(merged, run):
    write(merged / CHANGE / "deltas/prd/app.md", FIRST.replace("password", "passkey"))
    assert "+By passkey." in amend(merged, run, {})[1]


def test_reopening_does_not_take_in_an_edited_spec_unseen(merged, run):
    write(merged / APP, (merged / APP).read_text() + "\nAnything goes.\n")
    status, said = run("reopen")
    assert (status, "+Anything goes." in said, "--accept-specs" in said) == (1, True, True)
    assert amend(merged, run, {}, "--accept-specs")[0] == 0
    assert "Anything goes." in (merged / APP).read_text()


def test_a_merge_by_another_tool_is_not_applied_again(project, run):
    reworded = SPEC + "\n## Login\nWith a password.\n"
    root = project("coding", specs={"prd/app.md": reworded})
    assert amend(root, run, {"prd/app.md": DELTA + "\n## ADDED — Logout\nEnds it.\n"})[0] == 0
    assert (root / APP).read_text() == reworded + "\n## Logout\n\nEnds it.\n"


@pytest.mark.parametrize(
    ("heading", "is_understood"),
    [
        *((f"## {each}", True) for each in ("**REMOVED** — Signup", "**REMOVED — Signup**", "_Removed_: Signup")),
        *((f"## {each}", True) for each in ("`REMOVED` - Signup", "***REMOVED:*** Signup", "__REMOVED__ — Signup")),
        *((f"## {each}", False) for each in ("[REMOVED] Signup", "~~REMOVED~~ — Signup", "🗑 REMOVED — Signup")),
        *((f"## {each}", False) for each in ("2. REMOVED — Signup", "**DELETED** — Signup", "<b>REMOVED</b>: Signup")),
        ("### **REMOVED** — Signup", False),
        ("## **REMOVED — Signup", False),
    ],
)
def test_a_heading_with_emphasis_is_understood_or_refused(project, run, heading, is_understood):
    root = project("ready-to-merge")
    write(root / CHANGE / "deltas/prd/app.md", f"{DELTA}\n{heading}\n")
    expected = (0, "# App\n\n## Login\n\nBy password.\n") if is_understood else (1, SPEC)
    assert (run("merge")[0], (root / APP).read_text()) == expected


def test_a_fragment_with_emphasis_does_not_replace_the_whole_file(project, run):
    root = project("ready-to-merge", specs={"api/a.yaml": "a: 1\nb: 2\n"})
    write(root / CHANGE / "deltas/api/a.yaml", "## **MODIFIED** — b\nb: 3\n")
    assert "is a fragment" in run("merge")[1]
    assert (root / "logos/resources/api/a.yaml").read_text() == "a: 1\nb: 2\n"
