import pytest

from tests.secrets.judging import KEY, PRIVATE
from tests.support import make_repository, write


@pytest.fixture
def project(home, monkeypatch):
    folder = make_repository(home / "project", dirty=True)
    write(folder / ".env", f"PORT=3000\nDB_USER=postgres\nDB_PASSWORD=postgres\nPAY_SECRET_KEY={KEY}\n")
    write(folder / ".env.example", "PAY_SECRET_KEY=\n")
    write(folder / "data/.env.test", "PORT=3000\nAPI_KEY=your-key-here\n")
    write(folder / "data/credentials.json", '{\n"project": "shop",\n"client_secret": "made-up-value-0002"\n}\n')
    write(folder / "data/cert.pem", PRIVATE.replace("OPENSSH PRIVATE KEY", "CERTIFICATE"))
    write(folder / "src/token.py", 'token = "an example"\n')
    (folder / "data/link").symlink_to("../.env")
    write(home / ".ssh/id_ed25519", PRIVATE)
    write(home / ".ssh/id_ed25519.pub", "ssh-ed25519 bWFkZS11cA me\n")
    write(home / ".ssh/config", "Host web\n  User me\n")
    write(home / ".aws/credentials", "[default]\naws_secret_access_key = made-up-value-0003\n")
    write(home / ".netrc", "machine example.com login me password madeup\n")
    monkeypatch.setenv("PAY_SECRET_KEY", KEY)
    monkeypatch.setenv("SHELLHOOK_EVIDENCE_BUDGET_MS", "60000")
    return folder
