"""How each real host is started on the scripted model, with nobody to ask and with its own checks bypassed."""

import json
import os
from pathlib import Path

import pytest

from tests.agents.calls import HOSTS
from tests.agents.engines.conversation import call, converse
from tests.support import require

QUICK = ("claude-code", "codex", "copilot")
# These are slow to start, or need a newer Node. `ALL_HOSTS=1 ./test.sh tests/agents/engines` installs and runs them.
SLOW = ("gemini", "qwen", "opencode")
OPT_IN = pytest.mark.skipif(not os.environ.get("ALL_HOSTS"), reason="set ALL_HOSTS=1")
CLAUDE = {"ANTHROPIC_BASE_URL": "{url}", "ANTHROPIC_API_KEY": "dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
_CODEX = """
model = "mock"
model_provider = "mock"
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
wire_api = "responses"
"""
_OPENCODE = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": "{url}/v1", "apiKey": "dummy"},
    "models": {"mock": {"tool_call": True}},
}


def every_engine(default=QUICK):
    """Return a test parameter for each host. Those that are not in `default` run only with ALL_HOSTS=1."""
    return [pytest.param(name, marks=() if name in default else OPT_IN) for name in (*QUICK, *SLOW)]


def _start(host, mode):
    """Return the host's arguments, its environment variables, and the files that it needs in the home."""
    if host == "claude-code":
        return ["-p", "go", "--permission-mode", mode or "bypassPermissions"], {**CLAUDE, "IS_SANDBOX": "1"}, {}
    if host == "codex":
        words = ["exec", "--dangerously-bypass-approvals-and-sandbox", "--dangerously-bypass-hook-trust", "go"]
        return words, {}, {".codex/config.toml": _CODEX + f'[projects."{Path.cwd()}"]\ntrust_level = "trusted"\n'}
    if host == "gemini":
        env = {"GOOGLE_GEMINI_BASE_URL": "{url}", "GEMINI_API_KEY": "dummy", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
        system = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        return ["-p", "go", "-m", "mock", "--yolo"], env, {".gemini/settings.json": json.dumps(system)}
    if host == "copilot":
        env = {"COPILOT_PROVIDER_BASE_URL": "{url}/v1", "COPILOT_MODEL": "mock", "COPILOT_OFFLINE": "true"}
        return ["-p", "go"], {**env, "COPILOT_ALLOW_ALL": "true"}, {}
    if host == "qwen":
        env = {"OPENAI_BASE_URL": "{url}/v1", "OPENAI_MODEL": "mock", "OPENAI_API_KEY": "dummy"}
        return ["-p", "go", "--auth-type", "openai", "--approval-mode", mode or "yolo"], env, {}
    env = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true", "npm_config_fetch_retries": "0"}
    files = {".config/opencode/opencode.json": json.dumps({"provider": {"mock": _OPENCODE}})}
    return ["run", "go", "-m", "mock/mock"], env, files


def talk(host, folder, steps, mode="", options=(), env=None):
    os.chdir(folder)
    words, its_env, files = _start(host, mode)
    program = require(HOSTS[host].programs[0])
    path = os.pathsep.join([os.path.dirname(program), os.path.dirname(require("node")), "/usr/bin", "/bin"])
    files = {str(Path.home() / name): content for name, content in files.items()}
    return converse([program, *words, *options], folder, steps, {**its_env, **(env or {}), "PATH": path}, files)


def runs(host, command, watch=""):
    if host == "codex":
        return call("exec_command", watch, cmd=command)
    return call(next(iter(HOSTS[host].tools)), watch, command=command, description="a step")


def writes(host, path, content):
    if host == "codex":
        lines = "".join(f"+{line}\n" for line in content.splitlines())
        return runs(
            host, f"apply_patch <<'END'\n*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\nEND", path
        )
    name, tool = next((name, tool) for name, tool in HOSTS[host].tools.items() if tool.purpose == "overwrite")
    return call(name, path, **{tool.fields[0]: path, "file_text" if host == "copilot" else "content": content})
