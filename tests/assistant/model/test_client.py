"""The model client, through `shellhook ask --json`."""

import select
import socket
import subprocess
import threading

import pytest

from shellhook import settings
from shellhook.assistant.model import known, transport
from shellhook.store import database
from tests.assistant.asking import WORDS, ask, invoke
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
def test_a_servers_quirk_is_tolerated(model, name):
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
        assert transport.proxy_for(f"http://{host}/v1") is None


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


@pytest.mark.parametrize(("written", "differs"), [("mv a.txt old", False), ("cp a.txt old", True)])
def test_a_copy_where_a_move_was_asked_is_told_with_no_second_call(model, work, written, differs):
    write(work / "a.txt")
    (work / "old").mkdir()
    model.will(writes(written))
    answer = ask("move a.txt to old")
    assert (answer["command"], len(model.bodies)) == (written, 1)
    assert ("copies files" in str(answer.get("warnings"))) == differs
    assert [each["command"] for each in answer.get("candidates", [])] == (["mv -i a.txt old"] if differs else [])


@pytest.mark.parametrize(
    "line",
    [
        "find . -name '*.js' -exec sed -i.bak s/old/new/ {} +",
        "find . -maxdepth 4 -name '*.js' -o -name '*.ts' | xargs sed -i.bak s/old/new/",
        "grep -rl old . | xargs perl -pi -e s/old/new/",
    ],
)
def test_its_edit_of_many_files_stays_out_of_dependencies(model, work, line):
    own, theirs = write(work / "src/a.js", "old\n"), write(work / "web/node_modules/b.js", "old\n")
    model.will(writes(line))
    subprocess.run(["bash", "-c", ask()["command"]], check=True)
    assert (own.read_text(), theirs.read_text()) == ("new\n", "old\n")


@pytest.mark.parametrize(
    ("line", "declared", "command", "left"),
    [
        ("scp a {{host}}:", [], "scp a {{host}}:", ["{{host}}"]),
        ("cp <source> copy", [], "cp {{source}} copy", ["{{source}}"]),
        ("git commit -m '{{your words}}'", ["{{your words}}"], "git commit -m '{{your_words}}'", ["{{your_words}}"]),
        ("echo '{{end}} <b>' <in >out", [], "echo '{{end}} <b>' <in >out", None),
    ],
)
def test_it_may_leave_a_placeholder(model, work, line, declared, command, left):
    model.will(writes(line, placeholders=declared))
    answer = ask()
    assert (answer["command"], answer.get("placeholders"), answer["runnable"]) == (command, left, not left)


def test_a_command_with_a_placeholder_never_runs(model, work):
    write_settings('[ask]\nmode = "auto"')
    model.will(writes("touch {{name}}"))
    invoke("ask", WORDS)
    assert not list(work.iterdir())


def test_its_question_is_in_the_json(model):
    model.will(writes(None, question="Which widgets?"))
    assert ask()["question"] == "Which widgets?"


def test_only_a_model_that_chats_is_ever_picked():
    others = "whisper-1 tts-1 gpt-audio-mini gpt-realtime-mini gpt-image-1-mini dall-e-3 text-embedding-3-small sora-2"
    others += " omni-moderation-latest nomic-embed-text all-minilm:l6 wanx2.1-t2i-turbo gpt-4o-mini-transcribe"
    assert known.chat_models([*others.split(), "zeta-9", "gpt-5"]) == ["gpt-5", "zeta-9"]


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
