"""When a high risk becomes the host's question, and when a command is approved."""

import json
import os
import sys

import pexpect
import pytest

from shellhook.agents.hook import answers
from shellhook.store import decisions
from tests.agents.calls import CANARY, HOSTS, command_payload, run_cli
from tests.lifecycle.projects import make_project
from tests.support import git, make_repository, write, write_settings

HIGH = "rm -rf notes data"
MODES = ("default", "acceptEdits", "auto-edit", "plan", "auto", "dontAsk", "bypassPermissions", "yolo", "new", None)
APPROVING = '[agent]\napprove = "read-only"\n'


def answer(cwd, command, host="claude-code", mode="default", **more):
    """pass, deny, ask or allow, and the reason."""
    fields = {**json.loads(command_payload(cwd, command, host)), "permission_mode": mode}
    fields["tool_input"] |= more
    status, told = answers.answer(host, json.dumps(fields).encode())
    assert "failed" not in told
    if status or told in ("", "{}\n"):
        return "deny" if status else "pass", told
    output = json.loads(told)["hookSpecificOutput"]
    return output["permissionDecision"], output["permissionDecisionReason"]


@pytest.fixture
def dirty(project, monkeypatch):
    monkeypatch.setenv("SHELLHOOK_EVIDENCE_BUDGET_MS", "60000")  # no count may depend on how busy the machine is
    return make_repository(project, dirty=True)


def test_only_these_hosts_and_modes_are_asked(project):
    answers = {(host, mode): answer(project, "crontab -r", host, mode)[0] for host in HOSTS for mode in MODES}
    assert {key for key, said in answers.items() if said != "deny"} == {
        *(("claude-code", mode) for mode in ("default", "acceptEdits", "plan")),
        *(("qwen", mode) for mode in ("default", "auto-edit", "plan")),
    }
    assert set(answers.values()) == {"ask", "deny"}


def test_a_question_has_the_count_and_comes_after_a_checkpoint(dirty):
    decision, reason = answer(dirty, HIGH)
    assert (decision, "Impact: deletes 2 files" in reason) == ("ask", True)
    assert [row["outcome"] for row in decisions.recent(5)] == ["asked"]
    (dirty / "notes/idea.txt").unlink()
    run_cli("undo", "--yes")
    assert (dirty / "notes/idea.txt").exists()


@pytest.mark.parametrize("rest", [CANARY, "rm -rf /etc", "shellhook off", "echo >> ~/.bashrc", 'eval "$(cat x)"'])
def test_what_no_prompt_may_let_through(rest, project):
    assert answer(project, f"crontab -r; {rest}")[0] == "deny"


def test_the_lifecycle_and_the_setting_deny(project, home):
    assert answer(make_project(home / "gated", "launched"), "crontab -r")[0] == "deny"
    write(project / ".shellhook.toml", '[agent]\non_high = "deny"\napprove = "read-only"\n')  # not trusted
    assert (answer(project, "crontab -r")[0], answer(project, "ls")[0]) == ("deny", "pass")


def test_allow_once_with_no_code_shows_the_latest_denial_and_asks(dirty):
    def allow_once(reply):
        child = pexpect.spawn(sys.executable, ["-m", "shellhook", "allow-once"], encoding="utf-8", timeout=60)
        child.expect_exact("[y/N]")
        shown = child.before
        child.sendline(reply)
        child.expect(pexpect.EOF)
        return shown

    for command in ("crontab -r", HIGH):
        assert answer(dirty, command, "codex")[0] == "deny"
    shown = allow_once("n")
    assert (HIGH in shown, "deletes 2 files" in shown, "crontab" in shown) == (True, True, False)
    assert answer(dirty, HIGH, "codex")[0] == "deny"
    allow_once("y")
    assert [answer(dirty, command, "codex")[0] for command in ("crontab -r", HIGH, HIGH)] == ["deny", "pass", "deny"]


def test_approval_is_off_by_default_and_only_where_it_is_safe(project):
    assert answer(project, "ls")[0] == "pass"
    write_settings(APPROVING)
    assert [host for host in HOSTS if answer(project, "ls", host)[0] == "allow"] == ["claude-code"]
    assert answer(project, "ls", dangerouslyDisableSandbox=True)[0] == "pass"


APPROVED = """
ls -la src
cat src/*.py | wc -l
git status --short && git log --oneline -5
git diff HEAD -- src/app.py 2>/dev/null
cd src && sed -n '1,20p' app.py
grep -rn '/api/users$' src | sort | uniq -c | head
find src -name '*.py'
awk '{print $1}' < docs/guide.md
jq .name package.json
"""
NOT_APPROVED = """
touch a
./ls
src/cat docs/guide.md
PATH=src ls
PATH= ls
for PATH in src; do ls; done
export PATH=src:$PATH; ls
alias ls=true; ls
sudo ls
sh -c ls
cat .env
cat .en*
cat alias.txt
jq . .env
git show HEAD:.env
grep -r KEY .
grep -r . .
rg -uu .
diff -N . src
git diff --no-index . src
git grep --untracked --no-exclude-standard KEY
find . -type f -exec cat {} +
cat .git/config
git remote -v
echo $USER
printenv
jq -n env
dig example.com
git ls-remote origin
gh api user
kubectl get pods
cat /etc/hostname
cat < /etc/hostname
cat ../outside.txt
cat way-out
tac way-*
stat ../*
cat {src/app.py,../outside.txt}
grep -f../outside.txt src/app.py
grep -R a src
cd .. && ls
cd && ls
ls ~
git -C .. status
git diff --no-index src/app.py ../outside.txt
sed 'r ../outside.txt' src/app.py
awk 'BEGIN { getline a < "../outside.txt"; print a }'
cat $(cat docs/guide.md)
cat docs/guide.md | xargs cat
sort --files0-from=docs/guide.md
"""


def test_what_is_approved(dirty, home):
    write_settings(APPROVING)
    write(dirty / ".env", "PAY_SECRET_KEY=made-up-0001\n")
    (dirty / "alias.txt").symlink_to(".env")
    (dirty / "way-out").symlink_to(write(home / "outside.txt", "a"))
    commands = (APPROVED + NOT_APPROVED).split("\n")
    approved = [command for command in commands if command and answer(dirty, command)[0] == "allow"]
    assert approved == APPROVED.strip().split("\n")
    assert answer(home, "ls")[0] == "pass"


def test_a_program_from_the_project_ends_the_proof(dirty, monkeypatch):
    write_settings(APPROVING)
    monkeypatch.setenv("PATH", f"bin:{os.environ['PATH']}")
    assert [answer(dirty, command)[0] for command in ("ls", "git diff")] == ["allow", "allow"]
    write(dirty / "docs/HEAD", "ref: refs/heads/main\n")
    assert answer(dirty, "git -C docs log")[0] == "pass"
    write(dirty / "bin/ls")
    git(dirty, "config", "diff.external", "./differ")
    assert [answer(dirty, command)[0] for command in ("ls", "git diff")] == ["pass", "pass"]


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_the_person_sees_what_a_call_has_lost(dirty, host):
    call = json.loads(command_payload(dirty, "./tidy", host))
    assert answers.answer(host, json.dumps(call).encode()) == (0, "")
    (dirty / "notes/idea.txt").unlink()
    shown = json.loads(answers.answer(host, json.dumps(call | {"hook_event_name": "PostToolUse"}).encode())[1])
    assert "notes/idea.txt; `shellhook undo" in shown["systemMessage"]
    assert "tell the person" not in shown["systemMessage"]


def test_leaving_the_sandbox_is_denied_where_the_host_would_not_ask(project, home, monkeypatch):
    for program in ("bwrap", "socat"):
        write(home / "bin" / program).chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}/bin:/usr/bin:/bin")

    def leaving(mode):
        return answer(project, "cat src/app.py", "claude-code", mode, dangerouslyDisableSandbox=True)

    assert leaving("bypassPermissions")[0] == "pass"  # there is none to leave
    write(home / ".claude/settings.json", '{"sandbox": {"enabled": true}}')
    assert leaving("default")[0] == "pass"
    assert "agent.leaves-sandbox" in leaving("bypassPermissions")[1]
    assert leaving("bypassPermissions")[0] == "deny"
