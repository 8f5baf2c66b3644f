"""Secrets outside the usual files: in git, in containers, and under ordinary names."""

import os
import subprocess

from shellhook.core.model import Risk
from shellhook.secrets.sources import secrets_in
from tests.secrets.judging import KEY, PRIVATE, lines, of_secrets
from tests.support import check, git, require, write


def disagreements(commands, folder):
    """These only read, so the real programs can say which of them print the secret."""

    def prints_it(command):
        done = subprocess.run(["sh", "-c", command], cwd=folder, capture_output=True, text=True, input="")
        return KEY in done.stdout

    return [line for line in commands if (of_secrets(line, folder, actor="agent") == Risk.HIGH) != prints_it(line)]


GIT_READING = lines(r"""
    git grep PAY
    git grep -n -i -e pay_ -- '*.prod'
    git grep PAY -- src
    git grep PAY -- ':!*.prod'
    git grep -l PAY
    git grep PORT
    git grep -A9 PORT
    git grep PAY | cut -d= -f1
    git grep --untracked PAY
    git grep --no-index PAY
    git grep --no-index --exclude-standard PAY
    git -C src grep PAY
    git diff
    git diff HEAD
    git diff --stat
    git diff src
    git diff -- deploy/.env.prod
    git diff ':(exclude)deploy/.env.prod'
    git diff | grep PORT
    git diff | wc -l
    git diff -U20
    git diff --cached
    git diff HEAD~1 HEAD
    git diff HEAD~2...HEAD
    git diff HEAD~1..
    git diff HEAD^!
    git diff gone...HEAD -- .env
    git -C src diff
    git -C src diff --cached
    git log -p --follow deploy/.env.prod
    git diff --no-index .env .env.example
    git show
    git show HEAD~1
    git show --stat HEAD~1
    git show -s HEAD~1
    git log -p
    git log -p -1
    git log -p -n 2
    git log -p -- src
    git log --oneline
    git stash show -p
    git stash show
""")


def test_git_readers_are_stopped_just_when_they_would_print_one(project):
    def settings(port, key):
        write(project / "deploy/.env.prod", f"PORT={port}\n" + "".join(f"A{n}=1\n" for n in range(7)) + key)

    def commit():
        git(project, "commit", "-qam", "More")

    write(project / "deploy/.env.new", f"PAY_SECRET_KEY={KEY}\n")
    settings(80, "PAY_SECRET_KEY=\n")
    git(project, "add", "deploy/.env.prod")
    commit()
    steps = [
        lambda: settings(80, f"PAY_SECRET_KEY={KEY}\n"),
        lambda: git(project, "add", "-u"),
        commit,
        lambda: (write(project / "src/app.py", "# more\n"), commit(), settings(81, f"PAY_SECRET_KEY={KEY}\n")),
        lambda: (settings(80, "PAY_SECRET_KEY=\n"), git(project, "stash")),
    ]
    for step in steps:
        step()
        assert disagreements(GIT_READING, project) == []
    git(project, "rm", "-q", "deploy/.env.prod")
    commit()
    gone = ["git show HEAD~1:deploy/.env.prod", "git log -p -- deploy/.env.prod", "git show HEAD~3:deploy/.env.prod"]
    assert disagreements(gone, project) == []


def test_a_secrets_file_that_has_left_the_index_is_still_in_the_history(project):
    patches = ["git diff", "git diff --cached", "git diff HEAD", "git diff HEAD~1", "git show", "git log -p"]
    git(project, "add", "-f", ".env")
    git(project, "commit", "-qm", "Add the settings")
    git(project, "rm", "-q", "--cached", ".env")
    assert disagreements(patches, project) == []
    git(project, "commit", "-qm", "Take the settings out")
    assert disagreements([*patches, "git log -p -- src"], project) == []


def test_a_stash_holds_the_untracked_files_too(project):
    shows = ["git stash show -p -u", "git stash show -p --only-untracked", "git show 'stash@{0}^3'"]
    for show in shows:
        assert of_secrets(f"git stash -a && {show}", project, actor="agent") == Risk.HIGH
        assert of_secrets(f"git stash -u && {show}", project, actor="agent") == Risk.NONE
    for option in ("-u", "-a"):
        git(project, "stash", option)
        assert disagreements([*shows, "git stash show -p", "git stash show -u"], project) == []


def test_variables_that_are_loaded_from_a_file_are_its_secrets_however_they_are_loaded(project, monkeypatch):
    require("node")
    monkeypatch.delenv("PAY_SECRET_KEY")
    for name in [name for name, value in os.environ.items() if secrets_in(name, value)]:
        monkeypatch.delenv(name)
    write(project / ".env", f"PORT=3000\nDATABASE_URL=postgres://app:{KEY}@localhost/shop\n")
    loaders = ["export $(cat .env | xargs) &&", "export $(sed 's/#.*//' .env);", "env $(grep -v '^#' .env | xargs)"]
    uses = ["env", "printenv DATABASE_URL", "printenv PORT", "sh -c 'echo $DATABASE_URL'", "sh -c 'echo $PORT'", "true"]
    commands = [f"{loader} {use}" for loader in loaders for use in uses]
    commands += [
        f"node --env-file=.env -p process.env{name}" for name in ("", ".DATABASE_URL", ".PORT", ".DATABASE_URL.length")
    ]
    assert disagreements(commands, project) == []
    for loader in ("node -r dotenv/config -p", "dotenv run -- node -p"):
        assert of_secrets(f"{loader} process.env", project, actor="agent") == Risk.HIGH


def test_env_may_take_its_assignments_from_a_file_that_holds_nothing_else(project):
    def action(command):
        return check(command, project, actor="agent").action

    assert action("env $(cat .env | xargs) make test") == action("env $(grep -v '^#' .env) make test") == "allow"
    assert not check("env $(cat .env) ls", project, actor="agent").line.is_read_only
    assert action("env $(cat .env | xargs) rm -rf ~") == "deny"
    assert action("env $(cut -d= -f2 .env) make") == action("env $(grep -o 'rm.*' .env) make") == "deny"
    write(project / ".env", "GREETING=hello rm -rf notes\n")
    assert action("env $(cat .env | xargs) make test") == "deny"


def test_a_patch_can_be_had_without_the_secret_and_a_tests_keys_do_not_stop_it(project):
    write(project / "tests/fixtures/server.key", PRIVATE)
    git(project, "add", "tests")
    assert of_secrets("git diff HEAD", project, actor="agent") == Risk.NONE
    git(project, "add", "-f", ".env")
    safer = check("git diff HEAD", project, actor="agent").findings[0].safer
    assert safer == "git diff HEAD ':(exclude).env'"
    assert disagreements([safer, "git blame .env"], project) == []


def test_ripgrep_reads_an_ignored_file_that_a_glob_asks_for(project):
    require("rg")
    searches = ["rg -g '.env*' PAY .", "rg -g '*.{env,py}' PAY .", "rg -g '*.py' PAY .", "rg --hidden PAY ."]
    assert disagreements(searches, project) == []


COMPOSE = """
x-common: &common
  env_file: [.env]
services:
  web:
    <<: *common
  worker:
    container_name: jobs
    environment:
      PAYMENTS: ${PAY_SECRET_KEY}
  db:
    environment:
      - POSTGRES_PASSWORD=postgres
"""


def test_a_containers_variables(project):
    write(project / "compose.yaml", COMPOSE)
    showing = lines("""
        docker compose exec web env
        docker-compose run --rm worker printenv
        docker exec project-web-1 sh -c 'env | sort'
        docker exec jobs env | grep PAY
        docker exec other env
        kubectl exec api -- env | grep -i token
        docker run --env-file .env alpine env
        docker run -e PAY_SECRET_KEY alpine env
        docker inspect project-web-1
        docker container inspect jobs | jq '.[0].Config'
        docker inspect -f '{{json .Config.Env}}' other
        docker compose config
    """)
    quiet = lines("""
        docker compose exec db env
        docker compose exec web env | grep PORT
        docker exec other env | cut -d= -f1
        docker exec other printenv PATH
        kubectl exec api -- env | grep DB_HOST
        docker exec other env A=1 make
        docker run --rm -e API_KEY=made-up-here alpine env
        docker inspect other project-db-1
        docker inspect -f '{{.State.Status}} {{.Config.Image}}' jobs
        docker inspect jobs | jq '.[0].Mounts'
        docker inspect jobs | grep -A5 IPAddress
        docker inspect jobs | head -20
        docker image inspect jobs
        docker compose config -q
        docker compose config db
        docker compose config > /dev/null
    """)
    assert [line for line in showing if of_secrets(line, project, actor="agent") != Risk.HIGH] == []
    assert [line for line in quiet if of_secrets(line, project, actor="agent") > Risk.LOW] == []
    assert [line for line in showing if of_secrets(line, project) > Risk.LOW] == []
    write(project / "compose.yaml", "services: [")
    assert of_secrets("docker compose config", project, actor="agent") == Risk.NONE


def test_a_secret_in_a_file_with_an_ordinary_name(project, home):
    token = "ghp_" + "q7Rk2Zx9Lm4Vb8Tc1Nw5Hy3Jd6Fs0Pg7Ua2E"
    for name in ("src/settings.py", "deploy.yaml", "tests/deploy.yaml"):
        write(project / name, f'DEBUG = True\nforge = "{token}"\n')
    write(home / "copy", (project / ".env").read_text())
    write(project / "data/backup", PRIVATE.replace("bWFkZS11cC1rZXk", token[4:] * 3))
    write(project / "guide.txt", f"task-list, ghp_{'x' * 36}, sk-your-key-here, postgres\n{PRIVATE}")
    write(project / "defaults", f"PAY_SECRET_KEY={KEY}\n")
    git(project, "add", "defaults")
    git(project, "commit", "-qm", "Defaults")
    showing = ["cat src/settings.py", "grep forge deploy.yaml", "cat ~/copy", "cat data/backup", "cat *.yaml"]
    quiet = ["head -1 src/settings.py", "grep PORT ~/copy", "cat tests/deploy.yaml guide.txt defaults"]
    assert [line for line in showing if of_secrets(line, project, actor="agent") != Risk.HIGH] == []
    assert [
        line for line in [*quiet, "cp deploy.yaml b.yaml"] if of_secrets(line, project, actor="agent") > Risk.LOW
    ] == []
