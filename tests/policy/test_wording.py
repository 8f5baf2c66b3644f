"""The messages of findings, stray spaces, and safer commands. No command here is ever run."""

import pytest

from tests.support import check, write, write_settings

CWD = "/home/dev/project"


@pytest.mark.parametrize(
    ("line", "slip", "meant"),
    [
        ("rm -rf /data/app/temp_bak /", "before the last `/`", "rm -rf /data/app/temp_bak/"),
        ("cd x && sudo rm -rf 'old files' /*; ls", "before the last `/*`", "cd x && sudo rm -rf 'old files'/*; ls"),
        ("rm -rf / srv/old", "after `/`", "rm -rf /srv/old"),
        ("rm -rf ~ /old", "after `~`", "rm -rf ~/old"),
        ("rm -rf ~/ old", "after `~/`", "rm -rf ~/old"),
        ("rm -rf /usr /lib/nvidia/xorg", "after `/usr`", "rm -rf /usr/lib/nvidia/xorg"),
        ("rm -rf build/ *", "before the last `*`", "rm -rf build/*"),
        ("rm * .log", "after `*`", "rm *.log"),
        ("chown -R me / srv/app", "after `/`", "chown -R me /srv/app"),
    ],
)
def test_a_stray_space_is_named(line, slip, meant):
    finding = check(line, CWD, static=True).findings[0]
    assert f"there is a space {slip}" in finding.message
    assert finding.safer == meant


@pytest.mark.parametrize("line", ["rm -rf /", "rm -rf /etc /usr", "chown -R me /", "rm -rf a b", "rm -rf -- *"])
def test_no_stray_space_is_made_up(line):
    assert "space" not in check(line, CWD, static=True).findings[0].message


def test_a_safer_way_comes_only_before_the_command_runs():
    line = "kubectl delete deployment web"
    assert check(line, CWD, static=True, source="shell", partial=True).findings[0].safer
    assert not check(line, CWD, static=True, source="shell").findings[0].safer
    write_settings('mode = "safe"')
    assert check(line, CWD, static=True, source="shell").findings[0].safer


def test_a_dry_run_is_neither_silenced_nor_taken_for_a_file():
    expected = {
        "git clean -fdq": "git clean -fd --dry-run",
        "git clean --quiet -f -- old": "git clean -f --dry-run -- old",
    }
    assert {line: check(line, CWD, static=True).findings[0].safer for line in expected} == expected


def test_a_finding_names_the_script_and_line_that_it_is_from(home):
    write(home / "notes/a.txt", "mine")
    write(home / "tidy.py", "import shutil\nshutil.rmtree('notes')\n")
    assert check("python3 tidy.py").findings[0].message.startswith("tidy.py:2: deletes notes")


def test_a_rule_may_be_stricter_with_agents():
    write_settings('[[rule]]\nid = "a.b"\nprogram = "shipit"\nmessage = "ships"\nagent_risk = "high"')
    assert [check("shipit", actor=actor).action for actor in ("human", "agent")] == ["allow", "deny"]
