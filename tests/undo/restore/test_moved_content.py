"""An undo that falls short never takes the place where a file's content went."""

import gzip
import re

import pytest

from shellhook.cli import common
from shellhook.core.errors import UserError
from tests.support import git, write, write_settings
from tests.undo.trees import entries, hidden, refused, run, say, shellhook, snapshot, undo, without_git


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


def test_a_stash_stays_if_one_of_its_files_is_left_out(dirty):
    run(hidden("git -c user.name=A -c user.email=a@example.com stash -u"), dirty)
    listed = shellhook("undo", cwd=dirty, input="p\n\nn\n").stdout
    number = re.search(r"(\d+) \[x\].*util.py", listed)[1]
    told = shellhook("undo", cwd=dirty, input=f"p\n{number}\ny\n")
    assert "it may hold what was in util.py" in told.stderr and told.returncode == 1
    assert git(dirty, "show", "stash:src/util.py").strip() == "# edited"
    assert (dirty / "notes/idea.txt").exists()


def test_an_archive_stays_if_one_of_its_files_is_left_out(dirty):
    write(dirty / "notes/plan.txt", "plan")
    run(hidden("tar czf notes.tgz --remove-files notes"), dirty)
    listed = shellhook("undo", cwd=dirty, input="p\n\nn\n").stdout
    number = re.search(r"(\d+) \[x\].*plan.txt", listed)[1]
    assert "notes.tgz: it may hold" in shellhook("undo", cwd=dirty, input=f"p\n{number}\ny\n").stderr
    assert (dirty / "notes.tgz").exists() and (dirty / "notes/idea.txt").exists()


def test_a_file_that_changes_while_the_question_stands_is_named(dirty, monkeypatch):
    run("sed -i.old s/^/x/ src/util.py && rm notes/idea.txt", dirty)
    monkeypatch.setattr(common, "ask_key", lambda question: write(dirty / "src/util.py", "saved meanwhile") and "y")
    assert "left alone: src/util.py: it has changed since" in shellhook("undo", cwd=dirty).stderr
    assert (dirty / "src/util.py").read_text() == "saved meanwhile"


@pytest.fixture
def stashed(dirty):
    """With an older stash, and a newer one that edits two files and adds a third."""
    git(dirty, "stash", "-q")
    for name in ("src/app.py", "docs/guide.md", "new.txt"):
        write(dirty / name, "stashed work")
    git(dirty, "add", "new.txt")
    git(dirty, "stash", "-q")
    return dirty


def test_a_popped_stash_returns_though_one_of_its_files_cannot_go_back(stashed):
    run("git stash pop -q", stashed)
    write(stashed / "src/app.py", "in an editor")
    assert "app.py: it has changed since" in refused("--yes")
    assert git(stashed, "show", "stash:docs/guide.md").strip() == "stashed work"


def test_popped_files_stay_if_their_stash_cannot_return(stashed):
    run("git stash pop -q", stashed)
    (entry,) = entries()
    git(stashed, "update-index", "--chmod=+x", "new.txt")
    assert "guide.md: it may hold what was in stash" in refused(entry.id, "--yes")
    assert (stashed / "docs/guide.md").read_text() == "stashed work"


def test_popped_files_stay_if_their_stash_is_left_out(stashed):
    run(hidden("git stash pop -q"), stashed)
    shellhook("undo", cwd=stashed, input="p\n1\ny\n")
    assert len(git(stashed, "stash", "list").splitlines()) == 1
    assert (stashed / "docs/guide.md").read_text() == "stashed work"


def test_the_expiry_of_the_stashes_is_undone_and_redone(stashed):
    listed = git(stashed, "stash", "list")
    run("git reflog expire --expire=now --all", stashed)
    undo("--yes")
    assert git(stashed, "stash", "list") == listed
    say("redo", "--yes")
    assert not git(stashed, "stash", "list")


def test_the_advice_after_half_a_redo_finishes_it(dirty):
    run("rm notes/idea.txt src/util.py", dirty)
    undo("--yes")
    write(dirty / "src/util.py", "edited since")
    told = shellhook("redo", "--yes").stderr
    assert not (dirty / "notes/idea.txt").exists()
    say(*told.rpartition("To take those too: shellhook ")[2].split(), "--yes")
    assert not (dirty / "src/util.py").exists()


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
