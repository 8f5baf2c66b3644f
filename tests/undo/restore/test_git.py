"""Undoing what git discards."""

import shutil
import subprocess

import pytest

from shellhook.core.errors import UserError
from tests.support import git, write
from tests.undo.trees import entries, kept_contents, run, say, shellhook, snapshot, undo, without_git


def state(folder):
    files = without_git(snapshot(folder))
    asked = ("ls-files -s", "for-each-ref", "stash list", "rev-parse HEAD --symbolic-full-name HEAD", "worktree list")
    return files, [git(folder, *question.split()) for question in asked]


def collect_garbage(folder):
    git(folder, "reflog", "expire", "--expire-unreachable=now", "HEAD")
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
        *("stash drop && git stash drop", "switch -f topic", "stash", "read-tree --reset -u HEAD~1", "tag one"),
        *("-c user.name=A -c user.email=a@example.com commit -qam Later", "branch -m main trunk", "add -A"),
        *("stash clear && git reflog expire --expire=now --all && git gc -q --prune=now",),
        *("reset --hard && git clean -fd", "stash -u && git stash drop", "stash push src && git stash clear"),
    ],
)
def test_work_comes_back_even_after_git_has_tidied_up(busy, command):
    before = state(busy)
    run(f"git {command}", busy)
    assert state(busy) != before
    collect_garbage(busy)
    undo("--yes")
    assert state(busy) == before
    git(busy, "fsck", "--connectivity-only", "--no-reflogs")


def test_a_deleted_annotated_tag_comes_back_after_git_has_pruned_it(dirty):
    git(dirty, "tag", "-a", "v1", "-m", "Release notes")
    tag = git(dirty, "rev-parse", "v1").strip()
    run("git tag -d v1", dirty)
    run("git prune --expire=now", dirty)
    assert tag not in git(dirty, "cat-file", "--batch-all-objects", "--batch-check")
    undo(entries()[0].id, "--yes")
    assert git(dirty, "rev-parse", "v1").strip() == tag
    assert "Release notes" in git(dirty, "cat-file", "tag", "v1")


def test_a_removed_remote_comes_back_with_its_branches_and_upstreams(dirty):
    git(dirty, "remote", "add", "origin", "../elsewhere")
    git(dirty, "update-ref", "refs/remotes/origin/main", "HEAD")
    git(dirty, "branch", "--set-upstream-to=origin/main")
    before = state(dirty)
    run("git remote remove origin", dirty)
    assert state(dirty) != before
    undo("--yes")
    assert state(dirty) == before
    assert git(dirty, "rev-parse", "--abbrev-ref", "@{upstream}").strip() == "origin/main"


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


def test_a_git_folder_that_a_program_deleted_comes_back_with_the_files_that_only_it_had(large):
    before = state(large)
    [notice] = run("ls -d .git docs | xargs rm -r", large)
    assert ".git, " in notice
    assert "+page 7" in undo("--diff")
    undo("--yes")
    assert state(large) == before
    git(large, "fsck")


def test_what_git_has_is_copied_only_once_an_entry_needs_it(large, dirty):
    before = state(dirty)
    run("touch ../first", dirty)
    assert b"page 7" not in kept_contents()
    run("rm -rf src docs", dirty)
    shutil.rmtree(dirty / ".git/objects")
    undo("--yes")
    assert without_git(snapshot(dirty)) == before[0]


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
    done = shellhook("undo", "--yes")
    assert (done.returncode, "left alone: .git: it has changed since" in done.stderr) == (1, True)
    assert git(busy, "rev-parse", "HEAD") == later
    assert (busy / "src/util.py").read_text() == "edited after staging"


@pytest.mark.parametrize("folder", ["../topic", "inner"])
def test_a_new_work_tree_goes_whole_or_not_at_all(dirty, folder):
    before = state(dirty)
    run(f"git worktree add -q {folder} -b topic", dirty)
    made = state(dirty / folder)
    for _ in range(2):
        assert "HEAD" not in undo("--yes")
        assert (state(dirty), (dirty / folder).exists()) == (before, False)
        say("redo", "--yes")
        assert state(dirty / folder) == made
    for name in ("src/new.py", "src/app.py"):
        (dirty / folder / "src/new.py").unlink(missing_ok=True)
        write(dirty / folder / name, "work")
        worked_in = state(dirty / folder)
        with pytest.raises(UserError, match="nothing was restored"):
            undo("--yes")
        assert state(dirty / folder) == worked_in


def test_the_modes_of_gits_own_files_come_back(dirty):
    def modes():
        return {path: path.lstat().st_mode for path in dirty.rglob("*")}

    before = modes()
    run("chmod -R 777 .git src", dirty)
    undo("--yes")
    assert modes() == before


def test_a_commit_that_must_stay_leaves_all_of_git_alone(dirty):
    commit = "git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m"
    run(f"{commit} One", dirty)
    run(f"{commit} Two", dirty)
    with pytest.raises(UserError, match="nothing was restored"):
        undo(entries()[0].id, "--yes")


@pytest.mark.parametrize("work_in_it", ["git commit --allow-empty -m later", "touch new", "echo more >> src/app.py"])
def test_a_clone_goes_whole_or_not_at_all(dirty, work_in_it):
    run("git clone -q . sub", dirty)
    undo("--yes")
    assert not (dirty / "sub").exists()
    say("redo", "--yes")
    subprocess.run(["bash", "-c", work_in_it], cwd=dirty / "sub", check=True)
    worked_in = state(dirty / "sub")
    with pytest.raises(UserError, match="nothing was restored"):
        undo("--yes")
    assert state(dirty / "sub") == worked_in


def test_what_somebody_else_staged_between_two_entries_stays_staged(dirty):
    run("git mv src/app.py src/main.py", dirty)
    git(dirty, "add", "src/util.py")
    staged = git(dirty, "show", ":src/util.py")
    write(dirty / "src/util.py", "edited again")
    run("git mv docs/guide.md docs/manual.md", dirty)
    undo("--since", "1h", "--yes")
    assert git(dirty, "diff", "--cached", "--name-only").split() == ["src/util.py"]
    assert git(dirty, "show", ":src/util.py") == staged


def test_staging_that_somebody_else_changed_in_between_is_left_alone(dirty):
    run("git add src/util.py", dirty)
    write(dirty / "src/util.py", "only in the index")
    git(dirty, "add", "src/util.py")
    run("git add notes", dirty)
    with pytest.raises(UserError, match="nothing was restored"):
        undo("--since", "1h", "--yes")
    assert git(dirty, "show", ":src/util.py") == "only in the index"


def test_redo_takes_one_content_from_two_git_folders(large, dirty):
    run("git clone -q . sub; git worktree add -q tree -b topic", dirty)
    made = state(dirty / "sub"), state(dirty / "tree")
    undo("--yes")
    say("redo", "--yes")
    assert (state(dirty / "sub"), state(dirty / "tree")) == made


@pytest.mark.parametrize("line", ["git checkout -qb topic && git commit -qam work", "git commit -qam work"])
def test_commits_stay_while_their_branch_is_not_checked_out(dirty, line):
    git(dirty, "branch", "other")
    before = state(dirty)
    run(line, dirty)
    branch = git(dirty, "branch", "--show-current").strip()
    git(dirty, "checkout", "-q", "main" if branch == "topic" else "other")
    with pytest.raises(UserError, match="nothing was restored"):
        undo("--yes")
    git(dirty, "checkout", "-q", branch)
    undo("--yes")
    assert state(dirty) == before


def test_stashes_on_both_sides_of_somebody_elses_go_back(dirty):
    run("git stash -qm first", dirty)
    write(dirty / "docs/guide.md", "mine")
    git(dirty, "stash", "-qm", "mine")
    run("echo more >> src/app.py; git stash -qm second", dirty)
    undo("--since", "1h", "--yes")
    assert git(dirty, "stash", "list", "--format=%s").strip() == "On main: mine"


def test_redo_removes_a_remotes_branches_again(dirty):
    git(dirty, "remote", "add", "origin", ".")
    git(dirty, "fetch", "-q", "origin")
    run("git remote remove origin", dirty)
    removed = state(dirty)
    undo("--yes")
    say("redo", "--yes")
    assert state(dirty) == removed


def test_removing_a_branch_names_the_commits_that_go_with_it(dirty):
    run("git checkout -qb topic", dirty)
    git(dirty, "commit", "-qam", "Mine")
    assert "remove the branch topic, with these commits: Mine" in undo("--force", "--diff")
