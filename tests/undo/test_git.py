"""Undoing what git discards."""

import shutil

import pytest

from shellhook.core.errors import UserError
from tests.support import git, write
from tests.undo.trees import kept_files, run, snapshot, undo


def state(folder):
    files = {name: facts for name, facts in snapshot(folder).items() if name.split("/")[0] != ".git"}
    asked = ("ls-files -s", "for-each-ref", "stash list", "rev-parse HEAD --symbolic-full-name HEAD", "worktree list")
    return files, [git(folder, *question.split()) for question in asked]


def collect_garbage(folder):
    git(folder, "reflog", "expire", "--expire-unreachable=now", "HEAD", "refs/heads/main")
    git(folder, "prune", "--expire=now")


@pytest.fixture
def busy(dirty):
    """Two commits, a branch, two stashes, and staged, edited, deleted and untracked files."""
    shutil.rmtree(dirty / "build")
    shutil.rmtree(dirty / "node_modules")
    git(dirty, "stash", "-m", "first")
    git(dirty, "switch", "-qc", "topic")
    write(dirty / "lib/topic.py", "topic")
    git(dirty, "add", "lib")
    git(dirty, "commit", "-qm", "Topic")
    git(dirty, "switch", "-q", "main")
    write(dirty / "src/more.py", "more")
    git(dirty, "add", "src")
    git(dirty, "commit", "-qm", "More")
    write(dirty / "src/app.py", "stashed")
    git(dirty, "stash", "-m", "second")
    write(dirty / "src/util.py", "staged")
    write(dirty / "src/new.py", "new")
    git(dirty, "add", "src")
    write(dirty / "src/util.py", "edited after staging")
    (dirty / "src/app.py").chmod(0o755)
    (dirty / "docs/guide.md").unlink()
    return dirty


@pytest.mark.parametrize(
    "command",
    [
        *("reset --hard", "reset --hard HEAD~1", "reset --hard topic", "checkout -f topic", "checkout -f HEAD~1"),
        *("restore .", "restore -SW src", "restore -s HEAD~1 src", "checkout HEAD -- src", "checkout -- src/util.py"),
        *("clean -fdx", "rm -rf src", "stash drop", "stash clear", "branch -D topic"),
        *("reset --hard && git clean -fd", "stash -u && git stash drop", "stash push src && git stash clear"),
    ],
)
def test_work_comes_back_even_after_git_has_tidied_up(busy, command):
    before = state(busy)
    assert run(f"git {command}", busy) == []
    assert state(busy) != before
    collect_garbage(busy)
    undo("--yes")
    assert state(busy) == before
    git(busy, "fsck", "--connectivity-only")


def test_a_removed_work_tree_works_again(dirty, home):
    git(dirty, "worktree", "add", "-q", "../topic")
    write(home / "topic/src/app.py", "edited")
    before = state(home / "topic")
    run("git worktree remove --force ../topic", dirty)
    undo("--yes")
    assert state(home / "topic") == before


def test_a_deleted_repository_comes_back_whole(busy, home, monkeypatch):
    before = state(busy)
    monkeypatch.chdir(home)
    run("rm -rf work", home)
    undo("--yes")
    assert state(busy) == before


def test_what_git_has_is_not_copied_and_still_comes_back(dirty):
    before = state(dirty)
    run("rm -rf src docs", dirty)
    assert len(kept_files()) == 1
    git(dirty, "commit", "-qam", "Delete")
    undo("--yes")
    assert state(dirty)[0] == before[0]


def test_a_file_that_git_stores_converted_is_kept_as_it_was(dirty):
    write(dirty / ".gitattributes", "*.bat text eol=crlf\n")
    write(dirty / "run.bat", "one\r\n")
    git(dirty, "add", "run.bat")
    git(dirty, "commit", "-qm", "Add")
    run("rm run.bat", dirty)
    undo("--yes")
    assert (dirty / "run.bat").read_bytes() == b"one\r\n"


def test_later_commits_are_left_alone(busy):
    run("git reset --hard HEAD~1", busy)
    git(busy, "commit", "-qm", "Later", "--allow-empty")
    later = git(busy, "rev-parse", "HEAD")
    assert "HEAD has moved on" in undo("--yes")
    assert git(busy, "rev-parse", "HEAD") == later
    assert (busy / "src/util.py").read_text() == "edited after staging"


def test_a_vanished_repository_is_said_and_the_rest_comes_back(dirty):
    run("rm -rf src", dirty)
    shutil.rmtree(dirty / ".git")
    with pytest.raises(UserError, match="not everything came back"):
        undo("--yes")
    assert [path.name for path in (dirty / "src").iterdir()] == ["util.py"]
