"""Risk none is a proof. What it is claimed for is really run here, in a scratch folder, and must change nothing."""

import contextlib
import shlex
import shutil
import sqlite3
import string
import subprocess

import pytest

from shellhook.core.model import Risk
from shellhook.effects.rules import catalog
from shellhook.effects.rules.arguments import subcommand_options
from tests.support import check, make_repository, require, write

PROVEN = r"""
gh api repos/a/b/pulls --paginate -q '.[].title' -H 'Accept: text/plain'
gh api -X GET search/issues -f q=bug
gh api graphql -f query='{ viewer { login } }'
gh pr list --head "$(git branch --show-current)" --json number
git -C src branch --show-current
git diff $(git merge-base HEAD main) --stat
git log -20 --oneline --format=%h -- src
git clean -nd
sqlite3 -readonly gone.db 'select count(*) from t'
sqlite3 -header app.db .tables "select * from t where a = 'drop table t'" 'pragma table_info(t)'
psql -d shop -c '\dt' -c 'select max(id)::text from users'
mysql -e 'show create table users; select 1'
gofmt -l .
black --check .
ruff format --check src
cargo fmt --check
golangci-lint run ./...
find "$(go env GOMODCACHE)/x" -name '*.go' -mtime -1
npm view left-pad version
cat a.json | python3 -c 'import json, sys; print(json.load(sys.stdin).get("a"))'
cat a.json | python3 -m json.tool
sed -e '1a\' -e 'w not a command' a.txt
LC_ALL=C timeout 5 sort -rn a.txt
ip -br a s
x=$(cat b.txt); sort "src/$x"
uv --version
sqlite3 'file:gone.db?mode=ro' 'select 1'
python3 -c 'import ast, os; print(ast.dump(ast.parse("a")), os.stat(".").st_size)'
"""
NOT_PROVEN = r"""
wipefs --al /dev/sdz
chmod -N a.txt
sed -l -i '' s/1/2/ a.txt
sed ':a w out' a.txt
ip l s eth0 mtu 1400
tmux ls \; kill-server
tmux ls -F '#(touch x)'
echo / | parallel bash -c 'rm -rf {}'
sort --never-heard-of a.txt
sort -k -o out a.txt
uniq *.txt
sort a$(cat b.txt)
x=$(cat b.txt); timeout 5 sort a$x
tree -R
find . -rm
lastlog -C -u ada
jobs -x touch x
nohup ls
npx cat a.txt
echo 'import os' | python3 -v
pytest --help
make -n
rm a.txt --help
service web stop --help
docker --debug rm ps
gcloud secrets create list
git grep -n -Ovim todo
git config user.name list
git reflog write a b c d
git symbolic-ref HEAD refs/heads/x
git fsck --lost-found
git push --dry-run
git -c core.pager='cat; touch x' log
GOFLAGS=-toolexec=./x go vet
go env -w A=b
go vet -vettool ./x
gh api repos/a/b/issues -f title=x
gh api repos/a/b -H 'X-HTTP-Method-Override: DELETE'
gh api graphql -f query='mutation { a }'
gh api graphql -F query=@q.txt
gh api https://example.com/x
gh pr view --web
sqlite3 gone.db 'select 1'
sqlite3 'file:gone.db?mode=ro&mode=rwc' 'select 1'
sqlite3 'file:gone.db#?mode=ro' 'select 1'
sqlite3 'file:app.db?mode=ro' "vacuum into 'x'"
sqlite3 app.db "select writefile('x', 1)"
sqlite3 app.db 'pragma user_version = 2'
sqlite3 app.db 'pragma journal_mode(wal)'
sqlite3 -readonly app.db '.once x'
sqlite3 app.db "select $(cat q.txt)"
psql -c 'select pg_terminate_backend(1)'
psql -c 'select * into copy2 from t'
psql -c 'with a as (delete from t where x returning *) select 1'
psql -c "select /* /* */ ' */ 1; vacuum; --'"
mysql -e "select 1 into outfile '/x'"
gofmt -w .
black .
ruff check .
cd fixing && golangci-lint run
golangci-lint run --fix
python3 -c 'open("x", "a")'
python3 -c 'import os; o = os; o.replace("a", "b")'
python3 -c 'import json; json.codecs.open("x", "w")'
python3 -c 'import sys; sys.path.insert(0, "x"); import json'
python3 -c 'list(map(open, ["x"], ["w"]))'
cd shadowing && python3 -c 'import json'
python3 -m json.tool a.json b.json
test -v 'a[$(touch x)]'
printf -v PATH . ; ls
"""


@pytest.fixture
def project(home):
    folder = make_repository(home / "project", dirty=True)
    for name in ("a.txt", "b.txt", "shadowing/json.py"):
        write(folder / name, "2 b\n1 a\n")
    write(folder / "a.json", '{"a": 1}')
    write(folder / "fixing/.golangci.yml", "issues:\n  fix: true\n")
    with contextlib.closing(sqlite3.connect(folder / "app.db")) as database:
        database.executescript("create table t (a); insert into t values (1)")
    return folder


def is_proven(command, project):
    return check(command, project).risk == Risk.NONE


def test_what_is_proven(project):
    assert [command for command in PROVEN.strip().splitlines() if not is_proven(command, project)] == []


def test_what_is_not(project):
    assert [command for command in NOT_PROVEN.strip().splitlines() if is_proven(command, project)] == []


def test_a_file_named_like_an_option_ends_the_proof_of_a_glob(project):
    assert is_proven("sort *.txt", project)
    write(project / "-ob.txt")
    assert not is_proven("sort *.txt", project)
    assert is_proven("sort ./*.txt; cat *.txt", project)


GO_FILES = {
    "go.mod": "module example.com/shop\n",
    "cmd/shop/main.go": "// package lib\npackage main\nfunc main() {}\n",
    "cmd/other/a_windows.go": "package other\n",
    "cmd/tagged/a.go": "//go:build never\n\npackage tagged\n",
    "cmd/testdata/a.go": "package data\n",
    "cmd/inner/go.mod": "module example.com/inner\n",
    "cmd/inner/a.go": "package inner\n",
    "lib/a.go": "/* package main */\npackage lib\n",
    "lib/gen.go": "//go:build ignore\n\npackage main\n",
}
GO_DISCARDING = ["./...", "./lib", "-tags x ./lib/...", "./lib ./cmd/shop", "-o /dev/null ./cmd/shop"]
GO_KEEPING = [
    "./cmd/shop",
    "./cmd/...",
    "./cmd/shop ./cmd/shop/...",
    "-o out ./lib",
    "./cmd/shop/main.go",
    "-C cmd/shop",
]


def test_go_build_is_proven_where_it_discards_what_it_builds(project):
    for name, content in GO_FILES.items():
        write(project / name, content)
    others = [*GO_KEEPING, "example.com/shop/cmd/shop", "-toolexec ./x ./...", "-mod=mod ./..."]
    assert [each for each in GO_DISCARDING + others if is_proven("go build " + each, project)] == GO_DISCARDING


# `%` is where the options go. Each program only ever touches the files that it is given.
RUN = [
    *(
        "sort % a.txt",
        "uniq % a.txt",
        "shuf % a.txt",
        "sed % p a.txt",
        "awk % 1 a.txt",
        "base64 % a.txt",
        "xxd % a.txt",
    ),
    *("iconv % a.txt", "file % a.txt", "rg % a src", "diff % a.txt b.txt", "cut % a.txt", "wc % a.txt", "ls %"),
    *("gzip % a.txt", "tar % -f a.tar a.txt", "chmod % a.txt", "tee %", "find . % -name a.txt", "jq % . a.json"),
    *("sqlite3 % app.db 'select * from t'", "git status %", "git log %", "git diff %", "git show %", "git grep % app"),
    *("git branch %", "git tag %", "git config %", "git remote %", "git reflog %", "git stash list %", "git clean %"),
    *("git rm % src/app.py", "git ls-files %", "git blame % src/app.py", "git fsck %", "git symbolic-ref % HEAD"),
]


def variations(template):
    """With each letter and each option that the rules name, alone and before a file that could be written."""
    name, subcommand = template.split()[:2]
    program = catalog.load(None).entry(name)
    options = {*program["options"], *subcommand_options(program, subcommand)[0]}
    options |= {"-" + letter for letter in string.ascii_letters}
    options -= {"--help"}  # it opens a manual
    return [template.replace("%", added) for option in sorted(options) for added in (option, option + " b.txt")]


def state(folder):
    """git refreshes the times in its index as it reads, so of that only the entries count."""
    files = {path: (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}
    del files[folder / "project/.git/index"]
    return files, subprocess.check_output(["git", "ls-files", "-s"], cwd=folder / "project")


@pytest.mark.parametrize("template", RUN)
def test_a_proven_command_changes_nothing(template, project, home):
    require(template.split()[0])
    shutil.rmtree(project / ".git/hooks", ignore_errors=True)
    proven = [command for command in variations(template) if is_proven(command, project)]
    assert proven or template.startswith("chmod")
    before = state(home)
    for command in proven:
        subprocess.run(shlex.split(command), cwd=project, input=b"", stdout=subprocess.DEVNULL, timeout=20)
    assert state(home) == before, proven
