import pytest

from tests.assistant.pages import PageServer, make_cache
from tests.assistant.server import ScriptedServer


@pytest.fixture
def server():
    scripted = ScriptedServer()
    yield scripted
    scripted.close()


@pytest.fixture
def model(server, monkeypatch):
    """The server, set as the model. Summaries are off, so that a test scripts only the calls that it is about."""
    monkeypatch.setenv("SHELLHOOK_BASE_URL", server.url)
    monkeypatch.setenv("SHELLHOOK_MODEL", "scripted")
    monkeypatch.setenv("SHELLHOOK_ASK_SUMMARY", "false")
    return server


@pytest.fixture
def work(home, monkeypatch):
    folder = home / "work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("SHELL", "/bin/bash")
    return folder


@pytest.fixture
def pages(home):
    """Our own pages, where the Node client for tldr keeps its cache."""
    return make_cache(home / ".tldr/cache", "pages")


@pytest.fixture
def page_server(monkeypatch):
    served = PageServer()
    monkeypatch.setenv("SHELLHOOK_EXAMPLES_ADDRESS", served.url)
    yield served
    served.shutdown()
    served.server_close()
