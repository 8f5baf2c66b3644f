"""Undo takes back the work that was meant, and says which changes it is not sure of."""

import json
import os
import signal
import sys
import time

import pytest

from shellhook.system import clock
from shellhook.undo import store_path
from shellhook.undo.node import TICK_NS
from shellhook.undo.record.dating import ChangeDater
from shellhook.undo.store import Store
from tests.agents.calls import HOSTS
from tests.shells.terminal import Terminal
from tests.support import check, git, promise, write
from tests.undo.agent import Agent
from tests.undo.trees import begin, entries, hidden, refused, run, say, snapshot, undo, without_git


@pytest.mark.parametrize("where", ["home", "project"])
@pytest.mark.parametrize("line", ["git config --global user.name Wrong", "curl -d a=1 https://example.com"])
def test_undo_does_not_step_past_a_line_that_it_did_not_cover(dirty, home, monkeypatch, line, where):
    monkeypatch.setenv("SHELLHOOK_SESSION", "shell")
    run("echo work > work.txt", dirty, session="shell")
    begin(line, home if where == "home" else dirty, session="shell")[0].end()
    for folder in (home, dirty):
        monkeypatch.chdir(folder)
        said = refused("--yes")
        assert (
            line in said,
            f"did not cover this. For what came before it: shellhook undo {entries()[0].id}" in said,
        ) == (True, True)
    assert (dirty / "work.txt").exists()


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("second", ["cat src/app.py", "grep -rl a ../other | xargs sed -i s/a/b/"])
def test_undo_does_not_step_past_a_turn_that_changed_nothing_here(dirty, home, host, second):
    write(home / "other/text", "a")
    agent = Agent(host, dirty)
    agent.runs("touch feature.py")
    agent.new_turn()
    assert agent.runs(second) == ""
    earlier = refused("--turn", "--yes").partition("For what came before it: shellhook undo ")[2]
    assert (dirty / "feature.py").exists()
    undo(*earlier.split(), "--yes")
    assert not (dirty / "feature.py").exists()


@pytest.mark.parametrize("begins_with", ["UserPromptSubmit", "SessionStart"])
def test_a_turn_goes_on_when_a_background_task_wakes_the_agent(dirty, begins_with):
    agent = Agent("workbuddy", dirty)
    agent.runs("touch earlier")
    before, agent.turn = snapshot(dirty), "second"
    agent.send(begins_with)
    agent.writes("one.py", "1")
    agent.send("Stop")
    agent.turn = "the host's new id"
    agent.send("UserPromptSubmit", prompt="<task-notification>\n<task-id>1</task-id>")
    agent.writes("two.py", "2")
    undo("--turn", "--yes")
    assert snapshot(dirty) == before


def edit_beside(folder):
    write(folder / "new.md", "made in an editor")
    write(folder / "src/app.py", "edited in an editor")
    (folder / "notes/idea.txt").unlink()


def what_is_there(folder):
    return (
        (folder / "new.md").exists(),
        "editor" in (folder / "src/app.py").read_text(),
        (folder / "notes/idea.txt").exists(),
    )


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_a_server_is_not_blamed_for_the_editors_work(shell, dirty, home, tmp_path):
    code = 'import signal; signal.signal(signal.SIGINT, signal.SIG_DFL); print("up" * 2); input()'
    write(dirty / "serve", f"#!/bin/sh\nexec {sys.executable} -c '{code}'\n").chmod(0o755)
    with Terminal(shell, home, cwd=dirty, env={"XDG_RUNTIME_DIR": str(tmp_path)}) as terminal:
        terminal.enter("./serve")
        terminal.wait_for("upup")
        edit_beside(dirty)
        terminal.child.sendintr()
        terminal.wait_for("that, or another program, deleted")
        terminal.wait_for_prompt()
        terminal.enter("shellhook undo")
        terminal.wait_for_line("Restore? [y/N, a: all, p: pick]")
        assert "not taken unless you pick it; may be somebody else's change, since it ran until" in terminal.text
        terminal.enter("y")
        terminal.wait_for("left 2 as they are")
    assert what_is_there(dirty) == (True, True, True)


@pytest.mark.parametrize(
    ("doubt", "options", "answer", "there"),
    [
        ("long", ["--yes"], "", (True, True, True)),
        ("interrupted", ["--yes"], "", (True, True, True)),
        ("overlapped", ["--yes"], "", (True, True, True)),
        ("end unseen", ["--yes"], "", (True, True, True)),
        ("long", ["--yes", "--force"], "", (False, False, True)),
        ("interrupted", ["--yes", "--only", "src/app.py"], "", (True, False, False)),
        ("overlapped", [], "a\n", (False, False, True)),
        ("end unseen", [], "p\n9\n1-2\ny\n", (False, True, False)),
    ],
)
def test_of_unsure_changes_only_what_is_missing_comes_back_unless_picked(dirty, clocks, doubt, options, answer, there):
    if doubt == "overlapped":
        other, _ = begin("./other", dirty, session="another shell")
    running, _ = begin("./serve", dirty)
    edit_beside(dirty)
    clocks.let_pass(61 if doubt == "long" else 0)
    if doubt == "end unseen":
        run("ls", dirty)
    running.end(128 + signal.SIGINT if doubt == "interrupted" else 0)
    if doubt == "overlapped":
        other.end()
    assert entries()[-1].marks == [doubt]
    undo(*options, answer=answer)
    assert what_is_there(dirty) == there


def test_what_is_saved_during_a_short_command_is_shown_apart_and_can_be_left_out(dirty):
    agent = Agent("claude-code", dirty)
    agent.writes("feature.py", "x")
    agent.call("Bash", lambda: edit_beside(dirty), command="make test")
    shown = undo("--turn", answer="p\n1 3\ny\n")
    assert shown.index("remove feature.py") < shown.index("you may have saved some") < shown.index("remove new.md")
    assert (what_is_there(dirty), (dirty / "feature.py").exists()) == ((True, True, True), False)


def test_an_unsure_edit_shields_the_sure_one_beneath_it(dirty, clocks):
    agent = Agent("claude-code", dirty)
    agent.writes("src/app.py", "the agent's")
    agent.writes("feature.py", "x")
    agent.call("Bash", lambda: [write(dirty / "src/app.py", "the person's"), clocks.let_pass(90)], command="make test")
    assert "src/app.py: it was changed again, maybe by you" in refused("--turn", "--yes")
    assert ((dirty / "src/app.py").read_text(), (dirty / "feature.py").exists()) == ("the person's", False)


def test_each_deletion_is_booked_to_the_line_that_named_it(work):
    names = [f"{author}{number}" for number in range(4) for author in "abcde"]
    for name in names:
        write(work / name, name)
    for start in range(0, len(names), 5):
        running = [begin(f"rm {name}", work, session=name[0])[0] for name in names[start : start + 5]]
        for name in names[start : start + 5]:
            (work / name).unlink()
        for each in running:
            each.end()
    assert [(entry.info.command, list(entry.changes), entry.marks) for entry in entries()] == [
        (f"rm {name}", [f"{work}/{name}"], []) for name in names
    ]


def test_a_server_that_has_run_for_a_minute_casts_no_doubt(dirty, clocks):
    begin("./serve", dirty, session="another pane")
    clocks.let_pass(61)
    run(hidden("touch made"), dirty)
    [found] = map(json.loads, say("timeline", "--json").splitlines())
    assert (found["marks"], found["files"][0]["grade"]) == ([], "seen")
    undo("--yes")
    assert not (dirty / "made").exists()


def test_two_subagents_in_parallel_and_one_in_a_work_tree(dirty):
    agent = Agent("claude-code", dirty)
    before = without_git(snapshot(dirty)), git(dirty, "for-each-ref")
    agent.runs("git worktree add -q .claude/worktrees/side -b side")
    here, there = (
        Agent("claude-code", folder, subagent=folder.name) for folder in (dirty, dirty / ".claude/worktrees/side")
    )
    there.calls = 100
    here.call(
        "Bash",
        lambda: [there.runs("echo 1 >> src/app.py; git commit -qam side"), write(dirty / "a", "a")],
        command="echo a > a",
    )
    there.writes("src/app.py", "again")
    here.runs("git add a; git commit -qm here")
    undo("--turn", "--yes")
    assert (without_git(snapshot(dirty)), git(dirty, "for-each-ref")) == before
    git(dirty, "fsck")


def test_an_agents_named_edit_is_its_own_however_long_the_command_ran(dirty, clocks):
    agent = Agent("claude-code", dirty)
    agent.call(
        "Bash",
        lambda: [write(dirty / "src/app.py", "x"), clocks.let_pass(70)],
        command="sed -i s/a/x/ src/app.py && sleep 70",
    )
    assert agent.runs("git checkout src/app.py") == ""


def test_undo_names_what_it_did_not_cover(dirty):
    write(dirty / "src/index.js", "content")
    run("find . -name '*.js' -exec sed -i s/content/x/ {} +", dirty)
    assert "not covered: it also changed node_modules/left/index.js" in refused("--yes")
    assert (dirty / "src/index.js").read_text() == "content"
    run(hidden("mkdir node_modules/right; touch package-lock.json"), dirty)
    shown = undo("--yes")
    assert ("it may also have changed node_modules" in shown, "restored" in shown) == (True, False)


@pytest.mark.parametrize("handed", ["notes/idea.txt", "../store/only.txt", "../store"])
def test_a_program_that_deletes_what_it_was_handed_is_told_on(dirty, home, handed):
    write(home / "store/only.txt", "the only copy")
    running, _ = begin(f"./convert-all {handed}", dirty)
    lost = dirty / handed if handed.endswith(".txt") else home / "store/only.txt"
    write(lost.with_suffix(".pdf"), "converted")
    lost.unlink()
    assert "deleted or emptied 1 file with no other copy" in running.end()[0]
    undo("--yes")
    assert lost.exists()


def test_a_small_linked_folder_is_covered_and_a_large_one_is_named(dirty, home):
    write(home / "datasets/small/a.csv", "rows")
    write(home / "datasets/large/a.bin").write_bytes(bytes(21_000_000))
    for name in ("small", "large"):
        (dirty / name).symlink_to(home / "datasets" / name)
    run(hidden("rm small/a.csv large/a.bin"), dirty)
    assert "not covered: it may also have changed large" in undo("--yes")
    assert (home / "datasets/small/a.csv").read_text() == "rows"


@pytest.mark.parametrize("host", ["claude-code", "workbuddy", "copilot"])
def test_the_model_is_told_of_an_undo_at_its_next_event(dirty, host):
    agent = Agent(host, dirty)
    agent.runs("touch feature.py")
    undo("--turn", "--yes")
    told = agent.new_turn() + agent.runs("ls")
    assert ("`shellhook undo`, which took back earlier changes to: feature.py" in told, agent.runs("ls")) == (True, "")


@pytest.mark.parametrize("host", ["claude-code", "workbuddy"])
@pytest.mark.parametrize("trouble", ["full", "broken"])
def test_a_store_that_cannot_keep_is_told_and_promises_nothing(dirty, monkeypatch, host, trouble):
    if trouble == "full":
        monkeypatch.setenv("SHELLHOOK_UNDO_MIN_FREE_MB", "999999999")
    else:
        os.makedirs(os.path.dirname(store_path()), exist_ok=True)
        write(store_path(), "a file is in the way")
    assert "cannot be" in Agent(host, dirty).runs("touch a")
    assert "can be undone" not in promise(check("rm -rf notes", dirty, actor="agent"))


def test_a_sandboxs_placeholders_are_nobodys_work(dirty):
    agent = Agent("claude-code", dirty)
    names = ".bashrc .mcp.json .claude/agents .git/config.lock"
    (dirty / ".claude").mkdir()
    agent.call("Bash", lambda: [write(dirty / name).chmod(0o444) for name in (*names.split(), "own")], command="serve")
    agent.call("Bash", lambda: [(dirty / name).unlink() for name in (*names.split(), "own")], command="build")
    undo("--yes")
    assert [name for name in (*names.split(), "own") if (dirty / name).exists()] == ["own"]


def test_a_folder_that_was_made_just_before_the_last_look_does_not_date_what_it_replaces():
    dating = ChangeDater(store := Store().prepare(), store.skew())
    since = store.now() - 10 * TICK_NS
    stamp = since - dating.skew - TICK_NS // 2
    assert dating.change("/a", None, None, since, stamp, is_exact=False).latest > since + 5 * TICK_NS
    assert dating.change("/a", None, None, since, stamp, is_exact=True).latest < since + TICK_NS


def test_a_slow_first_look_at_the_store_does_not_pass_for_a_change_of_date(monkeypatch):
    Store().prepare()
    boot = clock.boot_id()
    monkeypatch.setattr(clock, "boot_id", lambda: time.sleep(0.5) or boot)
    store = Store()
    assert abs(store.skew() - store.skew()) < 250_000_000


_POLITE_SERVER = """
import signal, socket, sys, time
listener = socket.create_server(("127.0.0.1", 0))
signal.signal(signal.SIGINT, lambda *_: sys.exit(0))
print("up" * 2)
while True:
    time.sleep(0.05)
"""


def test_a_server_that_exits_0_at_ctrl_c_is_not_blamed_either(dirty, home, tmp_path):
    write(dirty / "serve.py", _POLITE_SERVER)
    with Terminal("bash", home, cwd=dirty, env={"XDG_RUNTIME_DIR": str(tmp_path)}) as terminal:
        terminal.enter(f"{sys.executable} serve.py")
        terminal.wait_for("upup")
        edit_beside(dirty)
        terminal.pause(2.5)  # a server is known by running for a while
        terminal.child.sendintr()
        terminal.wait_for("that, or another program, deleted")
        terminal.wait_for_prompt()
        terminal.enter("shellhook undo --yes")
        terminal.wait_for("left 2 as they are")
    assert what_is_there(dirty) == (True, True, True)
