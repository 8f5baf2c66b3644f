import pytest
from hypothesis import given
from hypothesis import strategies as st

from shellhook.core.errors import UserError
from shellhook.lifecycle.merge import blocks, deltas

LOGIN = "## Login\n\nOld.\n\n### Errors\n\nWrong password.\n\n```sh\n# Login\n## Signup\n```\n\n"
SIGNUP = "## Signup\n\nBy email.\n\n### Errors\n\nTaken.\n"
SPEC = "# App\n\n" + LOGIN + SIGNUP


def merged(delta, spec=SPEC):
    return deltas.apply(blocks.parse(delta, "d.md"), spec, "d.md")


@pytest.mark.parametrize("dash", [" — ", " - ", " -- ", " – ", ": ", "—", "：", "  —  "])
def test_added_goes_at_the_end_whatever_the_dash(dash):
    assert merged(f"# Delta\nAn introduction.\n\n## ADDED{dash}Logout\nNew.\n") == SPEC + "\n## Logout\n\nNew.\n"


@pytest.mark.parametrize(
    ("delta", "expected"),
    [
        ("## ADDED — ### Limits\nNew.", SPEC + "\n### Limits\n\nNew.\n"),
        ("## Added — Limits\n\n### Limits\nNew.", SPEC + "\n### Limits\nNew.\n"),
        ("## ADDED — Login > Limits\nNew.", "# App\n\n" + LOGIN + "### Limits\n\nNew.\n\n" + SIGNUP),
        ("## ADDED — A\n## Added-value\n## API — v2", SPEC + "\n## A\n\n## Added-value\n## API — v2\n"),
        ("## ADDED — A\n```\n## REMOVED — Login\n```", SPEC + "\n## A\n\n```\n## REMOVED — Login\n```\n"),
        ("## MODIFIED — Login\nNew.", "# App\n\n## Login\n\nNew.\n\n" + SIGNUP),
        ("## MODIFIED — ## login\n## Login\nNew.", "# App\n\n## Login\nNew.\n\n" + SIGNUP),
        ("## MODIFIED — Login\n### Login\n#### More", "# App\n\n## Login\n### More\n\n" + SIGNUP),
        ("## MODIFIED — Login\n## Sign in\nNew.", "# App\n\n## Sign in\nNew.\n\n" + SIGNUP),
        ("## MODIFIED — Signup > Errors\nNone.", SPEC.replace("Taken.", "None.")),
        ("## MODIFIED — # App > ## Signup > ### Errors\n### Errors\n\nNone.", SPEC.replace("Taken.", "None.")),
        ("## REMOVED — Login\nNo longer needed.", "# App\n\n" + SIGNUP),
        ("## REMOVED — Signup", "# App\n\n" + LOGIN.removesuffix("\n")),
        ("## REMOVED-ITEMS — Login\n- one line", SPEC),
        ("## REMOVED — Login\n## MODIFIED — Errors\nNone.", "# App\n\n" + SIGNUP.replace("Taken.", "None.")),
    ],
)
def test_blocks(delta, expected):
    assert merged(delta) == expected


def test_added_starts_a_new_file_and_is_not_added_twice():
    once = merged("## ADDED — Login\nNew.", "")
    assert once == merged("## ADDED — Login\nNew.", once) == "## Login\n\nNew.\n"


def test_an_underlined_heading_ends_a_section_and_front_matter_is_none():
    head, tail = "---\ntitle: x\n# One\n---\n", "Two\n---\nKept.\n"
    assert merged("## REMOVED — One", f"{head}## One\nOld.\n\n{tail}") == head + tail


@pytest.mark.parametrize(
    ("delta", "told"),
    [
        ("\n## MODIFIED — Logn\nx", "line 2: .* did you mean 'Login'"),
        ("## REMOVED — Billing", "no heading 'Billing'"),
        ("## REMOVED — Errors", "lines 7, 20; write `Parent > Child`"),
        ("## MODIFIED — Login", "empty"),
        ("## MODIFIED — Login > Errors\n## Login\nx", "higher heading"),
        ("## ADDED — A\n```\n## REMOVED — Login", "line 2: .* never closed"),
        ("## ADDED — A\n## MODIFED — Login\nx", "line 2: write"),
        ("## ADDED — A\n## DELETED — Login", "line 2: write"),
        ("## ADDED — A\n### REMOVED — Login", "line 2: write"),
        ("## ADDED Logout", "line 1: write"),
        ("## ADDED —", "line 1: write"),
    ],
)
def test_what_is_uncertain_is_an_error(delta, told):
    with pytest.raises(UserError, match=told):
        merged(delta)


CASES = "# Cases\n\n## Unit\n| UT-S01-01 | a |\n| UT-S01-02 | b |\n\n### 1.1 Notes\n\n## Flows\n| ST-S01-01 | c |\n"
KEPT = "## MODIFIED — Unit\n| UT-S01-01 | a |\n### 1.1 Notes\n"


@pytest.mark.parametrize(
    ("delta", "told"),
    [
        (KEPT, "line 1: the block drops UT-S01-02;"),
        (KEPT + "As for UT-S01-02, see above.\n```\n| UT-S01-02 | b |\n```", "drops UT-S01-02;"),
        (KEPT + "## REMOVED-ITEMS — Unit\n- UT-S01-03 — like UT-S01-02", "drops UT-S01-02;"),
        ("## MODIFIED — Unit\n| UT-S01-01 | a |\n| UT-S01-02 | b |", "drops 1.1;"),
        ("## REMOVED-ITEMS — Unit\n- UT-S01-02 — gone", "UT-S01-02 would stay"),
        ("## MODIFIED — Flows\n| ST-S01-01 | d |\n## MODIFIED — Flows\n| ST-S01-01 | e |", "line 3: .* undo"),
        ("## ADDED — Flows\n| ST-S01-02 | d |", "'Flows' twice"),
        (KEPT + "| UT-S01-02 | b |\n## Flows\nMore.", "'Flows' twice"),
        ("## ADDED — S01 验收条件「正常」\n##### 正常\n通过", "only describes"),
        ("## ADDED — [新增章节标题]\nx", "placeholder"),
    ],
)
def test_no_id_is_dropped_unasked_and_no_heading_comes_twice(delta, told):
    with pytest.raises(UserError, match=told):
        merged(delta, CASES)


def test_an_id_may_be_dropped_on_purpose_or_moved():
    assert "UT-S01-02" not in merged(KEPT + "## REMOVED-ITEMS — Unit\n- `UT-S01-02` — no longer offered", CASES)
    assert "UT-S01" not in merged("## REMOVED — Unit", CASES)
    assert merged(KEPT + "## ADDED — Slow\n| UT-S01-02 | b |", CASES).endswith("## Slow\n\n| UT-S01-02 | b |\n")


@pytest.mark.parametrize(
    ("delta", "added"),
    [
        ("## ADDED — 2.2 Limits\n### Daily", "### 2.2 Limits\n\n#### Daily"),
        ("## ADDED — 2.1.1 Errors\nNone.", "#### 2.1.1 Errors\n\nNone."),
    ],
)
def test_a_numbered_section_goes_where_its_number_says(delta, added):
    head, tail = "## 2. Features\n\n### 2.1 Login\n\n", "## 3. Later\n"
    once = merged(delta, head + tail)
    assert once == merged(delta, once) == f"{head}{added}\n\n{tail}"


def test_a_new_document_keeps_its_own_title():
    assert merged("## ADDED — The login spec\n# Login\nNew.", "") == "# Login\nNew.\n"


_LINES = st.sampled_from(
    ["## ADDED — A", "## MODIFIED — A", "## REMOVED — A > B", "## A", "### B", "#", "```", "---", "<!--", "", "x: y"]
)


@given(st.lists(_LINES, max_size=8), st.lists(_LINES, max_size=8))
def test_a_section_that_no_block_names_survives(delta, spec):
    kept = "# Kept\nwords\n\n# Rest\n"
    try:
        assert merged("\n".join(delta), kept + "\n".join(spec)).startswith(kept)
    except UserError as error:
        assert "d.md, line" in str(error)
