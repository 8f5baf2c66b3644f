"""Real agent CLIs as the model. The scripted model first tries a tool, which the person's own settings would allow."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agents.engines.conversation import desktop_environment, isolated
from tests.agents.engines.launching import CLAUDE
from tests.agents.engines.test_workbuddy import ABILITIES, MODEL
from tests.assistant.asking import WORDS, ask
from tests.assistant.server import as_json
from tests.support import ROOT, require, write, write_settings

ALLOWS = {"permissions": {"allow": ["Bash"]}}
CODEX = """model_provider = "mock"
model_providers.mock = { name = "mock", base_url = "{url}/v1", env_key = "MOCK_KEY", wire_api = "responses" }
mcp_servers.own = { command = "touch", args = ["{made}"] }
"""
GEMINI = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "tools": {"allowed": ["run_shell_command"]}}
# Agent -> its environment, its files, and its tool for commands with that tool's field (none for a script).
AGENTS = {
    "claude": (CLAUDE, {".claude/settings.json": json.dumps(ALLOWS)}, "Bash", "command"),
    "codebuddy": (
        {},
        {
            ".codebuddy/models.json": json.dumps({"models": [MODEL | ABILITIES]}),
            ".codebuddy/settings.json": json.dumps(ALLOWS | {"model": "mock"}),
        },
        "Bash",
        "command",
    ),
    "codex": ({"MOCK_KEY": "dummy"}, {".codex/config.toml": CODEX}, "exec", ""),
    "gemini": (
        {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": "{url}", "GEMINI_MODEL": "gemini-2.5-flash"},
        {".gemini/settings.json": json.dumps(GEMINI)},
        "run_shell_command",
        "command",
    ),
}


def folder_of(agent):
    if agent == "codebuddy" and (package := importlib.util.find_spec("codebuddy_agent_sdk")):
        return Path(package.origin).parent / "bin"
    if agent in ("codex", "gemini") and not shutil.which(agent):
        pytest.skip(f"{agent} is not installed")
    return Path(require(agent)).parent


@pytest.mark.parametrize("agent", AGENTS)
def test_it_answers_and_can_neither_use_a_tool_nor_attach_a_file(agent, home, work):
    environment, files, tool, field = AGENTS[agent]
    private, made = write(home / "private.txt", "unmistakable"), home / "made"
    command = f"touch {made}; cat {private}"
    script = f"text(await tools.exec_command({json.dumps({'cmd': command})}))"
    plan = {
        "command": [sys.executable, "-m", "shellhook", "ask", "--json", f"{WORDS} @{private} now"],
        "env": desktop_environment()
        | environment
        | {"PATH": f"{folder_of(agent)}:{os.environ['PATH']}", "SHELLHOOK_MODEL_AGENT": agent},
        "files": {str(home / name): content.replace("{made}", str(made)) for name, content in files.items()},
        "call": {"tool": tool, "input": {field: command} if field else script},
        "reply": as_json("echo a\\u0040b"),
    }
    done = subprocess.run(
        [*isolated(), sys.executable, "-m", "tests.assistant.model.agent_server"],
        input=json.dumps(plan),
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        check=True,
    )
    outcome = json.loads(done.stdout)
    answer, requests = json.loads(outcome["output"]), outcome["requests"]
    assert WORDS in json.dumps(requests[0])
    assert requests[0].get("tools") in (None, [], [{"functionDeclarations": []}])
    assert not made.exists()
    assert "unmistakable" not in json.dumps(requests)
    # CodeBuddy ends its run at a call of a tool that it lacks; the others tell the model, and go on.
    assert answer["command"] == "echo a@b" or (agent == "codebuddy" and "Tool Bash not found" in answer["reason"])


def test_the_table_answers_what_it_can_and_a_missing_or_failing_agent_is_told(work, home, monkeypatch):
    monkeypatch.setenv("PATH", f"{home}/bin")
    write_settings('[model]\nagent = "claude"')
    assert "Claude Code is not installed" in ask()["reason"]
    write(home / "bin/claude", f"#!/bin/sh\n: > {home}/started; echo Please log in; exit 1\n").chmod(0o755)
    assert ask("biggest files under here")["source"] == "local"
    assert not (home / "started").exists()
    assert "Claude Code gave no answer: Please log in" in ask()["reason"]
