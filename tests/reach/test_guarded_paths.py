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


@pytest.mark.parametrize("command", ["rm -rf site", "mv site old", "find . -name '*.p?m' -delete", "rm -rf s*"])
def test_a_protected_pattern_holds_inside_a_folder_that_goes(home, command):
    write_settings('[protect]\npaths = ["*.pem"]')
    write(home / "work/site/page.html")
    assert "fs.protected" not in rules(command, cwd=home / "work")
    write(home / "work/site/keys/a.pem")
    assert "fs.protected" in rules(command, cwd=home / "work")


def test_a_glob_that_is_too_large_to_list_is_judged_by_its_text(home, monkeypatch):
    monkeypatch.setattr("shellhook.reach.line._FREE_NAMES", 0)
    monkeypatch.setenv("SHELLHOOK_EVIDENCE_BUDGET_MS", "0")
    write_settings(f'[protect]\npaths = ["{write(home / "work/conf/7.txt")}"]')
    assert "fs.protected" in rules("rm -r work/c*")
    assert "gate.tamper" in rules("rm ~/.bash?c")
    assert not {"gate.tamper", "fs.protected"} & rules("rm -r work/d* ~/*rc")
