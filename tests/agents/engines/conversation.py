"""One conversation between a real host and the scripted model."""

import functools
import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support import shellhook

_LOOPBACK_ONLY = ["unshare", "-rn", "sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', "sh"]
_POSTDATE = "import os; os.utime('../later', (os.path.getmtime('draft.md') + 1.5,) * 2)"


@functools.cache
def isolated():
    """Return the prefix that runs a command with no network but loopback, where the system allows that."""
    try:
        return _LOOPBACK_ONLY if subprocess.run([*_LOOPBACK_ONLY, "true"], capture_output=True).returncode == 0 else []
    except FileNotFoundError:
        return []


def desktop_environment():
    """Return the environment of a desktop app, whose PATH does not lead to shellhook."""
    return {
        "PATH": "/usr/bin:/bin",
        "SHELL": "/bin/bash",
        "SHELLHOOK_EVIDENCE_BUDGET_MS": "10000",  # no count may depend on how busy the machine is
        **{name: os.environ[name] for name in ("HOME", "XDG_CACHE_HOME")},
    }


def converse(command, project, steps, env=None, files=None):
    """Play the steps against a host. Return its first request to the model as text, and each tool call's result."""
    plan = {"command": command, "env": {**desktop_environment(), **(env or {})}, "files": files or {}, "steps": steps}
    done = subprocess.run(
        [*isolated(), sys.executable, Path(__file__).with_name("scripted_model.py")],
        input=json.dumps(plan, default=str),
        cwd=project,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-4000:]
    outcome = json.loads(done.stdout)
    assert len(outcome["results"]) == sum("tool" in step for step in steps), done.stderr[-4000:]
    return outcome["opening"], outcome["results"]


def person(*arguments):
    return {"person": arguments}


def call(tool, watch="", **tool_input):
    return {"tool": tool, "input": tool_input, "watch": watch}


def saves_meanwhile(home):
    """The person saves three files while a prompt stands, and answers once the file system's clock has moved on."""
    lines = [
        "echo precious > notes/new.txt; echo mine > src/app.py; echo draft > draft.md",
        'until grep -rqa "precious$" "$HOME/.local/share/shellhook/undo"; do sleep 0.05; done',
        f'touch ../later; "{sys.executable}" -c "{_POSTDATE}"',  # what is saved in the last moment counts as the call's
        "until touch ../clock; [ ../clock -nt ../later ]; do sleep 0.05; done",
    ]
    (home / "meanwhile").write_text("\n".join(lines) + "\n")


def assert_only_the_call_is_undone(project, answer):
    assert (project / "notes").exists() == (answer == "deny")
    done = shellhook("undo", "--turn", "--yes", cwd=project)
    assert done.returncode == (answer == "deny"), done.stdout + done.stderr
    saved = [(project / name).read_text() for name in ("notes/new.txt", "src/app.py", "draft.md")]
    assert (saved, (project / "notes/idea.txt").exists()) == (["precious\n", "mine\n", "draft\n"], True)
