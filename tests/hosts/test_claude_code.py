"""The real Claude Code, with a scripted model."""

from tests.hosts.conversation import call, converse
from tests.lifecycle.projects import CHANGE, DELTA, make_project
from tests.support import make_repository, require, shellhook

ENVIRONMENT = {
    "ANTHROPIC_BASE_URL": "{url}",
    "ANTHROPIC_API_KEY": "dummy",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}


def test_one_denial_and_one_pass(home):
    command = [require("claude"), "-p", "go", "--permission-mode", "default", "--allowedTools", "Bash,Write"]
    project = make_project(home / "my app", "delta-writing")
    assert shellhook("init", "--ai-tool", "claude-code", cwd=project).returncode == 0
    paths = (project / "src/login.py", project / CHANGE / "deltas/prd/app.md")
    steps = [call("Write", watch=path, file_path=path, content=DELTA) for path in paths]
    opening, (denied, passed) = converse(command, project, steps, ENVIRONMENT)
    assert "proposal_step: delta-writing" in opening
    assert "lifecycle.scope" in denied["told"]
    assert (denied["file"], passed["file"]) == (None, DELTA)


def test_the_model_is_told_of_a_loss_and_the_turn_is_rewound(home):
    command = [require("claude"), "-p", "go", "--permission-mode", "default", "--allowedTools", "Bash,Write"]
    project = make_repository(home / "app", dirty=True)
    assert shellhook("setup", "--ai-tool", "claude-code", "--yes").returncode == 0
    steps = [call("Write", file_path=project / "new.py", content="x"), call("Bash", command="ls notes/* | xargs rm")]
    _, (_, deleted) = converse(command, project, steps, ENVIRONMENT)
    assert "1 file with no other copy: notes/idea.txt" in deleted["told"]
    assert shellhook("undo", "--turn", "--yes", cwd=project).returncode == 0
    assert ((project / "notes/idea.txt").exists(), (project / "new.py").exists()) == (True, False)
