"""Real commands on random trees: after an undo, the tree is as it was."""

import os
import shlex
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support import ROOT, git, require, write
from tests.undo.trees import entries, run, say, snapshot, undo, without_git

ODD_NAMES = [
    "a",
    "b.txt",
    "-rf",
    "two words",
    "line\nbreak",
    "笔记",
    "*",
    "[x]",
    "it's",
    ".dot",
    "\udcff\x1b[2J",
    ":(top)",
]
TIMES = st.integers(10**17, 16 * 10**17)
FILES = st.tuples(st.just("file"), st.binary(max_size=40), st.sampled_from([0o644, 0o600, 0o755, 0o444, 0o4750]), TIMES)
LINKS = st.tuples(st.just("link"), st.sampled_from(["a", "..", "nowhere", "../two words"]), st.just(0), TIMES)


def folders(children):
    content = st.dictionaries(st.sampled_from(ODD_NAMES), children, max_size=5)
    return st.tuples(st.just("folder"), content, st.sampled_from([0o755, 0o700, 0o2770]), TIMES)


TREES = folders(st.recursive(FILES | LINKS, folders, max_leaves=8))
# `tree` and `spare` are random folders; `one` and `two` are files; ODD is a file with an odd name.
COMMANDS = [
    "rm -rf tree",
    "rm -rf tree spare one",
    "rm -rf -- tree/* one",
    "rm -- ODD",
    "echo new > ODD",
    "truncate -s 1 one; rm one",
    "sed -i.old s/o/0/ one && rm one.old two",
    "cp -- ODD one",
    "mv -- one ODD",
    "mv tree moved",
    "mv one two tree",
    "mv one swap && mv two one && mv swap two",
    "mv one two; echo later > two",
    "mv tree spare/ && rm -rf spare",
    "rm -rf tree && mv spare tree",
    "mv tree tree.old && mv spare tree",
    "mv tree/* one spare",
    'for f in ./on* ./tre*; do mv -n "$f" "${f%e}.md"; done',
    "rm -r tree; echo file > tree",
    "ln -sf two one",
    "find tree one -type f -delete",
    "find tree one ! -name a -delete",
    "find tree one -type f -print0 | xargs -0 rm -f",
    "find tree one -type f -perm -200 -exec truncate -s 0 {} +",
    "chmod -R go= tree one",
    "cd tree && rm -rf ../spare",
]


def build(path, node):
    kind, content, mode, moment = node
    if kind == "link":
        path.symlink_to(content)
    elif kind == "file":
        path.write_bytes(content)
    else:
        path.mkdir()
        for name, child in content.items():
            build(path / name, child)
    if kind != "link":
        path.chmod(mode)
    os.utime(path, ns=(moment, moment), follow_symlinks=False)


@pytest.mark.parametrize("command", COMMANDS)
@settings(phases=[Phase.generate], max_examples=int(os.environ.get("ROUND_TRIPS", 2)))
@given(tree=TREES, spare=TREES, odd=st.sampled_from(ODD_NAMES), in_git=st.booleans())
def test_any_tree_comes_back(home, monkeypatch, command, tree, spare, odd, in_git):
    folder = Path(tempfile.mkdtemp(dir=home))
    if command.startswith("for"):  # where it moves the files cannot be foreseen, so this takes a project
        monkeypatch.setenv("SHELLHOOK_UNDO_FOLDERS", str(folder))
    build(folder / "tree", tree)
    for name in ("one", "two", odd):
        (folder / name).write_text(f"content of {name!a}")
    if in_git:
        git(folder, "init", "-q", "--template=")
        git(folder, "add", "-A")
        git(folder, "commit", "-qm", "Start")
    build(folder / "spare", spare)
    before = snapshot(folder)
    run(command.replace("ODD", shlex.quote(odd)), folder)
    assert snapshot(folder) != before
    undo(entries()[-1].id, "--yes")
    assert without_git(snapshot(folder)) == without_git(before)


def test_a_deleted_folder_comes_back_with_its_times_pipes_and_hard_links(work):
    os.link(write(work / "tree/inner/a", "shared"), work / "tree/b")
    os.mkfifo(work / "tree/pipe")
    (work / "tree/empty").mkdir(0o750)
    before = snapshot(work, with_times=True)
    run("rm -rf tree", work)
    undo("--yes")
    assert snapshot(work, with_times=True) == before
    assert (work / "tree/b").samefile(work / "tree/inner/a")


def test_a_write_through_one_name_is_undone_for_all_of_them(work):
    os.link(write(work / "a", "old"), work / "b")
    (work / "c").symlink_to("a")
    before = snapshot(work)
    run("echo new > c", work)
    undo("--yes")
    assert snapshot(work) == before


@pytest.mark.parametrize(
    "command",
    ["mkdir box && mv a box", "mkdir box && mv a b box", "sort a > box && mv box a", "mv a box; echo fresh > a"],
)
def test_a_move_to_a_place_that_the_line_makes(work, command):
    write(work / "a", "2\n1\n")
    write(work / "b/inner", "b")
    before = snapshot(work)
    run(command, work)
    undo("--yes")
    assert snapshot(work) == before


def test_what_came_into_a_moved_folder_goes_though_it_was_changed_later(work):
    write(work / "a/old", "old")
    before = snapshot(work)
    for line in ("mv a b", "mkdir -p b/new/deep; echo 1 > b/new/deep/f", "echo 2 >> b/new/deep/f"):
        run(line, work)
    undo("--since", "1h", "--yes")
    assert snapshot(work) == before


def test_a_link_to_itself_that_became_a_folder_comes_back(work):
    (work / "a").symlink_to("a")
    before = snapshot(work)
    run("rm a; mkdir a; echo text > a/inner", work)
    undo("--yes")
    assert snapshot(work) == before
    say("redo", "--yes")
    assert (work / "a/inner").exists()


def test_rsync_with_delete(work):
    require("rsync")
    for name in ("from/both", "to/both", "to/extra/only"):
        write(work / name, name)
    before = snapshot(work)
    run("rsync -a --delete from/ to", work)
    assert not (work / "to/extra").exists()
    undo("--yes")
    assert snapshot(work) == before


@pytest.mark.parametrize("command", ["rm -rf notes", "echo > notes/a", "mv notes {home}/", "mv notes/a {home}/b"])
def test_across_two_file_systems(home, other_volume, monkeypatch, command):
    write(other_volume / "notes/a", "on the other volume").chmod(0o640)
    (other_volume / "notes/link").symlink_to("a")
    write(home / "b", "at home")
    monkeypatch.chdir(other_volume)
    before = snapshot(other_volume)
    assert run(command.format(home=home), other_volume) == []
    assert len(entries()) == 1
    undo("--yes")
    assert snapshot(other_volume) == before
    assert (home / "b").read_text() == "at home"
    assert not (home / "notes").exists()


@pytest.mark.usefixtures("either_system")
@settings(phases=[Phase.generate], max_examples=int(os.environ.get("ROUND_TRIPS", 5)))
@given(tree=TREES, seeds=st.lists(st.integers(0, 10**6), min_size=1, max_size=4), in_git=st.booleans())
def test_undo_and_redo_reproduce_each_state_that_an_unknown_program_leaves(home, monkeypatch, tree, seeds, in_git):
    folder = Path(tempfile.mkdtemp(dir=home))
    monkeypatch.chdir(folder)
    monkeypatch.setenv("SHELLHOOK_UNDO_FOLDERS", str(folder))
    build(folder / "tree", tree)
    for number in range(40):
        write(folder / f"many/{number % 3}/{number}", str(number))
    if in_git:
        git(folder, "init", "-q", "--template=")
        git(folder, "add", "-A")
        git(folder, "commit", "-qm", "Start")
    states = [without_git(snapshot(folder))]
    for seed in seeds:
        run(f"{sys.executable} -I -S {ROOT}/tests/undo/scrambler.py {seed}", folder)
        states.append(without_git(snapshot(folder)))
    for state in reversed(states[:-1]):
        undo("--yes")
        assert without_git(snapshot(folder)) == state
    for state in states[1:]:
        say("redo", "--yes")
        assert without_git(snapshot(folder)) == state
    undo("--since", "1h", "--yes")
    assert without_git(snapshot(folder)) == states[0]
