import pytest

from tests.support import make_repository


@pytest.fixture(autouse=True)
def ample_budget(home, monkeypatch):
    """No verdict here may depend on how busy the machine is."""
    monkeypatch.setenv("SHELLHOOK_EVIDENCE_BUDGET_MS", "60000")


@pytest.fixture
def clean(home):
    return make_repository(home / "app")


@pytest.fixture
def dirty(home):
    return make_repository(home / "app", dirty=True)
