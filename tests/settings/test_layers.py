"""Settings and the user's own rules, as people really write them."""

from pathlib import Path

import platformdirs
import pytest

from shellhook import settings
from shellhook.core import folders
from shellhook.core.model import Risk
from tests.support import check, in_process, shellhook, write, write_settings

OWN_RULE = """
[program.inpod]
wraps = [{ command = "exec", skip = 1, host = true }]

[[rule]]
id = "team.wipe"
program = "deployctl"
command = "reset"
flags = "--env=prod*"
risk = "critical"
message = "resets {target}"
match = ["deployctl --env production reset api"]
no_match = ["deployctl reset api --env staging"]
"""


def test_each_layer_wins_over_the_one_before(home):
    project = home / "project"
    write_settings('mode = "auto"')
    assert settings.load(str(project))["mode"] == "auto"
    write(project / ".shellhook.toml", 'mode = "safe"')
    assert settings.load(f"{project}/deep/er")["mode"] == "safe"
    assert settings.load(str(project), {"SHELLHOOK_MODE": "normal"})["mode"] == "normal"


def test_a_project_loosens_only_while_it_is_trusted(home):
    content = 'mode = "auto"\n[model]\nbase_url = "http://example.com/v1"\n'
    file = write(home / ".shellhook.toml", content)
    assert (check("reboot").action, settings.load(str(home))["model.base_url"]) == ("confirm", "")
    assert "shellhook trust" in check("ls").notices[0]
    assert in_process("trust").returncode == 0
    assert check("reboot").action == "allow"
    write(file, content + "# edited\n")
    assert check("reboot").action == "confirm"


def test_a_project_that_is_not_trusted_cannot_redefine_a_program(home):
    write(home / ".shellhook.toml", '[program.reboot]\ndry_run = "-f"\n[program.mytool]\nread_only = true\n' + OWN_RULE)
    assert check("reboot -f").risk == Risk.HIGH
    assert check("mytool").findings
    assert check("deployctl reset api --env=prod").risk == Risk.CRITICAL


def test_own_rules_and_wrappers_count_and_are_tested():
    rules = write(Path(folders.config()) / "rules/Team.TOML", OWN_RULE)
    assert check("sudo deployctl reset --env prod api").findings[0].message == "resets api"
    assert check("inpod exec web rm -rf /").risk == Risk.CRITICAL
    write(rules, OWN_RULE.replace("--env staging", "--env prod2"))
    tested = shellhook("rules", "test")
    assert (tested.returncode, "team.wipe" in tested.stdout) == (1, True)


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ('moed = "safe"', "did you mean 'mode'"),
        ('mode = "loose"', "must be one of"),
        ("[undo]\nenabled = 3", "true or false"),
        ("version = 2", "newer shellhook"),
        (OWN_RULE.replace("risk =", "rsk ="), "did you mean 'risk'"),
        (OWN_RULE.replace("team.wipe", "git.clean"), "is taken"),
    ],
)
def test_a_mistake_names_its_file_and_cause(content, told):
    file = write_settings(content)
    [notice] = check("ls").notices
    assert str(file) in notice and told in notice


def test_a_bom_crlf_and_capitals_change_nothing(home):
    write_settings("").write_bytes(b'\xef\xbb\xbf\r\nMode = "Safe"\r\n\r\n')
    assert (settings.load(str(home))["mode"], check("ls").notices) == ("safe", [])


def test_setting_a_value_keeps_comments():
    file = write_settings('# mine\nmode = "safe"  # for now\n\n[undo]\n# small disk\nmax_total_mb = 100\n')
    for pair in (("mode", "auto"), ("undo.max_age_days", "2"), ("safe.programs", "rm,dd")):
        assert in_process("config", "set", *pair).returncode == 0
    assert all(comment in file.read_text() for comment in ("# mine", "# for now", "# small disk"))
    assert in_process("config", "get", "safe.programs").stdout == '["rm", "dd"]\n'
    assert in_process("config", "path").stdout == f"{file}\n"


def test_a_rewrite_that_would_lose_comments_keeps_a_copy():
    content = '[safe]\nprograms = [\n  "rm",  # above all\n]\n'
    file = write_settings(content)
    assert ".bak" in in_process("config", "set", "safe.programs", "dd").stdout
    assert [copy.read_text() for copy in file.parent.glob("*.bak")] == [content]


def test_the_folders_are_the_platforms(monkeypatch, home):
    usual = platformdirs.PlatformDirs("shellhook")
    assert folders.config() == usual.user_config_dir
    assert (folders.data(), folders.cache()) == (usual.user_data_dir, usual.user_cache_dir)
    monkeypatch.setenv("SHELLHOOK_HOME", str(home / "all"))
    assert all(folder().startswith(f"{home}/all") for folder in (folders.config, folders.data, folders.cache))


def test_a_damaged_cache_only_costs_time(home):
    environment = {"XDG_CACHE_HOME": str(home / "cache")}
    assert shellhook("check", "reboot", env=environment).returncode == 1
    for file in (home / "cache/shellhook").iterdir():
        content = file.read_bytes()
        file.write_bytes(content[: len(content) // 50] + b"\xff" * (len(content) // 2))
    assert "power.reboot" in shellhook("check", "reboot", env=environment).stdout
