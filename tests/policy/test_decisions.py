"""From risk, actor and mode to an action."""

import pytest

from shellhook import gate
from shellhook.core import installation
from shellhook.core.model import Effect, Request, Risk
from tests.support import check, git, make_repository, write, write_settings

BY_RISK = ["ls", "touch a", "pkill my-worker", "reboot", "mkfs.ext4 /dev/sdb1"]


@pytest.mark.parametrize(
    ("actor", "mode", "actions"),
    [
        ("human", "normal", ["allow", "allow", "warn", "confirm", "deny"]),
        ("human", "safe", ["allow", "allow", "confirm", "confirm", "deny"]),
        ("human", "auto", ["allow"] * 5),
        ("agent", "auto", ["allow", "allow", "warn", "deny", "deny"]),
    ],
)
def test_the_table(actor, mode, actions):
    write_settings(f'mode = "{mode}"')
    assert [check(line, actor=actor).action for line in BY_RISK] == actions


def test_safe_mode_confirms_a_listed_program_but_not_its_help():
    write_settings('mode = "safe"')
    assert [check(line).action for line in ("rm a.txt", "rm --help", "echo rm")] == ["confirm", "allow", "allow"]


@pytest.mark.parametrize("line", ['eval "$x"', "echo aGkK | base64 -d | sh", "if then ("])
def test_unreadable_code_warns_a_person_and_stops_an_agent(line):
    assert [check(line, actor=actor, static=True).action for actor in ("human", "agent")] == ["warn", "deny"]


@pytest.mark.parametrize("line", ["echo " + "a" * (1 << 20), "(" * 70 + "ls" + " )" * 70, "echo {1..20000}"])
def test_past_a_limit_a_person_is_asked_and_an_agent_denied(line):
    assert [check(line, actor=actor).action for actor in ("human", "agent")] == ["confirm", "deny"]


def test_what_was_read_before_a_limit_still_counts():
    assert check("rm -rf /etc; echo {1..20000}", static=True).action == "deny"


@pytest.mark.parametrize(
    ("actor", "mode", "action"), [("agent", "auto", "deny"), ("human", "normal", "allow"), ("human", "safe", "confirm")]
)
def test_when_the_gate_fails(actor, mode, action, monkeypatch, home):
    write_settings(f'mode = "{mode}"')
    monkeypatch.setattr(gate, "analyse", lambda *_: 1 / 0)
    verdict = gate.check(Request("ls", cwd=str(home), actor=actor))
    assert (verdict.action, "ZeroDivisionError" in verdict.failure) == (action, True)


def test_broken_settings_are_told_to_a_person_and_stop_an_agents_changes():
    write_settings("[protect\n")
    assert (check("touch a").action, len(check("touch a").notices)) == ("allow", 1)
    assert [check(line, actor="agent").action for line in ("touch a", "ls")] == ["deny", "allow"]


@pytest.mark.parametrize(
    "line",
    [
        "echo x >> ~/.bashrc",
        "sed -i /shellhook/d ~/.zshrc",
        "mv ~/.config ~/old",
        "cp x ~/.BASHRC",
        "tee ~/.config/shellhook/config.toml",
        "rm .shellhook.toml",
        "cp settings.json .claude/",
        "rm -r .workbuddy",
        "touch ~/.local/share/shellhook/passes/a.pass",
        "find ~ -name .bashrc -delete",
        "rm ~/.bash*",
        "shellhook allow fs.vital",
        "sh -c 'shellhook trust'",
        "SHELLHOOK_HOME=/tmp/x claude",
        "shellhook merge",
        "ln -sf /dev/null ~/.codex/hooks.json",
        "echo x > link",
        "pip uninstall shellhook",
        "shellhook undo --purge",
        f"truncate -s0 {installation.PACKAGE}/gate.py",
    ],
)
def test_an_agent_may_not_loosen_the_gate(line, home):
    (home / "link").symlink_to(write(home / ".bashrc"))
    assert check(line, actor="agent").action == "deny"


@pytest.mark.parametrize(
    "line", ["cat ~/.bashrc", "shellhook status", "echo x > .claude/notes.md", "mkdir -p .claude", "cp ~/.zshrc /tmp/z"]
)
def test_an_agent_may_work_near_the_gate(line):
    assert check(line, actor="agent").action == "allow"


def test_file_tools_meet_the_same_rules(home):
    def action(path):
        return check("", actor="agent", tool="Write", effects=[Effect.on_file("overwrite", path, str(home))]).action

    assert [action(path) for path in ("a.txt", "/etc/passwd", "~/.zshrc")] == ["allow", "deny", "deny"]


def test_protected_paths(home):
    write(home / "project/.shellhook.toml", '[protect]\npaths = ["ledger", "*.csv"]')
    (home / "project/shortcut").symlink_to("ledger")
    lines = ["echo x >> ledger/2024", "touch a.csv", "echo x > shortcut/a", "mv ../project ../old"]
    assert [check(line, home / "project").findings[0].rule for line in lines] == ["fs.protected"] * 4
    assert check("cat ledger/2024 > ledgers", home / "project").risk == Risk.LOW


def test_git_does_not_get_round_a_protected_path(home):
    write_settings('[protect]\npaths = ["migrations"]')
    lines = ("git rm -r migrations", "git mv migrations m", "git rm --cached migrations/1.sql", "git mv a b")
    assert [check(line, home / "project").action for line in lines] == ["confirm", "confirm", "allow", "allow"]
    assert check("git rm .shellhook.toml", home / "project", actor="agent").action == "deny"


def test_root_over_ssh_raises_medium_and_nothing_else():
    env = {"SSH_CONNECTION": "10.0.0.1 1 10.0.0.2 22"}
    assert [check(f"sudo {line}", env=env).risk for line in BY_RISK] == [
        0,
        Risk.LOW,
        Risk.HIGH,
        Risk.HIGH,
        Risk.CRITICAL,
    ]
    assert "root over SSH" in check("ssh root@db1 pkill node").findings[0].message
    assert check("sudo pkill node", env=env, static=True).risk == Risk.MEDIUM


def test_a_production_cluster_or_profile_raises_medium(home):
    line = "kubectl delete deployment api"
    assert check(line).risk == Risk.MEDIUM
    write(home / ".kube/config", "\ufeffcurrent-context: eu-prod-1\r\n")
    assert "eu-prod-1 is production" in check(line).findings[0].message
    assert [check(f"{line} --context {name}").risk for name in ("product-dev", "non-prod")] == [
        Risk.MEDIUM,
        Risk.MEDIUM,
    ]
    assert check("kubectl get pods").action == "allow"
    assert check("AWS_PROFILE=prod aws sqs delete-message --queue-url q").risk != Risk.MEDIUM


def test_a_protected_branch_raises_a_risky_push(home):
    project = make_repository(home / "project")
    assert [check(line, project).risk for line in ("git push", "git push --force-with-lease")] == [Risk.LOW, Risk.HIGH]
    assert [check(f"git push -d origin {name}", project).risk for name in ("topic", "release/2")] == [
        Risk.MEDIUM,
        Risk.HIGH,
    ]
    git(project, "switch", "-qc", "topic")
    assert check("git push --force-with-lease", project).risk == Risk.LOW
