"""An undo that falls short never takes the place where a file's content went."""

import gzip

import pytest

from shellhook.core.errors import UserError
from tests.support import git, write, write_settings
from tests.undo.trees import run, shellhook, snapshot, undo, without_git


@pytest.mark.parametrize(
    ("lines", "carrier"),
    [
        (["mv n.txt m.txt"], "m.txt"),
        (["mv n.txt src/util.py"], "src/util.py"),
        (["mkdir box; mv n.txt box/", "mv box/n.txt box/k.txt"], "box/k.txt"),
        (["gzip n.txt"], "n.txt.gz"),
    ],
)
def test_a_file_whose_name_is_in_use_again_stays_where_it_went(dirty, lines, carrier):
    write(dirty / "n.txt", "precious")
    for line in lines:
        run(line, dirty)
    write(dirty / "n.txt", "another")
    with pytest.raises(UserError, match="--force"):
        undo("--since", "1m", "--yes")
    content = (dirty / carrier).read_bytes()
    assert (gzip.decompress(content) if carrier.endswith(".gz") else content) == b"precious"
    undo("--since", "1m", "--yes", "--force")
    assert (dirty / "n.txt").read_text() == "precious"


def test_the_archive_of_a_file_that_was_too_large_to_keep_stays(dirty):
    write_settings("[undo]\nmax_command_mb = 1")
    write(dirty / "big.csv", "x" * 2_000_000)
    run("gzip big.csv", dirty)
    with pytest.raises(UserError, match="nothing was restored"):
        undo("--yes")
    assert (dirty / "big.csv.gz").exists()


def test_a_stash_stays_if_one_of_its_files_cannot_go_back(dirty):
    run("git -c user.name=A -c user.email=a@example.com stash", dirty)
    write(dirty / "src/util.py", "in an editor")
    with pytest.raises(UserError, match="nothing was restored"):
        undo("--yes")
    assert len(git(dirty, "stash", "list").splitlines()) == 1


def test_only_the_new_name_takes_the_move_back(dirty):
    before = snapshot(dirty)
    run("mv notes/idea.txt idea.txt", dirty)
    undo("--only", "idea.txt", "--yes")
    assert snapshot(dirty) == before


def test_redo_does_not_take_a_link_for_its_folder(dirty):
    for line in ("mkdir arch", "mv notes arch/", "ln -s arch/notes notes"):
        run(line, dirty)
    write(dirty / "notes/idea.txt", "edited since")
    before = without_git(snapshot(dirty))
    shellhook("undo", "--since", "1m", "--yes", "--force", cwd=dirty)
    assert not (dirty / "notes").is_symlink()
    assert shellhook("redo", "--yes", cwd=dirty).returncode == 0
    assert without_git(snapshot(dirty)) == before
