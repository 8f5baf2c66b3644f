"""Through real shells on ptys."""

import pytest

from shellhook.undo.store import Store
from tests.shells.terminal import Terminal
from tests.support import write
from tests.undo.trees import snapshot


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_yes_too_fast_then_undo(shell, home, work, tmp_path):
    write(work / "notes/idea.txt", "the only copy")
    write(work / "draft.txt", "a draft")
    before = snapshot(work)
    with Terminal(shell, home, cwd=work, env={"XDG_RUNTIME_DIR": str(tmp_path)}) as terminal:
        terminal.enter("rm -rf notes")
        terminal.answer("n")
        terminal.wait_for_prompt("rm -rf notes")
        assert "can be undone" in terminal.text
        assert not Store().slots
        terminal.enter()
        terminal.answer("y")
        terminal.wait_for_prompt()
        assert terminal.run("rm draft.txt") == ""
        assert snapshot(work) == {}
        terminal.run("cd /")
        assert "you, in this shell" in terminal.run("shellhook undo --yes")
        terminal.enter("shellhook undo")
        terminal.wait_for_line("Restore? [y/N]")
        terminal.enter("y")
        terminal.wait_for("restored", count=2)
    assert snapshot(work) == before
