"""The model client, through `shellhook ask --json`."""

import select
import socket
import threading

import pytest

from shellhook import settings
from shellhook.assistant.model import proxies
from shellhook.store import database
from tests.assistant.asking import ask, invoke
from tests.assistant.server import DRIP, STALL, UNUSABLE, USABLE, Reply, dead_address, fails, says, writes
from tests.support import write, write_settings

pytestmark = pytest.mark.usefixtures("work")
KEY = "a-key-of-no-known-shape"


def test_the_request_and_the_answer(model, monkeypatch):
    monkeypatch.setenv("SHELLHOOK_API_KEY", KEY + "\n")
    write_settings("[model]\nextra_body = { top_k = 5 }")
    model.will(writes("ls -l"))
    assert ask() == {
        "intent": "the intent",
        "command": "ls -l",
        "reason": "the reason",
        "risk": "none",
        "source": "model",
        "runnable": True,
    }
    body = model.bodies[0]
    assert (body["model"], body["temperature"], body["top_k"], model.keys) == ("scripted", 0.1, 5, [f"Bearer {KEY}"])
    assert all(words in model.heard for words in ("json", "bash", "Never use sudo unless"))


@pytest.mark.parametrize("name", UNUSABLE)
def test_an_unusable_reply_gives_no_command(model, name):
    replies, told = UNUSABLE[name]
    model.will(*replies)
    answer = ask()
    assert answer["command"] is None
    assert told in answer["reason"]
    assert len(model.bodies) == len(replies)


@pytest.mark.parametrize("name", USABLE)
def test_a_servers_quirk_is_borne(model, name):
    model.will(*USABLE[name])
    assert ask()["command"] == "touch made"


def test_refused_fields_are_changed_once_each(model):
    model.will(USABLE["other token field"][0], *[USABLE["no temperature"][0]] * 2)
    assert ask()["command"] is None
    assert len(model.bodies) == 3
    assert set(model.bodies[-1]) == {"model", "messages", "response_format", "max_completion_tokens"}


@pytest.mark.parametrize("behaviour", [STALL, DRIP])
def test_one_deadline_covers_the_call(model, behaviour):
    write_settings("[model]\ntimeout_seconds = 0.2")
    model.will(behaviour)
    assert "no answer within 0.2 s" in ask()["reason"]


def test_a_query_stays_at_the_end_of_the_address(model, monkeypatch):
    for address in (model.url, model.url + "/chat/completions"):
        monkeypatch.setenv("SHELLHOOK_BASE_URL", address + "?api-version=2024-10-21")
        model.will(writes("ls"))
        ask()
    assert model.paths == ["/v1/chat/completions?api-version=2024-10-21"] * 2


def relay_one(listener, port, asked):
    """A SOCKS5 proxy that leads to the scripted server, whatever it is asked for."""
    with listener.accept()[0] as client, socket.create_connection(("127.0.0.1", port)) as server:
        client.recv(16)
        client.sendall(b"\x05\x00")
        asked.append(client.recv(300))
        client.sendall(b"\x05\x00\x00\x01" + bytes(6))
        while data := (source := select.select([client, server], [], [])[0][0]).recv(1 << 16):
            (server if source is client else client).sendall(data)


@pytest.fixture
def no_proxies(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


def test_a_socks_proxy_and_a_no_proxy_with_ranges(model, monkeypatch, no_proxies):
    asked = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay_one, args=(listener, model.server_port, asked), daemon=True).start()
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{listener.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "localhost,::1,fe80::/10,10.0.0.0/8, *.corp.invalid")
        monkeypatch.setenv("SHELLHOOK_BASE_URL", "http://model.invalid/v1")
        model.will(writes("ls"))
        assert ask()["command"] == "ls"
    assert b"model.invalid" in asked[0]
    for host in ("10.1.2.3:80", "[fe80::1]", "llm.corp.invalid"):
        assert proxies.for_address(f"http://{host}/v1") is None


def test_a_thinking_model_is_given_room_and_not_taken_for_a_weak_one(server):
    server.will(says("", "length", reasoning_content="hmm"), writes("ls"))
    invoke("setup", "model", "--base-url", server.url, "--name", "coder:14b")
    saved = settings.load("/")
    assert not saved["model.explain_only"]
    assert saved["model.max_tokens"] == server.bodies[1]["max_tokens"] > server.bodies[0]["max_tokens"]


def test_a_huge_reply_is_refused(model):
    model.will(Reply(" " * (2 << 20)))
    assert "1 MiB" in ask()["reason"]


def test_a_redirect_is_not_followed(model):
    model.will(Reply("", 307, {"Location": model.url + "/elsewhere"}))
    assert "check model.base_url" in ask()["reason"]
    assert len(model.bodies) == 1


def test_the_key_is_neither_shown_nor_sent_as_text(model, monkeypatch):
    monkeypatch.setenv("SHELLHOOK_API_KEY", KEY)
    model.will(fails(401, f"{KEY} is wrong"), writes(f"echo {KEY}"))
    assert KEY not in ask(f"frobnicate {KEY}")["reason"] + model.heard
    ask(f"frobnicate {KEY}")
    with open(database.path(), "rb") as stored:
        assert KEY.encode() not in stored.read()


@pytest.mark.parametrize(
    ("command", "label", "risk"),
    [
        ("ls", True, "high"),
        ("ls", "medium", "medium"),
        ("ls", "false", "none"),
        ("shellhook-canary", False, "critical"),
    ],
)
def test_the_models_label_only_raises_the_risk(model, command, label, risk):
    model.will(writes(command, risky=label))
    assert ask()["risk"] == risk


def test_the_table_stands_in_for_a_dead_server_and_an_explain_only_model(model, monkeypatch):
    write_settings("[model]\nexplain_only = true")
    assert ask("biggest files under here")["source"] == "local"
    assert not model.bodies
    write_settings("")
    monkeypatch.setenv("SHELLHOOK_BASE_URL", dead_address())
    done = invoke("ask", "--no-run", "biggest files under here")
    assert "the local table answers instead" in done.output
    assert done.exit_code == 0


@pytest.mark.parametrize(("second", "doubted"), [("mv a.txt old", False), ("cp a.txt old", True)])
def test_a_copy_where_a_move_was_asked_is_asked_again(model, work, second, doubted):
    write(work / "a.txt")
    (work / "old").mkdir()
    model.will(writes("cp a.txt old"), writes(second))
    answer = ask("move a.txt to old")
    assert answer["command"] == second
    assert ("copies files" in str(answer.get("warnings"))) == doubted
    assert "effect differs" in model.heard


def test_set_up_saves_only_what_works(server):
    server.will(fails(401, "no"), says("hello"), writes("ls"))
    options = ("setup", "model", "--base-url", server.url, "--name", "coder:14b")
    with pytest.raises(Exception, match="nothing was saved"):
        invoke(*options)
    assert not settings.load("/")["model.base_url"]
    invoke(*options)
    assert settings.load("/")["model.explain_only"]
    invoke(*options)
    assert [settings.load("/")[f"model.{key}"] for key in ("base_url", "explain_only")] == [server.url, False]
    with pytest.raises(Exception, match="never the key itself"):
        invoke(*options, "--key-env", "sk-123")
