"""The one offer of a model. Every address that it may look at is a server of the test's own."""

import os

import pytest

from shellhook import settings
from shellhook.assistant.model import discovery, known
from tests.assistant.asking import WORDS, ask
from tests.assistant.dialogue.test_ctrl_x import AT_ONCE
from tests.assistant.server import dead_address, writes
from tests.shells.terminal import Terminal
from tests.support import write


@pytest.fixture(autouse=True)
def only_our_server(server, monkeypatch):
    monkeypatch.delenv("SHELLHOOK_MODEL_OFFER")
    monkeypatch.setenv("SHELLHOOK_MODEL_LOOK_AT", f"{dead_address()},{server.url}")
    for entry in known.servers().values():
        monkeypatch.delenv(entry.get("key", "-"), raising=False)
    programs = [name for entry in known.agents().values() for name in entry["programs"]]
    folders = [each for each in os.get_exec_path() if not any(os.path.exists(f"{each}/{name}") for name in programs)]
    monkeypatch.setenv("PATH", ":".join([*folders, "/usr/bin", "/bin"]))


def answer(terminal, key):
    terminal.wait_until(lambda: terminal.line.startswith("Use "))
    terminal.enter(key)


def test_a_yes_sets_it_and_answers_the_request(home, work, server):
    server.will(writes("ls"), writes("touch made"))
    with Terminal("zsh", home, cwd=work) as terminal:
        terminal.type(WORDS + AT_ONCE)
        terminal.wait_for("your last 10 commands")
        assert "coder:14b, running at 127.0.0.1" in terminal.text
        assert not server.bodies
        answer(terminal, "y")
        terminal.wait_for_prompt("touch made")
    assert [settings.load("/")[f"model.{key}"] for key in ("base_url", "name")] == [server.url, "coder:14b"]


def test_a_no_sends_nothing_and_is_not_asked_again(home, work, server):
    assert ask()["command"] is None  # with no terminal there is no offer, and it is not used up
    with Terminal("bash", home, cwd=work) as terminal:
        terminal.enter(f"os {WORDS}")
        answer(terminal, "n")
        terminal.wait_for("no command is known")
        terminal.wait_for_prompt()
        assert "already have" not in terminal.run(f"os {WORDS}")
    assert not server.bodies


def test_keys_and_agents_are_found_and_a_gateways_key_stays_with_it(home, server, monkeypatch):
    write(home / "bin/codex").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}/bin")
    monkeypatch.setenv("SHELLHOOK_MODEL_LOOK_AT", dead_address())
    monkeypatch.setenv("OPENAI_API_KEY", "a-key-for-the-gateway")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    by_key, agent = discovery.available_models(settings.load("/"))
    assert f"$OPENAI_API_KEY: goes to 127.0.0.1:{server.server_port}" in by_key.description
    assert agent.description.startswith("Codex, with every tool off")
    assert not server.paths
    by_key.choose_name()
    assert by_key.client.name in ("coder:14b", "tiny:1.5b")
