"""Opt-in: `REAL_MODEL_GGUF=model.gguf pytest tests/assistant/model/test_real_server.py`, with `llama-server` on PATH.

It proves the protocol, and not the model: a tiny one may write nonsense. Nothing that it writes is run.
"""

import json
import os
import subprocess
import time

import httpx
import pytest

from tests.assistant.asking import ask, invoke
from tests.assistant.server import dead_address
from tests.support import require

WEIGHTS = os.environ.get("REAL_MODEL_GGUF")
pytestmark = pytest.mark.skipif(not WEIGHTS, reason="REAL_MODEL_GGUF is not set")


def is_ready(address):
    try:
        return httpx.get(address + "/health", trust_env=False).status_code == 200
    except httpx.TransportError:
        return False


@pytest.fixture
def llama(home):
    address = dead_address()
    port = str(httpx.URL(address).port)
    options = ["-m", WEIGHTS, "--alias", "tiny-135M", "--host", "127.0.0.1", "--port", port, "-t", "1", "-c", "4096"]
    with (
        open(home / "server.log", "w") as log,
        subprocess.Popen([require("llama-server"), *options], stderr=log) as server,
    ):
        try:
            deadline = time.monotonic() + 300
            while not is_ready(address):
                assert server.poll() is None and time.monotonic() < deadline, (home / "server.log").read_text()
                time.sleep(0.2)
            yield address
        finally:
            server.kill()


def test_against_llama_cpp(work, llama, monkeypatch):
    monkeypatch.setenv("SHELLHOOK_MODEL_TIMEOUT_SECONDS", "300")
    monkeypatch.setenv("SHELLHOOK_MODEL_MAX_TOKENS", "300")
    assert "Below 7B" in invoke("setup", "model", "--base-url", llama).stdout
    explained = invoke("explain", "--json", "ls -l")
    print(explained.output)
    assert json.loads(explained.stdout)["prose"] or "cut off" in explained.stderr

    monkeypatch.setenv("SHELLHOOK_MODEL_EXPLAIN_ONLY", "false")
    answer = ask("print a greeting to the widgets")
    print(answer)
    assert answer["source"] == "model" or "the model" in answer["reason"]

    monkeypatch.setenv("SHELLHOOK_MODEL_MAX_TOKENS", "3")
    assert "cut off" in ask()["reason"]
