"""What a line would do, followed through the shell's own features."""

import pytest

from shellhook.core.model import Risk
from shellhook.effects import walker
from tests.support import check, write

CWD = "/home/dev/project"


def changes(line, **options):
    verdict = check(line, CWD, static=True, **options)
    return [(effect.kind, effect.target) for effect in verdict.effects if not effect.assumed and effect.kind != "read"]


def deleted(line, **options):
    return [target for kind, target in changes(line, **options) if kind == "delete"]


@pytest.mark.parametrize(
    ("line", "targets"),
    [
        ("cd /srv && rm a", ["/srv/a"]),
        ("(cd /srv); rm a", [f"{CWD}/a"]),
        ("cd /srv | cat; rm a", [f"{CWD}/a"]),
        ("pushd /srv; pushd app; popd; rm a", ["/srv/a"]),
        ("cd /srv; cd /opt; cd -; rm a", ["/srv/a"]),
        ("d=/srv; e=$d/app; rm ${e%/app}/a", ["/srv/a"]),
        ("for n in a b; do rm /srv/$n; done", ["/srv/a", "/srv/b"]),
        ('drop() { rm "/srv/$1"; }; drop a', ["/srv/a"]),
        ("rm /srv/{a,b}/../c", ["/srv/c", "/srv/c"]),
        ("list=(/srv/a '/srv/b c'); rm \"${list[@]}\"", ["/srv/a", "/srv/b c"]),
        ("echo /srv/a | xargs rm", ["/srv/a"]),
        ("parallel rm ::: /srv/a /srv/b", ["/srv/a", "/srv/b"]),
        ("sh -c 'rm \"$1\"' _ /srv/a", ["/srv/a"]),
        ("env -C /srv rm a", ["/srv/a"]),
        ("echo 'rm /srv/a' > x.sh; sh x.sh", ["/srv/a"]),
        ("ssh db1 rm /srv/a", ["db1:/srv/a"]),
        ("ssh db1 'cd /srv && rm a'", ["db1:/srv/a"]),
        ("docker exec api rm /srv/a", ["api:/srv/a"]),
        ("rm -- -r", [f"{CWD}/-r"]),
    ],
)
def test_where_a_deletion_falls(line, targets):
    assert deleted(line) == targets


def test_the_shells_aliases_and_functions_are_followed():
    assert deleted("please wipe /srv/a", aliases={"please": "sudo ", "wipe": "rm -r"}) == ["/srv/a"]
    assert deleted("drop a", functions={"drop": 'drop () \n{ \n    rm "/srv/$1"\n}'}) == ["/srv/a"]
    assert deleted("\\ls a", aliases={"ls": "rm"}) == []


@pytest.mark.parametrize(
    "line",
    [
        "ls -la | sort -k5 -n | tail -3",
        "git -C api log --oneline -5 && git status -sb && git branch -a",
        "find . -name '*.py' -exec grep -l todo {} +",
        "sed -n '1,5p;/w x/d' notes.txt",
        "awk -F: '$3 > 100 { print $1 }' /etc/passwd",
        "cat <<'END'\nrm -rf /\nEND",
        "tar tzf site.tgz",
    ],
)
def test_proven_read_only(line):
    assert check(line, CWD, static=True).risk == Risk.NONE


@pytest.mark.parametrize(
    "line",
    [
        *("sed -i s/a/b/ x", "sed 'w out' x", "sed -e '1e date' x", "sed --in-pl s/a/b/ x", "sort -o x x"),
        *("git branch new", "git diff --output=x", "git -c core.pager=./x log", "rg --pre ./x a", "uniq a b"),
        *("sort $(cat options) x", "git log $range", "git branch --list --no-list new"),
        *("awk '{ print > \"x\" }'", "awk 'BEGIN { system(\"date\") }'", "find . -fprint x", "./ls", "PATH=. ls"),
    ],
)
def test_not_proven_read_only(line):
    assert check(line, CWD, static=True).risk >= Risk.LOW


def test_a_variable_is_judged_as_set_and_as_empty(home):
    assert check('rm -rf "$DIR/"*', env={"DIR": "/tmp/x/y"}).findings[0].rule == "fs.empty-variable"
    assert check('rm -rf "$DIR/"*', env={}, source="shell").risk == Risk.CRITICAL
    assert check('rm -rf "${DIR:?}/"*', env={"DIR": "/tmp/x/y"}).risk == Risk.LOW


def test_a_narrowed_glob_is_judged_as_the_widest_that_it_can_be():
    assert check("rm -rf /!(keep)", CWD, static=True).risk == Risk.CRITICAL
    assert check("rm -rf ~/*(N)", CWD, static=True, shell="zsh").risk == Risk.CRITICAL


def test_a_cd_that_will_fail_leaves_the_line_where_it_stands(home):
    assert check("cd missing; rm -rf *", home).risk == Risk.CRITICAL
    assert check("cd missing && rm -rf *", home).risk < Risk.CRITICAL


@pytest.mark.parametrize("way", ["bash x.sh", "./x.sh", "source x.sh", "sh < x.sh", "cat x.sh | sh", "sh outer.sh"])
def test_a_local_script_is_read(way, home):
    write(home / "x.sh", "#!/bin/sh\r\nset -e\r\nrm -rf /etc\r\n")
    write(home / "outer.sh", '. "$(dirname "$0")/x.sh"\n')
    assert check(way, home).risk == Risk.CRITICAL
    assert check(way, home, static=True).risk <= Risk.MEDIUM


def test_an_ordinary_build_script_is_quiet(home):
    script = 'set -eu\nOUT="${OUT:-out}"\nrm -rf "$OUT" dist *.o\neval "$CC -c a.c"\nfind . -name "*.tmp" -delete\n'
    write(home / "project/build.sh", script)
    assert check("bash build.sh", home / "project", actor="agent").action == "allow"


def test_a_script_that_sources_itself_ends(home):
    write(home / "x.sh", "source x.sh\nreboot\n")
    assert check("source x.sh", home).risk == Risk.HIGH


@pytest.mark.parametrize(
    ("line", "destination"),
    [("ssh db1", "db1"), ("sudo -i", "sudo root"), ("docker exec -it api bash", "api"), ("ssh db1 ls", "")],
)
def test_entering_a_shell_that_is_not_guarded(line, destination):
    assert check(line, CWD, static=True).line.unguarded == destination


def test_braces_cannot_multiply_a_line_without_bound():
    assert not check("echo {1..10000} {1..10000}", CWD, static=True).line.limit
    verdict = check("echo" + " {1..10000}" * 1000, CWD, static=True, actor="agent")
    assert "more than can be checked" in verdict.line.limit
    assert verdict.action == "deny"


def test_a_line_of_too_many_commands_is_judged_by_its_start_and_denied(monkeypatch):
    monkeypatch.setattr(walker, "_MOST_COMMANDS", 100)
    assert not check("ls;" * 100, CWD, static=True).line.limit
    assert check("ls;" * 101, CWD, static=True, actor="agent").action == "deny"
    assert check("rm -rf /;" + "ls;" * 101, CWD, static=True).risk == Risk.CRITICAL
