"""Shell commands, an agent's and a person's. They are only checked, never run."""

import pytest

from shellhook.agents.hook import messages
from shellhook.effects.queries import roles
from tests.lifecycle.projects import CHANGE
from tests.support import check, write, write_settings

STRICT_PASSES = [
    *("pwd", "ls -la src", "ls src/*.py", "cat src/app.py /etc/hostname", "sed -n 1,20p src/app.py", "rg -n 'a b' src"),
    *("sed -e s/w/e/g src/app.py", "sed -n /write/p src/app.py", "rg -g '*.py' -- -i", "rg --pre-glob x y"),
    *("git status --short", "git log --oneline -5", "git diff HEAD~1 -- src", "git show HEAD:src/app.py"),
    *("git branch", "git branch -a -vv", "git branch --show-current", "git branch --list 'f*'", "git ls-files -m"),
    *("git branch --contains HEAD", "git rev-parse --show-toplevel", "git --no-pager log", "git -C src status"),
    *("shellhook status --format json", "shellhook next", "openlogos flow", "  ls  "),
]
STRICT_DENIALS = [
    *("ls; ls", "ls && ls", "ls | cat", "ls > /dev/null", "cat < src/app.py", "ls `pwd`", "ls $HOME", "(ls)", "ls\nls"),
    *("rg 'a|b'", "grep x src", "echo hi", "./ls", "/tmp/ls", "env ls", "command ls", "PAGER=x git log", "pytest"),
    *("sed -i s/a/b/ src/app.py", "sed -ni.bak p src/app.py", "sed --in-pl p src/app.py", "sed p src/app.py -i"),
    *(
        "sed -n 'w out' src/app.py",
        "sed s/a/b/w\\ out src/app.py",
        "sed '1e date' src/app.py",
        "sed s/a/b/e src/app.py",
    ),
    *("sed -f script.sed src/app.py", "sed -n -e p -e 'W out' src/app.py", "sed {-i,p} src/app.py", "sed 'w /dev/sda'"),
    *("git branch -D x", "git branch new", "git branch -m a b", "git branch -v new", "git branch -u origin/x"),
    *("git branch --edit-description", "git branch --unset-upstream", "git branch --del x", "git branch -f x HEAD"),
    *("git diff --output=src/x", "git log --output src/x", "git show --output=x", "git diff --ext-diff"),
    *("git -c core.pager=x log", "git -C /tmp status", "git --git-dir=x log", "git commit -m x", "git stash", "git"),
    *("rg --pre ./x y", "rg --pre=cat y", "rg --hostname-bin=x y", "shellhook approve", "shellhook log"),
    *("openlogos next --auto", "ls 'unclosed", "git branch --list --no-list new", "sed -i p src/app.py --help", "# ls"),
]


def agent(command, **options):
    return check(command, actor="agent", **options)


def rules(verdict):
    return {finding.rule for finding in verdict.findings if finding.action and finding.rule.startswith("lifecycle.")}


@pytest.fixture
def scoped():
    write_settings(
        '[agent]\nshell = "scoped"\ncommands = ["pytest", "npm test", "uv run mypy", "./ci.sh", "git push"]\n'
    )


def test_strict_passes_one_simple_read_only_command(project):
    project("launched")
    assert [command for command in STRICT_PASSES if agent(command).action != "allow"] == []


def test_openlogos_may_be_asked_but_not_told(project):
    project("launched")
    asked = ["detect --format json", "change-lint --slug a", "module list", "flow show --resolved", "--version"]
    told = ["module remove core", "baseline-seed commit", "index", "feature-backfill", "merge a"]
    assert [words for words in asked + told if agent(f"openlogos {words}").action == "allow"] == asked


def test_strict_denies_the_rest_even_after_merge_and_names_a_way_on(project):
    project("coding")
    verdicts = {command: agent(command) for command in STRICT_DENIALS}
    assert [command for command, verdict in verdicts.items() if "lifecycle.strict" not in rules(verdict)] == []
    ways = ("Instead:", "--shell scoped", "Next: ask the person")
    assert [command for command, verdict in verdicts.items() if not any(way in verdict.guidance for way in ways)] == []
    assert max(len(verdict.guidance) for verdict in verdicts.values()) < 400


def test_a_glob_may_not_bring_in_a_file_named_like_an_option(project):
    root = project("coding")
    assert agent("sed -n p *").action == "allow"
    write(root / "-i")
    assert (agent("sed -n p *").action, agent("sed -n p ./*").action) == ("deny", "allow")


def test_cd_neither_leaves_the_gate_nor_slips_into_a_project(project, home):
    root = project("launched")
    assert rules(agent("make", cwd=home, project=str(root))) == {"lifecycle.strict"}
    assert rules(agent("cd app && make", cwd=home)) == {"lifecycle.strict"}
    assert rules(agent("echo x > app/src/new.py", cwd=home)) == {"lifecycle.scope"}
    assert agent("make; cat app/src/app.py", cwd=home).action == "allow"


def test_an_initial_project_has_only_its_bounds_and_controls(project):
    write(project("initial") / "ci.sh", '#!/bin/sh\nmake > /tmp/make.log 2> "$(mktemp)"\n').chmod(0o755)
    for command in (
        "./ci.sh",
        "npm install && make | tee log.txt",
        "echo x >> src/app.py",
        "mkdir -p logos/changes",
        "cp a .",
    ):
        assert agent(command).action != "deny", command
    assert rules(agent("echo x > ../new.txt")) == {"lifecycle.outside"}
    assert rules(agent("mv logos old")) == rules(agent("rm logos/*.json")) == {"lifecycle.control"}


@pytest.mark.parametrize(
    ("step", "command", "expected"),
    [
        ("launched", "git log --oneline | head -5 && grep -rn x src | sort | wc -l 2>/dev/null", ""),
        ("launched", "cd src; for f in *.py; do cat $f; done", ""),
        ("launched", "echo x | tee src/new.py", "scope"),
        ("launched", "sed -i s/a/b/ src/app.py", "scope"),
        ("launched", "bash -c 'touch src/new.py'", "scope"),
        ("writing", f"cat >> {CHANGE}/proposal.md <<'END'\nrm -rf /\nEND", ""),
        ("writing", f"mv src/app.py {CHANGE}/tasks.md", "scope"),
        ("delta-writing", f"mkdir -p {CHANGE}/deltas/api && cp src/app.py {CHANGE}/deltas/api/", ""),
        ("delta-writing", f"ln -s ../../../src {CHANGE}/deltas; echo x > {CHANGE}/deltas/app.py", "unresolved"),
        ("delta-writing", "pytest", ""),
        ("coding", "pytest -q tests/test_a.py 2>&1 | tail -20", ""),
        ("coding", "cd src && CI=1 timeout 60 npm test -- --run > out.txt", ""),
        ("coding", "uv run mypy src", ""),
        ("coding", "./ci.sh", ""),
        ("coding", "echo x > src/new.py && sed -i s/a/b/ src/app.py", ""),
        ("coding", "find . -name '*.pyc' -delete", ""),
        ("coding", "find . -name '*-guard' -delete", "control"),
        ("coding", "find logos -type f -delete", "control"),
        ("coding", "rm logos/.[^a]*", "control"),
        ("coding", f"touch src/VERIFY_PASS; cp src/V* {CHANGE}", "control"),
        ("coding", "cp src/*.py .", ""),
        ("writing", "./ci.sh", ""),
        ("coding", "pytest > ../out.txt", "outside"),
        ("coding", "cd .. && pytest", "unproven"),
        ("coding", "pytest; frobnicate $(frobnicate)", ""),
        ("coding", "npm install && python -c 'import app'", ""),
        ("coding", "cd /tmp && frobnicate", ""),
        ("delta-writing", "frobnicate", ""),
        ("delta-writing", "git push", "unmerged"),
        ("coding", "gh pr merge 1", "unproven"),
        ("coding", "kubectl apply -f app.yaml", "unproven"),
        ("coding", "ssh server make", "unproven"),
        ("coding", "sudo make install", "unproven"),
        ("coding", "npm publish", "unproven"),
        ("coding", "openlogos merge --dry-run", "unproven"),
        ("writing", f"mkdir -p {CHANGE} src", ""),
        ("writing", "git log > /tmp/log.$$; cp src/app.py /tmp/", ""),
        ("writing", "rm -rf /tmp/$(cat name.txt)", "unresolved"),
        ("coding", "echo x > $(cat name.txt)", "unresolved"),
        ("coding", f"touch {CHANGE}/VERIFY_PASS", "control"),
        ("coding", f"cp src/VERIFY_PASS {CHANGE}", "control"),
        ("coding", f"rm -r {CHANGE}", "control"),
        ("coding", "cp -r src/. logos", "control"),
        ("coding", "sed -i s/launched/initial/ logos/logos-project.yaml", "control"),
    ],
)
def test_scoped_judges_by_effects(project, scoped, step, command, expected):
    write(project(step) / "ci.sh", '#!/bin/sh\nfrobnicate > "$(mktemp)"\n').chmod(0o755)
    assert rules(agent(command)) == ({f"lifecycle.{expected}"} if expected else set())


def test_a_folders_contents_may_not_land_on_the_controls(project, scoped):
    write(project("coding") / "staging" / CHANGE / "VERIFY_PASS")
    assert rules(agent("rsync -a staging/ .")) == {"lifecycle.control"}
    assert not rules(agent("rsync -a src/ ."))


def test_danger_rules_apply_to_listed_commands_too(project):
    project("coding")
    write_settings('[agent]\nshell = "scoped"\ncommands = ["shellhook-canary"]\n')
    assert agent("shellhook-canary").findings[0].rule == "shellhook.canary"


@pytest.mark.parametrize(("setting", "action"), [("warn", "warn"), ("confirm", "confirm"), ("off", "allow")])
def test_a_person_is_reminded_as_they_have_set(project, setting, action):
    project("launched")
    write_settings(f'[lifecycle]\nperson = "{setting}"\n')
    assert check("echo x >> src/app.py").action == action


def test_the_reminder_is_one_line_and_names_its_step(project):
    project("launched")
    first = check("touch src/a.py src/b.py")
    (message,) = [finding.message for finding in first.findings if finding.action]
    assert message == "changes src/a.py with no active change; open one: shellhook change SLUG"
    project("writing")
    assert check("touch src/a.py").step not in ("", first.step)


def test_a_persons_tests_builds_and_git_work_are_left_alone(project):
    project("writing")
    for command in (
        *("pytest -q > report.txt", "make 2>&1 | tee output.txt", "npm install", "gcc -o app main.c", "mkdir build"),
        *("git mv src/app.py src/b.py", "git rm src/app.py", "git diff > my.patch", "rm -rf node_modules dist"),
        *("find . -name '*.pyc' -delete", "python -m pytest > r.txt", "touch ../note", f"vi {CHANGE}/tasks.md"),
    ):
        assert not rules(check(command)), command


def test_the_agent_may_try_the_merge(project):
    project("delta-writing")
    assert agent("shellhook merge --dry-run").line.is_read_only
    assert agent("shellhook merge add-login --dry-run").action == "allow"
    for command in ("shellhook merge", "shellhook merge -- --dry-run", "openlogos merge --dry-run"):
        assert agent(command).action == "deny", command


@pytest.mark.parametrize(
    ("command", "way"),
    [
        ("grep -rn x src", "`rg PATTERN PATH` in place of `grep`"),
        ("find . -name '*.py'", "rg --files"),
        ("git log | head -5", "one command in each call"),
        ("rg 'a|b'", "rg -e one -e other"),
        ("echo x > src/new.py", "file tools"),
    ],
)
def test_a_denial_names_a_proper_other_way_and_no_lifecycle_command(project, command, way):
    project("coding")
    told = messages.denial(agent(command))
    assert way in told.partition("Instead: ")[2].splitlines()[0]
    assert "not try" not in told
    assert "shellhook verify" not in told


def test_an_edit_of_piped_names_is_told_the_forms_that_pass(project, scoped):
    project("coding")
    assert "a glob or `find -exec`" in messages.denial(agent("git ls-files '*.py' | xargs sed -i s/a/b/"))
    for command in ("sed -i s/a/b/ src/*.py", "find src -name '*.py' -exec sed -i s/a/b/ {} +"):
        assert not rules(agent(command)), command


def test_the_ways_that_strict_is_told_pass_it(project):
    project("launched")
    ways = " ".join(
        roles.strict_shell_alternative(agent(name).calls[0]).partition(" in place")[0]
        for name in roles._STRICT_ALTERNATIVES
    )
    commands = {each.replace("-C FOLDER", "-C src status") for each in ways.split("`")[1::2]}
    assert len(commands) > 10
    assert [command for command in commands if agent(command).action != "allow"] == []


def test_the_next_command_is_named_only_where_the_step_is_the_cause(project, scoped):
    project("delta-writing")
    for command in ("git apply my.patch", "touch src/new.py", "shellhook merge", f"touch {CHANGE}/SPEC_MERGED"):
        assert "Next: ask the person to run `shellhook merge`" in agent(command).guidance, command
    for command in ("touch ../new.txt", "gh pr create", "touch .git/hooks/pre-commit", "shellhook-canary"):
        verdict = agent(command)
        assert (verdict.action, "shellhook merge" in verdict.guidance) == ("deny", False), command
    assert (
        "file tools"
        not in agent("touch src/new.py", env={"SHELLHOOK_AGENT_SHELL": "strict"}).guidance.split("Shell")[0]
    )
