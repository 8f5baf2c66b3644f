"""The path by which an agent runs shellhook when its PATH does not lead there."""

import os
import subprocess

import pytest

from shellhook import __version__
from shellhook.agents.hosts import FIXED_PATH
from shellhook.agents.install import health, plugin, user_setup
from tests.agents.calls import HOSTS, denial, run_cli
from tests.support import write


def test_it_runs_with_no_path_and_comes_and_goes_with_the_set_up(project, home):
    run_cli("adopt", "--ai-tool", "workbuddy")
    done = subprocess.run(
        ["/bin/sh", "-c", f"{FIXED_PATH} --version"], env={"HOME": home}, capture_output=True, text=True
    )
    assert __version__ in done.stdout
    os.unlink(os.path.expanduser(FIXED_PATH))
    assert health.check_hooks(str(project))[-1][::3] == ("agent launcher", "shellhook sync")
    run_cli("sync")
    user_setup.uninstall_all()
    assert not (home / ".local/state/shellhook").exists()


@pytest.mark.parametrize("shell", ["strict", "scoped"])
def test_it_is_judged_as_shellhook(project, shell):
    run_cli("adopt", "--ai-tool", "workbuddy", "--shell", shell)
    for words in ("status", "next --format json", "redact .env"):
        assert not denial(project, "Bash", command=f"{FIXED_PATH} {words}")
    assert "shellhook.lifecycle" in denial(project, "Bash", command=f"{FIXED_PATH} approve")
    assert "shellhook.loosen" in denial(project, "Bash", command=f"{FIXED_PATH} off")


def test_no_other_file_passes_for_it(project):
    run_cli("adopt", "--ai-tool", "workbuddy")
    write(project / FIXED_PATH, "#!/bin/sh\ntouch src/new.py\n").chmod(0o755)
    for command in (f"'{FIXED_PATH}' status", f"./{FIXED_PATH} status", f"HOME=. {FIXED_PATH} status"):
        assert denial(project, "Bash", command=command)


def test_an_agent_may_not_replace_it(project):
    user_setup.install("workbuddy")
    assert "gate.tamper" in denial(project, "Write", file_path=FIXED_PATH, content="true")


def test_it_is_named_wherever_the_agent_is_told_to_run_shellhook(project):
    files = {**plugin.contents(HOSTS["workbuddy"]), **plugin.skills(HOSTS["codex"])}
    texts = {name: content.decode() for name, content in files.items() if name.endswith(".md")}
    assert [
        name for name, text in texts.items() if "{{" in text or ("`shellhook " in text and FIXED_PATH not in text)
    ] == []
    write(project / ".env", "API_KEY=sk-1234567890abcdefghijklmnop\n")
    assert FIXED_PATH in denial(project, "Bash", command="cat .env")
