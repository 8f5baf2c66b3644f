"""What is copied, what goes when the store is full, and what the commands say of it."""

import json
import shutil
import subprocess
import sys

import pytest

from shellhook import gate, settings
from shellhook.core import text
from shellhook.undo import Caller, store_path, upkeep
from shellhook.undo.store import Store
from tests.support import ROOT, check, make_repository, promise, write, write_settings
from tests.undo.agent import Agent
from tests.undo.trees import begin, entries, hidden, kept_contents, refused, run, say, shellhook, snapshot, undo

HARMLESS_LINES = """
import os, sys
from shellhook import gate, settings
from shellhook.undo import Caller
from tests.undo.trees import begin
opened, folder = [], os.getcwd()
reading = ("open", "os.listdir", "os.scandir")
sys.addaudithook(lambda event, given: opened.append(given[0]) if event in reading else None)
gate.look_ahead(Caller("shell", folder), settings.load(folder)).finish()
for line in ("mkdir x ", "ssh host", "mkdri x", "git clone https://example.com/new.git", "code .", "./unknown"):
    running, _ = begin(line, folder)
    running.end()
    running.finish()
print([name for name in map(str, opened) if os.path.abspath(name).startswith(folder) and os.path.exists(name)])
"""


def du():
    return int(subprocess.check_output(["du", "-sk", store_path()]).split()[0]) * 1024


def fill(path, megabytes):
    return write(path, str(path).ljust(int(megabytes * 1_000_000)))


def test_a_harmless_line_in_a_plain_folder_opens_nothing_in_it(home):
    write(home / "Downloads/passwords.csv", "secret")
    write(home / "Downloads/keys/id_rsa", "secret")
    make_repository(home / "Downloads/clone", dirty=True)
    done = subprocess.run(
        ["env", f"PYTHONPATH={ROOT}", sys.executable, "-P", "-c", HARMLESS_LINES],
        cwd=home / "Downloads",
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr, kept_contents()) == ("[]\n", "", set())


def test_in_a_plain_folder_only_what_is_destroyed_is_kept_until_it_is_added(home, monkeypatch):
    for name in ("letters/a", "tax/b"):
        write(home / "My Documents" / name, name)
    monkeypatch.chdir(folder := home / "My Documents")
    run("rm -r letters", folder)
    undo("--yes")
    assert ((folder / "letters/a").exists(), kept_contents()) == (True, {b"letters/a"})
    run(hidden("rm letters/a"), folder)
    subprocess.run(
        ["bash", "-c", refused("--yes").partition("To cover all of it: ")[2]], check=True, capture_output=True
    )
    run(hidden("rm -r tax"), folder)
    undo("--yes")
    assert (folder / "tax/b").exists()


@pytest.mark.parametrize("mark", [".jj/repo/store", ".hg/requires", "opened by an agent"])
def test_other_projects(home, monkeypatch, mark):
    write(home / "thesis/text/one", "text")
    monkeypatch.chdir(home / "thesis/text")
    if " " in mark:
        Agent("claude-code", home / "thesis").runs("touch a")
    else:
        write(home / "thesis" / mark)
    run(hidden("rm one"), home / "thesis/text")
    undo("--yes")
    assert (home / "thesis/text/one").exists()


def test_what_tools_make_again_is_known_by_its_marks(dirty):
    skipped = ("env/conda-meta/history", "env/lib/a", ".terraform/providers/aws", "tmp/cache/a", ".yarn/cache/a.zip")
    kept = (".terraform/terraform.tfstate", "var/cache/a", "Library/book", "config/application.rb", ".yarnrc.yml")
    for name in (*skipped, *kept):
        write(dirty / name, f"in {name}")
    run("touch a", dirty)
    assert {content[3:].decode() for content in kept_contents() if content.startswith(b"in ")} == set(kept)


@pytest.mark.parametrize("how", ["purge", "config", "by hand"])
def test_every_copy_of_a_path_can_be_dropped(dirty, clocks, how):
    for version in "12":
        run(f"echo secret {version} > data/key; echo mine {version} > src/app.py", dirty)
    run("mv data/key data/moved", dirty)
    if how == "purge":
        assert "config add undo.exclude" in undo("--purge", "--only", "data", "--yes")
    elif how == "config":
        say("config", "add", "undo.exclude", "data")
    else:
        write_settings('[undo]\nexclude = ["data"]')
        run("touch a", dirty)
    assert not any(
        b"secret" in path.read_bytes().replace(b"echo secret", b"") for path in (ROOT / store_path()).glob("store.db*")
    )
    assert b"mine 1\n" in kept_contents()


def test_a_promise_outlasts_a_large_file_that_churns(dirty):
    write_settings("[undo]\nmax_total_mb = 20")
    fill(dirty / "data/results", 3)
    before = snapshot(dirty / "data")
    assert promise(check("rm -r data", dirty)) == "can be undone"
    run("rm -r data", dirty)
    for number in range(12):
        running, _ = begin("./simulate", dirty)
        write(dirty / "output.bin", str(number).ljust(4_000_000))
        running.end()
        upkeep.run_if_due(running.settings)
        assert du() <= 20_000_000
    undo(entries()[0].id, "--yes")
    assert snapshot(dirty / "data") == before
    assert "copies gone" in undo("--list")


def test_promises_are_not_dropped_for_a_day_and_no_more_are_made(home, clocks):
    write_settings("[undo]\nmax_total_mb = 10")
    for name in "abc":
        fill(home / name / "only", 4)
    for name in "ab":
        run(f"rm -r {name}", home)
    assert promise(check("rm -r c", home)).startswith("undo's store has too little room")
    assert "store is full" in run("rm -r c", home)[0]
    assert len(kept_contents()) == 2
    clocks.let_pass(86401)
    fill(home / "d/only", 4)
    run("rm -r d", home)
    assert {content.split(b"/")[-2] for content in kept_contents()} == {b"b", b"d"}


def test_old_versions_go_first_then_idle_checkpoints_and_last_deleted_files(home, clocks):
    write_settings("[undo]\nmax_total_mb = 20")
    idle, busy = make_repository(home / "idle"), make_repository(home / "busy")
    fill(busy / "deleted", 4)
    run("rm deleted", busy)
    fill(idle / "data/checkpoint", 4)
    run("touch a", idle)
    fill(busy / "version", 4)
    run("echo new > version", busy)
    clocks.let_pass(2 * 86400)
    gone = []
    for number in range(16):
        fill(busy / f"more{number}", 1)
        run(f"rm more{number}", busy)
        kept = {content[:200].split()[0].rpartition(b"/")[2] for content in kept_contents() if len(content) > 10**6}
        gone += sorted({b"version", b"checkpoint", b"deleted"} - kept - set(gone))
    assert gone == [b"version", b"checkpoint", b"deleted"]


def test_agents_never_crowd_out_a_person(home):
    write_settings("[undo]\nmax_agent_mb = 2")
    for name, actor in (("p1", "human"), ("a1", "agent"), ("a2", "agent"), ("a3", "agent")):
        write(home / name, name.ljust(900_000))
        run(f"rm {name}", home, actor=actor)
    assert {content.strip() for content in kept_contents()} == {b"p1", b"a2", b"a3"}


def test_new_small_work_displaces_old_large_copies(dirty):
    write_settings("[undo]\nmax_command_mb = 10")
    for number in range(11):
        fill(dirty / f"data/{number}", 0.99)
    for number in range(30):
        fill(dirty / f"notes/{number}", 0.1)
        run("touch a", dirty)
    write(dirty / "src/app.py", "an edit")
    before = snapshot(dirty / "notes"), snapshot(dirty / "src")
    run(hidden("rm -r notes src"), dirty)
    undo("--yes")
    assert (snapshot(dirty / "notes"), snapshot(dirty / "src")) == before


@pytest.mark.parametrize("are_deleted", [True, False])
def test_the_cap_holds_over_many_workspaces_whose_calls_never_end(home, are_deleted):
    write_settings("[undo]\nmax_total_mb = 10")
    write(home / "mine", "13 bytes only")
    run("rm mine", home)
    for number in range(8):
        folder = fill(home / f"workspace{number}/data", 1.8).parent
        Agent("workbuddy", folder, session=str(number)).send(
            "PreToolUse", tool_name="Bash", tool_input={"command": "./work"}
        )
        upkeep.run_if_due(settings.load(str(home)))
        assert du() <= 10_000_000
        if are_deleted:
            shutil.rmtree(folder)
    assert b"13 bytes only" in kept_contents()


def test_the_timeline_itself_counts_against_the_cap(work):
    write_settings("[undo]\nmax_total_mb = 4")
    for number in range(600):
        write(work / f"many/{number}")
    run("rm many/0", work)
    for number in range(24):
        run(f"chmod -R {'g+w' if number % 2 else 'g-w'} many", work)
        assert du() <= 4_000_000
    undo(entries()[0].id, "--yes")
    assert (work / "many/0").exists()


def test_copies_expire_with_time_and_not_with_the_date(work, clocks):
    for days_ahead, name in ((0, "a"), (8, "b"), (-3, "c")):
        write(work / name, name)
        clocks.set_date(days_ahead)
        run(f"rm {name}", work)
    clocks.set_date(0)
    assert [entry.info.command for entry in entries() if entry.info.command] == ["rm a", "rm b", "rm c"]
    assert "rm c" in undo("--diff")
    clocks.let_pass(16 * 86400)
    assert "no entry is kept" in undo("--list")
    assert kept_contents() == set()


def test_the_first_checkpoint_and_a_large_deletion_each_say_what_they_keep(dirty):
    fill(dirty / "data/film", 101)
    [first] = run("touch a", dirty)
    assert ("undo keeps 101 MB" in first, "undo.exclude" in first, run("touch b", dirty)) == (True, True, [])
    [freed] = run("rm data/film", dirty)
    assert "the space is free only in 7 days" in freed
    assert "freed 10" in say(*freed.split("`")[1].split()[1:], "--yes")


def test_status_and_doctor_agree_with_du(dirty, home):
    fill(dirty / "data/big", 5)
    run("touch a", dirty)
    fill(home / "loose", 1)
    run("rm loose", home)
    shown, found = say("status"), json.loads(say("status", "--format", "json"))
    assert (found["undo"]["bytes"], found["lifecycle"]) == (du(), None)
    for words in (
        "This shell is not guarded",
        "5.0 MB  ~/work: data/big (5.0 MB)",
        "outside projects: ~/loose (1.0 MB)",
    ):
        assert words in shown
    assert f"undo: {text.format_size(du())} in" in shellhook("doctor", "--shell", "bash").stdout


def test_setup_says_what_will_be_copied():
    said = say("setup", "--ai-tool", "codex")
    assert "it copies the files of your projects" in said
    assert "~/.local/share/shellhook/undo for 7 days, 5.1 GB at most" in said


def test_typing_in_a_project_takes_its_checkpoint_ahead(dirty):
    gate.look_ahead(Caller("shell", str(dirty)), settings.load(str(dirty))).finish()
    assert b"content of notes/idea.txt\n" in kept_contents()
    assert Store().one("SELECT count(*) FROM lines") == 0
