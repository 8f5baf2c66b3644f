import pytest
from hypothesis import given
from hypothesis import strategies as st

from shellhook.core.errors import UserError
from shellhook.lifecycle import deltas

LOGIN = "## Login\n\nOld.\n\n### Errors\n\nWrong password.\n\n```sh\n# Login\n## Signup\n```\n\n"
SIGNUP = "## Signup\n\nBy email.\n\n### Errors\n\nTaken.\n"
SPEC = "# App\n\n" + LOGIN + SIGNUP


def merged(delta, spec=SPEC):
    return deltas.apply(deltas.parse(delta, "d.md"), spec, "d.md")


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
