"""Protected paths and the gate's own files, however a line comes to name them."""

import pytest

from tests.support import check, write, write_settings


def rules(command, **options):
    return {finding.rule for finding in check(command, actor="agent", **options).findings}


@pytest.mark.parametrize("static", [False, True])
@pytest.mark.parametrize("name", ["[[:digit:]].txt", "[^a].txt", "[!a].txt", "[[:alnum:]].*", "[0-9].txt", "?.txt"])
def test_every_spelling_of_a_glob_meets_the_protection(home, name, static):
    write_settings(f'[protect]\npaths = ["{write(home / "conf/7.txt")}"]')
    assert "fs.protected" in rules(f"rm conf/{name}", static=static)
    assert "fs.protected" not in rules("rm conf/[^[:digit:]].txt conf/[[:alpha:]].txt", static=static)
