"""The check follows the shell as it really is."""

import pytest

from tests.agents.calls import LEAN, command_payload, outcome
from tests.support import git, make_repository, write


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


@pytest.mark.parametrize(
    ("shell", "setting", "line"),
    [
        ("bash", "shopt -s dotglob", "rm -rf docs/*"),
        ("bash", "GLOBIGNORE=.:..", "command rm -rf docs/*"),
        ("bash", "shopt -s nocaseglob", "rm -rf docs/.E*"),
        ("bash", "shopt -s globstar", "rm -f docs/**/.env"),
        ("zsh", "setopt globdots", "rm -rf docs/*"),
        ("zsh", "unsetopt case_glob", "rm -rf DOCS/.E*"),
    ],
)
def test_globs_follow_the_shells_options(start, shell, home, setting, line):
    app = make_repository(home / "app")
    write(app / "docs/.env", "KEY=1")
    terminal = start(shell, cwd=app, after=setting)
    assert terminal.run("sh -c 'rm -rf docs/*'") == ""
    terminal.enter(line)
    terminal.wait_for_question()
    assert ".env" in terminal.text.rpartition(line)[2]


def test_agents_follow_the_folders_of_a_guarded_shell(start, shell, home):
    write(home / "cfg/shellhook/config.toml", '[protect]\npaths = ["kept"]')
    raw = command_payload(home, "touch kept")
    terminal = start(shell, before=f"export XDG_CONFIG_HOME={home}/cfg")
    terminal.run("export XDG_CONFIG_HOME=/nowhere")
    terminal.run("true")
    assert "fs.protected" in outcome([*LEAN, "workbuddy"], raw)
