"""Undo itself destroys nothing: no file that is being worked on, no repository and no database."""

import os
import subprocess
import time

import pytest

from shellhook.system.files import birth_time
from shellhook.undo.restore import restorer
from tests.support import ROOT, git, wait_until, write
from tests.undo.restore.test_git import state
from tests.undo.trees import begin, entries, hidden, kept_contents, refused, run, say, snapshot, undo


@pytest.mark.parametrize("line", ["sed -i s/page/x/ docs/*.md", "rm docs/*.md", "mkdir new; cp docs/*.md new"])
def test_a_file_that_is_written_while_undo_is_at_work_is_left_alone(large, monkeypatch, line):
    run(line, large)
    busy, restore = large / ("new" if "new" in line else "docs") / "7.md", restorer._Restorer.run

    def append_first(self):
        with busy.open("a") as file:
            file.write("just typed")
        restore(self)

    with monkeypatch.context() as patch:
        patch.setattr(restorer._Restorer, "run", append_first)
        assert "7.md: it changed while undo was at work" in refused("--yes")
    assert busy.read_text().endswith("just typed")
    assert (large / "docs/8.md").read_text() == "page 8"


def test_a_write_at_the_very_instant_of_replacing_is_put_back(dirty, monkeypatch):
    run("echo changed > notes/idea.txt", dirty)
    replace = os.replace

    def append_first(source, destination):
        if destination.endswith("idea.txt"):
            with open(destination, "a") as file:
                file.write("just typed")
        replace(source, destination)

    monkeypatch.setattr(os, "replace", append_first)
    refused("--yes")
    assert (dirty / "notes/idea.txt").read_text() == "changed\njust typed"


def test_not_even_force_replaces_what_cannot_be_kept(dirty, monkeypatch):
    monkeypatch.setenv("SHELLHOOK_UNDO_MAX_COMMAND_MB", "1")
    run("echo changed > notes/idea.txt", dirty)
    write(dirty / "notes/idea.txt", "x" * 2_000_000)
    assert "redo could not bring it back" in refused("--yes", "--force")
    assert (dirty / "notes/idea.txt").stat().st_size == 2_000_000


def test_an_edited_file_that_was_renamed_since_does_not_return_beside_its_new_name(dirty):
    before = (dirty / "notes/idea.txt").read_text()
    run("echo more >> notes/idea.txt", dirty)
    (entry,) = entries()
    (dirty / "notes/idea.txt").rename(dirty / "notes/plan.txt")
    assert "idea.txt: it has been moved or deleted since" in refused(entry.id, "--yes")
    assert os.listdir(dirty / "notes") == ["plan.txt"]
    undo(entry.id, "--yes", "--only", "notes/idea.txt")
    assert (dirty / "notes/idea.txt").read_text() == before


def test_the_plan_names_a_new_file_that_it_can_no_longer_remove(dirty):
    run("echo one > a.txt; echo two > b.txt", dirty)
    (entry,) = entries()
    (dirty / "a.txt").rename(dirty / "c.txt")
    assert "not removed, having been moved or deleted since: a.txt" in undo(entry.id, "--yes")
    assert [path.name for path in dirty.glob("*.txt")] == ["c.txt"]


@pytest.mark.parametrize("line", ["mv notes/idea.txt moved.txt", "mv notes moved", "mv notes/idea.txt src/app.py"])
def test_what_undo_itself_renames_is_not_said_to_have_gone(dirty, line):
    run(line, dirty)
    assert "moved or deleted" not in undo("--yes")


@pytest.fixture(params=["files", "reftable"])
def repository(request, work, monkeypatch):
    """With three commits and a branch."""
    if request.param == "reftable":
        monkeypatch.setenv("PATH", f"{ROOT}/.tools/git/bin:{os.environ['PATH']}")
        if subprocess.run(["git", "init", "-q", "-b", "main", "--ref-format=reftable"], capture_output=True).returncode:
            pytest.skip("this git has no reftable")
    else:
        git(work, "init", "-q")
    for number in "123":
        write(work / "f", number)
        git(work, "add", "f")
        git(work, "commit", "-qm", number)
    git(work, "branch", "x", "HEAD~1")
    return work


def objects(folder):
    return set(git(folder, "cat-file", "--batch-all-objects", "--batch-check").splitlines())


@pytest.mark.parametrize(
    ("line", "later"),
    [
        ("git branch -D x", "git commit -q --allow-empty -m later"),
        ("git reset -q --hard HEAD~1", "git pack-refs --all"),
        ("git switch -qc fix/logs/rotate", "git gc -q"),
        ("git branch -m x x/y", "git tag later"),
        ("git tag -a v1 -m one; git checkout -q --detach", "git pack-refs --all"),
    ],
)
def test_refs_go_back_through_git_whatever_it_has_done_to_its_files(repository, line, later):
    asked = ("rev-parse --symbolic-full-name HEAD", "branch --format=%(refname)", "rev-parse x", "tag -l v*")
    before = [git(repository, *each.split()) for each in asked], (repository / "f").read_text()
    run(line, repository)
    subprocess.run(later.split(), check=True)
    had = objects(repository)
    undo("--yes")
    assert ([git(repository, *each.split()) for each in asked], (repository / "f").read_text()) == before
    assert objects(repository) >= had
    git(repository, "fsck")


def test_the_plan_names_the_commits_that_a_branch_would_lose(repository):
    run("git commit -q --allow-empty -m 'Mend the parser'", repository)
    assert "without these commits: Mend the parser" in undo("--yes")


def test_a_branch_may_be_called_like_a_log(repository):
    git(repository, "switch", "-qc", "fix/logs/rotate.o")
    before = state(repository)
    run("git reset -q --hard HEAD~1", repository)
    undo("--yes")
    assert state(repository) == before


@pytest.mark.parametrize("line", ["git rebase --abort", "git checkout --theirs f; git add f; git rebase --skip"])
def test_a_conflicted_rebase_comes_back(repository, line):
    git(repository, "switch", "-q", "x")
    write(repository / "f", "conflict")
    git(repository, "commit", "-qam", "other")
    assert subprocess.run(["git", "rebase", "main"], capture_output=True).returncode == 1
    write(repository / "f", "half resolved")
    before = state(repository), git(repository, "status"), git(repository, "rev-parse", "REBASE_HEAD")
    run(line, repository)
    undo("--yes")
    assert (state(repository), git(repository, "status"), git(repository, "rev-parse", "REBASE_HEAD")) == before


def test_later_staging_and_stashes_stay_and_the_indexs_flags_return(repository):
    for name in ("intended", "later", "stashed"):
        write(repository / name, name)
    git(repository, "stash", "push", "-qum", "old", "stashed")
    git(repository, "add", "-N", "intended")
    git(repository, "update-index", "--assume-unchanged", "f")
    run("git stash drop -q; git rm -qf --cached intended f", repository)
    git(repository, "add", "later")
    git(
        repository,
        "stash",
        "store",
        "-m",
        "new",
        git(repository, "commit-tree", "-p", "HEAD", "-p", "x", "-m", "new", "HEAD^{tree}").strip(),
    )
    undo("--yes")
    assert git(repository, "status", "--short").splitlines() == [" A intended", "A  later"]
    assert git(repository, "ls-files", "-v", "f") == "h f\n"
    assert git(repository, "stash", "list", "--format=%gs").splitlines() == ["new", "On main: old"]


def test_a_branch_that_is_checked_out_since_is_not_removed(repository):
    run("git branch topic", repository)
    git(repository, "switch", "-q", "topic")
    assert "would be left on the branch topic" in refused("--yes")


@pytest.mark.parametrize("line", ["rm -rf .git", "rm .git/HEAD", "rm -rf .git/objects", "echo x > .git/index"])
def test_a_repository_that_is_gone_or_broken_returns_as_files(repository, line):
    run("git commit -q --allow-empty -m 4", repository)
    before = state(repository)
    run(hidden(line), repository)
    undo("--yes")
    assert state(repository) == before
    if "index" not in line:  # git is not made to read a broken index again
        say("redo", "--yes")
    undo("--since", "1h", "--yes")
    assert git(repository, "log", "-1", "--format=%s") == "3\n"
    git(repository, "fsck")


@pytest.mark.parametrize("name", [".bare", "repo.git"])
def test_a_git_folder_may_have_any_name(dirty, home, monkeypatch, name):
    top = home / "tree"
    git(home, "clone", "-q", "--bare", dirty, top / name)
    git(top / name, "worktree", "add", "-q", "../main", "main")
    monkeypatch.chdir(top / "main")
    start = git(top / "main", "rev-parse", "HEAD")
    for number in "12":
        run(f"echo {number} > new{number}; git add .; git commit -qm {number}", top / "main")
    had, (first, _) = objects(top / name), entries()
    assert "would also drop later commits" in refused(first.id, "--yes")
    git(top / "main", "fsck")
    undo(first.id, "--yes", "--force")
    assert (git(top / "main", "rev-parse", "HEAD"), objects(top / name)) == (start, had)
    git(top / "main", "fsck")


def test_a_shallow_clone_stays_sound(repository, home, monkeypatch):
    git(home, "clone", "-q", "--depth=1", f"file://{repository}", "shallow")
    monkeypatch.chdir(clone := home / "shallow")
    run("touch first", clone)
    run("git fetch -q --deepen 1", clone)
    run("git reset -q --soft HEAD~1", clone)
    undo("--yes")
    undo("--yes")
    assert git(clone, "log", "--format=%s") == "3\n2\n"
    git(clone, "fsck")
    git(clone, "gc", "-q")


@pytest.fixture
def server(request, dirty):
    for name in (getattr(request, "param", "PG_VERSION"), "base/1/table", "base/1/index", "wal/segment", "server.conf"):
        write(dirty / "var/db" / name, f"server's {name}")
    return dirty / "var/db"


@pytest.mark.parametrize("server", ["PG_VERSION", "ibdata1", "WiredTiger"], indirect=True)
def test_what_a_server_does_to_its_folder_is_no_loss_and_is_not_undone(server, dirty):
    running, _ = begin("./vacuum", dirty)
    (server / "base/1/table").rename(server / "base/1/rewritten")
    (server / "wal/segment").unlink()
    write(dirty / "report")
    assert running.end() == []
    after = snapshot(server)
    undo("--yes", "--force")
    assert (snapshot(server), (dirty / "report").exists()) == (after, False)
    assert not any(content.startswith(b"server's") for content in kept_contents())


@pytest.mark.parametrize(
    "line", ["rm -rf var/db", "rm -rf var", "rm -rf var/db/*", "rm var/db/wal/segment", "git clean -fdq"]
)
def test_a_servers_folder_that_is_destroyed_by_name_returns_whole(server, dirty, line):
    before = snapshot(server)
    run(line, dirty)
    assert snapshot(server) != before
    undo("--yes")
    assert snapshot(server) == before


@pytest.mark.parametrize("line", ["rm -rf var/db", "rm var/db/wal/segment"])
def test_a_servers_folder_that_was_used_since_does_not_return(server, dirty, line):
    run(line, dirty)
    os.utime(write(server / "base/1/table", "of a server that has run since"), (2**32, 2**32))
    since = snapshot(server)
    assert "a database server has used it since" in refused("--yes", "--force")
    assert snapshot(server) == since


def test_a_new_servers_folder_is_not_removed_and_its_settings_are_ordinary_files(server, dirty):
    run("sed -i s/s/S/ var/db/server.conf", dirty)
    undo("--yes")
    assert (server / "server.conf").read_text() == "server's server.conf"
    run(hidden("cp -r var/db second"), dirty)
    assert "database server's folder" in refused("--yes", "--force")
    assert snapshot(dirty / "second") == snapshot(server)


def test_force_names_each_later_file_that_it_removes(dirty):
    run("mkdir pkg; touch pkg/new.py", dirty)
    write(dirty / "pkg/sub/mine.txt", "mine")
    assert "remove pkg/sub/mine.txt" in undo("--yes", "--force")
    say("redo", "--yes")
    assert (dirty / "pkg/sub/mine.txt").read_text() == "mine"


def test_undo_brings_back_what_a_forced_redo_replaced(dirty):
    run("echo first > new.py", dirty)
    undo("--yes")
    write(dirty / "new.py", "mine")
    say("redo", "--yes", "--force")
    undo("--yes")
    assert (dirty / "new.py").read_text() == "mine"
    say("redo", "--yes")
    assert (dirty / "new.py").read_text() == "first\n"


def test_repeating_an_undo_that_waited_for_a_program_finishes_it_and_goes_no_further(dirty):
    run("touch earlier", dirty)
    before = (dirty / "notes/idea.txt").read_text()
    run("echo changed > notes/idea.txt; touch new", dirty)
    with (dirty / "notes/idea.txt").open("a"):
        assert "repeat this once that program has stopped" in refused("--yes")
    assert not (dirty / "new").exists()
    undo("--yes")
    assert (dirty / "notes/idea.txt").read_text() == before
    assert (dirty / "earlier").exists()


def test_a_file_that_a_script_moved_in_from_elsewhere_stays(dirty, home):
    scan = write(home / "inbox/scan.pdf", "the only copy")
    if not birth_time(str(scan), scan.lstat()):
        pytest.skip("this file system keeps no birth times")
    wait_until(lambda: time.time() > scan.stat().st_ctime + 1.5)
    run(hidden("mv ~/inbox/scan.pdf notes; touch made"), dirty)
    assert "scan.pdf: it is older than the command, and may have been moved here" in refused("--yes")
    assert ((dirty / "notes/scan.pdf").exists(), (dirty / "made").exists()) == (True, False)


def test_force_finishes_the_undo_that_has_just_left_something_alone(dirty):
    run("touch earlier", dirty)
    run("echo new | tee a b", dirty)
    write(dirty / "a", "edited")
    refused("--yes")
    undo("--yes", "--force")
    assert [(dirty / name).exists() for name in ("a", "b", "earlier")] == [False, False, True]


def test_the_advice_after_to_does_not_lead_to_an_undo_in_place(dirty, home):
    run("sed -i s/^/x/ src/*.py", dirty)
    write(home / "out/src/app.py", "in the way")
    assert "repeat this with --force" in refused("--yes", "--to", home / "out")


def test_only_finds_what_an_undo_left_alone(dirty):
    before = (dirty / "notes/idea.txt").read_text()
    run("echo new | tee notes/idea.txt other", dirty)
    write(dirty / "notes/idea.txt", "edited")
    refused("--yes")
    run("touch unrelated", dirty)
    for _ in ("the edit", "the line"):
        undo("--yes", "--only", "notes/idea.txt")
    assert (dirty / "notes/idea.txt").read_text() == before


@pytest.mark.parametrize(
    "lines", [["mv notes/idea.txt b && echo more >> b"], ["mv notes/idea.txt b", "sed -i s/c/x/ b"]]
)
def test_only_the_new_name_of_a_renamed_and_edited_file_brings_back_the_old(dirty, lines):
    idea = dirty / "notes/idea.txt"
    before = idea.read_text()
    if not birth_time(str(idea), idea.lstat()):
        pytest.skip("this file system keeps no birth times")
    wait_until(lambda: time.time() > idea.stat().st_ctime + 1)
    for line in lines:
        run(line, dirty)
    undo("--since", "1h", "--only", "b", "--yes")
    assert (idea.read_text(), (dirty / "b").exists()) == (before, False)


def test_only_an_archive_says_that_its_files_stay_deleted(dirty):
    run("tar czf n.tgz notes --remove-files", dirty)
    assert "these stay deleted, and what is removed may hold them: notes/idea.txt" in undo("--only", "n.tgz", "--diff")


def test_an_editors_save_by_rename_is_not_taken_for_a_file_from_elsewhere(dirty):
    idea = dirty / "notes/idea.txt"
    before = idea.read_text()
    run("touch a", dirty)
    saved = write(dirty / "notes/.idea.tmp", "saved")
    wait_until(lambda: time.time() > saved.stat().st_ctime + 0.1)
    saved.rename(idea)
    wait_until(lambda: time.time() > idea.stat().st_ctime + 0.1)
    undo("--only", "notes/idea.txt", "--yes")
    assert idea.read_text() == before


def test_the_advice_after_a_partial_undo_of_several_lines_finishes_it(dirty):
    for line in ("touch a", "touch b"):
        run(line, dirty)
    write(dirty / "a", "edited")
    assert refused("--since", "1h", "--yes").endswith("shellhook undo --force")
    undo("--force", "--yes")
    assert not (dirty / "a").exists()
