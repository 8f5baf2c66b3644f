"""The check follows the shell as it really is."""

from tests.support import git, make_repository


def test_a_folder_that_was_moved_from_under_the_shell(start, shell, home):
    app = make_repository(home / "app", dirty=True)
    terminal = start(shell, cwd=app)
    terminal.run("true")
    app.rename(home / "app.old")
    git(home, "clone", "-q", "app.old", "app")
    assert terminal.run('git -C "$PWD" reset -q --hard') == ""
    terminal.enter("git reset --hard")
    terminal.wait_for_question()
    assert "src/util.py" in terminal.text
    assert (home / "app.old/src/util.py").read_text() == "# edited\n"
