import pytest
from click.testing import CliRunner

from shellhook.cli.root import cli
from shellhook.core.errors import UserError
from tests.lifecycle.projects import make_project
from tests.support import make_repository, write, write_settings


@pytest.fixture
def project(home, monkeypatch):
    """Makes a project at a step, and enters it."""
    monkeypatch.setenv("SHELLHOOK_EVIDENCE_BUDGET_MS", "60000")  # on a busy machine a `find` must still be listed

    def make(step, **config):
        root = make_project(home / "app", step, **config)
        monkeypatch.chdir(root)
        return root

    return make


@pytest.fixture
def run():
    """Runs a command in this process. Returns its exit status, and its output with any error."""

    def invoke(*arguments):
        result = CliRunner().invoke(cli, list(arguments))
        if isinstance(result.exception, UserError):
            return result.exception.exit_code, result.output + str(result.exception)
        assert result.exception is None or isinstance(result.exception, SystemExit), result.exc_info
        return result.exit_code, result.output

    return invoke


@pytest.fixture
def repository(project):
    """The same, committed to git, and with the scoped shell."""

    def make(step):
        root = project(step)
        write_settings('[agent]\nshell = "scoped"\n')
        write(root.parent / ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
        return make_repository(root)

    return make
