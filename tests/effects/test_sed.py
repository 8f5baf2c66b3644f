"""What a sed script writes and runs is found wherever it stands, and its text is never taken for a command."""

import pytest

from tests.support import check


@pytest.mark.parametrize(
    ("script", "written"),
    [
        ("s/a/b/gw out", ["/p/out"]),
        ("1,/[/]x/{p;w out\n}", ["/p/out"]),
        ("\\%a/b%!W out", ["/p/out"]),
        ("y/[/x/;w out]", ["/p/out]"]),
        ("s/w out/b/;/w out/d", []),
        ("1a\\\nw out", []),
        ("# w out", []),
    ],
)
def test_the_files_that_a_script_writes(script, written):
    effects = check(f"sed '{script}' notes", "/p", static=True).effects
    assert [effect.target for effect in effects if effect.kind != "read"] == written
