"""What is stored, sent or redacted holds no secret."""

import json

import pytest
from click.testing import CliRunner

from shellhook import gate
from shellhook.cli.checking.redact import redact_command
from shellhook.secrets import options
from shellhook.secrets.masking import mask
from shellhook.store import database, decisions
from shellhook.syntax import parse
from tests.support import ROOT, check, shellhook, write, write_settings

LINES = [
    line for name in ("secrets", "more-secrets") for line in (ROOT / f"tests/cases/{name}.txt").read_text().splitlines()
]


@pytest.mark.parametrize("secret", ["hunter2x", "correcthorse", "Zq8.w-Lk_29"])
def test_each_way_to_pass_one_is_masked(secret):
    masked = {line: mask(line.replace("SECRET", secret)) for line in LINES}
    assert [text for line, text in masked.items() if secret in text or text[:2] != line[:2]] == []
    assert [text for text in masked.values() if mask(text) != text] == []


@pytest.mark.parametrize(
    "line",
    [
        "mkdir -p build",
        "docker run -p 80:80 app",
        "mysql -u root -p shop",
        "sort --key=2 a",
        "ssh -p 22 web",
        "TOKEN=$(gh auth token) make",
        'zip -P "$PASS" a.zip f',
        "git clone ssh://git@host/r.git",
        "llm max_tokens=9",
        "docker login --password-stdin registry",
        "--- PASS: TestLogin",
        "curl -u bob localhost",
        "echo $PWD",
    ],
)
def test_what_is_no_secret_stays(line):
    assert mask(line) == line


@pytest.mark.parametrize(
    "token",
    [
        "sk-" + "a" * 20,
        "ghp_" + "a" * 36,
        "glpat-" + "a" * 20,
        "AKIA" + "A" * 16,
        "hvs." + "a" * 24,
        "gsk_" + "a" * 32,
        "xoxb-" + "1" * 12,
        "eyJ" + "a" * 9 + "." + "b" * 9 + ".c",
        "SG." + "a" * 20 + "." + "b" * 20,
    ],
)
def test_a_providers_token_is_masked_with_no_name_beside_it(token):
    assert mask(f"tool {token}") == "tool ***"


def test_your_own_rules_declare_more():
    write_settings('[secret_options]\ndeployctl = "login/-k"')
    assert mask("deployctl login -k hunter2; deployctl run -k fast") == "deployctl login -k ***; deployctl run -k fast"


def test_the_log_holds_none_even_in_a_message():
    for line in (*LINES, "vault login SECRET; pkill SECRET"):
        gate.not_run(check(line.replace("SECRET", "hunter2x"), static=True, source="ask"))
    assert len(decisions.recent(1000)) == len(LINES) + 1
    with open(database.path(), "rb") as file:
        assert file.read().count(b"hunter2x") == 0


FILES = {
    ".env": '\ufeff# live\r\nexport A_KEY=hush1\r\nB="hush2\r\nhush3=x"\r\n# OLD=hush4\r\nPORT=3000\r\nPIN=4711\r\n',
    "config.yml": "db:\n  url: pg://me:hush1@db\n  key: |\n    hush2: a\n  list:\n    - hush3\n",
    "id_rsa": "-----BEGIN RSA PRIVATE KEY-----\nhush1\nhush2=\n-----END RSA PRIVATE KEY-----\n",
    "credentials": "[default]\naws_secret_access_key = hush1\n",
    ".netrc": "machine example.com login me password hush1\n",
    ".pgpass": "db:5432:shop:me:hush1\n",
    ".git-credentials": "https://me:hush1@example.com\n",
    "token": "hush1Zq8wLk29Xy7Pq3==\n",
    "key.json": '{"type": "hush1", "keys": [{"id": "hush2"}], "on": true}',
}


def test_redact_keeps_the_names_and_no_value(home):
    paths = {name: str(write(home / name, content)) for name, content in FILES.items()}
    shown = {name: CliRunner().invoke(redact_command, [path]).stdout for name, path in paths.items()}
    assert [name for name, text in shown.items() if "hush" in text or "***" not in text] == []
    assert shown[".env"] == "# live\nexport A_KEY=***\nB=***\n***\n# OLD=***\nPORT=3000\nPIN=***\n"
    assert json.loads(shown["key.json"]) == {"type": "***", "keys": [{"id": "***"}], "on": True}


def test_redact_refuses_what_it_cannot_read(home):
    (home / "a.p12").write_bytes(b"\x30\x82\xff\x00hush")
    for name in ("a.p12", "missing", "."):
        done = shellhook("redact", name)
        assert done.returncode and not done.stdout and "Traceback" not in done.stderr


def test_text_that_keeps_failing_to_parse_is_read_a_bounded_number_of_times(monkeypatch):
    sizes = []
    monkeypatch.setattr(
        options, "parse", lambda text, *more, **named: sizes.append(len(text)) or parse(text, *more, **named)
    )
    text = "zip -P hunter2 a.zip\n" + "zip ' $( \" ` ) " * 500
    assert "hunter2" not in mask(text)
    assert sum(sizes) < 10 * len(text) + 20_000
