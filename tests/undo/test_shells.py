"""Through real shells on ptys."""

import os
import subprocess
import sys

import pytest

from benchmarks.losses import sandboxed
from shellhook.system import processes
from shellhook.undo.store import Store
from shellhook.undo.store.journal import Journal
from tests.shells.terminal import Terminal, both_shells
from tests.support import require, write
from tests.undo.trees import entries, open_lines, snapshot

TIDY = "import pathlib\nfor path in pathlib.Path('notes').iterdir(): getattr(path, 'un' + 'link')()\n"


@pytest.fixture(params=["bash", "zsh"])
def terminal(request, home, work, tmp_path):
    write(work / "notes/idea.txt", "the only copy")
    write(work / "draft.txt", "a draft")
    write(work / "tidy.py", TIDY)
    with Terminal(request.param, home, cwd=work, env={"XDG_RUNTIME_DIR": str(tmp_path)}) as opened:
        yield opened


def test_yes_too_fast_then_undo(terminal, work):
    before = snapshot(work)
    terminal.enter("rm -rf notes")
    terminal.answer("n")
    terminal.wait_for_prompt("rm -rf notes")
    assert "can be undone" in terminal.text
    assert not entries()
    terminal.enter()
    terminal.answer("y")
    terminal.wait_for_prompt()
    assert terminal.run("rm draft.txt") == ""
    assert list(snapshot(work)) == ["tidy.py"]
    terminal.run("cd /")
    assert "you, in this shell" in terminal.run("shellhook undo --yes")
    terminal.enter("shellhook undo")
    terminal.wait_for_line("Restore? [y/N]")
    terminal.enter("y")
    terminal.wait_for("restored", count=2)
    assert snapshot(work) == before


def test_a_script_destroys_a_file_and_the_prompt_says_so(terminal, work):
    before = snapshot(work)
    said = terminal.run(f"{sys.executable} tidy.py; false")
    undo = f"shellhook undo {entries()[0].id}"
    assert (
        said == f"shellhook: that deleted or emptied 1 file with no other copy: notes/idea.txt; `{undo}` takes it back"
    )
    assert terminal.run("echo $?") == "1"
    assert "restore notes/idea.txt" in terminal.run("shellhook undo --yes")
    assert snapshot(work) == before
    terminal.run("shellhook redo --yes")
    assert not (work / "notes/idea.txt").exists()
    assert [entry.info.source for entry in entries()] == ["shell", "undo", "redo"]


@pytest.mark.parametrize("through", ["hook", "bash"])
def test_a_sample_of_everyday_losses_is_stopped_or_undone(through):
    """`python -m benchmarks.losses` runs them all."""
    if subprocess.run([require("bwrap"), "--unshare-net", "--ro-bind", "/", "/", "true"], check=False).returncode:
        pytest.skip("this system does not let bubblewrap make a sandbox")
    done = subprocess.run(
        sandboxed(["--through", through, "--every", "19"]), capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stdout.endswith(" 0 lost\n")) == (0, True), done.stdout + done.stderr


def test_a_background_job_destroys_a_file_and_the_next_prompt_says_so(terminal, work, home):
    before = snapshot(work)
    os.mkfifo(home / "go")
    write(work / "later.py", f"open('{home}/go').read()\n{TIDY}")
    assert "shellhook" not in terminal.run(f"{sys.executable} later.py &") + terminal.run("ls")
    terminal.enter("wait")
    (home / "go").write_text("")
    terminal.wait_for("or another program, deleted or emptied 1 file with no other copy: notes/idea.txt")
    terminal.wait_for_prompt()
    assert "later.py &" in terminal.run("shellhook undo --yes")
    (work / "later.py").unlink()  # with no job running, this is nobody's business
    assert (terminal.run("touch ../x"), snapshot(work), open_lines()) == ("", before, [])


def test_a_request_in_the_home_leaves_no_entry_of_its_own(terminal, home):
    terminal.run("cd; echo 1 > one.txt")
    terminal.run("cd ~")
    terminal.run("os --no-run show disk usage")
    terminal.run("true")
    assert ["os " in entry.info.command for entry in entries()] == [False]


def replacing(terminal):
    return "exec " + " ".join(map(os.fsdecode, terminal.child.args))


@both_shells
def test_a_line_that_replaces_the_shell_ends_with_the_new_shells_first(shell, home, work):
    """What the new shell's rc file starts is no job of that line."""
    with Terminal(shell, home, cwd=work, before="while kill -0 $$; do sleep 1; done &") as terminal:
        terminal.run(f"touch first; {replacing(terminal)}")
        terminal.run("touch second")
        assert (open_lines(), [entry.marks for entry in entries()]) == ([], [[], []])


def test_the_new_shell_is_told_what_a_job_of_the_one_that_it_replaced_destroys(terminal, work, home):
    os.mkfifo(home / "go")
    write(work / "later.py", f"open('{home}/go').read()\n{TIDY}")
    terminal.run(f"{sys.executable} later.py & echo $! >~/pid; {replacing(terminal)}")
    terminal.run("touch second")
    (home / "go").write_text("")
    terminal.wait_until(lambda: not processes.is_active(int((home / "pid").read_text())))
    assert "1 file with no other copy: notes/idea.txt" in terminal.run("touch third")
    assert open_lines() == []


@both_shells
def test_a_prompts_helper_is_no_job_of_the_line_before_it(shell, home, work):
    """A prompt that asks git in the background must not get the person's next save listed under their command."""
    prompt = "precmd() { exec 7< <(yes); }; PROMPT_COMMAND=precmd"  # each helper lives until the next prompt
    with Terminal(shell, home, cwd=work, before=prompt) as terminal:
        terminal.run("touch first")
        write(work / "saved.txt", "in an editor")
        terminal.run("touch second")
        typed = [(list(entry.changes), entry.marks) for entry in entries() if entry.info.is_typed]
        assert (open_lines(), typed) == ([], [([f"{work}/first"], []), ([f"{work}/second"], [])])


def test_a_job_that_the_lines_text_does_not_show_is_still_its_job(terminal, work, home):
    os.mkfifo(home / "go")
    write(work / "later.py", f"open('{home}/go').read()\n{TIDY}")
    terminal.run(f"""eval "$(echo '{sys.executable} later.py @' | tr @ '\\046')" """)
    assert [line.info.starts_job for line in Journal(Store()).pending()] == [False]
    terminal.enter("wait")
    (home / "go").write_text("")
    terminal.wait_for("or another program, deleted or emptied 1 file with no other copy: notes/idea.txt")
