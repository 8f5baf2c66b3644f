"""Lines that run in the home itself, where only named files are kept."""

import gzip
import os
import re

import pytest

from shellhook.core.errors import UserError
from tests.support import check, git, require, write
from tests.undo.trees import entries, kept_contents, run, snapshot, undo


@pytest.fixture
def notes(home, monkeypatch):
    monkeypatch.chdir(home)
    for name in ("a.md", "deep/b.md", "deep/er/c.md", "keep.env"):
        write(home / "notes" / name, f"NOTE {name}\n")
    return home / "notes"


@pytest.mark.parametrize("command", ["sed -i s/NOTE/x/", "rm"])
def test_a_glob_that_crosses_folders_names_its_files(notes, home, command):
    before, line = snapshot(notes), f"shopt -s globstar\n{command} notes/**/*.md"
    assert "undo.unseen-deletion" not in [finding.rule for finding in check(line, home).findings]
    run(line, home)
    assert snapshot(notes) != before
    undo("--yes")
    assert snapshot(notes) == before


@pytest.mark.parametrize(
    ("pack", "unpack"),
    [
        ("tar czf z.tgz notes", "tar xzf z.tgz"),
        ("tar -C notes -cf z.tar .", "tar -xf z.tar -C notes"),
        ("zip -qr z.zip notes", "unzip -o z.zip"),
    ],
)
def test_what_an_archive_replaces_comes_back(notes, home, pack, unpack):
    require(unpack.split()[0])
    run(pack, home)
    write(notes / "deep/b.md", "newer")
    run(unpack, home)
    assert "replace notes/deep/b.md" in undo("--yes")
    assert (notes / "deep/b.md").read_text() == "newer"


def test_an_archive_that_cannot_be_read_is_said_to_be_uncovered(notes, home):
    write(home / "z.tgz", "no archive")
    assert run("tar xzf z.tgz", home) == []
    with pytest.raises(UserError, match="did not cover"):
        undo("--yes")


def test_a_typo_makes_no_entry(notes, home):
    for line in ("rm notes/a.md", "nosuchprogram x"):
        run(line, home, env={"PATH": os.environ["PATH"], "HOME": str(home)})
    assert [entry.info.command for entry in entries()] == ["rm notes/a.md"]


def test_a_mirror_asks_only_about_what_it_would_delete(notes, home):
    require("rsync")
    line = "rsync -a --delete --exclude '*.env' notes/ backup/"
    for _ in ("not there", "the same"):
        assert check(line, home).action == "allow"
        run(line, home)
    write(home / "backup/own.env", "spared")
    assert check(line, home).action == "allow"
    for name in ("only-here.txt", "deep/old/x.txt"):
        write(home / "backup" / name, "x")
    before, verdict = snapshot(home / "backup"), check(line, home)
    assert (verdict.action, verdict.impact.files, verdict.undo.state) == ("warn", 2, "yes")
    run(line, home)
    assert sorted(before.keys() - snapshot(home / "backup").keys()) == ["deep/old", "deep/old/x.txt", "only-here.txt"]
    undo("--yes")
    assert snapshot(home / "backup") == before


@pytest.mark.parametrize("line", ["rm notes/a.md; rsync -a --delete notes/ b/", "rsync -a --delete-excluded notes/ b/"])
def test_a_mirror_that_cannot_be_foreseen_still_asks(notes, home, line):
    write(home / "b/a.md", "x")
    assert check(line, home).action == "confirm"


def test_a_push_with_a_lease_is_not_passed_over(dirty, home):
    git(home, "init", "-q", "--bare", "remote.git")
    run("touch made", dirty)
    run(f"git push --force-with-lease {home}/remote.git HEAD:topic", dirty)
    with pytest.raises(UserError, match="did not cover"):
        undo("--yes")


def test_removing_a_work_tree_is_no_unannounced_loss(dirty, home):
    git(dirty, "worktree", "add", "-q", "../hot")
    write(home / "hot/draft.txt", "x")
    assert run("git worktree remove --force ../hot", dirty) == []


@pytest.mark.parametrize(
    "line", ["gunzip -f a.txt.gz", "gzip -f a.txt", "patch a.txt fix.diff", "zip -qm z.zip a.txt", "./fix --in=a.txt"]
)
@pytest.mark.parametrize("folder", ["", "Documents"])
def test_the_files_that_a_program_is_handed_come_back(notes, home, line, folder):
    write(home / "a.txt", "edited\n")
    (home / "a.txt.gz").write_bytes(gzip.compress(b"old\n"))
    write(home / "fix.diff", "1c1\n< edited\n---\n> patched\n")
    write(home / folder / "fix", '#!/bin/sh\necho fixed > "${1#*=}"').chmod(0o755)
    os.chdir(home / folder)
    before = {name: (home / name).read_bytes() for name in ("a.txt", "a.txt.gz")}
    run(re.sub(r"a\.txt|fix\.diff", r"../\g<0>", line) if folder else line, home / folder)
    assert not (home / "a.txt").exists() or (home / "a.txt").read_bytes() != before["a.txt"]
    undo("--yes")
    assert {name: (home / name).read_bytes() for name in before} == before


@pytest.mark.parametrize("line", ["gzip -r .", "patch -p0 < fix.diff"])
def test_undo_stops_at_a_line_whose_files_are_not_known(notes, home, line):
    write(home / "fix.diff", "")
    run("touch earlier", home)
    run(line, notes)
    os.chdir(notes)
    with pytest.raises(UserError, match=r"did not cover(.|\n)*config add undo.folders ~/notes"):
        undo("--yes")


def test_a_key_that_a_program_is_handed_is_not_copied(notes, home):
    write(home / ".ssh/id_ed25519", "KEY")
    run("./connect -i .ssh/id_ed25519", home)
    assert kept_contents() == set()


def test_an_undo_from_another_folder_is_not_another_program(notes, home):
    run("echo x > notes/new", home)
    run("touch seen", notes)
    undo("--only", "notes/new", "--yes")
    run("touch more", notes)
    assert "other" not in [entry.info.actor for entry in entries()]


def test_a_folder_that_was_moved_into_an_archive_comes_back(notes, home):
    require("zip")
    before = snapshot(notes)
    run("zip -qrm z.zip notes", home)
    undo("--yes")
    assert snapshot(notes) == before


def test_what_a_renaming_loop_lands_on_comes_back(notes, dirty):
    write(notes / "a.txt", "old")
    run(f'for f in {notes}/*.md; do mv "$f" "${{f%.md}}.txt"; done', dirty)
    assert "brought back all that was kept" in undo("--yes", entries()[-1].id)
    assert [(notes / name).read_text() for name in ("a.md", "a.txt")] == ["NOTE a.md\n", "old"]


def test_a_mirror_is_counted_behind_a_link(notes, home):
    for name in ("one", "two"):
        write(home / "disk/backup" / name, "x")
    (home / "backup").symlink_to("disk/backup")
    assert check("rsync -a --delete --exclude='logs/**' notes/ backup", home).impact.files == 2
