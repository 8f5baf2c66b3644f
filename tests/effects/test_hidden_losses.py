"""Commands whose loss is not in their name, and commands that only sound like one."""

import pytest

from shellhook.core.model import Risk
from tests.support import check, git, make_repository, write


@pytest.fixture
def project(home):
    write(home / ".ssh/id_ed25519", "key")
    return make_repository(home / "project", dirty=True)


@pytest.mark.parametrize(
    "command",
    [
        "yes | ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519",
        "npm create vite@latest . -- --template vue --overwrite",
        "python3 -m venv --clear data",
        "script -q /dev/null git reset --hard",
        "parallel bash -c 'git reset --hard' ::: once",
        "fish -c 'true; and rm -rf /etc'",
        "fish --command 'set -l d /etc; if test -d $d; rm -rf $d; end'",
        "fish -c 'for d in data notes; echo (rm -rf $d); end'",
        "find -Ef /etc -delete",
        "gchmod -R 000 /etc",
        "wipefs --al /dev/sdz",
        "git push origin :main",
    ],
)
def test_stopped(project, command):
    assert check(command, project).risk >= Risk.HIGH


@pytest.mark.parametrize(
    "command",
    [
        "ssh-keygen -t ed25519 -f ~/.ssh/id_new",
        "python3 -m venv --clear .venv",
        "sed -i '3a\\\n    def total(x):\\\n        return x' src/app.py",
        "sed -i -e '1i\\' -e 'echo \"open' -e '2c exit (' src/app.py",
        "./tests/runtests.py delete",
        "bin/test drop",
        "python -c 'configure(NAME=\":memory:\"); Post.objects.all().delete()'",
        "nx e2e delete-user",
        "fish -c 'if true; echo (pwd); else; ls; end'",
        'eval "$(fzf --bash)"',
        "git -C src branch topic main",
    ],
)
def test_quiet(project, command):
    assert check(command, project, actor="agent").risk <= Risk.LOW


def test_git_takes_ignored_files_with_a_folder(project, home):
    git(project, "worktree", "add", "-q", "../side")
    write(home / "side/node_modules/left/index.js")
    write(project / "docs/.env", "A=1")
    assert check("git worktree remove ../side; git sparse-checkout set docs", project).risk == Risk.LOW
    write(home / "side/.env", "TOKEN=only-here")
    for command in ("git worktree remove ../side", "git worktree remove side", "git sparse-checkout set src"):
        assert check(command, project).risk == Risk.HIGH, command


def test_a_schema_push_goes_by_the_address_that_it_would_use(project):
    write(project / ".env", '# DATABASE_URL=x\r\nDATABASE_URL="postgres://app:hunter2@db.prod.example.com/shop"\r\n')
    finding = check("npx prisma db push", project).findings[0]
    assert finding.risk == Risk.HIGH
    assert "db.prod.example.com/shop" in finding.message
    assert "hunter2" not in finding.message
    assert check("DATABASE_URL=postgres://db.preprod.example.com/shop npx prisma db push", project).risk == Risk.LOW


def test_realpath_leads_through_a_link(project):
    (project / "latest").symlink_to("notes")
    assert check("rm -rf latest", project).risk == Risk.LOW
    assert [check(f'rm -rf "$({how} latest)"', project).risk for how in ("realpath", "readlink -f")] == [
        Risk.HIGH,
        Risk.HIGH,
    ]


def test_the_top_of_a_large_dump_is_read(project):
    rows = "INSERT INTO orders VALUES (1);\n" * 40_000
    write(project / "replacing.sql", "DROP TABLE IF EXISTS orders;\n" + rows)
    write(project / "adding.sql", f"DELETE FROM orders{' ' * 70_000}WHERE id = 1;\n" + rows)
    assert [check(f"mysql shop < {name}.sql", project).risk for name in ("replacing", "adding")] == [
        Risk.HIGH,
        Risk.LOW,
    ]


@pytest.mark.parametrize("template", ["%.1s", "%c", "%.4s"])
def test_printf_may_cut_a_path_short(template):
    assert check(f"""rm -rf "$(printf {template} /usr/../tmp/scratch)" """, static=True).risk == Risk.CRITICAL
