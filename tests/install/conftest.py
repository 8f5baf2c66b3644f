import pytest

from tests.support import require


@pytest.fixture(autouse=True)
def both_shells(monkeypatch):
    require("zsh")
    monkeypatch.setenv("SHELL", require("bash"))
