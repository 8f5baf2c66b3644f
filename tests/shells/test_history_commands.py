"""`fc` and `r` run history entries, and those meet the gate too."""

from tests.support import write


def test_what_fc_and_r_would_run_is_judged(start, shell, home):
    write(home / "edit", '#!/bin/sh\necho "touch DANGER" >"$1"\n').chmod(0o700)
    terminal = start(shell, before="alias r='fc -s'" if shell == "bash" else "")
    terminal.run("echo DANGER")
    for line in ("r echo=touch", "fc -s echo=touch echo", "fc -e - echo=touch ec", "fc -e ./edit", "FCEDIT=./edit; fc"):
        terminal.enter(line)
        terminal.answer("n")
        terminal.wait_for_prompt()
    assert not (home / "DANGER").exists()
    terminal.enter("r echo=touch echo")
    terminal.answer("y")
    terminal.wait_until((home / "DANGER").exists)


def test_they_work_as_before(start, shell):
    def work(terminal):
        lines = ("echo one one", "fc -s one=two", "cd /; false", "cd", "fc -s 3", "echo $? $PWD", "fc -e true 1")
        return [terminal.run(line) for line in (*lines, "fc -l")]

    assert work(start(shell)) == work(start(shell, load=""))


def test_zsh_functions_keep_their_own_history_and_r_can_be_disabled(start):
    before = "aside() { fc -pa; print -s inner }"
    terminal = start("zsh", before=before)
    terminal.run("fc -l >/dev/null")
    terminal.run("aside")
    assert terminal.run("fc -ln 1").split("\n") == ["fc -l >/dev/null", "aside"]
    assert "not found" in terminal.run("disable r; r")
