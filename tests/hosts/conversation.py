"""One conversation between a real host and the scripted model."""

import functools
import json
import os
import subprocess
import sys
from pathlib import Path

_LOOPBACK_ONLY = ["unshare", "-rn", "sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', "sh"]


@functools.cache
def isolated():
    """The words that start a command with no network but loopback, where the system allows that."""
    try:
        return _LOOPBACK_ONLY if subprocess.run([*_LOOPBACK_ONLY, "true"], capture_output=True).returncode == 0 else []
    except FileNotFoundError:
        return []


def desktop_environment():
    """What an app gets: PATH does not lead to shellhook."""
    return {
        "PATH": "/usr/bin:/bin",
        "SHELL": "/bin/bash",
        "SHELLHOOK_EVIDENCE_BUDGET_MS": "10000",  # no count may depend on how busy the machine is
        **{name: os.environ[name] for name in ("HOME", "XDG_CACHE_HOME")},
    }


def converse(command, project, steps, env=None, files=None):
    """The first request as text, and a result for each tool call."""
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
