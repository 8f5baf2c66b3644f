"""What a git command would discard."""

import os
import shutil

import pytest

from shellhook import gate
from shellhook.core.model import Risk
from shellhook.git import repository
from tests.support import check, git, write
from tests.undo.trees import snapshot


@pytest.fixture(autouse=True, params=["small", "large"])
def size(request, monkeypatch):
    """In a large repository, git picks the files to compare."""
    if request.param == "large":
        monkeypatch.setattr(repository, "_LARGE_INDEX_BYTES", 0)


def named(verdict, folder):
    return {os.path.relpath(path, folder) for path, _ in verdict.impact.listing()}


def commit(folder, name, subject):
    write(folder / name, subject)
    git(folder, "add", name)
    git(folder, "commit", "-qm", subject)


def test_only_what_this_very_command_discards_counts(dirty):
    expected = {
        "git restore docs/guide.md": Risk.LOW,
        "git restore '*.md'": Risk.LOW,
        "git checkout -- docs": Risk.LOW,
        "git checkout HEAD src/app.py": Risk.LOW,
        "git -C docs restore .": Risk.LOW,
        "git clean -fd docs": Risk.LOW,
        "git clean -f": Risk.LOW,
        "git clean -fdx build node_modules": Risk.LOW,
        "git rm -rf docs": Risk.LOW,
        "git stash clear": Risk.LOW,
        "git rm -f src/util.py": Risk.MEDIUM,
        "git reset --hard": Risk.HIGH,
        "cd docs && git reset --hard": Risk.HIGH,
        "git restore src/": Risk.HIGH,
        "git restore '*.py'": Risk.HIGH,
        "git -C docs restore :/": Risk.HIGH,
        "git checkout .": Risk.HIGH,
        "git checkout -f main": Risk.HIGH,
        "git clean -fd": Risk.HIGH,
        "git clean -fX": Risk.HIGH,
        "git restore $(cat list)": Risk.HIGH,
        "git restore nothing-here": Risk.LOW,
    }
    assert {command: check(command, dirty).risk for command in expected} == expected


def test_a_clean_tree_is_quiet_unless_the_line_may_change_that(clean, home):
    write(clean / "untracked.txt", "a reset leaves this")
    os.utime(clean / "src/app.py", (1, 1))
    expected = {
        "git reset --hard": Risk.LOW,
        "git fetch && git reset --hard main": Risk.LOW,
        "git reset --hard && git checkout .": Risk.LOW,
        "git reset --hard unknown": Risk.HIGH,
        "git stash pop && git reset --hard": Risk.HIGH,
        "echo x >> src/app.py; git reset --hard": Risk.HIGH,
        "GIT_WORK_TREE=/srv git reset --hard": Risk.HIGH,
        "git --work-tree=/srv reset --hard": Risk.HIGH,
        "git -c core.worktree=/srv reset --hard": Risk.HIGH,
        "ssh web git reset --hard": Risk.HIGH,
        f"git -C {home} reset --hard": Risk.HIGH,
    }
    assert {command: check(command, clean).risk for command in expected} == expected


def test_an_edit_of_the_same_size_and_time_is_seen(clean):
    before = (clean / "src/app.py").stat()
    os.utime(write(clean / "src/app.py", "x" * before.st_size), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert check("git reset --hard", clean).risk == check("rm -rf src", clean).risk == Risk.HIGH


def test_staged_work_is_lost_to_a_reset_but_not_to_a_restore(clean):
    write(clean / "src/new.py", "staged")
    git(clean, "add", ".")
    assert check("git restore .", clean).risk == Risk.LOW
    assert named(check("git reset --hard", clean), clean) == {"src/new.py"}
    (clean / "src/new.py").unlink()
    verdict = check("git reset --hard", clean)
    assert (verdict.risk, verdict.impact.summary) == (Risk.HIGH, "discards what is staged for src/new.py")


def test_commits_count_until_something_else_reaches_them(clean):
    commit(clean, "a", "Add a")
    commit(clean, "b", "Add b")
    verdict = check("git reset --hard HEAD~2", clean)
    assert (verdict.risk, verdict.findings[0].message) == (Risk.HIGH, "takes commits off the branch")
    assert verdict.impact.summary.endswith("drops 2 unpushed commits: Add b, Add a")
    git(clean, "update-ref", "refs/remotes/origin/main", "HEAD")
    assert check("git reset --hard HEAD~2", clean).risk == Risk.LOW


def test_an_untracked_file_that_the_other_commit_has_is_overwritten(clean):
    git(clean, "switch", "-qc", "topic")
    commit(clean, "plan.txt", "Plan")
    git(clean, "switch", "-q", "main")
    assert check("git checkout -f topic", clean).risk == Risk.LOW
    write(clean / "plan.txt", "mine")
    assert check("git checkout -f topic", clean).risk == Risk.HIGH


def test_a_branch_counts_by_the_commits_that_only_it_has(clean):
    git(clean, "branch", "merged")
    git(clean, "switch", "-qc", "topic")
    commit(clean, "a", "Try it")
    git(clean, "branch", "twin")
    git(clean, "switch", "-q", "main")
    assert check("git branch -D merged", clean).risk == check("git branch -D topic", clean).risk == Risk.LOW
    verdict = check("git branch -D topic twin", clean)
    assert (verdict.risk, verdict.impact.summary) == (Risk.MEDIUM, "drops 1 unpushed commit: Try it")
    assert check("git branch -D topic; git branch -D twin", clean).risk == Risk.MEDIUM


def test_stashes_are_named(clean):
    for name in ("first", "second"):
        write(clean / "src/app.py", name)
        git(clean, "stash", "-m", name)
    assert check("git stash drop", clean).impact.summary == "drops 1 stash: On main: second"
    assert check("git stash drop 'stash@{1}'", clean).impact.summary == "drops 1 stash: On main: first"
    assert check("git stash clear", clean).impact.summary == "drops 2 stashes: On main: second, On main: first"


def test_a_linked_work_tree(clean, home):
    git(clean, "worktree", "add", "-q", "../topic")
    assert check("git worktree remove -f ../topic", clean).risk == Risk.LOW
    assert check("git reset --hard", home / "topic").risk == Risk.LOW
    write(home / "topic/idea.txt", "new")
    assert check("git worktree remove -f ../topic", clean).risk == Risk.HIGH


@pytest.mark.parametrize(
    "arguments",
    ["-f", "-fd", "-fx", "-fdx", "-fX", "-fdX", "-ffd", "-fd -e '*.txt'", "-fdx -e data", "-f notes", "-f ."],
)
@pytest.mark.parametrize("where", [".", "notes"])
def test_clean_takes_what_git_takes(dirty, arguments, where):
    for name in ("top.txt", "src/loose.c", "notes/.env", "notes/deep/b.c", "only/.env", "notes/notes/x", "inner/a"):
        write(dirty / name, name)
    git(dirty / "inner", "init", "-q")
    predicted = named(check(f"git clean {arguments}", dirty / where), dirty)
    before = {name for name, facts in snapshot(dirty).items() if facts[0] != "folder"}
    git(dirty / where, "clean", *arguments.replace("'", "").split())
    taken = before - snapshot(dirty).keys()
    # Inside an untracked folder and without -d, git may take nothing. The evidence does not count on that.
    assert predicted == taken or (where == "notes" and "d" not in arguments and not taken)


def test_converted_line_ends_are_no_edit(clean):
    write(clean / ".gitattributes", "*.bat text eol=crlf\n")
    os.utime(write(clean / "docs/run.bat", "one\r\ntwo\r\n"), (1, 1))
    git(clean, "add", ".")
    git(clean, "commit", "-qm", "Add")
    assert check("git reset --hard", clean).risk == check("rm -rf docs", clean).risk == Risk.LOW


def test_nothing_of_the_repositorys_runs_and_nothing_in_it_changes(dirty, home):
    git(dirty, "stash", "-q")
    git(dirty, "branch", "topic")
    write(dirty / "src/util.py", "# src/UTIL.py\n")
    os.utime(dirty / "src/app.py", (1, 1))
    canary = write(home / "canary", f'#!/bin/sh\n: > "{home}/ran"\ncat\n')
    canary.chmod(0o755)
    for hook in ("post-index-change", "reference-transaction"):
        shutil.copy(canary, write(dirty / ".git/hooks" / hook))
    write(dirty / ".git/info/attributes", "* filter=spy diff=spy\n")
    settings = ("core.fsmonitor", "core.pager", "filter.spy.clean", "filter.spy.smudge", "diff.spy.textconv")
    for name in (*settings, "diff.external", "gpg.program"):
        git(dirty, "config", name, str(canary))
    git(dirty, "config", "filter.spy.required", "true")
    os.utime(dirty / ".git/index", (2, 2))  # git then trusts no file's time, and would read each through its filter
    before = snapshot(dirty)
    assert "src/util.py has uncommitted edits" in check("git reset --hard", dirty).impact.summary
    for command in (
        *("rm -rf src build", "git reset --hard", "git restore .", "git clean -fdx", "git stash clear"),
        *("git branch -D topic", "git rm -rf src", "cp .env notes/idea.txt", "rm -rf ../app"),
    ):
        assert gate.begin(check(command, dirty), "confirmed").notices == []
    assert not (home / "ran").exists()
    assert snapshot(dirty) == before


def test_an_edit_that_git_is_told_to_overlook_counts(clean):
    git(clean, "update-index", "--assume-unchanged", "src/app.py")
    write(clean / "src/app.py", "local settings")
    assert named(check("git reset --hard", clean), clean) == {"src/app.py"}
