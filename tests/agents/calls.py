"""Helpers that set a host up, and call the hook as a host does."""

import contextlib
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from shellhook.agents import hosts
from shellhook.agents.hook import answers
from shellhook.cli.root import cli
from shellhook.core import installation

HOSTS = {host.name: host for host in hosts.every()}
PLUGIN = ".workbuddy/plugins/shellhook"
HOOK_FILES = {name: f"{host.folder}/{host.settings_file}" for name, host in HOSTS.items() if host.settings_file}
HOOK_FILES["workbuddy"] = f"{PLUGIN}/hooks/hooks.json"
LEAN = [sys.executable, "-I", "-S", installation.LAUNCHER, "hook"]
CANARY = "shellhook-canary"


def run_cli(*arguments, cwd="."):
    """Run a shellhook command that must succeed, and return its output. It runs in this process, which is quick."""
    with contextlib.chdir(cwd):
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def payload(cwd, tool, host="workbuddy", /, **tool_input):
    fields = {"hook_event_name": HOSTS[host].tool_event, "cwd": str(cwd), "session_id": "one", "tool_use_id": "call_1"}
    return json.dumps({**fields, "tool_name": tool, "tool_input": tool_input}, default=str).encode()


def command_payload(cwd, command, host="workbuddy"):
    return payload(cwd, next(iter(HOSTS[host].tools)), host, command=command)


def denial(cwd, tool, host="workbuddy", /, **tool_input):
    """Call the hook in this process. Return what the model is told, which is empty for a pass."""
    status, told = answers.answer(host, payload(cwd, tool, host, **tool_input))
    assert status == (2 if told else 0)
    assert "failed" not in told, told
    return told


def outcome(command, raw, caller="workbuddy", **options):
    """Like `denial`, but run the hook as a process. It must give one of the two answers that every host understands."""
    done = subprocess.run(command, input=raw, capture_output=True, timeout=120, **options)
    host = HOSTS[caller]
    expected = (
        (2, host.denial(done.stderr.decode()).encode()) if done.stderr else (0, host.silence(host.tool_event).encode())
    )
    assert (done.returncode, done.stdout) == expected, done.stderr
    assert b"Traceback" not in done.stderr
    return done.stderr.decode()


def run_registered(top, host, raw, project=None, cwd=None, shell="/bin/sh", caller=None, **env):
    """Run the command that is registered below `top`, with a PATH that does not lead to shellhook."""
    folder = Path(HOSTS[host].user_folder(str(top), {}) if top == Path.home() else Path(top, HOSTS[host].folder))
    if HOSTS[host].script:
        command = f"/bin/sh {shlex.quote(str(folder / hosts.LAUNCHER))} {host}"
    else:
        path = folder / HOOK_FILES[host].partition("/")[2]
        entry = json.loads(path.read_bytes())["hooks"][HOSTS[host].tool_event][-1]
        command = entry.get("bash") or entry.get("hooks", [entry])[0]["command"]
    project = project or top
    env = {
        **os.environ,
        "PATH": "/usr/bin:/bin",
        "CODEBUDDY_PLUGIN_ROOT": f"{top}/{PLUGIN}",
        **dict.fromkeys(HOSTS[host].project_variables, str(project)),
        **env,
    }
    return outcome([shell, "-c", command], raw, caller or host, cwd=cwd or project, env=env)
